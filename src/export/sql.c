#include "export/sql.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"
#include "export/sql-tables.h"

#define STEPS_BETWEEN_CANCEL_CHECKS 10000

struct WplSqlQuery {
  WplTrace *trace;
  GCancellable *cancellable;
  sqlite3 *db;
  sqlite3_stmt *statement;
  GPtrArray *names;
  WplValue *values;
  GPtrArray *blobs; /* the current row's, spelt out */
};

void
wpl_sql_query_free (WplSqlQuery *query)
{
  sqlite3_finalize (query->statement);
  sqlite3_close (query->db);
  wpl_trace_unref (query->trace);
  g_clear_object (&query->cancellable);
  g_ptr_array_unref (query->names);
  g_ptr_array_unref (query->blobs);
  g_free (query->values);
  g_free (query);
}

static int
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

static gboolean
open_database (WplSqlQuery *query, const WplFilter *filter, const WplScopeWork *work)
{
  if (sqlite3_open_v2 (":memory:", &query->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
      wpl_sql_add_tables (query->db, query->trace, filter, work, query->cancellable) ||
      wpl_sql_add_functions (query->db))
    return FALSE;

  /* ATTACH counts as reading, though it creates files. */
  sqlite3_limit (query->db, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_db_config (query->db, SQLITE_DBCONFIG_DEFENSIVE, TRUE, NULL);
  if (query->cancellable)
    sqlite3_progress_handler (query->db, STEPS_BETWEEN_CANCEL_CHECKS, is_cancelled,
                              query->cancellable);
  return TRUE;
}

/* Only columns of the tables that the statement mentions. */
static char *
suggest_columns (const char *name, const char *sql)
{
  g_autofree char *folded_sql = g_ascii_strdown (sql, -1);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  const char *dot = strrchr (name, '.');
  const WplSqlTable *table;

  for (guint i = 0; (table = wpl_sql_get_table (i)); i++)
    if (strstr (folded_sql, table->name))
      for (const WplSqlColumn *column = table->columns; column->name; column++)
        g_ptr_array_add (names, (gpointer) column->name);

  g_auto (GStrv) near = wpl_name_suggest (dot ? dot + 1 : name, (const char **) names->pdata, 3);
  return g_strjoinv (", ", near);
}

static void
fail_read_only (GError **error)
{
  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
               _ ("A query can only read the trace. For a database that you can change, use "
                  "“warpline export --format sqlite”."));
}

static void
explain_failure (WplSqlQuery *query, const char *sql, GError **error)
{
  static const char no_table[] = "no such table: ";
  static const char no_column[] = "no such column: ";
  const char *message = sqlite3_errmsg (query->db);

  if (g_cancellable_set_error_if_cancelled (query->cancellable, error))
    return;
  if (g_str_has_prefix (message, no_table) &&
      !wpl_sql_find_table (message + strlen (no_table), error))
    return;

  if (g_str_has_prefix (message, no_column)) {
    const char *name = message + strlen (no_column);
    g_autofree char *near = suggest_columns (name, sql);

    if (*near)
      g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                   _ ("There is no column “%s”. The nearest: %s."), name, near);
    else
      g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                   _ ("There is no column “%s”. “warpline sql --tables” lists them."), name);
  } else if (g_str_has_suffix (message, "may not be modified") ||
             g_str_has_prefix (message, "too many attached")) {
    fail_read_only (error);
  } else {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("The query failed: %s."), message);
  }
}

static gboolean
has_another_statement (sqlite3 *db, const char *rest)
{
  sqlite3_stmt *statement = NULL;
  gboolean found = sqlite3_prepare_v2 (db, rest, -1, &statement, NULL) != SQLITE_OK || statement;

  sqlite3_finalize (statement);
  return found;
}

static void
name_columns (WplSqlQuery *query)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);

  for (int i = 0; i < sqlite3_column_count (query->statement); i++) {
    const char *wanted = sqlite3_column_name (query->statement, i);
    char *name = g_strdup (wanted);

    for (int number = 2; g_hash_table_contains (taken, name); number++) {
      g_free (name);
      name = g_strdup_printf ("%s:%d", wanted, number);
    }
    g_hash_table_add (taken, name);
    g_ptr_array_add (query->names, name);
  }
}

