#include "import/copy.h"

#include "import/id-map.h"
#include "query/cursor.h"
#include "store/measurements.h"

#define EVENTS_PER_TICK 65536

const char *const wpl_copied_meta_keys[] = {
    WPL_META_SOURCE,      WPL_META_COMMAND, WPL_META_HOST,       WPL_META_SETTINGS,
    WPL_META_EXIT_STATUS, WPL_META_NOTE,    WPL_META_WORLD_SIZE, NULL};

/* Ids in the copy, by kind of thing and id in the source. */
typedef enum {
  MAP_STRING,
  MAP_PROCESS,
  MAP_DEVICE,
  MAP_FRAME,
  N_MAPS
} Map;

typedef struct {
  WplCopyTarget *target;
  WplWriter *writer;
  const WplCopySource *source;
  WplTrace *trace;
  WplIdMap *maps[N_MAPS];
  WplId *sites; /* by id in the source, as every event needs these two */
  WplId *tracks;
} Copy;

static WplId
look_up (Copy *copy, Map map, int64_t id)
{
  return wpl_id_map_get (copy->maps[map], id);
}

static WplId
remember (Copy *copy, Map map, int64_t id, WplId copied)
{
  wpl_id_map_set (copy->maps[map], id, copied);
  return copied;
}

static WplId
copy_string (Copy *copy, WplId id)
{
  WplId known = look_up (copy, MAP_STRING, id);

  if (known || id == 0)
    return known;
  return remember (copy, MAP_STRING, id,
                   wpl_writer_intern_string (copy->writer, wpl_trace_get_string (copy->trace, id)));
}

/* A frame's caller has a lower id, so the walk ends. */
static WplId
copy_stack (Copy *copy, WplId innermost)
{
  g_autoptr (GArray) missing = NULL;
  WplId id = innermost;

  if (id == 0 || look_up (copy, MAP_FRAME, id))
    return look_up (copy, MAP_FRAME, id);
  missing = g_array_new (FALSE, FALSE, sizeof (WplId));
  for (; id && !look_up (copy, MAP_FRAME, id);
       id = MIN (wpl_trace_get_stack_frame (copy->trace, id)->caller, id - 1))
    g_array_append_val (missing, id);
  for (guint i = missing->len; i-- > 0;) {
    WplId source = g_array_index (missing, WplId, i);
    WplStackFrame frame = *wpl_trace_get_stack_frame (copy->trace, source);

    frame.caller = look_up (copy, MAP_FRAME, frame.caller);
    frame.function = copy_string (copy, frame.function);
    frame.module = copy_string (copy, frame.module);
    frame.file = copy_string (copy, frame.file);
    remember (copy, MAP_FRAME, source, wpl_writer_intern_stack_frame (copy->writer, &frame));
  }
  return look_up (copy, MAP_FRAME, innermost);
}

static WplId
copy_host (Copy *copy, WplId host)
{
  return host ? copy_string (copy, host)
              : wpl_writer_intern_string (copy->writer,
                                          wpl_trace_get_meta (copy->trace, WPL_META_HOST));
}

static void
copy_process_meta (Copy *copy, const char *name, WplId from, WplId to, const char *value)
{
  g_autofree char *old_key = g_strdup_printf (WPL_META_OF_PROCESS, from, name);
  g_autofree char *new_key = g_strdup_printf (WPL_META_OF_PROCESS, to, name);

  value = value ? value : wpl_trace_get_meta (copy->trace, old_key);
  if (value)
    wpl_writer_set_meta (copy->writer, new_key, value);
}

static void
copy_processes (Copy *copy)
{
  const WplCopySource *source = copy->source;
  uint32_t n_processes = wpl_trace_get_n_processes (copy->trace);

  for (WplId id = 1; id <= n_processes; id++) {
    WplProcess process = *wpl_trace_get_process (copy->trace, id);
    WplId copied;

    process.host = copy_host (copy, process.host);
    process.name = process.name ? copy_string (copy, process.name)
                                : wpl_writer_intern_string (copy->writer, source->name);
    process.command = copy_string (copy, process.command);
    if (process.rank < 0 && n_processes == 1)
      process.rank = source->rank;
    process.clock_shift_ns = wpl_add_times (process.clock_shift_ns, source->correction_ns);
    process.clock_uncertainty_ns = MAX (process.clock_uncertainty_ns, source->uncertainty_ns);
    copied = remember (copy, MAP_PROCESS, id, wpl_writer_add_process (copy->writer, &process));
    copy_process_meta (copy, "rank_variables", id, copied, NULL);
    if (!source->slice)
      copy_process_meta (copy, "left_out", id, copied, NULL);
    copy_process_meta (copy, WPL_META_CLOCK, id, copied, source->clock);
  }
}

