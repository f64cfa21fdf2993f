#include "analysis/model/streams.h"

#include "analysis/model/model-private.h"

typedef struct {
  WplFrontier frontier;
  uint32_t default_stream; /* of its context, if it synchronises with that */
  GArray *blocking;        /* for a default stream: the chains that synchronise with it */
  GArray *submitted;       /* WplOpId */
} Stream;

typedef struct {
  WplId process;
  int64_t event;
  int64_t sync_id;
  WplFrontier frontier;
} Event;

struct WplStreams {
  WplModel *model;
  Stream *streams;       /* by chain */
  GPtrArray *by_process; /* GArray of chains */
  GHashTable *events;
};

void
wpl_frontier_add (WplFrontier *frontier, const WplModel *model, WplOpId op)
{
  uint32_t earliest = 0;

  if (op == 0)
    return;
  for (uint32_t i = 0; i < frontier->n_ops; i++) {
    const WplOp *other = &model->ops[frontier->ops[i]];

    /* Work implies all that had ended in its stream when it started. */
    if (frontier->ops[i] == op ||
        (other->chain == model->ops[op].chain && other->start_ns >= model->ops[op].end_ns))
      return;
    if (other->chain == model->ops[op].chain && other->end_ns <= model->ops[op].start_ns) {
      frontier->ops[i] = op;
      return;
    }
    if (other->end_ns < model->ops[frontier->ops[earliest]].end_ns)
      earliest = i;
  }
  if (frontier->n_ops < WPL_FRONTIER_SIZE)
    frontier->ops[frontier->n_ops++] = op;
  else if (model->ops[op].end_ns > model->ops[frontier->ops[earliest]].end_ns)
    frontier->ops[earliest] = op;
}

static void
frontier_merge (WplFrontier *frontier, const WplModel *model, const WplFrontier *other)
{
  for (uint32_t i = 0; i < other->n_ops; i++)
    wpl_frontier_add (frontier, model, other->ops[i]);
}

static guint
event_hash (gconstpointer data)
{
  return g_int64_hash (&((const Event *) data)->event) ^ ((const Event *) data)->process;
}

static gboolean
event_equal (gconstpointer a, gconstpointer b)
{
  return ((const Event *) a)->event == ((const Event *) b)->event &&
         ((const Event *) a)->process == ((const Event *) b)->process;
}

static const WplChain *
get_chain (const WplStreams *streams, uint32_t chain)
{
  return &g_array_index (streams->model->chains, WplChain, chain);
}

static const WplTrack *
get_track (const WplStreams *streams, uint32_t chain)
{
  return wpl_trace_get_track (streams->model->trace, get_chain (streams, chain)->track);
}

static const GArray *
get_siblings (const WplStreams *streams, WplId process)
{
  return g_ptr_array_index (streams->by_process, process);
}

static void
tie_to_default_stream (WplStreams *streams, uint32_t chain)
{
  const WplTrack *track = get_track (streams, chain);
  const GArray *siblings = get_siblings (streams, track->process);

  streams->streams[chain].blocking = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  for (guint i = 0; i < siblings->len; i++) {
    uint32_t sibling = g_array_index (siblings, uint32_t, i);
    const WplTrack *other = get_track (streams, sibling);

    if (other->device != track->device || other->context != track->context ||
        (other->flags & (WPL_TRACK_DEFAULT_STREAM | WPL_TRACK_NON_BLOCKING)))
      continue;
    if (other->flags & WPL_TRACK_BLOCKING) {
      streams->streams[sibling].default_stream = chain;
      g_array_append_val (streams->streams[chain].blocking, sibling);
    } else if (get_chain (streams, chain)->last && get_chain (streams, sibling)->last) {
      streams->model->flags |= WPL_MODEL_LACKS_STREAM_FLAGS;
    }
  }
}

WplStreams *
wpl_streams_new (WplModel *model)
{
  WplStreams *streams = g_new (WplStreams, 1);

  streams->model = model;
  streams->streams = g_new0 (Stream, model->chains->len);
  streams->events = g_hash_table_new_full (event_hash, event_equal, g_free, NULL);
  streams->by_process = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (WplId process = 0; process <= wpl_trace_get_n_processes (model->trace); process++)
    g_ptr_array_add (streams->by_process, g_array_new (FALSE, FALSE, sizeof (uint32_t)));

  for (uint32_t chain = 0; chain < model->chains->len; chain++) {
    streams->streams[chain].submitted = g_array_new (FALSE, FALSE, sizeof (WplOpId));
    if (get_chain (streams, chain)->is_stream)
      g_array_append_val (
          g_ptr_array_index (streams->by_process, get_chain (streams, chain)->process), chain);
  }
  for (uint32_t chain = 1; chain < model->chains->len; chain++)
    if (get_chain (streams, chain)->is_stream &&
        (get_track (streams, chain)->flags & WPL_TRACK_DEFAULT_STREAM))
      tie_to_default_stream (streams, chain);
  return streams;
}