WplSqlQuery *
wpl_sql_query_new (WplTrace *trace, const WplFilter *filter, const WplScopeWork *work,
                   const char *sql, GCancellable *cancellable, GError **error)
{
  g_autoptr (WplSqlQuery) query = g_new0 (WplSqlQuery, 1);
  const char *rest = NULL;

  query->trace = wpl_trace_ref (trace);
  query->cancellable = cancellable ? g_object_ref (cancellable) : NULL;
  query->names = g_ptr_array_new_with_free_func (g_free);
  query->blobs = g_ptr_array_new_with_free_func (g_free);

  if (!open_database (query, filter, work) ||
      sqlite3_prepare_v2 (query->db, sql, -1, &query->statement, &rest) != SQLITE_OK) {
    explain_failure (query, sql, error);
    return NULL;
  }
  if (!query->statement || has_another_statement (query->db, rest)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("Give exactly one statement, such as “SELECT count(*) FROM kernel”."));
    return NULL;
  }
  if (!sqlite3_stmt_readonly (query->statement) || sqlite3_column_count (query->statement) == 0) {
    fail_read_only (error);
    return NULL;
  }

  name_columns (query);
  query->values = g_new0 (WplValue, query->names->len);
  return g_steal_pointer (&query);
}

guint
wpl_sql_query_get_n_columns (const WplSqlQuery *query)
{
  return query->names->len;
}

const char *
wpl_sql_query_get_column_name (const WplSqlQuery *query, guint column)
{
  return g_ptr_array_index (query->names, column);
}

static const char *
spell_blob (WplSqlQuery *query, int column)
{
  const guint8 *bytes = sqlite3_column_blob (query->statement, column);
  GString *text = g_string_new ("x'");

  for (int i = 0; i < sqlite3_column_bytes (query->statement, column); i++)
    g_string_append_printf (text, "%02x", bytes[i]);
  g_ptr_array_add (query->blobs, g_string_free (g_string_append_c (text, '\''), FALSE));
  return g_ptr_array_index (query->blobs, query->blobs->len - 1);
}

static WplValue
read_value (WplSqlQuery *query, int column)
{
  switch (sqlite3_column_type (query->statement, column)) {
  case SQLITE_INTEGER:
    return wpl_value_integer (sqlite3_column_int64 (query->statement, column));
  case SQLITE_FLOAT:
    return wpl_value_number (sqlite3_column_double (query->statement, column));
  case SQLITE_TEXT:
    return wpl_value_text ((const char *) sqlite3_column_text (query->statement, column));
  case SQLITE_BLOB:
    return wpl_value_text (spell_blob (query, column));
  default:
    return wpl_value_none ();
  }
}

const WplValue *
wpl_sql_query_next (WplSqlQuery *query, GError **error)
{
  int status = sqlite3_step (query->statement);

  if (status != SQLITE_ROW) {
    if (status != SQLITE_DONE)
      explain_failure (query, sqlite3_sql (query->statement), error);
    return NULL;
  }
  g_ptr_array_set_size (query->blobs, 0);
  for (guint i = 0; i < query->names->len; i++)
    query->values[i] = read_value (query, (int) i);
  return query->values;
}

void
wpl_sql_query_append_csv_header (const WplSqlQuery *query, GString *out)
{
  for (guint i = 0; i < query->names->len; i++) {
    wpl_text_append_csv (out, g_ptr_array_index (query->names, i));
    g_string_append_c (out, i + 1 < query->names->len ? ',' : '\n');
  }
}

void
wpl_sql_query_append_csv_row (const WplSqlQuery *query, GString *out)
{
  for (guint i = 0; i < query->names->len; i++) {
    wpl_value_append_csv (out, query->values[i]);
    g_string_append_c (out, i + 1 < query->names->len ? ',' : '\n');
  }
}
