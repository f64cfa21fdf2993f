#include "export/sql-lookup.h"

#include "query/cursor.h"

#define IDS_PER_RUN 512
#define MAX_EVENTS_READ_PER_RUN (1 << 16)
#define MAX_KEPT_EVENTS (1 << 17)

/* Each process counts its ids at its own pace. */
typedef struct {
  WplId process;
  int64_t first_ns;
  int64_t last_ns;
} Stretch;

typedef struct {
  uint64_t number; /* id / IDS_PER_RUN */
  GArray *stretches;
  GArray *events; /* by id, then start; NULL unless kept */
} Run;

struct WplSqlLookup {
  WplTrace *trace;
  WplFilter filter;
  GCancellable *cancellable;
  GHashTable *runs;
  GQueue kept; /* of Run, oldest first */
  guint n_kept_events;
  gboolean gave_up;
};

static void
free_run (gpointer data)
{
  Run *run = data;

  g_array_unref (run->stretches);
  g_clear_pointer (&run->events, g_array_unref);
  g_free (run);
}

static void
note_event (WplSqlLookup *lookup, const WplEvent *event)
{
  uint64_t number = event->correlation / IDS_PER_RUN;
  Stretch added = {wpl_trace_get_track (lookup->trace, event->track)->process, event->start_ns,
                   event->start_ns};
  Run *run = g_hash_table_lookup (lookup->runs, &number);

  if (!run) {
    run = g_new (Run, 1);
    *run = (Run){number, g_array_new (FALSE, FALSE, sizeof (Stretch))};
    g_hash_table_insert (lookup->runs, &run->number, run);
  }
  for (guint i = 0; i < run->stretches->len; i++) {
    Stretch *stretch = &g_array_index (run->stretches, Stretch, i);

    if (stretch->process == added.process) {
      stretch->first_ns = MIN (stretch->first_ns, event->start_ns);
      stretch->last_ns = MAX (stretch->last_ns, event->start_ns);
      return;
    }
  }
  g_array_append_val (run->stretches, added);
}

WplSqlLookup *
wpl_sql_lookup_new (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable)
{
  WplSqlLookup *lookup = g_new (WplSqlLookup, 1);
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, filter, WPL_CURSOR_ANY_ORDER, cancellable);
  WplEvent event;

  *lookup = (WplSqlLookup){trace, *filter, cancellable,
                           g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_run)};
  while (wpl_cursor_next (cursor, &event))
    if (event.correlation)
      note_event (lookup, &event);
  return lookup;
}

void
wpl_sql_lookup_free (WplSqlLookup *lookup)
{
  g_queue_clear (&lookup->kept);
  g_hash_table_unref (lookup->runs);
  g_free (lookup);
}

static int
compare_events (gconstpointer a, gconstpointer b)
{
  const WplEvent *left = a;
  const WplEvent *right = b;

  if (left->correlation != right->correlation)
    return left->correlation < right->correlation ? -1 : 1;
  return (left->start_ns > right->start_ns) - (left->start_ns < right->start_ns);
}

static GArray *
fetch_run (const WplSqlLookup *lookup, const Run *run)
{
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  guint n_read = 0;

  for (guint i = 0; i < run->stretches->len; i++) {
    const Stretch *stretch = &g_array_index (run->stretches, Stretch, i);
    WplFilter filter = {stretch->first_ns, stretch->last_ns + 1, .kinds = lookup->filter.kinds,
                        .process = stretch->process};
    g_autoptr (WplCursor) cursor =
        wpl_cursor_new (lookup->trace, &filter, WPL_CURSOR_ANY_ORDER, lookup->cancellable);
    WplEvent event;

    while (wpl_cursor_next (cursor, &event)) {
      if (++n_read > MAX_EVENTS_READ_PER_RUN)
        return NULL;
      if (event.correlation / IDS_PER_RUN == run->number &&
          wpl_trace_get_track (lookup->trace, event.track)->process == stretch->process)
        g_array_append_val (events, event);
    }
  }
  g_array_sort (events, compare_events);
  return g_steal_pointer (&events);
}

static gboolean
keep_run (WplSqlLookup *lookup, Run *run)
{
  while (lookup->n_kept_events > MAX_KEPT_EVENTS) {
    Run *oldest = g_queue_pop_head (&lookup->kept);

    lookup->n_kept_events -= oldest->events->len;
    g_clear_pointer (&oldest->events, g_array_unref);
  }

  run->events = fetch_run (lookup, run);
  if (!run->events)
    return FALSE;
  g_queue_push_tail (&lookup->kept, run);
  lookup->n_kept_events += run->events->len;
  return TRUE;
}

gboolean
wpl_sql_lookup_find (WplSqlLookup *lookup, uint64_t correlation, GArray *events)
{
  Run *run = g_hash_table_lookup (lookup->runs, &(uint64_t){correlation / IDS_PER_RUN});

  if (!run)
    return TRUE;
  if (!run->events && (lookup->gave_up || !keep_run (lookup, run))) {
    lookup->gave_up = TRUE;
    return FALSE;
  }

  const WplEvent *sorted = (const WplEvent *) run->events->data;
  guint low = 0;
  for (guint high = run->events->len; low < high;) {
    guint middle = (low + high) / 2;

    if (sorted[middle].correlation < correlation)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < run->events->len && sorted[low].correlation == correlation; low++)
    g_array_append_val (events, sorted[low]);
  return TRUE;
}
