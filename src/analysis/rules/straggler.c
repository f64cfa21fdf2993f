/* A rank that the others keep waiting for. The model has no dependencies between ranks, so the
 * saving comes from the exchanges instead of a replay.
 */
#include "analysis/ranks/ranks.h"
#include "analysis/rules/rule.h"
#include "analysis/site-groups.h"

static const char *
get_advice (const WplRuleContext *context, const WplRankCause *cause)
{
  if (cause->on_gpu)
    return _ ("Give the ranks equal work: compare their batch sizes, sequence lengths or "
              "subdomains. If those are equal, check whether its GPU is throttled or shared.");
  if (!cause->site)
    return _ ("Put NVTX ranges around the host code to see which part it is, and check that the "
              "rank has CPU cores of its own.");
  return context->is_pytorch
             ? _ ("Spread that work evenly or move it to another thread. Usual causes are logging "
                  "and checkpoints on one rank, a slow share of the data, and shared CPU cores.")
             : _ ("Spread that work evenly over the ranks or move it to another thread, and check "
                  "that the rank has CPU cores of its own.");
}

/* The straggler's operation nearest to the end of the longest wait for it. */
static WplOpId
find_example (const WplModel *model, const WplRank *straggler)
{
  WplOpId next = wpl_model_find_op (model, straggler->worst_end_ns);

  for (WplOpId op = MIN (next, model->n_ops - 1); op > 0; op--)
    if (wpl_model_get_chain (model, op)->process == straggler->process)
      return op;
  return model->first_work;
}

void
wpl_rule_straggler (WplRuleContext *context)
{
  const WplModel *model = context->model;

  if (!wpl_trace_has_ranks (model->trace) || context->extent->len == 0)
    return;

  const WplStretch *stretches = (const WplStretch *) context->extent->data;
  int64_t start_ns = MAX (stretches->start.time_ns, context->steady_start_ns);
  int64_t end_ns = stretches[context->extent->len - 1].end.time_ns;
  g_autoptr (WplRanks) ranks = wpl_ranks_new (model->trace, start_ns, end_ns, context->cancellable);

  if (!ranks || !ranks->straggler || ranks->saved_ns < context->min_saved_ns)
    return;

  const WplRank *straggler = ranks->straggler;
  WplFinding *finding = wpl_finding_new ("straggler", model, wpl_edit_scale);
  g_autofree uint8_t *sites = wpl_site_group_list_sites (model->trace, ranks->cause.site);

  finding->change->parameter = 1;
  finding->saved_ns =
      MIN (ranks->saved_ns, wpl_extent_get_overlap (context->extent, start_ns, end_ns));
  finding->step_saved_ns = (int64_t) ((double) context->mean_step_ns * (double) ranks->saved_ns /
                                      (double) ranks->span_ns);
  finding->count = straggler->n_last;
  finding->cost_ns = straggler->late_ns;
  finding->example = find_example (model, straggler);
  for (WplId site = 1; site <= wpl_trace_get_n_sites (model->trace); site++)
    finding->site_cost_ns[site] = sites[site];
  finding->title = g_strdup_printf (_ ("Stop %s from holding up the others"),
                                    wpl_rule_keep (context, wpl_ranks_dup_name (ranks, straggler)));
  finding->evidence = wpl_ranks_describe (ranks);
  finding->advice = g_strdup (get_advice (context, &ranks->cause));
  finding->assumption =
      g_strdup (_ ("It reaches each exchange as early as the latest of the other ranks."));
  g_ptr_array_add (context->offered, finding);
}
