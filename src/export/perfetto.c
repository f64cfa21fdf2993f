/* Perfetto's own format: one sequence of TrackEvent packets, with repeated text interned. The field
 * numbers are those of protos/perfetto/trace in Perfetto's source.
 */
#include "export/exporter.h"

#include "export/protobuf.h"
#include "export/viewer.h"
#include "query/cursor.h"

enum {
  TRACE_PACKET = 1,

  PACKET_TIMESTAMP = 8,
  PACKET_SEQUENCE_ID = 10,
  PACKET_TRACK_EVENT = 11,
  PACKET_INTERNED_DATA = 12,
  PACKET_SEQUENCE_FLAGS = 13,
  PACKET_TRACK_DESCRIPTOR = 60,

  TRACK_UUID = 1,
  TRACK_NAME = 2,
  TRACK_PROCESS = 3,
  TRACK_PARENT_UUID = 5,
  TRACK_COUNTER = 8,
  PROCESS_PID = 1,
  PROCESS_NAME = 6,
  COUNTER_UNIT_NAME = 6,

  EVENT_CATEGORY_IIDS = 3,
  EVENT_ANNOTATIONS = 4,
  EVENT_TYPE = 9,
  EVENT_NAME_IID = 10,
  EVENT_TRACK_UUID = 11,
  EVENT_DOUBLE_COUNTER_VALUE = 44,
  EVENT_FLOW_IDS = 47,
  EVENT_TERMINATING_FLOW_IDS = 48,

  ANNOTATION_NAME_IID = 1,
  ANNOTATION_INT_VALUE = 4,
  ANNOTATION_STRING_VALUE_IID = 17,

  INTERNED_CATEGORIES = 1,
  INTERNED_EVENT_NAMES = 2,
  INTERNED_ANNOTATION_NAMES = 3,
  INTERNED_ANNOTATION_STRINGS = 29,
  INTERNED_IID = 1,
  INTERNED_TEXT = 2,
};

typedef enum {
  SLICE_BEGIN = 1,
  SLICE_END = 2,
  INSTANT = 3,
  COUNTER = 4,
} EventType;

enum {
  STATE_CLEARED = 1,
  NEEDS_STATE = 2,
};

typedef struct {
  uint64_t uuid; /* 0 until it is described */
  uint64_t parent;
  GArray *open_ends; /* of the slices that are open on it, outermost first */
  GHashTable *lanes; /* depth to the uuid of a track for the slices that do not nest */
} Track;

typedef struct {
  WplTrace *trace;
  WplViewer *viewer;
  GString *out;
  GString *interned; /* what the packet being written is the first to use */
  GHashTable *iids[INTERNED_ANNOTATION_STRINGS + 1];
  GHashTable *groups; /* a key for each process, device and thread to its uuid */
  Track *tracks;      /* by id */
  guint n_uuids;
  gboolean has_begun;
} Writer;

static gsize
begin_packet (Writer *writer)
{
  gsize packet = wpl_protobuf_begin_message (writer->out, TRACE_PACKET);

  wpl_protobuf_append_varint (writer->out, PACKET_SEQUENCE_ID, 1);
  wpl_protobuf_append_varint (writer->out, PACKET_SEQUENCE_FLAGS,
                              writer->has_begun ? NEEDS_STATE : STATE_CLEARED);
  writer->has_begun = TRUE;
  return packet;
}

static void
end_packet (Writer *writer, gsize packet)
{
  if (writer->interned->len > 0) {
    gsize data = wpl_protobuf_begin_message (writer->out, PACKET_INTERNED_DATA);

    g_string_append_len (writer->out, writer->interned->str, (gssize) writer->interned->len);
    wpl_protobuf_end_message (writer->out, data);
    g_string_truncate (writer->interned, 0);
  }
  wpl_protobuf_end_message (writer->out, packet);
}

