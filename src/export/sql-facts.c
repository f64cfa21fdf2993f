/* The tables that are not about time. */
#include "export/sql-tables.h"

#include <glib/gi18n-lib.h>

#include "base/names.h"
#include "store/measurements.h"

static WplValue
string_or_null (const WplTrace *trace, WplId string)
{
  return wpl_value_text (string ? wpl_trace_get_string (trace, string) : NULL);
}

static WplValue
integer_unless (int64_t integer, int64_t unknown)
{
  return integer == unknown ? wpl_value_none () : wpl_value_integer (integer);
}

static void
add_launch_metrics (WplTrace *trace, WplMeasurements *measurements, const WplMeasuredLaunch *launch,
                    WplTable *rows)
{
  g_autoptr (GArray) metrics = wpl_measurements_dup_metrics (measurements, launch->id);
  g_autofree char *kernel = wpl_name_demangle (launch->kernel);
  g_autofree char *short_name = wpl_name_shorten (kernel);
  WplValue device = launch->device
                        ? wpl_value_integer (wpl_trace_get_device (trace, launch->device)->ordinal)
                        : wpl_value_none ();

  for (guint i = 0; i < metrics->len; i++) {
    const WplMetricValue *metric = &g_array_index (metrics, WplMetricValue, i);

    WPL_TABLE_ADD_ROW (rows, wpl_value_integer (launch->id), wpl_value_text (kernel),
                       wpl_value_text (short_name), wpl_value_text (metric->name),
                       wpl_value_number (metric->value), wpl_value_text (metric->unit),
                       integer_unless (metric->instance, WPL_WHOLE_DEVICE),
                       integer_unless (launch->process, 0), device,
                       integer_unless ((int64_t) launch->correlation, 0));
  }
}

static void
fill_metrics (WplTrace *trace, WplTable *rows)
{
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (trace);
  g_autoptr (GArray) launches = wpl_measurements_dup_launches (measurements);

  for (guint i = 0; i < launches->len; i++)
    add_launch_metrics (trace, measurements, &g_array_index (launches, WplMeasuredLaunch, i), rows);
}

static void
fill_devices (WplTrace *trace, WplTable *rows)
{
  for (WplId id = 1; id <= wpl_trace_get_n_devices (trace); id++) {
    const WplDevice *device = wpl_trace_get_device (trace, id);
    g_autofree char *capability =
        device->compute_major
            ? g_strdup_printf ("%u.%u", device->compute_major, device->compute_minor)
            : NULL;

    WPL_TABLE_ADD_ROW (
        rows, wpl_value_integer (device->ordinal), string_or_null (trace, device->name),
        string_or_null (trace, device->host), string_or_null (trace, device->uuid),
        wpl_value_text (capability), integer_unless (device->sm_count, 0),
        integer_unless (device->memory_bytes, 0), integer_unless (device->memory_bytes_per_s, 0),
        integer_unless (device->clock_hz, 0));
  }
}

static void
fill_processes (WplTrace *trace, WplTable *rows)
{
  for (WplId id = 1; id <= wpl_trace_get_n_processes (trace); id++) {
    const WplProcess *process = wpl_trace_get_process (trace, id);

    WPL_TABLE_ADD_ROW (rows, wpl_value_integer (id), integer_unless (process->pid, 0),
                       string_or_null (trace, process->name), string_or_null (trace, process->host),
                       integer_unless (process->rank, -1), string_or_null (trace, process->command),
                       integer_unless (process->exit_status, -1));
  }
}

static void
fill_problems (WplTrace *trace, WplTable *rows)
{
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++) {
    WplProblem problem = wpl_trace_get_problem (trace, i);
    const char *severity = problem.severity == WPL_SEVERITY_NOTE      ? "note"
                           : problem.severity == WPL_SEVERITY_WARNING ? "warning"
                                                                      : "loss";
    gboolean has_span = problem.start_ns != problem.end_ns;

    WPL_TABLE_ADD_ROW (rows, wpl_value_text (problem.kind), wpl_value_text (severity),
                       wpl_value_integer (problem.count), wpl_value_text (problem.message),
                       integer_unless (problem.process, 0),
                       has_span ? wpl_value_integer (problem.start_ns) : wpl_value_none (),
                       has_span ? wpl_value_integer (problem.end_ns) : wpl_value_none ());
  }
}

static void
fill_meta (WplTrace *trace, WplTable *rows)
{
  static const char *const keys[] = {WPL_META_SOURCE,      WPL_META_COMMAND,  WPL_META_HOST,
                                     WPL_META_EXIT_STATUS, WPL_META_EPOCH_NS, WPL_META_NOTE};
  g_autofree char *origin = g_strdup_printf ("%" G_GINT64_FORMAT, wpl_trace_get_origin (trace));

  for (size_t i = 0; i < G_N_ELEMENTS (keys); i++)
    if (wpl_trace_get_meta (trace, keys[i]))
      WPL_TABLE_ADD_ROW (rows, wpl_value_text (keys[i]),
                         wpl_value_text (wpl_trace_get_meta (trace, keys[i])));
  WPL_TABLE_ADD_ROW (rows, wpl_value_text ("origin_ns"), wpl_value_text (origin));
}

/* clang-format off */
#define INTEGER(name) {name, "INTEGER"}
#define TEXT(name) {name, "TEXT"}
#define COLUMNS(...) (const WplSqlColumn[]){__VA_ARGS__, {NULL}}

const WplSqlTable wpl_sql_fact_tables[] = {
  {"metric", N_("Hardware metrics of measured launches"),
   COLUMNS (INTEGER ("launch"), TEXT ("kernel"), TEXT ("short_name"), TEXT ("name"),
            {"value", "REAL"}, TEXT ("unit"), INTEGER ("instance"), INTEGER ("process"),
            INTEGER ("device"), INTEGER ("correlation")),
   .fill = fill_metrics},
  {"device", N_("GPUs"),
   COLUMNS (INTEGER ("device"), TEXT ("name"), TEXT ("host"), TEXT ("uuid"),
            TEXT ("compute_capability"), INTEGER ("sm_count"), INTEGER ("memory_bytes"),
            INTEGER ("memory_bytes_per_s"), INTEGER ("clock_hz")),
   .fill = fill_devices},
  {"process", N_("Processes"),
   COLUMNS (INTEGER ("process"), INTEGER ("pid"), TEXT ("name"), TEXT ("host"), INTEGER ("rank"),
            TEXT ("command"), INTEGER ("exit_status")),
   .fill = fill_processes},
  {"problem", N_("What was lost, repaired or estimated"),
   COLUMNS (TEXT ("kind"), TEXT ("severity"), INTEGER ("count"), TEXT ("message"),
            INTEGER ("process"), INTEGER ("start_ns"), INTEGER ("end_ns")),
   .fill = fill_problems},
  {"meta", N_("Where the trace came from"),
   COLUMNS (TEXT ("key"), TEXT ("value")),
   .fill = fill_meta},
  {NULL},
};
/* clang-format on */
