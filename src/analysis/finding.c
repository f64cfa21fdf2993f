#include "analysis/finding.h"

WplFinding *
wpl_finding_new (const char *rule, const WplModel *model,
                 void (*edit) (const WplChange *, const WplModel *, WplOpId, WplEdit *))
{
  WplFinding *finding = g_new0 (WplFinding, 1);

  finding->rule = rule;
  finding->change = wpl_change_new (model, edit);
  finding->max_saved_ns = INT64_MAX;
  finding->site_cost_ns = g_new0 (int64_t, (size_t) wpl_trace_get_n_sites (model->trace) + 1);
  return finding;
}

void
wpl_finding_free (WplFinding *finding)
{
  g_free (finding->site_cost_ns);
  wpl_change_free (finding->change);
  g_free (finding->assumption);
  g_free (finding->advice);
  g_free (finding->evidence);
  g_free (finding->title);
  g_free (finding);
}

void
wpl_finding_blame (WplFinding *finding, const WplModel *model, WplOpId op, int64_t cost_ns)
{
  wpl_op_set_add (finding->change->ops, op);
  finding->count++;
  finding->cost_ns += cost_ns;
  finding->site_cost_ns[model->ops[op].site] += MAX (cost_ns, 1);
  if (!finding->example || cost_ns > finding->example_cost_ns) {
    finding->example = op;
    finding->example_cost_ns = cost_ns;
  }
}
