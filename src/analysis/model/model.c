#include <glib/gi18n-lib.h>

#include "analysis/model/model-private.h"
#include "base/compare.h"
#include "base/error.h"
#include "base/units.h"
#include "query/stats.h"

#define N_SAMPLES 4096
#define MIN_SAMPLES 5

/* For a run with too few launches to measure its own. */
#define USUAL_LAUNCH_LATENCY_NS 3000
#define USUAL_STREAM_GAP_NS 1500

static int64_t
take_median (GArray *samples, int64_t fallback_ns)
{
  if (samples->len < MIN_SAMPLES)
    return fallback_ns;
  g_array_sort (samples, wpl_compare_int64s);

  int64_t median_ns = g_array_index (samples, int64_t, samples->len / 2);

  return CLAMP (median_ns, 0, 10 * fallback_ns);
}

static void
measure_latencies (WplModel *model)
{
  g_autoptr (GArray) latencies = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) gaps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  /* Odd, so that it does not fall into step with calls and work taking turns. */
  uint32_t stride = model->n_ops / (4 * N_SAMPLES) | 1;

  for (WplOpId id = 1; id < model->n_ops; id += stride) {
    const WplOp *op = &model->ops[id];

    if (!wpl_model_is_work (model, id) || !op->launch || !op->previous ||
        wpl_model_get_role (model, op->launch) != WPL_ROLE_LAUNCH)
      continue;

    int64_t latency_ns = op->start_ns - model->ops[op->launch].end_ns;
    int64_t gap_ns = op->start_ns - model->ops[op->previous].end_ns;

    if (model->ops[op->previous].end_ns < model->ops[op->launch].start_ns)
      g_array_append_val (latencies, latency_ns);
    else if (latency_ns - gap_ns > 2 * WPL_TOLERANCE_NS)
      g_array_append_val (gaps, gap_ns);
  }
  model->launch_latency_ns = take_median (latencies, USUAL_LAUNCH_LATENCY_NS);
  model->stream_gap_ns = take_median (gaps, USUAL_STREAM_GAP_NS);
}

int64_t
wpl_model_count_ops (WplTrace *trace, int64_t start_ns, int64_t end_ns)
{
  WplFilter filter = {start_ns, end_ns, .kinds = WPL_KINDS_GPU_WORK | WPL_KINDS_CALLS};
  g_autofree WplTally *tallies = wpl_stats_by_site (trace, &filter, NULL);
  WplTally all = {0};

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    wpl_tally_merge (&all, &tallies[site]);
  return all.count;
}

/* Both WplEdge and WplOpBytes start with the id that they are sorted by. */
static int
compare_ids (const void *a, const void *b)
{
  return WPL_COMPARE (*(const WplOpId *) a, *(const WplOpId *) b);
}

/* Returns the new room. Without the memory for them, the model does without the polls. */
static uint32_t
make_room_for_polls (WplModel *model, uint32_t room, GArray *polls)
{
  WplOp *ops = polls->len > 0 ? g_try_renew (WplOp, model->ops, room + polls->len + 1) : NULL;

  if (!ops) {
    g_array_set_size (polls, 0);
    return room;
  }
  model->ops = ops;
  return room + polls->len + 1;
}

static void
build (WplModel *model, uint32_t room, GCancellable *cancellable)
{
  g_autofree uint32_t *chain_of_track =
      g_new (uint32_t, (size_t) wpl_trace_get_n_tracks (model->trace) + 1);
  g_autoptr (GArray) sync_records = g_array_new (FALSE, FALSE, sizeof (WplSyncRecord));
  g_autoptr (GHashTable) polling_calls = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) polls = g_array_new (FALSE, FALSE, sizeof (WplPoll));
  WplModelBuilder builder = {model,        cancellable,   chain_of_track,
                             sync_records, polling_calls, polls};

  model->n_ops = room;
  model->skew_ns = wpl_model_load (&builder);
  wpl_model_find_pollers (&builder);
  room = make_room_for_polls (model, room, polls);
  if (model->skew_ns > 0 || polls->len > 0) {
    model->n_ops = room;
    wpl_model_load (&builder);
  }
  if (g_cancellable_is_cancelled (cancellable))
    return;
  measure_latencies (model);
  wpl_model_link_calls (&builder);
  g_array_sort (model->edges, compare_ids);
  wpl_model_link_hardware (model);
  wpl_model_link_threads (model);
  g_array_sort (model->edges, compare_ids);
}

