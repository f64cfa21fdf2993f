#include "render/span.h"

#include <math.h>

#include "query/cursor.h"
#include "query/frame.h"

#define N_COLUMNS 256
#define MAX_TRIMS 6
#define MAX_SIFTED_EVENTS 500000
#define MIN_TELLING_KERNELS 8
/* Work is stray if a pause of this share of the span parts it from the rest, and it weighs less
 * than this, by the mean of its shares of events and of time. */
#define MIN_PAUSE 0.25
#define MAX_STRAY_WEIGHT 0.3

static int64_t
limit (int64_t time_ns)
{
  return CLAMP (time_ns, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS);
}

static int64_t
add (int64_t time_ns, double offset_ns)
{
  double most = (double) WPL_TIME_LIMIT_NS * 0.99;

  return limit (limit (time_ns) + llround (CLAMP (offset_ns, -most, most)));
}

double
wpl_span_locate (WplSpan span, int64_t time_ns)
{
  return (double) (limit (time_ns) - span.start_ns) / (double) MAX (wpl_span_get_length (span), 1);
}

int64_t
wpl_span_get_time (WplSpan span, double position)
{
  return add (span.start_ns, position * (double) wpl_span_get_length (span));
}

WplSpan
wpl_span_zoom (WplSpan span, double factor, double position)
{
  double before = (double) wpl_span_get_length (span);
  /* Rounded away from the old length, so that small steps still move a span of nanoseconds. */
  double after =
      MAX (factor > 1 ? ceil (before * factor) : floor (before * factor), WPL_MIN_SPAN_NS);
  int64_t start_ns = add (span.start_ns, (before - after) * position);

  return (WplSpan){start_ns, add (start_ns, after)};
}

WplSpan
wpl_span_pan (WplSpan span, double lengths)
{
  int64_t start_ns = wpl_span_get_time (span, lengths);

  return (WplSpan){start_ns, limit (span.end_ns + (start_ns - span.start_ns))};
}

WplSpan
wpl_span_pad (WplSpan span, double share)
{
  span = (WplSpan){limit (span.start_ns), limit (span.end_ns)};

  double length = (double) wpl_span_get_length (span);
  double margin = MAX (length * share, ceil ((WPL_MIN_SPAN_NS - length) / 2));
  return (WplSpan){add (span.start_ns, -margin), add (span.end_ns, margin)};
}

WplSpan
wpl_span_clamp (WplSpan span, WplSpan bounds)
{
  int64_t length =
      MIN (MAX (wpl_span_get_length (span), WPL_MIN_SPAN_NS), wpl_span_get_length (bounds));
  int64_t start_ns = CLAMP (span.start_ns, bounds.start_ns, bounds.end_ns - length);

  return (WplSpan){start_ns, start_ns + length};
}

WplSpan
wpl_span_interpolate (WplSpan from, WplSpan to, double progress)
{
  double ratio = (double) wpl_span_get_length (to) / (double) MAX (wpl_span_get_length (from), 1);
  double left =
      fabs (ratio - 1) < 0.01 ? 1 - progress : (ratio - pow (ratio, progress)) / (ratio - 1);

  return (WplSpan){add (to.start_ns, left * (double) (from.start_ns - to.start_ns)),
                   add (to.end_ns, left * (double) (from.end_ns - to.end_ns))};
}

WplSpan
wpl_span_of_run (WplTrace *trace)
{
  WplSpan span;

  wpl_trace_get_span (trace, &span.start_ns, &span.end_ns);
  if (wpl_span_get_length (span) == 0)
    span = (WplSpan){add (span.start_ns, -500), add (span.end_ns, 500)};
  return wpl_span_pad (span, 0.02);
}

static GArray *
list_streams (WplTrace *trace, WplSpan *span)
{
  GArray *streams = g_array_new (FALSE, FALSE, sizeof (WplId));

  *span = (WplSpan){INT64_MAX, INT64_MIN};
  for (WplId track = 1; track <= wpl_trace_get_n_tracks (trace); track++) {
    WplSpan own;

    if (wpl_trace_get_track (trace, track)->kind != WPL_TRACK_STREAM ||
        wpl_trace_get_track_span (trace, track, &own.start_ns, &own.end_ns) == 0)
      continue;
    g_array_append_val (streams, track);
    *span = (WplSpan){MIN (span->start_ns, own.start_ns), MAX (span->end_ns, own.end_ns)};
  }
  return streams;
}

