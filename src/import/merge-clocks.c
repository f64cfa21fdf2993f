#include "import/merge-clocks.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "import/align.h"
#include "import/copy.h"

#define MAX_EXCHANGES 8192

/* A smaller difference between ranks on one host is how the collective ran, not a clock's error. */
#define SAME_CLOCK_SIGMAS 3
#define SAME_CLOCK_NS 50000

/* Keeps sums of a few times from overflowing: about 18 years. */
#define MAX_SPAN_NS (WPL_TIME_LIMIT_NS / 8)

static void
list_exchanges (WplClock *clock, WplTrace *trace, GCancellable *cancellable)
{
  WplFilter filter = {-MAX_SPAN_NS, MAX_SPAN_NS};
  GArray *exchanges = wpl_exchanges_list (trace, &filter, MAX_EXCHANGES, cancellable);
  const WplExchange *items = (const WplExchange *) exchanges->data;

  clock->exchanges = g_array_new (FALSE, FALSE, sizeof (WplExchange));
  for (guint i = 0; i < exchanges->len; i++)
    if (items[i].process == items->process && items[i].end_ns < MAX_SPAN_NS)
      g_array_append_val (clock->exchanges, items[i]);
  g_array_sort (clock->exchanges, wpl_exchange_compare);
  g_array_unref (exchanges);
}

void
wpl_clock_init (WplClock *clock, WplTrace *trace, int32_t rank, GCancellable *cancellable)
{
  const char *source = wpl_trace_get_meta (trace, WPL_META_SOURCE);
  const char *host = wpl_trace_get_meta (trace, WPL_META_HOST);

  *clock = (WplClock){.rank = -1, .is_recording = source && g_str_has_prefix (source, "Warpline")};
  for (WplId id = 1; id <= wpl_trace_get_n_processes (trace); id++) {
    const WplProcess *process = wpl_trace_get_process (trace, id);

    if (process->rank >= 0 && (clock->rank < 0 || process->rank < clock->rank))
      clock->rank = process->rank;
    if (!host && process->host)
      host = wpl_trace_get_string (trace, process->host);
  }
  clock->rank = clock->rank >= 0 ? clock->rank : rank;
  clock->host = g_strdup (host ? host : "");
  clock->has_wall_time = wpl_trace_find_wall_origin (trace, &clock->origin_ns) &&
                         clock->origin_ns >= 0 && clock->origin_ns <= WPL_TIME_LIMIT_NS;
  wpl_trace_get_span (trace, &clock->start_ns, &clock->end_ns);
  list_exchanges (clock, trace, cancellable);
}

void
wpl_clock_clear (WplClock *clock)
{
  g_clear_pointer (&clock->host, g_free);
  g_clear_pointer (&clock->exchanges, g_array_unref);
}

static int64_t
get_wall_time (const WplClock *clock, int64_t time_ns)
{
  return wpl_add_times (clock->origin_ns + clock->correction_ns, time_ns);
}

gboolean
wpl_clocks_overlap (const WplClock *a, const WplClock *b)
{
  return a->has_wall_time && b->has_wall_time &&
         get_wall_time (a, a->start_ns) <= get_wall_time (b, b->end_ns) &&
         get_wall_time (b, b->start_ns) <= get_wall_time (a, a->end_ns);
}

static gboolean
share_host (const WplClock *a, const WplClock *b)
{
  return a->has_wall_time && b->has_wall_time && *a->host && g_str_equal (a->host, b->host);
}

/* Two runs of one program have matching collectives too. Unless every file has a rank of its own,
 * only those that ran at the same time can have talked to each other. */
static gboolean
may_be_peers (const WplClock *a, const WplClock *b, gboolean ranks_are_distinct)
{
  if (a->rank >= 0 && a->rank == b->rank)
    return FALSE;
  return ranks_are_distinct || !a->has_wall_time || !b->has_wall_time || wpl_clocks_overlap (a, b);
}

static gboolean
measure (const WplClock *reference, const WplClock *clock, WplClockOffset *offset)
{
  int64_t apart_ns = clock->origin_ns - reference->origin_ns;
  g_autoptr (GArray) moved = g_array_copy (clock->exchanges);

  if (apart_ns < -MAX_SPAN_NS || apart_ns > MAX_SPAN_NS)
    return FALSE;
  for (guint i = 0; i < moved->len; i++) {
    g_array_index (moved, WplExchange, i).start_ns += apart_ns;
    g_array_index (moved, WplExchange, i).end_ns += apart_ns;
  }
  return wpl_align_measure (reference->exchanges, moved, share_host (reference, clock), offset);
}

static void
follow (WplClock *clock, const WplClock *reference, WplClockMethod method)
{
  clock->method = method;
  clock->correction_ns = reference->correction_ns;
  clock->uncertainty_ns = reference->uncertainty_ns;
}

