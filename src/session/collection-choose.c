/* Chooses the launches of a timeline that a rerun is to measure. The two runs know a launch by its
 * ordinal: its place among its process's launches of that kernel, outside graphs. */
#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "base/error.h"
#include "base/kernel-choice.h"
#include "base/text.h"
#include "query/cursor.h"
#include "query/stats.h"
#include "session/collection-private.h"

/* For `deep`. */
#define MAX_TOP_KERNELS 10
#define MIN_TOP_SHARE 0.01

/* A launch is typical if its duration is this near the median. */
#define TYPICAL_WITHIN 0.05

#define MAX_NAMED_KERNELS 5

typedef struct {
  uint64_t correlation;
  int64_t duration_ns;
  int64_t ordinal; /* 0 if it is not known */
  WplId track;
  WplId process;
  WplId site;
} Launch;

typedef struct {
  WplId name;
  WplId site; /* the shape that took the most time */
  int64_t site_ns;
  int64_t total_ns;
  GArray *launches; /* Launch, outside graphs */
} Kernel;

static void
free_kernel (gpointer kernel)
{
  g_array_unref (((Kernel *) kernel)->launches);
  g_free (kernel);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE ((*(Kernel *const *) b)->total_ns, (*(Kernel *const *) a)->total_ns);
}

/* The most time first. */
static GPtrArray *
list_kernels (WplTrace *trace)
{
  WplFilter filter = WPL_FILTER_ALL;
  g_autoptr (GHashTable) by_name = g_hash_table_new (NULL, NULL);
  GPtrArray *kernels = g_ptr_array_new_with_free_func (free_kernel);

  filter.kinds = WPL_KINDS (WPL_KIND_KERNEL);
  g_autofree WplTally *tallies = wpl_stats_by_site (trace, &filter, NULL);
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    WplId name = wpl_trace_get_site (trace, site)->name;
    Kernel *kernel = g_hash_table_lookup (by_name, GUINT_TO_POINTER (name));

    if (tallies[site].count == 0)
      continue;
    if (!kernel) {
      kernel = g_new (Kernel, 1);
      *kernel = (Kernel){name, .launches = g_array_new (FALSE, FALSE, sizeof (Launch))};
      g_hash_table_insert (by_name, GUINT_TO_POINTER (name), kernel);
      g_ptr_array_add (kernels, kernel);
    }
    kernel->total_ns += tallies[site].total_ns;
    if (tallies[site].total_ns >= kernel->site_ns) {
      kernel->site = site;
      kernel->site_ns = tallies[site].total_ns;
    }
  }
  g_ptr_array_sort (kernels, compare_totals);
  return kernels;
}

static char *
name_kernels (WplTrace *trace, const GPtrArray *kernels)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < MIN (kernels->len, MAX_NAMED_KERNELS); i++)
    g_string_append_printf (
        names, "%s%s", i > 0 ? ", " : "",
        wpl_trace_get_site_short_name (trace, ((const Kernel *) kernels->pdata[i])->site));
  if (kernels->len > MAX_NAMED_KERNELS)
    g_string_append (names, ", …");
  return wpl_text_make_safe (names->str);
}

static void
report_skipped (WplCollectionPlan *plan, const GPtrArray *kernels, const char *reason)
{
  g_autofree char *names = name_kernels (plan->trace, kernels);

  if (kernels->len > 0)
    wpl_collection_plan_report (plan, "counters-skipped", WPL_SEVERITY_NOTE,
                                g_strdup_printf (_ ("Not measured: %s. %s"), names, reason));
}

/* Both return borrowed kernels. */
static GPtrArray *
match_site (const WplCollectionPlan *plan, const GPtrArray *all)
{
  GPtrArray *matches = g_ptr_array_new ();

  for (guint i = 0; i < all->len; i++) {
    Kernel *kernel = all->pdata[i];

    if (kernel->name == wpl_trace_get_site (plan->trace, plan->site)->name) {
      kernel->site = plan->site;
      g_ptr_array_add (matches, kernel);
    }
  }
  return matches;
}

