#include "cli/input.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "import/file-set.h"
#include "import/import.h"

WplTrace *
wpl_input_open (const char *path, GError **error)
{
  g_autofree char *name = wpl_file_set_dup_title (path);
  g_autofree char *label = g_strdup_printf (_ ("Reading %s"), name);
  g_autoptr (WplTask) task = wpl_task_new (label);

  return wpl_import_open (path, wpl_task_show_progress, task, wpl_task_get_cancellable (task),
                          error);
}

void
wpl_input_gather (int *argc, char **argv, int n_others)
{
  int n_files = *argc - 1 - n_others;

  if (n_files < 2)
    return;

  g_autofree const char **paths = g_new0 (const char *, n_files + 1);

  memcpy (paths, argv + 1, n_files * sizeof *argv);

  g_autofree char *name = wpl_file_set_join (paths);

  argv[1] = (char *) g_intern_string (name);
  memmove (argv + 2, argv + 1 + n_files, n_others * sizeof *argv);
  *argc = 2 + n_others;
  argv[*argc] = NULL;
}

gboolean
wpl_input_parse (const WplCommand *command, GOptionContext *parser, int *argc, char ***argv,
                 int n_others)
{
  if (!wpl_command_parse (command, parser, argc, argv, 1 + n_others, G_MAXINT))
    return FALSE;
  wpl_input_gather (argc, *argv, n_others);
  return TRUE;
}

char *
wpl_input_dup_title (const char *path)
{
  return g_str_equal (path, "-") ? NULL : wpl_file_set_dup_title (path);
}

void
wpl_scope_options_add (WplScopeOptions *options, GOptionContext *parser)
{
  const GOptionEntry entries[] = {
      {"from", 0, 0, G_OPTION_ARG_FILENAME, &options->from,
       N_ ("Start at this time, such as 1.5s or 200ms"), N_ ("TIME")},
      {"to", 0, 0, G_OPTION_ARG_FILENAME, &options->to, N_ ("End at this time"), N_ ("TIME")},
      {"range", 0, 0, G_OPTION_ARG_FILENAME, &options->range,
       N_ ("Only this NVTX range; NAME@3 is its third occurrence"), N_ ("NAME")},
      {NULL},
  };

  g_option_context_add_main_entries (parser, entries, GETTEXT_PACKAGE);
}

void
wpl_scope_options_clear (WplScopeOptions *options)
{
  g_clear_pointer (&options->from, g_free);
  g_clear_pointer (&options->to, g_free);
  g_clear_pointer (&options->range, g_free);
}

static gboolean
parse_time (const char *option, const char *text, int64_t *ns, GError **error)
{
  if (!text)
    return TRUE;
  if (!wpl_parse_duration (text, ns, error)) {
    g_prefix_error (error, "%s: ", option);
    return FALSE;
  }
  *ns = CLAMP (*ns, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS);
  return TRUE;
}

static void
warn_if_outside (const WplTrace *trace, const WplFilter *filter)
{
  int64_t start_ns;
  int64_t end_ns;

  wpl_trace_get_span (trace, &start_ns, &end_ns);
  if (filter->start_ns > end_ns || filter->end_ns <= start_ns) {
    g_autofree char *start = wpl_format_duration (start_ns);
    g_autofree char *end = wpl_format_duration (end_ns);

    wpl_terminal_print_warning (_ ("That time lies outside the trace, which runs from %s to %s."),
                                start, end);
  }
}

WplTrace *
wpl_input_open_scoped (const char *path, const WplScopeOptions *options, WplScope *scope,
                       GError **error)
{
  if (!parse_time ("--from", options->from, &scope->filter.start_ns, error) ||
      !parse_time ("--to", options->to, &scope->filter.end_ns, error))
    return NULL;
  if (scope->filter.start_ns >= scope->filter.end_ns) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("--to %s must be later than --from %s."),
                 options->to, options->from);
    return NULL;
  }

  g_autoptr (WplTrace) trace = wpl_input_open (path, error);
  if (!trace ||
      (options->range && !wpl_scope_narrow_to_range (scope, trace, options->range, error)))
    return NULL;
  if (!options->range)
    warn_if_outside (trace, &scope->filter);
  return g_steal_pointer (&trace);
}
