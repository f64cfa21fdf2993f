/* Puts an analysis into words and tables. */
#include <glib/gi18n-lib.h>

#include "analysis/analysis.h"
#include "analysis/summary.h"

/* Making a context takes at least about this long. */
#define CUDA_START_NS 50000000

WplTable *
wpl_analysis_build_findings_table (const WplAnalysis *analysis, gboolean brief)
{
  WplTableFlags detail = brief ? WPL_TABLE_DATA_ONLY : WPL_TABLE_BELOW;
  int64_t step_ns = wpl_analysis_get_mean_step (analysis);
  const WplTableColumn columns[] = {
      {"rule", N_ ("Rule"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"saved_ns", N_ ("Saves"), WPL_VALUE_DURATION},
      {"saved_share", N_ ("Of all"), WPL_VALUE_PERCENT},
      {"step_saved_ns", N_ ("Per step"), WPL_VALUE_DURATION, WPL_TABLE_DATA_ONLY},
      {"step_share", N_ ("Of a step"), WPL_VALUE_PERCENT, step_ns > 0 ? 0 : WPL_TABLE_DATA_ONLY},
      {"title", N_ ("Change"), WPL_VALUE_TEXT},
      {"evidence", N_ ("Evidence"), WPL_VALUE_TEXT, detail},
      {"advice", N_ ("Advice"), WPL_VALUE_TEXT, WPL_TABLE_BELOW},
      {"assumption", N_ ("Assumes"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"assumes", N_ ("Assumes"), WPL_VALUE_TEXT, detail | WPL_TABLE_DISPLAY_ONLY},
      {"count", N_ ("Count"), WPL_VALUE_COUNT, WPL_TABLE_DATA_ONLY},
      {"example_start_ns", N_ ("Example's start"), WPL_VALUE_TIME, WPL_TABLE_DATA_ONLY},
      {"example_end_ns", N_ ("Example's end"), WPL_VALUE_TIME, WPL_TABLE_DATA_ONLY},
  };
  WplTable *table = wpl_table_new ("findings", _ ("What to change first (savings are estimates)"),
                                   columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < analysis->findings->len; i++) {
    WplFinding *finding = g_ptr_array_index (analysis->findings, i);
    g_autofree char *assumes = g_strdup_printf (_ ("Assumption: %s"), finding->assumption);
    int64_t start_ns;
    int64_t end_ns;

    wpl_model_get_trace_span (analysis->model, finding->example, &start_ns, &end_ns);
    WPL_TABLE_ADD_ROW (
        table, wpl_value_text (finding->rule), wpl_value_duration (finding->saved_ns),
        wpl_value_percent ((double) finding->saved_ns / (double) analysis->baseline_ns),
        step_ns > 0 ? wpl_value_duration (finding->step_saved_ns) : wpl_value_none (),
        step_ns > 0 ? wpl_value_percent ((double) finding->step_saved_ns / (double) step_ns)
                    : wpl_value_none (),
        wpl_value_text (finding->title), wpl_value_text (finding->evidence),
        wpl_value_text (finding->advice), wpl_value_text (finding->assumption),
        wpl_value_text (assumes), wpl_value_count (finding->count), wpl_value_time (start_ns),
        wpl_value_time (end_ns));
    wpl_table_set_row_data (table, i, finding, NULL);
  }
  return table;
}

static void
add_facts (WplReport *report, const WplAnalysis *analysis)
{
  const WplSteps *steps = analysis->steps;
  int64_t start_up_ns = wpl_analysis_get_start_up (analysis);
  g_autofree char *description = wpl_steps_describe (steps);

  if (analysis->scope_description)
    wpl_report_add_fact (report, NULL, _ ("Part"), wpl_value_text (analysis->scope_description));
  wpl_report_add_fact (report, "baseline_ns", _ ("Took"),
                       wpl_value_duration (analysis->baseline_ns));
  if (!analysis->scope_description)
    wpl_summary_add_lead_in (report, analysis->model->trace);
  wpl_report_add_fact (report, "start_up_ns", start_up_ns > 0 ? _ ("Start-up and warm-up") : NULL,
                       wpl_value_duration (start_up_ns));
  wpl_report_add_fact (report, "steady_ns", start_up_ns > 0 ? _ ("Steady work") : NULL,
                       wpl_value_duration (wpl_analysis_get_steady (analysis)));
  wpl_report_add_fact (report, "gpu_count", NULL, wpl_value_count (analysis->breakdown->n_gpus));
  wpl_report_add_fact (report, "step_count", NULL, wpl_value_count (steps->steps->len));
  wpl_report_add_fact (report, "warm_up_step_count", NULL, wpl_value_count (steps->n_warm_up));
  wpl_report_add_fact (report, "typical_step_ns", NULL,
                       description
                           ? wpl_value_duration (wpl_steps_get_duration (steps, steps->typical))
                           : wpl_value_none ());
  if (description)
    wpl_report_add_fact (report, NULL, _ ("Steps"), wpl_value_text (description));
}

static void
take_table (WplReport *report, WplTable *table)
{
  wpl_report_add_table (report, table);
  wpl_table_unref (table);
}

static void
take_renamed_table (WplReport *report, WplTable *table, const char *key, const char *title)
{
  wpl_table_rename (table, key, title);
  take_table (report, table);
}

static void
add_time_tables (WplReport *report, const WplAnalysis *analysis)
{
  WplTable *of_whole[] = {wpl_breakdown_build_table (analysis->breakdown),
                          wpl_breakdown_build_blame_table (analysis->breakdown),
                          wpl_critical_path_build_table (analysis->path)};

  for (size_t i = 0; i < G_N_ELEMENTS (of_whole); i++) {
    (analysis->steady_path ? wpl_report_add_hidden_table : wpl_report_add_table) (report,
                                                                                  of_whole[i]);
    wpl_table_unref (of_whole[i]);
  }
  if (!analysis->steady_path)
    return;

  take_renamed_table (
      report, wpl_breakdown_build_table (analysis->steady_breakdown), "steady_breakdown",
      analysis->breakdown->n_gpus > 1 ? _ ("Steady work: where the time went, on average per GPU")
                                      : _ ("Steady work: where the GPU's time went"));
  take_renamed_table (report, wpl_breakdown_build_blame_table (analysis->steady_breakdown),
                      "steady_idle", _ ("Steady work: what the GPU was idle for"));
  take_renamed_table (report, wpl_critical_path_build_table (analysis->steady_path),
                      "steady_critical_path", _ ("Steady work: critical path"));
  take_renamed_table (report, wpl_critical_path_build_table (analysis->start_up_path),
                      "start_up_critical_path", _ ("Start-up and warm-up: critical path"));
  if (wpl_extent_get_overlap (analysis->extent, INT64_MIN, analysis->model->start_ns + 1) > 0 &&
      wpl_analysis_get_start_up (analysis) >= CUDA_START_NS)
    wpl_report_add_note (report, "%s",
                         _ ("Whichever call first needs the GPU also pays for starting CUDA."));
}

WplReport *
wpl_analysis_build_report (const WplAnalysis *analysis, const char *title)
{
  WplReport *report = wpl_report_new (title);
  g_autofree char *verdict = wpl_analysis_describe_verdict (analysis);

  add_facts (report, analysis);
  take_table (report, wpl_analysis_build_findings_table (analysis, FALSE));
  wpl_report_add_fact (report, "verdict", NULL, wpl_value_text (verdict));
  if (*verdict)
    wpl_report_add_note (report, "%s", verdict);
  add_time_tables (report, analysis);
  take_table (report, wpl_steps_build_table (analysis->steps));
  wpl_model_add_caveats (analysis->model, report);
  wpl_summary_add_problems (report, analysis->model->trace);
  return report;
}
