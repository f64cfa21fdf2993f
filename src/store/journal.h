/* The files that SQLite keeps beside a trace while it is written, and what they tell.
 *
 * A writer holds a flock() on its journal, so that readers can tell a recording from a crash.
 * SQLite itself never locks that file, so opening and closing it disturbs none of SQLite's locks.
 */
#pragma once

#include <glib.h>
#include <sqlite3.h>

#define WPL_LOG_SUFFIX "-wal"
#define WPL_ROLLBACK_SUFFIX "-journal"

/* Like sqlite3_open_v2(), for a file that may be anybody's: nothing in its schema can run, and a
 * journal that would touch another file makes it read-only. A path is never taken for a URI or
 * ":memory:", and it does without locks on a file system that has none. `parameters` (nullable) are
 * SQLite's URI parameters. */
int wpl_journal_open_database (const char *path, int flags, const char *parameters,
                               sqlite3 **database);

/* Whether a regular file starts as a trace does. SQLite opens and closes it: a plain close() would
 * release the locks of every connection that this process has to the file. */
gboolean wpl_journal_sniff_trace (const char *path);

/* Starts journalling: with a write-ahead log, or with a rollback journal where the log's shared
 * memory cannot be trusted. Returns the descriptor that holds the lock, or -1 if none can be had.
 */
int wpl_journal_begin (sqlite3 *database);

/* Moves all that is committed into the trace itself, and drops the journal unless it has readers.
 */
void wpl_journal_end (sqlite3 *database);

gboolean wpl_journal_has_writer (const char *path);

/* For whatever is about to replace `path`. */
gboolean wpl_journal_check_no_writer (const char *path, GError **error);

/* Whether a write-ahead log holds commits that the trace itself may lack. */
gboolean wpl_journal_has_log (const char *path);

/* Whether the file may hold part of a transaction, which its rollback journal would undo. */
gboolean wpl_journal_is_hot (const char *path);

/* Does wpl_journal_end() for a writer that died, or that ended while the trace had readers. */
void wpl_journal_settle (const char *path);

void wpl_journal_remove (const char *path);
