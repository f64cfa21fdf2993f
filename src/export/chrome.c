/* Chrome's JSON trace format, in PyTorch's dialect, with an event to a line. */
#include "export/exporter.h"

#include <json-glib/json-glib.h>
#include <math.h>

#include "base/text.h"
#include "export/viewer.h"
#include "query/cursor.h"
#include "query/links.h"

/* Above any thread id that Linux gives out. */
#define FIRST_SPARE_TID (1 << 23)
#define MAX_DETAIL_BRACKETS 2048

typedef struct {
  int64_t pid;
  int64_t tid;
} Row;

typedef struct {
  WplTrace *trace;
  WplViewer *viewer;
  GString *out;
  const char *separator;
  char **heads;         /* by site id: its category and name, as JSON members */
  GHashTable *details;  /* string id to JSON members */
  GHashTable *rows;     /* track and lane to Row */
  GHashTable *row_keys; /* "pid tid" and "pid" of all that has been named */
} Writer;

static void
append_member (GString *out, const char *name, int64_t integer)
{
  g_string_append (out, out->str[out->len - 1] == '{' ? "\"" : ",\"");
  g_string_append (out, name);
  g_string_append (out, "\":");
  wpl_text_append_integer (out, integer);
}

/* Leaves out text that is NULL or empty. */
static void
append_text_member (GString *out, const char *name, const char *text)
{
  if (text && *text) {
    g_string_append_printf (out, ",\"%s\":", name);
    wpl_text_append_json (out, text);
  }
}

/* Microseconds, written from integers so that no nanosecond is lost. */
static void
append_time (GString *out, const char *name, int64_t ns)
{
  char fraction[] = {'.', (char) ('0' + ns / 100 % 10), (char) ('0' + ns / 10 % 10),
                     (char) ('0' + ns % 10)};

  append_member (out, name, ns / 1000);
  if (ns % 1000)
    g_string_append_len (out, fraction, sizeof fraction);
}

static void
begin_object (Writer *writer, const char *phase, Row row)
{
  g_string_append (writer->out, writer->separator);
  g_string_append (writer->out, "{\"ph\":\"");
  g_string_append (writer->out, phase);
  g_string_append_c (writer->out, '"');
  append_member (writer->out, "pid", row.pid);
  append_member (writer->out, "tid", row.tid);
  writer->separator = ",\n";
}

static void
begin_event (Writer *writer, const char *phase, Row row, const WplEvent *event)
{
  begin_object (writer, phase, row);
  append_time (writer->out, "ts", event->start_ns + wpl_viewer_get_time_shift (writer->viewer));
}

static void
write_name (Writer *writer, const char *what, Row row, const char *name)
{
  begin_object (writer, "M", row);
  g_string_append_printf (writer->out, ",\"name\":\"%s\",\"args\":{\"name\":", what);
  wpl_text_append_json (writer->out, name);
  g_string_append (writer->out, "}}");
}

static int64_t
name_owner (Writer *writer, const WplTrack *track)
{
  int64_t pid = track->device ? wpl_viewer_get_device_pid (writer->viewer, track->device)
                              : wpl_viewer_get_pid (writer->viewer, track->process);

  if (g_hash_table_add (writer->row_keys, g_strdup_printf ("%" G_GINT64_FORMAT, pid))) {
    g_autofree char *name = track->device
                                ? wpl_viewer_describe_device (writer->trace, track->device)
                                : wpl_viewer_describe_process (writer->trace, track->process);
    write_name (writer, "process_name", (Row){pid}, name);
  }
  return pid;
}

static gboolean
claim_row (Writer *writer, Row row)
{
  return g_hash_table_add (
      writer->row_keys,
      g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, row.pid, row.tid));
}

static Row
add_row (Writer *writer, const WplTrack *track, gboolean shares_thread, gboolean is_first_lane)
{
  Row row = {name_owner (writer, track), track->native_id};

  if (shares_thread) {
    if (claim_row (writer, row) && track->name)
      write_name (writer, "thread_name", row, wpl_trace_get_string (writer->trace, track->name));
    return row;
  }

  g_autofree char *name = wpl_viewer_describe_track (writer->trace, track);
  if (track->kind != WPL_TRACK_STREAM || !is_first_lane || !claim_row (writer, row))
    row.tid = FIRST_SPARE_TID + g_hash_table_size (writer->rows);
  write_name (writer, "thread_name", row, name);
  return row;
}

