"""ranks.py BACKEND DELAY_MS [FOLDER]: data-parallel training under torchrun, in which rank 1 spends
DELAY_MS longer in "load". With FOLDER, PyTorch's profiler writes a trace there for each rank."""

import contextlib
import os
import sys
import time

import torch
import torch.distributed as dist
from torch import nn

N_STEPS = 10

backend, delay_ms, *folder = sys.argv[1:]
rank = int(os.environ["RANK"])
if torch.cuda.device_count() < int(os.environ["WORLD_SIZE"]):
    # NCCL lets ranks share a GPU only if it takes them for separate hosts.
    os.environ |= {"NCCL_HOSTID": f"rank{rank}", "NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1"}
torch.cuda.set_device(rank % torch.cuda.device_count())
dist.init_process_group(backend)
model = nn.parallel.DistributedDataParallel(nn.Linear(256, 256).cuda())
optimizer = torch.optim.SGD(model.parameters(), 0.01)
batch = torch.ones(64, 256, device="cuda")
annotate = torch.profiler.record_function if folder else torch.cuda.nvtx.range


def train(delay_s):
    with annotate("load"):
        time.sleep(0.005 + delay_s)
    loss = model(batch).mean()
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    loss.item()


with annotate("warm-up"):
    for _ in range(3):
        train(0)
with torch.profiler.profile() if folder else contextlib.nullcontext() as profile:
    for _ in range(N_STEPS):
        with annotate("step"):
            train(float(delay_ms) / 1000 if rank == 1 else 0)
if folder:
    profile.export_chrome_trace(f"{folder[0]}/rank{rank}.json.gz")
dist.destroy_process_group()
