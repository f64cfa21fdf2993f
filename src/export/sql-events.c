/* The tables of events. What the source did not record is NULL, never 0. */
#include "export/sql-tables.h"

#include <glib/gi18n-lib.h>

static WplValue
integer_or_null (int64_t integer)
{
  return integer ? wpl_value_integer (integer) : wpl_value_none ();
}

static WplValue
string_or_null (const WplSqlEvent *row, WplId string)
{
  return wpl_value_text (string ? wpl_trace_get_string (row->trace, string) : NULL);
}

static WplValue
get_start (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_integer (row->event.start_ns);
}

static WplValue
get_end (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_integer (row->event.end_ns);
}

static WplValue
get_duration (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_integer (wpl_event_get_duration (&row->event));
}

static WplValue
get_name (const WplSqlEvent *row, size_t unused)
{
  if (row->site->kind == WPL_KIND_SAMPLE)
    return string_or_null (row, row->track->label);
  return wpl_value_text (wpl_trace_get_site_name (row->trace, row->event.site));
}

static WplValue
get_short_name (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_text (wpl_trace_get_site_short_name (row->trace, row->event.site));
}

static WplValue
get_mangled_name (const WplSqlEvent *row, size_t unused)
{
  const char *name = wpl_trace_get_string (row->trace, row->site->name);

  return wpl_value_text (g_str_has_prefix (name, "_Z") ? name : NULL);
}

static WplValue
get_kind (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_text (wpl_kind_get_id (row->site->kind));
}

static WplValue
get_api (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_text (row->site->kind == WPL_KIND_DRIVER_CALL ? "driver" : "runtime");
}

static WplValue
get_process (const WplSqlEvent *row, size_t unused)
{
  return integer_or_null (row->track->process);
}

static WplValue
get_thread (const WplSqlEvent *row, size_t unused)
{
  return wpl_track_is_thread (row->track) ? wpl_value_integer (row->track->native_id)
                                          : wpl_value_none ();
}

static WplValue
get_device (const WplSqlEvent *row, size_t unused)
{
  if (!row->track->device)
    return wpl_value_none ();
  return wpl_value_integer (wpl_trace_get_device (row->trace, row->track->device)->ordinal);
}

static WplValue
get_context (const WplSqlEvent *row, size_t unused)
{
  return integer_or_null (row->track->context);
}

static WplValue
get_stream (const WplSqlEvent *row, size_t unused)
{
  const WplTrack *track =
      row->track->kind == WPL_TRACK_SYNC
          ? wpl_trace_get_track (row->trace, (WplId) row->event.fields[WPL_FIELD_STREAM])
          : row->track;
  gboolean is_stream = track->kind == WPL_TRACK_STREAM ||
                       (track->kind == WPL_TRACK_GPU_RANGES && track->native_id >= 0);

  return is_stream ? wpl_value_integer (track->native_id) : wpl_value_none ();
}

static WplValue
get_correlation (const WplSqlEvent *row, size_t unused)
{
  return integer_or_null ((int64_t) row->event.correlation);
}

static WplValue
get_depth (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_integer (row->event.depth);
}

static WplValue
get_bytes (const WplSqlEvent *row, size_t unused)
{
  const WplKinds sized = WPL_KINDS (WPL_KIND_MEMCPY) | WPL_KINDS (WPL_KIND_MEMSET) |
                         WPL_KINDS (WPL_KIND_MIGRATION) | WPL_KINDS (WPL_KIND_ALLOCATION);

  if (!(WPL_KINDS (row->site->kind) & sized) || row->site->flags & WPL_SITE_SIZE_UNKNOWN)
    return wpl_value_none ();
  return wpl_value_integer (row->event.fields[WPL_FIELD_BYTES]);
}

static WplValue
get_value (const WplSqlEvent *row, size_t unused)
{
  if (row->site->kind != WPL_KIND_SAMPLE && !row->event.fields[WPL_FIELD_VALUE])
    return wpl_value_none ();
  return wpl_value_number (wpl_event_get_value (&row->event));
}

static WplValue
get_field (const WplSqlEvent *row, size_t field)
{
  return integer_or_null (row->event.fields[field]);
}

static WplValue
get_result (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_integer (row->event.fields[WPL_FIELD_RESULT]);
}

static WplValue
get_detail (const WplSqlEvent *row, size_t unused)
{
  return string_or_null (row, (WplId) row->event.fields[WPL_FIELD_DETAIL]);
}

static WplValue
get_site_number (const WplSqlEvent *row, size_t offset)
{
  return integer_or_null (G_STRUCT_MEMBER (uint32_t, row->site, offset));
}

