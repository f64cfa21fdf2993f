#include "analysis/describe.h"

#include <glib/gi18n-lib.h>

#include "analysis/captions.h"
#include "base/units.h"
#include "query/links.h"
#include "query/site-title.h"

#define MAX_LISTED_WORK 8
#define MAX_LISTED_SCOPES 48

WplValue
wpl_measure_queue_delay (const WplEvent *call, const WplEvent *work)
{
  if (work->start_ns < call->start_ns)
    return wpl_value_none ();
  return wpl_value_duration (MAX (work->start_ns - call->end_ns, 0));
}

static void
link_to (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  wpl_description_add_link (description, wpl_site_get_title (trace, event->site),
                            wpl_value_duration (wpl_event_get_duration (event)), event);
}

static void
add_queue_delay (WplDescription *description, const WplEvent *call, const WplEvent *work)
{
  WplValue delay = wpl_measure_queue_delay (call, work);

  wpl_description_add (description, "queue_delay_ns", _ ("Queue delay"), delay);
  wpl_description_explain (
      description,
      _ ("From the return of the call to the start on the GPU; 0 if it started during the "
         "call. The two times come from different clocks, so a few microseconds are within the "
         "error."));
  if (delay.type == WPL_VALUE_NONE) {
    g_autofree char *skew = wpl_format_duration (call->start_ns - work->start_ns);

    wpl_report_add_note (
        description->report,
        _ ("It seems to start %s before its call, so the CPU and GPU clocks disagree "
           "by at least that much, and the queue delay is unknown."),
        skew);
  }
}

static void
add_origin (WplDescription *description, WplTrace *trace, const WplEvent *event, gboolean is_work)
{
  WplEvent call;

  if (wpl_links_find_call (trace, event, &call)) {
    wpl_report_add_heading (description->report, is_work ? _ ("Launched by") : _ ("Called by"));
    link_to (description, trace, &call);
    wpl_description_add (description, "call", NULL,
                         wpl_value_text (wpl_trace_get_site_name (trace, call.site)));
    if (is_work)
      add_queue_delay (description, &call, event);
  } else if (is_work) {
    wpl_report_add_heading (description->report, _ ("Launched by"));
    wpl_report_add_note (description->report, "%s", _ ("Its API call is not in this trace."));
  }
}

static void
add_work (WplDescription *description, WplTrace *trace, const WplEvent *call)
{
  int64_t total;
  g_autoptr (GArray) work = wpl_links_list_work (trace, call, MAX_LISTED_WORK, &total);

  if (total == 0)
    return;
  wpl_report_add_heading (description->report, _ ("Launched"));
  for (guint i = 0; i < work->len; i++)
    link_to (description, trace, &g_array_index (work, WplEvent, i));
  if (total > work->len) {
    g_autofree char *count = wpl_format_count (total);

    wpl_report_add_note (description->report, _ ("These are the first %u of %s."), work->len,
                         count);
  }
}

static void
add_stream (WplDescription *description, WplTrace *trace, const char *title, const WplEvent *event)
{
  WplId stream = (WplId) event->fields[WPL_FIELD_STREAM];

  if (stream != 0)
    wpl_description_take_text (description, NULL, title, wpl_caption_track (trace, stream));
}

static void
add_wait (WplDescription *description, WplTrace *trace, const WplEvent *sync)
{
  WplSyncKind kind = wpl_trace_get_site (trace, sync->site)->sync_kind;
  int64_t cuda_event = sync->fields[WPL_FIELD_CUDA_EVENT];
  WplEvent other;

  wpl_report_add_heading (description->report, _ ("Waited for"));
  if (kind == WPL_SYNC_CONTEXT)
    wpl_description_add (description, NULL, _ ("All work of"), wpl_value_text (_ ("The context")));
  else
    add_stream (description, trace,
                kind == WPL_SYNC_STREAM_WAIT_EVENT ? _ ("Waiting stream") : _ ("All work of"),
                sync);

  if (wpl_links_find_event_record (trace, sync, &other)) {
    g_autofree char *title = g_strdup_printf (_ ("CUDA event %lld"), (long long) cuda_event);
    WplEvent call = other;

    wpl_links_find_call (trace, &other, &call);
    wpl_description_add_link (description, title, wpl_value_time (other.start_ns), &call);
    add_stream (description, trace, _ ("Recorded in"), &other);
  } else if (cuda_event != 0) {
    wpl_description_add (description, NULL, _ ("CUDA event"), wpl_value_integer (cuda_event));
  }

  if (wpl_links_find_awaited_work (trace, sync, &other)) {
    link_to (description, trace, &other);
    wpl_description_explain (description, _ ("The last work to end during the wait"));
  } else if (kind != WPL_SYNC_STREAM_WAIT_EVENT) {
    wpl_report_add_note (description->report, "%s", _ ("No such GPU work ended during the wait."));
  }
}

