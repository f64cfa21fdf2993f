/* Says which events a query is about. Start from WPL_FILTER_ALL, and narrow it. A query copies
 * what it needs, so the arrays need only outlive the call that takes the filter.
 */
#pragma once

#include "store/trace.h"

typedef struct {
  /* An event belongs to the window [start_ns, end_ns) if it starts in it or, with `touching`,
   * if any part of it lies in it. */
  int64_t start_ns;
  int64_t end_ns;
  gboolean touching;

  WplKinds kinds; /* 0 for all */
  WplId process;  /* 0 for all */
  WplId device;   /* 0 for all */

  const WplId *tracks; /* NULL for all that are not derived */
  uint32_t n_tracks;
  gboolean one_lane; /* only the lane at `depth` of each track */
  uint32_t depth;

  const uint8_t *sites; /* NULL for all; else indexed by site id, non-zero to keep */
  uint32_t n_sites;     /* the length of `sites`; higher ids are left out */

  uint64_t correlation; /* 0 for any; ids are per process, so set `process` too */
} WplFilter;

#define WPL_FILTER_ALL                         \
  {                                            \
    .start_ns = INT64_MIN, .end_ns = INT64_MAX \
  }
