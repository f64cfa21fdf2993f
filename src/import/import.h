/* Opens any file that Warpline reads, recognised by its content. A foreign file is converted once,
 * into a cache, and is never modified. Any thread may call these, and `progress` (nullable) runs on
 * the calling thread, only while something is being converted. Cancelling gives
 * G_IO_ERROR_CANCELLED; every other error is a WPL_ERROR whose message names the file.
 */
#pragma once

#include "store/trace.h"
#include "store/writer.h"

/* `path` may be a pipe, and "-" is the standard input. For a foreign file, wpl_trace_get_path()
 * names the converted copy, which may be gone already: to keep one, use wpl_import_convert(). */
WplTrace *wpl_import_open (const char *path, WplProgressFunc progress, gpointer user_data,
                           GCancellable *cancellable, GError **error);

typedef enum {
  WPL_IMPORT_OVERWRITE = 1 << 0,
} WplImportFlags;

/* Converts the NULL-terminated `paths` into one trace at `output`, which appears whole or not at
 * all. Several are merged: their processes stay apart, and are aligned by wall time where known. */
gboolean wpl_import_convert (const char *const *paths, const char *output, WplImportFlags flags,
                             WplProgressFunc progress, gpointer user_data,
                             GCancellable *cancellable, GError **error);

/* Whether a regular file starts like a profile, even one that wpl_import_open() can only explain.
 * It reads a few kilobytes. */
gboolean wpl_import_is_profile (const char *path);
