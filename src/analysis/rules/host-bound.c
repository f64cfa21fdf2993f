/* Long stretches of host work on a thread that feeds the GPU, by the range that they lie in. */
#include "analysis/model/causes.h"
#include "analysis/rules/rule.h"
#include "analysis/site-groups.h"
#include "query/exchanges.h"

#define MAX_RANGES 2
#define MAX_CALLS_BEFORE_UPLOAD 8

typedef enum {
  GAP_PLAIN,
  GAP_BEFORE_UPLOAD,
  GAP_LIBRARY_START,
} GapKind;

typedef struct {
  WplOpId call; /* the one that follows it */
  WplId range;
  int64_t duration_ns;
  GapKind kind;
} Gap;

static void
remove_host_work (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  edit->delay_ns = 0;
}

/* The calls that upload, and those just before them that submit nothing, such as allocations. */
static WplOpSet *
find_uploading_calls (const WplModel *model)
{
  WplOpSet *calls = wpl_op_set_new (model);

  for (guint i = 0; i < model->bytes->len; i++) {
    WplOpId copy = g_array_index (model->bytes, WplOpBytes, i).op;
    WplOpId call =
        wpl_site_copies_to_device (wpl_model_get_site (model, copy)) ? model->ops[copy].launch : 0;

    for (int n = 0; call && n < MAX_CALLS_BEFORE_UPLOAD; n++) {
      wpl_op_set_add (calls, call);
      call = model->ops[call].previous;
      if (wpl_role_submits (wpl_model_get_role (model, call)))
        break;
    }
  }
  return calls;
}

/* A library such as cuBLAS starts by asking for the driver's version. These are the calls from that
 * one to the thread's next launch or copy. Where steps repeat, warm-up accounts for them. */
static WplOpSet *
find_library_starts (const WplRuleContext *context)
{
  const WplModel *model = context->model;
  WplOpSet *calls = wpl_op_set_new (model);
  g_autofree uint8_t *starts = g_malloc0 ((size_t) wpl_trace_get_n_sites (model->trace) + 1);

  if (context->steps->steps->len > 0)
    return calls;
  for (WplId site = 1; site <= wpl_trace_get_n_sites (model->trace); site++)
    starts[site] = g_str_equal (wpl_trace_get_site_name (model->trace, site), "cuDriverGetVersion");
  WPL_FOR_EACH_OP (op, context, context->steady) {
    if (!wpl_model_is_work (model, op) && !wpl_role_submits (wpl_model_get_role (model, op)) &&
        (starts[model->ops[op].site] || wpl_op_set_has (calls, model->ops[op].previous)))
      wpl_op_set_add (calls, op);
  }
  return calls;
}

/* To say that the work is in the step says nothing. */
static uint8_t *
list_step_sites (const WplRuleContext *context)
{
  const WplTrace *trace = context->model->trace;
  uint8_t *sites = wpl_site_group_list_sites (trace, context->steps->marker);

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    sites[site] |= g_str_has_prefix (wpl_trace_get_site_name (trace, site), "ProfilerStep");
  return sites;
}

static int64_t
get_gap (const WplRuleContext *context, WplOpId call)
{
  WplCause cause = wpl_causes_find_binding (context->model, call);

  return cause.source ? wpl_extent_get_overlap (context->extent, cause.time_ns,
                                                context->model->ops[call].start_ns)
                      : 0;
}

static GArray *
list_gaps (const WplRuleContext *context)
{
  const WplModel *model = context->model;
  GArray *gaps = g_array_new (FALSE, FALSE, sizeof (Gap));
  g_autofree WplOpSet *uploads = find_uploading_calls (model);
  g_autofree WplOpSet *library_starts = find_library_starts (context);
  g_autofree uint8_t *step_sites = list_step_sites (context);

  WPL_FOR_EACH_OP (op, context, context->steady) {
    const WplOp *call = &model->ops[op];

    if (wpl_model_is_work (model, op) || wpl_model_get_chain (model, op)->is_bystander ||
        (call->previous &&
         call->start_ns - model->ops[call->previous].end_ns < context->host_work_ns))
      continue;

    int64_t duration_ns = get_gap (context, op);

    if (duration_ns < context->host_work_ns)
      continue;

    WplId range = wpl_range_index_find_main (context->ranges, op, call->start_ns - duration_ns,
                                             call->start_ns);
    Gap gap = {op, step_sites[range] ? 0 : range, duration_ns,
               wpl_op_set_has (library_starts, op) ? GAP_LIBRARY_START
               : wpl_op_set_has (uploads, op)      ? GAP_BEFORE_UPLOAD
                                                   : GAP_PLAIN};

    g_array_append_val (gaps, gap);
  }
  return gaps;
}

static const char *
get_advice (gboolean is_pytorch, gboolean before_uploads)
{
  if (!is_pytorch)
    return _ ("Do it on another thread while the GPU works on the previous piece, move it to the "
              "GPU, or make it faster.");
  return before_uploads
             ? _ ("It looks like data loading. Give the DataLoader more num_workers, and prepare "
                  "the data beforehand or on the GPU.")
             : _ ("Move logging, evaluation and checkpoints to another thread or do them less "
                  "often, and replace Python loops with batched operations or torch.compile.");
}

