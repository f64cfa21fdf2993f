#include "render/rows-private.h"

#include <glib/gi18n-lib.h>

/* A track deeper than this starts collapsed, rather than push everything else out of sight. */
#define MAX_OPEN_LANES 10
/* The longest that the GPU's records are taken to trail those of the host, while recording. */
#define GPU_LAG_NS 500000000

static void
free_row (gpointer data)
{
  WplRow *row = data;

  g_free (row->title);
  g_free (row->note);
  g_free (row->hint);
  g_ptr_array_unref (row->children);
  g_array_unref (row->tracks);
  g_clear_pointer (&row->sites, g_array_unref);
  g_free (row);
}

static uint64_t
make_id (const WplRow *parent, const char *key)
{
  uint64_t id = parent != NULL ? parent->id : UINT64_C (14695981039346656037);

  for (id ^= id >> 29; *key != '\0'; key++)
    id = (id ^ (uint8_t) *key) * UINT64_C (1099511628211);
  return id != 0 ? id : 1;
}

static WplRow *
add_row (WplRowTree *rows, WplRow *parent, WplRowType type, uint64_t id, char *title)
{
  WplRow *row = g_new0 (WplRow, 1);

  row->id = id;
  row->type = type;
  row->title = title;
  row->parent = parent;
  row->children = g_ptr_array_new ();
  row->tracks = g_array_new (FALSE, FALSE, sizeof (WplId));
  row->settled_ns = INT64_MAX;
  if (parent != NULL) {
    row->device = parent->device;
    row->process = parent->process;
    row->settled_ns = parent->settled_ns;
    g_ptr_array_add (parent->children, row);
  }
  g_ptr_array_add (rows->all, row);
  g_hash_table_insert (rows->by_id, &row->id, row);
  return row;
}

WplRow *
wpl_row_tree_add (WplRowTree *rows, WplRow *parent, WplRowType type, const char *key, char *title)
{
  return add_row (rows, parent, type, make_id (parent, key), title);
}

static WplRowType
get_row_type (const WplTrack *track)
{
  if (track->kind == WPL_TRACK_COUNTER)
    return WPL_ROW_COUNTER;
  return track->kind == WPL_TRACK_ALLOCATIONS ? WPL_ROW_MEMORY : WPL_ROW_TRACK;
}

WplRow *
wpl_row_tree_add_track (WplRowTree *rows, WplRow *parent, WplId id, gboolean projected, char *title)
{
  WplTrace *source = projected ? wpl_projection_get_trace (rows->projection) : rows->trace;
  const WplTrack *track = wpl_trace_get_track (source, id);
  /* A projection's track ids change from one pass to the next. */
  g_autofree char *key = projected
                             ? g_strdup_printf ("projected %u %u", track->kind, track->process)
                             : g_strdup_printf ("track %u", id);
  /* Any other track keeps its row's id when a growing trace moves it under another heading. */
  WplRow *row =
      add_row (rows, parent, get_row_type (track), make_id (projected ? parent : NULL, key), title);

  g_array_append_val (row->tracks, id);
  row->projected = projected;
  row->process = track->process;
  row->n_lanes = MAX (wpl_trace_get_n_lanes (source, id), 1);
  row->starts_collapsed = row->n_lanes > MAX_OPEN_LANES;
  if (projected) {
    row->settled_ns = MIN (row->settled_ns, wpl_projection_get_horizon (rows->projection));
    return row;
  }
  rows->by_track[id] = row;
  /* These two repeat time that other tracks hold. */
  if (row->type == WPL_ROW_TRACK && track->kind != WPL_TRACK_SYNC && !wpl_track_is_derived (track))
    for (WplRow *group = parent; group != NULL && group->type == WPL_ROW_GROUP;
         group = group->parent)
      g_array_append_val (group->tracks, id);
  return row;
}

char *
wpl_row_tree_describe_process (const WplRowTree *rows, WplId id)
{
  const WplProcess *process = wpl_trace_get_process (rows->trace, id);

  if (id != 0 && process->rank >= 0)
    return g_strdup_printf (_ ("rank %d"), process->rank);
  return process->pid > 0 ? g_strdup_printf (_ ("pid %lld"), (long long) process->pid) : NULL;
}

/* A device or a process, with its tracks. */
typedef struct {
  gboolean is_device;
  WplId id;
  const char *host;
  int64_t rank;
  int64_t number;
  GArray *tracks;
} Owner;

static gboolean
belongs_to_device (const WplTrack *track)
{
  switch (track->kind) {
  case WPL_TRACK_STREAM:
  case WPL_TRACK_GPU_RANGES:
  case WPL_TRACK_GRAPHS:
  case WPL_TRACK_BUSY:
  case WPL_TRACK_COPIES:
    return TRUE;
  case WPL_TRACK_UNIFIED_MEMORY:
  case WPL_TRACK_ALLOCATIONS:
  case WPL_TRACK_COUNTER:
    return track->device != 0;
  default:
    return FALSE;
  }
}

