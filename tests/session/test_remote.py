"""`record --host`, `doctor --host` and `fetch`, through a real sshd with the fake GPU behind it."""

import contextlib
import gzip
import json
import os
import pty
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import unittest

import harness
import recording
import sshd
import support
from support import wait_until

FAKE = str(recording.FAKE_PROGRAM)
TWO_HALVES = ("init", "repeat 50 1", "kernel first", "say ready", "wait")
HOST = sshd.Host()


def setUpModule():
    unittest.enterModuleContext(HOST)


class Case(support.TestCase):
    def setUp(self):
        super().setUp()
        self.env |= HOST.env
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "SSH_ASKPASS", "WARPLINE_REMOTE_DIR"):
            self.env.pop(name, None)
        shutil.rmtree(HOST.store / "runs", ignore_errors=True)

    def remote(self, *arguments, host="gpu", **options):
        # Without a terminal, ssh cannot put questions to whoever runs the tests.
        return self.record("--host", host, *arguments, start_new_session=True, **options)

    def start_half(self, *rest):
        job = self.start("--host", "gpu", FAKE, *TWO_HALVES, *rest)
        self.assertEqual(job.stdout.readline(), "ready\n")
        return job

    def wait_for_kernels(self, count):
        def has_them():
            result = self.warpline("summary", "--json", "t.warp", status=None)
            return result.returncode == 0 and json.loads(result.stdout)["kernel_count"] == count

        wait_until(has_them, f"{count} kernels")


class Recording(Case):
    def test_a_replayed_run_equals_the_local_one(self):
        text = gzip.decompress((harness.FIXTURES / "collector/pytorch.gz").read_bytes()).decode()
        script = self.dir / "script"
        script.write_text(re.sub("(?m)^at .*\n", "", text))
        self.remote(FAKE, f"@{script}")
        self.warpline("record", "-o", "local.warp", FAKE, f"@{script}")
        far, near = self.summary(), self.summary("local.warp")
        self.assertGreater(near["kernel_count"], 0)
        for key in ("kernels", "memcpy_bytes", "api_call_count", "range_count", "problems"):
            self.assertEqual(far[key], near[key], key)
        self.assertEqual(HOST.traces(), [])
        self.assertEqual(sorted(os.listdir(self.dir)), ["local.warp", "script", "t.warp"])

    def test_a_long_run_arrives_whole(self):
        self.remote(FAKE, "init", "repeat 150000 2", "kernel a", "kernel b 8", host="behind")
        self.assertEqual(self.count_kernels(), 300000)
        self.assertEqual(self.problems(), {})

    def test_warpline_is_copied_once(self):
        env = {"WARPLINE_REMOTE_DIR": "~/it's $mine"}
        self.assertIn("Copying Warpline", self.remote("true", env=env).stderr)
        self.assertNotIn("Copying Warpline", self.remote("-f", "true", env=env).stderr)
        (collector,) = HOST.home.glob("it's $mine/*/*/warpline-collector")
        collector.write_bytes(b"\x7fELF")
        self.assertIn("Copying Warpline", self.remote("-f", "true", env=env).stderr)

    def test_words_survive_quoting(self):
        words = [
            "",
            "a b",
            "'",
            '"',
            "$HOME",
            "`id`",
            "*",
            "\n",
            "\\",
            ";",
            "-x",
            "é",
            "\udcff",
            "~",
        ]
        (HOST.home / "a 'b' $c").mkdir()
        program = "import os, sys; print(ascii([os.getcwd(), os.environ['V'], *sys.argv[1:]]))"
        result = self.remote(
            *("-C", "a 'b' $c", "--env", "V=$(x) 'y'", sys.executable, "-c", program, *words)
        )
        expected = [str(HOST.home / "a 'b' $c"), "$(x) 'y'", *words]
        self.assertEqual(result.stdout, ascii(expected) + "\n")

    def test_streams_and_status_pass_through(self):
        text = "line\n" * 500_000
        result = self.remote("-q", "sh", "-c", "cat; echo oops >&2; exit 3", input=text, status=3)
        self.assertTrue(result.stdout == text)
        self.assertIn("oops\n", result.stderr)

    def test_a_talkative_login_does_no_harm(self):
        ssh = self.script("ssh", f'#!/bin/sh\nprintf Welcome\nexec {HOST.env["WARPLINE_SSH"]} "$@"')
        self.assertEqual(self.remote("echo", "hi", env={"WARPLINE_SSH": str(ssh)}).stdout, "hi\n")

    def test_the_trace_is_live(self):
        job = self.start_half("kernel second")
        self.wait_for_kernels(50)
        job.communicate("\n")
        self.assertEqual((job.returncode, self.count_kernels()), (0, 51))

    def test_signals_reach_the_program_and_keep_the_trace(self):
        for send, number in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)):
            job = self.start_half()
            send(job.pid, number)
            self.assertEqual(job.wait(harness.TIMEOUT_S), 128 + number)
            self.assertEqual(self.count_kernels(), 50)
            self.assertNotIn("not-fetched", self.problems())
            (self.dir / "t.warp").unlink()

    def test_the_name_can_hold_the_host(self):
        self.warpline("record", "--host", "gpu", "-o", "%h.warp", "true")
        self.assertEqual(os.listdir(self.dir), ["gpu.warp"])

    def test_an_existing_trace_is_kept(self):
        (self.dir / "t.warp").write_text("mine")
        self.assertIn("already exists", self.remote("touch", "ran", status=125).stderr)
        self.assertEqual((self.dir / "t.warp").read_text(), "mine")
        self.assertFalse((HOST.home / "ran").exists())


