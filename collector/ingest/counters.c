/* The counters that each device collects, and the metrics that their values give. */
#include "collector/ingest/client.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/names.h"
#include "metrics/catalogue.h"
#include "metrics/formula.h"

#define MAX_COUNTERS (WPL_RING_MAX_PAYLOAD / sizeof (double))
#define MAX_LISTED_OF_SETS 8 /* in a warning; a set may have hundreds */

typedef struct {
  guint index;
  char *unit; /* Perfworks' */
} Counter;

struct WplCounterSet {
  GHashTable *counters; /* name → Counter */
  GHashTable *left_out; /* the names of those that would have taken another pass */
  char *chip;
  uint32_t n_passes;
  const double *values; /* of the record that is being read, or NULL */
};

struct WplCounters {
  WplCounterSet *arriving;
  WplCounterSet *sets[WPL_WIRE_MAX_DEVICES];
};

static void
free_counter (gpointer counter)
{
  g_free (((Counter *) counter)->unit);
  g_free (counter);
}

static WplCounterSet *
new_set (void)
{
  WplCounterSet *set = g_new0 (WplCounterSet, 1);

  set->counters = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_counter);
  set->left_out = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return set;
}

static void
free_set (WplCounterSet *set)
{
  g_hash_table_unref (set->counters);
  g_hash_table_unref (set->left_out);
  g_free (set->chip);
  g_free (set);
}

WplCounters *
wpl_counters_new (void)
{
  WplCounters *counters = g_new0 (WplCounters, 1);

  counters->arriving = new_set ();
  return counters;
}

void
wpl_counters_free (WplCounters *counters)
{
  for (size_t i = 0; i < G_N_ELEMENTS (counters->sets); i++)
    g_clear_pointer (&counters->sets[i], free_set);
  free_set (counters->arriving);
  g_free (counters);
}

gboolean
wpl_counters_read_name (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireName *record = data;
  const char *text = (const char *) (record + 1);
  const char *space = strchr (text, ' ');
  GHashTable *counters = client->counters->arriving->counters;

  if (record->flags & WPL_NAME_LEFT_OUT)
    return g_hash_table_size (client->counters->arriving->left_out) < MAX_COUNTERS &&
           g_hash_table_add (client->counters->arriving->left_out, g_strdup (text));
  if (!space || record->id != g_hash_table_size (counters) || record->id >= MAX_COUNTERS)
    return FALSE;

  g_autofree char *name = g_strndup (text, space - text);
  if (g_hash_table_contains (counters, name))
    return FALSE;

  const Counter counter = {record->id, g_utf8_make_valid (space + 1, -1)};
  return g_hash_table_insert (counters, g_steal_pointer (&name),
                              g_memdup2 (&counter, sizeof counter));
}

static gboolean
get_counter (const char *name, double *value, gpointer user_data)
{
  const WplCounterSet *set = user_data;
  const Counter *counter = g_hash_table_lookup (set->counters, name);

  *value = counter && set->values ? set->values[counter->index] : 0;
  return counter && isfinite (*value);
}

gboolean
wpl_counter_set_evaluate (const WplCounterSet *set, const char *formula, double *value)
{
  return formula && wpl_formula_evaluate (formula, get_counter, (gpointer) set, value);
}

static char *
find_alternative (const WplMetricChoice *choice)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (choice->entry)
    return g_strdup (choice->entry->near);
  for (const WplMetric *metric = wpl_catalogue_get_metrics (); metric->name; metric++)
    if (metric->family == WPL_METRIC_PERFWORKS)
      g_strv_builder_add (builder, metric->name);

  g_auto (GStrv) names = g_strv_builder_end (builder);
  g_auto (GStrv) nearest = wpl_name_suggest (choice->name, (const char *const *) names, 1);
  return g_strdup (nearest[0]);
}

static void
report_missing (WplClient *client, const WplCounterSet *set, const WplMetricChoice *choice)
{
  const WplProblem problem = {"counters-missing", .severity = WPL_SEVERITY_WARNING};
  g_autofree char *near = find_alternative (choice);

  if (near)
    wpl_client_report (client, problem,
                       _ ("This GPU (%s) cannot measure %s here. The nearest metric is %s."),
                       set->chip, choice->name, near);
  else
    wpl_client_report (client, problem,
                       _ ("This GPU (%s) cannot measure %s here. “warpline metrics --chip %s” "
                          "lists what it has."),
                       set->chip, choice->name, set->chip);
}

static gboolean
get_counter_of_any_pass (const char *name, double *value, gpointer set)
{
  return get_counter (name, value, set) ||
         g_hash_table_contains (((const WplCounterSet *) set)->left_out, name);
}

