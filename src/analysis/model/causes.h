/* All that an operation's start depends on. The replay, the critical path and the causes of idle
 * time each ask this, so they cannot disagree.
 */
#pragma once

#include "analysis/model/model.h"

#define WPL_MAX_CAUSES 40

/* From a blocking call's start until the driver has submitted its work. */
#define WPL_SUBMIT_NS 6000

typedef struct {
  WplOpId source; /* 0 only if the operation depends on nothing */
  WplEdgeKind kind;
  int64_t time_ns;  /* the source's end, or its start if it is a call that has not returned yet */
  int64_t slack_ns; /* how much more than the usual delay lies between that and the operation */
} WplCause;

typedef struct {
  uint32_t n_causes;
  uint32_t binding; /* the one with the least slack, which is what held the operation up */
  WplCause causes[WPL_MAX_CAUSES];
} WplCauses;

static inline void
wpl_causes_add (WplCauses *causes, const WplModel *model, WplOpId op, WplOpId source,
                WplEdgeKind kind)
{
  WplCause cause = {source, kind, model->ops[source].end_ns};
  int64_t usual_ns = wpl_model_is_work (model, op) ? model->stream_gap_ns : 0;

  if (!wpl_model_is_work (model, source)) {
    const WplWait *wait = wpl_model_get_wait (model, source);

    if (kind == WPL_EDGE_LAUNCH)
      usual_ns = model->launch_latency_ns;
    if (wait && wait->position > op) {
      cause.time_ns = model->ops[source].start_ns;
      usual_ns = WPL_SUBMIT_NS;
    }
  }
  cause.slack_ns = model->ops[op].start_ns - cause.time_ns - usual_ns;

  /* A call that is still running when its work starts has held nothing up for longer than that. */
  if (kind == WPL_EDGE_LAUNCH && cause.slack_ns < 0)
    cause.slack_ns = 0;
  if (causes->n_causes == 0 || cause.slack_ns < causes->causes[causes->binding].slack_ns)
    causes->binding = causes->n_causes;
  causes->causes[causes->n_causes++] = cause;
}

/* Starts with the operation before it, and its launch. */
static inline void
wpl_causes_init (WplCauses *causes, const WplModel *model, WplOpId op)
{
  causes->n_causes = causes->binding = 0;
  causes->causes[0] = (WplCause){0};
  if (model->ops[op].previous)
    wpl_causes_add (causes, model, op, model->ops[op].previous, WPL_EDGE_ORDER);
  if (wpl_model_is_work (model, op) && model->ops[op].launch)
    wpl_causes_add (causes, model, op, model->ops[op].launch, WPL_EDGE_LAUNCH);
}

/* Adds the operation's edges that lie from index `first` up to `end`, and returns the index after
 * them. */
static inline guint
wpl_causes_add_edges (WplCauses *causes, const WplModel *model, WplOpId op, guint first, guint end)
{
  const WplEdge *edges = (const WplEdge *) model->edges->data;

  for (; first < end && edges[first].target == op; first++)
    if (causes->n_causes < WPL_MAX_CAUSES)
      wpl_causes_add (causes, model, op, edges[first].source, edges[first].kind);
  return first;
}

static inline const WplCause *
wpl_causes_get_binding (const WplCauses *causes)
{
  return &causes->causes[causes->binding];
}

static inline WplCause
wpl_causes_find_binding (const WplModel *model, WplOpId op)
{
  WplCauses causes;

  wpl_causes_init (&causes, model, op);
  wpl_causes_add_edges (&causes, model, op, wpl_model_find_edges (model, op), model->edges->len);
  return *wpl_causes_get_binding (&causes);
}
