#include <glib/gi18n.h>

#include "analysis/kernel-report.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

static int
run_kernel (int argc, char **argv)
{
  g_autofree char *launch = NULL;
  const GOptionEntry entries[] = {
      {"launch", 0, 0, G_OPTION_ARG_FILENAME, &launch,
       N_ ("Describe only the Nth launch, counted from 1"), N_ ("N")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_kernel_command, entries);
  g_auto (WplOutputOptions) output = {.default_top = 10};
  g_auto (WplScopeOptions) scope_options = {0};
  g_auto (WplScope) scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;
  gint64 number = 0;

  wpl_scope_options_add (&scope_options, parser);
  wpl_output_options_add (&output, parser);
  if (!wpl_command_parse (&wpl_kernel_command, parser, &argc, &argv, 2, 2))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error))
    return wpl_terminal_fail (error);
  if (launch != NULL && !g_ascii_string_to_signed (launch, 10, 1, G_MAXINT64, &number, NULL))
    return wpl_command_fail_usage (&wpl_kernel_command,
                                   _ ("--launch takes a number from 1 up, not “%s”."), launch);

  g_autoptr (WplTrace) trace = wpl_input_open_scoped (argv[1], &scope_options, &scope, &error);
  if (trace == NULL)
    return wpl_terminal_fail (error);

  g_autofree char *name = g_utf8_make_valid (argv[2], -1);
  g_autoptr (WplReport) report =
      number > 0 ? wpl_kernel_report_new_for_launch (trace, &scope, name, number, &error)
                 : wpl_kernel_report_new (trace, &scope, name, &error);
  return report != NULL ? wpl_output_print (report, &output) : wpl_terminal_fail (error);
}

const WplCommand wpl_kernel_command = {
    .name = "kernel",
    .arguments = N_ ("FILE NAME"),
    .purpose = N_ ("Show all that is known of one kernel"),
    .description =
        N_ ("Shows a kernel's launch shapes, their theoretical occupancy and what limits\n"
            "it, the spread of its durations, and the launches that stand out. NAME is\n"
            "the function's name without arguments, or a name from “warpline summary”."),
    .examples = N_ ("  warpline kernel run.warp stencil\n"
                    "  warpline kernel run.warp 'axpy<float>' --from 2s --json\n"
                    "  warpline kernel run.warp stencil --launch 3\n"
                    "  warpline kernel trace.json.gz gemm --table shapes --csv"),
    .run = run_kernel,
};
