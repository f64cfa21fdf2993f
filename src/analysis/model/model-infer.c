/* Dependencies that no record names: work that takes turns on the hardware, and threads that take
 * turns on the host.
 */
#include "analysis/model/causes.h"
#include "analysis/model/model-private.h"
#include "metrics/occupancy.h"

/* Work that starts this much later than its known causes explain was held up by something else. */
#define UNEXPLAINED_NS 10000

#define N_RECENT 16

/* A thread that took over was idle for at least so many calls of the other. */
#define MIN_CALLS_BEFORE_HAND_OFF 3

/* One process's use of one GPU. */
typedef struct {
  WplOpId last_upload;
  WplOpId last_download;
  WplOpId last_filling; /* kernel that left no room for others */
  WplOpId recent[N_RECENT];
  uint32_t n_seen;
} Gpu;

typedef struct {
  WplOpId last;
  uint32_t stream; /* the chain that it last gave work to */
} Thread;

static gboolean
fills_gpu (const WplModel *model, WplOpId kernel)
{
  const WplDevice *device =
      wpl_trace_get_device (model->trace, wpl_model_get_chain (model, kernel)->device);
  const WplSite *site = wpl_model_get_site (model, kernel);
  WplOccupancy occupancy;

  return device->sm_count > 0 && wpl_occupancy_for_launch (device, site, &occupancy) &&
         (double) site->grid[0] * site->grid[1] * site->grid[2] >=
             (double) occupancy.blocks * device->sm_count;
}

/* Work may start in the tail of what it takes turns with, but not alongside the bulk of it. */
static void
take_turn (WplModel *model, WplOpId work, WplOpId before, int64_t max_overlap_ns)
{
  if (before && model->ops[before].chain != model->ops[work].chain &&
      model->ops[before].end_ns - model->ops[work].start_ns <= max_overlap_ns)
    wpl_model_add_edge (model, work, before, WPL_EDGE_HARDWARE);
}

static void
share_hardware (WplModel *model, Gpu *gpu, WplOpId work, int8_t *site_fills)
{
  const WplSite *site = wpl_model_get_site (model, work);
  int8_t *fills = &site_fills[model->ops[work].site];

  if (wpl_site_copies_to_device (site) || wpl_site_copies_to_host (site)) {
    WplOpId *last = wpl_site_copies_to_device (site) ? &gpu->last_upload : &gpu->last_download;

    take_turn (model, work, *last, 0);
    *last = work;
  } else if (site->kind == WPL_KIND_KERNEL) {
    take_turn (model, work, gpu->last_filling,
               wpl_model_get_duration (model, gpu->last_filling) / 3);
    if (*fills == 0)
      *fills = fills_gpu (model, work) ? 1 : -1;
    if (*fills > 0)
      gpu->last_filling = work;
  }
}

static void
explain_delay (WplModel *model, const Gpu *gpu, WplOpId work, const WplCause *known)
{
  const WplOp *op = &model->ops[work];
  WplOpId latest = 0;

  if (known->source && known->slack_ns < UNEXPLAINED_NS)
    return;
  for (uint32_t i = 0; i < MIN (gpu->n_seen, N_RECENT); i++) {
    int64_t end_ns = model->ops[gpu->recent[i]].end_ns;

    if (end_ns <= op->start_ns && (!latest || end_ns > model->ops[latest].end_ns))
      latest = gpu->recent[i];
  }
  /* Without its call, all that is known of work is that it followed the work before. */
  if (latest && (!op->launch || op->start_ns - model->ops[latest].end_ns < UNEXPLAINED_NS))
    wpl_model_add_edge (model, work, latest, WPL_EDGE_INFERRED);
}

static Gpu **
assign_gpus (const WplModel *model, GHashTable *gpus)
{
  Gpu **gpu_of_chain = g_new0 (Gpu *, model->chains->len);

  for (guint i = 0; i < model->chains->len; i++) {
    const WplChain *chain = &g_array_index (model->chains, WplChain, i);
    g_autofree char *key = g_strdup_printf ("%u %u", chain->process, chain->device);

    gpu_of_chain[i] = g_hash_table_lookup (gpus, key);
    if (!gpu_of_chain[i])
      g_hash_table_insert (gpus, g_steal_pointer (&key), gpu_of_chain[i] = g_new0 (Gpu, 1));
  }
  return gpu_of_chain;
}

void
wpl_model_link_hardware (WplModel *model)
{
  g_autoptr (GHashTable) gpus = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree Gpu **gpu_of_chain = assign_gpus (model, gpus);
  g_autofree int8_t *site_fills =
      g_new0 (int8_t, (size_t) wpl_trace_get_n_sites (model->trace) + 1);
  guint n_known_edges = model->edges->len;
  guint edge = 0;

  for (WplOpId id = 1; id < model->n_ops; id++) {
    if (!wpl_model_is_work (model, id))
      continue;

    Gpu *gpu = gpu_of_chain[model->ops[id].chain];
    guint first_new_edge = model->edges->len;
    WplCauses causes;

    while (edge < n_known_edges && g_array_index (model->edges, WplEdge, edge).target < id)
      edge++;
    share_hardware (model, gpu, id, site_fills);
    wpl_causes_init (&causes, model, id);
    wpl_causes_add_edges (&causes, model, id, edge, n_known_edges);
    wpl_causes_add_edges (&causes, model, id, first_new_edge, model->edges->len);
    explain_delay (model, gpu, id, wpl_causes_get_binding (&causes));
    gpu->recent[gpu->n_seen++ % N_RECENT] = id;
  }
}

