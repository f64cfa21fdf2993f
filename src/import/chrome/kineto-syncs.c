#include "import/chrome/kineto-syncs.h"

#include <stdlib.h>

#define MAX_HELD_CALLS (1 << 19)
#define MAX_HELD_WAITS (1 << 18)

typedef struct {
  uint64_t correlation;
  int64_t start_ns;
  int64_t end_ns;
  WplId process;
  guint8 only_asks; /* cudaEventQuery gets a "cuda_sync" too, but does not wait */
  guint8 is_written;
} Call;

typedef struct {
  Call call; /* as the "cuda_sync" has it */
  uint64_t record_correlation;
  WplId site;
  WplId track;
  WplId stream;
  WplId record_stream;
  uint32_t cuda_event;
} Wait;

struct WplKinetoSyncs {
  WplChrome *chrome;
  GArray *calls;
  GArray *waits;
};

WplKinetoSyncs *
wpl_kineto_syncs_new (WplChrome *chrome)
{
  WplKinetoSyncs *syncs = g_new0 (WplKinetoSyncs, 1);

  syncs->chrome = chrome;
  syncs->calls = g_array_new (FALSE, FALSE, sizeof (Call));
  syncs->waits = g_array_new (FALSE, FALSE, sizeof (Wait));
  return syncs;
}

void
wpl_kineto_syncs_free (WplKinetoSyncs *syncs)
{
  g_array_unref (syncs->calls);
  g_array_unref (syncs->waits);
  g_free (syncs);
}

static int
compare_calls (const void *first, const void *second)
{
  const Call *a = first;
  const Call *b = second;

  if (a->correlation != b->correlation)
    return a->correlation < b->correlation ? -1 : 1;
  return (a->process > b->process) - (a->process < b->process);
}

static Call *
find_call (const WplKinetoSyncs *syncs, WplId process, uint64_t correlation)
{
  Call probe = {.correlation = correlation, .process = process};

  if (syncs->calls->len == 0)
    return NULL;
  return bsearch (&probe, syncs->calls->data, syncs->calls->len, sizeof probe, compare_calls);
}

static void
write_record (WplKinetoSyncs *syncs, const Wait *wait)
{
  WplWriter *writer = syncs->chrome->writer;
  Call *call = find_call (syncs, wait->call.process, wait->record_correlation);

  if (call == NULL || call->is_written || wait->record_stream == 0)
    return;
  call->is_written = TRUE;

  WplSite site = {
      .kind = WPL_KIND_EVENT_RECORD,
      .name = wpl_writer_intern_string (writer, "Event Record"),
  };
  WplEvent event = {
      .start_ns = call->start_ns,
      .end_ns = call->start_ns,
      .correlation = call->correlation,
      .track = wait->track,
      .site = wpl_writer_intern_site (writer, &site),
      .fields[WPL_FIELD_STREAM] = wait->record_stream,
      .fields[WPL_FIELD_CUDA_EVENT] = wait->cuda_event,
      .fields[WPL_FIELD_SYNC_ID] = (int64_t) call->correlation,
  };
  wpl_chrome_write (syncs->chrome, &event);
}

static void
write_wait (WplKinetoSyncs *syncs, const Wait *wait)
{
  const Call *call = find_call (syncs, wait->call.process, wait->call.correlation);

  if (call == NULL)
    call = &wait->call;
  if (call->only_asks)
    return;

  WplEvent event = {
      .start_ns = call->start_ns,
      .end_ns = call->end_ns,
      .correlation = call->correlation,
      .track = wait->track,
      .site = wait->site,
      .fields[WPL_FIELD_STREAM] = wait->stream,
      .fields[WPL_FIELD_CUDA_EVENT] = wait->cuda_event,
      .fields[WPL_FIELD_SYNC_ID] = (int64_t) wait->record_correlation,
  };
  wpl_chrome_write (syncs->chrome, &event);
}

