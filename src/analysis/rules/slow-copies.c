/* Large copies of pinned memory that run far below the rate of the link. */
#include "analysis/rules/rule.h"

#define MIN_BYTES (1 << 20)

/* Many cards have half the lanes, or sit in a slot of the generation before. */
#define SLOW_SHARE 0.2

void
wpl_rule_slow_copies (WplRuleContext *context)
{
  const WplModel *model = context->model;
  g_autoptr (WplFinding) finding = wpl_finding_new ("slow-copies", model, wpl_edit_scale);
  double usual_rate = wpl_rule_find_usual_link_rate (context);
  double bytes = 0;

  for (guint i = 0; i < model->bytes->len; i++) {
    const WplOpBytes *copy = &g_array_index (model->bytes, WplOpBytes, i);
    const WplSite *site = wpl_model_get_site (model, copy->op);
    int64_t duration_ns = wpl_model_get_duration (model, copy->op);

    if (copy->bytes >= MIN_BYTES && wpl_op_set_has (context->in_extent, copy->op) &&
        (wpl_site_copies_to_device (site) || wpl_site_copies_to_host (site)) &&
        (site->source_memory == WPL_MEMORY_PINNED || site->target_memory == WPL_MEMORY_PINNED) &&
        (double) copy->bytes < SLOW_SHARE * usual_rate * (double) duration_ns) {
      wpl_finding_blame (finding, model, copy->op, duration_ns);
      bytes += (double) copy->bytes;
    }
  }
  if (finding->cost_ns < context->min_saved_ns)
    return;

  double rate = bytes / (double) finding->cost_ns;

  finding->change->parameter = rate / (usual_rate / 2);
  finding->title = g_strdup (_ ("Find out why pinned copies are slow"));
  finding->evidence = g_strdup_printf (
      _ ("%s of pinned memory moved at %s, where this generation of GPU usually reaches %s."),
      wpl_rule_bytes (context, (int64_t) MIN (bytes, 0x1p62)), wpl_rule_rate (context, rate),
      wpl_rule_rate (context, usual_rate));
  finding->advice = g_strdup (
      _ ("Copy whole blocks, not narrow rows with cudaMemcpy2D. Check the link's width and "
         "generation with nvidia-smi -q, whether other GPUs share it, and that the process runs "
         "on the GPU's NUMA node (nvidia-smi topo -m)."));
  finding->assumption =
      g_strdup_printf (_ ("These copies can reach %s, which is half the usual rate."),
                       wpl_rule_rate (context, usual_rate / 2));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
