/* Runs of small copies in one direction, each of which pays the latency of a transfer. */
#include "analysis/rules/rule.h"

#define MIN_COPIES 8

/* The parameter is the rate of a large copy. */
static void
merge (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  if (wpl_model_is_work (model, op)) {
    edit->duration_ns =
        MIN (edit->duration_ns,
             (int64_t) ((double) wpl_model_get_bytes (model, op) / change->parameter));
    edit->delay_ns = 0;
    edit->ignored |= 1U << WPL_EDGE_LAUNCH;
  } else {
    wpl_edit_remove (change, model, op, edit);
  }
}

static gboolean
is_small_copy (const WplModel *model, WplOpId op)
{
  const WplSite *site = wpl_model_get_site (model, op);

  return site->kind == WPL_KIND_MEMCPY && !(site->flags & WPL_SITE_SIZE_UNKNOWN) &&
         wpl_model_get_bytes (model, op) <= WPL_SMALL_COPY_BYTES;
}

static gboolean
could_join_previous (const WplRuleContext *context, WplOpId op)
{
  const WplModel *model = context->model;
  const WplOp *copy = &model->ops[op];
  const WplOp *previous = &model->ops[copy->previous];

  return is_small_copy (model, op) && is_small_copy (model, copy->previous) && copy->launch &&
         previous->launch &&
         wpl_model_get_site (model, op)->copy_kind ==
             wpl_model_get_site (model, copy->previous)->copy_kind &&
         wpl_model_get_role (model, copy->launch) != WPL_ROLE_GRAPH_LAUNCH &&
         model->ops[copy->launch].start_ns - model->ops[previous->launch].end_ns <
             context->host_work_ns;
}

void
wpl_rule_small_copies (WplRuleContext *context)
{
  const WplModel *model = context->model;
  g_autoptr (WplFinding) finding = wpl_finding_new ("small-copies", model, merge);
  int64_t bytes = 0;
  gboolean measured;

  WPL_FOR_EACH_OP (op, context, context->in_extent) {
    if (wpl_model_get_role (model, op) == WPL_ROLE_COPY && could_join_previous (context, op)) {
      wpl_finding_blame (finding, model, op,
                         MAX (wpl_model_get_duration (model, op),
                              wpl_model_get_duration (model, model->ops[op].launch)));
      wpl_op_set_add (finding->change->ops, model->ops[op].launch);
      bytes += wpl_model_get_bytes (model, op);
    }
  }
  if (finding->count < MIN_COPIES)
    return;

  /* PyTorch makes a blocking copy out of an asynchronous one and a sync. */
  WPL_FOR_EACH_OP (op, context, context->in_extent)
    if (wpl_model_get_role (model, op) == WPL_ROLE_STREAM_SYNC &&
        wpl_op_set_has (finding->change->ops, model->ops[op].previous))
      wpl_op_set_add (finding->change->ops, op);

  finding->change->parameter = wpl_rule_find_link_rate (context, &measured);
  finding->title = g_strdup (_ ("Merge small copies into large ones"));
  finding->evidence = g_strdup_printf (_ ("%s copies (%s) of %s on average each came straight "
                                          "after another in the same direction, and took %s each."),
                                       wpl_rule_count (context, finding->count),
                                       wpl_rule_name_culprit (context, finding),
                                       wpl_rule_bytes (context, bytes / finding->count),
                                       wpl_rule_time (context, finding->cost_ns / finding->count));
  finding->advice = g_strdup (
      context->is_pytorch ? _ ("Stack the tensors with torch.stack or torch.cat and move them "
                               "once, instead of calling .to(), .cpu() or .item() on each.")
                          : _ ("Pack the pieces into one buffer and copy it once, or use "
                               "cudaMemcpy2D or cudaMemcpyBatchAsync for pieces that lie apart."));
  finding->assumption =
      g_strdup (_ ("Each run of small copies becomes one copy, and packing costs nothing."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
