/* The rows under a GPU: counters, ranges, graphs, streams, copies, unified memory, kernels. */
#include "render/rows-private.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "base/units.h"
#include "query/frame.h"
#include "query/site-title.h"
#include "query/stats.h"

#define MAX_OPEN_DEVICES 4
#define MAX_LOOSE_STREAMS 8
#define MAX_UNSORTED_STREAMS 4
#define N_TIME_COLUMNS 256
/* Kernel rows start open only while they are few, and quick to draw: they read every event. */
#define MAX_OPEN_KERNELS 8
#define MAX_OPEN_KERNEL_EVENTS 1000000
#define N_HINTED_KERNELS 3
#define MAX_HINTED_NAME_CELLS 30

typedef struct {
  WplRowTree *rows;
  WplRow *row;
  GArray *tracks;
  GArray *streams;
  gboolean shared; /* by several processes, so that rows must say whose they are */
} Device;

typedef struct {
  const char *name;
  GArray *sites;
  int64_t total_ns;
  int64_t count;
} Kernel;

static const char *
get_copy_title (WplCopyKind kind)
{
  switch (kind) {
  case WPL_COPY_HOST_TO_DEVICE:
    return _ ("Copies to GPU");
  case WPL_COPY_DEVICE_TO_HOST:
    return _ ("Copies to host");
  case WPL_COPY_DEVICE_TO_DEVICE:
    return _ ("Copies within GPU");
  case WPL_COPY_PEER_TO_PEER:
    return _ ("Copies between GPUs");
  default:
    return _ ("Copies");
  }
}

static char *
describe_stream (WplTrace *trace, const WplTrack *track)
{
  if (track->name != 0)
    return g_strdup (wpl_trace_get_string (trace, track->name));
  if (track->flags & WPL_TRACK_DEFAULT_STREAM)
    return g_strdup (_ ("Default stream"));
  return g_strdup_printf (_ ("Stream %lld"), (long long) track->native_id);
}

/* Traces name our own counters in English. Any other label is the user's text. */
static const char *
translate_counter (const char *label)
{
  static const char *const known[] = {N_ ("SM active"),
                                      N_ ("Tensor active"),
                                      N_ ("DRAM read"),
                                      N_ ("DRAM write"),
                                      N_ ("PCIe to GPU"),
                                      N_ ("PCIe from GPU"),
                                      N_ ("Power"),
                                      N_ ("SM clock"),
                                      N_ ("Memory clock"),
                                      N_ ("Temperature"),
                                      NULL};

  return g_strv_contains (known, label) ? _ (label) : label;
}

static char *
get_track_title (WplTrace *trace, const WplTrack *track)
{
  switch (track->kind) {
  case WPL_TRACK_STREAM:
    return describe_stream (trace, track);
  case WPL_TRACK_COPIES:
    return g_strdup (get_copy_title ((WplCopyKind) track->native_id));
  case WPL_TRACK_GPU_RANGES:
    return g_strdup (track->name != 0 ? wpl_trace_get_string (trace, track->name)
                                      : _ ("Ranges on GPU"));
  case WPL_TRACK_GRAPHS:
    return g_strdup (_ ("Graph launches"));
  case WPL_TRACK_UNIFIED_MEMORY:
    return g_strdup (_ ("Unified memory"));
  case WPL_TRACK_ALLOCATIONS:
    return g_strdup (_ ("Memory allocated"));
  case WPL_TRACK_COUNTER:
    return g_strdup (translate_counter (wpl_trace_get_string (trace, track->label)));
  default:
    return g_strdup (wpl_trace_get_string (trace, track->label));
  }
}

static char *
get_track_note (const Device *device, const WplTrack *track)
{
  if (device->shared && track->process != 0)
    return wpl_row_tree_describe_process (device->rows, track->process);
  if (track->kind == WPL_TRACK_COPIES)
    return g_strdup (wpl_copy_kind_get_id ((WplCopyKind) track->native_id));
  if ((track->kind == WPL_TRACK_GPU_RANGES && track->native_id >= 0) ||
      (track->kind == WPL_TRACK_STREAM && track->name != 0))
    return g_strdup_printf (_ ("stream %lld"), (long long) track->native_id);
  return NULL;
}

