/* Finds a run's repeating iteration, from its ranges or else from the order of its kernels, and
 * tells warm-up and slow steps from the usual ones.
 */
#pragma once

#include "analysis/model/extent.h"
#include "base/table.h"

/* It lasts until its GPU work has ended, and does not start before the step before it ends. */
typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} WplStep;

typedef struct {
  WplTrace *trace;
  WplId process;
  GArray *steps; /* WplStep; empty if nothing repeats */
  WplId marker;  /* the site of the range or kernel that starts each */
  guint n_warm_up;
  guint typical;   /* the index of the median step after warm-up */
  int64_t slow_ns; /* a step that takes longer is slow */
} WplSteps;

WplSteps *wpl_steps_new (const WplModel *model, const GArray *extent, GCancellable *cancellable);
void wpl_steps_free (WplSteps *steps);

static inline const WplStep *
wpl_steps_get (const WplSteps *steps, guint index)
{
  return &g_array_index (steps->steps, WplStep, index);
}

static inline int64_t
wpl_steps_get_duration (const WplSteps *steps, guint index)
{
  return wpl_steps_get (steps, index)->end_ns - wpl_steps_get (steps, index)->start_ns;
}

/* One sentence on how many there are and how they were found; NULL if there are none. */
char *wpl_steps_describe (const WplSteps *steps);

/* The slowest of the warm-up and slow steps, with what differed from the typical one. Row data is
 * the step's index. */
WplTable *wpl_steps_build_table (const WplSteps *steps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSteps, wpl_steps_free)