static void
copy_devices (Copy *copy)
{
  for (WplId id = 1; id <= wpl_trace_get_n_devices (copy->trace); id++) {
    WplDevice device = *wpl_trace_get_device (copy->trace, id);
    gpointer uuid = GUINT_TO_POINTER (copy_string (copy, device.uuid));
    WplId copied = GPOINTER_TO_UINT (g_hash_table_lookup (copy->target->devices_by_uuid, uuid));

    if (!copied) {
      device.name = copy_string (copy, device.name);
      device.uuid = GPOINTER_TO_UINT (uuid);
      if (!device.host && wpl_trace_get_n_processes (copy->trace) == 1)
        device.host = wpl_trace_get_process (copy->trace, 1)->host;
      device.host = copy_host (copy, device.host);
      copied = wpl_writer_add_device (copy->writer, &device);
    }
    if (uuid)
      g_hash_table_insert (copy->target->devices_by_uuid, uuid, GUINT_TO_POINTER (copied));
    remember (copy, MAP_DEVICE, id, copied);
  }
}

/* Sites are copied when first used, so that a slice holds no names from outside it. */
static WplId
copy_site (Copy *copy, WplId id)
{
  if (id > wpl_trace_get_n_sites (copy->trace))
    return 0;
  if (id != 0 && !copy->sites[id]) {
    WplSite site = *wpl_trace_get_site (copy->trace, id);

    site.name = copy_string (copy, site.name);
    site.category = copy_string (copy, site.category);
    copy->sites[id] = wpl_writer_intern_site (copy->writer, &site);
  }
  return copy->sites[id];
}

static void
copy_tracks (Copy *copy)
{
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (copy->trace); id++) {
    WplTrack track = *wpl_trace_get_track (copy->trace, id);

    if (wpl_track_is_derived (&track))
      continue;
    track.process = look_up (copy, MAP_PROCESS, track.process);
    track.device = look_up (copy, MAP_DEVICE, track.device);
    track.label = copy_string (copy, track.label);
    track.name = copy_string (copy, track.name);
    track.unit = copy_string (copy, track.unit);
    copy->tracks[id] = wpl_writer_intern_track (copy->writer, &track);
  }
}

static void
copy_event (Copy *copy, WplEvent *event)
{
  int64_t *fields = event->fields;
  uint64_t stream = (uint64_t) fields[WPL_FIELD_STREAM];

  event->start_ns = wpl_add_times (event->start_ns, copy->source->shift_ns);
  event->end_ns = wpl_add_times (event->end_ns, copy->source->shift_ns);
  event->track = copy->tracks[event->track];
  event->site = copy_site (copy, event->site);
  if (stream)
    fields[WPL_FIELD_STREAM] =
        stream <= wpl_trace_get_n_tracks (copy->trace) ? copy->tracks[stream] : 0;
  if (fields[WPL_FIELD_STACK])
    fields[WPL_FIELD_STACK] = copy_stack (copy, fields[WPL_FIELD_STACK]);
  if (fields[WPL_FIELD_DETAIL])
    fields[WPL_FIELD_DETAIL] = copy_string (copy, fields[WPL_FIELD_DETAIL]);
  if (event->track && event->site)
    wpl_writer_add_event (copy->writer, event);
}

static gboolean
copy_events (Copy *copy, GError **error)
{
  const WplSlice *slice = copy->source->slice;
  WplFilter filter = WPL_FILTER_ALL;
  double n_events = (double) wpl_trace_get_n_events (copy->trace);
  WplEvent event;

  if (slice)
    filter = (WplFilter){slice->start_ns, slice->end_ns};

  g_autoptr (WplCursor) cursor = wpl_cursor_new (copy->trace, &filter, WPL_CURSOR_ANY_ORDER, NULL);
  for (int64_t n_read = 0; wpl_cursor_next (cursor, &event); n_read++) {
    if (n_read % EVENTS_PER_TICK == 0 &&
        !wpl_importer_tick (&copy->target->out, (double) n_read / n_events, error))
      return FALSE;
    if (!slice || !slice->keeps || slice->keeps (&event, slice->user_data))
      copy_event (copy, &event);
  }
  return TRUE;
}

