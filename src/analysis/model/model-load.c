/* Reads calls and GPU work into one array by start, and ties work and sync records to their calls.
 */
#include <string.h>

#include "analysis/model/model-private.h"
#include "query/cursor.h"

/* Queries with no more than this between them are one polling loop. */
#define MAX_POLL_GAP_NS 200000

/* The clocks count as skewed if one launch in this many starts before its call. */
#define SKEWED_SHARE 100
#define MAX_SKEW_NS 100000000

#define IDS_PER_PAGE 128

/* Correlation ids are nearly consecutive, so a table of pages takes 4 bytes a call. */
typedef struct {
  int64_t key;
  WplOpId calls[IDS_PER_PAGE];
} Page;

typedef struct {
  WplOpId work;
  uint64_t correlation;
} EarlyWork;

typedef struct {
  WplModelBuilder *builder;
  WplModel *model;
  uint32_t room;
  GHashTable *pages;
  Page *last_page;
  GHashTable *threads; /* chain, by process and thread id */
  GArray *early;       /* EarlyWork: work that came before any call with its id */
  int64_t n_work;
  guint n_polls; /* those of the builder's that an earlier load found */
  guint next_poll;
} Loader;

static WplOpId *
find_call_slot (Loader *loader, WplId process, uint64_t correlation, gboolean create)
{
  int64_t key = (int64_t) (correlation / IDS_PER_PAGE + ((uint64_t) process << 44));
  Page *page = loader->last_page;

  if (!page || page->key != key)
    page = g_hash_table_lookup (loader->pages, &key);
  if (!page && create) {
    page = g_new0 (Page, 1);
    page->key = key;
    g_hash_table_add (loader->pages, page);
  }
  loader->last_page = page;
  return page ? &page->calls[correlation % IDS_PER_PAGE] : NULL;
}

static WplOpId
find_call (Loader *loader, WplId process, uint64_t correlation)
{
  const WplOpId *slot = correlation ? find_call_slot (loader, process, correlation, FALSE) : NULL;

  return slot ? *slot : 0;
}

/* A thread's runtime and driver calls are on two tracks, and are one chain. */
static uint32_t
add_chain (Loader *loader, WplId id, gboolean is_stream)
{
  GArray *chains = loader->model->chains;
  const WplTrack *track = wpl_trace_get_track (loader->model->trace, id);
  g_autofree char *thread =
      g_strdup_printf ("%u %" G_GINT64_FORMAT, track->process, track->native_id);
  uint32_t chain = is_stream ? 0 : GPOINTER_TO_UINT (g_hash_table_lookup (loader->threads, thread));

  if (chain)
    return chain;
  g_array_append_vals (chains, &(WplChain){id, track->process, track->device, is_stream}, 1);
  if (!is_stream)
    g_hash_table_insert (loader->threads, g_steal_pointer (&thread),
                         GUINT_TO_POINTER (chains->len - 1));
  return chains->len - 1;
}

/* NULL for a call on a track of GPU work, or the reverse, which no real trace has. */
static WplChain *
get_chain (Loader *loader, WplId track, gboolean is_stream)
{
  uint32_t *index = &loader->builder->chain_of_track[track];

  if (G_UNLIKELY (*index == 0))
    *index = add_chain (loader, track, is_stream);

  WplChain *chain = &g_array_index (loader->model->chains, WplChain, *index);

  return chain->is_stream == is_stream ? chain : NULL;
}

static WplOpId
append_op (Loader *loader, WplChain *chain, const WplEvent *event)
{
  WplModel *model = loader->model;
  WplOpId id = model->n_ops++;

  model->ops[id] = (WplOp){event->start_ns, event->end_ns, event->site,
                           loader->builder->chain_of_track[event->track], chain->last};
  chain->last = id;
  return id;
}