static GPtrArray *
match_pattern (const WplCollectionPlan *plan, const GPtrArray *all)
{
  const char *text = plan->settings->kernels;
  GPtrArray *matches = g_ptr_array_new ();
  regex_t pattern;

  if (wpl_kernel_pattern_compile (&pattern, text ? text : "") != 0)
    return matches;
  for (guint i = 0; i < all->len; i++) {
    Kernel *kernel = all->pdata[i];

    if (wpl_kernel_pattern_matches (&pattern, wpl_trace_get_string (plan->trace, kernel->name),
                                    wpl_trace_get_site_name (plan->trace, kernel->site)))
      g_ptr_array_add (matches, kernel);
  }
  regfree (&pattern);
  return matches;
}

static gboolean
has_process_with_several_gpus (WplTrace *trace)
{
  g_autofree WplId *devices = g_new0 (WplId, (size_t) wpl_trace_get_n_processes (trace) + 1);

  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);

    if (track->kind != WPL_TRACK_STREAM)
      continue;
    if (devices[track->process] != 0 && devices[track->process] != track->device)
      return TRUE;
    devices[track->process] = track->device;
  }
  return FALSE;
}

static void
drop_communication (WplCollectionPlan *plan, GPtrArray *kernels)
{
  g_autoptr (GPtrArray) dropped = g_ptr_array_new ();

  /* A measured launch holds up the rest of its process, so the peers must be in others. */
  if (plan->settings->replay != WPL_REPLAY_KERNEL && !has_process_with_several_gpus (plan->trace))
    return;
  for (guint i = 0; i < kernels->len;)
    if (wpl_kernel_name_is_communication (
            wpl_trace_get_string (plan->trace, ((const Kernel *) kernels->pdata[i])->name)))
      g_ptr_array_add (dropped, g_ptr_array_steal_index (kernels, i));
    else
      i++;
  report_skipped (plan, dropped,
                  _ ("A communication kernel waits for other GPUs, so it would hang."));
}

static void
keep_top (GPtrArray *kernels)
{
  double total_ns = 0;
  guint n = 0;

  for (guint i = 0; i < kernels->len; i++)
    total_ns += (double) ((const Kernel *) kernels->pdata[i])->total_ns;
  while (n < MIN (kernels->len, MAX_TOP_KERNELS) &&
         (n == 0 ||
          (double) ((const Kernel *) kernels->pdata[n])->total_ns >= MIN_TOP_SHARE * total_ns))
    n++;
  g_ptr_array_set_size (kernels, (int) n);
}

static void
gather_launches (WplTrace *trace, const GPtrArray *kernels)
{
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  g_autoptr (GHashTable) by_name = g_hash_table_new (NULL, NULL);
  g_autofree uint8_t *sites = g_new0 (uint8_t, n_sites);
  WplFilter filter = WPL_FILTER_ALL;
  WplEvent event;

  for (guint i = 0; i < kernels->len; i++)
    g_hash_table_insert (by_name, GUINT_TO_POINTER (((const Kernel *) kernels->pdata[i])->name),
                         kernels->pdata[i]);
  for (WplId site = 1; site < n_sites; site++)
    sites[site] =
        g_hash_table_contains (by_name, GUINT_TO_POINTER (wpl_trace_get_site (trace, site)->name));
  filter.kinds = WPL_KINDS (WPL_KIND_KERNEL);
  filter.sites = sites;
  filter.n_sites = n_sites;

  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  while (wpl_cursor_next (cursor, &event)) {
    Kernel *kernel = g_hash_table_lookup (
        by_name, GUINT_TO_POINTER (wpl_trace_get_site (trace, event.site)->name));
    const Launch launch = {event.correlation,
                           wpl_event_get_duration (&event),
                           0,
                           event.track,
                           wpl_trace_get_track (trace, event.track)->process,
                           event.site};

    if (event.fields[WPL_FIELD_GRAPH] == 0)
      g_array_append_val (kernel->launches, launch);
  }
}

static int
compare_launches (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const Launch *a = a_pointer;
  const Launch *b = b_pointer;

  return a->process != b->process ? WPL_COMPARE (a->process, b->process)
                                  : WPL_COMPARE (a->correlation, b->correlation);
}

/* A recording of a part of the run says how many launches it left out before the first that it
 * kept, and how many then followed without a gap. */
