"""bench_overhead.py [launch] [pytorch]: what each way of recording costs a program.

A machine's speed drifts by more than the differences sought. So one copy of the program runs under
each way at once, on the same eight cores, and they take short turns; a figure is the median over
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
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[-8:]))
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


@contextlib.contextmanager
def start_players(program, first_load):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        players = {
            way: Player(stack, prefix, program, folder / str(index))
            for index, (way, prefix) in enumerate(list_ways(folder).items())
        }
        for player in players.values():
            player.connect(stack)
        players[ENDED].play(first_load)
        players[ENDED].end_recording()
        yield players


def measure(players, load, n_rounds):
    """Returns the time of each way, for each round after one to warm up."""
    rounds = [
        {way: players[way].play(load) for way in random.sample(list(players), len(players))}
        for _ in range(1 + n_rounds)
    ]
    return rounds[1:]


def report(title, rounds, targets):
    bare = statistics.median(times[BARE] for times in rounds)
    quartiles = {
        way: statistics.quantiles(times[way] - times[BARE] for times in rounds) for way in rounds[0]
    }
    nsys_added = quartiles[NSYS][1] if NSYS in quartiles else 0
    print(f"\n{title} ({len(rounds)} rounds)")
    print(f"{'':28} {'time':>8} {'added':>8} {'quartiles':>15} {'× bare':>8} {'÷ nsys':>8}  target")
    for way, (low, added, high) in sorted(quartiles.items(), key=lambda item: item[1][1]):
        share = f"{added / nsys_added:8.2f}" if nsys_added > 0 else " " * 8
        figures = f"{bare + added:8.3f} {added:8.3f} {low:7.3f} {high:7.3f} {1 + added / bare:8.3f}"
        print(f"{way:28} {figures} {share}  {targets.get(way, '')}", flush=True)


def bench_launch():
    rounds = []
    # Fresh processes too, since each has a luck of its own with memory layout.
    for _ in range(2):
        with start_players([gpu.PROGRAMS / "load"], "launch") as players:
            rounds += measure(players, "launch", 8)
    report("Empty launch, µs", rounds, {FULL: "≤ 0.9 of nsys", GPU_ONLY: "≤ 0.7 of nsys"})


def bench_pytorch():
    with start_players([sys.executable, gpu.SCRIPTS / "train.py"], "launch-bound") as players:
        report(
            "Launch-bound PyTorch step, ms",
            measure(players, "launch-bound", 16),
            {FULL: "≤ nsys", GPU_ONLY: "≤ 1.1 × bare"},
        )
        report(
            "GPU-bound matrix product, ms",
            measure(players, "gpu-bound", 5),
            dict.fromkeys((FULL, GPU_ONLY), "≤ 1.01 × bare"),
        )


if __name__ == "__main__":
    gpu.skip_without_gpu()
    wanted = sys.argv[1:] or ["launch", "pytorch"]
    if "launch" in wanted:
        bench_launch()
    if "pytorch" in wanted and importlib.util.find_spec("torch"):
        bench_pytorch()
