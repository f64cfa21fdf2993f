#include "render/paint-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/units.h"

#define OUT_OF_SIGHT 10000

static double
locate (WplRect rect, WplSpan span, int64_t time_ns)
{
  double x = wpl_span_locate (span, time_ns) * rect.width;

  return rect.x + CLAMP (x, -OUT_OF_SIGHT, rect.width + OUT_OF_SIGHT);
}

double
wpl_picture_get_x (const WplPicture *picture, int64_t time_ns)
{
  return locate (picture->regions.chart, picture->span, time_ns);
}

int64_t
wpl_picture_get_time (const WplPicture *picture, double x)
{
  WplRect chart = picture->regions.chart;

  return wpl_span_get_time (picture->span, (x - chart.x) / MAX (chart.width, 1));
}

WplRect
wpl_paint_locate (WplRect rect, WplSpan span, int64_t start_ns, int64_t end_ns, double min_width)
{
  double left = locate (rect, span, start_ns);
  double width = locate (rect, span, end_ns) - left;

  if (width < min_width) {
    left -= (min_width - width) / 2;
    width = min_width;
  }
  return (WplRect){left, rect.y, width, rect.height};
}

WplRect
wpl_paint_get_band_rect (const WplPicture *picture, const WplBand *band)
{
  return (WplRect){picture->regions.chart.x, band->y, picture->regions.chart.width, band->height};
}

void
wpl_paint_clip_to_place (const WplPicture *picture, WplCanvas *canvas, WplRect columns,
                         const WplPlace *place)
{
  WplRect part = place->pinned ? picture->regions.pinned : picture->regions.scrolling;

  wpl_canvas_clip (canvas, (WplRect){columns.x, part.y, columns.width, part.height});
}

WplRect
wpl_picture_get_overview_window (const WplPicture *picture)
{
  return wpl_paint_locate (picture->regions.overview, picture->run, picture->span.start_ns,
                           picture->span.end_ns, 6);
}

const WplPlot *
wpl_picture_find_plot (const WplPicture *picture, const WplBand *band, const WplScene **scene)
{
  const WplRow *row = band->place->row;

  *scene = wpl_row_get_depth (row) == WPL_SCENE_QUICK ? picture->quick : picture->scanned;
  return wpl_scene_find (*scene, row, band->lane);
}

char *
wpl_row_format_value (const WplRowTree *rows, const WplRow *row, double value)
{
  const WplTrack *track = wpl_trace_get_track (rows->trace, g_array_index (row->tracks, WplId, 0));
  const char *unit = wpl_trace_get_string (rows->trace, track->unit);

  if ((row->type == WPL_ROW_MEMORY || g_str_equal (unit, "B")) && fabs (value) < 0x1p62)
    return wpl_format_bytes ((int64_t) value);
  if (g_str_equal (unit, "B/s"))
    return wpl_format_rate (value);
  if (g_str_equal (unit, "%"))
    return wpl_format_percent (value / 100);
  return wpl_format_number (value, *unit != '\0' ? unit : NULL);
}

gboolean
wpl_row_suffers (const WplRow *row, const WplProblem *problem)
{
  return problem->severity == WPL_SEVERITY_LOSS && problem->end_ns > problem->start_ns &&
         (problem->process == 0 || row->process == 0 || problem->process == row->process);
}

static void
paint_backgrounds (const WplPicture *picture, WplCanvas *canvas, GArray *bands)
{
  const WplRegions *regions = &picture->regions;
  const WplTheme *theme = picture->theme;
  WplRect all = {0, 0, regions->width, regions->height};

  for (guint i = 0; i < bands->len; i++) {
    const WplPlace *place = g_array_index (bands, WplBand, i).place;
    WplRect rect = {0, wpl_place_get_top (place, regions), regions->width, place->height};
    const WplRow *row = place->row;
    gboolean is_heading =
        row->type == WPL_ROW_DEVICE || (row->type == WPL_ROW_GROUP && row->device == 0 &&
                                        (row->parent->parent == NULL || row->parent->process == 0));

    if (!wpl_paint_starts_place (bands, i))
      continue;
    wpl_paint_clip_to_place (picture, canvas, all, place);
    if (is_heading)
      wpl_canvas_fill (canvas, rect, theme->heading);
    wpl_canvas_fill (canvas, (WplRect){0, rect.y + rect.height - 1, rect.width, 1}, theme->grid);
    if (is_heading)
      wpl_canvas_fill (canvas, (WplRect){0, rect.y - 1, rect.width, 1}, theme->line);
  }
}

