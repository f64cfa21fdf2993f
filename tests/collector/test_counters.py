"""Counters and samples, from the command line to the trace, with the fake CUPTI.

There a measured launch takes 1000 ns times its number in the process, which tells which launch was
measured; any other counter reads 50."""

import collections
import contextlib
import os
import re
import signal
import sqlite3
import time

import harness
import recording

NO_PRIVILEGES, HARDWARE_BUSY = 35, 26


class TestCase(recording.FakeTestCase):
    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.output)) as database:
            return database.execute(sql).fetchall()

    def measured(self):
        """Each measured launch's kernel, and its number in the process."""
        if not self.query("SELECT 1 FROM sqlite_schema WHERE name = 'measured_launch'"):
            return []
        return self.query("SELECT kernel, duration_ns / 1000 FROM measured_launch ORDER BY 2")

    def metrics(self):
        rows = self.query("SELECT name, value, unit FROM launch_metric WHERE launch = 1")
        return {name: (value, unit) for name, value, unit in rows}

    def counts(self):
        """The counts of each instruction, by its number."""
        counts = collections.defaultdict(dict)
        for offset, name, value in self.query(
            "SELECT pc_offset, name, value FROM instruction_count"
        ):
            counts[offset // 16][name] = value
        return counts

    def record_changing(self, first, later, options, **keywords):
        """Records a program whose later runs differ from its first."""
        for name, commands in ("first", first), ("later", later):
            (self.dir / name).write_text("\n".join(["init", *commands]) + "\n")
        script = 'if mkdir ran 2>/dev/null; then exec "$0" @first; fi; exec "$0" @later'
        return self.record("sh", "-c", script, recording.FAKE_PROGRAM, options=options, **keywords)


class Metrics(TestCase):
    def test_a_rerun_adds_them_and_leaves_the_timeline_alone(self):
        trace = self.run_fake(
            "init", "say ran", "repeat 5 2", "kernel a 7 300", "kernel b 7 400",
            options=["--metrics", "basic", "--kernels", "^b$", "--launch-skip", "1"],
        )  # fmt: skip
        self.assertEqual(self.result.stdout, "ran\nran\n")
        self.assertIn("will run twice", self.result.stderr)
        self.assertEqual(trace.problems, [])
        self.assertEqual({k.end - k.start for k in trace.find("kernel", "b")}, {400})
        self.assertEqual(trace.counts("kernel"), {"a": 5, "b": 5})
        self.assertEqual(self.measured(), [("b", 4), ("b", 6), ("b", 8)])
        self.assertEqual(
            self.query("SELECT correlation, site, ordinal, passes FROM measured_launch"),
            [(k.correlation, k.site, n, 3) for n, k in enumerate(trace.find("kernel", "b"), 1)][
                1:4
            ],
        )

    def test_names_of_both_families_keep_their_units(self):
        names = "achieved_occupancy,gld_efficiency,lts__t_bytes.sum,lts__t_bytes.sum.per_second"
        self.run_fake("init", "kernel a", options=["--metrics", names])
        self.assertEqual(
            self.metrics(),
            {
                "achieved_occupancy": (0.5, "ratio"),
                "gld_efficiency": (50, "%"),
                "lts__t_bytes.sum": (50, "B"),
                "lts__t_bytes.sum.per_second": (50, "B/s"),
            },
        )

    def test_a_missing_one_gets_a_line_and_an_alternative(self):
        trace = self.run_fake("init", "kernel a", options=["-m", "cf_issued,ipc,stalls"])
        message = trace.problem("counters-missing").message
        self.assertRegex(message, "FK100.*cf_issued.*nearest metric is cf_executed")
        self.assertEqual(self.result.stderr.count(message), 1)
        self.assertIn("ipc", self.metrics())

    def test_a_pattern_finds_the_demangled_name(self):
        commands = "init", "kernel _ZN2ns4copyIfEEvPT_", "kernel _Z8copy_twoPf"
        for pattern in "^copy$", "copy<float>", "ZN2ns":
            for mode in [], ["--single-run"]:
                with self.subTest(pattern=pattern, mode=mode):
                    self.run_fake(*commands, options=["-m", "ipc", "-k", pattern, *mode])
                    self.assertEqual(self.measured(), [("_ZN2ns4copyIfEEvPT_", 1)])

    def test_a_pattern_that_finds_nothing_lists_the_kernels(self):
        self.run_fake("init", "say ran", "kernel axpy", options=["-m", "ipc", "-k", "gemm"])
        self.assertEqual(self.result.stdout, "ran\n")
        self.assertIn("matches “gemm”. The program launched: axpy.", self.result.stderr)

    def test_mistakes_are_refused_before_the_program_runs(self):
        for options, expected in [
            (["-m", "achieved_ocupancy"], "achieved_occupancy"),
            (["-m", "ipc", "-k", "a("], "not a regular expression"),
            (["--single-run", "-m", "ipc", "--pc-sampling"], "only one of"),
            (["--single-run", "--instruction-counts", "--pc-sampling"], "only one of"),
            (["--single-run", "-m", "ipc", "--replay", "application"], "once for each pass"),
            (["--pc-sampling", "--pc-period", "4"], "5 to 31"),
            (["--pm-sampling", "--pm-interval", "1ns"], "100us"),
        ]:
            with self.subTest(options=options):
                result = self.run_program(
                    *self.record_command(["echo", "ran"], options), status=125
                )
                self.assertEqual(result.stdout, "")
                self.assertIn(expected, result.stderr)

    def test_one_run_draws_a_replayed_launch_once_and_says_so(self):
        options = ["--single-run", "-m", "ipc", "--launch-skip", "1", "--launch-count", "1"]
        trace = self.run_fake("init", "say ran", "repeat 3 1", "kernel a 7 300", options=options)
        self.assertEqual(self.result.stdout, "ran\n")
        self.assertEqual([k.end - k.start for k in trace.find("kernel")], [300, 2000, 300])
        self.assertEqual(trace.problem_kinds(), {"replayed-launches"})

    def test_threads_get_one_result_for_each_launch(self):
        options = ["-m", "ipc", "-k", "a", "--launch-count", "all"]
        trace = self.run_fake(
            "init", "threads 4 3", "repeat 25 2", "kernel a", "kernel b", options=options
        )
        self.assertEqual(trace.problems, [])
        self.assertEqual([name for name, _ in self.measured()], ["a"] * 100)


class FindingLaunchesAgain(TestCase):
    def test_captured_and_failed_launches_do_not_count(self):
        self.run_fake(
            "init", "call cuStreamBeginCapture_v2", "launch-call a", "call cuStreamEndCapture",
            "kernel a", "launch-call a 9", "kernel a", "kernel a",
            options=["-m", "ipc", "--launch-skip", "2"],
        )  # fmt: skip
        self.assertEqual(self.measured(), [("a", 4)])

    def test_launches_before_the_recorded_part_do(self):
        commands = "init", "repeat 3 1", "kernel a", "call cuProfilerStart", "kernel a", "kernel a"
        for mode in [], ["--single-run"]:
            with self.subTest(mode=mode):
                self.run_fake(*commands, options=["-m", "ipc", "--capture", "profiler-api", *mode])
                self.assertEqual(self.measured(), [("a", 4), ("a", 5)])

    def test_communication_is_skipped_with_a_note(self):
        for mode in [], ["--single-run"]:
            with self.subTest(mode=mode):
                trace = self.run_fake(
                    "init",
                    "kernel ncclDevKernel_AllReduce",
                    "kernel a",
                    options=["-m", "ipc", *mode],
                )
                self.assertIn("ncclDevKernel_AllReduce", trace.problem("counters-skipped").message)
                self.assertEqual(self.measured(), [("a", 2)])

    def test_graphs_are_skipped_with_a_note(self):
        trace = self.run_fake("init", "graph 3", "kernel a", options=["-m", "ipc"])
        self.assertRegex(trace.problem("counters-skipped").message, "node.*CUDA graph")
        self.assertEqual(self.measured(), [("a", 1)])

    def test_a_launch_that_does_not_come_again_is_noticed(self):
        trace = self.record_changing(["kernel a", "kernel b"], ["kernel a"], ["-m", "ipc"])
        self.assertIn("did not launch b", trace.problem("counters-mismatch").message)
        self.assertEqual(self.measured(), [("a", 1)])

    def test_a_launch_of_another_shape_is_left_out(self):
        later = ["kernel a", "grid 8", "kernel b"]
        trace = self.record_changing(["kernel a", "kernel b"], later, ["-m", "ipc"])
        self.assertIn("launched b with another grid", trace.problem("counters-mismatch").message)
        self.assertEqual(self.measured(), [("a", 1)])

    def test_a_rerun_that_fails_says_so_and_keeps_the_first_status(self):
        trace = self.record_changing(["kernel a"], ["exit 3"], ["-m", "ipc"])
        self.assertIn("ended with status 3", trace.problem("counters-mismatch").message)

    def test_a_rerun_takes_the_temporary_folders_name_literally(self):
        folder = self.dir / "100%q"
        folder.mkdir()
        self.run_fake("init", "kernel a", options=["-m", "ipc"], env={"TMPDIR": str(folder)})
        self.assertEqual(len(self.measured()), 1)

    def test_a_temporary_folder_that_is_missing_gets_a_fix(self):
        self.run_fake("init", "kernel a", options=["-m", "ipc"], env={"TMPDIR": "missing"})
        self.assertRegex(self.result.stderr, "run again.*missing.*Set TMPDIR")

    def test_each_rank_gets_its_own(self):
        script = (
            'RANK=1 "$0" init "kernel a" & RANK=0 "$0" init "graph 1" "kernel b" "kernel a"; wait'
        )
        trace = self.record(
            "sh", "-c", script, recording.FAKE_PROGRAM, options=["-m", "ipc", "-k", "^a"]
        )
        rows = self.query("SELECT process, duration_ns FROM measured_launch")
        self.assertEqual({trace.processes[p - 1].rank: ns for p, ns in rows}, {0: 2000, 1: 1000})

    def test_a_program_that_never_ends_is_stopped_once_it_is_measured(self):
        self.record_changing(
            ["kernel a", "raise 15"], ["kernel a", "hang"], ["-m", "ipc"], status=143
        )
        self.assertEqual(self.measured(), [("a", 1)])

    def test_a_rerun_is_not_stopped_for_the_launches_of_other_ranks(self):
        script = (
            'if mkdir ran 2>/dev/null; then RANK=0 "$0" init "kernel a"; kill $$; fi;'
            'RANK=1 "$0" init "kernel a"; sleep 2; RANK=0 exec "$0" init "kernel a" hang'
        )
        self.record("sh", "-c", script, recording.FAKE_PROGRAM, options=["-m", "ipc"], status=143)
        self.assertEqual(self.measured(), [("a", 1)])

    def test_a_program_that_never_ends_is_stopped_if_the_counters_are_busy(self):
        later = [f"refuse-counters {HARDWARE_BUSY}", "kernel a", "hang"]
        trace = self.record_changing(["kernel a", "raise 15"], later, ["-m", "ipc"], status=143)
        self.assertIn("dcgmi", trace.problem("counters-failed").message)

    def test_every_run_reads_a_file_from_its_start(self):
        (self.dir / "input").write_text("init\nkernel a\n")
        command = self.record_command(
            ["sh", "-c", 'cat >copy; "$0" @copy', recording.FAKE_PROGRAM], ["-m", "ipc"]
        )
        self.run_program("sh", "-c", '"$@" <input', "sh", *command)
        self.assertEqual(self.measured(), [("a", 1)])

    def test_an_interrupt_keeps_what_was_measured(self):
        process = self.start_fake(
            "init", "kernel a", "flushed", "say ready", "wait", "kernel b", options=["--deep"]
        )
        self.expect_line(process, "ready")
        self.send_line(process)
        self.expect_line(process, "ready")
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process, 0).counts("kernel"), {"a": 1, "b": 1})
        self.assertEqual(self.measured(), [("a", 1)])


