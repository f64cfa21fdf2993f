"""bench_overhead.py [launch] [pytorch]: what each way of recording costs a program.

A machine's speed drifts by more than the differences sought. So one copy of the program runs under
each way at once, on the same four cores, and they take short turns; a figure is the median over
the rounds of what a way added in that round. NSYS names Nsight Systems if it is not on PATH.
"""

import contextlib
import importlib.util
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import gpu
import harness
import recording

BARE, NSYS, FULL, GPU_ONLY = "No profiler", "Nsight Systems", "Warpline", "Warpline --trace gpu"
ENDED = "Warpline, once it has ended"


def list_ways(folder):
    alone = ["env", f"CUDA_INJECTION64_PATH={gpu.PROGRAMS / 'libcupti-alone.so'}"]
    record = [harness.WARPLINE, "record", "-o"]
    ways = {
        BARE: [],
        "CUPTI alone, GPU only": alone,
        "CUPTI alone, with calls": [*alone, "CUPTI_ALONE_CALLS=1"],
        GPU_ONLY: [*record, folder / "gpu.warp", "--trace", "gpu", "--"],
        FULL: [*record, folder / "all.warp", "--"],
        # A killed collector leaves its socket behind.
        ENDED: ["env", f"XDG_RUNTIME_DIR={folder}", *record, folder / "ended.warp", "--"],
    }
    if nsys := gpu.nsys_command(folder / "nsys"):
        ways[NSYS] = nsys
    return ways


class Player:
    """The program under one way of recording."""

    def __init__(self, stack, prefix, program, fifo_stem):
        self.paths = [Path(f"{fifo_stem}.{end}") for end in ("commands", "results")]
        for path in self.paths:
            os.mkfifo(path)
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[-4:]))
        command = ["taskset", "-c", cores, *prefix, *program, "turns", *self.paths]
        quiet = {"stdout": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **quiet)
        stack.enter_context(self.process)

    def end_recording(self):
        os.kill(recording.find_descendant(self.process.pid, "warpline-collector"), signal.SIGKILL)

    def connect(self, stack):
        self.commands = stack.enter_context(self.paths[0].open("w"))
        self.results = stack.enter_context(self.paths[1].open())

    def play(self, load):
        print(load, file=self.commands, flush=True)
        return float(self.results.readline())


def measure(program, n_rounds_by_load, times):
    """Adds to times[load][way] one time for each round."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        players = {
            way: Player(stack, prefix, program, folder / str(index))
            for index, (way, prefix) in enumerate(list_ways(folder).items())
        }
        for player in players.values():
            player.connect(stack)
        players[ENDED].play(next(iter(n_rounds_by_load)))
        players[ENDED].end_recording()
        for load, n_rounds in n_rounds_by_load.items():
            for player in players.values():
                player.play(load)
            for _ in range(n_rounds):
                for way in random.sample(list(players), len(players)):
                    times.setdefault(load, {}).setdefault(way, []).append(players[way].play(load))


def report(title, times, targets):
    bare = statistics.median(times[BARE])
    added = {
        way: statistics.median(
            mine - base for mine, base in zip(times[way], times[BARE], strict=True)
        )
        for way in times
    }
    print(f"\n{title} ({len(times[BARE])} rounds)")
    print(f"{'':28} {'time':>8} {'added':>8} {'× bare':>8} {'÷ nsys':>8}  target")
    for way in sorted(times, key=added.get):
        share = f"{added[way] / added[NSYS]:8.2f}" if added.get(NSYS) else " " * 8
        figures = f"{bare + added[way]:8.3f} {added[way]:8.3f} {1 + added[way] / bare:8.3f} {share}"
        print(f"{way:28} {figures}  {targets.get(way, '')}", flush=True)


def main():
    gpu.skip_without_gpu()
    wanted = sys.argv[1:] or ["launch", "pytorch"]
    times = {}
    if "launch" in wanted:
        # Fresh processes too, since each has a luck of its own with memory layout.
        for _ in range(3):
            measure([gpu.PROGRAMS / "load"], {"launch": 8}, times)
        report(
            "Empty launch, µs", times["launch"], {FULL: "≤ 0.9 of nsys", GPU_ONLY: "≤ 0.7 of nsys"}
        )
    if "pytorch" in wanted and importlib.util.find_spec("torch"):
        measure(
            [sys.executable, gpu.SCRIPTS / "train.py"], {"launch-bound": 24, "gpu-bound": 6}, times
        )
        report(
            "Launch-bound PyTorch step, ms",
            times["launch-bound"],
            {FULL: "≤ nsys", GPU_ONLY: "≤ 1.1 × bare"},
        )
        report(
            "GPU-bound matrix product, ms",
            times["gpu-bound"],
            dict.fromkeys((FULL, GPU_ONLY), "≤ 1.01 × bare"),
        )


main()
