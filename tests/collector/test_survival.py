"""However a run ends, the trace keeps what it can, and says what is missing and why."""

import os
import resource
import signal

import harness
import recording
from recording import FAKE_PROGRAM

WORK = ("init", "repeat 1007 1", "kernel done")
SYNC = "cudaDeviceSynchronize_v3020"
STALL_LIMIT = {"WARPLINE_STALL_MS": "100"}


class Endings(recording.FakeTestCase):
    def assert_work_is_whole(self, trace):
        self.assertEqual(trace.counts("kernel"), {"done": 1007})

    def test_exits_keep_all_finished_work(self):
        for ending, status in (("exit 3", 3), ("_exit 4", 4)):
            with self.subTest(ending):
                trace = self.run_fake(*WORK, ending, status=status)
                self.assert_work_is_whole(trace)
                self.assertEqual(trace.problems, [])

    def test_a_signal_that_bypasses_the_collector_keeps_all_finished_work(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number.name):
                process = self.start_fake(*WORK, "say ready", "hang")
                self.expect_line(process, "ready")
                os.kill(recording.find_descendant(process.pid, "fake-program"), number)
                process.wait(harness.TIMEOUT_S)
                trace = recording.Trace(self.output)
                self.assert_work_is_whole(trace)
                self.assertEqual(trace.processes[0].status, 128 + number)
                self.assertNotIn("cut-short", trace.problem_kinds())

    def test_python_keeps_its_work_when_it_skips_exit_handlers(self):
        # The fake driver, as a library: Python's own ways out are what is tested.
        start = (
            "import ctypes, os, signal\n"
            f"driver = ctypes.CDLL({str(FAKE_PROGRAM.with_name('libfake-driver.so'))!r})\n"
            "driver.fake_driver_inject(); driver.fake_driver_add_context(1, 0); name = b'done'\n"
            "for _ in range(1007): driver.fake_driver_launch(7, ctypes.c_int64(9), name, 1)\n"
        )
        if "libasan" in self.run_program("readelf", "-d", harness.INJECT).stdout:
            self.skipTest("Python cannot load a library built with AddressSanitizer")
        for ending in ("os._exit(0)", "raise KeyboardInterrupt", "os.execv('/bin/true', ['true'])"):
            with self.subTest(ending):
                trace = self.record("python3", "-c", start + ending, status=None)
                self.assert_work_is_whole(trace)
                self.assertNotIn("cut-short", trace.problem_kinds())

    def test_a_device_reset_flushes_first(self):
        trace = self.run_fake(
            *WORK, "call cudaDeviceReset 0 cuDevicePrimaryCtxReset_v2", "raise 9", status=None
        )
        self.assert_work_is_whole(trace)

    def test_a_kill_keeps_what_was_finished_ahead_of_hung_work(self):
        trace = self.run_fake(
            "push epoch", *WORK, "stuck hung", "copy 8", "flushed", "raise 9", status=None
        )
        self.assert_work_is_whole(trace)
        self.assertIn("hung in stream 7", trace.problem("unfinished-launches").message)
        self.assertEqual(trace.problem("unfinished-launches").count, 2)
        self.assertIn("cudaMemcpyAsync", trace.problem("last-call").message)
        self.assertIn("cut-short", trace.problem_kinds())
        self.assertEqual(trace.find("range")[0].flags, recording.UNFINISHED)

    def test_a_kill_says_how_to_keep_what_was_finished_behind_hung_work(self):
        trace = self.run_fake("init", "stuck hung 13", *WORK[1:], "flushed", "raise 9", status=None)
        self.assertEqual(trace.counts("kernel"), {})
        self.assertEqual(trace.problem("unfinished-launches").count, 1008)
        self.assertIn("WARPLINE_STALL_MS", trace.problem("unfinished-launches").message)

    def test_a_stall_limit_keeps_what_was_finished_behind_hung_work(self):
        commands = ("init", "stuck hung 13", *WORK[1:], "flushed", "flushed", "kernel later")
        trace = self.run_fake(*commands, "flushed", "raise 9", env=STALL_LIMIT, status=None)
        self.assertEqual(trace.counts("kernel"), {"done": 1007, "later": 1})
        self.assertEqual(trace.problem("stalled-launches").count, 1)
        self.assertIn("hung in stream 13", trace.problem("stalled-launches").message)
        self.assertNotIn("unfinished-launches", trace.problem_kinds())

    def test_a_stall_limit_spares_a_long_kernel_that_holds_up_no_other_stream(self):
        commands = ("init", "stuck slow", "kernel queued", "flushed", "flushed", "finish")
        trace = self.run_fake(*commands, env=STALL_LIMIT)
        self.assertEqual((trace.counts("kernel"), trace.problems), ({"slow": 1, "queued": 1}, []))

    def test_a_stall_within_the_limit_costs_nothing(self):
        commands = ("init", "stuck slow 13", "kernel behind", "flushed", "flushed", "finish")
        trace = self.run_fake(*commands, env={"WARPLINE_STALL_MS": "3600000"})
        self.assertEqual((trace.counts("kernel"), trace.problems), ({"slow": 1, "behind": 1}, []))

    def test_a_stall_counts_from_when_other_work_is_held_up(self):
        commands = ("init", "stuck slow 13", "sleep 2200", "kernel behind", "flushed", "finish")
        trace = self.run_fake(*commands, env={"WARPLINE_STALL_MS": "2000"})
        self.assertEqual((trace.counts("kernel"), trace.problems), ({"slow": 1, "behind": 1}, []))

    def test_a_crash_keeps_what_was_finished_behind_hung_work(self):
        trace = self.run_fake("init", "stuck hung 13", *WORK[1:], "abort", status=None)
        self.assert_work_is_whole(trace)
        self.assertEqual(trace.processes[0].status, 128 + signal.SIGABRT)
        self.assertEqual(
            trace.problem_kinds() & {"unfinished-launches", "cut-short"}, {"unfinished-launches"}
        )

    def test_a_forced_stop_keeps_what_was_finished_behind_hung_work(self):
        deaf = ("sh", "-c", 'trap "" TERM; exec "$@"', "sh", FAKE_PROGRAM)
        commands = ("init", "stuck hung 13", *WORK[1:], "hang")
        trace = self.record(*deaf, *commands, options=["--duration", "3s"], status=None)
        self.assert_work_is_whole(trace)
        self.assertEqual(trace.processes[0].status, 128 + signal.SIGKILL)

    def test_work_that_was_read_early_is_not_counted_twice(self):
        trace = self.run_fake(
            *WORK, "stuck slow", "kernel behind 13", "flushed", "finish", "flushed"
        )
        self.assertEqual(trace.counts("kernel"), {"done": 1007, "slow": 1, "behind": 1})
        self.assertEqual(trace.problems, [])

    def test_a_hung_program_shows_where_each_thread_is(self):
        process = self.start_fake(
            *WORK, "threads 1 1", "call cudaMalloc_v3020", "repeat 40 1", "stuck _Z9allreducePf 13",
            f"block {SYNC}",
        )  # fmt: skip
        self.expect_line(process, "blocked")
        process.terminate()
        process.wait(harness.TIMEOUT_S)
        trace = recording.Trace(self.output)
        self.assert_work_is_whole(trace)
        self.assertEqual(
            trace.find("runtime", "cudaDeviceSynchronize")[0].flags, recording.UNFINISHED
        )
        self.assertIn("cudaDeviceSynchronize", trace.problem("unfinished-call").message)
        self.assertIn("cudaMalloc", trace.problem("last-call").message)
        self.assertEqual(trace.problem("unfinished-launches").count, 40)
        self.assertIn("allreduce in stream 13", trace.problem("unfinished-launches").message)

    def test_the_program_runs_on_untraced_when_the_collector_dies(self):
        process = self.start_fake(
            *WORK, "say ready", "untraced", "repeat 100000 2", "kernel k", "mark m", "say finished"
        )
        self.expect_line(process, "ready")
        self.wait_for(lambda: recording.Trace(self.output, True).counts("kernel") == {"done": 1007})
        os.kill(recording.find_descendant(process.pid, "warpline-collector"), signal.SIGKILL)
        self.expect_line(process, "finished")
        self.assert_work_is_whole(recording.Trace(self.output))


