"""Like faults.cu, for the rules about PyTorch."""

import torch

matrix = torch.randn(4096, 4096, device="cuda")
vector = torch.randn(32 << 20, device="cuda")


def no_tensor_cores(after):
    with torch.autocast("cuda", torch.bfloat16, enabled=after):
        for _ in range(10):
            torch.softmax(matrix @ matrix, -1)


def activation(x):
    return 0.5 * x * (1 + torch.tanh(0.8 * (x + 0.04 * x * x * x)))


compiled = torch.compile(activation)


def unfused_kernels(after):
    for _ in range(20):
        (compiled if after else activation)(vector).sum()


for case in no_tensor_cores, unfused_kernels:
    case(False)
    case(True)
    for phase in "before", "after":
        torch.cuda.synchronize()
        with torch.cuda.nvtx.range(f"{case.__name__.replace('_', '-')} {phase}"):
            case(phase == "after")
            torch.cuda.synchronize()