/* A source that gives the launch's shape gives its memory too, so there 0 is a measurement. */
static WplValue
get_launch_bytes (const WplSqlEvent *row, size_t offset)
{
  gboolean is_combined = offset == offsetof (WplSite, static_shared_bytes) ||
                         offset == offsetof (WplSite, dynamic_shared_bytes);

  if (!row->site->block[0] || (is_combined && row->site->flags & WPL_SITE_SHARED_COMBINED))
    return wpl_value_none ();
  return wpl_value_integer (G_STRUCT_MEMBER (uint32_t, row->site, offset));
}

static WplValue
get_shared_bytes (const WplSqlEvent *row, size_t unused)
{
  int64_t bytes = (int64_t) row->site->static_shared_bytes + row->site->dynamic_shared_bytes;

  return row->site->block[0] ? wpl_value_integer (bytes) : integer_or_null (bytes);
}

static WplValue
get_site_flag (const WplSqlEvent *row, size_t flag)
{
  return wpl_value_integer ((row->site->flags & flag) != 0);
}

static WplValue
get_category (const WplSqlEvent *row, size_t unused)
{
  return string_or_null (row, row->site->category);
}

static WplValue
get_track_string (const WplSqlEvent *row, size_t offset)
{
  return string_or_null (row, G_STRUCT_MEMBER (WplId, row->track, offset));
}

static WplValue
get_direction (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_text (row->site->copy_kind ? wpl_copy_kind_get_id (row->site->copy_kind) : NULL);
}

static WplValue
get_memory (const WplSqlEvent *row, size_t offset)
{
  WplMemoryKind kind = G_STRUCT_MEMBER (uint32_t, row->site, offset);

  return wpl_value_text (kind ? wpl_memory_kind_get_id (kind) : NULL);
}

static WplValue
get_sync_kind (const WplSqlEvent *row, size_t unused)
{
  return wpl_value_text (row->site->sync_kind ? wpl_sync_kind_get_id (row->site->sync_kind) : NULL);
}

/* clang-format off */
#define INTEGER(name, ...) {name, "INTEGER", __VA_ARGS__}
#define TEXT(name, ...) {name, "TEXT", __VA_ARGS__}
#define SITE(member) offsetof (WplSite, member)

#define FIRST_COLUMNS                                          \
  INTEGER ("start_ns", get_start), INTEGER ("end_ns", get_end), \
  INTEGER ("duration_ns", get_duration), TEXT ("name", get_name)
#define PROCESS INTEGER ("process", get_process)
#define ON_THREAD PROCESS, INTEGER ("thread", get_thread)
#define ON_DEVICE PROCESS, INTEGER ("device", get_device)
#define STREAM INTEGER ("stream", get_stream)
#define CORRELATION INTEGER ("correlation", get_correlation)
#define ON_STREAM ON_DEVICE, INTEGER ("context", get_context), STREAM, CORRELATION
#define KIND TEXT ("kind", get_kind)
#define BYTES INTEGER ("bytes", get_bytes)
#define VALUE {"value", "REAL", get_value}
#define DEPTH INTEGER ("depth", get_depth)
#define NVTX_DOMAIN TEXT ("domain", get_track_string, offsetof (WplTrack, label))
#define CATEGORY TEXT ("category", get_category)
#define ADDRESS INTEGER ("address", get_field, WPL_FIELD_ADDRESS)
#define TARGET_MEMORY TEXT ("target_memory", get_memory, SITE (target_memory))
#define EXTERNAL_ID INTEGER ("external_id", get_field, WPL_FIELD_EXTERNAL)
#define DETAIL TEXT ("detail", get_detail)
#define GPU_WORK_ORIGIN                            \
  INTEGER ("graph", get_field, WPL_FIELD_GRAPH), \
  INTEGER ("graph_node", get_field, WPL_FIELD_GRAPH_NODE), EXTERNAL_ID, DETAIL
#define COLUMNS(...) (const WplSqlColumn[]){FIRST_COLUMNS, __VA_ARGS__, {NULL}}

