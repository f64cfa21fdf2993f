"""Real ranks under mpirun and torchrun record themselves, and the planted slow one is found."""

import sys
import unittest

import gpu
import harness

MPI_PROGRAM = gpu.PROGRAMS / "ranks"


class RanksTestCase(gpu.TestCase):
    def assert_straggler(self, n_ranks, cause):
        report = self.warpline_json("ranks", self.dir)
        self.assertEqual([rank["rank"] for rank in report["ranks"]], list(range(n_ranks)))
        self.assertEqual((report["straggler_rank"], report["cause"]), (1, cause))
        findings = self.warpline_json("analyze", self.dir)["findings"]
        self.assertIn("straggler", [finding["rule"] for finding in findings])


@gpu.needs_program("mpirun")
@unittest.skipUnless(MPI_PROGRAM.exists(), "the MPI program is not built")
class OpenMpi(RanksTestCase):
    def run_job(self, fault):
        options = "--allow-run-as-root --oversubscribe --bind-to none --mca plm isolated -n 3"
        transport = "--mca pml ob1 --mca btl self,vader"
        record = [harness.WARPLINE, "record", "-o", "run.%q{OMPI_COMM_WORLD_RANK}.warp"]
        self.run_program(
            "mpirun", *options.split(), *transport.split(), *record, MPI_PROGRAM, fault
        )

    def test_slow_host_work(self):
        self.run_job("host")
        self.assert_straggler(3, "load")

    def test_a_slow_kernel(self):
        self.run_job("kernel")
        self.assert_straggler(3, "spin")


@gpu.needs_module("torch")
class Torchrun(RanksTestCase):
    def run_job(self, *command):
        options = "-m torch.distributed.run --standalone --local-addr=127.0.0.1 --nproc-per-node=2"
        self.run_program(
            sys.executable, *options.split(), *command, env={"GLOO_SOCKET_IFNAME": "lo"}
        )

    def test_a_recording_for_each_rank(self):
        record = [harness.WARPLINE, "record", "-o", "run.%q{RANK}.warp"]
        self.run_job("--no-python", *record, sys.executable, gpu.SCRIPTS / "ranks.py", "nccl", "40")
        self.assert_straggler(2, "load")
        self.assertNotIn("never ended", self.warpline("summary", self.dir).stdout)

    def test_a_folder_from_pytorchs_profiler(self):
        self.run_job(gpu.SCRIPTS / "ranks.py", "gloo", "40", self.dir)
        self.assert_straggler(2, "load")


harness.main()
