#include "analysis/ranks/ranks.h"

#include "analysis/ranks/cause.h"
#include "analysis/ranks/meetings.h"
#include "query/cursor.h"

/* A straggler is this many times as late as a typical rank, and costs this share of the time. */
#define MIN_LATE_RATIO 3
#define MIN_LATE_SHARE 0.02

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} Span;

/* One exchange of one rank. */
typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  int64_t complete_ns; /* when the last rank arrived */
  double *idle_share;  /* nullable: gets the part of its wait without compute */
} Visit;

typedef struct {
  WplRanks *result;
  WplFilter filter;
  GCancellable *cancellable;
  GArray *exchanges;
  GArray *meetings;
  double *idle_shares; /* by meeting, of its typical member; 0 for one that is blamed on nobody */
  WplRank *by_process;
  guint n_processes; /* the highest id, plus 1 */
} Survey;

gboolean
wpl_trace_has_ranks (const WplTrace *trace)
{
  int32_t seen = -1;

  for (WplId id = 1; id <= wpl_trace_get_n_processes (trace); id++) {
    int32_t rank = wpl_trace_get_process (trace, id)->rank;

    if (rank >= 0 && seen >= 0 && rank != seen)
      return TRUE;
    seen = MAX (seen, rank);
  }
  return wpl_trace_get_meta (trace, WPL_META_MERGED_FILES) != NULL;
}

/* Spans must come in order of start. */
static void
unite (GArray *spans, int64_t start_ns, int64_t end_ns)
{
  Span *last = spans->len > 0 ? &g_array_index (spans, Span, spans->len - 1) : NULL;

  if (last && start_ns <= last->end_ns)
    last->end_ns = MAX (last->end_ns, end_ns);
  else if (end_ns > start_ns)
    g_array_append_vals (spans, &(Span){start_ns, end_ns}, 1);
}

static int64_t
measure_overlap (const GArray *spans, int64_t start_ns, int64_t end_ns)
{
  const Span *items = (const Span *) spans->data;
  int64_t total_ns = 0;
  guint low = 0;

  for (guint high = spans->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (items[middle].end_ns <= start_ns)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < spans->len && items[low].start_ns < end_ns; low++)
    total_ns += MIN (items[low].end_ns, end_ns) - MAX (items[low].start_ns, start_ns);
  return total_ns;
}

static int64_t
measure (const GArray *spans)
{
  return measure_overlap (spans, INT64_MIN, INT64_MAX);
}

static const WplExchange *
get_members (const Survey *survey, const WplMeeting *meeting)
{
  return &g_array_index (survey->exchanges, WplExchange, meeting->first);
}

static guint
get_typical_index (const WplMeeting *meeting)
{
  return (meeting->count - 1) / 2;
}

/* Returns a GArray of Visit for each process. */
static GPtrArray *
list_visits (Survey *survey)
{
  GPtrArray *visits = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autofree Visit *all = g_new0 (Visit, survey->exchanges->len + 1);
  const WplExchange *exchanges = (const WplExchange *) survey->exchanges->data;

  for (guint i = 0; i < survey->exchanges->len; i++)
    all[i] = (Visit){exchanges[i].start_ns, exchanges[i].end_ns, exchanges[i].start_ns};
  for (guint m = 0; m < survey->meetings->len; m++) {
    const WplMeeting *meeting = &g_array_index (survey->meetings, WplMeeting, m);
    const WplExchange *last = &exchanges[meeting->first + meeting->count - 1];
    gboolean is_first = FALSE;

    for (guint i = meeting->first; i < meeting->first + meeting->count; i++) {
      is_first |= survey->by_process[exchanges[i].process].n_matched++ == 0;
      all[i].complete_ns = MIN (last->start_ns, all[i].end_ns);
    }
    survey->by_process[last->process].n_last++;
    /* The first meeting only shows in which order the ranks, or their profilers, started. */
    if (!is_first)
      all[meeting->first + get_typical_index (meeting)].idle_share = &survey->idle_shares[m];
  }
  for (guint id = 0; id < survey->n_processes; id++)
    g_ptr_array_add (visits, g_array_new (FALSE, FALSE, sizeof (Visit)));
  for (guint i = 0; i < survey->exchanges->len; i++)
    g_array_append_val (visits->pdata[exchanges[i].process], all[i]);
  return visits;
}

static int
compare_visits (gconstpointer a, gconstpointer b)
{
  int64_t first = ((const Visit *) a)->start_ns;
  int64_t second = ((const Visit *) b)->start_ns;

  return (first > second) - (first < second);
}

