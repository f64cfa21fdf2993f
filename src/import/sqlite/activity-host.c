/* API calls, what they waited for, the events that they recorded, and OpenACC. */
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "import/sqlite/activity.h"

/* A wait or an event record. */
typedef struct {
  int64_t call; /* process and correlation id */
  int64_t sync_id;
  uint32_t ordinal;
  uint32_t context;
  uint32_t stream;
  uint32_t cuda_event;
  gboolean is_placed;
} Sync;

#define SYNC_INIT                                                      \
  {                                                                    \
    .ordinal = WPL_NO_ID, .stream = WPL_NO_ID, .cuda_event = WPL_NO_ID \
  }

#define BIND_SYNC(sync)                                                                            \
  WPL_BIND ("deviceId", &(sync).ordinal), WPL_BIND ("contextId", &(sync).context),                 \
      WPL_BIND ("streamId", &(sync).stream), WPL_BIND ("eventId|cudaEventId", &(sync).cuda_event), \
      WPL_BIND ("eventSyncId|cudaEventSyncId", &(sync).sync_id)

static void
add_sync (WplActivity *activity, WplId process, const Sync *sync, WplEvent *event,
          const WplSite *site)
{
  WplBuilder *builder = activity->builder;
  WplTrack track = {.kind = WPL_TRACK_SYNC, .process = process, .context = sync->context};
  int64_t *fields = event->fields;

  track.device = wpl_id_map_get (activity->context_devices, wpl_id_pair (process, sync->context));
  if (!track.device && sync->ordinal != WPL_NO_ID)
    track.device = wpl_builder_get_device (builder, process, sync->ordinal);
  event->track = wpl_writer_intern_track (activity->importer->writer, &track);
  fields[WPL_FIELD_STREAM] =
      sync->stream != WPL_NO_ID && track.device
          ? wpl_builder_get_stream (builder, process, track.device, sync->context, sync->stream)
          : 0;
  fields[WPL_FIELD_CUDA_EVENT] = sync->cuda_event != WPL_NO_ID ? sync->cuda_event : 0;
  fields[WPL_FIELD_SYNC_ID] = sync->sync_id != WPL_NO_ID ? MAX (sync->sync_id, 0) : 0;
  wpl_builder_add (builder, event, site);
}

static int
compare_calls (const void *a, const void *b)
{
  int64_t x = ((const Sync *) a)->call;
  int64_t y = ((const Sync *) b)->call;

  return (x > y) - (x < y);
}

void
wpl_activity_load_event_records (WplActivity *activity)
{
  Sync record = SYNC_INIT;
  int64_t global_pid = 0;
  uint32_t correlation = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("CUDA_EVENT"), BIND_SYNC (record),
                WPL_BIND ("globalPid", &global_pid), WPL_BIND ("correlationId", &correlation));

  activity->event_records = g_array_new (FALSE, FALSE, sizeof (Sync));
  while (wpl_rows_next (rows)) {
    record.call = wpl_id_pair (wpl_activity_get_process (activity, global_pid), correlation);
    g_array_append_val (activity->event_records, record);
  }
  g_array_sort (activity->event_records, compare_calls);
}

/* One call may record several events, as a graph launch does. */
static void
place_event_records (WplActivity *activity, WplId process, const WplEvent *call)
{
  Sync key = {.call = wpl_id_pair (process, call->correlation)};
  Sync *first = (Sync *) activity->event_records->data;
  Sync *end = first + activity->event_records->len;
  Sync *record = bsearch (&key, first, end - first, sizeof (Sync), compare_calls);

  if (!record || record->is_placed)
    return;
  while (record > first && record[-1].call == key.call)
    record--;
  for (; record < end && record->call == key.call; record++) {
    WplEvent event = {call->start_ns, call->start_ns, call->correlation};

    add_sync (activity, process, record, &event, &(WplSite){.kind = WPL_KIND_EVENT_RECORD});
    record->is_placed = TRUE;
  }
}

