#include "store/coverage.h"

#define SPAN 40000

static WplInterval
random_interval (void)
{
  int64_t start = g_test_rand_int_range (0, SPAN - 8);

  return (WplInterval){start, start + g_test_rand_int_range (0, 8)};
}

static void
test_fits_like_a_list (void)
{
  g_autoptr (GArray) list = g_array_new (FALSE, FALSE, sizeof (WplInterval));
  WplCoverage coverage;

  wpl_coverage_init (&coverage, UINT32_MAX);
  for (int i = 0; i < 5000; i++) {
    WplInterval interval = random_interval ();
    gboolean fits = TRUE;

    for (guint j = 0; j < list->len && fits; j++) {
      WplInterval other = g_array_index (list, WplInterval, j);

      fits = !(interval.start_ns < other.end_ns && other.start_ns < interval.end_ns);
    }
    g_assert_cmpint (wpl_coverage_try_add (&coverage, interval), ==, fits);
    if (fits)
      g_array_append_val (list, interval);
  }
  wpl_coverage_clear (&coverage);
}

static void
test_gaps_match_a_bitmap (void)
{
  g_autofree gboolean *covered = g_new0 (gboolean, SPAN);
  WplCoverage coverage;

  wpl_coverage_init (&coverage, UINT32_MAX);
  for (int i = 0; i < 20000; i++) {
    WplInterval interval = random_interval ();
    WplInterval rest = interval;
    WplInterval piece;

    while (wpl_coverage_fill_gap (&coverage, &rest, &piece)) {
      g_assert_cmpint (piece.start_ns, >=, interval.start_ns);
      g_assert_cmpint (piece.end_ns, <=, interval.end_ns);
      for (int64_t time = piece.start_ns; time < piece.end_ns; time++) {
        g_assert_false (covered[time]);
        covered[time] = TRUE;
      }
    }
    for (int64_t time = interval.start_ns; time < interval.end_ns; time++)
      g_assert_true (covered[time]);
  }
  wpl_coverage_clear (&coverage);
}

static void
test_forgotten_time_is_refused (void)
{
  WplCoverage coverage;

  wpl_coverage_init (&coverage, 1024);
  for (int64_t time = 0; time < 100000; time += 10)
    g_assert_true (wpl_coverage_try_add (&coverage, (WplInterval){time, time + 5}));
  g_assert_cmpuint (coverage.pages->len, <=, 2);
  g_assert_false (wpl_coverage_try_add (&coverage, (WplInterval){5, 10}));
  g_assert_true (wpl_coverage_try_add (&coverage, (WplInterval){99005, 99010}));
  wpl_coverage_clear (&coverage);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/coverage/fits-like-a-list", test_fits_like_a_list);
  g_test_add_func ("/coverage/gaps-match-a-bitmap", test_gaps_match_a_bitmap);
  g_test_add_func ("/coverage/forgotten-time-is-refused", test_forgotten_time_is_refused);
  return g_test_run ();
}
