"""However a recording ends, the trace opens with what was finished, and the program is unharmed."""

import os
import resource
import shlex
import signal
import subprocess
import unittest

import harness
import recording
import support
from recording import FAKE_PROGRAM
from support import find_collector

WORK = ("init", "repeat 1007 1", "kernel axpy")


class TestCase(support.TestCase):
    def wait_for_kernels(self, count):
        support.wait_until(lambda: self.count_kernels() == count, "a commit")

    def start_working(self, *options, **keywords):
        job = self.start(*options, FAKE_PROGRAM, *WORK, "say ready", "wait", "say done", **keywords)
        self.assertEqual(job.stdout.readline(), "ready\n")
        return job


class Endings(TestCase):
    def test_no_kernels_were_profiled_after_a_signal(self):
        for send in (os.kill, os.killpg):
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                with self.subTest(send=send.__name__, signal=number):
                    job = self.start_working("-f")
                    send(job.pid, number)
                    self.assertEqual(job.wait(), 128 + number)
                    self.assertEqual(self.count_kernels(), 1007)

    def test_empty_report_after_teardown_kills_the_process_group(self):
        job = self.start_working()
        collector = find_collector(job)
        self.wait_for_kernels(1007)
        os.killpg(job.pid, signal.SIGKILL)
        support.wait_for_exit(collector)
        self.assertEqual(os.listdir(self.dir), ["t.warp"])
        self.assertEqual(self.count_kernels(), 1007)
        self.assertEqual(recording.Trace(self.dir / "t.warp").processes[0].status, 137)

    def test_no_reports_after_slurm_sends_sigterm_then_sigkill(self):
        program = shlex.join([str(FAKE_PROGRAM), *WORK, "say ready", "hang"])
        job = self.start("sh", "-c", f"trap '' TERM; exec {program}")
        job.stdout.readline()
        collector = find_collector(job)
        for number in (signal.SIGTERM, signal.SIGKILL):
            os.kill(collector, number)
            os.killpg(job.pid, number)
            self.wait_for_kernels(1007)
        support.wait_for_exit(collector)
        self.assertEqual(self.count_kernels(), 1007)

    def test_time_limit_keeps_finished_work(self):
        self.record("--duration", "2s", FAKE_PROGRAM, *WORK, "hang", status=143)
        self.assertEqual(self.count_kernels(), 1007)

    def test_killing_warpline_leaves_a_complete_trace_and_the_program(self):
        job = self.start_working()
        collector = find_collector(job)
        job.kill()
        support.wait_for_exit(collector)
        self.assertEqual(self.count_kernels(), 1007)
        self.assertIn("left-running", self.problems())
        self.assertEqual(job.communicate("\n")[0], "done\n")

    def test_killing_the_collector_is_reported_and_the_program_is_awaited(self):
        job = self.start(FAKE_PROGRAM, *WORK, "say ready", "wait", "say done", "exit 3")
        job.stdout.readline()
        self.wait_for_kernels(1007)
        os.kill(find_collector(job), signal.SIGKILL)
        self.assertIn("ended unexpectedly", job.stderr.readline())
        self.assertIsNone(job.poll())
        self.assertEqual(job.communicate("\n")[0], "done\n")
        self.assertEqual(job.returncode, 3)


class Children(TestCase):
    def test_worker_that_starts_after_its_parent_has_gone(self):
        worker = shlex.join([str(FAKE_PROGRAM), "sleep 400", *WORK])
        for start in ("", "setsid"):
            self.record("-f", "sh", "-c", f"{start} {worker} &")
            self.assertEqual(self.count_kernels(), 1007)

    def test_idle_daemon_does_not_hold_up_the_summary(self):
        work = shlex.join([str(FAKE_PROGRAM), *WORK])
        job = self.start("sh", "-c", f"exec 3<&0; setsid cat <&3 & {work}")
        self.assertEqual(job.wait(harness.TIMEOUT_S), 0)
        self.assertEqual(self.problems(), {})


class SystemSamples(TestCase):
    def test_only_what_nvml_knows_of_the_gpus_in_use(self):
        self.record(FAKE_PROGRAM, *WORK)
        (device,) = recording.Trace(self.dir / "t.warp").devices
        env = {"LD_LIBRARY_PATH": str(support.FAKE_DRIVER), "FAKE_DRIVER_UUID": device.uuid}
        job = self.start_working("-f", "--system-samples", env=env)
        support.wait_until(lambda: recording.Trace(self.dir / "t.warp").find("sample"), "samples")
        job.communicate("\n")
        samples = recording.Trace(self.dir / "t.warp").find("sample")
        self.assertEqual(
            {(sample.name, sample.value, sample.track.device) for sample in samples},
            {("Power", 123.5, 1), ("SM clock", 1980, 1), ("Temperature", 61, 1)},
        )

    def test_says_why_there_are_none(self):
        self.record("--system-samples", FAKE_PROGRAM, *WORK)
        self.assertIn("NVML", self.problems()["no-system-samples"])


def can_mount():
    command = ["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class FullDisk(TestCase):
    # Enough for several commits; `untraced` returns once the recording has ended.
    FLOOD = ("repeat 20 3", "repeat 5000 1", "kernel flood", "sleep 20", "untraced", "say done")

    def on_small_disk(self, script):
        """Runs a script where ./disk holds 1 MiB."""
        (self.dir / "disk").mkdir()
        return self.run_program(
            *("unshare", "-rm", "sh", "-c", f"mount -t tmpfs -o size=1m tmpfs disk; {script}"),
            env={"WARPLINE": str(harness.WARPLINE)},
        )

    @unittest.skipUnless(can_mount(), "needs user namespaces")
    def test_found_before_the_program_starts(self):
        result = self.on_small_disk(
            'cat /dev/zero >disk/full; "$WARPLINE" record -o disk/t.warp echo ran; echo $?'
        )
        self.assertEqual(result.stdout, "125\n")
        self.assertRegex(result.stderr, "disk/t.warp”: No space left")

    @unittest.skipUnless(can_mount(), "needs user namespaces")
    def test_filling_meanwhile(self):
        program = shlex.join([str(FAKE_PROGRAM), *WORK, "wait", *self.FLOOD])
        result = self.on_small_disk(f"""
            count() {{ "$WARPLINE" summary --json disk/t.warp; }}
            {{ until count | grep -q 'kernel_count": *1007'; do sleep 0.05; done
              cat /dev/zero >disk/full; echo; }} 2>/dev/null |
              "$WARPLINE" record -o disk/t.warp {program}
            echo $?; count >while-full.json; cp disk/t.warp* .""")
        self.assertEqual(result.stdout, "done\n125\n")
        self.assertIn("No space left", result.stderr)
        self.assertRegex((self.dir / "while-full.json").read_text(), r'"kernel_count": *1007\b')
        self.assertEqual(self.count_kernels(), 1007)

    def test_reaching_a_limit_on_file_size(self):
        job = self.start(FAKE_PROGRAM, *WORK, "say ready", "wait", *self.FLOOD)
        job.stdout.readline()
        self.wait_for_kernels(1007)
        resource.prlimit(find_collector(job), resource.RLIMIT_FSIZE, (1, 1))
        output, errors = job.communicate("\n")
        self.assertEqual((output, job.returncode), ("done\n", 125))
        self.assertIn("File too large", errors)
        self.assertEqual(self.count_kernels(), 1007)


harness.main()
