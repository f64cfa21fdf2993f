#include "analysis/spread.h"
#include "support/trace-text.h"

static int
compare_durations (gconstpointer a, gconstpointer b)
{
  return (*(const int64_t *) a > *(const int64_t *) b) -
         (*(const int64_t *) a < *(const int64_t *) b);
}

static WplSpread *
spread_of (const int64_t *durations, guint count)
{
  g_autoptr (GString) text =
      g_string_new ("kernel other 0 999999999 stream=1\nrange k 0 888888888\n");
  g_autoptr (WplTrace) trace = NULL;

  for (guint i = 0; i < count; i++)
    g_string_append_printf (text, "kernel k %u %lld grid=%u,1,1 stream=%u\n", i + 1,
                            (long long) durations[i] + i + 1, 1 + i % 3, 2 + i % 5);
  trace = wpl_test_trace_new (text->str);
  for (WplId site = 1;; site++)
    if (wpl_trace_get_site (trace, site)->grid[0] == 1)
      return wpl_spread_new_for_name (trace, site, NULL);
}

static void
check_bins (const WplSpread *spread, const int64_t *sorted, guint count)
{
  const WplHistogram *histogram = wpl_spread_get_histogram (spread);
  int64_t from_ns = sorted[0];
  guint next = 0;

  g_assert_cmpuint (histogram->n_bins, <=, WPL_SPREAD_MAX_BINS);
  for (uint32_t i = 0; i < histogram->n_bins; i++) {
    const WplBin *bin = &histogram->bins[i];
    guint first = next;
    WplEvent event;

    g_assert_cmpint (bin->min_ns, ==, from_ns);
    while (next < count && sorted[next] <= bin->max_ns)
      g_assert_cmpint (wpl_histogram_find_bin (histogram, sorted[next++]), ==, i);
    g_assert_cmpint (bin->count, ==, next - first);
    g_assert_cmpint (wpl_spread_find_slowest (spread, bin, &event), ==, next > first);
    if (next > first)
      g_assert_cmpint (wpl_event_get_duration (&event), ==, sorted[next - 1]);
    from_ns = bin->max_ns + 1;
  }
  g_assert_cmpint (from_ns, ==, sorted[count - 1] + 1);
}

static void
test_against_sorting (void)
{
  for (int round = 0; round < 40; round++) {
    guint count = g_test_rand_int_range (1, 200);
    int base = g_test_rand_bit () ? 0 : g_test_rand_int_range (0, 100000);
    int width = 1 << g_test_rand_int_range (0, 28);
    g_autofree int64_t *durations = g_new (int64_t, count);
    g_autoptr (WplSpread) spread = NULL;
    const WplEvent *slowest;
    uint32_t n_slowest;

    for (guint i = 0; i < count; i++)
      durations[i] = base + (g_test_rand_int_range (0, width) >> g_test_rand_int_range (0, 12));
    spread = spread_of (durations, count);
    qsort (durations, count, sizeof *durations, compare_durations);

    g_assert_cmpint (wpl_spread_get_tally (spread)->count, ==, count);
    for (uint32_t percent = 0; percent <= 100; percent++) {
      guint rank = 1;

      while (rank * 100 < percent * count)
        rank++;
      g_assert_cmpint (wpl_spread_get_percentile (spread, percent), ==, durations[rank - 1]);
    }
    slowest = wpl_spread_get_slowest (spread, &n_slowest);
    g_assert_cmpuint (n_slowest, ==, MIN (count, WPL_SPREAD_MAX_SLOWEST));
    for (uint32_t i = 0; i < n_slowest; i++)
      g_assert_cmpint (wpl_event_get_duration (&slowest[i]), ==, durations[count - 1 - i]);
    check_bins (spread, durations, count);
  }
}

static void
test_outliers (void)
{
  static const struct {
    int64_t durations[9];
    guint count;
    int64_t outliers;
  } cases[] = {
      {{100, 100, 100, 100, 100, 101, 102, 151, 900}, 9, 2},
      {{100, 100, 100, 100, 100, 100, 100, 100, 140}, 9, 0}, /* rare, but hardly slower */
      {{100, 100, 100, 100, 100, 900, 900, 900, 900}, 9, 0}, /* a second population */
      {{100, 100, 100, 900}, 4, 0},                          /* too few to tell */
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (WplSpread) spread = spread_of (cases[i].durations, cases[i].count);

    g_assert_cmpint (wpl_spread_count_outliers (spread), ==, cases[i].outliers);
  }
}

static void
test_nothing (void)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new ("");
  g_autoptr (WplSpread) spread = wpl_spread_new (trace, &(WplFilter) WPL_FILTER_ALL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_assert_cmpuint (wpl_spread_get_histogram (spread)->n_bins, ==, 0);
  g_assert_cmpint (wpl_spread_get_percentile (spread, 50), ==, 0);
  g_cancellable_cancel (cancellable);
  g_assert_null (wpl_spread_new (trace, &(WplFilter) WPL_FILTER_ALL, cancellable));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/spread/against-sorting", test_against_sorting);
  g_test_add_func ("/spread/outliers", test_outliers);
  g_test_add_func ("/spread/nothing", test_nothing);
  return g_test_run ();
}
