/* Runs a command that prints one report on a part of a trace, with the options that all such
 * commands share. summary.c is a short example.
 */
#pragma once

#include "analysis/scope.h"
#include "base/report.h"
#include "cli/command.h"

typedef struct {
  const WplCommand *command;
  guint default_top; /* the rows of each table in text, or 0 for all */

  /* `title` is nullable. */
  WplReport *(*build) (WplTrace *trace, const WplScope *scope, const char *title, gpointer data,
                       GError **error);

  /* The rest is for a command with options of its own. `prepare` checks them before any long work.
   * It may take arguments off the end by lowering `argc`; those that it leaves are files. */
  const GOptionEntry *entries;
  gboolean (*prepare) (int *argc, char **argv, gpointer data, GError **error);
  gpointer data;
} WplReporter;

/* Returns the exit status. */
int wpl_reporter_run (const WplReporter *reporter, int argc, char **argv);
