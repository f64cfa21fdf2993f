#include "query/frame.h"

#include <string.h>

#include "base/compare.h"
#include "query/selection.h"
#include "store/integers.h"
#include "store/strip.h"

typedef struct {
  WplWalk walk;
  uint32_t width_px;
  uint32_t shift;               /* edges are multiples of 2^shift */
  int64_t *edges;               /* on the source's clock */
  const int32_t *group_of_site; /* nullable */
  WplColumn *columns;
} FillWalk;

/* Gathers events that are at least `min_ns` long; `events` is NULL to keep only the longest. */
typedef struct {
  WplWalk walk;
  int64_t min_ns;
  GArray *events;
  WplEvent *longest;
} LongWalk;

static uint64_t
get_view_span (const WplView *view)
{
  return view->end_ns > view->start_ns ? (uint64_t) view->end_ns - (uint64_t) view->start_ns : 0;
}

/* Returns the shift of the widest cell that is no wider than a pixel. */
static uint32_t
find_edges (const WplTrace *trace, const WplView *view, int64_t *edges)
{
  uint64_t span_ns = get_view_span (view);
  uint32_t width_px = MAX (view->width_px, 1);
  uint64_t step_ns = span_ns / width_px;
  uint64_t remainder_ns = span_ns % width_px;
  uint32_t shift = step_ns > 0 ? MIN (63 - (uint32_t) __builtin_clzll (step_ns), 60) : 0;

  for (uint64_t x = 0; x <= view->width_px; x++) {
    __int128 time_ns = (__int128) view->start_ns + wpl_trace_get_origin (trace) + step_ns * x +
                       remainder_ns * x / width_px;

    edges[x] = (int64_t) (CLAMP (time_ns, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS + 1) &
                          -((__int128) 1 << shift));
  }
  return shift;
}

void
wpl_view_get_edges (const WplTrace *trace, const WplView *view, int64_t *edges)
{
  find_edges (trace, view, edges);
  for (uint32_t x = 0; x <= view->width_px; x++)
    edges[x] -= wpl_trace_get_origin (trace);
}

