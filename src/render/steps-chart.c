#include "render/steps-chart.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/units.h"
#include "render/chart-private.h"

#define MIN_BAR_WIDTH_PX 3
#define MAX_BAR_WIDTH_PX 48
#define MAX_TIMES_TYPICAL 4
#define ARROW_PX 5
#define SWATCH_PX 8
#define LEGEND_GAP_PX 12

typedef enum {
  STEP_WARM_UP,
  STEP_STEADY,
  STEP_SLOW,
  N_STEP_CLASSES
} StepClass;

static guint
count_bars (const WplSteps *steps, int width)
{
  return MIN (steps->steps->len, (guint) MAX (width / MIN_BAR_WIDTH_PX, 1));
}

static guint
get_first_step (const WplSteps *steps, guint n_bars, guint bar)
{
  return (guint) ((guint64) bar * steps->steps->len / n_bars);
}

static guint
find_slowest (const WplSteps *steps, guint n_bars, guint bar)
{
  guint slowest = get_first_step (steps, n_bars, bar);

  for (guint i = slowest, end = get_first_step (steps, n_bars, bar + 1); i < end; i++)
    if (wpl_steps_get_duration (steps, i) > wpl_steps_get_duration (steps, slowest))
      slowest = i;
  return slowest;
}

int
wpl_steps_chart_pick (const WplSteps *steps, int width, double x)
{
  guint n_bars = count_bars (steps, width);

  if (n_bars == 0)
    return -1;
  return (int) find_slowest (steps, n_bars,
                             (guint) CLAMP (x * n_bars / MAX (width, 1), 0, n_bars - 1));
}

static StepClass
classify (const WplSteps *steps, guint index)
{
  if (index < steps->n_warm_up)
    return STEP_WARM_UP;
  return wpl_steps_get_duration (steps, index) > steps->slow_ns ? STEP_SLOW : STEP_STEADY;
}

static WplColor
get_color (const WplTheme *theme, StepClass step_class)
{
  if (step_class == STEP_SLOW)
    return theme->lost;
  return wpl_color_mix (step_class == STEP_STEADY ? theme->accent : theme->dim_text,
                        theme->background, 0.4);
}

/* Returns the height that it takes at the bottom. */
static int
draw_legend (const WplSteps *steps, const WplStepsLook *look, cairo_t *cr, PangoLayout *layout)
{
  const char *names[N_STEP_CLASSES] = {_ ("Warm-up"), _ ("Steady"), _ ("Slow")};
  g_autofree char *time = wpl_format_duration (wpl_steps_get_duration (steps, steps->typical));
  g_autofree char *typical = g_strdup_printf (_ ("Dashed: the typical step, %s"), time);
  int height;
  int x = 0;

  pango_layout_set_text (layout, typical, -1);
  pango_layout_get_pixel_size (layout, NULL, &height);

  double y = look->height - height / 2.0;

  for (StepClass each = 0; each < N_STEP_CLASSES; each++) {
    wpl_chart_set_color (cr, get_color (look->theme, each));
    cairo_rectangle (cr, x, round (y - SWATCH_PX / 2.0), SWATCH_PX, SWATCH_PX);
    cairo_fill (cr);
    x += SWATCH_PX + 4;
    wpl_chart_set_color (cr, look->theme->dim_text);
    x += wpl_chart_draw_text (cr, layout, names[each], x, y, look->width - x, 0) + LEGEND_GAP_PX;
  }
  wpl_chart_draw_text (cr, layout, typical, x, y, look->width - x, 1);
  return height;
}

static void
draw_arrow (cairo_t *cr, double x, double tip_y)
{
  cairo_move_to (cr, x, tip_y);
  cairo_rel_line_to (cr, 0.7 * ARROW_PX, ARROW_PX);
  cairo_rel_line_to (cr, -1.4 * ARROW_PX, 0);
  cairo_fill (cr);
}

void
wpl_steps_chart_draw (const WplSteps *steps, const WplStepsLook *look, cairo_t *cr,
                      PangoLayout *layout)
{
  guint n_bars = count_bars (steps, look->width);

  if (n_bars == 0)
    return;

  g_autofree guint *shown = g_new (guint, n_bars);
  double typical_ns = (double) wpl_steps_get_duration (steps, steps->typical);
  double base = look->height - draw_legend (steps, look, cr, layout) - ARROW_PX - 2;
  double room = base - ARROW_PX - 1;
  double pitch = (double) look->width / n_bars;
  double half = MIN (pitch, MAX_BAR_WIDTH_PX) / 2;
  double top_ns = 0;

  for (guint bar = 0; bar < n_bars; bar++) {
    shown[bar] = find_slowest (steps, n_bars, bar);
    top_ns = MAX (top_ns, (double) wpl_steps_get_duration (steps, shown[bar]));
  }
  top_ns = MAX (MIN (top_ns, MAX_TIMES_TYPICAL * typical_ns), 1);

  for (guint bar = 0; bar < n_bars; bar++) {
    double share = (double) wpl_steps_get_duration (steps, shown[bar]) / top_ns;
    double height = MAX (round (room * MIN (share, 1)), 1);
    double centre = (bar + 0.5) * pitch;
    double left = round (centre - half);

    wpl_chart_set_color (cr, get_color (look->theme, classify (steps, shown[bar])));
    cairo_rectangle (cr, left, base - height, MAX (round (centre + half) - left - 1, 1), height);
    cairo_fill (cr);
    if (share > 1)
      draw_arrow (cr, centre - 0.5, 0);
    if (look->marked >= (int) get_first_step (steps, n_bars, bar) &&
        look->marked < (int) get_first_step (steps, n_bars, bar + 1)) {
      wpl_chart_set_color (cr, look->theme->text);
      draw_arrow (cr, centre - 0.5, base + 1);
    }
  }

  cairo_save (cr);
  wpl_chart_set_color (cr, look->theme->text);
  cairo_set_line_width (cr, 1);
  cairo_set_dash (cr, (const double[]){4, 3}, 2, 0);
  cairo_move_to (cr, 0, base - round (room * typical_ns / top_ns) + 0.5);
  cairo_rel_line_to (cr, look->width, 0);
  cairo_stroke (cr);
  cairo_restore (cr);
}
