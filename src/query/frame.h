/* What one picture of the timeline needs to know about a row, at a cost that depends on the width
 * of the view and not on the size of the trace.
 *
 * Column edges snap to the power-of-two cells of the stored summaries, so a column's busy time is
 * exact for the time that it covers, and its position is off by less than a pixel.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint32_t width_px;
} WplView;

typedef struct {
  int64_t busy_ns;     /* summed over lanes, so above the column's time where events overlap */
  int64_t starts;      /* how many events start in the column */
  WplId site;          /* of the longest event that touches it, to within 25%; 0 if none does */
  uint32_t size_class; /* that event's length, in quarter octaves; 0 if none */
} WplColumn;

/* Fills `edges` with width_px + 1 times: column x covers [edges[x], edges[x + 1]). Below one
 * nanosecond per pixel, some columns cover no time. */
void wpl_view_get_edges (const WplTrace *trace, const WplView *view, int64_t *edges);

/* Fills width_px columns from the lanes that the filter names. Its times are ignored, and so are
 * its kinds and sites: use wpl_frame_fill_groups() for those. */
void wpl_frame_fill (WplTrace *trace, const WplFilter *filter, const WplView *view,
                     WplColumn *columns);

/* Like wpl_frame_fill(), but sorts events into groups by site, as for a row per kernel name or for
 * search matches. `group_of_site` is indexed by site id, with -1 for "none", and `columns` holds
 * n_groups rows of width_px. It decodes every chunk in view that may hold one of those sites, so it
 * belongs on a worker thread. Returns FALSE if cancelled. */
gboolean wpl_frame_fill_groups (WplTrace *trace, const WplFilter *filter, const WplView *view,
                                const int32_t *group_of_site, uint32_t n_groups, WplColumn *columns,
                                GCancellable *cancellable);

/* Appends to `events` (of WplEvent) those of the filter's lanes that touch the view and are at
 * least `min_width_px` (2 or more) wide, by lane and then by start. These are the ones to draw as
 * boxes with labels, over the columns. */
void wpl_frame_list_wide_events (WplTrace *trace, const WplFilter *filter, const WplView *view,
                                 uint32_t min_width_px, GArray *events);

/* The hit test: finds the longest event that matches the filter. Give it a column's edges, with
 * `touching`. It visits only the chunks whose summaries could hold the answer. */
gboolean wpl_frame_find_longest (WplTrace *trace, const WplFilter *filter, WplEvent *event);
