/* A program records one CUDA event many times. Each time gets a number of its own, the sync id, and
 * a wait has that of the latest. */
#include "collector/ingest/client.h"

#define MAX_EARLY_ACTIONS 100000

typedef struct {
  guint64 handle;
  uint32_t id;
  int64_t sync_id;
  guint capture; /* if not 0, it stands for an edge of that graph and not for a moment */
} CudaEvent;

/* Calls arrive at once, but the description of their device waits for a flush. */
typedef struct {
  WplWireAction record;
  CudaEvent event;
} EarlyAction;

struct WplWaits {
  GArray *early;             /* EarlyAction */
  GHashTable *events;        /* handle → CudaEvent */
  GHashTable *capturing;     /* stream → the capture into a graph that it is part of */
  GHashTable *open_captures; /* they are numbered from 1 */
  guint n_captures;
  int64_t n_recorded;
};

static const struct {
  const char *name;
  WplKind kind;
  WplSyncKind sync_kind;
} shown_actions[] = {
    [WPL_ACTION_RECORD_EVENT] = {"Event record", WPL_KIND_EVENT_RECORD},
    [WPL_ACTION_STREAM_WAIT_EVENT] = {"Stream wait", WPL_KIND_SYNC, WPL_SYNC_STREAM_WAIT_EVENT},
    [WPL_ACTION_SYNC_EVENT] = {"Event sync", WPL_KIND_SYNC, WPL_SYNC_EVENT},
    [WPL_ACTION_SYNC_STREAM] = {"Stream sync", WPL_KIND_SYNC, WPL_SYNC_STREAM},
    [WPL_ACTION_SYNC_CONTEXT] = {"Context sync", WPL_KIND_SYNC, WPL_SYNC_CONTEXT},
};

WplWaits *
wpl_waits_new (void)
{
  WplWaits *waits = g_new0 (WplWaits, 1);

  waits->early = g_array_new (FALSE, FALSE, sizeof (EarlyAction));
  waits->events = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  waits->capturing = g_hash_table_new (NULL, NULL);
  waits->open_captures = g_hash_table_new (NULL, NULL);
  return waits;
}

void
wpl_waits_free (WplWaits *waits)
{
  g_array_unref (waits->early);
  g_hash_table_unref (waits->events);
  g_hash_table_unref (waits->capturing);
  g_hash_table_unref (waits->open_captures);
  g_free (waits);
}

static CudaEvent *
ensure_event (WplWaits *waits, guint64 handle)
{
  CudaEvent *event = g_hash_table_lookup (waits->events, &handle);

  if (!event) {
    event = g_new (CudaEvent, 1);
    *event = (CudaEvent){handle, g_hash_table_size (waits->events) + 1};
    g_hash_table_insert (waits->events, &event->handle, event);
  }
  return event;
}

static void
write_action (WplClient *client, const WplWireAction *record, const CudaEvent *cuda_event)
{
  WplEvent event = {
      .start_ns = record->start_ns,
      .end_ns = record->action == WPL_ACTION_RECORD_EVENT ? record->start_ns : record->end_ns,
      .correlation = record->correlation,
      .track = wpl_client_intern_track (
          client,
          (WplTrack){WPL_TRACK_SYNC, .device = wpl_places_find_device (client, record->context),
                     .context = record->context}),
      .site =
          wpl_client_intern_site (client,
                                  (WplSite){shown_actions[record->action].kind,
                                            .sync_kind = shown_actions[record->action].sync_kind},
                                  shown_actions[record->action].name),
  };
  event.fields[WPL_FIELD_STREAM] = wpl_places_find_stream (client, record->context, record->stream);
  event.fields[WPL_FIELD_CUDA_EVENT] = cuda_event->id;
  event.fields[WPL_FIELD_SYNC_ID] = cuda_event->sync_id;
  wpl_client_add_event (client, &event);
}