static void
read_gap (WplTrace *trace, WplId process, WplId name, int64_t *n_before, int64_t *n_after)
{
  g_autofree char *key = g_strdup_printf (WPL_META_LEFT_OUT, process);
  const char *text = wpl_trace_get_meta (trace, key);
  g_auto (GStrv) lines = g_strsplit (text ? text : "", "\n", -1);

  for (char **line = lines; *line; line++) {
    char *rest;

    *n_before = g_ascii_strtoll (*line, &rest, 10);
    *n_after = g_ascii_strtoll (rest, &rest, 10);
    if (*n_before >= 0 && *n_before <= G_MAXUINT32 && *rest == ' ' &&
        g_str_equal (rest + 1, wpl_trace_get_string (trace, name)))
      return;
  }
  *n_before = 0;
  *n_after = INT64_MAX;
}

static void
number_launches (WplTrace *trace, Kernel *kernel)
{
  Launch *launches = (Launch *) kernel->launches->data;
  int64_t n_before = 0;
  int64_t n_after = 0;
  int64_t n_seen = 0;

  g_array_sort (kernel->launches, compare_launches);
  for (guint i = 0; i < kernel->launches->len; i++) {
    if (i == 0 || launches[i].process != launches[i - 1].process) {
      read_gap (trace, launches[i].process, kernel->name, &n_before, &n_after);
      n_seen = 0;
    }
    if (++n_seen <= n_after)
      launches[i].ordinal = n_before + n_seen;
  }
}

static void
add_launch (WplCollectionPlan *plan, const Kernel *kernel, const Launch *launch)
{
  const WplMeasuredLaunch chosen = {
      .kernel = wpl_trace_get_string (plan->trace, kernel->name),
      .site = launch->site,
      .device = wpl_trace_get_track (plan->trace, launch->track)->device,
      .process = launch->process,
      .correlation = launch->correlation,
      .duration_ns = launch->duration_ns,
      .ordinal = launch->ordinal,
  };

  g_array_append_val (plan->launches, chosen);
}

static void
choose_by_count (WplCollectionPlan *plan, const Kernel *kernel)
{
  const Launch *launches = (const Launch *) kernel->launches->data;
  int64_t skip = plan->settings->launch_skip;
  int64_t count = plan->settings->launch_count;
  int64_t n_seen = 0;

  for (guint i = 0; i < kernel->launches->len; i++) {
    n_seen = i > 0 && launches[i].process == launches[i - 1].process ? n_seen + 1 : 1;
    if (launches[i].ordinal > 0 && n_seen > skip &&
        n_seen - skip <= (count ? count : WPL_DEFAULT_LAUNCH_COUNT))
      add_launch (plan, kernel, &launches[i]);
  }
}

/* The earliest will do, and is the likeliest to come again. Returns NULL if there is none. */
static const Launch *
find_typical (const Kernel *kernel)
{
  const Launch *launches = (const Launch *) kernel->launches->data;
  g_autoptr (GArray) durations = g_array_new (FALSE, FALSE, sizeof (int64_t));

  for (guint i = 0; i < kernel->launches->len; i++)
    if (launches[i].site == kernel->site && launches[i].ordinal > 0)
      g_array_append_val (durations, launches[i].duration_ns);
  if (durations->len == 0)
    return NULL;
  g_array_sort (durations, wpl_compare_int64s);

  int64_t median_ns = g_array_index (durations, int64_t, (durations->len - 1) / 2);
  for (guint i = 0; i < kernel->launches->len; i++)
    if (launches[i].site == kernel->site && launches[i].ordinal > 0 &&
        (double) ABS (launches[i].duration_ns - median_ns) <= TYPICAL_WITHIN * (double) median_ns)
      return &launches[i];
  return NULL;
}

static const Launch *
find_hinted (const WplCollectionPlan *plan, const Kernel *kernel)
{
  WplId process = wpl_trace_get_track (plan->trace, plan->hint.track)->process;

  for (guint i = 0; i < kernel->launches->len; i++) {
    const Launch *launch = &g_array_index (kernel->launches, Launch, i);

    if (launch->process == process && launch->correlation == plan->hint.correlation &&
        launch->ordinal > 0)
      return launch;
  }
  return NULL;
}