class Losses(recording.FakeTestCase):
    def test_a_stalled_collector_costs_records_but_never_hangs_the_program(self):
        process = self.start_fake(
            "init", "say ready", "wait", "repeat 50000 1", "kernel k", "flushed", "say launched",
            "wait", env={"WARPLINE_RING_MB": "1"},
        )  # fmt: skip
        self.expect_line(process, "ready")
        collector = recording.find_descendant(process.pid, "warpline-collector")
        os.kill(collector, signal.SIGSTOP)
        try:
            self.send_line(process)
            self.expect_line(process, "launched")
        finally:
            os.kill(collector, signal.SIGCONT)
        self.send_line(process)
        trace = self.finish(process, 0, only_totals=True)
        kept = trace.counts("kernel")["k"] + trace.counts("runtime")["cudaLaunchKernel"]
        self.assertLess(kept, 100000)
        self.assertGreaterEqual(kept + trace.problem("dropped-records").count, 100000)
        self.assertNotIn("damaged-records", trace.problem_kinds())

    def test_what_cupti_drops_is_counted(self):
        trace = self.run_fake("init", "kernel a", "drop 5", "flushed", "drop 2")
        self.assertEqual(trace.problem("dropped-by-cupti").count, 7)

    def test_an_invalid_record_ends_its_buffer(self):
        trace = self.run_fake("init", "kernel a", "record " + "00" * 16, "flushed", "kernel b")
        self.assertEqual(trace.names("kernel"), ["a", "b"])
        self.assertIn("dropped-by-cupti", trace.problem_kinds())

    def test_untimed_work_is_counted_and_instant_work_is_kept(self):
        trace = self.run_fake("init", "untimed a", "untimed b", "kernel instant 7 0", "flushed")
        self.assertEqual(
            (trace.names("kernel"), trace.problem("untimed-records").count), (["instant"], 2)
        )

    def test_an_overwritten_ring_keeps_what_came_before(self):
        trace = self.run_fake("mark before", "scribble", "say alive")
        self.assertEqual((trace.names("mark"), self.result.stdout), (["before"], "alive\n"))
        self.assertIn("damaged-records", trace.problem_kinds())

    def test_a_limit_on_file_size_does_not_kill_the_program(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20))

        self.assertEqual(self.run_fake("init", "kernel k", preexec_fn=limit).names("kernel"), ["k"])
        trace = self.record("sh", "-c", 'ulimit -f 64; "$0" init "kernel k"', FAKE_PROGRAM)
        self.assertIn("ulimit", trace.problem("no-shared-memory").message)


