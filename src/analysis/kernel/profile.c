#include "analysis/kernel/profile.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/site-groups.h"
#include "base/compare.h"
#include "base/kernel-choice.h"
#include "query/cursor.h"
#include "query/stats.h"

#define TURING_CAPABILITY 75

/* How far down the list of alike launches to look for samples that the first one lacks. */
#define MAX_CANDIDATES 64

/* Fewer samples than this say less about stalls than the counters do, or nothing. */
#define MIN_SAMPLES 100

typedef struct {
  const WplMeasuredLaunch *launch;
  int likeness;
} Candidate;

static gboolean
has_same_shape (const WplSite *a, const WplSite *b)
{
  return memcmp (a->grid, b->grid, sizeof a->grid) == 0 &&
         memcmp (a->block, b->block, sizeof a->block) == 0 &&
         a->dynamic_shared_bytes == b->dynamic_shared_bytes;
}

static gboolean
is_of_kernel (WplTrace *trace, const WplMeasuredLaunch *launch, WplId site)
{
  WplId name = wpl_trace_get_site (trace, site)->name;

  return g_str_equal (launch->kernel, wpl_trace_get_string (trace, name)) ||
         (launch->site != 0 && wpl_trace_get_site (trace, launch->site)->name == name);
}

static int
rate_likeness (const WplKernelProfile *profile, const WplKernelQuery *query,
               const WplMeasuredLaunch *launch)
{
  const WplEvent *event = query->launch;
  gboolean is_same_launch =
      event != NULL && launch->correlation != 0 && launch->correlation == event->correlation &&
      launch->process == wpl_trace_get_track (profile->trace, event->track)->process;

  return 8 * (launch->id == query->measured) + 4 * is_same_launch +
         2 * has_same_shape (wpl_kernel_profile_get_site (profile),
                             wpl_trace_get_site (profile->trace, launch->site)) +
         (launch->device == profile->device);
}

/* Among equals, the latest collection comes first. */
static int
compare_candidates (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const Candidate *a = a_pointer;
  const Candidate *b = b_pointer;

  if (a->likeness != b->likeness)
    return b->likeness - a->likeness;
  return WPL_COMPARE (b->launch->id, a->launch->id);
}

static int
compare_metrics (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const WplMetricValue *a = a_pointer;
  const WplMetricValue *b = b_pointer;
  int order = strcmp (a->name, b->name);

  return order != 0 ? order : WPL_COMPARE (a->instance, b->instance);
}

/* Adds those that the profile lacks. The instances of a count add up, and others are averaged. */
static void
add_metrics (WplKernelProfile *profile, const WplMeasuredLaunch *launch)
{
  g_autoptr (GArray) rows = wpl_measurements_dup_metrics (profile->measurements, launch->id);
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < profile->metrics->len; i++)
    g_hash_table_add (known, (gpointer) g_array_index (profile->metrics, WplMetricValue, i).name);
  g_array_sort (rows, compare_metrics);
  for (guint first = 0, end = 0; first < rows->len; first = end) {
    WplMetricValue metric = g_array_index (rows, WplMetricValue, first);
    double sum = 0;

    while (end < rows->len &&
           g_str_equal (g_array_index (rows, WplMetricValue, end).name, metric.name))
      sum += g_array_index (rows, WplMetricValue, end++).value;
    if (metric.instance != WPL_WHOLE_DEVICE)
      metric.value = g_str_equal (metric.unit, WPL_UNIT_COUNT) ? sum : sum / (end - first);
    if (!g_hash_table_contains (known, metric.name))
      g_array_append_val (profile->metrics, metric);
  }
  profile->n_passes = MAX (profile->n_passes, launch->n_passes);
  if (rows->len > 0 && launch->duration_ns > 0 &&
      isnan (profile->figures.of[WPL_FIGURE_MEASURED_DURATION]))
    profile->figures.of[WPL_FIGURE_MEASURED_DURATION] = (double) launch->duration_ns;
}

static gboolean
has_rows (GArray *rows)
{
  gboolean has_any = rows->len > 0;

  g_array_unref (rows);
  return has_any;
}

/* Metrics and samples are collected in separate runs, so a page draws on several measured
 * launches. They must have one shape, and metrics must be of one launch of the program. */
