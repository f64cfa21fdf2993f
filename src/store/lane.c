#include "store/lane.h"

WplLane *
wpl_lane_new (WplId track, uint32_t depth)
{
  WplLane *lane = g_atomic_rc_box_new0 (WplLane);

  lane->track = track;
  lane->depth = depth;
  return lane;
}

WplLane *
wpl_lane_copy (const WplLane *lane)
{
  WplLane *copy = g_atomic_rc_box_new (WplLane);

  *copy = *lane;
  for (uint32_t height = 0; height < lane->n_levels; height++)
    copy->levels[height] = g_array_copy (lane->levels[height]);
  if (copy->open_chunk)
    g_bytes_ref (copy->open_chunk);
  return copy;
}

WplLane *
wpl_lane_ref (WplLane *lane)
{
  return g_atomic_rc_box_acquire (lane);
}

static void
lane_clear (gpointer data)
{
  WplLane *lane = data;

  for (uint32_t height = 0; height < lane->n_levels; height++)
    g_array_unref (lane->levels[height]);
  g_clear_pointer (&lane->open_chunk, g_bytes_unref);
}

void
wpl_lane_unref (WplLane *lane)
{
  g_atomic_rc_box_release_full (lane, lane_clear);
}

static size_t
count_nodes (const WplLane *lane, uint32_t height)
{
  return height < lane->n_levels ? lane->levels[height]->len : 0;
}

static gboolean
node_is_sane (const WplNode *node)
{
  return node->height < WPL_MAX_HEIGHT && node->shift < 56 &&
         node->start_ns >= -WPL_TIME_LIMIT_NS && node->start_ns <= node->end_ns &&
         node->end_ns <= WPL_TIME_LIMIT_NS && node->n_events > 0 &&
         (node->height > 0 || node->n_events <= WPL_BLOCK_MAX_ROWS);
}

static gboolean
parent_holds_children (const WplLane *lane, const WplNode *parent)
{
  if (count_nodes (lane, parent->height - 1) < ((size_t) parent->sequence + 1) * WPL_FAN_OUT)
    return FALSE;

  const WplNode *children = wpl_lane_get_children (lane, parent);
  int64_t n_events = 0;

  for (int i = 0; i < WPL_FAN_OUT; i++) {
    if (children[i].start_ns < parent->start_ns || children[i].end_ns > parent->end_ns ||
        (children[i].flags & WPL_NODE_OPEN))
      return FALSE;
    n_events += children[i].n_events;
  }
  return n_events == parent->n_events;
}

gboolean
wpl_lane_put_node (WplLane *lane, const WplNode *node)
{
  if (!node_is_sane (node) ||
      (node->height > 0 && ((node->flags & WPL_NODE_OPEN) || !parent_holds_children (lane, node))))
    return FALSE;

  size_t n_nodes = count_nodes (lane, node->height);
  WplNode *last =
      n_nodes > 0 ? &g_array_index (lane->levels[node->height], WplNode, n_nodes - 1) : NULL;

  if (last && (last->flags & WPL_NODE_OPEN)) {
    if (node->sequence != last->sequence)
      return FALSE;
    *last = *node;
    return TRUE;
  }
  if (node->sequence != n_nodes)
    return FALSE;
  if (n_nodes == 0)
    lane->levels[lane->n_levels++] = g_array_sized_new (FALSE, FALSE, sizeof (WplNode), 1);
  g_array_append_vals (lane->levels[node->height], node, 1);
  return TRUE;
}

const WplNode *
wpl_lane_next_root (const WplLane *lane, const WplNode *root)
{
  uint32_t height = root ? root->height : lane->n_levels;
  size_t sequence = root ? root->sequence + 1 : 0;

  for (; sequence >= count_nodes (lane, height); height--, sequence *= WPL_FAN_OUT)
    if (height == 0)
      return NULL;
  return &g_array_index (lane->levels[height], WplNode, sequence);
}
