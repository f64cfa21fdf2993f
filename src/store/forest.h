/* Grows the forest of one lane: fills a leaf, seals it when it is full, and gives every four nodes
 * of a height their parent. It keeps in memory only the open leaf and the roots.
 */
#pragma once

#include "store/coverage.h"
#include "store/sink.h"
#include "store/site-stats.h"

/* All that the writer keeps of a site, as a trace may have one for nearly every event. */
typedef struct {
  uint8_t kind;
  uint8_t copy_kind;
} WplSiteKinds;

/* What the forests of one writer share. */
typedef struct {
  WplSink *sink;
  const GArray *sites; /* WplSiteKinds, by id */
  WplSiteStatsBuilder *stats_builder;
  WplId n_nodes;
  WplId n_lanes;
} WplForestContext;

typedef struct WplForest WplForest;

/* Adds the lane to the trace. */
WplForest *wpl_forest_new (WplForestContext *context, WplId track, uint32_t depth);
void wpl_forest_free (WplForest *forest);

/* The event must overlap none that the lane has. */
void wpl_forest_add (WplForest *forest, const WplEvent *event);

/* Lengthens the open leaf's last event by `interval`, if that starts where the event ends. */
gboolean wpl_forest_try_extend (WplForest *forest, WplInterval interval);

/* Adds to `coverage` every event that reaches into `*window`, reading sealed leaves back from the
 * file. First it moves the window's end as far as the leaves to be read anyway allow, up to
 * `limit_ns`. */
void wpl_forest_read_back (WplForest *forest, WplInterval *window, int64_t limit_ns,
                           WplCoverage *coverage);

/* Writes the open leaf as it stands, if it has changed. */
void wpl_forest_flush (WplForest *forest);

/* Closes the open leaf for good, full or not. */
void wpl_forest_seal (WplForest *forest);

/* Adds the statistics of all sealed events. */
void wpl_forest_add_totals (const WplForest *forest, WplSiteStatsBuilder *builder);
