/* A sorted set of intervals that do not overlap, which remembers only its latest ones. It tells the
 * writer where a late event fits. Appending costs O(1), and inserting O(log n) and one page's move.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} WplInterval;

typedef struct {
  GPtrArray *pages;
  WplInterval last;
  int64_t horizon_ns; /* what lay before this is forgotten */
  uint32_t max_pages;
} WplCoverage;

/* It remembers at least about half of `memory` intervals. */
void wpl_coverage_init (WplCoverage *coverage, uint32_t memory);
void wpl_coverage_clear (WplCoverage *coverage);

/* Adds the interval, unless it overlaps one in the set or starts before the horizon. Intervals that
 * only meet do not overlap; an instant overlaps an interval that it lies strictly within. */
gboolean wpl_coverage_try_add (WplCoverage *coverage, WplInterval interval);

/* Adds the first part of `*rest` that the set does not cover, returns it as `piece`, and leaves
 * what follows in `*rest`. Returns FALSE if there is none. `*rest` must not start before the
 * horizon. */
gboolean wpl_coverage_fill_gap (WplCoverage *coverage, WplInterval *rest, WplInterval *piece);
