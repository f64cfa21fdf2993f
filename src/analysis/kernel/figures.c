#include "analysis/kernel/figures.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Beyond this, a number from a damaged file would not fit an integer. */
#define MAX_INTEGER 9e18

#define FIGURE(name, key, type, ...) [WPL_FIGURE_##name] = {key, WPL_VALUE_##type, __VA_ARGS__}

static const WplFigureInfo infos[WPL_N_FIGURES] = {
    FIGURE (DURATION, "launch_duration_ns", DURATION, N_ ("Duration"),
            N_ ("On the timeline: of the chosen launch, or else the mean of this shape")),
    FIGURE (MEASURED_DURATION, "measured_duration_ns", DURATION, N_ ("Duration while measured"),
            N_ ("A measured launch runs alone, so it may differ from those on the timeline")),
    FIGURE (CLOCK, "clock_hz", COUNT, N_ ("SM clock (Hz)")),
    FIGURE (BLOCKS, "blocks", COUNT, N_ ("Blocks")),
    FIGURE (THREADS, "threads_per_block", COUNT, N_ ("Threads per block")),
    FIGURE (REGISTERS, "registers", COUNT, N_ ("Registers per thread")),
    FIGURE (SHARED_SIZE, "shared_bytes", BYTES, N_ ("Shared memory per block")),
    FIGURE (LOCAL_SIZE, "local_bytes", BYTES, N_ ("Local memory per thread"),
            N_ ("The thread’s stack: spilled registers, and arrays that are indexed at run time")),
    FIGURE (BLOCKS_PER_SM, "blocks_per_sm", COUNT, N_ ("Blocks per SM"),
            N_ ("How many blocks one multiprocessor (SM) can hold at once")),
    FIGURE (THEORETICAL_OCCUPANCY, "theoretical_occupancy", PERCENT, N_ ("Theoretical occupancy"),
            N_ ("The share of an SM’s warp slots that this launch shape can fill. Computed, not "
                "measured.")),
    FIGURE (ACHIEVED_OCCUPANCY, "achieved_occupancy", PERCENT, N_ ("Achieved occupancy"),
            N_ ("The share of warp slots that were filled, on average, while an SM had work")),
    FIGURE (WAVES, "waves", NUMBER, N_ ("Waves"), N_ ("How many times the grid fills the GPU")),
    FIGURE (TAIL, "tail_share", PERCENT, N_ ("Slots left empty"),
            N_ ("The share of block slots, over all waves, that the last wave leaves empty. "
                "Computed as if all blocks took equally long.")),
    FIGURE (SM_ACTIVE, "sm_active", PERCENT, N_ ("SMs with work"),
            N_ ("The share of the launch’s time in which the average SM had a warp")),

    FIGURE (COMPUTE, "compute_throughput", PERCENT, N_ ("Compute"),
            N_ ("The busiest unit of the SMs, as a share of its peak")),
    FIGURE (MEMORY, "memory_throughput", PERCENT, N_ ("Memory"),
            N_ ("The busiest unit on the way to device memory, as a share of its peak")),

    FIGURE (ISSUE, "issue_use", PERCENT, N_ ("Instruction issue"),
            N_ ("The share of cycles in which a scheduler started an instruction")),
    FIGURE (PIPE_FP32, "fp32_pipe_use", PERCENT, N_ ("FP32 pipe"),
            N_ ("Single-precision arithmetic, and integer multiplication")),
    FIGURE (PIPE_ALU, "alu_pipe_use", PERCENT, N_ ("Integer and logic pipe"),
            N_ ("Most integer arithmetic, comparisons and bit operations")),
    FIGURE (PIPE_FP64, "fp64_pipe_use", PERCENT, N_ ("FP64 pipe"),
            N_ ("Double-precision arithmetic")),
    FIGURE (PIPE_TENSOR, "tensor_pipe_use", PERCENT, N_ ("Tensor cores"),
            N_ ("Matrix multiply-and-add instructions. Compilers also load constants through this "
                "pipe.")),
    FIGURE (PIPE_SPECIAL, "special_pipe_use", PERCENT, N_ ("Special functions"),
            N_ ("Sine, exponential, square root, reciprocal, and conversions")),
    FIGURE (PIPE_LOAD_STORE, "load_store_pipe_use", PERCENT, N_ ("Load and store pipe"),
            N_ ("Instructions for global, local and shared memory")),
    FIGURE (PIPE_TEXTURE, "texture_pipe_use", PERCENT, N_ ("Texture pipe")),
    FIGURE (PIPE_CONTROL, "control_pipe_use", PERCENT, N_ ("Control flow pipe")),
    FIGURE (INSTRUCTIONS, "instructions_executed", COUNT, N_ ("Instructions"),
            N_ ("Counted once for each warp that executed them")),
    FIGURE (ACTIVE_THREADS, "active_threads", PERCENT, N_ ("Threads active"),
            N_ ("Of a warp’s 32 threads, those that were on the path of the average instruction")),
    FIGURE (WORKING_THREADS, "working_threads", PERCENT, N_ ("Threads doing work"),
            N_ ("The same, without the threads that a predicate switched off")),
    FIGURE (DIVERGED_BRANCHES, "diverged_branches", PERCENT, N_ ("Branches that diverged"),
            N_ ("The share of branches at which a warp’s threads went different ways")),

    FIGURE (FP16_OPS, "fp16_operations", COUNT, N_ ("FP16 operations")),
    FIGURE (FP32_OPS, "fp32_operations", COUNT, N_ ("FP32 operations"),
            N_ ("A fused multiply-add counts as two")),
    FIGURE (FP64_OPS, "fp64_operations", COUNT, N_ ("FP64 operations")),
    FIGURE (TENSOR_OPS, "tensor_operations", COUNT, N_ ("Tensor operations")),
    FIGURE (INTENSITY, "operations_per_byte", NUMBER, N_ ("Operations per byte"),
            N_ ("Floating-point and tensor operations for each byte to or from device memory")),

    FIGURE (L1_USE, "l1_use", PERCENT, N_ ("L1 cache"),
            N_ ("Each SM’s own cache. On current GPUs, shared memory is a part of it.")),
    FIGURE (SHARED_USE, "shared_use", PERCENT, N_ ("Shared memory")),
    FIGURE (L2_USE, "l2_use", PERCENT, N_ ("L2 cache"), N_ ("The cache that all SMs share")),
    FIGURE (DRAM_USE, "dram_use", PERCENT, N_ ("Device memory")),
    FIGURE (HOST_LINK_USE, "host_link_use", PERCENT, N_ ("Link to the host")),
    FIGURE (L1_HITS, "l1_hit_rate", PERCENT, N_ ("L1 hit rate")),
    FIGURE (L2_HITS, "l2_hit_rate", PERCENT, N_ ("L2 hit rate")),
    FIGURE (GLOBAL_READ, "global_read_bytes", BYTES, N_ ("Global loads")),
    FIGURE (GLOBAL_WRITTEN, "global_written_bytes", BYTES, N_ ("Global stores")),
    FIGURE (LOCAL_READ, "local_read_bytes", BYTES, N_ ("Local loads")),
    FIGURE (LOCAL_WRITTEN, "local_written_bytes", BYTES, N_ ("Local stores")),
    FIGURE (SHARED_LOADS, "shared_load_passes", COUNT, N_ ("Shared load passes"),
            N_ ("A warp’s access takes one pass, and one more for each bank conflict")),
    FIGURE (SHARED_STORES, "shared_store_passes", COUNT, N_ ("Shared store passes")),
    FIGURE (L2_READ, "l2_read_bytes", BYTES, N_ ("Read from L2")),
    FIGURE (L2_WRITTEN, "l2_written_bytes", BYTES, N_ ("Written to L2")),
    FIGURE (DRAM_READ, "dram_read_bytes", BYTES, N_ ("Read from device memory")),
    FIGURE (DRAM_WRITTEN, "dram_written_bytes", BYTES, N_ ("Written to device memory")),
    FIGURE (DRAM_RATE, "dram_bytes_per_s", RATE, N_ ("Device memory traffic")),

    FIGURE (LOAD_REQUESTS, "global_load_requests", COUNT, N_ ("Load requests")),
    FIGURE (STORE_REQUESTS, "global_store_requests", COUNT, N_ ("Store requests")),
    FIGURE (LOAD_EFFICIENCY, "load_efficiency", PERCENT, N_ ("Loaded bytes used"),
            N_ ("Memory moves in sectors of 32 bytes. This is the share that threads asked for.")),
    FIGURE (STORE_EFFICIENCY, "store_efficiency", PERCENT, N_ ("Stored bytes used"),
            N_ ("Memory moves in sectors of 32 bytes. This is the share that threads asked for.")),
    FIGURE (SECTORS_PER_LOAD, "sectors_per_load", NUMBER, N_ ("Sectors per load"),
            N_ ("A warp that reads 32 neighbouring floats needs 4, and a scattered one 32")),
    FIGURE (SECTORS_PER_STORE, "sectors_per_store", NUMBER, N_ ("Sectors per store"),
            N_ ("A warp that writes 32 neighbouring floats needs 4, and a scattered one 32")),
    FIGURE (BANK_CONFLICTS, "bank_conflicts", COUNT, N_ ("Bank conflicts")),
    FIGURE (CONFLICT_SHARE, "bank_conflict_share", PERCENT, N_ ("Passes due to conflicts"),
            N_ ("Threads of a warp that want different words of one bank are served in turn")),
    FIGURE (LOCAL_SHARE, "local_share", PERCENT, N_ ("Local share of traffic"),
            N_ ("The share of global and local memory traffic that is local")),
};

