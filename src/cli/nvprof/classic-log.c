#include "cli/nvprof/classic-log.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/compare.h"
#include "cli/command.h"
#include "cli/nvprof/classic-config.h"
#include "cli/nvprof/readings.h"
#include "cli/output.h"
#include "cli/recorder.h"
#include "cli/terminal.h"
#include "import/id-map.h"
#include "metrics/occupancy.h"
#include "session/variables.h"

typedef struct {
  const WplClassicConfig *config;
  const WplView *view;
  WplPrinter *printer;
  GHashTable *call_ns; /* by correlation id */
  const WplReadings *readings;
  WplIdMap *launches; /* the place in the readings, from 1, by correlation id */
} Log;

static void
append_microseconds (GString *out, int64_t ns)
{
  wpl_number_append_fixed (out, (double) ns / 1000, 3);
}

static void
append_method (GString *out, const Log *log, const WplSite *site)
{
  if (site->kind == WPL_KIND_KERNEL)
    g_string_append (out, wpl_trace_get_string (log->view->trace, site->name));
  else if (site->kind == WPL_KIND_MEMSET)
    g_string_append (out, "memset");
  else
    g_string_append_printf (out, "memcpy%s%s", wpl_copy_kind_get_id (site->copy_kind),
                            site->flags & WPL_SITE_ASYNC ? "async" : "");
}

static void
append_kernel_field (GString *out, const Log *log, const WplEvent *event, WplClassicField field)
{
  const WplSite *site = wpl_view_get_site (log->view, event);
  const WplDevice *device =
      wpl_trace_get_device (log->view->trace, wpl_view_get_track (log->view, event)->device);
  const uint32_t *numbers = field == WPL_CLASSIC_GRID             ? site->grid
                            : field == WPL_CLASSIC_BLOCK          ? site->block
                            : field == WPL_CLASSIC_DYNAMIC_SHARED ? &site->dynamic_shared_bytes
                            : field == WPL_CLASSIC_STATIC_SHARED  ? &site->static_shared_bytes
                            : field == WPL_CLASSIC_REGISTERS      ? &site->registers
                                                                  : NULL;
  WplOccupancy occupancy;

  for (guint i = 0; numbers && i < log->config->n_values[field]; i++)
    g_string_append_printf (out, i == 0 ? "%u" : log->config->csv ? ",%u" : ", %u", numbers[i]);
  if (field == WPL_CLASSIC_OCCUPANCY && wpl_occupancy_for_launch (device, site, &occupancy))
    wpl_number_append_fixed (out, wpl_occupancy_get_fraction (&occupancy), 3);
}

static void
append_copy_field (GString *out, const WplEvent *event, const WplSite *site, WplClassicField field)
{
  gboolean to_host =
      site->copy_kind == WPL_COPY_DEVICE_TO_HOST || site->copy_kind == WPL_COPY_ARRAY_TO_HOST;
  gboolean to_device =
      site->copy_kind == WPL_COPY_HOST_TO_DEVICE || site->copy_kind == WPL_COPY_HOST_TO_ARRAY;

  if (field == WPL_CLASSIC_TRANSFER_SIZE)
    g_string_append_printf (out, "%" PRId64, event->fields[WPL_FIELD_BYTES]);
  else if (field == WPL_CLASSIC_TRANSFER_DIRECTION && (to_host || to_device))
    g_string_append (out, to_host ? "1" : "0");
  else if (field == WPL_CLASSIC_TRANSFER_HOST_MEMORY && (to_host || to_device))
    g_string_append (out, (to_host ? site->target_memory : site->source_memory) == WPL_MEMORY_PINNED
                              ? "1"
                              : "0");
}

