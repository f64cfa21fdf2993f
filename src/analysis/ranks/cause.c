#include "analysis/ranks/cause.h"

#include "analysis/model/role.h"
#include "analysis/site-groups.h"
#include "query/exchanges.h"
#include "query/stats.h"

#define HOST_KINDS                                                                            \
  (WPL_KINDS (WPL_KIND_RANGE) | WPL_KINDS (WPL_KIND_OPERATOR) | WPL_KINDS (WPL_KIND_PYTHON) | \
   WPL_KINDS (WPL_KIND_DIRECTIVE) | WPL_KINDS_CALLS)

/* A range that holds this much of its parent's excess is the better answer. */
#define MIN_INNER_SHARE 0.75

typedef struct {
  const WplTrace *trace;
  WplTally *slow;
  WplTally *typical;
} Comparison;

/* Returns the straggler's excess by site, and its sum in `total_ns`. Each name's is at one site, as
 * a kernel with another launch shape is the same kernel. */
static int64_t *
list_excess (const Comparison *comparison, WplKinds kinds, int64_t *total_ns)
{
  const WplTrace *trace = comparison->trace;
  g_autofree WplId *by_name = g_new0 (WplId, (size_t) wpl_trace_get_n_strings (trace) + 1);
  int64_t *excess_ns = g_new0 (int64_t, (size_t) wpl_trace_get_n_sites (trace) + 1);

  *total_ns = 0;
  for (WplId id = 1; id <= wpl_trace_get_n_sites (trace); id++) {
    const WplSite *site = wpl_trace_get_site (trace, id);
    int64_t difference_ns = comparison->slow[id].total_ns - comparison->typical[id].total_ns;

    if (difference_ns == 0 || !(WPL_KINDS (site->kind) & kinds) ||
        wpl_exchange_get_key (trace, id, NULL) || wpl_role_is_sync (wpl_role_of_site (trace, id)))
      continue;
    by_name[site->name] = by_name[site->name] ? by_name[site->name] : id;
    excess_ns[by_name[site->name]] += difference_ns;
    *total_ns += difference_ns;
  }
  return excess_ns;
}

static void
take_group (WplRankCause *cause, const WplSiteGroup *group)
{
  cause->site = group->site;
  cause->label = g_strdup (group->label);
  cause->excess_ns = group->total;
}

static gboolean
blame_gpu (const Comparison *comparison, int64_t late_ns, WplRankCause *cause)
{
  int64_t total_ns;
  g_autofree int64_t *excess_ns = list_excess (comparison, WPL_KINDS_GPU_WORK, &total_ns);
  g_autoptr (GArray) groups = wpl_site_groups_add_up (comparison->trace, excess_ns);

  if (total_ns < late_ns / 2 || groups->len == 0)
    return FALSE;
  *cause = (WplRankCause){.on_gpu = TRUE, .excess_ns = total_ns};
  if (g_array_index (groups, WplSiteGroup, 0).total >= total_ns / 2)
    take_group (cause, &g_array_index (groups, WplSiteGroup, 0));
  return TRUE;
}

static void
blame_host (const Comparison *comparison, int64_t late_ns, WplRankCause *cause)
{
  int64_t total_ns;
  g_autofree int64_t *excess_ns = list_excess (comparison, HOST_KINDS, &total_ns);
  g_autoptr (GArray) groups = wpl_site_groups_add_up (comparison->trace, excess_ns);
  const WplSiteGroup *all = (const WplSiteGroup *) groups->data;
  const WplSiteGroup *innermost = all;

  if (groups->len == 0 || all->total < late_ns / 3)
    return;
  for (const WplSiteGroup *group = all;
       group < all + groups->len && (double) group->total >= MIN_INNER_SHARE * (double) all->total;
       group++)
    if (comparison->slow[group->site].total_ns < comparison->slow[innermost->site].total_ns)
      innermost = group;
  take_group (cause, innermost);
}

void
wpl_ranks_find_cause (WplRanks *ranks, int64_t start_ns, int64_t end_ns, GCancellable *cancellable)
{
  WplFilter filter = {start_ns, end_ns, .process = ranks->straggler->process};
  g_autofree WplTally *slow = wpl_stats_by_site (ranks->trace, &filter, cancellable);

  filter.process = ranks->typical->process;

  g_autofree WplTally *typical = wpl_stats_by_site (ranks->trace, &filter, cancellable);
  Comparison comparison = {ranks->trace, slow, typical};

  if (slow && typical && !blame_gpu (&comparison, ranks->straggler->late_ns, &ranks->cause))
    blame_host (&comparison, ranks->straggler->late_ns, &ranks->cause);
}