static void
add_track (Device *device, WplRow *parent, WplTrace *source, WplId id)
{
  const WplTrack *track = wpl_trace_get_track (source, id);
  WplRow *row = wpl_row_tree_add_track (device->rows, parent, id, source != device->rows->trace,
                                        get_track_title (source, track));

  row->note = get_track_note (device, track);
  if (track->kind == WPL_TRACK_GPU_RANGES && track->name == 0)
    row->hint = g_strdup (_ ("Each range, from the first to the last GPU work that it launched"));
  else if (track->kind == WPL_TRACK_COPIES)
    row->hint = g_strdup (_ ("The copies of all streams in this direction"));
}

static void
add_tracks_of_kind (Device *device, WplRow *parent, WplTrackKind kind)
{
  WplRowTree *rows = device->rows;

  for (guint i = 0; i < device->tracks->len; i++) {
    WplId id = g_array_index (device->tracks, WplId, i);

    if (wpl_trace_get_track (rows->trace, id)->kind == kind)
      add_track (device, parent, rows->trace, id);
  }
  if (rows->projection == NULL)
    return;

  WplTrace *projected = wpl_projection_get_trace (rows->projection);
  for (WplId id = 1; id <= wpl_trace_get_n_tracks (projected); id++) {
    const WplTrack *track = wpl_trace_get_track (projected, id);

    if (track->kind == kind && track->device == device->row->device)
      add_track (device, parent, projected, id);
  }
}

static int64_t
get_stream_time (WplTrace *trace, WplId stream)
{
  WplFilter filter = {.tracks = &stream, .n_tracks = 1};
  WplView view = {.width_px = N_TIME_COLUMNS};
  WplColumn columns[N_TIME_COLUMNS];
  int64_t total_ns = 0;

  wpl_trace_get_track_span (trace, stream, &view.start_ns, &view.end_ns);
  /* Column edges snap downwards, which would lose the last events. */
  view.end_ns += (view.end_ns - view.start_ns) / (N_TIME_COLUMNS / 2);
  wpl_frame_fill (trace, &filter, &view, columns);
  for (int x = 0; x < N_TIME_COLUMNS; x++)
    total_ns += columns[x].busy_ns;
  return total_ns;
}

/* Libraries make streams by the dozen and barely use them, which must not bury those that work. */
static void
sort_out_streams (const Device *device, GArray *major, GArray *minor)
{
  guint count = device->streams->len;
  g_autofree int64_t *times_ns = g_new0 (int64_t, count);
  int64_t most_ns = 0;

  for (guint i = 0; count > MAX_UNSORTED_STREAMS && i < count; i++) {
    times_ns[i] = get_stream_time (device->rows->trace, g_array_index (device->streams, WplId, i));
    most_ns = MAX (most_ns, times_ns[i]);
  }
  for (guint i = 0; i < count; i++)
    g_array_append_val (times_ns[i] < most_ns / 100 ? minor : major,
                        g_array_index (device->streams, WplId, i));
}

static void
add_stream_group (Device *device, GArray *streams, WplRow *group)
{
  if (group != NULL)
    group->note = wpl_format_count (streams->len);
  for (guint i = 0; i < streams->len; i++)
    add_track (device, group != NULL ? group : device->row, device->rows->trace,
               g_array_index (streams, WplId, i));
}

static void
add_streams (Device *device)
{
  g_autoptr (GArray) major = g_array_new (FALSE, FALSE, sizeof (WplId));
  g_autoptr (GArray) minor = g_array_new (FALSE, FALSE, sizeof (WplId));
  WplRow *group = NULL;

  sort_out_streams (device, major, minor);
  if (major->len > MAX_LOOSE_STREAMS)
    group = wpl_row_tree_add (device->rows, device->row, WPL_ROW_GROUP, "streams",
                              g_strdup (_ ("Streams")));
  add_stream_group (device, major, group);

  group = NULL;
  if (minor->len > 2) {
    group = wpl_row_tree_add (device->rows, device->row, WPL_ROW_GROUP, "minor streams",
                              g_strdup (_ ("Little-used streams")));
    group->hint =
        g_strdup (_ ("Each worked for less than a hundredth as long as the busiest stream"));
    group->starts_collapsed = TRUE;
  }
  add_stream_group (device, minor, group);
}