/* Appends nothing where the field does not apply. */
static void
append_field (GString *out, const Log *log, const WplEvent *event, WplClassicField field)
{
  const WplSite *site = wpl_view_get_site (log->view, event);
  int64_t origin_ns = wpl_trace_get_origin (log->view->trace);

  if (field == WPL_CLASSIC_TIMESTAMP)
    append_microseconds (out, event->start_ns);
  else if (field == WPL_CLASSIC_GPU_START || field == WPL_CLASSIC_GPU_END)
    g_string_append_printf (
        out, "%" PRIx64,
        (uint64_t) (origin_ns + (field == WPL_CLASSIC_GPU_END ? event->end_ns : event->start_ns)));
  else if (field == WPL_CLASSIC_METHOD)
    append_method (out, log, site);
  else if (field == WPL_CLASSIC_GPU_TIME)
    append_microseconds (out, wpl_event_get_duration (event));
  else if (field == WPL_CLASSIC_CPU_TIME)
    append_microseconds (out, (int64_t) GPOINTER_TO_SIZE (g_hash_table_lookup (
                                  log->call_ns, GSIZE_TO_POINTER (event->correlation))));
  else if (field == WPL_CLASSIC_STREAM)
    g_string_append_printf (out, "%" PRId64, wpl_view_get_track (log->view, event)->native_id);
  else if (site->kind == WPL_KIND_KERNEL)
    append_kernel_field (out, log, event, field);
  else
    append_copy_field (out, event, site, field);
}

static void
append_counter (GString *out, const Log *log, const WplEvent *event, const char *name)
{
  WplId place = wpl_id_map_get (log->launches, (int64_t) event->correlation);

  for (guint i = 0; place && i < log->readings->counters->len; i++) {
    const WplCounter *counter = &g_array_index (log->readings->counters, WplCounter, i);
    double value =
        ((WplReading *) log->readings->launches->pdata[place - 1])->values[counter->slot];

    if (g_str_equal (counter->name, name) && isfinite (value))
      wpl_number_append_fixed (out, value, value == floor (value) ? 0 : 3);
  }
}

static void
place_cell (const Log *log, GString *row, const char *name, guint n_values, GString *cell)
{
  if (log->config->csv)
    g_string_append_printf (row, "%s%.*s", cell->str, cell->len ? 1 : (int) n_values, ",,,");
  else if (cell->len > 0)
    g_string_append_printf (row, "%s=[ %s ] ", name, cell->str);
  g_string_truncate (cell, 0);
}

static void
add_row (const Log *log, const WplEvent *event)
{
  const WplClassicConfig *config = log->config;
  g_autoptr (GString) row = g_string_new (NULL);
  g_autoptr (GString) cell = g_string_new (NULL);

  for (WplClassicField field = 0; field < WPL_N_CLASSIC_FIELDS; field++) {
    if (config->n_values[field] == 0)
      continue;
    append_field (cell, log, event, field);
    place_cell (log, row, wpl_classic_field_get_name (field), config->n_values[field], cell);
  }
  for (guint i = 0; i < config->counters->len; i++) {
    append_counter (cell, log, event, config->counters->pdata[i]);
    place_cell (log, row, config->counters->pdata[i], 1, cell);
  }
  while (g_str_has_suffix (row->str, ","))
    g_string_truncate (row, row->len - 1);
  wpl_printer_add_line (log->printer, "%s", row->str);
}

static void
add_header (const Log *log, const WplTrack *stream)
{
  const WplClassicConfig *config = log->config;
  WplTrace *trace = log->view->trace;
  const WplDevice *device = wpl_trace_get_device (trace, stream->device);
  g_autoptr (GString) titles = g_string_new (NULL);

  for (guint i = 0; i < config->warnings->len; i++)
    wpl_printer_add_line (log->printer, "# NV_Warning: %s", (char *) config->warnings->pdata[i]);
  wpl_printer_add_line (log->printer, "# CUDA_PROFILE_LOG_VERSION 2.0");
  wpl_printer_add_line (log->printer, "# CUDA_DEVICE %d %s", device->ordinal,
                        wpl_trace_get_string (trace, device->name));
  wpl_printer_add_line (log->printer, "# CUDA_CONTEXT %u", stream->context);
  if (config->csv)
    wpl_printer_add_line (log->printer, "# CUDA_PROFILE_CSV 1");
  wpl_printer_add_line (log->printer, "# TIMESTAMPFACTOR %" PRIx64,
                        (uint64_t) wpl_trace_get_origin (trace));
  for (WplClassicField field = 0; field < WPL_N_CLASSIC_FIELDS; field++)
    for (guint i = 0; i < config->n_values[field]; i++)
      g_string_append_printf (titles, ",%s%.*s", wpl_classic_field_get_name (field),
                              config->n_values[field] > 1, &"XYZ"[i]);
  for (guint i = 0; i < config->counters->len; i++)
    g_string_append_printf (titles, ",%s", (char *) config->counters->pdata[i]);
  wpl_printer_add_line (log->printer, "%s", titles->str + 1);
}

