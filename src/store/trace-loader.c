/* Reads a trace's directory in one transaction. Whatever is damaged is left out and counted, and
 * ids that point nowhere become 0, so that nothing after this has to doubt them.
 */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "store/database.h"
#include "store/journal.h"
#include "store/trace-private.h"

typedef struct {
  WplTrace *trace;
  const WplTrace *previous;
  sqlite3 *database;
  int failure; /* the first status that is not a sign of damage */
  gboolean damaged;
} Loader;

static void
note_status (Loader *loader, int status)
{
  if (status == SQLITE_CORRUPT || status == SQLITE_ERROR || status == SQLITE_TOOBIG)
    loader->damaged = TRUE;
  else if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE && !loader->failure)
    loader->failure = status;
}

static sqlite3_stmt *
start_query (Loader *loader, const char *sql, int64_t parameter)
{
  sqlite3_stmt *statement = NULL;

  note_status (loader, sqlite3_prepare_v2 (loader->database, sql, -1, &statement, NULL));
  if (statement && sqlite3_bind_parameter_count (statement) > 0)
    sqlite3_bind_int64 (statement, 1, parameter);
  return statement;
}

static gboolean
next_row (Loader *loader, sqlite3_stmt *statement)
{
  int status = statement ? sqlite3_step (statement) : SQLITE_DONE;

  note_status (loader, status);
  return status == SQLITE_ROW;
}

/* Ids have no gaps, so the rows after one are of no use. */
static gboolean
next_row_with_id (Loader *loader, sqlite3_stmt *statement, guint id)
{
  if (!next_row (loader, statement))
    return FALSE;
  if (sqlite3_column_int64 (statement, 0) == id)
    return TRUE;
  loader->damaged = TRUE;
  return FALSE;
}

static const char *
keep_text (Loader *loader, sqlite3_stmt *statement, int column)
{
  return wpl_trace_file_keep_text (loader->trace->file, statement, column, TRUE);
}

static void
load_meta (Loader *loader)
{
  WplTrace *trace = loader->trace;
  g_autoptr (sqlite3_stmt) statement =
      start_query (loader, "SELECT key, value FROM meta WHERE value NOT NULL", 0);

  trace->meta = g_hash_table_new (g_str_hash, g_str_equal);
  while (next_row (loader, statement))
    g_hash_table_insert (trace->meta, (gpointer) keep_text (loader, statement, 0),
                         (gpointer) keep_text (loader, statement, 1));

  const char *origin = g_hash_table_lookup (trace->meta, WPL_META_ORIGIN);

  if (origin && !g_ascii_string_to_signed (origin, 10, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS,
                                           &trace->origin_ns, NULL))
    loader->damaged = TRUE;
}

static void
load_strings (Loader *loader)
{
  const char *text = "";
  GArray *strings = loader->previous
                        ? g_array_copy (loader->previous->strings)
                        : g_array_append_val (g_array_new (FALSE, FALSE, sizeof text), text);
  g_autoptr (sqlite3_stmt) statement =
      start_query (loader, "SELECT id, text FROM string WHERE id >= ? ORDER BY id", strings->len);

  while (next_row_with_id (loader, statement, strings->len)) {
    text = wpl_trace_file_keep_text (loader->trace->file, statement, 1, FALSE);
    g_array_append_val (strings, text);
  }
  loader->trace->strings = strings;
}

static void
keep_below (Loader *loader, uint32_t *value, uint32_t limit)
{
  if (*value >= limit) {
    *value = 0;
    loader->damaged = TRUE;
  }
}

/* A kind that a later release has added reads as the generic one; that is no damage. */
static void
keep_known (uint32_t *kind, uint32_t n_kinds)
{
  if (*kind >= n_kinds)
    *kind = 0;
}

