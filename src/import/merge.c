#include "import/merge.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "import/convert.h"
#include "import/id-map.h"
#include "import/importer.h"
#include "query/cursor.h"
#include "store/measurements.h"

#define EVENTS_PER_TICK 65536
#define COPIED_AT 0.5

/* Ids in the merged trace, by kind of thing and id in the source. */
typedef enum {
  MAP_STRING,
  MAP_SITE,
  MAP_TRACK,
  MAP_PROCESS,
  MAP_DEVICE,
  MAP_FRAME,
  MAP_MODULE,
  MAP_FUNCTION,
  MAP_FILE,
  N_MAPS
} Map;

typedef struct {
  WplImporter out;
  GHashTable *devices_by_uuid;
  int64_t n_events;
  int64_t n_copied;

  /* The source being copied. */
  WplTrace *trace;
  char *name;
  int64_t shift_ns;
  WplIdMap *maps[N_MAPS];
} Merge;

static WplId
look_up (Merge *merge, Map map, int64_t id)
{
  return wpl_id_map_get (merge->maps[map], id);
}

static WplId
remember (Merge *merge, Map map, int64_t id, WplId merged)
{
  wpl_id_map_set (merge->maps[map], id, merged);
  return merged;
}

static WplId
copy_string (Merge *merge, WplId id)
{
  WplId known = look_up (merge, MAP_STRING, id);

  if (known || id == 0)
    return known;
  return remember (
      merge, MAP_STRING, id,
      wpl_writer_intern_string (merge->out.writer, wpl_trace_get_string (merge->trace, id)));
}

/* A frame's caller has a lower id, so the walk ends. */
static WplId
copy_stack (Merge *merge, WplId innermost)
{
  g_autoptr (GArray) missing = NULL;
  WplId id = innermost;

  if (id == 0 || look_up (merge, MAP_FRAME, id))
    return look_up (merge, MAP_FRAME, id);
  missing = g_array_new (FALSE, FALSE, sizeof (WplId));
  for (; id && !look_up (merge, MAP_FRAME, id);
       id = MIN (wpl_trace_get_stack_frame (merge->trace, id)->caller, id - 1))
    g_array_append_val (missing, id);
  for (guint i = missing->len; i-- > 0;) {
    WplId source = g_array_index (missing, WplId, i);
    WplStackFrame frame = *wpl_trace_get_stack_frame (merge->trace, source);

    frame.caller = look_up (merge, MAP_FRAME, frame.caller);
    frame.function = copy_string (merge, frame.function);
    frame.module = copy_string (merge, frame.module);
    frame.file = copy_string (merge, frame.file);
    remember (merge, MAP_FRAME, source, wpl_writer_intern_stack_frame (merge->out.writer, &frame));
  }
  return look_up (merge, MAP_FRAME, innermost);
}

static WplId
copy_host (Merge *merge, WplId host)
{
  return host ? copy_string (merge, host)
              : wpl_writer_intern_string (merge->out.writer,
                                          wpl_trace_get_meta (merge->trace, WPL_META_HOST));
}

static void
copy_processes (Merge *merge)
{
  for (WplId id = 1; id <= wpl_trace_get_n_processes (merge->trace); id++) {
    WplProcess process = *wpl_trace_get_process (merge->trace, id);

    process.host = copy_host (merge, process.host);
    process.name = process.name ? copy_string (merge, process.name)
                                : wpl_writer_intern_string (merge->out.writer, merge->name);
    process.command = copy_string (merge, process.command);
    remember (merge, MAP_PROCESS, id, wpl_writer_add_process (merge->out.writer, &process));
  }
}

static void
copy_devices (Merge *merge)
{
  for (WplId id = 1; id <= wpl_trace_get_n_devices (merge->trace); id++) {
    WplDevice device = *wpl_trace_get_device (merge->trace, id);
    gpointer uuid = GUINT_TO_POINTER (copy_string (merge, device.uuid));
    WplId merged = GPOINTER_TO_UINT (g_hash_table_lookup (merge->devices_by_uuid, uuid));

    if (!merged) {
      device.name = copy_string (merge, device.name);
      device.uuid = GPOINTER_TO_UINT (uuid);
      device.host = copy_host (merge, device.host);
      merged = wpl_writer_add_device (merge->out.writer, &device);
    }
    if (uuid)
      g_hash_table_insert (merge->devices_by_uuid, uuid, GUINT_TO_POINTER (merged));
    remember (merge, MAP_DEVICE, id, merged);
  }
}

