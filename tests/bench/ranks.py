"""Merges the files of a simulated job, opens the result and compares its ranks.

usage: ranks.py WARPLINE MAKE_RANKS [--ranks N] [--events N]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from import_pytorch import measure, show

# As in make-ranks.c.
RANKS_PER_HOST = 8
CLOCK_ERROR_NS = 3_000_000
SLOW_RANK = 5


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("warpline")
    parser.add_argument("make_ranks")
    parser.add_argument("--ranks", type=int, default=256)
    parser.add_argument("--events", type=int, default=400_000)
    options = parser.parse_args()
    warpline = options.warpline

    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        job, merged = root / "job", root / "all.warp"
        job.mkdir()
        os.environ["WARPLINE_CACHE_DIR"] = str(root / "cache")
        counts = [str(options.ranks), str(options.events)]
        subprocess.run([options.make_ranks, job, *counts], check=True)

        print(f"{options.ranks} ranks of {options.events:,} events")
        show("Merge", measure([warpline, "import", job, "-o", merged], 1))
        show("Open and summarise", measure([warpline, "summary", merged], 3))
        picture = ["--height", "1080", "-o", root / "all.png"]
        show("Open and draw", measure([warpline, "render", merged, *picture], 3))
        show("Compare the ranks", measure([warpline, "ranks", merged], 1))
        print("Targets: merge in under 60 s, open in under 1 s")

        report = json.loads(subprocess.check_output([warpline, "ranks", "--json", merged]))
        error_ns = max(
            abs(clock["correction_ns"] + clock["rank"] // RANKS_PER_HOST * CLOCK_ERROR_NS)
            for clock in report["clocks"]
        )
        size = merged.stat().st_size
        print(f"{size / 1e6:.0f} MB; the largest error left in a clock is {error_ns} ns")
        if (report["straggler_rank"], report["cause"]) != (SLOW_RANK, "load"):
            sys.exit(f"The straggler was missed: {report['verdict']}")


if __name__ == "__main__":
    main()
