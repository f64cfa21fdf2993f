/* Finds the exchanges of different ranks that are one operation. Counterparts have the same key,
 * all start before any ends, and end close together. No trace is sure to name the communicator, so
 * nothing else is used, and groups that communicate side by side are told apart by their ends.
 */
#pragma once

#include "query/exchanges.h"

typedef struct {
  guint first; /* its members lie side by side among the exchanges, in order of start */
  guint count; /* 2 or more */
} WplMeeting;

/* Reorders `exchanges` (of WplExchange), and returns WplMeeting by the time of the last arrival. */
GArray *wpl_meetings_find (const WplTrace *trace, GArray *exchanges);