class Counters(Case):
    def record_kernels(self, *options):
        script = 'echo "$HOME"; exec "$0" init "kernel a 7 300" "kernel b 7 400"'
        return self.remote(*options, "sh", "-c", script, FAKE)

    def measured(self):
        with contextlib.closing(sqlite3.connect(self.dir / "t.warp")) as database:
            query = "SELECT DISTINCT kernel FROM measured_launch, launch_metric WHERE launch = id"
            return database.execute(query).fetchall()

    def test_the_further_run_is_on_the_host(self):
        result = self.record_kernels("--metrics", "basic", "--kernels", "^b$")
        self.assertEqual(result.stdout, f"{HOST.home}\n" * 2)
        self.assertEqual((self.measured(), self.problems(), HOST.traces()), ([("b",)], {}, []))

    def test_application_replay_keeps_its_passes_on_the_host(self):
        result = self.record_kernels("--replay", "application", "-m", "basic", "-k", "^b$")
        self.assertEqual(result.stdout, f"{HOST.home}\n" * 4)
        self.assertEqual((self.measured(), self.problems()), ([("b",)], {}))

    def test_they_can_be_collected_later(self):
        self.record_kernels()
        result = self.warpline("collect", "t.warp", "--yes", "--kernels", "^a$")
        self.assertEqual(result.stdout, f"{HOST.home}\n" * 2)
        self.assertEqual((self.measured(), self.count_kernels()), ([("a",)], 2))


class Preflight(Case):
    def test_it_runs_on_the_host(self):
        self.script("here", "#!/bin/sh\n")
        self.assertRegex(self.remote("./here", status=127).stderr, "On “gpu”: .*\\./here")
        (HOST.home / "plain").write_text("#!/bin/sh\n")
        self.assertIn("chmod", self.remote("~/plain", status=126).stderr)
        self.assertFalse((self.dir / "t.warp").exists())

    def test_doctor_examines_the_host(self):
        report = self.warpline("doctor", "--json", "--host", "gpu", "./absent", status=1).stdout
        kinds = [check["kind"] for check in json.loads(report)["checks"]]
        self.assertEqual(kinds[0], "host")
        self.assertIn("not-found", kinds)


