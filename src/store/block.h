/* A block is a small table of 64-bit columns, and the unit in which a trace is compressed, read and
 * cached. Chunks, strips and site statistics are all blocks; docs/file-format.md has the bytes.
 */
#pragma once

#include "store/model.h"

#define WPL_BLOCK_MAX_COLUMNS 32
#define WPL_BLOCK_MAX_ROWS 65536

typedef struct {
  uint32_t n_rows;
  uint32_t capacity;
  int64_t *columns[WPL_BLOCK_MAX_COLUMNS]; /* NULL for one that is all zeros */
} WplBlock;

typedef enum {
  WPL_CODING_PLAIN,  /* the bits as they are */
  WPL_CODING_SIGNED, /* zigzag */
  WPL_CODING_DELTA,  /* against the last value that was not 0; for ids */
  WPL_CODING_START,  /* against the previous row's value in the next column */
  WPL_CODING_END,    /* against this row's value in the column before */
} WplCoding;

typedef struct {
  uint32_t n_columns;
  uint32_t n_dense; /* this many columns, from the first, are never NULL */
  WplCoding codings[WPL_BLOCK_MAX_COLUMNS];
} WplBlockLayout;

/* Has n_rows rows of zeros. */
WplBlock *wpl_block_new (const WplBlockLayout *layout, uint32_t n_rows);
WplBlock *wpl_block_ref (WplBlock *block);
void wpl_block_unref (WplBlock *block);

/* Makes room for a row at `row`, whose values the caller must all set. */
void wpl_block_insert_row (WplBlock *block, uint32_t n_columns, uint32_t row);

/* Returns the column, as zeros if it was NULL. */
int64_t *wpl_block_ensure_column (WplBlock *block, uint32_t column);

size_t wpl_block_get_memory_size (const WplBlock *block);

static inline int64_t
wpl_block_get (const WplBlock *block, uint32_t column, uint32_t row)
{
  return block->columns[column] ? block->columns[column][row] : 0;
}

/* The result lives until this thread encodes or decodes another block. */
const void *wpl_block_encode (const WplBlock *block, const WplBlockLayout *layout, size_t *size);

/* Returns NULL if the bytes are no block. Columns that the layout does not know are skipped. */
WplBlock *wpl_block_decode (const void *data, size_t size, const WplBlockLayout *layout);

/* The half of wpl_block_decode() that follows decompression, which a checksum hides from fuzzers.
 */
WplBlock *wpl_block_parse (const uint8_t *data, size_t size, const WplBlockLayout *layout);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplBlock, wpl_block_unref)
