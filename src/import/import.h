/* Opens any file that Warpline reads, recognised by its content. A foreign file is converted once,
 * into a cache, and is never modified. Any thread may call these, and `progress` (nullable) runs on
 * the calling thread, only while something is being converted. Cancelling gives
 * G_IO_ERROR_CANCELLED; every other error is a WPL_ERROR whose message names the file.
 */
#pragma once

#include "store/trace.h"
#include "store/writer.h"

/* `path` may be a pipe, and "-" is the standard input. A folder or a set (see file-set.h) is
 * merged. For those and for a foreign file, wpl_trace_get_path() names the converted copy, which
 * may be gone already: to keep one, use wpl_import_convert(). */
WplTrace *wpl_import_open (const char *path, WplProgressFunc progress, gpointer user_data,
                           GCancellable *cancellable, GError **error);

typedef enum {
  WPL_IMPORT_OVERWRITE = 1 << 0,
} WplImportFlags;

/* Converts the NULL-terminated `paths` into one trace at `output`, which appears whole or not at
 * all. Several are merged, as merge.h describes. */
gboolean wpl_import_convert (const char *const *paths, const char *output, WplImportFlags flags,
                             WplProgressFunc progress, gpointer user_data,
                             GCancellable *cancellable, GError **error);

/* The events that start in [start_ns, end_ns), and that `keeps` (nullable) accepts. */
typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  gboolean (*keeps) (const WplEvent *event, gpointer user_data);
  gpointer user_data;
  const char *note; /* says what was cut, for WPL_META_NOTE */
} WplSlice;

/* Writes a part of `trace`, which was opened from `path`, to `output`. Times stay as they are. */
gboolean wpl_import_slice (WplTrace *trace, const char *path, const WplSlice *slice,
                           const char *output, WplImportFlags flags, WplProgressFunc progress,
                           gpointer user_data, GCancellable *cancellable, GError **error);

/* Whether opening `path`, which may be a set or a folder, would read `file`. */
gboolean wpl_import_reads (const char *path, const char *file);

/* Fails if `output` may not be written: it is among the files of `paths`, is being recorded, or
 * exists. */
gboolean wpl_import_check_output (const char *const *paths, const char *output,
                                  WplImportFlags flags, GError **error);

/* Whether two files look like ranks of one job, rather than separate runs: they have different
 * ranks, or are different processes that ran at the same time. FALSE if either cannot be opened. */
gboolean wpl_import_is_one_job (const char *first, const char *second, WplProgressFunc progress,
                                gpointer user_data, GCancellable *cancellable);

/* Whether a regular file starts like a profile, even one that wpl_import_open() can only explain.
 * It reads a few kilobytes. */
gboolean wpl_import_is_profile (const char *path);
