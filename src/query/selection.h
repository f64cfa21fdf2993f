/* A filter, worked out against one trace: its lanes, and its window on the source's clock. Every
 * query walks the forests through one of these. For src/query alone.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"
#include "store/chunk.h"
#include "store/lane.h"

typedef struct {
  WplTrace *trace;
  int64_t origin_ns;
  WplFilter filter; /* with its own copy of the sites, and no tracks */
  GPtrArray *lanes; /* const WplLane */
  gboolean keep;    /* whether decoded chunks go to the cache */
} WplSelection;

/* The trace must outlive it. */
void wpl_selection_init (WplSelection *selection, WplTrace *trace, const WplFilter *filter);
void wpl_selection_clear (WplSelection *selection);

/* FALSE only if no event below the node matches. */
gboolean wpl_selection_may_match (const WplSelection *selection, const WplLane *lane,
                                  const WplNode *node);

/* TRUE only if every event below the node is in the window and has the correlation id, if any. */
gboolean wpl_selection_covers (const WplSelection *selection, const WplNode *node);

/* TRUE only if every event below the node matches. */
gboolean wpl_selection_matches_all (const WplSelection *selection, const WplNode *node);

static inline gboolean
wpl_selection_has_site (const WplSelection *selection, WplId site)
{
  const WplFilter *filter = &selection->filter;

  return (!filter->sites || (site < filter->n_sites && filter->sites[site])) &&
         (!filter->kinds ||
          (filter->kinds & WPL_KINDS (wpl_trace_get_site (selection->trace, site)->kind)));
}

/* The rows of a chunk that are in the window. Each must still pass wpl_selection_has_row(). */
typedef struct {
  const WplLane *lane;
  WplBlock *chunk;
  uint32_t first;
  uint32_t end;
  gboolean all_match;
} WplRows;

/* Returns FALSE if there are none. Otherwise the caller owns a reference to the chunk. */
gboolean wpl_selection_read_rows (const WplSelection *selection, const WplLane *lane,
                                  const WplNode *leaf, WplRows *rows);

static inline gboolean
wpl_selection_has_row (const WplSelection *selection, const WplRows *rows, uint32_t row)
{
  uint64_t correlation = selection->filter.correlation;

  return rows->all_match ||
         ((!correlation ||
           (uint64_t) rows->chunk->columns[WPL_CHUNK_CORRELATION][row] == correlation) &&
          wpl_selection_has_site (selection, (WplId) rows->chunk->columns[WPL_CHUNK_SITE][row]));
}

/* The event, in the trace's time. */
void wpl_selection_get_event (const WplSelection *selection, const WplRows *rows, uint32_t row,
                              WplEvent *event);

typedef struct WplWalk WplWalk;

/* Put it first in a struct with the query's own state. */
struct WplWalk {
  WplSelection selection;
  GCancellable *cancellable;
  /* Returns whether to go further down; nullable. */
  gboolean (*enter) (WplWalk *walk, const WplLane *lane, const WplNode *node);
  void (*visit) (WplWalk *walk, const WplRows *rows);
};

/* Visits the leaves that may match, lane by lane, and clears the selection. Returns FALSE if
 * cancelled. */
gboolean wpl_walk_run (WplWalk *walk);