class Explanations(recording.FakeTestCase):
    def explain(self, kind, *commands, **keywords):
        """The program runs, keeps its output, status and ranges, and has this one problem."""
        trace = self.run_fake("push r", *commands, "pop", "say out", "exit 7", status=7, **keywords)
        self.assertEqual((self.result.stdout, trace.names("range")), ("out\n", ["r"]))
        self.assertEqual(trace.problem_kinds(), {kind})
        return trace.problem(kind).message

    def test_cupti_is_too_new_for_the_driver(self):
        message = self.explain("cupti-too-new", "refuse 0 15", "init", "kernel k")
        self.assertIn("libcupti.so.13", message)

    def test_cupti_is_too_old(self):
        self.assertIn("12.4", self.explain("cupti-too-old", "version 18", "init", "kernel k"))

    def test_cupti_cannot_be_loaded(self):
        for path, reason in (("/no/libcupti.so", "No such file"), ("libm.so.6", "has no cupti")):
            command = ("env", f"WARPLINE_CUPTI={path}", FAKE_PROGRAM, "init", "kernel k")
            self.assertIn(reason, self.record(*command).problem("no-cupti").message)

    def test_another_profiler_is_attached(self):
        self.assertIn(
            "torch.profiler", self.explain("other-profiler", "refuse 0 39", "init", "kernel k")
        )

    def test_another_profiler_takes_the_records(self):
        self.explain("no-gpu-records", "init", "call cudaLaunchKernel_v7000")

    def test_cupti_refuses_everything_or_one_kind(self):
        self.assertIn("PRIVILEGES", self.explain("cupti-failed", "refuse 0 35", "init"))
        self.assertIn("memsets", self.explain("not-supported", "refuse 2 35", "init", "kernel k"))

    def test_the_program_does_not_use_the_gpu(self):
        self.explain("only-queries", "inject", "call cudaGetDeviceProperties")
        self.explain("no-gpu-work", "init", "call cudaMalloc")

    def test_an_idle_helper_is_not_worth_a_word(self):
        self.assertEqual(self.run_fake("fork 1", "inject", "init", "kernel k").problems, [])

    def test_a_failed_call_explains_an_empty_run(self):
        message = self.run_fake("init", "call cudaMalloc 2").problem("call-failed").message
        self.assertIn("cudaMalloc failed with cudaErrorMemoryAllocation", message)

    def test_a_launch_fails(self):
        message = self.explain("launch-failed", "init", "call cudaLaunchKernel_v7000 209")
        self.assertIn("cudaLaunchKernel failed with cudaErrorNoKernelImageForDevice", message)

    def test_a_kernel_faults(self):
        trace = self.run_fake("init", "stuck culprit", f"call {SYNC} 700", "call cudaFree 700")
        self.assertIn("cudaDeviceSynchronize failed", trace.problem("gpu-error").message)
        self.assertIn("cause: culprit", trace.problem("unfinished-launches").message)

    def test_each_error_that_ends_all_cuda_work_is_told(self):
        for result, name in (226, "Contained"), (721, "Leak"), (810, "Mps"), (911, "External"):
            with self.subTest(result):
                trace = self.run_fake("init", "kernel k", f"call {SYNC} {result}")
                self.assertIn(name, trace.problem("gpu-error").message)

    def test_the_program_exits_with_kernels_running(self):
        message = self.explain("unfinished-launches", "init", "stuck slow")
        self.assertIn("slow in stream 7. Call cudaDeviceSynchronize()", message)


harness.main()
