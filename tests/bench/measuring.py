"""Times a command, for the benchmarks."""

import os
import subprocess
import sys
import time
from pathlib import Path


def measure(command, runs):
    """The best wall time and processor time in seconds, and the peak memory in megabytes."""
    results = []
    for _ in range(runs):
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            sys.exit(f"{command} failed")
        wall = time.perf_counter() - start
        results.append((wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6))
    walls, cpus, peaks = zip(*results, strict=True)
    return min(walls), min(cpus), max(peaks)


def has_room_for(peer, n_bytes):
    """Whether a peer fits into memory. It would otherwise be timed swapping, or be killed."""
    fields = Path("/proc/meminfo").read_text().split()
    available = int(fields[fields.index("MemAvailable:") + 1]) * 1024
    if n_bytes > available:
        print(
            f"{peer} is not run: it needs {n_bytes / 1e9:.0f} GB, and {available / 1e9:.0f} are free"
        )
    return n_bytes <= available


def show(label, figures):
    print("{:26} {:6.2f} s wall {:6.2f} s processor {:6.0f} MB".format(label, *figures))
