#include "analysis/steps.h"

#include <string.h>

#include "base/compare.h"
#include "query/cursor.h"

#define MIN_STEPS 3
#define MAX_WARM_UP_STEPS 10
#define N_SAMPLED_LAUNCHES 1024

/* Steps by ranges must hold this share of the launches. */
#define MIN_RANGE_COVERAGE 0.8

/* Steps by kernels must hold this share of the launches and of their time, or else they are a loop
 * in one phase of the run. */
#define MIN_KERNEL_COVERAGE 0.5

/* All ranges whose names differ only in their digits, as "ProfilerStep#7" and "ProfilerStep#8". */
typedef struct {
  WplId site;
  gboolean named_as_step;
  guint count;
  guint n_covered; /* of the sampled launches */
  guint next_launch;
  int64_t end_ns;
} RangeFamily;

typedef struct {
  WplId site;
  uint32_t count;
  uint32_t first;
  uint32_t last; /* positions among the kernels */
  uint32_t period;
  uint32_t n_regular;
  double first_ns;
  double last_ns; /* the time of all kernels before those two */
} KernelRhythm;

typedef struct {
  WplSteps *steps;
  const WplModel *model;
  const GArray *extent;
  GCancellable *cancellable;
} Finder;

static gboolean
is_candidate (const Finder *finder, WplOpId op)
{
  return wpl_model_get_role (finder->model, op) == WPL_ROLE_KERNEL &&
         wpl_model_get_chain (finder->model, op)->process == finder->steps->process &&
         wpl_extent_has_op (finder->extent, finder->model, op);
}

static int64_t
get_launch_time (const WplModel *model, WplOpId work)
{
  return model->ops[model->ops[work].launch ? model->ops[work].launch : work].start_ns;
}

/* Returns how many kernels it has. */
static uint32_t
choose_process (Finder *finder)
{
  const WplModel *model = finder->model;
  g_autofree uint32_t *counts =
      g_new0 (uint32_t, (size_t) wpl_trace_get_n_processes (model->trace) + 1);
  WplId *busiest = &finder->steps->process;

  for (WplOpId op = 1; op < model->n_ops; op++) {
    WplId process = wpl_model_get_chain (model, op)->process;

    if (wpl_model_get_role (model, op) == WPL_ROLE_KERNEL &&
        wpl_extent_has_op (finder->extent, model, op) && ++counts[process] > counts[*busiest])
      *busiest = process;
  }
  return counts[*busiest];
}

static GArray *
sample_launches (const Finder *finder, uint32_t n_kernels)
{
  GArray *times = g_array_new (FALSE, FALSE, sizeof (int64_t));
  uint32_t stride = n_kernels / N_SAMPLED_LAUNCHES | 1;

  for (WplOpId op = 1, seen = 0; op < finder->model->n_ops; op++) {
    if (is_candidate (finder, op) && seen++ % stride == 0) {
      int64_t time_ns = get_launch_time (finder->model, op);

      g_array_append_val (times, time_ns);
    }
  }
  g_array_sort (times, wpl_compare_int64s);
  return times;
}

static RangeFamily *
ensure_family (GHashTable *families, const WplTrace *trace, WplId site)
{
  g_autofree char *stem = g_ascii_strdown (wpl_trace_get_site_name (trace, site), -1);
  char *out = stem;

  for (const char *in = stem; *in; in++)
    if (!g_ascii_isdigit (*in))
      *out++ = *in;
  *out = '\0';

  RangeFamily *family = g_hash_table_lookup (families, stem);

  if (!family) {
    family = g_new (RangeFamily, 1);
    *family = (RangeFamily){
        site, strstr (stem, "step") || strstr (stem, "iter") || strstr (stem, "batch"),
        .end_ns = INT64_MIN};
    g_hash_table_insert (families, g_steal_pointer (&stem), family);
  }
  return family;
}

static WplCursor *
open_ranges (const Finder *finder)
{
  WplFilter filter = {INT64_MIN, INT64_MAX, .kinds = WPL_KINDS (WPL_KIND_RANGE),
                      .process = finder->steps->process};

  return wpl_cursor_new (finder->model->trace, &filter, WPL_CURSOR_FORWARD, finder->cancellable);
}

