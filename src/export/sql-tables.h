/* The tables that SQL sees and that are exported. Their names and columns are a promise to scripts:
 * add to them, and change nothing.
 */
#pragma once

#include <gio/gio.h>
#include <sqlite3.h>

#include "analysis/scope.h"
#include "base/table.h"
#include "query/filter.h"

typedef struct {
  const WplTrace *trace;
  WplEvent event;
  const WplSite *site;
  const WplTrack *track;
} WplSqlEvent;

typedef struct WplSqlColumn WplSqlColumn;

struct WplSqlColumn {
  const char *name;
  const char *type; /* "INTEGER", "REAL" or "TEXT" */

  /* For a table of events. */
  WplValue (*get) (const WplSqlEvent *row, size_t detail);
  size_t detail;
};

/* Every table of events starts with these. */
enum {
  WPL_SQL_START,
  WPL_SQL_END,
  WPL_SQL_DURATION,
  WPL_SQL_NAME,
};

typedef struct {
  const char *name;
  const char *purpose;         /* to translate */
  const WplSqlColumn *columns; /* ends with a NULL name */

  /* It holds either the events of these kinds, or the few rows that `fill` adds. */
  WplKinds kinds;
  void (*fill) (WplTrace *trace, WplTable *rows);
} WplSqlTable;

/* Each list ends with a NULL name. */
extern const WplSqlTable wpl_sql_event_tables[];
extern const WplSqlTable wpl_sql_fact_tables[];

/* The table that repeats the events of all the others. */
#define WPL_SQL_ALL_EVENTS "event"

/* Counts through both lists; NULL after the last. */
const WplSqlTable *wpl_sql_get_table (guint index);

/* Sets an error that lists the tables, if none has this name. */
const WplSqlTable *wpl_sql_find_table (const char *name, GError **error);

guint wpl_sql_table_count_columns (const WplSqlTable *table);

/* CREATE TABLE, for the whole table. */
char *wpl_sql_table_declare (const WplSqlTable *table);

/* Adds every table to `db`, which must be closed before the arguments are freed. */
int wpl_sql_add_tables (sqlite3 *db, WplTrace *trace, const WplFilter *filter,
                        const WplScopeWork *work, GCancellable *cancellable);

/* Adds median(), percentile(), stdev(), format_duration() and format_bytes(). */
int wpl_sql_add_functions (sqlite3 *db);
