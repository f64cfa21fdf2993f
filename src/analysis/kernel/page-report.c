/* The page for a terminal, where bars are made of characters, and for scripts. */
#include "analysis/kernel/page.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define BAR_CELLS 20

static void
add_table (WplReport *report, WplTable *table, gboolean is_shown)
{
  if (is_shown)
    wpl_report_add_table (report, table);
  else
    wpl_report_add_hidden_table (report, table);
  wpl_table_unref (table);
}

static const char *
advise_on_measuring (const WplTrace *trace)
{
  if (wpl_trace_get_rerun_settings (trace) != NULL)
    return _ ("“warpline collect FILE --kernels NAME” runs the program again to measure it.");
  return _ ("To measure it, record the program with “warpline record --deep”.");
}

void
wpl_kernel_page_report_verdict (const WplKernelPage *page, WplReport *report)
{
  const WplVerdict *verdict = page->verdict;

  wpl_report_add_fact (report, "bound", NULL, wpl_value_text (wpl_bound_get_id (verdict->bound)));
  wpl_report_add_fact (report, "verdict", NULL, wpl_value_text (verdict->title));
  wpl_report_add_fact (report, "evidence", NULL, wpl_value_text (verdict->evidence));
  wpl_report_add_fact (report, "advice", NULL, wpl_value_text (verdict->advice));
  wpl_report_add_fact (report, "caveat", NULL, wpl_value_text (verdict->caveat));
  wpl_report_add_fact (report, "has_counters", NULL,
                       wpl_value_boolean (page->profile->metrics->len > 0));

  wpl_report_add_heading (report, verdict->title);
  wpl_report_add_note (report, "%s%s%s", verdict->evidence, verdict->advice != NULL ? " " : "",
                       verdict->advice != NULL ? verdict->advice : "");
  if (verdict->caveat != NULL)
    wpl_report_add_note (report, "%s", verdict->caveat);
  if (isnan (page->profile->figures.of[WPL_FIGURE_COMPUTE]) && page->profile->obstacle == NULL)
    wpl_report_add_note (report, "%s", advise_on_measuring (page->profile->trace));
  add_table (report, wpl_kernel_page_build_faults (page), TRUE);
  add_table (report, wpl_kernel_page_build_lines (page), TRUE);
}

static char *
format_row (const WplKernelRow *row)
{
  GString *text = g_string_new (NULL);
  g_autofree char *before = wpl_value_format (row->baseline, NULL);

  if (row->value.type == WPL_VALUE_PERCENT) {
    for (int cell = 0; cell < BAR_CELLS; cell++)
      g_string_append (text, cell + 0.5 < row->value.number * BAR_CELLS ? "█" : "·");
    g_string_append_c (text, ' ');
  }
  g_string_append (text, row->text);
  if (row->change != NULL) {
    g_string_append_c (text, ' ');
    g_string_append_printf (text, _ ("(baseline %s: %s)"), before, row->change);
  }
  return g_string_free (text, FALSE);
}

static void
add_card (const WplKernelPage *page, WplReport *report, const WplKernelCard *card)
{
  if (card->chart == WPL_CHART_STALLS) {
    add_table (report, wpl_kernel_card_build_table (page, card), TRUE);
    return;
  }
  /* The report has a section on the launch already. */
  wpl_report_add_heading (
      report, g_str_equal (card->id, "launch") ? _ ("The launch that was judged") : card->title);
  for (guint i = 0; i < card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (card->rows, WplKernelRow, i);
    g_autofree char *text = format_row (row);

    wpl_report_add_fact (report, NULL, row->label, wpl_value_text (text));
  }
  if (card->chart == WPL_CHART_ROOFLINE)
    wpl_report_add_fact (report, NULL, _ ("Against the roof"), wpl_value_text (card->sentence));
  if (card->remark != NULL)
    wpl_report_add_note (report, "%s", card->remark);
}

/* Once as facts, which is handy in JSON, and once as a table, for CSV and for the baseline. */
static void
add_figures (const WplKernelPage *page, WplReport *report)
{
  static const WplTableColumn columns[] = {
      {"key", N_ ("Figure"), WPL_VALUE_TEXT},
      {"value", N_ ("Value"), WPL_VALUE_NUMBER},
      {"approximate", N_ ("Approximate"), WPL_VALUE_BOOLEAN},
      {"baseline", N_ ("Baseline"), WPL_VALUE_NUMBER},
  };
  const WplFigures *figures = &page->profile->figures;
  WplTable *table = wpl_table_new ("figures", _ ("Figures"), columns, G_N_ELEMENTS (columns));

  for (WplFigure figure = WPL_FIGURE_NONE + 1; figure < WPL_N_FIGURES; figure++) {
    const char *key = wpl_figure_get_info (figure)->key;
    WplValue value = wpl_figures_get_value (figures, figure);

    if (value.type == WPL_VALUE_NONE)
      continue;
    if (wpl_report_find_fact (report, key).type == WPL_VALUE_NONE)
      wpl_report_add_fact (report, key, NULL, value);
    WPL_TABLE_ADD_ROW (
        table, wpl_value_text (key), value, wpl_value_boolean (figures->is_coarse[figure]),
        page->baseline != NULL ? wpl_figures_get_value (&page->baseline->figures, figure)
                               : wpl_value_none ());
  }
  add_table (report, table, FALSE);
}

/* The report has its own words for the launch shape, unless there is more to say. */
static gboolean
adds_something (const WplKernelPage *page, const WplKernelCard *card)
{
  if (card->chart == WPL_CHART_OCCUPANCY_CURVES || card->chart == WPL_CHART_WAVES ||
      g_str_equal (card->id, "occupancy"))
    return FALSE;
  return g_str_equal (card->id, "launch") ? page->baseline != NULL || page->profile->is_other_shape
                                          : page->profile->measured != 0;
}

static void
advise_on_gaps (const WplKernelPage *page, WplReport *report)
{
  const WplKernelCode *code = page->profile->code;
  const WplCodeFile *file =
      code != NULL && code->files->len > 0 ? &g_array_index (code->files, WplCodeFile, 0) : NULL;

  for (guint i = 0; i < page->profile->unused_sources->len; i++)
    wpl_report_add_note (report,
                         _ ("%s was not used: the kernel has no lines in a file of that name."),
                         (const char *) page->profile->unused_sources->pdata[i]);
  if (file != NULL && file->text == NULL)
    wpl_report_add_note (
        report, _ ("The trace lacks the text of %s. To see its lines, add --source and its path."),
        file->name);
  if (file == NULL && code != NULL && code->sass_problem != NULL)
    wpl_report_add_note (report, "%s", code->sass_problem);
}

void
wpl_kernel_page_report_details (const WplKernelPage *page, WplReport *report)
{
  for (guint i = 0; i < page->cards->len; i++)
    if (adds_something (page, page->cards->pdata[i]))
      add_card (page, report, page->cards->pdata[i]);
  add_figures (page, report);
  add_table (report, wpl_kernel_page_build_metrics (page), FALSE);
  add_table (report, wpl_kernel_page_build_instructions (page), FALSE);
  advise_on_gaps (page, report);
  for (guint i = 0; i < page->notes->len; i++)
    wpl_report_add_note (report, "%s", (const char *) page->notes->pdata[i]);
}