/* The column that holds `time_ns`, or the first one if that is before the view. */
static uint32_t
find_column (const FillWalk *state, int64_t time_ns)
{
  uint32_t low = 0;
  uint32_t high = state->width_px - 1;

  while (low < high) {
    uint32_t middle = (low + high) / 2;

    if (state->edges[middle + 1] <= time_ns && state->edges[middle] < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static inline void
add_to_column (WplColumn *column, int64_t busy_ns, uint32_t size_class, WplId site)
{
  column->busy_ns = wpl_add_saturating (column->busy_ns, busy_ns);
  if (size_class > column->size_class ||
      (size_class == column->size_class && site > column->site)) {
    column->size_class = size_class;
    column->site = site;
  }
}

static gboolean
fill_from_strip (WplWalk *walk, const WplLane *lane, const WplNode *node)
{
  FillWalk *state = (FillWalk *) walk;
  g_autoptr (WplBlock) strip = NULL;

  if (node->shift <= state->shift)
    strip = wpl_trace_dup_block (walk->selection.trace, lane, node, WPL_PART_STRIP, TRUE);
  if (!strip)
    return TRUE;

  int64_t time_ns = wpl_strip_get_start (node);
  uint32_t x = find_column (state, time_ns);

  for (uint32_t cell = 0; cell < strip->n_rows && time_ns < state->edges[state->width_px];
       cell++, time_ns += INT64_C (1) << node->shift) {
    if (time_ns < state->edges[0] || strip->columns[WPL_STRIP_SIZE_CLASS][cell] == 0)
      continue;
    while (state->edges[x + 1] <= time_ns)
      x++;
    state->columns[x].starts += strip->columns[WPL_STRIP_STARTS][cell];
    add_to_column (&state->columns[x], strip->columns[WPL_STRIP_BUSY][cell],
                   (uint32_t) strip->columns[WPL_STRIP_SIZE_CLASS][cell],
                   (WplId) strip->columns[WPL_STRIP_SITE][cell]);
  }
  return FALSE;
}

/* `x` is find_column() of the event's start. */
static inline void
fill_from_event (const FillWalk *state, WplColumn *columns, uint32_t x, int64_t start_ns,
                 int64_t end_ns, WplId site)
{
  const int64_t *edges = state->edges;
  uint32_t size_class = wpl_size_class (end_ns - start_ns);

  for (; x < state->width_px && (edges[x] < end_ns || edges[x] <= start_ns); x++) {
    gboolean starts_here = edges[x] <= start_ns && start_ns < edges[x + 1];

    columns[x].starts += starts_here;
    if (starts_here || start_ns < end_ns)
      add_to_column (&columns[x], MIN (end_ns, edges[x + 1]) - MAX (start_ns, edges[x]), size_class,
                     site);
  }
}

static void
fill_from_rows (WplWalk *walk, const WplRows *rows)
{
  const FillWalk *state = (FillWalk *) walk;
  const int64_t *edges = state->edges;
  const int64_t *starts = rows->chunk->columns[WPL_CHUNK_START];
  uint32_t x = find_column (state, starts[rows->first]);

  for (uint32_t row = rows->first; row < rows->end; row++) {
    WplId site = (WplId) rows->chunk->columns[WPL_CHUNK_SITE][row];
    size_t group = state->group_of_site ? (size_t) state->group_of_site[site] : 0;

    if (!wpl_selection_has_row (&walk->selection, rows, row))
      continue;
    while (edges[x + 1] <= starts[row] && edges[x] < starts[row])
      x++;
    fill_from_event (state, state->columns + group * state->width_px, x, starts[row],
                     rows->chunk->columns[WPL_CHUNK_END][row], site);
  }
}

static gboolean
fill (FillWalk *state, WplTrace *trace, const WplFilter *filter, const WplView *view,
      uint32_t n_groups)
{
  g_autofree int64_t *edges = g_new (int64_t, (size_t) view->width_px + 1);
  WplSelection *selection = &state->walk.selection;

  if (view->width_px == 0 || n_groups == 0)
    return TRUE;
  memset (state->columns, 0, (size_t) n_groups * view->width_px * sizeof (WplColumn));
  state->width_px = view->width_px;
  state->edges = edges;
  state->shift = find_edges (trace, view, edges);
  state->walk.visit = fill_from_rows;

  wpl_selection_init (selection, trace, filter);
  selection->filter.start_ns = edges[0];
  selection->filter.end_ns = edges[view->width_px];
  selection->filter.touching = TRUE;
  selection->keep = state->group_of_site == NULL;
  return wpl_walk_run (&state->walk);
}

void
wpl_frame_fill (WplTrace *trace, const WplFilter *filter, const WplView *view, WplColumn *columns)
{
  FillWalk state = {.walk.enter = fill_from_strip, .columns = columns};
  WplFilter lanes = *filter;

  lanes.kinds = 0;
  lanes.sites = NULL;
  lanes.correlation = 0;
  fill (&state, trace, &lanes, view, 1);
}

gboolean
wpl_frame_fill_groups (WplTrace *trace, const WplFilter *filter, const WplView *view,
                       const int32_t *group_of_site, uint32_t n_groups, WplColumn *columns,
                       GCancellable *cancellable)
{
  FillWalk state = {
      .walk.cancellable = cancellable, .group_of_site = group_of_site, .columns = columns};
  WplFilter grouped = *filter;
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  g_autofree uint8_t *sites = g_malloc0 (n_sites);

  for (WplId site = 1; site < n_sites; site++)
    sites[site] = (uint32_t) group_of_site[site] < n_groups &&
                  (!filter->sites || (site < filter->n_sites && filter->sites[site]));
  grouped.sites = sites;
  grouped.n_sites = n_sites;
  return fill (&state, trace, &grouped, view, n_groups);
}

static gboolean
may_be_long_enough (WplWalk *walk, const WplLane *lane, const WplNode *node)
{
  return node->longest_ns >= ((LongWalk *) walk)->min_ns;
}

static void
gather_long_rows (WplWalk *walk, const WplRows *rows)
{
  LongWalk *state = (LongWalk *) walk;
  WplEvent event;

  for (uint32_t row = rows->first; row < rows->end; row++) {
    int64_t duration_ns =
        rows->chunk->columns[WPL_CHUNK_END][row] - rows->chunk->columns[WPL_CHUNK_START][row];

    if (duration_ns < state->min_ns || !wpl_selection_has_row (&walk->selection, rows, row))
      continue;
    wpl_selection_get_event (&walk->selection, rows, row, &event);
    if (state->events) {
      g_array_append_val (state->events, event);
    } else {
      *state->longest = event;
      state->min_ns = duration_ns + 1;
    }
  }
}

static int
compare_by_lane_and_start (const void *a, const void *b)
{
  const WplEvent *first = a;
  const WplEvent *second = b;

  if (first->track != second->track)
    return first->track < second->track ? -1 : 1;
  if (first->depth != second->depth)
    return first->depth < second->depth ? -1 : 1;
  return WPL_COMPARE (first->start_ns, second->start_ns);
}

void
wpl_frame_list_wide_events (WplTrace *trace, const WplFilter *filter, const WplView *view,
                            uint32_t min_width_px, GArray *events)
{
  uint32_t width_px = MAX (view->width_px, 1);
  __uint128_t min_ns =
      ((__uint128_t) get_view_span (view) * min_width_px + width_px - 1) / width_px;
  LongWalk state = {{.enter = may_be_long_enough, .visit = gather_long_rows},
                    (int64_t) CLAMP (min_ns, 1, INT64_MAX),
                    events};
  WplFilter in_view = *filter;
  guint first = events->len;

  in_view.start_ns = view->start_ns;
  in_view.end_ns = view->end_ns;
  in_view.touching = TRUE;
  wpl_selection_init (&state.walk.selection, trace, &in_view);
  wpl_walk_run (&state.walk);
  if (events->len > first)
    qsort (&g_array_index (events, WplEvent, first), events->len - first, sizeof (WplEvent),
           compare_by_lane_and_start);
}

gboolean
wpl_frame_find_longest (WplTrace *trace, const WplFilter *filter, WplEvent *event)
{
  LongWalk state = {{.enter = may_be_long_enough, .visit = gather_long_rows}, .longest = event};

  wpl_selection_init (&state.walk.selection, trace, filter);
  wpl_walk_run (&state.walk);
  return state.min_ns > 0;
}
