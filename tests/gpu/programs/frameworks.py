"""frameworks.py BEHAVIOUR: uses CUDA through a Python framework. Most run 100 kernels of one name."""

import multiprocessing
import os
import sys
import time

N_KERNELS = 100


def run_sines():
    import torch

    values = torch.ones(1024, device="cuda")
    for _ in range(N_KERNELS):
        values.sin_()
    torch.cuda.synchronize()
    return values


def workers(method):
    if method == "fork":
        import torch  # noqa: F401  (once, instead of in each worker)
    processes = [multiprocessing.get_context(method).Process(target=run_sines) for _ in range(2)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()


def data_loader():
    import torch

    run_sines()
    for batch in torch.utils.data.DataLoader(
        range(8), num_workers=2, multiprocessing_context="fork"
    ):
        batch.cuda()


def distributed():
    import torch

    torch.distributed.init_process_group("gloo")
    run_sines()
    torch.distributed.barrier()


def interrupted():
    run_sines()
    print("ready", flush=True)
    time.sleep(100)


def cuda_graph():
    import torch

    values = torch.ones(1024, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(10):
            values.sin_()
            time.sleep(0.03)  # so that flushes fall inside the capture
    for _ in range(N_KERNELS // 10):
        graph.replay()
    torch.cuda.synchronize()


def convolutions():
    """Training as tutorials write it: loader workers, pinned batches, cuDNN's search, autocast."""
    import torch
    from torch import nn

    torch.backends.cudnn.benchmark = True
    model = nn.Sequential(
        nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.Flatten(), nn.Linear(32 * 900, 10)
    ).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    images = torch.utils.data.TensorDataset(torch.randn(1280, 3, 32, 32), torch.arange(1280) % 10)
    for _ in range(2):
        for batch, labels in torch.utils.data.DataLoader(
            images, 64, num_workers=2, pin_memory=True
        ):
            with torch.autocast("cuda", torch.bfloat16):
                loss = nn.functional.cross_entropy(model(batch.cuda()), labels.cuda())
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            loss.item()


def compiled():
    """Inductor compiles in worker processes, and then replays a CUDA graph."""
    import torch

    weights = torch.randn(256, 256, device="cuda")
    infer = torch.compile(lambda values: (values @ weights).sin() + 1, mode="reduce-overhead")
    values = torch.ones(8, 256, device="cuda")
    with torch.no_grad():
        for _ in range(N_KERNELS):
            infer(values).cpu()


def torch_profiler(when):
    import torch

    if when == "late":
        torch.cuda.init()
    with torch.profiler.profile():
        run_sines()
    print("profiled")


def triton_kernel():
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def double(pointer):
        tl.store(pointer, tl.load(pointer) * 2)

    values = torch.ones(1, device="cuda")
    for _ in range(N_KERNELS):
        double[(1,)](values)
    torch.cuda.synchronize()


def jax_kernel():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    sine = jax.jit(jax.numpy.sin)
    values = jax.numpy.ones(1024)
    for _ in range(N_KERNELS):
        values = sine(values)
    values.block_until_ready()


def cupy_kernel():
    import cupy

    values = cupy.ones(1024)
    for _ in range(N_KERNELS):
        cupy.sin(values, out=values)
    cupy.cuda.Device().synchronize()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
