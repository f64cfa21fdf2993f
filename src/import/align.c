#include "import/align.h"

#include <stdlib.h>

#include "base/compare.h"

#define MIN_PAIRS 3
#define MIN_PAIRS_TO_OVERRULE 6
#define RHYTHM_SAMPLES 32

/* By how much less a pairing must scatter to overrule one that pairs more. With few pairs, half the
 * scatter is often luck. */
#define MANY_PAIRS 64
#define RATIO_FOR_MANY 2
#define RATIO_FOR_FEW 8

#define ANY_DISTANCE INT64_MAX

/* Some sources round their times to this. */
#define MIN_SCATTER_NS 1000

/* Makes a median absolute deviation comparable with a standard deviation. */
#define MAD_TO_SIGMA 1.4826

/* A stretch of exchanges with one key. */
typedef struct {
  const WplExchange *items;
  guint count;
} Series;

static int64_t
find_median (GArray *times)
{
  g_array_sort (times, wpl_compare_int64s);

  const int64_t *sorted = (const int64_t *) times->data;
  int64_t low = sorted[(times->len - 1) / 2];

  return low + (sorted[times->len / 2] - low) / 2;
}

static Series
get_series (const GArray *exchanges, guint first)
{
  Series series = {&g_array_index (exchanges, WplExchange, first), 1};

  while (first + series.count < exchanges->len &&
         series.items[series.count].key == series.items->key)
    series.count++;
  return series;
}

/* Returns Series, two for each key that both have. */
static GArray *
list_common_series (const GArray *reference, const GArray *other, uint32_t flags)
{
  GArray *common = g_array_new (FALSE, FALSE, sizeof (Series));

  for (guint i = 0, j = 0; i < reference->len && j < other->len;) {
    Series pair[] = {get_series (reference, i), get_series (other, j)};

    if (pair[0].items->key == pair[1].items->key && (pair[0].items->flags & flags) == flags)
      g_array_append_vals (common, pair, 2);
    if (pair[0].items->key <= pair[1].items->key)
      i += pair[0].count;
    if (pair[0].items->key >= pair[1].items->key)
      j += pair[1].count;
  }
  return common;
}

static gboolean
overlap (const WplExchange *a, const WplExchange *b, int64_t offset_ns, int64_t slack_ns)
{
  return b->start_ns + offset_ns - a->end_ns <= slack_ns &&
         a->start_ns - (b->end_ns + offset_ns) <= slack_ns;
}

/* Pairs each of the other's exchanges with the one that ends nearest to it. They must also
 * overlap, give or take `slack_ns`. */
static WplClockOffset
pair_up (const GArray *common, int64_t offset_ns, int64_t slack_ns)
{
  g_autoptr (GArray) differences = g_array_new (FALSE, FALSE, sizeof (int64_t));
  guint n_on_gpu = 0;
  guint n_apart = 0;

  for (guint s = 0; s < common->len; s += 2) {
    const Series *series = &g_array_index (common, Series, s);
    const WplExchange *a = series[0].items;

    for (const WplExchange *b = series[1].items; b < series[1].items + series[1].count; b++) {
      int64_t end_ns = b->end_ns + offset_ns;

      while (a + 1 < series[0].items + series[0].count &&
             a[1].end_ns - end_ns <= end_ns - a->end_ns)
        a++;
      if (!overlap (a, b, offset_ns, slack_ns))
        continue;
      g_array_append_vals (differences, &(int64_t){a->end_ns - b->end_ns}, 1);
      n_on_gpu += (b->flags & WPL_EXCHANGE_ON_GPU) != 0;
      n_apart += !overlap (a, b, 0, MIN_SCATTER_NS);
    }
  }
  if (differences->len == 0)
    return (WplClockOffset){offset_ns};

  WplClockOffset fit = {find_median (differences), .n_pairs = differences->len,
                        .on_gpu = 2 * n_on_gpu > differences->len,
                        .is_needed = 4 * n_apart > differences->len};

  for (guint i = 0; i < differences->len; i++)
    g_array_index (differences, int64_t, i) =
        llabs (g_array_index (differences, int64_t, i) - fit.offset_ns);
  fit.scatter_ns = (int64_t) (MAD_TO_SIGMA * (double) find_median (differences));
  fit.scatter_ns = MAX (fit.scatter_ns, MIN_SCATTER_NS);
  return fit;
}

/* The last rank to arrive may be in a collective for less time than the ends scatter. */
static WplClockOffset
refine (const GArray *common, int64_t guess_ns, int64_t max_scatter_ns)
{
  WplClockOffset rough = pair_up (common, guess_ns, ANY_DISTANCE);

  return pair_up (common, rough.offset_ns,
                  rough.scatter_ns < max_scatter_ns ? 3 * rough.scatter_ns : MIN_SCATTER_NS);
}

