/* Memory that is allocated and released again and again. Each release also waits for the GPU. */
#include <math.h>

#include "analysis/rules/rule.h"

#define MIN_REPEATS 3

/* Libraries start up with calls such as cudaFree(0), which then take far longer than the rest. */
#define MIN_START_UP_NS 10000000
#define MAX_TIMES_THE_USUAL 50

static gboolean
manages_memory (const WplModel *model, WplOpId op)
{
  return wpl_model_get_role (model, op) == WPL_ROLE_ALLOCATE ||
         wpl_model_get_role (model, op) == WPL_ROLE_FREE;
}

static int64_t
get_own_time (const WplModel *model, WplOpId call)
{
  const WplWait *wait = wpl_model_get_wait (model, call);

  return wait ? wait->own_ns : wpl_model_get_duration (model, call);
}

/* The geometric mean, which a few huge values do not move. */
static double
find_usual_time (const WplRuleContext *context)
{
  double logarithms = 0;
  double count = 0;

  WPL_FOR_EACH_OP (op, context, context->steady) {
    if (manages_memory (context->model, op)) {
      logarithms += log1p ((double) get_own_time (context->model, op));
      count++;
    }
  }
  return count > 0 ? exp (logarithms / count) : 0;
}

void
wpl_rule_alloc_in_loop (WplRuleContext *context)
{
  const WplModel *model = context->model;
  double longest_ns = fmax (MIN_START_UP_NS, MAX_TIMES_THE_USUAL * find_usual_time (context));
  g_autoptr (WplFinding) finding = wpl_finding_new ("alloc-in-loop", model, wpl_edit_remove);
  int64_t n_repeats = 0;
  gboolean released = FALSE;

  WPL_FOR_EACH_OP (op, context, context->steady) {
    if (!manages_memory (model, op) || (double) get_own_time (model, op) > longest_ns)
      continue;
    wpl_finding_blame (finding, model, op, get_own_time (model, op));
    n_repeats += released && wpl_model_get_role (model, op) == WPL_ROLE_ALLOCATE;
    released = wpl_model_get_role (model, op) == WPL_ROLE_FREE;
  }
  /* Memory that only grows, as a caching allocator's does, is allocated once. */
  if (n_repeats < MIN_REPEATS)
    return;

  finding->title = g_strdup (_ ("Allocate once, outside the loop"));
  finding->evidence = g_strdup_printf (
      _ ("%s calls allocated and released memory between kernels, and took %s, most of it in %s. "
         "Each release also waits until the GPU is idle."),
      wpl_rule_count (context, finding->count), wpl_rule_time (context, finding->cost_ns),
      wpl_rule_name_culprit (context, finding));
  finding->advice =
      g_strdup (context->is_pytorch
                    ? _ ("Remove torch.cuda.empty_cache() from the loop. If the allocator is short "
                         "of memory, keep tensor shapes fixed or set "
                         "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.")
                    : _ ("Keep the buffers from one iteration to the next, or use cudaMallocAsync "
                         "and cudaFreeAsync, which reuse memory and do not wait."));
  finding->assumption = g_strdup (_ ("All of these calls go, and with them their waits."));
  wpl_rule_offer (context, g_steal_pointer (&finding));
}
