/* The two strips above the rows: the overview of the whole run, and the ruler. */
#include "render/paint-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/units.h"
#include "render/ruler.h"

#define MIN_WIDTH_FOR_HANDLES 12
#define TAG_HEIGHT 17
#define TAG_PADDING 6
#define MAX_TAG_WIDTH 160

void
wpl_paint_grid (const WplPicture *picture, WplCanvas *canvas)
{
  WplRect chart = picture->regions.chart;
  WplRuler ruler = wpl_ruler_plan (picture->span, chart.width);

  wpl_canvas_clip (canvas, chart);
  for (int64_t time_ns = ruler.first_ns; time_ns < picture->span.end_ns; time_ns += ruler.step_ns)
    wpl_canvas_fill (canvas,
                     (WplRect){wpl_picture_get_x (picture, time_ns), chart.y, 1, chart.height},
                     picture->theme->grid);
}

static double
measure_tag (WplCanvas *canvas, const char *text)
{
  return MIN (wpl_canvas_measure (canvas, text, WPL_FONT_SMALL), MAX_TAG_WIDTH) + 2 * TAG_PADDING;
}

/* A small rounded label on the ruler. */
static void
paint_tag (const WplPicture *picture, WplCanvas *canvas, const char *text, double x, WplColor color)
{
  double width = measure_tag (canvas, text);
  double y = picture->regions.ruler.y + 3;
  cairo_t *cr = canvas->cr;

  x = round (x);
  cairo_new_sub_path (cr);
  cairo_arc (cr, x + 4, y + 4, 4, G_PI, 1.5 * G_PI);
  cairo_arc (cr, x + width - 4, y + 4, 4, 1.5 * G_PI, 0);
  cairo_arc (cr, x + width - 4, y + TAG_HEIGHT - 4, 4, 0, G_PI_2);
  cairo_arc (cr, x + 4, y + TAG_HEIGHT - 4, 4, G_PI_2, G_PI);
  wpl_canvas_set_color (canvas, color);
  cairo_fill (cr);
  wpl_canvas_text (canvas, text, WPL_FONT_SMALL, x + TAG_PADDING, y + TAG_HEIGHT / 2.0 - 0.5,
                   width - 2 * TAG_PADDING, wpl_color_get_ink (color));
}

typedef struct {
  char *text;
  double x;
  double width;
  WplColor color;
} Tag;

static void
clear_tag (gpointer data)
{
  g_free (((Tag *) data)->text);
}

/* Takes `text`. A tag that would run off the ruler is moved back onto it. */
static void
add_tag (const WplPicture *picture, WplCanvas *canvas, GArray *tags, char *text, double x,
         double alignment, WplColor color)
{
  WplRect rect = picture->regions.ruler;
  double width = measure_tag (canvas, text);
  Tag tag = {text, MAX (MIN (x - width * alignment, rect.x + rect.width - width), rect.x), width,
             color};

  g_array_append_val (tags, tag);
}

static void
add_range_tag (const WplPicture *picture, WplCanvas *canvas, GArray *tags)
{
  WplRect rect = picture->regions.ruler;
  double left = MAX (wpl_picture_get_x (picture, picture->range.start_ns), rect.x);
  double right = MIN (wpl_picture_get_x (picture, picture->range.end_ns), rect.x + rect.width);
  int64_t length_ns = wpl_span_get_length (picture->range);

  if (length_ns <= 0 || right < left)
    return;
  wpl_canvas_fill (canvas, (WplRect){left, rect.y, MAX (right - left, 1), rect.height},
                   wpl_color_with_alpha (picture->theme->accent, 0.22));
  add_tag (picture, canvas, tags, wpl_format_time (length_ns, MAX (length_ns / 1000, 1)),
           (left + right) / 2, 0.5, picture->theme->accent);
}

