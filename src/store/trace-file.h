/* The open file that all states of a trace share: its connection, its strings, and a bounded cache
 * of decoded blocks. Any thread may call.
 */
#pragma once

#include "store/block.h"
#include "store/schema.h"

typedef struct WplTraceFile WplTraceFile;

WplTraceFile *wpl_trace_file_open (const char *path, GError **error);
WplTraceFile *wpl_trace_file_ref (WplTraceFile *file);
void wpl_trace_file_unref (WplTraceFile *file);

const char *wpl_trace_file_get_path (const WplTraceFile *file);

/* The file is shorter than its header says. */
gboolean wpl_trace_file_is_cut_short (const WplTraceFile *file);

/* It has a log, which could not be read. */
gboolean wpl_trace_file_lacks_log (const WplTraceFile *file);

sqlite3 *wpl_trace_file_lock (WplTraceFile *file);
void wpl_trace_file_unlock (WplTraceFile *file);

/* These two need the lock. The first returns valid UTF-8 that lives as long as the file, and
 * keeps once a text that each state may read again. The second returns NULL if the block cannot be
 * read. */
const char *wpl_trace_file_keep_text (WplTraceFile *file, sqlite3_stmt *statement, int column,
                                      gboolean may_recur);
GBytes *wpl_trace_file_read_part (WplTraceFile *file, WplPart part, WplId node);

typedef struct {
  const WplNode *node;
  WplPart part;
  GBytes *bytes;    /* the encoded block, or NULL to read it from the file */
  uint32_t n_sites; /* a block that names a higher site is damaged */
  gboolean keep;    /* whether it is likely to be needed again */
} WplBlockRequest;

/* Returns NULL, and remembers it, if the block is damaged. */
WplBlock *wpl_trace_file_dup_block (WplTraceFile *file, const WplBlockRequest *request);

uint32_t wpl_trace_file_count_damaged_blocks (WplTraceFile *file);
void wpl_trace_file_note_damaged_table (WplTraceFile *file);

/* `symbol` is the text of `string`. The file keeps it, and the result too. */
const char *wpl_trace_file_get_function_name (WplTraceFile *file, WplId string, const char *symbol,
                                              gboolean shortened);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplTraceFile, wpl_trace_file_unref)
