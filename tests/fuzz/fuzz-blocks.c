/* The block decoders, past the checksum that keeps a file's mutations from them. */
#include "fuzz.h"
#include "store/chunk.h"
#include "store/site-stats.h"
#include "store/strip.h"

static void
check_round_trip (const WplBlock *block, const WplBlockLayout *layout)
{
  size_t size;
  const void *encoded = wpl_block_encode (block, layout, &size);
  g_autofree void *bytes = g_memdup2 (encoded, size);
  g_autoptr (WplBlock) copy = wpl_block_decode (bytes, size, layout);

  g_assert_cmpuint (copy->n_rows, ==, block->n_rows);
  for (uint32_t column = 0; column < layout->n_columns; column++) {
    for (uint32_t row = 0; row < block->n_rows; row++)
      g_assert_true (wpl_block_get (copy, column, row) == wpl_block_get (block, column, row));
  }
}

/* A valid chunk is summarised, and the summaries must be valid in turn. */
static void
check_chunk (WplBlock *chunk)
{
  WplNode node = {
      .start_ns = wpl_block_get (chunk, WPL_CHUNK_START, 0),
      .end_ns = wpl_block_get (chunk, WPL_CHUNK_END, chunk->n_rows - 1),
      .n_events = chunk->n_rows,
  };

  if (node.start_ns < -WPL_TIME_LIMIT_NS || node.end_ns > WPL_TIME_LIMIT_NS ||
      !wpl_chunk_is_valid (chunk, &node))
    return;
  for (uint32_t row = 0; row < chunk->n_rows; row++)
    chunk->columns[WPL_CHUNK_SITE][row] &= UINT32_MAX; /* as the writer's are */
  wpl_chunk_describe (chunk, &node);
  g_assert_cmpuint (wpl_chunk_find_start (chunk, node.start_ns), ==, 0);

  g_autoptr (WplBlock) strip = wpl_strip_new (&node);
  wpl_strip_add_chunk (strip, &node, chunk);
  g_assert_true (wpl_strip_is_valid (strip, &node));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const WplNode node = {.end_ns = 40, .n_events = 3, .shift = 4};
  g_autoptr (WplBlock) chunk = wpl_block_parse (data, size, &wpl_chunk_layout);
  g_autoptr (WplBlock) strip = wpl_block_parse (data, size, &wpl_strip_layout);
  g_autoptr (WplBlock) stats = wpl_block_parse (data, size, &wpl_site_stats_layout);
  g_autoptr (WplBlock) unpacked = wpl_block_decode (data, size, &wpl_chunk_layout);

  if (chunk == NULL)
    return 0;
  check_round_trip (chunk, &wpl_chunk_layout);
  check_round_trip (strip, &wpl_strip_layout);
  check_round_trip (stats, &wpl_site_stats_layout);
  check_chunk (chunk);
  wpl_strip_is_valid (strip, &node);
  wpl_site_stats_are_valid (stats, &node);
  return 0;
}
