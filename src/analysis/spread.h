/* How the durations of a set of events, such as one kernel's launches, are spread: exact
 * percentiles, a histogram and the outliers.
 *
 * One scan counts each distinct duration. N distinct durations add up to at least N²/2 ns, so an
 * hour of one kernel has under three million, however many launches it holds.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"
#include "store/tally.h"

#define WPL_SPREAD_MAX_BINS 32
#define WPL_SPREAD_MAX_SLOWEST 10

typedef struct WplSpread WplSpread;

typedef struct {
  int64_t min_ns; /* the bin covers durations from min_ns to max_ns, inclusive */
  int64_t max_ns;
  int64_t count;
  int64_t n_outliers;
  int64_t slowest_ns; /* where to find its slowest event: see wpl_spread_find_slowest() */
  int64_t slowest_start_ns;
} WplBin;

typedef struct {
  WplBin bins[WPL_SPREAD_MAX_BINS];
  uint32_t n_bins;
  gboolean logarithmic; /* bins are equal in ratio rather than in width */
} WplHistogram;

/* Scans the events that match the filter. Returns NULL only if cancelled. Any thread may use the
 * result. */
WplSpread *wpl_spread_new (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable);

/* The same for those events that `keep` accepts. It sees each one once, in any order. */
typedef gboolean (*WplEventFunc) (const WplEvent *event, gpointer user_data);
WplSpread *wpl_spread_new_where (WplTrace *trace, const WplFilter *filter, WplEventFunc keep,
                                 gpointer user_data, GCancellable *cancellable);

/* The same for all events that have this site's kind and name, whatever their launch shape. */
WplSpread *wpl_spread_new_for_name (WplTrace *trace, WplId site, GCancellable *cancellable);

WplSpread *wpl_spread_ref (WplSpread *spread);
void wpl_spread_unref (WplSpread *spread);

const WplTally *wpl_spread_get_tally (const WplSpread *spread);
const WplHistogram *wpl_spread_get_histogram (const WplSpread *spread);

/* By nearest rank, so it is a duration that occurred; 0 without events. */
int64_t wpl_spread_get_percentile (const WplSpread *spread, uint32_t percent);

/* An outlier takes longer than both the upper quartile plus three interquartile ranges, and 1.5
 * times the median. Fewer than five events have none. */
int64_t wpl_spread_count_outliers (const WplSpread *spread);

/* The slowest events, slowest first; the outliers are the first of them. */
const WplEvent *wpl_spread_get_slowest (const WplSpread *spread, uint32_t *count);

/* Finds the slowest event of a bin. It decodes a chunk or two. */
gboolean wpl_spread_find_slowest (const WplSpread *spread, const WplBin *bin, WplEvent *event);

/* The index of the bin that holds this duration, or -1. */
int wpl_histogram_find_bin (const WplHistogram *histogram, int64_t duration_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSpread, wpl_spread_unref)
