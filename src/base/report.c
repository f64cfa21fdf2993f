#include "base/report.h"

#include <string.h>

struct WplReport {
  char *title;
  GArray *items;
  GStringChunk *values;
};

static void
clear_item (gpointer data)
{
  WplReportItem *item = data;

  g_free (item->key);
  g_free (item->text);
  g_clear_pointer (&item->table, wpl_table_unref);
}

WplReport *
wpl_report_new (const char *title)
{
  WplReport *report = g_new0 (WplReport, 1);

  report->title = g_strdup (title);
  report->values = g_string_chunk_new (256);
  report->items = g_array_new (FALSE, TRUE, sizeof (WplReportItem));
  g_array_set_clear_func (report->items, clear_item);
  return report;
}

void
wpl_report_free (WplReport *report)
{
  g_array_unref (report->items);
  g_string_chunk_free (report->values);
  g_free (report->title);
  g_free (report);
}

static WplReportItem *
add_item (WplReport *report, WplReportItemKind kind, const char *key, const char *text)
{
  WplReportItem item = {.kind = kind, .key = g_strdup (key), .text = g_strdup (text)};

  g_array_append_val (report->items, item);
  return &g_array_index (report->items, WplReportItem, report->items->len - 1);
}

void
wpl_report_add_fact (WplReport *report, const char *key, const char *title, WplValue value)
{
  if (value.type == WPL_VALUE_TEXT)
    value.text = g_string_chunk_insert (report->values, value.text);
  add_item (report, WPL_REPORT_FACT, key, title)->value = value;
}

void
wpl_report_add_table (WplReport *report, WplTable *table)
{
  add_item (report, WPL_REPORT_TABLE, wpl_table_get_key (table), NULL)->table =
      wpl_table_ref (table);
}

void
wpl_report_add_hidden_table (WplReport *report, WplTable *table)
{
  wpl_report_add_table (report, table);
  g_array_index (report->items, WplReportItem, report->items->len - 1).hidden = TRUE;
}

void
wpl_report_add_heading (WplReport *report, const char *heading)
{
  add_item (report, WPL_REPORT_HEADING, NULL, heading);
}

void
wpl_report_add_note (WplReport *report, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  add_item (report, WPL_REPORT_NOTE, NULL, NULL)->text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
}

void
wpl_report_add_problem (WplReport *report, const char *kind, WplReportSeverity severity,
                        int64_t count, const char *message)
{
  WplReportItem *item = add_item (report, WPL_REPORT_PROBLEM, kind, message);

  item->severity = severity;
  item->value = wpl_value_count (count);
}

void
wpl_report_promote (WplReport *report, guint first)
{
  WplReportItem *items = (WplReportItem *) report->items->data;
  guint n_moved = report->items->len - first;
  g_autofree WplReportItem *moved = g_memdup2 (items + first, n_moved * sizeof *items);
  guint place = 0;

  while (place < first && items[place].kind != WPL_REPORT_HEADING)
    place++;
  memmove (items + place + n_moved, items + place, (first - place) * sizeof *items);
  memcpy (items + place, moved, n_moved * sizeof *items);
}

const char *
wpl_report_get_title (const WplReport *report)
{
  return report->title;
}

guint
wpl_report_get_n_items (const WplReport *report)
{
  return report->items->len;
}

const WplReportItem *
wpl_report_get_item (const WplReport *report, guint index)
{
  g_assert (index < report->items->len);
  return &g_array_index (report->items, WplReportItem, index);
}

static const WplReportItem *
find_item (const WplReport *report, WplReportItemKind kind, const char *key)
{
  for (guint i = 0; i < report->items->len; i++) {
    const WplReportItem *item = wpl_report_get_item (report, i);

    if (item->kind == kind && g_strcmp0 (item->key, key) == 0)
      return item;
  }
  return NULL;
}

WplTable *
wpl_report_find_table (const WplReport *report, const char *key)
{
  const WplReportItem *item = find_item (report, WPL_REPORT_TABLE, key);

  return item ? item->table : NULL;
}

WplValue
wpl_report_find_fact (const WplReport *report, const char *key)
{
  const WplReportItem *item = find_item (report, WPL_REPORT_FACT, key);

  return item ? item->value : wpl_value_none ();
}
