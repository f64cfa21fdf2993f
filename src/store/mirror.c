#include "store/mirror.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "base/error.h"
#include "store/database.h"
#include "store/feed.h"
#include "store/journal.h"
#include "store/sink.h"

#define HEADER_BYTES 5
#define MAX_RECORD_BYTES (257 << 20)

struct WplMirror {
  WplSink *sink;
  GByteArray *incoming;
  GHashTable *inserts; /* statements, by table */
  sqlite3_stmt *insert;
  char *origin; /* of a resumed copy, which tells its run from any other; or NULL */
  gboolean has_committed;
  gboolean is_whole;
};

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

static WplMirror *
wrap (WplSink *sink)
{
  if (!sink)
    return NULL;

  WplMirror *mirror = g_new0 (WplMirror, 1);

  mirror->sink = sink;
  mirror->incoming = g_byte_array_new ();
  mirror->inserts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, finalize_statement);
  return mirror;
}

WplMirror *
wpl_mirror_new (const char *path, gboolean overwrite, const char *host, const char *remote_path,
                GError **error)
{
  g_autoptr (WplMirror) mirror =
      wrap (wpl_sink_new (path, overwrite ? WPL_WRITER_OVERWRITE : 0, error));

  if (!mirror)
    return NULL;
  wpl_sink_put_meta (mirror->sink, WPL_META_REMOTE_HOST, host);
  wpl_sink_put_meta (mirror->sink, WPL_META_REMOTE_PATH, remote_path);
  return wpl_sink_commit (mirror->sink, FALSE, error) ? g_steal_pointer (&mirror) : NULL;
}

static char *
dup_origin (const WplMirror *mirror)
{
  g_autoptr (sqlite3_stmt) statement = NULL;

  sqlite3_prepare_v2 (mirror->sink->database,
                      "SELECT value FROM meta WHERE key = '" WPL_META_ORIGIN "'", -1, &statement,
                      NULL);
  return statement && sqlite3_step (statement) == SQLITE_ROW
             ? g_strdup ((const char *) sqlite3_column_text (statement, 0))
             : NULL;
}

WplMirror *
wpl_mirror_resume (const char *path, GError **error)
{
  WplMirror *mirror = wrap (wpl_sink_resume (path, error));

  if (mirror)
    mirror->origin = dup_origin (mirror);
  return mirror;
}

void
wpl_mirror_free (WplMirror *mirror)
{
  g_autofree char *path = g_strdup (mirror->sink->path);

  g_hash_table_unref (mirror->inserts);
  wpl_sink_free (mirror->sink);
  wpl_journal_settle (path);
  g_byte_array_unref (mirror->incoming);
  g_free (mirror->origin);
  g_free (mirror);
}

uint32_t
wpl_mirror_get_revision (WplMirror *mirror)
{
  g_autoptr (sqlite3_stmt) statement = NULL;

  sqlite3_prepare_v2 (mirror->sink->database, "SELECT max (revision) FROM node", -1, &statement,
                      NULL);
  return statement && sqlite3_step (statement) == SQLITE_ROW
             ? (uint32_t) sqlite3_column_int64 (statement, 0)
             : 0;
}

static int
allow_only_new_tables (void *unused, int action, const char *subject, const char *detail,
                       const char *database, const char *trigger)
{
  if (action == SQLITE_CREATE_TABLE || action == SQLITE_CREATE_INDEX || action == SQLITE_READ)
    return SQLITE_OK;
  return (action == SQLITE_INSERT || action == SQLITE_UPDATE) &&
                 g_str_equal (subject, "sqlite_master")
             ? SQLITE_OK
             : SQLITE_DENY;
}

static void
create_table (WplMirror *mirror, const char *definition)
{
  sqlite3 *database = mirror->sink->database;
  g_autoptr (sqlite3_stmt) statement = NULL;

  sqlite3_set_authorizer (database, allow_only_new_tables, NULL);
  if (g_str_has_prefix (definition, "CREATE TABLE ") &&
      sqlite3_prepare_v2 (database, definition, -1, &statement, NULL) == SQLITE_OK)
    wpl_sink_run (mirror->sink, statement);
  sqlite3_set_authorizer (database, NULL, NULL);
}

/* NULL if there is no such table. */
static sqlite3_stmt *
prepare_insert (WplMirror *mirror, const char *table)
{
  sqlite3 *database = mirror->sink->database;
  g_autoptr (GString) marks = g_string_new ("?");
  g_autoptr (sqlite3_stmt) select = NULL;
  sqlite3_stmt *insert = NULL;
  char *sql = sqlite3_mprintf ("SELECT * FROM \"%w\"", table);

  sqlite3_prepare_v2 (database, sql, -1, &select, NULL);
  sqlite3_free (sql);
  for (int column = 1; column < sqlite3_column_count (select); column++)
    g_string_append (marks, ", ?");
  sql = sqlite3_mprintf ("REPLACE INTO \"%w\" VALUES (%s)", table, marks->str);
  sqlite3_prepare_v3 (database, sql, -1, SQLITE_PREPARE_PERSISTENT, &insert, NULL);
  sqlite3_free (sql);
  return insert;
}

