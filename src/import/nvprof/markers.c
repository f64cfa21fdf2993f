/* NVTX. nvprof stores a range as two points with one id, and its attributes in another table. */
#include <stdlib.h>

#include "import/nvprof/nvprof.h"

enum {
  MARKER_INSTANT = 1 << 0,
  MARKER_START = 1 << 1,
  MARKER_END = 1 << 2,
};

#define COLOR_ARGB (1 << 1)

/* CUPTI's CUpti_MetricValueKind. */
enum {
  PAYLOAD_DOUBLE,
  PAYLOAD_UINT64,
  PAYLOAD_INT64 = 4,
};

typedef struct {
  uint32_t id;
  uint32_t category;
  uint32_t color;
  gboolean has_color;
  double payload;
} Attributes;

typedef struct {
  int64_t time_ns;
  int64_t name;
  int64_t domain;
  uint32_t id;
  uint32_t flags;
  uint32_t thread;
} Marker;

static int
compare_ids (const void *a, const void *b)
{
  uint32_t x = ((const Attributes *) a)->id;
  uint32_t y = ((const Attributes *) b)->id;

  return (x > y) - (x < y);
}

static GArray *
load_attributes (WplActivity *activity)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (Attributes));
  Attributes row = {0};
  WplBlob payload = {NULL};
  uint32_t flags = 0;
  uint32_t kind = 0;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("MARKER_DATA"), WPL_BIND ("id", &row.id),
                WPL_BIND ("flags", &flags), WPL_BIND ("color", &row.color),
                WPL_BIND ("category", &row.category), WPL_BIND ("payloadKind", &kind),
                WPL_BIND ("payload", &payload));

  while (wpl_rows_next (rows)) {
    uint64_t bits = wpl_blob_get_u64 (payload);

    row.has_color = (flags & COLOR_ARGB) != 0;
    if (kind == PAYLOAD_DOUBLE)
      row.payload = wpl_blob_get_double (payload);
    else
      row.payload = kind == PAYLOAD_INT64 ? (double) (int64_t) bits : (double) bits;
    g_array_append_val (all, row);
  }
  g_array_sort (all, compare_ids);
  return all;
}

/* `end` is NULL for a mark, and for a range that never ended. */
static void
add_marker (WplActivity *activity, GArray *all, const Marker *start, const Marker *end)
{
  WplBuilder *builder = activity->builder;
  Attributes key = {.id = start->id};
  const Attributes *attributes =
      all->len ? bsearch (&key, all->data, all->len, sizeof key, compare_ids) : NULL;
  WplSite site = {.kind = start->flags & MARKER_START ? WPL_KIND_RANGE : WPL_KIND_MARK,
                  .name = wpl_activity_get_string (activity, start->name)};
  WplEvent event = {start->time_ns, end ? end->time_ns : start->time_ns};

  if (!wpl_activity_is_timed (activity, &event))
    return;
  if (end && end->thread != start->thread)
    site.flags |= WPL_SITE_ASYNC;
  if (attributes && attributes->has_color) {
    site.flags |= WPL_SITE_HAS_COLOR;
    site.color = attributes->color;
  }
  if (attributes && attributes->category)
    site.category = wpl_builder_intern_printf (builder, "%u", attributes->category);
  if (attributes)
    wpl_event_set_value (&event, attributes->payload);
  event.track = wpl_builder_get_thread_track (builder, WPL_TRACK_RANGES, activity->only_process,
                                              start->thread,
                                              wpl_activity_get_string (activity, start->domain));
  if (site.kind == WPL_KIND_RANGE && !end)
    wpl_builder_add_unfinished (builder, &event, &site);
  else
    wpl_builder_add (builder, &event, &site);
}

/* Each thread has its own buffer, so an end may be stored before its start. */
static void
pair_marker (WplActivity *activity, GArray *attributes, GHashTable *waiting, const Marker *marker)
{
  gpointer key = GUINT_TO_POINTER (marker->id);
  const Marker *other = g_hash_table_lookup (waiting, key);
  gboolean is_start = (marker->flags & MARKER_START) != 0;

  if (other && is_start != ((other->flags & MARKER_START) != 0)) {
    add_marker (activity, attributes, is_start ? marker : other, is_start ? other : marker);
    g_hash_table_remove (waiting, key);
    return;
  }
  if (other && is_start)
    add_marker (activity, attributes, other, NULL);
  g_hash_table_insert (waiting, key, g_memdup2 (marker, sizeof *marker));
}

void
wpl_nvprof_read_markers (WplActivity *activity)
{
  g_autoptr (GArray) attributes = load_attributes (activity);
  g_autoptr (GHashTable) waiting = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Marker marker = {0};
  WplBlob object = {NULL};
  uint32_t object_kind = 0;
  int64_t n_lone_ends = 0;
  GHashTableIter iterator;
  gpointer left;
  g_autoptr (WplRows) rows =
      WPL_ROWS (activity->db, WPL_ACTIVITY ("MARKER"), WPL_BIND ("timestamp", &marker.time_ns),
                WPL_BIND ("flags", &marker.flags), WPL_BIND ("id", &marker.id),
                WPL_BIND ("name", &marker.name), WPL_BIND ("domain", &marker.domain),
                WPL_BIND ("objectKind", &object_kind), WPL_BIND ("objectId", &object));

  while (wpl_rows_next (rows)) {
    marker.thread = object_kind == WPL_OBJECT_THREAD ? wpl_blob_get_u32 (object, 1) : 0;
    if (marker.flags & (MARKER_START | MARKER_END))
      pair_marker (activity, attributes, waiting, &marker);
    else if (marker.flags & MARKER_INSTANT)
      add_marker (activity, attributes, &marker, NULL);
  }

  g_hash_table_iter_init (&iterator, waiting);
  while (g_hash_table_iter_next (&iterator, NULL, &left)) {
    if (((Marker *) left)->flags & MARKER_START)
      add_marker (activity, attributes, left, NULL);
    else
      n_lone_ends++;
  }
  wpl_builder_count_lone_ends (activity->builder, n_lone_ends);
}
