#include <glib/gi18n.h>

#include "analysis/summary.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

static int
run_summary (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_summary_command, NULL);
  g_auto (WplOutputOptions) output = {.default_top = 10};
  g_auto (WplScopeOptions) scope_options = {0};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;

  wpl_scope_options_add (&scope_options, parser);
  wpl_output_options_add (&output, parser);
  if (!wpl_input_parse (&wpl_summary_command, parser, &argc, &argv, 0))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error))
    return wpl_terminal_fail (error);

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (argv[1], &scope_options, &scope, &error);
  if (!trace)
    return wpl_terminal_fail (error);

  g_autofree char *title = wpl_input_dup_title (argv[1]);
  g_autoptr (WplSummary) summary = wpl_summary_new_for_scope (trace, &scope, NULL);
  g_autoptr (WplReport) report = wpl_summary_build_report (summary, title);
  return wpl_output_print (report, &output);
}

const WplCommand wpl_summary_command = {
    .name = "summary",
    .arguments = N_ ("FILE…"),
    .purpose = N_ ("Show where the time went"),
    .description =
        N_ ("Shows how busy the GPU was, the kernels, copies, API calls and ranges that\n"
            "took the most time, and any problems with the recording. FILE may be in any\n"
            "format that Warpline reads."),
    .examples = N_ ("  warpline summary run.warp\n"
                    "  warpline summary trace.json.gz --range forward\n"
                    "  warpline summary run.warp --from 1.5s --to 2s --json\n"
                    "  warpline summary report.sqlite --table kernels --csv > kernels.csv"),
    .run = run_summary,
};
