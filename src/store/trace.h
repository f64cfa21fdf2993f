/* A trace, as it was at one commit. It never changes, so any thread may use it, and pointers that
 * it lends live as long as it does. Opening reads only the directory; events are decoded on demand
 * (see query/) into a bounded cache.
 *
 * All times here and in query/ count from the trace's origin. The file is untrusted: ids are
 * checked on the way in, and a getter given 0 or an unknown id returns an empty value, never NULL.
 */
#pragma once

#include "store/model.h"

typedef struct WplTrace WplTrace;

typedef enum {
  WPL_TRACE_COMPLETE,
  WPL_TRACE_RECORDING,   /* its writer is at work: see wpl_trace_refresh() */
  WPL_TRACE_INTERRUPTED, /* its writer died; a problem says so */
} WplTraceState;

/* Whether a file that starts with these bytes is a Warpline trace; 72 are enough. */
gboolean wpl_trace_has_signature (const void *head, size_t size);

/* Opens Warpline's own format; import/ opens the others. */
WplTrace *wpl_trace_open (const char *path, GError **error);
WplTrace *wpl_trace_ref (WplTrace *trace);
void wpl_trace_unref (WplTrace *trace);

/* Returns a new reference to the latest state of the file, which is `trace` itself if nothing has
 * changed. Ids keep their meaning from one state to the next. */
WplTrace *wpl_trace_refresh (WplTrace *trace, GError **error);

const char *wpl_trace_get_path (const WplTrace *trace);
WplTraceState wpl_trace_get_state (const WplTrace *trace);

/* NULL if the trace lacks the key. */
const char *wpl_trace_get_meta (const WplTrace *trace, const char *key);

/* The settings to run its program again with, or NULL if it is imported, a slice or a merge. */
const char *wpl_trace_get_rerun_settings (const WplTrace *trace);

/* What the source's clock read at time 0. */
int64_t wpl_trace_get_origin (const WplTrace *trace);

/* From the first start to the last end of all events; both are 0 in an empty trace. */
void wpl_trace_get_span (const WplTrace *trace, int64_t *start_ns, int64_t *end_ns);

/* Not counting derived tracks. */
int64_t wpl_trace_get_n_events (const WplTrace *trace);

/* Ids run from 1 to the count, inclusive. */
uint32_t wpl_trace_get_n_strings (const WplTrace *trace);
uint32_t wpl_trace_get_n_sites (const WplTrace *trace);
uint32_t wpl_trace_get_n_tracks (const WplTrace *trace);
uint32_t wpl_trace_get_n_processes (const WplTrace *trace);
uint32_t wpl_trace_get_n_devices (const WplTrace *trace);

/* Valid UTF-8, but it may hold control characters. */
const char *wpl_trace_get_string (const WplTrace *trace, WplId string);
const WplSite *wpl_trace_get_site (const WplTrace *trace, WplId site);
const WplTrack *wpl_trace_get_track (const WplTrace *trace, WplId track);
const WplProcess *wpl_trace_get_process (const WplTrace *trace, WplId process);
const WplDevice *wpl_trace_get_device (const WplTrace *trace, WplId device);
const WplStackFrame *wpl_trace_get_stack_frame (const WplTrace *trace, WplId frame);

/* A site's name for people: demangled and whole, or cut down to the function's own name. Only
 * kernels' names differ from the stored one. */
const char *wpl_trace_get_site_name (const WplTrace *trace, WplId site);
const char *wpl_trace_get_site_short_name (const WplTrace *trace, WplId site);

/* Events in one lane never overlap; a track has as many lanes as its deepest overlap. */
uint32_t wpl_trace_get_n_lanes (const WplTrace *trace, WplId track);

/* Returns the track's event count, and its span if that is not 0. Either pointer may be NULL. */
int64_t wpl_trace_get_track_span (const WplTrace *trace, WplId track, int64_t *start_ns,
                                  int64_t *end_ns);

/* Counted from 0. A block of the file that fails its checks when a query reads it is skipped, and
 * from then on is counted in a last problem of kind "damaged-blocks": ask after the queries. */
uint32_t wpl_trace_get_n_problems (const WplTrace *trace);
WplProblem wpl_trace_get_problem (const WplTrace *trace, uint32_t index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplTrace, wpl_trace_unref)
