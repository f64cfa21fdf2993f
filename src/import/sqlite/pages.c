#include "import/sqlite/pages.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/sqlite/database.h"

#define FILE_HEADER_BYTES 100
#define TABLE_INTERIOR 5
#define TABLE_LEAF 13

#define WINDOW_BYTES (64 * 1024)

/* nvprof's pages are of 1 KiB, and a system call for each would cost more than decoding it. */
typedef struct WplWindow {
  int64_t offset;
  size_t size;
  int64_t last_offset; /* of the page that was read before */
  uint8_t bytes[WINDOW_BYTES];
} Window;

/* Reading past the end sets `failed` and gives zeros. */
typedef struct {
  const uint8_t *bytes;
  size_t size;
  size_t at;
  gboolean failed;
} Reader;

static inline uint64_t
take_big_endian (Reader *reader, size_t size)
{
  uint64_t value = 0;

  if (reader->at + size > reader->size) {
    reader->failed = TRUE;
    return 0;
  }
  if (reader->at + sizeof value <= reader->size) {
    memcpy (&value, reader->bytes + reader->at, sizeof value);
    value = GUINT64_FROM_BE (value) >> (64 - 8 * size);
  } else {
    for (size_t i = 0; i < size; i++)
      value = value << 8 | reader->bytes[reader->at + i];
  }
  reader->at += size;
  return value;
}

static inline uint64_t
take_varint (Reader *reader)
{
  uint64_t value = 0;

  if (reader->at < reader->size && reader->bytes[reader->at] < 0x80)
    return reader->bytes[reader->at++];

  for (int i = 0; i < 8; i++) {
    uint64_t byte = take_big_endian (reader, 1);

    value = value << 7 | (byte & 0x7f);
    if (byte < 0x80)
      return value;
  }
  return value << 8 | take_big_endian (reader, 1);
}

gboolean
wpl_page_file_init (WplPageFile *file, int fd)
{
  uint8_t header[FILE_HEADER_BYTES];
  struct stat status;
  uint32_t page_size;

  if (fstat (fd, &status) != 0 || pread (fd, header, sizeof header, 0) != sizeof header)
    return FALSE;
  page_size = header[16] << 8 | header[17] << 16;
  if (page_size < 512 || page_size > 65536 || (page_size & (page_size - 1)) != 0)
    return FALSE;
  *file = (WplPageFile){
      .fd = fd,
      .size = status.st_size,
      .page_size = page_size,
      .usable_size = page_size - header[20],
      .n_pages = MIN ((status.st_size + page_size - 1) / page_size, G_MAXINT32),
      .overflow_budget = 3 * (status.st_size / page_size),
  };
  return TRUE;
}

/* Reads ahead only while pages follow each other closely. */
static gboolean
read_through_window (const WplPageFile *file, int64_t offset, uint8_t *bytes)
{
  Window *window = file->window;
  int64_t end = offset + file->usable_size;
  int64_t step = offset - window->last_offset;

  window->last_offset = offset;
  if (end > window->offset + (int64_t) window->size && step > 0 && step <= WINDOW_BYTES / 8) {
    ssize_t n = pread (file->fd, window->bytes, WINDOW_BYTES, offset);

    window->offset = offset;
    window->size = MAX (n, 0);
  }
  if (offset < window->offset || end > window->offset + (int64_t) window->size)
    return FALSE;
  memcpy (bytes, window->bytes + (offset - window->offset), file->usable_size);
  return TRUE;
}

static size_t
read_bytes (const WplPageFile *file, uint32_t number, uint8_t *bytes)
{
  int64_t offset = ((int64_t) number - 1) * file->page_size;
  ssize_t n;

  if (number == 0)
    return 0;
  if (file->window && read_through_window (file, offset, bytes))
    return file->usable_size;
  n = pread (file->fd, bytes, file->usable_size, offset);
  return MAX (n, 0);
}

gboolean
wpl_page_read (WplPage *page, const WplPageFile *file, uint32_t number)
{
  Reader reader = {.at = number == 1 ? FILE_HEADER_BYTES : 0};
  uint64_t type;

  if (!page->bytes)
    page->bytes = g_malloc0 (file->usable_size + sizeof (uint64_t)); /* see decode_integers() */
  reader.bytes = page->bytes;
  reader.size = page->size = read_bytes (file, number, page->bytes);
  type = take_big_endian (&reader, 1);
  reader.at += 2;
  page->n_cells = take_big_endian (&reader, 2);
  reader.at += 3;
  page->is_leaf = type == TABLE_LEAF;
  page->last_child = page->is_leaf ? 0 : take_big_endian (&reader, 4);
  page->pointers_at = reader.at;
  return !reader.failed && (type == TABLE_LEAF || type == TABLE_INTERIOR) &&
         page->n_cells <= file->usable_size / 6;
}

