/* Puts an analysis into words and tables. */
#include <glib/gi18n-lib.h>

#include "analysis/analysis.h"
#include "analysis/summary.h"

WplTable *
wpl_analysis_build_findings_table (const WplAnalysis *analysis, gboolean brief)
{
  WplTableFlags detail = brief ? WPL_TABLE_DATA_ONLY : WPL_TABLE_BELOW;
  const WplTableColumn columns[] = {
      {"rule", N_ ("Rule"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"saved_ns", N_ ("Saves"), WPL_VALUE_DURATION},
      {"saved_share", N_ ("Of all"), WPL_VALUE_PERCENT},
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
  take_table (report, wpl_breakdown_build_table (analysis->breakdown));
  take_table (report, wpl_breakdown_build_blame_table (analysis->breakdown));
  take_table (report, wpl_critical_path_build_table (analysis->path));
  take_table (report, wpl_steps_build_table (analysis->steps));
  wpl_model_add_caveats (analysis->model, report);
  wpl_summary_add_problems (report, analysis->model->trace);
  return report;
}
