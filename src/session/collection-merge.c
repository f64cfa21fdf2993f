/* Gives the results of a rerun to the launches of the timeline that they stand for. */
#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "session/collection-private.h"

/* Kinds of problem that a rerun passes on to the trace. */
static const char *const passed_kinds[] = {
    "counters-failed",        "counters-missing", "counters-no-code",
    "counters-not-permitted", "counters-skipped",
};

typedef enum {
  OUTCOME_ABSENT,
  OUTCOME_RESHAPED,
  OUTCOME_UNSAMPLED,
  OUTCOME_FAILED,
  OUTCOME_PENDING, /* it needs more passes */
  OUTCOME_MEASURED,
} Outcome;

typedef struct {
  WplCollectionPlan *plan;
  WplTrace *rerun;
  WplMeasurementWriter *writer;
  WplMeasurementCopier *copier;
  GHashTable *earlier; /* "PROCESS CORRELATION" → the trace's WplMeasuredLaunch */
  GHashTable *waiting; /* "RANK ORDINAL NAME" → a queue of the plan's launches */
  Outcome *outcomes;   /* of the plan's launches */
} Merge;

void
wpl_collection_plan_report (WplCollectionPlan *plan, const char *kind, WplSeverity severity,
                            char *message)
{
  const WplProblem problem = {kind, message, severity, .count = 1};

  g_array_append_val (plan->problems, problem);
  if (!plan->first_failure)
    plan->first_failure = g_strdup (message);
}

static char *
make_run_key (WplTrace *trace, const WplMeasuredLaunch *launch)
{
  return g_strdup_printf ("%d %" G_GINT64_FORMAT " %s",
                          wpl_trace_get_process (trace, launch->process)->rank, launch->ordinal,
                          launch->kernel);
}

static char *
make_trace_key (const WplMeasuredLaunch *launch)
{
  return g_strdup_printf ("%u %" G_GUINT64_FORMAT, launch->process, launch->correlation);
}

static GHashTable *
index_plan (const WplCollectionPlan *plan)
{
  GHashTable *waiting =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_queue_free);

  for (guint i = 0; i < plan->launches->len; i++) {
    WplMeasuredLaunch *launch = &g_array_index (plan->launches, WplMeasuredLaunch, i);
    g_autofree char *key = make_run_key (plan->trace, launch);

    if (!wpl_collection_plan_is_due (plan, launch))
      continue;
    if (!g_hash_table_contains (waiting, key))
      g_hash_table_insert (waiting, g_strdup (key), g_queue_new ());
    g_queue_push_tail (g_hash_table_lookup (waiting, key), launch);
  }
  return waiting;
}

gboolean
wpl_collection_plan_is_met (const WplCollectionPlan *plan, WplTrace *rerun, const GArray *launches)
{
  guint n_due = plan->pass == 0 ? plan->launches->len : g_hash_table_size (plan->pending);

  if (launches->len < n_due)
    return FALSE;

  /* Every process measures the whole list, so the rerun has launches that nobody waits for. */
  g_autoptr (GHashTable) waiting = index_plan (plan);
  for (guint i = 0; i < launches->len; i++) {
    const WplMeasuredLaunch *launch = &g_array_index (launches, WplMeasuredLaunch, i);

    if (launch->site == 0 ||
        (plan->step == WPL_STEP_SAMPLES ? launch->total_samples : launch->duration_ns) <= 0)
      continue;

    g_autofree char *key = make_run_key (rerun, launch);
    GQueue *candidates = g_hash_table_lookup (waiting, key);
    n_due -= candidates && g_queue_pop_head (candidates);
  }
  return n_due == 0;
}

/* The registers tell of a program that was built again. */
static gboolean
have_same_shape (const WplSite *a, const WplSite *b)
{
  return memcmp (a->grid, b->grid, sizeof a->grid) == 0 &&
         memcmp (a->block, b->block, sizeof a->block) == 0 && a->registers == b->registers &&
         a->dynamic_shared_bytes == b->dynamic_shared_bytes;
}

