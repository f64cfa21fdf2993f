/* The directory of one lane, as a reader sees it. For src/store and src/query alone. */
#pragma once

#include "store/block.h"
#include "store/node.h"
#include "store/trace.h"

typedef struct {
  WplId track;
  uint32_t depth;
  uint32_t n_levels;
  GArray *levels[WPL_MAX_HEIGHT]; /* WplNode, by sequence; the leaves first */
  GBytes *open_chunk; /* the last leaf's while that is open: the file may hold a later one */
} WplLane;

WplLane *wpl_lane_new (WplId track, uint32_t depth);
WplLane *wpl_lane_copy (const WplLane *lane);
WplLane *wpl_lane_ref (WplLane *lane);
void wpl_lane_unref (WplLane *lane);

/* Appends the node, or replaces the open leaf with it. Returns FALSE if it has no place there. */
gboolean wpl_lane_put_node (WplLane *lane, const WplNode *node);

/* Steps through the nodes that have no parent, oldest first. Start with NULL; ends with NULL. */
const WplNode *wpl_lane_next_root (const WplLane *lane, const WplNode *root);

/* WPL_FAN_OUT of them; the node must be no leaf. */
static inline const WplNode *
wpl_lane_get_children (const WplLane *lane, const WplNode *node)
{
  return &g_array_index (lane->levels[node->height - 1], WplNode,
                         (size_t) node->sequence * WPL_FAN_OUT);
}

const WplLane *wpl_trace_get_lane (const WplTrace *trace, WplId track, uint32_t depth);

/* Returns NULL if the node has no such part, or if it is damaged. Pass `keep` unless scanning. */
WplBlock *wpl_trace_dup_block (WplTrace *trace, const WplLane *lane, const WplNode *node,
                               WplPart part, gboolean keep);
