#include "analysis/diff/series.h"

#include <math.h>
#include <stdlib.h>

#include "base/compare.h"

/* The standard error of a median of N normal values is this times their median deviation, over √N.
 */
#define ERROR_PER_DEVIATION 1.858
#define N_STANDARD_ERRORS 4

/* Few batches say little about the spread, so the floor grows by this over their number. */
#define FEW_BATCHES 4.0

/* A phase is so many batches in a row that all changed by this factor: too long for a stall, and
 * too much for clocks that ramp up. */
#define MIN_PHASE_BATCHES 4
#define MIN_PHASE_FACTOR 1.5

void
wpl_series_add (WplSeries *series, int64_t duration_ns)
{
  if (series->n_batches == 0 || series->n_added >= series->count)
    return;

  int64_t batch = series->n_added++ * series->n_batches / series->count;

  series->batch_ns[batch] += (double) duration_ns;
  series->batch_count[batch]++;
}

static double
get_batch_mean (const WplSeries *series, guint batch)
{
  return MAX (series->batch_ns[batch] / MAX (series->batch_count[batch], 1), 1);
}

static double
take_median (double *numbers, guint count)
{
  qsort (numbers, count, sizeof *numbers, wpl_compare_doubles);
  return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

/* The ratio of the totals if only the phase that matters most had changed, and all of it as little
 * as its least changed batch. 1 if there is no phase. */
static double
measure_phase (const WplSeries *before, const WplSeries *after)
{
  double total_ns = 0;
  double change_ns = 0;

  for (guint first = 0; first < before->n_batches; first++) {
    double lowest = INFINITY;
    double highest = 0;
    double phase_ns = 0;

    total_ns += before->batch_ns[first];
    for (guint last = first; last < before->n_batches; last++) {
      double ratio = get_batch_mean (after, last) / get_batch_mean (before, last);

      lowest = MIN (lowest, ratio);
      highest = MAX (highest, ratio);
      phase_ns += before->batch_ns[last];

      double least = CLAMP (1.0, lowest, highest);

      if (last - first + 1 >= MIN_PHASE_BATCHES && MAX (least, 1 / least) >= MIN_PHASE_FACTOR &&
          fabs (phase_ns * (least - 1)) > fabs (change_ns))
        change_ns = phase_ns * (least - 1);
    }
  }
  return 1 + change_ns / MAX (total_ns, 1);
}

WplShift
wpl_series_compare (const WplSeries *before, const WplSeries *after, WplNoiseFloor floor)
{
  guint count = before->n_batches;
  double means_ns[WPL_SERIES_MAX_BATCHES] = {0};
  double logs[WPL_SERIES_MAX_BATCHES] = {0};

  g_assert (count > 0 && count == after->n_batches);
  for (guint i = 0; i < count; i++) {
    means_ns[i] = get_batch_mean (before, i);
    logs[i] = log (get_batch_mean (after, i) / means_ns[i]);
  }

  double middle = take_median (logs, count);

  for (guint i = 0; i < count; i++)
    logs[i] = fabs (logs[i] - middle);

  double error = ERROR_PER_DEVIATION * take_median (logs, count) / sqrt (count);
  double least =
      (floor.share + floor.each_ns / take_median (means_ns, count)) * (1 + FEW_BATCHES / count);
  double noise = expm1 (N_STANDARD_ERRORS * error) + least;

  /* The median misses a change in half of the batches or fewer. Only with equal counts does a batch
   * hold the same launches in both runs. */
  if (floor.is_steady && before->count == after->count && fabs (middle) <= log1p (noise)) {
    double phase = measure_phase (before, after);

    if (fabs (log (phase)) > log1p (least))
      return (WplShift){phase, least, least};
  }
  return (WplShift){exp (middle), noise, least};
}
