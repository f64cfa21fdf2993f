/* Columns are made small by their coding, split into byte planes, and compressed as one zstd frame.
 * The high planes are nearly constant and the low ones nearly random, so each is flushed as a zstd
 * block of its own and gets its own entropy table.
 */
#include <string.h>
#include <zstd.h>

#include "store/block.h"
#include "store/integers.h"

/* Rows (4 bytes), the column count, then per column: its tag, its plane count, its first code. */
#define HEADER_SIZE 5
#define COLUMN_HEADER_SIZE 10

/* Below this many rows, a table per plane costs more than it saves. */
#define MIN_ROWS_TO_SPLIT 128

#define MAX_PLAIN_SIZE ((size_t) 16 << 20)

typedef struct {
  void *data;
  size_t size;
} Buffer;

typedef struct {
  ZSTD_CCtx *compressor;
  ZSTD_DCtx *decompressor;
  Buffer codes;
  Buffer plain;
  Buffer packed;
} Scratch;

static void
scratch_free (gpointer data)
{
  Scratch *scratch = data;

  ZSTD_freeCCtx (scratch->compressor);
  ZSTD_freeDCtx (scratch->decompressor);
  g_free (scratch->codes.data);
  g_free (scratch->plain.data);
  g_free (scratch->packed.data);
  g_free (scratch);
}

static Scratch *
get_scratch (void)
{
  static GPrivate key = G_PRIVATE_INIT (scratch_free);
  Scratch *scratch = g_private_get (&key);

  if (!scratch) {
    scratch = g_new0 (Scratch, 1);
    g_private_set (&key, scratch);
  }
  return scratch;
}

static void *
buffer_reserve (Buffer *buffer, size_t size)
{
  if (size > buffer->size) {
    buffer->data = g_realloc (buffer->data, size);
    buffer->size = size;
  }
  return buffer->data;
}

/* 0 keeps the code 0, and the codes below the one that 0 would have had move up by one. So rows
 * without an id cost nothing, and do not disturb the differences of those with one. */
static inline uint64_t
delta_encode (uint64_t value, uint64_t last)
{
  uint64_t code = wpl_zigzag (value - last);

  return value == 0 ? 0 : code + (code < wpl_zigzag (0 - last));
}

static inline uint64_t
delta_decode (uint64_t code, uint64_t last)
{
  return code == 0 ? 0 : last + wpl_unzigzag (code - (code <= wpl_zigzag (0 - last)));
}

static void
encode_column (const WplBlock *block, uint32_t column, WplCoding coding, uint64_t *restrict codes)
{
  const uint64_t *values = (const uint64_t *) block->columns[column];
  const uint64_t *other;
  uint32_t n_rows = block->n_rows;
  uint64_t last = 0;

  switch (coding) {
  case WPL_CODING_PLAIN:
    memcpy (codes, values, n_rows * sizeof *codes);
    break;
  case WPL_CODING_SIGNED:
    for (uint32_t row = 0; row < n_rows; row++)
      codes[row] = wpl_zigzag (values[row]);
    break;
  case WPL_CODING_DELTA:
    for (uint32_t row = 0; row < n_rows; row++) {
      codes[row] = delta_encode (values[row], last);
      last = values[row] ? values[row] : last;
    }
    break;
  case WPL_CODING_START:
    other = (const uint64_t *) block->columns[column + 1];
    codes[0] = values[0];
    for (uint32_t row = 1; row < n_rows; row++)
      codes[row] = values[row] - other[row - 1];
    break;
  case WPL_CODING_END:
    other = (const uint64_t *) block->columns[column - 1];
    for (uint32_t row = 0; row < n_rows; row++)
      codes[row] = values[row] - other[row];
    break;
  }
}

