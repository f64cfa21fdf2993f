/* Finds what two runs have in common, and measures it in both. */
#include <glib/gi18n-lib.h>

#include "analysis/diff/diff-private.h"
#include "analysis/labels.h"
#include "analysis/site-groups.h"
#include "analysis/steps.h"
#include "query/cursor.h"
#include "query/stats.h"

#define COMPARED_KINDS (WPL_KINDS_GPU_WORK | WPL_KINDS_CALLS | WPL_KINDS (WPL_KIND_RANGE))

/* Steps take a model, which past this would need more than a gigabyte. */
#define MAX_OPS_FOR_STEPS 25000000

static const WplNoiseFloor on_gpu = {0.02, 250, .is_steady = TRUE};
static const WplNoiseFloor on_link = {0.05, 1000};
static const WplNoiseFloor on_host = {0.20, 2000};

static WplNoiseFloor
choose_floor (const WplTrace *trace, WplId id)
{
  const WplSite *site = wpl_trace_get_site (trace, id);
  WplRole role = wpl_role_of_site (trace, id);

  /* A collective waits for other ranks, and the host's cores move pageable memory. */
  if (!(WPL_KINDS (site->kind) & WPL_KINDS_GPU_WORK) || role == WPL_ROLE_COMMUNICATION)
    return on_host;
  if (site->kind != WPL_KIND_MEMCPY || site->copy_kind == WPL_COPY_DEVICE_TO_DEVICE)
    return on_gpu;
  return site->source_memory == WPL_MEMORY_PINNED || site->target_memory == WPL_MEMORY_PINNED
             ? on_link
             : on_host;
}

static WplDiffKind
classify (WplKind kind)
{
  if (kind == WPL_KIND_KERNEL)
    return WPL_DIFF_KERNEL;
  if (kind == WPL_KIND_RANGE)
    return WPL_DIFF_RANGE;
  return WPL_KINDS (kind) & WPL_KINDS_CALLS ? WPL_DIFF_CALL : WPL_DIFF_COPY;
}

/* Copies go by direction alone, so that pinning their memory shows as the same copies, faster. */
static char *
dup_name (const WplTrace *trace, WplId id)
{
  const WplSite *site = wpl_trace_get_site (trace, id);

  if (site->kind == WPL_KIND_MEMCPY)
    return g_strconcat ("Memcpy ", wpl_copy_kind_get_id (site->copy_kind), NULL);
  return site->kind == WPL_KIND_MEMSET ? g_strdup ("Memset") : wpl_site_group_dup_name (trace, id);
}

typedef struct {
  GPtrArray *pairs;
  GHashTable *by_key;
  GCancellable *cancellable;
} Matcher;

typedef struct {
  WplDiffRun run;
  WplDiffSide side;
  WplId own_range;    /* the scope's site, if the other run's scope is another range; else 0 */
  WplScopeWork *work; /* NULL unless the scope is a range */
  WplDiffPair **pair_of_site; /* NULL for those not seen */
} Side;

static WplDiffPair *
ensure_pair (Matcher *matcher, Side *side, WplId site)
{
  if (side->pair_of_site[site])
    return side->pair_of_site[site];

  WplTrace *trace = side->run.trace;
  WplDiffKind kind = classify (wpl_trace_get_site (trace, site)->kind);
  WplNoiseFloor floor = choose_floor (trace, site);
  g_autofree char *name = dup_name (trace, site);
  g_autofree char *key = g_strdup_printf ("%u %s", kind, name);
  WplDiffPair *pair = g_hash_table_lookup (matcher->by_key, key);

  if (!pair) {
    pair = g_new0 (WplDiffPair, 1);
    pair->item = (WplDiffItem){kind, g_steal_pointer (&name)};
    g_ptr_array_add (matcher->pairs, pair);
    g_hash_table_insert (matcher->by_key, g_steal_pointer (&key), pair);
  }
  if (floor.share > pair->floor.share)
    pair->floor = floor;
  pair->item.site[side->side] = site;
  return side->pair_of_site[site] = pair;
}

