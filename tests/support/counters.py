"""Lines for make_trace() that describe measured kernels. Each starts as a healthy one, with both
compute and memory at 30% of their peaks, and keywords change single counters."""

import shlex

DEVICE = "device H100 sms=132 cc=9.0 bandwidth=3000000000000 clock=2000000000"
ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
ACTIVE = ".avg.pct_of_peak_sustained_active"
SHAPE = "grid=105600,1,1 block=256,1,1 regs=32"

METRICS = {
    "compute": ("sm__throughput" + ELAPSED, 30),
    "memory": ("gpu__compute_memory_throughput" + ELAPSED, 30),
    "dram": ("gpu__dram_throughput" + ELAPSED, 30),
    "l2": ("lts__throughput" + ELAPSED, 20),
    "l1": ("l1tex__throughput" + ELAPSED, 20),
    "issue": ("smsp__issue_active" + ACTIVE, 30),
    "fp32": ("sm__pipe_fma_cycles_active" + ACTIVE, 10),
    "fp64": ("sm__pipe_fp64_cycles_active" + ACTIVE, 0),
    "tensor": ("sm__pipe_tensor_cycles_active" + ACTIVE, 0),
    "occupancy": ("sm__warps_active" + ACTIVE, 90),
    "sm_active": ("sm__cycles_active" + ELAPSED, 99),
    "clock": ("sm__cycles_elapsed.avg.per_second", 2e9),
    "threads": ("smsp__thread_inst_executed_per_inst_executed.ratio", 32),
    "dram_read": ("dram__bytes_read.sum", 6e8),
    "dram_written": ("dram__bytes_write.sum", 3e8),
    "loads": ("l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 5e6),
    "load_sectors": ("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 2e7),
    "load_use": ("smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", 100),
    "store_sectors": ("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", 1e7),
    "local_loads": ("l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", 0),
    "local_stores": ("l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", 0),
    "shared_loads": ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", 0),
    "shared_stores": ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", 0),
    "conflicts": ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 0),
    "adds": ("smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 1e8),
    "multiplies": ("smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 0),
    "fmas": ("smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 4e8),
}

STRIDED = {"memory": 90, "dram": 90, "issue": 10, "load_sectors": 1.6e8, "load_use": 12.5}

SOURCE = r"// <b>a&b\nint i = threadIdx.x;\nfloat x = in[8 * i];\nout[i] = x * x;\n"


def kernel(name: str, start_ms: int = 0, shape: str = SHAPE, **changes: float) -> list[str]:
    """One launch of 1 ms."""
    lines = [f"kernel {name} {start_ms}ms {start_ms + 1}ms corr={start_ms + 1} {shape} measured=1"]
    for key, (metric, value) in METRICS.items():
        unit = "%" if "pct" in metric else "count"
        lines.append(f"metric {metric} {changes.pop(key, value)} unit={unit}")
    assert not changes, changes
    return lines


def code(text: str = SOURCE, lineinfo: bool = True) -> list[str]:
    """Samples for the last kernel: 5% on line 2, 80% on line 3, and 15% on line 4."""
    instructions = [
        ("S2R R0, SR_TID.X", 2, "stall:selected=50"),
        ("LDG.E R2, [R2.64]", 3, "stall:lg_throttle=200"),
        ("MOV R3, R2", 3, "stall:long_scoreboard=600"),
        ("FMUL R4, R3, R3", 4, "stall:wait=150"),
        ("EXIT", 4, ""),
    ]
    return [f"file /src/square.cu text={shlex.quote(text)}"] + [
        f"instruction {16 * i} '{sass}' line={line * lineinfo} {samples}"
        for i, (sass, line, samples) in enumerate(instructions)
    ]


def trace(*parts: list[str]) -> str:
    return "\n".join([DEVICE, *(line for part in parts for line in part)])
