/* Three layers, each reading from the one before: the file, gzip, and the text encoding. */
#include "import/source.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"
#include "import/importer.h"

#define BLOCK_BYTES (128 << 10)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define REPLACEMENT_CHARACTER 0xfffd

typedef enum {
  ENCODING_BYTES,
  ENCODING_UTF16_LE,
  ENCODING_UTF16_BE,
} Encoding;

struct WplSource {
  int fd;
  char *name;
  GCancellable *cancellable;
  int64_t size;
  int64_t offset;
  gboolean started;
  gboolean has_mark;

  gboolean gzipped;
  gboolean between_members;
  gboolean unpacked_all;
  WplSourceDamage damage;
  z_stream zlib;
  uint8_t *packed;
  int64_t n_unpacked;

  Encoding encoding;
  gunichar high_surrogate;

  /* Finished bytes that the caller has yet to take. */
  GString *ready;
  size_t n_taken;
};

WplSource *
wpl_source_new (int fd, const char *name, GCancellable *cancellable)
{
  WplSource *source = g_new0 (WplSource, 1);
  struct stat status;

  source->fd = fd;
  source->name = g_strdup (name);
  source->cancellable = cancellable ? g_object_ref (cancellable) : NULL;
  source->size = fstat (fd, &status) == 0 ? status.st_size : 0;
  source->ready = g_string_new (NULL);
  return source;
}

void
wpl_source_free (WplSource *source)
{
  if (source->gzipped)
    inflateEnd (&source->zlib);
  g_clear_object (&source->cancellable);
  g_string_free (source->ready, TRUE);
  g_free (source->packed);
  g_free (source->name);
  g_free (source);
}

static gssize
read_file (WplSource *source, uint8_t *buffer, size_t size, GError **error)
{
  size_t done = 0;

  if (g_cancellable_set_error_if_cancelled (source->cancellable, error))
    return -1;
  while (done < size) {
    ssize_t n = pread (source->fd, buffer + done, size - done, source->offset);

    if (n == 0)
      break;
    if (n < 0 && errno == EINTR)
      continue;
    if (n < 0) {
      wpl_import_fail (error, WPL_ERROR_IO, source->name, "%s.", g_strerror (errno));
      return -1;
    }
    done += n;
    source->offset += n;
  }
  return (gssize) done;
}

static void
stop_unpacking (WplSource *source, WplSourceDamage damage)
{
  source->unpacked_all = TRUE;
  source->damage = damage;
}

/* A file may hold several members, as `cat a.gz b.gz` makes. Like gzip, ignore what else follows.
 */
static void
inflate_some (WplSource *source)
{
  z_stream *zlib = &source->zlib;
  int status;

  if (source->between_members && (zlib->avail_in == 0 || zlib->next_in[0] != 0x1f)) {
    stop_unpacking (source, WPL_SOURCE_INTACT);
    return;
  }
  status = inflate (zlib, Z_NO_FLUSH);
  source->between_members = status == Z_STREAM_END;
  if (status == Z_STREAM_END)
    inflateReset (zlib);
  else if (status != Z_OK)
    stop_unpacking (source, status == Z_BUF_ERROR ? WPL_SOURCE_CUT_SHORT : WPL_SOURCE_CORRUPT);
}

static gssize
read_unpacked (WplSource *source, uint8_t *buffer, size_t size, GError **error)
{
  z_stream *zlib = &source->zlib;

  if (!source->gzipped)
    return read_file (source, buffer, size, error);

  zlib->next_out = buffer;
  zlib->avail_out = MIN (size, G_MAXINT);
  while (zlib->avail_out > 0 && !source->unpacked_all) {
    if (zlib->avail_in == 0) {
      gssize n = read_file (source, source->packed, BLOCK_BYTES, error);

      if (n < 0)
        return -1;
      zlib->next_in = source->packed;
      zlib->avail_in = n;
    }
    inflate_some (source);
  }

  source->n_unpacked += zlib->next_out - buffer;
  if (source->n_unpacked > WPL_SOURCE_FREE_BYTES &&
      source->n_unpacked / WPL_SOURCE_MAX_EXPANSION > source->offset) {
    wpl_import_fail (error, WPL_ERROR_LIMIT, source->name,
                     _ ("it unpacks to more than %d times its size, which is the limit. If it is a "
                        "trace, unpack it with gunzip first."),
                     WPL_SOURCE_MAX_EXPANSION);
    return -1;
  }
  return zlib->next_out - buffer;
}

static void
append_utf16_unit (WplSource *source, gunichar unit)
{
  gboolean is_high = unit >= 0xd800 && unit < 0xdc00;
  gboolean is_low = unit >= 0xdc00 && unit < 0xe000;
  gunichar high = source->high_surrogate;

  source->high_surrogate = is_high ? unit : 0;
  if (high && is_low)
    unit = 0x10000 + ((high - 0xd800) << 10) + (unit - 0xdc00);
  else if (high || is_low)
    g_string_append_unichar (source->ready, REPLACEMENT_CHARACTER);
  if (unit < 0x80)
    g_string_append_c (source->ready, (char) unit);
  else if (unit < 0xd800 || unit >= 0xe000)
    g_string_append_unichar (source->ready, unit);
}

