#include "metrics/listing.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "metrics/catalogue.h"
#include "metrics/formula.h"

typedef struct {
  WplReport *report;
  const char *text;
  GStrv words; /* of the text, in lower case */
  const WplChip *chip;
  WplCounterConfig *config; /* of nothing: for asking about the chip */
  GHashTable *scheduled;    /* the counters that were seen to fit into passes */
  WplTable *counters;
} Listing;

static const char *const family_ids[] = {
    [WPL_METRIC_PERFWORKS] = "perfworks",
    [WPL_METRIC_NVPROF] = "nvprof",
    [WPL_METRIC_NVPROF_EVENT] = "nvprof-event",
};

static gboolean
has_words (const Listing *listing, const char *name, const char *description)
{
  g_autofree char *both = g_strjoin (" ", name, description, NULL);
  g_autofree char *lower = g_utf8_strdown (both, -1);

  for (char **word = listing->words; *word; word++)
    if (!strstr (lower, *word))
      return FALSE;
  return TRUE;
}

/* Returns the number of passes. */
static size_t
schedule (Listing *listing, const GString *plan)
{
  WplCounterConfig *config = wpl_counter_config_new (listing->chip, plan->str);
  size_t n_passes = config ? config->n_passes : 0;

  for (size_t i = 0; config && i < config->n_names; i++)
    g_hash_table_add (listing->scheduled, g_strdup (config->names[i]));
  wpl_counter_config_free (config);
  return n_passes;
}

static gboolean
is_scheduled (const char *name, double *value, gpointer scheduled)
{
  *value = 0;
  return g_hash_table_contains (scheduled, name);
}

static gboolean
is_available (Listing *listing, const WplMetric *metric)
{
  g_autoptr (GString) plan = g_string_new (NULL);
  double unused;

  if (!metric->formula || !listing->chip)
    return metric->formula != NULL;
  if (wpl_formula_evaluate (metric->formula, is_scheduled, listing->scheduled, &unused))
    return TRUE;
  wpl_formula_append_needs (plan, metric->formula);
  schedule (listing, plan);
  return wpl_formula_evaluate (metric->formula, is_scheduled, listing->scheduled, &unused);
}

static void
add_sets (Listing *listing, const WplMetricSet *only)
{
  const WplTableColumn columns[] = {
      {"name", N_ ("Set"), WPL_VALUE_TEXT},
      {"metrics", N_ ("Metrics"), WPL_VALUE_COUNT},
      {"passes", N_ ("Passes"), WPL_VALUE_COUNT, listing->chip ? 0 : WPL_TABLE_DATA_ONLY},
      {"description", N_ ("Shows"), WPL_VALUE_TEXT},
  };
  g_autoptr (WplTable) table = wpl_table_new ("sets", _ ("Sets"), columns, G_N_ELEMENTS (columns));

  for (const WplMetricSet *set = wpl_catalogue_get_sets (); set->name; set++) {
    if (only && set != only)
      continue;

    g_autoptr (GPtrArray) members = wpl_catalogue_choose (set->name, NULL);
    g_autoptr (GString) plan = g_string_new (NULL);
    for (guint i = 0; i < members->len; i++)
      wpl_formula_append_needs (plan, ((const WplMetricChoice *) members->pdata[i])->formula);
    WPL_TABLE_ADD_ROW (table, wpl_value_text (set->name), wpl_value_count (members->len),
                       listing->chip ? wpl_value_count ((int64_t) schedule (listing, plan))
                                     : wpl_value_none (),
                       wpl_value_text (_ (set->description)));
  }
  wpl_report_add_table (listing->report, table);
}

static char *
describe (const Listing *listing, const WplMetric *metric, gboolean available)
{
  GString *text = g_string_new (_ (metric->description));

  if (!available) {
    g_string_append (text, ". ");
    if (metric->formula)
      g_string_append_printf (text, _ ("%s lacks it."), listing->chip->name);
    else
      g_string_append (text, _ ("No GPU since Turing has it."));
  }
  if (!available && metric->near) {
    g_string_append_c (text, ' ');
    g_string_append_printf (text, _ ("The nearest is %s."), metric->near);
  }
  return g_string_free (text, FALSE);
}