static void
copy_sites_and_tracks (Merge *merge)
{
  for (WplId id = 1; id <= wpl_trace_get_n_sites (merge->trace); id++) {
    WplSite site = *wpl_trace_get_site (merge->trace, id);

    site.name = copy_string (merge, site.name);
    site.category = copy_string (merge, site.category);
    remember (merge, MAP_SITE, id, wpl_writer_intern_site (merge->out.writer, &site));
  }
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (merge->trace); id++) {
    WplTrack track = *wpl_trace_get_track (merge->trace, id);

    if (wpl_track_is_derived (&track))
      continue;
    track.process = look_up (merge, MAP_PROCESS, track.process);
    track.device = look_up (merge, MAP_DEVICE, track.device);
    track.label = copy_string (merge, track.label);
    track.name = copy_string (merge, track.name);
    track.unit = copy_string (merge, track.unit);
    remember (merge, MAP_TRACK, id, wpl_writer_intern_track (merge->out.writer, &track));
  }
}

/* Saturates, so that the writer counts a time that is out of range. */
static int64_t
add_times (int64_t a, int64_t b)
{
  int64_t sum;

  return __builtin_add_overflow (a, b, &sum) ? INT64_MAX : sum;
}

static gboolean
copy_events (Merge *merge, GError **error)
{
  WplFilter filter = WPL_FILTER_ALL;
  g_autoptr (WplCursor) cursor = wpl_cursor_new (merge->trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    int64_t *fields = event.fields;

    event.start_ns = add_times (event.start_ns, merge->shift_ns);
    event.end_ns = add_times (event.end_ns, merge->shift_ns);
    event.track = look_up (merge, MAP_TRACK, event.track);
    event.site = look_up (merge, MAP_SITE, event.site);
    fields[WPL_FIELD_STREAM] = look_up (merge, MAP_TRACK, fields[WPL_FIELD_STREAM]);
    fields[WPL_FIELD_STACK] = copy_stack (merge, fields[WPL_FIELD_STACK]);
    fields[WPL_FIELD_DETAIL] = copy_string (merge, fields[WPL_FIELD_DETAIL]);
    if (event.track && event.site)
      wpl_writer_add_event (merge->out.writer, &event);
    if (merge->n_copied++ % EVENTS_PER_TICK == 0 &&
        !wpl_importer_tick (&merge->out, (double) merge->n_copied / (double) merge->n_events,
                            error))
      return FALSE;
  }
  return TRUE;
}

static void
copy_problems (Merge *merge)
{
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (merge->trace); i++) {
    WplProblem problem = wpl_trace_get_problem (merge->trace, i);

    /* A problem of a whole source is one of its process, now that there are others. */
    if (problem.process == 0 && wpl_trace_get_n_processes (merge->trace) == 1)
      problem.process = 1;
    problem.process = look_up (merge, MAP_PROCESS, problem.process);
    if (problem.start_ns != problem.end_ns) {
      problem.start_ns = add_times (problem.start_ns, merge->shift_ns);
      problem.end_ns = add_times (problem.end_ns, merge->shift_ns);
    }
    wpl_writer_add_problem (merge->out.writer, &problem);
  }
}