/* Blocks have an even size, so only the end of a file can split a unit. */
static void
append_decoded (WplSource *source, const uint8_t *bytes, size_t size)
{
  size_t high = source->encoding == ENCODING_UTF16_LE;

  if (source->encoding == ENCODING_BYTES) {
    g_string_append_len (source->ready, (const char *) bytes, (gssize) size);
    return;
  }
  for (size_t i = 0; i + 1 < size; i += 2)
    append_utf16_unit (source, bytes[i + high] << 8 | bytes[i + 1 - high]);
}

/* Every text format starts in ASCII, which gives away UTF-16 that has no mark. */
static gboolean
is_widened_ascii (const uint8_t *bytes, size_t size, size_t high)
{
  for (size_t i = 0; i < 16; i += 2) {
    if (i + 1 >= size || bytes[i + high] != 0)
      return FALSE;
    if (!g_ascii_isprint (bytes[i + 1 - high]) && !g_ascii_isspace (bytes[i + 1 - high]))
      return FALSE;
  }
  return TRUE;
}

/* Returns the size of the byte-order mark. */
static size_t
detect_encoding (WplSource *source, const uint8_t *bytes, size_t size)
{
  gboolean little = size >= 2 && memcmp (bytes, "\xff\xfe", 2) == 0;
  gboolean big = size >= 2 && memcmp (bytes, "\xfe\xff", 2) == 0;

  if (size >= 3 && memcmp (bytes, "\xef\xbb\xbf", 3) == 0)
    return 3;
  if (little || is_widened_ascii (bytes, size, 1))
    source->encoding = ENCODING_UTF16_LE;
  else if (big || is_widened_ascii (bytes, size, 0))
    source->encoding = ENCODING_UTF16_BE;
  return little || big ? 2 : 0;
}

static void
detect_gzip (WplSource *source)
{
  uint8_t magic[2];

  if (source->gzipped || pread (source->fd, magic, 2, 0) != 2 || memcmp (magic, "\x1f\x8b", 2) != 0)
    return;
  if (inflateInit2 (&source->zlib, GZIP_WINDOW_BITS) != Z_OK)
    g_error ("Out of memory");
  source->gzipped = TRUE;
  source->packed = g_malloc (BLOCK_BYTES);
}

static gboolean
refill (WplSource *source, GError **error)
{
  g_autofree uint8_t *block = g_malloc (BLOCK_BYTES);
  size_t skip = 0;
  gssize n;

  if (!source->started)
    detect_gzip (source);
  n = read_unpacked (source, block, BLOCK_BYTES, error);
  if (n < 0)
    return FALSE;
  if (!source->started) {
    skip = detect_encoding (source, block, n);
    source->has_mark = skip > 0;
    source->started = TRUE;
  }
  g_string_truncate (source->ready, 0);
  source->n_taken = 0;
  append_decoded (source, block + skip, n - skip);
  return TRUE;
}

gssize
wpl_source_read (WplSource *source, void *buffer, size_t size, GError **error)
{
  uint8_t *out = buffer;
  size_t done = 0;

  while (done < size) {
    gssize n;

    if (source->n_taken == source->ready->len && source->started &&
        source->encoding == ENCODING_BYTES) {
      n = read_unpacked (source, out + done, size - done, error);
    } else if (source->n_taken == source->ready->len && !refill (source, error)) {
      n = -1;
    } else {
      n = (gssize) MIN (size - done, source->ready->len - source->n_taken);
      memcpy (out + done, source->ready->str + source->n_taken, n);
      source->n_taken += n;
    }
    if (n < 0)
      return -1;
    if (n == 0)
      break;
    done += n;
  }
  return (gssize) done;
}

const char *
wpl_source_peek (WplSource *source, size_t *size, GError **error)
{
  g_return_val_if_fail (source->n_taken == 0, NULL);

  if (!source->started && !refill (source, error))
    return NULL;
  *size = source->ready->len;
  return source->ready->str;
}

void
wpl_source_rewind (WplSource *source)
{
  if (source->gzipped)
    inflateReset (&source->zlib);
  source->zlib.avail_in = 0;
  source->offset = source->n_unpacked = 0;
  source->started = source->between_members = source->unpacked_all = FALSE;
  source->high_surrogate = 0;
  source->n_taken = 0;
  g_string_truncate (source->ready, 0);
}

double
wpl_source_get_fraction (const WplSource *source)
{
  return source->size > 0 ? (double) source->offset / (double) source->size : 1.0;
}

gboolean
wpl_source_is_transformed (const WplSource *source)
{
  return source->gzipped || source->has_mark || source->encoding != ENCODING_BYTES;
}

WplSourceDamage
wpl_source_get_damage (const WplSource *source)
{
  return source->damage;
}
