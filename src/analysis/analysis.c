#include <string.h>

#include "analysis/findings.h"
#include "query/cursor.h"

/* A finding must save this share of the steady work and, unless that repeats and so would go on in
 * a longer run, this share of the whole. */
#define MIN_SHARE_OF_STEADY 0.03
#define MIN_SHARE_OF_RUN 0.01
#define MIN_SAVED_NS 50000

/* With more of the run than this before and after repeating work, that is reported by itself. */
#define MAX_ONE_TIME_SHARE 0.1

/* The end of the last range that the program itself calls warm-up, if GPU work follows it. */
static int64_t
find_declared_warm_up (const WplAnalysis *analysis)
{
  WplTrace *trace = analysis->model->trace;
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  g_autofree uint8_t *sites = g_malloc0 (n_sites);
  int64_t end_ns = INT64_MIN;
  WplEvent range;

  for (WplId site = 1; site < n_sites; site++) {
    if (wpl_trace_get_site (trace, site)->kind == WPL_KIND_RANGE) {
      g_autofree char *name = g_ascii_strdown (wpl_trace_get_site_name (trace, site), -1);

      sites[site] = strstr (name, "warmup") || strstr (name, "warm-up") ||
                    strstr (name, "warm_up") || strstr (name, "warm up");
    }
  }

  WplFilter filter = {INT64_MIN, INT64_MAX, .kinds = WPL_KINDS (WPL_KIND_RANGE), .sites = sites,
                      .n_sites = n_sites};
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);

  while (wpl_cursor_next (cursor, &range))
    if (wpl_extent_get_overlap (analysis->extent, range.end_ns, analysis->model->work_end_ns) > 0)
      end_ns = MAX (end_ns, range.end_ns);
  return end_ns;
}

/* Copies that follow both the last step and the last kernel fetch the result, once. */
static int64_t
find_end_of_repeating_work (const WplAnalysis *analysis)
{
  const WplModel *model = analysis->model;
  int64_t end_ns = wpl_steps_get (analysis->steps, analysis->steps->steps->len - 1)->end_ns;

  for (WplOpId op = 1; op < model->n_ops; op++)
    if (model->ops[op].end_ns > end_ns && wpl_model_get_site (model, op)->kind == WPL_KIND_KERNEL)
      end_ns = model->ops[op].end_ns;
  return MIN (end_ns, model->work_end_ns);
}

static void
find_steady_work (WplAnalysis *analysis)
{
  const WplModel *model = analysis->model;
  const WplSteps *steps = analysis->steps;
  WplOpId first = model->first_work;

  if (!first)
    return;
  while (first < model->n_ops && wpl_model_get_site (model, first)->kind != WPL_KIND_KERNEL)
    first++;
  first = first < model->n_ops ? first : model->first_work;

  /* From the return of the first launch, whose own time goes to loading the kernel. */
  const WplOp *launch = &model->ops[model->ops[first].launch ? model->ops[first].launch : first];

  int64_t declared_ns = find_declared_warm_up (analysis);

  analysis->steady_start_ns =
      MAX (MIN (launch->end_ns, model->ops[first].start_ns) - 1, declared_ns);
  analysis->steady_end_ns =
      steps->steps->len > 0 ? find_end_of_repeating_work (analysis) : model->work_end_ns;
  if (steps->n_warm_up > 0 ||
      (steps->steps->len > 0 &&
       wpl_trace_get_site (model->trace, steps->marker)->kind == WPL_KIND_RANGE))
    analysis->steady_start_ns =
        MAX (analysis->steady_start_ns, wpl_steps_get (steps, steps->n_warm_up)->start_ns);
  analysis->repeats = steps->steps->len > 0 || declared_ns != INT64_MIN;
}

/* Good for adding up times, but not for a replay: the ends keep their old anchors. */
static GArray *
clip_extent (const WplAnalysis *analysis, int64_t start_ns, int64_t end_ns)
{
  GArray *extent = g_array_new (FALSE, FALSE, sizeof (WplStretch));

  for (guint i = 0; i < analysis->extent->len; i++) {
    WplStretch stretch = g_array_index (analysis->extent, WplStretch, i);

    stretch.start.time_ns = MAX (stretch.start.time_ns, start_ns);
    stretch.end.time_ns = MIN (stretch.end.time_ns, end_ns);
    if (stretch.start.time_ns < stretch.end.time_ns)
      g_array_append_val (extent, stretch);
  }
  return extent;
}