static void
paint_centred (WplCanvas *canvas, WplRect rect, double y, const char *text, WplFont style,
               WplColor color)
{
  double width = MIN (wpl_canvas_measure (canvas, text, style), rect.width - 24);

  wpl_canvas_text (canvas, text, style, rect.x + (rect.width - width) / 2, y, width, color);
}

static void
paint_empty_state (const WplPicture *picture, WplCanvas *canvas)
{
  const WplRowTree *rows = picture->layout->rows;
  WplRect rect = {0, 0, picture->regions.width, picture->regions.height};
  const char *title = _ ("No Events");
  const char *advice = _ ("The program made no CUDA calls while it was being recorded.");

  if (rows->root->children->len > 0) {
    rect = picture->regions.chart;
    title = _ ("No Rows to Show");
    advice = _ ("Clear the row filter, or choose Show Hidden Rows in the View menu.");
  } else if (wpl_trace_get_state (rows->trace) == WPL_TRACE_RECORDING) {
    title = _ ("Recording");
    advice = _ ("Events appear here as soon as the program uses CUDA.");
  } else if (wpl_trace_get_n_problems (rows->trace) > 0) {
    advice = _ ("Nothing was recorded. The list of problems with this trace says why.");
  }
  wpl_canvas_clip (canvas, rect);
  wpl_canvas_fill (canvas, rect, picture->theme->background);
  paint_centred (canvas, rect, rect.y + rect.height / 2 - 14, title, WPL_FONT_TITLE,
                 picture->theme->dim_text);
  paint_centred (canvas, rect, rect.y + rect.height / 2 + 16, advice, WPL_FONT_PLAIN,
                 picture->theme->dim_text);
}

static void
paint_borders (const WplPicture *picture, WplCanvas *canvas)
{
  const WplRegions *regions = &picture->regions;
  WplColor line = picture->theme->line;

  wpl_canvas_clip (canvas, (WplRect){0, 0, regions->width, regions->height});
  wpl_canvas_fill (canvas, (WplRect){regions->chart.x - 1, 0, 1, regions->height}, line);
  wpl_canvas_fill (canvas, (WplRect){0, regions->chart.y - 1, regions->width, 1}, line);
  if (regions->pinned.height > 0)
    wpl_canvas_fill (canvas, (WplRect){0, regions->scrolling.y - 1, regions->width, 2},
                     wpl_color_mix (line, picture->theme->dim_text, 0.4));
}

void
wpl_picture_paint (const WplPicture *picture, WplCanvas *canvas)
{
  const WplRegions *regions = &picture->regions;

  wpl_canvas_clip (canvas, (WplRect){0, 0, regions->width, regions->height});
  wpl_canvas_fill (canvas, (WplRect){0, 0, regions->width, regions->chart.y},
                   picture->theme->panel);
  wpl_canvas_fill (canvas, regions->titles, picture->theme->panel);
  wpl_canvas_fill (canvas, regions->chart, picture->theme->background);
  if (picture->layout == NULL)
    return;

  g_autoptr (GArray) bands = wpl_layout_list_bands (picture->layout, regions, 0);
  wpl_paint_grid (picture, canvas);
  paint_backgrounds (picture, canvas, bands);
  wpl_paint_bands (picture, canvas, bands);
  if (picture->path != NULL)
    wpl_paint_path (picture, canvas, bands);
  wpl_paint_titles (picture, canvas, bands);
  wpl_paint_marks (picture, canvas, bands);
  wpl_paint_overview (picture, canvas);
  paint_borders (picture, canvas);
  wpl_paint_ruler (picture, canvas);
  if (picture->layout->places->len == 0)
    paint_empty_state (picture, canvas);
}
