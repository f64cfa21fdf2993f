/* Exact statistics for any filter. Whole subtrees are answered from their stored summaries, and
 * only the chunks at a window's edges are decoded.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"
#include "store/tally.h"

/* Returns one tally per site, indexed by site id: wpl_trace_get_n_sites() + 1 of them. Free with
 * g_free(). Returns NULL only if `cancellable` (nullable) was cancelled. */
WplTally *wpl_stats_by_site (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable);

typedef struct {
  int64_t start_ns; /* of the first kernel, copy or memset; 0 if there is none */
  int64_t end_ns;   /* of the last */
  int64_t busy_ns;  /* their union */
} WplGpuTime;

/* The time in which a device worked, clipped to [start_ns, end_ns). For device 0, the time in which
 * any device did: with several, that takes a scan of their busy tracks. */
WplGpuTime wpl_stats_gpu_time (WplTrace *trace, WplId device, int64_t start_ns, int64_t end_ns);