static GArray *
list_tags (const WplPicture *picture, WplCanvas *canvas)
{
  GArray *tags = g_array_new (FALSE, FALSE, sizeof (Tag));
  WplRect rect = picture->regions.ruler;

  g_array_set_clear_func (tags, clear_tag);
  add_range_tag (picture, canvas, tags);
  for (guint i = 0; picture->bookmarks != NULL && i < picture->bookmarks->len; i++) {
    const WplBookmark *bookmark = &g_array_index (picture->bookmarks, WplBookmark, i);
    double x = wpl_picture_get_x (picture, bookmark->time_ns);

    if (x < rect.x || x >= rect.x + rect.width)
      continue;
    wpl_canvas_fill (canvas, (WplRect){x, rect.y + 7, 1, rect.height - 7},
                     picture->theme->bookmark);
    add_tag (picture, canvas, tags, g_strdup (bookmark->name), x, 0, picture->theme->bookmark);
  }
  return tags;
}

static gboolean
is_under_tag (GArray *tags, double x, double width)
{
  for (guint i = 0; i < tags->len; i++) {
    const Tag *tag = &g_array_index (tags, Tag, i);

    if (x < tag->x + tag->width + 2 && tag->x < x + width + 2)
      return TRUE;
  }
  return FALSE;
}

static void
paint_ticks (const WplPicture *picture, WplCanvas *canvas, const WplRuler *ruler, GArray *tags)
{
  WplRect rect = picture->regions.ruler;
  WplColor ink = wpl_color_mix (picture->theme->line, picture->theme->dim_text, 0.35);
  double bottom = rect.y + rect.height - 1;

  for (int64_t time_ns = ruler->first_ns; time_ns < picture->span.end_ns;
       time_ns += ruler->step_ns) {
    g_autofree char *label = wpl_ruler_format_tick (ruler, time_ns);
    double x = wpl_picture_get_x (picture, time_ns);
    double width = wpl_canvas_measure (canvas, label, WPL_FONT_SMALL);

    wpl_canvas_fill (canvas, (WplRect){x, bottom - 17, 1, 17}, ink);
    for (int minor = 1; minor < ruler->n_minor; minor++)
      wpl_canvas_fill (
          canvas,
          (WplRect){wpl_picture_get_x (picture, time_ns + ruler->step_ns / ruler->n_minor * minor),
                    bottom - 3, 1, 3},
          ink);
    /* Half a number would be read as another number. */
    if (x + 4 >= rect.x && x + 4 + width <= rect.x + rect.width &&
        !is_under_tag (tags, x + 4, width))
      wpl_canvas_text (canvas, label, WPL_FONT_SMALL, x + 4, rect.y + 11, width,
                       picture->theme->dim_text);
  }
}

/* Left of the ruler: how much is in view, and the time that the ticks count from. */
static void
paint_corner (const WplPicture *picture, WplCanvas *canvas, const WplRuler *ruler)
{
  WplRect rect = {0, 0, picture->regions.chart.x - 1, picture->regions.chart.y};
  double y = picture->regions.ruler.y + 11;
  double right = rect.width - 6;
  g_autofree char *base = wpl_ruler_format_base (ruler);
  g_autofree char *length = wpl_format_duration (wpl_span_get_length (picture->span));
  g_autofree char *text = g_strdup_printf (_ ("%s in view"), length);

  wpl_canvas_clip (canvas, rect);
  if (base != NULL) {
    right -= wpl_canvas_measure (canvas, base, WPL_FONT_BOLD);
    wpl_canvas_text (canvas, base, WPL_FONT_BOLD, right, y, rect.width, picture->theme->text);
  }
  wpl_canvas_text (canvas, text, WPL_FONT_SMALL, 8, y, right - 14, picture->theme->dim_text);
  if (picture->title != NULL)
    wpl_canvas_text (canvas, picture->title, WPL_FONT_BOLD, 8, WPL_OVERVIEW_HEIGHT / 2.0,
                     rect.width - 14, picture->theme->text);
}

void
wpl_paint_ruler (const WplPicture *picture, WplCanvas *canvas)
{
  WplRuler ruler = wpl_ruler_plan (picture->span, picture->regions.ruler.width);

  paint_corner (picture, canvas, &ruler);
  wpl_canvas_clip (canvas, picture->regions.ruler);

  g_autoptr (GArray) tags = list_tags (picture, canvas);
  paint_ticks (picture, canvas, &ruler, tags);
  for (guint i = 0; i < tags->len; i++) {
    const Tag *tag = &g_array_index (tags, Tag, i);

    paint_tag (picture, canvas, tag->text, tag->x, tag->color);
  }
}

