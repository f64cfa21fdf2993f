/* The faults that counters found inside kernels, such as uncoalesced-access, bank-conflicts,
 * divergence and register-spills. The kernel's page judges them, and the replay prices them.
 */
#include <math.h>

#include "analysis/rules/rule.h"

/* The kernels that take the most time; reading one's counters takes a query or two. */
#define MAX_KERNELS 32

GHashTable *
wpl_rule_read_kernel_pages (WplTrace *trace, GCancellable *cancellable)
{
  GHashTable *pages =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) wpl_kernel_page_free);
  g_autoptr (GArray) sites = wpl_kernel_profile_list_sites (trace, FALSE);

  for (guint i = 0; i < MIN (sites->len, MAX_KERNELS) && !g_cancellable_is_cancelled (cancellable);
       i++) {
    WplId site = g_array_index (sites, WplId, i);
    g_autoptr (WplKernelProfile) profile =
        wpl_kernel_profile_new (trace, &(WplKernelQuery){site}, cancellable, NULL);

    g_hash_table_insert (pages, GUINT_TO_POINTER (wpl_trace_get_site (trace, site)->name),
                         wpl_kernel_page_new (profile, NULL));
  }
  return pages;
}

const WplKernelPage *
wpl_rule_find_kernel_page (const WplRuleContext *context, WplOpId kernel)
{
  const WplKernelPage *page = g_hash_table_lookup (
      context->kernel_pages, GUINT_TO_POINTER (wpl_model_get_site (context->model, kernel)->name));

  return page != NULL && page->verdict->bound != WPL_BOUND_UNKNOWN ? page : NULL;
}

static gboolean
is_in_the_code (WplFaultKind kind)
{
  return kind == WPL_FAULT_UNCOALESCED || kind == WPL_FAULT_BANK_CONFLICTS ||
         kind == WPL_FAULT_SPILLS || kind == WPL_FAULT_DIVERGENCE || kind == WPL_FAULT_FP64;
}

/* A fault in the code holds for every launch, and one of the shape only for that shape. While the
 * grid is too small, which small-grid.c tells, nothing else can be priced. */
static const WplKernelFault *
find_fault (const WplRuleContext *context, WplOpId kernel, WplFaultKind kind)
{
  const WplKernelPage *page = wpl_rule_find_kernel_page (context, kernel);

  if (page == NULL || page->verdict->bound == WPL_BOUND_LAUNCH_SHAPE ||
      (!is_in_the_code (kind) && page->profile->site != context->model->ops[kernel].site))
    return NULL;
  for (guint i = 0; i < page->verdict->faults->len; i++) {
    const WplKernelFault *fault = &g_array_index (page->verdict->faults, WplKernelFault, i);

    if (fault->kind == kind && isfinite (fault->gain))
      return fault;
  }
  return NULL;
}

static double
judge (const WplRuleContext *context, WplOpId kernel, gpointer kind)
{
  const WplKernelFault *fault = find_fault (context, kernel, GPOINTER_TO_UINT (kind));

  return fault != NULL ? 1 - CLAMP (fault->work_gain, 0, 1) : 1;
}

/* What the counters cannot tell, and the fix depends on; nullable. */
static const char *
get_condition (WplFaultKind kind)
{
  if (kind == WPL_FAULT_FP64)
    return _ (
        "Its results do not need double precision. Functions such as exp() gain more than this.");
  return kind == WPL_FAULT_STALL
             ? _ ("Each thread can ask for four times as much data before it needs any of it.")
             : NULL;
}

static void
describe (WplRuleContext *context, WplFinding *finding, const char *name)
{
  const WplKernelPage *page = wpl_rule_find_kernel_page (context, finding->example);
  WplFaultKind kind = 0;

  while (!g_str_equal (wpl_fault_get_id (kind), finding->rule))
    kind++;

  const WplKernelFault *fault = find_fault (context, finding->example, kind);
  g_autofree char *place = fault->spot != NULL && fault->spot->file != 0
                               ? wpl_kernel_code_dup_place (page->profile->code, fault->spot)
                               : NULL;
  g_autofree char *where = place != NULL ? g_strdup_printf (_ ("It is worst at %s."), place) : NULL;

  /* Translators: what to do, such as "Remove the bank conflicts", and a kernel's name. */
  finding->title = g_strdup_printf (_ ("%s in %s"), fault->title, name);
  finding->evidence = g_strjoin (" ", fault->evidence, where, NULL);
  finding->advice = g_strdup (fault->advice);
  g_autofree char *assumption = g_strdup_printf (
      _ ("The fix saves %.0f%% of the kernel’s time, as estimated from the counters of one launch, "
         "and the other launches are like that one."),
      100 * fault->gain);

  g_autofree char *conditions = g_strjoin (" ", assumption, get_condition (kind), NULL);

  finding->assumption = g_strjoin (" ", conditions, page->verdict->caveat, NULL);
}

void
wpl_rule_kernel_faults (WplRuleContext *context)
{
  for (WplFaultKind kind = 0; kind < WPL_N_FAULTS && g_hash_table_size (context->kernel_pages) > 0;
       kind++)
    wpl_rule_judge_kernels (context, &(WplKernelRule){wpl_fault_get_id (kind), judge, describe,
                                                      GUINT_TO_POINTER (kind)});
}