class WithoutKernelReplay(TestCase):
    """The fake aborts if it has to replay a kernel named "waits"."""

    NAMES = tuple(f"sm__counter{n}.sum" for n in range(9))  # with the duration, three passes

    def setUp(self):
        super().setUp()
        self.scratch = self.dir / "tmp"
        self.scratch.mkdir()
        self.env["TMPDIR"] = str(self.scratch)

    def tearDown(self):
        self.assertEqual(list(self.scratch.iterdir()), [])

    def options(self, replay, *more):
        return ["--replay", replay, "-m", ",".join(self.NAMES), *more]

    def record_runs(self, *runs):
        """Each run has its own commands, and the last serves the rest."""
        for number, commands in enumerate(runs):
            (self.dir / f"run{number}").write_text("\n".join(["init", *commands]) + "\n")
        script = 'set -- run?; cp "$1" now; [ $# = 1 ] || rm "$1"; exec "$0" @now'
        command = "sh", "-c", script, recording.FAKE_PROGRAM
        return self.record(*command, options=self.options("application"))

    def assert_complete(self, n_launches):
        rows = self.query("SELECT count(*), min(value) FROM launch_metric GROUP BY launch")
        self.assertEqual(rows, [(len(self.NAMES), 50)] * n_launches)

    def test_the_program_runs_once_for_each_pass(self):
        commands = "init", "say ran", "repeat 2 2", "kernel waits", "kernel ncclDevKernel_AllReduce"
        trace = self.run_fake(*commands, options=self.options("application", "--pc-sampling"))
        self.assertEqual(self.result.stdout, "ran\n" * 5)
        self.assertIn("pass 3 of 3", self.result.stderr)
        self.assertEqual(trace.problems, [])
        self.assertEqual([number for _, number in self.measured()], [1, 2, 3, 4])
        self.assert_complete(4)

    def test_processes_keep_their_own_passes(self):
        for one, other in ("RANK=0", "RANK=1"), ("", ""):
            with self.subTest(one):
                script = f'{one} "$0" init "kernel a" & {other} "$0" init "kernel a"; wait'
                command = "sh", "-c", script, recording.FAKE_PROGRAM
                self.assertEqual(
                    self.record(*command, options=self.options("application")).problems, []
                )
                self.assert_complete(2)

    def test_a_launch_that_differs_in_any_pass_is_left_out(self):
        usual = ["kernel a", "kernel b"]
        for odd in ["kernel a", "grid 8", "kernel b"], ["kernel a"]:
            with self.subTest(odd):
                trace = self.record_runs(usual, usual, odd, usual)
                self.assertEqual([p.kind for p in trace.problems], ["counters-mismatch"])
                self.assertEqual(self.measured(), [("a", 1)])
                self.assert_complete(1)

    def test_a_failed_launch_does_not_take_the_passes_of_the_next(self):
        self.run_fake("init", "launch-call a 9", "kernel a", options=self.options("application"))
        self.assertNotIn("from one run to the next", self.result.stderr)
        self.assert_complete(1)

    def test_a_pass_that_is_lost_is_not_made_up(self):
        script = 'rm -f "$TMPDIR"/warpline-passes-*/*; exec "$0" init "kernel a"'
        command = "sh", "-c", script, recording.FAKE_PROGRAM
        trace = self.record(*command, options=self.options("application"))
        self.assertIn("from one run to the next", trace.problem("counters-failed").message)
        self.assertEqual(self.measured(), [])

    def test_an_interrupt_between_passes_leaves_nothing_behind(self):
        commands = "init", "kernel a", "flushed", "say ready", "wait"
        process = self.start_fake(*commands, options=self.options("application"))
        for _ in range(2):
            self.expect_line(process, "ready")
            self.send_line(process)
        self.expect_line(process, "ready")
        process.send_signal(signal.SIGINT)
        self.finish(process, 0)
        self.assertEqual(self.measured(), [])

    def test_one_pass_names_what_it_drops(self):
        for mode in [], ["--single-run"]:
            with self.subTest(mode):
                trace = self.run_fake(
                    "init", "kernel waits 7 3000", options=self.options("none", *mode)
                )
                self.assertEqual(tuple(self.metrics()), self.NAMES[:4])
                message = trace.problem("counters-missing").message
                self.assertIn(f"did not fit into it: {', '.join(self.NAMES[4:])}. ", message)
                self.assertEqual(self.measured(), [("waits", 3)])
                self.assertEqual(trace.counts("kernel"), {"waits": 1})

    def test_one_pass_takes_named_metrics_before_those_of_deep(self):
        trace = self.run_fake("init", "kernel a", options=self.options("none", "--deep"))
        self.assertEqual(tuple(self.metrics()), self.NAMES[:4])
        message = next(p.message for p in trace.problems if "did not fit" in p.message)
        self.assertRegex(message, rf"into it: {', '.join(self.NAMES[4:])}, .* and \d+ more\. ")
        self.assertLess(len(message), 600)

    def test_the_mode_alone_measures_nothing_and_says_so(self):
        self.run_fake("init", "kernel a", options=["--replay", "application"])
        self.assertRegex(self.result.stderr, "(?s)no effect.*--metrics")

    def test_what_the_gpu_lacks_is_not_blamed_on_the_pass(self):
        options = ["--replay", "none", "-m", "sm__absent.sum,ipc"]
        trace = self.run_fake("init", "kernel a", options=options)
        self.assertIn("cannot measure sm__absent.sum", trace.problem("counters-missing").message)


