#include <glib/gi18n.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "import/import.h"

static gboolean
convert (char **paths, const char *output, gboolean force, GError **error)
{
  g_autoptr (WplTask) task = wpl_task_new (paths[1] ? _ ("Merging") : _ ("Converting"));

  return wpl_import_convert ((const char *const *) paths, output, force ? WPL_IMPORT_OVERWRITE : 0,
                             wpl_task_show_progress, task, wpl_task_get_cancellable (task), error);
}

static int
run_import (int argc, char **argv)
{
  g_autofree char *output = NULL;
  gboolean force = FALSE;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("Write the trace to this file"),
       N_ ("FILE")},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &force, N_ ("Replace the output if it exists")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_import_command, entries);
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = NULL;
  g_autofree char *n_events = NULL;

  if (!wpl_command_parse (&wpl_import_command, parser, &argc, &argv, 1, G_MAXINT))
    return WPL_STATUS_BAD_INPUT;
  if (!output || !*output || g_str_equal (output, "-"))
    return wpl_command_fail_usage (&wpl_import_command,
                                   _ ("Name the file to write, as in “-o run.warp”."));
  if (!convert (argv + 1, output, force, &error) || !(trace = wpl_trace_open (output, &error)))
    return wpl_terminal_fail (error);

  wpl_output_warn_of_problems (trace);
  n_events = wpl_format_count (wpl_trace_get_n_events (trace));
  if (isatty (STDERR_FILENO))
    wpl_terminal_print_note (ngettext ("Wrote %s event to %s.", "Wrote %s events to %s.",
                                       wpl_trace_get_n_events (trace)),
                             n_events, output);
  return WPL_STATUS_OK;
}

const WplCommand wpl_import_command = {
    .name = "import",
    .arguments = N_ ("FILE… -o OUT.warp"),
    .purpose = N_ ("Convert another tool's trace, or merge several"),
    .description =
        N_ ("Writes a Warpline trace. Several files are merged into one timeline: their\n"
            "processes stay apart, and are aligned by the time of day. Other commands\n"
            "read foreign files directly, so converting is needed only to keep or share\n"
            "the result."),
    .examples = N_ ("  warpline import report.nsys-rep -o run.warp\n"
                    "  warpline import rank*.json.gz -o all.warp\n"
                    "  ssh gpu cat app.nvprof | warpline import - -o app.warp"),
    .run = run_import,
};
