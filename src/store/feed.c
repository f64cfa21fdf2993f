#include "store/feed.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "base/error.h"
#include "store/database.h"
#include "store/journal.h"
#include "store/trace-file.h"

#define PIECE_BYTES (256 << 10)

/* So that a copy which is far behind shows progress, and keeps it if the link drops. */
#define COMMIT_BYTES (2 << 20)

static const char *const growing_tables[] = {"string", "site", "stack_frame", "lane", NULL};
static const char *const changing_tables[] = {"process", "device", "track", "problem", NULL};
static const char *const node_tables[] = {"node", "chunk", "strip", "stat", NULL};

typedef struct {
  int64_t id;
  int64_t revision;
} SealedNode;

struct WplFeed {
  WplTraceFile *file;
  sqlite3 *database; /* while the file is locked */
  int failure;

  gboolean has_polled;
  int64_t data_version;
  int64_t revision;
  int64_t last_ids[G_N_ELEMENTS (growing_tables)];
  GBytes *last_directory;
  gboolean is_last;
  gboolean is_complete;

  /* A state goes out in this order. Sealed nodes never change, so they are read as they go. */
  GByteArray *head;
  guint n_taken; /* of the head's bytes */
  GArray *sealed;
  guint next_sealed;
  size_t uncommitted_bytes;
  GByteArray *tail;
};

static void
put_sized (GByteArray *out, guint8 tag, const void *bytes, size_t size)
{
  uint32_t stored = GUINT32_TO_LE ((uint32_t) size);

  g_byte_array_append (out, &tag, 1);
  g_byte_array_append (out, (const guint8 *) &stored, sizeof stored);
  g_byte_array_append (out, bytes, (guint) size);
}

static void
put_value (GByteArray *out, sqlite3_stmt *statement, int column)
{
  guint8 type = (guint8) sqlite3_column_type (statement, column);
  union {
    int64_t integer;
    double real;
  } number;

  if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
    const void *bytes = sqlite3_column_blob (statement, column);

    put_sized (out, type, bytes, (size_t) sqlite3_column_bytes (statement, column));
    return;
  }
  g_byte_array_append (out, &type, 1);
  if (type == SQLITE_NULL)
    return;
  if (type == SQLITE_FLOAT)
    number.real = sqlite3_column_double (statement, column);
  else
    number.integer = sqlite3_column_int64 (statement, column);
  number.integer = GINT64_TO_LE (number.integer);
  g_byte_array_append (out, (const guint8 *) &number, sizeof number);
}

static void
note_status (WplFeed *feed, int status)
{
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE && !feed->failure)
    feed->failure = status;
}

static sqlite3_stmt *
start_query (WplFeed *feed, const char *sql, int64_t parameter)
{
  sqlite3_stmt *statement = NULL;

  note_status (feed, sqlite3_prepare_v2 (feed->database, sql, -1, &statement, NULL));
  if (statement && sqlite3_bind_parameter_count (statement) > 0)
    sqlite3_bind_int64 (statement, 1, parameter);
  return statement;
}

static gboolean
next_row (WplFeed *feed, sqlite3_stmt *statement)
{
  int status = statement && !feed->failure ? sqlite3_step (statement) : SQLITE_DONE;

  note_status (feed, status);
  return status == SQLITE_ROW;
}

static int64_t
read_number (WplFeed *feed, const char *sql)
{
  g_autoptr (sqlite3_stmt) statement = start_query (feed, sql, 0);

  return next_row (feed, statement) ? sqlite3_column_int64 (statement, 0) : 0;
}

static void
put_table (GByteArray *out, const char *table, const char *definition)
{
  g_autoptr (GString) text = g_string_new (table);

  g_string_append_c (text, '\0');
  g_string_append (text, definition);
  put_sized (out, WPL_FEED_TABLE, text->str, text->len);
}

/* Returns the first column of the last row, or `parameter` if there was none. */
static int64_t
put_rows (WplFeed *feed, GByteArray *out, const char *table, const char *condition,
          int64_t parameter)
{
  char *sql = sqlite3_mprintf ("SELECT * FROM \"%w\" %s", table, condition);
  g_autoptr (sqlite3_stmt) statement = start_query (feed, sql, parameter);
  g_autoptr (GByteArray) row = g_byte_array_new ();

  sqlite3_free (sql);
  while (next_row (feed, statement)) {
    if (row->len == 0)
      put_table (out, table, "");
    g_byte_array_set_size (row, 0);
    for (int column = 0; column < sqlite3_column_count (statement); column++)
      put_value (row, statement, column);
    put_sized (out, WPL_FEED_ROW, row->data, row->len);
    parameter = sqlite3_column_int64 (statement, 0);
  }
  return parameter;
}

