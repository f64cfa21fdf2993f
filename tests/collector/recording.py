"""What the tests of recording share, with the fake GPU and with a real one."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import harness

FAKE_PROGRAM = harness.BUILD / "tests" / "collector" / "fake-program"
DUMP_TRACE = harness.BUILD / "tests" / "collector" / "dump-trace"

# WplSiteFlags and WplTrackFlags
UNFINISHED, ASYNC = 1, 2
DEFAULT_STREAM, NON_BLOCKING, BLOCKING = 1, 2, 4


class Trace:
    """A trace's contents. An event has its site's attributes, and its `track` is an object."""

    def __init__(self, path, only_totals=False):
        command = [DUMP_TRACE, path, *(["--totals"] if only_totals else [])]
        dump = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        self.processes, self.devices, self.tracks, self.problems, self.sites = (
            [SimpleNamespace(**item) for item in dump[key]]
            for key in ("processes", "devices", "tracks", "problems", "sites")
        )
        for site, (count, total_ns) in zip(self.sites, dump["totals"], strict=True):
            site.calls, site.total_ns = count, total_ns
        self.events = []
        for event in dump["events"]:
            event["track"] = self.tracks[event["track"] - 1]
            event["about"] = self.tracks[event["about"] - 1] if event["about"] else None
            self.events.append(SimpleNamespace(**dump["sites"][event["site"] - 1] | event))

    def find(self, kind, name=None):
        return [event for event in self.events if event.kind == kind and name in (None, event.name)]

    def names(self, kind):
        return [event.name for event in self.find(kind)]

    def counts(self, kind):
        counts = Counter()
        for site in self.sites:
            if site.kind == kind and site.calls:
                counts[site.name] += site.calls
        return counts

    def calls(self):
        """The calls, by process and correlation id."""
        calls = self.find("runtime") + self.find("driver")
        return {(call.track.process, call.correlation): call for call in calls}

    def problem_kinds(self):
        return {problem.kind for problem in self.problems}

    def problem(self, kind):
        (problem,) = [problem for problem in self.problems if problem.kind == kind]
        return problem


def find_descendant(root, name):
    """The pid of the process below `root` whose program has this name, or None."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_bytes().rpartition(b")")[2].split()[1])
    family = [root]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
        with contextlib.suppress(OSError):
            if Path(os.readlink(f"/proc/{member}/exe")).name == name:
                return member
    return None


class TestCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.output = self.dir / "run.warp"
        self.result = None

    def record_command(self, command, options):
        return [harness.WARPLINE, "record", "-f", "-o", self.output, *options, "--", *command]

    def record(self, *command, options=(), only_totals=False, **keywords):
        self.result = self.run_program(*self.record_command(command, options), **keywords)
        return Trace(self.output, only_totals)

    def start(self, *command, options=(), env=None):
        """Starts a recording in a process group of its own, as a shell does."""
        process = subprocess.Popen(
            self.record_command(command, options),
            cwd=self.dir,
            env=self.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(self.clean_up, process)
        return process

    @staticmethod
    def clean_up(process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()

    def expect_line(self, process, line):
        self.assertEqual(process.stdout.readline(), line + "\n")

    @staticmethod
    def send_line(process):
        process.stdin.write("\n")
        process.stdin.flush()

    def finish(self, process, status, only_totals=False):
        self.assertEqual(process.wait(harness.TIMEOUT_S), status)
        return Trace(self.output, only_totals)

    def wait_for(self, condition):
        deadline = time.monotonic() + harness.TIMEOUT_S
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def assert_all_work_has_its_call(self, trace):
        calls = trace.calls()
        work = trace.find("kernel") + trace.find("memcpy") + trace.find("memset")
        self.assertTrue(work)
        orphans = [w.name for w in work if (w.track.process, w.correlation) not in calls]
        self.assertEqual(orphans[:5], [])


class FakeTestCase(TestCase):
    def run_fake(self, *commands, **keywords):
        return self.record(FAKE_PROGRAM, *commands, **keywords)

    def start_fake(self, *commands, **keywords):
        return self.start(FAKE_PROGRAM, *commands, **keywords)
