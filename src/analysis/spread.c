#include "analysis/spread.h"

#include <math.h>

#include "query/cursor.h"

#define MIN_EVENTS_FOR_OUTLIERS 5
#define LOGARITHMIC_ABOVE_RATIO 4

typedef struct {
  int64_t duration_ns;
  int64_t count;
  int64_t first_start_ns;
} Distinct;

struct WplSpread {
  WplTrace *trace;
  WplFilter filter; /* owns its arrays */
  GArray *distinct; /* of Distinct, by duration */
  WplTally tally;
  WplHistogram histogram;
  int64_t outlier_bound_ns;
  WplEvent slowest[WPL_SPREAD_MAX_SLOWEST];
  uint32_t n_slowest;
};

static gboolean
is_slower (const WplEvent *a, const WplEvent *b)
{
  int64_t difference = wpl_event_get_duration (a) - wpl_event_get_duration (b);

  return difference > 0 || (difference == 0 && a->start_ns < b->start_ns);
}

static void
keep_if_slow (WplSpread *spread, const WplEvent *event)
{
  uint32_t at = spread->n_slowest;

  if (at < WPL_SPREAD_MAX_SLOWEST)
    spread->n_slowest++;
  else if (!is_slower (event, &spread->slowest[--at]))
    return;
  for (; at > 0 && is_slower (event, &spread->slowest[at - 1]); at--)
    spread->slowest[at] = spread->slowest[at - 1];
  spread->slowest[at] = *event;
}

static int
compare_distinct (gconstpointer a, gconstpointer b)
{
  return ((const Distinct *) a)->duration_ns < ((const Distinct *) b)->duration_ns ? -1 : 1;
}

static void
scan (WplSpread *spread, WplEventFunc keep, gpointer user_data, GCancellable *cancellable)
{
  g_autoptr (GHashTable) positions = g_hash_table_new (NULL, NULL); /* counted from 1 */
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (spread->trace, &spread->filter, WPL_CURSOR_ANY_ORDER, cancellable);
  WplEvent event;

  while (wpl_cursor_next (cursor, &event)) {
    int64_t duration_ns = wpl_event_get_duration (&event);
    gpointer key = GSIZE_TO_POINTER (duration_ns);
    guint position;

    if (keep != NULL && !keep (&event, user_data))
      continue;
    position = GPOINTER_TO_UINT (g_hash_table_lookup (positions, key));
    if (position == 0) {
      Distinct first = {duration_ns, 1, event.start_ns};

      g_array_append_val (spread->distinct, first);
      g_hash_table_insert (positions, key, GUINT_TO_POINTER (spread->distinct->len));
    } else {
      Distinct *seen = &g_array_index (spread->distinct, Distinct, position - 1);

      seen->count++;
      seen->first_start_ns = MIN (seen->first_start_ns, event.start_ns);
    }
    wpl_tally_add (&spread->tally, duration_ns, event.fields[WPL_FIELD_BYTES]);
    keep_if_slow (spread, &event);
  }
  g_array_sort (spread->distinct, compare_distinct);
}

static int64_t
find_outlier_bound (const WplSpread *spread)
{
  double lower = (double) wpl_spread_get_percentile (spread, 25);
  double median = (double) wpl_spread_get_percentile (spread, 50);
  double upper = (double) wpl_spread_get_percentile (spread, 75);
  double bound = MAX (upper + 3 * (upper - lower), 1.5 * median);

  if (spread->tally.count < MIN_EVENTS_FOR_OUTLIERS || bound >= (double) INT64_MAX)
    return INT64_MAX;
  return (int64_t) bound;
}

/* Bins hold whole nanoseconds, so a narrow spread gets fewer of them. */
static void
lay_out_bins (WplHistogram *histogram, int64_t min_ns, int64_t max_ns)
{
  double low = (double) MAX (min_ns, 1);
  double ratio = (double) max_ns / low;
  int64_t width_ns = (max_ns - min_ns) / WPL_SPREAD_MAX_BINS;
  int64_t from_ns = min_ns;

  histogram->logarithmic = ratio > LOGARITHMIC_ABOVE_RATIO;
  for (uint32_t i = 1;; i++) {
    int64_t to_ns = from_ns + MIN (width_ns, max_ns - from_ns);

    if (histogram->logarithmic && i == WPL_SPREAD_MAX_BINS)
      to_ns = max_ns;
    else if (histogram->logarithmic)
      to_ns = MAX (from_ns, (int64_t) (low * pow (ratio, (double) i / WPL_SPREAD_MAX_BINS)));

    histogram->bins[histogram->n_bins++] = (WplBin){.min_ns = from_ns, .max_ns = to_ns};
    if (to_ns >= max_ns)
      return;
    from_ns = to_ns + 1;
  }
}