/* Viewers drop events that overlap on one row without nesting. A thread's own calls and ranges do
 * nest; everything else gets a row for each lane. */
static Row
find_row (Writer *writer, const WplEvent *event, const WplSite *site, const WplTrack *track)
{
  gboolean shares_thread = wpl_track_is_thread (track) && !(site->flags & WPL_SITE_ASYNC);
  gint64 key = (gint64) ((guint64) event->track << 32 | (shares_thread ? 0 : event->depth + 1));
  Row *known = g_hash_table_lookup (writer->rows, &key);

  if (known)
    return *known;

  Row row = add_row (writer, track, shares_thread, event->depth == 0);
  g_hash_table_insert (writer->rows, g_memdup2 (&key, sizeof key), g_memdup2 (&row, sizeof row));
  return row;
}

static const char *
get_category (const WplTrace *trace, const WplSite *site)
{
  static const char *const categories[WPL_N_KINDS] = {
      [WPL_KIND_KERNEL] = "kernel",
      [WPL_KIND_MEMCPY] = "gpu_memcpy",
      [WPL_KIND_MEMSET] = "gpu_memset",
      [WPL_KIND_RUNTIME_CALL] = "cuda_runtime",
      [WPL_KIND_DRIVER_CALL] = "cuda_driver",
      [WPL_KIND_RANGE] = "user_annotation",
      [WPL_KIND_MARK] = "cpu_instant_event",
      [WPL_KIND_OPERATOR] = "cpu_op",
      [WPL_KIND_PYTHON] = "python_function",
      [WPL_KIND_SYNC] = "cuda_sync",
      [WPL_KIND_GPU_RANGE] = "gpu_user_annotation",
  };

  if (site->kind != WPL_KIND_GENERIC || !site->category)
    return categories[site->kind] ? categories[site->kind] : wpl_kind_get_id (site->kind);

  /* Another tool's "kernel" must not turn into one of CUDA's. */
  const char *own = wpl_trace_get_string (trace, site->category);
  for (size_t i = 0; i < G_N_ELEMENTS (categories); i++)
    if (categories[i] && g_ascii_strcasecmp (categories[i], own) == 0)
      return wpl_kind_get_id (site->kind);
  for (WplKind kind = 0; kind < WPL_N_KINDS; kind++)
    if (g_ascii_strcasecmp (wpl_kind_get_id (kind), own) == 0)
      return wpl_kind_get_id (site->kind);
  return g_str_equal (own, "Trace") ? wpl_kind_get_id (site->kind) : own;
}

static char *
make_name (const WplTrace *trace, WplId id)
{
  static const char *const memories[WPL_N_MEMORY_KINDS] = {
      "Unknown", "Pageable", "Pinned",        "Device",
      "Array",   "Managed",  "Device Static", "Managed Static",
  };
  static const char *const syncs[WPL_N_SYNC_KINDS] = {
      "Unknown Sync", "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync",
  };
  const WplSite *site = wpl_trace_get_site (trace, id);

  if (site->kind == WPL_KIND_MEMCPY)
    return g_strdup_printf ("Memcpy %s (%s -> %s)", wpl_copy_kind_get_id (site->copy_kind),
                            memories[site->source_memory], memories[site->target_memory]);
  if (site->kind == WPL_KIND_MEMSET)
    return g_strdup_printf ("Memset (%s)", memories[site->target_memory]);
  return g_strdup (site->kind == WPL_KIND_SYNC ? syncs[site->sync_kind]
                                               : wpl_trace_get_site_name (trace, id));
}