static int
compare_kernels (gconstpointer a, gconstpointer b)
{
  const Kernel *first = *(Kernel *const *) a;
  const Kernel *second = *(Kernel *const *) b;

  if (first->total_ns != second->total_ns)
    return WPL_COMPARE (second->total_ns, first->total_ns);
  return g_strcmp0 (first->name, second->name);
}

static void
free_kernel (gpointer data)
{
  g_array_unref (((Kernel *) data)->sites);
  g_free (data);
}

/* By short name, the largest total first. */
static GPtrArray *
list_kernels (const Device *device, int64_t *total_ns)
{
  WplTrace *trace = device->rows->trace;
  WplFilter filter = WPL_FILTER_ALL;
  GPtrArray *kernels = g_ptr_array_new_with_free_func (free_kernel);
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

  filter.tracks = &g_array_index (device->streams, WplId, 0);
  filter.n_tracks = device->streams->len;
  g_autofree WplTally *tallies = wpl_stats_by_site (trace, &filter, NULL);

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    if (tallies[site].count == 0 || wpl_trace_get_site (trace, site)->kind != WPL_KIND_KERNEL)
      continue;
    const char *name = wpl_site_get_title (trace, site);
    Kernel *kernel = g_hash_table_lookup (by_name, name);
    if (kernel == NULL) {
      kernel = g_new0 (Kernel, 1);
      kernel->name = name;
      kernel->sites = g_array_new (FALSE, FALSE, sizeof (WplId));
      g_hash_table_insert (by_name, (gpointer) name, kernel);
      g_ptr_array_add (kernels, kernel);
    }
    g_array_append_val (kernel->sites, site);
    kernel->total_ns += tallies[site].total_ns;
    kernel->count += tallies[site].count;
    *total_ns += tallies[site].total_ns;
  }
  g_ptr_array_sort (kernels, compare_kernels);
  return kernels;
}

static WplRow *
add_kernel (Device *device, WplRow *group, const Kernel *kernel, int64_t all_ns)
{
  WplRow *row =
      wpl_row_tree_add (device->rows, group, WPL_ROW_KERNEL, kernel->name, g_strdup (kernel->name));
  g_autofree char *count = wpl_format_count (kernel->count);
  g_autofree char *total = wpl_format_duration (kernel->total_ns);

  g_array_unref (row->tracks);
  row->tracks = g_array_ref (device->streams);
  row->sites = g_array_ref (kernel->sites);
  row->note = wpl_format_percent (all_ns > 0 ? (double) kernel->total_ns / (double) all_ns : 0);
  row->hint =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s launch, %s, %s of this GPU’s kernel time",
                                    "%s launches, %s, %s of this GPU’s kernel time", kernel->count),
                       count, total, row->note);
  return row;
}

static void
add_kernels (Device *device, guint n_devices)
{
  if (device->streams->len == 0)
    return;

  int64_t total_ns = 0;
  g_autoptr (GPtrArray) kernels = list_kernels (device, &total_ns);
  if (kernels->len == 0)
    return;

  WplRow *group = wpl_row_tree_add (device->rows, device->row, WPL_ROW_KERNELS, "kernels",
                                    g_strdup (_ ("Kernels by name")));
  GString *hint = g_string_new (NULL);
  group->note = wpl_format_count (kernels->len);
  group->starts_collapsed = n_devices > 1 || kernels->len > MAX_OPEN_KERNELS ||
                            wpl_trace_get_n_events (device->rows->trace) > MAX_OPEN_KERNEL_EVENTS;
  for (guint i = 0; i < kernels->len; i++) {
    const WplRow *row = add_kernel (device, group, kernels->pdata[i], total_ns);

    if (i < N_HINTED_KERNELS) {
      g_autofree char *name = wpl_text_ellipsize (row->title, MAX_HINTED_NAME_CELLS);

      g_string_append_printf (hint, "%s%s %s", i > 0 ? "  ·  " : "", row->note, name);
    }
  }
  group->hint = g_string_free (hint, FALSE);
}

