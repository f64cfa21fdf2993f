/* The stretches of a run that an analysis is about: all of it, a window, or each occurrence of a
 * range. It also says which operations belong there: work belongs where it was launched.
 */
#pragma once

#include "analysis/model/model.h"
#include "analysis/scope.h"

/* A moment, tied to the operation that it moves with in a replay. */
typedef struct {
  int64_t time_ns;
  WplOpId op; /* 0 for the start of the run, and `n_ops` for its end */
} WplAnchor;

typedef struct {
  WplAnchor start;
  WplAnchor end;
} WplStretch;

/* Returns WplStretch, in order and not overlapping. */
GArray *wpl_extent_new (const WplModel *model, const WplScope *scope);

int64_t wpl_extent_get_duration (const GArray *extent);

/* The time that [start_ns, end_ns) has in common with the extent. */
int64_t wpl_extent_get_overlap (const GArray *extent, int64_t start_ns, int64_t end_ns);

gboolean wpl_extent_has_op (const GArray *extent, const WplModel *model, WplOpId op);
