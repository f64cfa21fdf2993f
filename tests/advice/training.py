"""A transformer's training loop as people first write it. Each argument applies one fix:

workers bf16 compile quiet fused whole-graph
"""

import sys

import numpy as np
import torch
from torch import nn
from torch.nn import functional

VOCABULARY, WIDTH, LENGTH, BATCH, STEPS = 8192, 512, 256, 32, 60
FIXES = set(sys.argv[1:])


class Text(torch.utils.data.Dataset):
    def __len__(self):
        return BATCH * STEPS

    def __getitem__(self, index):
        numbers = np.random.default_rng(index).integers(0, 10**6, 8 * LENGTH)
        words = " ".join(map(str, numbers)).split()
        tokens = torch.tensor([hash(word) % VOCABULARY for word in words][: LENGTH + 1])
        return tokens[:-1], tokens[1:]


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x):
        q, k, v = self.qkv(self.first_norm(x)).view(BATCH, LENGTH, 3, 8, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        h = self.up(self.second_norm(x))
        return x + self.down(0.5 * h * (1 + torch.tanh(0.8 * (h + 0.04 * h * h * h))))


blocks = [Block() for _ in range(4)]
model = nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), *blocks, nn.Linear(WIDTH, VOCABULARY)).cuda()
in_graph, in_workers = "whole-graph" in FIXES, "workers" in FIXES
optimizer = torch.optim.AdamW(
    model.parameters(), 1e-4, fused="fused" in FIXES or None, capturable=in_graph
)
log = torch.zeros(2, device="cuda")


def forward(x, y):
    with torch.autocast("cuda", torch.bfloat16, enabled="bf16" in FIXES):
        return functional.cross_entropy(model(x).flatten(0, 1), y.flatten())


if "compile" in FIXES:
    forward = torch.compile(forward, mode=None if in_graph else "reduce-overhead")


def train(x, y):
    optimizer.zero_grad()
    loss = forward(x, y)
    loss.backward()
    optimizer.step()
    gradients = [parameter.grad for parameter in model.parameters()]
    if "quiet" in FIXES:
        log.add_(torch.stack([loss.detach(), nn.utils.get_total_norm(gradients)]))
    else:
        print(loss.item(), sum(gradient.norm().item() ** 2 for gradient in gradients) ** 0.5)


if in_graph:
    inputs, targets = torch.zeros(2, BATCH, LENGTH, dtype=torch.long, device="cuda")
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(2):
            train(inputs, targets)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        train(inputs, targets)

loader = torch.utils.data.DataLoader(
    Text(), BATCH, num_workers=8 if in_workers else 0, pin_memory=in_workers
)
for step, (x, y) in enumerate(loader):
    if in_graph:
        inputs.copy_(x, non_blocking=True)
        targets.copy_(y, non_blocking=True)
        graph.replay()
    else:
        train(x.cuda(non_blocking=in_workers), y.cuda(non_blocking=in_workers))
    if "quiet" in FIXES and step % 20 == 19:
        print(log.tolist())
