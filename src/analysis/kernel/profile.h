/* All that a trace has measured of one kernel in one launch shape, and what can be computed from
 * the shape alone. A profile never changes and keeps its trace alive, so any thread may hold it,
 * and it can be the baseline for a profile of another trace.
 */
#pragma once

#include "analysis/kernel/code.h"
#include "analysis/kernel/figures.h"

typedef struct {
  WplId site;
  WplId device;               /* 0 for that of its first launch */
  const WplEvent *launch;     /* nullable; it gives the site and the device */
  WplId measured;             /* a measured launch to use; 0 for the one that is most alike */
  gboolean with_sass;         /* may run nvdisasm, which can take seconds */
  const char *const *sources; /* nullable; paths of source files that the trace lacks */
} WplKernelQuery;

typedef struct {
  WplTrace *trace;
  WplId site; /* the shape that was measured, or else the one asked for */
  WplId device;
  const char *name;         /* the function's own */
  gboolean is_other_shape;  /* the shape that was asked for has no counters */
  gboolean is_graph_launch; /* the launch that was asked for is inside a CUDA graph */
  const char *obstacle;     /* a sentence on why the shape asked for cannot be measured; nullable */

  GArray *launches; /* of WplMeasuredLaunch: all of this kernel that have data of their own */
  WplId measured;   /* 0 without counters and samples */
  GArray *metrics;  /* of WplMetricValue, by name; the mean where there is one for each SM */
  int64_t n_passes; /* that they took; 0 unless Warpline collected them */
  WplFigures figures;
  gboolean has_stalls;
  double stalls[WPL_N_STALLS]; /* shares of warp time */
  WplKernelCode *code;         /* nullable */
  int64_t dropped_samples;
  GPtrArray *unused_sources; /* names of the query's `sources` in which the kernel has no lines */

  WplMeasurements *measurements;
} WplKernelProfile;

/* Reads the trace, so it belongs on a worker. Fails only on one of the query's `sources`. */
WplKernelProfile *wpl_kernel_profile_new (WplTrace *trace, const WplKernelQuery *query,
                                          GCancellable *cancellable, GError **error);
WplKernelProfile *wpl_kernel_profile_ref (WplKernelProfile *profile);
void wpl_kernel_profile_unref (WplKernelProfile *profile);

const WplSite *wpl_kernel_profile_get_site (const WplKernelProfile *profile);
const WplDevice *wpl_kernel_profile_get_device (const WplKernelProfile *profile);

/* Returns the sites (WplId) of the kernels that have counters or samples: one for each kernel, that
 * of its costliest shape, and the kernel that takes the most time first. With `all`, kernels
 * without any are listed too. */
GArray *wpl_kernel_profile_list_sites (WplTrace *trace, gboolean all);

/* The same as WplSiteGroup, with labels and total times. */
GArray *wpl_kernel_profile_list_groups (WplTrace *trace, gboolean all);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplKernelProfile, wpl_kernel_profile_unref)
