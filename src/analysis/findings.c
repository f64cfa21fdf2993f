#include "analysis/findings.h"

#include <string.h>

#include "analysis/rules/rule.h"
#include "base/compare.h"

/* A fix that keeps less than this share of its saving once the others are made treats a symptom. */
#define MIN_OWN_SHARE 0.25

#define PAID_ONCE_RATIO 9
#define MIN_START_UP_SHARE 0.01

#define HOST_WORK_NS 100000

/* Python and the dispatcher take up to about this long over an operator. */
#define PYTORCH_HOST_WORK_NS 500000

/* The more specific and the easier to fix come first, and get the credit for a saving that two
 * share. */
static WplRule *const rules[] = {
    wpl_rule_straggler,     wpl_rule_managed_faults,        wpl_rule_pageable_copy,
    wpl_rule_small_copies,  wpl_rule_slow_copies,           wpl_rule_late_loading,
    wpl_rule_alloc_in_loop, wpl_rule_default_stream,        wpl_rule_needless_sync,
    wpl_rule_no_overlap,    wpl_rule_exposed_communication, wpl_rule_kernel_faults,
    wpl_rule_small_grid,    wpl_rule_low_occupancy,         wpl_rule_no_tensor_cores,
    wpl_rule_launch_bound,  wpl_rule_unfused_kernels,       wpl_rule_host_bound,
};

static gboolean
judges_kernels_alone (WplRule *rule)
{
  return rule == wpl_rule_kernel_faults || rule == wpl_rule_small_grid ||
         rule == wpl_rule_low_occupancy || rule == wpl_rule_no_tensor_cores;
}

static gboolean
is_pytorch (const WplTrace *trace)
{
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    const char *name = wpl_trace_get_string (trace, wpl_trace_get_site (trace, site)->name);

    if (strstr (name, "2at6native") || strstr (name, "at::native") ||
        g_str_has_prefix (name, "aten::") || g_str_has_prefix (name, "triton_poi_"))
      return TRUE;
  }
  return FALSE;
}

static void
choose_ops (const WplAnalysis *analysis, WplOpSet *in_extent, WplOpSet *steady)
{
  const WplModel *model = analysis->model;

  for (WplOpId op = 1; op < model->n_ops; op++) {
    if (!wpl_extent_has_op (analysis->extent, model, op))
      continue;
    wpl_op_set_add (in_extent, op);
    if (model->ops[op].start_ns > analysis->steady_start_ns &&
        model->ops[op].start_ns <= analysis->steady_end_ns)
      wpl_op_set_add (steady, op);
  }
}

/* What a longer run would gain from comes first, however short this one was. */
static int
compare_findings (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const WplFinding *a = *(WplFinding *const *) a_pointer;
  const WplFinding *b = *(WplFinding *const *) b_pointer;

  return a->is_paid_once != b->is_paid_once ? WPL_COMPARE (a->is_paid_once, b->is_paid_once)
                                            : WPL_COMPARE (b->saved_ns, a->saved_ns);
}

static int64_t
predict_saving (const WplAnalysis *analysis, WplChange *const *changes, guint n_changes)
{
  return analysis->baseline_ns -
         wpl_replay_predict (analysis->model, analysis->extent, changes, n_changes);
}

/* How much later the GPU work that had ended by `time_ns` ends in the replay. */
static int64_t
get_shift_at (const WplModel *model, const WplReplay *replay, int64_t time_ns)
{
  int64_t recorded_ns = INT64_MIN;
  int64_t replayed_ns = INT64_MIN;

  for (WplOpId op = 1; op < model->n_ops; op++) {
    if (model->ops[op].end_ns <= time_ns && wpl_model_is_work (model, op)) {
      recorded_ns = MAX (recorded_ns, model->ops[op].end_ns);
      replayed_ns = MAX (replayed_ns, model->ops[op].end_ns + replay->shifts[op]);
    }
  }
  return replayed_ns - recorded_ns;
}

static int64_t
find_step_saving (const WplAnalysis *analysis, const WplReplay *replay, int64_t saved_ns)
{
  const WplSteps *steps = analysis->steps;
  guint n_steps = steps->steps->len;
  int64_t start_ns = wpl_steps_get (steps, steps->n_warm_up)->start_ns;
  int64_t end_ns = wpl_steps_get (steps, n_steps - 1)->end_ns;
  int64_t in_steps_ns = get_shift_at (analysis->model, replay, start_ns) -
                        get_shift_at (analysis->model, replay, end_ns);

  return CLAMP (in_steps_ns, 0, saved_ns) / (n_steps - steps->n_warm_up);
}

