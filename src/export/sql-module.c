/* Shows a trace to SQLite as virtual tables. A condition only narrows the cursor to a superset of
 * the answer, and SQLite still tests each row, so that its rules on types and NULL always hold.
 */
#include "export/sql-tables.h"

#include "export/sql-lookup.h"
#include "query/cursor.h"
#include "query/stats.h"

/* One letter for each argument of a plan. */
enum {
  START_FROM = 's',
  START_UP_TO = 'S',
  START_AT = '=',
  END_FROM = 'e',
  CORRELATION_IS = 'c',
  NAME_IS = 'n',
  SHORT_NAME_IS = 'N',
};

#define MAX_PLAN_ARGUMENTS 16

/* A look-up by correlation id in the store costs about as much as scanning this many rows. */
#define ROWS_PER_LOOKUP 400

typedef struct {
  WplTrace *trace;
  WplFilter filter;
  const WplScopeWork *work; /* nullable */
  GCancellable *cancellable;
} Source;

typedef struct {
  sqlite3_vtab base;
  const Source *source;
  const WplSqlTable *table;
  WplTable *rows; /* of a table of facts, once it is read */
  double n_rows;  /* an estimate, once a query is planned */
  int64_t n_lookups;
  WplSqlLookup *lookup; /* once the look-ups have cost as much as making it */
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  WplCursor *events;
  GArray *found; /* of WplEvent: the rows, if there is no cursor over events */
  WplSqlEvent row;
  int64_t index;
  gboolean at_end;
} Cursor;

static int
connect_table (sqlite3 *db, void *source, int argc, const char *const *argv, sqlite3_vtab **result,
               char **message)
{
  const WplSqlTable *definition = wpl_sql_find_table (argv[2], NULL);

  if (!definition)
    return SQLITE_ERROR;

  g_autofree char *declaration = wpl_sql_table_declare (definition);
  int status = sqlite3_declare_vtab (db, declaration);
  if (status != SQLITE_OK)
    return status;

  Table *table = g_new (Table, 1);
  *table = (Table){.source = source, .table = definition};
  *result = &table->base;
  return SQLITE_OK;
}

/* Were it the same function, SQLite would also offer a table named after the module. */
static int
create_table (sqlite3 *db, void *source, int argc, const char *const *argv, sqlite3_vtab **result,
              char **message)
{
  return connect_table (db, source, argc, argv, result, message);
}

static int
disconnect_table (sqlite3_vtab *base)
{
  Table *table = (Table *) base;

  g_clear_pointer (&table->rows, wpl_table_unref);
  g_clear_pointer (&table->lookup, wpl_sql_lookup_free);
  g_free (table);
  return SQLITE_OK;
}

/* Returns 0 for a condition that cannot narrow a cursor. */
static char
classify_condition (const WplSqlTable *table, sqlite3_index_info *plan, int index)
{
  int column = plan->aConstraint[index].iColumn;
  int test = plan->aConstraint[index].op;
  gboolean equal = test == SQLITE_INDEX_CONSTRAINT_EQ;
  gboolean above = test == SQLITE_INDEX_CONSTRAINT_GT || test == SQLITE_INDEX_CONSTRAINT_GE;
  gboolean below = test == SQLITE_INDEX_CONSTRAINT_LT || test == SQLITE_INDEX_CONSTRAINT_LE;

  if (!plan->aConstraint[index].usable || column < 0)
    return 0;
  if (column == WPL_SQL_START)
    return equal ? START_AT : above ? START_FROM : below ? START_UP_TO : 0;
  if (column == WPL_SQL_END)
    return equal || above ? END_FROM : below ? START_UP_TO : 0;
  if (!equal)
    return 0;
  if (g_str_equal (table->columns[column].name, "correlation"))
    return CORRELATION_IS;

  /* A sample is named by its track, not by its site. */
  if (table->kinds & WPL_KINDS (WPL_KIND_SAMPLE) ||
      g_ascii_strcasecmp (sqlite3_vtab_collation (plan, index), "BINARY") != 0)
    return 0;
  if (column == WPL_SQL_NAME)
    return NAME_IS;
  return g_str_equal (table->columns[column].name, "short_name") ? SHORT_NAME_IS : 0;
}

