#include "cli/nvprof/readings.h"

#include <math.h>

#include "import/id-map.h"
#include "import/nvprof/ids.h"
#include "metrics/catalogue.h"
#include "store/measurements.h"

/* Far more than a GPU has SMs. It bounds what a damaged file can make us allocate. */
#define MAX_INSTANCES 4096

typedef struct {
  const WplView *view;
  WplReadings *readings;
  GHashTable *found; /* a WplCounter for each name that has a value */
  WplIdMap *tracks;  /* by correlation id */
} Loader;

static gboolean
has_requests (const WplView *view)
{
  return view->options->requests && view->options->requests->len > 0;
}

static void
add_counter (Loader *loader, const char *name, gboolean is_event, const char *label)
{
  WplReadings *readings = loader->readings;
  const WplCounter *found = name ? g_hash_table_lookup (loader->found, name) : NULL;
  const WplMetric *entry = found ? wpl_catalogue_find (name) : NULL;
  WplCounter counter;

  if (!found)
    return;
  for (guint i = 0; i < readings->counters->len; i++) {
    const WplCounter *other = &g_array_index (readings->counters, WplCounter, i);

    if (other->name == found->name && other->is_event == is_event)
      return;
  }
  counter = *found;
  counter.label = label ? label : entry ? entry->description : "";
  counter.is_event = is_event;
  counter.slot = readings->n_slots;
  readings->n_slots += MAX (counter.n_instances, 1);
  g_array_append_val (readings->counters, counter);
}

/* nvprof lists those of a file by their ids. Returns FALSE if the trace is not from nvprof. */
static gboolean
add_imported (Loader *loader, gboolean events)
{
  const char *ids = wpl_trace_get_meta (loader->view->trace,
                                        events ? WPL_META_NVPROF_EVENTS : WPL_META_NVPROF_METRICS);
  g_auto (GStrv) words = g_strsplit (ids ? ids : "", " ", -1);

  for (char **word = words; *word; word++) {
    uint32_t id = (uint32_t) g_ascii_strtoull (*word, NULL, 10);
    g_autofree char *numbered = g_strdup_printf (events ? "event_%u" : "metric_%u", id);
    WplNvprofValueKind kind;
    const char *name = events ? wpl_nvprof_get_event (id) : wpl_nvprof_get_metric (id, &kind);

    add_counter (loader, name ? name : numbered, events,
                 events ? NULL : wpl_nvprof_get_metric_label (id));
  }
  return wpl_view_has_imported_counters (loader->view);
}

static void
choose_counters (Loader *loader, const GArray *values, gboolean events)
{
  const GPtrArray *requests = loader->view->options->requests;

  if (has_requests (loader->view)) {
    for (guint i = 0; i < requests->len; i++)
      for (const char *const *name = wpl_request_get_names (requests->pdata[i]);
           *name && wpl_request_is_events (requests->pdata[i]) == events; name++)
        add_counter (loader, *name, events, NULL);
  } else if (!add_imported (loader, events)) {
    g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

    for (guint i = 0; i < values->len; i++) {
      const char *name = g_array_index (values, WplMetricValue, i).name;
      const WplMetric *entry;

      if (!g_hash_table_add (seen, (gpointer) name))
        continue;
      entry = wpl_catalogue_find (name);
      if ((entry && entry->family == WPL_METRIC_NVPROF_EVENT) == events)
        add_counter (loader, name, events, NULL);
    }
  }
}

static void
survey (Loader *loader, const GArray *values)
{
  for (guint i = 0; i < values->len; i++) {
    const WplMetricValue *value = &g_array_index (values, WplMetricValue, i);
    WplCounter *counter = g_hash_table_lookup (loader->found, value->name);

    if (!counter) {
      counter = g_new0 (WplCounter, 1);
      counter->name = g_intern_string (value->name);
      counter->unit = g_intern_string (value->unit);
      g_hash_table_insert (loader->found, (gpointer) counter->name, counter);
    }
    if (value->instance >= 0 && value->instance < MAX_INSTANCES)
      counter->n_instances = MAX (counter->n_instances, (guint) value->instance + 1);
  }
}