class Connecting(Case):
    def test_failures_say_what_to_do(self):
        for host, advice in {
            "closed": "Connection refused",
            "denied": "Check the user name",
            "stranger": "compare the fingerprint",
            "changed": "key has changed",
            "-v": "is not a host",
            "gpu -v": "is not a host",
        }.items():
            with self.subTest(host):
                self.assertIn(advice, self.remote("touch", "ran", host=host, status=125).stderr)
        self.assertEqual(os.listdir(self.dir), [])
        self.assertFalse((HOST.home / "ran").exists())

    def test_a_folder_that_cannot_take_the_copy_is_named(self):
        (HOST.home / "file").touch()
        errors = self.remote("true", env={"WARPLINE_REMOTE_DIR": "file"}, status=125).stderr
        self.assertRegex(errors, "Cannot copy it to .*file.*Not a directory.*WARPLINE_REMOTE_DIR")

    def test_ssh_asks_on_the_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        script = 'test -t 0 -a -t 1 && echo terminal; read -r line; echo "got $line"'
        job = subprocess.Popen(
            ["setsid", "-c", harness.WARPLINE, "record", "--host", "locked", "sh", "-c", script],
            cwd=self.dir,
            env=self.env,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)
        self.addCleanup(self.end_job, job)
        os.set_blocking(ours, False)
        shown = bytearray()

        def shows(text):
            with contextlib.suppress(OSError):
                shown.extend(os.read(ours, 4096))
            return text in shown

        for prompt, answer in (
            (b"passphrase", sshd.PASSPHRASE),
            (b"terminal", "it"),
            (b"got it", ""),
        ):
            wait_until(lambda: shows(prompt), prompt)  # noqa: B023
            os.write(ours, answer.encode() + b"\n" if answer else b"")
        self.assertEqual(job.wait(harness.TIMEOUT_S), 0)
        self.assertNotIn(sshd.PASSPHRASE.encode(), shown)


class Fetching(Case):
    def drop_halfway(self):
        """Returns a FIFO, at which the program waits before its second half."""
        gate = self.dir / "gate"
        os.mkfifo(gate)
        words = shlex.join([FAKE, *TWO_HALVES, "repeat 7 1", "kernel second", "say done"])
        job = self.start("--host", "gpu", "sh", "-c", f"exec {words} <>{gate}")
        self.assertEqual(job.stdout.readline(), "ready\n")
        self.wait_for_kernels(50)
        HOST.drop_links()
        errors = job.communicate()[1]
        self.assertEqual(job.returncode, 125)
        self.assertRegex(errors, "link to “gpu” dropped.*left running.*warpline fetch")
        self.assertIn("not-fetched", self.problems())
        return gate

    def test_after_a_dropped_link_the_run_ends_whole(self):
        self.drop_halfway().write_text("\n")
        (far,) = HOST.traces()
        wait_until(lambda: self.count_kernels(far) == 57 and not self.problems(far), "the end")
        self.assertIn(".warp.log", self.warpline("fetch", "t.warp").stderr)
        self.assertEqual((self.count_kernels(), self.problems()), (57, {}))
        self.assertEqual(far.with_suffix(".warp.log").read_text(), "done\n")
        self.assertEqual(HOST.traces(), [])

        HOST.drop_links()
        self.assertIn("is whole", self.warpline("fetch", "t.warp").stderr)
        self.assertEqual(HOST.count_connections(), 0)

    def test_fetch_follows_a_run_that_goes_on(self):
        gate = self.drop_halfway()
        command = [harness.WARPLINE, "fetch", "t.warp"]
        options = {"cwd": self.dir, "env": self.env, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **options) as fetch:
            try:
                self.assertIn("still going on", fetch.stderr.readline())
            finally:
                gate.write_text("\n")
            fetch.communicate()
        self.assertEqual((fetch.returncode, self.count_kernels(), self.problems()), (0, 57, {}))

    def test_any_trace_can_be_copied_and_stays_there(self):
        far = HOST.home / "a 'b'.warp"
        shutil.move(self.make_trace("kernel axpy 0 10us\nrange step 0 20us"), far)
        self.warpline("fetch", "--host", "gpu", far.name)
        self.assertEqual(self.summary(far.name)["kernels"], self.summary(far)["kernels"])
        self.assertIn("exists", self.warpline("fetch", "--host", "gpu", far, status=2).stderr)
        self.assertIn("absent", self.warpline("fetch", "--host", "gpu", "absent", status=2).stderr)
        self.assertEqual(os.listdir(self.dir), [far.name])


harness.main()
