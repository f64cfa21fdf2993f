/* How a command prints its report. */
#pragma once

#include "base/report.h"
#include "store/trace.h"

/* --json, --csv, --html, --table, --top and --wide. Start from all zeros. */
typedef struct {
  gboolean json;
  gboolean csv;
  gboolean html;
  char *table;
  char *top;
  gboolean wide;
  guint default_top; /* set by the command: the rows of each table in text, or 0 for all */
} WplOutputOptions;

void wpl_output_options_add (WplOutputOptions *options, GOptionContext *parser);
void wpl_output_options_clear (WplOutputOptions *options);

/* Finds options that contradict each other. Call it before any long work. */
gboolean wpl_output_options_check (const WplOutputOptions *options, GError **error);

/* Prints the report on stdout, or an error on stderr, and returns the exit status. */
int wpl_output_print (const WplReport *report, const WplOutputOptions *options);

/* For output that has no place for them: warns on stderr of what the trace lost or repaired. */
void wpl_output_warn_of_problems (const WplTrace *trace);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplOutputOptions, wpl_output_options_clear)
