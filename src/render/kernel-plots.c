/* The kernel page's charts with two axes: the roofline, and the curves of occupancy. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/kernel/roofline.h"
#include "base/units.h"
#include "metrics/occupancy.h"
#include "render/kernel-chart-private.h"

#define ROOFLINE_HEIGHT_PX 230
#define CURVE_HEIGHT_PX 100
#define CURVE_GAP_PX 18
#define MIN_CURVE_WIDTH_PX 200
#define MAX_DECADES 12
#define MAX_REGISTERS 256
#define MAX_THREADS 1024
#define SHARED_STEPS 256

typedef struct {
  double left;
  double top;
  double width;
  double height;
  double x_range[2];
  double y_range[2];
} Plot;

static double
place_x (const Plot *plot, double x)
{
  double share = (x - plot->x_range[0]) / (plot->x_range[1] - plot->x_range[0]);

  return plot->left + plot->width * CLAMP (share, 0, 1);
}

static double
place_y (const Plot *plot, double y)
{
  double share = (y - plot->y_range[0]) / (plot->y_range[1] - plot->y_range[0]);

  return plot->top + plot->height * (1 - CLAMP (share, 0, 1));
}

static void
write_small (const WplKernelPen *pen, const char *text, double x, double y, double align)
{
  wpl_pen_write (pen, text, x, y, (WplPenText){WPL_PEN_SMALL, pen->theme->dim_text, align});
}

/* `label` is nullable, here and in the next. */
static void
rule_across (const WplKernelPen *pen, const Plot *plot, double y, const char *label)
{
  cairo_move_to (pen->cr, plot->left, round (place_y (plot, y)) + 0.5);
  cairo_rel_line_to (pen->cr, plot->width, 0);
  wpl_pen_stroke (pen, wpl_color_with_alpha (pen->theme->text, 0.09), 1);
  write_small (pen, label, plot->left - 6, place_y (plot, y), 1);
}

static void
rule_down (const WplKernelPen *pen, const Plot *plot, double x, const char *label)
{
  cairo_move_to (pen->cr, round (place_x (plot, x)) - 0.5, plot->top);
  cairo_rel_line_to (pen->cr, 0, plot->height);
  wpl_pen_stroke (pen, wpl_color_with_alpha (pen->theme->text, 0.09), 1);
  write_small (pen, label, place_x (plot, x), plot->top + plot->height + 3 + pen->line / 2,
               x >= plot->x_range[1] ? 1 : 0.5);
}

/* "0.01", "100", "10k" and so on. */
static char *
format_power_of_ten (int exponent)
{
  static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};

  if (exponent < -3 || exponent >= 3 * (int) G_N_ELEMENTS (prefixes))
    return g_strdup_printf ("1e%d", exponent);
  if (exponent < 0)
    return g_strdup_printf ("0.%0*d", -exponent, 1);
  return g_strdup_printf ("1%.*s%s", exponent % 3, "00", prefixes[exponent / 3]);
}

static void
include (double range[2], double value, double margin)
{
  range[0] = fmin (range[0], floor (log10 (value) - margin));
  range[1] = fmax (range[1], ceil (log10 (value) + margin));
}

static void
include_points (Plot *plot, const WplRoofline *roofline)
{
  for (WplRoof roof = 0; roof < WPL_N_ROOFS; roof++) {
    if (roofline->achieved[roof] > 0) {
      include (plot->x_range, roofline->intensities[roof], 0.15);
      include (plot->y_range, roofline->achieved[roof], 0.15);
    }
  }
}

static void
fit_roofline (Plot *plot, const WplRoofline *roofline, const WplRoofline *baseline)
{
  include_points (plot, roofline);
  include_points (plot, baseline);
  for (WplRoof roof = 0; roof < WPL_N_ROOFS; roof++) {
    if (isnormal (roofline->ceilings[roof])) {
      include (plot->x_range, roofline->ceilings[roof] / roofline->bytes_per_s, 0.9);
      include (plot->y_range, roofline->ceilings[roof], 0.3);
    }
  }
  plot->x_range[0] = fmax (plot->x_range[0], plot->x_range[1] - MAX_DECADES);
  plot->y_range[0] = fmax (plot->y_range[0], plot->y_range[1] - MAX_DECADES);
}

