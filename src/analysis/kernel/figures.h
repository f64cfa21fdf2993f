/* The quantities that the kernel page reasons with. Each has one meaning and one unit, whether it
 * came from Perfworks' metrics, from nvprof's or from the launch shape. One that the trace cannot
 * give is NAN, so every comparison with it is false.
 */
#pragma once

#include "base/value.h"
#include "store/measurements.h"

typedef enum {
  WPL_FIGURE_NONE,

  WPL_FIGURE_DURATION, /* on the timeline */
  WPL_FIGURE_MEASURED_DURATION,
  WPL_FIGURE_CLOCK,
  WPL_FIGURE_BLOCKS,
  WPL_FIGURE_THREADS,
  WPL_FIGURE_REGISTERS,
  WPL_FIGURE_SHARED_SIZE,
  WPL_FIGURE_LOCAL_SIZE,
  WPL_FIGURE_BLOCKS_PER_SM,
  WPL_FIGURE_THEORETICAL_OCCUPANCY,
  WPL_FIGURE_ACHIEVED_OCCUPANCY,
  WPL_FIGURE_WAVES,
  WPL_FIGURE_TAIL,
  WPL_FIGURE_SM_ACTIVE,

  WPL_FIGURE_COMPUTE,
  WPL_FIGURE_MEMORY,

  WPL_FIGURE_ISSUE,
  WPL_FIGURE_PIPE_FP32,
  WPL_FIGURE_PIPE_ALU,
  WPL_FIGURE_PIPE_FP64,
  WPL_FIGURE_PIPE_TENSOR,
  WPL_FIGURE_PIPE_SPECIAL,
  WPL_FIGURE_PIPE_LOAD_STORE,
  WPL_FIGURE_PIPE_TEXTURE,
  WPL_FIGURE_PIPE_CONTROL,
  WPL_FIGURE_INSTRUCTIONS,
  WPL_FIGURE_ACTIVE_THREADS,
  WPL_FIGURE_WORKING_THREADS,
  WPL_FIGURE_DIVERGED_BRANCHES,

  WPL_FIGURE_FP16_OPS,
  WPL_FIGURE_FP32_OPS,
  WPL_FIGURE_FP64_OPS,
  WPL_FIGURE_TENSOR_OPS,
  WPL_FIGURE_INTENSITY,

  WPL_FIGURE_L1_USE,
  WPL_FIGURE_SHARED_USE,
  WPL_FIGURE_L2_USE,
  WPL_FIGURE_DRAM_USE,
  WPL_FIGURE_HOST_LINK_USE,
  WPL_FIGURE_L1_HITS,
  WPL_FIGURE_L2_HITS,
  WPL_FIGURE_GLOBAL_READ,
  WPL_FIGURE_GLOBAL_WRITTEN,
  WPL_FIGURE_LOCAL_READ,
  WPL_FIGURE_LOCAL_WRITTEN,
  WPL_FIGURE_SHARED_LOADS,
  WPL_FIGURE_SHARED_STORES,
  WPL_FIGURE_L2_READ,
  WPL_FIGURE_L2_WRITTEN,
  WPL_FIGURE_DRAM_READ,
  WPL_FIGURE_DRAM_WRITTEN,
  WPL_FIGURE_DRAM_RATE,

  WPL_FIGURE_LOAD_REQUESTS,
  WPL_FIGURE_STORE_REQUESTS,
  WPL_FIGURE_LOAD_EFFICIENCY,
  WPL_FIGURE_STORE_EFFICIENCY,
  WPL_FIGURE_SECTORS_PER_LOAD,
  WPL_FIGURE_SECTORS_PER_STORE,
  WPL_FIGURE_BANK_CONFLICTS,
  WPL_FIGURE_CONFLICT_SHARE,
  WPL_FIGURE_LOCAL_SHARE,
  WPL_N_FIGURES
} WplFigure;

typedef struct {
  const char *key; /* for scripts */
  WplValueType type;
  const char *label; /* pass to _(), like the next */
  const char *hint;
} WplFigureInfo;

typedef struct {
  double of[WPL_N_FIGURES]; /* percentages are fractions */
  /* The middle of one of nvprof's ten levels, so good only to within 5 points. */
  gboolean is_coarse[WPL_N_FIGURES];
} WplFigures;

const WplFigureInfo *wpl_figure_get_info (WplFigure figure);

void wpl_figures_init (WplFigures *figures);
WplValue wpl_figures_get_value (const WplFigures *figures, WplFigure figure);

/* "62.5%", "about 55%", or NULL if it is unknown. */
char *wpl_figures_format (const WplFigures *figures, WplFigure figure);

/* The largest known of the figures from `first` to `last`, or WPL_FIGURE_NONE. */
WplFigure wpl_figures_find_largest (const WplFigures *figures, WplFigure first, WplFigure last);

/* Fill them in this order. `metrics` holds WplMetricValue, one for each name. */
void wpl_figures_read_shape (WplFigures *figures, const WplDevice *device, const WplSite *site);
void wpl_figures_read_metrics (WplFigures *figures, const GArray *metrics);
void wpl_figures_derive (WplFigures *figures, const WplDevice *device);

/* NAN if the metric is not among them. */
double wpl_metrics_find_value (const GArray *metrics, const char *name);
