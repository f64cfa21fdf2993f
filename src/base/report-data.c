/* Writes a report for scripts and spreadsheets. */
#include "base/report.h"

#include "base/text.h"

static WplTable *
tabulate_problems (const WplReport *report)
{
  static const char *const severities[] = {"note", "warning", "loss"};
  static const WplTableColumn columns[] = {
      {"kind", NULL, WPL_VALUE_TEXT},
      {"severity", NULL, WPL_VALUE_TEXT},
      {"count", NULL, WPL_VALUE_COUNT},
      {"message", NULL, WPL_VALUE_TEXT},
  };
  WplTable *table = wpl_table_new ("problems", NULL, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->kind == WPL_REPORT_PROBLEM)
      WPL_TABLE_ADD_ROW (table, wpl_value_text (item->key),
                         wpl_value_text (severities[item->severity]), item->value,
                         wpl_value_text (item->text));
  }
  return table;
}

void
wpl_report_append_json (GString *out, const WplReport *report)
{
  g_autoptr (WplTable) problems = tabulate_problems (report);

  g_string_append (out, "{\n");
  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (!item->key || item->kind == WPL_REPORT_PROBLEM)
      continue;
    g_string_append (out, "  ");
    wpl_text_append_json (out, item->key);
    g_string_append (out, ": ");
    if (item->table)
      wpl_table_append_json (out, item->table, 2);
    else
      wpl_value_append_json (out, item->value);
    g_string_append (out, ",\n");
  }
  g_string_append (out, "  \"problems\": ");
  wpl_table_append_json (out, problems, 2);
  g_string_append (out, "\n}\n");
}

static WplTable *
tabulate_facts (const WplReport *report)
{
  static const WplTableColumn columns[] = {{"key", NULL, WPL_VALUE_TEXT}, {"value"}};
  WplTable *table = wpl_table_new ("facts", NULL, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->kind == WPL_REPORT_FACT && item->key)
      WPL_TABLE_ADD_ROW (table, wpl_value_text (item->key), item->value);
  }
  return table;
}

static WplTable *
unite_columns (const GPtrArray *tables)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (WplTableColumn));

  g_array_append_vals (columns, &(WplTableColumn){"table", NULL, WPL_VALUE_TEXT}, 1);
  for (guint i = 0; i < tables->len; i++) {
    for (guint j = 0; j < wpl_table_get_n_columns (tables->pdata[i]); j++) {
      const WplTableColumn *column = wpl_table_get_column (tables->pdata[i], j);

      if (!(column->flags & WPL_TABLE_DISPLAY_ONLY) &&
          g_hash_table_add (seen, (gpointer) column->key))
        g_array_append_vals (columns, column, 1);
    }
  }
  return wpl_table_new ("all", NULL, (WplTableColumn *) columns->data, columns->len);
}

static WplTable *
unite_tables (const GPtrArray *tables)
{
  WplTable *united = unite_columns (tables);
  guint n_columns = wpl_table_get_n_columns (united);
  g_autofree WplValue *values = g_new (WplValue, n_columns);

  for (guint i = 0; i < tables->len; i++) {
    const WplTable *table = tables->pdata[i];

    values[0] = wpl_value_text (wpl_table_get_key (table));
    for (guint row = 0; row < wpl_table_get_n_rows (table); row++) {
      for (guint j = 1; j < n_columns; j++) {
        int source = wpl_table_find_column (table, wpl_table_get_column (united, j)->key);
        values[j] = source < 0 ? wpl_value_none () : wpl_table_get_value (table, row, source);
      }
      wpl_table_add_row (united, values, n_columns);
    }
  }
  return united;
}

void
wpl_report_append_csv (GString *out, const WplReport *report)
{
  g_autoptr (GPtrArray) tables = g_ptr_array_new ();

  for (guint i = 0; i < wpl_report_get_n_items (report); i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->table && item->key)
      g_ptr_array_add (tables, item->table);
  }

  g_autoptr (WplTable) table = tables->len == 0   ? tabulate_facts (report)
                               : tables->len == 1 ? wpl_table_ref (tables->pdata[0])
                                                  : unite_tables (tables);
  wpl_table_append_csv (out, table);
}
