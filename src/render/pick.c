#include "render/pick.h"

#include "query/cursor.h"
#include "query/links.h"

#define TOLERANCE 3

static gboolean
has_events (const WplRow *row)
{
  return row != NULL && (row->type == WPL_ROW_TRACK || row->type == WPL_ROW_KERNEL);
}

/* The busy track has no events to select, so a GPU's row stands for its streams. */
static WplFilter
get_filter (const WplRowTree *rows, const WplRow *row, int lane, uint8_t **sites)
{
  WplFilter filter = WPL_FILTER_ALL;

  if (row->type != WPL_ROW_DEVICE)
    return wpl_row_tree_get_filter (rows, row, lane, sites);
  filter.device = row->device;
  filter.kinds = WPL_KINDS_GPU_WORK;
  return filter;
}

WplSpot
wpl_pick_at (const WplPicture *picture, double x, double y)
{
  WplRect chart = picture->regions.chart;
  WplBand band;

  if (picture->layout == NULL ||
      !wpl_layout_find_band_at (picture->layout, &picture->regions, y, &band))
    return (WplSpot){0};

  const WplRow *row = band.place->row;
  const WplScene *scene = picture->quick;
  WplSpot spot = {row->id, band.lane};
  if (!wpl_rect_contains (chart, x, y) || !wpl_band_has_plot (&band) ||
      row->type == WPL_ROW_COUNTER || row->type == WPL_ROW_MEMORY)
    return spot;

  const WplRowTree *rows = picture->layout->rows;
  int scale = scene != NULL ? scene->scale : 1;
  WplView view = {picture->span.start_ns, picture->span.end_ns, (uint32_t) chart.width * scale};
  g_autofree int64_t *edges = g_new (int64_t, view.width_px + 1);
  g_autofree uint8_t *sites = NULL;
  WplFilter filter = get_filter (rows, row, band.lane, &sites);
  int column = (int) ((x - chart.x) * scale);

  wpl_view_get_edges (rows->trace, &view, edges);
  filter.touching = TRUE;
  for (int reach = 0; reach <= TOLERANCE * scale && !spot.has_event; reach += TOLERANCE * scale) {
    filter.start_ns = edges[MAX (column - reach, 0)];
    filter.end_ns = MAX (edges[MIN (column + reach + 1, (int) view.width_px)], filter.start_ns + 1);
    spot.has_event =
        wpl_frame_find_longest (wpl_row_tree_get_source (rows, row), &filter, &spot.event);
  }
  return spot;
}

static gboolean
find_first (WplTrace *trace, const WplFilter *filter, WplCursorOrder order, WplEvent *event)
{
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, filter, order, NULL);

  return wpl_cursor_next (cursor, event);
}

gboolean
wpl_pick_nearest (const WplRowTree *rows, WplSpot *spot, int64_t time_ns)
{
  const WplRow *row = wpl_row_tree_find (rows, spot->row);

  spot->has_event = FALSE;
  if (!has_events (row))
    return FALSE;

  WplTrace *source = wpl_row_tree_get_source (rows, row);
  g_autofree uint8_t *sites = NULL;
  WplFilter earlier = get_filter (rows, row, spot->lane, &sites);
  WplFilter later = earlier;
  WplEvent next;

  earlier.end_ns = later.start_ns = time_ns + 1;
  spot->has_event = find_first (source, &earlier, WPL_CURSOR_BACKWARD, &spot->event);
  if (find_first (source, &later, WPL_CURSOR_FORWARD, &next) &&
      (!spot->has_event || next.start_ns - time_ns < time_ns - spot->event.end_ns)) {
    spot->event = next;
    spot->has_event = TRUE;
  }
  return spot->has_event;
}

gboolean
wpl_pick_find_next (WplTrace *trace, WplFilter filter, WplEvent *event, gboolean forward,
                    GCancellable *cancellable)
{
  WplEvent candidate;
  WplEvent first_tie;
  gboolean has_tie = FALSE;
  gboolean passed = FALSE;
  gboolean found = FALSE;

  if (forward)
    filter.start_ns = event->start_ns;
  else
    filter.end_ns = event->start_ns + 1;

  g_autoptr (WplCursor) cursor = wpl_cursor_new (
      trace, &filter, forward ? WPL_CURSOR_FORWARD : WPL_CURSOR_BACKWARD, cancellable);
  while (!found && wpl_cursor_next (cursor, &candidate)) {
    if (wpl_event_is_same (&candidate, event)) {
      passed = TRUE;
    } else if (passed || candidate.start_ns != event->start_ns) {
      found = TRUE;
    } else if (!has_tie) {
      first_tie = candidate;
      has_tie = TRUE;
    }
  }
  /* If the filter does not keep `event` itself, those that start with it have not had their turn.
   */
  if (!passed && has_tie)
    *event = first_tie;
  else if (found)
    *event = candidate;
  return found || (!passed && has_tie);
}

gboolean
wpl_pick_step (const WplRowTree *rows, WplSpot *spot, gboolean forward)
{
  const WplRow *row = wpl_row_tree_find (rows, spot->row);
  g_autofree uint8_t *sites = NULL;

  return row != NULL && spot->has_event &&
         wpl_pick_find_next (wpl_row_tree_get_source (rows, row),
                             get_filter (rows, row, spot->lane, &sites), &spot->event, forward,
                             NULL);
}

static gboolean
find_copy_in_stream (WplTrace *trace, const WplEvent *copy, WplEvent *event)
{
  WplFilter filter = {
      .start_ns = copy->start_ns,
      .end_ns = copy->start_ns + 1,
      .kinds = WPL_KINDS_GPU_WORK,
      .device = wpl_trace_get_track (trace, copy->track)->device,
  };
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);

  while (wpl_cursor_next (cursor, event))
    if (event->site == copy->site && event->end_ns == copy->end_ns &&
        (copy->correlation == 0 || event->correlation == copy->correlation))
      return TRUE;
  return FALSE;
}

gboolean
wpl_pick_resolve (const WplRowTree *rows, const WplSpot *spot, WplEvent *event)
{
  const WplRow *row = wpl_row_tree_find (rows, spot->row);

  if (row == NULL || !spot->has_event)
    return FALSE;
  if (row->projected)
    return wpl_projection_find_source (rows->projection, rows->trace, &spot->event, event);
  if (wpl_trace_get_track (rows->trace, spot->event.track)->kind == WPL_TRACK_COPIES)
    return find_copy_in_stream (rows->trace, &spot->event, event);
  *event = spot->event;
  return TRUE;
}
