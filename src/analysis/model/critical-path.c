#include "analysis/model/critical-path.h"

#include <glib/gi18n-lib.h>

#include "analysis/model/causes.h"
#include "analysis/site-groups.h"

typedef struct {
  WplCriticalPath *path;
  const WplModel *model;
  const GArray *extent;
  const int64_t *shifts;
  int64_t time_ns; /* all after this is accounted for */
  int64_t *op_ns;  /* nullable */
  GArray *legs;    /* nullable; the latest first */
} Walker;

static int64_t
get_end (const Walker *walker, WplOpId op)
{
  return walker->model->ops[op].end_ns + (walker->shifts ? walker->shifts[op] : 0);
}

/* Steps back to `time_ns`, and returns how much of the extent that passes. */
static int64_t
step_back (Walker *walker, int64_t time_ns)
{
  int64_t passed_ns = wpl_extent_get_overlap (walker->extent, time_ns, walker->time_ns);

  walker->time_ns = MIN (walker->time_ns, time_ns);
  return passed_ns;
}

/* Notes that the path has come back to `walker->time_ns` on the operation's chain. */
static void
extend_leg (Walker *walker, WplOpId op)
{
  GArray *legs = walker->legs;

  if (!legs)
    return;

  const WplChain *chain = wpl_model_get_chain (walker->model, op);
  WplPathLeg *last = &g_array_index (legs, WplPathLeg, legs->len - 1);
  WplPathLeg leg = {walker->time_ns - (chain->is_stream ? walker->model->skew_ns : 0),
                    chain->track};

  if (leg.start_ns >= last->start_ns)
    return;
  if (leg.track == last->track)
    *last = leg;
  else
    g_array_append_val (legs, leg);
}

static void
pass_op (Walker *walker, WplOpId op, int64_t time_ns)
{
  int64_t passed_ns = step_back (walker, time_ns);

  extend_leg (walker, op);
  if (passed_ns > 0)
    wpl_op_set_add (walker->path->ops, op);
  if (walker->op_ns)
    walker->op_ns[op] += passed_ns;
  walker->path->site_ns[walker->model->ops[op].site] += passed_ns;
  walker->path->chain_ns[walker->model->ops[op].chain] += passed_ns;
}

static WplOpId
find_last_op (const Walker *walker)
{
  WplOpId last = 0;

  for (guint i = 1; i < walker->model->chains->len; i++) {
    const WplChain *chain = &g_array_index (walker->model->chains, WplChain, i);

    if (chain->last && !chain->is_bystander &&
        (!last || get_end (walker, chain->last) > get_end (walker, last)))
      last = chain->last;
  }
  return last;
}

static WplOpId
find_awaited (const Walker *walker, const WplWait *wait)
{
  const WplOpId *sources =
      &g_array_index (walker->model->wait_sources, WplOpId, wait->first_source);

  if (!walker->shifts)
    return wait->held_by;
  for (uint32_t i = 0; i < wait->n_sources; i++)
    if (get_end (walker, sources[i]) + wait->tail_ns >= get_end (walker, wait->call))
      return sources[i];
  return 0;
}

static WplCause
find_holder (const Walker *walker, WplOpId op)
{
  const WplModel *model = walker->model;
  WplCauses causes;

  wpl_causes_init (&causes, model, op);
  wpl_causes_add_edges (&causes, model, op, wpl_model_find_edges (model, op), model->edges->len);

  WplCause holder = *wpl_causes_get_binding (&causes);
  int64_t latest_ns = walker->shifts ? walker->shifts[holder.source] : 0;

  for (uint32_t i = 0; walker->shifts && i < causes.n_causes; i++) {
    int64_t shift_ns = walker->shifts[causes.causes[i].source] - MAX (causes.causes[i].slack_ns, 0);

    if (shift_ns > latest_ns) {
      latest_ns = shift_ns;
      holder = causes.causes[i];
    }
  }
  return holder;
}

static void
walk (Walker *walker)
{
  const WplModel *model = walker->model;
  WplCriticalPath *path = walker->path;
  WplOpId op = find_last_op (walker);
  WplOpId position = model->n_ops; /* of what was passed last; it only goes down */

  path->host_ns += op ? step_back (walker, model->ops[op].end_ns) : 0;
  while (op) {
    gboolean is_work = wpl_model_is_work (model, op);
    const WplWait *wait = is_work ? NULL : wpl_model_get_wait (model, op);
    WplOpId awaited = wait && wait->position <= position ? find_awaited (walker, wait) : 0;

    if (awaited) {
      /* The recorded wait may have been for something else, which the replay no longer waits for.
       */
      if (walker->shifts)
        step_back (walker, model->ops[awaited].end_ns + wait->tail_ns);
      pass_op (walker, op, model->ops[awaited].end_ns);
      position = op = awaited;
      continue;
    }

    WplCause holder = find_holder (walker, op);

    pass_op (walker, op, model->ops[op].start_ns);

    int64_t delay_ns = step_back (walker, holder.source ? holder.time_ns : model->start_ns);
    gboolean is_latency = is_work && model->ops[op].launch;

    *(is_latency ? &path->latency_ns : &path->host_ns) += delay_ns;
    path->chain_ns[model->ops[op].chain] += delay_ns;
    extend_leg (walker, op);
    position = op;
    op = holder.source;
  }
  path->host_ns += step_back (walker, model->start_ns);
}