void
wpl_page_clear (WplPage *page)
{
  g_clear_pointer (&page->bytes, g_free);
}

static Reader
open_cell (const WplPage *page, uint32_t cell)
{
  Reader reader = {page->bytes, page->size, page->pointers_at + 2 * cell};

  reader.at = take_big_endian (&reader, 2);
  reader.failed |= reader.at < page->pointers_at + 2 * page->n_cells;
  return reader;
}

gboolean
wpl_page_get_child (const WplPage *page, uint32_t cell, uint32_t *child, int64_t *last_rowid)
{
  Reader reader = open_cell (page, cell);

  *child = take_big_endian (&reader, 4);
  *last_rowid = (int64_t) take_varint (&reader);
  return !reader.failed;
}

/* How much of a payload lies in the leaf itself. */
static size_t
get_local_size (const WplPageFile *file, size_t size)
{
  size_t most = file->usable_size - 35;
  size_t least = (file->usable_size - 12) * 32 / 255 - 23;
  size_t fitting;

  if (size <= most)
    return size;
  fitting = least + (size - least) % (file->usable_size - 4);
  return fitting <= most ? fitting : least;
}

static gboolean
append_overflow (WplPageFile *file, uint32_t number, size_t size, GByteArray *payload)
{
  g_autofree uint8_t *bytes = g_malloc (file->usable_size);

  while (payload->len < size) {
    Reader reader = {bytes, read_bytes (file, number, bytes)};
    size_t wanted = MIN (size - payload->len, file->usable_size - 4);

    if (reader.size < 4 + wanted || file->overflow_budget-- <= 0)
      return FALSE;
    number = take_big_endian (&reader, 4);
    g_byte_array_append (payload, bytes + 4, wanted);
  }
  return TRUE;
}

static inline void
decode_value (Reader *body, uint64_t serial_type, WplRecordValue *value)
{
  static const uint8_t integer_sizes[] = {0, 1, 2, 3, 4, 6, 8};

  value->type = SQLITE_INTEGER;
  value->integer = 0;
  if (serial_type == 0) {
    value->type = SQLITE_NULL;
  } else if (serial_type < G_N_ELEMENTS (integer_sizes)) {
    uint64_t sign = UINT64_C (1) << (8 * integer_sizes[serial_type] - 1);

    value->integer = (int64_t) ((take_big_endian (body, integer_sizes[serial_type]) ^ sign) - sign);
  } else if (serial_type == 7) {
    uint64_t bits = take_big_endian (body, 8);

    value->type = SQLITE_FLOAT;
    memcpy (&value->real, &bits, sizeof bits);
  } else if (serial_type == 8 || serial_type == 9) {
    value->integer = serial_type == 9;
  } else if (serial_type < 12 || (serial_type - 12) / 2 > body->size - body->at) {
    body->failed = TRUE;
  } else {
    value->type = serial_type % 2 ? SQLITE_TEXT : SQLITE_BLOB;
    value->bytes = (const char *) body->bytes + body->at;
    value->size = (serial_type - 12) / 2;
    body->at += value->size;
  }
}

/* The values must fill the payload exactly, which random bytes hardly ever do. */
static gboolean
decode_record (WplRecord *record, const uint8_t *payload, size_t size)
{
  Reader header = {payload, size};
  Reader body = header;
  int n = 0;

  body.at = take_varint (&header);
  if (header.failed || body.at > body.size)
    return FALSE;
  header.size = body.at;
  while (header.at < header.size && n < WPL_RECORD_MAX_VALUES)
    decode_value (&body, take_varint (&header), &record->values[n++]);
  record->n_values = n;
  return !header.failed && !body.failed && header.at == header.size && body.at == body.size &&
         n > 0;
}

gboolean
wpl_page_get_record (const WplPage *page, WplPageFile *file, uint32_t cell, WplRecord *record)
{
  Reader reader = open_cell (page, cell);
  uint64_t size = take_varint (&reader);
  size_t local;

  record->rowid = (int64_t) take_varint (&reader);
  if (reader.failed || size > MIN ((uint64_t) file->size, WPL_DATABASE_MAX_VALUE_BYTES))
    return FALSE;
  local = get_local_size (file, size);
  if (local > reader.size - reader.at)
    return FALSE;
  if (local == size)
    return decode_record (record, reader.bytes + reader.at, size);
  g_byte_array_set_size (record->payload, 0);
  g_byte_array_append (record->payload, reader.bytes + reader.at, local);
  reader.at += local;
  return append_overflow (file, take_big_endian (&reader, 4), size, record->payload) &&
         decode_record (record, record->payload->data, size);
}

