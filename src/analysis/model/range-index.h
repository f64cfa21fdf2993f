/* Says what a thread was doing at any time: its innermost range or, outside all ranges, its
 * outermost framework operator.
 */
#pragma once

#include "analysis/model/model.h"

typedef struct WplRangeIndex WplRangeIndex;

/* The model must outlive it. */
WplRangeIndex *wpl_range_index_new (const WplModel *model, GCancellable *cancellable);
void wpl_range_index_free (WplRangeIndex *index);

/* Returns the site that the thread of `call` was in at `time_ns`, or 0. `until_ns` (nullable) gets
 * the time at which that changes. */
WplId wpl_range_index_find (const WplRangeIndex *index, WplOpId call, int64_t time_ns,
                            int64_t *until_ns);

/* The site with the longest unbroken part of [start_ns, end_ns), or 0. */
WplId wpl_range_index_find_main (const WplRangeIndex *index, WplOpId call, int64_t start_ns,
                                 int64_t end_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplRangeIndex, wpl_range_index_free)
