#include "store/tally.h"

#include <math.h>

#include "store/integers.h"

void
wpl_tally_add (WplTally *tally, int64_t duration_ns, int64_t bytes)
{
  if (tally->count == 0) {
    *tally = (WplTally){1, duration_ns, duration_ns, duration_ns, bytes, 0};
    return;
  }

  /* Welford's update, with one division. */
  double count = (double) tally->count;
  double offset = (double) duration_ns * count - (double) tally->total_ns;

  tally->squares_ns2 += offset * offset / (count * (count + 1));
  tally->count = wpl_add_saturating (tally->count, 1);
  tally->total_ns = wpl_add_saturating (tally->total_ns, duration_ns);
  tally->bytes = wpl_add_saturating (tally->bytes, bytes);
  if (duration_ns < tally->min_ns)
    tally->min_ns = duration_ns;
  if (duration_ns > tally->max_ns)
    tally->max_ns = duration_ns;
}

void
wpl_tally_merge (WplTally *tally, const WplTally *other)
{
  if (other->count == 0)
    return;
  if (tally->count == 0) {
    *tally = *other;
    return;
  }

  double ours = (double) tally->count;
  double theirs = (double) other->count;
  double offset = wpl_tally_get_mean (other) - wpl_tally_get_mean (tally);

  tally->squares_ns2 += other->squares_ns2 + offset * offset * ours * theirs / (ours + theirs);
  tally->count = wpl_add_saturating (tally->count, other->count);
  tally->total_ns = wpl_add_saturating (tally->total_ns, other->total_ns);
  tally->bytes = wpl_add_saturating (tally->bytes, other->bytes);
  if (other->min_ns < tally->min_ns)
    tally->min_ns = other->min_ns;
  if (other->max_ns > tally->max_ns)
    tally->max_ns = other->max_ns;
}

double
wpl_tally_get_mean (const WplTally *tally)
{
  return tally->count > 0 ? (double) tally->total_ns / (double) tally->count : 0;
}

double
wpl_tally_get_deviation (const WplTally *tally)
{
  return tally->count > 1 ? sqrt (tally->squares_ns2 / (double) (tally->count - 1)) : 0;
}