/* A tool that rewrote the file may have stored numbers as reals or as text. */
static int64_t
coerce_to_integer (const WplRecordValue *value)
{
  g_autofree char *text = NULL;

  if (value->type == SQLITE_FLOAT)
    return value->real > -9e18 && value->real < 9e18 ? (int64_t) value->real : INT64_MAX;
  if (value->type != SQLITE_TEXT)
    return value->integer;
  text = g_strndup (value->bytes, MIN (value->size, 32));
  return g_ascii_strtoll (text, NULL, 10);
}

/* The usual row: all in its leaf, and of integers, NULLs and short blobs. Each value is loaded as
 * eight bytes, for which a page has room at its end. FALSE leaves the row to decode_record(). */
static gboolean
decode_integers (const WplPage *page, const WplPageFile *file, uint32_t cell, WplIntegerRow *row)
{
  static const uint8_t sizes[12] = {0, 1, 2, 3, 4, 6, 8, 0xff, 0, 0, 0xff, 0xff};
  Reader reader = open_cell (page, cell);
  uint64_t size = take_varint (&reader);
  const uint8_t *payload;
  size_t at;
  int n_values;

  take_varint (&reader);
  if (reader.failed || size < 2 || size > file->usable_size - 35 || size > reader.size - reader.at)
    return FALSE;
  payload = reader.bytes + reader.at;
  at = payload[0];
  if (at < 2 || at >= 0x80 || at > size)
    return FALSE;
  row->n_values = n_values = (int) at - 1;
  for (int i = 0; i < n_values; i++) {
    uint8_t type = payload[1 + i];
    uint64_t word;

    row->is_null[i] = type == 0;
    if (type >= G_N_ELEMENTS (sizes)) {
      if (type >= 0x80 || type % 2 == 1)
        return FALSE;
      row->values[i] = 0;
      at += (type - 12U) / 2;
    } else if (sizes[type] == 0) {
      row->values[i] = type == 9;
    } else if (sizes[type] <= sizeof word) {
      memcpy (&word, payload + at, sizeof word);
      row->values[i] = (int64_t) GUINT64_FROM_BE (word) >> (64 - 8 * sizes[type]);
      at += sizes[type];
    } else {
      return FALSE;
    }
    if (at > size)
      return FALSE;
  }
  return at == size;
}

struct WplTableScan {
  Window window;
  WplIntegerRow row;
  WplPageFile file;
  WplRecord record;
  WplPage path[WPL_MAX_TREE_DEPTH];
  uint32_t next_cells[WPL_MAX_TREE_DEPTH];
  int depth;
  uint32_t n_visited;
};

WplTableScan *
wpl_table_scan_new (int fd, uint32_t root)
{
  WplTableScan *scan = g_new0 (WplTableScan, 1);

  scan->record.payload = g_byte_array_new ();
  if (!wpl_page_file_init (&scan->file, fd) || !wpl_page_read (&scan->path[0], &scan->file, root))
    g_clear_pointer (&scan, wpl_table_scan_free);
  else
    scan->file.window = &scan->window;
  return scan;
}

void
wpl_table_scan_free (WplTableScan *scan)
{
  for (int i = 0; i < WPL_MAX_TREE_DEPTH; i++)
    wpl_page_clear (&scan->path[i]);
  g_byte_array_unref (scan->record.payload);
  g_free (scan);
}

static gboolean
descend (WplTableScan *scan, const WplPage *page, uint32_t cell)
{
  uint32_t child = page->last_child;
  int64_t last_rowid;

  if ((cell < page->n_cells && !wpl_page_get_child (page, cell, &child, &last_rowid)) ||
      ++scan->depth == WPL_MAX_TREE_DEPTH || ++scan->n_visited > scan->file.n_pages)
    return FALSE;
  scan->next_cells[scan->depth] = 0;
  return wpl_page_read (&scan->path[scan->depth], &scan->file, child);
}

static gboolean
read_row (WplTableScan *scan, const WplPage *page, uint32_t cell)
{
  if (decode_integers (page, &scan->file, cell, &scan->row))
    return TRUE;
  if (!wpl_page_get_record (page, &scan->file, cell, &scan->record))
    return FALSE;
  scan->row.n_values = scan->record.n_values;
  for (int i = 0; i < scan->record.n_values; i++) {
    scan->row.is_null[i] = scan->record.values[i].type == SQLITE_NULL;
    scan->row.values[i] = coerce_to_integer (&scan->record.values[i]);
  }
  return TRUE;
}

const WplIntegerRow *
wpl_table_scan_next (WplTableScan *scan, gboolean *is_damaged)
{
  while (scan->depth >= 0) {
    const WplPage *page = &scan->path[scan->depth];
    uint32_t cell = scan->next_cells[scan->depth]++;

    if (cell >= page->n_cells + !page->is_leaf) {
      scan->depth--;
    } else if (page->is_leaf && read_row (scan, page, cell)) {
      return &scan->row;
    } else if (page->is_leaf || !descend (scan, page, cell)) {
      *is_damaged = TRUE;
      scan->depth = -1;
    }
  }
  return NULL;
}
