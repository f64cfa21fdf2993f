/* What a command reads: a trace in any format, and the part of it that the user asked for. */
#pragma once

#include "analysis/scope.h"
#include "cli/command.h"

/* Opens any file that Warpline reads, showing progress on a terminal. */
WplTrace *wpl_input_open (const char *path, GError **error);

/* Makes one argument of the files from argv[1] on, up to the last `n_others` arguments, which move
 * up behind it. */
void wpl_input_gather (int *argc, char **argv, int n_others);

/* wpl_command_parse() for "FILE…" and `n_others` more arguments, then wpl_input_gather(). */
gboolean wpl_input_parse (const WplCommand *command, GOptionContext *parser, int *argc,
                          char ***argv, int n_others);

/* A report's title for what `path` names; NULL for the standard input. */
char *wpl_input_dup_title (const char *path);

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