static const char *
get_head (Writer *writer, WplId site)
{
  if (!writer->heads[site]) {
    g_autofree char *name = make_name (writer->trace, site);
    GString *head = g_string_new (",\"cat\":");

    wpl_text_append_json (head,
                          get_category (writer->trace, wpl_trace_get_site (writer->trace, site)));
    g_string_append (head, ",\"name\":");
    wpl_text_append_json (head, name);
    writer->heads[site] = g_string_free (head, FALSE);
  }
  return writer->heads[site];
}

/* The text comes from the file, so it is parsed and written anew. The parser recurses: the count of
 * brackets bounds how deep. */
static char *
make_detail_members (const char *text)
{
  size_t n_brackets = 0;

  for (const char *at = text; (at = strpbrk (at, "[{")); at++)
    n_brackets++;

  g_autoptr (JsonNode) root =
      n_brackets <= MAX_DETAIL_BRACKETS ? json_from_string (text, NULL) : NULL;
  if (root && JSON_NODE_HOLDS_OBJECT (root)) {
    g_autofree char *object = json_to_string (root, FALSE);
    return g_strndup (object + 1, strlen (object) - 2);
  }

  GString *member = g_string_new ("\"detail\":");
  wpl_text_append_json (member, text);
  return g_string_free (member, FALSE);
}

static void
append_detail (Writer *writer, WplId string)
{
  char *members = g_hash_table_lookup (writer->details, GUINT_TO_POINTER (string));

  if (!members) {
    members = make_detail_members (wpl_trace_get_string (writer->trace, string));
    g_hash_table_insert (writer->details, GUINT_TO_POINTER (string), members);
  }
  if (*members && writer->out->str[writer->out->len - 1] != '{')
    g_string_append_c (writer->out, ',');
  g_string_append (writer->out, members);
}

static int64_t
get_stream_number (const WplTrace *trace, const WplEvent *event)
{
  WplId stream = (WplId) event->fields[WPL_FIELD_STREAM];

  return stream ? wpl_trace_get_track (trace, stream)->native_id : -1;
}

static void
append_wait (Writer *writer, const WplEvent *sync, const WplTrack *track)
{
  WplEvent record;

  if (!track->device)
    append_member (writer->out, "device",
                   wpl_viewer_get_device_number (writer->viewer,
                                                 MIN (1, wpl_trace_get_n_devices (writer->trace))));
  append_member (writer->out, "stream", get_stream_number (writer->trace, sync));
  if (!sync->fields[WPL_FIELD_CUDA_EVENT] && !sync->fields[WPL_FIELD_SYNC_ID])
    return;
  append_member (writer->out, "wait_on_cuda_event_id", sync->fields[WPL_FIELD_CUDA_EVENT]);
  if (wpl_links_find_event_record (writer->trace, sync, &record)) {
    append_member (writer->out, "wait_on_stream", get_stream_number (writer->trace, &record));
    append_member (writer->out, "wait_on_cuda_event_record_corr_id", (int64_t) record.correlation);
  }
}

static void
append_arguments (Writer *writer, const WplEvent *event, const WplSite *site, const WplTrack *track)
{
  WplArgument arguments[WPL_MAX_ARGUMENTS];
  guint count = wpl_viewer_list_arguments (writer->viewer, event, arguments);
  GString *out = writer->out;

  g_string_append (out, ",\"args\":{");
  for (guint i = 0; i < count; i++) {
    const uint32_t *dimensions = arguments[i].dimensions;

    if (!dimensions) {
      append_member (out, arguments[i].name, arguments[i].integer);
      continue;
    }
    g_string_append (out, i ? ",\"" : "\"");
    g_string_append (out, arguments[i].name);
    for (int axis = 0; axis < 3; axis++) {
      g_string_append (out, axis ? "," : "\":[");
      wpl_text_append_integer (out, dimensions[axis]);
    }
    g_string_append_c (out, ']');
  }
  if (!wpl_track_is_thread (track))
    append_member (out, "process", wpl_viewer_get_pid (writer->viewer, track->process));
  if (site->kind == WPL_KIND_SYNC)
    append_wait (writer, event, track);
  if (event->fields[WPL_FIELD_DETAIL])
    append_detail (writer, (WplId) event->fields[WPL_FIELD_DETAIL]);
  g_string_append (out, "}}");
}

