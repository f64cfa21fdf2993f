"""bench_scale.py [MILLIONS]: the wait for a summary after a million events, and a soak of graph
kernels (30 million unless told; 0 for none), which must drop nothing and keep memory flat."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gpu
import harness
import recording

LOAD = gpu.PROGRAMS / "load"
MEBIBYTE = 1 << 20
N_SUMMARIES = 2


def time_report(folder):
    """Seconds from the end of main() to the summary's last table, and to Warpline's exit."""
    command = [harness.WARPLINE, LOAD, "launches", "500000"]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        end = float(process.stdout.readline())
        (shown,) = [time.time() for line in process.stdout if line.startswith("API calls")]
    return shown - end, time.time() - end


def time_summary(folder):
    summary_s, findings_s = zip(*(time_report(folder) for _ in range(N_SUMMARIES)), strict=True)
    bare = subprocess.run([LOAD, "launches", "1"], capture_output=True, text=True, check=True)
    exit_s = time.time() - float(bare.stdout)
    print(f"Seconds from the end of main(), with 1M events; the worst of {N_SUMMARIES} runs")
    print(f"  to the summary   {max(summary_s):.2f} (target: under 0.5)")
    print(f"  to the findings  {max(findings_s):.2f}")
    print(f"  Without a profiler, the program takes {exit_s:.2f} to exit.", flush=True)


def resident_mib(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    match = re.search(r"VmRSS:\s*(\d+)", status)
    return int(match[1]) / 1024 if match else float("nan")


def soak(folder, n_kernels):
    path = folder / "soak.warp"
    command = [harness.WARPLINE, "record", "-o", path, LOAD, "graphs", str(n_kernels // 1000)]
    start = time.monotonic()
    print(f"\n{'kernels':>12} {'seconds':>8} {'program':>8} {'collector':>10} {'GPU':>8}  (MiB)")
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        pids = []
        for line in process.stdout:
            done, gpu_bytes = map(int, line.split())
            pids = pids or [
                recording.find_descendant(process.pid, n) for n in ("load", "warpline-collector")
            ]
            if done < n_kernels:
                program, collector = map(resident_mib, pids)
                seconds = time.monotonic() - start
                print(
                    f"{done:12,} {seconds:8.1f} {program:8.0f} {collector:10.0f} {gpu_bytes / MEBIBYTE:8.0f}",
                    flush=True,
                )
    trace = recording.Trace(path, only_totals=True)
    n_recorded = trace.counts("kernel")["empty"]
    print(
        f"Recorded {n_recorded:,} of {n_kernels:,} kernels, in {path.stat().st_size / MEBIBYTE:.0f} MiB."
    )
    for problem in trace.problems:
        print(f"{problem.count} × {problem.message}")
    return n_recorded == n_kernels and not trace.problems


gpu.skip_without_gpu()
with tempfile.TemporaryDirectory() as temporary:
    time_summary(Path(temporary))
    millions = int(sys.argv[1] if len(sys.argv) > 1 else 30)
    whole = millions == 0 or soak(Path(temporary), millions * 1000000)
sys.exit(0 if whole else 1)
