#include <glib/gi18n-lib.h>
#include <string.h>

#include "store/database.h"
#include "store/trace-private.h"

#define SQLITE_MAGIC "SQLite format 3"
#define APPLICATION_ID_OFFSET 68

gboolean
wpl_trace_has_signature (const void *head, size_t size)
{
  uint32_t id = GUINT32_TO_BE (WPL_APPLICATION_ID);

  return size >= APPLICATION_ID_OFFSET + sizeof id &&
         memcmp (head, SQLITE_MAGIC, sizeof SQLITE_MAGIC) == 0 &&
         memcmp ((const char *) head + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}

WplTrace *
wpl_trace_open (const char *path, GError **error)
{
  g_autoptr (WplTrace) trace = g_atomic_rc_box_new0 (WplTrace);

  trace->file = wpl_trace_file_open (path, error);
  return trace->file && wpl_trace_load (trace, NULL, error) ? g_steal_pointer (&trace) : NULL;
}

WplTrace *
wpl_trace_refresh (WplTrace *trace, GError **error)
{
  g_autoptr (WplTrace) latest = g_atomic_rc_box_new0 (WplTrace);
  GError *failure = NULL;

  latest->file = wpl_trace_file_ref (trace->file);
  if (wpl_trace_load (latest, trace, &failure))
    return g_steal_pointer (&latest);
  if (!failure)
    return wpl_trace_ref (trace);
  g_propagate_error (error, failure);
  return NULL;
}

WplTrace *
wpl_trace_ref (WplTrace *trace)
{
  return g_atomic_rc_box_acquire (trace);
}

static void
trace_clear (gpointer data)
{
  WplTrace *trace = data;

  g_free ((gpointer) trace->lanes_by_track);
  g_free (trace->extents);
  g_clear_pointer (&trace->lanes, g_ptr_array_unref);
  for (size_t type = 0; type < G_N_ELEMENTS (trace->records); type++)
    g_clear_pointer (&trace->records[type], g_array_unref);
  g_clear_pointer (&trace->strings, g_array_unref);
  g_clear_pointer (&trace->problems, g_array_unref);
  g_clear_pointer (&trace->meta, g_hash_table_unref);
  g_clear_pointer (&trace->file, wpl_trace_file_unref);
}

void
wpl_trace_unref (WplTrace *trace)
{
  g_atomic_rc_box_release_full (trace, trace_clear);
}

sqlite3 *
wpl_trace_lock_database (WplTrace *trace)
{
  return wpl_trace_file_lock (trace->file);
}

void
wpl_trace_unlock_database (WplTrace *trace)
{
  wpl_trace_file_unlock (trace->file);
}

const char *
wpl_trace_get_path (const WplTrace *trace)
{
  return wpl_trace_file_get_path (trace->file);
}

WplTraceState
wpl_trace_get_state (const WplTrace *trace)
{
  return trace->state;
}

const char *
wpl_trace_get_meta (const WplTrace *trace, const char *key)
{
  return g_hash_table_lookup (trace->meta, key);
}

const char *
wpl_trace_get_rerun_settings (const WplTrace *trace)
{
  return wpl_trace_get_meta (trace, WPL_META_MERGED_FILES)
             ? NULL
             : wpl_trace_get_meta (trace, WPL_META_SETTINGS);
}

int64_t
wpl_trace_get_origin (const WplTrace *trace)
{
  return trace->origin_ns;
}

static int64_t
get_span (const WplTrace *trace, const WplTrackExtent *extent, int64_t *start_ns, int64_t *end_ns)
{
  if (start_ns)
    *start_ns = extent->n_events ? extent->start_ns - trace->origin_ns : 0;
  if (end_ns)
    *end_ns = extent->n_events ? extent->end_ns - trace->origin_ns : 0;
  return extent->n_events;
}

void
wpl_trace_get_span (const WplTrace *trace, int64_t *start_ns, int64_t *end_ns)
{
  get_span (trace, &trace->extents[0], start_ns, end_ns);
}

int64_t
wpl_trace_get_n_events (const WplTrace *trace)
{
  return trace->extents[0].n_events;
}

uint32_t
wpl_trace_get_n_strings (const WplTrace *trace)
{
  return trace->strings->len - 1;
}

uint32_t
wpl_trace_get_n_sites (const WplTrace *trace)
{
  return trace->records[WPL_RECORD_SITE]->len - 1;
}

uint32_t
wpl_trace_get_n_tracks (const WplTrace *trace)
{
  return trace->records[WPL_RECORD_TRACK]->len - 1;
}

uint32_t
wpl_trace_get_n_processes (const WplTrace *trace)
{
  return trace->records[WPL_RECORD_PROCESS]->len - 1;
}

uint32_t
wpl_trace_get_n_devices (const WplTrace *trace)
{
  return trace->records[WPL_RECORD_DEVICE]->len - 1;
}

static inline const void *
get_element (const GArray *array, WplId id, size_t size)
{
  return array->data + (id < array->len ? id : 0) * size;
}

const char *
wpl_trace_get_string (const WplTrace *trace, WplId string)
{
  return *(const char *const *) get_element (trace->strings, string, sizeof (char *));
}

const WplSite *
wpl_trace_get_site (const WplTrace *trace, WplId site)
{
  return get_element (trace->records[WPL_RECORD_SITE], site, sizeof (WplSite));
}

const WplTrack *
wpl_trace_get_track (const WplTrace *trace, WplId track)
{
  return get_element (trace->records[WPL_RECORD_TRACK], track, sizeof (WplTrack));
}

const WplProcess *
wpl_trace_get_process (const WplTrace *trace, WplId process)
{
  static const WplProcess none = WPL_PROCESS_INIT;

  if (process == 0 || process > wpl_trace_get_n_processes (trace))
    return &none;
  return get_element (trace->records[WPL_RECORD_PROCESS], process, sizeof (WplProcess));
}

const WplDevice *
wpl_trace_get_device (const WplTrace *trace, WplId device)
{
  return get_element (trace->records[WPL_RECORD_DEVICE], device, sizeof (WplDevice));
}

const WplStackFrame *
wpl_trace_get_stack_frame (const WplTrace *trace, WplId frame)
{
  return get_element (trace->records[WPL_RECORD_STACK_FRAME], frame, sizeof (WplStackFrame));
}

static const char *
get_site_name (const WplTrace *trace, WplId id, gboolean shortened)
{
  const WplSite *site = wpl_trace_get_site (trace, id);
  const char *name = wpl_trace_get_string (trace, site->name);

  return site->kind == WPL_KIND_KERNEL
             ? wpl_trace_file_get_function_name (trace->file, site->name, name, shortened)
             : name;
}

const char *
wpl_trace_get_site_name (const WplTrace *trace, WplId site)
{
  return get_site_name (trace, site, FALSE);
}

const char *
wpl_trace_get_site_short_name (const WplTrace *trace, WplId site)
{
  return get_site_name (trace, site, TRUE);
}

static const WplTrackExtent *
get_extent (const WplTrace *trace, WplId track)
{
  static const WplTrackExtent none;

  return track > 0 && track <= wpl_trace_get_n_tracks (trace) ? &trace->extents[track] : &none;
}

uint32_t
wpl_trace_get_n_lanes (const WplTrace *trace, WplId track)
{
  return get_extent (trace, track)->n_lanes;
}

int64_t
wpl_trace_get_track_span (const WplTrace *trace, WplId track, int64_t *start_ns, int64_t *end_ns)
{
  return get_span (trace, get_extent (trace, track), start_ns, end_ns);
}

const WplLane *
wpl_trace_get_lane (const WplTrace *trace, WplId track, uint32_t depth)
{
  const WplTrackExtent *extent = get_extent (trace, track);

  return depth < extent->n_lanes ? trace->lanes_by_track[extent->first_lane + depth] : NULL;
}

WplBlock *
wpl_trace_dup_block (WplTrace *trace, const WplLane *lane, const WplNode *node, WplPart part,
                     gboolean keep)
{
  if ((part == WPL_PART_STRIP && !(node->flags & WPL_NODE_HAS_STRIP)) ||
      (part == WPL_PART_STATS && !(node->flags & WPL_NODE_HAS_STATS)))
    return NULL;

  GBytes *bytes = part == WPL_PART_CHUNK && (node->flags & WPL_NODE_OPEN) ? lane->open_chunk : NULL;

  return wpl_trace_file_dup_block (
      trace->file, &(WplBlockRequest){node, part, bytes, wpl_trace_get_n_sites (trace), keep});
}

uint32_t
wpl_trace_get_n_problems (const WplTrace *trace)
{
  return trace->problems->len + (wpl_trace_file_count_damaged_blocks (trace->file) > 0);
}

void
wpl_trace_note_damaged_table (WplTrace *trace)
{
  wpl_trace_file_note_damaged_table (trace->file);
}

WplProblem
wpl_trace_get_problem (const WplTrace *trace, uint32_t index)
{
  if (index < trace->problems->len)
    return g_array_index (trace->problems, WplProblem, index);
  return (WplProblem){
      .kind = "damaged-blocks",
      .message = _ ("Blocks of events or counters are damaged and were skipped; totals may still "
                    "count them. Copy the file again from where it was recorded."),
      .severity = WPL_SEVERITY_LOSS,
      .count = wpl_trace_file_count_damaged_blocks (trace->file),
  };
}
