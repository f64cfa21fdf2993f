#include "query/stats.h"

#include "query/cursor.h"
#include "query/selection.h"
#include "store/integers.h"
#include "store/site-stats.h"

#define MAX_GAPS 65536

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} Gap;

typedef struct {
  WplWalk walk;
  WplTally *tallies;
} TallyWalk;

/* The extent of the matching events, and their time, both clipped to the window. */
typedef struct {
  WplWalk walk;
  WplGpuTime time;
} TimeWalk;

static WplBlock *
dup_covered_stats (const WplWalk *walk, const WplLane *lane, const WplNode *node)
{
  const WplSelection *selection = &walk->selection;

  return wpl_selection_covers (selection, node)
             ? wpl_trace_dup_block (selection->trace, lane, node, WPL_PART_STATS, TRUE)
             : NULL;
}

static gboolean
tally_node (WplWalk *walk, const WplLane *lane, const WplNode *node)
{
  g_autoptr (WplBlock) stats = dup_covered_stats (walk, lane, node);

  for (uint32_t row = 0; stats && row < stats->n_rows; row++) {
    WplId site = (WplId) stats->columns[WPL_STATS_SITE][row];
    WplTally tally = wpl_site_stats_get_tally (stats, row);

    if (wpl_selection_has_site (&walk->selection, site))
      wpl_tally_merge (&((TallyWalk *) walk)->tallies[site], &tally);
  }
  return stats == NULL;
}

static void
tally_rows (WplWalk *walk, const WplRows *rows)
{
  const WplBlock *chunk = rows->chunk;

  for (uint32_t row = rows->first; row < rows->end; row++)
    if (wpl_selection_has_row (&walk->selection, rows, row))
      wpl_tally_add (&((TallyWalk *) walk)->tallies[chunk->columns[WPL_CHUNK_SITE][row]],
                     chunk->columns[WPL_CHUNK_END][row] - chunk->columns[WPL_CHUNK_START][row],
                     wpl_block_get (chunk, WPL_CHUNK_FIELDS + WPL_FIELD_BYTES, row));
}

WplTally *
wpl_stats_by_site (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable)
{
  g_autofree WplTally *tallies = g_new0 (WplTally, (size_t) wpl_trace_get_n_sites (trace) + 1);
  TallyWalk state = {{.cancellable = cancellable, .enter = tally_node, .visit = tally_rows},
                     tallies};

  wpl_selection_init (&state.walk.selection, trace, filter);
  state.walk.selection.keep = FALSE;
  return wpl_walk_run (&state.walk) ? g_steal_pointer (&tallies) : NULL;
}

static void
widen (TimeWalk *state, int64_t start_ns, int64_t end_ns)
{
  state->time.start_ns = MIN (state->time.start_ns, start_ns);
  state->time.end_ns = MAX (state->time.end_ns, end_ns);
}

static gboolean
extend_by_node (WplWalk *walk, const WplLane *lane, const WplNode *node)
{
  TimeWalk *state = (TimeWalk *) walk;

  if (wpl_selection_matches_all (&walk->selection, node))
    widen (state, node->start_ns, node->end_ns);
  return node->start_ns < state->time.start_ns || node->end_ns > state->time.end_ns;
}

static gboolean
add_time_of_node (WplWalk *walk, const WplLane *lane, const WplNode *node)
{
  g_autoptr (WplBlock) stats = dup_covered_stats (walk, lane, node);
  int64_t *busy_ns = &((TimeWalk *) walk)->time.busy_ns;

  for (uint32_t row = 0; stats && row < stats->n_rows; row++)
    *busy_ns = wpl_add_saturating (*busy_ns, stats->columns[WPL_STATS_TOTAL][row]);
  return stats == NULL;
}

static void
add_time_of_rows (WplWalk *walk, const WplRows *rows)
{
  TimeWalk *state = (TimeWalk *) walk;

  for (uint32_t row = rows->first; row < rows->end; row++) {
    int64_t start_ns =
        MAX (rows->chunk->columns[WPL_CHUNK_START][row], walk->selection.filter.start_ns);
    int64_t end_ns = MIN (rows->chunk->columns[WPL_CHUNK_END][row], walk->selection.filter.end_ns);

    if (wpl_selection_has_row (&walk->selection, rows, row)) {
      widen (state, start_ns, end_ns);
      state->time.busy_ns = wpl_add_saturating (state->time.busy_ns, end_ns - start_ns);
    }
  }
}

