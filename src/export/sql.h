/* Read-only SQL over a trace; docs/sql.md lists the tables. Events are decoded as a query needs
 * them, and conditions on times, names and correlation ids skip the rest of the file. One thread
 * at a time.
 */
#pragma once

#include <gio/gio.h>

#include "analysis/scope.h"
#include "base/table.h"

typedef struct WplSqlQuery WplSqlQuery;

/* Prepares one statement. The tables of events hold those in the filter's window of time,
 * and of those only the ones in `work` (nullable), which must outlive the query. */
WplSqlQuery *wpl_sql_query_new (WplTrace *trace, const WplFilter *filter, const WplScopeWork *work,
                                const char *sql, GCancellable *cancellable, GError **error);
void wpl_sql_query_free (WplSqlQuery *query);

guint wpl_sql_query_get_n_columns (const WplSqlQuery *query);

/* Names are unique: a second "name" becomes "name:2". */
const char *wpl_sql_query_get_column_name (const WplSqlQuery *query, guint column);

/* Returns the next row's values, which live until the next call. At the end, or with `error` set,
 * it returns NULL. */
const WplValue *wpl_sql_query_next (WplSqlQuery *query, GError **error);

/* The line of column names, and a row of values, as CSV. */
void wpl_sql_query_append_csv_header (const WplSqlQuery *query, GString *out);
void wpl_sql_query_append_csv_row (const WplSqlQuery *query, GString *out);

/* Every table, with its purpose and columns. */
WplTable *wpl_sql_describe_tables (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSqlQuery, wpl_sql_query_free)
