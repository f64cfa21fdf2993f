#include "query/links.h"

#include "base/compare.h"
#include "query/cursor.h"
#include "store/integers.h"

#define KINDS_SCOPES                                                                          \
  (WPL_KINDS (WPL_KIND_RANGE) | WPL_KINDS (WPL_KIND_OPERATOR) | WPL_KINDS (WPL_KIND_PYTHON) | \
   WPL_KINDS (WPL_KIND_DIRECTIVE) | WPL_KINDS (WPL_KIND_GENERIC))

/* Work may seem to start this long before its call, as the two are timed by different clocks. */
#define MAX_SKEW_NS (100 * INT64_C (1000000))

/* Threads that share a stream can enqueue a little out of id order. */
#define MAX_OVERTAKERS 256

gboolean
wpl_event_is_same (const WplEvent *a, const WplEvent *b)
{
  return a->start_ns == b->start_ns && a->end_ns == b->end_ns && a->track == b->track &&
         a->site == b->site && a->depth == b->depth && a->correlation == b->correlation;
}

static WplKind
get_kind (WplTrace *trace, const WplEvent *event)
{
  return wpl_trace_get_site (trace, event->site)->kind;
}

static gboolean
is_call (WplTrace *trace, const WplEvent *event)
{
  return (WPL_KINDS (get_kind (trace, event)) & WPL_KINDS_CALLS) != 0;
}

/* The tracks of the thread that `track` belongs to, itself included. Its data is never NULL, which
 * a filter would take for all tracks. */
static GArray *
list_thread_tracks (WplTrace *trace, const WplTrack *track)
{
  GArray *tracks = g_array_sized_new (FALSE, FALSE, sizeof (WplId), 1);

  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *other = wpl_trace_get_track (trace, id);

    if (wpl_track_is_thread (other) && other->process == track->process &&
        other->native_id == track->native_id)
      g_array_append_val (tracks, id);
  }
  return tracks;
}

static WplCursor *
open_correlated (WplTrace *trace, const WplEvent *event, WplKinds kinds)
{
  WplFilter filter = WPL_FILTER_ALL;

  filter.kinds = kinds;
  filter.process = wpl_trace_get_track (trace, event->track)->process;
  filter.correlation = event->correlation;
  return wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, NULL);
}

gboolean
wpl_links_find_call (WplTrace *trace, const WplEvent *event, WplEvent *call)
{
  g_autoptr (WplCursor) cursor = NULL;
  WplEvent best;
  WplEvent next;

  if (event->correlation == 0 || is_call (trace, event))
    return FALSE;

  cursor = open_correlated (trace, event, WPL_KINDS_CALLS);
  if (!wpl_cursor_next (cursor, &best))
    return FALSE;

  /* Some sources use an id again: then the last call before the event is the one. */
  while (wpl_cursor_next (cursor, &next)) {
    gboolean overlaps = next.start_ns <= best.end_ns;

    if (overlaps ? get_kind (trace, &next) == WPL_KIND_RUNTIME_CALL &&
                       get_kind (trace, &best) == WPL_KIND_DRIVER_CALL
                 : next.start_ns <= event->start_ns)
      best = next;
  }
  *call = best;
  return TRUE;
}

GArray *
wpl_links_list_work (WplTrace *trace, const WplEvent *call, uint32_t limit, int64_t *total)
{
  GArray *work = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  int64_t count = 0;

  if (call->correlation != 0) {
    g_autoptr (WplCursor) cursor = open_correlated (trace, call, WPL_KINDS_GPU_WORK);
    WplEvent event;

    while ((total != NULL || count < limit) && wpl_cursor_next (cursor, &event))
      if (count++ < limit)
        g_array_append_val (work, event);
  }
  if (total != NULL)
    *total = count;
  return work;
}

gboolean
wpl_links_find_sync (WplTrace *trace, const WplEvent *call, WplEvent *sync)
{
  g_autoptr (WplCursor) cursor = NULL;

  if (call->correlation == 0)
    return FALSE;
  cursor = open_correlated (trace, call, WPL_KINDS (WPL_KIND_SYNC));
  return wpl_cursor_next (cursor, sync);
}