static void
copy_problems (Copy *copy)
{
  const WplCopySource *source = copy->source;

  for (uint32_t i = 0; i < wpl_trace_get_n_problems (copy->trace); i++) {
    WplProblem problem = wpl_trace_get_problem (copy->trace, i);
    gboolean has_span = problem.start_ns != problem.end_ns;

    if (has_span && source->slice &&
        (problem.end_ns <= source->slice->start_ns || problem.start_ns >= source->slice->end_ns))
      continue;
    /* A problem of a whole source is one of its process, now that there are others. */
    if (problem.process == 0 && wpl_trace_get_n_processes (copy->trace) == 1)
      problem.process = 1;
    problem.process = look_up (copy, MAP_PROCESS, problem.process);
    if (has_span) {
      problem.start_ns = wpl_add_times (problem.start_ns, source->shift_ns);
      problem.end_ns = wpl_add_times (problem.end_ns, source->shift_ns);
    } else if (source->common_problems &&
               g_hash_table_contains (source->common_problems, problem.message)) {
      problem.process = 0;
    }
    wpl_writer_add_problem (copy->writer, &problem);
  }
}

static gboolean
copy_measurements (Copy *copy, GError **error)
{
  g_autoptr (WplMeasurements) from = wpl_measurements_new (copy->trace);
  g_autoptr (GArray) launches = wpl_measurements_dup_launches (from);

  /* A slice keeps the measurements of the kernels that it holds, and without any, no code. */
  for (guint i = launches->len; copy->source->slice && i-- > 0;) {
    WplId site = g_array_index (launches, WplMeasuredLaunch, i).site;

    if (site > wpl_trace_get_n_sites (copy->trace) || !copy->sites[site])
      g_array_remove_index (launches, i);
  }
  if (copy->source->slice && launches->len == 0)
    return TRUE;

  g_autoptr (WplMeasurementWriter) to = wpl_measurement_writer_new (copy->writer);
  g_autoptr (WplMeasurementCopier) copier = wpl_measurement_copier_new (from, to);

  for (guint i = 0; i < launches->len; i++) {
    WplMeasuredLaunch *launch = &g_array_index (launches, WplMeasuredLaunch, i);

    launch->site = copy_site (copy, launch->site);
    launch->device = look_up (copy, MAP_DEVICE, launch->device);
    launch->process = look_up (copy, MAP_PROCESS, launch->process);
    wpl_measurement_copier_copy_results (copier, launch->id,
                                         wpl_measurement_writer_add_launch (to, launch));
  }
  return wpl_measurement_writer_finish (to, error);
}

gboolean
wpl_copy_trace (WplCopyTarget *target, const WplCopySource *source, GError **error)
{
  g_autofree WplId *sites = g_new0 (WplId, (size_t) wpl_trace_get_n_sites (source->trace) + 1);
  g_autofree WplId *tracks = g_new0 (WplId, (size_t) wpl_trace_get_n_tracks (source->trace) + 1);
  Copy copy = {target, target->out.writer, source, source->trace, .sites = sites, .tracks = tracks};
  gboolean copied;

  for (int i = 0; i < N_MAPS; i++)
    copy.maps[i] = wpl_id_map_new ();
  copy_processes (&copy);
  copy_devices (&copy);
  copy_tracks (&copy);
  for (WplId id = 1; !source->slice && id <= wpl_trace_get_n_sites (source->trace); id++)
    copy_site (&copy, id);
  copied = copy_events (&copy, error) && copy_measurements (&copy, error);
  copy_problems (&copy);
  for (int i = 0; i < N_MAPS; i++)
    wpl_id_map_free (copy.maps[i]);
  return copied;
}

gboolean
wpl_trace_find_wall_origin (const WplTrace *trace, int64_t *origin_ns)
{
  const char *text = wpl_trace_get_meta (trace, WPL_META_EPOCH_NS);
  gint64 epoch_ns;

  if (!text ||
      !g_ascii_string_to_signed (text, 10, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS, &epoch_ns, NULL))
    return FALSE;
  *origin_ns = wpl_add_times (epoch_ns, wpl_trace_get_origin (trace));
  return TRUE;
}