/* The share that columns [0, end) have of all, by events and by time alike. */
static double
weigh (const WplColumn *columns, int end)
{
  double starts[2] = {0};
  double busy[2] = {0};

  for (int x = 0; x < N_COLUMNS; x++) {
    starts[x >= end] += (double) columns[x].starts;
    busy[x >= end] += (double) columns[x].busy_ns;
  }
  return (starts[0] / MAX (starts[0] + starts[1], 1) + busy[0] / MAX (busy[0] + busy[1], 1)) / 2;
}

/* Uploading a model can outweigh running it, so kernels alone count where they are quick to tell
 * from copies. Leaves `columns` as they are otherwise. */
static void
keep_kernels (WplTrace *trace, const WplFilter *filter, const WplView *view, WplColumn *columns)
{
  if (wpl_trace_get_n_events (trace) > MAX_SIFTED_EVENTS)
    return;

  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  g_autofree int32_t *groups = g_new (int32_t, n_sites);
  WplColumn kernels[N_COLUMNS];
  int64_t count = 0;

  for (WplId site = 0; site < n_sites; site++)
    groups[site] = wpl_trace_get_site (trace, site)->kind == WPL_KIND_KERNEL ? 0 : -1;
  wpl_frame_fill_groups (trace, filter, view, groups, 1, kernels, NULL);
  for (int x = 0; x < N_COLUMNS; x++)
    count += kernels[x].starts;
  for (int x = 0; count >= MIN_TELLING_KERNELS && x < N_COLUMNS; x++) {
    columns[x].starts = kernels[x].starts;
    columns[x].busy_ns = kernels[x].busy_ns;
  }
}

/* Returns FALSE once there is nothing more to cut off. */
static gboolean
trim (WplTrace *trace, const WplFilter *filter, WplSpan *span)
{
  /* Column edges snap downwards, which would lose the last events. */
  WplView view = {span->start_ns, wpl_span_get_time (*span, 1 + 2.0 / N_COLUMNS), N_COLUMNS};
  WplColumn columns[N_COLUMNS];
  int64_t edges[N_COLUMNS + 1];

  wpl_view_get_edges (trace, &view, edges);
  wpl_frame_fill (trace, filter, &view, columns);
  keep_kernels (trace, filter, &view, columns);
  for (int first = 0, end = 0; first < N_COLUMNS; first = ++end) {
    while (end < N_COLUMNS && columns[end].site == 0)
      end++;
    if (end - first < MIN_PAUSE * N_COLUMNS)
      continue;
    double before = weigh (columns, first);
    if (before < MAX_STRAY_WEIGHT && end < N_COLUMNS) {
      span->start_ns = edges[end];
      return TRUE;
    }
    if (1 - before < MAX_STRAY_WEIGHT && first > 0) {
      span->end_ns = edges[first];
      return TRUE;
    }
  }
  return FALSE;
}

/* Starts at the call that launched the first work, if that is near. */
static void
include_first_launch (WplTrace *trace, WplFilter filter, WplSpan *span)
{
  WplEvent event;

  filter.start_ns = span->start_ns;
  g_autoptr (WplCursor) work = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, NULL);
  if (!wpl_cursor_next (work, &event) || event.correlation == 0)
    return;

  WplFilter launch = {
      .start_ns = wpl_span_get_time (*span, -1.5),
      .end_ns = span->start_ns,
      .kinds = WPL_KINDS_CALLS,
      .process = wpl_trace_get_track (trace, event.track)->process,
      .correlation = event.correlation,
  };
  g_autoptr (WplCursor) calls = wpl_cursor_new (trace, &launch, WPL_CURSOR_FORWARD, NULL);
  if (wpl_cursor_next (calls, &event))
    span->start_ns = event.start_ns;
}

WplSpan
wpl_span_of_activity (WplTrace *trace)
{
  WplSpan span;
  g_autoptr (GArray) streams = list_streams (trace, &span);
  WplFilter filter = WPL_FILTER_ALL;

  if (streams->len == 0)
    return wpl_span_of_run (trace);
  filter.tracks = &g_array_index (streams, WplId, 0);
  filter.n_tracks = streams->len;
  for (int i = 0; i < MAX_TRIMS && wpl_span_get_length (span) > N_COLUMNS; i++)
    if (!trim (trace, &filter, &span))
      break;
  include_first_launch (trace, filter, &span);
  return wpl_span_pad (span, 0.04);
}
