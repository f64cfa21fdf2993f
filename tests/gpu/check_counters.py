"""Counters and samples on a real GPU. Its counters serve one process at a time, and count the work
of all, so these cases run one by one, and `run` leaves them out unless it is told."""

import contextlib
import sqlite3
import sys

import gpu
import harness

HOTTEST_LINES = """
    SELECT kernel, line, text, max(samples) FROM (
      SELECT launch, file, line, sum(samples) AS samples
      FROM pc_sample JOIN code_line USING (function, pc_offset) GROUP BY launch, file, line)
    JOIN measured_launch ON measured_launch.id = launch JOIN code_file ON code_file.id = file
    GROUP BY launch"""
LOAD_EFFICIENCY = "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct"
TENSOR_USE = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"


class Counters(gpu.TestCase):
    def measure(self, *command, options=("--deep",)):
        result = self.run_program(*self.record_command(command, options))
        problems = dict(self.query("SELECT kind, message FROM problem"))
        if "counters-not-permitted" in problems:
            self.skipTest("the driver keeps counters for administrators")
        return result.stdout, problems

    def query(self, sql, *parameters):
        with contextlib.closing(sqlite3.connect(self.output)) as database:
            return database.execute(sql, parameters).fetchall()

    def sql(self, sql):
        rows = self.warpline("sql", self.output, sql, "--csv").stdout.splitlines()[1:]
        return [[float(cell) for cell in row.split(",")] for row in rows]

    def values(self, name, kernel=""):
        sql = """SELECT value FROM launch_metric JOIN measured_launch ON id = launch
                 WHERE name = ? AND instr(kernel, ?) ORDER BY id"""
        return [value for (value,) in self.query(sql, name, kernel)]

    def count_faults_at_hottest_lines(self):
        # A program that was built on another machine names a source file that is not here.
        installed = gpu.FAULTS.resolve().with_suffix(".cu")
        return sum(
            " Fault: " in (text or installed.read_text()).splitlines()[line - 1]
            for _, line, text, _ in self.query(HOTTEST_LINES)
        )

    def test_the_hottest_line_is_the_planted_fault(self):
        self.assertEqual(self.measure(gpu.FAULTS)[1], {})
        self.assertEqual(self.count_faults_at_hottest_lines(), 6)
        self.assertEqual(self.values(LOAD_EFFICIENCY, "strided_loads"), [12.5])
        self.assertEqual(self.values(LOAD_EFFICIENCY, "streaming_copy"), [100])

    @gpu.needs_module("triton")
    def test_pytorch_and_triton(self):
        self.assertEqual(self.measure(sys.executable, gpu.SCRIPTS / "kernels.py"), ("2\n" * 3, {}))
        self.assertEqual(self.count_faults_at_hottest_lines(), 1)
        self.assertGreater(max(self.values(TENSOR_USE)), 50)
        self.assertEqual(len(self.values(LOAD_EFFICIENCY, "SoftMax")), 1)

    def test_nvprofs_names_have_nvprofs_units(self):
        names = "gld_efficiency,gld_transactions_per_request,flop_count_sp,achieved_occupancy"
        options = ["--single-run", "-m", names, "-k", "strided", "--launch-count", "1"]
        self.assertEqual(set(self.measure(gpu.FAULTS, options=options)[1]), {"replayed-launches"})
        self.assertEqual(self.values("gld_efficiency"), [12.5])
        self.assertEqual(self.values("gld_transactions_per_request"), [32])
        self.assertEqual(self.values("flop_count_sp"), [16 << 20])
        self.assertTrue(0.5 < self.values("achieved_occupancy")[0] <= 1)

    def test_counters_over_time_line_up_with_every_kernel(self):
        output, problems = self.measure(gpu.EXAMPLE, options=["--pm-sampling"])
        self.assertEqual(problems, {})
        self.assertIn("equal results", output)
        activity = self.sql(
            """SELECT (SELECT value FROM counter WHERE name = 'SM active'
                       AND counter.start_ns <= (k.start_ns + k.end_ns) / 2
                       ORDER BY counter.start_ns DESC LIMIT 1) AS percent
               FROM kernel AS k WHERE duration_ns > 600000"""
        )
        self.assertGreater(len(activity), 8)
        self.assertGreater(min(activity)[0], 50)

    def check_instructions(self, program, behaviour, n_launches, *options):
        options = ["-m", "basic", "--pc-sampling", "--pm-sampling", *options]
        problems = self.measure(gpu.PROGRAMS / program, behaviour, options=options)[1]
        self.assertLessEqual(set(problems), {"counters-skipped"}, problems)
        counts = self.values("smsp__inst_executed.sum")
        self.assertEqual(len(counts), n_launches)
        self.assertEqual(len(set(counts)), 1)
        self.assertGreater(counts[0], 0)

    def test_other_threads_launches_are_not_counted(self):
        self.check_instructions("work", "threads", 20, "--launch-skip=5000", "--launch-count=20")

    def test_a_replay_leaves_managed_memory_as_one_run_would(self):
        self.measure(gpu.PROGRAMS / "work", "managed", options=["--single-run", "-m", "full"])
        self.assertGreater(self.query("SELECT passes FROM measured_launch")[0][0], 1)

    def test_measuring_goes_on_after_a_reset(self):
        self.check_instructions("endings", "reset", 4, "--launch-skip=1005", "--launch-count=4")


harness.main()
