/* Finds events by correlation id many times over, as a join does. The store answers each look-up
 * by searching chunks. But ids grow with time, so one scan can note when each run of ids occurs,
 * and a whole run can then be fetched at once and kept for the look-ups that follow.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"

typedef struct WplSqlLookup WplSqlLookup;

/* Scans the events that the filter's times and kinds match. The trace must outlive it. */
WplSqlLookup *wpl_sql_lookup_new (WplTrace *trace, const WplFilter *filter,
                                  GCancellable *cancellable);
void wpl_sql_lookup_free (WplSqlLookup *lookup);

/* Appends the events with this id to `events` (of WplEvent), by start. Returns FALSE if this
 * trace's ids do not suit the method: ask the store instead. */
gboolean wpl_sql_lookup_find (WplSqlLookup *lookup, uint64_t correlation, GArray *events);
