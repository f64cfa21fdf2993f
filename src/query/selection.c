#include "query/selection.h"

#include "store/integers.h"
#include "store/site-stats.h"

static void
add_lanes (WplSelection *selection, WplId id)
{
  const WplFilter *filter = &selection->filter;
  const WplTrack *track = wpl_trace_get_track (selection->trace, id);
  const WplLane *lane;

  if ((filter->process && track->process != filter->process) ||
      (filter->device && track->device != filter->device))
    return;
  for (uint32_t depth = filter->one_lane ? filter->depth : 0;
       (lane = wpl_trace_get_lane (selection->trace, id, depth)); depth++) {
    g_ptr_array_add (selection->lanes, (gpointer) lane);
    if (filter->one_lane)
      break;
  }
}

void
wpl_selection_init (WplSelection *selection, WplTrace *trace, const WplFilter *filter)
{
  int64_t origin_ns = wpl_trace_get_origin (trace);

  *selection = (WplSelection){trace, origin_ns, *filter, g_ptr_array_new (), .keep = TRUE};
  selection->filter.start_ns = wpl_add_saturating (filter->start_ns, origin_ns);
  selection->filter.end_ns = wpl_add_saturating (filter->end_ns, origin_ns);
  selection->filter.tracks = NULL;
  if (filter->sites)
    selection->filter.sites =
        filter->n_sites ? g_memdup2 (filter->sites, filter->n_sites) : g_malloc0 (1);

  if (filter->tracks) {
    for (uint32_t i = 0; i < filter->n_tracks; i++)
      add_lanes (selection, filter->tracks[i]);
  } else {
    for (WplId track = 1; track <= wpl_trace_get_n_tracks (trace); track++)
      if (!wpl_track_is_derived (wpl_trace_get_track (trace, track)))
        add_lanes (selection, track);
  }
}

void
wpl_selection_clear (WplSelection *selection)
{
  g_ptr_array_unref (selection->lanes);
  g_free ((gpointer) selection->filter.sites);
}

static gboolean
may_have_site (const WplSelection *selection, const WplLane *lane, const WplNode *node)
{
  g_autoptr (WplBlock) stats =
      wpl_trace_dup_block (selection->trace, lane, node, WPL_PART_STATS, selection->keep);

  if (!stats)
    return TRUE;
  for (uint32_t row = 0; row < stats->n_rows; row++)
    if (wpl_selection_has_site (selection, (WplId) stats->columns[WPL_STATS_SITE][row]))
      return TRUE;
  return FALSE;
}

gboolean
wpl_selection_may_match (const WplSelection *selection, const WplLane *lane, const WplNode *node)
{
  const WplFilter *filter = &selection->filter;

  if (node->start_ns >= filter->end_ns || node->end_ns < filter->start_ns ||
      filter->start_ns >= filter->end_ns)
    return FALSE;
  if (filter->kinds && !(filter->kinds & node->kinds))
    return FALSE;
  if (filter->correlation &&
      (filter->correlation < node->correlation_min || filter->correlation > node->correlation_max))
    return FALSE;
  return !filter->sites || may_have_site (selection, lane, node);
}

gboolean
wpl_selection_covers (const WplSelection *selection, const WplNode *node)
{
  const WplFilter *filter = &selection->filter;

  return node->start_ns >= filter->start_ns && node->end_ns < filter->end_ns &&
         !filter->correlation;
}

static gboolean
has_all_sites (const WplFilter *filter, const WplNode *node)
{
  return !filter->sites && (!filter->kinds || !(node->kinds & ~filter->kinds));
}

gboolean
wpl_selection_matches_all (const WplSelection *selection, const WplNode *node)
{
  return wpl_selection_covers (selection, node) && has_all_sites (&selection->filter, node);
}

gboolean
wpl_selection_read_rows (const WplSelection *selection, const WplLane *lane, const WplNode *leaf,
                         WplRows *rows)
{
  const WplFilter *filter = &selection->filter;
  /* The chunks at a window's edges are the ones that the next query is likely to want. */
  gboolean keep = selection->keep || !wpl_selection_covers (selection, leaf);
  g_autoptr (WplBlock) chunk =
      wpl_trace_dup_block (selection->trace, lane, leaf, WPL_PART_CHUNK, keep);

  if (!chunk)
    return FALSE;
  rows->lane = lane;
  rows->first = filter->touching ? wpl_chunk_find_touching (chunk, filter->start_ns)
                                 : wpl_chunk_find_start (chunk, filter->start_ns);
  rows->end = wpl_chunk_find_start (chunk, filter->end_ns);
  rows->all_match = !filter->correlation && has_all_sites (filter, leaf);
  if (rows->first >= rows->end)
    return FALSE;
  rows->chunk = g_steal_pointer (&chunk);
  return TRUE;
}

void
wpl_selection_get_event (const WplSelection *selection, const WplRows *rows, uint32_t row,
                         WplEvent *event)
{
  wpl_chunk_get_event (rows->chunk, row, event);
  event->start_ns -= selection->origin_ns;
  event->end_ns -= selection->origin_ns;
  event->track = rows->lane->track;
  event->depth = rows->lane->depth;
}

static void
walk_tree (WplWalk *walk, const WplLane *lane, const WplNode *root)
{
  const WplNode *stack[WPL_MAX_HEIGHT * WPL_FAN_OUT];
  size_t n_stacked = 0;
  WplRows rows;

  stack[n_stacked++] = root;
  while (n_stacked > 0 && !g_cancellable_is_cancelled (walk->cancellable)) {
    const WplNode *node = stack[--n_stacked];

    if (!wpl_selection_may_match (&walk->selection, lane, node) ||
        (walk->enter && !walk->enter (walk, lane, node)))
      continue;
    if (node->height > 0) {
      for (int i = WPL_FAN_OUT; i-- > 0;)
        stack[n_stacked++] = &wpl_lane_get_children (lane, node)[i];
    } else if (wpl_selection_read_rows (&walk->selection, lane, node, &rows)) {
      walk->visit (walk, &rows);
      wpl_block_unref (rows.chunk);
    }
  }
}

gboolean
wpl_walk_run (WplWalk *walk)
{
  for (guint i = 0; i < walk->selection.lanes->len; i++) {
    const WplLane *lane = g_ptr_array_index (walk->selection.lanes, i);

    for (const WplNode *root = NULL; (root = wpl_lane_next_root (lane, root));)
      walk_tree (walk, lane, root);
  }
  wpl_selection_clear (&walk->selection);
  return !g_cancellable_is_cancelled (walk->cancellable);
}