static gboolean
is_asked_for (const WplView *view, const WplCounter *counter, const WplLaunchPath *path)
{
  for (guint i = 0; has_requests (view) && i < view->options->requests->len; i++) {
    const WplRequest *request = view->options->requests->pdata[i];

    if (wpl_request_is_events (request) == counter->is_event &&
        g_strv_contains (wpl_request_get_names (request), counter->name) &&
        wpl_request_matches (request, path))
      return TRUE;
  }
  return !has_requests (view);
}

static WplLaunchPath
find_path (const WplView *view, const WplMeasuredLaunch *launch, const WplReading *reading)
{
  const WplTrack *track = wpl_trace_get_track (view->trace, reading->track);

  return (WplLaunchPath){
      .device = wpl_trace_get_device (view->trace, launch->device)->ordinal,
      .context = track->context,
      .context_name = wpl_view_get_context_name (view, track->context),
      .stream = track->native_id,
      .stream_name = wpl_view_get_stream_name (view, reading->track),
      .kernel = reading->kernel,
      .mangled_kernel = launch->kernel,
      .invocation = launch->ordinal,
  };
}

static void
add_launch (Loader *loader, const WplMeasuredLaunch *launch, const GArray *values)
{
  WplReadings *readings = loader->readings;
  g_autofree WplReading *reading = g_malloc (sizeof *reading + readings->n_slots * sizeof (double));
  g_autofree char *kernel = wpl_view_dup_kernel_name (loader->view, launch->kernel);
  gboolean has_value = FALSE;
  WplLaunchPath path;

  *reading = (WplReading){g_intern_string (kernel), launch->device,
                          wpl_id_map_get (loader->tracks, (int64_t) launch->correlation),
                          launch->correlation, launch->duration_ns};
  path = find_path (loader->view, launch, reading);
  for (guint slot = 0; slot < readings->n_slots; slot++)
    reading->values[slot] = NAN;
  for (guint c = 0; c < readings->counters->len; c++) {
    const WplCounter *counter = &g_array_index (readings->counters, WplCounter, c);
    gboolean is_wanted = is_asked_for (loader->view, counter, &path);

    for (guint i = 0; is_wanted && i < values->len; i++) {
      const WplMetricValue *value = &g_array_index (values, WplMetricValue, i);
      guint instance = counter->n_instances ? (guint) value->instance : 0;

      if (instance < MAX (counter->n_instances, 1) && g_str_equal (value->name, counter->name)) {
        reading->values[counter->slot + instance] = value->value;
        has_value = TRUE;
      }
    }
  }
  if (has_value)
    g_ptr_array_add (readings->launches, g_steal_pointer (&reading));
}

static void
map_tracks (Loader *loader)
{
  g_autoptr (WplCursor) cursor = wpl_view_new_cursor (loader->view, WPL_KINDS (WPL_KIND_KERNEL));
  WplEvent event;

  while (wpl_cursor_next (cursor, &event))
    if (event.correlation)
      wpl_id_map_set (loader->tracks, (int64_t) event.correlation, event.track);
}

WplReadings *
wpl_readings_new (const WplView *view)
{
  WplReadings *readings = g_new0 (WplReadings, 1);
  g_autoptr (WplMeasurements) measurements = wpl_measurements_new (view->trace);
  g_autoptr (GArray) launches = wpl_measurements_dup_launches (measurements);
  g_autoptr (GArray) all_values = wpl_measurements_dup_metrics (measurements, 0);
  g_autoptr (GHashTable) found = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (WplIdMap) tracks = wpl_id_map_new ();
  Loader loader = {view, readings, found, tracks};

  readings->counters = g_array_new (FALSE, FALSE, sizeof (WplCounter));
  readings->launches = g_ptr_array_new_with_free_func (g_free);
  if (all_values->len == 0)
    return readings;
  survey (&loader, all_values);
  choose_counters (&loader, all_values, TRUE);
  choose_counters (&loader, all_values, FALSE);
  map_tracks (&loader);
  for (guint i = 0; i < launches->len; i++) {
    const WplMeasuredLaunch *launch = &g_array_index (launches, WplMeasuredLaunch, i);
    g_autoptr (GArray) values = wpl_measurements_dup_metrics (measurements, launch->id);

    if (!launch->process || launch->process == view->process)
      add_launch (&loader, launch, values);
  }
  return readings;
}

void
wpl_readings_free (WplReadings *readings)
{
  g_array_unref (readings->counters);
  g_ptr_array_unref (readings->launches);
  g_free (readings);
}
