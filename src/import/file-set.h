/* Several files that open as one trace: those in a folder, or those that one name lists in braces,
 * as a shell would: "run.{0..7}.warp", "{a,b}/trace.json". A name keeps the set a plain path, which
 * fits a title, a tab and the list of recent files.
 */
#pragma once

#include <glib.h>

#define WPL_FILE_SET_MAX_FILES 65536

/* Returns a name for the NULL-terminated `paths`, which is the path itself if there is one. */
char *wpl_file_set_join (const char *const *paths);

/* Returns the paths that `name` lists: only itself if it exists, or has no list. */
GStrv wpl_file_set_split (const char *name);

/* The last part of a path or of a set's name, for people. */
char *wpl_file_set_dup_title (const char *name);

/* Returns the files of a folder that start like profiles, and its empty or spoilt ones that are
 * named like them. If it has none, its subfolders are searched, two levels down. */
GStrv wpl_file_set_list_folder (const char *folder, GError **error);