static void
read_measurements (WplKernelProfile *profile, const WplKernelQuery *query, const GArray *candidates,
                   GCancellable *cancellable)
{
  const WplMeasuredLaunch *best = g_array_index (candidates, Candidate, 0).launch;
  const WplSite *shape = wpl_trace_get_site (profile->trace, best->site);
  uint64_t correlation = 0;
  WplId sampled = 0;
  WplId counted = 0;

  profile->measured = best->id;
  profile->device = best->device != 0 ? best->device : profile->device;
  if (best->site != 0 && !has_same_shape (shape, wpl_kernel_profile_get_site (profile))) {
    profile->is_other_shape = best->id != query->measured;
    profile->site = best->site;
  }

  for (guint i = 0; i < MIN (candidates->len, MAX_CANDIDATES); i++) {
    const WplMeasuredLaunch *launch = g_array_index (candidates, Candidate, i).launch;

    if (!has_same_shape (shape, wpl_trace_get_site (profile->trace, launch->site)))
      continue;
    if (profile->metrics->len == 0 || (correlation != 0 && launch->correlation == correlation)) {
      correlation = launch->correlation;
      add_metrics (profile, launch);
    }
    if (sampled == 0 &&
        has_rows (wpl_measurements_dup_samples (profile->measurements, launch->id))) {
      sampled = launch->id;
      profile->dropped_samples = launch->dropped_samples;
    }
    if (counted == 0 && has_rows (wpl_measurements_dup_counts (profile->measurements, launch->id)))
      counted = launch->id;
  }
  g_array_sort (profile->metrics, compare_metrics);
  profile->code =
      wpl_kernel_code_new (profile->measurements, sampled, counted, query->with_sass, cancellable);
}

static void
find_measurements (WplKernelProfile *profile, const WplKernelQuery *query,
                   GCancellable *cancellable)
{
  g_autoptr (GArray) all = wpl_measurements_dup_launches (profile->measurements);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));

  for (guint i = 0; i < all->len; i++) {
    const WplMeasuredLaunch *launch = &g_array_index (all, WplMeasuredLaunch, i);

    if (launch->id != 0 && is_of_kernel (profile->trace, launch, profile->site)) {
      Candidate candidate = {launch, rate_likeness (profile, query, launch)};

      g_array_append_val (candidates, candidate);
      g_array_append_vals (profile->launches, launch, 1);
    }
  }
  g_array_sort (candidates, compare_candidates);
  if (candidates->len > 0)
    read_measurements (profile, query, candidates, cancellable);
}

static void
supply_ratio (WplKernelProfile *profile, WplFigure figure, double part, double whole)
{
  if (isnan (profile->figures.of[figure]) && whole > 0)
    profile->figures.of[figure] = part / whole;
}

/* Counts per instruction stand in for the metrics that are missing. */
static void
read_code_totals (WplKernelProfile *profile)
{
  const WplCodeSpot *total = &profile->code->total;
  const double *costs = total->costs;

  supply_ratio (profile, WPL_FIGURE_INSTRUCTIONS, costs[WPL_COST_EXECUTED],
                costs[WPL_COST_EXECUTED] > 0);
  supply_ratio (profile, WPL_FIGURE_SECTORS_PER_LOAD, costs[WPL_COST_LOAD_TRANSACTIONS],
                costs[WPL_COST_LOADS]);
  supply_ratio (profile, WPL_FIGURE_SECTORS_PER_STORE, costs[WPL_COST_STORE_TRANSACTIONS],
                costs[WPL_COST_STORES]);
  supply_ratio (profile, WPL_FIGURE_CONFLICT_SHARE,
                wpl_code_spot_count_excess (total, WPL_COST_SHARED),
                costs[WPL_COST_SHARED_TRANSACTIONS]);
  supply_ratio (profile, WPL_FIGURE_DIVERGED_BRANCHES, costs[WPL_COST_DIVERGED],
                costs[WPL_COST_BRANCHES]);

  if (!profile->has_stalls && costs[WPL_COST_SAMPLES] >= MIN_SAMPLES) {
    profile->has_stalls = TRUE;
    for (WplStall stall = 0; stall < WPL_N_STALLS; stall++)
      profile->stalls[stall] = total->stalls[stall] / costs[WPL_COST_SAMPLES];
  }
}

