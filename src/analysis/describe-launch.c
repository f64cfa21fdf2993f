#include "analysis/describe.h"

#include <glib/gi18n-lib.h>

#include "analysis/captions.h"
#include "metrics/occupancy.h"

static void
add_shared_memory (WplDescription *description, const WplSite *site)
{
  gboolean is_split = site->static_shared_bytes != 0 && site->dynamic_shared_bytes != 0;
  const char *title = _ ("Shared memory");

  if (!is_split && site->dynamic_shared_bytes != 0)
    title = _ ("Shared memory (dynamic)");
  wpl_description_add (
      description, "shared_bytes", title,
      wpl_value_bytes ((int64_t) site->static_shared_bytes + site->dynamic_shared_bytes));
  wpl_description_explain (description, _ ("Per block, static and dynamic together"));
  if (is_split)
    wpl_description_add (description, "dynamic_shared_bytes", _ ("Of which dynamic"),
                         wpl_value_bytes (site->dynamic_shared_bytes));
}

static const char *
advise (WplLimiter limiter)
{
  switch (limiter) {
  case WPL_LIMITER_REGISTERS:
    return _ ("Fewer registers per thread (__launch_bounds__ or -maxrregcount) would let more "
              "blocks share an SM, but the kernel slows down if they spill.");
  case WPL_LIMITER_SHARED_MEMORY:
    return _ ("Less shared memory per block would let more blocks share an SM.");
  case WPL_LIMITER_BLOCKS:
    return _ ("An SM holds only so many blocks: larger ones would fill more of it.");
  default:
    return _ (
        "A block size that divides the SM’s threads evenly, such as 256, would fill more of it.");
  }
}

static void
add_occupancy (WplDescription *description, const WplDevice *device, const WplSite *site)
{
  double blocks = (double) site->grid[0] * site->grid[1] * site->grid[2];
  WplOccupancy occupancy;
  WplLimiter limiter;

  wpl_report_add_heading (description->report, _ ("Occupancy"));
  if (!wpl_occupancy_for_launch (device, site, &occupancy)) {
    wpl_report_add_note (description->report, "%s",
                         _ ("Unknown: it takes the block size, the register count and the GPU’s "
                            "compute capability, and this trace lacks one of them."));
    return;
  }

  wpl_description_add (description, "theoretical_occupancy", _ ("Theoretical"),
                       wpl_value_percent (wpl_occupancy_get_fraction (&occupancy)));
  wpl_description_explain (
      description, _ ("The most warps that this launch shape can keep on a multiprocessor (SM), "
                      "out of those that the SM can hold. Computed, not measured."));
  wpl_description_take_text (description, NULL, _ ("Limited by"),
                             wpl_caption_limiters (&occupancy));
  wpl_description_take_text (
      description, NULL, _ ("Warps per SM"),
      g_strdup_printf (_ ("%u of %u"), occupancy.warps, occupancy.max_warps));
  wpl_description_add (description, "blocks_per_sm", _ ("Blocks per SM"),
                       wpl_value_count (occupancy.blocks));
  if (blocks > 0 && device->sm_count > 0) {
    wpl_description_add (description, "waves", _ ("Waves"),
                         wpl_value_number (blocks / occupancy.blocks / device->sm_count));
    wpl_description_explain (
        description, _ ("How many times the grid fills the GPU. Below 1, the theoretical occupancy "
                        "cannot be reached."));
  }

  limiter = wpl_occupancy_get_limiter (&occupancy);
  if (limiter != WPL_N_LIMITERS)
    wpl_description_add (description, "limiter", NULL,
                         wpl_value_text (wpl_limiter_get_id (limiter)));

  if (blocks > 0 && blocks < device->sm_count)
    wpl_report_add_note (description->report,
                         _ ("The grid has work for only %u of the GPU’s %u SMs."),
                         (unsigned) blocks, device->sm_count);
  else if (blocks > 0 && blocks < (double) occupancy.blocks * device->sm_count)
    wpl_report_add_note (description->report, "%s",
                         _ ("The grid is too small to reach this occupancy."));
  else if (limiter != WPL_N_LIMITERS)
    wpl_report_add_note (description->report, "%s", advise (limiter));
}

void
wpl_describe_launch (WplDescription *description, const char *heading, const WplDevice *device,
                     const WplSite *site)
{
  wpl_report_add_heading (description->report, heading);
  if (site->block[0] == 0 && site->grid[0] == 0) {
    wpl_report_add_note (description->report, "%s",
                         _ ("This trace does not hold launch shapes, so occupancy is unknown."));
    return;
  }

  wpl_description_take_text (description, "grid", _ ("Grid"), wpl_caption_dimensions (site->grid));
  wpl_description_explain (description, _ ("Blocks in x, y and z"));
  wpl_description_take_text (description, "block", _ ("Block"),
                             wpl_caption_dimensions (site->block));
  wpl_description_explain (description, _ ("Threads in x, y and z"));
  wpl_description_take_text (description, "cluster", _ ("Cluster"),
                             wpl_caption_dimensions (site->cluster));
  /* A source that gives no register count gives no shared memory either. */
  if (site->registers != 0) {
    wpl_description_add (description, "registers", _ ("Registers per thread"),
                         wpl_value_count (site->registers));
    add_shared_memory (description, site);
  }
  if (site->local_bytes != 0)
    wpl_description_add (description, "local_bytes", _ ("Local memory per thread"),
                         wpl_value_bytes (site->local_bytes));
  if (site->shared_limit_bytes != 0) {
    wpl_description_add (description, "shared_limit_bytes", _ ("Shared carve-out"),
                         wpl_value_bytes (site->shared_limit_bytes));
    wpl_description_explain (description,
                             _ ("The shared memory per SM that the driver set up for this launch"));
  }
  if (site->flags & WPL_SITE_COOPERATIVE)
    wpl_description_add (description, "cooperative", _ ("Cooperative"), wpl_value_boolean (TRUE));

  add_occupancy (description, device, site);
}
