/* The page's lists, as tables. */
#include "analysis/kernel/page.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "metrics/catalogue.h"

static WplValue
get_count (double count)
{
  return count > 0 && count < 9e18 ? wpl_value_count ((int64_t) count) : wpl_value_none ();
}

WplTable *
wpl_kernel_card_build_table (const WplKernelPage *page, const WplKernelCard *card)
{
  WplTableFlags compared = page->baseline != NULL ? 0 : WPL_TABLE_DATA_ONLY;
  gboolean is_stalls = card->chart == WPL_CHART_STALLS;
  const WplTableColumn columns[] = {
      {"key", NULL, WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"label", is_stalls ? N_ ("Reason") : N_ ("Figure"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
      {"value", NULL, WPL_VALUE_NUMBER, WPL_TABLE_DATA_ONLY},
      {"shown", is_stalls ? N_ ("Share") : N_ ("Value"), WPL_VALUE_NUMBER, WPL_TABLE_DISPLAY_ONLY},
      {"baseline", N_ ("Baseline"), WPL_VALUE_NUMBER, compared},
      {"change", N_ ("Change"), WPL_VALUE_NUMBER, compared | WPL_TABLE_DISPLAY_ONLY},
      {"meaning", N_ ("Meaning"), WPL_VALUE_TEXT,
       WPL_TABLE_DISPLAY_ONLY | (is_stalls ? WPL_TABLE_BELOW : WPL_TABLE_DATA_ONLY)},
  };
  WplTable *table = wpl_table_new (card->id, card->title, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (card->rows, WplKernelRow, i);

    WPL_TABLE_ADD_ROW (table, wpl_value_text (row->key), wpl_value_text (row->label), row->value,
                       wpl_value_text (row->text), row->baseline, wpl_value_text (row->change),
                       wpl_value_text (row->hint));
  }
  return table;
}

static const char *
get_path (const WplKernelCode *code, const WplCodeSpot *spot)
{
  const WplCodeFile *file = spot != NULL ? wpl_kernel_code_find_file (code, spot->file) : NULL;

  return file != NULL ? file->path : NULL;
}

static WplValue
get_line (const WplCodeSpot *spot)
{
  return spot != NULL && spot->file != 0 ? wpl_value_integer (spot->line) : wpl_value_none ();
}

WplTable *
wpl_kernel_page_build_faults (const WplKernelPage *page)
{
  static const WplTableColumn columns[] = {
      {"rule", NULL, WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"title", N_ ("Change"), WPL_VALUE_TEXT},
      {"estimated_gain", NULL, WPL_VALUE_PERCENT, WPL_TABLE_DATA_ONLY},
      {"gain", N_ ("Could save"), WPL_VALUE_NUMBER, WPL_TABLE_DISPLAY_ONLY},
      {"place", N_ ("Where"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
      {"file", NULL, WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"line", NULL, WPL_VALUE_INTEGER, WPL_TABLE_DATA_ONLY},
      {"evidence", N_ ("Evidence"), WPL_VALUE_TEXT, WPL_TABLE_BELOW},
      {"advice", N_ ("Try"), WPL_VALUE_TEXT, WPL_TABLE_BELOW},
  };
  WplTable *table = wpl_table_new ("faults", _ ("What to try, with estimated savings"), columns,
                                   G_N_ELEMENTS (columns));
  const WplKernelCode *code = page->profile->code;

  for (guint i = 0; i < page->verdict->faults->len; i++) {
    const WplKernelFault *fault = &g_array_index (page->verdict->faults, WplKernelFault, i);
    g_autofree char *place =
        fault->spot != NULL ? wpl_kernel_code_dup_place (code, fault->spot) : NULL;
    g_autofree char *gain =
        isfinite (fault->gain) ? g_strdup_printf (_ ("about %.0f%%"), 100 * fault->gain) : NULL;

    WPL_TABLE_ADD_ROW (
        table, wpl_value_text (wpl_fault_get_id (fault->kind)), wpl_value_text (fault->title),
        wpl_value_percent (round (fault->gain * 100) / 100), wpl_value_text (gain),
        wpl_value_text (place), wpl_value_text (get_path (code, fault->spot)),
        get_line (fault->spot), wpl_value_text (fault->evidence), wpl_value_text (fault->advice));
  }
  return table;
}

static const char *
find_function_name (const WplKernelCode *code, WplId function)
{
  for (guint i = 0; i < code->functions->len; i++)
    if (g_array_index (code->functions, WplCodeFunction, i).id == function)
      return g_array_index (code->functions, WplCodeFunction, i).name;
  return NULL;
}

static void
add_spot (WplTable *table, const WplKernelCode *code, const WplCodeSpot *spot, const char *text)
{
  g_autofree char *place = wpl_kernel_code_dup_place (code, spot);
  g_autofree char *remarks = wpl_code_spot_dup_remarks (spot);
  WplStall worst = wpl_stalls_find_worst (spot->stalls);
  const WplStallInfo *stall = worst != WPL_N_STALLS ? wpl_stall_get_info (worst) : NULL;

  WPL_TABLE_ADD_ROW (
      table, wpl_value_percent (spot->heat), wpl_value_text (place),
      wpl_value_text (get_path (code, spot)), get_line (spot),
      wpl_value_text (find_function_name (code, spot->function)),
      spot->function != 0 ? wpl_value_integer ((int64_t) spot->pc_offset) : wpl_value_none (),
      get_count (spot->costs[WPL_COST_SAMPLES]), get_count (spot->costs[WPL_COST_EXECUTED]),
      wpl_value_text (stall != NULL ? stall->id : NULL),
      wpl_value_text (stall != NULL ? _ (stall->label) : NULL), wpl_value_text (text),
      wpl_value_text (remarks));
}

static WplTable *
new_code_table (const WplKernelCode *code, const char *key, const char *title, gboolean has_text)
{
  gboolean is_sampled = code != NULL && code->total.costs[WPL_COST_SAMPLES] > 0;
  const WplTableColumn columns[] = {
      {"share", is_sampled ? N_ ("Samples") : N_ ("Executed"), WPL_VALUE_PERCENT},
      {"place", N_ ("Where"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
      {"file", NULL, WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"line", NULL, WPL_VALUE_INTEGER, WPL_TABLE_DATA_ONLY},
      {"function", NULL, WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"pc_offset", NULL, WPL_VALUE_INTEGER, WPL_TABLE_DATA_ONLY},
      {"samples", NULL, WPL_VALUE_COUNT, WPL_TABLE_DATA_ONLY},
      {"executed", NULL, WPL_VALUE_COUNT, WPL_TABLE_DATA_ONLY},
      {"stall", NULL, WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"stall_label", N_ ("Main stall"), WPL_VALUE_TEXT,
       WPL_TABLE_DISPLAY_ONLY | (is_sampled ? WPL_TABLE_OPTIONAL : WPL_TABLE_DATA_ONLY)},
      {"code", N_ ("Code"), WPL_VALUE_TEXT, has_text ? 0 : WPL_TABLE_DATA_ONLY},
      {"remarks", N_ ("Remarks"), WPL_VALUE_TEXT, WPL_TABLE_BELOW},
  };

  return wpl_table_new (key, title, columns, G_N_ELEMENTS (columns));
}

WplTable *
wpl_kernel_page_build_lines (const WplKernelPage *page)
{
  const WplKernelCode *code = page->profile->code;
  gboolean has_lines = code != NULL && code->lines->len > 0;
  WplTable *table = new_code_table (
      code, "hot_lines", has_lines ? _ ("Hottest lines") : _ ("Hottest instructions"),
      has_lines ? g_array_index (code->files, WplCodeFile, 0).text != NULL
                : code != NULL && code->has_sass);

  for (guint i = 0; code != NULL && i < wpl_kernel_code_get_spots (code)->len; i++) {
    const WplCodeSpot *spot = &g_array_index (wpl_kernel_code_get_spots (code), WplCodeSpot, i);
    g_autofree char *text = spot->heat > 0 ? wpl_kernel_code_dup_text (code, spot) : NULL;

    if (spot->heat > 0)
      add_spot (table, code, spot, text);
  }
  wpl_table_sort (table, 0, TRUE);
  return table;
}

WplTable *
wpl_kernel_page_build_instructions (const WplKernelPage *page)
{
  const WplKernelCode *code = page->profile->code;
  WplTable *table =
      new_code_table (code, "instructions", _ ("Instructions"), code != NULL && code->has_sass);

  for (guint i = 0; code != NULL && i < code->instructions->len; i++) {
    const WplCodeSpot *spot = &g_array_index (code->instructions, WplCodeSpot, i);

    add_spot (table, code, spot, spot->sass);
  }
  return table;
}

static WplValue
get_metric_value (double value)
{
  return value == floor (value) && fabs (value) < 9e18 ? wpl_value_count ((int64_t) value)
                                                       : wpl_value_number (value);
}

WplTable *
wpl_kernel_page_build_metrics (const WplKernelPage *page)
{
  WplTableFlags compared = page->baseline != NULL ? 0 : WPL_TABLE_DATA_ONLY;
  const WplTableColumn columns[] = {
      {"metric", N_ ("Metric"), WPL_VALUE_TEXT},
      {"value", N_ ("Value"), WPL_VALUE_NUMBER, WPL_TABLE_LONG},
      {"unit", N_ ("Unit"), WPL_VALUE_TEXT, WPL_TABLE_WORD},
      {"baseline", N_ ("Baseline"), WPL_VALUE_NUMBER, compared | WPL_TABLE_LONG},
      {"change", N_ ("Change"), WPL_VALUE_NUMBER,
       compared | WPL_TABLE_DISPLAY_ONLY | WPL_TABLE_LONG},
      {"description", N_ ("Description"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY | WPL_TABLE_BELOW},
  };
  WplTable *table = wpl_table_new ("metrics", _ ("All metrics"), columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < page->profile->metrics->len; i++) {
    const WplMetricValue *metric = &g_array_index (page->profile->metrics, WplMetricValue, i);
    const WplMetric *entry = wpl_catalogue_find (metric->name);
    double before = page->baseline != NULL
                        ? wpl_metrics_find_value (page->baseline->metrics, metric->name)
                        : NAN;
    gboolean is_percent = g_str_equal (metric->unit, "%");
    double scale = is_percent ? 0.01 : 1;
    g_autofree char *change =
        wpl_kernel_format_change (metric->value * scale, before * scale, is_percent);

    WPL_TABLE_ADD_ROW (table, wpl_value_text (metric->name), get_metric_value (metric->value),
                       wpl_value_text (metric->unit), get_metric_value (before),
                       wpl_value_text (change),
                       wpl_value_text (entry != NULL ? _ (entry->description) : NULL));
  }
  return table;
}
