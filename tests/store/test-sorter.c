#include <errno.h>

#include "store/sorter.h"

static int
compare_events (gconstpointer a, gconstpointer b)
{
  const WplEvent *first = a;
  const WplEvent *second = b;

  if (first->start_ns != second->start_ns)
    return first->start_ns < second->start_ns ? -1 : 1;
  return (first->end_ns < second->end_ns) - (first->end_ns > second->end_ns);
}

static void
check_sort (uint32_t n_events, uint32_t run_events, int64_t base_ns)
{
  g_autoptr (WplSorter) sorter = wpl_sorter_new (g_get_tmp_dir (), run_events);
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  WplEvent event;

  for (uint32_t i = 0; i < n_events; i++) {
    event = (WplEvent){.start_ns = base_ns + g_test_rand_int_range (0, 3000),
                       .track = i,
                       .site = ~i,
                       .depth = i % 3};
    event.end_ns = event.start_ns + g_test_rand_int_range (0, 3);
    event.correlation = UINT64_MAX - i;
    event.fields[i % WPL_N_FIELDS] = i % 7 ? g_test_rand_int () : INT64_MIN;
    wpl_sorter_add (sorter, &event);
    g_array_append_val (events, event);
  }

  g_array_sort (events, compare_events); /* stable */
  for (uint32_t i = 0; i < n_events; i++) {
    const WplEvent *want = &g_array_index (events, WplEvent, i);

    g_assert_true (wpl_sorter_take (sorter, &event));
    g_assert_cmpint (compare_events (&event, want), ==, 0);
    g_assert_cmpuint (event.track, ==, want->track);
    g_assert_cmpuint (event.site, ==, want->site);
    g_assert_cmpuint (event.depth, ==, want->depth);
    g_assert_cmpuint (event.correlation, ==, want->correlation);
    g_assert_cmpmem (event.fields, sizeof event.fields, want->fields, sizeof want->fields);
  }
  g_assert_false (wpl_sorter_take (sorter, &event));
  g_assert_cmpint (wpl_sorter_get_error (sorter), ==, 0);
}

static void
test_like_a_stable_sort (void)
{
  check_sort (0, 10, 0);
  check_sort (1, 10, -WPL_TIME_LIMIT_NS);
  check_sort (1000, 100, -1500);
  check_sort (30000, 7000, WPL_TIME_LIMIT_NS - 4000);
}

static void
test_reports_an_unusable_folder (void)
{
  g_autoptr (WplSorter) sorter = wpl_sorter_new ("/nonexistent/folder", 10);
  WplEvent event = {0};

  wpl_sorter_add (sorter, &event);
  g_assert_false (wpl_sorter_take (sorter, &event));
  g_assert_cmpint (wpl_sorter_get_error (sorter), ==, ENOENT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sorter/like-a-stable-sort", test_like_a_stable_sort);
  g_test_add_func ("/sorter/reports-an-unusable-folder", test_reports_an_unusable_folder);
  return g_test_run ();
}