static gboolean
try_collectives (WplClock *clock, const WplClock *reference)
{
  WplClockOffset offset;

  if (!measure (reference, clock, &offset) ||
      llabs (reference->correction_ns + offset.offset_ns) > MAX_SPAN_NS)
    return FALSE;
  if (share_host (clock, reference) && !offset.is_needed &&
      (clock->is_recording || !offset.on_gpu ||
       llabs (offset.offset_ns) <= SAME_CLOCK_SIGMAS * offset.scatter_ns + SAME_CLOCK_NS)) {
    follow (clock, reference, WPL_CLOCK_HOST);
    return TRUE;
  }
  follow (clock, reference, WPL_CLOCK_COLLECTIVES);
  clock->correction_ns += offset.offset_ns;
  clock->uncertainty_ns =
      llround (hypot ((double) clock->uncertainty_ns, (double) offset.scatter_ns));
  return TRUE;
}

static void
align_one (GPtrArray *clocks, guint index, gboolean ranks_are_distinct)
{
  WplClock *clock = clocks->pdata[index];
  const WplClock *neighbour = NULL;

  for (guint i = 0; i < index && !neighbour; i++)
    if (share_host (clocks->pdata[i], clock))
      neighbour = clocks->pdata[i];

  /* In a pipeline, a rank may talk to none but the one before it. */
  const WplClock *references[] = {neighbour, clocks->pdata[0], clocks->pdata[index - 1]};

  for (size_t i = 0; i < (neighbour ? 1 : G_N_ELEMENTS (references)); i++)
    if (references[i] && (references[i] == neighbour || references[i]->method > WPL_CLOCK_WALL) &&
        may_be_peers (references[i], clock, ranks_are_distinct) &&
        try_collectives (clock, references[i]))
      break;
  if (neighbour && clock->method <= WPL_CLOCK_WALL)
    follow (clock, neighbour, WPL_CLOCK_HOST);
  /* A clock is no better known than the one that it follows. */
  if (neighbour && neighbour->method == WPL_CLOCK_WALL)
    clock->method = WPL_CLOCK_WALL;
}

static void
add_problems (GPtrArray *clocks, WplImporter *out)
{
  int64_t first_end_ns = INT64_MAX;
  int64_t last_start_ns = INT64_MIN;
  guint n_unaligned = 0;

  for (guint i = 0; i < clocks->len; i++) {
    const WplClock *clock = clocks->pdata[i];

    n_unaligned += clock->method == WPL_CLOCK_NONE;
    if (clock->has_wall_time) {
      first_end_ns = MIN (first_end_ns, get_wall_time (clock, clock->end_ns));
      last_start_ns = MAX (last_start_ns, get_wall_time (clock, 0));
    }
  }
  wpl_importer_add_problem (
      out, WPL_SEVERITY_WARNING, "unaligned-sources", n_unaligned,
      _ ("Merged files that do not record the time of day were all started at 0. Times are right "
         "within each file, but cannot be compared between them."));
  wpl_importer_add_problem (out, WPL_SEVERITY_NOTE, "disjoint-sources",
                            last_start_ns > first_end_ns,
                            _ ("By their clocks, the merged files were not all recorded at the "
                               "same time. To compare separate runs, use “warpline diff”."));
}

void
wpl_clocks_align (GPtrArray *clocks, WplImporter *out)
{
  WplClock *first = clocks->pdata[0];
  gboolean ranks_are_distinct = TRUE;
  int64_t earliest_ns = INT64_MAX;

  for (guint i = 0; i < clocks->len; i++) {
    const WplClock *clock = clocks->pdata[i];

    ranks_are_distinct &=
        clock->rank >= 0 && (i == 0 || clock->rank != ((WplClock *) clocks->pdata[i - 1])->rank);
    if (clock->has_wall_time)
      earliest_ns = MIN (earliest_ns, clock->origin_ns);
  }
  if (earliest_ns != INT64_MAX)
    wpl_writer_set_meta (out->writer, WPL_META_EPOCH_NS, "0");
  for (guint i = 0; i < clocks->len; i++) {
    WplClock *clock = clocks->pdata[i];

    clock->method = clock->has_wall_time ? WPL_CLOCK_WALL : WPL_CLOCK_NONE;
    if (!clock->has_wall_time)
      clock->origin_ns = earliest_ns != INT64_MAX ? earliest_ns : 0;
  }

  first->method = WPL_CLOCK_REFERENCE;
  earliest_ns = first->origin_ns;
  for (guint i = 1; i < clocks->len; i++) {
    align_one (clocks, i, ranks_are_distinct);
    earliest_ns = MIN (earliest_ns, get_wall_time (clocks->pdata[i], 0));
  }
  wpl_writer_set_origin (out->writer, earliest_ns);

  /* Without a wall time, the first is a reference only to those that were matched with it. */
  gboolean is_followed = clocks->len == 1;

  for (guint i = 1; i < clocks->len; i++)
    is_followed |= ((WplClock *) clocks->pdata[i])->method == WPL_CLOCK_COLLECTIVES;
  if (!first->has_wall_time && !is_followed)
    first->method = WPL_CLOCK_NONE;
  add_problems (clocks, out);
}

const char *
wpl_clock_method_get_id (WplClockMethod method)
{
  static const char *const ids[] = {"none", "wall", "collectives", "host", "reference"};

  return ids[method];
}
