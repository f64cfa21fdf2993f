/* The part of a run that a report is about: a window of time, or a named range. */
#pragma once

#include "query/filter.h"

typedef struct {
  /* For a range, from the start of its first occurrence to the end of its last. */
  WplFilter filter;
  char *range_name;    /* NULL unless it is a range */
  GArray *occurrences; /* of WplEvent, by start; NULL unless it is a range */
} WplScope;

#define WPL_SCOPE_ALL        \
  {                          \
    .filter = WPL_FILTER_ALL \
  }

/* Narrows the scope to the NVTX ranges or user annotations called `name` that start in its window.
 * "NAME@3" is only the third of them. For an unknown name, the error lists the nearest. */
gboolean wpl_scope_narrow_to_range (WplScope *scope, WplTrace *trace, const char *name,
                                    GError **error);

/* Says what the scope covers, such as "1.50 s to 2.00 s". NULL for the whole run. */
char *wpl_scope_describe (const WplScope *scope);

void wpl_scope_clear (WplScope *scope);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplScope, wpl_scope_clear)
