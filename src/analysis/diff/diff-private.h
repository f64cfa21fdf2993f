/* What diff-match.c measures, and diff.c judges. */
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/diff/series.h"

/* Events of one kind and name in both runs. */
typedef struct {
  WplDiffItem item; /* first, so that a pair is freed as an item */
  WplSeries series[WPL_N_DIFF_SIDES];
  WplNoiseFloor floor;
  double least_noise; /* as in WplShift; set by the judge */
} WplDiffPair;

void wpl_diff_item_free (gpointer item);

/* Returns a WplDiffPair for each kernel, copy, range and call of either run. */
GPtrArray *wpl_diff_match (const WplDiffRun runs[WPL_N_DIFF_SIDES], GCancellable *cancellable);

/* NULL unless both runs repeat in the same way. */
WplDiffPair *wpl_diff_match_steps (const WplDiffRun runs[WPL_N_DIFF_SIDES], gboolean *too_large,
                                   GCancellable *cancellable);