static void
fill_bins (WplSpread *spread)
{
  WplBin *bin = spread->histogram.bins;

  for (guint i = 0; i < spread->distinct->len; i++) {
    const Distinct *distinct = &g_array_index (spread->distinct, Distinct, i);

    while (distinct->duration_ns > bin->max_ns)
      bin++;
    bin->count += distinct->count;
    bin->slowest_ns = distinct->duration_ns;
    bin->slowest_start_ns = distinct->first_start_ns;
    if (distinct->duration_ns > spread->outlier_bound_ns)
      bin->n_outliers += distinct->count;
  }
}

WplSpread *
wpl_spread_new (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable)
{
  return wpl_spread_new_where (trace, filter, NULL, NULL, cancellable);
}

WplSpread *
wpl_spread_new_where (WplTrace *trace, const WplFilter *filter, WplEventFunc keep,
                      gpointer user_data, GCancellable *cancellable)
{
  g_autoptr (WplSpread) spread = g_atomic_rc_box_new0 (WplSpread);

  spread->trace = wpl_trace_ref (trace);
  spread->filter = *filter;
  spread->filter.tracks = g_memdup2 (filter->tracks, filter->n_tracks * sizeof (WplId));
  spread->filter.sites = g_memdup2 (filter->sites, filter->n_sites);
  spread->distinct = g_array_new (FALSE, FALSE, sizeof (Distinct));

  scan (spread, keep, user_data, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  spread->outlier_bound_ns = find_outlier_bound (spread);
  if (spread->tally.count > 0) {
    lay_out_bins (&spread->histogram, spread->tally.min_ns, spread->tally.max_ns);
    fill_bins (spread);
  }
  return g_steal_pointer (&spread);
}

WplSpread *
wpl_spread_new_for_name (WplTrace *trace, WplId site, GCancellable *cancellable)
{
  const WplSite *wanted = wpl_trace_get_site (trace, site);
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  g_autofree uint8_t *sites = g_malloc0 (n_sites);
  WplFilter filter = WPL_FILTER_ALL;

  for (WplId id = 1; id < n_sites; id++) {
    const WplSite *other = wpl_trace_get_site (trace, id);

    sites[id] = other->kind == wanted->kind && other->name == wanted->name;
  }
  filter.kinds = WPL_KINDS (wanted->kind);
  filter.sites = sites;
  filter.n_sites = n_sites;
  return wpl_spread_new (trace, &filter, cancellable);
}

WplSpread *
wpl_spread_ref (WplSpread *spread)
{
  return g_atomic_rc_box_acquire (spread);
}

static void
clear (gpointer data)
{
  WplSpread *spread = data;

  wpl_trace_unref (spread->trace);
  g_free ((gpointer) spread->filter.tracks);
  g_free ((gpointer) spread->filter.sites);
  g_array_unref (spread->distinct);
}

void
wpl_spread_unref (WplSpread *spread)
{
  g_atomic_rc_box_release_full (spread, clear);
}

const WplTally *
wpl_spread_get_tally (const WplSpread *spread)
{
  return &spread->tally;
}

const WplHistogram *
wpl_spread_get_histogram (const WplSpread *spread)
{
  return &spread->histogram;
}

int64_t
wpl_spread_get_percentile (const WplSpread *spread, uint32_t percent)
{
  int64_t rank = (spread->tally.count * MIN (percent, 100) + 99) / 100;

  for (guint i = 0; i < spread->distinct->len; i++) {
    const Distinct *distinct = &g_array_index (spread->distinct, Distinct, i);

    rank -= distinct->count;
    if (rank <= 0)
      return distinct->duration_ns;
  }
  return 0;
}

int64_t
wpl_spread_count_outliers (const WplSpread *spread)
{
  int64_t count = 0;

  for (uint32_t i = 0; i < spread->histogram.n_bins; i++)
    count += spread->histogram.bins[i].n_outliers;
  return count;
}

const WplEvent *
wpl_spread_get_slowest (const WplSpread *spread, uint32_t *count)
{
  *count = spread->n_slowest;
  return spread->slowest;
}

gboolean
wpl_spread_find_slowest (const WplSpread *spread, const WplBin *bin, WplEvent *event)
{
  g_autoptr (WplCursor) cursor = NULL;
  WplFilter filter = spread->filter;

  if (bin->count == 0)
    return FALSE;

  filter.start_ns = bin->slowest_start_ns;
  filter.end_ns = bin->slowest_start_ns + 1;
  filter.touching = FALSE;
  cursor = wpl_cursor_new (spread->trace, &filter, WPL_CURSOR_FORWARD, NULL);
  while (wpl_cursor_next (cursor, event))
    if (wpl_event_get_duration (event) == bin->slowest_ns)
      return TRUE;
  return FALSE;
}

int
wpl_histogram_find_bin (const WplHistogram *histogram, int64_t duration_ns)
{
  for (uint32_t i = 0; i < histogram->n_bins; i++)
    if (duration_ns >= histogram->bins[i].min_ns && duration_ns <= histogram->bins[i].max_ns)
      return (int) i;
  return -1;
}
