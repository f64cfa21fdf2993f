#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "export/export.h"
#include "import/import.h"
#include "render/labels.h"
#include "store/journal.h"

typedef struct {
  char *format;
  char *output;
  char *table;
  gboolean force;
} Flags;

static void
clear_flags (Flags *flags)
{
  g_free (flags->format);
  g_free (flags->output);
  g_free (flags->table);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flags, clear_flags)

/* Returns what is wrong with the flags, or NULL. */
static const char *
find_mistake (const Flags *flags, WplExportFormat format)
{
  if (flags->table && format != WPL_EXPORT_CSV)
    return _ ("--table is for CSV. The other formats hold every table.");
  if (g_str_equal (flags->output, "-") && format == WPL_EXPORT_PERFETTO && isatty (STDOUT_FILENO))
    return _ ("That format is binary, and would garble the terminal. Give -o a file.");
  return NULL;
}

static gboolean
export_file (const char *path, const Flags *flags, const WplScopeOptions *scope_options,
             WplExportFormat format, GError **error)
{
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  const char *source = wpl_import_reads (path, flags->output) ? flags->output : path;

  /* Tried first, so that a name that is taken is reported before a long conversion. A pipe is
   * opened only once, since closing it would end its reader. */
  if (g_file_test (flags->output, G_FILE_TEST_IS_REGULAR)) {
    if (!wpl_journal_check_no_writer (flags->output, error))
      return FALSE;

    g_autoptr (WplOutputFile) probe =
        wpl_output_file_new (flags->output, source, flags->force, error);
    if (!probe)
      return FALSE;
  }

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (path, scope_options, &scope, error);
  if (!trace)
    return FALSE;

  /* The task outlives the file, so that Ctrl-C leaves nothing behind. */
  g_autofree char *label = g_strdup_printf (_ ("Writing %s"), flags->output);
  g_autoptr (WplTask) task = wpl_task_new (label);
  g_autoptr (WplOutputFile) output =
      wpl_output_file_new (flags->output, source, flags->force, error);
  g_autofree char *title = wpl_input_dup_title (path);
  WplExportOptions options = {
      .format = format,
      .filter = scope.filter,
      .table = flags->table,
      .gzip = g_str_has_suffix (flags->output, ".gz"),
      .title = title,
      .scope = &scope,
      .progress = g_str_equal (flags->output, "-") ? NULL : wpl_task_show_progress,
      .progress_data = task,
      .cancellable = wpl_task_get_cancellable (task),
  };
  if (!output || !wpl_export (trace, output, &options, error))
    return FALSE;

  g_clear_pointer (&task, wpl_task_free);
  wpl_output_warn_of_problems (trace);
  return TRUE;
}

static int
run_export (int argc, char **argv)
{
  g_auto (Flags) flags = {0};
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &flags.output,
       N_ ("Where to write; “-” is the standard output"), N_ ("OUT")},
      {"format", 0, 0, G_OPTION_ARG_FILENAME, &flags.format,
       N_ ("html, perfetto, chrome, sqlite or csv; by default from OUT"), N_ ("FORMAT")},
      {"table", 0, 0, G_OPTION_ARG_FILENAME, &flags.table,
       N_ ("For CSV: this SQL table, instead of all events"), N_ ("NAME")},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &flags.force, N_ ("Replace OUT if it exists")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_export_command, entries);
  g_auto (WplScopeOptions) scope_options = {0};
  g_autoptr (GError) error = NULL;
  WplExportFormat format;

  wpl_scope_options_add (&scope_options, parser);
  if (!wpl_input_parse (&wpl_export_command, parser, &argc, &argv, 0))
    return WPL_STATUS_BAD_INPUT;
  if (!flags.output || !*flags.output)
    return wpl_command_fail_usage (&wpl_export_command,
                                   _ ("Say where to write, as in “-o run.pftrace”."));
  if (flags.format && !wpl_export_format_parse (flags.format, &format, &error))
    return wpl_terminal_fail (error);
  if (!flags.format && !wpl_export_format_guess (flags.output, &format))
    return wpl_command_fail_usage (&wpl_export_command,
                                   _ ("The name “%s” does not tell the format. Add --format."),
                                   flags.output);

  const char *mistake = find_mistake (&flags, format);
  if (mistake)
    return wpl_command_fail_usage (&wpl_export_command, "%s", mistake);

  if (format == WPL_EXPORT_HTML)
    wpl_labels_use_bundled_fonts ();

  /* Past a limit on file size, fail and tidy up as on a full disk. */
  (void) signal (SIGXFSZ, SIG_IGN);
  if (!export_file (argv[1], &flags, &scope_options, format, &error))
    return wpl_terminal_fail (error);
  return WPL_STATUS_OK;
}

const WplCommand wpl_export_command = {
    .name = "export",
    .arguments = N_ ("FILE… -o OUT"),
    .purpose = N_ ("Write a web page, or a file for Perfetto, SQLite or a spreadsheet"),
    .description =
        N_ ("Writes a report to share, or the trace in another tool's format:\n"
            "  html      .html     one offline page: findings, charts, tables and kernels\n"
            "  perfetto  .pftrace  for ui.perfetto.dev\n"
            "  chrome    .json     for chrome://tracing, and tools made for PyTorch traces\n"
            "  sqlite    .sqlite   the tables of “warpline sql”, as an ordinary database\n"
            "  csv       .csv      one of those tables\n"
            "A name that ends in .gz is compressed."),
    .examples = N_ ("  warpline export run.warp -o report.html\n"
                    "  warpline export run.warp -o run.pftrace\n"
                    "  warpline export run.nvvp --format chrome -o run.json.gz\n"
                    "  warpline export run.warp --table kernel --from 2s --to 3s -o kernels.csv"),
    .run = run_export,
};