void
wpl_streams_free (WplStreams *streams)
{
  for (uint32_t chain = 0; chain < streams->model->chains->len; chain++) {
    g_clear_pointer (&streams->streams[chain].blocking, g_array_unref);
    g_array_unref (streams->streams[chain].submitted);
  }
  g_ptr_array_unref (streams->by_process);
  g_hash_table_unref (streams->events);
  g_free (streams->streams);
  g_free (streams);
}

static WplOpId
get_last (const WplStreams *streams, uint32_t chain)
{
  const GArray *submitted = streams->streams[chain].submitted;

  return submitted->len > 0 ? g_array_index (submitted, WplOpId, submitted->len - 1) : 0;
}

/* What the stream's next work waits for on account of the legacy default stream. */
static WplFrontier
get_implicit_frontier (const WplStreams *streams, uint32_t chain)
{
  const Stream *stream = &streams->streams[chain];
  WplOpId own_last = get_last (streams, chain);
  WplFrontier frontier = {0};

  /* Work that came before the stream's own last has been waited for already. */
  if (stream->default_stream && get_last (streams, stream->default_stream) > own_last)
    wpl_frontier_add (&frontier, streams->model, get_last (streams, stream->default_stream));
  for (guint i = 0; stream->blocking && i < stream->blocking->len; i++) {
    WplOpId last = get_last (streams, g_array_index (stream->blocking, uint32_t, i));

    if (last > own_last)
      wpl_frontier_add (&frontier, streams->model, last);
  }
  return frontier;
}

static void
follow_stream (WplStreams *streams, WplOpId work, uint32_t chain)
{
  const Stream *stream = &streams->streams[chain];

  for (uint32_t i = 0; i < stream->frontier.n_ops; i++)
    wpl_model_add_edge (streams->model, work, stream->frontier.ops[i], WPL_EDGE_EVENT);
  if (stream->default_stream || stream->blocking) {
    WplFrontier implicit = get_implicit_frontier (streams, chain);

    for (uint32_t i = 0; i < implicit.n_ops; i++)
      wpl_model_add_edge (streams->model, work, implicit.ops[i], WPL_EDGE_DEFAULT_STREAM);
  }
}

/* Keeps, beside `work`, whatever it overlapped and did not outlast. */
static void
advance_frontier (WplFrontier *frontier, const WplModel *model, WplOpId work)
{
  uint32_t n_kept = 0;

  for (uint32_t i = 0; i < frontier->n_ops; i++)
    if (model->ops[frontier->ops[i]].end_ns > model->ops[work].end_ns)
      frontier->ops[n_kept++] = frontier->ops[i];
  frontier->n_ops = n_kept;
  wpl_frontier_add (frontier, model, work);
}

void
wpl_streams_submit (WplStreams *streams, WplOpId work)
{
  uint32_t chain = streams->model->ops[work].chain;

  follow_stream (streams, work, chain);
  advance_frontier (&streams->streams[chain].frontier, streams->model, work);
  g_array_append_val (streams->streams[chain].submitted, work);
}

/* The latest of the nodes before `index` to have ended when that one started, or 0. */
static WplOpId
find_parent_node (const WplModel *model, const WplOpId *nodes, uint32_t index)
{
  const WplOp *node = &model->ops[nodes[index]];
  WplOpId parent = 0;

  for (uint32_t i = index; i-- > 0 && index - i <= 4 * WPL_FRONTIER_SIZE;)
    if (model->ops[nodes[i]].end_ns <= node->start_ns &&
        (!parent || model->ops[nodes[i]].end_ns > model->ops[parent].end_ns))
      parent = nodes[i];
  return parent;
}

/* No record gives a graph's edges. A node is taken to follow the node that ended last before it
 * started, and the last node to join all branches that ended before it. */
