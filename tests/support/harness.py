"""End-to-end tests: unittest cases that run the built programs, and report as TAP.

    import harness

    class Summary(harness.TestCase):
        def test_counts_kernels(self):
            trace = self.make_trace("kernel axpy 0 10us")
            self.assertEqual(self.warpline_json("summary", trace)["kernel_count"], 1)

    harness.main()

Arguments choose cases, as in `test_summary.py Summary.test_counts_kernels`.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WARPLINE_BUILD_DIR", SOURCE / "build")).resolve()
FIXTURES = SOURCE / "tests" / "fixtures"
WARPLINE = BUILD / "src" / "cli" / "warpline"
GUI = BUILD / "ui" / "warpline-gui"
COLLECTOR = BUILD / "collector" / "host" / "warpline-collector"
INJECT = BUILD / "collector" / "inject" / "libwarpline-inject.so"
MAKE_TRACE = BUILD / "tests" / "support" / "make-trace"

TIMEOUT_S = 120


class TestCase(unittest.TestCase):
    """Gives each case an empty folder, `self.dir`, and an environment, `self.env`, that keeps it
    away from the user's caches, settings and language."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="warpline-test-")
        self.addCleanup(folder.cleanup)
        root = Path(folder.name).resolve()
        self.dir = root / "work"
        self.dir.mkdir()
        self.env = dict(os.environ, LC_ALL="C.UTF-8")
        for name in ("COLUMNS", "LANGUAGE", "NO_COLOR"):
            self.env.pop(name, None)
        for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
            self.env[f"XDG_{kind}_HOME"] = str(root / kind.lower())

    def run_program(self, *command, status=0, env=None, **options):
        """Runs a program in `self.dir`, and checks its exit status unless that is None. `env` adds
        variables, and other options go to subprocess.run()."""
        defaults = {
            "cwd": self.dir,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
            "errors": "surrogateescape",
            "timeout": TIMEOUT_S,
        }
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        result = subprocess.run(
            command, env=self.env | (env or {}), check=False, **defaults | options
        )
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}\n{result.stderr}")
        return result

    def warpline(self, *arguments, **options):
        return self.run_program(WARPLINE, *arguments, **options)

    def warpline_json(self, *arguments, **options):
        return json.loads(self.warpline(*arguments, "--json", **options).stdout)

    def make_trace(self, text, name="test.warp"):
        """Writes the trace that `text` describes, as in trace-text.h, and returns its path."""
        path = self.dir / name
        self.run_program(MAKE_TRACE, "/dev/stdin", path, input=text)
        return path


class TapResult(unittest.TestResult):
    """Prints one line for each case, however many of its subtests fail."""

    def __init__(self):
        super().__init__()
        self.printed = 0
        self.running = False

    def startTest(self, test):
        super().startTest(test)
        self.running = True

    def stopTest(self, test):
        super().stopTest(test)
        self.running = False
        self.print_case(test)

    # A class's or module's set-up fails or skips outside any case.
    def addError(self, test, err):
        super().addError(test, err)
        if not self.running:
            self.print_case(test)

    def addSkip(self, test, reason):
        super().addSkip(test, reason)
        if not self.running:
            self.print_case(test)

    def print_case(self, test):
        def concerning(entries):
            return [entry for entry in entries if getattr(entry[0], "test_case", entry[0]) is test]

        faults = concerning(self.errors + self.failures + self.expectedFailures)
        skips = concerning(self.skipped)
        self.printed += 1
        name = test.id().replace("__main__.", "")
        skip = f" # SKIP {skips[0][1]}" if skips and not faults else ""
        print(f"{'not ok' if faults else 'ok'} {self.printed} {name}{skip}")
        for case, details in faults:
            for line in [str(case), *details.splitlines()]:
                print(f"# {line}")
        sys.stdout.flush()


def main():
    """Runs the calling script's cases, and exits."""
    sys.stdout.reconfigure(errors="backslashreplace")
    # Under nohup or in the background these are ignored, which tested programs would inherit.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    module = sys.modules["__main__"]
    loader = unittest.defaultTestLoader
    names = sys.argv[1:]
    suite = (
        loader.loadTestsFromNames(names, module) if names else loader.loadTestsFromModule(module)
    )
    result = TapResult()
    suite.run(result)
    print(f"1..{result.printed}")
    sys.exit(0 if result.wasSuccessful() and result.printed else 1)
