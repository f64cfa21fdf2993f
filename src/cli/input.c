#include "cli/input.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "import/import.h"

WplTrace *
wpl_input_open (const char *path, GError **error)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *label = g_strdup_printf (_ ("Reading %s"), name);
  g_autoptr (WplTask) task = wpl_task_new (label);

  return wpl_import_open (path, wpl_task_show_progress, task, wpl_task_get_cancellable (task),
                          error);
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
