#include "analysis/scope.h"

#include "query/cursor.h"

/* How much earlier than its launch call a kernel can seem to start, as the two clocks differ. */
#define MAX_CLOCK_SKEW_NS 100000000

/* What the occurrences of a range cover in one process. */
typedef struct {
  GArray *spans;        /* of Span, by start and apart */
  GArray *correlations; /* of the calls made in them */
  gboolean has_calls;   /* anywhere: without them, only time can tie GPU work to a range */
} Coverage;

struct WplScopeWork {
  WplTrace *trace;
  WplFilter filter;
  Coverage *coverages; /* by process id; NULL unless the scope is a range */
};

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} Span;

static void
cover (Coverage *coverage, const WplEvent *range)
{
  g_assert (coverage->spans);

  GArray *spans = coverage->spans;
  Span span = {range->start_ns, MAX (range->end_ns, range->start_ns + 1)};
  Span *last = spans->len ? &g_array_index (spans, Span, spans->len - 1) : NULL;

  if (last && span.start_ns <= last->end_ns)
    last->end_ns = MAX (last->end_ns, span.end_ns);
  else
    g_array_append_val (spans, span);
}

static int
compare_span_to_time (gconstpointer span, gconstpointer time)
{
  int64_t ns = *(const int64_t *) time;

  return (((const Span *) span)->start_ns > ns) - (((const Span *) span)->end_ns <= ns);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return (*(const uint64_t *) a > *(const uint64_t *) b) -
         (*(const uint64_t *) a < *(const uint64_t *) b);
}

static gboolean
covers_start (const Coverage *coverage, const WplEvent *event)
{
  return g_array_binary_search (coverage->spans, &event->start_ns, compare_span_to_time, NULL);
}

static Coverage *
get_coverage (const WplScopeWork *work, WplId track)
{
  return &work->coverages[wpl_trace_get_track (work->trace, track)->process];
}

/* Calls of every thread count, since PyTorch runs a backward pass on a thread of its own. */
static void
collect_calls (WplScopeWork *work, GCancellable *cancellable)
{
  WplFilter filter = work->filter;
  WplEvent event;

  filter.kinds = WPL_KINDS_CALLS;

  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (work->trace, &filter, WPL_CURSOR_ANY_ORDER, cancellable);
  while (wpl_cursor_next (cursor, &event))
    if (covers_start (get_coverage (work, event.track), &event))
      g_array_append_val (get_coverage (work, event.track)->correlations, event.correlation);
  for (WplId id = 0; id <= wpl_trace_get_n_processes (work->trace); id++)
    g_array_sort (work->coverages[id].correlations, compare_ids);
}

WplScopeWork *
wpl_scope_work_new (WplTrace *trace, const WplScope *scope, GCancellable *cancellable)
{
  WplScopeWork *work = g_new (WplScopeWork, 1);

  *work = (WplScopeWork){wpl_trace_ref (trace), scope->filter};
  if (!scope->occurrences)
    return work;

  work->coverages = g_new0 (Coverage, wpl_trace_get_n_processes (trace) + 1);
  for (WplId id = 0; id <= wpl_trace_get_n_processes (trace); id++) {
    work->coverages[id].spans = g_array_new (FALSE, FALSE, sizeof (Span));
    work->coverages[id].correlations = g_array_new (FALSE, FALSE, sizeof (uint64_t));
  }
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    WplTrackKind kind = wpl_trace_get_track (trace, id)->kind;

    if (kind == WPL_TRACK_RUNTIME_API || kind == WPL_TRACK_DRIVER_API)
      get_coverage (work, id)->has_calls = TRUE;
  }
  for (guint i = 0; i < scope->occurrences->len; i++) {
    const WplEvent *range = &g_array_index (scope->occurrences, WplEvent, i);
    cover (get_coverage (work, range->track), range);
  }
  collect_calls (work, cancellable);
  return work;
}

void
wpl_scope_work_free (WplScopeWork *work)
{
  for (WplId id = 0; work->coverages && id <= wpl_trace_get_n_processes (work->trace); id++) {
    g_array_unref (work->coverages[id].spans);
    g_array_unref (work->coverages[id].correlations);
  }
  g_free (work->coverages);
  wpl_trace_unref (work->trace);
  g_free (work);
}

WplFilter
wpl_scope_work_get_filter (const WplScopeWork *work)
{
  WplFilter filter = work->filter;

  filter.kinds = WPL_KINDS_GPU_WORK;
  if (work->coverages) {
    filter.start_ns -= MAX_CLOCK_SKEW_NS;
    filter.end_ns = INT64_MAX;
  }
  return filter;
}

gboolean
wpl_scope_work_contains (const WplScopeWork *work, const WplEvent *event)
{
  if (!work->coverages)
    return event->start_ns >= work->filter.start_ns && event->start_ns < work->filter.end_ns;

  const Coverage *coverage = get_coverage (work, event->track);
  WplKind kind = wpl_trace_get_site (work->trace, event->site)->kind;
  if (WPL_KINDS (kind) & WPL_KINDS_GPU_WORK && coverage->has_calls && event->correlation)
    return g_array_binary_search (coverage->correlations, &event->correlation, compare_ids, NULL);
  return covers_start (coverage, event);
}