static void
add_call (Loader *loader, const WplEvent *event)
{
  WplModel *model = loader->model;
  WplChain *chain = get_chain (loader, event->track, FALSE);

  if (!chain)
    return;

  WplOp *last = &model->ops[chain->last];
  gboolean nested = chain->last && event->start_ns < last->end_ns && event->end_ns <= last->end_ns;
  gboolean encloses = chain->last && event->start_ns == last->start_ns &&
                      event->end_ns > last->end_ns && last->end_ns > last->start_ns;
  gboolean polls = chain->last && event->site == last->site &&
                   model->roles[event->site] == WPL_ROLE_QUERY &&
                   event->start_ns - last->end_ns <= MAX_POLL_GAP_NS;

  if (!nested && (encloses || polls)) {
    last->end_ns = event->end_ns;
    last->site = event->site;
    if (polls)
      g_hash_table_add (loader->builder->polling_calls, GUINT_TO_POINTER (chain->last));
  } else if (!nested) {
    append_op (loader, chain, event);
  }
  if (event->correlation)
    *find_call_slot (loader, chain->process, event->correlation, TRUE) = chain->last;
}

static void
add_work (Loader *loader, const WplEvent *event)
{
  WplModel *model = loader->model;
  WplChain *chain = get_chain (loader, event->track, TRUE);

  if (!chain)
    return;

  WplOpId id = append_op (loader, chain, event);

  model->ops[id].launch = find_call (loader, chain->process, event->correlation);
  if (!model->ops[id].launch)
    g_array_append_vals (loader->early, &(EarlyWork){id, event->correlation}, 1);
  if (event->fields[WPL_FIELD_BYTES] > 0)
    g_array_append_vals (model->bytes, &(WplOpBytes){id, event->fields[WPL_FIELD_BYTES]}, 1);
  if (model->roles[event->site] == WPL_ROLE_COMMUNICATION)
    model->flags |= WPL_MODEL_HAS_COMMUNICATION;
  model->work_end_ns = model->first_work ? MAX (model->work_end_ns, event->end_ns) : event->end_ns;
  model->first_work = model->first_work ? model->first_work : id;
  loader->n_work++;
}

static void
add_polls_until (Loader *loader, int64_t time_ns)
{
  for (; loader->next_poll < loader->n_polls && loader->model->n_ops + 1 < loader->room;
       loader->next_poll++) {
    const WplPoll *poll = &g_array_index (loader->builder->polls, WplPoll, loader->next_poll);

    if (poll->start_ns > time_ns)
      return;
    add_call (loader, &(WplEvent){poll->start_ns, poll->end_ns, poll->correlation,
                                  .site = poll->site, .track = poll->thread});
    loader->model->flags |= WPL_MODEL_HAS_INFERRED_QUERIES;
  }
}

static WplCursor *
open_cursor (const Loader *loader, WplKinds kinds, WplCursorOrder order)
{
  const WplModel *model = loader->model;

  return wpl_cursor_new (model->trace,
                         &(WplFilter){model->window_start_ns, model->window_end_ns, .kinds = kinds},
                         order, loader->builder->cancellable);
}

static void
load_ops (Loader *loader)
{
  WplModel *model = loader->model;
  g_autoptr (WplCursor) calls = open_cursor (loader, WPL_KINDS_CALLS, WPL_CURSOR_FORWARD);
  g_autoptr (WplCursor) works = open_cursor (loader, WPL_KINDS_GPU_WORK, WPL_CURSOR_FORWARD);
  WplEvent call;
  WplEvent work;
  gboolean has_call = wpl_cursor_next (calls, &call);
  gboolean has_work = wpl_cursor_next (works, &work);

  while ((has_call || has_work) && model->n_ops < loader->room) {
    if (has_call && (!has_work || call.start_ns <= work.start_ns + model->skew_ns)) {
      add_polls_until (loader, call.start_ns);
      add_call (loader, &call);
      has_call = wpl_cursor_next (calls, &call);
    } else {
      work.start_ns += model->skew_ns;
      work.end_ns += model->skew_ns;
      add_polls_until (loader, work.start_ns);
      add_work (loader, &work);
      has_work = wpl_cursor_next (works, &work);
    }
  }
  add_polls_until (loader, INT64_MAX);
}

