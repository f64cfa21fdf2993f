/* Large copies that run while no kernel does, though the copy engines and the SMs could work at
 * once. */
#include "analysis/rules/rule.h"

/* Into how many pieces a program with fewer copies than this would cut its data. */
#define MIN_PIECES 4

void
wpl_rule_no_overlap (WplRuleContext *context)
{
  const WplModel *model = context->model;
  const WplBreakdown *breakdown = context->breakdown;
  g_autoptr (WplFinding) finding = wpl_finding_new ("no-overlap", model, wpl_edit_scale);
  int64_t upload_ns = 0;
  int64_t pageable_ns = 0;

  for (guint i = 0; i < model->bytes->len; i++) {
    const WplOpBytes *copy = &g_array_index (model->bytes, WplOpBytes, i);
    const WplSite *site = wpl_model_get_site (model, copy->op);
    int64_t duration_ns = wpl_model_get_duration (model, copy->op);

    if (copy->bytes <= WPL_SMALL_COPY_BYTES || !wpl_op_set_has (context->in_extent, copy->op) ||
        !(wpl_site_copies_to_device (site) || wpl_site_copies_to_host (site)))
      continue;
    wpl_finding_blame (finding, model, copy->op, duration_ns);
    upload_ns += wpl_site_copies_to_device (site) ? duration_ns : 0;
    pageable_ns += wpl_site_is_pageable_copy (site) ? duration_ns : 0;
  }
  /* Pageable copies cannot overlap, so pinning them comes first. */
  if (finding->count < 2 || pageable_ns * 2 >= finding->cost_ns)
    return;

  int64_t copies_ns = finding->cost_ns / breakdown->n_gpus;
  int64_t one_way_ns = MAX (upload_ns, finding->cost_ns - upload_ns) / breakdown->n_gpus;
  int64_t compute_ns = breakdown->spent_ns[WPL_SPENT_COMPUTE];
  int64_t exposed_ns = MIN (breakdown->spent_ns[WPL_SPENT_COPIES], copies_ns);
  int64_t longest_ns = MAX (compute_ns, one_way_ns);
  int64_t pipelined_ns =
      longest_ns + (compute_ns + copies_ns - longest_ns) / MAX (finding->count / 2, MIN_PIECES);

  finding->max_saved_ns = compute_ns + exposed_ns - pipelined_ns;
  if (finding->max_saved_ns < context->min_saved_ns)
    return;

  finding->change->parameter = 1 - (double) finding->max_saved_ns / (double) exposed_ns;
  finding->title = g_strdup (_ ("Overlap copies with kernels"));
  finding->evidence = g_strdup_printf (
      _ ("%s large copies took %s, and no kernel ran for %s of that. Kernels took %s."),
      wpl_rule_count (context, finding->count), wpl_rule_time (context, copies_ns),
      wpl_rule_time (context, exposed_ns), wpl_rule_time (context, compute_ns));
  finding->advice =
      g_strdup (context->is_pytorch
                    ? _ ("Copy the next batch with non_blocking=True on a second torch.cuda.Stream "
                         "while this one is computed, and order the two with wait_stream.")
                    : _ ("Give the pieces to two or three streams in turn, with cudaMemcpyAsync, "
                         "so that one is copied while another is computed."));
  finding->assumption = g_strdup (_ ("The data can be handled in independent pieces, so that "
                                     "uploads, kernels and downloads all run at once."));
  wpl_rule_remark_on_round_trips (context, finding,
                                  _ ("Overlap copies with kernels, or keep the data on the GPU"));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
