/* Where a GPU's time went: into compute, exposed communication, exposed copies, or idling. Idle
 * time is split by what the work that ended it was waiting for, and blamed on a range or a call.
 * The parts add up to the extent; with several GPUs, each is the mean over those that worked.
 */
#pragma once

#include "analysis/model/extent.h"
#include "analysis/model/range-index.h"
#include "base/table.h"

typedef enum {
  WPL_SPENT_COMPUTE,
  WPL_SPENT_COMMUNICATION,
  WPL_SPENT_COPIES,
  /* Idle: */
  WPL_SPENT_START_UP, /* before the first kernel */
  WPL_SPENT_HOST,
  WPL_SPENT_LAUNCH,
  WPL_SPENT_SYNC,
  WPL_SPENT_COPY_CALLS,
  WPL_SPENT_ALLOCATION,
  WPL_SPENT_MODULES,
  WPL_SPENT_OTHER_CALLS,
  WPL_SPENT_QUEUED,   /* launched work that something outside the trace held up */
  WPL_SPENT_SHUTDOWN, /* after the last work */
  WPL_N_SPENT
} WplSpent;

typedef struct {
  WplTrace *trace;
  uint32_t n_gpus;
  int64_t total_ns;
  int64_t spent_ns[WPL_N_SPENT];
  int64_t *blame_ns[WPL_N_SPENT]; /* for idle time, by site; site 0 is "outside any range" */
} WplBreakdown;

WplBreakdown *wpl_breakdown_new (const WplModel *model, const GArray *extent,
                                 const WplRangeIndex *ranges);
void wpl_breakdown_free (WplBreakdown *breakdown);

int64_t wpl_breakdown_get_busy (const WplBreakdown *breakdown);

/* A stable word for JSON, and the same for people. */
const char *wpl_spent_get_id (WplSpent spent);
const char *wpl_spent_get_label (WplSpent spent);

WplTable *wpl_breakdown_build_table (const WplBreakdown *breakdown);

/* The ranges and calls that the GPU idled for, largest first. Row data is a WplId: a site, or 0. */
WplTable *wpl_breakdown_build_blame_table (const WplBreakdown *breakdown);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplBreakdown, wpl_breakdown_free)