static char *
get_device_title (WplTrace *trace, WplId id)
{
  const WplDevice *device = wpl_trace_get_device (trace, id);
  const char *name = wpl_trace_get_string (trace, device->name);
  g_autofree char *number =
      id != 0 ? g_strdup_printf (_ ("GPU %d"), device->ordinal) : g_strdup (_ ("GPU"));

  if (g_str_has_prefix (name, "NVIDIA "))
    name += strlen ("NVIDIA ");
  if (*name == '\0' || g_str_has_prefix (name, "GPU"))
    return g_steal_pointer (&number);
  return g_strdup_printf ("%s · %s", number, name);
}

static void
describe_load (Device *device, WplId process)
{
  WplRow *row = device->row;
  WplGpuTime time = wpl_stats_gpu_time (device->rows->trace, row->device, INT64_MIN, INT64_MAX);

  if (!device->shared && process != 0 &&
      wpl_trace_get_process (device->rows->trace, process)->rank >= 0)
    row->note = wpl_row_tree_describe_process (device->rows, process);
  if (time.end_ns <= time.start_ns)
    return;

  g_autofree char *share =
      wpl_format_percent ((double) time.busy_ns / (double) (time.end_ns - time.start_ns));
  g_autofree char *span = wpl_format_duration (time.end_ns - time.start_ns);
  row->hint =
      g_strdup_printf (_ ("Busy for %s of the %s from its first work to its last"), share, span);
}

static int
compare_tracks (gconstpointer a, gconstpointer b, gpointer trace)
{
  const WplTrack *first = wpl_trace_get_track (trace, *(const WplId *) a);
  const WplTrack *second = wpl_trace_get_track (trace, *(const WplId *) b);

  if (first->process != second->process)
    return WPL_COMPARE (first->process, second->process);
  return WPL_COMPARE (first->native_id, second->native_id);
}

void
wpl_row_tree_add_device (WplRowTree *rows, WplRow *parent, WplId id, GArray *tracks,
                         guint n_devices)
{
  g_autofree char *key = g_strdup_printf ("device %u", id);
  g_autoptr (GArray) streams = g_array_new (FALSE, FALSE, sizeof (WplId));
  WplRow *row =
      wpl_row_tree_add (rows, parent, WPL_ROW_DEVICE, key, get_device_title (rows->trace, id));
  Device device = {rows, row, tracks, streams};
  WplId process = 0;

  row->device = id;
  row->starts_collapsed = n_devices > MAX_OPEN_DEVICES;
  g_array_sort_with_data (tracks, compare_tracks, rows->trace);
  for (guint i = 0; i < tracks->len; i++) {
    WplId each = g_array_index (tracks, WplId, i);
    const WplTrack *track = wpl_trace_get_track (rows->trace, each);

    if (track->kind == WPL_TRACK_BUSY)
      g_array_append_val (row->tracks, each);
    if (track->kind == WPL_TRACK_STREAM) {
      g_array_append_val (streams, each);
      device.shared |= process != 0 && process != track->process;
      process = track->process;
    }
  }
  if (parent != rows->root)
    g_array_append_vals (parent->tracks, streams->data, streams->len);
  describe_load (&device, n_devices > 1 ? process : 0);
  add_tracks_of_kind (&device, row, WPL_TRACK_GPU_RANGES);
  add_tracks_of_kind (&device, row, WPL_TRACK_GRAPHS);
  add_streams (&device);
  add_tracks_of_kind (&device, row, WPL_TRACK_COPIES);
  add_tracks_of_kind (&device, row, WPL_TRACK_UNIFIED_MEMORY);
  add_kernels (&device, n_devices);
  add_tracks_of_kind (&device, row, WPL_TRACK_COUNTER);
  add_tracks_of_kind (&device, row, WPL_TRACK_ALLOCATIONS);
}
