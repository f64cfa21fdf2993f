#include "cli/reporter.h"

#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

int
wpl_reporter_run (const WplReporter *reporter, int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (reporter->command, reporter->entries);
  g_auto (WplOutputOptions) output = {.default_top = reporter->default_top};
  g_auto (WplScopeOptions) scope_options = {0};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;

  wpl_scope_options_add (&scope_options, parser);
  wpl_output_options_add (&output, parser);
  if (!wpl_command_parse (reporter->command, parser, &argc, &argv, 1, G_MAXINT))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error) ||
      (reporter->prepare && !reporter->prepare (&argc, argv, reporter->data, &error)))
    return wpl_terminal_fail (error);
  wpl_input_gather (&argc, argv, 0);

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (argv[1], &scope_options, &scope, &error);
  if (!trace)
    return wpl_terminal_fail (error);

  g_autofree char *title = wpl_input_dup_title (argv[1]);
  g_autoptr (WplReport) report = reporter->build (trace, &scope, title, reporter->data, &error);
  return report ? wpl_output_print (report, &output) : wpl_terminal_fail (error);
}
