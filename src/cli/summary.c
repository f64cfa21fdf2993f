#include <glib/gi18n.h>

#include "analysis/summary.h"
#include "cli/reporter.h"

static WplReport *
build (WplTrace *trace, const WplScope *scope, const char *title, gpointer data, GError **error)
{
  g_autoptr (WplSummary) summary = wpl_summary_new_for_scope (trace, scope, NULL);

  return wpl_summary_build_report (summary, title);
}

static int
run_summary (int argc, char **argv)
{
  const WplReporter reporter = {&wpl_summary_command, .default_top = 10, .build = build};

  return wpl_reporter_run (&reporter, argc, argv);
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
