import re

import harness
import recording
from recording import FAKE_PROGRAM

WORK = [FAKE_PROGRAM, "init", "kernel _Z4axpyPf", "copy 4096"]


class Live(recording.FakeTestCase):
    def nvprof(self, *arguments, **options):
        return self.warpline("nvprof", *arguments, **options).stderr

    def test_framing_and_nothing_left_behind(self):
        scratch = self.dir / "100%"
        scratch.mkdir()
        result = self.warpline("nvprof", *WORK, "say hello", env={"NVPROF_TMPDIR": str(scratch)})
        self.assertEqual(result.stdout, "hello\n")
        self.assertRegex(
            result.stderr,
            r"\A==(\d+)== NVPROF is profiling process \1, command: .*fake-program init.*\n"
            r"==\1== Profiling application: .*fake-program init.*\n"
            r"==\1== Profiling result:\n +Type .*\n"
            r" GPU activities:   66.67%  2.0000us .*\[CUDA memcpy HtoD\]\n"
            r" +33.33%  1.0000us .*axpy\(float\*\)\n      API calls: .*\n.*\n\Z",
        )
        self.assertEqual(list(self.dir.rglob("*")), [scratch])

    def test_export_then_import(self):
        text = self.nvprof("-o", "运行.%p.nvprof", *WORK)
        (file,) = self.dir.iterdir()
        pid = file.name.split(".")[1]
        self.assertIn(f"=={pid}== Generated result file: {file}\n", text)
        self.assertNotIn("Profiling result", text)
        self.assertIn("axpy(float*)", self.nvprof("-i", file))
        self.assertIn("already exists", self.nvprof("-o", file, *WORK, status=125))
        self.assertIn("Profiling result", self.nvprof("-f", "-s", "-o", file, *WORK))

    def test_the_programs_ending_is_passed_on(self):
        self.assertIn("non-zero code 3\n", self.nvprof(*WORK, "exit 3", status=3))
        text = self.nvprof(*WORK, "abort", status=134)
        self.assertIn("axpy", text)
        self.assertIn("received signal 6\n", text)
        self.nvprof("./absent", status=127)

    def test_empty_results_say_why(self):
        text = self.nvprof(FAKE_PROGRAM, "init", "call cudaGetDeviceCount")
        self.assertRegex(text, r"(?s)No kernels were profiled.*cudaGetDeviceCount.*ran no kernel")
        self.assertRegex(self.nvprof("true"), r"No CUDA application.*\n.*never initialised CUDA")

    def test_choosing_what_is_traced(self):
        program = [*WORK, "call cuMemAlloc_v2"]
        for options, expected in [
            (["--trace", "gpu"], {"axpy"}),
            (["--trace", "api"], {"cudaLaunchKernel", "cuMemAlloc"}),
            (["--profile-api-trace", "runtime"], {"axpy", "cudaLaunchKernel"}),
            (["--profile-api-trace", "driver"], {"axpy", "cuMemAlloc"}),
        ]:
            with self.subTest(options):
                table = self.nvprof(*options, *program).split("result:")[1]
                self.assertEqual(
                    set(re.findall("axpy|cudaLaunchKernel|cuMemAlloc", table)), expected
                )

    def test_profile_from_start_off(self):
        steps = ["init", "kernel early", "call cuProfilerStart", "kernel late"]
        table = self.nvprof("--profile-from-start", "off", FAKE_PROGRAM, *steps).split("result:")[1]
        self.assertEqual(re.findall("early|late", table), ["late"])

    def test_serial_kernels_with_their_latency(self):
        options = ["--concurrent-kernels", "off", "--kernel-latency-timestamps", "on"]
        self.nvprof(*options, "--device-buffer-size", "16", "-o", self.output, *WORK)
        exported = self.warpline("export", self.output, "--format", "chrome", "-o", "-").stdout
        self.assertRegex(exported, r'"queued to start, ns": ?3000')

    def test_the_timeout_stops_a_program_that_hangs(self):
        text = self.nvprof("-t", "1", *WORK, "hang")
        self.assertRegex(text, r"(?s)Execution timeout.*GPU activities")

    def test_the_timeout_counts_from_the_start_of_cuda(self):
        result = self.warpline("nvprof", "-t", "1", FAKE_PROGRAM, "sleep 1500", "say done")
        self.assertEqual(result.stdout, "done\n")

    def test_each_child_gets_its_own_log(self):
        script = f"'{FAKE_PROGRAM}' init 'kernel first'; '{FAKE_PROGRAM}' init 'kernel second'"
        self.nvprof("--log-file", "%p.log", "--process-name", "job %p", "sh", "-c", script + "; :")
        logs = {path.stem: path.read_text() for path in self.dir.iterdir()}
        results = {pid: text for pid, text in logs.items() if "result:" in text}
        self.assertEqual(len(results), 2)
        for pid, text in results.items():
            self.assertIn(f"=={pid}== Profiling application: job {pid}\n", text)
            self.assertEqual(len(re.findall("first|second", text)), 1)


harness.main()
