#include "export/viewer.h"

#define FIRST_TIME_NS 1000

/* Above any pid that Linux gives out. */
#define FIRST_SPARE_NUMBER (1 << 23)

struct WplViewer {
  WplTrace *trace;
  int64_t shift_ns;
  int64_t *pids;           /* by process id */
  int64_t *device_numbers; /* by device id */
  int64_t *device_pids;
  uint8_t *launches;    /* by site id: whether the call can start GPU work */
  uint64_t *last_flows; /* by process id */
};

static int64_t
claim_number (GHashTable *taken, int64_t wanted)
{
  if (wanted < 0 || wanted >= FIRST_SPARE_NUMBER ||
      g_hash_table_contains (taken, GINT_TO_POINTER (wanted)))
    wanted = FIRST_SPARE_NUMBER + g_hash_table_size (taken);
  g_hash_table_add (taken, GINT_TO_POINTER (wanted));
  return wanted;
}

static void
number_processes_and_devices (WplViewer *viewer)
{
  const WplTrace *trace = viewer->trace;
  g_autoptr (GHashTable) pids = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) ordinals = g_hash_table_new (NULL, NULL);

  viewer->pids = g_new0 (int64_t, wpl_trace_get_n_processes (trace) + 1);
  viewer->device_numbers = g_new0 (int64_t, wpl_trace_get_n_devices (trace) + 1);
  viewer->device_pids = g_new0 (int64_t, wpl_trace_get_n_devices (trace) + 1);

  for (WplId id = 0; id <= wpl_trace_get_n_processes (trace); id++) {
    int64_t pid = wpl_trace_get_process (trace, id)->pid;
    viewer->pids[id] = claim_number (pids, pid > 0 ? pid : -1);
  }
  for (WplId id = 1; id <= wpl_trace_get_n_devices (trace); id++) {
    viewer->device_numbers[id] = claim_number (ordinals, wpl_trace_get_device (trace, id)->ordinal);
    viewer->device_pids[id] = claim_number (pids, viewer->device_numbers[id]);
  }
}

static int64_t
choose_time_shift (WplTrace *trace)
{
  int64_t start_ns;
  int64_t end_ns;

  wpl_trace_get_span (trace, &start_ns, &end_ns);
  if (start_ns < 0)
    return FIRST_TIME_NS - start_ns;
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++)
    if (wpl_trace_get_track (trace, id)->kind == WPL_TRACK_STREAM &&
        wpl_trace_get_track_span (trace, id, &start_ns, NULL) > 0 && start_ns == 0)
      return FIRST_TIME_NS;
  return 0;
}

WplViewer *
wpl_viewer_new (WplTrace *trace)
{
  WplViewer *viewer = g_new0 (WplViewer, 1);

  viewer->trace = wpl_trace_ref (trace);
  viewer->shift_ns = choose_time_shift (trace);
  viewer->last_flows = g_new0 (uint64_t, wpl_trace_get_n_processes (trace) + 1);
  viewer->launches = g_malloc0 (wpl_trace_get_n_sites (trace) + 1);
  number_processes_and_devices (viewer);

  /* Going by the name spares holding every correlation id of the trace. */
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    if (WPL_KINDS (wpl_trace_get_site (trace, site)->kind) & WPL_KINDS_CALLS) {
      const char *name = wpl_trace_get_site_name (trace, site);

      viewer->launches[site] =
          strstr (name, "Launch") || strstr (name, "Memcpy") || strstr (name, "Memset");
    }
  }
  return viewer;
}

void
wpl_viewer_free (WplViewer *viewer)
{
  wpl_trace_unref (viewer->trace);
  g_free (viewer->pids);
  g_free (viewer->device_numbers);
  g_free (viewer->device_pids);
  g_free (viewer->launches);
  g_free (viewer->last_flows);
  g_free (viewer);
}

int64_t
wpl_viewer_get_time_shift (const WplViewer *viewer)
{
  return viewer->shift_ns;
}

int64_t
wpl_viewer_get_pid (const WplViewer *viewer, WplId process)
{
  return viewer->pids[process];
}

int64_t
wpl_viewer_get_device_number (const WplViewer *viewer, WplId device)
{
  return viewer->device_numbers[device];
}

int64_t
wpl_viewer_get_device_pid (const WplViewer *viewer, WplId device)
{
  return viewer->device_pids[device];
}

char *
wpl_viewer_describe_process (const WplTrace *trace, WplId id)
{
  const WplProcess *process = wpl_trace_get_process (trace, id);
  const char *name = process->name ? wpl_trace_get_string (trace, process->name) : "process";

  return process->rank >= 0 && id ? g_strdup_printf ("%s (rank %d)", name, process->rank)
                                  : g_strdup (name);
}

char *
wpl_viewer_describe_device (const WplTrace *trace, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (trace, id);

  return g_strdup_printf ("GPU %d%s%s", device->ordinal, device->name ? ": " : "",
                          wpl_trace_get_string (trace, device->name));
}

