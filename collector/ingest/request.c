/* Tells the program's processes what to measure, in a file: a list of launches may be too long for
 * a variable. */
#include "collector/ingest/client.h"

#include "metrics/catalogue.h"
#include "metrics/formula.h"

#define DEFAULT_PC_PERIOD_LOG2 8
#define DEFAULT_PM_INTERVAL_NS 200000

static GString *
make_plan (const WplRun *run)
{
  GString *plan = g_string_new (NULL);

  if (run->options.pm_sampling)
    wpl_activity_append_plan (plan);
  else if (run->metrics)
    wpl_formula_append_needs (plan, WPL_DURATION_COUNTER);
  for (guint i = 0; run->metrics && i < run->metrics->len; i++) {
    const WplMetricChoice *choice = run->metrics->pdata[i];

    if (choice->formula)
      wpl_formula_append_needs (plan, choice->formula);
  }
  return plan;
}

static void
append_text (GString *file, const char *text)
{
  g_string_append (file, text ? text : "");
  g_string_append_c (file, '\0');
}

gboolean
wpl_request_write (WplRun *run, const char *path, GError **error)
{
  WplIngestOptions *options = &run->options;

  if (options->metrics && !(run->metrics = wpl_catalogue_choose (options->metrics, error)))
    return FALSE;
  if (options->pm_interval_ns == 0)
    options->pm_interval_ns = DEFAULT_PM_INTERVAL_NS;

  const WplWireRequest numbers = {
      .launch_skip = options->launch_skip,
      .launch_count = options->launch_count,
      .start_ns = run->start_ns,
      .end_ns = run->end_ns,
      .pm_interval_ns = options->pm_interval_ns,
      .pc_period_log2 = options->pc_period_log2 ? options->pc_period_log2 : DEFAULT_PC_PERIOD_LOG2,
      .after_profiler_start = options->capture == WPL_CAPTURE_PROFILER_API,
  };
  g_autoptr (GString) file = g_string_new_len ((const char *) &numbers, sizeof numbers);
  g_autoptr (GString) plan = make_plan (run);

  append_text (file, plan->str);
  append_text (file, options->kernels);
  append_text (file, options->launches);
  return g_file_set_contents_full (path, file->str, (gssize) file->len, G_FILE_SET_CONTENTS_NONE,
                                   0600, error);
}
