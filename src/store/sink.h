/* The file under a writer: its statements, its transaction and its first failure. After a failure,
 * every call does nothing.
 */
#pragma once

#include "store/block.h"
#include "store/schema.h"
#include "store/writer.h"

typedef enum {
  WPL_SINK_PUT_META,
  WPL_SINK_PUT_STRING,
  WPL_SINK_PUT_PROBLEM,
  WPL_SINK_PUT_SUMMARY,
  WPL_SINK_GET_CHUNK,
  WPL_SINK_N_STATEMENTS
} WplSinkStatement;

typedef struct {
  char *path;
  sqlite3 *database;
  int lock_fd;
  uint32_t revision; /* of the commit to come */
  GError *error;
  sqlite3_stmt *statements[WPL_SINK_N_STATEMENTS];
  sqlite3_stmt *put_record[WPL_N_RECORD_TYPES];
  sqlite3_stmt *put_part[WPL_N_PARTS];
} WplSink;

/* Creates an empty trace. */
WplSink *wpl_sink_new (const char *path, WplWriterFlags flags, GError **error);

/* Goes on with a trace that has no writer. */
WplSink *wpl_sink_resume (const char *path, GError **error);
void wpl_sink_free (WplSink *sink);

gboolean wpl_sink_check (WplSink *sink, int status);
void wpl_sink_fail (WplSink *sink, int system_error);

/* Runs a statement that the caller has bound, and then lets go of the values. */
void wpl_sink_run (WplSink *sink, sqlite3_stmt *statement);

void wpl_sink_put_meta (WplSink *sink, const char *key, const char *value);
void wpl_sink_put_record (WplSink *sink, WplRecordType type, WplId id, const void *record);
void wpl_sink_put_part (WplSink *sink, WplPart part, WplId node, const WplBlock *block,
                        const WplBlockLayout *layout);

/* Reads back a chunk; NULL after a failure. */
WplBlock *wpl_sink_dup_chunk (WplSink *sink, WplId node);

/* With `last`, it also leaves the trace as one file. */
gboolean wpl_sink_commit (WplSink *sink, gboolean last, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSink, wpl_sink_free)