/* "torch/nn/linear.py(125): forward" loses its folders, which would crowd out the rest. */
static const char *
skip_folders (const char *frame)
{
  const char *line = strchr (frame, '(');
  const char *slash = line != NULL ? g_strrstr_len (frame, line - frame, "/") : NULL;

  return slash != NULL ? slash + 1 : frame;
}

/* Lists the Python frames around an event, or else the ranges and operators, innermost first. */
static void
add_enclosing (WplDescription *description, WplTrace *trace, const WplEvent *event, gboolean python)
{
  g_autoptr (GArray) scopes = wpl_links_list_enclosing (trace, event);
  guint count = 0;

  for (guint i = scopes->len; i-- > 0;) {
    const WplEvent *scope = &g_array_index (scopes, WplEvent, i);
    const char *name = wpl_trace_get_site_name (trace, scope->site);

    if ((wpl_trace_get_site (trace, scope->site)->kind == WPL_KIND_PYTHON) != python ||
        ++count > MAX_LISTED_SCOPES)
      continue;
    if (count == 1)
      wpl_report_add_heading (description->report, python ? _ ("Python stack") : _ ("Inside"));
    wpl_description_add_link (description, python ? skip_folders (name) : name,
                              wpl_value_duration (wpl_event_get_duration (scope)), scope);
  }
  if (count > MAX_LISTED_SCOPES)
    wpl_report_add_note (description->report, _ ("These are the innermost %d of %u."),
                         MAX_LISTED_SCOPES, count);
}

void
wpl_describe_python_stack (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  add_enclosing (description, trace, event, TRUE);
}

void
wpl_describe_links (WplDescription *description, WplTrace *trace, const WplEvent *event)
{
  WplKind kind = wpl_trace_get_site (trace, event->site)->kind;
  gboolean is_work = (WPL_KINDS (kind) & WPL_KINDS_GPU_WORK) != 0 || kind == WPL_KIND_GRAPH;
  gboolean is_call = (WPL_KINDS (kind) & WPL_KINDS_CALLS) != 0;
  WplEvent sync = *event;

  if (is_work || kind == WPL_KIND_SYNC || kind == WPL_KIND_EVENT_RECORD ||
      kind == WPL_KIND_ALLOCATION)
    add_origin (description, trace, event, is_work);
  if (is_call || kind == WPL_KIND_GRAPH)
    add_work (description, trace, event);
  if (kind == WPL_KIND_SYNC || (is_call && wpl_links_find_sync (trace, event, &sync)))
    add_wait (description, trace, &sync);
  add_enclosing (description, trace, event, FALSE);
}

void
wpl_describe_launched (WplDescription *description, WplTrace *trace, const WplEvent *range,
                       GCancellable *cancellable)
{
  WplLaunchedWork work;

  if (!wpl_links_tally_launched (trace, range, cancellable, &work) || work.n_calls == 0)
    return;

  wpl_report_add_heading (description->report, _ ("Launched"));
  wpl_description_add (description, "api_call_count", _ ("API calls"),
                       wpl_value_count (work.n_calls));
  wpl_description_add (description, "kernel_count", _ ("Kernels"),
                       wpl_value_count (work.n_kernels));
  if (work.n_others > 0)
    wpl_description_add (description, NULL, _ ("Copies and memsets"),
                         wpl_value_count (work.n_others));
  if (work.n_kernels + work.n_others == 0)
    return;

  wpl_description_add (description, "gpu_total_ns", _ ("GPU time"),
                       wpl_value_duration (work.total_ns));
  wpl_description_explain (description, _ ("The sum of their durations, even where they overlap"));
  wpl_description_add (description, "gpu_span_ns", _ ("GPU span"),
                       wpl_value_duration (work.end_ns - work.first.start_ns));
  wpl_description_explain (description, _ ("From the start of the first to the end of the last"));
  link_to (description, trace, &work.first);
  wpl_description_explain (description, _ ("The first to run"));
}
