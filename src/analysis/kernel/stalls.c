#include "analysis/kernel/stalls.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "store/measurements.h"

#define RATIO_PREFIX "smsp__average_warps_issue_stalled_"
#define RATIO_SUFFIX "_per_issue_active.ratio"
#define LEGACY_PREFIX "stall_"

/* Fewer than this are somebody's selection, whose shares would mislead. Kepler has 10. */
#define MIN_REASONS 8

#define STALL(name, id, group, ...) [WPL_STALL_##name] = {id, WPL_STALL_GROUP_##group, __VA_ARGS__}

static const WplStallInfo infos[WPL_N_STALLS] = {
    STALL (ISSUING, "selected", READY, N_ ("Issuing"),
           N_ ("The warp started an instruction. This is the useful part.")),
    STALL (NOT_SELECTED, "not_selected", READY, N_ ("Waiting its turn"),
           N_ ("The warp was ready, but another was chosen. There are warps enough.")),
    STALL (LONG_SCOREBOARD, "long_scoreboard", MEMORY, N_ ("Memory load"),
           N_ ("The warp needs data from global, local or texture memory that has not arrived."),
           N_ ("Start several independent loads before using any, load wider types such as "
               "float4, and keep data that is used again in shared memory.")),
    STALL (LG_THROTTLE, "lg_throttle", MEMORY, N_ ("Memory queue full"),
           N_ ("Too many global or local accesses are under way for another to start."),
           N_ ("Make fewer and wider accesses, and have neighbouring threads use neighbouring "
               "addresses.")),
    STALL (TEX_THROTTLE, "tex_throttle", MEMORY, N_ ("Texture queue full"),
           N_ ("The queue for texture and surface accesses is full. On some GPUs, FP64 uses it."),
           N_ ("Make fewer and wider texture fetches, and check for unintended doubles.")),
    STALL (DRAIN, "drain", MEMORY, N_ ("Finishing stores"),
           N_ ("The warp has ended, and waits for its stores to be written."),
           N_ ("Coalesce the last stores, or give each thread more work.")),
    STALL (CONSTANT_MISS, "imc_miss", MEMORY, N_ ("Constant cache miss"),
           N_ ("A kernel argument or a constant was not in the cache, as at every kernel’s start."),
           N_ ("Give each launch more work, and have all threads of a warp read the same "
               "constant.")),
    STALL (SHORT_SCOREBOARD, "short_scoreboard", SHARED, N_ ("On-chip load"),
           N_ ("The warp needs a value from shared memory, a constant, threadIdx or a special "
               "function."),
           N_ ("Remove bank conflicts, and keep values that are used again in registers.")),
    STALL (MIO_THROTTLE, "mio_throttle", SHARED, N_ ("On-chip queue full"),
           N_ ("The queue that loads, stores, shared memory and special functions go through is "
               "full."),
           N_ ("Remove bank conflicts, and make fewer and wider accesses, above all to shared "
               "memory.")),
    STALL (WAIT, "wait", ARITHMETIC, N_ ("Previous result"),
           N_ ("The warp needs the result of an instruction that takes a few cycles."),
           N_ ("Give each thread independent chains of work, such as several accumulators, or "
               "raise the occupancy.")),
    STALL (EXECUTION_DEPENDENCY, "execution_dependency", ARITHMETIC, N_ ("Earlier instruction"),
           N_ ("The warp needs the result of arithmetic, or of a load from shared memory."),
           N_ ("Give each thread independent chains of work, such as several accumulators, or "
               "raise the occupancy.")),
    STALL (MATH_THROTTLE, "math_pipe_throttle", ARITHMETIC, N_ ("Pipe busy"),
           N_ ("The unit that the next instruction needs is taken by other warps."),
           N_ ("Move work off the busiest pipe, for example from double to float.")),
    STALL (TENSOR, "gmma", ARITHMETIC, N_ ("Tensor core result"),
           N_ ("The warp waits for its group’s matrix multiplication."),
           N_ ("Overlap the multiplication with the loads for the next one.")),
    STALL (DISPATCH, "dispatch_stall", ARITHMETIC, N_ ("Dispatch conflict"),
           N_ ("The instruction was held back, mostly by a conflict in the register file.")),
    STALL (BARRIER, "barrier", SYNC, N_ ("Barrier"),
           N_ ("The warp waits at __syncthreads() for the others of its block."),
           N_ ("Spread the work evenly over a block’s warps, or use smaller blocks, so that others "
               "run meanwhile.")),
    STALL (MEMBAR, "membar", SYNC, N_ ("Memory fence"),
           N_ ("The warp waits at a fence, such as __threadfence(), for its writes to be seen."),
           N_ ("Use fewer fences, or ones of narrower scope.")),
    STALL (SLEEPING, "sleeping", SYNC, N_ ("Sleeping"),
           N_ ("All the warp’s threads sleep, or are blocked."),
           N_ ("Shorten calls to __nanosleep(), or the wait that they are in.")),
    STALL (BRANCH, "branch_resolving", OTHER, N_ ("Branch"),
           N_ ("The warp waits to learn where a branch leads."),
           N_ ("Unroll short loops, and move conditions out of them.")),
    STALL (NO_INSTRUCTION, "no_instruction", OTHER, N_ ("Instruction fetch"),
           N_ ("The next instruction is not in the cache, as after a jump or in a short kernel."),
           N_ ("Unroll and inline less, so that the hot loop fits the instruction cache.")),
    STALL (OTHER, "misc", OTHER, N_ ("Other"), N_ ("The hardware does not say why.")),
};