static GArray *
list_compute (const Survey *survey, WplId process, const uint8_t *compute_sites)
{
  WplTrace *trace = survey->result->trace;
  GArray *spans = g_array_new (FALSE, FALSE, sizeof (Span));
  WplFilter filter = {survey->filter.start_ns,
                      survey->filter.end_ns,
                      .kinds = WPL_KINDS (WPL_KIND_KERNEL),
                      .process = process,
                      .sites = compute_sites,
                      .n_sites = wpl_trace_get_n_sites (trace) + 1};
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (trace, &filter, WPL_CURSOR_FORWARD, survey->cancellable);
  WplEvent kernel;

  while (wpl_cursor_next (cursor, &kernel))
    unite (spans, kernel.start_ns, kernel.end_ns);
  return spans;
}

static void
add_up_rank (WplRank *rank, GArray *visits, const GArray *compute)
{
  g_autoptr (GArray) communication = g_array_new (FALSE, FALSE, sizeof (Span));
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (Span));

  g_array_sort (visits, compare_visits);
  for (guint i = 0; i < visits->len; i++) {
    const Visit *visit = &g_array_index (visits, Visit, i);

    unite (communication, visit->start_ns, visit->end_ns);
    unite (waiting, visit->start_ns, visit->complete_ns);
    if (visit->idle_share && visit->complete_ns > visit->start_ns)
      *visit->idle_share =
          1 - (double) measure_overlap (compute, visit->start_ns, visit->complete_ns) /
                  (double) (visit->complete_ns - visit->start_ns);
  }
  rank->n_exchanges = visits->len;
  rank->compute_ns = measure (compute);
  rank->waiting_ns = measure (waiting);
  rank->exposed_ns = rank->communication_ns = measure (communication);
  for (guint i = 0; i < communication->len; i++) {
    const Span *span = &g_array_index (communication, Span, i);

    rank->exposed_ns -= measure_overlap (compute, span->start_ns, span->end_ns);
  }
}

static void
add_up_ranks (Survey *survey)
{
  const WplTrace *trace = survey->result->trace;
  g_autofree uint8_t *compute_sites = g_malloc0 ((size_t) wpl_trace_get_n_sites (trace) + 1);
  g_autoptr (GPtrArray) visits = list_visits (survey);

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++)
    compute_sites[site] = wpl_exchange_get_key (trace, site, NULL) == 0;
  for (WplId id = 1; id < survey->n_processes; id++) {
    g_autoptr (GArray) compute = list_compute (survey, id, compute_sites);

    survey->by_process[id].process = id;
    add_up_rank (&survey->by_process[id], visits->pdata[id], compute);
  }
}

/* Exchanges that are under way together wait for the same delay, which must count once. */
static int64_t
count_once (int64_t *counted_until_ns, int64_t start_ns, int64_t end_ns, double share)
{
  start_ns = MAX (start_ns, *counted_until_ns);
  if (end_ns <= start_ns || share <= 0)
    return 0;
  *counted_until_ns = end_ns;
  return (int64_t) (share * (double) (end_ns - start_ns));
}

static void
add_up_lateness (Survey *survey)
{
  g_autofree int64_t *until_ns = g_new (int64_t, survey->n_processes);

  for (guint id = 0; id < survey->n_processes; id++)
    until_ns[id] = INT64_MIN;
  for (guint m = 0; m < survey->meetings->len; m++) {
    const WplMeeting *meeting = &g_array_index (survey->meetings, WplMeeting, m);
    const WplExchange *members = get_members (survey, meeting);
    const WplExchange *typical = &members[get_typical_index (meeting)];

    for (const WplExchange *late = typical + 1; late < members + meeting->count; late++) {
      WplRank *rank = &survey->by_process[late->process];
      int64_t late_ns = count_once (&until_ns[late->process], typical->start_ns,
                                    MIN (late->start_ns, typical->end_ns), survey->idle_shares[m]);

      rank->late_ns += late_ns;
      if (late_ns > rank->worst_end_ns - rank->worst_start_ns) {
        rank->worst_start_ns = late->start_ns - late_ns;
        rank->worst_end_ns = late->start_ns;
      }
    }
  }
}

