#include "store/site-stats.h"

#include <math.h>
#include <string.h>

#include "store/chunk.h"

struct WplSiteStatsBuilder {
  GArray *tallies; /* WplTally, by site */
  GArray *used;    /* WplId: the sites whose tally is not empty */
};

const WplBlockLayout wpl_site_stats_layout = {
    .n_columns = WPL_STATS_N_COLUMNS,
    .n_dense = WPL_STATS_N_COLUMNS,
    .codings = {[WPL_STATS_SITE] = WPL_CODING_DELTA, [WPL_STATS_BYTES] = WPL_CODING_SIGNED},
};

WplTally
wpl_site_stats_get_tally (const WplBlock *stats, uint32_t row)
{
  WplTally tally = {
      .count = stats->columns[WPL_STATS_COUNT][row],
      .total_ns = stats->columns[WPL_STATS_TOTAL][row],
      .min_ns = stats->columns[WPL_STATS_MIN][row],
      .max_ns = stats->columns[WPL_STATS_MAX][row],
      .bytes = stats->columns[WPL_STATS_BYTES][row],
  };

  memcpy (&tally.squares_ns2, &stats->columns[WPL_STATS_SQUARES][row], sizeof (double));
  return tally;
}

gboolean
wpl_site_stats_are_valid (const WplBlock *stats, const WplNode *node)
{
  int64_t events_left = node->n_events;

  for (uint32_t row = 0; row < stats->n_rows; row++) {
    WplTally tally = wpl_site_stats_get_tally (stats, row);

    if (tally.count <= 0 || tally.count > events_left || tally.min_ns < 0 ||
        tally.max_ns < tally.min_ns || tally.total_ns < tally.max_ns ||
        !isfinite (tally.squares_ns2) || tally.squares_ns2 < 0)
      return FALSE;
    events_left -= tally.count;
  }
  return events_left == 0;
}

WplSiteStatsBuilder *
wpl_site_stats_builder_new (void)
{
  WplSiteStatsBuilder *builder = g_new (WplSiteStatsBuilder, 1);

  builder->tallies = g_array_new (FALSE, TRUE, sizeof (WplTally));
  builder->used = g_array_new (FALSE, FALSE, sizeof (WplId));
  return builder;
}

void
wpl_site_stats_builder_free (WplSiteStatsBuilder *builder)
{
  g_array_unref (builder->tallies);
  g_array_unref (builder->used);
  g_free (builder);
}

static inline WplTally *
use_tally (WplSiteStatsBuilder *builder, WplId site)
{
  if (G_UNLIKELY (site >= builder->tallies->len))
    g_array_set_size (builder->tallies, site + 1);

  WplTally *tally = &g_array_index (builder->tallies, WplTally, site);

  if (tally->count == 0)
    g_array_append_val (builder->used, site);
  return tally;
}

void
wpl_site_stats_builder_add_chunk (WplSiteStatsBuilder *builder, const WplBlock *chunk)
{
  for (uint32_t row = 0; row < chunk->n_rows; row++)
    wpl_tally_add (use_tally (builder, (WplId) chunk->columns[WPL_CHUNK_SITE][row]),
                   chunk->columns[WPL_CHUNK_END][row] - chunk->columns[WPL_CHUNK_START][row],
                   wpl_block_get (chunk, WPL_CHUNK_FIELDS + WPL_FIELD_BYTES, row));
}

void
wpl_site_stats_builder_add_stats (WplSiteStatsBuilder *builder, const WplBlock *stats)
{
  for (uint32_t row = 0; row < stats->n_rows; row++) {
    WplTally tally = wpl_site_stats_get_tally (stats, row);

    wpl_tally_merge (use_tally (builder, (WplId) stats->columns[WPL_STATS_SITE][row]), &tally);
  }
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  WplId first = *(const WplId *) a;
  WplId second = *(const WplId *) b;

  return (first > second) - (first < second);
}

WplBlock *
wpl_site_stats_builder_take (WplSiteStatsBuilder *builder)
{
  WplBlock *stats = wpl_block_new (&wpl_site_stats_layout, builder->used->len);

  g_array_sort (builder->used, compare_ids);
  for (uint32_t row = 0; row < stats->n_rows; row++) {
    WplId site = g_array_index (builder->used, WplId, row);
    WplTally *tally = &g_array_index (builder->tallies, WplTally, site);

    stats->columns[WPL_STATS_SITE][row] = site;
    stats->columns[WPL_STATS_COUNT][row] = tally->count;
    stats->columns[WPL_STATS_TOTAL][row] = tally->total_ns;
    stats->columns[WPL_STATS_MIN][row] = tally->min_ns;
    stats->columns[WPL_STATS_MAX][row] = tally->max_ns;
    stats->columns[WPL_STATS_BYTES][row] = tally->bytes;
    memcpy (&stats->columns[WPL_STATS_SQUARES][row], &tally->squares_ns2, sizeof (double));
    *tally = (WplTally){0};
  }
  g_array_set_size (builder->used, 0);
  return stats;
}
