#include "store/measurements.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "store/database.h"
#include "store/journal.h"

/* Readers of the trace hold it only for short transactions. */
#define BUSY_TIMEOUT_MS 10000

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS measured_launch (id INTEGER PRIMARY KEY, kernel TEXT, site INT,"
    "  device INT, process INT, correlation INT, duration_ns INT, total_samples INT,"
    "  dropped_samples INT, sampling_period_cycles INT, ordinal INT, passes INT);"
    "CREATE TABLE IF NOT EXISTS launch_metric (launch INT, name TEXT, instance INT, unit TEXT,"
    "  value REAL, PRIMARY KEY (launch, name, instance)) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS pc_sample (launch INT, function INT, pc_offset INT, reason TEXT,"
    "  samples INT, not_issued_samples INT,"
    "  PRIMARY KEY (launch, function, pc_offset, reason)) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS instruction_count (launch INT, function INT, pc_offset INT,"
    "  name TEXT, value INT, PRIMARY KEY (launch, function, pc_offset, name)) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS code_module (id INTEGER PRIMARY KEY, cubin BLOB);"
    "CREATE TABLE IF NOT EXISTS code_function (id INTEGER PRIMARY KEY, name TEXT, module INT,"
    "  symbol_index INT);"
    "CREATE TABLE IF NOT EXISTS code_file (id INTEGER PRIMARY KEY, path TEXT, text TEXT);"
    "CREATE TABLE IF NOT EXISTS code_instruction (function INT, pc_offset INT, text TEXT,"
    "  PRIMARY KEY (function, pc_offset)) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS code_line (function INT, pc_offset INT, file INT, line INT,"
    "  PRIMARY KEY (function, pc_offset)) WITHOUT ROWID;";

typedef enum {
  ADD_LAUNCH,
  ADD_METRIC,
  ADD_SAMPLES,
  ADD_COUNT,
  ADD_MODULE,
  ADD_FUNCTION,
  ADD_FILE,
  REUSE_FILE,
  ADD_LINE,
  ADD_INSTRUCTION,
  ADD_PROBLEM,
  SET_MODULE,
  REMOVE_SAMPLES,
  REMOVE_COUNTS,
  REMOVE_PROBLEMS,
  N_STATEMENTS
} Statement;

static const char *const statement_sql[N_STATEMENTS] = {
    [ADD_LAUNCH] = "REPLACE INTO measured_launch VALUES (nullif (?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                   "?, ?) RETURNING id",
    [ADD_METRIC] = "REPLACE INTO launch_metric VALUES (?, ?, ?, ?, ?)",
    [ADD_SAMPLES] = "INSERT INTO pc_sample VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                    " samples = samples + excluded.samples,"
                    " not_issued_samples = not_issued_samples + excluded.not_issued_samples",
    [ADD_COUNT] = "INSERT INTO instruction_count VALUES (?, ?, ?, ?, ?)"
                  " ON CONFLICT DO UPDATE SET value = value + excluded.value",
    [ADD_MODULE] = "INSERT INTO code_module VALUES (NULL, ?) RETURNING id",
    [ADD_FUNCTION] = "INSERT INTO code_function VALUES (NULL, ?, ?, ?) RETURNING id",
    [ADD_FILE] = "INSERT INTO code_file VALUES (NULL, ?, ?) RETURNING id",
    [REUSE_FILE] = "UPDATE code_file SET text = coalesce (text, ?2) WHERE id ="
                   " (SELECT max (id) FROM code_file WHERE path = ?1 AND coalesce (text = ?2, 1))"
                   " RETURNING id",
    [ADD_LINE] = "REPLACE INTO code_line VALUES (?, ?, ?, ?)",
    [ADD_INSTRUCTION] = "REPLACE INTO code_instruction VALUES (?, ?, ?)",
    [ADD_PROBLEM] = "INSERT INTO problem SELECT NULL, ?1, ?2, ?3, 0, ?4, 0, 0"
                    " WHERE NOT EXISTS (SELECT 1 FROM problem WHERE kind = ?1 AND message = ?2)",
    [SET_MODULE] = "UPDATE code_function SET module = ? WHERE id = ?",
    [REMOVE_SAMPLES] = "DELETE FROM pc_sample WHERE launch = ?",
    [REMOVE_COUNTS] = "DELETE FROM instruction_count WHERE launch = ?",
    [REMOVE_PROBLEMS] = "DELETE FROM problem WHERE kind GLOB ?",
};

struct WplMeasurementWriter {
  sqlite3 *db;
  gboolean owns_db;
  gboolean has_schema;
  sqlite3_stmt *statements[N_STATEMENTS];
  sqlite3_stmt *current; /* NULL after a failure, which SQLite's binders take in their stride */
  int n_bound;
  GError *error;
};

