"""The trace file: how fast it is written, how small it is, and how fast it is drawn and analysed.

store.py WARPLINE MAKE_SYNTHETIC REAL_TRACE
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import measure, show

warpline, make_synthetic, real = sys.argv[1:]
query = "SELECT count(*) AS n FROM event"
answer = subprocess.run([warpline, "sql", real, query, "--json"], check=True, capture_output=True)
n_events = json.loads(answer.stdout)[0]["n"]
print(
    f"a real PyTorch run: {n_events} events, {Path(real).stat().st_size / n_events:.2f} bytes each "
    "(target: 8)",
    flush=True,
)

with tempfile.TemporaryDirectory(prefix="warpline-bench-") as folder:
    for millions in 1, 10, 100:
        trace = Path(folder, f"{millions}.warp")
        subprocess.run([make_synthetic, trace, str(millions * 10**6)], check=True)
        picture = [warpline, "render", trace, "-o", Path(folder, "first.png")]
        show(f"first picture, {millions}M events", measure(picture, 3))
        if millions <= 10:
            show(f"analyze, {millions}M events", measure([warpline, "analyze", trace], 3))
            show(f"diff, {millions}M events", measure([warpline, "diff", trace, trace], 3))
        trace.unlink()
print("targets: 100M to a picture in 0.5 s and 150 MB; analyze 10M in 5 s and 500 MB")
