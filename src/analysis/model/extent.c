#include "analysis/model/extent.h"

/* How far to look for the next call of a range's thread. */
#define MAX_SEARCHED_OPS 100000

static gboolean
is_on_thread (const WplModel *model, WplOpId op, const WplTrack *thread)
{
  const WplTrack *track =
      wpl_trace_get_track (model->trace, wpl_model_get_chain (model, op)->track);

  return track->process == thread->process && track->native_id == thread->native_id;
}

/* Host time between calls does not change, so a moment moves with its thread's next call. */
static WplAnchor
find_anchor (const WplModel *model, int64_t time_ns, const WplTrack *thread)
{
  WplOpId first = wpl_model_find_op (model, time_ns);
  WplOpId other_call = 0;

  if (time_ns <= model->start_ns)
    return (WplAnchor){model->start_ns, 0};
  if (time_ns >= model->end_ns)
    return (WplAnchor){model->end_ns, model->n_ops};

  for (WplOpId op = first; op < model->n_ops && op - first < MAX_SEARCHED_OPS; op++) {
    const WplChain *chain = wpl_model_get_chain (model, op);

    if (chain->is_stream || chain->is_bystander || (thread && chain->process != thread->process))
      continue;
    if (!thread || is_on_thread (model, op, thread))
      return (WplAnchor){time_ns, op};
    other_call = other_call ? other_call : op;
  }
  return (WplAnchor){time_ns, other_call ? other_call : first};
}

GArray *
wpl_extent_new (const WplModel *model, const WplScope *scope)
{
  GArray *extent = g_array_new (FALSE, FALSE, sizeof (WplStretch));

  if (!scope->occurrences) {
    WplStretch stretch = {find_anchor (model, scope->filter.start_ns, NULL),
                          find_anchor (model, scope->filter.end_ns, NULL)};

    return stretch.start.time_ns < stretch.end.time_ns ? g_array_append_val (extent, stretch)
                                                       : extent;
  }

  for (guint i = 0; i < scope->occurrences->len; i++) {
    const WplEvent *range = &g_array_index (scope->occurrences, WplEvent, i);
    const WplTrack *thread = wpl_trace_get_track (model->trace, range->track);
    WplStretch *last =
        extent->len > 0 ? &g_array_index (extent, WplStretch, extent->len - 1) : NULL;

    if (!last || range->start_ns >= last->end.time_ns)
      g_array_append_vals (extent,
                           &(WplStretch){find_anchor (model, range->start_ns, thread),
                                         find_anchor (model, range->end_ns, thread)},
                           1);
    else if (range->end_ns > last->end.time_ns)
      last->end = find_anchor (model, range->end_ns, thread);
  }
  return extent;
}

int64_t
wpl_extent_get_duration (const GArray *extent)
{
  return wpl_extent_get_overlap (extent, INT64_MIN, INT64_MAX);
}

int64_t
wpl_extent_get_overlap (const GArray *extent, int64_t start_ns, int64_t end_ns)
{
  const WplStretch *stretches = (const WplStretch *) extent->data;
  guint low = 0;
  int64_t overlap_ns = 0;

  if (extent->len == 1) {
    start_ns = MAX (start_ns, stretches->start.time_ns);
    end_ns = MIN (end_ns, stretches->end.time_ns);
    return start_ns < end_ns ? end_ns - start_ns : 0;
  }
  for (guint high = extent->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (stretches[middle].end.time_ns <= start_ns)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < extent->len && stretches[low].start.time_ns < end_ns && start_ns < end_ns; low++)
    overlap_ns +=
        MIN (end_ns, stretches[low].end.time_ns) - MAX (start_ns, stretches[low].start.time_ns);
  return overlap_ns;
}

gboolean
wpl_extent_has_op (const GArray *extent, const WplModel *model, WplOpId op)
{
  WplOpId call = wpl_model_get_call (model, op);
  int64_t time_ns = model->ops[call ? call : op].start_ns;

  return wpl_extent_get_overlap (extent, time_ns, time_ns + 1) > 0;
}
