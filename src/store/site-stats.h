/* A node's statistics: a block with one tally per site that occurs below it, sorted by site. */
#pragma once

#include "store/block.h"
#include "store/node.h"
#include "store/tally.h"

enum {
  WPL_STATS_SITE,
  WPL_STATS_COUNT,
  WPL_STATS_TOTAL,
  WPL_STATS_MIN,
  WPL_STATS_MAX,
  WPL_STATS_BYTES,
  WPL_STATS_SQUARES,
  WPL_STATS_N_COLUMNS
};

extern const WplBlockLayout wpl_site_stats_layout;

WplTally wpl_site_stats_get_tally (const WplBlock *stats, uint32_t row);

/* Whether statistics from a file agree with their node. */
gboolean wpl_site_stats_are_valid (const WplBlock *stats, const WplNode *node);

/* Gathers tallies by site, at a cost that does not depend on how many sites the trace has. */
typedef struct WplSiteStatsBuilder WplSiteStatsBuilder;

WplSiteStatsBuilder *wpl_site_stats_builder_new (void);
void wpl_site_stats_builder_free (WplSiteStatsBuilder *builder);
void wpl_site_stats_builder_add_chunk (WplSiteStatsBuilder *builder, const WplBlock *chunk);
void wpl_site_stats_builder_add_stats (WplSiteStatsBuilder *builder, const WplBlock *stats);

/* Returns all that was added, and starts afresh. */
WplBlock *wpl_site_stats_builder_take (WplSiteStatsBuilder *builder);
