"""The program must not be able to tell that it is recorded, short of looking for CUDA's variables."""

import os
import pty
import select
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import harness
import recording
import support

# Reports each signal at once, and ends with its input.
LISTENER = """
import os, signal, sys
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
    signal.signal(number, lambda number, frame: os.write(1, b"%d\\n" % number))
print("ready", flush=True)
sys.stdin.read()
"""


class Inheritance(support.TestCase):
    def test_arguments_streams_and_status(self):
        words = ["", "--", "-o", "--help", "a b", "$HOME", os.fsdecode(b"\xff\n")]
        script = 'printf "<%s>" "$@"; cat; echo oops >&2; exit 42'
        result = self.record("sh", "-c", script, "sh", *words, input="typed", status=42)
        self.assertEqual(result.stdout, "".join(f"<{word}>" for word in words) + "typed")
        self.assertTrue(result.stderr.startswith("oops\n"))

    def test_summary_stays_off_stdout(self):
        result = self.warpline("/bin/echo", "mine")
        self.assertEqual(result.stdout, "mine\n")
        self.assertIn("Saved echo.warp", result.stderr)

    def test_the_top_three_findings_follow_the_summary(self):
        second = 10**9
        names = "few_blocks", "fewer_blocks", "ampere_sgemm_64x64_nn"
        work = [f"kernel {name} 7 {n * second}" for n, name in enumerate(names, 20)]
        work += ["repeat 20 1", f"kernel _ZN2at6native18elementwise_kernelEv 7 {second}"]
        said = self.warpline(recording.FAKE_PROGRAM, "init", "grid 1", *work).stderr
        findings = self.warpline_json("analyze", "fake-program.warp")["findings"]
        places = [said.find(finding["title"]) for finding in findings]
        self.assertTrue(said.index("Kernels") < places[0] < places[1] < places[2], said)
        self.assertEqual(set(places[3:]), {-1})

    def test_crash_gives_128_plus_signal(self):
        result = self.record("sh", "-c", "ulimit -c 0; kill -SEGV $$", status=139)
        self.assertIn("signal 11", result.stderr)

    def test_eprefix_in_the_environment_is_just_text(self):
        odd = {
            "A": "${EPREFIX}/x",
            "B": os.fsdecode(b"\xff\n%p"),
            "BASH_FUNC_f%%": "() { :; }",
            "GONE": "1",
        }
        printed = self.record("-e", "GONE", "-e", "C=${A} ~", "env", "-0", env=odd).stdout
        seen = dict(entry.split("=", 1) for entry in printed.split("\0")[:-1])
        expected = self.env | odd | {"C": "${A} ~"}
        del expected["GONE"]
        ours = ("CUDA_INJECTION", "NVTX_INJECTION", "WARPLINE_")
        self.assertEqual(
            {name: value for name, value in seen.items() if not name.startswith(ours)},
            {name: value for name, value in expected.items() if not name.startswith(ours)},
        )

    def test_trace_holds_no_inherited_variable(self):
        self.record("-e", "MINE=chosen", "true", env={"TOKEN": "hunter2"})
        self.assertNotIn(b"hunter2", (self.dir / "t.warp").read_bytes())
        with closing(sqlite3.connect(self.dir / "t.warp")) as trace:
            meta = dict(trace.execute("SELECT key, value FROM meta"))
        self.assertIn("MINE=chosen", meta["settings"])

    def assert_as_if_bare(self, *command, **options):
        bare = self.run_program(*command, **options).stdout
        self.assertEqual(self.record("-f", *command, **options).stdout, bare)

    def test_signal_dispositions_and_mask(self):
        def meddle():
            for number in (signal.SIGHUP, signal.SIGPIPE, signal.SIGCHLD):
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        for prepare in (None, meddle):
            self.assert_as_if_bare(
                "grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status", preexec_fn=prepare
            )

    def test_descriptors(self):
        with open(os.devnull) as extra:
            self.assert_as_if_bare("ls", "/proc/self/fd", pass_fds=[extra.fileno()])
        self.assert_as_if_bare("ls", "/proc/self/fd", preexec_fn=lambda: os.close(0))

    def test_closed_stdout_and_stderr(self):
        # The wait for `sleep` prints a notice, which must go nowhere.
        self.record(
            "sh", "-c", "sleep 1.5 & exit 9", status=9, preexec_fn=lambda: os.closerange(0, 3)
        )
        self.assertEqual(self.summary()["kernel_count"], 0)


