/* Long stretches of host work on a thread that feeds the GPU, by the range that they lie in. */
#include "analysis/model/causes.h"
#include "analysis/rules/rule.h"
#include "analysis/site-groups.h"

#define MAX_RANGES 2

typedef struct {
  WplOpId call; /* the one that follows it */
  WplId range;
  int64_t duration_ns;
} Gap;

static void
remove_host_work (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  edit->delay_ns = 0;
}

static GArray *
list_gaps (const WplRuleContext *context)
{
  const WplModel *model = context->model;
  GArray *gaps = g_array_new (FALSE, FALSE, sizeof (Gap));

  WPL_FOR_EACH_OP (op, context, context->steady) {
    const WplOp *call = &model->ops[op];

    if (wpl_model_is_work (model, op) || wpl_model_get_chain (model, op)->is_bystander ||
        (call->previous &&
         call->start_ns - model->ops[call->previous].end_ns < context->host_work_ns))
      continue;

    WplCause cause = wpl_causes_find_binding (model, op);
    int64_t duration_ns =
        cause.source ? wpl_extent_get_overlap (context->extent, cause.time_ns, call->start_ns) : 0;

    if (duration_ns >= context->host_work_ns)
      g_array_append_vals (
          gaps,
          &(Gap){op,
                 wpl_range_index_find_main (context->ranges, op, call->start_ns - duration_ns,
                                            call->start_ns),
                 duration_ns},
          1);
  }
  return gaps;
}

static void
offer_range (WplRuleContext *context, const GArray *gaps, const WplSiteGroup *group)
{
  const WplModel *model = context->model;
  WplId range = group->site;
  g_autofree uint8_t *sites = wpl_site_group_list_sites (model->trace, range);
  WplFinding *finding = wpl_finding_new ("host-bound", model, remove_host_work);

  for (const Gap *gap = (const Gap *) gaps->data; gap < (const Gap *) gaps->data + gaps->len; gap++)
    if (sites[gap->range])
      wpl_finding_blame (finding, model, gap->call, gap->duration_ns);

  finding->max_saved_ns = context->idle_ns;
  finding->evidence = g_strdup_printf (
      g_dngettext (
          GETTEXT_PACKAGE,
          "The thread that feeds the GPU made no CUDA call for %2$s, in %1$s stretch, before %3$s.",
          "The thread that feeds the GPU made no CUDA call for %2$s, in %1$s stretches, mostly "
          "before %3$s.",
          (gulong) finding->count),
      wpl_rule_count (context, finding->count), wpl_rule_time (context, finding->cost_ns),
      wpl_rule_name_culprit (context, finding));
  if (range) {
    finding->title =
        g_strdup_printf (_ ("Take the host work in “%s” off the GPU's path"), group->label);
    for (WplId site = 1; site <= wpl_trace_get_n_sites (model->trace); site++)
      finding->site_cost_ns[site] = sites[site];
  } else {
    finding->title = g_strdup (_ ("Take host work off the GPU's path"));
  }
  finding->advice = g_strconcat (
      context->is_pytorch
          ? _ ("If it loads or prepares data, give the DataLoader more num_workers, or move that "
               "work to the GPU. Move logging and checkpoints to another thread.")
          : _ ("Do it on another thread while the GPU works on the previous piece, move it to the "
               "GPU, or make it faster."),
      range ? NULL : " ", _ ("Put NVTX ranges around the host code to see which part it is."),
      NULL);
  finding->assumption = g_strdup (
      _ ("That work takes no time on this thread any more, so this is the most that it can save."));
  wpl_rule_offer (context, finding);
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
    if (g_array_index (groups, WplSiteGroup, i).total >= context->min_saved_ns)
      offer_range (context, gaps, &g_array_index (groups, WplSiteGroup, i));
  if (range_ns[0] >= context->min_saved_ns)
    offer_range (context, gaps, &(WplSiteGroup){0});
}