/* `sites` has a byte for each site, and is kept by the caller. */
static WplFilter
filter_site (WplTrace *trace, WplId site, uint8_t **sites)
{
  WplFilter filter = WPL_FILTER_ALL;

  filter.n_sites = wpl_trace_get_n_sites (trace) + 1;
  filter.sites = *sites = g_malloc0 (filter.n_sites);
  if (site < filter.n_sites)
    (*sites)[site] = 1;
  return filter;
}

static WplId
find_device (const WplKernelProfile *profile)
{
  g_autofree uint8_t *sites = NULL;
  WplFilter filter = filter_site (profile->trace, profile->site, &sites);
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (profile->trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  WplEvent event;

  return wpl_cursor_next (cursor, &event)
             ? wpl_trace_get_track (profile->trace, event.track)->device
             : 1;
}

static double
find_mean_duration (const WplKernelProfile *profile)
{
  g_autofree uint8_t *sites = NULL;
  WplFilter filter = filter_site (profile->trace, profile->site, &sites);
  g_autofree WplTally *tallies = wpl_stats_by_site (profile->trace, &filter, NULL);

  return profile->site < filter.n_sites && tallies[profile->site].count > 0
             ? wpl_tally_get_mean (&tallies[profile->site])
             : NAN;
}

static gboolean
is_from_hip (const WplTrace *trace)
{
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    if (wpl_trace_get_site (trace, site)->kind == WPL_KIND_RUNTIME_CALL &&
        g_str_has_prefix (wpl_trace_get_site_name (trace, site), "hip"))
      return TRUE;
  return FALSE;
}

static gboolean
runs_only_in_graphs (WplTrace *trace, WplId site, GCancellable *cancellable)
{
  g_autofree uint8_t *sites = NULL;
  WplFilter filter = filter_site (trace, site, &sites);
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, cancellable);
  gboolean is_in_graphs = FALSE;
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    if (event.fields[WPL_FIELD_GRAPH] == 0)
      return FALSE;
    is_in_graphs = TRUE;
  }
  return is_in_graphs;
}

static const char *
find_obstacle (const WplKernelProfile *profile, WplId site, GCancellable *cancellable)
{
  WplTrace *trace = profile->trace;
  const WplDevice *device = wpl_kernel_profile_get_device (profile);

  if (is_from_hip (trace))
    return _ ("Warpline collects counters only from NVIDIA’s GPUs.");
  if (device->compute_major > 0 &&
      device->compute_major * 10 + device->compute_minor < TURING_CAPABILITY)
    return _ ("Warpline collects counters from Turing on. For this older GPU, run NVIDIA’s nvprof "
              "with --analysis-metrics, and open its file here.");
  if (wpl_kernel_name_is_communication (
          wpl_trace_get_string (trace, wpl_trace_get_site (trace, site)->name)))
    return _ ("A communication kernel gets no counters: replayed on its own, it would wait for the "
              "other GPUs for ever.");
  return runs_only_in_graphs (trace, site, cancellable)
             ? _ ("All launches of this shape are inside CUDA graphs, and those get no counters. "
                  "To measure it, record the program with its graphs turned off.")
             : NULL;
}

static gboolean
load_sources (WplKernelProfile *profile, const char *const *paths, GError **error)
{
  for (; paths != NULL && *paths != NULL; paths++) {
    g_autofree char *name = g_filename_display_basename (*paths);
    g_autofree char *text = wpl_source_file_read (*paths, error);

    if (text == NULL)
      return FALSE;
    if (profile->code == NULL || !wpl_kernel_code_set_source (profile->code, name, text))
      g_ptr_array_add (profile->unused_sources, g_steal_pointer (&name));
  }
  return TRUE;
}