static void
put_node (WplFeed *feed, GByteArray *out, int64_t id)
{
  put_rows (feed, out, "node", "WHERE id = ?", id);
  for (WplPart part = 0; part < WPL_N_PARTS; part++)
    put_rows (feed, out, wpl_part_get_table (part), "WHERE node = ?", id);
}

static void
read_directory (WplFeed *feed)
{
  GByteArray *rows = g_byte_array_new ();
  g_autoptr (GBytes) earlier = feed->last_directory;

  for (size_t i = 0; growing_tables[i]; i++)
    feed->last_ids[i] = put_rows (feed, feed->head, growing_tables[i], "WHERE id > ? ORDER BY id",
                                  feed->last_ids[i]);

  put_rows (feed, rows, "meta", "WHERE key != '" WPL_META_STATE "'", 0);
  for (size_t i = 0; changing_tables[i]; i++)
    put_rows (feed, rows, changing_tables[i], "", 0);
  feed->last_directory = g_bytes_new (rows->data, rows->len);
  if (!earlier || !g_bytes_equal (earlier, feed->last_directory))
    g_byte_array_append (feed->head, rows->data, rows->len);
  g_byte_array_unref (rows);
}

/* Open nodes go last, so a copy that was cut off may lack some of any revision. */
static void
read_nodes (WplFeed *feed)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT id, revision, flags & %d AS open FROM node WHERE revision > ? %s "
                       "ORDER BY revision, id",
                       WPL_NODE_OPEN, feed->has_polled ? "" : "OR open");
  g_autoptr (sqlite3_stmt) statement = start_query (feed, sql, feed->revision);

  g_array_set_size (feed->sealed, 0);
  feed->next_sealed = 0;
  while (next_row (feed, statement)) {
    SealedNode node = {sqlite3_column_int64 (statement, 0), sqlite3_column_int64 (statement, 1)};

    feed->revision = MAX (feed->revision, node.revision);
    if (sqlite3_column_int (statement, 2))
      put_node (feed, feed->tail, node.id);
    else
      g_array_append_val (feed->sealed, node);
  }
}

/* Totals, measurements, and whatever a later release adds. */
static void
read_other_tables (WplFeed *feed)
{
  g_autoptr (sqlite3_stmt) statement =
      start_query (feed,
                   "SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND sql NOT NULL AND "
                   "name != 'meta' AND name NOT GLOB 'sqlite_*'",
                   0);

  while (next_row (feed, statement)) {
    const char *table = (const char *) sqlite3_column_text (statement, 0);

    if (g_strv_contains (growing_tables, table) || g_strv_contains (changing_tables, table) ||
        g_strv_contains (node_tables, table))
      continue;
    put_table (feed->tail, table, (const char *) sqlite3_column_text (statement, 1));
    put_rows (feed, feed->tail, table, "", 0);
  }
}

static void
read_state (WplFeed *feed, gboolean has_writer)
{
  int64_t data_version = read_number (feed, "PRAGMA data_version");
  gboolean is_complete = read_number (feed, "SELECT value = '" WPL_STATE_COMPLETE
                                            "' FROM meta WHERE key = '" WPL_META_STATE "'") != 0;

  /* The writer of a rollback journal may keep readers out for long. */
  if (feed->failure == SQLITE_BUSY) {
    feed->failure = 0;
    return;
  }
  feed->is_complete = is_complete;
  feed->is_last = is_complete || !has_writer;
  if (feed->has_polled && data_version == feed->data_version && !feed->is_last)
    return;

  read_directory (feed);
  read_nodes (feed);
  if (feed->is_last) {
    read_other_tables (feed);
    put_rows (feed, feed->tail, "meta", "WHERE key = '" WPL_META_STATE "'", 0);
  }
  put_sized (feed->tail, feed->is_last ? WPL_FEED_END : WPL_FEED_COMMIT, NULL, 0);
  feed->data_version = data_version;
  feed->has_polled = TRUE;
}

