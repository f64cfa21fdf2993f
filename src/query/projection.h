/* What the GPU did on behalf of each NVTX range and graph launch: the span from the first to the
 * last piece of work that it launched, per device. A range claims the calls of its own thread.
 *
 * One pass over the trace, in bounded memory, writes the spans to a temporary trace of their own,
 * so that the frame queries serve them at any zoom. Its tracks are WPL_TRACK_GPU_RANGES and
 * WPL_TRACK_GRAPHS, and its times and its device and process ids are those of the source. A source
 * that has such tracks already gets no second set. Any thread may use a projection.
 */
#pragma once

#include <gio/gio.h>

#include "store/trace.h"

typedef struct WplProjection WplProjection;

/* Whether the trace has anything to project. */
gboolean wpl_projection_is_needed (WplTrace *source);

WplProjection *wpl_projection_new (WplTrace *source, GCancellable *cancellable, GError **error);
WplProjection *wpl_projection_ref (WplProjection *projection);
void wpl_projection_unref (WplProjection *projection);

WplTrace *wpl_projection_get_trace (const WplProjection *projection);

/* The time after which the source may have grown since; INT64_MAX if it was not being recorded. */
int64_t wpl_projection_get_horizon (const WplProjection *projection);

/* The site of the range or launch call that a projected site stands for. */
WplId wpl_projection_get_source_site (const WplProjection *projection, WplId site);

/* Finds the range or launch call that a projected event stands for. */
gboolean wpl_projection_find_source (const WplProjection *projection, WplTrace *source,
                                     const WplEvent *projected, WplEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplProjection, wpl_projection_unref)