/* Goes by the address, which is quick: equal texts at two addresses merely get two ids. */
static uint64_t
intern (Writer *writer, guint list, gconstpointer key, const char *text)
{
  if (!writer->iids[list])
    writer->iids[list] = g_hash_table_new (NULL, NULL);

  guint iid = GPOINTER_TO_UINT (g_hash_table_lookup (writer->iids[list], key));
  if (iid)
    return iid;

  gsize entry = wpl_protobuf_begin_message (writer->interned, list);
  iid = g_hash_table_size (writer->iids[list]) + 1;
  wpl_protobuf_append_varint (writer->interned, INTERNED_IID, iid);
  wpl_protobuf_append_string (writer->interned, INTERNED_TEXT, text);
  wpl_protobuf_end_message (writer->interned, entry);
  g_hash_table_insert (writer->iids[list], (gpointer) key, GUINT_TO_POINTER (iid));
  return iid;
}

/* Without a parent it is a process, and with a unit (even "") a counter. */
static uint64_t
describe (Writer *writer, uint64_t parent, const char *name, int64_t pid, const char *unit)
{
  GString *out = writer->out;
  gsize packet = begin_packet (writer);
  gsize track = wpl_protobuf_begin_message (out, PACKET_TRACK_DESCRIPTOR);

  wpl_protobuf_append_varint (out, TRACK_UUID, ++writer->n_uuids);
  if (parent) {
    wpl_protobuf_append_varint (out, TRACK_PARENT_UUID, parent);
    wpl_protobuf_append_string (out, TRACK_NAME, name);
  } else {
    gsize process = wpl_protobuf_begin_message (out, TRACK_PROCESS);
    wpl_protobuf_append_varint (out, PROCESS_PID, (uint64_t) pid);
    wpl_protobuf_append_string (out, PROCESS_NAME, name);
    wpl_protobuf_end_message (out, process);
  }
  if (unit) {
    gsize counter = wpl_protobuf_begin_message (out, TRACK_COUNTER);
    if (*unit)
      wpl_protobuf_append_string (out, COUNTER_UNIT_NAME, unit);
    wpl_protobuf_end_message (out, counter);
  }
  wpl_protobuf_end_message (out, track);
  end_packet (writer, packet);
  return writer->n_uuids;
}

static uint64_t
find_group (Writer *writer, uint64_t parent, const char *name, int64_t id)
{
  g_autofree char *key =
      g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %c", parent, id, *name);
  guint uuid = GPOINTER_TO_UINT (g_hash_table_lookup (writer->groups, key));

  if (!uuid) {
    uuid = (guint) describe (writer, parent, name, id, NULL);
    g_hash_table_insert (writer->groups, g_steal_pointer (&key), GUINT_TO_POINTER (uuid));
  }
  return uuid;
}

static uint64_t
find_parent (Writer *writer, const WplTrack *track)
{
  g_autofree char *process_name = wpl_viewer_describe_process (writer->trace, track->process);
  uint64_t process =
      find_group (writer, 0, process_name, wpl_viewer_get_pid (writer->viewer, track->process));

  if (track->device) {
    g_autofree char *name = wpl_viewer_describe_device (writer->trace, track->device);
    return find_group (writer, process, name, track->device);
  }
  if (wpl_track_is_thread (track)) {
    g_autofree char *name = wpl_viewer_describe_thread (writer->trace, track);
    return find_group (writer, process, name, track->native_id);
  }
  return process;
}

/* Perfetto shows siblings of one name as one track. */
static uint64_t
describe_lane (Writer *writer, WplId id)
{
  const WplTrack *source = wpl_trace_get_track (writer->trace, id);
  g_autofree char *name = wpl_viewer_describe_track (writer->trace, source);
  const char *unit =
      source->kind == WPL_TRACK_COUNTER ? wpl_trace_get_string (writer->trace, source->unit) : NULL;

  return describe (writer, writer->tracks[id].parent, name, 0, unit);
}

static Track *
find_track (Writer *writer, WplId id)
{
  Track *track = &writer->tracks[id];

  if (!track->uuid) {
    track->parent = find_parent (writer, wpl_trace_get_track (writer->trace, id));
    track->uuid = describe_lane (writer, id);
    track->open_ends = g_array_new (FALSE, FALSE, sizeof (int64_t));
    track->lanes = g_hash_table_new (NULL, NULL);
  }
  return track;
}

