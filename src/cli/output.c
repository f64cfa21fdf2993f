#include "cli/output.h"

#include <glib/gi18n.h>

#include "analysis/summary.h"
#include "base/error.h"
#include "base/ink.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "export/html.h"

void
wpl_output_options_add (WplOutputOptions *options, GOptionContext *parser)
{
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &options->json,
       N_ ("Print JSON, in nanoseconds and bytes")},
      {"csv", 0, 0, G_OPTION_ARG_NONE, &options->csv, N_ ("Print CSV, in nanoseconds and bytes")},
      {"html", 0, 0, G_OPTION_ARG_NONE, &options->html, N_ ("Print a web page")},
      {"table", 0, 0, G_OPTION_ARG_FILENAME, &options->table,
       N_ ("Print only this table, with all its rows"), N_ ("NAME")},
      {"top", 0, 0, G_OPTION_ARG_FILENAME, &options->top,
       N_ ("Rows of each table in text: a number, or “all”"), N_ ("N")},
      {"wide", 0, 0, G_OPTION_ARG_NONE, &options->wide,
       N_ ("Keep every column, however narrow the terminal")},
      {NULL},
  };

  g_option_context_add_main_entries (parser, entries, GETTEXT_PACKAGE);
}

void
wpl_output_options_clear (WplOutputOptions *options)
{
  g_clear_pointer (&options->table, g_free);
  g_clear_pointer (&options->top, g_free);
}

static gboolean
get_max_rows (const WplOutputOptions *options, guint *max_rows, GError **error)
{
  guint64 number = options->top || options->table ? 0 : options->default_top;

  if (options->top && !g_str_equal (options->top, "all") &&
      !g_ascii_string_to_unsigned (options->top, 10, 1, G_MAXUINT, &number, NULL)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("--top takes a number of rows or “all”, not “%s”."), options->top);
    return FALSE;
  }
  *max_rows = (guint) number;
  return TRUE;
}

gboolean
wpl_output_options_check (const WplOutputOptions *options, GError **error)
{
  guint max_rows;

  if (options->json + options->csv + options->html > 1) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("Choose one of --json, --csv and --html."));
    return FALSE;
  }
  if (options->top && (options->json || options->csv)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("JSON and CSV always hold every row. Leave out --top."));
    return FALSE;
  }
  return get_max_rows (options, &max_rows, error);
}

/* Returns a report of one table and the problems. */
static WplReport *
select_table (const WplReport *report, const char *key, GError **error)
{
  g_autoptr (WplReport) selected = wpl_report_new (NULL);
  g_autoptr (GString) keys = g_string_new (NULL);
  WplTable *table = wpl_report_find_table (report, key);

  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->table && item->key)
      g_string_append_printf (keys, "%s%s", keys->len ? ", " : "", item->key);
    if (item->kind == WPL_REPORT_PROBLEM)
      wpl_report_add_problem (selected, item->key, item->severity, item->value.integer, item->text);
  }
  if (keys->len == 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("This report has no tables. Leave out --table."));
    return NULL;
  }
  if (!table) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("This report has no table “%s”. Its tables are: %s."), key, keys->str);
    return NULL;
  }

  wpl_report_add_table (selected, table);
  if (wpl_table_get_n_rows (table) == 0)
    wpl_report_add_note (selected, _ ("The table “%s” has no rows."), key);
  return g_steal_pointer (&selected);
}

static void
warn_of_report_problems (const WplReport *report)
{
  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->kind != WPL_REPORT_PROBLEM || item->severity == WPL_REPORT_INFO)
      continue;

    g_autofree char *count = wpl_format_count (item->value.integer);
    if (item->value.integer > 1)
      wpl_terminal_print_warning ("%s× %s", count, item->text);
    else
      wpl_terminal_print_warning ("%s", item->text);
  }
}

void
wpl_output_warn_of_problems (const WplTrace *trace)
{
  g_autoptr (WplReport) report = wpl_report_new (NULL);

  wpl_summary_add_problems (report, trace);
  warn_of_report_problems (report);
}

static void
append_hint_on_rows (GString *text, const WplReport *report, const WplTextStyle *style)
{
  for (guint i = 0; style->max_rows && i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->table && !item->hidden && wpl_table_get_n_rows (item->table) > style->max_rows) {
      g_string_append_c (text, '\n');
      wpl_ink_append (text, style->color, WPL_INK_DIM, _ ("Add --top all to see every row."));
      g_string_append_c (text, '\n');
      return;
    }
  }
}

int
wpl_output_print (const WplReport *report, const WplOutputOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplReport) selected = NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  WplTextStyle style = wpl_terminal_get_style (stdout);

  if (!get_max_rows (options, &style.max_rows, &error))
    return wpl_terminal_fail (error);
  if (options->wide)
    style.width = 0;
  if (options->table) {
    report = selected = select_table (report, options->table, &error);
    if (!selected)
      return wpl_terminal_fail (error);
  }

  if (options->json) {
    wpl_report_append_json (text, report);
  } else if (options->csv) {
    wpl_report_append_csv (text, report);
    warn_of_report_problems (report);
  } else if (options->html) {
    wpl_html_append_report_page (text, report, options->top ? style.max_rows : 0);
  } else {
    wpl_report_append_text (text, report, &style);
    if (!options->top)
      append_hint_on_rows (text, report, &style);
  }
  return wpl_terminal_write (stdout, text, &error) ? WPL_STATUS_OK : wpl_terminal_fail (error);
}
