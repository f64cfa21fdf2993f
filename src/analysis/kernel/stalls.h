/* What a warp does in a cycle, and why it waits. Current GPUs and nvprof name the reasons
 * differently; those that mean the same are one here.
 */
#pragma once

#include <glib.h>

typedef enum {
  WPL_STALL_ISSUING,
  WPL_STALL_NOT_SELECTED,
  WPL_STALL_LONG_SCOREBOARD,
  WPL_STALL_LG_THROTTLE,
  WPL_STALL_TEX_THROTTLE,
  WPL_STALL_DRAIN,
  WPL_STALL_CONSTANT_MISS,
  WPL_STALL_SHORT_SCOREBOARD,
  WPL_STALL_MIO_THROTTLE,
  WPL_STALL_WAIT,
  WPL_STALL_EXECUTION_DEPENDENCY,
  WPL_STALL_MATH_THROTTLE,
  WPL_STALL_TENSOR,
  WPL_STALL_DISPATCH,
  WPL_STALL_BARRIER,
  WPL_STALL_MEMBAR,
  WPL_STALL_SLEEPING,
  WPL_STALL_BRANCH,
  WPL_STALL_NO_INSTRUCTION,
  WPL_STALL_OTHER,
  WPL_N_STALLS
} WplStall;

/* Few enough to tell apart by colour. */
typedef enum {
  WPL_STALL_GROUP_READY,
  WPL_STALL_GROUP_MEMORY,
  WPL_STALL_GROUP_SHARED,
  WPL_STALL_GROUP_ARITHMETIC,
  WPL_STALL_GROUP_SYNC,
  WPL_STALL_GROUP_OTHER,
  WPL_N_STALL_GROUPS
} WplStallGroup;

typedef struct {
  const char *id; /* for scripts: Perfworks' name, where it has one */
  WplStallGroup group;
  const char *label; /* pass to _(), like the next two */
  const char *meaning;
  const char *advice; /* NULL where there is nothing to fix */
} WplStallInfo;

const WplStallInfo *wpl_stall_get_info (WplStall stall);
const char *wpl_stall_group_get_label (WplStallGroup group);

/* By a PC sample's reason. An unknown one is WPL_STALL_OTHER. */
WplStall wpl_stall_find (const char *reason);

/* Fills in each reason's share of warp time from an array of WplMetricValue. Returns FALSE, with
 * all shares 0, unless it holds enough of them to add up to a whole. */
gboolean wpl_stalls_read_metrics (const GArray *metrics, double shares[WPL_N_STALLS]);

/* The largest that is a wait, or WPL_N_STALLS if there is none. */
WplStall wpl_stalls_find_worst (const double amounts[WPL_N_STALLS]);

double wpl_stalls_add_group (const double amounts[WPL_N_STALLS], WplStallGroup group);
