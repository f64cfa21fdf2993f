/* Tells a change in the durations of repeated events from noise.
 *
 * Each run's events are cut, in order, into the same number of batches, and a batch is compared
 * with the one at the same place in the other run. Launches of mixed sizes then cancel out, warm-up
 * or a stall spoils only one batch, and drift during a run shows as spread.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define WPL_SERIES_MAX_BATCHES 16

/* Set `count` and `n_batches`, which is at most `count`, then add that many durations. */
typedef struct {
  int64_t count;
  guint n_batches;
  int64_t n_added;
  double batch_ns[WPL_SERIES_MAX_BATCHES];
  double batch_count[WPL_SERIES_MAX_BATCHES];
} WplSeries;

void wpl_series_add (WplSeries *series, int64_t duration_ns);

/* What differs from one run to the next without showing in the spread of either: clocks, the
 * placement of memory, the load on the host. */
typedef struct {
  double share;
  double each_ns;
  gboolean is_steady; /* nothing but a real change holds such work up for long */
} WplNoiseFloor;

typedef struct {
  double ratio; /* of one event's time, after to before: by the median batch, or by a phase */
  double noise; /* as a share: a ratio up to 1 + noise, or down to its inverse, may be chance */
  double least_noise; /* the part of that which comes from the floor */
} WplShift;

/* Both have the same number of batches, which is not 0. */
WplShift wpl_series_compare (const WplSeries *before, const WplSeries *after, WplNoiseFloor floor);
