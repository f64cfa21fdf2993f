#include "analysis/site-groups.h"

#include <string.h>

#include "analysis/labels.h"

/* The length of a site's name, less the number that tells one occurrence of a range from the next.
 */
static size_t
measure_stem (const WplTrace *trace, WplId site)
{
  const char *name = wpl_trace_get_site_name (trace, site);
  uint32_t kind = wpl_trace_get_site (trace, site)->kind;
  size_t length = strlen (name);
  size_t stem = length;

  while (stem > 0 && g_ascii_isdigit (name[stem - 1]))
    stem--;
  return (kind == WPL_KIND_RANGE || kind == WPL_KIND_OPERATOR) && stem > 0 &&
                 strchr ("# ", name[stem - 1])
             ? stem
             : length;
}

char *
wpl_site_group_dup_name (const WplTrace *trace, WplId site)
{
  const char *name = wpl_trace_get_site_name (trace, site);
  size_t stem = measure_stem (trace, site);

  return g_strdup_printf ("%.*s%s", (int) stem, name, name[stem] ? "…" : "");
}

static void
group_clear (gpointer data)
{
  g_free (((WplSiteGroup *) data)->label);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  int64_t first = ((const WplSiteGroup *) a)->total;
  int64_t second = ((const WplSiteGroup *) b)->total;

  return (first < second) - (first > second);
}

static gboolean
is_kernel (const WplTrace *trace, WplId site)
{
  return wpl_trace_get_site (trace, site)->kind == WPL_KIND_KERNEL;
}

/* Returns the whole names of the groups' kernels, and after them those of the trace's other kernels
 * that share a short name with one. A kernel's label is then the same in every list. */
static GPtrArray *
list_namesakes (const WplTrace *trace, const GArray *groups)
{
  g_autoptr (GHashTable) short_names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < groups->len; i++) {
    WplId site = g_array_index (groups, WplSiteGroup, i).site;

    if (!is_kernel (trace, site))
      continue;
    g_ptr_array_add (names, (gpointer) wpl_trace_get_site_name (trace, site));
    g_hash_table_add (listed, (gpointer) wpl_trace_get_site_name (trace, site));
    g_hash_table_add (short_names, (gpointer) wpl_trace_get_site_short_name (trace, site));
  }
  for (WplId site = 1; names->len > 0 && site <= wpl_trace_get_n_sites (trace); site++)
    if (is_kernel (trace, site) &&
        g_hash_table_contains (short_names, wpl_trace_get_site_short_name (trace, site)) &&
        g_hash_table_add (listed, (gpointer) wpl_trace_get_site_name (trace, site)))
      g_ptr_array_add (names, (gpointer) wpl_trace_get_site_name (trace, site));
  return names;
}

static void
label_groups (const WplTrace *trace, GArray *groups)
{
  g_autoptr (GPtrArray) names = list_namesakes (trace, groups);
  g_auto (GStrv) labels = wpl_labels_make ((const char *const *) names->pdata, names->len);

  for (guint i = 0, n_kernels = 0; i < groups->len; i++) {
    WplSiteGroup *group = &g_array_index (groups, WplSiteGroup, i);

    group->label = is_kernel (trace, group->site) ? g_strdup (labels[n_kernels++])
                                                  : wpl_site_group_dup_name (trace, group->site);
  }
}

GArray *
wpl_site_groups_add_up (const WplTrace *trace, const int64_t *amounts)
{
  GArray *groups = g_array_new (FALSE, TRUE, sizeof (WplSiteGroup));
  g_autoptr (GHashTable) ends = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_array_set_clear_func (groups, group_clear);
  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    if (amounts[site] <= 0)
      continue;

    g_autofree char *name = wpl_site_group_dup_name (trace, site);
    g_autofree char *key = g_strdup_printf ("%u %s", wpl_trace_get_site (trace, site)->kind, name);
    guint end = GPOINTER_TO_UINT (g_hash_table_lookup (ends, key));

    if (end == 0) {
      end = g_array_append_vals (groups, &(WplSiteGroup){site}, 1)->len;
      g_hash_table_insert (ends, g_steal_pointer (&key), GUINT_TO_POINTER (end));
    }

    WplSiteGroup *group = &g_array_index (groups, WplSiteGroup, end - 1);

    group->total += amounts[site];
    group->site = amounts[site] > amounts[group->site] ? site : group->site;
  }
  g_array_sort (groups, compare_totals);
  label_groups (trace, groups);
  return groups;
}

uint8_t *
wpl_site_group_list_sites (const WplTrace *trace, WplId member)
{
  uint8_t *sites = g_malloc0 ((size_t) wpl_trace_get_n_sites (trace) + 1);
  size_t stem = measure_stem (trace, member);

  for (WplId site = 1; member && site <= wpl_trace_get_n_sites (trace); site++)
    sites[site] =
        wpl_trace_get_site (trace, site)->kind == wpl_trace_get_site (trace, member)->kind &&
        measure_stem (trace, site) == stem &&
        strncmp (wpl_trace_get_site_name (trace, site), wpl_trace_get_site_name (trace, member),
                 stem) == 0;
  sites[member] = TRUE;
  return sites;
}