gboolean
wpl_links_find_event_record (WplTrace *trace, const WplEvent *sync, WplEvent *record)
{
  g_autoptr (WplCursor) cursor = NULL;
  WplFilter filter = WPL_FILTER_ALL;
  int64_t sync_id = sync->fields[WPL_FIELD_SYNC_ID];

  if (sync->fields[WPL_FIELD_CUDA_EVENT] == 0)
    return FALSE;

  filter.kinds = WPL_KINDS (WPL_KIND_EVENT_RECORD);
  filter.process = wpl_trace_get_track (trace, sync->track)->process;
  filter.end_ns = sync->start_ns + 1;
  cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_BACKWARD, NULL);
  while (wpl_cursor_next (cursor, record))
    if (record->fields[WPL_FIELD_CUDA_EVENT] == sync->fields[WPL_FIELD_CUDA_EVENT] &&
        (sync_id == 0 || record->fields[WPL_FIELD_SYNC_ID] == 0 ||
         record->fields[WPL_FIELD_SYNC_ID] == sync_id))
      return TRUE;
  return FALSE;
}

gboolean
wpl_links_find_awaited_work (WplTrace *trace, const WplEvent *sync, WplEvent *work)
{
  const WplTrack *track = wpl_trace_get_track (trace, sync->track);
  WplSyncKind kind = wpl_trace_get_site (trace, sync->site)->sync_kind;
  g_autoptr (WplCursor) cursor = NULL;
  WplFilter filter = WPL_FILTER_ALL;
  WplEvent last_submitted = *sync;
  gboolean found = FALSE;
  WplEvent event;
  WplId stream;

  if (kind == WPL_SYNC_STREAM_WAIT_EVENT ||
      (kind == WPL_SYNC_EVENT && !wpl_links_find_event_record (trace, sync, &last_submitted)))
    return FALSE;

  stream = (WplId) last_submitted.fields[WPL_FIELD_STREAM];
  if (stream != 0) {
    filter.tracks = &stream;
    filter.n_tracks = 1;
  }
  filter.kinds = WPL_KINDS_GPU_WORK;
  filter.process = track->process;
  filter.device = stream != 0 ? 0 : track->device;
  filter.start_ns = sync->start_ns;
  filter.end_ns = sync->end_ns;
  filter.touching = TRUE;

  cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  while (wpl_cursor_next (cursor, &event)) {
    gboolean submitted_later =
        last_submitted.correlation != 0 && event.correlation > last_submitted.correlation;

    if (!submitted_later && event.end_ns <= sync->end_ns &&
        (!found || event.end_ns > work->end_ns)) {
      *work = event;
      found = TRUE;
    }
  }
  return found;
}

static int
compare_outermost_first (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const WplEvent *a = a_pointer;
  const WplEvent *b = b_pointer;

  if (a->start_ns != b->start_ns)
    return a->start_ns < b->start_ns ? -1 : 1;
  if (a->end_ns != b->end_ns)
    return a->end_ns > b->end_ns ? -1 : 1;
  return WPL_COMPARE (a->depth, b->depth);
}

GArray *
wpl_links_list_enclosing (WplTrace *trace, const WplEvent *event)
{
  GArray *scopes = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  g_autoptr (WplCursor) cursor = NULL;
  g_autoptr (GArray) tracks = NULL;
  WplFilter filter = WPL_FILTER_ALL;
  WplEvent inner = *event;
  WplEvent scope;

  if (!wpl_track_is_thread (wpl_trace_get_track (trace, event->track)) &&
      !wpl_links_find_call (trace, event, &inner))
    return scopes;

  tracks = list_thread_tracks (trace, wpl_trace_get_track (trace, inner.track));
  filter.tracks = (const WplId *) tracks->data;
  filter.n_tracks = tracks->len;
  filter.kinds = KINDS_SCOPES;
  filter.start_ns = inner.start_ns;
  filter.end_ns = inner.start_ns + 1;
  filter.touching = TRUE;

  cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  while (wpl_cursor_next (cursor, &scope))
    if (scope.end_ns >= inner.end_ns &&
        (scope.track != inner.track || compare_outermost_first (&scope, &inner) < 0))
      g_array_append_val (scopes, scope);
  g_array_sort (scopes, compare_outermost_first);
  return scopes;
}

