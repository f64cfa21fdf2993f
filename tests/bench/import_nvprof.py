"""Summarises an nvprof file that was never opened before, beside `nvprof -i`.

usage: import_nvprof.py WARPLINE [--events N]

The peer is $NVPROF, or else the nvprof on PATH. Half of the events are kernels on four streams, and
half are the calls that launched them.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import has_room_for, measure, show
from profiles import ACTIVITY, EPOCH_NS, Nvprof

TARGET_SPEEDUP = 3
TARGET_MEMORY_SHARE = 0.1
TARGET_CACHED_MS = 50
PEER_BYTES_PER_EVENT = 200
N_NAMES = 200

# SQL for launch number i. Multiplying by a large odd number gives repeatable jitter.
JITTER = "(i * 2654435761 % 4294967296)"
SITE = f"(i * 7 % 600 % {N_NAMES})"
CALL_START = f"({EPOCH_NS} + i * 12000 + {JITTER} % 900)"
CALL = {
    "cbid": 211,
    "start": CALL_START,
    "end": f"{CALL_START} + 4000 + {JITTER} % 2003",
    "processId": 41,
    "threadId": -1673895920,
    "correlationId": "i",
    "returnValue": 0,
}
KERNEL = {
    "cacheConfig": "x'00'",
    "sharedMemoryConfig": 1,
    "registersPerThread": f"16 + {SITE} % 100",
    "partitionedGlobalCacheRequested": 1,
    "partitionedGlobalCacheExecuted": 1,
    "start": f"{CALL_START} + 9000",
    "end": f"{CALL_START} + 10500 + {SITE} * 150 + {JITTER} % 701",
    "completed": 0,
    "deviceId": 0,
    "contextId": 1,
    "streamId": "13 + i % 4",
    "gridX": f"1 + {SITE} * 40",
    "gridY": 1,
    "gridZ": 1,
    "blockX": 256,
    "blockY": 1,
    "blockZ": 1,
    "staticSharedMemory": f"{SITE} % 4 * 4096",
    "dynamicSharedMemory": 0,
    "localMemoryPerThread": 0,
    "localMemoryTotal": 207093760,
    "correlationId": "i",
    "gridId": "i",
    "name": f"2 + {SITE}",
    "queued": 0,
    "submitted": 0,
    "launchType": 0,
    "isSharedMemoryCarveoutRequested": 0,
    "sharedMemoryCarveoutRequested": 0,
}


# nvprof wants every column of a GPU, but the summary uses none of them.
DEVICE_COLUMNS = """flags globalMemoryBandwidth globalMemorySize constantMemorySize l2CacheSize
    numThreadsPerWarp coreClockRate numMemcpyEngines numMultiprocessors maxIPC
    maxWarpsPerMultiprocessor maxBlocksPerMultiprocessor maxSharedMemoryPerMultiprocessor
    maxRegistersPerMultiprocessor maxRegistersPerBlock maxSharedMemoryPerBlock maxThreadsPerBlock
    maxBlockDimX maxBlockDimY maxBlockDimZ maxGridDimX maxGridDimY maxGridDimZ
    computeCapabilityMajor computeCapabilityMinor id eccEnabled"""


def generate(path, n_launches):
    with Nvprof(path) as profile:
        profile.db.execute("PRAGMA journal_mode = OFF")
        for n in range(N_NAMES):
            profile.string(f"_Z9layer_{n:03}PKfPfi")
        device = dict.fromkeys(DEVICE_COLUMNS.split(), 0)
        profile.add("~DEVICE", **device, uuid=bytes(16), name=profile.string("GPU"))
        for table, columns in ("RUNTIME", CALL), ("CONCURRENT_KERNEL", KERNEL):
            names, values = ", ".join(columns), ", ".join(map(str, columns.values()))
            profile.db.execute(
                f"CREATE TABLE {ACTIVITY}{table} (_id_ INTEGER PRIMARY KEY, {names})"
            )
            profile.db.execute(
                "WITH RECURSIVE launch (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM launch LIMIT ?) "
                f"INSERT INTO {ACTIVITY}{table} SELECT i, {values} FROM launch",
                [n_launches],
            )


def compare(ours, source, folder):
    nvprof = os.environ.get("NVPROF") or shutil.which("nvprof")
    if not nvprof:
        print("No nvprof to compare with: put it on PATH, or set NVPROF")
        return
    log = folder / "nvprof.log"
    peer = measure([nvprof, "-i", source, "--log-file", log], 1)
    if "layer_007" not in log.read_text():
        sys.exit(f"nvprof did not read the file:\n{log.read_text()}")
    show("nvprof -i", peer)
    print(
        f"{peer[0] / ours[0]:.1f} times as fast ({peer[1] / ours[1]:.1f} by processor time); "
        f"target: {TARGET_SPEEDUP}"
    )
    print(f"{ours[2] / peer[2]:.1%} of its memory; target: {TARGET_MEMORY_SHARE:.0%}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("warpline")
    parser.add_argument("--events", type=int, default=5_000_000)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = folder / "run.nvprof"
        command = [options.warpline, "summary", "--json", source]
        os.environ.update(WARPLINE_CACHE_DIR=str(folder / "cache"), WARPLINE_CACHE_SIZE="100G")
        generate(source, options.events // 2)
        first, again = measure(command, 1), measure(command, 5)
        summary = json.loads(subprocess.check_output(command))
        if {summary["kernel_count"], summary["api_call_count"]} != {options.events // 2}:
            sys.exit("The summary is wrong")

        print(f"nvprof file of {source.stat().st_size / 1e6:.0f} MB, {options.events} events")
        show("warpline summary", first)
        wall_ms, processor_ms = again[0] * 1e3, again[1] * 1e3
        print(
            f"The second time: {wall_ms:.0f} ms wall, {processor_ms:.0f} ms processor; target: {TARGET_CACHED_MS} ms"
        )
        if has_room_for("nvprof", options.events * PEER_BYTES_PER_EVENT):
            compare(first, source, folder)


if __name__ == "__main__":
    main()
