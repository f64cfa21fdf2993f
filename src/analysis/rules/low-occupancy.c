/* Kernels whose blocks take so much of an SM that too few warps are left to hide latency. */
#include "analysis/rules/rule.h"
#include "metrics/occupancy.h"

#define LOW_OCCUPANCY 0.25

/* More than this seldom helps. */
#define ENOUGH_OCCUPANCY 0.5

static const WplDevice *
find_occupancy (const WplModel *model, WplOpId kernel, WplOccupancy *occupancy)
{
  const WplDevice *device =
      wpl_trace_get_device (model->trace, wpl_model_get_chain (model, kernel)->device);

  return wpl_occupancy_for_launch (device, wpl_model_get_site (model, kernel), occupancy) ? device
                                                                                          : NULL;
}

/* `factors` remembers the answer by site; 0 until it is known. */
static double
judge (const WplRuleContext *context, WplOpId kernel, gpointer factors)
{
  double *factor = &((double *) factors)[context->model->ops[kernel].site];
  WplOccupancy occupancy;

  if (*factor > 0)
    return *factor;

  const WplDevice *device = find_occupancy (context->model, kernel, &occupancy);
  double fraction = device ? wpl_occupancy_get_fraction (&occupancy) : 1;

  const WplKernelPage *page = wpl_rule_find_kernel_page (context, kernel);
  /* Counters know better, and kernel-faults.c speaks for them. */
  gboolean is_measured = page && page->profile->site == context->model->ops[kernel].site;

  *factor = 1;
  if (!is_measured && fraction > 0 && fraction <= LOW_OCCUPANCY && device && device->sm_count > 0) {
    /* More room is of use only to a grid that has the blocks to fill it. */
    double waves = wpl_site_count_blocks (wpl_model_get_site (context->model, kernel)) /
                   occupancy.blocks / device->sm_count;

    *factor = waves >= 2 ? MAX (fraction / ENOUGH_OCCUPANCY, 1 / waves) : 1;
  }
  return *factor;
}

static const char *
get_advice (WplLimiter limiter)
{
  switch (limiter) {
  case WPL_LIMITER_REGISTERS:
    return _ ("Use fewer registers, with __launch_bounds__ or less work in each thread.");
  case WPL_LIMITER_SHARED_MEMORY:
    return _ ("Use less shared memory in each block, or put more threads in a block to share it.");
  default:
    return _ ("Use blocks of 128 to 256 threads.");
  }
}

static void
describe (WplRuleContext *context, WplFinding *finding, const char *name)
{
  WplOccupancy occupancy = {0};

  find_occupancy (context->model, finding->example, &occupancy);
  finding->title = g_strdup_printf (_ ("Raise the occupancy of %s"), name);
  finding->evidence = g_strdup_printf (
      _ ("It ran for %s with room for only %u of an SM's %u warps (%s). The limit is %s."),
      wpl_rule_time (context, finding->cost_ns), occupancy.warps, occupancy.max_warps,
      wpl_rule_percent (context, wpl_occupancy_get_fraction (&occupancy)),
      wpl_limiter_get_label (wpl_occupancy_get_limiter (&occupancy)));
  finding->advice = g_strdup (get_advice (wpl_occupancy_get_limiter (&occupancy)));
  finding->assumption = g_strdup (
      _ ("The kernel is bound by latency, and speeds up with its warps until occupancy is 50%. A "
         "timeline cannot show that; one that is bound by compute gains nothing."));
}

void
wpl_rule_low_occupancy (WplRuleContext *context)
{
  g_autofree double *factors =
      g_new0 (double, (size_t) wpl_trace_get_n_sites (context->model->trace) + 1);

  wpl_rule_judge_kernels (context, &(WplKernelRule){"low-occupancy", judge, describe, factors});
}
