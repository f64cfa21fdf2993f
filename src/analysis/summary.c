#include "analysis/summary-private.h"

#include "query/cursor.h"

/* How much earlier than its launch call a kernel can seem to start, as the two clocks differ. */
#define MAX_CLOCK_SKEW_NS 100000000

static WplSummary *
new_empty (WplTrace *trace, const WplFilter *filter)
{
  WplSummary *summary = g_new0 (WplSummary, 1);

  summary->trace = wpl_trace_ref (trace);
  summary->filter = *filter;
  summary->filter.tracks = NULL;
  summary->filter.sites = NULL;
  summary->faults = g_new0 (int64_t, wpl_trace_get_n_sites (trace) + 1);
  return summary;
}

void
wpl_summary_free (WplSummary *summary)
{
  wpl_trace_unref (summary->trace);
  g_free (summary->scope_text);
  g_free (summary->tallies);
  g_free (summary->faults);
  g_free (summary->launched_times);
  g_free (summary);
}

static void
add_faults (WplSummary *summary, const WplEvent *event)
{
  summary->faults[event->site] += CLAMP (event->fields[WPL_FIELD_COUNT], 1, G_MAXUINT32);
}

/* One event can stand for many faults, which the stored sums do not count. */
static void
count_faults (WplSummary *summary, WplFilter filter, GCancellable *cancellable)
{
  WplEvent event;

  filter.kinds = WPL_KINDS (WPL_KIND_PAGE_FAULT);
  if (wpl_summary_tally_kinds (summary, filter.kinds).count == 0)
    return;

  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (summary->trace, &filter, WPL_CURSOR_ANY_ORDER, cancellable);
  while (wpl_cursor_next (cursor, &event))
    add_faults (summary, &event);
}

WplSummary *
wpl_summary_new (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable)
{
  g_autoptr (WplSummary) summary = new_empty (trace, filter);

  summary->tallies = wpl_stats_by_site (trace, filter, cancellable);
  if (!summary->tallies)
    return NULL;
  count_faults (summary, *filter, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&summary);
}

/* What the occurrences of a range cover in one process. */
typedef struct {
  GArray *spans;        /* of Span, by start and apart */
  GArray *correlations; /* of the calls made in them */
  gboolean has_calls;   /* anywhere: without them, only time can tie GPU work to a range */
} Coverage;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} Span;

