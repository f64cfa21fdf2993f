#include "import/sqlite/activity.h"

#include <glib/gi18n-lib.h>

enum {
  STREAM_BLOCKING = 1,
  STREAM_NON_BLOCKING,
  STREAM_NULL,
};

typedef struct {
  WplId id;
  WplId call_name;
  char text[];
} String;

static void
load_strings (WplActivity *activity)
{
  const char *table = activity->only_process ? "StringTable" : "StringIds";
  const char *text = NULL;
  int64_t id = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, table, WPL_BIND ("_id_|id", &id), WPL_BIND ("value", &text));

  while (wpl_rows_next (rows)) {
    size_t size = text ? strlen (text) : 0;
    String *string;

    if (size == 0 || (activity->only_process && id == 0))
      continue;
    string = g_malloc0 (sizeof (String) + size + 1);
    memcpy (string->text, text, size);
    g_hash_table_insert (activity->strings, GSIZE_TO_POINTER (id), string);
  }
}

void
wpl_activity_init (WplActivity *activity, WplDatabase *db, WplBuilder *builder, WplId only_process)
{
  *activity = (WplActivity){
      .db = db,
      .builder = builder,
      .importer = wpl_builder_get_importer (builder),
      .only_process = only_process,
      .strings = g_hash_table_new_full (wpl_id_hash, NULL, NULL, g_free),
      .context_devices = wpl_id_map_new (),
  };
  load_strings (activity);
}

void
wpl_activity_clear (WplActivity *activity)
{
  g_clear_pointer (&activity->strings, g_hash_table_unref);
  g_clear_pointer (&activity->context_devices, wpl_id_map_free);
  g_clear_pointer (&activity->event_records, g_array_unref);
}

gboolean
wpl_activity_finish (WplActivity *activity, GError **error)
{
  wpl_importer_add_problem (
      activity->importer, WPL_SEVERITY_LOSS, "untimed-records", activity->n_untimed,
      _ ("The profiler took no times for some records, so they are left out. That happens when its "
         "buffer on the GPU runs out, or when the program ends before its GPU work does."));
  return wpl_database_check (activity->db, error);
}

static String *
find_string (WplActivity *activity, int64_t id)
{
  /* A row asks for its name's text, and then for its id. */
  if (!activity->last_string || activity->last_string_id != id) {
    activity->last_string = g_hash_table_lookup (activity->strings, GSIZE_TO_POINTER (id));
    activity->last_string_id = id;
  }
  return activity->last_string;
}

const char *
wpl_activity_get_text (WplActivity *activity, int64_t id)
{
  const String *string = find_string (activity, id);

  return string ? string->text : NULL;
}

WplId
wpl_activity_get_string (WplActivity *activity, int64_t id)
{
  String *string = find_string (activity, id);

  if (string && !string->id)
    string->id = wpl_builder_intern (activity->builder, string->text);
  return string ? string->id : 0;
}

WplId
wpl_activity_get_call_name (WplActivity *activity, int64_t id)
{
  String *string = find_string (activity, id);

  if (string && !string->call_name)
    string->call_name = wpl_builder_intern_call (activity->builder, string->text);
  return string ? string->call_name : 0;
}

WplId
wpl_activity_get_process (WplActivity *activity, int64_t global_id)
{
  if (activity->only_process)
    return activity->only_process;
  return wpl_builder_get_process (activity->builder, WPL_GLOBAL_PROCESS (global_id),
                                  WPL_GLOBAL_PID (global_id));
}

/* Nsight Systems counts from the start of the session, so there a time of 0 or less can be real. */
gboolean
wpl_activity_is_timed (WplActivity *activity, const WplEvent *event)
{
  gboolean timed = activity->only_process ? event->start_ns > 0 && event->end_ns > 0
                                          : event->start_ns != 0 || event->end_ns != 0;

  activity->n_untimed += !timed;
  return timed;
}

void
wpl_activity_add_context (WplActivity *activity, WplId process, uint32_t context, uint32_t device,
                          uint32_t null_stream)
{
  wpl_id_map_set (activity->context_devices, wpl_id_pair (process, context),
                  wpl_builder_get_device (activity->builder, process, device));
  if (null_stream != 0 && null_stream != WPL_NO_ID)
    wpl_activity_add_stream (activity, process, null_stream, STREAM_NULL, 0);
}

void
wpl_activity_add_stream (WplActivity *activity, WplId process, uint32_t stream, uint32_t flag,
                         int32_t priority)
{
  WplTrack *track = wpl_builder_describe_stream (activity->builder, process, stream);

  track->priority = priority;
  if (flag == STREAM_NULL || (track->flags & WPL_TRACK_DEFAULT_STREAM))
    track->flags = WPL_TRACK_DEFAULT_STREAM;
  else if (flag == STREAM_BLOCKING)
    track->flags = WPL_TRACK_BLOCKING;
  else if (flag == STREAM_NON_BLOCKING)
    track->flags = WPL_TRACK_NON_BLOCKING;
}