static void
store (Merge *merge, WplMeasuredLaunch *chosen, const WplMeasuredLaunch *measured)
{
  g_autofree char *key = make_trace_key (chosen);
  const WplMeasuredLaunch *earlier = g_hash_table_lookup (merge->earlier, key);
  WplMeasuredLaunch row = earlier ? *earlier : *chosen;

  if (merge->plan->step == WPL_STEP_COUNTERS) {
    row.duration_ns = measured->duration_ns;
    row.n_passes = measured->n_passes;
  } else if (merge->plan->step == WPL_STEP_COUNTS) {
    /* The duration is that of the patched kernel. */
    wpl_measurement_writer_remove_counts (merge->writer, row.id);
  } else {
    row.duration_ns = earlier ? row.duration_ns : measured->duration_ns;
    row.total_samples = measured->total_samples;
    row.dropped_samples = measured->dropped_samples;
    row.sampling_period_cycles = measured->sampling_period_cycles;
    wpl_measurement_writer_remove_samples (merge->writer, row.id);
  }
  if (earlier)
    wpl_measurement_writer_update_launch (merge->writer, &row);
  else
    row.id = wpl_measurement_writer_add_launch (merge->writer, &row);
  wpl_measurement_copier_copy_results (merge->copier, measured->id, row.id);
  chosen->id = row.id;
}

static Outcome
judge (Merge *merge, const WplMeasuredLaunch *chosen, const WplMeasuredLaunch *measured)
{
  const WplCollectionPlan *plan = merge->plan;

  if (measured->site == 0 || (plan->step != WPL_STEP_SAMPLES && measured->duration_ns == 0))
    return OUTCOME_FAILED;
  if (!have_same_shape (wpl_trace_get_site (plan->trace, chosen->site),
                        wpl_trace_get_site (merge->rerun, measured->site)))
    return OUTCOME_RESHAPED;
  if (plan->step == WPL_STEP_SAMPLES && measured->total_samples == 0)
    return OUTCOME_UNSAMPLED;
  if (plan->settings->replay == WPL_REPLAY_APPLICATION &&
      plan->pass + 1 < MIN (measured->n_passes, WPL_MAX_PASSES))
    return OUTCOME_PENDING;
  return OUTCOME_MEASURED;
}

/* Processes without ranks cannot be told apart, so any launch of the same shape will do. */
static void
place (Merge *merge, const WplMeasuredLaunch *measured)
{
  g_autofree char *key = make_run_key (merge->rerun, measured);
  GQueue *candidates = g_hash_table_lookup (merge->waiting, key);

  for (GList *link = candidates ? candidates->head : NULL; link; link = link->next) {
    WplMeasuredLaunch *chosen = link->data;
    Outcome *outcome = &merge->outcomes[chosen - (WplMeasuredLaunch *) merge->plan->launches->data];

    *outcome = judge (merge, chosen, measured);
    if (*outcome == OUTCOME_MEASURED)
      store (merge, chosen, measured);
    if (*outcome == OUTCOME_PENDING)
      merge->plan->n_passes =
          (int) CLAMP (measured->n_passes, merge->plan->n_passes, WPL_MAX_PASSES);
    if (*outcome >= OUTCOME_PENDING) {
      g_queue_delete_link (candidates, link);
      return;
    }
  }
}

/* Returns whether one of them explains why launches were not measured. */
static gboolean
pass_on_problems (Merge *merge)
{
  gboolean explained = FALSE;

  for (uint32_t i = 0; i < wpl_trace_get_n_problems (merge->rerun); i++) {
    WplProblem problem = wpl_trace_get_problem (merge->rerun, i);
    const char *kind = NULL;

    for (size_t j = 0; j < G_N_ELEMENTS (passed_kinds); j++)
      if (g_str_equal (problem.kind, passed_kinds[j]))
        kind = passed_kinds[j];
    if (g_str_equal (problem.kind, "dropped-records") || strstr (problem.kind, "cupti"))
      kind = "counters-failed";
    if (!kind)
      continue;
    wpl_collection_plan_report (merge->plan, kind, MIN (problem.severity, WPL_SEVERITY_WARNING),
                                wpl_text_make_safe (problem.message));
    explained |=
        g_str_equal (kind, "counters-failed") || g_str_equal (kind, "counters-not-permitted");
  }
  return explained;
}

static char *
explain_outcome (Merge *merge, Outcome outcome, const char *name)
{
  const char *status = wpl_trace_get_meta (merge->rerun, WPL_META_EXIT_STATUS);

  if (outcome == OUTCOME_UNSAMPLED)
    return g_strdup_printf (_ ("%s ended before a PC sample was taken. Choose a smaller "
                               "--pc-period, or give it more work."),
                            name);
  if (outcome == OUTCOME_RESHAPED)
    return g_strdup_printf (
        _ ("The rerun launched %s with another grid, block or number of registers than the "
           "recording did, so those results are left out. Record again if the program has changed, "
           "and fix its random seeds."),
        name);
  if (status &&
      g_strcmp0 (status, wpl_trace_get_meta (merge->plan->trace, WPL_META_EXIT_STATUS)) != 0)
    return g_strdup_printf (_ ("The rerun ended with status %s before %s was measured."), status,
                            name);
  return g_strdup_printf (
      _ ("The rerun did not launch %s as often as the recording did, so it was not measured. Make "
         "every run alike: fix the random seeds, and keep caches, checkpoints and input the same."),
      name);
}

