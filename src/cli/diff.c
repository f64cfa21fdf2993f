#include "analysis/diff/diff.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

static gboolean
parse_limit (const char *text, double *limit, GError **error)
{
  if (!wpl_parse_percent (text, limit, error)) {
    g_prefix_error (error, "--fail-above: ");
    return FALSE;
  }
  if (*limit < 0)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 _ ("--fail-above takes a percentage of 0 or more, such as 5%%."));
  return *limit >= 0;
}

static WplTrace *
open_run (const char *path, const WplScopeOptions *options, WplScope *scope, GError **error)
{
  WplTrace *trace = wpl_input_open_scoped (path, options, scope, error);

  /* An error about a range would not say which of the two files lacks it. */
  if (!trace && options->range && !strstr ((*error)->message, path))
    g_prefix_error (error, "%s: ", path);
  return trace;
}

static int
print_diff (const WplDiff *diff, char **paths, double limit, const WplOutputOptions *output)
{
  const char *no_basis = wpl_diff_explain_no_basis (diff);

  /* A run that crashed before its first kernel must not pass as a fast one. */
  if (!isnan (limit) && no_basis) {
    wpl_terminal_print_error (_ ("--fail-above has nothing to judge. %s"), no_basis);
    return WPL_STATUS_BAD_INPUT;
  }

  g_autoptr (WplReport) report = wpl_diff_build_report (diff, (const char *const *) paths, limit);
  WplValue passed = wpl_report_find_fact (report, "passed");
  int status = wpl_output_print (report, output);

  return status == WPL_STATUS_OK && passed.type == WPL_VALUE_BOOLEAN && !passed.integer
             ? WPL_STATUS_CHECK_FAILED
             : status;
}

static int
run_diff (int argc, char **argv)
{
  g_autofree char *fail_above = NULL;
  g_autofree char *after_range = NULL;
  const GOptionEntry entries[] = {
      {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &fail_above,
       N_ ("Exit with 1 if AFTER is clearly slower by more than this"), N_ ("PERCENT")},
      {"after-range", 0, 0, G_OPTION_ARG_FILENAME, &after_range,
       N_ ("In AFTER, take this range instead of --range"), N_ ("NAME")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_diff_command, entries);
  g_auto (WplOutputOptions) output = {.default_top = 12};
  g_auto (WplScopeOptions) options = {0};
  g_auto (WplScope) before_scope = WPL_SCOPE_ALL;
  g_auto (WplScope) after_scope = WPL_SCOPE_ALL;
  g_autoptr (GError) error = NULL;
  double limit = NAN;

  wpl_scope_options_add (&options, parser);
  wpl_output_options_add (&output, parser);
  if (!wpl_command_parse (&wpl_diff_command, parser, &argc, &argv, 2, 2))
    return WPL_STATUS_BAD_INPUT;
  if (!wpl_output_options_check (&output, &error) ||
      (fail_above && !parse_limit (fail_above, &limit, &error)))
    return wpl_terminal_fail (error);

  WplScopeOptions after_options = {options.from, options.to,
                                   after_range ? after_range : options.range};
  g_autoptr (WplTrace) before = open_run (argv[1], &options, &before_scope, &error);
  g_autoptr (WplTrace) after =
      before ? open_run (argv[2], &after_options, &after_scope, &error) : NULL;

  if (!after)
    return wpl_terminal_fail (error);

  g_autoptr (WplDiff) diff =
      wpl_diff_new ((WplDiffRun){before, &before_scope}, (WplDiffRun){after, &after_scope}, NULL);

  return print_diff (diff, argv + 1, limit, &output);
}

const WplCommand wpl_diff_command = {
    .name = "diff",
    .arguments = N_ ("BEFORE AFTER"),
    .purpose = N_ ("Say what changed between two runs"),
    .description =
        N_ ("Matches kernels, copies, ranges and calls by name, and ranks what changed.\n"
            "The spread of each one's launches tells a real change from noise, so two\n"
            "runs of the same program pass --fail-above."),
    .examples = N_ ("  warpline diff old.warp new.warp\n"
                    "  warpline diff main.warp branch.warp --fail-above 5%\n"
                    "  warpline diff run.warp run.warp --range step@2 --after-range step@9"),
    .run = run_diff,
};
