/* Where converted files are kept. An entry is named by its source's identity, state and first and
 * last bytes, and by the importer's revision, so it is never stale. It appears by renaming, so
 * processes need no lock. The least recently used go first.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define WPL_CACHE_DEFAULT_BYTES (INT64_C (4) << 30)

/* Returns the cache's folder, which may not exist yet, or NULL if the cache is switched off. */
char *wpl_cache_dup_folder (void);

/* Returns the path of the entry for the regular file `fd`, which was opened from `path`. */
char *wpl_cache_dup_entry (const char *folder, int fd, const char *path);

/* The same for the merge of the NULL-terminated `paths`; NULL unless all are regular files that
 * nobody is recording into. `variant` tells apart merges of the same files. */
char *wpl_cache_dup_merged_entry (const char *folder, const char *const *paths, guint variant);

void wpl_cache_mark_used (const char *entry);

/* Moves `converted` to `entry`, and evicts others until the folder is within its limit. */
gboolean wpl_cache_add (const char *entry, const char *converted);
