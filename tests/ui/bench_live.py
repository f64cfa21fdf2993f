"""How far the window is behind a recording: from a kernel's launch to its place in the document."""

import os
import random
import shlex
import statistics
import tempfile
import time
from pathlib import Path

import driver
import recording

N_ROUNDS = 40
KERNELS_PER_ROUND = 10_000
TARGET_S = 1

with tempfile.TemporaryDirectory() as folder:
    gate = Path(folder, "gate")
    os.mkfifo(gate)
    steps = ["wait", f"repeat {KERNELS_PER_ROUND} 1", "kernel step"] * N_ROUNDS
    command = shlex.join([str(recording.FAKE_PROGRAM), "init", "kernel first", *steps, "wait"])
    rng = random.Random(1)
    lags = []
    with driver.Gui("--record", "--", "sh", "-c", f"exec {command} <>{gate}") as gui:
        gui.find(type="WplTimeline")
        gui.wait(lambda: gui.document("n-events") >= 2)
        for _ in range(N_ROUNDS):
            expected = gui.document("n-events") + 2 * KERNELS_PER_ROUND
            # So that the rounds do not fall into step with the commits.
            time.sleep(rng.uniform(0, 0.5))
            start = time.monotonic()
            gate.write_text("\n")
            gui.wait(lambda expected=expected: gui.document("n-events") >= expected)
            lags.append(time.monotonic() - start)
        gate.write_text("\n")
        gui.wait(lambda: not gui.document("recording"))

print(
    f"live lag: median {statistics.median(lags):.2f} s, worst {max(lags):.2f} s; target: {TARGET_S} s"
)
