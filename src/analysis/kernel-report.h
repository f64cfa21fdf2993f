/* All that a trace knows of one kernel: its launch shapes and their occupancy, the spread of its
 * durations, and the launches that stand out.
 */
#pragma once

#include "analysis/scope.h"
#include "base/report.h"

/* `name` is as in kernel-match.h. Both fail if the scope has no launch of it. */
WplReport *wpl_kernel_report_new (WplTrace *trace, const WplScope *scope, const char *name,
                                  GError **error);

/* What the inspector says of one launch, counted from 1 in order of start. */
WplReport *wpl_kernel_report_new_for_launch (WplTrace *trace, const WplScope *scope,
                                             const char *name, int64_t number, GError **error);