static void
write_sample (Writer *writer, const WplEvent *event, const WplTrack *track)
{
  if (!isfinite (wpl_event_get_value (event)))
    return;
  begin_event (writer, "C", (Row){name_owner (writer, track)}, event);
  g_string_append (writer->out, ",\"name\":");
  wpl_text_append_json (writer->out, wpl_trace_get_string (writer->trace, track->label));
  g_string_append (writer->out, ",\"args\":{\"value\":");
  wpl_text_append_double (writer->out, wpl_event_get_value (event));
  g_string_append (writer->out, "}}");
}

static void
write_event (Writer *writer, const WplEvent *event)
{
  const WplSite *site = wpl_trace_get_site (writer->trace, event->site);
  const WplTrack *track = wpl_trace_get_track (writer->trace, event->track);

  /* The dialect tells of an event record only in the waits for it. */
  if (site->kind == WPL_KIND_EVENT_RECORD)
    return;
  if (site->kind == WPL_KIND_SAMPLE) {
    write_sample (writer, event, track);
    return;
  }

  Row row = find_row (writer, event, site, track);
  if (site->kind == WPL_KIND_MARK || site->kind == WPL_KIND_ALLOCATION) {
    begin_event (writer, "i", row, event);
  } else if (site->flags & WPL_SITE_UNFINISHED &&
             (site->kind == WPL_KIND_RANGE || site->kind == WPL_KIND_GENERIC)) {
    begin_event (writer, "B", row, event);
  } else {
    begin_event (writer, "X", row, event);
    append_time (writer->out, "dur", wpl_event_get_duration (event));
  }
  g_string_append (writer->out, get_head (writer, event->site));
  append_arguments (writer, event, site, track);

  uint64_t flow = wpl_viewer_take_flow (writer->viewer, event);
  if (flow) {
    gboolean ends = track->kind == WPL_TRACK_STREAM;

    begin_event (writer, ends ? "f" : "s", row, event);
    append_member (writer->out, "id", (int64_t) flow);
    g_string_append (writer->out, ends ? ",\"bp\":\"e\"" : "");
    g_string_append (writer->out, ",\"cat\":\"ac2g\",\"name\":\"ac2g\"}");
  }
}

static void
write_device (Writer *writer, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (writer->trace, id);
  const WplArgument properties[] = {
      {"totalGlobalMem", device->memory_bytes},
      {"computeMajor", device->compute_major},
      {"computeMinor", device->compute_minor},
      {"maxThreadsPerBlock", device->max_threads_per_block},
      {"maxThreadsPerMultiprocessor", device->max_threads_per_sm},
      {"regsPerBlock", device->registers_per_block},
      {"regsPerMultiprocessor", device->registers_per_sm},
      {"warpSize", device->warp_size},
      {"sharedMemPerBlock", device->shared_bytes_per_block},
      {"sharedMemPerMultiprocessor", device->shared_bytes_per_sm},
      {"numSms", device->sm_count},
  };

  g_string_append (writer->out, id > 1 ? ",\n{\"name\":" : "\n{\"name\":");
  wpl_text_append_json (writer->out, wpl_trace_get_string (writer->trace, device->name));
  append_member (writer->out, "id", wpl_viewer_get_device_number (writer->viewer, id));
  for (size_t i = 0; i < G_N_ELEMENTS (properties); i++)
    append_member (writer->out, properties[i].name, properties[i].integer);
  g_string_append_c (writer->out, '}');
}

static void
write_process_facts (Writer *writer, WplId id)
{
  const WplProcess *process = wpl_trace_get_process (writer->trace, id);
  g_autofree char *clock_key = g_strdup_printf (WPL_META_OF_PROCESS, id, WPL_META_CLOCK);
  GString *out = g_string_append (writer->out, id > 1 ? ",\n{" : "\n{");

  append_member (out, "row", wpl_viewer_get_pid (writer->viewer, id));
  append_member (out, "pid", process->pid);
  append_text_member (out, "name", wpl_trace_get_string (writer->trace, process->name));
  append_text_member (out, "host", wpl_trace_get_string (writer->trace, process->host));
  append_member (out, "rank", process->rank);
  append_text_member (out, "clock", wpl_trace_get_meta (writer->trace, clock_key));
  append_member (out, "clockShiftNs", process->clock_shift_ns);
  append_member (out, "clockUncertaintyNs", process->clock_uncertainty_ns);
  g_string_append_c (out, '}');
}