WplModel *
wpl_model_new (WplTrace *trace, GCancellable *cancellable, GError **error)
{
  return wpl_model_new_for_window (trace, INT64_MIN, INT64_MAX, cancellable, error);
}

WplModel *
wpl_model_new_for_window (WplTrace *trace, int64_t start_ns, int64_t end_ns,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr (WplModel) model = g_atomic_rc_box_new0 (WplModel);
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  int64_t n_ops = wpl_model_count_ops (trace, start_ns, end_ns);

  model->trace = wpl_trace_ref (trace);
  model->chains = g_array_new (FALSE, TRUE, sizeof (WplChain));
  model->edges = g_array_new (FALSE, FALSE, sizeof (WplEdge));
  model->waits = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (WplWait)), 1);
  model->wait_sources = g_array_new (FALSE, FALSE, sizeof (WplOpId));
  model->bytes = g_array_new (FALSE, FALSE, sizeof (WplOpBytes));
  model->roles = g_new (uint8_t, n_sites);
  for (WplId site = 0; site < n_sites; site++)
    model->roles[site] = wpl_role_of_site (trace, site);
  wpl_trace_get_span (trace, &model->start_ns, &model->end_ns);
  model->window_start_ns = start_ns;
  model->window_end_ns = end_ns;
  model->start_ns = CLAMP (start_ns, model->start_ns, model->end_ns);

  /* Sums of a few of its times must not overflow. */
  if (model->start_ns < -WPL_TIME_LIMIT_NS / 16 || model->end_ns > WPL_TIME_LIMIT_NS / 16) {
    g_set_error (
        error, WPL_ERROR, WPL_ERROR_LIMIT,
        _ ("The trace spans many years, so its clocks cannot be trusted for an analysis."));
    return NULL;
  }
  model->ops = n_ops <= WPL_MODEL_MAX_OPS ? g_try_new0 (WplOp, (size_t) n_ops + 1) : NULL;
  if (!model->ops) {
    g_autofree char *count = wpl_format_count (n_ops);

    g_set_error (error, WPL_ERROR, WPL_ERROR_LIMIT,
                 _ ("The trace has %s calls and kernels, too many to analyse in memory. Record a "
                    "part of the run, with --delay and --duration."),
                 count);
    return NULL;
  }
  build (model, (uint32_t) n_ops + 1, cancellable);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL
                                                                   : g_steal_pointer (&model);
}

WplModel *
wpl_model_ref (WplModel *model)
{
  return g_atomic_rc_box_acquire (model);
}

static void
model_clear (gpointer data)
{
  WplModel *model = data;

  g_array_unref (model->bytes);
  g_array_unref (model->wait_sources);
  g_array_unref (model->waits);
  g_array_unref (model->edges);
  g_array_unref (model->chains);
  g_free (model->roles);
  g_free (model->ops);
  wpl_trace_unref (model->trace);
}

void
wpl_model_unref (WplModel *model)
{
  g_atomic_rc_box_release_full (model, model_clear);
}

void
wpl_model_add_edge (WplModel *model, WplOpId target, WplOpId source, WplEdgeKind kind)
{
  const WplOp *op = &model->ops[target];

  /* A kernel may start on the SMs that another has left, before that one has ended. */
  if (source == 0 || source >= target || source == op->previous ||
      (kind != WPL_EDGE_HARDWARE && model->ops[source].end_ns > op->start_ns + WPL_TOLERANCE_NS))
    return;
  g_array_append_vals (model->edges, &(WplEdge){target, source, kind}, 1);
}