static WplCursor *
open_events (const Matcher *matcher, const Side *side, WplCursorOrder order)
{
  WplFilter filter = side->run.scope->filter;

  /* A range's work may run after it. */
  if (side->work)
    filter.end_ns = MAX (filter.end_ns, wpl_scope_work_get_filter (side->work).end_ns);
  filter.kinds = COMPARED_KINDS;
  return wpl_cursor_new (side->run.trace, &filter, order, matcher->cancellable);
}

static gboolean
next_event (const Side *side, WplCursor *cursor, WplEvent *event)
{
  while (wpl_cursor_next (cursor, event))
    if (event->site != side->own_range &&
        !(wpl_trace_get_site (side->run.trace, event->site)->flags & WPL_SITE_UNFINISHED) &&
        (!side->work || wpl_scope_work_contains (side->work, event)))
      return TRUE;
  return FALSE;
}

static void
add_up (Matcher *matcher, Side *side)
{
  g_autoptr (WplCursor) cursor = open_events (matcher, side, WPL_CURSOR_ANY_ORDER);
  WplEvent event;

  while (next_event (side, cursor, &event)) {
    WplDiffItem *item = &ensure_pair (matcher, side, event.site)->item;
    int64_t *time_ns = &item->time_ns[side->side];

    item->count[side->side]++;
    *time_ns += MIN (wpl_event_get_duration (&event), WPL_TIME_LIMIT_NS - *time_ns);
  }
}

static void
plan_batches (WplDiffPair *pair)
{
  const int64_t *count = pair->item.count;
  int64_t fewer = MIN (count[WPL_DIFF_BEFORE], count[WPL_DIFF_AFTER]);

  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++)
    pair->series[side] = (WplSeries){count[side], (guint) MIN (fewer, WPL_SERIES_MAX_BATCHES)};
}

static void
fill_batches (Matcher *matcher, Side *side)
{
  g_autoptr (WplCursor) cursor = open_events (matcher, side, WPL_CURSOR_FORWARD);
  WplEvent event;

  while (next_event (side, cursor, &event))
    wpl_series_add (&ensure_pair (matcher, side, event.site)->series[side->side],
                    wpl_event_get_duration (&event));
}

static void
label_pairs (const GPtrArray *pairs)
{
  g_autoptr (GPtrArray) kernel_names = g_ptr_array_new ();

  for (guint i = 0; i < pairs->len; i++) {
    const WplDiffItem *item = pairs->pdata[i];

    if (item->kind == WPL_DIFF_KERNEL)
      g_ptr_array_add (kernel_names, item->name);
  }

  g_auto (GStrv) labels =
      wpl_labels_make ((const char *const *) kernel_names->pdata, kernel_names->len);

  for (guint i = 0, n_kernels = 0; i < pairs->len; i++) {
    WplDiffItem *item = pairs->pdata[i];

    item->label = g_strdup (item->kind == WPL_DIFF_KERNEL ? labels[n_kernels++] : item->name);
  }
}

GPtrArray *
wpl_diff_match (const WplDiffRun runs[WPL_N_DIFF_SIDES], GCancellable *cancellable)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Matcher matcher = {g_ptr_array_new_with_free_func (wpl_diff_item_free), by_key, cancellable};
  gboolean ranges_differ = g_strcmp0 (runs[WPL_DIFF_BEFORE].scope->range_name,
                                      runs[WPL_DIFF_AFTER].scope->range_name) != 0;
  Side sides[WPL_N_DIFF_SIDES];

  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
    WplDiffRun run = runs[side];

    sides[side] = (Side){
        run, side,
        ranges_differ && run.scope->occurrences
            ? g_array_index (run.scope->occurrences, WplEvent, 0).site
            : 0,
        run.scope->occurrences ? wpl_scope_work_new (run.trace, run.scope, cancellable) : NULL,
        g_new0 (WplDiffPair *, (size_t) wpl_trace_get_n_sites (run.trace) + 1)};
    add_up (&matcher, &sides[side]);
  }
  for (guint i = 0; i < matcher.pairs->len; i++)
    plan_batches (matcher.pairs->pdata[i]);
  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
    fill_batches (&matcher, &sides[side]);
    g_clear_pointer (&sides[side].work, wpl_scope_work_free);
    g_free (sides[side].pair_of_site);
  }
  label_pairs (matcher.pairs);
  return matcher.pairs;
}