static void
add_action (WplClient *client, const WplWireAction *record, const CudaEvent *cuda_event)
{
  GArray *early = client->waits->early;

  if (client->run->options.gpu_only || !wpl_capture_keeps (client, record->start_ns))
    return;
  if (wpl_places_awaits_device (client, record->context) && early->len < MAX_EARLY_ACTIONS)
    g_array_append_val (early, ((EarlyAction){*record, *cuda_event}));
  else
    write_action (client, record, cuda_event);
}

void
wpl_waits_write_early (WplClient *client, gboolean even_without_device)
{
  GArray *early = client->waits->early;
  guint n_kept = 0;

  for (guint i = 0; i < early->len; i++) {
    const EarlyAction action = g_array_index (early, EarlyAction, i);

    if (even_without_device || !wpl_places_awaits_device (client, action.record.context))
      write_action (client, &action.record, &action.event);
    else
      g_array_index (early, EarlyAction, n_kept++) = action;
  }
  g_array_set_size (early, n_kept);
}

static gboolean
is_open (const WplWaits *waits, guint capture)
{
  return g_hash_table_contains (waits->open_captures, GUINT_TO_POINTER (capture));
}

/* 0 unless the stream is being captured. */
static guint
find_capture (const WplWaits *waits, uint32_t stream)
{
  guint capture =
      GPOINTER_TO_UINT (g_hash_table_lookup (waits->capturing, GUINT_TO_POINTER (stream)));

  return is_open (waits, capture) ? capture : 0;
}

static void
join_capture (WplWaits *waits, uint32_t stream, guint capture)
{
  g_hash_table_insert (waits->capturing, GUINT_TO_POINTER (stream), GUINT_TO_POINTER (capture));
}

static void
record_event (WplClient *client, const WplWireAction *record)
{
  WplWaits *waits = client->waits;
  CudaEvent *event = ensure_event (waits, record->event);

  event->capture = find_capture (waits, record->stream);
  if (event->capture != 0)
    return;
  event->sync_id = ++waits->n_recorded;
  add_action (client, record, event);
}

static void
wait_in_stream (WplClient *client, const WplWireAction *record)
{
  const CudaEvent *event = ensure_event (client->waits, record->event);

  /* That is how another stream joins a capture. */
  if (is_open (client->waits, event->capture))
    join_capture (client->waits, record->stream, event->capture);
  else
    add_action (client, record, event);
}

gboolean
wpl_waits_read_action (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireAction *record = data;
  WplWaits *waits = client->waits;
  gboolean obeys_profiler_calls = client->run->options.capture == WPL_CAPTURE_PROFILER_API;

  switch (record->action) {
  case WPL_ACTION_RECORD_EVENT:
    record_event (client, record);
    return TRUE;
  case WPL_ACTION_STREAM_WAIT_EVENT:
    wait_in_stream (client, record);
    return TRUE;
  case WPL_ACTION_SYNC_EVENT:
    add_action (client, record, ensure_event (waits, record->event));
    return TRUE;
  case WPL_ACTION_SYNC_STREAM:
  case WPL_ACTION_SYNC_CONTEXT:
    add_action (client, record, &(CudaEvent){0});
    return TRUE;
  case WPL_ACTION_BEGIN_CAPTURE:
    waits->n_captures++;
    g_hash_table_add (waits->open_captures, GUINT_TO_POINTER (waits->n_captures));
    join_capture (waits, record->stream, waits->n_captures);
    return TRUE;
  case WPL_ACTION_END_CAPTURE:
    g_hash_table_remove (waits->open_captures,
                         GUINT_TO_POINTER (find_capture (waits, record->stream)));
    return TRUE;
  case WPL_ACTION_PROFILER_START:
    if (obeys_profiler_calls)
      wpl_capture_start (client, record->end_ns);
    return TRUE;
  case WPL_ACTION_PROFILER_STOP:
    if (obeys_profiler_calls)
      wpl_capture_stop (client, record->start_ns);
    return TRUE;
  default:
    return FALSE;
  }
}
