/* Collectives that run while no other kernel does. */
#include "analysis/rules/rule.h"

void
wpl_rule_exposed_communication (WplRuleContext *context)
{
  const WplModel *model = context->model;
  const WplBreakdown *breakdown = context->breakdown;
  int64_t exposed_ns = breakdown->spent_ns[WPL_SPENT_COMMUNICATION];

  if (exposed_ns < context->min_saved_ns)
    return;

  g_autoptr (WplFinding) finding = wpl_finding_new ("exposed-communication", model, wpl_edit_scale);

  WPL_FOR_EACH_OP (op, context, context->steady)
    if (wpl_model_get_role (model, op) == WPL_ROLE_COMMUNICATION)
      wpl_finding_blame (finding, model, op, wpl_model_get_duration (model, op));

  int64_t total_ns = finding->cost_ns / breakdown->n_gpus;
  int64_t free_compute_ns = breakdown->spent_ns[WPL_SPENT_COMPUTE] - MAX (total_ns - exposed_ns, 0);

  exposed_ns = MIN (exposed_ns, total_ns);
  finding->max_saved_ns = MIN (exposed_ns, free_compute_ns);
  if (finding->max_saved_ns < context->min_saved_ns)
    return;

  finding->change->parameter = 1 - (double) finding->max_saved_ns / (double) exposed_ns;
  finding->title = g_strdup (_ ("Hide communication behind compute"));
  finding->evidence =
      g_strdup_printf (_ ("Communication took %s, most of it in %s, and no other kernel ran for %s "
                          "of that. It includes waiting for slower ranks."),
                       wpl_rule_time (context, total_ns), wpl_rule_name_culprit (context, finding),
                       wpl_rule_time (context, exposed_ns));
  finding->advice =
      g_strdup (context->is_pytorch
                    ? _ ("Start collectives early, with async_op=True, smaller DDP buckets or FSDP "
                         "prefetching, and use no_sync() while gradients accumulate. Check that no "
                         "rank is slower than the rest.")
                    : _ ("Put the collectives in a stream of their own, and start each as soon as "
                         "its data is ready. Check that no rank is slower than the rest."));
  finding->assumption =
      g_strdup (_ ("Communication can run beside the other kernels without slowing them."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