static WplSteps *
find_steps (WplDiffRun run, GCancellable *cancellable)
{
  g_autoptr (WplModel) model = wpl_model_new (run.trace, cancellable, NULL);

  if (!model)
    return NULL;

  g_autoptr (GArray) extent = wpl_extent_new (model, run.scope);
  g_autoptr (WplSteps) steps = wpl_steps_new (model, extent, cancellable);

  return steps->steps->len > 0 ? g_steal_pointer (&steps) : NULL;
}

/* A step varies as its kernels do while they run, and as the host does for the rest. */
static WplNoiseFloor
choose_step_floor (const WplSteps *steps)
{
  const WplStep *step = wpl_steps_get (steps, steps->typical);
  WplFilter filter = {step->start_ns, step->end_ns, .kinds = WPL_KINDS_GPU_WORK,
                      .process = steps->process};
  g_autofree WplTally *tallies = wpl_stats_by_site (steps->trace, &filter, NULL);
  double length_ns = (double) MAX (step->end_ns - step->start_ns, 1);
  double busy_ns =
      (double) wpl_stats_gpu_time (steps->trace, 0, step->start_ns, step->end_ns).busy_ns;
  double work_ns = 0;
  double work_noise_ns = 0;

  for (WplId site = 1; site <= wpl_trace_get_n_sites (steps->trace); site++) {
    if (tallies[site].count == 0)
      continue;
    work_ns += (double) tallies[site].total_ns;
    work_noise_ns += (double) tallies[site].total_ns * choose_floor (steps->trace, site).share;
  }

  double noise_ns =
      busy_ns * work_noise_ns / MAX (work_ns, 1) + (length_ns - busy_ns) * on_host.share;

  return (WplNoiseFloor){noise_ns / length_ns, on_link.each_ns};
}

WplDiffPair *
wpl_diff_match_steps (const WplDiffRun runs[WPL_N_DIFF_SIDES], gboolean *too_large,
                      GCancellable *cancellable)
{
  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++)
    *too_large |= wpl_model_count_ops (runs[side].trace, INT64_MIN, INT64_MAX) > MAX_OPS_FOR_STEPS;

  g_autoptr (WplSteps) before = *too_large ? NULL : find_steps (runs[WPL_DIFF_BEFORE], cancellable);
  g_autoptr (WplSteps) after = before ? find_steps (runs[WPL_DIFF_AFTER], cancellable) : NULL;

  if (!after)
    return NULL;

  const WplSteps *both[WPL_N_DIFF_SIDES] = {before, after};
  g_autofree char *marker = dup_name (before->trace, before->marker);
  g_autofree char *other_marker = dup_name (after->trace, after->marker);
  gboolean by_range = wpl_trace_get_site (before->trace, before->marker)->kind == WPL_KIND_RANGE;

  /* The same kernel at another rhythm may mark a different piece of the work. */
  if (by_range ? !g_str_equal (marker, other_marker) : before->steps->len != after->steps->len)
    return NULL;

  WplDiffPair *pair = g_new0 (WplDiffPair, 1);

  pair->item =
      (WplDiffItem){WPL_DIFF_STEP, g_steal_pointer (&marker), g_strdup (_ ("A typical step"))};
  pair->floor = choose_step_floor (before);
  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
    pair->item.count[side] = both[side]->steps->len - both[side]->n_warm_up;
    pair->item.time_ns[side] = wpl_steps_get_duration (both[side], both[side]->typical);
  }
  plan_batches (pair);
  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++)
    for (guint i = both[side]->n_warm_up; i < both[side]->steps->len; i++)
      wpl_series_add (&pair->series[side], wpl_steps_get_duration (both[side], i));
  return pair;
}
