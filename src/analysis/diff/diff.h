/* What changed between two runs. docs/comparing.md describes the matching, the noise and the gate.
 * It never changes once made, and may be made on any thread.
 */
#pragma once

#include "analysis/scope.h"
#include "base/report.h"

typedef enum {
  WPL_DIFF_BEFORE,
  WPL_DIFF_AFTER,
  WPL_N_DIFF_SIDES
} WplDiffSide;

typedef enum {
  WPL_DIFF_KERNEL,
  WPL_DIFF_COPY, /* or memset */
  WPL_DIFF_RANGE,
  WPL_DIFF_CALL,
  /* Of a whole run: */
  WPL_DIFF_STEP,
  WPL_DIFF_ALL_KERNELS,
  WPL_DIFF_ALL_COPIES,
  WPL_DIFF_GPU_SPAN,
  WPL_DIFF_RUN,
  WPL_N_DIFF_KINDS
} WplDiffKind;

typedef enum {
  WPL_VERDICT_SLOWER,
  WPL_VERDICT_FASTER,
  WPL_VERDICT_NEW,
  WPL_VERDICT_GONE,
  WPL_VERDICT_UNCLEAR, /* the times differ, but in too few of the events to be trusted */
  WPL_VERDICT_NOISE,
  WPL_N_VERDICTS
} WplVerdict;

typedef struct {
  WplDiffKind kind;
  char *name;
  char *label;
  int64_t count[WPL_N_DIFF_SIDES];
  int64_t time_ns[WPL_N_DIFF_SIDES]; /* the total; for a step, the typical one */
  WplId site[WPL_N_DIFF_SIDES];      /* one of its sites, or 0 */

  WplVerdict verdict;
  double noise;      /* as a share; NAN if it cannot be told */
  double sure_ratio; /* after to before, as far as the total and most of the events agree */
  double each_ratio; /* the same for one event */
} WplDiffItem;

typedef struct {
  WplTrace *trace;
  const WplScope *scope;
} WplDiffRun;

typedef struct {
  WplTrace *traces[WPL_N_DIFF_SIDES];
  char *scope_descriptions[WPL_N_DIFF_SIDES]; /* NULL for a whole run */
  GPtrArray *items;                           /* WplDiffItem: real changes first, largest first */
  GPtrArray *totals;                          /* WplDiffItem, in the order of their kinds */
  gboolean skipped_steps;                     /* a run was too large to look for them */
} WplDiff;

/* Returns NULL only if `cancellable` (nullable) is cancelled. */
WplDiff *wpl_diff_new (WplDiffRun before, WplDiffRun after, GCancellable *cancellable);
void wpl_diff_free (WplDiff *diff);

/* NULL if neither run has it. */
const WplDiffItem *wpl_diff_get_total (const WplDiff *diff, WplDiffKind kind);

/* Returns the items and totals that are really slower by more than the share `limit`, and that
 * matter to the run. They are lent. */
GPtrArray *wpl_diff_list_regressions (const WplDiff *diff, double limit);

/* Why a gate cannot judge these runs, or NULL. */
const char *wpl_diff_explain_no_basis (const WplDiff *diff);

/* In diff-report.c: */

const char *wpl_verdict_get_label (WplVerdict verdict);

/* A sentence or two on the outcome. */
char *wpl_diff_describe (const WplDiff *diff);

/* Row data is the WplDiffItem. */
WplTable *wpl_diff_build_changes_table (const WplDiff *diff);

/* Adds, as problems, what makes the comparison less than fair. */
void wpl_diff_add_caveats (const WplDiff *diff, WplReport *report);

/* `limit` is the gate's, or NAN without one. */
WplReport *wpl_diff_build_report (const WplDiff *diff, const char *const *titles, double limit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplDiff, wpl_diff_free)
