#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/diff/diff-private.h"
#include "analysis/summary-private.h"

/* On the host, a thing that happens once or twice can take any time: think of a cold file cache. */
#define MIN_HOST_EVENTS 3

/* However wide the noise, times that differ by more than this are not called the same. */
#define MAX_SAME 0.3
#define MAX_SAME_UNJUDGED 0.02

/* A regression must cost this share of the time that it is part of. */
#define MIN_GATED_SHARE 0.01

void
wpl_diff_item_free (gpointer data)
{
  WplDiffItem *item = data;

  g_free (item->name);
  g_free (item->label);
  g_free (item);
}

static double
get_ratio (const int64_t values[WPL_N_DIFF_SIDES])
{
  return (double) MAX (values[WPL_DIFF_AFTER], 1) / (double) MAX (values[WPL_DIFF_BEFORE], 1);
}

static gboolean
is_beyond (double ratio, double noise)
{
  return MAX (ratio, 1 / ratio) > 1 + noise;
}

/* The one nearer to 1, or 1 if they point in different directions. */
static double
agree (double ratio, double other)
{
  return CLAMP (1.0, MIN (ratio, other), MAX (ratio, other));
}

static void
judge (WplDiffItem *item, double usual_ratio, double noise)
{
  item->noise = noise;
  item->sure_ratio = isnan (noise) ? 1 : agree (get_ratio (item->time_ns), usual_ratio);
  if (item->count[WPL_DIFF_BEFORE] == 0)
    item->verdict = WPL_VERDICT_NEW;
  else if (item->count[WPL_DIFF_AFTER] == 0)
    item->verdict = WPL_VERDICT_GONE;
  else if (is_beyond (item->sure_ratio, noise))
    item->verdict = item->sure_ratio > 1 ? WPL_VERDICT_SLOWER : WPL_VERDICT_FASTER;
  else if (is_beyond (get_ratio (item->time_ns),
                      isnan (noise) ? MAX_SAME_UNJUDGED : MIN (noise, MAX_SAME)))
    item->verdict = WPL_VERDICT_UNCLEAR;
  else
    item->verdict = WPL_VERDICT_NOISE;
}

static void
judge_pair (WplDiffPair *pair)
{
  WplDiffItem *item = &pair->item;
  gboolean on_host = item->kind == WPL_DIFF_RANGE || item->kind == WPL_DIFF_CALL;
  WplShift shift = {1, NAN, pair->floor.share};

  if (pair->series[WPL_DIFF_BEFORE].n_batches >= (on_host ? MIN_HOST_EVENTS : 1))
    shift = wpl_series_compare (&pair->series[WPL_DIFF_BEFORE], &pair->series[WPL_DIFF_AFTER],
                                pair->floor);
  item->each_ratio = shift.ratio;
  pair->least_noise = shift.least_noise;
  judge (item, shift.ratio * (item->kind == WPL_DIFF_STEP ? 1 : get_ratio (item->count)),
         shift.noise);
}

static WplDiffItem *
add_total (WplDiff *diff, WplDiffKind kind, const char *label)
{
  WplDiffItem *total = g_new (WplDiffItem, 1);

  *total = (WplDiffItem){kind, NULL, g_strdup (label), .each_ratio = INFINITY};
  g_ptr_array_add (diff->totals, total);
  return total;
}

/* The parts' noise is added in full, since what disturbs one kernel disturbs the others too. But an
 * erratic part accounts for no more than it changed by, or it would hide all the others. */
static void
add_sum (WplDiff *diff, WplDiffKind part_kind, WplDiffKind kind, const char *label)
{
  WplDiffItem *total = NULL;
  double sure_ns = 0;
  double noise_ns = 0;

  for (guint i = 0; i < diff->items->len; i++) {
    const WplDiffPair *pair = diff->items->pdata[i];
    const WplDiffItem *part = &pair->item;
    double before_ns = (double) part->time_ns[WPL_DIFF_BEFORE];

    if (part->kind != part_kind)
      continue;
    total = total ? total : add_total (diff, kind, label);
    for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
      total->count[side] += part->count[side];
      total->time_ns[side] += MIN (part->time_ns[side], WPL_TIME_LIMIT_NS - total->time_ns[side]);
    }
    sure_ns +=
        isnan (part->noise) ? (double) part->time_ns[WPL_DIFF_AFTER] : before_ns * part->sure_ratio;
    noise_ns += before_ns * CLAMP (fabs (part->sure_ratio - 1), pair->least_noise,
                                   isnan (part->noise) ? pair->least_noise : part->noise);
  }
  if (total) {
    double before_ns = (double) MAX (total->time_ns[WPL_DIFF_BEFORE], 1);

    judge (total, MAX (sure_ns, 1) / before_ns, noise_ns / before_ns);
  }
}