static double
estimate_rows (Table *table)
{
  if (table->n_rows == 0) {
    WplFilter filter = table->source->filter;

    filter.kinds = table->table->kinds;

    g_autofree WplTally *tallies = wpl_stats_by_site (table->source->trace, &filter, NULL);
    table->n_rows = 1;
    for (WplId site = 1; site <= wpl_trace_get_n_sites (table->source->trace); site++)
      table->n_rows += (double) tallies[site].count;
  }
  return table->n_rows;
}

static int
plan_query (sqlite3_vtab *base, sqlite3_index_info *plan)
{
  Table *table = (Table *) base;
  char letters[MAX_PLAN_ARGUMENTS + 1] = "";
  int n_arguments = 0;

  if (table->table->fill) {
    plan->estimatedCost = table->rows ? wpl_table_get_n_rows (table->rows) + 1 : 100;
    plan->estimatedRows = (sqlite3_int64) plan->estimatedCost;
    return SQLITE_OK;
  }

  for (int i = 0; i < plan->nConstraint && n_arguments < MAX_PLAN_ARGUMENTS; i++) {
    letters[n_arguments] = classify_condition (table->table, plan, i);
    if (letters[n_arguments])
      plan->aConstraintUsage[i].argvIndex = ++n_arguments;
  }

  double n_rows = estimate_rows (table);
  gboolean has_first = strchr (letters, START_FROM) || strchr (letters, END_FROM);
  gboolean has_last = strchr (letters, START_UP_TO) != NULL;
  if (strchr (letters, CORRELATION_IS) || strchr (letters, START_AT))
    n_rows = 1;
  else if (has_first || has_last)
    n_rows /= has_first && has_last ? 64 : 2;
  if (strchr (letters, NAME_IS) || strchr (letters, SHORT_NAME_IS))
    n_rows /= 4;
  plan->estimatedRows = (sqlite3_int64) n_rows + 1;
  plan->estimatedCost = n_rows + 1;

  plan->idxNum = WPL_CURSOR_FORWARD;
  if (plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == WPL_SQL_START) {
    plan->idxNum = plan->aOrderBy[0].desc ? WPL_CURSOR_BACKWARD : WPL_CURSOR_FORWARD;
    plan->orderByConsumed = TRUE;
  }
  plan->idxStr = sqlite3_mprintf ("%s", letters);
  plan->needToFreeIdxStr = TRUE;
  return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int
open_cursor (sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
  Cursor *cursor = g_new0 (Cursor, 1);

  cursor->found = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  *result = &cursor->base;
  return SQLITE_OK;
}

static int
close_cursor (sqlite3_vtab_cursor *base)
{
  Cursor *cursor = (Cursor *) base;

  g_clear_pointer (&cursor->events, wpl_cursor_free);
  g_array_unref (cursor->found);
  g_free (cursor);
  return SQLITE_OK;
}

static int
advance_cursor (sqlite3_vtab_cursor *base)
{
  Cursor *cursor = (Cursor *) base;
  const Table *table = (Table *) base->pVtab;
  WplSqlEvent *row = &cursor->row;

  cursor->index++;
  if (table->rows) {
    cursor->at_end = cursor->index >= wpl_table_get_n_rows (table->rows);
    return SQLITE_OK;
  }

  for (;; cursor->index++) {
    if (cursor->index < cursor->found->len) {
      row->event = g_array_index (cursor->found, WplEvent, cursor->index);
      cursor->at_end = FALSE;
    } else {
      cursor->at_end = !cursor->events || !wpl_cursor_next (cursor->events, &row->event);
    }
    if (cursor->at_end || !table->source->work ||
        wpl_scope_work_contains (table->source->work, &row->event))
      break;
  }
  if (cursor->at_end)
    return g_cancellable_is_cancelled (table->source->cancellable) ? SQLITE_INTERRUPT : SQLITE_OK;
  row->trace = table->source->trace;
  row->site = wpl_trace_get_site (row->trace, row->event.site);
  row->track = wpl_trace_get_track (row->trace, row->event.track);
  return SQLITE_OK;
}

/* Truncated, so within 1 of the value. */
static gboolean
read_time (sqlite3_value *value, int64_t *ns)
{
  int type = sqlite3_value_type (value);

  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
    return FALSE;
  *ns = CLAMP (sqlite3_value_int64 (value), INT64_MIN + 4, INT64_MAX - 4);
  return TRUE;
}

static void
narrow_times (WplFilter *filter, const char *letters, sqlite3_value **values)
{
  int64_t earliest_end_ns = INT64_MIN;
  int64_t ns;

  for (int i = 0; letters[i]; i++) {
    if (!read_time (values[i], &ns))
      continue;
    if (letters[i] == START_FROM || letters[i] == START_AT)
      filter->start_ns = MAX (filter->start_ns, ns);
    if (letters[i] == START_UP_TO || letters[i] == START_AT)
      filter->end_ns = MIN (filter->end_ns, ns + 1);
    if (letters[i] == END_FROM)
      earliest_end_ns = MAX (earliest_end_ns, ns);
  }

  /* An event that starts before the window's end, and ends after some later time, touches the
   * window's last nanosecond. */
  if (filter->start_ns == INT64_MIN && earliest_end_ns != INT64_MIN) {
    filter->start_ns = MIN (earliest_end_ns, filter->end_ns) - 1;
    filter->touching = TRUE;
  }
}

static uint8_t *
select_sites (const WplTrace *trace, WplKinds kinds, char letter, const char *name)
{
  uint8_t *sites = g_malloc0 (wpl_trace_get_n_sites (trace) + 1);

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    sites[site] =
        WPL_KINDS (wpl_trace_get_site (trace, site)->kind) & kinds &&
        g_str_equal (name, letter == NAME_IS ? wpl_trace_get_site_name (trace, site)
                                             : wpl_trace_get_site_short_name (trace, site));
  return sites;
}

/* NULL if no row can match. */
static WplCursor *
find_events (const Table *table, WplCursorOrder order, const char *letters, sqlite3_value **values)
{
  const Source *source = table->source;
  WplFilter filter = source->filter;
  g_autofree uint8_t *sites = NULL;

  filter.kinds = table->table->kinds;
  narrow_times (&filter, letters, values);
  for (int i = 0; letters[i]; i++) {
    int type = sqlite3_value_type (values[i]);

    if (type == SQLITE_NULL)
      return NULL;
    if (letters[i] == CORRELATION_IS && type == SQLITE_INTEGER)
      filter.correlation = (uint64_t) sqlite3_value_int64 (values[i]);
    if ((letters[i] == NAME_IS || letters[i] == SHORT_NAME_IS) && type == SQLITE_TEXT && !sites) {
      sites = select_sites (source->trace, filter.kinds, letters[i],
                            (const char *) sqlite3_value_text (values[i]));
      filter.sites = sites;
      filter.n_sites = wpl_trace_get_n_sites (source->trace) + 1;
    }
  }
  if (filter.start_ns >= filter.end_ns)
    return NULL;
  return wpl_cursor_new (source->trace, &filter, order, source->cancellable);
}

static gboolean
look_up (Table *table, const char *letters, sqlite3_value **values, GArray *found)
{
  const char *letter = strchr (letters, CORRELATION_IS);
  sqlite3_value *id = letter ? values[letter - letters] : NULL;
  WplFilter filter = table->source->filter;

  if (!id || sqlite3_value_type (id) != SQLITE_INTEGER ||
      (double) table->n_lookups++ * ROWS_PER_LOOKUP < table->n_rows)
    return FALSE;

  filter.kinds = table->table->kinds;
  if (!table->lookup)
    table->lookup = wpl_sql_lookup_new (table->source->trace, &filter, table->source->cancellable);
  return wpl_sql_lookup_find (table->lookup, (uint64_t) sqlite3_value_int64 (id), found);
}

static WplTable *
read_facts (const WplSqlTable *definition, WplTrace *trace)
{
  guint n_columns = wpl_sql_table_count_columns (definition);
  g_autofree WplTableColumn *columns = g_new0 (WplTableColumn, n_columns);
  WplTable *rows = wpl_table_new (definition->name, NULL, columns, n_columns);

  definition->fill (trace, rows);
  return rows;
}

static int
start_cursor (sqlite3_vtab_cursor *base, int order, const char *letters, int n_values,
              sqlite3_value **values)
{
  Cursor *cursor = (Cursor *) base;
  Table *table = (Table *) base->pVtab;

  g_clear_pointer (&cursor->events, wpl_cursor_free);
  g_array_set_size (cursor->found, 0);
  if (table->table->fill) {
    if (!table->rows)
      table->rows = read_facts (table->table, table->source->trace);
  } else if (order != WPL_CURSOR_FORWARD || !look_up (table, letters, values, cursor->found)) {
    cursor->events = find_events (table, order, letters, values);
  }
  cursor->index = -1;
  return advance_cursor (base);
}

static int
is_at_end (sqlite3_vtab_cursor *base)
{
  return ((Cursor *) base)->at_end;
}

static int
read_column (sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
  const Cursor *cursor = (Cursor *) base;
  const Table *table = (Table *) base->pVtab;
  const WplSqlColumn *column = &table->table->columns[index];
  WplValue value = table->rows ? wpl_table_get_value (table->rows, (guint) cursor->index, index)
                               : column->get (&cursor->row, column->detail);

  if (value.type == WPL_VALUE_TEXT)
    sqlite3_result_text (context, value.text, -1, SQLITE_STATIC);
  else if (value.type == WPL_VALUE_NUMBER)
    sqlite3_result_double (context, value.number);
  else if (value.type != WPL_VALUE_NONE)
    sqlite3_result_int64 (context, value.integer);
  return SQLITE_OK;
}

/* To answer "A OR B", SQLite may scan once for each and drop rows whose id it has seen. Events have
 * no id, so they get a hash of all that they hold, which is the same in every scan. */
static int
read_row_id (sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
  const Cursor *cursor = (Cursor *) base;
  const WplEvent *event = &cursor->row.event;
  uint64_t parts[] = {(uint64_t) event->start_ns, (uint64_t) event->end_ns, event->correlation,
                      (uint64_t) event->track << 32 | event->site, event->depth};
  uint64_t hash = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (parts) + WPL_N_FIELDS; i++) {
    hash ^=
        i < G_N_ELEMENTS (parts) ? parts[i] : (uint64_t) event->fields[i - G_N_ELEMENTS (parts)];
    hash *= UINT64_C (0x9e3779b97f4a7c15);
    hash ^= hash >> 29;
  }
  *id = ((Table *) base->pVtab)->rows ? cursor->index + 1 : (sqlite3_int64) (hash >> 1);
  return SQLITE_OK;
}

int
wpl_sql_add_tables (sqlite3 *db, WplTrace *trace, const WplFilter *filter, const WplScopeWork *work,
                    GCancellable *cancellable)
{
  static const sqlite3_module module = {
      .xCreate = create_table,
      .xConnect = connect_table,
      .xBestIndex = plan_query,
      .xDisconnect = disconnect_table,
      .xDestroy = disconnect_table,
      .xOpen = open_cursor,
      .xClose = close_cursor,
      .xFilter = start_cursor,
      .xNext = advance_cursor,
      .xEof = is_at_end,
      .xColumn = read_column,
      .xRowid = read_row_id,
  };
  Source source = {
      trace, {.start_ns = filter->start_ns, .end_ns = filter->end_ns}, work, cancellable};
  int status = sqlite3_create_module_v2 (db, "warpline", &module,
                                         g_memdup2 (&source, sizeof source), g_free);
  const WplSqlTable *table;

  for (guint i = 0; status == SQLITE_OK && (table = wpl_sql_get_table (i)); i++) {
    g_autofree char *sql =
        g_strdup_printf ("CREATE VIRTUAL TABLE \"%s\" USING warpline", table->name);
    status = sqlite3_exec (db, sql, NULL, NULL, NULL);
  }
  return status;
}