static void
check_record (Loader *loader, WplRecordType type, WplId id, void *record)
{
  GArray *const *records = loader->trace->records;

  if (type == WPL_RECORD_SITE) {
    WplSite *site = record;

    keep_known (&site->kind, WPL_N_KINDS);
    keep_known (&site->copy_kind, WPL_N_COPY_KINDS);
    keep_known (&site->source_memory, WPL_N_MEMORY_KINDS);
    keep_known (&site->target_memory, WPL_N_MEMORY_KINDS);
    keep_known (&site->sync_kind, WPL_N_SYNC_KINDS);
    keep_below (loader, &site->name, loader->trace->strings->len);
    keep_below (loader, &site->category, loader->trace->strings->len);
  } else if (type == WPL_RECORD_STACK_FRAME) {
    keep_below (loader, &((WplStackFrame *) record)->caller, id);
  } else if (type == WPL_RECORD_TRACK) {
    WplTrack *track = record;

    keep_known (&track->kind, WPL_N_TRACK_KINDS);
    keep_below (loader, &track->process, records[WPL_RECORD_PROCESS]->len);
    keep_below (loader, &track->device, records[WPL_RECORD_DEVICE]->len);
  }
}

static void
load_records (Loader *loader, WplRecordType type)
{
  guint size = (guint) wpl_record_get_size (type);
  gboolean never_changes = type == WPL_RECORD_SITE || type == WPL_RECORD_STACK_FRAME;
  GArray *records = loader->previous && never_changes
                        ? g_array_copy (loader->previous->records[type])
                        : g_array_set_size (g_array_new (FALSE, TRUE, size), 1);
  g_autofree char *sql = wpl_record_dup_select (type, "WHERE id >= ? ORDER BY id");
  g_autoptr (sqlite3_stmt) statement = start_query (loader, sql, records->len);

  loader->trace->records[type] = records;
  for (WplId id = records->len; next_row_with_id (loader, statement, id); id++) {
    void *record = g_array_set_size (records, id + 1)->data + (size_t) id * size;

    wpl_record_read (type, statement, record);
    check_record (loader, type, id, record);
  }
}

static void
load_lanes (Loader *loader)
{
  WplTrace *trace = loader->trace;
  const GPtrArray *old_lanes = loader->previous ? loader->previous->lanes : NULL;
  g_autofree char *sql = wpl_record_dup_select (WPL_RECORD_LANE, "ORDER BY id");
  g_autoptr (sqlite3_stmt) statement = start_query (loader, sql, 0);
  guint n_tracks = trace->records[WPL_RECORD_TRACK]->len;

  trace->extents = g_new0 (WplTrackExtent, n_tracks);
  trace->lanes = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_lane_unref);
  g_ptr_array_add (trace->lanes, wpl_lane_new (0, 0));
  for (WplId id = 1; next_row_with_id (loader, statement, id); id++) {
    WplLane *old = old_lanes && id < old_lanes->len ? g_ptr_array_index (old_lanes, id) : NULL;
    WplLaneRow row;

    wpl_record_read (WPL_RECORD_LANE, statement, &row);
    if (row.track == 0 || row.track >= n_tracks || row.depth != trace->extents[row.track].n_lanes ||
        (old && (old->track != row.track || old->depth != row.depth))) {
      loader->damaged = TRUE;
      break;
    }
    trace->extents[row.track].n_lanes++;
    g_ptr_array_add (trace->lanes, old ? wpl_lane_ref (old) : wpl_lane_new (row.track, row.depth));
  }
}

static WplLane *
edit_lane (Loader *loader, WplId id)
{
  const GPtrArray *old_lanes = loader->previous ? loader->previous->lanes : NULL;
  WplLane *lane = g_ptr_array_index (loader->trace->lanes, id);

  if (old_lanes && id < old_lanes->len && lane == g_ptr_array_index (old_lanes, id)) {
    loader->trace->lanes->pdata[id] = wpl_lane_copy (lane);
    wpl_lane_unref (lane);
  }
  return g_ptr_array_index (loader->trace->lanes, id);
}