/* Returns how many there are. */
static guint
add_metrics (Listing *listing, const WplMetricSet *set)
{
  static const WplTableColumn columns[] = {
      {"name", N_ ("Name"), WPL_VALUE_TEXT},
      {"unit", N_ ("Unit"), WPL_VALUE_TEXT, WPL_TABLE_OPTIONAL},
      {"family", N_ ("From"), WPL_VALUE_TEXT, WPL_TABLE_OPTIONAL},
      {"description", N_ ("Description"), WPL_VALUE_TEXT, WPL_TABLE_BELOW},
      {"available", N_ ("Available"), WPL_VALUE_BOOLEAN, WPL_TABLE_DATA_ONLY},
      {"formula", N_ ("Formula"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"nearest", N_ ("Nearest"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
  };
  g_autoptr (WplTable) table =
      wpl_table_new ("metrics", _ ("Metrics"), columns, G_N_ELEMENTS (columns));

  for (const WplMetric *metric = wpl_catalogue_get_metrics (); metric->name; metric++) {
    if (set ? !wpl_metric_set_holds (set, metric)
            : !has_words (listing, metric->name, _ (metric->description)))
      continue;

    gboolean available = is_available (listing, metric);
    g_autofree char *description = describe (listing, metric, available);
    WPL_TABLE_ADD_ROW (table, wpl_value_text (metric->name), wpl_value_text (metric->unit),
                       wpl_value_text (family_ids[metric->family]), wpl_value_text (description),
                       wpl_value_boolean (available), wpl_value_text (metric->formula),
                       wpl_value_text (metric->near));
  }
  wpl_report_add_table (listing->report, table);
  return wpl_table_get_n_rows (table);
}

static void
add_counter (const char *base, const char *ending, void *user_data)
{
  Listing *listing = user_data;
  g_autofree char *name = g_strconcat (base, ending, NULL);
  const char *description;
  const char *unit;

  if (wpl_counter_config_describe (listing->config, name, &description, &unit) &&
      has_words (listing, name, description))
    WPL_TABLE_ADD_ROW (listing->counters, wpl_value_text (name),
                       wpl_value_text (wpl_metric_unit_from_perfworks (name, unit)),
                       wpl_value_text (description));
}

static guint
add_counters (Listing *listing)
{
  static const WplTableColumn columns[] = {
      {"name", N_ ("Name"), WPL_VALUE_TEXT},
      {"unit", N_ ("Unit"), WPL_VALUE_TEXT, WPL_TABLE_OPTIONAL},
      {"description", N_ ("Description"), WPL_VALUE_TEXT, WPL_TABLE_BELOW},
  };
  g_autoptr (WplTable) table =
      wpl_table_new ("counters", _ ("The chip’s own counters"), columns, G_N_ELEMENTS (columns));

  listing->counters = table;
  wpl_counter_config_list (listing->config, add_counter, listing);
  wpl_table_sort (table, 0, FALSE);
  wpl_report_add_table (listing->report, table);
  return wpl_table_get_n_rows (table);
}

static void
add_matches (Listing *listing)
{
  const WplMetric *named = wpl_catalogue_find (listing->text);
  guint count = add_metrics (listing, NULL);

  if (listing->chip)
    count += add_counters (listing);
  if (named && named->formula && !g_str_equal (named->formula, named->name))
    wpl_report_add_note (listing->report, "%s = %s", named->name, named->formula);
  if (count == 0 && listing->chip)
    wpl_report_add_note (listing->report, _ ("No metric has “%s” in its name or description."),
                         listing->text);
  else if (count == 0)
    wpl_report_add_note (listing->report,
                         _ ("No metric in the catalogue has “%s” in its name or description. With "
                            "--chip, such as --chip GH100, all of a chip’s counters are searched."),
                         listing->text);
}

WplReport *
wpl_listing_new (const char *text, const WplChip *chip, GError **error)
{
  g_autofree char *lower = g_utf8_strdown (text, -1);
  g_auto (GStrv) words = g_strsplit (lower, " ", -1);
  g_autoptr (GHashTable) scheduled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Listing listing = {NULL,     text, words, chip, chip ? wpl_counter_config_new (chip, "") : NULL,
                     scheduled};
  const WplMetricSet *set = wpl_catalogue_get_sets ();

  if (chip && !listing.config) {
    g_set_error (
        error, WPL_ERROR, WPL_ERROR_USAGE,
        _ ("This CUPTI knows no chip “%s”. Try TU104 (T4), GA100 (A100), GA102 (RTX 3090), "
           "AD102 (RTX 4090, L40), GH100 (H100, H200), GB100 (B200) or GB202 (RTX 5090)."),
        chip->name);
    return NULL;
  }
  while (set->name && !g_str_equal (set->name, text))
    set++;

  listing.report = wpl_report_new (NULL);
  if (set->name || !*text) {
    add_sets (&listing, set->name ? set : NULL);
    add_metrics (&listing, set->name ? set : NULL);
  } else {
    add_matches (&listing);
  }
  wpl_counter_config_free (listing.config);
  return listing.report;
}
