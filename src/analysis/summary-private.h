/* What summary.c tallies, and summary-tables.c and summary-report.c present. */
#pragma once

#include "analysis/summary.h"
#include "query/stats.h"

struct WplSummary {
  WplTrace *trace;
  WplFilter filter; /* without its arrays */
  char *scope_text; /* NULL for the whole run */

  /* By site id. */
  WplTally *tallies;
  int64_t *faults;
  const int64_t *path_ns; /* nullable */
  gboolean shows_path;

  /* For a range only, by device id, with all devices at 0. */
  WplGpuTime *launched_times;
};

WplGpuTime wpl_summary_get_gpu_time (const WplSummary *summary, WplId device);

/* Leaves out ranges that never ended, as the tables do. */
WplTally wpl_summary_tally_kinds (const WplSummary *summary, WplKinds kinds);
gboolean wpl_summary_counts_site (const WplSummary *summary, WplId site, WplKinds kinds);