static void
look_at_steady_work (WplAnalysis *analysis, const WplRangeIndex *ranges)
{
  g_autoptr (GArray) start_up = clip_extent (analysis, INT64_MIN, analysis->steady_start_ns);
  g_autoptr (GArray) steady =
      clip_extent (analysis, analysis->steady_start_ns, analysis->steady_end_ns);
  gboolean is_blurred = analysis->repeats && steady->len > 0 &&
                        (double) wpl_analysis_get_steady (analysis) <
                            (1 - MAX_ONE_TIME_SHARE) * (double) analysis->baseline_ns;

  if (is_blurred || analysis->findings->len == 0)
    analysis->steady_breakdown = wpl_breakdown_new (analysis->model, steady, ranges);
  if (is_blurred) {
    analysis->steady_path = wpl_critical_path_new (analysis->model, steady, NULL);
    analysis->start_up_path = wpl_critical_path_new (analysis->model, start_up, NULL);
  }
}

int64_t
wpl_analysis_get_mean_step (const WplAnalysis *analysis)
{
  const WplSteps *steps = analysis->steps;
  guint n_steps = steps->steps->len;

  if (n_steps == 0)
    return 0;
  return wpl_extent_get_overlap (analysis->extent,
                                 wpl_steps_get (steps, steps->n_warm_up)->start_ns,
                                 wpl_steps_get (steps, n_steps - 1)->end_ns) /
         (n_steps - steps->n_warm_up);
}

int64_t
wpl_analysis_get_start_up (const WplAnalysis *analysis)
{
  return wpl_extent_get_overlap (analysis->extent, INT64_MIN, analysis->steady_start_ns);
}

int64_t
wpl_analysis_get_steady (const WplAnalysis *analysis)
{
  return wpl_extent_get_overlap (analysis->extent, analysis->steady_start_ns,
                                 analysis->steady_end_ns);
}

static gboolean
has_replayed_kernels (const WplTrace *trace)
{
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++)
    if (g_str_has_prefix (wpl_trace_get_problem (trace, i).kind, "replayed-"))
      return TRUE;
  return FALSE;
}

WplAnalysis *
wpl_analysis_new (WplModel *model, const WplScope *scope, GCancellable *cancellable)
{
  g_autoptr (WplAnalysis) analysis = g_new0 (WplAnalysis, 1);
  g_autoptr (WplRangeIndex) ranges = wpl_range_index_new (model, cancellable);

  analysis->model = wpl_model_ref (model);
  analysis->extent = wpl_extent_new (model, scope);
  analysis->scope_description = wpl_scope_describe (scope);
  analysis->baseline_ns = wpl_extent_get_duration (analysis->extent);
  analysis->breakdown = wpl_breakdown_new (model, analysis->extent, ranges);
  analysis->path = wpl_critical_path_new (model, analysis->extent, NULL);
  analysis->steps = wpl_steps_new (model, analysis->extent, cancellable);
  find_steady_work (analysis);

  double of_steady_ns = MIN_SHARE_OF_STEADY * (double) wpl_analysis_get_steady (analysis);
  double of_run_ns = analysis->repeats ? 0 : MIN_SHARE_OF_RUN * (double) analysis->baseline_ns;

  analysis->is_replayed = has_replayed_kernels (model->trace);
  if (analysis->is_replayed)
    of_steady_ns = of_run_ns =
        MIN_SHARE_OF_STEADY * (double) analysis->breakdown->spent_ns[WPL_SPENT_COMPUTE];
  analysis->min_saved_ns = MAX ((int64_t) MAX (of_steady_ns, of_run_ns), MIN_SAVED_NS);
  analysis->findings = wpl_findings_find (analysis, ranges, cancellable);
  look_at_steady_work (analysis, ranges);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&analysis);
}

void
wpl_analysis_free (WplAnalysis *analysis)
{
  g_ptr_array_unref (analysis->findings);
  wpl_steps_free (analysis->steps);
  wpl_critical_path_free (analysis->path);
  g_clear_pointer (&analysis->start_up_path, wpl_critical_path_free);
  g_clear_pointer (&analysis->steady_path, wpl_critical_path_free);
  g_clear_pointer (&analysis->steady_breakdown, wpl_breakdown_free);
  wpl_breakdown_free (analysis->breakdown);
  g_free (analysis->scope_description);
  g_array_unref (analysis->extent);
  wpl_model_unref (analysis->model);
  g_free (analysis);
}
