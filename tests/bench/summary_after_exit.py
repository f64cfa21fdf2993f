"""How long the summary takes to follow the exit of a program that made a million events."""

import statistics
import subprocess
import sys
import tempfile
import time

TARGET_S = 0.5
ROUNDS = 5

# A launch is two events: the call and the kernel.
COMMANDS = ["init", "repeat 500000 1", "kernel axpy", "say exiting"]


def measure(warpline: str, program: str) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [warpline, program, *COMMANDS],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as job,
    ):
        assert job.stdout
        job.stdout.readline()
        start = time.monotonic()
        # The summary is written at once. The findings follow it, and take longer.
        has_summary = any("axpy" in line for line in job.stdout)
        elapsed = time.monotonic() - start
        rest = job.stdout.read()
    if not has_summary or "Saved 1,000,000 events" not in rest:
        sys.exit(rest)
    return elapsed


times = [measure(sys.argv[1], sys.argv[2]) for _ in range(ROUNDS)]
print(
    f"summary after 1M events, with the fake GPU: median {statistics.median(times):.3f} s, "
    f"worst {max(times):.3f} s of {ROUNDS} (target < {TARGET_S} s)"
)
