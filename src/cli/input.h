/* What a command reads: a trace in any format, and the part of it that the user asked for. */
#pragma once

#include "analysis/scope.h"

/* Opens any file that Warpline reads, showing progress on a terminal. */
WplTrace *wpl_input_open (const char *path, GError **error);

/* --from, --to and --range. Start from all zeros. */
typedef struct {
  char *from;
  char *to;
  char *range;
} WplScopeOptions;

void wpl_scope_options_add (WplScopeOptions *options, GOptionContext *parser);
void wpl_scope_options_clear (WplScopeOptions *options);

/* Opens the trace, and narrows `scope`, which starts as WPL_SCOPE_ALL. A mistyped time is reported
 * before a long conversion, not after it. */
WplTrace *wpl_input_open_scoped (const char *path, const WplScopeOptions *options, WplScope *scope,
                                 GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplScopeOptions, wpl_scope_options_clear)