static gboolean
check (WplMeasurementWriter *writer, int status)
{
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE && !writer->error)
    g_set_error (&writer->error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot add measurements to %s: %s."),
                 sqlite3_db_filename (writer->db, "main"), sqlite3_errmsg (writer->db));
  return writer->error == NULL;
}

static gboolean
execute (WplMeasurementWriter *writer, const char *sql)
{
  return !writer->error && check (writer, sqlite3_exec (writer->db, sql, NULL, NULL, NULL));
}

WplMeasurementWriter *
wpl_measurement_writer_new (WplWriter *trace_writer)
{
  WplMeasurementWriter *writer = g_new0 (WplMeasurementWriter, 1);

  writer->db = wpl_writer_get_database (trace_writer);
  return writer;
}

/* Returns NULL if the name of the trace's file now leads to another, or to none. */
static char *
dup_present_path (WplTrace *trace)
{
  sqlite3 *db = wpl_trace_lock_database (trace);
  int has_moved = FALSE;

  sqlite3_file_control (db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);

  char *path = has_moved ? NULL : g_strdup (sqlite3_db_filename (db, "main"));

  wpl_trace_unlock_database (trace);
  return path;
}

WplMeasurementWriter *
wpl_measurement_writer_open (WplTrace *trace, GError **error)
{
  g_autoptr (WplMeasurementWriter) writer = g_new0 (WplMeasurementWriter, 1);
  g_autofree char *name = g_filename_display_name (wpl_trace_get_path (trace));
  g_autofree char *path = dup_present_path (trace);

  writer->owns_db = TRUE;
  if (!path ||
      wpl_journal_open_database (path, SQLITE_OPEN_READWRITE, NULL, &writer->db) != SQLITE_OK) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot add measurements to %s: %s."), name,
                 path ? sqlite3_errmsg (writer->db)
                      : _ ("it has been moved or replaced. Open it again"));
    return NULL;
  }
  sqlite3_busy_timeout (writer->db, BUSY_TIMEOUT_MS);
  if (!execute (writer, "BEGIN IMMEDIATE")) {
    g_propagate_error (error, g_steal_pointer (&writer->error));
    return NULL;
  }
  return g_steal_pointer (&writer);
}

gboolean
wpl_measurement_writer_finish (WplMeasurementWriter *writer, GError **error)
{
  if (writer->owns_db)
    execute (writer, "COMMIT");
  if (writer->error)
    g_propagate_error (error, g_error_copy (writer->error));
  return writer->error == NULL;
}

void
wpl_measurement_writer_free (WplMeasurementWriter *writer)
{
  for (int i = 0; i < N_STATEMENTS; i++)
    sqlite3_finalize (writer->statements[i]);
  if (writer->owns_db)
    sqlite3_close (writer->db);
  g_clear_error (&writer->error);
  g_free (writer);
}

/* The tables are made on first use, so that a plain timeline has none. */
static void
begin_row (WplMeasurementWriter *writer, Statement which)
{
  sqlite3_stmt **statement = &writer->statements[which];

  if (!writer->has_schema)
    writer->has_schema = execute (writer, schema);
  if (!*statement && !writer->error)
    check (writer, sqlite3_prepare_v2 (writer->db, statement_sql[which], -1, statement, NULL));
  writer->current = writer->error ? NULL : *statement;
  writer->n_bound = 0;
}

static void
put_integer (WplMeasurementWriter *writer, int64_t value)
{
  sqlite3_bind_int64 (writer->current, ++writer->n_bound, value);
}

static void
put_text (WplMeasurementWriter *writer, const char *text)
{
  sqlite3_bind_text (writer->current, ++writer->n_bound, text, -1, SQLITE_STATIC);
}

static WplId
end_row (WplMeasurementWriter *writer)
{
  WplId id = 0;
  int status;

  if (!writer->current)
    return 0;
  while ((status = sqlite3_step (writer->current)) == SQLITE_ROW)
    id = sqlite3_column_int (writer->current, 0);
  check (writer, status);
  sqlite3_reset (writer->current);
  sqlite3_clear_bindings (writer->current);
  return id;
}

static WplId
put_launch (WplMeasurementWriter *writer, WplId id, const WplMeasuredLaunch *launch)
{
  begin_row (writer, ADD_LAUNCH);
  put_integer (writer, id);
  put_text (writer, launch->kernel);
  put_integer (writer, launch->site);
  put_integer (writer, launch->device);
  put_integer (writer, launch->process);
  put_integer (writer, (int64_t) launch->correlation);
  put_integer (writer, launch->duration_ns);
  put_integer (writer, launch->total_samples);
  put_integer (writer, launch->dropped_samples);
  put_integer (writer, launch->sampling_period_cycles);
  put_integer (writer, launch->ordinal);
  put_integer (writer, launch->n_passes);
  return end_row (writer);
}

