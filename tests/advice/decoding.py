"""Token-by-token inference as people first write it. Each argument applies one fix:

graph quiet compile
"""

import sys

import torch
import triton
import triton.language as tl
from torch.nn import functional

VOCABULARY, WIDTH, HEADS, LAYERS, TOKENS = 32000, 2048, 16, 12, 128
END_OF_TEXT = -1
FIXES = set(sys.argv[1:])


@triton.jit
def rms_norm_kernel(x, weight, out, width: tl.constexpr):
    i = tl.arange(0, width)
    v = tl.load(x + i).to(tl.float32)
    tl.store(out + i, v * tl.rsqrt(tl.sum(v * v) / width + 1e-6) * tl.load(weight + i))


def rms_norm(x):
    out = torch.empty_like(x)
    rms_norm_kernel[(1,)](x, gain, out, WIDTH)
    return out


def make(*shape):
    return torch.randn(*shape, device="cuda", dtype=torch.bfloat16) * 0.02


torch.manual_seed(0)
torch.set_grad_enabled(False)
embedding, gain = make(VOCABULARY, WIDTH), make(WIDTH) + 1
weights = [(3 * WIDTH, WIDTH), (WIDTH, WIDTH), (4 * WIDTH, WIDTH), (WIDTH, 4 * WIDTH)]
cache = (1, HEADS, TOKENS, 128)
layers = [[make(*shape) for shape in [*weights, cache, cache]] for _ in range(LAYERS)]
token = torch.zeros(1, dtype=torch.long, device="cuda")
position = token.clone()
places = torch.arange(TOKENS, device="cuda")
text = places.clone()


def step():
    x, mask = embedding[token], (places <= position).view(1, 1, 1, -1)
    for qkv, out, up, down, keys, values in layers:
        q, k, v = functional.linear(rms_norm(x), qkv).view(3, 1, HEADS, 1, 128)
        keys.index_copy_(2, position, k)
        values.index_copy_(2, position, v)
        attended = functional.scaled_dot_product_attention(q, keys, values, mask)
        x = x + functional.linear(attended.view(1, -1), out)
        x = x + functional.linear(functional.silu(functional.linear(rms_norm(x), up)), down)
    token.copy_(functional.linear(rms_norm(x), embedding).argmax(-1))
    text.index_copy_(0, position, token)
    position.add_(1)


if "compile" in FIXES:
    step = torch.compile(step)
step()
if "graph" in FIXES:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    step = graph.replay
for i in range(TOKENS - 1):
    step()
    if ("quiet" not in FIXES or i % 16 == 15) and token.item() == END_OF_TEXT:
        break
print(text.tolist())
