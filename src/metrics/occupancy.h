/* Theoretical occupancy: how many of a multiprocessor's warp slots a launch shape can fill, and
 * which resource runs out first. It is computed, not measured, and is a ceiling: a grid with too
 * few blocks reaches less.
 */
#pragma once

#include "metrics/architecture.h"

/* In the order in which they are worth reporting when several tie. */
typedef enum {
  WPL_LIMITER_REGISTERS,
  WPL_LIMITER_SHARED_MEMORY,
  WPL_LIMITER_BLOCKS, /* the blocks are so small that the block slots run out */
  WPL_LIMITER_WARPS,  /* no further whole block fits in the warp slots */
  WPL_N_LIMITERS
} WplLimiter;

/* The limit set by a resource that the block does not use. */
#define WPL_NO_BLOCK_LIMIT UINT32_MAX

/* What one block asks for. */
typedef struct {
  uint32_t threads;
  uint32_t registers;          /* per thread */
  uint64_t shared_bytes;       /* static and dynamic */
  uint32_t shared_limit_bytes; /* as in WplSite; 0 for all that the SM has */
} WplBlockNeeds;

typedef struct {
  uint32_t blocks; /* resident on one SM; 0 if the block does not fit */
  uint32_t warps;
  uint32_t max_warps;
  uint32_t block_limits[WPL_N_LIMITERS]; /* the blocks that each resource alone allows */
} WplOccupancy;

/* `needs->threads` must not be 0. */
WplOccupancy wpl_occupancy_compute (const WplArchitecture *architecture,
                                    const WplBlockNeeds *needs);

/* Returns FALSE if the trace lacks the block size, the register count or the GPU's limits, or if
 * they contradict each other. */
gboolean wpl_occupancy_for_launch (const WplDevice *device, const WplSite *site,
                                   WplOccupancy *occupancy);

/* From 0 to 1. */
double wpl_occupancy_get_fraction (const WplOccupancy *occupancy);

/* Whether this resource keeps the occupancy below 100%. Several may. */
gboolean wpl_occupancy_is_limited_by (const WplOccupancy *occupancy, WplLimiter limiter);

/* The first of those, or WPL_N_LIMITERS at full occupancy. */
WplLimiter wpl_occupancy_get_limiter (const WplOccupancy *occupancy);

/* A stable word for JSON, such as "shared-memory", and the same for people. */
const char *wpl_limiter_get_id (WplLimiter limiter);
const char *wpl_limiter_get_label (WplLimiter limiter);
