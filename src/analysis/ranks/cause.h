/* Private to ranks/: says what the straggler spent its extra time on. */
#pragma once

#include "analysis/ranks/ranks.h"

/* Fills in `cause` from the events that start in [start_ns, end_ns). */
void wpl_ranks_find_cause (WplRanks *ranks, int64_t start_ns, int64_t end_ns,
                           GCancellable *cancellable);
