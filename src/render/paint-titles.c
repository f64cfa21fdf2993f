/* The column of row titles. */
#include "render/paint-private.h"

#include <glib/gi18n-lib.h>

#include "base/units.h"

#define MARGIN 8
#define EXPANDER_WIDTH 15
#define FIRST_LINE 11
#define SECOND_LINE 25
#define SHORT_NOTE_WIDTH 60
#define MIN_CUT_NOTE_WIDTH 36

static void
paint_expander (WplCanvas *canvas, double x, double y, gboolean collapsed, WplColor color)
{
  cairo_t *cr = canvas->cr;

  cairo_move_to (cr, x + (collapsed ? 2.5 : 0.5), y - (collapsed ? 3.5 : 1.5));
  cairo_rel_line_to (cr, 3.5, 3.5);
  cairo_rel_line_to (cr, collapsed ? -3.5 : 3.5, collapsed ? 3.5 : -3.5);
  cairo_set_line_width (cr, 1.5);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  wpl_canvas_set_color (canvas, color);
  cairo_stroke (cr);
}

static char *
describe_load (const WplScene *scene, const WplPlot *plot)
{
  uint32_t width = scene->view.width_px;
  double busy_ns = 0;

  for (uint32_t x = 0; x < width; x++)
    busy_ns += (double) plot->columns[x].busy_ns;

  g_autofree char *share =
      wpl_format_percent (busy_ns / (double) MAX (scene->edges[width] - scene->edges[0], 1));
  return g_strdup_printf (_ ("busy %s in view"), share);
}

/* What the height of a chart stands for. */
static char *
describe_scale (const WplPicture *picture, const WplBand *band)
{
  const WplRow *row = band->place->row;
  const WplScene *scene;
  const WplPlot *plot = wpl_picture_find_plot (picture, band, &scene);

  if (plot == NULL)
    return NULL;
  if (row->type == WPL_ROW_DEVICE)
    return describe_load (scene, plot);
  if (plot->columns != NULL)
    return g_strdup_printf (_ ("mean concurrency, 0 to %.0f"), plot->full_scale);

  g_autofree char *low =
      plot->floor < 0 ? wpl_row_format_value (scene->rows, row, plot->floor) : g_strdup ("0");
  g_autofree char *high = wpl_row_format_value (scene->rows, row, plot->full_scale);
  return g_strdup_printf (_ ("%s to %s"), low, high);
}

/* A pinned row is away from its parent, so it says whose it is. */
static const char *
get_note (const WplPlace *place)
{
  const WplRow *parent = place->row->parent;

  return place->pinned && parent->parent != NULL ? parent->title : place->row->note;
}

/* The note (nullable) stands at the right. A short one, such as a count, is always whole. A long
 * one takes what the text leaves, since with both cut neither could be read. */
static void
paint_line (const WplPicture *picture, WplCanvas *canvas, const char *text, WplFont font,
            const char *note, double x, double y)
{
  const WplTheme *theme = picture->theme;
  double right = picture->regions.titles.width - MARGIN;
  double room = right - x;
  double whole = note != NULL ? wpl_canvas_measure (canvas, note, WPL_FONT_SMALL) : 0;
  double width = whole <= SHORT_NOTE_WIDTH
                     ? whole
                     : MIN (whole, room - wpl_canvas_measure (canvas, text, font) - MARGIN);

  if (note != NULL && width >= MIN (whole, MIN_CUT_NOTE_WIDTH)) {
    wpl_canvas_text (canvas, note, WPL_FONT_SMALL, right - width, y, width, theme->dim_text);
    room -= width + MARGIN;
  }
  wpl_canvas_text (canvas, text, font, x, y, room + MARGIN / 2.0,
                   font == WPL_FONT_SMALL ? theme->dim_text : theme->text);
}

static void
paint_title (const WplPicture *picture, WplCanvas *canvas, const WplBand *band)
{
  const WplPlace *place = band->place;
  const WplRow *row = place->row;
  const WplTheme *theme = picture->theme;
  int top = wpl_place_get_top (place, &picture->regions);
  WplRect rect = {0, top, picture->regions.titles.width, place->height - 1};
  double x = wpl_place_get_title_x (place) - EXPANDER_WIDTH;
  double y = top + FIRST_LINE;
  WplFont style = wpl_row_is_group (row) && (place->indent == 0 || row->type == WPL_ROW_DEVICE)
                      ? WPL_FONT_BOLD
                      : WPL_FONT_PLAIN;

  /* The title of a tall row stays in sight while its first lanes scroll away. */
  if (!place->pinned && place->n_bands > 1)
    y = MIN (MAX (y, picture->regions.scrolling.y + FIRST_LINE), top + place->height - FIRST_LINE);
  if (picture->focus.row == row->id) {
    wpl_canvas_fill (canvas, rect, wpl_color_mix (theme->panel, theme->accent, 0.14));
    if (picture->focus.lane == band->lane || place->n_bands == 1)
      wpl_canvas_fill (canvas, (WplRect){0, band->y, 3, band->height}, theme->accent);
  } else if (picture->hover.row == row->id) {
    wpl_canvas_fill (canvas, rect, wpl_color_mix (theme->panel, theme->text, 0.07));
  }
  if (wpl_row_can_collapse (row) && !(place->pinned && row->children->len > 0))
    paint_expander (canvas, x, y, place->collapsed, theme->dim_text);
  if (row->type == WPL_ROW_KERNEL)
    wpl_canvas_fill (
        canvas, (WplRect){x, y - 4, 9, 9},
        wpl_palette_get_color (picture->palette, g_array_index (row->sites, WplId, 0), 0));
  x += EXPANDER_WIDTH;

  /* A GPU's name is long and its second line short, so its note goes there. */
  gboolean note_below = row->type == WPL_ROW_DEVICE;
  g_autofree char *scale = wpl_place_is_chart (place) ? describe_scale (picture, band) : NULL;
  paint_line (picture, canvas, row->title, style, note_below ? NULL : get_note (place), x, y);
  if (scale != NULL)
    paint_line (picture, canvas, scale, WPL_FONT_SMALL, note_below ? get_note (place) : NULL, x,
                top + SECOND_LINE);
}

void
wpl_paint_titles (const WplPicture *picture, WplCanvas *canvas, GArray *bands)
{
  for (guint i = 0; i < bands->len; i++) {
    const WplBand *band = &g_array_index (bands, WplBand, i);

    if (wpl_paint_starts_place (bands, i)) {
      wpl_paint_clip_to_place (picture, canvas, picture->regions.titles, band->place);
      paint_title (picture, canvas, band);
    } else if (picture->focus.row == band->place->row->id && picture->focus.lane == band->lane) {
      wpl_canvas_fill (canvas, (WplRect){0, band->y, 3, band->height}, picture->theme->accent);
    }
  }
}