static void
paint_overview_marks (const WplPicture *picture, WplCanvas *canvas, WplRect rect)
{
  const WplTheme *theme = picture->theme;
  const WplRowTree *rows = picture->layout->rows;

  for (uint32_t index = 0; index < wpl_trace_get_n_problems (rows->trace); index++) {
    WplProblem problem = wpl_trace_get_problem (rows->trace, index);

    if (wpl_row_suffers (rows->root, &problem))
      wpl_canvas_hatch (canvas,
                        wpl_paint_locate (rect, picture->run, problem.start_ns, problem.end_ns, 4),
                        wpl_color_with_alpha (theme->lost, 0.6));
  }
  if (rows->root->settled_ns < picture->run.end_ns)
    wpl_canvas_hatch (
        canvas,
        wpl_paint_locate (rect, picture->run, rows->root->settled_ns, picture->run.end_ns, 0),
        wpl_color_with_alpha (theme->dim_text, 0.25));
  for (guint i = 0; picture->bookmarks != NULL && i < picture->bookmarks->len; i++) {
    int64_t time_ns = g_array_index (picture->bookmarks, WplBookmark, i).time_ns;

    wpl_canvas_fill (canvas, wpl_paint_locate (rect, picture->run, time_ns, time_ns, 2),
                     theme->bookmark);
  }
  rect.height = 4;
  if (wpl_span_get_length (picture->range) > 0)
    wpl_canvas_fill (
        canvas,
        wpl_paint_locate (rect, picture->run, picture->range.start_ns, picture->range.end_ns, 2),
        theme->accent);
}

void
wpl_paint_overview (const WplPicture *picture, WplCanvas *canvas)
{
  const WplTheme *theme = picture->theme;
  const WplRowTree *rows = picture->layout->rows;
  const WplPlot *plot = wpl_scene_find (picture->overview, rows->overview, WPL_LANE_ALL);
  WplRect rect = picture->regions.overview;
  WplRect window = wpl_picture_get_overview_window (picture);
  WplRect bars = {rect.x, rect.y + 6, rect.width, rect.height - 7};
  gboolean of_gpu =
      rows->overview->tracks->len > 0 &&
      wpl_trace_get_track (rows->trace, g_array_index (rows->overview->tracks, WplId, 0))->kind ==
          WPL_TRACK_BUSY;
  WplColor ink = of_gpu ? theme->busy : wpl_color_mix (theme->dim_text, theme->panel, 0.3);
  double left = MAX (window.x, rect.x);

  window = (WplRect){left, rect.y, MIN (window.x + window.width, rect.x + rect.width) - left,
                     rect.height};
  wpl_canvas_clip (canvas, rect);
  wpl_canvas_fill (canvas, rect, theme->heading);
  wpl_canvas_fill (canvas, (WplRect){rect.x, rect.y + rect.height - 1, rect.width, 1}, theme->line);
  if (plot != NULL)
    wpl_paint_plain_bars (canvas, bars, picture->run, picture->overview, plot,
                          wpl_color_mix (ink, theme->heading, 0.45));
  wpl_canvas_clip (canvas, window);
  wpl_canvas_fill (canvas, window, theme->background);
  if (plot != NULL)
    wpl_paint_plain_bars (canvas, bars, picture->run, picture->overview, plot, ink);
  wpl_canvas_clip (canvas, rect);
  paint_overview_marks (picture, canvas, rect);
  wpl_canvas_outline (canvas, window, 1, theme->accent);
  if (window.width < MIN_WIDTH_FOR_HANDLES)
    return;
  wpl_canvas_fill (canvas, (WplRect){window.x, rect.y + 10, 3, rect.height - 20}, theme->accent);
  wpl_canvas_fill (canvas, (WplRect){window.x + window.width - 3, rect.y + 10, 3, rect.height - 20},
                   theme->accent);
}