/* The other's exchanges from `first` up to `end` have counterparts `lag` places further on. */
static void
find_shared_part (const Series *series, int lag, int *first, int *end)
{
  *first = MAX (0, -lag);
  *end = MIN ((int) series[1].count, (int) series[0].count - lag);
}

static int64_t
guess_from_lag (const Series *series, int lag)
{
  g_autoptr (GArray) differences = g_array_new (FALSE, FALSE, sizeof (int64_t));
  int first;
  int end;

  find_shared_part (series, lag, &first, &end);
  for (int i = first; i < end; i++)
    g_array_append_vals (
        differences, &(int64_t){series[0].items[i + lag].end_ns - series[1].items[i].end_ns}, 1);
  return find_median (differences);
}

/* No two steps take exactly as long, so the gaps between ends agree at one lag only. */
static int
find_lag_by_rhythm (const Series *series)
{
  int min_shared = (int) MAX (MIN (series[0].count, series[1].count) / 4, MIN_PAIRS);
  double least_misfit = G_MAXDOUBLE;
  int best = 0;

  for (int lag = min_shared - (int) series[1].count; lag <= (int) series[0].count - min_shared;
       lag++) {
    double misfit = 0;
    int n_samples = 0;
    int first;
    int end;

    find_shared_part (series, lag, &first, &end);
    for (int i = end - 1; i > first && n_samples < RHYTHM_SAMPLES; i--, n_samples++) {
      const WplExchange *a = &series[0].items[i + lag];
      const WplExchange *b = &series[1].items[i];

      misfit += (double) llabs ((a->end_ns - a[-1].end_ns) - (b->end_ns - b[-1].end_ns));
    }
    if (n_samples > 0 && misfit / n_samples < least_misfit) {
      least_misfit = misfit / n_samples;
      best = lag;
    }
  }
  return best;
}

static gboolean
fits_better (const WplClockOffset *fit, const WplClockOffset *best)
{
  if (fit->n_pairs > 2 * best->n_pairs || best->n_pairs < MIN_PAIRS)
    return fit->n_pairs > best->n_pairs;
  if (fit->n_pairs > best->n_pairs && fit->scatter_ns / 2 <= best->scatter_ns)
    return TRUE;
  return fit->n_pairs >= MAX (MIN_PAIRS_TO_OVERRULE, best->n_pairs / 2) &&
         fit->scatter_ns <
             best->scatter_ns / (fit->n_pairs >= MANY_PAIRS ? RATIO_FOR_MANY : RATIO_FOR_FEW);
}

static guint
count_possible_pairs (const Series *series)
{
  return MIN (series[0].count, series[1].count);
}

static gboolean
measure (const GArray *reference, const GArray *other, uint32_t flags, gboolean on_one_host,
         WplClockOffset *best)
{
  g_autoptr (GArray) common = list_common_series (reference, other, flags);
  const Series *longest = NULL;
  guint n_possible = 0;

  for (guint s = 0; s < common->len; s += 2) {
    const Series *series = &g_array_index (common, Series, s);

    n_possible += count_possible_pairs (series);
    if (!longest || count_possible_pairs (series) > count_possible_pairs (longest))
      longest = series;
  }
  if (!longest)
    return FALSE;

  /* Ends that have nothing to do with each other scatter by about a third of their spacing. */
  const Series *own = &longest[1];
  int64_t max_scatter_ns =
      (own->items[own->count - 1].end_ns - own->items->end_ns) / own->count / 8;
  const int lags[] = {0, find_lag_by_rhythm (longest)};

  /* There, a busy machine is a likelier reason for scatter than a clock that is a step off. */
  gboolean trusts_wall_clock =
      on_one_host && 4 * pair_up (common, 0, MIN_SCATTER_NS).n_pairs > 3 * n_possible;

  *best = refine (common, 0, max_scatter_ns);
  for (size_t i = 0; i < G_N_ELEMENTS (lags) && !trusts_wall_clock; i++) {
    WplClockOffset fit = refine (common, guess_from_lag (longest, lags[i]), max_scatter_ns);

    if (fits_better (&fit, best))
      *best = fit;
  }
  return best->n_pairs >= MAX (MIN_PAIRS, n_possible / 4) &&
         (own->count == 1 || best->scatter_ns < max_scatter_ns);
}

gboolean
wpl_align_measure (const GArray *reference, const GArray *other, gboolean on_one_host,
                   WplClockOffset *offset)
{
  return measure (reference, other, WPL_EXCHANGE_TOGETHER, on_one_host, offset) ||
         measure (reference, other, 0, on_one_host, offset);
}
