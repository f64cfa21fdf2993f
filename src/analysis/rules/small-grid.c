/* Kernels with too few blocks to reach most of the GPU's SMs. */
#include "analysis/rules/rule.h"

/* By kernel name: one bit for each stream that it ran in, as far as 64 bits tell them apart. */
typedef uint64_t StreamBits;

static const WplDevice *
get_device (const WplModel *model, WplOpId kernel)
{
  return wpl_trace_get_device (model->trace, wpl_model_get_chain (model, kernel)->device);
}

/* A kernel that is launched in several streams is meant to share the GPU with itself. */
static double
judge (const WplRuleContext *context, WplOpId kernel, gpointer streams)
{
  const WplSite *site = wpl_model_get_site (context->model, kernel);
  double blocks = wpl_site_count_blocks (site) *
                  __builtin_popcountll (((const StreamBits *) streams)[site->name]);
  double n_sms = get_device (context->model, kernel)->sm_count;

  return blocks > 0 && 2 * blocks <= n_sms ? blocks / n_sms : 1;
}

static void
describe (WplRuleContext *context, WplFinding *finding, const char *name)
{
  const WplModel *model = context->model;
  gulong blocks = (gulong) wpl_site_count_blocks (wpl_model_get_site (model, finding->example));

  finding->title = g_strdup_printf (_ ("Give %s more blocks"), name);
  finding->evidence =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE,
                                    "It ran for %s with as little as %lu block on a GPU with %u "
                                    "SMs, so most of them had nothing to do.",
                                    "It ran for %s with as few as %lu blocks on a GPU with %u SMs, "
                                    "so most of them had nothing to do.",
                                    blocks),
                       wpl_rule_time (context, finding->cost_ns), blocks,
                       get_device (model, finding->example)->sm_count);
  finding->advice =
      g_strdup (context->is_pytorch
                    ? _ ("Give the operation more to do at once: a larger batch, or one batched "
                         "call in place of a loop over small tensors.")
                    : _ ("Launch at least as many blocks as there are SMs, with less work in each, "
                         "or run independent launches side by side in several streams."));
  finding->assumption = g_strdup (_ ("Its work can be spread evenly over all SMs."));
}

void
wpl_rule_small_grid (WplRuleContext *context)
{
  const WplModel *model = context->model;
  g_autofree StreamBits *streams =
      g_new0 (StreamBits, (size_t) wpl_trace_get_n_strings (model->trace) + 1);
  WplId device = wpl_model_get_chain (model, model->first_work)->device;

  WPL_FOR_EACH_OP (op, context, context->in_extent) {
    if (wpl_model_get_role (model, op) != WPL_ROLE_KERNEL)
      continue;
    /* Streams of other GPUs do not share this one. */
    streams[wpl_model_get_site (model, op)->name] |=
        wpl_model_get_chain (model, op)->device == device
            ? UINT64_C (1) << model->ops[op].chain % 64
            : 0;
  }
  for (WplId name = 0; name <= wpl_trace_get_n_strings (model->trace); name++)
    streams[name] = streams[name] ? streams[name] : 1;
  wpl_rule_judge_kernels (context, &(WplKernelRule){"small-grid", judge, describe, streams});
}
