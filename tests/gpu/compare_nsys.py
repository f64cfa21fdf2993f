"""Checks that Warpline and Nsight Systems agree on counts, and on the time of longer kernels.

    compare_nsys.py record FOLDER [NAME…]     on the GPU, with nothing else running on it
    compare_nsys.py compare FOLDER [NAME…]    anywhere; needs QdstrmImporter for .qdstrm files

A NAME is streams, loop or train; the default is all.
NSYS and QDSTRM_IMPORTER name those programs if they are not on PATH.
"""

import os
import sqlite3
import subprocess
import sys
from collections import Counter
from pathlib import Path

import gpu
import harness
import recording

PROGRAMS = {
    "streams": [gpu.EXAMPLE],
    "loop": [gpu.PROGRAMS / "work", "loop"],
    "train": [sys.executable, gpu.SCRIPTS / "train.py", "60"],
}
LONG_NS = 20000
TOLERANCE = 0.03


def record(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        program = PROGRAMS[name]
        output = folder / f"{name}.warp"
        subprocess.run([harness.WARPLINE, "record", "-f", "-o", output, "--", *program], check=True)
        nsys = gpu.nsys_command(folder / name, "--cuda-graph-trace=node")
        subprocess.run([*nsys, *program], check=False)
    return True


def read_nsys(stem):
    """Returns calls and total time by kernel, and the numbers of copies and memsets."""
    report, export = stem.with_suffix(".nsys-rep"), stem.with_suffix(".sqlite")
    quietly = {"capture_output": True, "check": True}
    if not report.exists():
        importer = os.environ.get("QDSTRM_IMPORTER", "QdstrmImporter")
        subprocess.run([importer, "-i", stem.with_suffix(".qdstrm")], **quietly)
    if not export.exists():
        subprocess.run(
            [gpu.find_nsys(), "export", "--type", "sqlite", "-o", export, report], **quietly
        )

    database = sqlite3.connect(export)
    kernels = database.execute(
        "SELECT value, count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"
        " JOIN StringIds ON id = mangledName GROUP BY value"
    ).fetchall()
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    transfers = [
        database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] if table in tables else 0
        for table in ("CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMSET")
    ]
    return Counter({k[0]: k[1] for k in kernels}), {k[0]: k[2] for k in kernels}, transfers


def compare_one(stem):
    their_calls, their_ns, their_transfers = read_nsys(stem)
    trace = recording.Trace(stem.with_suffix(".warp"), only_totals=True)
    calls, total_ns = Counter(), Counter()
    for site in trace.sites:
        if site.kind == "kernel":
            calls[site.stored_name] += site.calls
            total_ns[site.stored_name] += site.total_ns
    transfers = [trace.counts(kind).total() for kind in ("memcpy", "memset")]
    errors = [
        abs(total_ns[k] / their_ns[k] - 1)
        for k in their_ns
        if their_ns[k] > LONG_NS * their_calls[k]
    ]

    print(f"{stem.name}: kernels, copies and memsets")
    print(f"  Warpline        {calls.total()} {transfers[0]} {transfers[1]}")
    print(f"  Nsight Systems  {their_calls.total()} {their_transfers[0]} {their_transfers[1]}")
    if errors:
        print(
            f"  {len(errors)} kernels over 20 µs differ by {max(errors):.2%} at most (target: 3%)"
        )
    return (
        calls == their_calls
        and transfers == their_transfers
        and max(errors, default=0) <= TOLERANCE
    )


def compare(folder, names):
    agreements = [compare_one(folder / name) for name in names]
    return all(agreements)


action = {"record": record, "compare": compare}[sys.argv[1]]
sys.exit(0 if action(Path(sys.argv[2]), sys.argv[3:] or list(PROGRAMS)) else 1)