static void
draw_decades (const WplKernelPen *pen, const Plot *plot)
{
  double n_across = plot->x_range[1] - plot->x_range[0];
  int stride = (int) ceil (2.6 * pen->line * n_across / plot->width);

  for (int decade = (int) plot->y_range[0]; decade <= plot->y_range[1]; decade++) {
    g_autofree char *label = format_power_of_ten (decade);

    rule_across (pen, plot, decade, label);
  }
  for (int decade = (int) plot->x_range[0]; decade <= plot->x_range[1]; decade++) {
    g_autofree char *label = decade % MAX (stride, 1) == 0 ? format_power_of_ten (decade) : NULL;

    rule_down (pen, plot, decade, label);
  }
}

static WplColor
get_roof_color (const WplTheme *theme, WplRoof roof)
{
  if (roof == WPL_ROOF_FP32)
    return theme->accent;
  if (roof == WPL_ROOF_FP64)
    return theme->dark ? 0xffdc8add : 0xff9141ac;
  return theme->dark ? 0xff57d89a : 0xff1b8553;
}

/* The slope is device memory's limit, and runs up to the highest ceiling. */
static void
draw_slope (const WplKernelPen *pen, const Plot *plot, const WplRoofline *roofline)
{
  double offset = log10 (roofline->bytes_per_s);
  double start = fmax (plot->x_range[0], plot->y_range[0] - offset);
  double end = start;
  g_autofree char *rate = wpl_format_rate (roofline->bytes_per_s);
  g_autofree char *label = g_strdup_printf (_ ("Memory %s"), rate);

  for (WplRoof roof = 0; roof < WPL_N_ROOFS; roof++)
    end = fmax (end, log10 (roofline->ceilings[roof]) - offset);

  double x = place_x (plot, start);
  double y = place_y (plot, start + offset);
  double run = place_x (plot, end) - x;
  double rise = place_y (plot, end + offset) - y;

  cairo_move_to (pen->cr, x, y);
  cairo_rel_line_to (pen->cr, run, rise);
  wpl_pen_stroke (pen, pen->theme->dim_text, 2);
  if (wpl_pen_measure (pen, label, WPL_PEN_SMALL) > hypot (run, rise))
    return;
  cairo_save (pen->cr);
  cairo_translate (pen->cr, x + run / 2, y + rise / 2);
  cairo_rotate (pen->cr, atan2 (rise, run));
  write_small (pen, label, 0, -pen->line / 2 - 4, 0.5);
  cairo_restore (pen->cr);
}

/* Each label lies above its line, except that the lowest may need to go below. */
static void
draw_ceilings (const WplKernelPen *pen, const Plot *plot, const WplRoofline *roofline)
{
  double above = -INFINITY;

  for (int roof = WPL_N_ROOFS - 1; roof >= 0; roof--) {
    double ceiling = roofline->ceilings[roof];
    WplColor color = get_roof_color (pen->theme, roof);

    if (!isnormal (ceiling))
      continue;

    double y = round (place_y (plot, log10 (ceiling)));
    double label_y =
        y - above >= pen->line ? y - pen->line / 2 : fmax (y, above) + pen->line / 2 + 1;
    g_autofree char *rate = wpl_format_operation_rate (ceiling);
    g_autofree char *label = g_strjoin (" ", wpl_roof_get_label (roof), rate, NULL);

    cairo_move_to (pen->cr, place_x (plot, log10 (ceiling / roofline->bytes_per_s)), y);
    cairo_line_to (pen->cr, plot->left + plot->width, y);
    wpl_pen_stroke (pen, color, 2);
    wpl_pen_write (pen, label, plot->left + plot->width - 2, label_y,
                   (WplPenText){WPL_PEN_SMALL, color, 1});
    above = fmax (y, label_y + pen->line / 2);
  }
}