static WplGpuTime
measure (WplTrace *trace, const WplFilter *filter,
         gboolean (*enter) (WplWalk *, const WplLane *, const WplNode *))
{
  TimeWalk state = {{.enter = enter, .visit = add_time_of_rows}, {INT64_MAX, INT64_MIN, 0}};

  wpl_selection_init (&state.walk.selection, trace, filter);
  wpl_walk_run (&state.walk);
  return state.time;
}

/* Returns what the filter's events leave of `gaps`. Past MAX_GAPS, it ends the window early. */
static GArray *
narrow_gaps (WplTrace *trace, WplFilter *window, const GArray *gaps)
{
  g_autoptr (WplCursor) cursor = wpl_cursor_new (trace, window, WPL_CURSOR_FORWARD, NULL);
  GArray *left = g_array_new (FALSE, FALSE, sizeof (Gap));
  WplEvent event = {INT64_MIN, INT64_MIN};

  for (guint i = 0; i < gaps->len; i++) {
    for (Gap gap = g_array_index (gaps, Gap, i); gap.start_ns < gap.end_ns;
         gap.start_ns = event.end_ns) {
      while (event.end_ns <= gap.start_ns)
        if (!wpl_cursor_next (cursor, &event))
          event.start_ns = event.end_ns = INT64_MAX;
      if (event.start_ns <= gap.start_ns)
        continue;
      if (left->len == MAX_GAPS) {
        window->end_ns = gap.start_ns;
        return left;
      }
      g_array_append_vals (left, &(Gap){gap.start_ns, MIN (gap.end_ns, event.start_ns)}, 1);
    }
  }
  return left;
}

/* Track by track, as the gaps common to all soon become few. Merging the tracks in order of time
 * costs several times as much with hundreds of GPUs. */
static int64_t
measure_union (WplTrace *trace, const WplFilter *filter, int64_t start_ns, int64_t end_ns)
{
  int64_t busy_ns = end_ns - start_ns;

  while (start_ns < end_ns) {
    WplFilter window = {start_ns, end_ns, .touching = TRUE, .n_tracks = 1};
    g_autoptr (GArray) gaps = g_array_new (FALSE, FALSE, sizeof (Gap));

    g_array_append_vals (gaps, &(Gap){start_ns, end_ns}, 1);
    for (uint32_t i = 0; i < filter->n_tracks && gaps->len > 0; i++) {
      g_autoptr (GArray) wider = g_steal_pointer (&gaps);

      window.tracks = &filter->tracks[i];
      gaps = narrow_gaps (trace, &window, wider);
    }
    for (guint i = 0; i < gaps->len; i++)
      busy_ns -= g_array_index (gaps, Gap, i).end_ns - g_array_index (gaps, Gap, i).start_ns;
    start_ns = window.end_ns;
  }
  return busy_ns;
}

WplGpuTime
wpl_stats_gpu_time (WplTrace *trace, WplId device, int64_t start_ns, int64_t end_ns)
{
  WplFilter filter = {start_ns, end_ns, .touching = TRUE, .kinds = WPL_KINDS_GPU_WORK,
                      .device = device};
  WplGpuTime extent = measure (trace, &filter, extend_by_node);
  g_autoptr (GArray) busy_tracks = g_array_sized_new (FALSE, FALSE, sizeof (WplId), 1);

  if (extent.start_ns > extent.end_ns)
    return (WplGpuTime){0};

  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);

    if (track->kind == WPL_TRACK_BUSY && (device == 0 || track->device == device))
      g_array_append_val (busy_tracks, id);
  }
  filter.kinds = 0;
  filter.tracks = (const WplId *) busy_tracks->data;
  filter.n_tracks = busy_tracks->len;
  extent.start_ns -= wpl_trace_get_origin (trace);
  extent.end_ns -= wpl_trace_get_origin (trace);
  extent.busy_ns = busy_tracks->len > 1
                       ? measure_union (trace, &filter, extent.start_ns, extent.end_ns)
                       : measure (trace, &filter, add_time_of_node).busy_ns;
  return extent;
}