/* Returns the saving before it is held to the finding's bound. */
static int64_t
price (const WplAnalysis *analysis, WplFinding *finding)
{
  WplReplay replay = wpl_replay_run (analysis->model, analysis->extent, &finding->change, 1);
  int64_t saved_ns = analysis->baseline_ns - replay.duration_ns;

  finding->saved_ns = MIN (saved_ns, finding->max_saved_ns);
  if (finding->saved_ns >= analysis->min_saved_ns && analysis->steps->steps->len > 0)
    finding->step_saved_ns = find_step_saving (analysis, &replay, finding->saved_ns);
  g_free (replay.shifts);
  return saved_ns;
}

static gboolean
is_paid_once (const WplAnalysis *analysis, const WplFinding *finding)
{
  const WplModel *model = analysis->model;
  int64_t balance_ns = 0;

  for (WplOpId op = 0; (op = wpl_op_set_next (finding->change->ops, model, op)) != 0;) {
    gboolean is_steady = model->ops[op].start_ns >= analysis->steady_start_ns &&
                         model->ops[op].start_ns < analysis->steady_end_ns;

    balance_ns += (is_steady ? -PAID_ONCE_RATIO : 1) * wpl_model_get_duration (model, op);
  }
  return balance_ns > 0;
}

/* Where steps follow, a cost that is paid once has to matter to the whole run, and is marked as
 * such. */
static gboolean
is_worth_telling (const WplAnalysis *analysis, WplFinding *finding)
{
  if (finding->saved_ns < analysis->min_saved_ns)
    return FALSE;
  if (finding->is_paid_once)
    return TRUE;
  finding->is_paid_once = analysis->repeats && is_paid_once (analysis, finding);
  if (!finding->is_paid_once)
    return TRUE;

  g_autofree char *evidence = finding->evidence;

  finding->evidence = g_strdup_printf (
      _ ("%s This is paid once, outside the steps, so a longer run would gain no more."), evidence);
  return (double) (finding->saved_ns - finding->set_up_ns) >=
         MIN_START_UP_SHARE * (double) analysis->baseline_ns;
}

static GPtrArray *
keep_root_causes (const WplAnalysis *analysis, GPtrArray *offered, GCancellable *cancellable)
{
  GPtrArray *kept = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_finding_free);
  g_autofree WplChange **changes = g_new (WplChange *, offered->len + 1);
  int64_t saved_so_far_ns = 0;

  while (offered->len > 0 && !g_cancellable_is_cancelled (cancellable)) {
    g_autoptr (WplFinding) finding = g_ptr_array_steal_index (offered, 0);

    if (finding->saved_ns > 0) {
      changes[kept->len] = finding->change;
      g_ptr_array_add (kept, g_steal_pointer (&finding));
      continue;
    }

    int64_t saved_ns = price (analysis, finding);

    if (!is_worth_telling (analysis, finding))
      continue;

    changes[kept->len] = finding->change;
    if (kept->len > 0)
      saved_ns = predict_saving (analysis, changes, kept->len + 1);
    if ((double) (saved_ns - saved_so_far_ns) < MIN_OWN_SHARE * (double) finding->saved_ns)
      continue;
    saved_so_far_ns = saved_ns;
    g_ptr_array_add (kept, g_steal_pointer (&finding));
  }
  g_ptr_array_sort (kept, compare_findings);
  return kept;
}

GPtrArray *
wpl_findings_find (const WplAnalysis *analysis, const WplRangeIndex *ranges,
                   GCancellable *cancellable)
{
  const WplModel *model = analysis->model;
  g_autofree WplOpSet *in_extent = wpl_op_set_new (model);
  g_autofree WplOpSet *steady = wpl_op_set_new (model);
  g_autoptr (GPtrArray) offered =
      g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_finding_free);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) kernel_pages = wpl_rule_read_kernel_pages (model->trace, cancellable);
  WplRuleContext context = {model,
                            ranges,
                            analysis->breakdown,
                            analysis->steps,
                            analysis->extent,
                            in_extent,
                            steady,
                            analysis->min_saved_ns,
                            analysis->baseline_ns - wpl_breakdown_get_busy (analysis->breakdown),
                            is_pytorch (model->trace),
                            .steady_start_ns = analysis->steady_start_ns,
                            .mean_step_ns = wpl_analysis_get_mean_step (analysis),
                            .cancellable = cancellable,
                            .kernel_pages = kernel_pages,
                            .offered = offered,
                            .texts = texts};

  context.host_work_ns = context.is_pytorch ? PYTORCH_HOST_WORK_NS : HOST_WORK_NS;
  choose_ops (analysis, in_extent, steady);
  for (size_t i = 0;
       i < G_N_ELEMENTS (rules) && model->first_work && !g_cancellable_is_cancelled (cancellable);
       i++)
    if (!analysis->is_replayed || judges_kernels_alone (rules[i]))
      rules[i](&context);
  return keep_root_causes (analysis, offered, cancellable);
}
