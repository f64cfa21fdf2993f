#include "render/breakdown-bar.h"

#include <math.h>

#include "base/units.h"
#include "render/chart-private.h"

#define LABEL_MARGIN_PX 5
#define HATCH_SPACING_PX 7

static const WplColor colors[WPL_N_SPENT] = {
    [WPL_SPENT_COMPUTE] = 0xff1c71d8,     [WPL_SPENT_COMMUNICATION] = 0xff8f3c9a,
    [WPL_SPENT_COPIES] = 0xfff1c343,      [WPL_SPENT_START_UP] = 0xff8b8b90,
    [WPL_SPENT_HOST] = 0xffe0474f,        [WPL_SPENT_LAUNCH] = 0xff31c37f,
    [WPL_SPENT_SYNC] = 0xff7f74e0,        [WPL_SPENT_COPY_CALLS] = 0xffe4701e,
    [WPL_SPENT_ALLOCATION] = 0xff2fb4c9,  [WPL_SPENT_MODULES] = 0xffd560b8,
    [WPL_SPENT_OTHER_CALLS] = 0xff8fa62a, [WPL_SPENT_SHUTDOWN] = 0xff6f8fb5,
};

WplColor
wpl_spent_get_color (WplSpent spent, const WplTheme *theme)
{
  return spent < WPL_SPENT_START_UP ? colors[spent]
                                    : wpl_color_mix (colors[spent], theme->background, 0.5);
}

/* Where the part after `n_parts` others starts. */
static double
get_edge (const WplBreakdown *breakdown, int width, int n_parts)
{
  double time_ns = 0;

  for (int spent = 0; spent < n_parts; spent++)
    time_ns += (double) breakdown->spent_ns[spent];
  return round (width * time_ns / (double) MAX (breakdown->total_ns, 1));
}

int
wpl_breakdown_bar_pick (const WplBreakdown *breakdown, int width, double x)
{
  for (int spent = 0; spent < WPL_N_SPENT && x >= 0; spent++)
    if (x < get_edge (breakdown, width, spent + 1))
      return spent;
  return -1;
}

static void
hatch (cairo_t *cr, const WplBreakdownLook *look, int left, int right)
{
  for (int x = left - look->height; x < right; x += HATCH_SPACING_PX) {
    cairo_move_to (cr, x, look->height);
    cairo_rel_line_to (cr, look->height, -look->height);
  }
  cairo_set_line_width (cr, 1);
  wpl_chart_set_color (cr, wpl_color_with_alpha (look->theme->background, 0.35));
  cairo_stroke (cr);
}

static void
draw_part (const WplBreakdown *breakdown, const WplBreakdownLook *look, cairo_t *cr,
           PangoLayout *layout, int spent)
{
  double left = get_edge (breakdown, look->width, spent);
  double width = get_edge (breakdown, look->width, spent + 1) - left;
  double room = width - 2 * LABEL_MARGIN_PX;
  WplColor fill = wpl_spent_get_color (spent, look->theme);
  g_autofree char *share =
      wpl_format_percent ((double) breakdown->spent_ns[spent] / (double) breakdown->total_ns);
  g_autofree char *label = g_strjoin (" ", wpl_spent_get_label (spent), share, NULL);

  /* The gap that parts neighbours must not swallow a thin one. */
  width -= width > 3;
  cairo_save (cr);
  cairo_rectangle (cr, left, 0, width, look->height);
  cairo_clip (cr);
  wpl_chart_set_color (cr, fill);
  cairo_paint (cr);
  if (spent >= WPL_SPENT_START_UP)
    hatch (cr, look, (int) left, (int) (left + width));

  wpl_chart_set_color (cr, wpl_color_get_ink (fill));
  if (!wpl_chart_draw_text (cr, layout, label, left + LABEL_MARGIN_PX, look->height / 2.0, room,
                            0.5))
    wpl_chart_draw_text (cr, layout, share, left + LABEL_MARGIN_PX, look->height / 2.0, room, 0.5);
  if (spent == look->marked) {
    wpl_chart_set_color (cr, look->theme->text);
    cairo_set_line_width (cr, 4);
    cairo_rectangle (cr, left, 0, width, look->height);
    cairo_stroke (cr);
  }
  cairo_restore (cr);
}

void
wpl_breakdown_bar_draw (const WplBreakdown *breakdown, const WplBreakdownLook *look, cairo_t *cr,
                        PangoLayout *layout)
{
  for (int spent = 0; spent < WPL_N_SPENT; spent++)
    if (breakdown->spent_ns[spent] > 0 && breakdown->total_ns > 0)
      draw_part (breakdown, look, cr, layout, spent);
}
