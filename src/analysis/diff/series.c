#include "analysis/diff/series.h"

#include <math.h>
#include <stdlib.h>

/* The standard error of a median of N normal values is this times their median deviation, over √N.
 */
#define ERROR_PER_DEVIATION 1.858
#define N_STANDARD_ERRORS 4

/* Few batches say little about the spread, so the floor grows by this over their number. */
#define FEW_BATCHES 4.0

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

static int
compare_numbers (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
take_median (double *numbers, guint count)
{
  qsort (numbers, count, sizeof *numbers, compare_numbers);
  return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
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

  return (WplShift){exp (middle), expm1 (N_STANDARD_ERRORS * error) + least, least};
}
