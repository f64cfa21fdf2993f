"""Counters and samples on a real GPU. Its counters serve one process at a time, and count the work
of all, so these cases run one by one, and `run` leaves them out unless it is told."""

import contextlib
import csv
import io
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
FUNCTIONS_WITH_SAMPLES_ALONE = """
    SELECT function FROM pc_sample EXCEPT SELECT function FROM instruction_count"""
LOAD_EFFICIENCY = "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct"
TENSOR_USE = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"

MEMORY_USE = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"  # several passes
TEXTBOOK = gpu.PROGRAMS / "textbook"
N_WARPS = (1 << 20) // 32
NSIGHT_COLUMNS = {
    "Instructions Executed": "executed",
    "Thread Instructions Executed": "threads_executed",
    "Predicated-On Thread Instructions Executed": "threads_not_predicated_off",
    "L2 Theoretical Sectors Global": "global_*[de]_transactions",
    "L2 Theoretical Sectors Global Ideal": "global_*_ideal_transactions",
    "L1 Wavefronts Shared": "shared_*[de]_transactions",
    "L1 Wavefronts Shared Ideal": "shared_*_ideal_transactions",
    "Divergent Branches": "branch_diverged",
}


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
        options = ["--deep", "--instruction-counts"]
        result = self.measure(sys.executable, gpu.SCRIPTS / "kernels.py", options=options)
        self.assertEqual(result, ("2\n" * 4, {}))
        self.assertEqual(self.count_faults_at_hottest_lines(), 1)
        self.assertGreater(max(self.values(TENSOR_USE)), 50)
        self.assertEqual(len(self.values(LOAD_EFFICIENCY, "SoftMax")), 1)
        self.assertGreater(self.count("global_load_transactions", "SoftMax"), 0)
        self.assertEqual(self.query(FUNCTIONS_WITH_SAMPLES_ALONE), [])

    def count(self, name, kernel):
        sql = """SELECT total(value) FROM instruction_count JOIN measured_launch ON id = launch
                 WHERE name = ? AND instr(kernel, ?)"""
        return self.query(sql, name, kernel)[0][0]

    def test_instruction_counts_show_strides_conflicts_and_divergence(self):
        self.assertEqual(
            self.measure(TEXTBOOK, "patterns", options=["--instruction-counts"])[1], {}
        )
        for kernel, name, per_warp in [
            ("gatherILi1E", "global_load_executed", 1),
            ("gatherILi1E", "global_load_transactions", 4),
            ("gatherILi8E", "global_load_transactions", 32),
            ("gatherILi8E", "global_load_ideal_transactions", 4),
            ("gatherILi8E", "global_store_transactions", 4),
            ("exchangeILi1E", "shared_load_transactions", 1),
            ("exchangeILi32E", "shared_load_transactions", 32),
            ("exchangeILi32E", "shared_store_transactions", 32),
            ("exchangeILi32E", "shared_store_ideal_transactions", 1),
            ("chooseILi32E", "branch_diverged", 0),
            ("chooseILi1E", "branch_diverged", 1),
        ]:
            with self.subTest(kernel=kernel, name=name):
                self.assertEqual(self.count(name, kernel), per_warp * N_WARPS)

    @gpu.needs_program("ncu")
    def test_instruction_counts_equal_nsight_computes(self):
        self.measure(TEXTBOOK, "patterns", options=["--instruction-counts"])
        options = "--section=SourceCounters", "--page=source", "--print-source=sass", "--csv"
        parts = self.run_program("ncu", *options, TEXTBOOK, "patterns").stdout.split(
            '"Kernel Name"'
        )
        # By name, since it lists each kernel twice.
        tables = dict(part.split("\n", 1) for part in parts[1:]).values()
        launches = self.query("SELECT id FROM measured_launch ORDER BY correlation")
        self.assertEqual(len(launches), 6)
        for (launch,), table in zip(launches, tables, strict=True):
            rows = list(csv.DictReader(io.StringIO(table)))
            for column, names in NSIGHT_COLUMNS.items():
                sql = """SELECT pc_offset / 16, sum(value) FROM instruction_count
                         WHERE launch = ? AND name GLOB ? AND value > 0 GROUP BY 1"""
                theirs = {i: int(row.get(column, 0)) for i, row in enumerate(rows)}
                self.assertEqual(
                    dict(self.query(sql, launch, names)),
                    {i: n for i, n in theirs.items() if n},
                    column,
                )

    def test_application_replay_gives_what_kernel_replay_does(self):
        names = f"inst_executed,gld_efficiency,gld_transactions,branch_efficiency,{MEMORY_USE}"
        sql = "SELECT kernel || name, value FROM launch_metric JOIN measured_launch ON id = launch"
        results = []
        for replay in "kernel", "application":
            options = ["--replay", replay, "-m", names, "-k", "strided|bank", "--launch-count=1"]
            self.assertEqual(self.measure(gpu.FAULTS, options=options)[1], {})
            results.append(dict(self.query(sql)))
        self.assertEqual([len(values) for values in results], [10, 10])
        self.assertGreater(self.query("SELECT min(passes) FROM measured_launch")[0][0], 2)
        for key, value in results[0].items():
            margin = 0.1 * value if key.endswith(MEMORY_USE) else 0
            self.assertAlmostEqual(results[1][key], value, delta=margin, msg=key)

    def test_a_kernel_may_wait_for_the_host_unless_it_is_replayed(self):
        names = "inst_executed,gld_efficiency"
        for replay, n_metrics in ("application", 2), ("none", 1):
            with self.subTest(replay):
                options = ["--replay", replay, "-m", names]
                output = self.measure(TEXTBOOK, "handshake", options=options)[0]
                self.assertEqual(set(output.splitlines()), {"answered"})
                self.assertEqual(len(self.query("SELECT * FROM launch_metric")), 2 * n_metrics)
        self.assertIn("not answered", self.measure(TEXTBOOK, "handshake", options=["-m", names])[0])

    def test_nvprofs_names_have_nvprofs_units(self):
        names = "gld_efficiency,gld_transactions_per_request,flop_count_sp,achieved_occupancy"
        options = ["--single-run", "-m", names, "-k", "strided", "--launch-count", "1"]
        self.assertEqual(set(self.measure(gpu.FAULTS, options=options)[1]), {"replayed-launches"})
        self.assertEqual(self.values("gld_efficiency"), [12.5])
        self.assertEqual(self.values("gld_transactions_per_request"), [32])
        self.assertEqual(self.values("flop_count_sp"), [16 << 20])
        self.assertTrue(0.5 < self.values("achieved_occupancy")[0] <= 1)

    def test_every_name_of_nvprof_has_a_sane_value(self):
        self.measure(TEXTBOOK, "rarities", options=["--single-run", "-m", "nvprof,nvprof-events"])
        rows = self.query("SELECT name, unit, min(value), max(value) FROM launch_metric GROUP BY 1")
        self.assertGreater(len(rows), 230)
        # Counters of different passes meet in a percentage.
        limits = {"%": 150, "level": 10}
        self.assertEqual(
            [row for row in rows if row[2] < 0 or row[3] > limits.get(row[1], 1e15)], []
        )
        for name in "inst_executed_tex_ops", "inst_executed_surface_loads", "atom_count":
            self.assertEqual(self.values(name, "sundry"), [1024 * 8], name)
        self.assertEqual(self.values("inst_executed_shared_atomics"), self.values("shared_atom"))
        self.assertEqual(self.values("flop_count_dp", "sundry"), [2 * 1024 * 256])
        self.assertGreater(self.values("l1_cache_global_hit_rate", "sundry")[0], 90)
        self.assertEqual(self.values("branch_efficiency", "gather"), [100])
        self.assertEqual(self.values("l2_tex_read_hit_rate", "exchange"), [0])
        self.assertEqual(self.values("l2_l1_read_transactions", "gather"), [32 * N_WARPS])
        self.assertAlmostEqual(
            self.values("shared_store_replay", "exchange")[0] / N_WARPS, 31, delta=1
        )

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
        options = "--launch-skip=5000", "--launch-count=20", "--instruction-counts"
        self.check_instructions("work", "threads", 20, *options)
        self.assertEqual(self.count("executed", ""), sum(self.values("smsp__inst_executed.sum")))

    def test_a_replay_leaves_managed_memory_as_one_run_would(self):
        self.measure(gpu.PROGRAMS / "work", "managed", options=["--single-run", "-m", "full"])
        self.assertGreater(self.query("SELECT passes FROM measured_launch")[0][0], 1)

    def test_counting_instructions_ends_at_a_reset_and_does_no_harm(self):
        options = ["--single-run", "--instruction-counts", "--launch-skip=1005", "--launch-count=4"]
        problems = self.measure(gpu.PROGRAMS / "endings", "reset", options=options)[1]
        self.assertIn("only one context", problems["counters-failed"])
        self.assertEqual(self.query("SELECT count(DISTINCT launch) FROM instruction_count"), [(2,)])

    def test_measuring_goes_on_after_a_reset(self):
        self.check_instructions("endings", "reset", 4, "--launch-skip=1005", "--launch-count=4")


harness.main()
