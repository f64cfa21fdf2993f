/* Work in the legacy default stream, which waits for all other streams and makes them wait. */
#include "analysis/rules/rule.h"

#define MIN_INTERRUPTIONS 2

static void
leave_default_stream (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  edit->ignored |= 1U << WPL_EDGE_DEFAULT_STREAM;
}

static gboolean
is_in_default_stream (const WplModel *model, WplOpId work)
{
  return (wpl_trace_get_track (model->trace, wpl_model_get_chain (model, work)->track)->flags &
          WPL_TRACK_DEFAULT_STREAM) != 0;
}

void
wpl_rule_default_stream (WplRuleContext *context)
{
  const WplModel *model = context->model;
  g_autoptr (WplFinding) finding = wpl_finding_new ("default-stream", model, leave_default_stream);

  for (guint i = 0; i < model->edges->len; i++) {
    const WplEdge *edge = &g_array_index (model->edges, WplEdge, i);
    const WplOp *work = &model->ops[edge->target];

    if (edge->kind != WPL_EDGE_DEFAULT_STREAM || !wpl_op_set_has (context->steady, edge->target) ||
        wpl_op_set_has (finding->change->ops, edge->target))
      continue;
    if (is_in_default_stream (model, edge->target))
      wpl_finding_blame (finding, model, edge->target,
                         work->launch ? MAX (work->start_ns - model->ops[work->launch].end_ns, 0)
                                      : 0);
    else
      wpl_op_set_add (finding->change->ops, edge->target);
  }
  if (finding->count < MIN_INTERRUPTIONS)
    return;

  finding->title = g_strdup_printf (_ ("Move %s out of the default stream"),
                                    wpl_rule_name_culprit (context, finding));
  finding->evidence = g_strdup_printf (_ ("%s times, work in the default stream waited for all "
                                          "other streams, and then made them wait for it."),
                                       wpl_rule_count (context, finding->count));
  finding->advice =
      g_strdup (_ ("Give that work the stream that it belongs to. Or create the streams with "
                   "cudaStreamNonBlocking, or compile with --default-stream per-thread."));
  finding->assumption =
      g_strdup (_ ("The streams do not need each other's results at those points."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
