#include "metrics/occupancy.h"

#include <glib/gi18n-lib.h>

#define MAX_THREADS_PER_BLOCK 1024
#define REGISTER_UNIT 256
/* A block must fit with its warps dealt over four partitions, even on GP100, which has two. */
#define LAUNCH_CHECK_PARTITIONS 4

static uint64_t
round_up (uint64_t value, uint64_t unit)
{
  return (value + unit - 1) / unit * unit;
}

static uint32_t
limit_by_registers (const WplArchitecture *architecture, uint32_t registers, uint32_t warps)
{
  uint64_t per_warp = round_up ((uint64_t) registers * WPL_WARP_SIZE, REGISTER_UNIT);
  uint64_t per_partition = architecture->registers / architecture->partitions;

  if (per_warp == 0)
    return WPL_NO_BLOCK_LIMIT;
  if (per_warp > architecture->registers_per_block / round_up (warps, LAUNCH_CHECK_PARTITIONS))
    return 0;
  return (uint32_t) (per_partition / per_warp * architecture->partitions / warps);
}

static uint32_t
limit_by_shared (const WplArchitecture *architecture, uint64_t needed, uint32_t available)
{
  uint64_t per_block =
      round_up (needed + architecture->reserved_shared_bytes, architecture->shared_unit_bytes);

  return per_block == 0 ? WPL_NO_BLOCK_LIMIT : (uint32_t) (available / per_block);
}

WplOccupancy
wpl_occupancy_compute (const WplArchitecture *architecture, const WplBlockNeeds *needs)
{
  WplOccupancy result = {.max_warps = architecture->max_warps, .blocks = WPL_NO_BLOCK_LIMIT};
  uint32_t warps = (uint32_t) (round_up (needs->threads, WPL_WARP_SIZE) / WPL_WARP_SIZE);
  uint32_t *limits = result.block_limits;
  uint32_t as_set_up;

  g_return_val_if_fail (warps > 0, (WplOccupancy){0});

  limits[WPL_LIMITER_REGISTERS] = limit_by_registers (architecture, needs->registers, warps);
  limits[WPL_LIMITER_SHARED_MEMORY] =
      limit_by_shared (architecture, needs->shared_bytes, architecture->shared_bytes);
  limits[WPL_LIMITER_BLOCKS] = architecture->max_blocks;
  limits[WPL_LIMITER_WARPS] =
      needs->threads > MAX_THREADS_PER_BLOCK ? 0 : architecture->max_warps / warps;
  for (int i = 0; i < WPL_N_LIMITERS; i++)
    result.blocks = MIN (result.blocks, limits[i]);

  /* The driver sets up little more shared memory than the other limits can use, so its choice is
   * to blame only where it alone lowers the result. */
  as_set_up = limit_by_shared (architecture, needs->shared_bytes, needs->shared_limit_bytes);
  if (as_set_up > 0 && as_set_up < result.blocks)
    result.blocks = limits[WPL_LIMITER_SHARED_MEMORY] = as_set_up;

  result.warps = result.blocks * warps;
  return result;
}

gboolean
wpl_occupancy_for_launch (const WplDevice *device, const WplSite *site, WplOccupancy *occupancy)
{
  double threads = (double) site->block[0] * site->block[1] * site->block[2];
  WplArchitecture architecture;

  if (threads < 1 || threads > MAX_THREADS_PER_BLOCK || site->registers == 0 ||
      !wpl_architecture_for_device (device, &architecture))
    return FALSE;

  WplBlockNeeds needs = {
      .threads = (uint32_t) threads,
      .registers = site->registers,
      .shared_bytes = (uint64_t) site->static_shared_bytes + site->dynamic_shared_bytes,
      .shared_limit_bytes = site->shared_limit_bytes,
  };
  *occupancy = wpl_occupancy_compute (&architecture, &needs);
  return occupancy->blocks > 0;
}

double
wpl_occupancy_get_fraction (const WplOccupancy *occupancy)
{
  return occupancy->max_warps == 0 ? 0 : (double) occupancy->warps / occupancy->max_warps;
}

gboolean
wpl_occupancy_is_limited_by (const WplOccupancy *occupancy, WplLimiter limiter)
{
  return occupancy->warps < occupancy->max_warps &&
         occupancy->block_limits[limiter] == occupancy->blocks;
}

WplLimiter
wpl_occupancy_get_limiter (const WplOccupancy *occupancy)
{
  int limiter = 0;

  while (limiter < WPL_N_LIMITERS && !wpl_occupancy_is_limited_by (occupancy, limiter))
    limiter++;
  return limiter;
}

static const struct {
  const char *id;
  const char *label;
} limiters[WPL_N_LIMITERS] = {
    [WPL_LIMITER_REGISTERS] = {"registers", N_ ("registers")},
    [WPL_LIMITER_SHARED_MEMORY] = {"shared-memory", N_ ("shared memory")},
    [WPL_LIMITER_BLOCKS] = {"blocks", N_ ("small blocks")},
    [WPL_LIMITER_WARPS] = {"warps", N_ ("block size")},
};

const char *
wpl_limiter_get_id (WplLimiter limiter)
{
  return limiters[limiter].id;
}

const char *
wpl_limiter_get_label (WplLimiter limiter)
{
  return _ (limiters[limiter].label);
}