void
wpl_activity_add_call (WplActivity *activity, WplId process, int64_t thread, WplEvent *event,
                       const WplSite *site)
{
  WplTrackKind kind =
      site->kind == WPL_KIND_DRIVER_CALL ? WPL_TRACK_DRIVER_API : WPL_TRACK_RUNTIME_API;

  event->track = wpl_builder_get_thread_track (activity->builder, kind, process, thread, 0);
  wpl_builder_add (activity->builder, event, site);
  if (activity->event_records->len > 0)
    place_event_records (activity, process, event);
}

/* The stored type is no guide: Nsight Systems numbered it in three ways over the years, and for a
 * time called a wait for a context one for an event. */
static WplSyncKind
classify_wait (const Sync *wait)
{
  if (wait->cuda_event != WPL_NO_ID)
    return wait->stream != WPL_NO_ID ? WPL_SYNC_STREAM_WAIT_EVENT : WPL_SYNC_EVENT;
  return wait->stream != WPL_NO_ID ? WPL_SYNC_STREAM : WPL_SYNC_CONTEXT;
}

static void
report_unplaced_records (WplActivity *activity)
{
  int64_t n_unplaced = 0;

  for (guint i = 0; i < activity->event_records->len; i++)
    n_unplaced += !g_array_index (activity->event_records, Sync, i).is_placed;
  wpl_importer_add_problem (
      activity->importer, WPL_SEVERITY_NOTE, "event-records-without-call", n_unplaced,
      _ ("Some CUDA events were recorded by calls that the file lacks, so they have no time and "
         "are left out. Waits for them cannot be followed."));
}

void
wpl_activity_read_waits (WplActivity *activity)
{
  Sync wait = SYNC_INIT;
  WplEvent event = {0};
  int64_t global_pid = 0;
  uint32_t correlation = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("SYNCHRONIZATION"), BIND_SYNC (wait),
                WPL_BIND ("start", &event.start_ns), WPL_BIND ("end", &event.end_ns),
                WPL_BIND ("globalPid", &global_pid), WPL_BIND ("correlationId", &correlation),
                WPL_BIND ("returnValue", &event.fields[WPL_FIELD_RESULT]));

  while (wpl_rows_next (rows)) {
    WplSite site = {.kind = WPL_KIND_SYNC, .sync_kind = classify_wait (&wait)};

    event.correlation = correlation;
    if (wpl_activity_is_timed (activity, &event))
      add_sync (activity, wpl_activity_get_process (activity, global_pid), &wait, &event, &site);
  }
  report_unplaced_records (activity);
}

typedef struct {
  WplEvent event;
  int64_t global_tid;
  uint32_t thread;
  uint32_t kind;
  uint32_t construct;
  uint32_t ordinal;
  uint32_t context;
  uint32_t stream;
  uint32_t line;
  int64_t file;
  int64_t function;
  int64_t variable;
  int64_t kernel;
  int64_t gangs;
  int64_t workers;
  int64_t vector_length;
} Directive;

static WplId
name_directive (WplActivity *activity, const Directive *row)
{
  static const char *const kinds[] = {
      "event",
      "device_init",
      "device_shutdown",
      "runtime_shutdown",
      "enqueue_launch",
      "enqueue_upload",
      "enqueue_download",
      "wait",
      "implicit_wait",
      "compute_construct",
      "update",
      "enter_data",
      "exit_data",
      "create",
      "delete",
      "alloc",
      "free",
  };
  const char *kind = kinds[row->kind < G_N_ELEMENTS (kinds) ? row->kind : 0];
  const char *file = wpl_activity_get_text (activity, row->file);
  const char *slash = file ? strrchr (file, '/') : NULL;

  if (!file)
    return wpl_builder_intern_printf (activity->builder, "acc_%s", kind);
  return wpl_builder_intern_printf (activity->builder, "acc_%s@%s:%u", kind,
                                    slash ? slash + 1 : file, row->line);
}

static void
append_member (GString *json, const char *key, const char *text)
{
  if (text) {
    g_string_append_printf (json, ",\"%s\":", key);
    wpl_text_append_json (json, text);
  }
}