static gboolean
add_node (Loader *loader, const WplNode *node)
{
  if (node->lane == 0 || node->lane >= loader->trace->lanes->len)
    return FALSE;

  WplLane *lane = edit_lane (loader, node->lane);

  if (!wpl_lane_put_node (lane, node))
    return FALSE;
  if (node->height == 0)
    g_clear_pointer (&lane->open_chunk, g_bytes_unref);
  if (node->flags & WPL_NODE_OPEN)
    lane->open_chunk = wpl_trace_file_read_part (loader->trace->file, WPL_PART_CHUNK, node->id);
  return TRUE;
}

static void
load_nodes (Loader *loader)
{
  WplTrace *trace = loader->trace;
  /* The "+" keeps SQLite from scanning the whole table for the sake of its order. */
  g_autofree char *sql = wpl_record_dup_select (
      WPL_RECORD_NODE, loader->previous ? "WHERE revision > ? ORDER BY +id" : "ORDER BY id");

  trace->revision = loader->previous ? loader->previous->revision : 0;

  g_autoptr (sqlite3_stmt) statement = start_query (loader, sql, trace->revision);

  for (int64_t last_id = 0; next_row (loader, statement);) {
    int64_t id = sqlite3_column_int64 (statement, 0);
    WplNode node;

    wpl_record_read (WPL_RECORD_NODE, statement, &node);
    node.id = (WplId) id;
    trace->revision = MAX (trace->revision, node.revision);
    if (id > last_id && id <= UINT32_MAX && add_node (loader, &node))
      last_id = id;
    else
      loader->damaged = TRUE;
  }
}

static void
widen_extent (WplTrackExtent *extent, const WplNode *node)
{
  extent->start_ns = extent->n_events ? MIN (extent->start_ns, node->start_ns) : node->start_ns;
  extent->end_ns = extent->n_events ? MAX (extent->end_ns, node->end_ns) : node->end_ns;
  extent->n_events += node->n_events;
}

static void
index_lanes (WplTrace *trace)
{
  for (WplId track = 1; track < trace->records[WPL_RECORD_TRACK]->len; track++)
    trace->extents[track].first_lane =
        trace->extents[track - 1].first_lane + trace->extents[track - 1].n_lanes;

  trace->lanes_by_track = g_new (const WplLane *, trace->lanes->len);
  for (WplId id = 1; id < trace->lanes->len; id++) {
    const WplLane *lane = g_ptr_array_index (trace->lanes, id);
    WplTrackExtent *extent = &trace->extents[lane->track];
    gboolean derived = wpl_track_is_derived (wpl_trace_get_track (trace, lane->track));

    trace->lanes_by_track[extent->first_lane + lane->depth] = lane;
    for (const WplNode *root = NULL; (root = wpl_lane_next_root (lane, root));) {
      widen_extent (extent, root);
      if (!derived)
        widen_extent (&trace->extents[0], root);
    }
  }
}

static int64_t
read_time (const WplTrace *trace, sqlite3_stmt *statement, int column)
{
  int64_t time_ns = sqlite3_column_int64 (statement, column);

  return CLAMP (time_ns, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS) - trace->origin_ns;
}

static void
load_problems (Loader *loader)
{
  WplTrace *trace = loader->trace;
  g_autoptr (sqlite3_stmt) statement = start_query (
      loader,
      "SELECT kind, message, severity, process, count, start_ns, end_ns FROM problem ORDER BY id",
      0);

  trace->problems = g_array_new (FALSE, FALSE, sizeof (WplProblem));
  while (next_row (loader, statement)) {
    int severity = sqlite3_column_int (statement, 2);
    WplProblem problem = {
        .kind = keep_text (loader, statement, 0),
        .message = keep_text (loader, statement, 1),
        .severity =
            (WplSeverity) CLAMP (severity, (int) WPL_SEVERITY_NOTE, (int) WPL_SEVERITY_LOSS),
        .process = (WplId) sqlite3_column_int64 (statement, 3),
        .count = sqlite3_column_int64 (statement, 4),
        .start_ns = read_time (trace, statement, 5),
        .end_ns = read_time (trace, statement, 6),
    };

    keep_below (loader, &problem.process, trace->records[WPL_RECORD_PROCESS]->len);
    if (problem.start_ns >= problem.end_ns)
      problem.start_ns = problem.end_ns = 0;
    g_array_append_val (trace->problems, problem);
  }
}

