#include "metrics/catalogue.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"
#include "metrics/formula.h"

#define MAX_NAME_BYTES 200
#define MAX_CHOICES 1000
#define N_SUGGESTIONS 3

#define BASIC WPL_METRICS_BASIC
#define THROUGHPUT WPL_METRICS_THROUGHPUT
#define MEMORY WPL_METRICS_MEMORY
#define COMPUTE WPL_METRICS_COMPUTE
#define STALLS WPL_METRICS_STALLS
#define ROOFLINE WPL_METRICS_ROOFLINE

#define ACTIVE ".avg.pct_of_peak_sustained_active"
#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"

/* `otherwise` is "", or " | " and the formula for chips that lack the name. */
#define PERFWORKS(name, unit, groups, description, otherwise, near) \
  {name, unit, groups, description, name otherwise, near, WPL_METRIC_PERFWORKS},
#define NVPROF(name, unit, label, formula, near) \
  {name, unit, 0, label, formula, near, WPL_METRIC_NVPROF},
#define EVENT(name, description, formula, near) \
  {name, "count", 0, description, formula, near, WPL_METRIC_NVPROF_EVENT},

static const WplMetric metrics[] = {
#include "metrics/catalogue-perfworks.inc"

#include "metrics/catalogue-nvprof.inc"

#include "metrics/catalogue-events.inc"
    {NULL},
};

static const WplMetricSet sets[] = {
    {"basic", N_ ("Duration, occupancy, instructions and DRAM traffic, in one pass"),
     .groups = BASIC},
    {"throughput", N_ ("Compute and memory against their peaks"), .groups = BASIC | THROUGHPUT},
    {"memory", N_ ("Traffic, hit rates, coalescing, bank conflicts and spills"),
     .groups = BASIC | MEMORY},
    {"compute", N_ ("Use of each pipe, issue slots and divergence"), .groups = BASIC | COMPUTE},
    {"stalls", N_ ("Why warps wait"), .groups = BASIC | STALLS},
    {"roofline", N_ ("Floating-point and tensor operations, with their peaks"),
     .groups = BASIC | ROOFLINE},
    {"full", N_ ("All of the above: everything that the kernel page shows"),
     .groups = BASIC | THROUGHPUT | MEMORY | COMPUTE | STALLS | ROOFLINE},
    {"nvprof", N_ ("Every metric of nvprof that the GPU has"), WPL_METRIC_NVPROF},
    {"nvprof-events", N_ ("Every event of nvprof that the GPU has"), WPL_METRIC_NVPROF_EVENT},
    {NULL},
};

const WplMetric *
wpl_catalogue_get_metrics (void)
{
  return metrics;
}

const WplMetricSet *
wpl_catalogue_get_sets (void)
{
  return sets;
}

const WplMetric *
wpl_catalogue_find (const char *name)
{
  for (const WplMetric *metric = metrics; metric->name; metric++)
    if (g_str_equal (metric->name, name))
      return metric;
  return NULL;
}

gboolean
wpl_metric_set_holds (const WplMetricSet *set, const WplMetric *metric)
{
  return metric->family == set->family && (set->groups == 0 || (set->groups & metric->groups));
}

gboolean
wpl_metric_name_is_perfworks (const char *name)
{
  size_t length = strspn (name, WPL_FORMULA_NAME_CHARACTERS);
  const char *separator = strstr (name, "__");

  return g_ascii_isalpha (*name) && name[length] == '\0' && length <= MAX_NAME_BYTES && separator &&
         strchr (separator, '.') && name[length - 1] != '.';
}

const char *
wpl_metric_unit_from_perfworks (const char *name, const char *unit)
{
  if (strstr (name, ".pct"))
    return "%";
  if (strstr (name, ".per_second"))
    return g_str_has_prefix (unit, "byte") ? "B/s" : "1/s";
  if (strstr (name, ".per_cycle") || g_str_has_suffix (name, ".peak_sustained"))
    return "1/cycle";
  if (g_str_has_suffix (name, "ratio") || g_str_has_suffix (name, ".max_rate"))
    return "ratio";
  return g_str_equal (unit, "byte") ? "B" : g_str_has_prefix (unit, "nano") ? "ns" : "count";
}

static void
choice_free (gpointer data)
{
  WplMetricChoice *choice = data;

  g_free (choice->name);
  g_free (choice->formula);
  g_free (choice);
}

static void
add_choice (GPtrArray *choices, const char *name, const WplMetric *entry, gboolean by_name)
{
  WplMetricChoice added = {.entry = entry, .by_name = by_name};

  for (guint i = 0; i < choices->len; i++) {
    WplMetricChoice *choice = choices->pdata[i];

    if (g_str_equal (choice->name, name)) {
      choice->by_name |= by_name;
      return;
    }
  }
  added.name = g_strdup (name);
  added.formula = g_strdup (entry ? entry->formula : name);
  g_ptr_array_add (choices, g_memdup2 (&added, sizeof added));
}

static gboolean
add_set (GPtrArray *choices, const char *name)
{
  const WplMetricSet *set = sets;

  while (set->name && !g_str_equal (set->name, name))
    set++;
  for (const WplMetric *metric = metrics; set->name && metric->name; metric++)
    if (wpl_metric_set_holds (set, metric) && metric->formula)
      add_choice (choices, metric->name, metric, FALSE);
  return set->name != NULL;
}

static void
refuse_name (const char *name, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *shown = wpl_text_make_safe (name);

  for (const WplMetricSet *set = sets; set->name; set++)
    g_strv_builder_add (builder, set->name);
  for (const WplMetric *metric = metrics; metric->name; metric++)
    if (wpl_catalogue_find (metric->name) == metric)
      g_strv_builder_add (builder, metric->name);

  g_auto (GStrv) names = g_strv_builder_end (builder);
  g_auto (GStrv) nearest = wpl_name_suggest (shown, (const char *const *) names, N_SUGGESTIONS);
  g_autofree char *list = g_strjoinv (", ", nearest);

  if (*list)
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("“%s” is not a metric or a set of them. The nearest: %s. “warpline metrics” "
                    "lists them all."),
                 shown, list);
  else if (strstr (name, "__"))
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("“%s” is not a whole Perfworks name. One ends in what to take of the counter, "
                    "such as .sum, .pct or .avg.pct_of_peak_sustained_elapsed."),
                 shown);
  else
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("“%s” is not a metric or a set of them. Try “basic” or “full”; “warpline "
                    "metrics” lists them all."),
                 shown);
}

GPtrArray *
wpl_catalogue_choose (const char *list, GError **error)
{
  g_autoptr (GPtrArray) choices = g_ptr_array_new_with_free_func (choice_free);
  g_auto (GStrv) names = g_strsplit_set (list, ", \t\r\n", -1);

  if (g_strv_length (names) > MAX_CHOICES) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_LIMIT,
                 _ ("At most %d metrics can be named at once. Collect them in several runs."),
                 MAX_CHOICES);
    return NULL;
  }
  for (char **name = names; *name; name++) {
    const WplMetric *entry = wpl_catalogue_find (*name);

    if (entry || wpl_metric_name_is_perfworks (*name)) {
      add_choice (choices, *name, entry, TRUE);
    } else if (**name && !add_set (choices, *name)) {
      refuse_name (*name, error);
      return NULL;
    }
  }
  if (choices->len == 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("No metric is named. Try “basic” or “full”."));
    return NULL;
  }
  return g_steal_pointer (&choices);
}
