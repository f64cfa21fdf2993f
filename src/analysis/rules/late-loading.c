/* Code that is compiled or loaded again and again while the steps run. */
#include "analysis/rules/rule.h"

/* Loading must go on through this share of the steps; less is warm-up that came late. */
#define MIN_SHARE_OF_STEPS 0.2
#define MIN_STEPS 3

void
wpl_rule_late_loading (WplRuleContext *context)
{
  const WplModel *model = context->model;
  const WplSteps *steps = context->steps;
  g_autoptr (WplFinding) finding = wpl_finding_new ("late-loading", model, wpl_edit_remove);
  guint n_steps = 0;
  guint next_step = 0;

  WPL_FOR_EACH_OP (op, context, context->steady) {
    if (wpl_model_get_role (model, op) != WPL_ROLE_MODULE_LOAD)
      continue;

    guint seen = next_step;

    while (next_step < steps->steps->len &&
           wpl_steps_get (steps, next_step)->start_ns <= model->ops[op].start_ns)
      next_step++;
    n_steps += next_step > seen;
    wpl_finding_blame (finding, model, op, wpl_model_get_duration (model, op));
  }
  if (n_steps < MAX (MIN_STEPS, MIN_SHARE_OF_STEPS * steps->steps->len))
    return;

  finding->title = g_strdup (_ ("Load kernels once, before the loop"));
  finding->evidence = g_strdup_printf (
      _ ("GPU code was loaded in %s of %s steps, which took %s, most of it in %s."),
      wpl_rule_count (context, n_steps), wpl_rule_count (context, steps->steps->len),
      wpl_rule_time (context, finding->cost_ns), wpl_rule_name_culprit (context, finding));
  finding->advice = g_strdup (
      context->is_pytorch
          ? _ ("New shapes or constants make torch.compile and Triton build new kernels. Pad to a "
               "few fixed sizes, or pass dynamic=True; TORCH_LOGS=recompiles names the cause.")
          : _ ("Keep the module and its function handles from one iteration to the next."));
  finding->assumption = g_strdup (
      _ ("These calls go. Compiling on the host before them is not counted, and may cost more."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
