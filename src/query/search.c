#include "query/search.h"

#include <string.h>

#include "query/stats.h"

#define UNSEARCHED_KINDS \
  (WPL_KINDS (WPL_KIND_SAMPLE) | WPL_KINDS (WPL_KIND_ALLOCATION) | WPL_KINDS (WPL_KIND_BUSY))

static gboolean
contains (const char *name, const char *folded_text)
{
  g_autofree char *folded =
      g_str_is_ascii (name) ? g_ascii_strdown (name, -1) : g_utf8_casefold (name, -1);

  return strstr (folded, folded_text) != NULL;
}

GBytes *
wpl_search_sites (WplTrace *trace, const char *text)
{
  g_autofree char *folded = g_utf8_casefold (text, -1);
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  uint8_t *sites = g_new0 (uint8_t, n_sites);

  for (WplId site = 1; site < n_sites; site++)
    sites[site] = !(WPL_KINDS (wpl_trace_get_site (trace, site)->kind) & UNSEARCHED_KINDS) &&
                  contains (wpl_trace_get_site_name (trace, site), folded);
  return g_bytes_new_take (sites, n_sites);
}

int64_t
wpl_search_count (WplTrace *trace, GBytes *sites, GCancellable *cancellable)
{
  WplFilter filter = WPL_FILTER_ALL;
  int64_t count = 0;

  filter.sites = g_bytes_get_data (sites, NULL);
  filter.n_sites = g_bytes_get_size (sites);

  g_autofree WplTally *tallies = wpl_stats_by_site (trace, &filter, cancellable);
  for (WplId site = 1; tallies != NULL && site <= wpl_trace_get_n_sites (trace); site++)
    count += tallies[site].count;
  return count;
}