static void
copy_code (Merge *merge, WplMeasurements *from, WplMeasurementWriter *to)
{
  g_autoptr (GArray) functions = wpl_measurements_dup_functions (from);
  g_autoptr (GArray) lines = wpl_measurements_dup_lines (from, 0);

  for (guint i = 0; i < functions->len; i++) {
    WplCodeFunction *function = &g_array_index (functions, WplCodeFunction, i);
    g_autoptr (GBytes) cubin = NULL;

    if (!look_up (merge, MAP_MODULE, function->module))
      cubin = wpl_measurements_dup_cubin (from, function->module);
    if (cubin)
      remember (merge, MAP_MODULE, function->module,
                wpl_measurement_writer_add_module (to, g_bytes_get_data (cubin, NULL),
                                                   g_bytes_get_size (cubin)));
    function->module = look_up (merge, MAP_MODULE, function->module);
    remember (merge, MAP_FUNCTION, function->id,
              wpl_measurement_writer_add_function (to, function));
  }
  for (guint i = 0; i < lines->len; i++) {
    WplCodeLine *line = &g_array_index (lines, WplCodeLine, i);

    if (!look_up (merge, MAP_FILE, line->file))
      remember (
          merge, MAP_FILE, line->file,
          wpl_measurement_writer_add_file (to, wpl_measurements_get_file_path (from, line->file),
                                           wpl_measurements_get_file_text (from, line->file)));
    line->file = look_up (merge, MAP_FILE, line->file);
    line->function = look_up (merge, MAP_FUNCTION, line->function);
    wpl_measurement_writer_add_line (to, line);
  }
}

static void
copy_launch (Merge *merge, WplMeasuredLaunch *launch, WplMeasurements *from,
             WplMeasurementWriter *to)
{
  g_autoptr (GArray) metrics = wpl_measurements_dup_metrics (from, launch->id);
  g_autoptr (GArray) samples = wpl_measurements_dup_samples (from, launch->id);
  g_autoptr (GArray) counts = wpl_measurements_dup_counts (from, launch->id);
  WplId merged;

  launch->site = look_up (merge, MAP_SITE, launch->site);
  launch->device = look_up (merge, MAP_DEVICE, launch->device);
  launch->process = look_up (merge, MAP_PROCESS, launch->process);
  merged = wpl_measurement_writer_add_launch (to, launch);
  for (guint i = 0; i < metrics->len; i++) {
    WplMetricValue *metric = &g_array_index (metrics, WplMetricValue, i);

    metric->launch = merged;
    wpl_measurement_writer_add_metric (to, metric);
  }
  for (guint i = 0; i < samples->len; i++) {
    WplPcSamples *row = &g_array_index (samples, WplPcSamples, i);

    row->launch = merged;
    row->function = look_up (merge, MAP_FUNCTION, row->function);
    wpl_measurement_writer_add_samples (to, row);
  }
  for (guint i = 0; i < counts->len; i++) {
    WplInstructionCount *count = &g_array_index (counts, WplInstructionCount, i);

    count->launch = merged;
    count->function = look_up (merge, MAP_FUNCTION, count->function);
    wpl_measurement_writer_add_count (to, count);
  }
}

static gboolean
copy_measurements (Merge *merge, GError **error)
{
  g_autoptr (WplMeasurements) from = wpl_measurements_new (merge->trace);
  g_autoptr (WplMeasurementWriter) to = wpl_measurement_writer_new (merge->out.writer);
  g_autoptr (GArray) launches = wpl_measurements_dup_launches (from);

  copy_code (merge, from, to);
  for (guint i = 0; i < launches->len; i++)
    copy_launch (merge, &g_array_index (launches, WplMeasuredLaunch, i), from, to);
  return wpl_measurement_writer_finish (to, error);
}

static gboolean
copy_trace (Merge *merge, GError **error)
{
  gboolean copied;

  for (int i = 0; i < N_MAPS; i++)
    merge->maps[i] = wpl_id_map_new ();
  copy_processes (merge);
  copy_devices (merge);
  copy_sites_and_tracks (merge);
  copied = copy_events (merge, error) && copy_measurements (merge, error);
  copy_problems (merge);
  for (int i = 0; i < N_MAPS; i++)
    wpl_id_map_free (merge->maps[i]);
  return copied;
}

/* Finds the wall time of the trace's time 0. */
static gboolean
get_wall_origin (WplTrace *trace, int64_t *origin_ns)
{
  const char *text = wpl_trace_get_meta (trace, WPL_META_EPOCH_NS);
  gint64 epoch_ns;

  if (!text ||
      !g_ascii_string_to_signed (text, 10, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS, &epoch_ns, NULL))
    return FALSE;
  *origin_ns = add_times (epoch_ns, wpl_trace_get_origin (trace));
  return TRUE;
}

