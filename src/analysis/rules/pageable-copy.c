/* Large copies through pageable memory, which the driver stages in pieces while the thread waits.
 */
#include "analysis/model/causes.h"
#include "analysis/rules/rule.h"

#define COPY_LATENCY_NS 2000

/* cudaMallocHost pins no faster than this. */
#define PINNING_BYTES_PER_NS 5

/* The parameter is the pinned rate. */
static void
pin (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  if (wpl_model_is_work (model, op)) {
    int64_t pinned_ns =
        COPY_LATENCY_NS + (int64_t) ((double) wpl_model_get_bytes (model, op) / change->parameter);

    edit->duration_ns = MIN (edit->duration_ns, pinned_ns);
    edit->delay_ns = MIN (edit->delay_ns, WPL_SUBMIT_NS);
  } else {
    edit->duration_ns = MIN (edit->duration_ns, WPL_SUBMIT_NS);
  }
}

void
wpl_rule_pageable_copy (WplRuleContext *context)
{
  const WplModel *model = context->model;
  g_autoptr (WplFinding) finding = wpl_finding_new ("pageable-copy", model, pin);
  double bytes = 0;
  gboolean measured;

  for (guint i = 0; i < model->bytes->len; i++) {
    const WplOpBytes *copy = &g_array_index (model->bytes, WplOpBytes, i);

    if (copy->bytes > WPL_SMALL_COPY_BYTES &&
        wpl_site_is_pageable_copy (wpl_model_get_site (model, copy->op)) &&
        wpl_op_set_has (context->in_extent, copy->op)) {
      wpl_finding_blame (finding, model, copy->op, wpl_model_get_duration (model, copy->op));
      wpl_op_set_add (finding->change->ops, model->ops[copy->op].launch);
      bytes += (double) copy->bytes;
      finding->set_up_ns = MAX (finding->set_up_ns, copy->bytes / PINNING_BYTES_PER_NS);
    }
  }
  if (finding->cost_ns < context->min_saved_ns / 2)
    return;

  finding->change->parameter = wpl_rule_find_link_rate (context, &measured);
  finding->title = g_strdup (_ ("Pin the host memory that is copied"));
  finding->evidence = g_strdup_printf (
      g_dngettext (
          GETTEXT_PACKAGE,
          "%s copy moved %s through pageable memory in %s (%s), and held the thread meanwhile.",
          "%s copies moved %s through pageable memory in %s (%s), and held the thread meanwhile.",
          (gulong) finding->count),
      wpl_rule_count (context, finding->count),
      wpl_rule_bytes (context, (int64_t) MIN (bytes, 0x1p62)),
      wpl_rule_time (context, finding->cost_ns),
      wpl_rule_rate (context, bytes / (double) finding->cost_ns));
  finding->advice =
      g_strdup (context->is_pytorch
                    ? _ ("Give the DataLoader pin_memory=True, or keep the tensors in pinned "
                         "memory, and move them with .to(device, non_blocking=True).")
                    : _ ("Allocate those buffers once with cudaMallocHost, or pin them with "
                         "cudaHostRegister. They can then also be copied while kernels run."));
  finding->assumption =
      g_strdup_printf (measured ? _ ("Pinned copies run at %s, as others in this run did; pinning "
                                     "itself is done once and is not counted.")
                                : _ ("Pinned copies run at %s, as is usual for this generation of "
                                     "GPU; pinning itself is done once and is not counted."),
                       wpl_rule_rate (context, finding->change->parameter));
  wpl_rule_remark_on_round_trips (
      context, finding, _ ("Pin the host memory that is copied, or keep the data on the GPU"));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
