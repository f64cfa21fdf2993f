/* `warpline fetch`: the rest of a trace that is on another machine. */
#include <glib/gi18n.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "session/run.h"
#include "session/shell.h"
#include "store/trace.h"

static void
on_notice (WplRun *run, const char *text, gpointer user_data)
{
  wpl_terminal_print_note ("%s", text);
}

static int
report (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = wpl_trace_open (path, &error);
  g_autofree char *quoted = wpl_shell_quote (path);
  g_autofree char *count = NULL;

  if (!trace)
    return wpl_terminal_fail (error);
  count = wpl_format_count (wpl_trace_get_n_events (trace));
  wpl_terminal_print_note (ngettext ("%s is whole, with %s event.", "%s is whole, with %s events.",
                                     (unsigned long) wpl_trace_get_n_events (trace)),
                           quoted, count);
  return WPL_STATUS_OK;
}

static int
run (int argc, char **argv)
{
  g_autofree char *host = NULL;
  g_autofree char *output = NULL;
  gboolean overwrite = FALSE;
  const GOptionEntry entries[] = {
      {"host", 0, 0, G_OPTION_ARG_FILENAME, &host,
       N_ ("FILE is a trace on HOST, reached with your ssh"), N_ ("HOST")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("With --host, save the copy here"),
       N_ ("FILE")},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &overwrite, N_ ("Replace that file if it exists")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_fetch_command, entries);
  g_autoptr (GError) error = NULL;
  g_autoptr (WplRun) fetch = NULL;

  if (!wpl_command_parse (&wpl_fetch_command, parser, &argc, &argv, 1, 1))
    return WPL_STATUS_BAD_INPUT;
  if (output && !host)
    return wpl_command_fail_usage (&wpl_fetch_command, "%s",
                                   _ ("Without --host, FILE is completed in place: leave out -o."));
  if (!output)
    output = host ? g_path_get_basename (argv[1]) : g_strdup (argv[1]);

  fetch = wpl_run_fetch (output, host, argv[1], overwrite, 0, &error);
  if (!fetch)
    return wpl_terminal_fail (error);
  g_signal_connect (fetch, "notice", G_CALLBACK (on_notice), NULL);
  while (wpl_run_get_state (fetch) != WPL_RUN_FINISHED)
    g_main_context_iteration (NULL, TRUE);
  return wpl_run_get_error (fetch) ? wpl_terminal_fail (wpl_run_get_error (fetch))
                                   : report (output);
}

const WplCommand wpl_fetch_command = {
    .name = "fetch",
    .arguments = N_ ("FILE"),
    .purpose = N_ ("Get the rest of a trace from the host that recorded it"),
    .description =
        N_ ("When the link drops during “warpline record --host”, the recording goes on\n"
            "there. This completes the local trace, and waits for a recording that has\n"
            "not ended. Ctrl+C keeps what has come, and leaves the program running."),
    .examples = N_ ("  warpline fetch train.warp\n"
                    "  warpline fetch --host gpu1 project/run.warp -o run.warp"),
    .run = run,
};