void
wpl_streams_submit_graph (WplStreams *streams, const WplOpId *nodes, uint32_t n_nodes)
{
  WplModel *model = streams->model;
  uint32_t launch_stream = model->ops[nodes[0]].chain;
  WplFrontier leaves = {0};

  for (uint32_t i = 0; i < n_nodes; i++) {
    WplOpId parent = find_parent_node (model, nodes, i);
    WplOp *node = &model->ops[nodes[i]];
    uint32_t n_leaves = 0;

    /* Branches that run side by side may be reported on one stream. */
    if (i > 0 && (node->previous < nodes[0] || model->ops[node->previous].end_ns > node->start_ns))
      node->previous = parent;
    if (parent)
      wpl_model_add_edge (model, nodes[i], parent, WPL_EDGE_INFERRED);
    else
      follow_stream (streams, nodes[i], launch_stream);

    for (uint32_t j = 0; j < leaves.n_ops; j++) {
      if (i == n_nodes - 1 && leaves.ops[j] != parent)
        wpl_model_add_edge (model, nodes[i], leaves.ops[j], WPL_EDGE_INFERRED);
      if (leaves.ops[j] != parent && leaves.ops[j] != node->previous)
        leaves.ops[n_leaves++] = leaves.ops[j];
    }
    leaves.n_ops = MIN (n_leaves, WPL_FRONTIER_SIZE - 1);
    leaves.ops[leaves.n_ops++] = nodes[i];
  }
  streams->streams[launch_stream].frontier = leaves;
  g_array_append_vals (streams->streams[launch_stream].submitted, nodes, n_nodes);
  model->flags |= WPL_MODEL_HAS_GRAPHS;
}

WplFrontier
wpl_streams_get_frontier (const WplStreams *streams, uint32_t stream)
{
  WplFrontier frontier = streams->streams[stream].frontier;

  /* Waiting for the default stream is waiting for all that synchronise with it. */
  if (streams->streams[stream].blocking) {
    WplFrontier implicit = get_implicit_frontier (streams, stream);

    frontier_merge (&frontier, streams->model, &implicit);
  }
  return frontier;
}

WplFrontier
wpl_streams_get_device_frontier (const WplStreams *streams, WplId process, WplId device)
{
  const GArray *siblings = get_siblings (streams, process);
  WplFrontier frontier = {0};

  for (guint i = 0; i < siblings->len; i++) {
    uint32_t chain = g_array_index (siblings, uint32_t, i);

    if (!device || get_chain (streams, chain)->device == device)
      frontier_merge (&frontier, streams->model, &streams->streams[chain].frontier);
  }
  return frontier;
}

void
wpl_streams_record_event (WplStreams *streams, uint32_t stream, int64_t event, int64_t sync_id)
{
  Event record = {get_chain (streams, stream)->process, event, sync_id,
                  wpl_streams_get_frontier (streams, stream)};

  g_hash_table_add (streams->events, g_memdup2 (&record, sizeof record));
}

const WplFrontier *
wpl_streams_find_event (WplStreams *streams, WplId process, int64_t event, int64_t sync_id)
{
  const Event *record = g_hash_table_lookup (streams->events, &(Event){process, event});

  return record && (!sync_id || !record->sync_id || sync_id == record->sync_id) ? &record->frontier
                                                                                : NULL;
}

void
wpl_streams_wait (WplStreams *streams, uint32_t stream, const WplFrontier *frontier)
{
  frontier_merge (&streams->streams[stream].frontier, streams->model, frontier);
}

WplOpId
wpl_streams_find_finished (const WplStreams *streams, uint32_t stream, int64_t time_ns,
                           uint32_t *n_pending)
{
  const GArray *submitted = streams->streams[stream].submitted;
  guint low = 0;
  guint high = submitted->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (streams->model->ops[g_array_index (submitted, WplOpId, middle)].end_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  if (n_pending)
    *n_pending = submitted->len - low;
  return low > 0 ? g_array_index (submitted, WplOpId, low - 1) : 0;
}

WplOpId
wpl_streams_find_last_finished (const WplStreams *streams, WplId process, int64_t time_ns)
{
  const GArray *siblings = get_siblings (streams, process);
  const WplOp *ops = streams->model->ops;
  WplOpId latest = 0;

  for (guint i = 0; i < siblings->len; i++) {
    WplOpId work =
        wpl_streams_find_finished (streams, g_array_index (siblings, uint32_t, i), time_ns, NULL);

    if (work && (!latest || ops[work].end_ns > ops[latest].end_ns))
      latest = work;
  }
  return latest;
}