class InstructionCounts(TestCase):
    def test_they_have_nvprofs_names(self):
        trace = self.run_fake("init", "say ran", "kernel a", options=["--instruction-counts"])
        self.assertEqual((self.result.stdout, trace.problems), ("ran\n" * 2, []))

        def ran(threads):
            return {"executed": 10, "threads_executed": 320, "threads_not_predicated_off": threads}

        def accessed(kind, *values):
            names = "executed", "threads", "transactions", "ideal_transactions"
            return {f"{kind}_{name}": value for name, value in zip(names, values, strict=True)}

        self.assertEqual(
            self.counts(),
            {
                0: ran(320) | accessed("global_load", 10, 320, 320, 40),
                1: ran(300) | accessed("shared_store", 10, 300, 20, 10),
                2: ran(160) | {"branch_executed": 10, "branch_threads": 320, "branch_diverged": 7},
                3: ran(320)
                | accessed("global_load", 10, 320, 40, 40)
                | accessed("shared_store", 10, 320, 10, 10),
            },
        )

    def test_they_meet_the_samples_on_the_kernels_page(self):
        source = self.dir / "a.cu"
        source.write_text("load\nstore\nbranch\ncopy\n")
        options = ["--deep", "--instruction-counts"]
        self.run_fake("init", "kernel a", options=options, env={"FAKE_SOURCE": str(source)})
        page = self.warpline("kernel", self.output, "a").stdout
        self.assertRegex(page, r"10\.0% +a\.cu:1 .*\n.*A load takes 32 transactions, where 4")
        both = "SELECT DISTINCT pc_offset FROM pc_sample JOIN instruction_count USING (function, pc_offset)"
        self.assertEqual(self.query(both), [(0,), (32,)])

    def test_the_function_is_found_by_its_name(self):
        cubin = recording.FAKE_PROGRAM.with_name("libfake-driver.so")
        symbols = self.run_program("readelf", "-sW", cubin).stdout.split("'.symtab'")[1]
        index = re.search(r"(\d+):.* fake_driver_launch\n", symbols)[1]
        options = ["--instruction-counts"]
        self.run_fake(
            "init", "kernel fake_driver_launch", options=options, env={"FAKE_CUBIN": str(cubin)}
        )
        self.assertEqual(self.query("SELECT symbol_index FROM code_function"), [(int(index),)])

    def test_zeros_are_a_failure_and_no_result(self):
        trace = self.run_fake(
            "init", "kernel uncounted", "kernel a", options=["--instruction-counts"]
        )
        self.assertIn("no instruction was counted", "".join(p.message for p in trace.problems))
        self.assertEqual(self.measured(), [("a", 1)])

    def test_only_one_context_is_counted(self):
        commands = "init", "kernel a", "destroy-context 1", "context 1 0", "kernel a"
        trace = self.run_fake(*commands, options=["--instruction-counts"])
        self.assertIn("after cudaDeviceReset()", trace.problem("counters-failed").message)
        self.assertEqual(self.query("SELECT ordinal FROM measured_launch"), [(1,)])
        self.warpline("collect", self.output, "-y", "--instruction-counts", "--launch-skip=1")
        self.assertEqual(self.query("SELECT ordinal FROM measured_launch"), [(1,), (2,)])

    def test_no_flush_comes_while_a_kernel_is_patched(self):
        trace = self.run_fake("init", "kernel slow", options=["--instruction-counts"])
        self.assertEqual((trace.problems, len(self.measured())), ([], 1))

    def test_one_run_says_that_its_durations_are_off(self):
        trace = self.run_fake("init", "kernel a", options=["--instruction-counts", "--single-run"])
        self.assertIn("many times longer", trace.problem("replayed-launches").message)
        self.assertEqual(len(self.counts()), 4)


