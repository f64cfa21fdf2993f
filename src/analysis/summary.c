#include "analysis/summary-private.h"

#include "query/cursor.h"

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
add_event (WplSummary *summary, const WplEvent *event)
{
  WplKind kind = wpl_trace_get_site (summary->trace, event->site)->kind;
  WplId device = wpl_trace_get_track (summary->trace, event->track)->device;

  wpl_tally_add (&summary->tallies[event->site], wpl_event_get_duration (event),
                 event->fields[WPL_FIELD_BYTES]);
  if (kind == WPL_KIND_PAGE_FAULT)
    add_faults (summary, event);
  if (WPL_KINDS (kind) & WPL_KINDS_GPU_WORK) {
    extend_gpu_time (&summary->launched_times[0], event);
    if (device)
      extend_gpu_time (&summary->launched_times[device], event);
  }
}

static void
add_members (WplSummary *summary, const WplScopeWork *work, const WplFilter *filter,
             WplCursorOrder order, GCancellable *cancellable)
{
  g_autoptr (WplCursor) cursor = wpl_cursor_new (summary->trace, filter, order, cancellable);
  WplEvent event;

  while (wpl_cursor_next (cursor, &event))
    if (wpl_scope_work_contains (work, &event))
      add_event (summary, &event);
}

static WplSummary *
new_for_range (WplTrace *trace, const WplScope *scope, GCancellable *cancellable)
{
  g_autoptr (WplSummary) summary = new_empty (trace, &scope->filter);
  g_autoptr (WplScopeWork) work = wpl_scope_work_new (trace, scope, cancellable);
  WplFilter gpu_events = wpl_scope_work_get_filter (work);
  WplFilter other_events = scope->filter;

  summary->tallies = g_new0 (WplTally, wpl_trace_get_n_sites (trace) + 1);
  summary->launched_times = g_new0 (WplGpuTime, wpl_trace_get_n_devices (trace) + 1);
  other_events.kinds = (WPL_KINDS (WPL_N_KINDS) - 1) & ~WPL_KINDS_GPU_WORK;
  add_members (summary, work, &other_events, WPL_CURSOR_ANY_ORDER, cancellable);
  add_members (summary, work, &gpu_events, WPL_CURSOR_FORWARD, cancellable);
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

void
wpl_summary_show_path (WplSummary *summary, const int64_t *site_ns)
{
  summary->shows_path = TRUE;
  summary->path_ns = site_ns;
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