static const struct {
  const char *name;
  WplStall stall;
} aliases[] = {
    {"none", WPL_STALL_ISSUING},
    {"memory_dependency", WPL_STALL_LONG_SCOREBOARD},
    {"memory_throttle", WPL_STALL_LG_THROTTLE},
    {"texture", WPL_STALL_TEX_THROTTLE},
    {"constant_memory_dependency", WPL_STALL_CONSTANT_MISS},
    {"exec_dependency", WPL_STALL_EXECUTION_DEPENDENCY},
    {"pipe_busy", WPL_STALL_MATH_THROTTLE},
    {"warpgroup_arrive", WPL_STALL_TENSOR},
    {"synchronization", WPL_STALL_BARRIER},
    {"sync", WPL_STALL_BARRIER},
    {"no_instructions", WPL_STALL_NO_INSTRUCTION},
    {"instruction_fetch", WPL_STALL_NO_INSTRUCTION},
    {"inst_fetch", WPL_STALL_NO_INSTRUCTION},
};

const WplStallInfo *
wpl_stall_get_info (WplStall stall)
{
  return &infos[stall];
}

const char *
wpl_stall_group_get_label (WplStallGroup group)
{
  static const char *const labels[] = {N_ ("Ready"),      N_ ("Memory"),          N_ ("On-chip"),
                                       N_ ("Arithmetic"), N_ ("Synchronisation"), N_ ("Other")};

  return _ (labels[group]);
}

WplStall
wpl_stall_find (const char *reason)
{
  for (WplStall stall = 0; stall < WPL_N_STALLS; stall++)
    if (g_str_equal (reason, infos[stall].id))
      return stall;
  for (size_t i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_str_equal (reason, aliases[i].name))
      return aliases[i].stall;
  return WPL_STALL_OTHER;
}

static gboolean
read_named (const GArray *metrics, const char *prefix, const char *suffix,
            double shares[WPL_N_STALLS])
{
  size_t affixes = strlen (prefix) + strlen (suffix);
  guint n_reasons = 0;
  double total = 0;

  memset (shares, 0, WPL_N_STALLS * sizeof *shares);
  for (guint i = 0; i < metrics->len; i++) {
    const WplMetricValue *metric = &g_array_index (metrics, WplMetricValue, i);
    size_t length = strlen (metric->name);

    if (length > affixes && g_str_has_prefix (metric->name, prefix) &&
        g_str_has_suffix (metric->name, suffix) && metric->value >= 0) {
      g_autofree char *reason = g_strndup (metric->name + strlen (prefix), length - affixes);

      shares[wpl_stall_find (reason)] += metric->value;
      total += metric->value;
      n_reasons++;
    }
  }

  gboolean is_whole = n_reasons >= MIN_REASONS && total > 0 && isfinite (total);
  for (WplStall stall = 0; stall < WPL_N_STALLS; stall++)
    shares[stall] = is_whole ? shares[stall] / total : 0;
  return is_whole;
}

gboolean
wpl_stalls_read_metrics (const GArray *metrics, double shares[WPL_N_STALLS])
{
  return read_named (metrics, RATIO_PREFIX, RATIO_SUFFIX, shares) ||
         read_named (metrics, LEGACY_PREFIX, "", shares);
}

WplStall
wpl_stalls_find_worst (const double amounts[WPL_N_STALLS])
{
  WplStall worst = WPL_N_STALLS;

  for (WplStall stall = 0; stall < WPL_N_STALLS; stall++)
    if (infos[stall].group != WPL_STALL_GROUP_READY &&
        amounts[stall] > (worst == WPL_N_STALLS ? 0 : amounts[worst]))
      worst = stall;
  return worst;
}

double
wpl_stalls_add_group (const double amounts[WPL_N_STALLS], WplStallGroup group)
{
  double sum = 0;

  for (WplStall stall = 0; stall < WPL_N_STALLS; stall++)
    sum += infos[stall].group == group ? amounts[stall] : 0;
  return sum;
}
