/* What lies over the events: losses, the selected range, bookmarks, the selection, launch arrows.
 */
#include "render/paint-private.h"

#include <math.h>

#define MAX_ARROWS 96
#define MIN_ARROW_SPACING 10
#define ARROW_HEAD 6

static void
hatch (const WplPicture *picture, WplCanvas *canvas, const WplPlace *place, WplSpan span,
       WplColor color)
{
  WplRect rect = picture->regions.chart;

  rect.y = wpl_place_get_top (place, &picture->regions);
  rect.height = place->height;
  wpl_paint_clip_to_place (picture, canvas, rect, place);
  wpl_canvas_hatch (canvas, wpl_paint_locate (rect, picture->span, span.start_ns, span.end_ns, 4),
                    color);
}

static void
paint_gaps (const WplPicture *picture, WplCanvas *canvas, GArray *bands)
{
  WplTrace *trace = picture->layout->rows->trace;
  WplColor lost = wpl_color_with_alpha (picture->theme->lost, 0.5);
  WplColor unsettled = wpl_color_with_alpha (picture->theme->dim_text, 0.25);

  for (guint i = 0; i < bands->len; i++) {
    const WplPlace *place = g_array_index (bands, WplBand, i).place;

    if (wpl_paint_starts_place (bands, i) && place->row->settled_ns < picture->span.end_ns)
      hatch (picture, canvas, place, (WplSpan){place->row->settled_ns, picture->span.end_ns},
             unsettled);
  }
  for (uint32_t index = 0; index < wpl_trace_get_n_problems (trace); index++) {
    WplProblem problem = wpl_trace_get_problem (trace, index);

    for (guint i = 0; i < bands->len; i++) {
      const WplPlace *place = g_array_index (bands, WplBand, i).place;

      if (wpl_paint_starts_place (bands, i) && wpl_row_suffers (place->row, &problem))
        hatch (picture, canvas, place, (WplSpan){problem.start_ns, problem.end_ns}, lost);
    }
  }
}

static void
paint_line (const WplPicture *picture, WplCanvas *canvas, double x, WplColor color)
{
  WplRect chart = picture->regions.chart;

  wpl_canvas_fill (canvas, (WplRect){x, chart.y, 1, chart.height}, color);
}

static void
paint_times (const WplPicture *picture, WplCanvas *canvas)
{
  const WplTheme *theme = picture->theme;

  if (wpl_span_get_length (picture->range) > 0) {
    WplRect rect = wpl_paint_locate (picture->regions.chart, picture->span, picture->range.start_ns,
                                     picture->range.end_ns, 1);

    wpl_canvas_fill (canvas, rect, wpl_color_with_alpha (theme->accent, 0.1));
    paint_line (picture, canvas, rect.x, theme->accent);
    paint_line (picture, canvas, rect.x + rect.width - 1, theme->accent);
  }
  for (guint i = 0; picture->bookmarks != NULL && i < picture->bookmarks->len; i++)
    paint_line (
        picture, canvas,
        wpl_picture_get_x (picture, g_array_index (picture->bookmarks, WplBookmark, i).time_ns),
        wpl_color_with_alpha (theme->bookmark, 0.7));
  if (picture->has_pointer)
    paint_line (picture, canvas, picture->pointer_x, wpl_color_with_alpha (theme->text, 0.18));
}

static WplRect
get_event_rect (const WplPicture *picture, const WplBand *band, const WplEvent *event)
{
  return wpl_paint_locate (wpl_paint_get_band_rect (picture, band), picture->span, event->start_ns,
                           event->end_ns, 3);
}

static gboolean
is_at (const WplSpot *spot, const WplBand *band)
{
  return spot->has_event && spot->row == band->place->row->id && spot->lane == band->lane;
}

static gboolean
shows (const WplBand *band, const WplEvent *event)
{
  const WplRow *row = band->place->row;

  return row->type == WPL_ROW_TRACK && !row->projected &&
         g_array_index (row->tracks, WplId, 0) == event->track &&
         (band->lane == WPL_LANE_ALL || band->lane == (int) event->depth);
}

