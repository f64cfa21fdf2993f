/* What profiles call for and SQLite lacks. */
#include "export/sql-tables.h"

#include <math.h>

#include "base/compare.h"
#include "base/units.h"

static gboolean
is_number (sqlite3_value *value)
{
  int type = sqlite3_value_numeric_type (value);

  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

typedef struct {
  GArray *values;
  double percent;
} Percentile;

static void
add_to_percentile (sqlite3_context *context, int argc, sqlite3_value **argv)
{
  Percentile *state = sqlite3_aggregate_context (context, sizeof *state);
  double percent = argc == 1 ? 50 : is_number (argv[1]) ? sqlite3_value_double (argv[1]) : -1;

  if (percent < 0 || percent > 100) {
    sqlite3_result_error (context, "percentile() takes a percentage from 0 to 100", -1);
    return;
  }
  if (!state || !is_number (argv[0]))
    return;

  double value = sqlite3_value_double (argv[0]);
  if (!state->values)
    state->values = g_array_new (FALSE, FALSE, sizeof (double));
  g_array_append_val (state->values, value);
  state->percent = percent;
}

/* Interpolates between the two nearest values, as NumPy does. */
static void
finish_percentile (sqlite3_context *context)
{
  const Percentile *state = sqlite3_aggregate_context (context, 0);

  if (!state || !state->values)
    return;

  g_autoptr (GArray) values = state->values;
  double rank = state->percent * (values->len - 1) / 100;
  g_array_sort (values, wpl_compare_doubles);

  double low = g_array_index (values, double, (guint) floor (rank));
  double high = g_array_index (values, double, (guint) ceil (rank));
  sqlite3_result_double (context, low + (high - low) * (rank - floor (rank)));
}

typedef struct {
  double count;
  double mean;
  double squares;
} Spread;

/* Welford's method, which keeps its precision when the spread is small beside the mean. */
static void
add_to_spread (sqlite3_context *context, int argc, sqlite3_value **argv)
{
  Spread *spread = sqlite3_aggregate_context (context, sizeof *spread);

  if (!spread || !is_number (argv[0]))
    return;

  double value = sqlite3_value_double (argv[0]);
  double distance = value - spread->mean;
  spread->count++;
  spread->mean += distance / spread->count;
  spread->squares += distance * (value - spread->mean);
}

static void
finish_spread (sqlite3_context *context)
{
  const Spread *spread = sqlite3_aggregate_context (context, 0);

  if (spread && spread->count > 1)
    sqlite3_result_double (context, sqrt (spread->squares / (spread->count - 1)));
}

static void
format_duration (sqlite3_context *context, int argc, sqlite3_value **argv)
{
  if (is_number (argv[0]))
    sqlite3_result_text (context, wpl_format_duration (sqlite3_value_int64 (argv[0])), -1, g_free);
}

static void
format_bytes (sqlite3_context *context, int argc, sqlite3_value **argv)
{
  if (is_number (argv[0]))
    sqlite3_result_text (context, wpl_format_bytes (sqlite3_value_int64 (argv[0])), -1, g_free);
}

int
wpl_sql_add_functions (sqlite3 *db)
{
  static const struct {
    const char *name;
    int n_arguments;
    void (*call) (sqlite3_context *, int, sqlite3_value **);
    void (*add) (sqlite3_context *, int, sqlite3_value **);
    void (*finish) (sqlite3_context *);
  } functions[] = {
      {"median", 1, NULL, add_to_percentile, finish_percentile},
      {"percentile", 2, NULL, add_to_percentile, finish_percentile},
      {"stdev", 1, NULL, add_to_spread, finish_spread},
      {"format_duration", 1, format_duration},
      {"format_bytes", 1, format_bytes},
  };
  int status = SQLITE_OK;

  for (size_t i = 0; i < G_N_ELEMENTS (functions) && status == SQLITE_OK; i++)
    status = sqlite3_create_function (db, functions[i].name, functions[i].n_arguments,
                                      SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, functions[i].call,
                                      functions[i].add, functions[i].finish);
  return status;
}