/* A meeting could start when the last of the others has arrived. */
static int64_t
estimate_saving (const Survey *survey)
{
  int64_t until_ns = INT64_MIN;
  int64_t saved_ns = 0;

  for (guint m = 0; m < survey->meetings->len; m++) {
    const WplMeeting *meeting = &g_array_index (survey->meetings, WplMeeting, m);
    const WplExchange *members = get_members (survey, meeting);
    guint prompt = meeting->count - 1;

    while (prompt > get_typical_index (meeting) &&
           survey->by_process[members[prompt].process].is_straggler)
      prompt--;
    saved_ns += count_once (&until_ns, members[prompt].start_ns,
                            MIN (members[meeting->count - 1].start_ns, members[prompt].end_ns),
                            survey->idle_shares[m]);
  }
  return saved_ns;
}

static int
compare_lateness (gconstpointer a, gconstpointer b)
{
  int64_t first = (*(WplRank *const *) a)->late_ns;
  int64_t second = (*(WplRank *const *) b)->late_ns;

  return (first > second) - (first < second);
}

static int64_t
get_last_arrival (const Survey *survey, guint index)
{
  const WplMeeting *meeting = &g_array_index (survey->meetings, WplMeeting, index);

  return get_members (survey, meeting)[meeting->count - 1].start_ns;
}

static void
find_straggler (Survey *survey)
{
  WplRanks *result = survey->result;
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  for (guint i = 0; i < result->ranks->len; i++)
    if (g_array_index (result->ranks, WplRank, i).n_matched > 0)
      g_ptr_array_add (order, &g_array_index (result->ranks, WplRank, i));
  if (order->len < 2)
    return;
  g_ptr_array_sort (order, compare_lateness);

  const WplRank *typical = order->pdata[(order->len - 1) / 2];
  const WplRank *worst = order->pdata[order->len - 1];
  /* Between the first meeting and the last, all ranks do the same work. */
  Span span = {get_last_arrival (survey, 0), get_last_arrival (survey, survey->meetings->len - 1)};

  for (guint i = 0; i < order->len; i++) {
    WplRank *rank = order->pdata[i];

    rank->is_straggler =
        rank->late_ns / MIN_LATE_RATIO > typical->late_ns && rank->late_ns >= worst->late_ns / 2 &&
        (double) rank->late_ns > MIN_LATE_SHARE * (double) (span.end_ns - span.start_ns);
    survey->by_process[rank->process].is_straggler = rank->is_straggler;
  }
  if (!worst->is_straggler)
    return;
  result->straggler = worst;
  result->typical = typical;
  result->saved_ns = estimate_saving (survey);
  result->span_ns = MAX (span.end_ns - span.start_ns, MAX (result->saved_ns, 1));
  wpl_ranks_find_cause (result, span.start_ns, span.end_ns, survey->cancellable);
}

/* Those without a rank come last. */
static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer trace)
{
  uint32_t first = (uint32_t) wpl_trace_get_process (trace, ((const WplRank *) a)->process)->rank;
  uint32_t second = (uint32_t) wpl_trace_get_process (trace, ((const WplRank *) b)->process)->rank;

  return (first > second) - (first < second);
}

WplRanks *
wpl_ranks_new (WplTrace *trace, int64_t start_ns, int64_t end_ns, GCancellable *cancellable)
{
  WplFilter filter = {start_ns, end_ns};
  guint n_processes = wpl_trace_get_n_processes (trace) + 1;
  g_autoptr (WplRanks) result = g_new0 (WplRanks, 1);
  g_autoptr (GArray) exchanges = wpl_exchanges_list (trace, &filter, G_MAXUINT, cancellable);
  g_autoptr (GArray) meetings = wpl_meetings_find (trace, exchanges);
  g_autofree double *idle_shares = g_new0 (double, meetings->len + 1);
  g_autofree WplRank *by_process = g_new0 (WplRank, n_processes);
  Survey survey = {result,   filter,      cancellable, exchanges,
                   meetings, idle_shares, by_process,  n_processes};

  result->trace = wpl_trace_ref (trace);
  result->ranks = g_array_new (FALSE, FALSE, sizeof (WplRank));
  add_up_ranks (&survey);
  add_up_lateness (&survey);
  for (WplId id = 1; id < n_processes; id++)
    if (by_process[id].compute_ns > 0 || by_process[id].n_exchanges > 0)
      g_array_append_val (result->ranks, by_process[id]);
  g_array_sort_with_data (result->ranks, compare_ranks, trace);
  find_straggler (&survey);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&result);
}

void
wpl_ranks_free (WplRanks *ranks)
{
  g_free (ranks->cause.label);
  g_array_unref (ranks->ranks);
  wpl_trace_unref (ranks->trace);
  g_free (ranks);
}
