#include "base/table.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"

typedef struct {
  gpointer data;
  GDestroyNotify destroy;
  WplValue values[];
} Row;

struct WplTable {
  GStringChunk *strings;
  const char *key;
  const char *title;
  WplTableColumn *columns;
  guint n_columns;
  GPtrArray *rows;
};

static const char *
keep_string (WplTable *table, const char *text)
{
  return text ? g_string_chunk_insert (table->strings, text) : NULL;
}

static void
free_row (gpointer data)
{
  Row *row = data;

  if (row->destroy)
    row->destroy (row->data);
  g_free (row);
}

WplTable *
wpl_table_new (const char *key, const char *title, const WplTableColumn *columns, guint n_columns)
{
  WplTable *table = g_atomic_rc_box_new0 (WplTable);

  table->strings = g_string_chunk_new (4096);
  table->key = keep_string (table, key);
  table->title = keep_string (table, title);
  table->rows = g_ptr_array_new_with_free_func (free_row);
  table->n_columns = n_columns;
  table->columns = g_memdup2 (columns, n_columns * sizeof *columns);
  for (guint i = 0; i < n_columns; i++) {
    WplTableColumn *column = &table->columns[i];

    column->key = keep_string (table, column->key);
    column->unit = keep_string (table, column->unit);
    /* gettext maps "" to the catalogue's header. */
    if (column->title && *column->title)
      column->title = keep_string (table, _ (column->title));
    else
      column->title = column->title ? "" : column->key;
  }
  return table;
}

void
wpl_table_rename (WplTable *table, const char *key, const char *title)
{
  table->key = keep_string (table, key);
  table->title = keep_string (table, title);
}

WplTable *
wpl_table_ref (WplTable *table)
{
  return g_atomic_rc_box_acquire (table);
}

static void
clear_table (gpointer data)
{
  WplTable *table = data;

  g_ptr_array_unref (table->rows);
  g_free (table->columns);
  g_string_chunk_free (table->strings);
}

void
wpl_table_unref (WplTable *table)
{
  g_atomic_rc_box_release_full (table, clear_table);
}

guint
wpl_table_add_row (WplTable *table, const WplValue *values, guint n_values)
{
  g_return_val_if_fail (n_values == table->n_columns, 0);

  Row *row = g_malloc0 (sizeof (Row) + n_values * sizeof (WplValue));
  for (guint i = 0; i < n_values; i++) {
    row->values[i] = values[i];
    if (values[i].type == WPL_VALUE_TEXT)
      row->values[i].text = keep_string (table, values[i].text);
  }
  g_ptr_array_add (table->rows, row);
  return table->rows->len - 1;
}

static Row *
get_row (const WplTable *table, guint row)
{
  g_assert (row < table->rows->len);
  return g_ptr_array_index (table->rows, row);
}

void
wpl_table_set_row_data (WplTable *table, guint row, gpointer data, GDestroyNotify destroy)
{
  Row *target = get_row (table, row);

  if (target->destroy)
    target->destroy (target->data);
  target->data = data;
  target->destroy = destroy;
}

gpointer
wpl_table_get_row_data (const WplTable *table, guint row)
{
  return get_row (table, row)->data;
}

typedef struct {
  guint column;
  gboolean descending;
} SortOrder;

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const SortOrder *order = user_data;
  WplValue left = (*(const Row *const *) a)->values[order->column];
  WplValue right = (*(const Row *const *) b)->values[order->column];

  return order->descending ? wpl_value_compare (right, left) : wpl_value_compare (left, right);
}

void
wpl_table_sort (WplTable *table, guint column, gboolean descending)
{
  g_return_if_fail (column < table->n_columns);

  g_ptr_array_sort_with_data (table->rows, compare_rows, &(SortOrder){column, descending});
}

const char *
wpl_table_get_key (const WplTable *table)
{
  return table->key;
}

const char *
wpl_table_get_title (const WplTable *table)
{
  return table->title;
}

guint
wpl_table_get_n_rows (const WplTable *table)
{
  return table->rows->len;
}

guint
wpl_table_get_n_columns (const WplTable *table)
{
  return table->n_columns;
}

const WplTableColumn *
wpl_table_get_column (const WplTable *table, guint column)
{
  g_assert (column < table->n_columns);
  return &table->columns[column];
}

WplValue
wpl_table_get_value (const WplTable *table, guint row, guint column)
{
  g_assert (column < table->n_columns);
  return get_row (table, row)->values[column];
}

int
wpl_table_find_column (const WplTable *table, const char *key)
{
  for (guint i = 0; i < table->n_columns; i++)
    if (g_str_equal (table->columns[i].key, key))
      return (int) i;
  return -1;
}

char *
wpl_table_column_format (const WplTableColumn *column, WplValue value)
{
  g_autofree char *text = wpl_value_format (value, column->unit);

  if (column->flags & WPL_TABLE_SIGNED && g_ascii_isdigit (*text) &&
      wpl_value_compare (value, wpl_value_integer (0)) > 0)
    return g_strconcat ("+", text, NULL);
  return g_steal_pointer (&text);
}

char *
wpl_table_format_cell (const WplTable *table, guint row, guint column)
{
  return wpl_table_column_format (&table->columns[column],
                                  wpl_table_get_value (table, row, column));
}

/* Without a row, the line of keys. */
static void
append_csv_line (GString *out, const WplTable *table, const Row *row)
{
  const char *separator = "";

  for (guint i = 0; i < table->n_columns; i++) {
    if (table->columns[i].flags & WPL_TABLE_DISPLAY_ONLY)
      continue;
    g_string_append (out, separator);
    wpl_value_append_csv (out, row ? row->values[i] : wpl_value_text (table->columns[i].key));
    separator = ",";
  }
  g_string_append_c (out, '\n');
}

void
wpl_table_append_csv (GString *out, const WplTable *table)
{
  append_csv_line (out, table, NULL);
  for (guint row = 0; row < table->rows->len; row++)
    append_csv_line (out, table, get_row (table, row));
}

static void
append_json_object (GString *out, const WplTable *table, const Row *row)
{
  const char *separator = "";

  g_string_append_c (out, '{');
  for (guint i = 0; i < table->n_columns; i++) {
    if (table->columns[i].flags & WPL_TABLE_DISPLAY_ONLY)
      continue;
    g_string_append (out, separator);
    wpl_text_append_json (out, table->columns[i].key);
    g_string_append (out, ": ");
    wpl_value_append_json (out, row->values[i]);
    separator = ", ";
  }
  g_string_append_c (out, '}');
}

void
wpl_table_append_json (GString *out, const WplTable *table, guint indent)
{
  g_string_append_c (out, '[');
  for (guint row = 0; row < table->rows->len; row++) {
    g_string_append_printf (out, "%s\n%*s", row ? "," : "", (int) indent + 2, "");
    append_json_object (out, table, get_row (table, row));
  }
  if (table->rows->len > 0)
    g_string_append_printf (out, "\n%*s", (int) indent, "");
  g_string_append_c (out, ']');
}
