/* A thread that keeps waiting for the GPU, which then has nothing to do until the thread catches
 * up. */
#include "analysis/rules/rule.h"

#define MIN_WAITS 4

static void
stop_waiting (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  if (wpl_role_is_sync (wpl_model_get_role (model, op)))
    edit->duration_ns = 0;
  edit->ignored |= 1U << WPL_EDGE_WAIT;
}

/* A wait for a large download is for the data, and a pageable copy has a rule of its own. */
static gboolean
could_be_dropped (const WplModel *model, WplOpId call, const WplWait *wait)
{
  WplRole role = wpl_model_get_role (model, call);

  if (!wpl_role_is_sync (role) && role != WPL_ROLE_BLOCKING_COPY_CALL &&
      role != WPL_ROLE_ASYNC_COPY_CALL && role != WPL_ROLE_MEMSET_CALL)
    return FALSE;
  for (uint32_t i = 0; i < wait->n_sources; i++) {
    WplOpId source = g_array_index (model->wait_sources, WplOpId, wait->first_source + i);
    const WplSite *site = wpl_model_get_site (model, source);

    if ((wpl_site_copies_to_host (site) || wpl_site_is_pageable_copy (site)) &&
        wpl_model_get_bytes (model, source) > WPL_SMALL_COPY_BYTES)
      return FALSE;
    /* An asynchronous call that waited for other work than its own found the queue full. */
    if (role == WPL_ROLE_ASYNC_COPY_CALL && model->ops[source].launch != call)
      return FALSE;
  }
  return TRUE;
}

static gboolean
reads_a_value (const WplModel *model, const WplWait *wait)
{
  return wpl_site_copies_to_host (
      wpl_model_get_site (model, g_array_index (model->wait_sources, WplOpId, wait->first_source)));
}

static const char *
get_advice (gboolean is_pytorch, gboolean for_values)
{
  if (is_pytorch)
    return for_values ? _ ("Keep .item(), .cpu(), print() and tests of tensor values out of the "
                           "loop: add the values up on the GPU, and read them every so many steps.")
                      : _ ("Remove torch.cuda.synchronize() from the loop, and pass "
                           "non_blocking=True to copies; work in one stream runs in order anyway.");
  return for_values ? _ ("Read the result less often, or copy it to pinned memory with "
                         "cudaMemcpyAsync and look at it an iteration later.")
                    : _ ("Work in one stream runs in order without it. Wait once, where the host "
                         "needs the result; order streams with cudaStreamWaitEvent, and use the "
                         "Async forms of copies.");
}

void
wpl_rule_needless_sync (WplRuleContext *context)
{
  const WplModel *model = context->model;
  g_autoptr (WplFinding) finding = wpl_finding_new ("needless-sync", model, stop_waiting);
  g_autofree WplOpId *pending = g_new0 (WplOpId, model->chains->len);
  int64_t reads_ns = 0;

  /* A wait is blamed once the thread waits again, so that the last one stays. */
  for (guint i = 1; i < model->waits->len; i++) {
    const WplWait *wait = &g_array_index (model->waits, WplWait, i);
    WplOpId *last = &pending[model->ops[wait->call].chain];
    int64_t start_ns = model->ops[*last].start_ns;
    int64_t end_ns = model->ops[wait->call].start_ns;

    if (*last && wpl_extent_get_overlap (context->extent, start_ns, end_ns) == end_ns - start_ns) {
      wpl_finding_blame (finding, model, *last, wpl_model_get_duration (model, *last));
      if (reads_a_value (model, wpl_model_get_wait (model, *last)))
        reads_ns += wpl_model_get_duration (model, *last);
    }
    *last =
        wpl_op_set_has (context->steady, wait->call) && could_be_dropped (model, wait->call, wait)
            ? wait->call
            : 0;
  }
  if (finding->count < MIN_WAITS)
    return;

  gboolean for_values = reads_ns > finding->cost_ns / 2;

  /* Some of the waits may be all that keeps two streams apart. */
  finding->max_saved_ns = context->idle_ns;
  finding->title = context->is_pytorch && for_values
                       ? g_strdup (_ ("Stop waiting for tensor values inside the loop"))
                       : g_strdup_printf (_ ("Stop waiting for the GPU in %s"),
                                          wpl_rule_name_culprit (context, finding));
  finding->evidence = g_strdup_printf (
      _ ("The host stopped for the GPU %s times, for %s in all. After each, the GPU had nothing "
         "queued until the host caught up."),
      wpl_rule_count (context, finding->count), wpl_rule_time (context, finding->cost_ns));
  finding->advice = g_strdup (get_advice (context->is_pytorch, for_values));
  finding->assumption =
      g_strdup (_ ("The host does not need the GPU's results at those points, and can run ahead."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
