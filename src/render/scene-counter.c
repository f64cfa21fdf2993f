/* Counters as step curves. A column keeps the least and the greatest value that it saw, so that a
 * spike shows at any zoom. */
#include "render/scene-private.h"

#include <math.h>

#include "query/cursor.h"
#include "query/stats.h"

static double
find_value_before (WplTrace *trace, const WplRow *row, WplFilter filter, int64_t time_ns,
                   GCancellable *cancellable)
{
  filter.end_ns = time_ns;
  if (row->type == WPL_ROW_COUNTER) {
    g_autoptr (WplCursor) cursor =
        wpl_cursor_new (trace, &filter, WPL_CURSOR_BACKWARD, cancellable);
    WplEvent sample;

    return wpl_cursor_next (cursor, &sample) ? wpl_event_get_value (&sample) : NAN;
  }

  g_autofree WplTally *tallies = wpl_stats_by_site (trace, &filter, cancellable);
  double bytes = 0;
  for (WplId site = 1; tallies != NULL && site <= wpl_trace_get_n_sites (trace); site++)
    bytes += (double) tallies[site].bytes;
  return bytes;
}

static void
trace_values (const WplScene *scene, const WplRow *row, WplPlot *plot, GCancellable *cancellable)
{
  WplTrace *trace = scene->rows->trace;
  WplFilter filter = wpl_row_tree_get_filter (scene->rows, row, WPL_LANE_ALL, NULL);
  double value = find_value_before (trace, row, filter, scene->edges[0], cancellable);
  WplSpan run;
  WplEvent event;

  wpl_trace_get_span (trace, &run.start_ns, &run.end_ns);
  filter.start_ns = scene->edges[0];
  filter.end_ns = scene->edges[scene->view.width_px];
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, cancellable);
  gboolean has_event = wpl_cursor_next (cursor, &event);

  for (uint32_t x = 0; x < scene->view.width_px; x++) {
    gboolean in_run = scene->edges[x] <= run.end_ns && scene->edges[x + 1] > run.start_ns;

    plot->lows[x] = plot->highs[x] = in_run ? value : NAN;
    for (; has_event && event.start_ns < scene->edges[x + 1];
         has_event = wpl_cursor_next (cursor, &event)) {
      value = row->type == WPL_ROW_COUNTER ? wpl_event_get_value (&event)
                                           : value + (double) event.fields[WPL_FIELD_BYTES];
      plot->lows[x] = fmin (plot->lows[x], value);
      plot->highs[x] = fmax (plot->highs[x], value);
    }
  }
}

void
wpl_scene_fill_counter (const WplScene *scene, const WplRow *row, WplPlot *plot,
                        GCancellable *cancellable)
{
  WplTrace *trace = scene->rows->trace;
  const WplTrack *track = wpl_trace_get_track (trace, g_array_index (row->tracks, WplId, 0));
  uint32_t width = scene->view.width_px;

  plot->lows = g_new (double, width);
  plot->highs = g_new (double, width);
  plot->shares = g_new (float, width);
  trace_values (scene, row, plot, cancellable);

  plot->full_scale = g_str_equal (wpl_trace_get_string (trace, track->unit), "%") ? 100 : 0;
  for (uint32_t x = 0; x < width; x++)
    if (isfinite (plot->lows[x]) && isfinite (plot->highs[x])) {
      plot->full_scale = MAX (plot->full_scale, plot->highs[x]);
      plot->floor = MIN (plot->floor, plot->lows[x]);
    }

  double range = plot->full_scale > plot->floor ? plot->full_scale - plot->floor : 1;
  for (uint32_t x = 0; x < width; x++) {
    double share = (plot->highs[x] - plot->floor) / range;

    plot->shares[x] = isfinite (share) ? (float) CLAMP (share, 0, 1) : WPL_SHARE_NONE;
  }
}