static void
decode_column (WplBlock *block, uint32_t column, WplCoding coding)
{
  uint64_t *values = (uint64_t *) block->columns[column];
  uint32_t n_rows = block->n_rows;
  uint64_t last = 0;

  if (coding == WPL_CODING_SIGNED) {
    for (uint32_t row = 0; row < n_rows; row++)
      values[row] = wpl_unzigzag (values[row]);
  } else if (coding == WPL_CODING_DELTA) {
    for (uint32_t row = 0; row < n_rows; row++) {
      values[row] = delta_decode (values[row], last);
      last = values[row] ? values[row] : last;
    }
  } else if (coding == WPL_CODING_START) {
    uint64_t *ends = (uint64_t *) block->columns[column + 1];

    for (uint32_t row = 0; row < n_rows; row++) {
      values[row] += last;
      ends[row] += values[row];
      last = ends[row];
    }
  }
}

/* Leaves out the first code, which is large wherever the others are differences. */
static uint8_t
split_planes (const uint64_t *restrict codes, uint32_t n_rows, uint8_t *restrict planes)
{
  uint64_t bits = 0;
  uint8_t n_planes = 0;

  for (uint32_t row = 1; row < n_rows; row++)
    bits |= codes[row];
  for (; bits; bits >>= 8, n_planes++)
    for (uint32_t row = 1; row < n_rows; row++)
      *planes++ = (uint8_t) (codes[row] >> (8 * n_planes));
  return n_planes;
}

static void
join_planes (const uint8_t *restrict planes, uint8_t n_planes, uint32_t n_rows,
             uint64_t *restrict codes)
{
  for (uint8_t plane = 0; plane < n_planes; plane++)
    for (uint32_t row = 1; row < n_rows; row++)
      codes[row] |= (uint64_t) *planes++ << (8 * plane);
}

static void
compress_part (ZSTD_CCtx *compressor, ZSTD_outBuffer *output, const void *data, size_t size,
               ZSTD_EndDirective directive)
{
  ZSTD_inBuffer input = {data, size, 0};
  size_t left = ZSTD_compressStream2 (compressor, output, &input, directive);

  /* The output has room for the worst case, so only a lack of memory can stop it. */
  if (ZSTD_isError (left) || input.pos < size || (left > 0 && directive != ZSTD_e_continue))
    g_error ("Cannot compress a block: %s", ZSTD_getErrorName (left));
}