static WplCriticalPath *
find_path (WplModel *model, const GArray *extent, const int64_t *shifts, int64_t *op_ns,
           GArray *legs)
{
  WplCriticalPath *path = g_new0 (WplCriticalPath, 1);

  path->model = wpl_model_ref (model);
  path->ops = wpl_op_set_new (model);
  path->site_ns = g_new0 (int64_t, (size_t) wpl_trace_get_n_sites (model->trace) + 1);
  path->chain_ns = g_new0 (int64_t, model->chains->len);
  walk (&(Walker){path, model, extent, shifts, model->end_ns, op_ns, legs});
  return path;
}

WplCriticalPath *
wpl_critical_path_new (WplModel *model, const GArray *extent, const int64_t *shifts)
{
  return find_path (model, extent, shifts, NULL, NULL);
}

int64_t *
wpl_critical_path_dup_op_times (WplModel *model)
{
  g_autoptr (GArray) extent = wpl_extent_new (model, &(WplScope) WPL_SCOPE_ALL);
  int64_t *op_ns = g_new0 (int64_t, model->n_ops);

  wpl_critical_path_free (find_path (model, extent, NULL, op_ns, NULL));
  return op_ns;
}

GArray *
wpl_critical_path_list_legs (WplModel *model)
{
  g_autoptr (GArray) nothing = g_array_new (FALSE, FALSE, sizeof (WplStretch));
  GArray *legs = g_array_new (FALSE, FALSE, sizeof (WplPathLeg));

  g_array_append_vals (legs, &(WplPathLeg){model->end_ns}, 1);
  wpl_critical_path_free (find_path (model, nothing, NULL, NULL, legs));

  WplPathLeg *first = (WplPathLeg *) legs->data;

  for (WplPathLeg *last = first + legs->len - 1; first < last; first++, last--) {
    WplPathLeg leg = *first;

    *first = *last;
    *last = leg;
  }
  return legs;
}

void
wpl_critical_path_free (WplCriticalPath *path)
{
  g_free (path->chain_ns);
  g_free (path->site_ns);
  g_free (path->ops);
  wpl_model_unref (path->model);
  g_free (path);
}

gboolean
wpl_critical_path_has_event (const WplCriticalPath *path, const WplEvent *event)
{
  const WplModel *model = path->model;
  gboolean is_work =
      (WPL_KINDS (wpl_trace_get_site (model->trace, event->site)->kind) & WPL_KINDS_GPU_WORK) != 0;
  int64_t start_ns = event->start_ns + (is_work ? model->skew_ns : 0);

  for (WplOpId op = wpl_model_find_op (model, start_ns);
       op < model->n_ops && model->ops[op].start_ns == start_ns; op++)
    if (model->ops[op].site == event->site && wpl_op_set_has (path->ops, op) &&
        (!is_work || wpl_model_get_chain (model, op)->track == event->track))
      return TRUE;
  return FALSE;
}

WplTable *
wpl_critical_path_build_table (const WplCriticalPath *path)
{
  static const WplTableColumn columns[] = {
      {"share", N_ ("Share"), WPL_VALUE_PERCENT},
      {"path_ns", N_ ("On the path"), WPL_VALUE_DURATION},
      {"kind", N_ ("Kind"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"label", N_ ("What"), WPL_VALUE_TEXT},
      {"name", N_ ("Name"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
  };
  WplTrace *trace = path->model->trace;
  WplTable *table =
      wpl_table_new ("critical_path", _ ("Critical path"), columns, G_N_ELEMENTS (columns));
  g_autoptr (GArray) groups = wpl_site_groups_add_up (trace, path->site_ns);
  double total_ns = (double) path->host_ns + (double) path->latency_ns;

  for (guint i = 0; i < groups->len; i++)
    total_ns += (double) g_array_index (groups, WplSiteGroup, i).total;
  for (guint i = 0; i < groups->len; i++) {
    const WplSiteGroup *group = &g_array_index (groups, WplSiteGroup, i);
    guint row = WPL_TABLE_ADD_ROW (
        table, wpl_value_percent ((double) group->total / total_ns),
        wpl_value_duration (group->total),
        wpl_value_text (wpl_kind_get_id (wpl_trace_get_site (trace, group->site)->kind)),
        wpl_value_text (group->label),
        wpl_value_text (wpl_trace_get_site_name (trace, group->site)));

    wpl_table_set_row_data (table, row, GUINT_TO_POINTER (group->site), NULL);
  }
  if (path->host_ns > 0)
    WPL_TABLE_ADD_ROW (table, wpl_value_percent ((double) path->host_ns / total_ns),
                       wpl_value_duration (path->host_ns), wpl_value_text ("host"),
                       wpl_value_text (_ ("(host work between calls)")), wpl_value_none ());
  if (path->latency_ns > 0)
    WPL_TABLE_ADD_ROW (table, wpl_value_percent ((double) path->latency_ns / total_ns),
                       wpl_value_duration (path->latency_ns), wpl_value_text ("latency"),
                       wpl_value_text (_ ("(launch latency)")), wpl_value_none ());
  wpl_table_sort (table, 1, TRUE);
  return table;
}