static uint64_t
find_spare_lane (Writer *writer, const WplEvent *event)
{
  GHashTable *lanes = writer->tracks[event->track].lanes;
  guint uuid = GPOINTER_TO_UINT (g_hash_table_lookup (lanes, GUINT_TO_POINTER (event->depth)));

  if (!uuid) {
    uuid = (guint) describe_lane (writer, event->track);
    g_hash_table_insert (lanes, GUINT_TO_POINTER (event->depth), GUINT_TO_POINTER (uuid));
  }
  return uuid;
}

static void
annotate (Writer *writer, const char *name, guint value_field, uint64_t value)
{
  gsize annotation = wpl_protobuf_begin_message (writer->out, EVENT_ANNOTATIONS);

  wpl_protobuf_append_varint (writer->out, ANNOTATION_NAME_IID,
                              intern (writer, INTERNED_ANNOTATION_NAMES, name, name));
  wpl_protobuf_append_varint (writer->out, value_field, value);
  wpl_protobuf_end_message (writer->out, annotation);
}

static void
annotate_text (Writer *writer, const char *name, gconstpointer key, const char *text)
{
  annotate (writer, name, ANNOTATION_STRING_VALUE_IID,
            intern (writer, INTERNED_ANNOTATION_STRINGS, key, text));
}

static void
annotate_dimensions (Writer *writer, const char *name, const uint32_t *dimensions)
{
  GHashTable *known = writer->iids[INTERNED_ANNOTATION_STRINGS];
  g_autofree char *text =
      known && g_hash_table_contains (known, dimensions)
          ? NULL
          : g_strdup_printf ("[%u, %u, %u]", dimensions[0], dimensions[1], dimensions[2]);

  annotate_text (writer, name, dimensions, text);
}

static void
annotate_memory (Writer *writer, const char *name, WplMemoryKind kind)
{
  if (kind != WPL_MEMORY_UNKNOWN)
    annotate_text (writer, name, wpl_memory_kind_get_id (kind), wpl_memory_kind_get_id (kind));
}

static void
append_description (Writer *writer, const WplEvent *event)
{
  const WplSite *site = wpl_trace_get_site (writer->trace, event->site);
  const char *name = wpl_trace_get_site_short_name (writer->trace, event->site);
  const char *full_name = wpl_trace_get_site_name (writer->trace, event->site);
  const char *detail =
      wpl_trace_get_string (writer->trace, (WplId) event->fields[WPL_FIELD_DETAIL]);
  const char *category = wpl_kind_get_id (site->kind);
  WplArgument arguments[WPL_MAX_ARGUMENTS];
  guint count = wpl_viewer_list_arguments (writer->viewer, event, arguments);
  uint64_t flow = wpl_viewer_take_flow (writer->viewer, event);

  wpl_protobuf_append_varint (writer->out, EVENT_NAME_IID,
                              intern (writer, INTERNED_EVENT_NAMES, name, name));
  wpl_protobuf_append_varint (writer->out, EVENT_CATEGORY_IIDS,
                              intern (writer, INTERNED_CATEGORIES, category, category));
  if (site->kind == WPL_KIND_KERNEL)
    annotate_text (writer, "name", full_name, full_name);
  for (guint i = 0; i < count; i++) {
    if (arguments[i].dimensions)
      annotate_dimensions (writer, arguments[i].name, arguments[i].dimensions);
    else
      annotate (writer, arguments[i].name, ANNOTATION_INT_VALUE, (uint64_t) arguments[i].integer);
  }
  annotate_memory (writer, "source memory", site->source_memory);
  annotate_memory (writer, "target memory", site->target_memory);
  if (site->flags & WPL_SITE_UNFINISHED)
    annotate (writer, "unfinished", ANNOTATION_INT_VALUE, TRUE);
  if (*detail)
    annotate_text (writer, "detail", detail, detail);
  if (flow)
    wpl_protobuf_append_fixed64 (
        writer->out,
        WPL_KINDS (site->kind) & WPL_KINDS_GPU_WORK ? EVENT_TERMINATING_FLOW_IDS : EVENT_FLOW_IDS,
        flow);
}