static int64_t
measure_run (WplDiffRun run)
{
  const GArray *occurrences = run.scope->occurrences;
  int64_t start_ns;
  int64_t end_ns;
  int64_t total_ns = 0;

  wpl_trace_get_span (run.trace, &start_ns, &end_ns);
  if (!occurrences)
    return MAX (MIN (end_ns, run.scope->filter.end_ns) - MAX (start_ns, run.scope->filter.start_ns),
                0);
  for (guint i = 0; i < occurrences->len; i++) {
    const WplEvent *range = &g_array_index (occurrences, WplEvent, i);

    total_ns += MAX (range->end_ns - MAX (range->start_ns, start_ns), 0);
    start_ns = MAX (start_ns, range->end_ns);
  }
  return total_ns;
}

static int64_t
measure_gpu_span (WplDiffRun run)
{
  g_autoptr (WplSummary) summary = wpl_summary_new_for_scope (run.trace, run.scope, NULL);
  WplGpuTime time = wpl_summary_get_gpu_time (summary, 0);

  return time.end_ns - time.start_ns;
}

/* Each run gives one value, so nothing tells how much of a difference is chance. */
static void
add_length (WplDiff *diff, const WplDiffRun *runs, WplDiffKind kind, const char *label,
            int64_t (*measure) (WplDiffRun))
{
  WplDiffItem *total = add_total (diff, kind, label);

  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
    total->count[side] = 1;
    total->time_ns[side] = measure (runs[side]);
  }
  judge (total, 1, NAN);
}

static int64_t
get_size (const WplDiffItem *item)
{
  return ABS (item->time_ns[WPL_DIFF_AFTER] - item->time_ns[WPL_DIFF_BEFORE]);
}

/* A call's time is mostly a wait for something that has a row of its own. */
static int
get_rank (const WplDiffItem *item)
{
  return 2 * (item->verdict >= WPL_VERDICT_UNCLEAR) + (item->kind == WPL_DIFF_CALL);
}

static int
compare_items (gconstpointer a, gconstpointer b)
{
  const WplDiffItem *first = *(WplDiffItem *const *) a;
  const WplDiffItem *second = *(WplDiffItem *const *) b;

  if (get_rank (first) != get_rank (second))
    return get_rank (first) - get_rank (second);
  if (get_size (first) != get_size (second))
    return get_size (first) > get_size (second) ? -1 : 1;
  return strcmp (first->name, second->name);
}

WplDiff *
wpl_diff_new (WplDiffRun before, WplDiffRun after, GCancellable *cancellable)
{
  const WplDiffRun runs[WPL_N_DIFF_SIDES] = {before, after};
  g_autoptr (WplDiff) diff = g_new0 (WplDiff, 1);

  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
    diff->traces[side] = wpl_trace_ref (runs[side].trace);
    diff->scope_descriptions[side] = wpl_scope_describe (runs[side].scope);
  }
  diff->totals = g_ptr_array_new_with_free_func (wpl_diff_item_free);
  diff->items = wpl_diff_match (runs, cancellable);
  for (guint i = 0; i < diff->items->len; i++)
    judge_pair (diff->items->pdata[i]);
  g_ptr_array_sort (diff->items, compare_items);

  WplDiffPair *steps = wpl_diff_match_steps (runs, &diff->skipped_steps, cancellable);

  if (steps) {
    judge_pair (steps);
    g_ptr_array_add (diff->totals, steps);
  }
  add_sum (diff, WPL_DIFF_KERNEL, WPL_DIFF_ALL_KERNELS, _ ("All kernels"));
  add_sum (diff, WPL_DIFF_COPY, WPL_DIFF_ALL_COPIES, _ ("All copies and memsets"));
  add_length (diff, runs, WPL_DIFF_GPU_SPAN, _ ("First to last GPU work"), measure_gpu_span);
  add_length (diff, runs, WPL_DIFF_RUN,
              diff->scope_descriptions[WPL_DIFF_BEFORE] ? _ ("Chosen part") : _ ("Whole run"),
              measure_run);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&diff);
}