static void
report_absent (WplClient *client, const WplCounterSet *set)
{
  const GPtrArray *metrics = client->run->metrics;
  g_autoptr (GString) left_out = g_string_new (NULL);
  guint n_left_out = 0;
  guint n_unlisted = 0;
  double unused;

  for (guint i = 0; i < metrics->len; i++) {
    const WplMetricChoice *choice = metrics->pdata[i];

    if (wpl_counter_set_evaluate (set, choice->formula, &unused))
      continue;
    if (!choice->formula ||
        !wpl_formula_evaluate (choice->formula, get_counter_of_any_pass, (gpointer) set, &unused)) {
      if (choice->by_name)
        report_missing (client, set, choice);
    } else if (n_left_out++ < MAX_LISTED_OF_SETS || choice->by_name) {
      g_string_append_printf (left_out, "%s%s", left_out->len > 0 ? ", " : "", choice->name);
    } else {
      n_unlisted++;
    }
  }
  if (n_unlisted > 0)
    g_string_append_printf (left_out, _ (" and %u more"), n_unlisted);
  if (left_out->len > 0)
    wpl_client_report (client, (WplProblem){"counters-missing", .severity = WPL_SEVERITY_WARNING},
                       _ ("Without replay there is one pass, and these did not fit into it: %s. "
                          "Application replay collects them, and also runs each kernel only once."),
                       left_out->str);
}

gboolean
wpl_counters_read_set (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireCounterSet *record = data;
  WplCounterSet *set = client->counters->arriving;

  client->counters->arriving = new_set ();
  if (record->device >= WPL_WIRE_MAX_DEVICES ||
      record->n_counters != g_hash_table_size (set->counters)) {
    free_set (set);
    return FALSE;
  }
  set->chip = g_utf8_make_valid ((const char *) (record + 1), -1);
  set->n_passes = record->n_passes;
  g_clear_pointer (&client->counters->sets[record->device], free_set);
  client->counters->sets[record->device] = set;

  if (client->run->metrics)
    report_absent (client, set);
  if (client->run->options.pm_sampling)
    wpl_activity_report_missing (client, set, set->chip);
  return TRUE;
}

uint32_t
wpl_counters_get_n_passes (WplClient *client, uint32_t device)
{
  const WplCounterSet *set = device < WPL_WIRE_MAX_DEVICES ? client->counters->sets[device] : NULL;

  return set ? set->n_passes : 0;
}

static void
add_metrics (WplClient *client, const WplCounterSet *set, WplId launch)
{
  const GPtrArray *metrics = client->run->metrics;

  for (guint i = 0; i < metrics->len; i++) {
    const WplMetricChoice *choice = metrics->pdata[i];
    const Counter *counter = g_hash_table_lookup (set->counters, choice->name);
    WplMetricValue metric = {launch, choice->name, .instance = WPL_WHOLE_DEVICE};

    if (wpl_counter_set_evaluate (set, choice->formula, &metric.value)) {
      metric.unit = choice->entry ? choice->entry->unit
                                  : wpl_metric_unit_from_perfworks (choice->name, counter->unit);
      wpl_measurement_writer_add_metric (client->run->measurements, &metric);
    } else if (counter) {
      wpl_client_report (client, (WplProblem){"counters-missing", .severity = WPL_SEVERITY_WARNING},
                         _ ("The GPU gave no value for some metrics, which are left out. It does "
                            "that for the units that MIG instances share. Otherwise, collect again "
                            "while no other process uses the GPU."));
    }
  }
}

gboolean
wpl_counters_read_values (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireCounters *record = data;
  WplCounterSet *set =
      record->device < WPL_WIRE_MAX_DEVICES ? client->counters->sets[record->device] : NULL;
  WplMeasuredLaunch *launch = wpl_measured_get_current (client);
  gboolean over_time = client->run->options.pm_sampling;
  double duration_ns;

  if (!set || extra_size < g_hash_table_size (set->counters) * sizeof (double) ||
      (!over_time && (!launch || !client->run->metrics)))
    return FALSE;

  set->values = (const double *) (record + 1);
  if (over_time) {
    wpl_activity_add_sample (client, set, record);
  } else {
    if (wpl_counter_set_evaluate (set, WPL_DURATION_COUNTER, &duration_ns))
      launch->duration_ns = (int64_t) CLAMP (duration_ns, 0, 1e18);
    add_metrics (client, set, launch->id);
  }
  set->values = NULL;
  return TRUE;
}