static gboolean
choose_table (WplMirror *mirror, const char *text, size_t size)
{
  size_t length = strnlen (text, size);

  if (length == size)
    return FALSE;
  mirror->insert = g_hash_table_lookup (mirror->inserts, text);
  if (mirror->insert)
    return TRUE;

  mirror->insert = prepare_insert (mirror, text);
  if (!mirror->insert) {
    g_autofree char *definition = g_strndup (text + length + 1, size - length - 1);

    create_table (mirror, definition);
    mirror->insert = prepare_insert (mirror, text);
  }
  if (mirror->insert)
    g_hash_table_insert (mirror->inserts, g_strdup (text), mirror->insert);
  return mirror->insert != NULL;
}

static size_t
read_size (const guint8 *header)
{
  uint32_t size;

  memcpy (&size, header + 1, sizeof size);
  return GUINT32_FROM_LE (size);
}

/* Returns how many of the bytes the value takes, or 0 if they are not a value. */
static size_t
bind_value (sqlite3_stmt *statement, int parameter, const guint8 *bytes, size_t available)
{
  union {
    int64_t integer;
    double real;
  } number;

  if (*bytes == SQLITE_NULL)
    return sqlite3_bind_null (statement, parameter) == SQLITE_OK;
  if ((*bytes == SQLITE_INTEGER || *bytes == SQLITE_FLOAT) && available > sizeof number) {
    memcpy (&number, bytes + 1, sizeof number);
    number.integer = GINT64_FROM_LE (number.integer);
    if (*bytes == SQLITE_FLOAT)
      sqlite3_bind_double (statement, parameter, number.real);
    else
      sqlite3_bind_int64 (statement, parameter, number.integer);
    return 1 + sizeof number;
  }
  if ((*bytes != SQLITE_TEXT && *bytes != SQLITE_BLOB) || available < HEADER_BYTES ||
      read_size (bytes) > available - HEADER_BYTES)
    return 0;

  const char *content = (const char *) bytes + HEADER_BYTES;
  int size = (int) read_size (bytes);

  if (*bytes == SQLITE_TEXT)
    sqlite3_bind_text (statement, parameter, content, size, SQLITE_STATIC);
  else
    sqlite3_bind_blob (statement, parameter, content, size, SQLITE_STATIC);
  return HEADER_BYTES + (size_t) size;
}

static gboolean
insert_row (WplMirror *mirror, const guint8 *bytes, size_t size)
{
  int n_values = 0;
  size_t done = 0;

  if (!mirror->insert)
    return FALSE;
  for (size_t used = 1; used > 0 && done < size; done += used)
    used = bind_value (mirror->insert, ++n_values, bytes + done, size - done);
  if (done < size || n_values != sqlite3_bind_parameter_count (mirror->insert)) {
    sqlite3_clear_bindings (mirror->insert);
    return FALSE;
  }
  wpl_sink_run (mirror->sink, mirror->insert);
  return TRUE;
}

static void
commit (WplMirror *mirror, gboolean last)
{
  WplSink *sink = mirror->sink;
  g_autofree char *origin = mirror->origin ? dup_origin (mirror) : NULL;

  if (g_strcmp0 (origin, mirror->origin) != 0) {
    g_set_error_literal (&sink->error, WPL_ERROR, WPL_ERROR_FAILED,
                         _ ("The file on the host is now another run, so this trace stays as it "
                            "was. Fetch that run under a new name, with --host."));
    return;
  }
  if (last) {
    wpl_sink_check (sink, sqlite3_exec (sink->database,
                                        "DELETE FROM meta WHERE key IN ('" WPL_META_REMOTE_HOST
                                        "', '" WPL_META_REMOTE_PATH "')",
                                        NULL, NULL, NULL));
  }
  if (wpl_sink_commit (sink, last, NULL)) {
    mirror->has_committed = TRUE;
    mirror->is_whole = last;
  }
}

/* FALSE if it is not a record. */
static gboolean
apply (WplMirror *mirror, guint8 tag, const guint8 *bytes, size_t size)
{
  if (mirror->is_whole || tag > WPL_FEED_END)
    return FALSE;
  if (tag == WPL_FEED_TABLE)
    return choose_table (mirror, (const char *) bytes, size);
  if (tag == WPL_FEED_ROW)
    return insert_row (mirror, bytes, size);
  commit (mirror, tag == WPL_FEED_END);
  return TRUE;
}

gboolean
wpl_mirror_write (WplMirror *mirror, const void *bytes, size_t size, GError **error)
{
  GByteArray *incoming = g_byte_array_append (mirror->incoming, bytes, (guint) size);
  WplSink *sink = mirror->sink;
  gboolean is_sound = TRUE;
  size_t done = 0;

  while (is_sound && !sink->error && incoming->len - done >= HEADER_BYTES) {
    const guint8 *record = incoming->data + done;
    size_t record_size = read_size (record);

    is_sound = record_size <= MAX_RECORD_BYTES;
    if (record_size > incoming->len - done - HEADER_BYTES)
      break;
    is_sound = apply (mirror, *record, record + HEADER_BYTES, record_size);
    done += HEADER_BYTES + record_size;
  }
  g_byte_array_remove_range (incoming, 0, (guint) done);

  if (!is_sound && !sink->error)
    g_set_error_literal (&sink->error, WPL_ERROR, WPL_ERROR_DAMAGED,
                         _ ("What the host sent is not a trace that this Warpline can store."));
  if (sink->error)
    g_propagate_error (error, g_error_copy (sink->error));
  return sink->error == NULL;
}

gboolean
wpl_mirror_has_committed (const WplMirror *mirror)
{
  return mirror->has_committed;
}

gboolean
wpl_mirror_is_whole (const WplMirror *mirror)
{
  return mirror->is_whole;
}
