/* Goes through the calls in order, submitting their work and finding what each one waited for. */
#include "analysis/model/model-private.h"
#include "analysis/model/streams.h"

/* A slow launch with this much work queued before it was waiting for room in the queue. */
#define FULL_QUEUE 64

/* A call of no known role that takes this long, and returns as work ends, was waiting for it. */
#define MIN_SILENT_WAIT_NS 200000

/* The driver takes a pageable copy of up to this size into its queue, and returns. */
#define MAX_INLINE_COPY_BYTES 65536

typedef struct {
  WplModel *model;
  WplModelBuilder *builder;
  WplStreams *streams;
  int64_t *shortest_ns;  /* by site */
  uint32_t *last_stream; /* by thread's chain */
} Linker;

/* A call, with what the trace ties to it. */
typedef struct {
  WplOpId id;
  WplOp *op;
  WplRole role;
  WplId process;
  const WplOpId *works;
  uint32_t n_works;
  const WplSyncRecord *sync; /* nullable */
} Call;

/* Returns all work that has a call, by call and then by start. */
static WplOpId *
list_work_by_call (const WplModel *model, uint32_t *n_works)
{
  g_autofree uint32_t *places = g_new0 (uint32_t, (size_t) model->n_ops + 1);

  for (WplOpId id = 1; id < model->n_ops; id++)
    if (wpl_model_is_work (model, id) && model->ops[id].launch)
      places[model->ops[id].launch + 1]++;
  for (WplOpId id = 1; id <= model->n_ops; id++)
    places[id] += places[id - 1];
  *n_works = places[model->n_ops];

  WplOpId *works = g_new0 (WplOpId, (size_t) *n_works + 1);

  for (WplOpId id = 1; id < model->n_ops; id++)
    if (wpl_model_is_work (model, id) && model->ops[id].launch)
      works[places[model->ops[id].launch]++] = id;
  return works;
}

static int64_t *
find_shortest_calls (const WplModel *model)
{
  uint32_t n_sites = wpl_trace_get_n_sites (model->trace) + 1;
  int64_t *shortest_ns = g_new (int64_t, n_sites);

  for (WplId site = 0; site < n_sites; site++)
    shortest_ns[site] = INT64_MAX;
  for (WplOpId id = 1; id < model->n_ops; id++)
    shortest_ns[model->ops[id].site] =
        MIN (shortest_ns[model->ops[id].site], wpl_model_get_duration (model, id));
  return shortest_ns;
}

/* Keeps those of the sources that the call can have waited for, and `own` even if it outlasted it.
 */
static void
add_wait (Linker *linker, const Call *call, const WplFrontier *sources, WplOpId own)
{
  WplModel *model = linker->model;
  WplWait wait = {call->id, MAX (wpl_model_find_op (model, call->op->end_ns), call->id + 1),
                  model->wait_sources->len};
  int64_t ready_ns = call->op->start_ns;
  int64_t duration_ns = wpl_model_get_duration (model, call->id);

  for (uint32_t i = 0; i < sources->n_ops; i++) {
    WplOpId source = sources->ops[i];

    if (source >= wait.position ||
        (source != own && model->ops[source].end_ns > call->op->end_ns + WPL_TOLERANCE_NS))
      continue;
    g_array_append_val (model->wait_sources, source);
    wait.n_sources++;
    if (model->ops[source].end_ns > ready_ns) {
      ready_ns = model->ops[source].end_ns;
      wait.held_by = source;
    }
  }
  if (wait.n_sources == 0)
    return;

  wait.tail_ns = call->op->end_ns - ready_ns;
  wait.own_ns = MIN (duration_ns, MAX (wait.tail_ns, linker->shortest_ns[call->op->site]));
  /* The shortest of a program's syncs may well have waited too. */
  if (wpl_role_is_sync (call->role) || call->role == WPL_ROLE_FREE || own)
    wait.own_ns = MIN (wait.own_ns, MAX (wait.tail_ns, WPL_TOLERANCE_NS));
  g_array_append_val (model->waits, wait);
}

static void
wait_for_work (Linker *linker, const Call *call, WplOpId work)
{
  if (work && linker->model->ops[work].end_ns > call->op->start_ns)
    add_wait (linker, call, &(WplFrontier){1, {work}}, 0);
}

static WplOpId
find_last_finished (const Linker *linker, const Call *call)
{
  return wpl_streams_find_last_finished (linker->streams, call->process,
                                         call->op->end_ns + WPL_TOLERANCE_NS / 5);
}

