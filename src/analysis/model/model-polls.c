/* Nsight Systems leaves out cudaStreamQuery, but keeps a sync record of each, with its times and
 * its stream. All that is missing is the thread.
 */
#include "analysis/model/model-private.h"

typedef struct {
  uint32_t feeder;          /* of a stream: the thread that launched its latest work */
  gboolean is_watched;      /* of a stream: some other thread polls it */
  int64_t in_call_until_ns; /* of a thread */
} Chain;

static void
follow_op (const WplModel *model, Chain *chains, WplOpId id)
{
  const WplOp *op = &model->ops[id];

  if (wpl_model_is_work (model, id))
    chains[op->chain].feeder = model->ops[op->launch].chain;
  else
    chains[op->chain].in_call_until_ns = op->end_ns;
}

void
wpl_model_find_pollers (WplModelBuilder *builder)
{
  const WplModel *model = builder->model;
  WplPoll *polls = (WplPoll *) builder->polls->data;
  g_autofree Chain *chains = g_new0 (Chain, model->chains->len);
  guint n_kept = 0;
  WplOpId id = 1;

  /* A stream's first polls may come before its first work has started. */
  for (WplOpId work = model->n_ops - 1; work > 0 && builder->polls->len > 0; work--)
    if (wpl_model_is_work (model, work))
      follow_op (model, chains, work);

  for (guint i = 0; i < builder->polls->len; i++) {
    Chain *stream = &chains[builder->chain_of_track[polls[i].stream]];

    for (; id < model->n_ops && model->ops[id].start_ns < polls[i].end_ns; id++)
      follow_op (model, chains, id);
    if (!stream->feeder)
      continue;
    polls[i].thread = g_array_index (model->chains, WplChain, stream->feeder).track;
    stream->is_watched |= chains[stream->feeder].in_call_until_ns > polls[i].start_ns;
  }

  for (guint i = 0; i < builder->polls->len; i++)
    if (polls[i].thread && !chains[builder->chain_of_track[polls[i].stream]].is_watched)
      polls[n_kept++] = polls[i];
  g_array_set_size (builder->polls, n_kept);
}
