#include "analysis/ranks/meetings.h"

#include <stdlib.h>

/* A sender's call may start only just after the receiver's has returned. */
#define SLACK_NS 20000
#define SLACK_SIGMAS 3

/* Ranks that end this much earlier than the next, and this much closer to each other, are a group.
 */
#define MIN_GROUP_GAP_NS 50000
#define MIN_GROUP_GAP_RATIO 10

typedef struct {
  const WplTrace *trace;
  WplExchange *items;
  guint end;         /* of those with the current key */
  guint n_processes; /* that have the current key */
  guint *seen;       /* by process: the last visit that met it */
  guint visit;
} Sweep;

static int64_t
get_uncertainty (const Sweep *sweep, const WplExchange *exchange)
{
  return CLAMP (wpl_trace_get_process (sweep->trace, exchange->process)->clock_uncertainty_ns, 0,
                G_MAXINT32);
}

static gboolean
is_new (Sweep *sweep, const WplExchange *exchange)
{
  gboolean was_seen = sweep->seen[exchange->process] == sweep->visit;

  sweep->seen[exchange->process] = sweep->visit;
  return !was_seen;
}

static void
start_key (Sweep *sweep, guint first, guint n_exchanges)
{
  sweep->visit++;
  sweep->n_processes = 0;
  for (sweep->end = first;
       sweep->end < n_exchanges && sweep->items[sweep->end].key == sweep->items[first].key;
       sweep->end++)
    sweep->n_processes += is_new (sweep, &sweep->items[sweep->end]);
}

static gboolean
starts_in_time (const Sweep *sweep, const WplExchange *exchange, const WplExchange *first_to_end)
{
  return exchange->start_ns - first_to_end->end_ns <=
         SLACK_NS + SLACK_SIGMAS *
                        (get_uncertainty (sweep, exchange) + get_uncertainty (sweep, first_to_end));
}

static int64_t
get_gap_before (const Sweep *sweep, guint index)
{
  return index < sweep->end ? sweep->items[index].end_ns - sweep->items[index - 1].end_ns
                            : INT64_MAX;
}

static guint
count_members (Sweep *sweep, guint first)
{
  guint end = first;

  sweep->visit++;
  while (end < sweep->end && starts_in_time (sweep, &sweep->items[end], &sweep->items[first]) &&
         is_new (sweep, &sweep->items[end]))
    end++;
  for (guint i = first + 2; i + 2 <= end; i++)
    if (get_gap_before (sweep, i) > MIN_GROUP_GAP_NS &&
        get_gap_before (sweep, i) / MIN_GROUP_GAP_RATIO >
            MAX (sweep->items[i - 1].end_ns - sweep->items[first].end_ns,
                 get_gap_before (sweep, i + 1)))
      return i - first;
  if (end - first == sweep->n_processes)
    return end - first;

  /* The last few may belong to another group, and be waiting for a rank that has yet to come. */
  guint cut = end;

  for (guint i = end - 1; i > first; i--)
    if (get_gap_before (sweep, i) > get_gap_before (sweep, cut))
      cut = i;
  return cut - first;
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  int64_t first = ((const WplExchange *) a)->start_ns;
  int64_t second = ((const WplExchange *) b)->start_ns;

  return (first > second) - (first < second);
}

static int
compare_last_arrivals (gconstpointer a, gconstpointer b, gpointer data)
{
  const WplExchange *items = data;
  const WplMeeting *first = a;
  const WplMeeting *second = b;

  return compare_starts (&items[first->first + first->count - 1],
                         &items[second->first + second->count - 1]);
}

GArray *
wpl_meetings_find (const WplTrace *trace, GArray *exchanges)
{
  g_autofree guint *seen = g_new0 (guint, (size_t) wpl_trace_get_n_processes (trace) + 1);
  GArray *meetings = g_array_new (FALSE, FALSE, sizeof (WplMeeting));
  Sweep sweep = {trace, (WplExchange *) exchanges->data, .seen = seen};

  g_array_sort (exchanges, wpl_exchange_compare);
  for (WplMeeting meeting = {0}; meeting.first < exchanges->len; meeting.first += meeting.count) {
    if (meeting.first == sweep.end)
      start_key (&sweep, meeting.first, exchanges->len);
    meeting.count = count_members (&sweep, meeting.first);
    qsort (&sweep.items[meeting.first], meeting.count, sizeof (WplExchange), compare_starts);
    if (meeting.count > 1)
      g_array_append_val (meetings, meeting);
  }
  g_array_sort_with_data (meetings, compare_last_arrivals, sweep.items);
  return meetings;
}
