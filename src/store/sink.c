#include "store/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "store/chunk.h"
#include "store/journal.h"

/* Readers hold a lock only while they fetch one block or the directory. */
#define BUSY_TIMEOUT_MS 10000

static const char *const statement_sql[WPL_SINK_N_STATEMENTS] = {
    [WPL_SINK_PUT_META] = "INSERT OR REPLACE INTO meta VALUES (?, ?)",
    [WPL_SINK_PUT_STRING] = "INSERT INTO string VALUES (?, ?)",
    [WPL_SINK_PUT_PROBLEM] = "INSERT OR REPLACE INTO problem VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    [WPL_SINK_PUT_SUMMARY] = "INSERT INTO summary VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    [WPL_SINK_GET_CHUNK] = "SELECT data FROM chunk WHERE node = ?",
};

static void
fail (WplSink *sink, WplError code, const char *reason, const char *fix)
{
  g_autofree char *name = g_filename_display_name (sink->path);

  if (!sink->error)
    /* Translators: a file's name, why it failed, and a sentence that says what to do. */
    g_set_error (&sink->error, WPL_ERROR, (int) code, _ ("Cannot write “%s”: %s. %s"), name, reason,
                 fix);
}

void
wpl_sink_fail (WplSink *sink, int system_error)
{
  if (system_error == EEXIST)
    fail (sink, WPL_ERROR_EXISTS, g_strerror (system_error),
          _ ("Choose another name, or pass -f to replace it."));
  else if (system_error == ENOSPC || system_error == EDQUOT || system_error == EFBIG)
    fail (sink, WPL_ERROR_IO, g_strerror (system_error),
          _ ("Free some space, or choose a place on another disk."));
  else
    fail (sink, WPL_ERROR_IO, g_strerror (system_error),
          _ ("Choose a folder that exists and that you can write to."));
}

/* sqlite3_system_errno() misses failures during a commit, but the files remember theirs. */
static int
find_system_error (sqlite3 *database)
{
  sqlite3_file *journal = NULL;
  int system_error = 0;

  sqlite3_file_control (database, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *) &journal);
  if (journal && journal->pMethods)
    journal->pMethods->xFileControl (journal, SQLITE_FCNTL_LAST_ERRNO, &system_error);
  if (system_error == 0)
    sqlite3_file_control (database, "main", SQLITE_FCNTL_LAST_ERRNO, &system_error);
  return system_error != 0 ? system_error : sqlite3_system_errno (database);
}

gboolean
wpl_sink_check (WplSink *sink, int status)
{
  int primary = status & 0xff;

  if (primary == SQLITE_OK || primary == SQLITE_DONE || primary == SQLITE_ROW)
    return TRUE;

  int system_error = sink->database ? find_system_error (sink->database) : 0;

  if (primary == SQLITE_FULL)
    wpl_sink_fail (sink, ENOSPC);
  else if ((primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN) && system_error != 0)
    wpl_sink_fail (sink, system_error);
  else
    fail (sink, WPL_ERROR_IO, sqlite3_errstr (status),
          _ ("Check that the disk has room, and that no other program is changing the file."));
  return FALSE;
}

static gboolean
execute (WplSink *sink, const char *sql)
{
  return !sink->error &&
         wpl_sink_check (sink, sqlite3_exec (sink->database, sql, NULL, NULL, NULL));
}

static void
remove_old_trace (WplSink *sink)
{
  struct stat info;

  if (stat (sink->path, &info) != 0)
    return;
  if (!S_ISREG (info.st_mode))
    fail (sink, WPL_ERROR_EXISTS, _ ("it is not an ordinary file"), _ ("Choose another name."));
  else if (wpl_journal_check_no_writer (sink->path, &sink->error) && unlink (sink->path) != 0)
    wpl_sink_fail (sink, errno);
}

static guint8 *
dup_empty_trace (sqlite3_int64 *size)
{
  g_autofree char *schema = wpl_schema_dup_sql ();
  sqlite3 *database = NULL;

  if (sqlite3_open (":memory:", &database) != SQLITE_OK ||
      sqlite3_exec (database, "PRAGMA page_size = 2048", NULL, NULL, NULL) != SQLITE_OK ||
      sqlite3_exec (database, schema, NULL, NULL, NULL) != SQLITE_OK)
    g_error ("Cannot make an empty trace: %s", sqlite3_errmsg (database));

  guint8 *image = sqlite3_serialize (database, "main", size, 0);

  sqlite3_close (database);
  return image;
}