static char *
name_log (const char *pattern, guint number, int pid)
{
  GString *path = g_string_new (NULL);

  for (const char *p = pattern; *p; p++) {
    if (p[0] == '%' && (p[1] == 'd' || p[1] == 'p'))
      g_string_append_printf (path, "%d", *++p == 'd' ? (int) number : pid);
    else
      g_string_append_c (path, *p);
  }
  return g_string_free (path, FALSE);
}

/* Without %d in the name, the contexts follow each other in one file. */
static void
write_context (const Log *log, const WplTrack *stream, guint number, int pid)
{
  g_autofree char *path = name_log (log->config->log, number, pid);
  g_autoptr (WplCursor) cursor = wpl_view_new_cursor (log->view, WPL_KINDS_GPU_WORK);
  WplPrinter *printer = log->printer;
  WplEvent event;

  printer->stream = fopen (path, number == 0 || strstr (log->config->log, "%d") ? "we" : "ae");
  printer->write_errno = printer->stream ? 0 : errno;
  add_header (log, stream);
  while (!printer->write_errno && wpl_cursor_next (cursor, &event))
    if (wpl_view_get_track (log->view, &event)->context == stream->context)
      add_row (log, &event);
  wpl_printer_flush (printer);
  if (printer->stream && fclose (printer->stream) != 0)
    printer->write_errno = errno;
  if (printer->write_errno)
    wpl_terminal_print_error (
        "Cannot write the profile log %s: %s. CUDA_PROFILE_LOG names another.", path,
        g_strerror (printer->write_errno));
}

static int
compare_contexts (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const WplTrack *) a)->context, ((const WplTrack *) b)->context);
}

static void
write_logs (const WplClassicConfig *config, WplTrace *trace, int pid)
{
  g_autoptr (GString) pending = g_string_new (NULL);
  WplPrinter printer = {.pending = pending};
  const WplViewOptions options = {0};
  g_autoptr (WplView) view = wpl_view_new (&options, &printer, trace, 1);
  g_autoptr (WplCursor) calls = wpl_view_new_cursor (view, WPL_KINDS_CALLS);
  g_autoptr (WplReadings) readings = wpl_readings_new (view);
  g_autoptr (WplIdMap) call_ns = wpl_id_map_new ();
  g_autoptr (WplIdMap) launches = wpl_id_map_new ();
  g_autoptr (GList) streams = NULL; /* one of each context */
  guint number = 0;
  WplEvent call;

  while (wpl_cursor_next (calls, &call))
    g_hash_table_insert (call_ns, GSIZE_TO_POINTER (call.correlation),
                         GSIZE_TO_POINTER (wpl_event_get_duration (&call)));
  for (guint i = 0; i < readings->launches->len; i++)
    wpl_id_map_set (launches, (int64_t) ((WplReading *) readings->launches->pdata[i])->correlation,
                    i + 1);
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);

    if (track->kind == WPL_TRACK_STREAM && !g_list_find_custom (streams, track, compare_contexts))
      streams = g_list_insert_sorted (streams, (gpointer) track, compare_contexts);
  }
  for (GList *link = streams; link; link = link->next)
    write_context (&(Log){config, view, &printer, call_ns, readings, launches}, link->data,
                   number++, pid);
}

int
wpl_classic_log_record (WplSettings *settings, int pid)
{
  g_autoptr (WplClassicConfig) config = wpl_classic_config_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = NULL;
  WplRecorded recorded;

  if (config->wait_for_start)
    settings->capture = WPL_TRIGGER_PROFILER_API;
  if (config->counters->len > 0) {
    settings->metrics = g_strjoinv (",", (char **) config->counters->pdata);
    settings->single_run = TRUE;
    settings->launch_count = WPL_COUNT_ALL;
  } else if (!config->concurrent) {
    wpl_settings_change_environment (settings, WPL_ENV_SERIAL_KERNELS "=1");
  }
  trace = wpl_record_and_open (settings, NULL, NULL, NULL, &recorded, &error);
  if (error)
    wpl_terminal_print_error ("%s", error->message);
  if (trace)
    write_logs (config, trace, pid);
  if (trace)
    wpl_output_warn_of_problems (trace);
  return wpl_recorded_conclude (&recorded);
}
