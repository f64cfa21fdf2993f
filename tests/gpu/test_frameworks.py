"""Python frameworks and launchers of several processes are recorded whole, into one file."""

import os
import signal
import sys
from collections import Counter

import gpu
import harness
import recording

FRAMEWORKS = gpu.SCRIPTS / "frameworks.py"


class FrameworkTestCase(gpu.TestCase):
    def run_behaviour(self, *arguments, **keywords):
        return self.record(sys.executable, FRAMEWORKS, *arguments, **keywords)

    def assert_kernels(self, trace, word, n_processes=1):
        """Each of that many processes ran 100 kernels with the word in their name."""
        counts = Counter(k.track.process for k in trace.find("kernel") if word in k.stored_name)
        self.assertEqual(list(counts.values()), [100] * n_processes, trace.counts("kernel"))
        self.assertEqual(len(trace.devices), 1)
        self.assertEqual(trace.problems, [])
        self.assert_all_work_has_its_call(trace)


@gpu.needs_module("torch")
class PyTorch(FrameworkTestCase):
    def test_compiled_inference(self):
        trace = self.run_behaviour("compiled", env={"TORCHINDUCTOR_CACHE_DIR": str(self.dir)})
        fused = [k for k in trace.find("kernel") if k.stored_name.startswith("triton_")]
        self.assertEqual(trace.problems, [])
        # The first calls warm up, outside any graph.
        self.assertGreaterEqual(sum(bool(kernel.graph) for kernel in fused), 97)
        self.assert_all_work_has_its_call(trace)

    def test_training_with_loader_workers(self):
        trace = self.run_behaviour("convolutions")
        self.assertEqual(trace.problems, [])
        self.assertEqual(sum(c.from_memory == "pinned" for c in trace.find("memcpy")), 80)
        self.assert_all_work_has_its_call(trace)

    def test_training(self):
        trace = self.record(sys.executable, gpu.SCRIPTS / "train.py", "5")
        self.assertEqual(trace.problems, [])
        self.assertEqual(trace.counts("range")["backward"], 5)
        self.assert_all_work_has_its_call(trace)

    def test_forked_workers(self):
        self.assert_kernels(self.run_behaviour("workers", "fork"), "sin_kernel", 2)

    def test_spawned_workers(self):
        self.assert_kernels(self.run_behaviour("workers", "spawn"), "sin_kernel", 2)

    def test_a_fork_after_cuda_has_started(self):
        self.assert_kernels(self.run_behaviour("data_loader"), "sin_kernel")

    def test_torchrun(self):
        launcher = [
            "-m",
            "torch.distributed.run",
            "--standalone",
            "--local-addr=127.0.0.1",
            "--nproc-per-node=2",
        ]
        trace = self.record(
            sys.executable, *launcher, FRAMEWORKS, "distributed", env={"GLOO_SOCKET_IFNAME": "lo"}
        )
        self.assert_kernels(trace, "sin_kernel", 2)
        self.assertLessEqual({0, 1}, {process.rank for process in trace.processes})

    def test_ctrl_c(self):
        process = self.start(sys.executable, FRAMEWORKS, "interrupted")
        self.expect_line(process, "ready")
        os.killpg(process.pid, signal.SIGINT)
        process.wait()
        trace = recording.Trace(self.output)
        self.assertEqual(sum("sin_kernel" in k.stored_name for k in trace.find("kernel")), 100)
        self.assertNotIn("cut-short", trace.problem_kinds())

    def test_cuda_graph(self):
        self.assert_kernels(self.run_behaviour("cuda_graph"), "sin_kernel")

    def test_call_stacks(self):
        trace = self.run_behaviour("run_sines", options=["--call-stacks"])
        stack = trace.find("runtime", "cudaLaunchKernel")[-1].stack
        self.assertIn("at::", " ".join(frame["function"] for frame in stack))

    def test_torch_profiler_after_cuda_has_started(self):
        self.assert_kernels(self.run_behaviour("torch_profiler", "late"), "sin_kernel")
        self.assertIn("profiled", self.result.stdout)

    def test_torch_profiler_before_cuda_has_started(self):
        # Which of the two attaches first depends on PyTorch's version.
        trace = self.run_behaviour("torch_profiler", "early")
        self.assertIn("profiled", self.result.stdout)
        if not trace.problem_kinds() & {"other-profiler", "no-gpu-records"}:
            self.assert_kernels(trace, "sin_kernel")


class Others(FrameworkTestCase):
    @gpu.needs_module("triton")
    def test_triton(self):
        trace = self.run_behaviour("triton_kernel")
        self.assert_kernels(trace, "double")
        self.assertGreaterEqual(
            sum(n.startswith("cuLaunchKernel") for n in trace.names("driver")), 100
        )

    @gpu.needs_module("jax")
    def test_jax(self):
        self.assert_kernels(self.run_behaviour("jax_kernel"), "sine")

    @gpu.needs_module("cupy")
    def test_cupy(self):
        self.assert_kernels(self.run_behaviour("cupy_kernel"), "cupy_sin")

    @gpu.needs_program("mpirun")
    def test_mpirun(self):
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        trace = self.record("mpirun", "-n", "2", gpu.PROGRAMS / "work", "graph", env=as_root)
        ranks = Counter(trace.processes[k.track.process - 1].rank for k in trace.find("kernel"))
        self.assertEqual((ranks, len(trace.devices), trace.problems), ({0: 15, 1: 15}, 1, []))


harness.main()
