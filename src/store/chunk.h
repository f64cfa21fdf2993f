/* A chunk is a block of events of one lane, sorted by start. They never overlap, so their ends are
 * sorted too.
 */
#pragma once

#include "store/block.h"
#include "store/node.h"

#define WPL_CHUNK_EVENTS 2048

enum {
  WPL_CHUNK_START,
  WPL_CHUNK_END,
  WPL_CHUNK_SITE,
  WPL_CHUNK_CORRELATION,
  WPL_CHUNK_FIELDS, /* then one column per WplField */
  WPL_CHUNK_N_COLUMNS = WPL_CHUNK_FIELDS + WPL_N_FIELDS
};

extern const WplBlockLayout wpl_chunk_layout;

void wpl_chunk_insert (WplBlock *chunk, const WplEvent *event);

/* Sets all of `event` but its track and depth. */
void wpl_chunk_get_event (const WplBlock *chunk, uint32_t row, WplEvent *event);

/* The first row that starts at or after `time_ns`, or the row count. */
uint32_t wpl_chunk_find_start (const WplBlock *chunk, int64_t time_ns);

/* The first row that ends after `time_ns`, or starts at or after it. */
uint32_t wpl_chunk_find_touching (const WplBlock *chunk, int64_t time_ns);

/* Sets the node's times, count and correlation bounds. */
void wpl_chunk_describe (const WplBlock *chunk, WplNode *node);

/* Whether a chunk from a file is in order and agrees with its node. */
gboolean wpl_chunk_is_valid (const WplBlock *chunk, const WplNode *node);