static void
paint_ring (const WplPicture *picture, WplCanvas *canvas, const WplBand *band,
            const WplEvent *event, double thickness)
{
  WplRect rect = get_event_rect (picture, band, event);

  wpl_paint_clip_to_place (picture, canvas, picture->regions.chart, band->place);
  rect = (WplRect){rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2};
  if (thickness > 1 && rect.width > 10)
    wpl_canvas_outline (canvas, rect, thickness + 1, picture->theme->background);
  wpl_canvas_outline (canvas, rect, thickness, picture->theme->text);
}

static void
paint_rings (const WplPicture *picture, WplCanvas *canvas, GArray *bands)
{
  for (guint i = 0; i < bands->len; i++) {
    const WplBand *band = &g_array_index (bands, WplBand, i);

    if (is_at (&picture->hover, band))
      paint_ring (picture, canvas, band, &picture->hover.event, 1);
    if (is_at (&picture->focus, band))
      paint_ring (picture, canvas, band, &picture->focus.event, 2);
    else if (picture->selected != NULL && shows (band, picture->selected))
      paint_ring (picture, canvas, band, picture->selected, 2);
    else if (picture->launch != NULL && shows (band, picture->launch))
      paint_ring (picture, canvas, band, picture->launch, 1);
  }
}

/* An end that has scrolled away is taken to lie just beyond the edge that it went over. */
static double
get_arrow_y (const WplPicture *picture, const WplBand *band, gboolean bottom)
{
  double y = band->y + (bottom ? band->height : 0);

  if (band->place->pinned)
    return y;
  return CLAMP (y, picture->regions.scrolling.y, picture->regions.height + 20);
}

static void
paint_arrow (const WplPicture *picture, WplCanvas *canvas, double from_x, double from_y, double x,
             double y)
{
  cairo_t *cr = canvas->cr;
  double direction = y < from_y ? -1 : 1;
  double neck = y - direction * ARROW_HEAD;
  double middle = (from_y + neck) / 2;

  cairo_move_to (cr, from_x, from_y);
  cairo_curve_to (cr, from_x, middle, x, middle, x, neck);
  cairo_set_line_width (cr, 1.25);
  wpl_canvas_set_color (canvas, wpl_color_with_alpha (picture->theme->text, 0.85));
  cairo_stroke (cr);
  cairo_move_to (cr, x, y);
  cairo_line_to (cr, x - 3.5, neck);
  cairo_line_to (cr, x + 3.5, neck);
  cairo_fill (cr);
}

static void
paint_arrows (const WplPicture *picture, WplCanvas *canvas)
{
  const WplRegions *regions = &picture->regions;
  WplRect chart = regions->chart;
  double last_x = -G_MAXDOUBLE;
  WplBand from;
  WplBand to;

  if (picture->launch == NULL || picture->work == NULL ||
      !wpl_layout_find_event_band (picture->layout, regions, picture->launch, &from))
    return;

  WplRect call = get_event_rect (picture, &from, picture->launch);
  /* From the part of the call that is in view, if any is. */
  double left = CLAMP (chart.x, call.x, call.x + call.width);
  double from_x = CLAMP (left + MIN ((call.x + call.width - left) / 2, 8), chart.x - 200,
                         chart.x + chart.width + 200);
  for (guint i = 0, count = 0; i < picture->work->len && count < MAX_ARROWS; i++) {
    const WplEvent *work = &g_array_index (picture->work, WplEvent, i);

    if (!wpl_layout_find_event_band (picture->layout, regions, work, &to))
      continue;
    WplRect rect = get_event_rect (picture, &to, work);
    double x = CLAMP (rect.x + MIN (rect.width / 2, 5), chart.x - 200, chart.x + chart.width + 200);
    gboolean upwards = to.y < from.y;

    /* Of a graph's many arrows, those that could not be told apart are left out. */
    if (picture->work->len > 1 && (x - last_x < MIN_ARROW_SPACING || x < chart.x))
      continue;
    paint_arrow (picture, canvas, from_x, get_arrow_y (picture, &from, !upwards), x,
                 get_arrow_y (picture, &to, upwards));
    last_x = x;
    count++;
  }
}

void
wpl_paint_marks (const WplPicture *picture, WplCanvas *canvas, GArray *bands)
{
  paint_gaps (picture, canvas, bands);
  wpl_canvas_clip (canvas, picture->regions.chart);
  paint_times (picture, canvas);
  paint_arrows (picture, canvas);
  paint_rings (picture, canvas, bands);
}
