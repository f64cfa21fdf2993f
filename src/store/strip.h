/* A strip summarises a node's events over time, as a block with one row per cell of 2^shift ns.
 * Cells are aligned to the clock's zero and merge by sum, sum and maximum, so the strip of a parent
 * is exact whatever the order in which events came.
 */
#pragma once

#include "store/block.h"
#include "store/node.h"

#define WPL_STRIP_CELLS 1024

enum {
  WPL_STRIP_BUSY,
  WPL_STRIP_STARTS,
  WPL_STRIP_SIZE_CLASS, /* of the longest event that touches the cell */
  WPL_STRIP_SITE,       /* that event's; the highest id among equals */
  WPL_STRIP_N_COLUMNS
};

extern const WplBlockLayout wpl_strip_layout;

/* A duration in quarter octaves, from 1 up. */
static inline uint32_t
wpl_size_class (int64_t duration_ns)
{
  if (duration_ns < 8)
    return (uint32_t) duration_ns + 1;

  uint32_t octave = 61 - (uint32_t) __builtin_clzll ((uint64_t) duration_ns);

  return 4 * octave + (uint32_t) (duration_ns >> octave) + 1;
}

/* The start of a node's first cell. */
static inline int64_t
wpl_strip_get_start (const WplNode *node)
{
  return (int64_t) ((uint64_t) node->start_ns >> node->shift << node->shift);
}

/* Sets the node's shift from its times, and returns an empty strip for it. */
WplBlock *wpl_strip_new (WplNode *node);

void wpl_strip_add_chunk (WplBlock *strip, const WplNode *node, const WplBlock *chunk);
void wpl_strip_add_child (WplBlock *strip, const WplNode *node, const WplBlock *child_strip,
                          const WplNode *child);

/* Whether a strip from a file agrees with its node. */
gboolean wpl_strip_is_valid (const WplBlock *strip, const WplNode *node);
