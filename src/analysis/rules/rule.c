#include "analysis/rules/rule.h"

#include "analysis/site-groups.h"
#include "base/units.h"

#define MIN_BYTES_FOR_RATE (1 << 20)
#define MAX_KERNELS_PER_RULE 2

/* No kernel gets faster than about this. */
#define SHORTEST_KERNEL_NS 4000

const char *
wpl_rule_keep (WplRuleContext *context, char *text)
{
  g_ptr_array_add (context->texts, text);
  return text;
}

const char *
wpl_rule_time (WplRuleContext *context, int64_t time_ns)
{
  return wpl_rule_keep (context, wpl_format_duration (time_ns));
}

const char *
wpl_rule_count (WplRuleContext *context, int64_t count)
{
  return wpl_rule_keep (context, wpl_format_count (count));
}

const char *
wpl_rule_bytes (WplRuleContext *context, int64_t bytes)
{
  return wpl_rule_keep (context, wpl_format_bytes (bytes));
}

const char *
wpl_rule_rate (WplRuleContext *context, double bytes_per_ns)
{
  return wpl_rule_keep (context, wpl_format_rate (bytes_per_ns * 1e9));
}

const char *
wpl_rule_percent (WplRuleContext *context, double fraction)
{
  return wpl_rule_keep (context, wpl_format_percent (fraction));
}

const char *
wpl_rule_name_culprit (WplRuleContext *context, const WplFinding *finding)
{
  return wpl_rule_name_largest (context, finding->site_cost_ns);
}

const char *
wpl_rule_name_largest (WplRuleContext *context, const int64_t *site_ns)
{
  g_autoptr (GArray) groups = wpl_site_groups_add_up (context->model->trace, site_ns);

  return groups->len > 0
             ? wpl_rule_keep (context, g_strdup (g_array_index (groups, WplSiteGroup, 0).label))
             : "";
}

/* A kernel is often slowest in the warm-up, which is not the place to show. */
static void
move_example_to_steady_work (const WplRuleContext *context, WplFinding *finding)
{
  const WplModel *model = context->model;
  WplOpId costliest = finding->example;

  if (context->mean_step_ns == 0 || wpl_op_set_has (context->steady, costliest))
    return;
  WPL_FOR_EACH_OP (op, context, finding->change->ops) {
    if (wpl_op_set_has (context->steady, op) && model->ops[op].site == model->ops[costliest].site &&
        2 * wpl_model_get_duration (model, op) >= wpl_model_get_duration (model, costliest)) {
      finding->example = op;
      return;
    }
  }
}

void
wpl_rule_offer (WplRuleContext *context, WplFinding *finding)
{
  move_example_to_steady_work (context, finding);

  const WplModel *model = context->model;
  WplOpId call = wpl_model_get_call (model, finding->example);
  int64_t until_ns = 0;
  WplId range =
      call ? wpl_range_index_find (context->ranges, call, model->ops[call].start_ns, &until_ns) : 0;

  /* A range that lasts to the end of all that is analysed tells nothing. */
  if (range && !finding->site_cost_ns[range] && until_ns < model->work_end_ns &&
      wpl_extent_get_overlap (context->extent, until_ns, until_ns + 1) > 0) {
    g_autofree char *evidence = finding->evidence;

    /* Translators: sentences of evidence, then the name of a range. */
    finding->evidence = g_strdup_printf (_ ("%s The worst is in “%s”."), evidence,
                                         wpl_trace_get_site_name (model->trace, range));
  }
  g_ptr_array_add (context->offered, finding);
}

double
wpl_rule_find_link_rate (const WplRuleContext *context, gboolean *measured)
{
  const WplModel *model = context->model;
  double bytes = 0;
  double time_ns = 0;

  for (guint i = 0; i < model->bytes->len; i++) {
    const WplOpBytes *copy = &g_array_index (model->bytes, WplOpBytes, i);
    const WplSite *site = wpl_model_get_site (model, copy->op);

    if (copy->bytes >= MIN_BYTES_FOR_RATE &&
        (wpl_site_copies_to_device (site) || wpl_site_copies_to_host (site)) &&
        (site->source_memory == WPL_MEMORY_PINNED || site->target_memory == WPL_MEMORY_PINNED)) {
      bytes += (double) copy->bytes;
      time_ns += (double) wpl_model_get_duration (model, copy->op);
    }
  }
  *measured = time_ns > 0;
  return *measured ? bytes / time_ns : wpl_rule_find_usual_link_rate (context);
}

double
wpl_rule_find_usual_link_rate (const WplRuleContext *context)
{
  const WplModel *model = context->model;
  uint32_t generation =
      wpl_trace_get_device (model->trace, wpl_model_get_chain (model, model->first_work)->device)
          ->compute_major;

  /* PCIe 5, 4 and 3. */
  return generation >= 9 ? 50 : generation == 8 ? 24 : 12;
}

static int64_t
estimate_gain (const WplRuleContext *context, const WplKernelRule *rule, WplOpId op)
{
  int64_t duration_ns = wpl_model_get_duration (context->model, op) - SHORTEST_KERNEL_NS;

  if (duration_ns < SHORTEST_KERNEL_NS ||
      wpl_model_get_role (context->model, op) != WPL_ROLE_KERNEL)
    return 0;
  return (int64_t) ((double) duration_ns * (1 - rule->judge (context, op, rule->data)));
}

static void
offer_kernel (WplRuleContext *context, const WplKernelRule *rule, const WplSiteGroup *group)
{
  const WplModel *model = context->model;
  WplFinding *finding = wpl_finding_new (rule->rule, model, wpl_edit_scale);
  g_autofree uint8_t *sites = wpl_site_group_list_sites (model->trace, group->site);

  WPL_FOR_EACH_OP (op, context, context->in_extent)
    if (sites[model->ops[op].site] && estimate_gain (context, rule, op) > 0)
      wpl_finding_blame (finding, model, op, wpl_model_get_duration (model, op));
  finding->change->parameter = 1 - (double) group->total / (double) finding->cost_ns;
  rule->describe (context, finding, group->label);
  wpl_rule_offer (context, finding);
}

void
wpl_rule_judge_kernels (WplRuleContext *context, const WplKernelRule *rule)
{
  const WplTrace *trace = context->model->trace;
  g_autofree int64_t *gains = g_new0 (int64_t, (size_t) wpl_trace_get_n_sites (trace) + 1);

  WPL_FOR_EACH_OP (op, context, context->in_extent)
    gains[context->model->ops[op].site] += estimate_gain (context, rule, op);
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    if (gains[site] > 0 && wpl_is_library_kernel (wpl_trace_get_site_name (trace, site)))
      gains[site] = 0;

  g_autoptr (GArray) groups = wpl_site_groups_add_up (trace, gains);

  for (guint i = 0; i < MIN (groups->len, MAX_KERNELS_PER_RULE); i++)
    if (g_array_index (groups, WplSiteGroup, i).total >= context->min_saved_ns)
      offer_kernel (context, rule, &g_array_index (groups, WplSiteGroup, i));
}
