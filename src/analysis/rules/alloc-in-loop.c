/* Memory that is allocated and released again and again. Each release also waits for the GPU. */
#include "analysis/rules/rule.h"

#define MIN_REPEATS 3

void
wpl_rule_alloc_in_loop (WplRuleContext *context)
{
  const WplModel *model = context->model;
  g_autoptr (WplFinding) finding = wpl_finding_new ("alloc-in-loop", model, wpl_edit_remove);
  int64_t n_repeats = 0;
  gboolean released = FALSE;

  WPL_FOR_EACH_OP (op, context, context->steady) {
    WplRole role = wpl_model_get_role (model, op);

    if (role != WPL_ROLE_ALLOCATE && role != WPL_ROLE_FREE)
      continue;

    const WplWait *wait = wpl_model_get_wait (model, op);

    wpl_finding_blame (finding, model, op,
                       wait ? wait->own_ns : wpl_model_get_duration (model, op));
    n_repeats += role == WPL_ROLE_ALLOCATE && released;
    released = role == WPL_ROLE_FREE;
  }
  /* Memory that only grows, as a caching allocator's does, is allocated once. */
  if (n_repeats < MIN_REPEATS)
    return;

  finding->title = g_strdup (_("Allocate once, outside the loop"));
  finding->evidence = g_strdup_printf (
      _("%s calls allocated and released memory between kernels, and took %s, most of it in %s. Each release also waits until the GPU is idle."),
         wpl_rule_count (context, finding->count), wpl_rule_time (context, finding->cost_ns),
         wpl_rule_name_culprit (context, finding));
  finding->advice = g_strdup (
      context->is_pytorch
      ? _("Remove torch.cuda.empty_cache() from the loop. If the allocator is short of memory, keep tensor shapes fixed or set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.")
      : _("Keep the buffers from one iteration to the next, or use cudaMallocAsync and cudaFreeAsync, which reuse memory and do not wait."));
  finding->assumption = g_strdup (_("All of these calls go, and with them their waits."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
