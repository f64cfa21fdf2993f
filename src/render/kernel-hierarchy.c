/* The way from the threads down to device memory: a box for each level, with its use and its hit
 * rate, and between them a pair of arrows whose thickness shows the bytes.
 */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "render/kernel-chart-private.h"

#define PADDING_PX 6
#define COLUMN_GAP_PX 8
#define MAX_ARROW_PX 8
#define ARROW_ROOM_PX 16

static const WplFigures *
get_figures (const WplKernelPen *pen)
{
  return &pen->page->profile->figures;
}

static double
get_box_height (const WplKernelPen *pen)
{
  return 2 * pen->line + 2 * PADDING_PX - 2;
}

static void
append_figure (const WplKernelPen *pen, GString *text, const char *before, WplFigure figure)
{
  g_autofree char *value = wpl_figures_format (get_figures (pen), figure);

  if (value != NULL)
    g_string_append_printf (text, "%s%s %s", text->len > 0 ? "  ·  " : "", before, value);
}

/* The box is filled from the left as far as the level is busy. */
static void
draw_level (const WplKernelPen *pen, const char *title, WplFigure use, WplFigure hits, double x,
            double top, double width)
{
  const WplTheme *theme = pen->theme;
  double height = get_box_height (pen);
  double busy = fmin (fmax (get_figures (pen)->of[use], 0), 1);
  g_autoptr (GString) detail = g_string_new (NULL);

  append_figure (pen, detail, _ ("Busy"), use);
  append_figure (pen, detail, _ ("Hits"), hits);

  cairo_save (pen->cr);
  wpl_pen_trace_box (pen, x + 0.5, top + 0.5, width - 1, height - 1, 7);
  cairo_clip (pen->cr);
  wpl_chart_set_color (pen->cr, wpl_color_with_alpha (theme->text, 0.04));
  cairo_paint (pen->cr);
  cairo_rectangle (pen->cr, x, top, round (width * busy), height);
  wpl_chart_set_color (pen->cr, wpl_color_with_alpha (theme->accent, 0.22));
  cairo_fill (pen->cr);
  cairo_restore (pen->cr);
  wpl_pen_trace_box (pen, x + 0.5, top + 0.5, width - 1, height - 1, 7);
  wpl_pen_stroke (pen, wpl_color_with_alpha (theme->text, 0.22), 1);

  wpl_pen_write (pen, title, x + width / 2,
                 top + (detail->len > 0 ? PADDING_PX + pen->line / 2 : height / 2),
                 (WplPenText){WPL_PEN_BOLD, theme->text, 0.5, width - 4});
  wpl_pen_write (pen, detail->str, x + width / 2, top + height - PADDING_PX - pen->line / 2 + 1,
                 (WplPenText){WPL_PEN_SMALL, theme->text, 0.5, width - 4});
}

static void
draw_arrow (const WplKernelPen *pen, WplColor color, double share, double x, double tail,
            double tip)
{
  double half = (1.5 + (MAX_ARROW_PX - 1.5) * sqrt (fmin (fmax (share, 0), 1))) / 2;
  double neck = tip + (tip > tail ? -8 : 8);

  cairo_move_to (pen->cr, x - half, tail);
  cairo_line_to (pen->cr, x - half, neck);
  cairo_line_to (pen->cr, x - half - 3, neck);
  cairo_line_to (pen->cr, x, tip);
  cairo_line_to (pen->cr, x + half + 3, neck);
  cairo_line_to (pen->cr, x + half, neck);
  cairo_line_to (pen->cr, x + half, tail);
  wpl_chart_set_color (pen->cr, color);
  cairo_fill (pen->cr);
}

