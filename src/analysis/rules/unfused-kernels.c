/* Chains of PyTorch's element-wise kernels, each of which makes its own trip through memory. */
#include <string.h>

#include "analysis/rules/rule.h"

#define MIN_FUSED 16

static void
fuse (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  edit->duration_ns = 0;
  edit->delay_ns = 0;
}

static gboolean
is_element_wise (const char *name)
{
  return strstr (name, "native") &&
         (strstr (name, "elementwise_kernel") ||
          (strstr (name, "multi_tensor_apply_kernel") && !strstr (name, "Fused")));
}

void
wpl_rule_unfused_kernels (WplRuleContext *context)
{
  if (!context->is_pytorch)
    return;

  const WplModel *model = context->model;
  const WplTrace *trace = model->trace;
  g_autofree uint8_t *sites = g_malloc0 ((size_t) wpl_trace_get_n_sites (trace) + 1);
  g_autofree WplOpId *longest = g_new0 (WplOpId, model->chains->len);
  g_autoptr (WplFinding) finding = wpl_finding_new ("unfused-kernels", model, fuse);

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    sites[site] =
        model->roles[site] == WPL_ROLE_KERNEL &&
        is_element_wise (wpl_trace_get_string (trace, wpl_trace_get_site (trace, site)->name));

  /* The longest kernel of each chain stays, and stands for the fused one. */
  WPL_FOR_EACH_OP (op, context, context->steady) {
    WplOpId *kept = &longest[model->ops[op].chain];
    WplOpId other = *kept;

    *kept = sites[model->ops[op].site] ? op : 0;
    if (!*kept || !other)
      continue;
    if (wpl_model_get_duration (model, other) > wpl_model_get_duration (model, op)) {
      *kept = other;
      other = op;
    }
    wpl_finding_blame (finding, model, other, wpl_model_get_duration (model, other));
  }
  if (finding->count < MIN_FUSED || finding->cost_ns < context->min_saved_ns)
    return;

  finding->title = g_strdup (_ ("Fuse the element-wise operations"));
  finding->evidence = g_strdup_printf (
      _ ("%s element-wise kernels ran next to a longer one and took %s, each with its own trip "
         "through memory. The largest part is %s."),
      wpl_rule_count (context, finding->count), wpl_rule_time (context, finding->cost_ns),
      wpl_rule_name_culprit (context, finding));
  finding->advice = g_strdup (_ ("Compile the model and its loss with torch.compile, and give the "
                                 "optimiser fused=True."));
  finding->assumption =
      g_strdup (_ ("Each chain of element-wise kernels becomes one, as long as its longest."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
