/* Says how a run's steps were found, and what differed in the unusual ones. */
#include <glib/gi18n-lib.h>

#include "analysis/site-groups.h"
#include "analysis/steps.h"
#include "base/units.h"
#include "query/stats.h"

#define MAX_LISTED_STEPS 20

/* Below this, a slower step is jitter. */
#define MIN_EXCESS_NS 50000

char *
wpl_steps_describe (const WplSteps *steps)
{
  if (steps->steps->len == 0)
    return NULL;

  g_autofree char *count = wpl_format_count (steps->steps->len);
  g_autofree char *typical = wpl_format_duration (wpl_steps_get_duration (steps, steps->typical));
  const char *name = wpl_trace_get_site_short_name (steps->trace, steps->marker);
  GString *text = g_string_new (NULL);

  if (wpl_trace_get_site (steps->trace, steps->marker)->kind == WPL_KIND_RANGE)
    g_string_printf (text, _ ("%s of typically %s, one for each range like “%s”"), count, typical,
                     name);
  else
    g_string_printf (text, _ ("%s of typically %s, from one %s to the next"), count, typical, name);
  if (steps->n_warm_up > 0)
    g_string_append_printf (
        text,
        g_dngettext (GETTEXT_PACKAGE, "; %u is warm-up", "; %u are warm-up", steps->n_warm_up),
        steps->n_warm_up);
  return g_string_free (text, FALSE);
}

static WplTally *
tally_step (const WplSteps *steps, guint index)
{
  const WplStep *step = wpl_steps_get (steps, index);

  return wpl_stats_by_site (
      steps->trace, &(WplFilter){step->start_ns, step->end_ns, .process = steps->process}, NULL);
}

/* The events of these kinds that gained the most time, if that is a good part of `excess_ns`. */
static char *
find_gain (const WplTrace *trace, const WplTally *slow, const WplTally *typical, WplKinds kinds,
           int64_t excess_ns)
{
  g_autofree int64_t *gains = g_new0 (int64_t, (size_t) wpl_trace_get_n_sites (trace) + 1);
  g_autofree int64_t *by_name = g_new0 (int64_t, (size_t) wpl_trace_get_n_strings (trace) + 1);

  /* By name, since a kernel that changes its launch shape is still the same kernel. */
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    if ((WPL_KINDS (wpl_trace_get_site (trace, site)->kind) & kinds) &&
        !wpl_role_is_sync (wpl_role_of_site (trace, site)))
      by_name[wpl_trace_get_site (trace, site)->name] +=
          slow[site].total_ns - typical[site].total_ns;
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    const WplSite *details = wpl_trace_get_site (trace, site);

    if (slow[site].count > 0 && (WPL_KINDS (details->kind) & kinds)) {
      gains[site] = by_name[details->name];
      by_name[details->name] = 0;
    }
  }

  g_autoptr (GArray) groups = wpl_site_groups_add_up (trace, gains);

  for (guint i = 0; i < groups->len; i++) {
    const WplSiteGroup *group = &g_array_index (groups, WplSiteGroup, i);
    g_autofree char *gain = wpl_format_duration (group->total);

    /* A range with a number in its name is new in every step. */
    if (group->total >= excess_ns / 3 &&
        (kinds != WPL_KINDS (WPL_KIND_RANGE) || group->total <= excess_ns))
      return g_strdup_printf (_ ("%s more in %s"), gain, group->label);
  }
  return NULL;
}

static char *
explain_step (const WplSteps *steps, guint index, const WplTally *typical)
{
  static const WplKinds suspects[] = {WPL_KINDS_GPU_WORK, WPL_KINDS_CALLS,
                                      WPL_KINDS (WPL_KIND_RANGE)};
  g_autofree WplTally *slow = tally_step (steps, index);
  const WplStep *step = wpl_steps_get (steps, index);
  const WplStep *usual = wpl_steps_get (steps, steps->typical);
  int64_t excess_ns =
      wpl_steps_get_duration (steps, index) - wpl_steps_get_duration (steps, steps->typical);

  for (size_t i = 0; i < G_N_ELEMENTS (suspects); i++) {
    char *gain = find_gain (steps->trace, slow, typical, suspects[i], excess_ns);

    if (gain)
      return gain;
  }

  int64_t work_ns = wpl_stats_gpu_time (steps->trace, 0, step->start_ns, step->end_ns).busy_ns -
                    wpl_stats_gpu_time (steps->trace, 0, usual->start_ns, usual->end_ns).busy_ns;
  g_autofree char *gain = wpl_format_duration (MAX (work_ns, excess_ns - work_ns));

  return g_strdup_printf (work_ns > excess_ns / 2
                              ? _ ("%s more GPU work, spread over many kernels")
                              : _ ("%s more with the GPU idle, waiting for the host"),
                          gain);
}

static int
compare_durations (gconstpointer a, gconstpointer b, gpointer steps)
{
  int64_t first = wpl_steps_get_duration (steps, *(const guint *) a);
  int64_t second = wpl_steps_get_duration (steps, *(const guint *) b);

  return (first < second) - (first > second);
}

WplTable *
wpl_steps_build_table (const WplSteps *steps)
{
  static const WplTableColumn columns[] = {
      {"step", N_ ("Step"), WPL_VALUE_INTEGER},
      {"start_ns", N_ ("Start"), WPL_VALUE_TIME, WPL_TABLE_OPTIONAL},
      {"duration_ns", N_ ("Took"), WPL_VALUE_DURATION},
      {"warm_up", N_ ("Warm-up"), WPL_VALUE_BOOLEAN},
      {"difference", N_ ("What differed"), WPL_VALUE_TEXT},
  };
  WplTable *table =
      wpl_table_new ("slow_steps", _ ("Slowest steps"), columns, G_N_ELEMENTS (columns));
  g_autoptr (GArray) unusual = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < steps->steps->len; i++) {
    int64_t duration_ns = wpl_steps_get_duration (steps, i);

    if ((i < steps->n_warm_up || duration_ns > steps->slow_ns) &&
        duration_ns - wpl_steps_get_duration (steps, steps->typical) >= MIN_EXCESS_NS)
      g_array_append_val (unusual, i);
  }
  if (unusual->len == 0)
    return table;

  g_autofree WplTally *typical = tally_step (steps, steps->typical);

  g_array_sort_with_data (unusual, compare_durations, (gpointer) steps);
  for (guint i = 0; i < MIN (unusual->len, MAX_LISTED_STEPS); i++) {
    guint index = g_array_index (unusual, guint, i);
    g_autofree char *difference = explain_step (steps, index, typical);
    guint row = WPL_TABLE_ADD_ROW (table, wpl_value_integer (index + 1),
                                   wpl_value_time (wpl_steps_get (steps, index)->start_ns),
                                   wpl_value_duration (wpl_steps_get_duration (steps, index)),
                                   wpl_value_boolean (index < steps->n_warm_up),
                                   wpl_value_text (difference));

    wpl_table_set_row_data (table, row, GUINT_TO_POINTER (index), NULL);
  }
  return table;
}
