#include "store/block.h"

#include <string.h>

WplBlock *
wpl_block_new (const WplBlockLayout *layout, uint32_t n_rows)
{
  WplBlock *block = g_atomic_rc_box_new0 (WplBlock);

  block->n_rows = n_rows;
  block->capacity = MAX (n_rows, 2);
  for (uint32_t column = 0; column < layout->n_dense; column++)
    wpl_block_ensure_column (block, column);
  return block;
}

WplBlock *
wpl_block_ref (WplBlock *block)
{
  return g_atomic_rc_box_acquire (block);
}

static void
block_clear (gpointer data)
{
  WplBlock *block = data;

  for (uint32_t column = 0; column < WPL_BLOCK_MAX_COLUMNS; column++)
    g_free (block->columns[column]);
}

void
wpl_block_unref (WplBlock *block)
{
  g_atomic_rc_box_release_full (block, block_clear);
}

void
wpl_block_insert_row (WplBlock *block, uint32_t n_columns, uint32_t row)
{
  gboolean grow = block->n_rows == block->capacity;
  uint32_t n_after = block->n_rows - row;

  block->n_rows++;
  if (G_LIKELY (!grow && n_after == 0))
    return;

  if (grow)
    block->capacity *= 2;
  for (uint32_t column = 0; column < n_columns; column++) {
    int64_t *values = block->columns[column];

    if (!values)
      continue;
    if (grow)
      values = block->columns[column] = g_renew (int64_t, values, block->capacity);
    memmove (values + row + 1, values + row, n_after * sizeof *values);
  }
}

int64_t *
wpl_block_ensure_column (WplBlock *block, uint32_t column)
{
  if (!block->columns[column])
    block->columns[column] = g_new0 (int64_t, block->capacity);
  return block->columns[column];
}

size_t
wpl_block_get_memory_size (const WplBlock *block)
{
  size_t size = sizeof *block;

  for (uint32_t column = 0; column < WPL_BLOCK_MAX_COLUMNS; column++)
    if (block->columns[column])
      size += block->capacity * sizeof (int64_t);
  return size;
}