static WplId
describe_directive (WplActivity *activity, const Directive *row)
{
  static const char *const constructs[] = {
      "unknown",   "parallel",  "kernels", "loop",    "data",        "enter_data",
      "exit_data", "host_data", "atomic",  "declare", "init",        "shutdown",
      "set",       "update",    "routine", "wait",    "runtime_api",
  };
  g_autoptr (GString) json = g_string_new (NULL);

  g_string_append_printf (json, "{\"line\":%u", row->line);
  append_member (json, "file", wpl_activity_get_text (activity, row->file));
  append_member (json, "function", wpl_activity_get_text (activity, row->function));
  append_member (json, "variable", wpl_activity_get_text (activity, row->variable));
  append_member (json, "kernel", wpl_activity_get_text (activity, row->kernel));
  if (row->construct < G_N_ELEMENTS (constructs))
    append_member (json, "construct", constructs[row->construct]);
  if (row->context != WPL_NO_ID)
    g_string_append_printf (json, ",\"device\":%u,\"context\":%u,\"stream\":%u", row->ordinal,
                            row->context, row->stream);
  if (row->gangs)
    g_string_append_printf (
        json, ",\"gangs\":%" PRId64 ",\"workers\":%" PRId64 ",\"vector length\":%" PRId64,
        row->gangs, row->workers, row->vector_length);
  g_string_append_c (json, '}');
  return wpl_builder_intern (activity->builder, json->str);
}

static void
read_directives (WplActivity *activity, const char *table)
{
  Directive row = {.construct = WPL_NO_ID,
                   .context = WPL_NO_ID,
                   .file = -1,
                   .function = -1,
                   .variable = -1,
                   .kernel = -1};
  WplEvent *event = &row.event;
  g_autoptr (WplRows) rows = WPL_ROWS (
      activity->db, table, WPL_BIND ("start", &event->start_ns), WPL_BIND ("end", &event->end_ns),
      WPL_BIND ("globalTid", &row.global_tid), WPL_BIND ("cuThreadId", &row.thread),
      WPL_BIND ("parentConstruct", &row.construct), WPL_BIND ("cuDeviceId", &row.ordinal),
      WPL_BIND ("cuContextId", &row.context), WPL_BIND ("cuStreamId", &row.stream),
      WPL_BIND ("eventKind", &row.kind), WPL_BIND ("lineNo", &row.line),
      WPL_BIND ("srcFile", &row.file), WPL_BIND ("funcName", &row.function),
      WPL_BIND ("varName", &row.variable), WPL_BIND ("kernelName", &row.kernel),
      WPL_BIND ("numGangs", &row.gangs), WPL_BIND ("numWorkers", &row.workers),
      WPL_BIND ("vectorLength", &row.vector_length),
      WPL_BIND ("bytes", &event->fields[WPL_FIELD_BYTES]),
      WPL_BIND ("externalId", &event->fields[WPL_FIELD_EXTERNAL]));

  while (wpl_rows_next (rows)) {
    WplSite site = {.kind = WPL_KIND_DIRECTIVE};

    if (!wpl_activity_is_timed (activity, event))
      continue;
    site.name = name_directive (activity, &row);
    site.category = wpl_builder_intern (activity->builder, "OpenACC");
    event->fields[WPL_FIELD_DETAIL] = describe_directive (activity, &row);
    event->track = wpl_builder_get_thread_track (
        activity->builder, WPL_TRACK_OPERATORS, wpl_activity_get_process (activity, row.global_tid),
        activity->only_process ? row.thread : WPL_GLOBAL_THREAD (row.global_tid), site.category);
    wpl_builder_add (activity->builder, event, &site);
  }
}

void
wpl_activity_read_openacc (WplActivity *activity)
{
  read_directives (activity, WPL_ACTIVITY ("OPENACC_OTHER"));
  read_directives (activity, WPL_ACTIVITY ("OPENACC_DATA"));
  read_directives (activity, WPL_ACTIVITY ("OPENACC_LAUNCH"));
}