/* The schema goes out in one write, so that a writer killed at any moment leaves a trace. */
static void
create_file (WplSink *sink)
{
  sqlite3_int64 size = 0;
  guint8 *image = dup_empty_trace (&size);
  int fd = open (sink->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

  if (fd < 0) {
    wpl_sink_fail (sink, errno);
    sqlite3_free (image);
    return;
  }

  /* The journal of an earlier file of this name would be replayed into this one. */
  wpl_journal_remove (sink->path);
  for (sqlite3_int64 done = 0; done < size && !sink->error;) {
    ssize_t written = write (fd, image + done, (size_t) (size - done));

    if (written >= 0)
      done += written;
    else if (errno != EINTR)
      wpl_sink_fail (sink, errno);
  }
  if (close (fd) != 0)
    wpl_sink_fail (sink, errno);
  if (sink->error)
    unlink (sink->path);
  sqlite3_free (image);
}

static void
prepare (WplSink *sink, const char *sql, sqlite3_stmt **statement)
{
  if (!sink->error)
    wpl_sink_check (sink, sqlite3_prepare_v3 (sink->database, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                              statement, NULL));
}

static void
open_file (WplSink *sink, WplWriterFlags flags)
{
  if (!wpl_sink_check (sink, wpl_journal_open_database (sink->path, SQLITE_OPEN_READWRITE, NULL,
                                                        &sink->database)))
    return;
  sqlite3_busy_timeout (sink->database, BUSY_TIMEOUT_MS);

  /* Unordered events come from a file that can be converted again, and nobody reads along. */
  if (flags & WPL_WRITER_UNORDERED)
    execute (sink, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
  else
    sink->lock_fd = wpl_journal_begin (sink->database);

  for (WplSinkStatement i = 0; i < WPL_SINK_N_STATEMENTS; i++)
    prepare (sink, statement_sql[i], &sink->statements[i]);
  for (WplRecordType type = 0; type < WPL_N_RECORD_TYPES; type++) {
    g_autofree char *sql = wpl_record_dup_insert (type);

    prepare (sink, sql, &sink->put_record[type]);
  }
  for (WplPart part = 0; part < WPL_N_PARTS; part++) {
    g_autofree char *sql =
        g_strdup_printf ("INSERT OR REPLACE INTO %s VALUES (?, ?)", wpl_part_get_table (part));

    prepare (sink, sql, &sink->put_part[part]);
  }
  execute (sink, "BEGIN IMMEDIATE");
}

WplSink *
wpl_sink_new (const char *path, WplWriterFlags flags, GError **error)
{
  g_autoptr (WplSink) sink = g_new0 (WplSink, 1);

  sink->path = g_strdup (path);
  sink->lock_fd = -1;
  sink->revision = 1;
  if (flags & WPL_WRITER_OVERWRITE)
    remove_old_trace (sink);
  if (!sink->error)
    create_file (sink);
  if (!sink->error) {
    open_file (sink, flags);
    if (!sink->error)
      return g_steal_pointer (&sink);
    wpl_journal_remove (path);
    unlink (path);
  }
  g_propagate_error (error, g_steal_pointer (&sink->error));
  return NULL;
}

WplSink *
wpl_sink_resume (const char *path, GError **error)
{
  g_autoptr (WplSink) sink = g_new0 (WplSink, 1);

  sink->path = g_strdup (path);
  sink->lock_fd = -1;
  if (wpl_journal_has_writer (path))
    fail (sink, WPL_ERROR_EXISTS, _ ("another Warpline is writing it"),
          _ ("Wait until that has ended."));
  else if (access (path, W_OK) != 0)
    wpl_sink_fail (sink, errno);
  else
    open_file (sink, 0);
  if (!sink->error)
    return g_steal_pointer (&sink);
  g_propagate_error (error, g_steal_pointer (&sink->error));
  return NULL;
}

void
wpl_sink_free (WplSink *sink)
{
  for (WplSinkStatement i = 0; i < WPL_SINK_N_STATEMENTS; i++)
    sqlite3_finalize (sink->statements[i]);
  for (WplRecordType type = 0; type < WPL_N_RECORD_TYPES; type++)
    sqlite3_finalize (sink->put_record[type]);
  for (WplPart part = 0; part < WPL_N_PARTS; part++)
    sqlite3_finalize (sink->put_part[part]);
  sqlite3_close_v2 (sink->database);
  if (sink->lock_fd >= 0)
    close (sink->lock_fd);
  g_clear_error (&sink->error);
  g_free (sink->path);
  g_free (sink);
}

void
wpl_sink_run (WplSink *sink, sqlite3_stmt *statement)
{
  if (!sink->error)
    wpl_sink_check (sink, sqlite3_step (statement));
  sqlite3_reset (statement);
  sqlite3_clear_bindings (statement);
}

void
wpl_sink_put_meta (WplSink *sink, const char *key, const char *value)
{
  sqlite3_stmt *statement = sink->statements[WPL_SINK_PUT_META];

  sqlite3_bind_text (statement, 1, key, -1, SQLITE_STATIC);
  sqlite3_bind_text (statement, 2, value, -1, SQLITE_STATIC);
  wpl_sink_run (sink, statement);
}

void
wpl_sink_put_record (WplSink *sink, WplRecordType type, WplId id, const void *record)
{
  wpl_record_bind (type, sink->put_record[type], id, record);
  wpl_sink_run (sink, sink->put_record[type]);
}

void
wpl_sink_put_part (WplSink *sink, WplPart part, WplId node, const WplBlock *block,
                   const WplBlockLayout *layout)
{
  size_t size;
  const void *data = wpl_block_encode (block, layout, &size);

  sqlite3_bind_int64 (sink->put_part[part], 1, node);
  sqlite3_bind_blob64 (sink->put_part[part], 2, data, size, SQLITE_STATIC);
  wpl_sink_run (sink, sink->put_part[part]);
}

WplBlock *
wpl_sink_dup_chunk (WplSink *sink, WplId node)
{
  sqlite3_stmt *statement = sink->statements[WPL_SINK_GET_CHUNK];
  WplBlock *chunk = NULL;

  sqlite3_bind_int64 (statement, 1, node);
  if (sqlite3_step (statement) == SQLITE_ROW) {
    const void *data = sqlite3_column_blob (statement, 0);

    chunk =
        wpl_block_decode (data, (size_t) sqlite3_column_bytes (statement, 0), &wpl_chunk_layout);
  }
  sqlite3_reset (statement);
  if (!chunk)
    wpl_sink_check (sink, SQLITE_CORRUPT);
  return chunk;
}

gboolean
wpl_sink_commit (WplSink *sink, gboolean last, GError **error)
{
  if (execute (sink, "COMMIT")) {
    sink->revision++;
    if (last)
      wpl_journal_end (sink->database);
    else
      execute (sink, "BEGIN IMMEDIATE");
  }
  if (sink->error)
    g_propagate_error (error, g_error_copy (sink->error));
  return sink->error == NULL;
}
