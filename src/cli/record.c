/* `warpline record`, and `warpline PROGRAM`, which is the same with a summary. */
#include <glib/gi18n.h>
#include <signal.h>

#include "analysis/analysis.h"
#include "analysis/summary.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/recorder.h"
#include "cli/terminal.h"
#include "session/preflight.h"
#include "session/shell.h"

#define SUMMARY_ROWS 6
#define SUMMARY_FINDINGS 3

/* A larger run would keep the user from the prompt for seconds; "warpline analyze" takes it. */
#define MAX_EVENTS_FOR_FINDINGS 10000000

/* A blank line goes before it. */
static void
print_report (const WplReport *report, guint max_rows)
{
  g_autoptr (GString) text = g_string_new (NULL);
  WplTextStyle style = wpl_terminal_get_style (stderr);

  style.max_rows = max_rows;
  wpl_report_append_text (text, report, &style);
  wpl_terminal_write (stderr, g_string_prepend_c (text, '\n'), NULL);
}

static void
print_findings (WplTrace *trace, const char *path)
{
  if (wpl_trace_get_n_events (trace) > MAX_EVENTS_FOR_FINDINGS) {
    (void) fputc ('\n', stderr);
    wpl_terminal_print_note (
        _ ("The findings of so long a run take a while. Get them with: warpline analyze %s"), path);
    return;
  }

  g_autoptr (WplModel) model = wpl_model_new (trace, NULL, NULL);

  if (!model || !model->first_work)
    return;

  g_autoptr (WplAnalysis) analysis = wpl_analysis_new (model, &(WplScope) WPL_SCOPE_ALL, NULL);
  g_autoptr (WplTable) findings = wpl_analysis_build_findings_table (analysis, TRUE);
  g_autofree char *verdict = wpl_analysis_describe_verdict (analysis);
  g_autoptr (WplReport) report = wpl_report_new (NULL);

  wpl_report_add_table (report, findings);
  if (*verdict)
    wpl_report_add_note (report, "%s", verdict);
  print_report (report, SUMMARY_FINDINGS);
}

static void
print_summary (WplTrace *trace, const char *title)
{
  g_autoptr (WplSummary) summary = wpl_summary_new (trace, &(WplFilter) WPL_FILTER_ALL, NULL);
  g_autoptr (WplReport) report = wpl_summary_build_report (summary, title);

  print_report (report, SUMMARY_ROWS);
}

/* The shortest way to type the path from here. */
static char *
quote_for_typing (const char *path)
{
  g_autofree char *here = g_get_current_dir ();
  size_t length = strlen (here);
  gboolean is_below =
      g_str_has_prefix (path, here) && path[length] == '/' && path[length + 1] != '-';

  return wpl_shell_quote (is_below ? path + length + 1 : path);
}

static void
report_ending (const WplRecorded *recorded, gboolean with_summary, gboolean quiet)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = wpl_trace_open (recorded->trace_path, &error);
  g_autofree char *path = quote_for_typing (recorded->trace_path);
  g_autofree char *count = NULL;
  int64_t n_events;

  /* A closed pipe must not take the place of the program's exit status. */
  (void) signal (SIGPIPE, SIG_IGN);
  if (recorded->term_signal && recorded->term_signal != SIGINT && recorded->term_signal != SIGPIPE)
    wpl_terminal_print_note (_ ("The program was ended by signal %d (%s)."), recorded->term_signal,
                             g_strsignal (recorded->term_signal));
  if (!trace) {
    wpl_terminal_print_error ("%s", error->message);
    return;
  }
  if (with_summary) {
    print_summary (trace, path);
    print_findings (trace, path);
    (void) fputc ('\n', stderr);
  } else {
    wpl_output_warn_of_problems (trace);
  }

  n_events = wpl_trace_get_n_events (trace);
  count = wpl_format_count (n_events);
  if (!quiet && n_events == 0)
    wpl_terminal_print_note (_ ("Saved %s, which has no events."), path);
  else if (!quiet)
    wpl_terminal_print_note (ngettext ("Saved %s event. See it with: warpline %s %s",
                                       "Saved %s events. See them with: warpline %s %s",
                                       (unsigned long) n_events),
                             count, with_summary ? "open" : "summary", path);
}

static int
run (int argc, char **argv)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  gboolean with_summary = !g_str_equal (argv[0], wpl_record_command.name);
  gboolean quiet = FALSE;
  const GOptionEntry entries[] = {
      {"summary", 's', 0, G_OPTION_ARG_NONE, &with_summary,
       N_ ("Print the summary afterwards, on stderr")},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, N_ ("Do not say where the trace is")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_record_command, entries);
  WplRecorded recorded;

  wpl_command_add_group (parser, wpl_settings_new_option_group (settings));
  g_option_context_set_strict_posix (parser, TRUE);
  if (!wpl_command_parse (&wpl_record_command, parser, &argc, &argv, 0, G_MAXINT))
    return WPL_EXIT_OWN_FAILURE;
  wpl_settings_set_command (settings, (const char *const *) argv + 1);

  recorded = wpl_record (settings);
  if (recorded.trace_path)
    report_ending (&recorded, with_summary, quiet);
  return wpl_recorded_conclude (&recorded);
}

const WplCommand wpl_record_command = {
    .name = "record",
    .arguments = N_ ("[--] PROGRAM [ARGUMENT…]"),
    .purpose = N_ ("Run a program and save its trace"),
    .description =
        N_ ("Runs a program and records its GPU work, with that of all that it starts.\n"
            "The program keeps its terminal, and Warpline exits with its status: 127 if\n"
            "it was not found, 126 if it cannot run, and 125 if Warpline itself failed.\n"
            "Without -o, the trace is named after the program and replaces nothing."),
    .examples = N_ ("  warpline record ./app --size 4096\n"
                    "  warpline record -o train.warp --delay 30s --duration 5s python train.py\n"
                    "  warpline record --deep ./app\n"
                    "  warpline record --trace gpu --capture-range step ./app\n"
                    "  warpline record --host gpu1 -C project python train.py\n"
                    "  mpirun -n 4 warpline record -o rank%q{OMPI_COMM_WORLD_RANK}.warp ./app"),
    .run = run,
};