static guint
find_by_id (const GArray *array, size_t size, WplOpId id)
{
  guint low = 0;
  guint high = array->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (compare_ids (array->data + middle * size, &id) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint
wpl_model_find_edges (const WplModel *model, WplOpId op)
{
  return find_by_id (model->edges, sizeof (WplEdge), op);
}

int64_t
wpl_model_get_bytes (const WplModel *model, WplOpId op)
{
  guint index = find_by_id (model->bytes, sizeof (WplOpBytes), op);

  if (index == model->bytes->len || g_array_index (model->bytes, WplOpBytes, index).op != op)
    return 0;
  return g_array_index (model->bytes, WplOpBytes, index).bytes;
}

WplOpId
wpl_model_find_op (const WplModel *model, int64_t time_ns)
{
  WplOpId low = 1;
  WplOpId high = model->n_ops;

  while (low < high) {
    WplOpId middle = low + (high - low) / 2;

    if (model->ops[middle].start_ns < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
wpl_model_get_trace_span (const WplModel *model, WplOpId op, int64_t *start_ns, int64_t *end_ns)
{
  int64_t skew_ns = wpl_model_is_work (model, op) ? model->skew_ns : 0;

  *start_ns = model->ops[op].start_ns - skew_ns;
  *end_ns = model->ops[op].end_ns - skew_ns;
}

void
wpl_model_add_caveats (const WplModel *model, WplReport *report)
{
  static const struct {
    WplModelFlags flag;
    const char *kind;
    const char *text;
  } caveats[] = {
      {WPL_MODEL_LACKS_CALLS, "missing-calls",
       N_ ("The trace lacks the calls that launched much of its GPU work, so the gaps before that "
           "work are kept as they were. Record with API calls for better estimates.")},
      {WPL_MODEL_LACKS_SYNC_RECORDS, "inferred-waits",
       N_ ("The trace does not say which stream or event each wait was for, so that is inferred "
           "from the times. A wait that held nothing up is missed.")},
      {WPL_MODEL_LACKS_STREAM_FLAGS, "unknown-stream-flags",
       N_ ("The trace does not say which streams synchronise with the default stream.")},
      {WPL_MODEL_HAS_INFERRED_QUERIES, "inferred-queries",
       N_ ("The trace has waits for streams without their calls. They are taken to be "
           "cudaStreamQuery, on the thread that fed the stream. Nsight Systems keeps those calls "
           "if given --cuda-trace-all-apis=true.")},
      {WPL_MODEL_LACKS_QUERIES, "missing-queries",
       N_ ("The trace has waits without their calls, and does not show which thread made them. "
           "Time spent polling counts as host work, so gains behind it are missed. Nsight Systems "
           "keeps those calls if given --cuda-trace-all-apis=true.")},
      {WPL_MODEL_HAS_GRAPHS, "inferred-graph-edges",
       N_ ("Dependencies inside CUDA graphs are inferred from the times of their nodes.")},
      {WPL_MODEL_HAS_HAND_OFFS, "inferred-hand-offs",
       N_ ("Where one thread takes over from another, that is inferred from the times of their "
           "calls.")},
      {WPL_MODEL_HAS_COMMUNICATION, "fixed-communication",
       N_ ("Communication kernels keep their recorded time, which includes waiting for other "
           "ranks.")},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (caveats); i++)
    if (model->flags & caveats[i].flag)
      wpl_report_add_problem (report, caveats[i].kind, WPL_REPORT_INFO, 1, _ (caveats[i].text));
  if (model->skew_ns > 0) {
    g_autofree char *skew = wpl_format_duration (model->skew_ns);
    g_autofree char *text = g_strdup_printf (_ ("Kernels start before their launch calls, so the "
                                                "GPU's clock is taken to be %s behind the host's."),
                                             skew);

    wpl_report_add_problem (report, "clock-skew", WPL_REPORT_INFO, 1, text);
  }
}