static const void *
compress (Scratch *scratch, const uint8_t *header, size_t header_size, size_t plane_size,
          size_t n_planes, size_t *size)
{
  size_t room = ZSTD_compressBound (header_size) + n_planes * ZSTD_compressBound (plane_size);
  ZSTD_outBuffer output = {buffer_reserve (&scratch->packed, room), room, 0};
  ZSTD_EndDirective after_plane = plane_size >= MIN_ROWS_TO_SPLIT ? ZSTD_e_flush : ZSTD_e_continue;
  const uint8_t *plane = scratch->plain.data;

  if (!scratch->compressor) {
    scratch->compressor = ZSTD_createCCtx ();
    ZSTD_CCtx_setParameter (scratch->compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter (scratch->compressor, ZSTD_c_checksumFlag, 1);
  }
  ZSTD_CCtx_setPledgedSrcSize (scratch->compressor, header_size + n_planes * plane_size);
  compress_part (scratch->compressor, &output, header, header_size, after_plane);
  for (size_t i = 0; i < n_planes; i++, plane += plane_size)
    compress_part (scratch->compressor, &output, plane, plane_size, after_plane);
  compress_part (scratch->compressor, &output, NULL, 0, ZSTD_e_end);

  *size = output.pos;
  return output.dst;
}

const void *
wpl_block_encode (const WplBlock *block, const WplBlockLayout *layout, size_t *size)
{
  g_assert (block->n_rows > 0 && block->n_rows <= WPL_BLOCK_MAX_ROWS);

  Scratch *scratch = get_scratch ();
  size_t column_size = block->n_rows * sizeof (uint64_t);
  size_t plane_size = block->n_rows - 1;
  uint64_t *codes = buffer_reserve (&scratch->codes, column_size);
  uint8_t *planes = buffer_reserve (&scratch->plain, layout->n_columns * column_size);
  uint8_t header[HEADER_SIZE + WPL_BLOCK_MAX_COLUMNS * COLUMN_HEADER_SIZE];
  uint8_t *entry = header + HEADER_SIZE;
  uint32_t n_rows_le = GUINT32_TO_LE (block->n_rows);
  size_t n_planes = 0;

  for (uint32_t column = 0; column < layout->n_columns; column++) {
    if (!block->columns[column])
      continue;
    encode_column (block, column, layout->codings[column], codes);

    uint64_t first_le = GUINT64_TO_LE (codes[0]);

    entry[0] = (uint8_t) column;
    entry[1] = split_planes (codes, block->n_rows, planes + n_planes * plane_size);
    memcpy (entry + 2, &first_le, sizeof first_le);
    n_planes += entry[1];
    if (entry[1] > 0 || codes[0] != 0)
      entry += COLUMN_HEADER_SIZE;
  }
  memcpy (header, &n_rows_le, sizeof n_rows_le);
  header[4] = (uint8_t) ((entry - header - HEADER_SIZE) / COLUMN_HEADER_SIZE);
  return compress (scratch, header, (size_t) (entry - header), plane_size, n_planes, size);
}

WplBlock *
wpl_block_parse (const uint8_t *data, size_t size, const WplBlockLayout *layout)
{
  uint32_t n_rows;

  if (size < HEADER_SIZE)
    return NULL;
  memcpy (&n_rows, data, sizeof n_rows);
  n_rows = GUINT32_FROM_LE (n_rows);

  size_t offset = HEADER_SIZE + (size_t) data[4] * COLUMN_HEADER_SIZE;

  if (n_rows == 0 || n_rows > WPL_BLOCK_MAX_ROWS || offset > size)
    return NULL;

  g_autoptr (WplBlock) block = wpl_block_new (layout, n_rows);
  int last_column = -1;

  for (size_t i = 0; i < data[4]; i++) {
    const uint8_t *entry = data + HEADER_SIZE + i * COLUMN_HEADER_SIZE;
    uint8_t column = entry[0];
    uint8_t n_planes = entry[1];
    size_t planes_size = (size_t) n_planes * (n_rows - 1);

    if (column <= last_column || n_planes > sizeof (uint64_t) || planes_size > size - offset)
      return NULL;
    if (column < layout->n_columns) {
      uint64_t *codes = (uint64_t *) wpl_block_ensure_column (block, column);

      memcpy (codes, entry + 2, sizeof *codes);
      codes[0] = GUINT64_FROM_LE (codes[0]);
      join_planes (data + offset, n_planes, n_rows, codes);
    }
    offset += planes_size;
    last_column = column;
  }
  if (offset != size)
    return NULL;

  for (uint32_t column = 0; column < layout->n_columns; column++)
    if (block->columns[column])
      decode_column (block, column, layout->codings[column]);
  return g_steal_pointer (&block);
}

WplBlock *
wpl_block_decode (const void *data, size_t size, const WplBlockLayout *layout)
{
  Scratch *scratch = get_scratch ();
  unsigned long long plain_size = ZSTD_getFrameContentSize (data, size);

  /* The codes for "unknown" and "error" are above the limit too. */
  if (plain_size < HEADER_SIZE || plain_size > MAX_PLAIN_SIZE)
    return NULL;
  if (!scratch->decompressor)
    scratch->decompressor = ZSTD_createDCtx ();

  uint8_t *plain = buffer_reserve (&scratch->plain, plain_size);

  if (ZSTD_decompressDCtx (scratch->decompressor, plain, plain_size, data, size) != plain_size)
    return NULL;
  return wpl_block_parse (plain, plain_size, layout);
}