void
wpl_kineto_syncs_flush (WplKinetoSyncs *syncs)
{
  if (syncs->waits->len > 0)
    g_array_sort (syncs->calls, compare_calls);
  for (guint i = 0; i < syncs->waits->len; i++) {
    write_record (syncs, &g_array_index (syncs->waits, Wait, i));
    write_wait (syncs, &g_array_index (syncs->waits, Wait, i));
  }
  g_array_set_size (syncs->waits, 0);
}

static gboolean
name_has (const WplChrome *chrome, const char *word)
{
  return wpl_json_contains (wpl_chrome_field (chrome, WPL_KEY_NAME), word);
}

void
wpl_kineto_syncs_read_call (WplKinetoSyncs *syncs, WplId process, uint64_t correlation)
{
  const WplChrome *chrome = syncs->chrome;
  const WplJsonValue *name = wpl_chrome_field (chrome, WPL_KEY_NAME);

  if (correlation == 0 || wpl_json_has_prefix (name, "cudaLaunch") ||
      !(name_has (chrome, "Event") || name_has (chrome, "Synchronize") ||
        name_has (chrome, "Query")))
    return;

  Call call = {correlation, chrome->start_ns, chrome->end_ns, process, name_has (chrome, "Query")};
  g_array_append_val (syncs->calls, call);
  if (syncs->calls->len == MAX_HELD_CALLS) {
    wpl_kineto_syncs_flush (syncs);
    g_array_remove_range (syncs->calls, 0, MAX_HELD_CALLS / 2);
  }
}

static WplSyncKind
read_sync_kind (const WplChrome *chrome)
{
  static const char *const names[WPL_N_SYNC_KINDS] = {
      [WPL_SYNC_EVENT] = "Event Sync",
      [WPL_SYNC_STREAM_WAIT_EVENT] = "Stream Wait Event",
      [WPL_SYNC_STREAM] = "Stream Sync",
      [WPL_SYNC_CONTEXT] = "Context Sync",
  };

  for (int kind = WPL_SYNC_EVENT; kind < WPL_N_SYNC_KINDS; kind++) {
    if (wpl_json_equals (wpl_chrome_field (chrome, WPL_KEY_NAME), names[kind]))
      return kind;
  }
  return WPL_SYNC_UNKNOWN;
}

/* "None" is -1, signed or not. */
static WplId
intern_stream (WplChrome *chrome, WplTrack track, int64_t stream)
{
  track.native_id = stream;
  return stream < 0 || stream == UINT32_MAX ? 0 : wpl_chrome_intern_track (chrome, &track);
}

void
wpl_kineto_syncs_read_wait (WplKinetoSyncs *syncs, const WplTrack *stream)
{
  WplChrome *chrome = syncs->chrome;
  WplSite site = {
      .kind = WPL_KIND_SYNC,
      .name = wpl_chrome_intern_name (chrome),
      .sync_kind = read_sync_kind (chrome),
  };
  WplTrack track = {WPL_TRACK_SYNC, stream->process, stream->device, stream->context};
  Wait wait = {
      .call = {wpl_chrome_id_arg (chrome, WPL_KEY_CORRELATION), chrome->start_ns, chrome->end_ns,
               stream->process},
      .record_correlation = wpl_chrome_id_arg (chrome, WPL_KEY_WAIT_RECORD),
      .cuda_event = wpl_json_get_uint32 (wpl_chrome_arg (chrome, WPL_KEY_WAIT_EVENT)),
      .site = wpl_writer_intern_site (chrome->writer, &site),
  };

  wait.track = wpl_chrome_intern_track (chrome, &track);
  wait.stream = intern_stream (chrome, *stream, stream->native_id);
  wait.record_stream =
      intern_stream (chrome, *stream, wpl_chrome_int_arg (chrome, WPL_KEY_WAIT_STREAM, -1));
  g_array_append_val (syncs->waits, wait);
  if (syncs->waits->len == MAX_HELD_WAITS)
    wpl_kineto_syncs_flush (syncs);
}