static gboolean
next_range (const Finder *finder, WplCursor *cursor, WplEvent *range)
{
  while (wpl_cursor_next (cursor, range))
    if (wpl_extent_get_overlap (finder->extent, range->start_ns, range->start_ns + 1) > 0)
      return TRUE;
  return FALSE;
}

static void
count_range (RangeFamily *family, const WplEvent *range, const GArray *launches)
{
  if (range->start_ns < family->end_ns)
    return;
  family->count++;
  family->end_ns = range->end_ns;
  for (; family->next_launch < launches->len &&
         g_array_index (launches, int64_t, family->next_launch) < range->end_ns;
       family->next_launch++)
    family->n_covered += g_array_index (launches, int64_t, family->next_launch) >= range->start_ns;
}

/* One that is named as a step, or else the outermost. */
static const RangeFamily *
choose_family (GHashTable *families, guint n_launches)
{
  const RangeFamily *best = NULL;
  const RangeFamily *family;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, families);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &family)) {
    if (family->count < MIN_STEPS || family->n_covered < MIN_RANGE_COVERAGE * n_launches)
      continue;
    if (!best || (family->named_as_step != best->named_as_step ? family->named_as_step
                  : family->count != best->count               ? family->count < best->count
                                                               : family->site < best->site))
      best = family;
  }
  return best;
}

static void
extend_to_launched_work (Finder *finder)
{
  const WplModel *model = finder->model;
  WplStep *steps = (WplStep *) finder->steps->steps->data;
  guint n_steps = finder->steps->steps->len;
  g_autofree int64_t *ends = g_new (int64_t, n_steps);
  guint index = 0;

  for (guint i = 0; i < n_steps; i++)
    ends[i] = steps[i].end_ns;
  for (WplOpId op = 1; op < model->n_ops; op++) {
    if (!wpl_model_is_work (model, op) ||
        wpl_model_get_chain (model, op)->process != finder->steps->process)
      continue;

    int64_t time_ns = get_launch_time (model, op);

    while (index + 1 < n_steps && steps[index + 1].start_ns <= time_ns)
      index++;
    while (index > 0 && steps[index].start_ns > time_ns)
      index--;
    if (time_ns >= steps[index].start_ns && time_ns < steps[index].end_ns)
      ends[index] = MAX (ends[index], model->ops[op].end_ns);
  }
  for (guint i = 0; i < n_steps; i++) {
    steps[i].start_ns = i > 0 ? MAX (steps[i].start_ns, steps[i - 1].end_ns) : steps[i].start_ns;
    steps[i].end_ns = MAX (ends[i], steps[i].start_ns);
  }
}

static void
find_by_ranges (Finder *finder, uint32_t n_kernels)
{
  WplTrace *trace = finder->model->trace;
  g_autoptr (GArray) launches = sample_launches (finder, n_kernels);
  g_autoptr (GHashTable) families = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree RangeFamily **family_of_site =
      g_new0 (RangeFamily *, (size_t) wpl_trace_get_n_sites (trace) + 1);
  g_autoptr (WplCursor) cursor = open_ranges (finder);
  WplEvent range;

  while (next_range (finder, cursor, &range)) {
    if (!family_of_site[range.site])
      family_of_site[range.site] = ensure_family (families, trace, range.site);
    count_range (family_of_site[range.site], &range, launches);
  }

  const RangeFamily *chosen = choose_family (families, launches->len);

  if (!chosen)
    return;

  g_autoptr (WplCursor) again = open_ranges (finder);

  for (int64_t end_ns = INT64_MIN; next_range (finder, again, &range);) {
    if (family_of_site[range.site] == chosen && range.start_ns >= end_ns) {
      g_array_append_vals (finder->steps->steps, &(WplStep){range.start_ns, range.end_ns}, 1);
      end_ns = range.end_ns;
    }
  }
  finder->steps->marker = chosen->site;
  if (finder->steps->steps->len > 0)
    extend_to_launched_work (finder);
}

static void
beat (KernelRhythm *rhythm, WplId site, uint32_t position, double kernels_ns)
{
  uint32_t period = position - rhythm->last;

  if (rhythm->count++ == 0) {
    *rhythm = (KernelRhythm){site, 1, position, position, .first_ns = kernels_ns};
    return;
  }
  /* Kernels of different streams may swap places from one step to the next. */
  rhythm->n_regular += MAX (period, rhythm->period) - MIN (period, rhythm->period) <= period / 10;
  rhythm->period = period;
  rhythm->last = position;
  rhythm->last_ns = kernels_ns;
}