static void
mark_bystanders (WplModel *model)
{
  WplChain *chains = (WplChain *) model->chains->data;

  for (guint i = 0; i < model->chains->len; i++)
    chains[i].is_bystander = !chains[i].is_stream;
  for (WplOpId id = 1; id < model->n_ops; id++) {
    const WplOp *op = &model->ops[id];

    if (wpl_model_is_work (model, id))
      chains[model->ops[op->launch].chain].is_bystander = FALSE;
    else if (op->wait && wpl_model_get_role (model, id) != WPL_ROLE_QUERY)
      chains[op->chain].is_bystander = FALSE;
  }
}

static gboolean
made_calls_since (const WplModel *model, WplOpId last, WplOpId since)
{
  for (int i = 1; i < MIN_CALLS_BEFORE_HAND_OFF && last > since; i++)
    last = model->ops[last].previous;
  return last > since;
}

/* The other thread's last call before it started the one that makes `call`, or 0. It may have gone
 * on into another since. */
static WplOpId
find_starter (const WplModel *model, WplOpId call, const Thread *other)
{
  const WplOp *last = &model->ops[other->last];

  return other->last && last->end_ns > model->ops[call].start_ns ? last->previous : other->last;
}

/* Whether `call` had to wait for the other thread: that one ended, or fed the same stream while
 * this one was idle, as PyTorch's forward and backward threads do. */
static gboolean
takes_over (const WplModel *model, WplOpId call, const Thread *thread, const Thread *other)
{
  const WplOp *op = &model->ops[call];

  if (other->last <= op->previous || model->ops[other->last].end_ns > op->start_ns)
    return FALSE;
  if (model->ops[other->last].end_ns <= model->ops[op->previous].end_ns)
    return FALSE;
  return other->last == wpl_model_get_chain (model, other->last)->last ||
         ((!thread->stream || thread->stream == other->stream) &&
          made_calls_since (model, other->last, op->previous));
}

static GPtrArray *
list_threads_by_process (const WplModel *model, Thread *threads)
{
  GPtrArray *lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (WplId process = 0; process <= wpl_trace_get_n_processes (model->trace); process++)
    g_ptr_array_add (lists, g_ptr_array_new ());
  for (guint i = 1; i < model->chains->len; i++) {
    const WplChain *chain = &g_array_index (model->chains, WplChain, i);

    if (!chain->is_stream && !chain->is_bystander)
      g_ptr_array_add (g_ptr_array_index (lists, chain->process), &threads[i]);
  }
  return lists;
}

static void
link_call (WplModel *model, WplOpId call, const Thread *thread, const GPtrArray *others)
{
  const WplOp *op = &model->ops[call];

  if (op->previous && op->start_ns - model->ops[op->previous].end_ns < 4 * WPL_TOLERANCE_NS)
    return;
  for (guint i = 0; i < others->len; i++) {
    const Thread *other = g_ptr_array_index (others, i);
    WplOpId source = op->previous ? other->last : find_starter (model, call, other);

    if (other != thread && source && (!op->previous || takes_over (model, call, thread, other))) {
      wpl_model_add_edge (model, call, source, WPL_EDGE_HAND_OFF);
      model->flags |= WPL_MODEL_HAS_HAND_OFFS;
    }
  }
}

/* A process that starts after another has ended is taken to have waited for it, as in a script. */
static void
link_processes (WplModel *model)
{
  size_t n_processes = (size_t) wpl_trace_get_n_processes (model->trace) + 1;
  g_autofree WplOpId *last_calls = g_new0 (WplOpId, n_processes);
  g_autofree uint8_t *has_started = g_new0 (uint8_t, n_processes);
  WplOpId ended = 0;

  for (guint i = 1; i < model->chains->len; i++) {
    const WplChain *chain = &g_array_index (model->chains, WplChain, i);

    if (!chain->is_stream && !chain->is_bystander)
      last_calls[chain->process] = MAX (last_calls[chain->process], chain->last);
  }
  for (WplOpId id = 1; id < model->n_ops; id++) {
    const WplChain *chain = wpl_model_get_chain (model, id);

    if (chain->is_stream || chain->is_bystander)
      continue;
    if (!has_started[chain->process] && ended &&
        model->ops[ended].end_ns <= model->ops[id].start_ns) {
      wpl_model_add_edge (model, id, ended, WPL_EDGE_HAND_OFF);
      model->flags |= WPL_MODEL_HAS_HAND_OFFS;
    }
    has_started[chain->process] = TRUE;
    ended = id == last_calls[chain->process] ? id : ended;
  }
}

void
wpl_model_link_threads (WplModel *model)
{
  g_autofree Thread *threads = g_new0 (Thread, model->chains->len);

  mark_bystanders (model);
  if (wpl_trace_get_n_processes (model->trace) > 1)
    link_processes (model);

  g_autoptr (GPtrArray) by_process = list_threads_by_process (model, threads);

  for (WplOpId id = 1; id < model->n_ops; id++) {
    const WplOp *op = &model->ops[id];
    const WplChain *chain = wpl_model_get_chain (model, id);

    if (chain->is_stream) {
      if (wpl_model_get_role (model, id) == WPL_ROLE_KERNEL)
        threads[model->ops[op->launch].chain].stream = op->chain;
    } else if (!chain->is_bystander) {
      link_call (model, id, &threads[op->chain], g_ptr_array_index (by_process, chain->process));
      threads[op->chain].last = id;
    }
  }
}