static WplId
get_current_device (const Linker *linker, const Call *call)
{
  if (call->sync && call->sync->device)
    return call->sync->device;
  return g_array_index (linker->model->chains, WplChain, linker->last_stream[call->op->chain])
      .device;
}

static void
wait_for_device (Linker *linker, const Call *call)
{
  WplOpId latest = find_last_finished (linker, call);
  WplId device = get_current_device (linker, call);

  /* cudaSetDevice() may have gone unrecorded. */
  if (!call->sync && latest && linker->model->ops[latest].end_ns > call->op->start_ns)
    device = wpl_model_get_chain (linker->model, latest)->device;

  WplFrontier frontier = wpl_streams_get_device_frontier (linker->streams, call->process, device);

  /* Not every release waits: freeing a null pointer does not. */
  for (uint32_t i = 0; i < frontier.n_ops && call->role == WPL_ROLE_FREE; i++)
    if (linker->model->ops[frontier.ops[i]].end_ns > call->op->end_ns + WPL_TOLERANCE_NS)
      return;
  add_wait (linker, call, &frontier, 0);
}

static gboolean
find_named_frontier (Linker *linker, const Call *call, WplFrontier *frontier)
{
  const WplSyncRecord *sync = call->sync;
  const WplFrontier *event = NULL;

  if (sync && sync->kind == WPL_SYNC_STREAM && sync->stream) {
    *frontier =
        wpl_streams_get_frontier (linker->streams, linker->builder->chain_of_track[sync->stream]);
    return TRUE;
  }
  if (sync && (sync->kind == WPL_SYNC_EVENT || sync->kind == WPL_SYNC_STREAM_WAIT_EVENT))
    event = wpl_streams_find_event (linker->streams, call->process, sync->event, sync->sync_id);
  if (event)
    *frontier = *event;
  /* An event that was never recorded is no gap in the trace: waiting for it does nothing. */
  else if (!sync && call->role != WPL_ROLE_QUERY)
    linker->model->flags |= WPL_MODEL_LACKS_SYNC_RECORDS;
  return event != NULL;
}

static void
wait_for_stream_or_event (Linker *linker, const Call *call)
{
  WplFrontier frontier = {0};

  if (!find_named_frontier (linker, call, &frontier)) {
    WplOpId latest = find_last_finished (linker, call);

    if (latest && linker->model->ops[latest].end_ns > call->op->start_ns)
      wpl_frontier_add (&frontier, linker->model, latest);
    else if (call->role == WPL_ROLE_STREAM_SYNC)
      frontier = wpl_streams_get_frontier (linker->streams, linker->last_stream[call->op->chain]);
  }
  add_wait (linker, call, &frontier, 0);
}

/* The last work that a loop of queries saw end: 0 if it gave up before. */
static WplOpId
find_polled_work (Linker *linker, const Call *call)
{
  const WplOp *ops = linker->model->ops;
  WplFrontier frontier;
  WplOpId last = 0;

  if (!find_named_frontier (linker, call, &frontier))
    return find_last_finished (linker, call);
  for (uint32_t i = 0; i < frontier.n_ops; i++)
    if (!last || ops[frontier.ops[i]].end_ns > ops[last].end_ns)
      last = frontier.ops[i];
  return ops[last].end_ns <= call->op->end_ns + WPL_TOLERANCE_NS ? last : 0;
}

/* See "API synchronization behavior" in the CUDA runtime's manual. */
static gboolean
blocks_on_own_work (const WplModel *model, const Call *call, WplOpId work)
{
  const WplSite *site = wpl_model_get_site (model, work);
  gboolean returned_after = model->ops[work].end_ns <= call->op->end_ns + WPL_TOLERANCE_NS;

  if (wpl_site_copies_to_device (site) && wpl_site_is_pageable_copy (site))
    return wpl_model_get_bytes (model, work) > MAX_INLINE_COPY_BYTES &&
           model->ops[work].start_ns < call->op->end_ns;
  if (call->role == WPL_ROLE_BLOCKING_COPY_CALL)
    return returned_after && site->copy_kind != WPL_COPY_DEVICE_TO_DEVICE &&
           site->copy_kind != WPL_COPY_PEER_TO_PEER;
  return returned_after && wpl_site_is_pageable_copy (site);
}

