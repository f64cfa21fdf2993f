#include "store/chunk.h"

#define FIELD(field) [WPL_CHUNK_FIELDS + WPL_FIELD_##field]
#define ROWS_PER_CACHE_LINE 8

G_STATIC_ASSERT (WPL_CHUNK_N_COLUMNS <= WPL_BLOCK_MAX_COLUMNS);

const WplBlockLayout wpl_chunk_layout = {
    .n_columns = WPL_CHUNK_N_COLUMNS,
    .n_dense = WPL_CHUNK_FIELDS,
    .codings =
        {
            [WPL_CHUNK_START] = WPL_CODING_START,
            [WPL_CHUNK_END] = WPL_CODING_END,
            [WPL_CHUNK_CORRELATION] = WPL_CODING_DELTA,
            FIELD (BYTES) = WPL_CODING_SIGNED,
            FIELD (GRAPH_NODE) = WPL_CODING_DELTA,
            FIELD (CUDA_EVENT) = WPL_CODING_DELTA,
            FIELD (SYNC_ID) = WPL_CODING_DELTA,
            FIELD (ADDRESS) = WPL_CODING_DELTA,
            FIELD (EXTERNAL) = WPL_CODING_DELTA,
        },
};

static uint32_t
find_insertion_row (const WplBlock *chunk, const WplEvent *event)
{
  const int64_t *ends = chunk->columns[WPL_CHUNK_END];

  if (G_LIKELY (chunk->n_rows == 0 || ends[chunk->n_rows - 1] <= event->start_ns))
    return chunk->n_rows;

  /* It goes after the instants that share its start. */
  uint32_t row = wpl_chunk_find_start (chunk, event->start_ns);

  while (ends[row] <= event->start_ns)
    row++;
  return row;
}

/* Hundreds of lanes take turns, which is more than the processor follows by itself. */
static inline void
prefetch_ahead (const WplBlock *chunk, uint32_t row)
{
  for (uint32_t column = 0; column < WPL_CHUNK_FIELDS; column++)
    __builtin_prefetch (chunk->columns[column] + MIN (row + ROWS_PER_CACHE_LINE, chunk->capacity));
}

void
wpl_chunk_insert (WplBlock *chunk, const WplEvent *event)
{
  uint32_t row = find_insertion_row (chunk, event);

  wpl_block_insert_row (chunk, WPL_CHUNK_N_COLUMNS, row);
  chunk->columns[WPL_CHUNK_START][row] = event->start_ns;
  chunk->columns[WPL_CHUNK_END][row] = event->end_ns;
  chunk->columns[WPL_CHUNK_SITE][row] = event->site;
  chunk->columns[WPL_CHUNK_CORRELATION][row] = (int64_t) event->correlation;
  prefetch_ahead (chunk, row);
  for (uint32_t field = 0; field < WPL_N_FIELDS; field++) {
    int64_t *values = chunk->columns[WPL_CHUNK_FIELDS + field];

    if (values)
      values[row] = event->fields[field];
    else if (event->fields[field] != 0)
      wpl_block_ensure_column (chunk, WPL_CHUNK_FIELDS + field)[row] = event->fields[field];
  }
}

void
wpl_chunk_get_event (const WplBlock *chunk, uint32_t row, WplEvent *event)
{
  event->start_ns = chunk->columns[WPL_CHUNK_START][row];
  event->end_ns = chunk->columns[WPL_CHUNK_END][row];
  event->site = (WplId) chunk->columns[WPL_CHUNK_SITE][row];
  event->correlation = (uint64_t) chunk->columns[WPL_CHUNK_CORRELATION][row];
  prefetch_ahead (chunk, row);
  for (uint32_t field = 0; field < WPL_N_FIELDS; field++)
    event->fields[field] = wpl_block_get (chunk, WPL_CHUNK_FIELDS + field, row);
}

uint32_t
wpl_chunk_find_start (const WplBlock *chunk, int64_t time_ns)
{
  const int64_t *starts = chunk->columns[WPL_CHUNK_START];
  uint32_t low = 0;
  uint32_t high = chunk->n_rows;

  while (low < high) {
    uint32_t middle = (low + high) / 2;

    if (starts[middle] < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

uint32_t
wpl_chunk_find_touching (const WplBlock *chunk, int64_t time_ns)
{
  uint32_t row = wpl_chunk_find_start (chunk, time_ns);

  return row > 0 && chunk->columns[WPL_CHUNK_END][row - 1] > time_ns ? row - 1 : row;
}

void
wpl_chunk_describe (const WplBlock *chunk, WplNode *node)
{
  const int64_t *starts = chunk->columns[WPL_CHUNK_START];
  const int64_t *ends = chunk->columns[WPL_CHUNK_END];
  const uint64_t *ids = (const uint64_t *) chunk->columns[WPL_CHUNK_CORRELATION];
  uint64_t below_lowest = UINT64_MAX; /* counts from 1, so that an id of 0 wraps out of the way */
  uint64_t highest = 0;
  int64_t longest_ns = 0;

  for (uint32_t row = 0; row < chunk->n_rows; row++) {
    longest_ns = MAX (longest_ns, ends[row] - starts[row]);
    below_lowest = MIN (below_lowest, ids[row] - 1);
    highest = MAX (highest, ids[row]);
  }
  node->start_ns = starts[0];
  node->end_ns = ends[chunk->n_rows - 1];
  node->n_events = chunk->n_rows;
  node->longest_ns = longest_ns;
  node->correlation_min = below_lowest + 1;
  node->correlation_max = highest;
}

gboolean
wpl_chunk_is_valid (const WplBlock *chunk, const WplNode *node)
{
  const int64_t *starts = chunk->columns[WPL_CHUNK_START];
  const int64_t *ends = chunk->columns[WPL_CHUNK_END];
  int64_t last_ns = node->start_ns;

  for (uint32_t row = 0; row < chunk->n_rows; row++) {
    if (starts[row] < last_ns || ends[row] < starts[row])
      return FALSE;
    last_ns = ends[row];
  }
  return chunk->n_rows == node->n_events && last_ns == node->end_ns;
}
