/* Runs of launches that the host cannot issue as fast as the GPU completes them. */
#include "analysis/rules/rule.h"

/* A shorter run is not worth a graph. */
#define MIN_LAUNCHES_PER_RUN 8

#define GRAPH_NODE_GAP_NS 1000

typedef struct {
  WplOpId first; /* it stays, and stands for the graph's launch */
  WplOpId last;
  uint32_t n_launches;
} Run;

static void
put_in_graph (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  if (wpl_model_is_work (model, op)) {
    edit->delay_ns = MIN (edit->delay_ns, GRAPH_NODE_GAP_NS);
  } else {
    wpl_edit_remove (change, model, op, edit);
    edit->delay_ns = 0;
  }
}

static gboolean
could_be_captured (const WplRuleContext *context, WplOpId call)
{
  const WplModel *model = context->model;
  WplRole role = wpl_model_get_role (model, call);

  /* A launch that waits has found the queue full, which says that the host keeps up. */
  if (model->ops[call].wait || wpl_model_get_duration (model, call) >= context->host_work_ns)
    return FALSE;
  return role == WPL_ROLE_LAUNCH || role == WPL_ROLE_ASYNC_COPY_CALL ||
         role == WPL_ROLE_MEMSET_CALL || role == WPL_ROLE_STREAM_WAIT ||
         role == WPL_ROLE_OTHER_CALL;
}

/* Returns the host time that the run took. */
static int64_t
end_run (const WplModel *model, Run *run, WplOpSet *calls)
{
  int64_t host_ns = 0;

  if (run->n_launches >= MIN_LAUNCHES_PER_RUN) {
    for (WplOpId call = run->last; call != run->first; call = model->ops[call].previous)
      wpl_op_set_add (calls, call);
    host_ns = model->ops[run->last].end_ns - model->ops[run->first].end_ns;
  }
  *run = (Run){0};
  return host_ns;
}

static int64_t
find_runs (const WplRuleContext *context, WplOpSet *calls)
{
  const WplModel *model = context->model;
  g_autofree Run *runs = g_new0 (Run, model->chains->len);
  int64_t host_ns = 0;

  WPL_FOR_EACH_OP (op, context, context->steady) {
    Run *run = &runs[model->ops[op].chain];

    if (wpl_model_is_work (model, op))
      continue;
    if (run->last != model->ops[op].previous ||
        model->ops[op].start_ns - model->ops[run->last].end_ns >= context->host_work_ns ||
        !could_be_captured (context, op))
      host_ns += end_run (model, run, calls);
    if (could_be_captured (context, op))
      *run = (Run){run->first ? run->first : op, op,
                   run->n_launches + wpl_role_submits (wpl_model_get_role (model, op))};
  }
  for (guint i = 0; i < model->chains->len; i++)
    host_ns += end_run (model, &runs[i], calls);
  return host_ns;
}

static const char *
get_advice (const WplRuleContext *context)
{
  if (!context->is_pytorch)
    return _ ("Capture the sequence once in a CUDA graph and replay it with cudaGraphLaunch, or "
              "fuse the small kernels into one.");
  if (context->model->flags & WPL_MODEL_HAS_GRAPHS)
    return _ ("These are outside the graphs that it already uses. Give the optimiser fused=True, "
              "or capture the whole step with torch.cuda.graph and capturable=True.");
  return _ ("Replay the step as a CUDA graph, with torch.compile(mode=\"reduce-overhead\") or "
            "torch.cuda.graph. A larger batch and fused optimisers help too.");
}

/* A few long kernels among many short ones can make the mean say the opposite of the finding. */
static char *
describe_evidence (WplRuleContext *context, const WplFinding *finding, int64_t launch_ns)
{
  const WplModel *model = context->model;
  int64_t work_ns = 0;
  int64_t n_short = 0;

  WPL_FOR_EACH_OP (op, context, finding->change->ops) {
    if (wpl_model_is_work (model, op)) {
      work_ns += wpl_model_get_duration (model, op);
      n_short += wpl_model_get_duration (model, op) < launch_ns;
    }
  }
  if (work_ns / finding->count >= launch_ns)
    return g_strdup_printf (
        _ ("%s launches took the host %s each. The work of %s of them was over sooner than that, "
           "so the GPU kept waiting for the next."),
        wpl_rule_count (context, finding->count), wpl_rule_time (context, launch_ns),
        wpl_rule_count (context, n_short));
  return g_strdup_printf (
      _ ("%s launches took the host %s each, for work that ran for %s on average, so the GPU kept "
         "waiting for the next."),
      wpl_rule_count (context, finding->count), wpl_rule_time (context, launch_ns),
      wpl_rule_time (context, work_ns / finding->count));
}

void
wpl_rule_launch_bound (WplRuleContext *context)
{
  if (context->idle_ns < context->min_saved_ns)
    return;

  const WplModel *model = context->model;
  g_autoptr (WplFinding) finding = wpl_finding_new ("launch-bound", model, put_in_graph);
  int64_t host_ns = find_runs (context, finding->change->ops);

  WPL_FOR_EACH_OP (op, context, context->steady) {
    const WplOp *work = &model->ops[op];

    if (wpl_model_is_work (model, op) && work->launch &&
        wpl_op_set_has (finding->change->ops, work->launch)) {
      int64_t gap_ns = work->previous ? work->start_ns - model->ops[work->previous].end_ns : 0;

      wpl_finding_blame (finding, model, op, CLAMP (gap_ns, 0, context->host_work_ns));
    }
  }
  if (finding->count == 0 || finding->cost_ns < context->min_saved_ns)
    return;

  finding->max_saved_ns = context->idle_ns;
  finding->title = g_strdup (_ ("Launch fewer, larger pieces of work"));
  finding->evidence = describe_evidence (context, finding, host_ns / finding->count);
  finding->advice = g_strdup (get_advice (context));
  finding->assumption =
      g_strdup (_ ("Each run of launches becomes one graph launch. The recorded launches include "
                   "the profiler's own cost, so the gain without it is somewhat less."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
