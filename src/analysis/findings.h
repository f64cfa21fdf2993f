/* Runs the rules, prices their fixes with the model, and keeps the root causes. */
#pragma once

#include "analysis/analysis.h"

/* Needs all of the analysis but its findings. Returns WplFinding, largest saving first. */
GPtrArray *wpl_findings_find (const WplAnalysis *analysis, const WplRangeIndex *ranges,
                              GCancellable *cancellable);
