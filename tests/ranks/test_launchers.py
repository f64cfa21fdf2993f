"""Ranks record themselves under each launcher, over the fake GPU."""

import shutil
import unittest

import harness
import recording

MPI_PROGRAM = harness.BUILD / "tests" / "collector" / "mpi-program"
N_STEPS = 8


class Launchers(recording.TestCase):
    def run_mpi(self, *command):
        options = "--allow-run-as-root --oversubscribe --bind-to none --mca plm isolated"
        transport = "--mca pml ob1 --mca btl self,vader --mca mpi_yield_when_idle 1"
        words = ["mpirun", *options.split(), *transport.split(), "-n", "3", *command]
        # Open MPI leaks, in plug-ins that it unloads before anything could name them.
        self.run_program(*words, env={"ASAN_OPTIONS": "detect_leaks=0"})

    @unittest.skipUnless(MPI_PROGRAM.exists() and shutil.which("mpirun"), "Open MPI is missing")
    def test_open_mpi_with_a_slow_rank(self):
        record = [harness.WARPLINE, "record", "-o", "run.%q{OMPI_COMM_WORLD_RANK}.warp"]
        self.run_mpi(*record, MPI_PROGRAM, str(N_STEPS), "1", "300")
        report = self.warpline_json("ranks", self.dir)
        self.assertEqual((report["straggler_rank"], report["cause"]), (1, "load"))
        self.assertEqual([rank["exchanges"] for rank in report["ranks"]], [1 + 2 * N_STEPS] * 3)
        self.assertEqual([clock["correction_ns"] for clock in report["clocks"]], [0] * 3)

    def test_the_variables_of_each_launcher(self):
        launchers = {
            "srun": ("SLURM_PROCID", "SLURM_NTASKS", {}),
            "mpich": ("PMI_RANK", "PMI_SIZE", {}),
            "torchrun-in-srun": ("RANK", "WORLD_SIZE", {"SLURM_PROCID": "0", "SLURM_NTASKS": "1"}),
        }
        for folder, (rank_name, size_name, outer) in launchers.items():
            (self.dir / folder).mkdir()
            for rank in ("2", "0"):
                output = f"{folder}/%h.%q{{{rank_name}}}.warp"
                variables = outer | {rank_name: rank, size_name: "4"}
                command = [recording.FAKE_PROGRAM, "init", "kernel axpy"]
                self.warpline("record", "-o", output, *command, env=variables)
            report = self.warpline_json("ranks", folder)
            self.assertEqual([rank["rank"] for rank in report["ranks"]], [0, 2])
            self.assertIn("ranks 1, 3.", report["problems"][0]["message"])


harness.main()