class Refusals(TestCase):
    def test_without_permission_the_timeline_is_kept(self):
        for line in (
            "--deep",
            "-m ipc",
            "--pc-sampling",
            "--instruction-counts",
            "--single-run -m ipc",
        ):
            options = line.split()
            with self.subTest(options=options):
                trace = self.run_fake(
                    f"refuse-counters {NO_PRIVILEGES}", "init", "kernel a", options=options
                )
                self.assertEqual(trace.counts("kernel"), {"a": 1})
                self.assertEqual(trace.problem_kinds(), {"counters-not-permitted"})
                self.assertEqual(self.result.stderr.count("RestrictProfilingToAdminUsers=0"), 1)

    def test_busy_counters_name_the_likely_holder(self):
        trace = self.run_fake(
            f"refuse-counters {HARDWARE_BUSY}", "init", "kernel a", options=["-m", "ipc"]
        )
        self.assertIn("dcgmi profile --pause", trace.problem("counters-failed").message)


class Samples(TestCase):
    def test_stalls_lead_to_source_lines_whose_text_is_kept(self):
        source = self.dir / "a.cu"
        source.write_bytes(b"one\ntwo\nthr\xe9e\n")
        self.run_fake(
            "init", "kernel a", options=["--pc-sampling"], env={"FAKE_SOURCE": str(source)}
        )
        self.assertEqual(
            self.query(
                "SELECT line, reason, samples, not_issued_samples FROM pc_sample"
                " JOIN code_line USING (function, pc_offset) ORDER BY 1, 2"
            ),
            [(1, "selected", 10, 0), (3, "long_scoreboard", 85, 60), (3, "selected", 5, 0)],
        )
        self.assertEqual(self.query("SELECT total_samples FROM measured_launch"), [(100,)])
        self.assertEqual(self.query("SELECT text FROM code_file"), [("one\ntwo\nthr\ufffde\n",)])
        self.assertEqual(self.query("SELECT length(cubin) FROM code_module"), [(200000,)])

    def test_the_sass_is_kept_in_place_of_the_module_where_there_is_nvdisasm(self):
        tool = self.dir / "nvdisasm"
        tool.write_text("#!/bin/sh\necho '  /*0000*/  LDC R1, c[0x0][0x28] ;'\n")
        tool.chmod(0o755)
        path = f"{self.dir}:{self.env['PATH']}"
        self.run_fake("init", "kernel a", options=["--pc-sampling"], env={"PATH": path})
        self.assertEqual(
            self.query("SELECT text FROM code_instruction"), [("LDC R1, c[0x0][0x28]",)]
        )
        self.assertEqual(self.query("SELECT * FROM code_module"), [])

    def test_counters_over_time_become_tracks(self):
        options = ["--pm-sampling", "--pm-interval", "10ms"]
        trace = self.run_fake("init", "say ran", "kernel a", "sleep 50", options=options)
        self.assertEqual(self.result.stdout, "ran\n")
        self.assertEqual([s.value for s in trace.find("sample", "SM active")], [50, 0])
        self.assertEqual(len({sample.name for sample in trace.find("sample")}), 4)
        self.assertIn("PCIe", trace.problems[0].message)

    def test_a_gap_in_them_is_reported(self):
        options = ["--pm-sampling", "--pm-interval", "100us"]
        process = self.start_fake(
            "init", "kernel a", "say ready", "wait", "sleep 50", options=options
        )
        self.expect_line(process, "ready")
        program = recording.find_descendant(process.pid, "fake-program")
        os.kill(program, signal.SIGSTOP)
        time.sleep(0.3)  # three times what is decoded at once
        os.kill(program, signal.SIGCONT)
        self.send_line(process)
        self.assertIn("gaps", self.finish(process, 0).problem("counters-overflowed").message)

    def test_deep_measures_a_typical_launch_of_the_kernels_that_matter(self):
        self.run_fake(
            "init", "say ran", "kernel a 7 90000", "kernel tiny 7 10", "repeat 3 1", "kernel a 7 5000",
            options=["--deep"],
        )  # fmt: skip
        self.assertEqual(self.result.stdout, "ran\n" * 3)
        self.assertIn("will run 3 times", self.result.stderr)
        self.assertEqual(self.measured(), [("a", 3)])
        self.assertEqual(self.query("SELECT total_samples FROM measured_launch"), [(100,)])
        self.assertIn("sm__throughput.avg.pct_of_peak_sustained_elapsed", self.metrics())


