/* Copies traces into one. Each source's processes stay its own, even with equal pids, and a GPU is
 * shared only where two sources give it the same UUID. Sources that know the wall time are aligned
 * by it; the others start with the earliest, and a problem says so.
 */
#pragma once

#include "store/trace.h"
#include "store/writer.h"

/* `names` are those of the `traces` (of WplTrace), for people. */
gboolean wpl_merge_traces (GPtrArray *traces, const char *const *names, const char *output,
                           WplProgressFunc progress, gpointer user_data, GCancellable *cancellable,
                           GError **error);
