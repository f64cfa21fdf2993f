/* Where each figure comes from. */
#include "analysis/kernel/figures.h"

#include <math.h>

#include "metrics/occupancy.h"

#define SECTOR_BYTES 32
#define PERCENT 0.01
#define PER_THREAD (1.0 / WPL_WARP_SIZE)

/* In place of a scale: nvprof's utilisation, from 0 to 10. */
#define LEVEL 0

#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define ACTIVE ".avg.pct_of_peak_sustained_active"
#define SECTORS(space) "l1tex__t_sectors_pipe_lsu_mem_" space ".sum"
#define OP(name) "smsp__sass_thread_inst_executed_op_" name "_pred_on.sum"
#define OPS(p) OP (p "add") " " OP (p "mul") " " OP (p "fma") " " OP (p "fma")
#define FLOPS(p) \
  "flop_count_" p "_add flop_count_" p "_mul flop_count_" p "_fma flop_count_" p "_fma"
#define TENSOR(type) "?sm__ops_path_tensor_src_" type ".sum "

/* The sum of the named metrics, times the scale. All must be there, except those that start with
 * "?". The first recipe that works gives the figure. */
static const struct {
  WplFigure figure;
  double scale;
  const char *names;
} recipes[] = {
    {WPL_FIGURE_MEASURED_DURATION, 1, "gpu__time_duration.sum"},
    {WPL_FIGURE_CLOCK, 1, "sm__cycles_elapsed.avg.per_second"},
    {WPL_FIGURE_ACHIEVED_OCCUPANCY, PERCENT, "sm__warps_active" ACTIVE},
    {WPL_FIGURE_ACHIEVED_OCCUPANCY, 1, "achieved_occupancy"},
    {WPL_FIGURE_SM_ACTIVE, PERCENT, "sm__cycles_active" ELAPSED},
    {WPL_FIGURE_SM_ACTIVE, PERCENT, "sm_efficiency"},
    {WPL_FIGURE_SM_ACTIVE, PERCENT, "sm_efficiency_instance"},
    {WPL_FIGURE_COMPUTE, PERCENT, "sm__throughput" ELAPSED},
    {WPL_FIGURE_MEMORY, PERCENT, "gpu__compute_memory_throughput" ELAPSED},

    {WPL_FIGURE_ISSUE, PERCENT, "smsp__issue_active" ACTIVE},
    {WPL_FIGURE_ISSUE, PERCENT, "issue_slot_utilization"},
    {WPL_FIGURE_PIPE_FP32, PERCENT, "sm__pipe_fma_cycles_active" ACTIVE},
    {WPL_FIGURE_PIPE_FP32, LEVEL, "single_precision_fu_utilization"},
    {WPL_FIGURE_PIPE_ALU, PERCENT, "sm__pipe_alu_cycles_active" ACTIVE},
    {WPL_FIGURE_PIPE_ALU, LEVEL, "alu_fu_utilization"},
    {WPL_FIGURE_PIPE_FP64, PERCENT, "sm__pipe_fp64_cycles_active" ACTIVE},
    {WPL_FIGURE_PIPE_FP64, LEVEL, "double_precision_fu_utilization"},
    {WPL_FIGURE_PIPE_TENSOR, PERCENT, "sm__pipe_tensor_cycles_active" ACTIVE},
    {WPL_FIGURE_PIPE_TENSOR, LEVEL, "tensor_precision_fu_utilization"},
    {WPL_FIGURE_PIPE_SPECIAL, PERCENT, "sm__inst_executed_pipe_xu" ACTIVE},
    {WPL_FIGURE_PIPE_SPECIAL, LEVEL, "special_fu_utilization"},
    {WPL_FIGURE_PIPE_LOAD_STORE, PERCENT, "sm__inst_executed_pipe_lsu" ACTIVE},
    {WPL_FIGURE_PIPE_LOAD_STORE, LEVEL, "ldst_fu_utilization"},
    {WPL_FIGURE_PIPE_TEXTURE, PERCENT, "sm__inst_executed_pipe_tex" ACTIVE},
    {WPL_FIGURE_PIPE_TEXTURE, LEVEL, "tex_fu_utilization"},
    {WPL_FIGURE_PIPE_CONTROL, LEVEL, "cf_fu_utilization"},
    {WPL_FIGURE_INSTRUCTIONS, 1, "smsp__inst_executed.sum"},
    {WPL_FIGURE_INSTRUCTIONS, 1, "inst_executed"},
    {WPL_FIGURE_ACTIVE_THREADS, PER_THREAD, "smsp__thread_inst_executed_per_inst_executed.ratio"},
    {WPL_FIGURE_ACTIVE_THREADS, PERCENT, "warp_execution_efficiency"},
    {WPL_FIGURE_WORKING_THREADS, PER_THREAD,
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"},
    {WPL_FIGURE_WORKING_THREADS, PERCENT, "warp_nonpred_execution_efficiency"},

    {WPL_FIGURE_FP16_OPS, 1, OPS ("h")},
    {WPL_FIGURE_FP16_OPS, 1, FLOPS ("hp")},
    {WPL_FIGURE_FP16_OPS, 1, "flop_count_hp"},
    {WPL_FIGURE_FP32_OPS, 1, OPS ("f")},
    {WPL_FIGURE_FP32_OPS, 1, FLOPS ("sp")},
    {WPL_FIGURE_FP32_OPS, 1, "flop_count_sp"},
    {WPL_FIGURE_FP64_OPS, 1, OPS ("d")},
    {WPL_FIGURE_FP64_OPS, 1, FLOPS ("dp")},
    {WPL_FIGURE_FP64_OPS, 1, "flop_count_dp"},
    {WPL_FIGURE_TENSOR_OPS, 1,
     TENSOR ("fp16") TENSOR ("bf16") TENSOR ("tf32") TENSOR ("fp64") TENSOR ("int8")
         TENSOR ("fp8")},

    {WPL_FIGURE_L1_USE, PERCENT, "l1tex__throughput" ELAPSED},
    {WPL_FIGURE_L1_USE, LEVEL, "l1_shared_utilization"},
    {WPL_FIGURE_L1_USE, LEVEL, "tex_utilization"},
    {WPL_FIGURE_SHARED_USE, LEVEL, "shared_utilization"},
    {WPL_FIGURE_L2_USE, PERCENT, "lts__throughput" ELAPSED},
    {WPL_FIGURE_L2_USE, LEVEL, "l2_utilization"},
    {WPL_FIGURE_DRAM_USE, PERCENT, "gpu__dram_throughput" ELAPSED},
    {WPL_FIGURE_DRAM_USE, PERCENT, "dram__throughput" ELAPSED},
    {WPL_FIGURE_DRAM_USE, LEVEL, "dram_utilization"},
    {WPL_FIGURE_HOST_LINK_USE, LEVEL, "sysmem_utilization"},
    {WPL_FIGURE_L1_HITS, PERCENT, "l1tex__t_sector_hit_rate.pct"},
    {WPL_FIGURE_L1_HITS, PERCENT, "tex_cache_hit_rate"},
    {WPL_FIGURE_L2_HITS, PERCENT, "lts__t_sector_hit_rate.pct"},
    {WPL_FIGURE_L2_HITS, PERCENT, "l2_tex_hit_rate"},
    {WPL_FIGURE_GLOBAL_READ, SECTOR_BYTES, SECTORS ("global_op_ld")},
    {WPL_FIGURE_GLOBAL_WRITTEN, SECTOR_BYTES, SECTORS ("global_op_st")},
    {WPL_FIGURE_LOCAL_READ, SECTOR_BYTES, SECTORS ("local_op_ld")},
    {WPL_FIGURE_LOCAL_WRITTEN, SECTOR_BYTES, SECTORS ("local_op_st")},
    {WPL_FIGURE_SHARED_LOADS, 1, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
    {WPL_FIGURE_SHARED_LOADS, 1, "shared_load_transactions"},
    {WPL_FIGURE_SHARED_STORES, 1, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum"},
    {WPL_FIGURE_SHARED_STORES, 1, "shared_store_transactions"},
    {WPL_FIGURE_L2_READ, SECTOR_BYTES, "lts__t_sectors_srcunit_tex_op_read.sum"},
    {WPL_FIGURE_L2_READ, SECTOR_BYTES, "?l2_tex_read_transactions ?l2_l1_read_transactions"},
    {WPL_FIGURE_L2_WRITTEN, SECTOR_BYTES, "lts__t_sectors_srcunit_tex_op_write.sum"},
    {WPL_FIGURE_L2_WRITTEN, SECTOR_BYTES, "?l2_tex_write_transactions ?l2_l1_write_transactions"},
    {WPL_FIGURE_DRAM_READ, 1, "dram__bytes_read.sum"},
    {WPL_FIGURE_DRAM_READ, 1, "dram__bytes_op_read.sum"},
    {WPL_FIGURE_DRAM_READ, 1, "dram_read_bytes"},
    {WPL_FIGURE_DRAM_READ, SECTOR_BYTES, "dram_read_transactions"},
    {WPL_FIGURE_DRAM_WRITTEN, 1, "dram__bytes_write.sum"},
    {WPL_FIGURE_DRAM_WRITTEN, 1, "dram__bytes_op_write.sum"},
    {WPL_FIGURE_DRAM_WRITTEN, 1, "dram_write_bytes"},
    {WPL_FIGURE_DRAM_WRITTEN, SECTOR_BYTES, "dram_write_transactions"},

    {WPL_FIGURE_LOAD_REQUESTS, 1, "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    {WPL_FIGURE_LOAD_REQUESTS, 1, "inst_executed_global_loads"},
    {WPL_FIGURE_STORE_REQUESTS, 1, "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    {WPL_FIGURE_STORE_REQUESTS, 1, "inst_executed_global_stores"},
    {WPL_FIGURE_LOAD_EFFICIENCY, PERCENT,
     "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct"},
    {WPL_FIGURE_LOAD_EFFICIENCY, PERCENT, "gld_efficiency"},
    {WPL_FIGURE_STORE_EFFICIENCY, PERCENT,
     "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct"},
    {WPL_FIGURE_STORE_EFFICIENCY, PERCENT, "gst_efficiency"},
    {WPL_FIGURE_SECTORS_PER_LOAD, 1, "gld_transactions_per_request"},
    {WPL_FIGURE_SECTORS_PER_STORE, 1, "gst_transactions_per_request"},
    {WPL_FIGURE_BANK_CONFLICTS, 1,
     "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum "
     "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"},
    {WPL_FIGURE_BANK_CONFLICTS, 1, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"},
};

/* A transaction of nvprof's has another size in each generation, so bytes come from its rates. */
static const struct {
  WplFigure figure;
  const char *name;
} rates[] = {
    {WPL_FIGURE_GLOBAL_READ, "gld_throughput"},
    {WPL_FIGURE_GLOBAL_WRITTEN, "gst_throughput"},
    {WPL_FIGURE_LOCAL_READ, "local_load_throughput"},
    {WPL_FIGURE_LOCAL_WRITTEN, "local_store_throughput"},
    {WPL_FIGURE_DRAM_READ, "dram_read_throughput"},
    {WPL_FIGURE_DRAM_WRITTEN, "dram_write_throughput"},
};

double
wpl_metrics_find_value (const GArray *metrics, const char *name)
{
  for (guint i = 0; i < metrics->len; i++) {
    const WplMetricValue *metric = &g_array_index (metrics, WplMetricValue, i);

    if (g_str_equal (metric->name, name))
      return isfinite (metric->value) && metric->value >= 0 ? metric->value : NAN;
  }
  return NAN;
}

static double
add_up (const GArray *metrics, const char *names)
{
  g_auto (GStrv) words = g_strsplit (names, " ", -1);
  double sum = NAN;

  for (char **word = words; *word != NULL && **word != '\0'; word++) {
    gboolean is_optional = **word == '?';
    double value = wpl_metrics_find_value (metrics, *word + is_optional);

    if (!isnan (value))
      sum = fmax (sum, 0) + value;
    else if (!is_optional)
      return NAN;
  }
  return sum;
}

static void
supply (WplFigures *figures, WplFigure figure, double value)
{
  if (isnan (figures->of[figure]) && isfinite (value))
    figures->of[figure] = value;
}

void
wpl_figures_read_shape (WplFigures *figures, const WplDevice *device, const WplSite *site)
{
  double *of = figures->of;
  WplOccupancy occupancy;

  if (site->grid[0] != 0)
    of[WPL_FIGURE_BLOCKS] = (double) site->grid[0] * site->grid[1] * site->grid[2];
  if (site->block[0] != 0)
    of[WPL_FIGURE_THREADS] = (double) site->block[0] * site->block[1] * site->block[2];
  if (site->registers != 0) {
    of[WPL_FIGURE_REGISTERS] = site->registers;
    of[WPL_FIGURE_SHARED_SIZE] = (double) site->static_shared_bytes + site->dynamic_shared_bytes;
  }
  if (site->local_bytes != 0)
    of[WPL_FIGURE_LOCAL_SIZE] = site->local_bytes;
  if (!wpl_occupancy_for_launch (device, site, &occupancy))
    return;

  of[WPL_FIGURE_BLOCKS_PER_SM] = occupancy.blocks;
  of[WPL_FIGURE_THEORETICAL_OCCUPANCY] = wpl_occupancy_get_fraction (&occupancy);
  if (device->sm_count > 0 && of[WPL_FIGURE_BLOCKS] > 0) {
    of[WPL_FIGURE_WAVES] = of[WPL_FIGURE_BLOCKS] / occupancy.blocks / device->sm_count;
    of[WPL_FIGURE_TAIL] = 1 - of[WPL_FIGURE_WAVES] / ceil (of[WPL_FIGURE_WAVES]);
  }
}

void
wpl_figures_read_metrics (WplFigures *figures, const GArray *metrics)
{
  for (size_t i = 0; i < G_N_ELEMENTS (recipes); i++) {
    WplFigure figure = recipes[i].figure;
    double sum = add_up (metrics, recipes[i].names);

    if (recipes[i].scale != LEVEL) {
      supply (figures, figure, sum * recipes[i].scale);
    } else if (isnan (figures->of[figure]) && sum <= 10) {
      figures->of[figure] = fmax (sum - 0.5, 0) / 10;
      figures->is_coarse[figure] = sum > 0;
    }
  }
  for (size_t i = 0; i < G_N_ELEMENTS (rates); i++)
    supply (figures, rates[i].figure,
            wpl_metrics_find_value (metrics, rates[i].name) *
                figures->of[WPL_FIGURE_MEASURED_DURATION] / 1e9);
  supply (figures, WPL_FIGURE_DIVERGED_BRANCHES,
          1 - PERCENT * add_up (metrics, "smsp__sass_average_branch_targets_threads_uniform.pct"));
  supply (figures, WPL_FIGURE_DIVERGED_BRANCHES,
          1 - PERCENT * add_up (metrics, "branch_efficiency"));
  /* Both tools say that no branch was uniform where there was no branch. */
  if (figures->of[WPL_FIGURE_DIVERGED_BRANCHES] == 1)
    figures->of[WPL_FIGURE_DIVERGED_BRANCHES] = NAN;
  supply (figures, WPL_FIGURE_DRAM_RATE,
          add_up (metrics, "dram__bytes.sum") * 1e9 / figures->of[WPL_FIGURE_MEASURED_DURATION]);
}

static void
supply_largest (WplFigures *figures, WplFigure figure, WplFigure first, WplFigure last,
                double scale)
{
  WplFigure largest = wpl_figures_find_largest (figures, first, last);

  if (isnan (figures->of[figure]) && largest != WPL_FIGURE_NONE) {
    figures->of[figure] = figures->of[largest] * scale;
    figures->is_coarse[figure] = figures->is_coarse[largest];
  }
}

static void
derive_access (WplFigures *figures, WplFigure bytes, WplFigure requests, WplFigure sectors,
               WplFigure efficiency)
{
  supply (figures, sectors, figures->of[bytes] / SECTOR_BYTES / figures->of[requests]);
  /* Both tools give an efficiency of 0 where there was no access. */
  if (figures->of[efficiency] == 0)
    figures->of[efficiency] = NAN;
}

void
wpl_figures_derive (WplFigures *figures, const WplDevice *device)
{
  static const WplFigure parts[] = {WPL_FIGURE_CONFLICT_SHARE, WPL_FIGURE_L1_HITS,
                                    WPL_FIGURE_L2_HITS, WPL_FIGURE_SM_ACTIVE};
  double *of = figures->of;
  double seconds = of[WPL_FIGURE_MEASURED_DURATION] / 1e9;
  double local = of[WPL_FIGURE_LOCAL_READ] + of[WPL_FIGURE_LOCAL_WRITTEN];
  double passes = of[WPL_FIGURE_SHARED_LOADS] + of[WPL_FIGURE_SHARED_STORES];
  double operations = NAN;

  supply (figures, WPL_FIGURE_DRAM_RATE,
          (of[WPL_FIGURE_DRAM_READ] + of[WPL_FIGURE_DRAM_WRITTEN]) / seconds);
  supply (figures, WPL_FIGURE_DRAM_USE,
          of[WPL_FIGURE_DRAM_RATE] / (double) device->memory_bytes_per_s);
  /* An SM's shared memory serves one pass in each cycle. */
  supply (figures, WPL_FIGURE_SHARED_USE,
          passes / (seconds * of[WPL_FIGURE_CLOCK] * device->sm_count));
  supply (figures, WPL_FIGURE_CONFLICT_SHARE, of[WPL_FIGURE_BANK_CONFLICTS] / passes);
  /* A part and its whole may be counted in different passes, and so differ a little. */
  for (size_t i = 0; i < G_N_ELEMENTS (parts); i++)
    of[parts[i]] = of[parts[i]] > 1 ? 1 : of[parts[i]];
  supply (figures, WPL_FIGURE_LOCAL_SHARE,
          local / (local + of[WPL_FIGURE_GLOBAL_READ] + of[WPL_FIGURE_GLOBAL_WRITTEN]));
  derive_access (figures, WPL_FIGURE_GLOBAL_READ, WPL_FIGURE_LOAD_REQUESTS,
                 WPL_FIGURE_SECTORS_PER_LOAD, WPL_FIGURE_LOAD_EFFICIENCY);
  derive_access (figures, WPL_FIGURE_GLOBAL_WRITTEN, WPL_FIGURE_STORE_REQUESTS,
                 WPL_FIGURE_SECTORS_PER_STORE, WPL_FIGURE_STORE_EFFICIENCY);

  for (WplFigure figure = WPL_FIGURE_FP16_OPS; figure <= WPL_FIGURE_TENSOR_OPS; figure++)
    if (!isnan (of[figure]))
      operations = fmax (operations, 0) + of[figure];
  supply (figures, WPL_FIGURE_INTENSITY, operations / (of[WPL_FIGURE_DRAM_RATE] * seconds));

  /* Pipes are measured over the time in which their SM has work. Without the issue rate, or
   * without the caches, the busiest unit may be one that was not measured. */
  if (!isnan (of[WPL_FIGURE_ISSUE]))
    supply_largest (figures, WPL_FIGURE_COMPUTE, WPL_FIGURE_ISSUE, WPL_FIGURE_PIPE_CONTROL,
                    fmin (of[WPL_FIGURE_SM_ACTIVE], 1));
  if (!isnan (of[WPL_FIGURE_L1_USE] + of[WPL_FIGURE_L2_USE] + of[WPL_FIGURE_DRAM_USE]))
    supply_largest (figures, WPL_FIGURE_MEMORY, WPL_FIGURE_L1_USE, WPL_FIGURE_HOST_LINK_USE, 1);
}
