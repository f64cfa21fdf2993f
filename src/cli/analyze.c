#include <glib/gi18n.h>

#include "analysis/analysis.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

static int
run_analyze (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_analyze_command, NULL);
  g_auto (WplOutputOptions) output = {.default_top = 8};
  g_auto (WplScopeOptions) scope_options = {0};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;

  wpl_scope_options_add (&scope_options, parser);
  wpl_output_options_add (&output, parser);
  if (!wpl_input_parse (&wpl_analyze_command, parser, &argc, &argv, 0))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error))
    return wpl_terminal_fail (error);

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (argv[1], &scope_options, &scope, &error);
  g_autoptr (WplModel) model = trace ? wpl_model_new (trace, NULL, &error) : NULL;
  if (!model)
    return wpl_terminal_fail (error);

  g_autofree char *title = wpl_input_dup_title (argv[1]);
  g_autoptr (WplAnalysis) analysis = wpl_analysis_new (model, &scope, NULL);
  g_autoptr (WplReport) report = wpl_analysis_build_report (analysis, title);
  return wpl_output_print (report, &output);
}

const WplCommand wpl_analyze_command = {
    .name = "analyze",
    .arguments = N_ ("FILE…"),
    .purpose = N_ ("Say what to change first, and what it would save"),
    .description =
        N_ ("Rebuilds what waited for what in the run, and ranks the changes that would\n"
            "shorten it by their estimated saving. Also shows why the GPU was idle, the\n"
            "critical path, and the steps that were slower than the rest."),
    .examples = N_ ("  warpline analyze run.warp\n"
                    "  warpline analyze trace.json.gz --range ProfilerStep#5\n"
                    "  warpline analyze run.warp --from 10s --json"),
    .run = run_analyze,
};
