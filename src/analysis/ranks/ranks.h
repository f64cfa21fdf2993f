/* Compares the ranks of a job: what each spent on compute and communication, how long it waited for
 * the others, and whom they waited for. docs/ranks.md defines the figures.
 *
 * It reads each rank's kernels once, and keeps only the exchanges. Any thread may call.
 */
#pragma once

#include <gio/gio.h>

#include "analysis/scope.h"
#include "base/report.h"

/* A process that launched kernels or communicated. */
typedef struct {
  WplId process;
  int64_t compute_ns;
  int64_t communication_ns;
  int64_t exposed_ns;
  int64_t waiting_ns;
  int64_t late_ns; /* for how long a typical rank stood idle until this one arrived */
  int64_t n_exchanges;
  int64_t n_matched; /* those with a counterpart on another rank */
  int64_t n_last;    /* those that it was the last to reach */
  gboolean is_straggler;

  /* The longest single wait for it. */
  int64_t worst_start_ns;
  int64_t worst_end_ns;
} WplRank;

/* What the worst straggler did that a typical rank did not. */
typedef struct {
  WplId site; /* 0 if no one thing stands out */
  gboolean on_gpu;
  char *label;
  int64_t excess_ns;
} WplRankCause;

typedef struct {
  WplTrace *trace;
  GArray *ranks; /* WplRank, in order of rank */

  /* NULL unless some are far later than the rest. */
  const WplRank *straggler;
  const WplRank *typical;
  WplRankCause cause;
  int64_t saved_ns; /* if all stragglers kept up */
  int64_t span_ns;  /* of which that is a part */
} WplRanks;

/* Whether several processes have a rank, or come from different files. It reads no events. */
gboolean wpl_trace_has_ranks (const WplTrace *trace);

/* Covers the events that start in [start_ns, end_ns). Returns NULL only if `cancellable` (nullable)
 * is cancelled. */
WplRanks *wpl_ranks_new (WplTrace *trace, int64_t start_ns, int64_t end_ns,
                         GCancellable *cancellable);
void wpl_ranks_free (WplRanks *ranks);

/* "rank 3", or the process's caption if it has no rank. */
char *wpl_ranks_dup_name (const WplRanks *ranks, const WplRank *rank);

/* Sentences on the straggler and what it was doing, or on why there is none. */
char *wpl_ranks_describe (const WplRanks *ranks);

/* Row data is a copy of the WplRank. */
WplTable *wpl_ranks_build_table (const WplRanks *ranks);

/* How the clock of each was aligned. It has no rows unless the trace is a merge. */
WplTable *wpl_ranks_build_clock_table (const WplRanks *ranks);

/* `title` is nullable. */
WplReport *wpl_ranks_build_report (const WplRanks *ranks, const WplScope *scope, const char *title);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplRanks, wpl_ranks_free)
