/* A file that appears whole or not at all. It is written under a temporary name in its own folder,
 * and takes its real name when it is committed.
 */
#pragma once

#include <glib.h>

typedef struct WplOutputFile WplOutputFile;

/* Fails with WPL_ERROR_EXISTS if `path` exists, unless `overwrite` is set, and always if it is the
 * same file as `source` (nullable). "-" is the standard output; that, a pipe and a device are
 * written directly. */
WplOutputFile *wpl_output_file_new (const char *path, const char *source, gboolean overwrite,
                                    GError **error);

/* Removes what was not committed. */
void wpl_output_file_free (WplOutputFile *file);

int wpl_output_file_get_fd (const WplOutputFile *file);

gboolean wpl_output_file_write (WplOutputFile *file, const void *data, size_t size, GError **error);

/* Its real name, past any link, and the one that it has until then, for a library that opens files
 * by name. Both are NULL if the file is written directly. */
const char *wpl_output_file_get_path (const WplOutputFile *file);
const char *wpl_output_file_get_temp_path (const WplOutputFile *file);

gboolean wpl_output_file_commit (WplOutputFile *file, GError **error);

/* Sets "Cannot write PATH: REASON.", and returns FALSE. */
gboolean wpl_output_file_fail (const WplOutputFile *file, const char *reason, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplOutputFile, wpl_output_file_free)