static gboolean
unlock_file (WplFeed *feed, GError **error)
{
  g_autofree char *name = NULL;

  wpl_trace_file_unlock (feed->file);
  if (!feed->failure)
    return TRUE;
  name = g_filename_display_name (wpl_trace_file_get_path (feed->file));
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
               _ ("Cannot read “%s”: %s. Check the disk that it is on, and try again."), name,
               sqlite3_errstr (feed->failure));
  return FALSE;
}

static gboolean
is_drained (const WplFeed *feed)
{
  return feed->head->len == 0 && feed->tail->len == 0;
}

gboolean
wpl_feed_poll (WplFeed *feed, gboolean is_written, GError **error)
{
  if (feed->is_last || !is_drained (feed))
    return TRUE;

  /* Asked before reading: a writer that is gone by now has made its last commit. */
  gboolean has_writer = is_written || wpl_journal_has_writer (wpl_trace_file_get_path (feed->file));

  feed->database = wpl_trace_file_lock (feed->file);
  note_status (feed, sqlite3_exec (feed->database, "BEGIN", NULL, NULL, NULL));
  read_state (feed, has_writer);
  sqlite3_exec (feed->database, "ROLLBACK", NULL, NULL, NULL);
  return unlock_file (feed, error);
}

/* The sealed nodes up to any revision are a whole forest. */
static void
put_next_sealed (WplFeed *feed)
{
  const SealedNode *node = &g_array_index (feed->sealed, SealedNode, feed->next_sealed);
  guint old_size = feed->head->len;

  if (feed->next_sealed > 0 && node[-1].revision != node->revision &&
      feed->uncommitted_bytes >= COMMIT_BYTES) {
    put_sized (feed->head, WPL_FEED_COMMIT, NULL, 0);
    feed->uncommitted_bytes = 0;
  }
  put_node (feed, feed->head, node->id);
  feed->uncommitted_bytes += feed->head->len - old_size;
  feed->next_sealed++;
}

static gboolean
refill_head (WplFeed *feed, GError **error)
{
  feed->database = wpl_trace_file_lock (feed->file);
  while (feed->head->len < PIECE_BYTES && feed->next_sealed < feed->sealed->len && !feed->failure)
    put_next_sealed (feed);
  if (feed->next_sealed == feed->sealed->len) {
    g_byte_array_append (feed->head, feed->tail->data, feed->tail->len);
    g_byte_array_set_size (feed->tail, 0);
    feed->uncommitted_bytes = 0;
  }
  return unlock_file (feed, error);
}

GBytes *
wpl_feed_take (WplFeed *feed, GError **error)
{
  if (is_drained (feed) || (feed->n_taken == 0 && !refill_head (feed, error)))
    return NULL;

  guint size = MIN (feed->head->len - feed->n_taken, PIECE_BYTES);
  GBytes *piece = g_bytes_new (feed->head->data + feed->n_taken, size);

  feed->n_taken += size;
  if (feed->n_taken == feed->head->len) {
    g_byte_array_set_size (feed->head, 0);
    feed->n_taken = 0;
  }
  return piece;
}

gboolean
wpl_feed_has_ended (const WplFeed *feed)
{
  return feed->is_last && is_drained (feed);
}

gboolean
wpl_feed_is_complete (const WplFeed *feed)
{
  return feed->is_complete && is_drained (feed);
}

WplFeed *
wpl_feed_new (const char *path, uint32_t revision, GError **error)
{
  WplTraceFile *file = wpl_trace_file_open (path, error);

  if (!file)
    return NULL;

  WplFeed *feed = g_new0 (WplFeed, 1);

  feed->file = file;
  feed->revision = revision;
  feed->head = g_byte_array_new ();
  feed->sealed = g_array_new (FALSE, FALSE, sizeof (SealedNode));
  feed->tail = g_byte_array_new ();
  return feed;
}

void
wpl_feed_free (WplFeed *feed)
{
  wpl_trace_file_unref (feed->file);
  g_clear_pointer (&feed->last_directory, g_bytes_unref);
  g_byte_array_unref (feed->head);
  g_array_unref (feed->sealed);
  g_byte_array_unref (feed->tail);
  g_free (feed);
}
