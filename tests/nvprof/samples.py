"""Invented nvprof files. The listings in tests/fixtures/nvprof are what nvprof 12.9 prints for
them, but for the legend's words and the order of kernels in a table of counters."""

import struct

from profiles import Nvprof, words

SAXPY = "_Z5saxpyifPKfPf"
MALLOC, FREE, MEMCPY, SYNCHRONIZE, LAUNCH = 20, 22, 31, 165, 211
START, END = 2, 4


def add_device(p):
    p.add("~DEVICE", id=0, name=p.string("TITAN V"), computeCapabilityMajor=7)


def shape(grid, **more):
    sizes = {"gridX": grid, "gridY": 1, "gridZ": 1, "blockX": 256, "blockY": 1, "blockZ": 1}
    return sizes | {"registersPerThread": 16} | more


def write_timeline(path):
    with Nvprof(path) as p:
        add_device(p)
        t = 120_000_000
        p.call(MALLOC, 0, t, correlationId=1)
        p.call(MEMCPY, t + 10_000, t + 420_000, correlationId=2)
        copy = {"bytes": 4 << 20, "srcKind": 1, "dstKind": 3, "copyKind": 1, "correlationId": 2}
        p.work("~MEMCPY", t + 40_000, t + 390_000, **copy)
        p.marker(START, t + 490_000, 1, "step")
        p.call(LAUNCH, t + 500_000, t + 520_000, correlationId=4)
        p.kernel(SAXPY, t + 521_000, t + 621_000, correlationId=4, **shape(4096))
        p.call(LAUNCH, t + 540_000, t + 545_000, correlationId=5)
        p.kernel(SAXPY, t + 622_000, t + 760_765, correlationId=5, **shape(4096))
        p.call(LAUNCH, t + 550_000, t + 556_000, correlationId=6)
        shared = {"staticSharedMemory": 1000, "dynamicSharedMemory": 512}
        p.kernel("sum", t + 762_000, t + 762_900, correlationId=6, **shape(16, **shared))
        p.call(SYNCHRONIZE, t + 560_000, t + 770_000, correlationId=7)
        p.marker(END, t + 775_000, 1)
        p.marker(START, t + 780_000, 2, "idle")
        p.marker(END, t + 860_000, 2)
        p.call(FREE, t + 900_000, t + 900_999, correlationId=8)
        for kind, start, end, value in (1, 530, 618, 2 << 20), (2, 880, 882, 4096):
            p.timed(
                "~UNIFIED_MEMORY_COUNTER",
                t + start * 1000,
                t + end * 1000,
                **{"counterKind": kind, "value": value, "address": 0x7F00, "srcId": 0, "dstId": 0},
            )
        for kind, data in (1, words(1455, 850)), (2, words(45)), (3, words(35000, 250000)):
            when = p.epoch_ns + t + 600_000 + kind
            p.add(
                "~ENVIRONMENT",
                deviceId=0,
                timestamp=when,
                environmentKind=kind,
                data=data.ljust(20, b"\0"),
            )


def write_counters(path):
    with Nvprof(path) as p:
        add_device(p)
        launches = [("sum", 1000, 1), (SAXPY, 3000, 2), (SAXPY, 9000, 5)]
        for number, (name, duration, size) in enumerate(launches, 1):
            start = number * 100_000
            p.kernel(name, start, start + duration, "~KERNEL", correlationId=number, **shape(8))
            for id, value in [
                (1006, struct.pack("<d", 0.125 * size)),
                (1107, struct.pack("<Q", size << 30)),
                (1133, struct.pack("<Q", 3_000_000_000 * size)),
            ]:
                p.add("~METRIC", id=id, value=value, correlationId=number, flags=0)
            p.add("~EVENT", id=2629, value=640 * size, correlationId=number)


# The name of a listing, its file, and nvprof's options.
LISTINGS = [
    ("summary.txt", write_timeline, []),
    ("summary.csv", write_timeline, ["--csv"]),
    ("summary-us.txt", write_timeline, ["--print-gpu-summary", "-u", "us"]),
    ("gpu-trace.txt", write_timeline, ["--print-gpu-trace"]),
    ("gpu-trace.csv", write_timeline, ["--print-gpu-trace", "--csv", "--demangling", "off"]),
    ("api-trace.txt", write_timeline, ["--print-api-trace"]),
    ("counters.txt", write_counters, []),
    ("counters.csv", write_counters, ["--csv"]),
    ("counters-trace.txt", write_counters, ["--print-gpu-trace"]),
]
