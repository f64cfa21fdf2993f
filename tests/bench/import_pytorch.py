"""Imports a PyTorch trace, beside Python's json.load merely parsing it.

usage: import_pytorch.py WARPLINE [--megabytes N] [--keep FILE]

The trace is a training loop recorded with shapes, stacks and memory, laid out as Kineto writes it:
operators first, then GPU work with its calls and flows, and names last.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import has_room_for, measure, show

TARGET_SPEEDUP = 5
TARGET_MEGABYTES = 200
PEER_BYTES_PER_BYTE = 5
PID = 2869224
TYPES = ["float", "c10::Half", "c10::BFloat16", "long int"]


def interval(category, name, track, start_ns, duration_ns, arguments):
    return (
        f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {track},\n'
        f'    "ts": {microseconds(start_ns)}, "dur": {microseconds(duration_ns)},\n'
        f'    "args": {{\n      {arguments}\n    }}\n  }},\n'
    )


def flow(phase, correlation, track, time_ns):
    binding = ', "bp": "e"' if phase == "f" else ""
    return (
        f'  {{\n    "ph": "{phase}", "id": {correlation}, {track}, "ts": {microseconds(time_ns)},\n'
        f'    "cat": "ac2g", "name": "ac2g"{binding}\n  }},\n'
    )


def microseconds(ns):
    return f"{ns // 1000}.{ns % 1000:03}"


class Layer:
    """One place in the model: its Python frames, nested operators and kernel."""

    def __init__(self, rng):
        kind = rng.randrange(150)
        dims = [[rng.choice([1, 16, 128, 768, 3072]) for _ in range(3)] for _ in range(2)]
        self.frames = [
            f"torch/nn/modules/layer_{rng.randrange(60)}.py({rng.randrange(20) * 37}): forward"
            for _ in range(rng.randrange(1, 6))
        ]
        self.operators = [f"aten::operator_{kind + depth}" for depth in range(rng.randrange(1, 6))]
        self.shapes = (
            f'"Concrete Inputs": ["", "", "1"], "Input type": {json.dumps(rng.sample(TYPES, 3))}, '
            f'"Input Strides": [[98304, 768, 1], [98304, 768, 1], []], "Input Dims": {dims + [[]]}'
        )
        functor = f"at::native::Functor{kind}<{rng.choice(TYPES)}, {{lambda()#1}}::operator()() >, "
        self.kernel = f"void at::native::elementwise_kernel<4, {functor * (1 + kind % 6)}>(int)"
        self.launch = (
            f'"registers per thread": {16 + kind},\n      "shared memory": {kind % 4 * 4096},\n'
            f'      "blocks per SM": 5.818182,\n      "warps per SM": 23.272728,\n'
            f'      "grid": [{dims[0][0] * dims[0][1]}, 1, 1],\n      "block": [128, 1, 1],\n'
            f'      "est. achieved occupancy %": {kind % 100}'
        )


class Generator:
    def __init__(self):
        self.rng = random.Random(1)
        self.layers = [Layer(self.rng) for _ in range(2000)]
        self.now_ns = 1419247332596028
        self.serial = 0
        self.n_kernels = 0

    def write_host_side(self, out, layer, thread):
        start, end = self.now_ns, self.now_ns + 60000 + self.rng.randrange(9000)
        for name in layer.frames + layer.operators:
            self.serial += 1
            start, end = start + self.rng.randrange(1, 900), end - self.rng.randrange(1, 900)
            if name in layer.frames:
                category = "python_function"
                own = f'"Python parent id": {self.serial - 1}, "Python id": {self.serial}'
            else:
                category = "cpu_op"
                own = f'"External id": {self.serial},"Record function id": 0, {layer.shapes}'
            arguments = f'{own}, "Ev Idx": {self.serial}'
            out.write(interval(category, name, thread, start, end - start, arguments))
        size = self.rng.choice([-1, 1]) * 512 * self.rng.randrange(1, 4000)
        out.write(
            '  {\n    "ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "[memory]",\n'
            f'    {thread},\n    "ts": {microseconds(start + 500)},\n    "args": {{\n'
            f'      "Total Reserved": 121634816, "Total Allocated": {91505152 + size}, '
            f'"Bytes": {size}, "Addr": {128184607182336 + size}, "Device Id": 0, '
            f'"Device Type": 1, "Ev Idx": {self.serial}\n    }}\n  }},\n'
        )

    def write_gpu_side(self, out, layer, thread):
        self.n_kernels += 1
        correlation, stream = self.n_kernels, '"pid": 0, "tid": 7'
        call_ns = self.now_ns + 20000 + self.rng.randrange(3000)
        start_ns = call_ns + 9000 + self.rng.randrange(3000)
        external = f'"External id": {self.serial}'
        kernel = (
            f'{external},\n      "queued": 0, "device": 0, "context": 1,\n'
            f'      "stream": 7, "correlation": {correlation},\n      {layer.launch}'
        )
        call = f'{external},\n      "cbid": 211, "correlation": {correlation}'
        kernel_ns, launch_ns = self.rng.randrange(1500, 50000), self.rng.randrange(4000, 8000)
        out.write(interval("kernel", layer.kernel, stream, start_ns, kernel_ns, kernel))
        out.write(flow("f", correlation, stream, start_ns))
        out.write(interval("cuda_runtime", "cudaLaunchKernel", thread, call_ns, launch_ns, call))
        out.write(flow("s", correlation, thread, call_ns))

    def write_step(self, host, gpu):
        start_ns = self.now_ns
        for index, layer in enumerate(self.layers):
            thread = f'"pid": {PID}, "tid": {PID + (index >= len(self.layers) // 3) * 96}'
            self.write_host_side(host, layer, thread)
            self.write_gpu_side(gpu, layer, thread)
            self.now_ns += 70000
        name, main = f"ProfilerStep#{self.n_kernels // 2000}", f'"pid": {PID}, "tid": {PID}'
        duration_ns = self.now_ns - start_ns
        host.write(interval("user_annotation", name, main, start_ns, duration_ns, '"Ev Idx": 0'))

    def write(self, path, size):
        with path.open("w") as host, tempfile.TemporaryFile("w+", dir=path.parent) as gpu:
            host.write('{\n  "schemaVersion": 1,\n  "traceEvents": [\n')
            while host.tell() + gpu.tell() < size:
                self.write_step(host, gpu)
            gpu.seek(0)
            while block := gpu.read(1 << 20):
                host.write(block)
            host.write(
                f'  {{"name": "process_name", "ph": "M", "pid": {PID}, "args": {{"name": "python"}}}}'
                '\n  ],\n  "baseTimeNanoseconds": 1751410836000000000\n}'
            )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("warpline")
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="where to leave the generated trace")
    options = parser.parse_args()
    n_runs = 3 if options.megabytes <= 500 else 1

    with tempfile.TemporaryDirectory() as folder:
        source, output = options.keep or Path(folder) / "trace.json", Path(folder) / "trace.warp"
        generator = Generator()
        generator.write(source, options.megabytes * 10**6)
        ours = measure([options.warpline, "import", "-f", source, "-o", output], n_runs)
        summary = json.loads(
            subprocess.check_output([options.warpline, "summary", "--json", output])
        )
        if summary["kernel_count"] != generator.n_kernels or summary["problems"]:
            sys.exit("The import is wrong")

        print(
            f"PyTorch trace of {source.stat().st_size / 1e6:.0f} MB, {generator.n_kernels} kernels"
        )
        show("warpline import", ours)
        print(f"Memory target: under {TARGET_MEGABYTES} MB")
        if has_room_for("json.load", source.stat().st_size * PEER_BYTES_PER_BYTE):
            load = "import json, os, sys; trace = json.load(open(sys.argv[1])); os._exit(0)"
            peer = measure([sys.executable, "-c", load, source], n_runs)
            show("Python json.load", peer)
            print(
                f"{peer[0] / ours[0]:.1f} times as fast ({peer[1] / ours[1]:.1f} by processor time); "
                f"target: {TARGET_SPEEDUP}"
            )


if __name__ == "__main__":
    main()