static void
add_to_owner (WplTrace *trace, Owner *owners, WplId id)
{
  const WplTrack *track = wpl_trace_get_track (trace, id);
  const WplProcess *process = wpl_trace_get_process (trace, track->process);
  const WplDevice *device = wpl_trace_get_device (trace, track->device);
  gboolean is_device = belongs_to_device (track);
  Owner *owner =
      &owners[is_device ? track->device : wpl_trace_get_n_devices (trace) + 1 + track->process];

  if (owner->tracks == NULL)
    *owner = (Owner){
        .is_device = is_device,
        .id = is_device ? track->device : track->process,
        .host = is_device ? wpl_trace_get_string (trace, device->host) : "",
        .rank = INT64_MAX,
        .number = is_device ? device->ordinal : process->pid,
        .tracks = g_array_new (FALSE, FALSE, sizeof (WplId)),
    };
  if (*owner->host == '\0')
    owner->host = wpl_trace_get_string (trace, process->host);
  if (track->process != 0 && process->rank >= 0)
    owner->rank = MIN (owner->rank, process->rank);
  g_array_append_val (owner->tracks, id);
}

static int
compare_owners (gconstpointer a, gconstpointer b)
{
  const Owner *first = a;
  const Owner *second = b;

  if (first->is_device != second->is_device)
    return second->is_device - first->is_device;
  if (first->rank != second->rank)
    return WPL_COMPARE (first->rank, second->rank);
  return WPL_COMPARE (first->number, second->number);
}

static void
clear_owner (gpointer data)
{
  g_array_unref (((Owner *) data)->tracks);
}

/* A source that counts the memory in use knows better than a sum of the allocations it saw. */
static void
drop_redundant_allocations (WplTrace *trace, GArray *tracks)
{
  gboolean counted = FALSE;

  for (guint i = 0; i < tracks->len; i++) {
    const WplTrack *track = wpl_trace_get_track (trace, g_array_index (tracks, WplId, i));

    counted |= track->kind == WPL_TRACK_COUNTER &&
               g_str_equal (wpl_trace_get_string (trace, track->unit), "B");
  }
  for (guint i = tracks->len; counted && i > 0; i--)
    if (wpl_trace_get_track (trace, g_array_index (tracks, WplId, i - 1))->kind ==
        WPL_TRACK_ALLOCATIONS)
      g_array_remove_index (tracks, i - 1);
}

/* In the order in which they are shown. */
static GArray *
list_owners (WplTrace *trace)
{
  size_t n_slots = (size_t) wpl_trace_get_n_devices (trace) + wpl_trace_get_n_processes (trace) + 2;
  g_autofree Owner *slots = g_new0 (Owner, n_slots);
  GArray *owners = g_array_new (FALSE, FALSE, sizeof (Owner));

  for (WplId track = 1; track <= wpl_trace_get_n_tracks (trace); track++)
    if (wpl_trace_get_track_span (trace, track, NULL, NULL) > 0)
      add_to_owner (trace, slots, track);
  for (size_t i = 0; i < n_slots; i++)
    if (slots[i].tracks != NULL) {
      drop_redundant_allocations (trace, slots[i].tracks);
      g_array_append_val (owners, slots[i]);
    }
  g_array_set_clear_func (owners, clear_owner);
  g_array_sort (owners, compare_owners);
  return owners;
}

static WplRow *
ensure_host (WplRowTree *rows, const char *host)
{
  uint64_t id = make_id (rows->root, host);
  WplRow *row = g_hash_table_lookup (rows->by_id, &id);

  if (row != NULL || *host == '\0')
    return row != NULL ? row : rows->root;
  return wpl_row_tree_add (rows, rows->root, WPL_ROW_GROUP, host,
                           g_strdup_printf (_ ("Host %s"), host));
}

static void
add_owners (WplRowTree *rows, GArray *owners)
{
  const char *first_host = "";
  gboolean several_hosts = FALSE;
  guint n_devices = 0;

  for (guint i = 0; i < owners->len; i++) {
    const Owner *owner = &g_array_index (owners, Owner, i);

    n_devices += owner->is_device;
    if (*first_host == '\0')
      first_host = owner->host;
    several_hosts |= *owner->host != '\0' && !g_str_equal (owner->host, first_host);
  }
  for (guint i = 0; i < owners->len; i++) {
    const Owner *owner = &g_array_index (owners, Owner, i);
    WplRow *parent = several_hosts ? ensure_host (rows, owner->host) : rows->root;

    if (owner->is_device)
      wpl_row_tree_add_device (rows, parent, owner->id, owner->tracks, n_devices);
    else
      wpl_row_tree_add_process (rows, parent, owner->id, owner->tracks);
  }
}

static void
add_overview (WplRowTree *rows)
{
  rows->overview =
      wpl_row_tree_add (rows, NULL, WPL_ROW_GROUP, "overview", g_strdup (_ ("Overview")));
  for (guint i = 0; i < rows->all->len; i++) {
    const WplRow *row = rows->all->pdata[i];

    if (row->type == WPL_ROW_DEVICE)
      g_array_append_vals (rows->overview->tracks, row->tracks->data, row->tracks->len);
  }
  if (rows->overview->tracks->len == 0)
    g_array_append_vals (rows->overview->tracks, rows->root->tracks->data, rows->root->tracks->len);
}

