/* Opens any file as the programs do, and prints all that it holds as JSON, leaving out zeros. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "import/import.h"
#include "query/cursor.h"
#include "store/measurements.h"

static GString *out;
static WplTrace *trace;

static void
put_key (const char *key)
{
  if (out->len > 0 && !strchr ("[{", out->str[out->len - 1]))
    g_string_append_c (out, ',');
  if (key)
    g_string_append_printf (out, "\"%s\":", key);
}

static void
begin (const char *key, char bracket)
{
  put_key (key);
  g_string_append_c (out, bracket);
}

static void
end (char bracket)
{
  g_string_append_c (out, bracket);
}

static void
put_integer (const char *key, int64_t value)
{
  if (value != 0) {
    put_key (key);
    wpl_text_append_integer (out, value);
  }
}

static void
put_real (const char *key, double value)
{
  if (value != 0) {
    put_key (key);
    wpl_text_append_double (out, value);
  }
}

static void
put_text (const char *key, const char *text)
{
  if (text && *text) {
    put_key (key);
    wpl_text_append_json (out, text);
  }
}

static void
put_string (const char *key, WplId string)
{
  put_text (key, wpl_trace_get_string (trace, string));
}

static void
put_triple (const char *key, const uint32_t values[3])
{
  if (values[0] != 0) {
    put_key (key);
    g_string_append_printf (out, "[%u,%u,%u]", values[0], values[1], values[2]);
  }
}

#define PUT_MEMBER(record, member) put_integer (#member, (int64_t) (record)->member)

static void
put_site (const WplSite *site)
{
  put_text ("kind", wpl_kind_get_id (site->kind));
  put_string ("name", site->name);
  put_string ("category", site->category);
  put_triple ("grid", site->grid);
  put_triple ("block", site->block);
  put_triple ("cluster", site->cluster);
  put_text ("from", site->source_memory ? wpl_memory_kind_get_id (site->source_memory) : NULL);
  put_text ("to", site->target_memory ? wpl_memory_kind_get_id (site->target_memory) : NULL);
  PUT_MEMBER (site, flags);
  PUT_MEMBER (site, registers);
  PUT_MEMBER (site, static_shared_bytes);
  PUT_MEMBER (site, dynamic_shared_bytes);
  PUT_MEMBER (site, color);
}

static void
put_track (const WplTrack *track)
{
  PUT_MEMBER (track, process);
  PUT_MEMBER (track, device);
  PUT_MEMBER (track, native_id);
  PUT_MEMBER (track, priority);
  put_string ("label", track->label);
  put_string ("track_name", track->name);
  put_integer ("track_flags", track->flags);
}

static void
put_event (const WplEvent *event)
{
  const int64_t *fields = event->fields;

  put_site (wpl_trace_get_site (trace, event->site));
  put_track (wpl_trace_get_track (trace, event->track));
  put_key ("span");
  g_string_append_printf (out, "[%" PRId64 ",%" PRId64 "]", event->start_ns, event->end_ns);
  PUT_MEMBER (event, correlation);
  PUT_MEMBER (event, depth);
  put_integer ("bytes", fields[WPL_FIELD_BYTES]);
  put_integer ("result", fields[WPL_FIELD_RESULT]);
  put_integer ("graph", fields[WPL_FIELD_GRAPH]);
  put_integer ("stream", wpl_trace_get_track (trace, fields[WPL_FIELD_STREAM])->native_id);
  put_integer ("cuda_event", fields[WPL_FIELD_CUDA_EVENT]);
  put_integer ("sync_id", fields[WPL_FIELD_SYNC_ID]);
  put_integer ("address", fields[WPL_FIELD_ADDRESS]);
  put_integer ("external", fields[WPL_FIELD_EXTERNAL]);
  put_integer ("count", fields[WPL_FIELD_COUNT]);
  put_real ("value", wpl_event_get_value (event));
  put_string ("detail", fields[WPL_FIELD_DETAIL]);
  if (fields[WPL_FIELD_STACK]) {
    begin ("stack", '[');
    for (WplId id = fields[WPL_FIELD_STACK]; id; id = wpl_trace_get_stack_frame (trace, id)->caller)
      put_string (NULL, wpl_trace_get_stack_frame (trace, id)->function);
    end (']');
  }
}

static void
put_events (void)
{
  WplFilter filter = WPL_FILTER_ALL;
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, NULL);
  WplEvent event;

  begin ("events", '[');
  while (wpl_cursor_next (cursor, &event)) {
    begin (NULL, '{');
    put_event (&event);
    end ('}');
  }
  end (']');
}

static void
put_processes (void)
{
  begin ("processes", '[');
  for (WplId id = 1; id <= wpl_trace_get_n_processes (trace); id++) {
    const WplProcess *process = wpl_trace_get_process (trace, id);

    begin (NULL, '{');
    PUT_MEMBER (process, pid);
    put_string ("name", process->name);
    put_string ("host", process->host);
    put_string ("command", process->command);
    put_integer ("rank", process->rank < 0 ? 0 : process->rank);
    end ('}');
  }
  end (']');
}

static void
put_devices (void)
{
  begin ("devices", '[');
  for (WplId id = 1; id <= wpl_trace_get_n_devices (trace); id++) {
    const WplDevice *device = wpl_trace_get_device (trace, id);

    begin (NULL, '{');
    put_string ("name", device->name);
    put_string ("uuid", device->uuid);
    PUT_MEMBER (device, ordinal);
    PUT_MEMBER (device, sm_count);
    PUT_MEMBER (device, max_threads_per_sm);
    PUT_MEMBER (device, registers_per_sm);
    PUT_MEMBER (device, memory_bytes);
    PUT_MEMBER (device, memory_bytes_per_s);
    PUT_MEMBER (device, clock_hz);
    end ('}');
  }
  end (']');
}

static void
put_problems (void)
{
  begin ("problems", '{');
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++)
    put_integer (wpl_trace_get_problem (trace, i).kind, wpl_trace_get_problem (trace, i).count);
  end ('}');
}

static void
put_instruction_value (const char *name, uint64_t pc_offset, int64_t value)
{
  g_autofree char *key = g_strdup_printf ("%s@%" PRIu64, name, pc_offset);

  put_integer (key, value);
}

static void
put_launch (WplMeasurements *measurements, const WplMeasuredLaunch *launch)
{
  g_autoptr (GArray) metrics = wpl_measurements_dup_metrics (measurements, launch->id);
  g_autoptr (GArray) samples = wpl_measurements_dup_samples (measurements, launch->id);
  g_autoptr (GArray) counts = wpl_measurements_dup_counts (measurements, launch->id);

  put_text ("kernel", launch->kernel);
  PUT_MEMBER (launch, process);
  PUT_MEMBER (launch, correlation);
  PUT_MEMBER (launch, total_samples);
  for (guint i = 0; i < metrics->len; i++) {
    const WplMetricValue *metric = &g_array_index (metrics, WplMetricValue, i);
    g_autofree char *key = metric->instance == WPL_WHOLE_DEVICE
                               ? g_strdup_printf ("%s (%s)", metric->name, metric->unit)
                               : g_strdup_printf ("%s[%d]", metric->name, metric->instance);

    put_real (key, metric->value);
  }
  for (guint i = 0; i < samples->len; i++) {
    const WplPcSamples *row = &g_array_index (samples, WplPcSamples, i);

    put_instruction_value (row->reason, row->pc_offset, row->samples);
  }
  for (guint i = 0; i < counts->len; i++) {
    const WplInstructionCount *row = &g_array_index (counts, WplInstructionCount, i);

    put_instruction_value (row->name, row->pc_offset, row->value);
  }
}

static void
put_function (WplMeasurements *measurements, const WplCodeFunction *function)
{
  g_autoptr (GArray) lines = wpl_measurements_dup_lines (measurements, function->id);
  g_autoptr (GBytes) cubin = wpl_measurements_dup_cubin (measurements, function->module);

  put_text ("name", function->name);
  put_integer ("cubin_bytes", cubin ? (int64_t) g_bytes_get_size (cubin) : 0);
  for (guint i = 0; i < lines->len; i++) {
    const WplCodeLine *line = &g_array_index (lines, WplCodeLine, i);

    put_instruction_value (wpl_measurements_get_file_path (measurements, line->file),
                           line->pc_offset, line->line);
  }
}

static void
put_measurements (void)
{
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (trace);
  g_autoptr (GArray) launches = wpl_measurements_dup_launches (measurements);
  g_autoptr (GArray) functions = wpl_measurements_dup_functions (measurements);

  begin ("launches", '[');
  for (guint i = 0; i < launches->len; i++) {
    begin (NULL, '{');
    put_launch (measurements, &g_array_index (launches, WplMeasuredLaunch, i));
    end ('}');
  }
  end (']');
  begin ("functions", '[');
  for (guint i = 0; i < functions->len; i++) {
    begin (NULL, '{');
    put_function (measurements, &g_array_index (functions, WplCodeFunction, i));
    end ('}');
  }
  end (']');
}

static void
note_progress (double fraction, gpointer converted)
{
  *(gboolean *) converted = TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  gboolean converted = FALSE;

  g_assert_cmpint (argc, ==, 2);
  trace = wpl_import_open (argv[1], note_progress, &converted, NULL, &error);
  g_assert_no_error (error);
  out = g_string_new ("{");
  put_integer ("converted", converted);
  put_text ("source", wpl_trace_get_meta (trace, WPL_META_SOURCE));
  put_events ();
  put_processes ();
  put_devices ();
  put_problems ();
  put_measurements ();
  end ('}');
  puts (out->str);
  g_string_free (out, TRUE);
  wpl_trace_unref (trace);
  return 0;
}
