/* Count, sum, extremes and spread of a set of events. Tallies merge in any order. */
#pragma once

#include <stdint.h>

/* All zeros is the empty tally. */
typedef struct {
  int64_t count;
  int64_t total_ns;
  int64_t min_ns;
  int64_t max_ns;
  int64_t bytes;      /* the sum of WPL_FIELD_BYTES */
  double squares_ns2; /* the sum of squared deviations from the mean duration */
} WplTally;

void wpl_tally_add (WplTally *tally, int64_t duration_ns, int64_t bytes);
void wpl_tally_merge (WplTally *tally, const WplTally *other);

/* Both are 0 where there are too few events to tell. */
double wpl_tally_get_mean (const WplTally *tally);
double wpl_tally_get_deviation (const WplTally *tally);