/* `read` is followed by the figure for what was written. `most` gets the thickest arrow. */
static double
draw_link (const WplKernelPen *pen, const char *title, WplFigure read, double most, double x,
           double top, double width)
{
  const WplTheme *theme = pen->theme;
  const WplColor colors[] = {theme->accent, theme->dark ? 0xffdc8add : 0xff9141ac};
  double line = pen->line - 1;
  double height = (title != NULL ? 3 : 2) * line + 2 * PADDING_PX;
  double text_width = fmin (width - 2 * ARROW_ROOM_PX - 4, 5 * pen->line);
  double left = x + (width - text_width - 2 * ARROW_ROOM_PX - 4) / 2;
  double text_x = left + 2 * ARROW_ROOM_PX + 4;

  wpl_pen_write (pen, title, text_x, top + PADDING_PX + line / 2,
                 (WplPenText){WPL_PEN_SMALL, theme->dim_text, 0, x + width - text_x});
  for (int is_write = 0; is_write < 2; is_write++) {
    double amount = get_figures (pen)->of[read + is_write];
    g_autofree char *text = wpl_figures_format (get_figures (pen), read + is_write);
    double ends[] = {top + 3, top + height - 3};

    draw_arrow (pen, amount > 0 ? colors[is_write] : wpl_color_with_alpha (theme->text, 0.2),
                amount / most, left + (is_write + 0.5) * ARROW_ROOM_PX, ends[!is_write],
                ends[is_write]);
    wpl_pen_write (pen, text != NULL ? text : _ ("unknown"), text_x,
                   top + height - PADDING_PX - (1.5 - is_write) * line,
                   (WplPenText){WPL_PEN_SMALL, amount > 0 ? colors[is_write] : theme->dim_text, 0,
                                x + width + COLUMN_GAP_PX - text_x});
  }
  return height;
}

double
wpl_kernel_draw_hierarchy (const WplKernelPen *pen)
{
  const double *of = get_figures (pen)->of;
  double passes = fmax (of[WPL_FIGURE_SHARED_LOADS], of[WPL_FIGURE_SHARED_STORES]);
  double cached = passes > 0 ? round (pen->width * 0.62) : pen->width;
  double shared_x = cached + COLUMN_GAP_PX;
  double top = pen->line + 2 * PADDING_PX;
  double most = 1;

  for (WplFigure figure = WPL_FIGURE_GLOBAL_READ; figure <= WPL_FIGURE_DRAM_WRITTEN; figure++)
    if (wpl_figure_get_info (figure)->type == WPL_VALUE_BYTES)
      most = fmax (most, of[figure]);

  wpl_pen_fill_box (pen, wpl_color_with_alpha (pen->theme->text, 0.1), 0, 0, pen->width, top);
  wpl_pen_write (pen, _ ("Threads"), pen->width / 2, top / 2,
                 (WplPenText){WPL_PEN_BOLD, pen->theme->text, 0.5});

  /* A pass through shared memory carries up to a word from each of its 32 banks. */
  if (passes > 0)
    draw_link (pen, _ ("Passes"), WPL_FIGURE_SHARED_LOADS, most / 128, shared_x, top,
               pen->width - shared_x);
  draw_link (pen, _ ("Global"), WPL_FIGURE_GLOBAL_READ, most, 0, top, cached / 2);
  top += draw_link (pen, _ ("Local"), WPL_FIGURE_LOCAL_READ, most, cached / 2, top, cached / 2);

  if (passes > 0)
    draw_level (pen, _ ("Shared"), WPL_FIGURE_SHARED_USE, WPL_FIGURE_NONE, shared_x, top,
                pen->width - shared_x);
  draw_level (pen, _ ("L1 cache"), WPL_FIGURE_L1_USE, WPL_FIGURE_L1_HITS, 0, top, cached);
  top += get_box_height (pen);
  top += draw_link (pen, NULL, WPL_FIGURE_L2_READ, most, 0, top, cached);
  draw_level (pen, _ ("L2 cache"), WPL_FIGURE_L2_USE, WPL_FIGURE_L2_HITS, 0, top, pen->width);
  top += get_box_height (pen);
  top += draw_link (pen, NULL, WPL_FIGURE_DRAM_READ, most, 0, top, cached);
  draw_level (pen, _ ("Device memory"), WPL_FIGURE_DRAM_USE, WPL_FIGURE_NONE, 0, top, pen->width);
  return top + get_box_height (pen);
}