class CollectingLater(TestCase):
    def setUp(self):
        super().setUp()
        self.run_fake("init", "say ran", "kernel a", "kernel b")

    def test_nothing_runs_unasked(self):
        result = self.warpline("collect", self.output, status=2)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, "--yes.*fake-program")

    def test_results_gather_on_one_launch(self):
        self.warpline("collect", self.output, "-y", "-k", "b", "-m", "ipc")
        self.assertEqual(list(self.metrics()), ["ipc"])
        for _ in range(2):
            self.assertEqual(self.warpline("collect", self.output, "-yk", "b").stdout, "ran\n" * 2)
            self.warpline("collect", self.output, "-yk", "b", "--instruction-counts")
        self.assertEqual(self.measured(), [("b", 2)])
        self.assertLess({"ipc", "dram__bytes.sum"}, set(self.metrics()))
        self.assertEqual(self.query("SELECT sum(samples) FROM pc_sample"), [(100,)])
        self.assertEqual(self.counts()[0]["executed"], 10)
        self.assertEqual(self.query("SELECT name FROM code_function"), [("b",)])

    def test_code_that_has_changed_is_kept_apart(self):
        self.warpline("collect", self.output, "-yk", "b", "--pc-sampling")
        env = {"FAKE_CUBIN": __file__}
        self.warpline("collect", self.output, "-yk", "b", "--instruction-counts", env=env)
        self.assertEqual(self.query("SELECT name FROM code_function"), [("b",), ("b",)])

    def test_the_replay_mode_is_the_recordings_unless_given(self):
        self.run_fake("init", "say ran", "kernel a", options=["-m", "full", "--replay=application"])
        n_passes = self.result.stdout.count("ran") - 1
        self.assertGreater(n_passes, 1)
        for options, n_runs in ([], n_passes), (["--replay=kernel"], 1):
            result = self.warpline("collect", self.output, "-y", "-m", "full", *options)
            self.assertEqual(result.stdout, "ran\n" * n_runs)

    def test_a_success_withdraws_the_warning_of_an_earlier_try(self):
        refusal = f"refuse-counters {HARDWARE_BUSY}"
        trace = self.record_changing(["kernel a"], [refusal, "kernel a"], ["-m", "ipc"])
        self.assertEqual(trace.problem_kinds(), {"counters-failed"})
        (self.dir / "later").write_text("init\nkernel a\n")
        result = self.warpline("collect", self.output, "-y", "-m", "ipc")
        self.assertEqual(self.measured(), [("a", 1)])
        self.assertNotIn("dcgmi", result.stderr)
        self.assertEqual(self.query("SELECT kind FROM problem"), [])

    def test_measuring_nothing_is_a_failure(self):
        result = self.warpline("collect", self.output, "-y", "-k", "gemm", status=1)
        self.assertIn("launched: ", result.stderr)

    def test_a_slice_or_a_merge_cannot_be_run(self):
        self.warpline("import", self.output, "--from", "1ns", "-o", "slice.warp")
        self.warpline("import", self.output, "-o", "copy.warp")
        self.warpline("import", self.output, "copy.warp", "-o", "merge.warp")
        for name in "slice.warp", "merge.warp":
            self.assertIn("how to run", self.warpline("collect", name, "-y", status=2).stderr)

    def test_a_copy_knows_what_its_recording_left_out(self):
        commands = "init", "repeat 3 1", "kernel a", "call cuProfilerStart", "kernel a"
        self.run_fake(*commands, options=["--capture", "profiler-api"])
        self.warpline("import", self.output, "-o", "copy.warp")
        os.replace(self.dir / "copy.warp", self.output)
        self.warpline("collect", self.output, "-y", "-m", "ipc")
        self.assertEqual(self.measured(), [("a", 4)])

    def test_an_imported_trace_cannot_be_run(self):
        self.warpline("import", harness.FIXTURES / "chrome" / "pytorch.json", "-o", "other.warp")
        self.assertIn("how to run", self.warpline("collect", "other.warp", "-y", status=2).stderr)


harness.main()
