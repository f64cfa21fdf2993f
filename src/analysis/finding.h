/* One thing to change, with its evidence and what the change would save. */
#pragma once

#include "analysis/model/replay.h"

typedef struct {
  const char *rule; /* a stable id, such as "pageable-copy" */
  char *title;
  char *evidence;
  char *advice;
  char *assumption;      /* what the estimate takes for granted */
  int64_t saved_ns;      /* a rule sets it only for a saving that the model cannot show */
  int64_t step_saved_ns; /* in the mean step after warm-up; 0 without steps */

  WplChange *change;    /* the fix, as the model sees it */
  int64_t max_saved_ns; /* a bound that the change alone does not keep to */
  int64_t set_up_ns;    /* what the fix costs once, which only repeated savings make up for */

  /* The operations at fault. */
  int64_t count;
  int64_t cost_ns;
  int64_t *site_cost_ns; /* by site; above 0 for those to highlight */
  WplOpId example;       /* the costliest, or one like it in the steady work */
  int64_t example_cost_ns;
  gboolean is_paid_once; /* they lie outside the work that repeats */
} WplFinding;

WplFinding *wpl_finding_new (const char *rule, const WplModel *model,
                             void (*edit) (const WplChange *, const WplModel *, WplOpId,
                                           WplEdit *));
void wpl_finding_free (WplFinding *finding);

/* Counts the operation as evidence, and makes it part of the change. */
void wpl_finding_blame (WplFinding *finding, const WplModel *model, WplOpId op, int64_t cost_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplFinding, wpl_finding_free)
