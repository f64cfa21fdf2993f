/* Kernel pages of random counters, also impossible ones, must judge soundly and draw in bounds. */
#include <math.h>

#include "metrics/catalogue.h"
#include "render/kernel-chart.h"
#include "support/trace-text.h"

#define N_KERNELS 24
#define OVERHANG_PX 8

static double
pick_value (const WplMetric *metric, gboolean is_wild)
{
  static const double wild[] = {0, -1, 1e-300, 1e300, 1e19, 101};

  if (is_wild && g_test_rand_int_range (0, 4) == 0)
    return wild[g_test_rand_int_range (0, G_N_ELEMENTS (wild))];
  if (g_str_equal (metric->unit, "%"))
    return g_test_rand_double_range (0, 100);
  return pow (10, g_test_rand_double_range (0, g_str_equal (metric->unit, "count") ? 9 : 1));
}

static WplTrace *
make_trace (void)
{
  g_autoptr (GString) text =
      g_string_new ("device H100 sms=132 cc=9.0 bandwidth=3000000000000 clock=2000000000\n");

  for (int i = 0; i < N_KERNELS; i++) {
    g_string_append_printf (
        text, "kernel k%d %dms %dms measured=1 grid=%d block=%d regs=%d shared=%d\n", i, i, i + 1,
        1 << g_test_rand_int_range (0, 24), g_test_rand_int_range (1, 257),
        g_test_rand_int_range (1, 256), g_test_rand_int_range (0, 40000));
    for (const WplMetric *metric = wpl_catalogue_get_metrics (); metric->name; metric++)
      if (metric->family == (i % 2 ? WPL_METRIC_NVPROF : WPL_METRIC_PERFWORKS) &&
          (i < 4 || g_test_rand_int_range (0, 8) > 0))
        g_string_append_printf (text, "metric %s %g\n", metric->name, pick_value (metric, i >= 8));
  }
  return wpl_test_trace_new (text->str);
}

static void
check_chart (const WplKernelPage *page, const WplKernelCard *card, PangoLayout *layout, int width)
{
  int height = wpl_kernel_chart_measure (page, card, layout, width);
  cairo_surface_t *surface = cairo_recording_surface_create (CAIRO_CONTENT_COLOR_ALPHA, NULL);
  cairo_t *cr = cairo_create (surface);
  double x, y, ink_width, ink_height;

  wpl_kernel_chart_draw (page, card, wpl_theme_get (g_test_rand_bit ()), cr, layout, width);
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_recording_surface_ink_extents (surface, &x, &y, &ink_width, &ink_height);
  g_test_message ("%s of %s, %d wide", card->id, page->profile->name, width);
  g_assert_cmpfloat (ink_width, >, width / 2.0);
  g_assert_cmpfloat (MIN (x, y), >=, -OVERHANG_PX);
  g_assert_cmpfloat (x + ink_width, <=, width + OVERHANG_PX);
  g_assert_cmpfloat (y + ink_height, <=, height + OVERHANG_PX);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

static void
test_random_pages (void)
{
  g_autoptr (WplTrace) trace = make_trace ();
  g_autoptr (GArray) sites = wpl_kernel_profile_list_sites (trace, FALSE);
  g_autoptr (WplKernelProfile) previous = NULL;
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (PangoLayout) layout = pango_layout_new (context);
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("Sans 14px");
  guint charts = 0;

  pango_layout_set_font_description (layout, font);
  g_assert_cmpuint (sites->len, ==, N_KERNELS);
  for (guint i = 0; i < sites->len; i++) {
    WplKernelProfile *profile = wpl_kernel_profile_new (
        trace, &(WplKernelQuery){g_array_index (sites, WplId, i)}, NULL, NULL);
    g_autoptr (WplKernelPage) page = wpl_kernel_page_new (profile, i % 3 ? previous : NULL);

    for (guint j = 0; j < page->verdict->faults->len; j++) {
      double gain = g_array_index (page->verdict->faults, WplKernelFault, j).gain;

      g_assert_true (isnan (gain) || (gain >= 0 && gain <= 1));
    }
    for (guint j = 0; j < page->cards->len; j++) {
      const WplKernelCard *card = page->cards->pdata[j];

      charts |= 1u << card->chart;
      if (card->chart != WPL_CHART_NONE)
        check_chart (page, card, layout, g_test_rand_int_range (WPL_KERNEL_CHART_MIN_WIDTH, 900));
    }
    g_clear_pointer (&previous, wpl_kernel_profile_unref);
    previous = profile;
  }
  g_assert_cmphex (charts, ==, (2u << WPL_CHART_WAVES) - 1);
  g_object_unref (context);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kernel-charts/random-pages", test_random_pages);
  return g_test_run ();
}
