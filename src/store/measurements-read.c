#include "store/measurements.h"

#include <math.h>

#include "store/database.h"

/* Far above any count of samples, and low enough for all that fit in memory to add up. */
#define MAX_SAMPLES INT64_C (0xffffffff)

struct WplMeasurements {
  WplTrace *trace;
  GStringChunk *strings;
};

/* Takes a row's columns from left to right. */
typedef struct {
  WplMeasurements *owner;
  sqlite3_stmt *statement;
  int column;
} Row;

typedef void (*DecodeFunc) (Row *row, GArray *into);

WplMeasurements *
wpl_measurements_new (WplTrace *trace)
{
  WplMeasurements *measurements = g_new0 (WplMeasurements, 1);

  measurements->trace = wpl_trace_ref (trace);
  measurements->strings = g_string_chunk_new (4096);
  return measurements;
}

void
wpl_measurements_free (WplMeasurements *measurements)
{
  wpl_trace_unref (measurements->trace);
  g_string_chunk_free (measurements->strings);
  g_free (measurements);
}

static int64_t
take_integer (Row *row)
{
  return sqlite3_column_int64 (row->statement, row->column++);
}

static int64_t
take_within (Row *row, int64_t most)
{
  int64_t value = take_integer (row);

  return CLAMP (value, 0, most);
}

/* An id that the trace does not have is as good as none. */
static WplId
take_id (Row *row, uint32_t n_ids)
{
  int64_t id = take_integer (row);

  return id > 0 && id <= n_ids ? (WplId) id : 0;
}

/* SQLite stores NaN as NULL. */
static double
take_real (Row *row)
{
  int column = row->column++;

  if (sqlite3_column_type (row->statement, column) == SQLITE_NULL)
    return NAN;
  return sqlite3_column_double (row->statement, column);
}

static const char *
take_text (Row *row)
{
  const char *text = (const char *) sqlite3_column_text (row->statement, row->column++);
  g_autofree char *valid = g_utf8_make_valid (text ? text : "", -1);

  return g_string_chunk_insert_const (row->owner->strings, valid);
}

/* Runs `select` on the rows whose `key` is `id`, or on all for 0. */
static GArray *
collect (WplMeasurements *measurements, const char *select, const char *key, WplId id,
         size_t element_size, DecodeFunc decode)
{
  GArray *array = g_array_new (FALSE, FALSE, element_size);
  g_autofree char *sql = id ? g_strdup_printf ("%s WHERE %s = %u", select, key, id)
                            : g_strdup_printf ("%s ORDER BY %s", select, key);
  sqlite3 *db = wpl_trace_lock_database (measurements->trace);
  Row row = {.owner = measurements};
  int status = SQLITE_DONE;

  if (sqlite3_prepare_v2 (db, sql, -1, &row.statement, NULL) == SQLITE_OK) {
    while ((status = sqlite3_step (row.statement)) == SQLITE_ROW) {
      row.column = 0;
      decode (&row, array);
    }
  }
  sqlite3_finalize (row.statement);
  wpl_trace_unlock_database (measurements->trace);
  if ((status & 0xff) == SQLITE_CORRUPT || (status & 0xff) == SQLITE_IOERR)
    wpl_trace_note_damaged_table (measurements->trace);
  return array;
}

static void
decode_launch (Row *row, GArray *into)
{
  const WplTrace *trace = row->owner->trace;
  WplMeasuredLaunch launch = {.id = take_integer (row)};

  launch.kernel = take_text (row);
  launch.site = take_id (row, wpl_trace_get_n_sites (trace));
  launch.device = take_id (row, wpl_trace_get_n_devices (trace));
  launch.process = take_id (row, wpl_trace_get_n_processes (trace));
  launch.correlation = take_integer (row);
  launch.duration_ns = take_within (row, WPL_TIME_LIMIT_NS);
  launch.total_samples = take_integer (row);
  launch.dropped_samples = take_integer (row);
  launch.sampling_period_cycles = take_integer (row);
  launch.ordinal = take_integer (row);
  launch.n_passes = take_integer (row);
  g_array_append_val (into, launch);
}

GArray *
wpl_measurements_dup_launches (WplMeasurements *measurements)
{
  return collect (measurements,
                  "SELECT id, kernel, site, device, process, correlation, duration_ns,"
                  " total_samples, dropped_samples, sampling_period_cycles, ordinal, passes"
                  " FROM measured_launch",
                  "id", 0, sizeof (WplMeasuredLaunch), decode_launch);
}

static void
decode_function (Row *row, GArray *into)
{
  WplCodeFunction function = {.id = take_integer (row)};

  function.name = take_text (row);
  function.module = take_integer (row);
  function.symbol_index = take_integer (row);
  g_array_append_val (into, function);
}

