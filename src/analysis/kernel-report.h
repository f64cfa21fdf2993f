/* All that a trace knows of one kernel: its page, its launch shapes and their occupancy, the spread
 * of its durations, and the launches that stand out.
 */
#pragma once

#include "analysis/kernel/profile.h"
#include "analysis/scope.h"
#include "base/report.h"

typedef struct {
  const char *name;           /* as in kernel-match.h */
  int64_t launch;             /* counted from 1 in order of start, or 0 for all */
  const char *const *sources; /* as in WplKernelQuery */
} WplKernelRequest;

/* Both fail if the scope has no such launch. `baseline` is nullable. */
WplKernelProfile *wpl_kernel_request_find_profile (WplTrace *trace, const WplScope *scope,
                                                   const WplKernelRequest *request, GError **error);
WplReport *wpl_kernel_report_new (WplTrace *trace, const WplScope *scope,
                                  const WplKernelRequest *request, WplKernelProfile *baseline,
                                  GError **error);
