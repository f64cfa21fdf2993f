/* The answer to "why is it slow, and what do I change first?" for a run or a part of it. It never
 * changes once made, and may be made on any thread.
 */
#pragma once

#include "analysis/breakdown.h"
#include "analysis/finding.h"
#include "analysis/model/critical-path.h"
#include "analysis/steps.h"
#include "base/report.h"

typedef struct {
  WplModel *model;
  GArray *extent;          /* WplStretch */
  char *scope_description; /* NULL for the whole run */
  int64_t baseline_ns;

  /* Steady work lies between these: after start-up and warm-up, until the GPU's last work. */
  int64_t steady_start_ns;
  int64_t steady_end_ns;
  gboolean repeats;     /* a longer run would have more of it */
  gboolean is_replayed; /* counters held the run up, so only its kernels can be judged */
  int64_t min_saved_ns; /* a smaller saving is not reported */

  WplBreakdown *breakdown;
  WplCriticalPath *path;
  WplSteps *steps;
  GPtrArray *findings; /* WplFinding, largest saving first */

  /* Where one-time costs would blur the picture of repeating work, these tell the two apart.
   * Otherwise they are NULL, though a run without findings has the breakdown for its verdict. */
  WplBreakdown *steady_breakdown;
  WplCriticalPath *steady_path;
  WplCriticalPath *start_up_path;
} WplAnalysis;

/* Returns NULL only if `cancellable` (nullable) is cancelled. */
WplAnalysis *wpl_analysis_new (WplModel *model, const WplScope *scope, GCancellable *cancellable);
void wpl_analysis_free (WplAnalysis *analysis);

/* The parts of the baseline that come before steady work, and in it. */
int64_t wpl_analysis_get_start_up (const WplAnalysis *analysis);
int64_t wpl_analysis_get_steady (const WplAnalysis *analysis);

/* The mean of the steps after warm-up; 0 if there are none. */
int64_t wpl_analysis_get_mean_step (const WplAnalysis *analysis);

/* Sentences on what to do when the findings are used up, or there are none. */
char *wpl_analysis_describe_verdict (const WplAnalysis *analysis);

/* Whether there are no findings, and kernels fill nearly all of the steady work. */
gboolean wpl_analysis_is_well_fed (const WplAnalysis *analysis);

/* Row data is the WplFinding. With `brief`, people are not shown evidence and assumptions. */
WplTable *wpl_analysis_build_findings_table (const WplAnalysis *analysis, gboolean brief);

/* `title` is nullable. */
WplReport *wpl_analysis_build_report (const WplAnalysis *analysis, const char *title);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplAnalysis, wpl_analysis_free)
