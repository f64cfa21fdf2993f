"""bench_counters.py [ROUNDS]: the example's counters beside Nsight Compute's, and the time that each
takes to collect them. It fails if an instruction count differs."""

import contextlib
import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gpu
import harness

TOLERANCE = 0.05
# Percentages this small say only that the unit is idle.
IDLE_PERCENT = 1
# Each kernel's second launch.
KERNELS = "strided_loads|bank_conflicts|divergence|many_registers|spills|tiny_grid|streaming_copy"
N_KERNELS = KERNELS.count("|") + 1


def run(*command):
    start = time.monotonic()
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return time.monotonic() - start, result.stdout


def list_metrics(name):
    """Those of a set that are one counter under one name on every chip, with their units."""
    report = json.loads(run(harness.WARPLINE, "metrics", name, "--json")[1])
    metrics = report["metrics"]
    return {m["name"]: m["unit"] for m in metrics if "tensor_src" not in m["name"]}


def run_warpline(path, names, *options):
    choice = ["-k", KERNELS, "--launch-skip", "1", "--launch-count", "1"]
    command = [harness.WARPLINE, "record", "-fo", path, "-m", ",".join(names), *choice, *options]
    seconds = run(*command, gpu.FAULTS)[0]
    with contextlib.closing(sqlite3.connect(path)) as database:
        launches = database.execute(
            "SELECT id FROM measured_launch ORDER BY correlation"
        ).fetchall()
        sql = "SELECT name, value FROM launch_metric WHERE launch = ?"
        return seconds, [dict(database.execute(sql, launch)) for launch in launches]


def run_ncu(ncu, names):
    choice = ["-s", str(N_KERNELS), "-c", str(N_KERNELS), "--metrics", ",".join(names)]
    form = ["--csv", "--page", "raw", "--print-units", "base"]
    seconds, text = run(ncu, "--clock-control", "none", *choice, *form, gpu.FAULTS)
    _units, *rows = csv.DictReader(line for line in text.splitlines() if line.startswith('"'))
    return seconds, [{name: float(row[name].replace(",", "")) for name in names} for row in rows]


def classify(name, unit):
    if "inst_executed" in name and name.endswith(".sum"):
        return "instructions"
    if name.startswith("dram__bytes") and unit == "B":
        return "DRAM bytes read" if "read" in name else "DRAM bytes with writes"
    if "t_sectors" in name and unit == "count":
        return "L1 and L2 sectors"
    return "percentages" if unit == "%" else None


def agrees(group, ours, theirs):
    if group == "instructions":
        return ours == theirs
    if group == "percentages" and max(ours, theirs) < IDLE_PERCENT:
        return True
    return abs(ours - theirs) <= TOLERANCE * theirs


def compare(units, ours, theirs):
    """Returns whether all instruction counts are equal."""
    groups = {}
    for kernel, our_values, their_values in zip(KERNELS.split("|"), ours, theirs, strict=True):
        for name, value in our_values.items():
            if group := classify(name, units[name]):
                groups.setdefault(group, []).append((kernel, name, value, their_values[name]))
    for group, rows in sorted(groups.items()):
        misses = [row for row in rows if not agrees(group, *row[2:])]
        how = "equal" if group == "instructions" else f"within {TOLERANCE:.0%}"
        print(f"  {group}: {len(rows) - len(misses)} of {len(rows)} {how}")
        for kernel, name, value, their_value in misses:
            print(f"    {kernel} {name}: {value:,.1f} against {their_value:,.1f}")
    return all(agrees("instructions", *row[2:]) for row in groups["instructions"])


def measure(ncu, path, name, n_rounds):
    units = list_metrics(name)
    names = list(run_warpline(path, units, "--single-run")[1][0])
    times = []
    for _ in range(n_rounds):
        single_s = run_warpline(path, names, "--single-run")[0]
        rerun_s, ours = run_warpline(path, names)
        ncu_s, theirs = run_ncu(ncu, names)
        times.append((single_s, rerun_s, ncu_s))
    print(f"{name}: {len(names)} metrics of {N_KERNELS} launches; seconds, the best of {n_rounds}")
    labels = "Warpline --single-run", "Warpline, with a timeline run", "ncu"
    for label, seconds in zip(labels, zip(*times, strict=True), strict=True):
        print(f"  {label:30} {min(seconds):.2f}")
    return compare(units, ours, theirs)


def main():
    gpu.skip_without_gpu()
    ncu = os.environ.get("NCU") or shutil.which("ncu")
    if not ncu:
        print("Skipped: ncu is not installed.")
        return 77
    n_rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    print(f"The program alone takes {run(gpu.FAULTS)[0]:.2f} s.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "run.warp"
        equal = [measure(ncu, path, name, n_rounds) for name in ("basic", "full")]
    return 0 if all(equal) else 1


sys.exit(main())