/* A dashed line shows how far the kernel is below its roof. */
static void
draw_points (const WplKernelPen *pen, const Plot *plot, const WplRoofline *roofline,
             gboolean is_baseline)
{
  for (WplRoof roof = 0; roof < WPL_N_ROOFS; roof++) {
    if (!(roofline->achieved[roof] > 0))
      continue;

    double x = place_x (plot, log10 (roofline->intensities[roof]));
    double y = place_y (plot, log10 (roofline->achieved[roof]));
    double limit =
        fmin (roofline->ceilings[roof], roofline->intensities[roof] * roofline->bytes_per_s);

    if (!is_baseline) {
      cairo_set_dash (pen->cr, (const double[]){3, 3}, 2, 0);
      cairo_move_to (pen->cr, x, y);
      cairo_line_to (pen->cr, x, place_y (plot, log10 (limit)));
      wpl_pen_stroke (pen, get_roof_color (pen->theme, roof), 1);
      cairo_set_dash (pen->cr, NULL, 0, 0);
    }
    wpl_pen_draw_dot (pen, get_roof_color (pen->theme, roof), x, y, is_baseline);
  }
}

double
wpl_kernel_draw_roofline (const WplKernelPen *pen)
{
  double left = wpl_pen_measure (pen, "100M", WPL_PEN_SMALL) + 8;
  Plot plot = {left,
               1.5 * pen->line,
               pen->width - left,
               ROOFLINE_HEIGHT_PX,
               {INFINITY, -INFINITY},
               {INFINITY, -INFINITY}};
  double caption_y = plot.top + plot.height + 3 + 1.5 * pen->line;
  WplRoofline roofline;
  WplRoofline baseline = {0};

  if (!wpl_roofline_compute (pen->page->profile, &roofline))
    return 0;
  if (pen->page->baseline != NULL && !wpl_roofline_compute (pen->page->baseline, &baseline))
    baseline = (WplRoofline){0};
  fit_roofline (&plot, &roofline, &baseline);

  write_small (pen, _ ("Operations per second"), 0, pen->line / 2, 0);
  write_small (pen, _ ("Operations per byte of device memory traffic"), pen->width, caption_y, 1);
  draw_decades (pen, &plot);
  draw_slope (pen, &plot, &roofline);
  draw_ceilings (pen, &plot, &roofline);
  draw_points (pen, &plot, &baseline, TRUE);
  draw_points (pen, &plot, &roofline, FALSE);
  return caption_y + pen->line / 2;
}

static double
find_occupancy (const WplKernelProfile *profile, const WplArchitecture *architecture,
                WplFigure varied, double value)
{
  const double *of = profile->figures.of;
  WplBlockNeeds needs = {
      (uint32_t) (varied == WPL_FIGURE_THREADS ? value : of[WPL_FIGURE_THREADS]),
      (uint32_t) (varied == WPL_FIGURE_REGISTERS ? value : of[WPL_FIGURE_REGISTERS]),
      (uint64_t) (varied == WPL_FIGURE_SHARED_SIZE ? value : of[WPL_FIGURE_SHARED_SIZE]),
      /* The driver would size shared memory anew for another launch. */
      0,
  };
  WplOccupancy occupancy = wpl_occupancy_compute (architecture, &needs);

  return wpl_occupancy_get_fraction (&occupancy);
}

static double
measure_curve_margin (const WplKernelPen *pen)
{
  return ceil (wpl_pen_measure (pen, "100%", WPL_PEN_SMALL)) + 6;
}