static void
report_outcome (Merge *merge, Outcome outcome)
{
  WplCollectionPlan *plan = merge->plan;
  g_autofree char *name = NULL;
  guint count = 0;

  for (guint i = 0; i < plan->launches->len; i++)
    if (merge->outcomes[i] == outcome &&
        wpl_collection_plan_is_due (plan, &g_array_index (plan->launches, WplMeasuredLaunch, i)) &&
        count++ == 0)
      name = wpl_text_make_safe (wpl_trace_get_site_short_name (
          plan->trace, g_array_index (plan->launches, WplMeasuredLaunch, i).site));
  if (count == 0)
    return;
  wpl_collection_plan_report (
      plan, outcome == OUTCOME_UNSAMPLED ? "counters-skipped" : "counters-mismatch",
      WPL_SEVERITY_WARNING, explain_outcome (merge, outcome, name));
  g_array_index (plan->problems, WplProblem, plan->problems->len - 1).count = count;
}

static void
merge_rerun (Merge *merge, gboolean was_cut)
{
  g_autoptr (WplMeasurements) stored = wpl_measurements_new (merge->plan->trace);
  g_autoptr (WplMeasurements) from = wpl_measurements_new (merge->rerun);
  g_autoptr (GArray) earlier = wpl_measurements_dup_launches (stored);
  g_autoptr (GArray) measured = wpl_measurements_dup_launches (from);
  g_autoptr (WplMeasurementCopier) copier =
      wpl_measurement_copier_new_onto (from, stored, merge->writer);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) waiting = index_plan (merge->plan);
  g_autofree Outcome *outcomes = g_new0 (Outcome, merge->plan->launches->len);

  for (guint i = 0; i < earlier->len; i++)
    g_hash_table_insert (by_key, make_trace_key (&g_array_index (earlier, WplMeasuredLaunch, i)),
                         &g_array_index (earlier, WplMeasuredLaunch, i));
  merge->copier = copier;
  merge->earlier = by_key;
  merge->waiting = waiting;
  merge->outcomes = outcomes;
  for (guint i = 0; i < measured->len; i++)
    place (merge, &g_array_index (measured, WplMeasuredLaunch, i));

  if (!pass_on_problems (merge) && !was_cut) {
    report_outcome (merge, OUTCOME_ABSENT);
    report_outcome (merge, OUTCOME_FAILED);
  }
  report_outcome (merge, OUTCOME_RESHAPED);
  report_outcome (merge, OUTCOME_UNSAMPLED);

  g_hash_table_remove_all (merge->plan->pending);
  for (guint i = 0; i < merge->plan->launches->len; i++)
    if (outcomes[i] == OUTCOME_PENDING)
      g_hash_table_add (merge->plan->pending,
                        &g_array_index (merge->plan->launches, WplMeasuredLaunch, i));
}

gboolean
wpl_collection_plan_merge (WplCollectionPlan *plan, const char *rerun_path, gboolean was_cut,
                           GError **error)
{
  g_autoptr (WplTrace) rerun = rerun_path ? wpl_trace_open (rerun_path, error) : NULL;
  g_autoptr (WplMeasurementWriter) writer =
      rerun || !rerun_path ? wpl_measurement_writer_open (plan->trace, error) : NULL;

  if (!writer)
    return FALSE;
  if (rerun)
    merge_rerun (&(Merge){plan, rerun, writer}, was_cut);

  /* What stood in the way of an earlier collection either does so again, or no longer does. */
  if (rerun && plan->clears_old_problems) {
    wpl_measurement_writer_remove_problems (writer, "counters-not-permitted");
    wpl_measurement_writer_remove_problems (writer, "counters-failed");
    wpl_measurement_writer_remove_problems (writer, "counters-mismatch");
    plan->clears_old_problems = FALSE;
  }
  for (guint i = 0; i < plan->problems->len; i++) {
    const WplProblem *problem = &g_array_index (plan->problems, WplProblem, i);

    wpl_measurement_writer_add_problem (writer, problem);
    g_ptr_array_add (plan->notices, g_strdup (problem->message));
  }
  g_array_set_size (plan->problems, 0);
  return wpl_measurement_writer_finish (writer, error);
}