const WplSqlTable wpl_sql_event_tables[] = {
  {"kernel", N_("Kernel launches"),
   COLUMNS (TEXT ("short_name", get_short_name), TEXT ("mangled_name", get_mangled_name), ON_STREAM,
            INTEGER ("grid_x", get_site_number, SITE (grid[0])),
            INTEGER ("grid_y", get_site_number, SITE (grid[1])),
            INTEGER ("grid_z", get_site_number, SITE (grid[2])),
            INTEGER ("block_x", get_site_number, SITE (block[0])),
            INTEGER ("block_y", get_site_number, SITE (block[1])),
            INTEGER ("block_z", get_site_number, SITE (block[2])),
            INTEGER ("cluster_x", get_site_number, SITE (cluster[0])),
            INTEGER ("cluster_y", get_site_number, SITE (cluster[1])),
            INTEGER ("cluster_z", get_site_number, SITE (cluster[2])),
            INTEGER ("registers", get_site_number, SITE (registers)),
            INTEGER ("shared_bytes", get_shared_bytes),
            INTEGER ("static_shared_bytes", get_launch_bytes, SITE (static_shared_bytes)),
            INTEGER ("dynamic_shared_bytes", get_launch_bytes, SITE (dynamic_shared_bytes)),
            INTEGER ("local_bytes", get_site_number, SITE (local_bytes)), GPU_WORK_ORIGIN),
   WPL_KINDS (WPL_KIND_KERNEL)},
  {"memcpy", N_("Copies"),
   COLUMNS (TEXT ("direction", get_direction), BYTES,
            TEXT ("source_memory", get_memory, SITE (source_memory)), TARGET_MEMORY, ON_STREAM,
            GPU_WORK_ORIGIN),
   WPL_KINDS (WPL_KIND_MEMCPY)},
  {"memset", N_("Memsets"),
   COLUMNS (BYTES, TARGET_MEMORY, ON_STREAM, GPU_WORK_ORIGIN),
   WPL_KINDS (WPL_KIND_MEMSET)},
  {"api", N_("Runtime and driver calls"),
   COLUMNS (TEXT ("api", get_api), ON_THREAD, CORRELATION, INTEGER ("result", get_result),
            EXTERNAL_ID),
   WPL_KINDS_CALLS},
  {"range", N_("NVTX ranges and user annotations"),
   COLUMNS (ON_THREAD, DEPTH, NVTX_DOMAIN, CATEGORY, VALUE,
            INTEGER ("unfinished", get_site_flag, WPL_SITE_UNFINISHED), EXTERNAL_ID, DETAIL),
   WPL_KINDS (WPL_KIND_RANGE)},
  {"mark", N_("NVTX marks and other instants"),
   COLUMNS (ON_THREAD, NVTX_DOMAIN, CATEGORY, VALUE, DETAIL),
   WPL_KINDS (WPL_KIND_MARK)},
  {"operator", N_("Framework operators, directives and Python frames"),
   COLUMNS (KIND, ON_THREAD, DEPTH, EXTERNAL_ID, DETAIL),
   WPL_KINDS (WPL_KIND_OPERATOR) | WPL_KINDS (WPL_KIND_DIRECTIVE) | WPL_KINDS (WPL_KIND_PYTHON)},
  {"sync", N_("Waits and CUDA event records"),
   COLUMNS (KIND, TEXT ("waits_for", get_sync_kind), ON_STREAM,
            INTEGER ("cuda_event", get_field, WPL_FIELD_CUDA_EVENT)),
   WPL_KINDS (WPL_KIND_SYNC) | WPL_KINDS (WPL_KIND_EVENT_RECORD)},
  {"unified_memory", N_("Migrations and page faults"),
   COLUMNS (KIND, TEXT ("direction", get_direction), BYTES,
            INTEGER ("faults", get_field, WPL_FIELD_COUNT), ADDRESS, ON_DEVICE),
   WPL_KINDS (WPL_KIND_MIGRATION) | WPL_KINDS (WPL_KIND_PAGE_FAULT)},
  {"allocation", N_("Allocations and releases"),
   COLUMNS (BYTES, TARGET_MEMORY, ADDRESS, ON_DEVICE, CORRELATION),
   WPL_KINDS (WPL_KIND_ALLOCATION)},
  {"counter", N_("Samples of counters over time"),
   COLUMNS (VALUE, TEXT ("unit", get_track_string, offsetof (WplTrack, unit)), ON_DEVICE),
   WPL_KINDS (WPL_KIND_SAMPLE)},
  {"other", N_("Graph launches, GPU ranges, overhead and plain intervals"),
   COLUMNS (KIND, ON_THREAD, INTEGER ("device", get_device), STREAM, CORRELATION, DEPTH, CATEGORY,
            DETAIL),
   WPL_KINDS (WPL_KIND_GENERIC) | WPL_KINDS (WPL_KIND_OVERHEAD) | WPL_KINDS (WPL_KIND_GPU_RANGE) |
   WPL_KINDS (WPL_KIND_GRAPH)},
  {WPL_SQL_ALL_EVENTS, N_("All of the above"),
   COLUMNS (KIND, ON_THREAD, INTEGER ("device", get_device), STREAM, CORRELATION, BYTES, VALUE),
   (WPL_KINDS (WPL_N_KINDS) - 1) & ~WPL_KINDS (WPL_KIND_BUSY)},
  {NULL},
};
/* clang-format on */