void
wpl_diff_free (WplDiff *diff)
{
  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
    wpl_trace_unref (diff->traces[side]);
    g_free (diff->scope_descriptions[side]);
  }
  g_ptr_array_unref (diff->items);
  g_ptr_array_unref (diff->totals);
  g_free (diff);
}

const WplDiffItem *
wpl_diff_get_total (const WplDiff *diff, WplDiffKind kind)
{
  for (guint i = 0; i < diff->totals->len; i++)
    if (((const WplDiffItem *) diff->totals->pdata[i])->kind == kind)
      return diff->totals->pdata[i];
  return NULL;
}

static double
get_total_before (const WplDiff *diff, WplDiffKind kind)
{
  const WplDiffItem *total = wpl_diff_get_total (diff, kind);

  return total ? (double) total->time_ns[WPL_DIFF_BEFORE] : 0;
}

/* The time that a change of this kind is weighed against. */
static double
get_whole (const WplDiff *diff, WplDiffKind kind)
{
  if (kind == WPL_DIFF_STEP)
    return 0;
  if (kind == WPL_DIFF_RANGE)
    return get_total_before (diff, WPL_DIFF_GPU_SPAN);
  if (kind == WPL_DIFF_KERNEL || kind == WPL_DIFF_ALL_KERNELS)
    return get_total_before (diff, WPL_DIFF_ALL_KERNELS);
  return get_total_before (diff, WPL_DIFF_ALL_KERNELS) +
         get_total_before (diff, WPL_DIFF_ALL_COPIES);
}

/* More launches of one kernel may replace another's, so only the totals are held to their count. */
static gboolean
is_regression (const WplDiff *diff, const WplDiffItem *item, double limit)
{
  if (item->verdict == WPL_VERDICT_NEW && item->kind == WPL_DIFF_ALL_COPIES)
    return (double) get_size (item) > MAX (limit, MIN_GATED_SHARE) * get_whole (diff, item->kind);
  return item->verdict == WPL_VERDICT_SLOWER && item->kind != WPL_DIFF_CALL &&
         MIN (item->sure_ratio, item->each_ratio) > 1 + MAX (limit, item->noise) &&
         (item->sure_ratio - 1) * (double) item->time_ns[WPL_DIFF_BEFORE] >=
             MIN_GATED_SHARE * get_whole (diff, item->kind);
}

GPtrArray *
wpl_diff_list_regressions (const WplDiff *diff, double limit)
{
  const GPtrArray *lists[] = {diff->items, diff->totals};
  GPtrArray *regressions = g_ptr_array_new ();

  for (size_t list = 0; list < G_N_ELEMENTS (lists); list++)
    for (guint i = 0; i < lists[list]->len; i++)
      if (is_regression (diff, lists[list]->pdata[i], limit))
        g_ptr_array_add (regressions, lists[list]->pdata[i]);
  return regressions;
}

const char *
wpl_diff_explain_no_basis (const WplDiff *diff)
{
  gboolean has_work[WPL_N_DIFF_SIDES] = {FALSE, FALSE};
  gboolean has_ranges = FALSE;

  for (guint i = 0; i < diff->items->len; i++) {
    const WplDiffItem *item = diff->items->pdata[i];

    has_ranges |= item->kind == WPL_DIFF_RANGE && !isnan (item->noise);
    for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++)
      has_work[side] |= item->kind <= WPL_DIFF_COPY && item->count[side] > 0;
  }
  if (has_work[WPL_DIFF_BEFORE] != has_work[WPL_DIFF_AFTER])
    return has_work[WPL_DIFF_BEFORE] ? _ ("The later run has no GPU work. Check that it ran.")
                                     : _ ("The earlier run has no GPU work. Check that it ran.");
  return has_work[WPL_DIFF_BEFORE] || has_ranges
             ? NULL
             : _ ("The runs have no GPU work, and no repeated range in common.");
}