WplId
wpl_measurement_writer_add_launch (WplMeasurementWriter *writer, const WplMeasuredLaunch *launch)
{
  return put_launch (writer, 0, launch);
}

void
wpl_measurement_writer_update_launch (WplMeasurementWriter *writer, const WplMeasuredLaunch *launch)
{
  put_launch (writer, launch->id, launch);
}

void
wpl_measurement_writer_remove_samples (WplMeasurementWriter *writer, WplId launch)
{
  begin_row (writer, REMOVE_SAMPLES);
  put_integer (writer, launch);
  end_row (writer);
}

void
wpl_measurement_writer_remove_counts (WplMeasurementWriter *writer, WplId launch)
{
  begin_row (writer, REMOVE_COUNTS);
  put_integer (writer, launch);
  end_row (writer);
}

void
wpl_measurement_writer_add_metric (WplMeasurementWriter *writer, const WplMetricValue *metric)
{
  begin_row (writer, ADD_METRIC);
  put_integer (writer, metric->launch);
  put_text (writer, metric->name);
  put_integer (writer, metric->instance);
  put_text (writer, metric->unit);
  sqlite3_bind_double (writer->current, ++writer->n_bound, metric->value);
  end_row (writer);
}

void
wpl_measurement_writer_add_samples (WplMeasurementWriter *writer, const WplPcSamples *samples)
{
  begin_row (writer, ADD_SAMPLES);
  put_integer (writer, samples->launch);
  put_integer (writer, samples->function);
  put_integer (writer, (int64_t) samples->pc_offset);
  put_text (writer, samples->reason);
  put_integer (writer, samples->samples);
  put_integer (writer, samples->not_issued_samples);
  end_row (writer);
}

void
wpl_measurement_writer_add_count (WplMeasurementWriter *writer, const WplInstructionCount *count)
{
  begin_row (writer, ADD_COUNT);
  put_integer (writer, count->launch);
  put_integer (writer, count->function);
  put_integer (writer, (int64_t) count->pc_offset);
  put_text (writer, count->name);
  put_integer (writer, count->value);
  end_row (writer);
}

WplId
wpl_measurement_writer_add_module (WplMeasurementWriter *writer, const void *cubin, size_t size)
{
  begin_row (writer, ADD_MODULE);
  sqlite3_bind_blob64 (writer->current, 1, cubin, size, SQLITE_STATIC);
  return end_row (writer);
}

WplId
wpl_measurement_writer_add_function (WplMeasurementWriter *writer, const WplCodeFunction *function)
{
  begin_row (writer, ADD_FUNCTION);
  put_text (writer, function->name);
  put_integer (writer, function->module);
  put_integer (writer, function->symbol_index);
  return end_row (writer);
}

void
wpl_measurement_writer_set_module (WplMeasurementWriter *writer, WplId function, WplId module)
{
  begin_row (writer, SET_MODULE);
  put_integer (writer, module);
  put_integer (writer, function);
  end_row (writer);
}

static WplId
put_file (WplMeasurementWriter *writer, Statement which, const char *path, const char *text)
{
  begin_row (writer, which);
  put_text (writer, path);
  put_text (writer, text);
  return end_row (writer);
}

WplId
wpl_measurement_writer_add_file (WplMeasurementWriter *writer, const char *path, const char *text)
{
  WplId known = put_file (writer, REUSE_FILE, path, text);

  return known ? known : put_file (writer, ADD_FILE, path, text);
}

void
wpl_measurement_writer_add_line (WplMeasurementWriter *writer, const WplCodeLine *line)
{
  begin_row (writer, ADD_LINE);
  put_integer (writer, line->function);
  put_integer (writer, (int64_t) line->pc_offset);
  put_integer (writer, line->file);
  put_integer (writer, line->line);
  end_row (writer);
}

void
wpl_measurement_writer_add_instruction (WplMeasurementWriter *writer,
                                        const WplCodeInstruction *instruction)
{
  begin_row (writer, ADD_INSTRUCTION);
  put_integer (writer, instruction->function);
  put_integer (writer, (int64_t) instruction->pc_offset);
  put_text (writer, instruction->text);
  end_row (writer);
}

void
wpl_measurement_writer_add_problem (WplMeasurementWriter *writer, const WplProblem *problem)
{
  g_return_if_fail (writer->owns_db);

  begin_row (writer, ADD_PROBLEM);
  put_text (writer, problem->kind);
  put_text (writer, problem->message);
  put_integer (writer, problem->severity);
  put_integer (writer, MAX (problem->count, 1));
  end_row (writer);
}

void
wpl_measurement_writer_remove_problems (WplMeasurementWriter *writer, const char *kind)
{
  g_return_if_fail (writer->owns_db);

  begin_row (writer, REMOVE_PROBLEMS);
  put_text (writer, kind);
  end_row (writer);
}
