#include <glib/gi18n.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "import/import.h"
#include "query/cursor.h"

static gboolean
convert (char **paths, const char *output, WplImportFlags flags, GError **error)
{
  g_autoptr (WplTask) task = wpl_task_new (paths[1] ? _ ("Merging") : _ ("Converting"));

  return wpl_import_convert ((const char *const *) paths, output, flags, wpl_task_show_progress,
                             task, wpl_task_get_cancellable (task), error);
}

static gboolean
is_in_range (const WplEvent *event, gpointer work)
{
  return wpl_scope_work_contains (work, event);
}

static gboolean
is_empty (WplTrace *trace, const WplSlice *slice)
{
  WplFilter filter = {slice->start_ns, slice->end_ns};
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  WplEvent event;

  return !wpl_cursor_next (cursor, &event);
}

static gboolean
cut (const char *path, const WplScopeOptions *options, const char *output, WplImportFlags flags,
     GError **error)
{
  g_auto (WplScope) scope = WPL_SCOPE_ALL;

  if (!wpl_import_check_output ((const char *[]){path, NULL}, output, flags, error))
    return FALSE;

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (path, options, &scope, error);
  if (!trace)
    return FALSE;

  g_autoptr (WplTask) task = wpl_task_new (_ ("Cutting"));
  g_autoptr (WplScopeWork) work =
      wpl_scope_work_new (trace, &scope, wpl_task_get_cancellable (task));
  WplFilter filter = wpl_scope_work_get_filter (work);
  g_autofree char *part = wpl_scope_describe (&scope);
  /* Translators: a part of a run, as in "1.50 s to 2.00 s". */
  g_autofree char *note = g_strdup_printf (_ ("Slice: %s"), part);
  WplSlice slice = {filter.start_ns, filter.end_ns, scope.occurrences ? is_in_range : NULL, work,
                    note};

  if (is_empty (trace, &slice)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("No event starts in that time, so nothing was written. Choose a longer one."));
    return FALSE;
  }
  return wpl_import_slice (trace, path, &slice, output, flags, wpl_task_show_progress, task,
                           wpl_task_get_cancellable (task), error);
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
  g_auto (WplScopeOptions) part = {0};

  wpl_scope_options_add (&part, parser);
  if (!wpl_command_parse (&wpl_import_command, parser, &argc, &argv, 1, G_MAXINT))
    return WPL_STATUS_BAD_INPUT;
  if (!output || !*output || g_str_equal (output, "-"))
    return wpl_command_fail_usage (&wpl_import_command,
                                   _ ("Name the file to write, as in “-o run.warp”."));

  WplImportFlags flags = force ? WPL_IMPORT_OVERWRITE : 0;
  gboolean is_slice = part.from || part.to || part.range;

  if (is_slice)
    wpl_input_gather (&argc, argv, 0);
  if (!(is_slice ? cut (argv[1], &part, output, flags, &error)
                 : convert (argv + 1, output, flags, &error)) ||
      !(trace = wpl_trace_open (output, &error)))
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
    .purpose = N_ ("Convert another tool's trace, merge several, or cut a slice"),
    .description =
        N_ ("Writes a Warpline trace. Several files, or a folder, are merged into one\n"
            "timeline, with their clocks aligned. --from, --to and --range keep only a\n"
            "part, small enough for a bug report. Other commands read foreign files and\n"
            "folders directly, so converting is needed only to keep or share the result."),
    .examples = N_ ("  warpline import report.nsys-rep -o run.warp\n"
                    "  warpline import rank*.json.gz -o all.warp\n"
                    "  warpline import run.warp --from 1.5s --to 1.6s -o slice.warp\n"
                    "  ssh gpu cat app.nvprof | warpline import - -o app.warp"),
    .run = run_import,
};
