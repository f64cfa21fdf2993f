#include "store/strip.h"

#include "store/chunk.h"

const WplBlockLayout wpl_strip_layout = {
    .n_columns = WPL_STRIP_N_COLUMNS,
    .n_dense = WPL_STRIP_N_COLUMNS,
};

static int64_t
find_cell (const WplNode *node, int64_t time_ns)
{
  return (time_ns >> node->shift) - (node->start_ns >> node->shift);
}

WplBlock *
wpl_strip_new (WplNode *node)
{
  node->shift = 0;
  while (find_cell (node, node->end_ns) >= WPL_STRIP_CELLS)
    node->shift++;
  return wpl_block_new (&wpl_strip_layout, (uint32_t) find_cell (node, node->end_ns) + 1);
}

static inline void
add_to_cell (WplBlock *strip, int64_t cell, int64_t busy_ns, int64_t size_class, int64_t site)
{
  int64_t *size_classes = strip->columns[WPL_STRIP_SIZE_CLASS];
  int64_t *sites = strip->columns[WPL_STRIP_SITE];
  int64_t longest = MAX (size_classes[cell] << 32 | sites[cell], size_class << 32 | site);

  strip->columns[WPL_STRIP_BUSY][cell] += busy_ns;
  size_classes[cell] = longest >> 32;
  sites[cell] = longest & UINT32_MAX;
}

void
wpl_strip_add_chunk (WplBlock *strip, const WplNode *node, const WplBlock *chunk)
{
  int64_t cell_ns = INT64_C (1) << node->shift;

  for (uint32_t row = 0; row < chunk->n_rows; row++) {
    int64_t time_ns = chunk->columns[WPL_CHUNK_START][row];
    int64_t end_ns = chunk->columns[WPL_CHUNK_END][row];
    int64_t site = chunk->columns[WPL_CHUNK_SITE][row];
    int64_t size_class = wpl_size_class (end_ns - time_ns);
    int64_t cell = find_cell (node, time_ns);
    int64_t edge_ns = time_ns - (time_ns & (cell_ns - 1)) + cell_ns;

    strip->columns[WPL_STRIP_STARTS][cell]++;
    for (; edge_ns < end_ns; time_ns = edge_ns, edge_ns += cell_ns)
      add_to_cell (strip, cell++, edge_ns - time_ns, size_class, site);
    add_to_cell (strip, cell, end_ns - time_ns, size_class, site);
  }
}

void
wpl_strip_add_child (WplBlock *strip, const WplNode *node, const WplBlock *child_strip,
                     const WplNode *child)
{
  int64_t time_ns = wpl_strip_get_start (child);

  for (uint32_t row = 0; row < child_strip->n_rows; row++, time_ns += INT64_C (1) << child->shift) {
    int64_t cell = find_cell (node, time_ns);

    strip->columns[WPL_STRIP_STARTS][cell] += child_strip->columns[WPL_STRIP_STARTS][row];
    add_to_cell (strip, cell, child_strip->columns[WPL_STRIP_BUSY][row],
                 child_strip->columns[WPL_STRIP_SIZE_CLASS][row],
                 child_strip->columns[WPL_STRIP_SITE][row]);
  }
}

gboolean
wpl_strip_is_valid (const WplBlock *strip, const WplNode *node)
{
  uint64_t starts_left = (uint64_t) node->n_events;

  for (uint32_t cell = 0; cell < strip->n_rows; cell++) {
    uint64_t starts = (uint64_t) strip->columns[WPL_STRIP_STARTS][cell];

    if ((uint64_t) strip->columns[WPL_STRIP_BUSY][cell] > UINT64_C (1) << node->shift ||
        (uint64_t) strip->columns[WPL_STRIP_SIZE_CLASS][cell] > UINT8_MAX || starts > starts_left)
      return FALSE;
    starts_left -= starts;
  }
  return starts_left == 0 && strip->n_rows - 1 == find_cell (node, node->end_ns);
}