/* Parents come before their children in `all`. */
static void
unsettle_devices (WplRowTree *rows)
{
  for (guint i = 0; i < rows->all->len; i++) {
    WplRow *row = rows->all->pdata[i];
    int64_t last_ns = INT64_MIN;

    if (row->type == WPL_ROW_DEVICE && row->tracks->len > 0) {
      wpl_trace_get_track_span (rows->trace, g_array_index (row->tracks, WplId, 0), NULL, &last_ns);
      row->settled_ns = MAX (last_ns, row->settled_ns - GPU_LAG_NS);
    } else if (row->parent != NULL) {
      row->settled_ns = MIN (row->settled_ns, row->parent->settled_ns);
    }
  }
}

WplRowTree *
wpl_row_tree_new (WplTrace *trace, WplProjection *projection)
{
  WplRowTree *rows = g_atomic_rc_box_new0 (WplRowTree);
  g_autoptr (GArray) owners = list_owners (trace);
  gboolean complete = wpl_trace_get_state (trace) == WPL_TRACE_COMPLETE;
  int64_t start_ns;

  rows->trace = wpl_trace_ref (trace);
  rows->projection = projection != NULL ? wpl_projection_ref (projection) : NULL;
  rows->all = g_ptr_array_new_with_free_func (free_row);
  rows->by_id = g_hash_table_new (g_int64_hash, g_int64_equal);
  rows->by_track = g_new0 (const WplRow *, wpl_trace_get_n_tracks (trace) + 1);
  rows->root = wpl_row_tree_add (rows, NULL, WPL_ROW_GROUP, "root", g_strdup (""));
  if (!complete)
    wpl_trace_get_span (trace, &start_ns, &rows->root->settled_ns);
  add_owners (rows, owners);
  if (!complete)
    unsettle_devices (rows);
  add_overview (rows);
  return rows;
}

WplRowTree *
wpl_row_tree_ref (WplRowTree *rows)
{
  return g_atomic_rc_box_acquire (rows);
}

static void
clear_rows (gpointer data)
{
  WplRowTree *rows = data;

  g_free ((gpointer) rows->by_track);
  g_hash_table_unref (rows->by_id);
  g_ptr_array_unref (rows->all);
  g_clear_pointer (&rows->projection, wpl_projection_unref);
  wpl_trace_unref (rows->trace);
}

void
wpl_row_tree_unref (WplRowTree *rows)
{
  g_atomic_rc_box_release_full (rows, clear_rows);
}

const WplRow *
wpl_row_tree_find (const WplRowTree *rows, uint64_t id)
{
  return g_hash_table_lookup (rows->by_id, &id);
}

const WplRow *
wpl_row_tree_find_track (const WplRowTree *rows, WplId track)
{
  return track <= wpl_trace_get_n_tracks (rows->trace) ? rows->by_track[track] : NULL;
}

gboolean
wpl_row_is_group (const WplRow *row)
{
  return row->type == WPL_ROW_GROUP || row->type == WPL_ROW_DEVICE || row->type == WPL_ROW_KERNELS;
}

gboolean
wpl_row_can_collapse (const WplRow *row)
{
  return row->children->len > 0 || (row->type == WPL_ROW_TRACK && row->n_lanes > 1);
}

char *
wpl_row_dup_path (const WplRow *row)
{
  GString *path = g_string_new (row->title);

  for (row = row->parent; row != NULL && row->parent != NULL; row = row->parent) {
    g_string_prepend (path, " › ");
    g_string_prepend (path, row->title);
  }
  return g_string_free (path, FALSE);
}

WplTrace *
wpl_row_tree_get_source (const WplRowTree *rows, const WplRow *row)
{
  return row->projected ? wpl_projection_get_trace (rows->projection) : rows->trace;
}

WplFilter
wpl_row_tree_get_filter (const WplRowTree *rows, const WplRow *row, int lane, uint8_t **sites)
{
  static const WplId no_track = 0;
  WplFilter filter = WPL_FILTER_ALL;

  filter.n_tracks = row->tracks->len;
  filter.tracks = filter.n_tracks > 0 ? &g_array_index (row->tracks, WplId, 0) : &no_track;
  filter.one_lane = lane != WPL_LANE_ALL;
  filter.depth = MAX (lane, 0);
  if (sites != NULL && row->sites != NULL) {
    filter.n_sites = wpl_trace_get_n_sites (rows->trace) + 1;
    filter.sites = *sites = g_new0 (uint8_t, filter.n_sites);
    for (guint i = 0; i < row->sites->len; i++)
      (*sites)[g_array_index (row->sites, WplId, i)] = TRUE;
  }
  return filter;
}

WplId
wpl_row_tree_resolve_site (const WplRowTree *rows, const WplRow *row, WplId site)
{
  return row->projected ? wpl_projection_get_source_site (rows->projection, site) : site;
}