GArray *
wpl_measurements_dup_functions (WplMeasurements *measurements)
{
  return collect (measurements, "SELECT id, name, module, symbol_index FROM code_function", "id", 0,
                  sizeof (WplCodeFunction), decode_function);
}

static void
decode_instruction (Row *row, GArray *into)
{
  WplCodeInstruction instruction = {.function = take_integer (row)};

  instruction.pc_offset = take_integer (row);
  instruction.text = take_text (row);
  g_array_append_val (into, instruction);
}

GArray *
wpl_measurements_dup_instructions (WplMeasurements *measurements, WplId function)
{
  return collect (measurements, "SELECT function, pc_offset, text FROM code_instruction",
                  "function", function, sizeof (WplCodeInstruction), decode_instruction);
}

static void
decode_metric (Row *row, GArray *into)
{
  WplMetricValue metric = {.launch = take_integer (row)};

  metric.name = take_text (row);
  metric.unit = take_text (row);
  metric.instance = (int32_t) take_integer (row);
  metric.value = take_real (row);
  g_array_append_val (into, metric);
}

GArray *
wpl_measurements_dup_metrics (WplMeasurements *measurements, WplId launch)
{
  return collect (measurements, "SELECT launch, name, unit, instance, value FROM launch_metric",
                  "launch", launch, sizeof (WplMetricValue), decode_metric);
}

static void
decode_samples (Row *row, GArray *into)
{
  WplPcSamples samples = {.launch = take_integer (row)};

  samples.function = take_integer (row);
  samples.pc_offset = take_integer (row);
  samples.reason = take_text (row);
  samples.samples = take_within (row, MAX_SAMPLES);
  samples.not_issued_samples = take_within (row, MAX_SAMPLES);
  g_array_append_val (into, samples);
}

GArray *
wpl_measurements_dup_samples (WplMeasurements *measurements, WplId launch)
{
  return collect (
      measurements,
      "SELECT launch, function, pc_offset, reason, samples, not_issued_samples FROM pc_sample",
      "launch", launch, sizeof (WplPcSamples), decode_samples);
}

static void
decode_count (Row *row, GArray *into)
{
  WplInstructionCount count = {.launch = take_integer (row)};

  count.function = take_integer (row);
  count.pc_offset = take_integer (row);
  count.name = take_text (row);
  count.value = take_integer (row);
  g_array_append_val (into, count);
}

GArray *
wpl_measurements_dup_counts (WplMeasurements *measurements, WplId launch)
{
  return collect (measurements,
                  "SELECT launch, function, pc_offset, name, value FROM instruction_count",
                  "launch", launch, sizeof (WplInstructionCount), decode_count);
}

static void
decode_line (Row *row, GArray *into)
{
  WplCodeLine line = {.function = take_integer (row)};

  line.pc_offset = take_integer (row);
  line.file = take_integer (row);
  line.line = take_integer (row);
  g_array_append_val (into, line);
}

GArray *
wpl_measurements_dup_lines (WplMeasurements *measurements, WplId function)
{
  return collect (measurements, "SELECT function, pc_offset, file, line FROM code_line", "function",
                  function, sizeof (WplCodeLine), decode_line);
}

/* A damaged table may repeat an id, so the next two keep the first row alone. */
static void
decode_bytes (Row *row, GArray *into)
{
  const void *data = sqlite3_column_blob (row->statement, 0);

  if (data && into->len == 0)
    g_array_append_vals (into, data, sqlite3_column_bytes (row->statement, 0));
}

static void
decode_text (Row *row, GArray *into)
{
  if (sqlite3_column_type (row->statement, 0) != SQLITE_NULL && into->len == 0) {
    const char *text = take_text (row);

    g_array_append_val (into, text);
  }
}

GBytes *
wpl_measurements_dup_cubin (WplMeasurements *measurements, WplId module)
{
  g_autoptr (GArray) bytes = NULL;

  if (module == 0)
    return NULL;
  bytes = collect (measurements, "SELECT cubin FROM code_module", "id", module, 1, decode_bytes);
  return bytes->len > 0 ? g_bytes_new (bytes->data, bytes->len) : NULL;
}

static const char *
get_file_column (WplMeasurements *measurements, const char *select, WplId file)
{
  g_autoptr (GArray) texts = NULL;

  if (file == 0)
    return NULL;
  texts = collect (measurements, select, "id", file, sizeof (char *), decode_text);
  return texts->len > 0 ? g_array_index (texts, const char *, 0) : NULL;
}

const char *
wpl_measurements_get_file_path (WplMeasurements *measurements, WplId file)
{
  return get_file_column (measurements, "SELECT path FROM code_file", file);
}

const char *
wpl_measurements_get_file_text (WplMeasurements *measurements, WplId file)
{
  return get_file_column (measurements, "SELECT text FROM code_file", file);
}
