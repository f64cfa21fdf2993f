/* The state of a run's streams and CUDA events, as the driver would have it after each call. */
#pragma once

#include "analysis/model/model.h"

#define WPL_FRONTIER_SIZE 15

/* The work that must end before a point in a stream is reached; when full, the latest. */
typedef struct {
  uint32_t n_ops;
  WplOpId ops[WPL_FRONTIER_SIZE];
} WplFrontier;

void wpl_frontier_add (WplFrontier *frontier, const WplModel *model, WplOpId op);

typedef struct WplStreams WplStreams;

/* Streams are named by their chains. */
WplStreams *wpl_streams_new (WplModel *model);
void wpl_streams_free (WplStreams *streams);

/* Adds the edges that order this work after what was submitted before. */
void wpl_streams_submit (WplStreams *streams, WplOpId work);

/* The same for the nodes of one graph launch, which are in order of start. */
void wpl_streams_submit_graph (WplStreams *streams, const WplOpId *nodes, uint32_t n_nodes);

void wpl_streams_record_event (WplStreams *streams, uint32_t stream, int64_t event,
                               int64_t sync_id);

/* NULL if the trace has no record of the event. */
const WplFrontier *wpl_streams_find_event (WplStreams *streams, WplId process, int64_t event,
                                           int64_t sync_id);

void wpl_streams_wait (WplStreams *streams, uint32_t stream, const WplFrontier *frontier);

/* What a thread waits for when it synchronises with the stream. */
WplFrontier wpl_streams_get_frontier (const WplStreams *streams, uint32_t stream);

/* The same for a device of a process, or for all its devices if `device` is 0. */
WplFrontier wpl_streams_get_device_frontier (const WplStreams *streams, WplId process,
                                             WplId device);

/* Of the work submitted to the stream so far, the last to have ended by `time_ns`, or 0.
 * `n_pending` (nullable) gets how much was submitted after that. */
WplOpId wpl_streams_find_finished (const WplStreams *streams, uint32_t stream, int64_t time_ns,
                                   uint32_t *n_pending);

/* The same, over all streams of the process. */
WplOpId wpl_streams_find_last_finished (const WplStreams *streams, WplId process, int64_t time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplStreams, wpl_streams_free)
