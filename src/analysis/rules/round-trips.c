/* Data that seems to come to the host only to go back. A trace has no addresses, and a stream of
 * different pieces looks the same, so this is a remark on a finding about copies and not a rule.
 */
#include "analysis/rules/rule.h"

#define MIN_ROUND_TRIPS 3
#define MAX_CALLS_BETWEEN 64

/* No thread rewrites memory faster. */
#define HOST_BYTES_PER_NS 20

static gboolean
host_left_it_alone (const WplModel *model, WplOpId download, WplOpId upload, int64_t bytes)
{
  WplOpId call = model->ops[upload].launch;
  int64_t host_ns = 0;

  for (int i = 0; call && i < MAX_CALLS_BETWEEN; i++, call = model->ops[call].previous) {
    if (call == model->ops[download].launch)
      return host_ns < bytes / HOST_BYTES_PER_NS;
    host_ns += model->ops[call].start_ns - model->ops[model->ops[call].previous].end_ns;
  }
  return FALSE;
}

static int64_t
remove_copy (WplChange *change, const WplModel *model, WplOpId copy)
{
  wpl_op_set_add (change->ops, copy);
  wpl_op_set_add (change->ops, model->ops[copy].launch);
  return wpl_model_get_duration (model, copy);
}

void
wpl_rule_remark_on_round_trips (WplRuleContext *context, WplFinding *finding, const char *title)
{
  const WplModel *model = context->model;
  g_autoptr (WplChange) change = wpl_change_new (model, wpl_edit_remove);
  const WplOpBytes *download = NULL;
  int64_t n_trips = 0;
  int64_t trips_ns = 0;

  for (guint i = 0; i < model->bytes->len; i++) {
    const WplOpBytes *copy = &g_array_index (model->bytes, WplOpBytes, i);
    const WplSite *site = wpl_model_get_site (model, copy->op);

    if (!wpl_op_set_has (finding->change->ops, copy->op))
      continue;
    if (download && wpl_site_copies_to_device (site) && copy->bytes == download->bytes &&
        model->ops[download->op].end_ns <= model->ops[copy->op].start_ns &&
        host_left_it_alone (model, download->op, copy->op, copy->bytes)) {
      trips_ns += remove_copy (change, model, download->op) + remove_copy (change, model, copy->op);
      n_trips++;
    }
    download = wpl_site_copies_to_host (site) ? copy : NULL;
  }
  if (n_trips < MIN_ROUND_TRIPS || trips_ns < finding->cost_ns / 2)
    return;

  WplChange *changes[] = {change};
  int64_t saved_ns = wpl_extent_get_duration (context->extent) -
                     wpl_replay_predict (model, context->extent, changes, 1);
  g_autofree char *advice = finding->advice;

  g_free (finding->title);
  finding->title = g_strdup (title);

  /* Translators: a count, a time, then other sentences of advice. */
  finding->advice = g_strdup_printf (
      _ ("%s downloads were followed at once by an upload of the same size. If that is the same "
         "data, keep it on the GPU instead, which saves about %s. If not: %s"),
      wpl_rule_count (context, n_trips), wpl_rule_time (context, saved_ns), advice);
}
