/* The kernel page's charts that are made of bars: shares of a peak, stalls, and waves. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/units.h"
#include "render/kernel-chart-private.h"

#define ROW_GAP_PX 9
#define GAP_PX 10
#define STRIP_PX 26
#define SWATCH_PX 10
#define MAX_WAVES 24

double
wpl_kernel_bars_get_pitch (double line)
{
  return line + 3 + WPL_GAUGE_HEIGHT + ROW_GAP_PX;
}

static void
draw_baseline_mark (const WplKernelPen *pen, const WplKernelRow *row, double x, double y,
                    double width)
{
  if (row->baseline.type == WPL_VALUE_PERCENT)
    wpl_pen_fill_box (pen, pen->theme->text, x + (width - 2) * CLAMP (row->baseline.number, 0, 1),
                      y - 2, 2, WPL_GAUGE_HEIGHT + 4);
}

/* The label, the change and the value, over a gauge. */
static void
draw_row (const WplKernelPen *pen, const WplKernelRow *row, WplColor color, double top)
{
  const WplTheme *theme = pen->theme;
  double middle = top + pen->line / 2;
  double right = pen->width;

  /* A damaged file's figures can be of any length, and must leave the label some room. */
  right -= GAP_PX + wpl_pen_write (pen, row->text, right, middle,
                                   (WplPenText){WPL_PEN_BOLD,
                                                row->is_at_fault ? theme->bookmark : theme->text, 1,
                                                right / 2});
  if (row->change != NULL)
    right -= GAP_PX + wpl_pen_write (pen, row->change, right, middle,
                                     (WplPenText){WPL_PEN_SMALL, theme->dim_text, 1, right * 0.6});
  wpl_pen_write (pen, row->label, 0, middle, (WplPenText){WPL_PEN_PLAIN, theme->text, 0, right});
  wpl_pen_draw_gauge (pen, color, row->value.number, 0, top + pen->line + 3, pen->width);
  draw_baseline_mark (pen, row, 0, top + pen->line + 3, pen->width);
}

double
wpl_kernel_draw_bars (const WplKernelPen *pen)
{
  double top = 0;

  for (guint i = 0; i < pen->card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (pen->card->rows, WplKernelRow, i);

    if (row->is_charted) {
      draw_row (pen, row, row->is_at_fault ? pen->theme->bookmark : pen->theme->accent, top);
      top += wpl_kernel_bars_get_pitch (pen->line);
    }
  }
  return top - ROW_GAP_PX + 2;
}

/* One bar of all warp time by group, and its legend. */
static double
draw_stall_groups (const WplKernelPen *pen)
{
  double left = 0;
  double x = 0;
  double y = STRIP_PX + 6 + pen->line / 2;

  for (WplStallGroup group = 0; group < WPL_N_STALL_GROUPS; group++) {
    double share = wpl_stalls_add_group (pen->page->profile->stalls, group);
    double width = share * pen->width;
    WplColor color = wpl_stall_group_get_color (group, pen->theme);
    const char *label = wpl_stall_group_get_label (group);
    g_autofree char *percent = wpl_format_percent (share);

    wpl_pen_fill_box (pen, color, left, 0, width - 2, STRIP_PX);
    if (wpl_pen_measure (pen, percent, WPL_PEN_SMALL) + GAP_PX < width)
      wpl_pen_write (pen, percent, left + width / 2, STRIP_PX / 2.0,
                     (WplPenText){WPL_PEN_SMALL, wpl_color_get_ink (color), 0.5});
    left += width;
    if (width <= 2)
      continue;

    if (x + SWATCH_PX + 5 + wpl_pen_measure (pen, label, WPL_PEN_SMALL) > pen->width) {
      x = 0;
      y += pen->line;
    }
    wpl_pen_fill_box (pen, color, x, y - SWATCH_PX / 2.0, SWATCH_PX, SWATCH_PX);
    x += SWATCH_PX + 5;
    x += wpl_pen_write (pen, label, x, y, (WplPenText){WPL_PEN_SMALL, pen->theme->dim_text}) + 14;
  }
  return y + pen->line / 2;
}

/* Where there is room, what a reason means stands beside its bar rather than below it. */
double
wpl_kernel_draw_stalls (const WplKernelPen *pen)
{
  gboolean is_wide = pen->width >= 2 * WPL_KERNEL_CHART_MIN_WIDTH;
  double bar_height = wpl_kernel_bars_get_pitch (pen->line) - ROW_GAP_PX;
  double top = draw_stall_groups (pen) + 4;
  WplKernelPen bars = *pen;

  bars.width = is_wide ? round (pen->width * 0.48) : pen->width;
  for (guint i = 0; i < pen->card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (pen->card->rows, WplKernelRow, i);

    top += ROW_GAP_PX + 2;
    draw_row (&bars, row,
              wpl_stall_group_get_color (wpl_stall_get_info (row->stall)->group, pen->theme), top);
    if (is_wide)
      top += fmax (bar_height, wpl_pen_write_paragraph (pen, row->hint, bars.width + 24, top + 2));
    else
      top += bar_height + 4 + wpl_pen_write_paragraph (pen, row->hint, 0, top + bar_height + 4);
  }
  return top + 2;
}

double
wpl_kernel_draw_waves (const WplKernelPen *pen)
{
  double waves = pen->page->profile->figures.of[WPL_FIGURE_WAVES];
  double last_share = waves - (ceil (waves) - 1);
  int n_shown = (int) CLAMP (ceil (waves), 1, MAX_WAVES);
  double pitch = (pen->width + 3) / n_shown;
  double caption_y = STRIP_PX + 4 + pen->line / 2;
  gboolean is_at_fault = waves < 1 && pen->page->verdict->bound == WPL_BOUND_LAUNCH_SHAPE;
  g_autofree char *count = wpl_format_count ((int64_t) fmin (ceil (waves), 1e18));
  g_autofree char *share = wpl_format_percent (last_share);
  /* Translators: the number of the last wave, and a percentage. */
  g_autofree char *last = g_strdup_printf (_ ("Wave %s is %s full"), count, share);

  for (guint i = 0; i < pen->card->rows->len; i++)
    is_at_fault |= g_array_index (pen->card->rows, WplKernelRow, i).is_at_fault;
  for (int i = 0; i < n_shown; i++) {
    gboolean is_last = i == n_shown - 1;

    if (waves > MAX_WAVES && i == n_shown - 3) {
      wpl_pen_write (pen, "…", (i + 0.5) * pitch - 1.5, STRIP_PX / 2.0,
                     (WplPenText){WPL_PEN_BOLD, pen->theme->text, 0.5});
      continue;
    }
    wpl_pen_fill_box (pen, wpl_color_with_alpha (pen->theme->text, 0.1), i * pitch, 0, pitch - 3,
                      STRIP_PX);
    wpl_pen_fill_box (pen, is_last && is_at_fault ? pen->theme->bookmark : pen->theme->accent,
                      i * pitch, 0, (pitch - 3) * (is_last ? last_share : 1), STRIP_PX);
  }
  if (n_shown > 1)
    wpl_pen_write (pen, _ ("Wave 1"), 0, caption_y,
                   (WplPenText){WPL_PEN_SMALL, pen->theme->dim_text});
  wpl_pen_write (pen, last, pen->width, caption_y,
                 (WplPenText){WPL_PEN_SMALL, pen->theme->dim_text, 1});
  return caption_y + pen->line / 2;
}