/* The step is the longest period at which one kernel keeps coming back. */
static void
find_by_kernels (Finder *finder, uint32_t n_kernels)
{
  const WplModel *model = finder->model;
  size_t n_names = (size_t) wpl_trace_get_n_strings (model->trace) + 1;
  g_autofree KernelRhythm *rhythms = g_new0 (KernelRhythm, n_names);
  const KernelRhythm *best = NULL;
  double kernels_ns = 0;

  for (WplOpId op = 1, position = 0; op < model->n_ops; op++) {
    if (!is_candidate (finder, op))
      continue;
    beat (&rhythms[wpl_model_get_site (model, op)->name], model->ops[op].site, position++,
          kernels_ns);
    kernels_ns += (double) wpl_model_get_duration (model, op);
  }

  for (const KernelRhythm *rhythm = rhythms; rhythm < rhythms + n_names; rhythm++) {
    if (rhythm->count <= MIN_STEPS || rhythm->n_regular < 0.7 * (rhythm->count - 2) ||
        rhythm->last - rhythm->first < MIN_KERNEL_COVERAGE * n_kernels ||
        rhythm->last_ns - rhythm->first_ns < MIN_KERNEL_COVERAGE * kernels_ns)
      continue;
    if (!best || rhythm->count < best->count ||
        (rhythm->count == best->count && rhythm->first < best->first))
      best = rhythm;
  }
  if (!best)
    return;

  finder->steps->marker = best->site;
  for (WplOpId op = 1, last = 0; op < model->n_ops; op++) {
    if (!is_candidate (finder, op) || &rhythms[wpl_model_get_site (model, op)->name] != best)
      continue;
    if (last)
      g_array_append_vals (finder->steps->steps,
                           &(WplStep){model->ops[last].start_ns, model->ops[op].start_ns}, 1);
    last = op;
  }
}

static int64_t
find_quantile (const WplSteps *steps, guint first, double quantile)
{
  guint count = steps->steps->len - first;
  g_autofree int64_t *durations = g_new (int64_t, count);

  for (guint i = 0; i < count; i++)
    durations[i] = wpl_steps_get_duration (steps, first + i);
  qsort (durations, count, sizeof *durations, wpl_compare_int64s);
  return durations[(guint) (quantile * (count - 1))];
}

static void
judge_steps (WplSteps *steps)
{
  guint n_steps = steps->steps->len;
  int64_t late_ns = find_quantile (steps, n_steps / 2, 0.5);

  while (steps->n_warm_up < MIN (n_steps / 2, MAX_WARM_UP_STEPS) &&
         wpl_steps_get_duration (steps, steps->n_warm_up) > late_ns + late_ns / 2)
    steps->n_warm_up++;

  int64_t median_ns = find_quantile (steps, steps->n_warm_up, 0.5);
  int64_t spread_ns = median_ns - find_quantile (steps, steps->n_warm_up, 0.25);

  steps->slow_ns = median_ns + MAX (median_ns / 4, 6 * spread_ns);
  for (steps->typical = steps->n_warm_up;
       wpl_steps_get_duration (steps, steps->typical) != median_ns;)
    steps->typical++;
}

WplSteps *
wpl_steps_new (const WplModel *model, const GArray *extent, GCancellable *cancellable)
{
  WplSteps *steps = g_new0 (WplSteps, 1);
  Finder finder = {steps, model, extent, cancellable};

  steps->trace = wpl_trace_ref (model->trace);
  steps->steps = g_array_new (FALSE, FALSE, sizeof (WplStep));

  uint32_t n_kernels = choose_process (&finder);

  if (n_kernels > 0)
    find_by_ranges (&finder, n_kernels);
  if (n_kernels > 0 && steps->steps->len == 0)
    find_by_kernels (&finder, n_kernels);
  if (steps->steps->len > 0)
    judge_steps (steps);
  return steps;
}

void
wpl_steps_free (WplSteps *steps)
{
  g_array_unref (steps->steps);
  wpl_trace_unref (steps->trace);
  g_free (steps);
}
