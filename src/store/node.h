/* A lane's events are stored in chunks, the leaves of an append-only forest: every four nodes of
 * one height get a parent, written once. A node's row in the directory bounds all that lies below
 * it.
 */
#pragma once

#include "store/model.h"

#define WPL_FAN_OUT 4
#define WPL_MAX_HEIGHT 20

typedef enum {
  WPL_NODE_OPEN = 1 << 0, /* a leaf that a later commit may replace */
  WPL_NODE_HAS_STRIP = 1 << 1,
  WPL_NODE_HAS_STATS = 1 << 2,
} WplNodeFlags;

/* Times are on the source's clock. */
typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  int64_t longest_ns;
  int64_t n_events;
  uint64_t correlation_min; /* both are 0 if no event has an id */
  uint64_t correlation_max;
  WplId id;
  WplId lane;
  uint32_t height;
  uint32_t sequence; /* among the lane's nodes of this height */
  uint32_t revision; /* the commit that wrote it */
  uint32_t flags;    /* WplNodeFlags */
  uint32_t shift;    /* its strip's cells are 2^shift ns wide */
  WplKinds kinds;
} WplNode;

/* The row of the `lane` table. */
typedef struct {
  WplId track;
  uint32_t depth;
} WplLaneRow;

/* The blocks that a node can have. */
typedef enum {
  WPL_PART_CHUNK,
  WPL_PART_STRIP,
  WPL_PART_STATS,
  WPL_N_PARTS
} WplPart;