/* Work that still starts before its call is tied to the thread's last call before it instead. */
static int64_t
tie_early_work (Loader *loader)
{
  WplModel *model = loader->model;
  int64_t n_early = 0;
  int64_t n_without_call = 0;
  int64_t skew_ns = 0;

  for (guint i = 0; i < loader->early->len; i++) {
    const EarlyWork *early = &g_array_index (loader->early, EarlyWork, i);
    WplOp *work = &model->ops[early->work];
    WplOpId call =
        find_call (loader, wpl_model_get_chain (model, early->work)->process, early->correlation);

    if (!call || model->ops[call].start_ns - work->start_ns > MAX_SKEW_NS) {
      n_without_call++;
      continue;
    }
    n_early++;
    skew_ns = MAX (skew_ns, model->ops[call].start_ns - work->start_ns);
    for (int tries = 0; call > early->work && tries < 64; tries++)
      call = model->ops[call].previous;
    work->launch = call < early->work ? call : 0;
  }
  if (n_without_call * 10 > loader->n_work)
    model->flags |= WPL_MODEL_LACKS_CALLS;
  return n_early * SKEWED_SHARE >= loader->n_work ? skew_ns : 0;
}

static int
compare_by_call (gconstpointer a, gconstpointer b)
{
  WplOpId first = ((const WplSyncRecord *) a)->call;
  WplOpId second = ((const WplSyncRecord *) b)->call;

  return (first > second) - (first < second);
}

static void
add_orphan (Loader *loader, const WplEvent *event, const WplSyncRecord *record)
{
  WplPoll poll = {event->start_ns, event->end_ns, event->correlation, event->site, record->stream};
  GArray *polls = loader->builder->polls;

  loader->model->flags |= WPL_MODEL_LACKS_QUERIES;
  if (loader->n_polls == 0 && record->kind == WPL_SYNC_STREAM && record->stream &&
      event->correlation && polls->len < WPL_MODEL_MAX_OPS - MIN (loader->room, WPL_MODEL_MAX_OPS))
    g_array_append_val (polls, poll);
}

static void
load_sync_records (Loader *loader)
{
  WplTrace *trace = loader->model->trace;
  g_autoptr (WplCursor) cursor = open_cursor (
      loader, WPL_KINDS (WPL_KIND_SYNC) | WPL_KINDS (WPL_KIND_EVENT_RECORD), WPL_CURSOR_FORWARD);
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    const WplSite *site = wpl_trace_get_site (trace, event.site);
    const WplTrack *track = wpl_trace_get_track (trace, event.track);
    uint64_t stream = (uint64_t) event.fields[WPL_FIELD_STREAM];
    WplSyncRecord record = {
        .call = find_call (loader, track->process, event.correlation),
        .is_event_record = site->kind == WPL_KIND_EVENT_RECORD,
        .kind = site->sync_kind,
        .stream = stream <= wpl_trace_get_n_tracks (trace) ? (WplId) stream : 0,
        .device = track->device,
        .event = event.fields[WPL_FIELD_CUDA_EVENT],
        .sync_id = event.fields[WPL_FIELD_SYNC_ID],
    };

    /* A stream may do nothing but pass a wait on. */
    if (record.stream && !get_chain (loader, record.stream, TRUE))
      record.stream = 0;
    if (record.call)
      g_array_append_val (loader->builder->sync_records, record);
    else if (!record.is_event_record)
      add_orphan (loader, &event, &record);
  }
  g_array_sort (loader->builder->sync_records, compare_by_call);
}

int64_t
wpl_model_load (WplModelBuilder *builder)
{
  WplModel *model = builder->model;
  g_autoptr (GHashTable) pages = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr (GHashTable) threads = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) early = g_array_new (FALSE, FALSE, sizeof (EarlyWork));
  Loader loader = {builder, model,   model->n_ops, pages,
                   NULL,    threads, early,        .n_polls = builder->polls->len};

  memset (builder->chain_of_track, 0,
          ((size_t) wpl_trace_get_n_tracks (model->trace) + 1) * sizeof (uint32_t));
  g_hash_table_remove_all (builder->polling_calls);
  g_array_set_size (builder->sync_records, 0);
  g_array_set_size (model->chains, 1);
  g_array_set_size (model->bytes, 0);
  model->n_ops = 1;
  model->first_work = 0;
  model->flags = 0;

  load_ops (&loader);
  load_sync_records (&loader);
  return tie_early_work (&loader);
}
