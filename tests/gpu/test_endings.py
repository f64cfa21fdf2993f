"""Finished work survives every way of ending, and an empty result explains itself."""

import os
import signal

import gpu
import harness
import recording

ENDINGS = gpu.PROGRAMS / "endings"
STALL_LIMIT = {"WARPLINE_STALL_MS": "100"}


class Survival(gpu.TestCase):
    def assert_work_is_whole(self, trace):
        self.assertEqual(trace.counts("kernel"), {"empty": 1007})

    def end_with(self, behaviour, send):
        process = self.start(ENDINGS, behaviour)
        self.expect_line(process, "ready")
        send(process)
        process.wait()
        return recording.Trace(self.output)

    def test_sigkill(self):
        trace = self.record(ENDINGS, "kill", status=None)
        self.assert_work_is_whole(trace)
        self.assertIn("cut-short", trace.problem_kinds())

    def test_abort(self):
        self.assert_work_is_whole(self.record(ENDINGS, "abort", status=None))

    def test_exit_without_handlers(self):
        trace = self.record(ENDINGS, "_exit")
        self.assert_work_is_whole(trace)
        self.assertEqual(trace.problems, [])

    def test_device_reset(self):
        trace = self.record(ENDINGS, "reset")
        self.assertEqual((trace.counts("kernel"), trace.problems), ({"empty": 2014}, []))

    def test_ctrl_c(self):
        self.assert_work_is_whole(
            self.end_with("signal", lambda p: os.killpg(p.pid, signal.SIGINT))
        )

    def test_sigterm_to_warpline(self):
        self.assert_work_is_whole(self.end_with("signal", lambda p: p.terminate()))

    def test_sigterm_to_the_program(self):
        def send(process):
            os.kill(recording.find_descendant(process.pid, "endings"), signal.SIGTERM)

        self.assert_work_is_whole(self.end_with("signal", send))

    def test_sigkill_with_hung_work_behind(self):
        trace = self.record(ENDINGS, "kill-ahead-of-hang", status=None)
        self.assert_work_is_whole(trace)
        self.assertEqual(trace.problem("unfinished-launches").count, 2)

    def test_sigkill_with_hung_work_in_another_stream(self):
        # CUPTI gives up work behind a hung kernel only in a forced flush.
        trace = self.record(ENDINGS, "kill-beside-hang", status=None)
        unseen = trace.problem("unfinished-launches").count
        self.assertEqual(trace.counts("kernel")["empty"] + unseen, 1008)

    def test_sigkill_with_hung_work_in_another_stream_and_a_stall_limit(self):
        trace = self.record(ENDINGS, "kill-beside-hang", env=STALL_LIMIT, status=None)
        self.assert_work_is_whole(trace)
        self.assertIn("spin in stream", trace.problem("stalled-launches").message)

    def test_recording_goes_on_after_a_stall(self):
        trace = self.record(ENDINGS, "outlast-stall", env=STALL_LIMIT)
        self.assertEqual(trace.counts("kernel"), {"empty": 2014})
        self.assertEqual([(p.kind, p.count) for p in trace.problems], [("stalled-launches", 1)])

    def test_a_crash_with_hung_work_in_another_stream(self):
        for behaviour, number in (("abort", signal.SIGABRT), ("crash", signal.SIGSEGV)):
            trace = self.record(ENDINGS, f"{behaviour}-beside-hang", status=None)
            self.assert_work_is_whole(trace)
            self.assertEqual(trace.processes[0].status, 128 + number)

    def test_a_forced_stop_with_hung_work_in_another_stream(self):
        trace = self.record(ENDINGS, "deaf-beside-hang", options=["--duration", "12s"], status=None)
        self.assert_work_is_whole(trace)
        self.assertEqual(trace.processes[0].status, 128 + signal.SIGKILL)

    def test_sigterm_with_hung_work_in_another_stream(self):
        trace = self.end_with("signal-beside-hang", lambda p: p.terminate())
        self.assert_work_is_whole(trace)
        self.assertEqual(trace.problem("unfinished-launches").count, 1)

    def test_stopping_a_hung_program(self):
        trace = self.record(ENDINGS, "hang", options=["--duration", "12s"], status=None)
        self.assert_work_is_whole(trace)
        self.assertIn("cudaDeviceSynchronize", trace.problem("unfinished-call").message)
        self.assertIn("spin in stream", trace.problem("unfinished-launches").message)

    def test_the_program_outlives_the_collector(self):
        process = self.start(ENDINGS, "outlive-collector")
        self.expect_line(process, "ready")
        self.wait_for(
            lambda: recording.Trace(self.output, True).counts("kernel") == {"empty": 1007}
        )
        os.kill(recording.find_descendant(process.pid, "warpline-collector"), signal.SIGKILL)
        self.send_line(process)
        self.expect_line(process, "finished")
        self.assert_work_is_whole(recording.Trace(self.output))


class Explanations(gpu.TestCase):
    def test_only_queries(self):
        self.assertEqual(self.record(ENDINGS, "query").problem_kinds(), {"only-queries"})

    def test_no_visible_gpu(self):
        trace = self.record(ENDINGS, "bad-launch", env={"CUDA_VISIBLE_DEVICES": ""})
        self.assertIn("CUDA_VISIBLE_DEVICES", " ".join(p.message for p in trace.problems))

    def test_a_launch_fails(self):
        message = self.record(ENDINGS, "bad-launch").problem("launch-failed").message
        self.assertIn("cudaLaunchKernel failed with cudaErrorInvalid", message)

    def test_a_kernel_faults(self):
        trace = self.record(ENDINGS, "fault")
        self.assertIn("cudaErrorIllegalAddress", trace.problem("gpu-error").message)
        self.assertIn("stray", trace.problem("unfinished-launches").message)

    def test_exit_with_a_kernel_running(self):
        trace = self.record(ENDINGS, "exit-early")
        self.assertEqual(trace.counts("kernel"), {"empty": 1007})
        self.assertIn("spin", trace.problem("unfinished-launches").message)


harness.main()
