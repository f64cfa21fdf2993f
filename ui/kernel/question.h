/* What the kernel page asks of a worker, and the answer. */
#pragma once

#include "analysis/kernel/page.h"

typedef struct {
  WplId site;      /* any of the kernel's, or 0 for the kernel that matters most */
  WplEvent launch; /* its site is 0 for none */
  WplId measured;  /* as in WplKernelQuery, like the next */
  GStrv sources;

  /* The baseline is this profile, or else the kernel of the same name in this run, or none. */
  WplKernelProfile *baseline;
  WplTrace *baseline_run;
  WplId baseline_site; /* a kernel of the trace itself, to become `baseline` */
} WplKernelQuestion;

typedef struct {
  WplKernelPage *page; /* NULL if the trace has no kernel */
  WplTable *metrics;
  GArray *kernels;  /* of WplSiteGroup, the costliest first */
  GArray *measured; /* of WplId, as from wpl_kernel_profile_list_sites() */
  char *problem;    /* a source file or the baseline was left out for this reason; nullable */
} WplKernelAnswer;

WplKernelQuestion *wpl_kernel_question_copy (const WplKernelQuestion *question);
void wpl_kernel_question_drop_baseline (WplKernelQuestion *question);
void wpl_kernel_question_free (WplKernelQuestion *question);

/* The work of a WplJobType. */
gpointer wpl_kernel_question_answer (WplTrace *trace, gpointer question, GCancellable *cancellable);
void wpl_kernel_answer_free (WplKernelAnswer *answer);
