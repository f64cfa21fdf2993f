#include "export/sql-tables.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "export/sql.h"

const WplSqlTable *
wpl_sql_get_table (guint index)
{
  static const WplSqlTable *const lists[] = {wpl_sql_event_tables, wpl_sql_fact_tables};

  for (size_t i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const WplSqlTable *table = lists[i]; table->name; table++)
      if (index-- == 0)
        return table;
  return NULL;
}

const WplSqlTable *
wpl_sql_find_table (const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  const WplSqlTable *table;

  for (guint i = 0; (table = wpl_sql_get_table (i)); i++) {
    if (g_ascii_strcasecmp (table->name, name) == 0)
      return table;
    g_string_append_printf (names, "%s%s", i ? ", " : "", table->name);
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("There is no table “%s”. The tables are: %s."),
               name, names->str);
  return NULL;
}

guint
wpl_sql_table_count_columns (const WplSqlTable *table)
{
  guint count = 0;

  while (table->columns[count].name)
    count++;
  return count;
}

static char *
list_columns (const WplSqlTable *table, gboolean with_types)
{
  GString *list = g_string_new (NULL);

  for (const WplSqlColumn *column = table->columns; column->name; column++) {
    g_string_append_printf (list, "%s%s", list->len ? ", " : "", column->name);
    if (with_types)
      g_string_append_printf (list, " %s", column->type);
  }
  return g_string_free (list, FALSE);
}

char *
wpl_sql_table_declare (const WplSqlTable *table)
{
  g_autofree char *columns = list_columns (table, TRUE);

  return g_strdup_printf ("CREATE TABLE \"%s\" (%s)", table->name, columns);
}

WplTable *
wpl_sql_describe_tables (void)
{
  static const WplTableColumn columns[] = {
      {"table", N_ ("Table"), WPL_VALUE_TEXT},
      {"purpose", N_ ("Holds"), WPL_VALUE_TEXT},
      {"columns", N_ ("Columns"), WPL_VALUE_TEXT, WPL_TABLE_BELOW},
  };
  WplTable *description = wpl_table_new ("tables", NULL, columns, G_N_ELEMENTS (columns));
  const WplSqlTable *table;

  for (guint i = 0; (table = wpl_sql_get_table (i)); i++) {
    g_autofree char *names = list_columns (table, FALSE);

    WPL_TABLE_ADD_ROW (description, wpl_value_text (table->name),
                       wpl_value_text (_ (table->purpose)), wpl_value_text (names));
  }
  return description;
}
