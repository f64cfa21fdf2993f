/* All that a trace knows of one kernel: its page, its launch shapes and their occupancy, the spread
 * of its durations, and the launches that stand out.
 */
#pragma once

#include "analysis/kernel/page.h"
#include "analysis/scope.h"
#include "analysis/spread.h"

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

/* The report on all launches in parts, for a medium that draws the charts. */
typedef struct {
  WplKernelPage *page;
  WplSpread *spread;
  WplReport *verdict; /* with the kernel's name, its faults and its hottest lines */
  WplReport *durations;
  WplReport *launches; /* outliers and shapes */
} WplKernelParts;

WplKernelParts *wpl_kernel_parts_new (WplTrace *trace, const WplScope *scope, const char *name,
                                      GError **error);
void wpl_kernel_parts_free (WplKernelParts *parts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplKernelParts, wpl_kernel_parts_free)
