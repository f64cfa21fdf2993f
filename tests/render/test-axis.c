#include "base/units.h"
#include "render/ruler.h"
#include "support/trace-text.h"

#include <math.h>

static int64_t
parse (const char *label)
{
  g_autoptr (GString) text = g_string_new (*label == '+' ? label + 1 : label);
  int64_t time_ns = 0;

  g_string_replace (text, "−", "-", 0);
  g_assert_true (wpl_parse_duration (text->str, &time_ns, NULL));
  return time_ns;
}

static WplSpan
make_random_span (void)
{
  int64_t start_ns = (int64_t) pow (10, g_test_rand_double_range (0, 17)) *
                     (g_test_rand_int_range (0, 8) ? 1 : -1);

  return (WplSpan){start_ns, start_ns + WPL_MIN_SPAN_NS +
                                 (int64_t) pow (10, g_test_rand_double_range (0, 14))};
}

static void
test_labels_read_back_exactly (void)
{
  for (int round = 0; round < 3000; round++) {
    WplSpan span = make_random_span ();
    WplRuler ruler = wpl_ruler_plan (span, 1000);
    g_autofree char *base = wpl_ruler_format_base (&ruler);
    int count = 0;

    for (int64_t time_ns = ruler.first_ns; time_ns < span.end_ns;
         time_ns += ruler.step_ns, count++) {
      g_autofree char *label = wpl_ruler_format_tick (&ruler, time_ns);

      g_assert_cmpint ((base != NULL ? parse (base) : 0) + parse (label), ==, time_ns);
      g_assert_cmpint (g_utf8_strlen (label, -1), <=, 14);
    }
    g_assert_cmpint (count, >=, 4);
    g_assert_cmpint (count, <=, 13);
  }
}

static void
test_deep_zoom_counts_from_a_base (void)
{
  WplRuler ruler = wpl_ruler_plan ((WplSpan){1204310000, 1204410000}, 1000);
  g_autofree char *base = wpl_ruler_format_base (&ruler);
  g_autofree char *label = wpl_ruler_format_tick (&ruler, 1204320000);

  g_assert_cmpstr (base, ==, "1.204 s");
  g_assert_cmpstr (label, ==, "+320 µs");
}

static void
test_zoom_holds_the_pivot (void)
{
  for (int round = 0; round < 1000; round++) {
    WplSpan span = make_random_span ();
    double position = g_test_rand_double ();
    WplSpan zoomed = wpl_span_zoom (span, g_test_rand_double_range (0.1, 10), position);

    g_assert_cmpint (
        ABS (wpl_span_get_time (zoomed, position) - wpl_span_get_time (span, position)), <=, 2);
    g_assert_cmpint (wpl_span_get_length (zoomed), >=, WPL_MIN_SPAN_NS);
    g_assert_true (wpl_span_equal (wpl_span_interpolate (span, zoomed, 1), zoomed));
  }
}

static void
test_extremes_stay_in_range (void)
{
  WplSpan all = wpl_span_pad ((WplSpan){INT64_MIN, INT64_MAX}, 0.1);
  WplSpan moved = wpl_span_clamp (wpl_span_pan (wpl_span_zoom (all, 1e9, 0.3), 1e30), all);

  g_assert_cmpint (moved.start_ns, <, moved.end_ns);
  g_assert_cmpint (wpl_ruler_plan (all, 1000).step_ns, >, 0);
  g_assert_cmpint (wpl_ruler_plan ((WplSpan){all.start_ns, 0}, 1).step_ns, >, 0);
}

static void
test_opens_on_the_bulk_of_the_work (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (
      "runtime cudaFree 0 5s\nmemset Memset 5s 5001ms\nkernel a 20s 20040ms\nkernel a 20050ms "
      "20090ms\n"
      "kernel a 20100ms 20140ms\nkernel a 20150ms 20200ms\nruntime cudaDeviceReset 50s 60s");
  WplSpan span = wpl_span_of_activity (trace);

  g_assert_cmpint (span.start_ns, <, INT64_C (20000000000));
  g_assert_cmpint (span.end_ns, >, INT64_C (20200000000));
  g_assert_cmpint (wpl_span_get_length (span), <, 300000000);
}

static void
test_opens_on_all_of_even_work (void)
{
  g_autoptr (WplTrace) trace =
      wpl_test_trace_new ("kernel a 1s 1001ms\nkernel a 5s 5001ms\nkernel a 9s 9001ms");
  WplSpan span = wpl_span_of_activity (trace);

  g_assert_cmpint (span.start_ns, <, 1000000000);
  g_assert_cmpint (span.end_ns, >, INT64_C (9001000000));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ruler/labels-read-back-exactly", test_labels_read_back_exactly);
  g_test_add_func ("/ruler/deep-zoom-counts-from-a-base", test_deep_zoom_counts_from_a_base);
  g_test_add_func ("/span/zoom-holds-the-pivot", test_zoom_holds_the_pivot);
  g_test_add_func ("/span/extremes-stay-in-range", test_extremes_stay_in_range);
  g_test_add_func ("/span/opens-on-the-bulk-of-the-work", test_opens_on_the_bulk_of_the_work);
  g_test_add_func ("/span/opens-on-all-of-even-work", test_opens_on_all_of_even_work);
  return g_test_run ();
}
