"""What the end-to-end tests of recording share."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import harness
import recording

PROGRAMS = harness.BUILD / "tests" / "session"
FAKE_DRIVER = PROGRAMS / "driver"


def wait_until(condition, what):
    deadline = time.monotonic() + harness.TIMEOUT_S
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.01)
    return result


def process_state(pid):
    """The letter that ps shows; a process that has gone counts as a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def wait_for_exit(pid):
    wait_until(lambda: process_state(pid) == "Z", f"the exit of {pid}")


def find_collector(job):
    return recording.find_descendant(job.pid, "warpline-collector")


class TestCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        # Meson puts the folder of every stand-in library there.
        self.env.pop("LD_LIBRARY_PATH", None)

    def script(self, name, text, mode=0o755):
        path = self.dir / name
        path.write_bytes(os.fsencode(text))
        path.chmod(mode)
        return path

    def record(self, *arguments, **options):
        return self.warpline("record", "-o", "t.warp", *arguments, **options)

    def start(self, *arguments, env=None, output="t.warp"):
        """Starts a recording as a job of its own, with pipes to the program."""
        job = subprocess.Popen(
            # A test runner in the background, or under nohup, passes on ignored signals.
            ["env", "--default-signal", harness.WARPLINE, "record", "-o", output, *arguments],
            cwd=self.dir,
            env=self.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(self.end_job, job)
        return job

    @staticmethod
    def end_job(job):
        if job.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)
        with job:
            pass

    def summary(self, name="t.warp"):
        return self.warpline_json("summary", name)

    def count_kernels(self, name="t.warp"):
        return self.summary(name)["kernel_count"]

    def problems(self, name="t.warp"):
        return {problem["kind"]: problem["message"] for problem in self.summary(name)["problems"]}
