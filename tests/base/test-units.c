#include <locale.h>

#include "base/error.h"
#include "base/units.h"

static void
assert_takes (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_durations (void)
{
  assert_takes (wpl_format_duration (0), "0 ns");
  assert_takes (wpl_format_duration (999), "999 ns");
  assert_takes (wpl_format_duration (1000), "1.00 µs");
  assert_takes (wpl_format_duration (9996), "10.0 µs");
  assert_takes (wpl_format_duration (999499), "999 µs");
  assert_takes (wpl_format_duration (999500), "1.00 ms");
  assert_takes (wpl_format_duration (-41200), "-41.2 µs");
  assert_takes (wpl_format_duration (3600000000000), "3600 s");
  assert_takes (wpl_format_duration (INT64_MIN), "-9223372037 s");
}

static void
test_times (void)
{
  assert_takes (wpl_format_time (1203456789, 100000), "1.2035 s");
  assert_takes (wpl_format_time (1999999999, 1000000), "2.000 s");
  assert_takes (wpl_format_time (-1500, 100), "-1.5 µs");
  assert_takes (wpl_format_time (0, 1000000), "0 ms");
  assert_takes (wpl_format_time (-400, 1000), "0 µs");
  assert_takes (wpl_format_percent (-0.0001), ">-0.1%");
  assert_takes (wpl_format_time (INT64_MAX, 1), "9223372036.854775807 s");
}

static void
test_other_quantities (void)
{
  assert_takes (wpl_format_bytes (1023), "1023 B");
  assert_takes (wpl_format_bytes (4 << 20), "4.00 MiB");
  assert_takes (wpl_format_bytes (-1536), "-1.50 KiB");
  assert_takes (wpl_format_rate (12.34e9), "12.3 GB/s");
  assert_takes (wpl_format_count (999), "999");
  assert_takes (wpl_format_count (-123456), "-123,456");
  assert_takes (wpl_format_count (1234567), "1,234,567");
  assert_takes (wpl_format_percent (0), "0%");
  assert_takes (wpl_format_percent (1e-9), "<0.1%");
  assert_takes (wpl_format_percent (0.125), "12.5%");
  assert_takes (wpl_format_percent (0.99999), ">99.9%");
  assert_takes (wpl_format_percent (1), "100%");
  assert_takes (wpl_format_number (0.031234, NULL), "0.0312");
  assert_takes (wpl_format_number (1410, "MHz"), "1,410 MHz");
  assert_takes (wpl_format_number (12.34, "%"), "12.3%");
}

static void
test_parse_duration (void)
{
  static const struct {
    const char *text;
    int64_t ns;
  } good[] = {
      {"1.5s", 1500000000},  {" 200 ms ", 200000000},
      {"40us", 40000},       {"40\u00b5s", 40000},
      {"40\u03bcs", 40000},  {".5min", 30000000000},
      {"-3ns", -3},          {"0", 0},
      {"1H", 3600000000000}, {"1700000000.123456789s", 1700000000123456789},
  };
  static const char *const bad[] = {
      "",     "5", "s", "1,5s", "1.5.2s", "1e3s", "nan", "9999999999h", "99999999999999999999ns",
      "1 s x"};
  int64_t ns;

  for (size_t i = 0; i < G_N_ELEMENTS (good); i++) {
    g_assert_true (wpl_parse_duration (good[i].text, &ns, NULL));
    g_assert_cmpint (ns, ==, good[i].ns);
  }
  for (size_t i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_false (wpl_parse_duration (bad[i], &ns, &error));
    g_assert_error (error, WPL_ERROR, WPL_ERROR_USAGE);
  }
}

static void
test_parse_others (void)
{
  int64_t bytes;
  double fraction;

  g_assert_true (wpl_parse_bytes ("1.5KiB", &bytes, NULL));
  g_assert_cmpint (bytes, ==, 1536);
  g_assert_true (wpl_parse_bytes ("2GB", &bytes, NULL));
  g_assert_cmpint (bytes, ==, 2000000000);
  g_assert_false (wpl_parse_bytes ("-1", &bytes, NULL));
  g_assert_true (wpl_parse_percent ("2.5%", &fraction, NULL));
  g_assert_cmpfloat (fraction, ==, 0.025);
  g_assert_false (wpl_parse_percent ("%", &fraction, NULL));
}

static void
test_times_read_back (void)
{
  for (int i = 0; i < 10000; i++) {
    int64_t ns = ((int64_t) g_test_rand_int () * G_MAXINT32 + g_test_rand_int ()) /
                 (INT64_C (1) << g_test_rand_int_range (0, 62));
    g_autofree char *text = wpl_format_time (ns, 1);
    int64_t read;

    g_assert_true (wpl_parse_duration (text, &read, NULL));
    g_assert_cmpint (read, ==, ns);
  }
}

static void
test_decimal_comma (void)
{
  if (!setlocale (LC_NUMERIC, "de_DE.UTF-8")) {
    g_test_skip ("The locale de_DE.UTF-8 is not installed");
    return;
  }
  test_durations ();
  test_other_quantities ();
  test_parse_duration ();
  (void) setlocale (LC_NUMERIC, "C");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/units/durations", test_durations);
  g_test_add_func ("/units/times", test_times);
  g_test_add_func ("/units/other-quantities", test_other_quantities);
  g_test_add_func ("/units/parse-duration", test_parse_duration);
  g_test_add_func ("/units/parse-others", test_parse_others);
  g_test_add_func ("/units/times-read-back", test_times_read_back);
  g_test_add_func ("/units/decimal-comma", test_decimal_comma);
  return g_test_run ();
}
