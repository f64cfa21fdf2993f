/* The part of a run that a report is about: a window of time, or a named range. */
#pragma once

#include <gio/gio.h>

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

/* Says which events belong to a scope. GPU work belongs to a range if a call in the range launched
 * it, whenever it ran; anything else, if it starts in one of the occurrences. */
typedef struct WplScopeWork WplScopeWork;

/* Incomplete if `cancellable` (nullable) was cancelled. */
WplScopeWork *wpl_scope_work_new (WplTrace *trace, const WplScope *scope,
                                  GCancellable *cancellable);
void wpl_scope_work_free (WplScopeWork *work);

/* Matches all GPU work that may belong. */
WplFilter wpl_scope_work_get_filter (const WplScopeWork *work);
gboolean wpl_scope_work_contains (const WplScopeWork *work, const WplEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplScopeWork, wpl_scope_work_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplScope, wpl_scope_clear)
