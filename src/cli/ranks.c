#include <glib/gi18n.h>

#include "analysis/ranks/ranks.h"
#include "cli/reporter.h"

static WplReport *
build (WplTrace *trace, const WplScope *scope, const char *title, gpointer data, GError **error)
{
  g_autoptr (WplRanks) ranks =
      wpl_ranks_new (trace, scope->filter.start_ns, scope->filter.end_ns, NULL);

  return wpl_ranks_build_report (ranks, scope, title);
}

static int
run_ranks (int argc, char **argv)
{
  const WplReporter reporter = {&wpl_ranks_command, .default_top = 32, .build = build};

  return wpl_reporter_run (&reporter, argc, argv);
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
