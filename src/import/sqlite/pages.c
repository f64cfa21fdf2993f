#include "import/sqlite/pages.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/sqlite/database.h"

#define FILE_HEADER_BYTES 100
#define TABLE_INTERIOR 5
#define TABLE_LEAF 13

/* Reading past the end sets `failed` and gives zeros. */
typedef struct {
  const uint8_t *bytes;
  size_t size;
  size_t at;
  gboolean failed;
} Reader;

static uint64_t
take_big_endian (Reader *reader, size_t size)
{
  uint64_t value = 0;

  if (reader->at > reader->size || size > reader->size - reader->at)
    reader->failed = TRUE;
  for (size_t i = 0; i < size && !reader->failed; i++)
    value = value << 8 | reader->bytes[reader->at++];
  return value;
}

static uint64_t
take_varint (Reader *reader)
{
  uint64_t value = 0;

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

static size_t
read_bytes (const WplPageFile *file, uint32_t number, uint8_t *bytes)
{
  ssize_t n = number == 0 ? 0
                          : pread (file->fd, bytes, file->usable_size,
                                   (int64_t) (number - 1) * file->page_size);

  return MAX (n, 0);
}

gboolean
wpl_page_read (WplPage *page, const WplPageFile *file, uint32_t number)
{
  Reader reader = {.at = number == 1 ? FILE_HEADER_BYTES : 0};
  uint64_t type;

  if (!page->bytes)
    page->bytes = g_malloc (file->usable_size);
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

static void
decode_value (Reader *body, uint64_t serial_type, WplRecordValue *value)
{
  static const uint8_t integer_sizes[] = {0, 1, 2, 3, 4, 6, 8};

  *value = (WplRecordValue){.type = SQLITE_INTEGER};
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
decode_record (WplRecord *record)
{
  Reader header = {record->payload->data, record->payload->len};
  Reader body = header;

  body.at = take_varint (&header);
  if (header.failed || body.at > body.size)
    return FALSE;
  header.size = body.at;
  for (record->n_values = 0; header.at < header.size; record->n_values++) {
    if (record->n_values == WPL_RECORD_MAX_VALUES || header.failed || body.failed)
      return FALSE;
    decode_value (&body, take_varint (&header), &record->values[record->n_values]);
  }
  return !header.failed && !body.failed && body.at == body.size && record->n_values > 0;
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
  g_byte_array_set_size (record->payload, 0);
  g_byte_array_append (record->payload, reader.bytes + reader.at, local);
  reader.at += local;
  if (local < size && !append_overflow (file, take_big_endian (&reader, 4), size, record->payload))
    return FALSE;
  return decode_record (record);
}