static void
write_gpu_facts (Writer *writer, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (writer->trace, id);
  GString *out = g_string_append (writer->out, id > 1 ? ",\n{" : "\n{");

  append_member (out, "row", wpl_viewer_get_device_pid (writer->viewer, id));
  append_member (out, "device", wpl_viewer_get_device_number (writer->viewer, id));
  append_member (out, "ordinal", device->ordinal);
  append_text_member (out, "host", wpl_trace_get_string (writer->trace, device->host));
  g_string_append_c (out, '}');
}

/* What the dialect has no place for. import/chrome/own-export.c reads it. */
static void
write_own_members (Writer *writer)
{
  const WplTrace *trace = writer->trace;
  GString *out = writer->out;

  append_text_member (out, "exportedBy", "Warpline");
  append_text_member (out, "warplineMergedFiles",
                      wpl_trace_get_meta (trace, WPL_META_MERGED_FILES));
  append_text_member (out, "warplineWorldSize", wpl_trace_get_meta (trace, WPL_META_WORLD_SIZE));
  g_string_append (out, ",\"warplineProcesses\":[");
  for (WplId id = 1; id <= wpl_trace_get_n_processes (trace); id++)
    write_process_facts (writer, id);
  g_string_append (out, "],\"warplineGpus\":[");
  for (WplId id = 1; id <= wpl_trace_get_n_devices (trace); id++)
    write_gpu_facts (writer, id);
  g_string_append_c (out, ']');
}

static void
write_header (Writer *writer)
{
  const WplTrace *trace = writer->trace;
  const char *epoch = wpl_trace_get_meta (trace, WPL_META_EPOCH_NS);
  int64_t base_ns;

  g_string_append (writer->out, "{\"schemaVersion\":1,\"displayTimeUnit\":\"ns\"");
  write_own_members (writer);
  if (epoch && g_ascii_string_to_signed (epoch, 10, 0, INT64_MAX, &base_ns, NULL) &&
      !__builtin_add_overflow (base_ns, wpl_trace_get_origin (trace), &base_ns) &&
      !__builtin_sub_overflow (base_ns, wpl_viewer_get_time_shift (writer->viewer), &base_ns))
    append_member (writer->out, "baseTimeNanoseconds", base_ns);
  if (wpl_trace_get_n_processes (trace) == 1 && wpl_trace_get_process (trace, 1)->rank >= 0)
    g_string_append_printf (writer->out, ",\"distributedInfo\":{\"rank\":%d}",
                            wpl_trace_get_process (trace, 1)->rank);

  g_string_append (writer->out, ",\"deviceProperties\":[");
  for (WplId id = 1; id <= wpl_trace_get_n_devices (trace); id++)
    write_device (writer, id);
  g_string_append (writer->out, "],\n\"traceEvents\":[");
}

gboolean
wpl_export_chrome (WplExporter *exporter, GError **error)
{
  WplTrace *trace = exporter->trace;
  uint32_t n_sites = wpl_trace_get_n_sites (trace);
  g_autoptr (WplViewer) viewer = wpl_viewer_new (trace);
  g_autoptr (GHashTable) details = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) rows = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  g_autoptr (GHashTable) row_keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) heads = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (trace, &exporter->filter, WPL_CURSOR_FORWARD, exporter->options->cancellable);
  WplEvent event;

  g_ptr_array_set_size (heads, (int) n_sites + 1);

  Writer writer = {trace,   viewer, exporter->buffer, "\n", (char **) heads->pdata,
                   details, rows,   row_keys};
  write_header (&writer);
  while (wpl_exporter_next (exporter, cursor, &event)) {
    write_event (&writer, &event);
    if (!wpl_exporter_advance (exporter, error))
      return FALSE;
  }
  g_string_append (writer.out, "\n]}\n");
  return TRUE;
}
