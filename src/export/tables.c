/* Exports the SQL tables: one as CSV, or all as an ordinary SQLite database. */
#include "export/exporter.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "export/sql-tables.h"
#include "export/sql.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static WplSqlQuery *
select_all (WplExporter *exporter, const WplSqlTable *table, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("SELECT * FROM \"%s\"", table->name);

  return wpl_sql_query_new (exporter->trace, &exporter->filter, exporter->work, sql,
                            exporter->options->cancellable, error);
}

static gboolean
pass_on (GError *failure, GError **error)
{
  if (failure)
    g_propagate_error (error, failure);
  return !failure;
}

gboolean
wpl_export_csv (WplExporter *exporter, GError **error)
{
  const char *name = exporter->options->table;
  const WplSqlTable *table = wpl_sql_find_table (name ? name : WPL_SQL_ALL_EVENTS, error);
  g_autoptr (WplSqlQuery) query = table ? select_all (exporter, table, error) : NULL;
  GError *failure = NULL;

  if (!query)
    return FALSE;
  wpl_sql_query_append_csv_header (query, exporter->buffer);
  while (wpl_sql_query_next (query, &failure)) {
    wpl_sql_query_append_csv_row (query, exporter->buffer);
    if (!wpl_exporter_advance (exporter, error))
      return FALSE;
  }
  return pass_on (failure, error);
}

static gboolean
fail_in_database (WplExporter *exporter, sqlite3 *db, GError **error)
{
  return wpl_output_file_fail (exporter->output, sqlite3_errmsg (db), error);
}

static sqlite3_stmt *
create_table (sqlite3 *db, const WplSqlTable *table)
{
  g_autofree char *declaration = wpl_sql_table_declare (table);
  g_autoptr (GString) sql = g_string_new (NULL);
  sqlite3_stmt *insert = NULL;

  g_string_printf (sql, "INSERT INTO \"%s\" VALUES (?", table->name);
  for (guint i = 1; i < wpl_sql_table_count_columns (table); i++)
    g_string_append (sql, ", ?");
  g_string_append_c (sql, ')');

  if (sqlite3_exec (db, declaration, NULL, NULL, NULL) == SQLITE_OK)
    sqlite3_prepare_v2 (db, sql->str, -1, &insert, NULL);
  return insert;
}

static gboolean
insert_row (sqlite3_stmt *insert, const WplValue *values, int n_values)
{
  for (int i = 0; i < n_values; i++) {
    if (values[i].type == WPL_VALUE_TEXT)
      sqlite3_bind_text (insert, i + 1, values[i].text, -1, SQLITE_STATIC);
    else if (values[i].type == WPL_VALUE_NUMBER)
      sqlite3_bind_double (insert, i + 1, values[i].number);
    else if (values[i].type != WPL_VALUE_NONE)
      sqlite3_bind_int64 (insert, i + 1, values[i].integer);
  }

  gboolean inserted = sqlite3_step (insert) == SQLITE_DONE && sqlite3_reset (insert) == SQLITE_OK;

  /* The texts last only until the next row is read. */
  sqlite3_clear_bindings (insert);
  return inserted;
}

static gboolean
copy_table (WplExporter *exporter, sqlite3 *db, const WplSqlTable *table, GError **error)
{
  g_autoptr (sqlite3_stmt) insert = create_table (db, table);

  if (!insert)
    return fail_in_database (exporter, db, error);

  g_autoptr (WplSqlQuery) query = select_all (exporter, table, error);
  GError *failure = NULL;
  if (!query)
    return FALSE;
  for (const WplValue *values; (values = wpl_sql_query_next (query, &failure));) {
    if (!insert_row (insert, values, (int) wpl_sql_query_get_n_columns (query)))
      return fail_in_database (exporter, db, error);
    if (!wpl_exporter_advance (exporter, error))
      return FALSE;
  }
  return pass_on (failure, error);
}

/* The events are stored once, so their union is a view. */
static gboolean
create_union (sqlite3 *db)
{
  const WplSqlTable *all = wpl_sql_find_table (WPL_SQL_ALL_EVENTS, NULL);
  g_autoptr (GString) sql = g_string_new ("CREATE VIEW " WPL_SQL_ALL_EVENTS " AS");

  for (const WplSqlTable *table = wpl_sql_event_tables; table != all; table++) {
    g_string_append (sql, table == wpl_sql_event_tables ? "\nSELECT" : "\nUNION ALL SELECT");
    for (const WplSqlColumn *column = all->columns; column->name; column++) {
      const WplSqlColumn *own = table->columns;

      while (own->name && !g_str_equal (own->name, column->name))
        own++;
      g_string_append (sql, column == all->columns ? " " : ", ");
      if (own->name)
        g_string_append (sql, own->name);
      else if (!g_str_equal (column->name, "kind"))
        g_string_append_printf (sql, "NULL AS %s", column->name);
      else if (table->kinds == WPL_KINDS_CALLS)
        g_string_append_printf (sql, "CASE api WHEN 'driver' THEN '%s' ELSE '%s' END AS kind",
                                wpl_kind_get_id (WPL_KIND_DRIVER_CALL),
                                wpl_kind_get_id (WPL_KIND_RUNTIME_CALL));
      else
        g_string_append_printf (sql, "'%s' AS kind",
                                wpl_kind_get_id (g_bit_nth_lsf (table->kinds, -1)));
    }
    g_string_append_printf (sql, " FROM \"%s\"", table->name);
  }
  return sqlite3_exec (db, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}

gboolean
wpl_export_sqlite (WplExporter *exporter, GError **error)
{
  const char *temp_path = wpl_output_file_get_temp_path (exporter->output);
  g_autoptr (sqlite3) db = NULL;
  const WplSqlTable *table;

  if (!temp_path || exporter->options->gzip) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("A SQLite database needs a plain file, not a pipe or gzip. Give a name such as "
                    "run.sqlite."));
    return FALSE;
  }

  /* Nobody else knows the file yet, and a failure discards it: it needs no locks or journal. An
   * absolute path is never taken for a URI. */
  g_autofree char *path = g_canonicalize_filename (temp_path, NULL);
  if (sqlite3_open_v2 (path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none") ||
      sqlite3_exec (db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL, NULL,
                    NULL))
    return fail_in_database (exporter, db, error);

  for (guint i = 0; (table = wpl_sql_get_table (i)); i++)
    if (!g_str_equal (table->name, WPL_SQL_ALL_EVENTS) && !copy_table (exporter, db, table, error))
      return FALSE;

  if (!create_union (db) || sqlite3_exec (db, "COMMIT", NULL, NULL, NULL) != SQLITE_OK)
    return fail_in_database (exporter, db, error);
  return TRUE;
}