/* Returns the merged trace's time 0, which is a wall time if any source knows one. */
static int64_t
choose_origin (Merge *merge, GPtrArray *traces)
{
  int64_t earliest_ns = INT64_MAX;
  int64_t first_end_ns = INT64_MAX;
  int64_t last_start_ns = INT64_MIN;
  guint n_unaligned = 0;

  for (guint i = 0; i < traces->len; i++) {
    int64_t origin_ns;
    int64_t start_ns;
    int64_t end_ns;

    if (!get_wall_origin (traces->pdata[i], &origin_ns)) {
      n_unaligned++;
      continue;
    }
    wpl_trace_get_span (traces->pdata[i], &start_ns, &end_ns);
    earliest_ns = MIN (earliest_ns, origin_ns);
    first_end_ns = MIN (first_end_ns, add_times (origin_ns, end_ns));
    last_start_ns = MAX (last_start_ns, origin_ns);
  }
  if (traces->len > 1)
    wpl_importer_add_problem (
        &merge->out, WPL_SEVERITY_WARNING, "unaligned-sources", n_unaligned,
        _ ("Merged files that do not record the time of day were all started at 0. Times are right "
           "within each file, but cannot be compared between them."));
  wpl_importer_add_problem (&merge->out, WPL_SEVERITY_NOTE, "disjoint-sources",
                            last_start_ns > first_end_ns,
                            _ ("By their clocks, the merged files were not all recorded at the "
                               "same time. To compare separate runs, use “warpline diff”."));
  if (n_unaligned == traces->len)
    return 0;
  wpl_writer_set_meta (merge->out.writer, WPL_META_EPOCH_NS, "0");
  return earliest_ns;
}

/* Keeps what all sources agree on. */
static void
copy_metadata (Merge *merge, GPtrArray *traces)
{
  static const char *const keys[] = {WPL_META_SOURCE,   WPL_META_COMMAND,     WPL_META_HOST,
                                     WPL_META_SETTINGS, WPL_META_EXIT_STATUS, WPL_META_NOTE};

  wpl_writer_set_meta (merge->out.writer, WPL_META_SOURCE, "Several formats");
  for (size_t k = 0; k < G_N_ELEMENTS (keys); k++) {
    const char *value = wpl_trace_get_meta (traces->pdata[0], keys[k]);

    for (guint i = 1; value && i < traces->len; i++) {
      if (g_strcmp0 (value, wpl_trace_get_meta (traces->pdata[i], keys[k])) != 0)
        value = NULL;
    }
    if (value)
      wpl_writer_set_meta (merge->out.writer, keys[k], value);
  }
}

gboolean
wpl_merge_traces (GPtrArray *traces, const char *const *names, const char *output,
                  WplProgressFunc progress, gpointer user_data, GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (WplWriter) writer = wpl_writer_new (output, WPL_WRITER_UNORDERED, error);
  g_autoptr (GHashTable) devices_by_uuid = g_hash_table_new (NULL, NULL);
  WplProgressSlice slice = {progress, user_data, 0.0, COPIED_AT};
  Merge merge = {.out = {.writer = writer,
                         .cancellable = cancellable,
                         .progress = wpl_progress_slice_report,
                         .user_data = &slice},
                 .devices_by_uuid = devices_by_uuid};
  int64_t origin_ns;

  if (!writer)
    return FALSE;
  copy_metadata (&merge, traces);
  origin_ns = choose_origin (&merge, traces);
  wpl_writer_set_origin (writer, origin_ns);
  for (guint i = 0; i < traces->len; i++)
    merge.n_events += wpl_trace_get_n_events (traces->pdata[i]);

  for (guint i = 0; i < traces->len; i++) {
    g_autofree char *name = g_filename_display_basename (names[i]);

    merge.trace = traces->pdata[i];
    merge.name = name;
    if (!get_wall_origin (merge.trace, &merge.shift_ns))
      merge.shift_ns = origin_ns;
    if (!copy_trace (&merge, error))
      return FALSE;
  }
  slice.from = slice.to;
  slice.to = 1.0;
  wpl_writer_set_progress (writer, wpl_progress_slice_report, &slice, cancellable);
  return wpl_writer_finish (writer, error);
}