const WplFigureInfo *
wpl_figure_get_info (WplFigure figure)
{
  return &infos[figure];
}

void
wpl_figures_init (WplFigures *figures)
{
  for (WplFigure figure = 0; figure < WPL_N_FIGURES; figure++) {
    figures->of[figure] = NAN;
    figures->is_coarse[figure] = FALSE;
  }
}

WplValue
wpl_figures_get_value (const WplFigures *figures, WplFigure figure)
{
  double number = figures->of[figure];
  WplValueType type = infos[figure].type;

  if (!(fabs (number) < MAX_INTEGER))
    return wpl_value_none ();
  if (type == WPL_VALUE_RATE || type == WPL_VALUE_PERCENT || type == WPL_VALUE_NUMBER)
    return (WplValue){type, .number = number};
  return (WplValue){type, .integer = llround (number)};
}

char *
wpl_figures_format (const WplFigures *figures, WplFigure figure)
{
  WplValue value = wpl_figures_get_value (figures, figure);

  if (value.type == WPL_VALUE_NONE)
    return NULL;
  if (figures->is_coarse[figure] && value.number < 0.01)
    return g_strdup ("<1%");
  if (figures->is_coarse[figure])
    return g_strdup_printf (_ ("about %.0f%%"), 100 * value.number);
  return wpl_value_format (value, NULL);
}

WplFigure
wpl_figures_find_largest (const WplFigures *figures, WplFigure first, WplFigure last)
{
  WplFigure largest = WPL_FIGURE_NONE;

  for (WplFigure figure = first; figure <= last; figure++)
    if (!isnan (figures->of[figure]) && !(figures->of[figure] <= figures->of[largest]))
      largest = figure;
  return largest;
}