static void
submit (Linker *linker, const Call *call)
{
  const WplModel *model = linker->model;
  WplOpId last = call->works[call->n_works - 1];
  uint32_t stream = model->ops[call->works[0]].chain;
  int64_t delay_ns =
      wpl_model_get_duration (model, call->id) - 2 * linker->shortest_ns[call->op->site];

  if (blocks_on_own_work (model, call, last)) {
    add_wait (linker, call, &(WplFrontier){1, {last}}, last);
  } else if (delay_ns > WPL_TOLERANCE_NS) {
    uint32_t n_pending;
    WplOpId finished =
        wpl_streams_find_finished (linker->streams, stream, call->op->end_ns, &n_pending);

    if (n_pending >= FULL_QUEUE ||
        (n_pending == 0 && (call->role != WPL_ROLE_LAUNCH || delay_ns > MIN_SILENT_WAIT_NS) &&
         call->role != WPL_ROLE_GRAPH_LAUNCH))
      wait_for_work (linker, call, finished);
  }

  if (call->role == WPL_ROLE_GRAPH_LAUNCH)
    wpl_streams_submit_graph (linker->streams, call->works, call->n_works);
  else
    for (uint32_t i = 0; i < call->n_works; i++)
      wpl_streams_submit (linker->streams, call->works[i]);
  linker->last_stream[call->op->chain] = stream;
}

static void
detect_silent_wait (Linker *linker, const Call *call)
{
  int64_t duration_ns = wpl_model_get_duration (linker->model, call->id);
  WplOpId latest = duration_ns >= MIN_SILENT_WAIT_NS ? find_last_finished (linker, call) : 0;

  if (latest && call->op->end_ns - linker->model->ops[latest].end_ns <
                    MAX (duration_ns / 10, 4 * WPL_TOLERANCE_NS))
    wait_for_work (linker, call, latest);
}

static void
follow_call (Linker *linker, const Call *call)
{
  WplFrontier frontier;

  if (call->n_works > 0) {
    submit (linker, call);
  } else if (call->role == WPL_ROLE_DEVICE_SYNC || call->role == WPL_ROLE_FREE) {
    wait_for_device (linker, call);
  } else if (call->role == WPL_ROLE_QUERY) {
    if (g_hash_table_contains (linker->builder->polling_calls, GUINT_TO_POINTER (call->id)))
      wait_for_work (linker, call, find_polled_work (linker, call));
  } else if (wpl_role_is_sync (call->role)) {
    wait_for_stream_or_event (linker, call);
  } else if (call->role == WPL_ROLE_STREAM_WAIT) {
    if (find_named_frontier (linker, call, &frontier) && call->sync->stream)
      wpl_streams_wait (linker->streams, linker->builder->chain_of_track[call->sync->stream],
                        &frontier);
  } else {
    detect_silent_wait (linker, call);
  }
}

static int
compare_positions (gconstpointer a, gconstpointer b)
{
  WplOpId first = ((const WplWait *) a)->position;
  WplOpId second = ((const WplWait *) b)->position;

  return (first > second) - (first < second);
}

static void
index_waits (WplModel *model)
{
  g_array_sort (model->waits, compare_positions);
  for (guint i = 1; i < model->waits->len; i++)
    model->ops[g_array_index (model->waits, WplWait, i).call].wait = i;
}

void
wpl_model_link_calls (WplModelBuilder *builder)
{
  WplModel *model = builder->model;
  uint32_t n_works;
  g_autofree WplOpId *works = list_work_by_call (model, &n_works);
  g_autoptr (WplStreams) streams = wpl_streams_new (model);
  g_autofree int64_t *shortest_ns = find_shortest_calls (model);
  g_autofree uint32_t *last_stream = g_new0 (uint32_t, model->chains->len);
  Linker linker = {model, builder, streams, shortest_ns, last_stream};
  uint32_t next_work = 0;
  guint next_record = 0;

  for (WplOpId id = 1; id < model->n_ops; id++) {
    Call call = {id, &model->ops[id], wpl_model_get_role (model, id),
                 wpl_model_get_chain (model, id)->process, works + next_work};

    if (wpl_role_is_work (call.role)) {
      if (!call.op->launch)
        wpl_streams_submit (streams, id);
      continue;
    }
    for (; next_work < n_works && model->ops[works[next_work]].launch == id; next_work++)
      call.n_works++;
    for (; next_record < builder->sync_records->len; next_record++) {
      const WplSyncRecord *record =
          &g_array_index (builder->sync_records, WplSyncRecord, next_record);

      if (record->call != id)
        break;
      if (!record->is_event_record)
        call.sync = record;
      else if (record->stream)
        wpl_streams_record_event (streams, builder->chain_of_track[record->stream], record->event,
                                  record->sync_id);
    }
    follow_call (&linker, &call);
  }
  index_waits (model);
}
