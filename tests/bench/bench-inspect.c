/* What the inspector and the tables ask of a trace of 100 million events. Give it a trace to use
 * that one instead. */
#include <stdio.h>
#include <sys/resource.h>

#include "analysis/describe.h"
#include "analysis/event-list.h"
#include "analysis/summary.h"
#include "bench/synthetic.h"
#include "query/cursor.h"
#include "support/trace-text.h"

#define N_EVENTS 100000000
#define N_ROUNDS 60
#define MAX_ROWS 2000000

typedef void (*Question) (WplTrace *trace, const WplFilter *range);

static gboolean
find_kernel (WplTrace *trace, const WplFilter *range, WplEvent *kernel)
{
  WplFilter filter = {
      .start_ns = range->start_ns, .end_ns = INT64_MAX, .kinds = WPL_KINDS (WPL_KIND_KERNEL)};
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);

  return wpl_cursor_next (cursor, kernel);
}

static void
describe_range (WplTrace *trace, const WplFilter *range)
{
  wpl_description_free (wpl_describe_scope (trace, range, NULL));
}

static void
tabulate_range (WplTrace *trace, const WplFilter *range)
{
  g_autoptr (WplSummary) summary = wpl_summary_new (trace, range, NULL);

  wpl_table_unref (wpl_summary_build_table (summary, WPL_SUMMARY_KERNELS));
}

static void
describe_kernel (WplTrace *trace, const WplFilter *range)
{
  WplEvent kernel;

  if (find_kernel (trace, range, &kernel))
    wpl_description_free (
        wpl_describe_event (trace, &kernel, &(WplDescribeOptions){.quick = TRUE}, NULL));
}

static void
spread_kernel (WplTrace *trace, const WplFilter *range)
{
  WplEvent kernel;

  if (find_kernel (trace, range, &kernel))
    wpl_spread_unref (wpl_spread_new_for_name (trace, kernel.site, NULL));
}

static void
list_by_start (WplTrace *trace, const WplFilter *range)
{
  WplEventOrder order = {WPL_EVENT_KEY_START, FALSE, MAX_ROWS};

  wpl_event_list_unref (wpl_event_list_new (trace, &(WplFilter) WPL_FILTER_ALL, &order, NULL));
}

static void
list_by_duration (WplTrace *trace, const WplFilter *range)
{
  WplEventOrder order = {WPL_EVENT_KEY_DURATION, TRUE, MAX_ROWS};

  wpl_event_list_unref (wpl_event_list_new (trace, &(WplFilter) WPL_FILTER_ALL, &order, NULL));
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Each round asks about a random range, whose edges are not likely to be in the cache. */
static void
measure (WplTrace *trace, const char *title, Question question, int n_rounds, const char *target)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  double times_ms[N_ROUNDS];
  struct rusage usage;
  int64_t start_ns;
  int64_t end_ns;

  wpl_trace_get_span (trace, &start_ns, &end_ns);
  for (int round = 0; round < n_rounds; round++) {
    WplFilter range = WPL_FILTER_ALL;
    double before = wpl_bench_get_cpu_seconds ();

    range.start_ns = (int64_t) g_rand_double_range (random, (double) start_ns, (double) end_ns);
    range.end_ns =
        (int64_t) g_rand_double_range (random, (double) range.start_ns, (double) end_ns) + 1;
    question (trace, &range);
    times_ms[round] = 1000 * (wpl_bench_get_cpu_seconds () - before);
  }
  qsort (times_ms, n_rounds, sizeof *times_ms, compare_times);
  getrusage (RUSAGE_SELF, &usage);
  printf ("%-34s median %8.1f ms  worst %8.1f ms  peak %4ld MB  %s\n", title,
          times_ms[n_rounds / 2], times_ms[n_rounds - 1], usage.ru_maxrss / 1024, target);
}

int
main (int argc, char **argv)
{
  g_autofree char *path = argc > 1 ? g_strdup (argv[1]) : wpl_test_build_temp_path ("inspect.warp");
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = NULL;

  if (argc == 1)
    wpl_bench_write_synthetic (path, N_EVENTS);
  trace = wpl_trace_open (path, &error);
  g_assert_no_error (error);

  printf ("%lld events; CPU time\n", (long long) wpl_trace_get_n_events (trace));
  measure (trace, "Statistics of a range", describe_range, N_ROUNDS, "(target: 100 ms)");
  measure (trace, "Kernel table of a range", tabulate_range, N_ROUNDS, "(target: 100 ms)");
  measure (trace, "A kernel's facts and links", describe_kernel, N_ROUNDS, "");
  measure (trace, "A kernel's histogram", spread_kernel, 3, "");
  measure (trace, "First 2M events by start", list_by_start, 1, "");
  measure (trace, "First 2M events by duration", list_by_duration, 1, "");
  return 0;
}