static void
draw_curve (const WplKernelPen *pen, Plot plot, const WplArchitecture *architecture,
            const WplKernelRow *row)
{
  const WplKernelProfile *profile = pen->page->profile;
  gboolean is_shared = row->figure == WPL_FIGURE_SHARED_SIZE;
  gboolean is_threads = row->figure == WPL_FIGURE_THREADS;
  double most = is_shared ? architecture->shared_bytes : is_threads ? MAX_THREADS : MAX_REGISTERS;
  int n_steps = is_shared ? SHARED_STEPS : is_threads ? MAX_THREADS / WPL_WARP_SIZE : MAX_REGISTERS;
  double margin = measure_curve_margin (pen);
  double title_y = plot.top - 10 - pen->line / 2;
  double right = plot.left + plot.width;
  double used = wpl_pen_write (pen, row->text, right, title_y,
                               (WplPenText){WPL_PEN_BOLD, pen->theme->text, 1});

  wpl_pen_write (pen, row->label, plot.left - margin, title_y,
                 (WplPenText){WPL_PEN_SMALL, pen->theme->text, 0, plot.width + margin - used - 6});
  plot.x_range[1] = fmax (most, 1);
  rule_across (pen, &plot, 0, "0%");
  rule_across (pen, &plot, 0.5, "50%");
  rule_across (pen, &plot, 1, "100%");
  for (int half = 0; half <= 2; half++) {
    double value = most * half / 2;
    g_autofree char *label = g_strdup_printf (is_shared && half > 0 ? "%.0f KiB" : "%.0f",
                                              is_shared ? value / 1024 : value);

    rule_down (pen, &plot, value, label);
  }

  for (int step = 1; step <= n_steps; step++) {
    /* A thread has 255 registers at most. */
    double value = most * step / n_steps - (!is_shared && !is_threads && step == n_steps);
    double y = place_y (&plot, find_occupancy (profile, architecture, row->figure, value));

    cairo_line_to (pen->cr, place_x (&plot, most * (step - 1) / n_steps), y);
    cairo_line_to (pen->cr, place_x (&plot, most * step / n_steps), y);
  }
  wpl_chart_set_color (pen->cr, pen->theme->accent);
  cairo_set_line_width (pen->cr, 2);
  cairo_stroke_preserve (pen->cr);
  cairo_line_to (pen->cr, right, plot.top + plot.height);
  cairo_line_to (pen->cr, plot.left, plot.top + plot.height);
  wpl_chart_set_color (pen->cr, wpl_color_with_alpha (pen->theme->accent, 0.12));
  cairo_fill (pen->cr);
  wpl_pen_draw_dot (pen, pen->theme->text, place_x (&plot, profile->figures.of[row->figure]),
                    place_y (&plot, profile->figures.of[WPL_FIGURE_THEORETICAL_OCCUPANCY]), FALSE);
}

double
wpl_kernel_draw_curves (const WplKernelPen *pen)
{
  const GArray *rows = pen->card->rows;
  guint n_across = pen->width >= rows->len * MIN_CURVE_WIDTH_PX ? rows->len : 1;
  double pitch = (pen->width + CURVE_GAP_PX) / n_across;
  double height = 2 * pen->line + 13 + CURVE_HEIGHT_PX;
  double margin = measure_curve_margin (pen);
  double top = 0;
  WplArchitecture architecture;

  if (!wpl_architecture_for_device (wpl_kernel_profile_get_device (pen->page->profile),
                                    &architecture))
    return 0;
  for (guint i = 0; i < rows->len; i++) {
    top = n_across > 1 ? 0 : i * (height + CURVE_GAP_PX);

    /* The dot may lie on the right edge. */
    Plot plot = {round (i % n_across * pitch + margin),
                 top + pen->line + 10,
                 round (pitch - CURVE_GAP_PX - margin - 6),
                 CURVE_HEIGHT_PX,
                 {0, 1},
                 {0, 1}};
    draw_curve (pen, plot, &architecture, &g_array_index (rows, WplKernelRow, i));
  }
  return top + height;
}