/* A set of correlation ids. They come in runs, so one entry holds the bits of 32 neighbours. */
typedef struct {
  GHashTable *words;
  uint64_t highest;
} IdSet;

static guint
id_set_get_word (const IdSet *set, uint64_t id)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (set->words, GSIZE_TO_POINTER (id / 32)));
}

static gboolean
id_set_has (const IdSet *set, uint64_t id)
{
  return ((id_set_get_word (set, id) >> (id % 32)) & 1) != 0;
}

static void
id_set_add (IdSet *set, uint64_t id)
{
  g_hash_table_insert (set->words, GSIZE_TO_POINTER (id / 32),
                       GUINT_TO_POINTER (id_set_get_word (set, id) | (1U << (id % 32))));
  set->highest = MAX (set->highest, id);
}

static int64_t
collect_calls (WplTrace *trace, const WplEvent *range, GCancellable *cancellable, IdSet *ids)
{
  g_autoptr (GArray) tracks = list_thread_tracks (trace, wpl_trace_get_track (trace, range->track));
  g_autoptr (WplCursor) cursor = NULL;
  WplFilter filter = WPL_FILTER_ALL;
  int64_t count = 0;
  WplEvent call;

  filter.tracks = (const WplId *) tracks->data;
  filter.n_tracks = tracks->len;
  filter.kinds = WPL_KINDS_CALLS;
  filter.start_ns = range->start_ns;
  filter.end_ns = range->end_ns;

  cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, cancellable);
  for (; wpl_cursor_next (cursor, &call); count++)
    if (call.correlation != 0)
      id_set_add (ids, call.correlation);
  return count;
}

static void
tally_stream (WplTrace *trace, WplId stream, const WplEvent *range, const IdSet *ids,
              GCancellable *cancellable, WplLaunchedWork *work)
{
  g_autoptr (WplCursor) cursor = NULL;
  WplFilter filter = WPL_FILTER_ALL;
  int overtakers = 0;
  WplEvent event;

  filter.tracks = &stream;
  filter.n_tracks = 1;
  filter.kinds = WPL_KINDS_GPU_WORK;
  filter.start_ns = range->start_ns - MAX_SKEW_NS;

  cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, cancellable);
  while (overtakers < MAX_OVERTAKERS && wpl_cursor_next (cursor, &event)) {
    gboolean is_first = work->n_kernels + work->n_others == 0;

    if (!id_set_has (ids, event.correlation)) {
      overtakers += event.correlation > ids->highest && event.start_ns > range->end_ns;
      continue;
    }
    if (is_first || event.start_ns < work->first.start_ns)
      work->first = event;
    if (is_first || event.end_ns > work->end_ns)
      work->end_ns = event.end_ns;
    if (get_kind (trace, &event) == WPL_KIND_KERNEL)
      work->n_kernels++;
    else
      work->n_others++;
    work->total_ns = wpl_add_saturating (work->total_ns, wpl_event_get_duration (&event));
  }
}

gboolean
wpl_links_tally_launched (WplTrace *trace, const WplEvent *range, GCancellable *cancellable,
                          WplLaunchedWork *work)
{
  const WplTrack *track = wpl_trace_get_track (trace, range->track);
  g_autoptr (GHashTable) words = g_hash_table_new (NULL, NULL);
  IdSet ids = {.words = words};

  *work = (WplLaunchedWork){0};
  if (wpl_track_is_thread (track))
    work->n_calls = collect_calls (trace, range, cancellable, &ids);

  for (WplId id = 1; ids.highest != 0 && id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *stream = wpl_trace_get_track (trace, id);

    if (stream->kind == WPL_TRACK_STREAM && stream->process == track->process)
      tally_stream (trace, id, range, &ids, cancellable, work);
  }
  return !g_cancellable_is_cancelled (cancellable);
}
