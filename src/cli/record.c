/* `warpline record`, and `warpline PROGRAM`, which is the same with a summary. */
#include <glib/gi18n.h>
#include <signal.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/recorder.h"
#include "cli/terminal.h"
#include "session/preflight.h"
#include "session/shell.h"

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
report (const WplRecorded *recorded, gboolean with_summary, gboolean quiet)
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
    (void) fputc ('\n', stderr);
    wpl_output_print_summary (stderr, trace, path);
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
  gboolean help = FALSE;
  const GOptionEntry entries[] = {
      {"summary", 's', 0, G_OPTION_ARG_NONE, &with_summary,
       N_ ("Print the summary afterwards, on stderr")},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, N_ ("Do not say where the trace is")},
      {"help", 'h', 0, G_OPTION_ARG_NONE, &help, N_ ("Show this help")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_record_command, entries);
  WplRecorded recorded;

  g_option_context_add_group (parser, wpl_settings_new_option_group (settings));
  /* GLib's own --help would leave that group out. */
  g_option_context_set_help_enabled (parser, FALSE);
  g_option_context_set_strict_posix (parser, TRUE);
  if (!wpl_command_parse (&wpl_record_command, parser, &argc, &argv, 0, G_MAXINT))
    return WPL_EXIT_OWN_FAILURE;
  if (help) {
    g_autofree char *text = g_option_context_get_help (parser, FALSE, NULL);

    g_print ("%s", text);
    return WPL_STATUS_OK;
  }
  wpl_settings_set_command (settings, (const char *const *) argv + 1);

  recorded = wpl_record (settings);
  if (recorded.trace_path)
    report (&recorded, with_summary, quiet);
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
