"""train.py STEPS: trains a small Transformer on random data, with NVTX ranges.
train.py turns COMMANDS RESULTS: times the load that each line of one FIFO names, in ms."""

import sys
import time

import torch
from torch import nn
from torch.cuda import nvtx

VOCABULARY = 8192


class Trainer:
    def __init__(self, width, n_layers, batch_shape):
        torch.manual_seed(0)
        layer = nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True)
        self.model = nn.Sequential(
            nn.Embedding(VOCABULARY, width),
            nn.TransformerEncoder(layer, n_layers),
            nn.Linear(width, VOCABULARY),
        ).cuda()
        self.optimizer = torch.optim.AdamW(self.model.parameters())
        self.batch_shape = batch_shape

    def step(self):
        with nvtx.range("step"):
            with nvtx.range("load"):
                tokens = torch.randint(VOCABULARY, self.batch_shape).cuda()
            with nvtx.range("forward"):
                logits = self.model(tokens)
                loss = nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten())
            with nvtx.range("backward"):
                loss.backward()
            with nvtx.range("optimizer"):
                self.optimizer.step()
                self.optimizer.zero_grad()
            return loss.item()


def take_turns(commands_path, results_path):
    trainer = Trainer(64, 6, (4, 32))
    matrix = torch.randn(4096, 4096, device="cuda")
    loads = {"launch-bound": (trainer.step, 8), "gpu-bound": (lambda: matrix @ matrix, 30)}
    with open(commands_path) as commands, open(results_path, "w") as results:
        for line in commands:
            load, count = loads[line.strip()]
            start = time.perf_counter()
            for _ in range(count):
                load()
            torch.cuda.synchronize()
            print((time.perf_counter() - start) * 1000 / count, file=results, flush=True)


if sys.argv[1] == "turns":
    take_turns(*sys.argv[2:])
else:
    trainer = Trainer(512, 4, (16, 256))
    losses = [trainer.step() for _ in range(int(sys.argv[1]))]
    print(f"The last loss was {losses[-1]:.2f}.")
