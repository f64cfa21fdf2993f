#include <glib/gi18n.h>

#include "analysis/ranks/ranks.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

static int
run_ranks (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_ranks_command, NULL);
  g_auto (WplOutputOptions) output = {.default_top = 32};
  g_auto (WplScopeOptions) scope_options = {0};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;

  wpl_scope_options_add (&scope_options, parser);
  wpl_output_options_add (&output, parser);
  if (!wpl_input_parse (&wpl_ranks_command, parser, &argc, &argv, 0))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error))
    return wpl_terminal_fail (error);

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (argv[1], &scope_options, &scope, &error);
  if (!trace)
    return wpl_terminal_fail (error);

  g_autofree char *title = wpl_input_dup_title (argv[1]);
  g_autoptr (WplRanks) ranks =
      wpl_ranks_new (trace, scope.filter.start_ns, scope.filter.end_ns, NULL);
  g_autoptr (WplReport) report = wpl_ranks_build_report (ranks, &scope, title);
  return wpl_output_print (report, &output);
}

const WplCommand wpl_ranks_command = {
    .name = "ranks",
    .arguments = N_ ("FILE…"),
    .purpose = N_ ("Compare a job's ranks, and find the one that the others wait for"),
    .description =
        N_ ("Shows for each rank its compute, its communication, the part of that with no\n"
            "kernel beside it, its waiting for other ranks, and how long it kept them\n"
            "idle. Names the straggler, and says how the clocks were aligned. Give one\n"
            "file for each rank, or their folder."),
    .examples = N_ ("  warpline ranks run.*.warp\n"
                    "  warpline ranks traces/ --from 10s\n"
                    "  warpline ranks all.warp --table clocks --csv"),
    .run = run_ranks,
};
