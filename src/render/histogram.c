#include "render/histogram.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/units.h"

#define MIN_BAR_PX 3
#define MAX_BAR_WIDTH_PX 40
#define MARKER_PX 5
#define DOT_RADIUS_PX 1.75
#define LABEL_GAP_PX 8

static void
set_color (cairo_t *cr, uint32_t color, double alpha)
{
  cairo_set_source_rgba (cr, ((color >> 16) & 0xff) / 255.0, ((color >> 8) & 0xff) / 255.0,
                         (color & 0xff) / 255.0, alpha);
}

static double
get_centre (const WplHistogram *histogram, int width, uint32_t bin)
{
  return (bin + 0.5) * width / histogram->n_bins;
}

int
wpl_histogram_pick (const WplHistogram *histogram, int width, double x)
{
  double nearest_distance = INFINITY;
  int nearest = -1;

  for (uint32_t i = 0; i < histogram->n_bins; i++) {
    double distance = fabs (get_centre (histogram, width, i) - x);

    if (histogram->bins[i].count > 0 && distance < nearest_distance) {
      nearest_distance = distance;
      nearest = (int) i;
    }
  }
  return nearest;
}

static void
draw_bar (const WplHistogram *histogram, const WplHistogramLook *look, cairo_t *cr, uint32_t index,
          double base, double height)
{
  const WplBin *bin = &histogram->bins[index];
  double centre = get_centre (histogram, look->width, index);
  double half = MIN ((double) look->width / histogram->n_bins, MAX_BAR_WIDTH_PX) / 2;
  double left = round (centre - half);
  double width = MAX (round (centre + half) - left - 1, 1);
  gboolean is_marked = (int) index == look->marked;

  if ((int) index == look->hovered) {
    set_color (cr, look->text_color, 0.08);
    cairo_rectangle (cr, left, 0, width, base);
    cairo_fill (cr);
  }

  set_color (cr, bin->n_outliers > 0 ? look->outlier_color : look->bar_color,
             is_marked || bin->n_outliers > 0 ? 1 : 0.55);
  cairo_rectangle (cr, left, base - height, width, height);
  if (bin->n_outliers > 0) {
    cairo_new_sub_path (cr);
    cairo_arc (cr, left + width / 2, base - height - 2.5 * DOT_RADIUS_PX, DOT_RADIUS_PX, 0,
               2 * G_PI);
  }
  cairo_fill (cr);

  if (is_marked) {
    set_color (cr, look->text_color, 1);
    cairo_move_to (cr, left + width / 2, base + 1);
    cairo_rel_line_to (cr, 0.8 * MARKER_PX, MARKER_PX);
    cairo_rel_line_to (cr, -1.6 * MARKER_PX, 0);
    cairo_fill (cr);
  }
}

/* Returns the text's width, and draws nothing if that is above `room`. */
static int
draw_label (cairo_t *cr, PangoLayout *layout, const char *text, const WplHistogramLook *look,
            double align, int room)
{
  int width;
  int height;

  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, &height);
  if (width <= room) {
    cairo_move_to (cr, round (align * (look->width - width)), look->height - height);
    pango_cairo_show_layout (cr, layout);
    cairo_new_path (cr);
  }
  return width;
}

/* Returns the height that the labels take. */
static int
draw_labels (const WplHistogram *histogram, const WplHistogramLook *look, cairo_t *cr,
             PangoLayout *layout)
{
  g_autofree char *fastest = wpl_format_duration (histogram->bins[0].min_ns);
  g_autofree char *slowest = wpl_format_duration (histogram->bins[histogram->n_bins - 1].max_ns);
  int height;

  set_color (cr, look->text_color, 0.65);
  if (histogram->n_bins == 1) {
    draw_label (cr, layout, fastest, look, 0.5, look->width);
  } else {
    int left = draw_label (cr, layout, fastest, look, 0, look->width);
    int right = draw_label (cr, layout, slowest, look, 1, look->width - left);

    if (histogram->logarithmic)
      draw_label (cr, layout, _ ("log scale"), look, 0.5,
                  look->width - 2 * (MAX (left, right) + LABEL_GAP_PX));
  }
  pango_layout_get_pixel_size (layout, NULL, &height);
  return height;
}

void
wpl_histogram_draw (const WplHistogram *histogram, const WplHistogramLook *look, cairo_t *cr,
                    PangoLayout *layout)
{
  int64_t most = 1;
  double base;

  if (histogram->n_bins == 0)
    return;

  base = look->height - draw_labels (histogram, look, cr, layout) - MARKER_PX - 2;
  set_color (cr, look->text_color, 0.25);
  cairo_rectangle (cr, 0, base, look->width, 1);
  cairo_fill (cr);

  for (uint32_t i = 0; i < histogram->n_bins; i++)
    most = MAX (most, histogram->bins[i].count);
  for (uint32_t i = 0; i < histogram->n_bins; i++)
    if (histogram->bins[i].count > 0)
      draw_bar (histogram, look, cr, i, base,
                MAX (round (base * (double) histogram->bins[i].count / (double) most), MIN_BAR_PX));
}