/* Every gap comes before cudaLaunchKernel, so the kernel's name says more of where the code is. */
static const char *
name_what_follows (WplRuleContext *context, const WplFinding *finding)
{
  const WplModel *model = context->model;
  g_autofree int64_t *site_ns = g_memdup2 (
      finding->site_cost_ns, (wpl_trace_get_n_sites (model->trace) + 1) * sizeof (int64_t));

  for (WplOpId op = 1; op < model->n_ops; op++) {
    WplOpId call = wpl_model_is_work (model, op) ? model->ops[op].launch : 0;

    if (call && wpl_op_set_has (finding->change->ops, call) &&
        wpl_model_get_role (model, call) == WPL_ROLE_LAUNCH) {
      int64_t gap_ns = get_gap (context, call);

      site_ns[model->ops[call].site] -= gap_ns;
      site_ns[model->ops[op].site] += gap_ns;
    }
  }
  return wpl_rule_name_largest (context, site_ns);
}

static void
advise_on_range (WplRuleContext *context, WplFinding *finding, const WplSiteGroup *range,
                 gboolean before_uploads)
{
  if (wpl_exchange_get_key (context->model->trace, range->site, NULL)) {
    finding->title = g_strdup_printf (_ ("Give the GPU work to do during %s"), range->label);
    finding->advice = g_strdup (
        _ ("Launch the kernels that do not need its result first, or use the call's non-blocking "
           "form. Its time includes waiting for other ranks, which “warpline ranks” shows."));
  } else {
    finding->title =
        g_strdup_printf (_ ("Take the host work in “%s” off the GPU's path"), range->label);
    finding->advice = g_strdup (get_advice (context->is_pytorch, before_uploads));
  }
}

static void
advise_on_kind (const WplRuleContext *context, WplFinding *finding, GapKind kind)
{
  if (kind == GAP_LIBRARY_START) {
    finding->is_paid_once = TRUE;
    finding->title = g_strdup (_ ("Start CUDA libraries before the GPU needs them"));
    finding->advice = g_strdup (
        _ ("It looks like a library such as cuBLAS starting up, which is paid once. Create its "
           "handle on another thread as the program starts, or leave it out of what you time."));
  } else if (kind == GAP_BEFORE_UPLOAD) {
    finding->title = g_strdup (_ ("Have the next input ready before the GPU needs it"));
    finding->advice = g_strdup (get_advice (context->is_pytorch, TRUE));
  } else {
    finding->title = g_strdup (_ ("Take host work off the GPU's path"));
    finding->advice =
        g_strjoin (" ", get_advice (context->is_pytorch, FALSE),
                   _ ("Put NVTX ranges around the host code to see which part it is."), NULL);
  }
}

/* `range` is NULL for gaps outside any, of which each kind is a finding of its own. */
static void
offer (WplRuleContext *context, const GArray *gaps, const WplSiteGroup *range, GapKind kind)
{
  const WplModel *model = context->model;
  g_autofree uint8_t *sites = wpl_site_group_list_sites (model->trace, range ? range->site : 0);
  g_autoptr (WplFinding) finding = wpl_finding_new ("host-bound", model, remove_host_work);
  int64_t before_uploads_ns = 0;

  for (const Gap *gap = (const Gap *) gaps->data; gap < (const Gap *) gaps->data + gaps->len;
       gap++) {
    if (sites[gap->range] && (range || gap->kind == kind)) {
      wpl_finding_blame (finding, model, gap->call, gap->duration_ns);
      before_uploads_ns += gap->kind == GAP_BEFORE_UPLOAD ? gap->duration_ns : 0;
    }
  }
  if (finding->cost_ns < context->min_saved_ns)
    return;

  finding->max_saved_ns = context->idle_ns;
  finding->evidence = g_strdup_printf (
      g_dngettext (
          GETTEXT_PACKAGE,
          "The thread that feeds the GPU made no CUDA call for %2$s, in %1$s stretch, before %3$s.",
          "The thread that feeds the GPU made no CUDA call for %2$s, in %1$s stretches, mostly "
          "before %3$s.",
          (gulong) finding->count),
      wpl_rule_count (context, finding->count), wpl_rule_time (context, finding->cost_ns),
      name_what_follows (context, finding));
  if (range) {
    advise_on_range (context, finding, range, before_uploads_ns > finding->cost_ns / 2);
    for (WplId site = 1; site <= wpl_trace_get_n_sites (model->trace); site++)
      finding->site_cost_ns[site] = sites[site];
  } else {
    advise_on_kind (context, finding, kind);
  }
  finding->assumption = g_strdup (
      _ ("That work takes no time on this thread any more, so this is the most that it can save."));

  /* Not by wpl_rule_offer(): the range of the call after a gap says nothing of the gap. */
  g_ptr_array_add (context->offered, g_steal_pointer (&finding));
}

void
wpl_rule_host_bound (WplRuleContext *context)
{
  g_autoptr (GArray) gaps = list_gaps (context);
  g_autofree int64_t *range_ns =
      g_new0 (int64_t, (size_t) wpl_trace_get_n_sites (context->model->trace) + 1);

  for (guint i = 0; i < gaps->len; i++)
    range_ns[g_array_index (gaps, Gap, i).range] += g_array_index (gaps, Gap, i).duration_ns;

  g_autoptr (GArray) groups = wpl_site_groups_add_up (context->model->trace, range_ns);

  for (guint i = 0; i < MIN (groups->len, MAX_RANGES); i++)
    offer (context, gaps, &g_array_index (groups, WplSiteGroup, i), GAP_PLAIN);
  offer (context, gaps, NULL, GAP_BEFORE_UPLOAD);
  offer (context, gaps, NULL, GAP_PLAIN);
  offer (context, gaps, NULL, GAP_LIBRARY_START);
}