/* The end of a slice has no `event`. */
static void
write_packet (Writer *writer, EventType type, uint64_t uuid, int64_t ns, const WplEvent *event)
{
  GString *out = writer->out;
  gsize packet = begin_packet (writer);

  wpl_protobuf_append_varint (out, PACKET_TIMESTAMP,
                              (uint64_t) (ns + wpl_viewer_get_time_shift (writer->viewer)));

  gsize message = wpl_protobuf_begin_message (out, PACKET_TRACK_EVENT);
  wpl_protobuf_append_varint (out, EVENT_TYPE, type);
  wpl_protobuf_append_varint (out, EVENT_TRACK_UUID, uuid);
  if (type == COUNTER)
    wpl_protobuf_append_double (out, EVENT_DOUBLE_COUNTER_VALUE, wpl_event_get_value (event));
  else if (event)
    append_description (writer, event);
  wpl_protobuf_end_message (out, message);
  end_packet (writer, packet);
}

/* Returns the end of the innermost slice that stays open. */
static int64_t
close_slices (Writer *writer, Track *track, int64_t now_ns)
{
  while (track->open_ends->len > 0) {
    int64_t end_ns = g_array_index (track->open_ends, int64_t, track->open_ends->len - 1);

    if (end_ns > now_ns)
      return end_ns;
    write_packet (writer, SLICE_END, track->uuid, end_ns, NULL);
    g_array_set_size (track->open_ends, track->open_ends->len - 1);
  }
  return INT64_MAX;
}

/* Slices on one track must nest. GPU work that overlaps is concurrent, never nested. */
static void
write_event (Writer *writer, const WplEvent *event)
{
  const WplKinds instants = WPL_KINDS (WPL_KIND_MARK) | WPL_KINDS (WPL_KIND_EVENT_RECORD) |
                            WPL_KINDS (WPL_KIND_ALLOCATION);
  WplKinds kind = WPL_KINDS (wpl_trace_get_site (writer->trace, event->site)->kind);
  Track *track = find_track (writer, event->track);
  int64_t room_ns = close_slices (writer, track, event->start_ns);

  if (wpl_trace_get_track (writer->trace, event->track)->kind == WPL_TRACK_COUNTER) {
    write_packet (writer, COUNTER, track->uuid, event->start_ns, event);
  } else if (kind & instants) {
    write_packet (writer, INSTANT, track->uuid, event->start_ns, event);
  } else if (room_ns == INT64_MAX || (event->end_ns <= room_ns && !(kind & WPL_KINDS_GPU_WORK))) {
    write_packet (writer, SLICE_BEGIN, track->uuid, event->start_ns, event);
    g_array_append_val (track->open_ends, event->end_ns);
  } else {
    uint64_t lane = find_spare_lane (writer, event);

    write_packet (writer, SLICE_BEGIN, lane, event->start_ns, event);
    write_packet (writer, SLICE_END, lane, event->end_ns, NULL);
  }
}

static void
finish (Writer *writer)
{
  if (!writer->has_begun)
    end_packet (writer, begin_packet (writer));
  for (WplId id = 0; id <= wpl_trace_get_n_tracks (writer->trace); id++) {
    Track *track = &writer->tracks[id];

    if (track->uuid) {
      close_slices (writer, track, INT64_MAX);
      g_array_unref (track->open_ends);
      g_hash_table_unref (track->lanes);
    }
  }
  for (size_t i = 0; i < G_N_ELEMENTS (writer->iids); i++)
    g_clear_pointer (&writer->iids[i], g_hash_table_unref);
}

gboolean
wpl_export_perfetto (WplExporter *exporter, GError **error)
{
  WplTrace *trace = exporter->trace;
  g_autoptr (WplViewer) viewer = wpl_viewer_new (trace);
  g_autoptr (GString) interned = g_string_new (NULL);
  g_autoptr (GHashTable) groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree Track *tracks = g_new0 (Track, wpl_trace_get_n_tracks (trace) + 1);
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (trace, &exporter->filter, WPL_CURSOR_FORWARD, exporter->options->cancellable);
  Writer writer = {trace, viewer, exporter->buffer, interned, .groups = groups, .tracks = tracks};
  gboolean succeeded = TRUE;
  WplEvent event;

  while (succeeded && wpl_exporter_next (exporter, cursor, &event)) {
    write_event (&writer, &event);
    succeeded = wpl_exporter_advance (exporter, error);
  }
  finish (&writer);
  return succeeded;
}