static void
add_loss (WplTrace *trace, const char *kind, const char *message)
{
  g_array_append_vals (trace->problems, &(WplProblem){kind, message, WPL_SEVERITY_LOSS, .count = 1},
                       1);
}

static void
judge_state (Loader *loader, gboolean has_writer)
{
  WplTrace *trace = loader->trace;

  if (g_strcmp0 (wpl_trace_get_meta (trace, WPL_META_STATE), WPL_STATE_COMPLETE) == 0)
    trace->state = WPL_TRACE_COMPLETE;
  else
    trace->state = has_writer ? WPL_TRACE_RECORDING : WPL_TRACE_INTERRUPTED;

  if (wpl_trace_file_is_cut_short (trace->file))
    add_loss (trace, "cut-short",
              _ ("The file is cut short, and what lay beyond the cut is missing. Copy it again "
                 "from where it was recorded."));
  else if (loader->damaged)
    add_loss (trace, "damaged-directory",
              _ ("Part of the file's directory is damaged, so some names or events are missing. "
                 "Copy it again from where it was recorded."));
  if (wpl_trace_file_lacks_log (trace->file))
    add_loss (trace, "unread-log",
              _ ("The end of the run is in the “-wal” file beside the trace, which cannot be read "
                 "here. Copy both files to a folder that you can write to."));
  else if (trace->state == WPL_TRACE_INTERRUPTED &&
           wpl_trace_get_meta (trace, WPL_META_REMOTE_HOST))
    add_loss (trace, "not-fetched",
              _ ("The rest of this run is still on the machine that recorded it. Get it with "
                 "“warpline fetch”, or with Fetch the Rest in the Run menu."));
  else if (trace->state == WPL_TRACE_INTERRUPTED)
    add_loss (trace, "interrupted",
              _ ("The recording was cut off: the collector was killed, the disk filled, or the "
                 "file was copied while it was written. All that had been saved by then is here."));
}

static int
read_data_version (Loader *loader)
{
  g_autoptr (sqlite3_stmt) statement = start_query (loader, "PRAGMA data_version", 0);

  return next_row (loader, statement) ? sqlite3_column_int (statement, 0) : 0;
}

static gboolean
load_if_changed (Loader *loader, gboolean has_writer)
{
  WplTrace *trace = loader->trace;
  const WplTrace *previous = loader->previous;

  trace->data_version = read_data_version (loader);
  if (previous && previous->data_version == trace->data_version &&
      (previous->state == WPL_TRACE_COMPLETE ||
       has_writer == (previous->state == WPL_TRACE_RECORDING)))
    return FALSE;

  load_meta (loader);
  load_strings (loader);
  for (WplRecordType type = 0; type < WPL_RECORD_LANE; type++)
    load_records (loader, type);
  load_lanes (loader);
  load_nodes (loader);
  index_lanes (trace);
  load_problems (loader);
  judge_state (loader, has_writer);
  return TRUE;
}

gboolean
wpl_trace_load (WplTrace *trace, const WplTrace *previous, GError **error)
{
  const char *path = wpl_trace_file_get_path (trace->file);
  /* Asked before reading: a writer that is gone by now has made its last commit. */
  gboolean has_writer = wpl_journal_has_writer (path);
  Loader loader = {trace, previous, wpl_trace_file_lock (trace->file)};

  note_status (&loader, sqlite3_exec (loader.database, "BEGIN", NULL, NULL, NULL));
  gboolean changed = load_if_changed (&loader, has_writer);
  sqlite3_exec (loader.database, "ROLLBACK", NULL, NULL, NULL);
  wpl_trace_file_unlock (trace->file);

  if (loader.failure) {
    g_autofree char *name = g_filename_display_name (path);

    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot read “%s”: %s. Check the disk that it is on, and try again."), name,
                 sqlite3_errstr (loader.failure));
    return FALSE;
  }
  return changed;
}
