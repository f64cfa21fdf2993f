/* Private to import/: merges the files of a job's ranks into one trace, in order of rank and on one
 * clock. It reads each file twice, and holds one open at a time.
 */
#pragma once

#include "import/convert.h"
#include "store/trace.h"

typedef struct {
  GPtrArray *paths;  /* NULL-terminated; no file is there twice */
  GHashTable *found; /* those of them that a folder gave: one that cannot be read is left out */
} WplMergeInputs;

/* Replaces the sets and folders among the NULL-terminated `paths` with their files. */
gboolean wpl_merge_inputs_init (WplMergeInputs *inputs, const char *const *paths, GError **error);
void wpl_merge_inputs_clear (WplMergeInputs *inputs);

/* Returns the path of the merged trace, in the conversion's scratch folder. */
const char *wpl_merge (const WplMergeInputs *inputs, const WplConversion *conversion,
                       GError **error);

/* wpl_import_open(), for a path that is neither a set nor a folder. */
WplTrace *wpl_import_open_file (const char *path, WplProgressFunc progress, gpointer user_data,
                                GCancellable *cancellable, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplMergeInputs, wpl_merge_inputs_clear)