WplKernelProfile *
wpl_kernel_profile_new (WplTrace *trace, const WplKernelQuery *query, GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (WplKernelProfile) profile = g_atomic_rc_box_new0 (WplKernelProfile);
  const WplEvent *launch = query->launch;
  WplId site = launch != NULL ? launch->site : query->site;
  WplFigures *figures = &profile->figures;

  profile->trace = wpl_trace_ref (trace);
  profile->measurements = wpl_measurements_new (trace);
  profile->launches = g_array_new (FALSE, FALSE, sizeof (WplMeasuredLaunch));
  profile->metrics = g_array_new (FALSE, FALSE, sizeof (WplMetricValue));
  profile->unused_sources = g_ptr_array_new_with_free_func (g_free);
  profile->site = site;
  profile->is_graph_launch = launch != NULL && launch->fields[WPL_FIELD_GRAPH] != 0;
  profile->device =
      launch != NULL ? wpl_trace_get_track (trace, launch->track)->device : query->device;
  profile->device = profile->device != 0 ? profile->device : find_device (profile);
  profile->name = wpl_trace_get_site_short_name (trace, profile->site);
  wpl_figures_init (figures);
  find_measurements (profile, query, cancellable);
  if (profile->measured == 0 || profile->is_other_shape)
    profile->obstacle = find_obstacle (profile, site, cancellable);

  figures->of[WPL_FIGURE_DURATION] = launch != NULL && launch->site == profile->site
                                         ? (double) wpl_event_get_duration (launch)
                                         : find_mean_duration (profile);
  wpl_figures_read_shape (figures, wpl_kernel_profile_get_device (profile),
                          wpl_kernel_profile_get_site (profile));
  wpl_figures_read_metrics (figures, profile->metrics);
  wpl_figures_derive (figures, wpl_kernel_profile_get_device (profile));
  profile->has_stalls = wpl_stalls_read_metrics (profile->metrics, profile->stalls);
  if (profile->code != NULL)
    read_code_totals (profile);
  return load_sources (profile, query->sources, error) ? g_steal_pointer (&profile) : NULL;
}

WplKernelProfile *
wpl_kernel_profile_ref (WplKernelProfile *profile)
{
  return g_atomic_rc_box_acquire (profile);
}

static void
clear_profile (gpointer data)
{
  WplKernelProfile *profile = data;

  g_clear_pointer (&profile->code, wpl_kernel_code_free);
  g_array_unref (profile->launches);
  g_array_unref (profile->metrics);
  g_ptr_array_unref (profile->unused_sources);
  wpl_measurements_free (profile->measurements);
  wpl_trace_unref (profile->trace);
}

void
wpl_kernel_profile_unref (WplKernelProfile *profile)
{
  g_atomic_rc_box_release_full (profile, clear_profile);
}

const WplSite *
wpl_kernel_profile_get_site (const WplKernelProfile *profile)
{
  return wpl_trace_get_site (profile->trace, profile->site);
}

const WplDevice *
wpl_kernel_profile_get_device (const WplKernelProfile *profile)
{
  return wpl_trace_get_device (profile->trace, profile->device);
}

GArray *
wpl_kernel_profile_list_groups (WplTrace *trace, gboolean all)
{
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (trace);
  g_autoptr (GArray) launches = wpl_measurements_dup_launches (measurements);
  g_autoptr (GHashTable) measured = g_hash_table_new (g_str_hash, g_str_equal);
  uint32_t n_sites = wpl_trace_get_n_sites (trace);
  g_autofree int64_t *amounts = g_new0 (int64_t, (size_t) n_sites + 1);
  WplFilter filter = WPL_FILTER_ALL;

  if (!all && launches->len == 0)
    return wpl_site_groups_add_up (trace, amounts);
  for (guint i = 0; i < launches->len; i++)
    g_hash_table_add (measured, (gpointer) g_array_index (launches, WplMeasuredLaunch, i).kernel);

  filter.kinds = WPL_KINDS (WPL_KIND_KERNEL);
  g_autofree WplTally *tallies = wpl_stats_by_site (trace, &filter, NULL);
  for (WplId site = 1; site <= n_sites; site++) {
    const char *name = wpl_trace_get_string (trace, wpl_trace_get_site (trace, site)->name);

    if (tallies[site].count > 0 && (all || g_hash_table_contains (measured, name)))
      amounts[site] = MAX (tallies[site].total_ns, 1);
  }
  return wpl_site_groups_add_up (trace, amounts);
}

GArray *
wpl_kernel_profile_list_sites (WplTrace *trace, gboolean all)
{
  g_autoptr (GArray) groups = wpl_kernel_profile_list_groups (trace, all);
  GArray *sites = g_array_new (FALSE, FALSE, sizeof (WplId));

  for (guint i = 0; i < groups->len; i++)
    g_array_append_val (sites, g_array_index (groups, WplSiteGroup, i).site);
  return sites;
}
