#include <glib/gi18n.h>

#include "analysis/analysis.h"
#include "cli/reporter.h"

static WplReport *
build (WplTrace *trace, const WplScope *scope, const char *title, gpointer data, GError **error)
{
  g_autoptr (WplModel) model = wpl_model_new (trace, NULL, error);
  g_autoptr (WplAnalysis) analysis = model ? wpl_analysis_new (model, scope, NULL) : NULL;

  return model ? wpl_analysis_build_report (analysis, title) : NULL;
}

static int
run_analyze (int argc, char **argv)
{
  const WplReporter reporter = {&wpl_analyze_command, .default_top = 8, .build = build};

  return wpl_reporter_run (&reporter, argc, argv);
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