class Signals(support.TestCase):
    def test_each_signal_arrives_once(self):
        job = self.start(sys.executable, "-c", LISTENER)
        self.assertEqual(job.stdout.readline(), "ready\n")
        for send, number in ((os.killpg, 2), (os.kill, 15), (os.killpg, 15), (os.kill, 10)):
            send(job.pid, number)
            self.assertEqual(job.stdout.readline(), f"{number}\n")
        self.assertEqual(job.communicate()[0], "")
        self.assertEqual(job.returncode, 0)

    def test_time_limit(self):
        self.record("--duration", "100ms", "sleep", "600", status=143)
        self.assertIn("time-limit", self.problems())

    def test_time_limit_ends_a_program_that_ignores_it(self):
        def ignore():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)

        self.record("--duration", "100ms", "sleep", "600", status=137, preexec_fn=ignore)

    def test_keep_running(self):
        job = self.start("--duration", "100ms", "--keep-running", "cat")
        self.assertIn("runs on", job.stderr.readline())
        self.assertIn("time-limit", self.problems())
        self.assertEqual(job.communicate("alive")[0], "alive")
        self.assertEqual(job.returncode, 0)


class LeftBehind(support.TestCase):
    LAUNCHER = ("sh", "-c", "exec 3<&0; cat <&3 & exit 5")

    def test_waits_and_says_for_whom(self):
        job = self.start(*self.LAUNCHER)
        self.assertIn("left “cat”", job.stderr.readline())
        job.communicate()
        self.assertEqual(job.returncode, 5)
        self.assertNotIn("left-running", self.problems())

    def test_ctrl_c_ends_the_wait(self):
        job = self.start(*self.LAUNCHER)
        job.stderr.readline()
        os.killpg(job.pid, signal.SIGINT)
        self.assertEqual(job.wait(), 5)
        self.assertIn("left-running", self.problems())

    def test_no_wait(self):
        job = self.start("--no-wait", *self.LAUNCHER)
        self.assertEqual(job.wait(), 5)
        self.assertEqual(job.communicate("alive")[0], "alive")


class Terminal(support.TestCase):
    """Under an interactive shell, with real keys."""

    def setUp(self):
        super().setUp()
        self.terminal, other_end = pty.openpty()
        self.addCleanup(
            subprocess.Popen(
                [
                    "setsid",
                    "--ctty",
                    "env",
                    "--default-signal",
                    "bash",
                    "--norc",
                    "--noediting",
                    "-i",
                ],
                cwd=self.dir,
                env=self.env
                | {"PS1": "prompt> ", "W": str(harness.WARPLINE), "HISTFILE": os.devnull},
                stdin=other_end,
                stdout=other_end,
                stderr=other_end,
            ).wait
        )
        self.addCleanup(os.close, self.terminal)
        os.close(other_end)
        self.screen = b""
        self.type("stty -echo; echo o''k\n", "ok\r\nprompt> ")

    def type(self, keys, expected):
        os.write(self.terminal, keys.encode())
        while expected.encode() not in self.screen:
            self.assertTrue(
                select.select([self.terminal], [], [], harness.TIMEOUT_S)[0], self.screen
            )
            self.screen += os.read(self.terminal, 4096)
        before, _, self.screen = self.screen.partition(expected.encode())
        return before.decode()

    def test_job_control(self):
        self.type("$W record -o t.warp sh -c 'echo pid $$ up; exec cat /dev/tty'\n", "pid ")
        pid = int(self.type("", " up"))
        self.type("one\n", "one")
        self.assertIn("Stopped", self.type("\x1a", "prompt> "))
        support.wait_until(lambda: support.process_state(pid) == "T", "the program to stop")
        self.type("fg\n", "/dev/tty'")
        self.type("two\n", "two")
        self.type("\x03", "prompt> ")
        self.type("echo status $?\n", "status 130")
        self.assertNotIn("left-running", self.problems())

    def test_ctrl_c_leaves_a_loop(self):
        loop = """for i in 1 2; do $W record sh -c "echo round $i; exec cat"; done"""
        for line in (loop, f"bash -c '{loop}'"):
            self.type(f"{line}\n", "round 1")
            self.type("sync\n", "sync")
            self.assertNotIn("round 2", self.type("\x03", "prompt> "))


harness.main()