static void
cover (Coverage *coverage, const WplEvent *range)
{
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

static void
add_event (WplSummary *summary, const WplEvent *event)
{
  wpl_tally_add (&summary->tallies[event->site], wpl_event_get_duration (event),
                 event->fields[WPL_FIELD_BYTES]);
}

/* Calls of every thread count, since PyTorch runs a backward pass on a thread of its own. */
static void
tally_host_events (WplSummary *summary, Coverage *coverages, GCancellable *cancellable)
{
  WplFilter filter = summary->filter;
  WplEvent event;

  filter.kinds = (WPL_KINDS (WPL_N_KINDS) - 1) & ~WPL_KINDS_GPU_WORK;

  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (summary->trace, &filter, WPL_CURSOR_ANY_ORDER, cancellable);
  while (wpl_cursor_next (cursor, &event)) {
    Coverage *coverage = &coverages[wpl_trace_get_track (summary->trace, event.track)->process];
    WplKind kind = wpl_trace_get_site (summary->trace, event.site)->kind;

    if (!covers_start (coverage, &event))
      continue;
    add_event (summary, &event);
    if (WPL_KINDS (kind) & WPL_KINDS_CALLS)
      g_array_append_val (coverage->correlations, event.correlation);
    if (kind == WPL_KIND_PAGE_FAULT)
      add_faults (summary, &event);
  }
}

/* Events come in order of start. */
static void
extend_gpu_time (WplGpuTime *time, const WplEvent *event)
{
  if (time->start_ns == 0 && time->end_ns == 0)
    time->start_ns = time->end_ns = event->start_ns;
  time->busy_ns += MAX (event->end_ns - MAX (event->start_ns, time->end_ns), 0);
  time->end_ns = MAX (time->end_ns, event->end_ns);
}

static void
tally_launched_work (WplSummary *summary, const Coverage *coverages, GCancellable *cancellable)
{
  WplFilter filter = summary->filter;
  WplEvent event;

  filter.kinds = WPL_KINDS_GPU_WORK;
  filter.start_ns -= MAX_CLOCK_SKEW_NS;
  filter.end_ns = INT64_MAX;

  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (summary->trace, &filter, WPL_CURSOR_FORWARD, cancellable);
  while (wpl_cursor_next (cursor, &event)) {
    const WplTrack *track = wpl_trace_get_track (summary->trace, event.track);
    const Coverage *coverage = &coverages[track->process];
    gboolean belongs =
        coverage->has_calls && event.correlation
            ? g_array_binary_search (coverage->correlations, &event.correlation, compare_ids, NULL)
            : covers_start (coverage, &event);

    if (!belongs)
      continue;
    add_event (summary, &event);
    extend_gpu_time (&summary->launched_times[0], &event);
    if (track->device)
      extend_gpu_time (&summary->launched_times[track->device], &event);
  }
}

static WplSummary *
new_for_range (WplTrace *trace, const WplScope *scope, GCancellable *cancellable)
{
  g_autoptr (WplSummary) summary = new_empty (trace, &scope->filter);
  uint32_t n_coverages = wpl_trace_get_n_processes (trace) + 1;
  g_autofree Coverage *coverages = g_new0 (Coverage, n_coverages);

  summary->tallies = g_new0 (WplTally, wpl_trace_get_n_sites (trace) + 1);
  summary->launched_times = g_new0 (WplGpuTime, wpl_trace_get_n_devices (trace) + 1);
  for (uint32_t i = 0; i < n_coverages; i++) {
    coverages[i].spans = g_array_new (FALSE, FALSE, sizeof (Span));
    coverages[i].correlations = g_array_new (FALSE, FALSE, sizeof (uint64_t));
  }
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);

    if (track->kind == WPL_TRACK_RUNTIME_API || track->kind == WPL_TRACK_DRIVER_API)
      coverages[track->process].has_calls = TRUE;
  }
  for (guint i = 0; i < scope->occurrences->len; i++) {
    const WplEvent *range = &g_array_index (scope->occurrences, WplEvent, i);
    cover (&coverages[wpl_trace_get_track (trace, range->track)->process], range);
  }

  tally_host_events (summary, coverages, cancellable);
  for (uint32_t i = 0; i < n_coverages; i++)
    g_array_sort (coverages[i].correlations, compare_ids);
  tally_launched_work (summary, coverages, cancellable);

  for (uint32_t i = 0; i < n_coverages; i++) {
    g_array_unref (coverages[i].spans);
    g_array_unref (coverages[i].correlations);
  }
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&summary);
}

WplSummary *
wpl_summary_new_for_scope (WplTrace *trace, const WplScope *scope, GCancellable *cancellable)
{
  WplSummary *summary = scope->occurrences ? new_for_range (trace, scope, cancellable)
                                           : wpl_summary_new (trace, &scope->filter, cancellable);

  if (summary)
    summary->scope_text = wpl_scope_describe (scope);
  return summary;
}

WplGpuTime
wpl_summary_get_gpu_time (const WplSummary *summary, WplId device)
{
  if (summary->launched_times)
    return summary->launched_times[device];
  return wpl_stats_gpu_time (summary->trace, device ? device : summary->filter.device,
                             summary->filter.start_ns, summary->filter.end_ns);
}

gboolean
wpl_summary_counts_site (const WplSummary *summary, WplId id, WplKinds kinds)
{
  const WplSite *site = wpl_trace_get_site (summary->trace, id);

  return summary->tallies[id].count > 0 && WPL_KINDS (site->kind) & kinds &&
         !(site->kind == WPL_KIND_RANGE && site->flags & WPL_SITE_UNFINISHED);
}

WplTally
wpl_summary_tally_kinds (const WplSummary *summary, WplKinds kinds)
{
  WplTally total = {0};

  for (WplId site = 1; site <= wpl_trace_get_n_sites (summary->trace); site++)
    if (wpl_summary_counts_site (summary, site, kinds))
      wpl_tally_merge (&total, &summary->tallies[site]);
  return total;
}