static void
choose_one (WplCollectionPlan *plan, const Kernel *kernel)
{
  const Launch *hinted = plan->hint.site != 0 ? find_hinted (plan, kernel) : NULL;
  const Launch *launch = hinted ? hinted : find_typical (kernel);

  if (!launch)
    return;
  add_launch (plan, kernel, launch);
  if (plan->hint.site != 0 && !hinted)
    g_ptr_array_add (plan->notices,
                     g_strdup (_ ("That launch cannot be found again in a rerun, so a typical one "
                                  "of the same shape is measured.")));
}

static void
choose_launches (WplCollectionPlan *plan, GPtrArray *kernels)
{
  const WplSettings *settings = plan->settings;
  gboolean by_count =
      plan->site == 0 && (!settings->deep || settings->launch_count || settings->launch_skip);
  g_autoptr (GPtrArray) in_graphs = g_ptr_array_new ();
  g_autoptr (GPtrArray) too_few = g_ptr_array_new ();

  gather_launches (plan->trace, kernels);
  for (guint i = 0; i < kernels->len; i++) {
    Kernel *kernel = kernels->pdata[i];
    guint n_before = plan->launches->len;

    number_launches (plan->trace, kernel);
    if (by_count)
      choose_by_count (plan, kernel);
    else
      choose_one (plan, kernel);
    if (plan->launches->len == n_before)
      g_ptr_array_add (by_count && kernel->launches->len > 0 ? too_few : in_graphs, kernel);
  }
  report_skipped (plan, in_graphs,
                  _ ("A launch inside a CUDA graph cannot be measured on its own: run the program "
                     "without graphs."));
  report_skipped (plan, too_few, _ ("No launch is left after those to skip."));
}

static gboolean
refuse_no_match (const WplCollectionPlan *plan, const GPtrArray *all, GError **error)
{
  g_autofree char *names = name_kernels (plan->trace, all);
  g_autofree char *pattern = plan->site == 0 && plan->settings->kernels
                                 ? wpl_text_make_safe (plan->settings->kernels)
                                 : NULL;

  if (all->len > 0 && pattern)
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("No kernel’s name matches “%s”. The program launched: %s."), pattern, names);
  else
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_FAILED,
                         _ ("The recording has no kernel to measure."));
  return FALSE;
}

gboolean
wpl_collection_plan_choose (WplCollectionPlan *plan, GError **error)
{
  g_autoptr (GPtrArray) all = list_kernels (plan->trace);
  g_autoptr (GPtrArray) kernels = plan->site ? match_site (plan, all) : match_pattern (plan, all);

  if (kernels->len == 0)
    return refuse_no_match (plan, all, error);
  drop_communication (plan, kernels);
  if (plan->site == 0 && plan->settings->deep)
    keep_top (kernels);
  choose_launches (plan, kernels);
  if (plan->launches->len == 0)
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_FAILED, plan->first_failure);
  return plan->launches->len > 0;
}

gboolean
wpl_collection_plan_is_due (const WplCollectionPlan *plan, const WplMeasuredLaunch *launch)
{
  return plan->pass == 0 || g_hash_table_contains (plan->pending, launch);
}

char *
wpl_collection_plan_list_launches (const WplCollectionPlan *plan)
{
  const WplMeasuredLaunch *launches = (const WplMeasuredLaunch *) plan->launches->data;
  g_autoptr (GHashTable) lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GString *list = g_string_new (NULL);

  for (guint first = 0, last; first < plan->launches->len; first = last + 1) {
    last = first;
    if (!wpl_collection_plan_is_due (plan, &launches[first]))
      continue;
    for (; last + 1 < plan->launches->len; last++)
      if (!wpl_collection_plan_is_due (plan, &launches[last + 1]) ||
          launches[last + 1].kernel != launches[first].kernel ||
          launches[last + 1].ordinal != launches[last].ordinal + 1)
        break;

    char *line =
        g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s\n", launches[first].ordinal,
                         launches[last].ordinal, launches[first].kernel);
    /* Every process reads the whole list. */
    if (g_hash_table_add (lines, line))
      g_string_append (list, line);
  }
  return g_string_free (list, FALSE);
}
