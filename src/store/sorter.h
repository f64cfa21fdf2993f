/* Sorts any number of events in bounded memory: by start, the longer first, else as they came. Runs
 * are sorted in memory, packed into an unnamed temporary file, and merged on the way out.
 */
#pragma once

#include "store/model.h"

typedef struct WplSorter WplSorter;

/* The temporary file goes in `folder`. It holds `run_events` events in memory at a time. */
WplSorter *wpl_sorter_new (const char *folder, uint32_t run_events);
void wpl_sorter_free (WplSorter *sorter);

/* Times must lie within WPL_TIME_LIMIT_NS. No event may be added once one has been taken. */
void wpl_sorter_add (WplSorter *sorter, const WplEvent *event);

/* Returns FALSE at the end, and after a failure. */
gboolean wpl_sorter_take (WplSorter *sorter, WplEvent *event);

/* The errno of the first failure, or 0. */
int wpl_sorter_get_error (const WplSorter *sorter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSorter, wpl_sorter_free)