static char *
describe_numbered (const WplTrace *trace, const char *noun, const WplTrack *track)
{
  if (!track->name)
    return g_strdup_printf ("%s %" G_GINT64_FORMAT, noun, track->native_id);
  return g_strdup_printf ("%s %" G_GINT64_FORMAT " (%s)", noun, track->native_id,
                          wpl_trace_get_string (trace, track->name));
}

char *
wpl_viewer_describe_thread (const WplTrace *trace, const WplTrack *track)
{
  return describe_numbered (trace, "thread", track);
}

char *
wpl_viewer_describe_track (const WplTrace *trace, const WplTrack *track)
{
  static const char *const titles[WPL_N_TRACK_KINDS] = {
      [WPL_TRACK_GENERIC] = "events",
      [WPL_TRACK_RUNTIME_API] = "runtime API",
      [WPL_TRACK_DRIVER_API] = "driver API",
      [WPL_TRACK_RANGES] = "ranges",
      [WPL_TRACK_OPERATORS] = "operators",
      [WPL_TRACK_PYTHON] = "Python",
      [WPL_TRACK_OVERHEAD] = "overhead",
      [WPL_TRACK_SYNC] = "synchronisation",
      [WPL_TRACK_UNIFIED_MEMORY] = "unified memory",
      [WPL_TRACK_ALLOCATIONS] = "allocations",
      [WPL_TRACK_GPU_RANGES] = "ranges",
      [WPL_TRACK_GRAPHS] = "graphs",
  };

  if (track->kind == WPL_TRACK_STREAM)
    return describe_numbered (trace, "stream", track);
  if (track->kind == WPL_TRACK_GPU_RANGES && track->native_id >= 0)
    return describe_numbered (trace, "ranges of stream", track);
  if (track->label || !titles[track->kind])
    return g_strdup (wpl_trace_get_string (trace, track->label));
  return g_strdup (titles[track->kind]);
}

uint64_t
wpl_viewer_take_flow (WplViewer *viewer, const WplEvent *event)
{
  WplId process = wpl_trace_get_track (viewer->trace, event->track)->process;
  uint64_t n_processes = wpl_trace_get_n_processes (viewer->trace);
  uint64_t flow =
      n_processes > 1 ? event->correlation * (n_processes + 1) + process : event->correlation;

  if (!event->correlation)
    return 0;
  if (WPL_KINDS (wpl_trace_get_site (viewer->trace, event->site)->kind) & WPL_KINDS_GPU_WORK)
    return flow;

  /* A driver call inside a runtime call has the same id. */
  if (!viewer->launches[event->site] || viewer->last_flows[process] == flow)
    return 0;
  viewer->last_flows[process] = flow;
  return flow;
}

typedef struct {
  WplArgument *arguments;
  guint count;
} List;

static void
add_if (List *list, gboolean known, const char *name, int64_t integer)
{
  if (known)
    list->arguments[list->count++] = (WplArgument){name, integer};
}

static void
add_unless_zero (List *list, const char *name, int64_t integer)
{
  add_if (list, integer != 0, name, integer);
}

static void
add_dimensions (List *list, const char *name, const uint32_t dimensions[3])
{
  if (dimensions[0])
    list->arguments[list->count++] = (WplArgument){name, .dimensions = dimensions};
}

guint
wpl_viewer_list_arguments (const WplViewer *viewer, const WplEvent *event,
                           WplArgument arguments[WPL_MAX_ARGUMENTS])
{
  const WplSite *site = wpl_trace_get_site (viewer->trace, event->site);
  const WplTrack *track = wpl_trace_get_track (viewer->trace, event->track);
  const int64_t *fields = event->fields;
  gboolean is_transfer = site->kind == WPL_KIND_MEMCPY || site->kind == WPL_KIND_MEMSET;
  List list = {arguments};

  add_if (&list, track->device != 0, "device", viewer->device_numbers[track->device]);
  add_unless_zero (&list, "context", track->context);
  add_if (&list, track->kind == WPL_TRACK_STREAM || track->kind == WPL_TRACK_GPU_RANGES, "stream",
          track->native_id);
  add_unless_zero (&list, "correlation", (int64_t) event->correlation);
  add_unless_zero (&list, "External id", fields[WPL_FIELD_EXTERNAL]);
  add_if (&list,
          is_transfer ? !(site->flags & WPL_SITE_SIZE_UNKNOWN) : fields[WPL_FIELD_BYTES] != 0,
          "bytes", fields[WPL_FIELD_BYTES]);
  add_dimensions (&list, "grid", site->grid);
  add_dimensions (&list, "block", site->block);
  add_dimensions (&list, "cluster", site->cluster);
  add_unless_zero (&list, "registers per thread", site->registers);
  add_if (&list, site->block[0] != 0, "shared memory",
          (int64_t) site->static_shared_bytes + site->dynamic_shared_bytes);
  add_unless_zero (&list, "graph id", fields[WPL_FIELD_GRAPH]);
  add_unless_zero (&list, "graph node id", fields[WPL_FIELD_GRAPH_NODE]);
  add_unless_zero (&list, "result", fields[WPL_FIELD_RESULT]);
  add_unless_zero (&list, "address", fields[WPL_FIELD_ADDRESS]);
  add_unless_zero (&list, "count", fields[WPL_FIELD_COUNT]);
  return list.count;
}
