#include "analysis/model/range-index.h"

#include "query/cursor.h"

/* Lasts until the next one starts. */
typedef struct {
  int64_t start_ns;
  WplId site;
} Segment;

typedef struct {
  int64_t end_ns;
  WplId site;
} Open;

struct WplRangeIndex {
  const WplModel *model;
  GPtrArray *segments; /* by chain: a GArray of Segment, which starts at INT64_MIN */
};

static void
start_segment (GArray *segments, int64_t start_ns, WplId site)
{
  Segment *last = &g_array_index (segments, Segment, segments->len - 1);

  if (start_ns <= last->start_ns)
    last->site = site;
  else
    g_array_append_vals (segments, &(Segment){start_ns, site}, 1);
}

static void
close_until (GArray *segments, GArray *stack, int64_t time_ns)
{
  while (stack->len > 0 && g_array_index (stack, Open, stack->len - 1).end_ns <= time_ns) {
    int64_t end_ns = g_array_index (stack, Open, stack->len - 1).end_ns;

    g_array_set_size (stack, stack->len - 1);
    start_segment (segments, end_ns,
                   stack->len > 0 ? g_array_index (stack, Open, stack->len - 1).site : 0);
  }
}

static void
index_thread (const WplModel *model, const GArray *tracks, GArray *segments,
              GCancellable *cancellable)
{
  WplTrace *trace = model->trace;
  WplFilter filter = {model->window_start_ns,
                      model->window_end_ns,
                      .touching = TRUE,
                      .kinds = WPL_KINDS (WPL_KIND_RANGE) | WPL_KINDS (WPL_KIND_OPERATOR),
                      .tracks = (const WplId *) tracks->data,
                      .n_tracks = tracks->len};
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, cancellable);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Open));
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    close_until (segments, stack, event.start_ns);
    if (stack->len > 0 && wpl_trace_get_site (trace, event.site)->kind == WPL_KIND_OPERATOR)
      continue;
    g_array_append_vals (stack, &(Open){event.end_ns, event.site}, 1);
    start_segment (segments, event.start_ns, event.site);
  }
  close_until (segments, stack, INT64_MAX);
}

static GArray *
list_range_tracks (const WplTrace *trace, const WplTrack *thread)
{
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (WplId));

  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);

    if ((track->kind == WPL_TRACK_RANGES || track->kind == WPL_TRACK_OPERATORS) &&
        track->process == thread->process && track->native_id == thread->native_id)
      g_array_append_val (tracks, id);
  }
  return tracks;
}

WplRangeIndex *
wpl_range_index_new (const WplModel *model, GCancellable *cancellable)
{
  WplRangeIndex *index = g_new (WplRangeIndex, 1);

  index->model = model;
  index->segments = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < model->chains->len; i++) {
    const WplChain *chain = &g_array_index (model->chains, WplChain, i);
    GArray *segments = g_array_new (FALSE, FALSE, sizeof (Segment));

    g_ptr_array_add (index->segments, g_array_append_vals (segments, &(Segment){INT64_MIN, 0}, 1));
    if (i == 0 || chain->is_stream || chain->is_bystander)
      continue;

    g_autoptr (GArray) tracks =
        list_range_tracks (model->trace, wpl_trace_get_track (model->trace, chain->track));

    if (tracks->len > 0)
      index_thread (model, tracks, segments, cancellable);
  }
  return index;
}

void
wpl_range_index_free (WplRangeIndex *index)
{
  g_ptr_array_unref (index->segments);
  g_free (index);
}

WplId
wpl_range_index_find (const WplRangeIndex *index, WplOpId call, int64_t time_ns, int64_t *until_ns)
{
  const GArray *segments = g_ptr_array_index (index->segments, index->model->ops[call].chain);
  guint next = 1;

  for (guint high = segments->len; next < high;) {
    guint middle = next + (high - next) / 2;

    if (g_array_index (segments, Segment, middle).start_ns <= time_ns)
      next = middle + 1;
    else
      high = middle;
  }
  if (until_ns)
    *until_ns = next < segments->len ? g_array_index (segments, Segment, next).start_ns : INT64_MAX;
  return g_array_index (segments, Segment, next - 1).site;
}

WplId
wpl_range_index_find_main (const WplRangeIndex *index, WplOpId call, int64_t start_ns,
                           int64_t end_ns)
{
  int64_t longest_ns = 0;
  WplId main_site = 0;

  for (int64_t until_ns; start_ns < end_ns; start_ns = until_ns) {
    WplId site = wpl_range_index_find (index, call, start_ns, &until_ns);

    if (MIN (until_ns, end_ns) - start_ns > longest_ns) {
      longest_ns = MIN (until_ns, end_ns) - start_ns;
      main_site = site;
    }
  }
  return main_site;
}
