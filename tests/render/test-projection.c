#include "query/cursor.h"
#include "query/projection.h"
#include "support/trace-text.h"

#define N_RANGES 60
#define N_LAUNCHES 400
#define N_THREADS 3
#define N_DEVICES 2

typedef struct {
  int thread;
  int start_ns;
  int end_ns;
  int device; /* only of work */
} Interval;

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(char *const *) a, *(char *const *) b);
}

static char *
join_sorted (GPtrArray *lines)
{
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_add (lines, NULL);
  return g_strjoinv ("\n", (char **) lines->pdata);
}

/* Lines of "name device start end", with the name read from the source event. */
static char *
project (const char *text)
{
  g_autoptr (WplTrace) source = wpl_test_trace_new (text);
  g_autoptr (WplProjection) projection = wpl_projection_new (source, NULL, NULL);
  WplTrace *trace = wpl_projection_get_trace (projection);
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (trace, &(WplFilter) WPL_FILTER_ALL, WPL_CURSOR_FORWARD, NULL);
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  WplEvent event;
  WplEvent origin;

  while (wpl_cursor_next (cursor, &event)) {
    g_assert_true (wpl_projection_find_source (projection, source, &event, &origin));
    g_ptr_array_add (lines,
                     g_strdup_printf ("%s %u %d %d", wpl_trace_get_site_name (source, origin.site),
                                      wpl_trace_get_track (trace, event.track)->device,
                                      (int) event.start_ns, (int) event.end_ns));
  }
  return join_sorted (lines);
}

static Interval
make_interval (int from_ns, int to_ns, int max_length_ns)
{
  int start_ns = g_test_rand_int_range (from_ns, to_ns);

  return (Interval){g_test_rand_int_range (1, N_THREADS + 1), start_ns,
                    start_ns + g_test_rand_int_range (1, max_length_ns),
                    g_test_rand_int_range (1, N_DEVICES + 1)};
}

static void
expect_range (GPtrArray *lines, int number, Interval range, const Interval *calls,
              const Interval *work)
{
  for (int device = 1; device <= N_DEVICES; device++) {
    int start_ns = G_MAXINT;
    int end_ns = G_MININT;

    for (int i = 0; i < N_LAUNCHES; i++)
      if (calls[i].thread == range.thread && work[i].device == device &&
          calls[i].start_ns >= range.start_ns && calls[i].start_ns < range.end_ns) {
        start_ns = MIN (start_ns, work[i].start_ns);
        end_ns = MAX (end_ns, work[i].end_ns);
      }
    if (start_ns <= end_ns)
      g_ptr_array_add (lines, g_strdup_printf ("r%d %d %d %d", number, device, start_ns, end_ns));
  }
}

/* Ranges overlap without nesting, some start with a call, and some work precedes its launch. */
static void
test_matches_naive (void)
{
  g_autoptr (GString) text = g_string_new ("device A\ndevice B\n");
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  Interval calls[N_LAUNCHES];
  Interval work[N_LAUNCHES];

  for (int i = 0; i < N_LAUNCHES; i++) {
    calls[i] = make_interval (1000, 100000, 50);
    work[i] = make_interval (calls[i].start_ns - 100, calls[i].start_ns + 9000, 500);
    g_string_append_printf (
        text,
        "runtime cudaLaunchKernel %d %d thread=%d corr=%d\nkernel k %d %d device=%d corr=%d\n",
        calls[i].start_ns, calls[i].end_ns, calls[i].thread, i + 1, work[i].start_ns,
        work[i].end_ns, work[i].device, i + 1);
  }
  for (int i = 0; i < N_RANGES; i++) {
    Interval range = i % 4 == 0 ? calls[i] : make_interval (0, 100000, 20000);

    g_string_append_printf (text, "range r%d %d %d thread=%d\n", i, range.start_ns, range.end_ns,
                            range.thread);
    expect_range (lines, i, range, calls, work);
  }

  g_autofree char *expected = join_sorted (lines);
  g_autofree char *projected = project (text->str);
  g_assert_cmpstr (projected, ==, expected);
}

/* More launches than are remembered, by two processes with the same ids. The work of the very first
 * comes when that is forgotten, and must not be given to the launch that took its place. */
static void
test_long_run (void)
{
  const int n_launches = 70000;
  g_autoptr (GString) text = g_string_new ("process a\nprocess b\n");
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  for (int process = 1; process <= 2; process++) {
    for (int i = 0; i < n_launches; i++) {
      int at_ns = 1000 * i + process;
      int work_ns = i == 0 ? 1000 * n_launches : at_ns + 20;

      g_string_append_printf (text,
                              "runtime cudaLaunchKernel %d %d process=%d corr=%d\n"
                              "kernel k %d %d process=%d corr=%d\n",
                              at_ns, at_ns + 9, process, 3 * i + 1, work_ns, work_ns + 9, process,
                              3 * i + 1);
      if (i % 1000 != 0)
        continue;
      g_string_append_printf (text, "range r%d %d %d process=%d\n", process, at_ns, at_ns + 999900,
                              process);
      g_ptr_array_add (lines, g_strdup_printf ("r%d 1 %d %d", process, at_ns + (i == 0 ? 1020 : 20),
                                               at_ns + 999029));
    }
  }

  g_autofree char *expected = join_sorted (lines);
  g_autofree char *projected = project (text->str);
  g_assert_cmpstr (projected, ==, expected);
}

static void
test_graph_launch_spans_its_nodes (void)
{
  g_autofree char *projected =
      project ("process a\nprocess b\n"
               "runtime cudaGraphLaunch 0 10 corr=5\n"
               "kernel first 20 30 corr=5\nmemcpy DtoD 40 90 corr=5 stream=8\n"
               "kernel last 50 60 corr=5\nkernel other 100 200 corr=5 process=2");

  g_assert_cmpstr (projected, ==, "cudaGraphLaunch 1 20 90");
}

static void
test_needed_only_if_missing (void)
{
  g_autoptr (WplTrace) plain = wpl_test_trace_new ("runtime cudaLaunchKernel 0 1\nkernel k 1 2");
  g_autoptr (WplTrace) ranged = wpl_test_trace_new ("range r 0 1\nkernel k 1 2");
  g_autoptr (WplTrace) given = wpl_test_trace_new ("range r 0 1\ngpu-range r 1 2\nkernel k 1 2");

  g_assert_false (wpl_projection_is_needed (plain));
  g_assert_true (wpl_projection_is_needed (ranged));
  g_assert_false (wpl_projection_is_needed (given));
}

static void
test_leaves_no_files (void)
{
  g_autoptr (WplTrace) source = wpl_test_trace_new ("range r 0 1\nkernel k 1 2");
  WplProjection *projection = wpl_projection_new (source, NULL, NULL);
  g_autofree char *folder =
      g_path_get_dirname (wpl_trace_get_path (wpl_projection_get_trace (projection)));

  wpl_projection_unref (projection);
  g_assert_false (g_file_test (folder, G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/projection/matches-naive", test_matches_naive);
  g_test_add_func ("/projection/long-run", test_long_run);
  g_test_add_func ("/projection/graph-launch-spans-its-nodes", test_graph_launch_spans_its_nodes);
  g_test_add_func ("/projection/needed-only-if-missing", test_needed_only_if_missing);
  g_test_add_func ("/projection/leaves-no-files", test_leaves_no_files);
  return g_test_run ();
}
