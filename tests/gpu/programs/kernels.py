"""A PyTorch matrix product and softmax, and a Triton kernel, to collect counters on."""

import torch
import triton
import triton.language as tl

BLOCK = 1024
STRIDE = 8


@triton.jit
def gather_strided(source, target, stride: tl.constexpr, block: tl.constexpr):
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(target + offsets, 2 * tl.load(source + offsets * stride))  # Fault: strided loads


matrix = torch.ones(8192, 8192, device="cuda", dtype=torch.bfloat16)
values = torch.ones(128 << 20, device="cuda")
gathered = torch.empty(values.numel() // STRIDE, device="cuda")
for _ in range(3):
    torch.softmax(matrix @ matrix, dim=1)
    gather_strided[(gathered.numel() // BLOCK,)](values, gathered, STRIDE, BLOCK)

# Neither the capture nor the graph's launches may upset the measuring.
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    gather_strided[(gathered.numel() // BLOCK,)](values, gathered, STRIDE, BLOCK)
graph.replay()
torch.cuda.synchronize()
print(int(gathered[-1]))
