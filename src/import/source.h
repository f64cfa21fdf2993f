/* The bytes of a file as an importer wants them: unpacked if it is gzipped, and in UTF-8 without a
 * byte-order mark if it is Unicode text. Nothing else is changed, so they may still hold invalid
 * UTF-8, NUL bytes and CRLF. A gzip stream that is cut short or damaged simply ends there;
 * wpl_source_get_damage() tells.
 */
#pragma once

#include <gio/gio.h>
#include <stdint.h>

/* Unpacking stops with WPL_ERROR_LIMIT past this many times the packed size, once it has passed
 * WPL_SOURCE_FREE_BYTES. Real traces stay below 100; a run of one byte reaches 1,000. */
#define WPL_SOURCE_MAX_EXPANSION 400
#define WPL_SOURCE_FREE_BYTES (64 << 20)

typedef struct WplSource WplSource;

typedef enum {
  WPL_SOURCE_INTACT,
  WPL_SOURCE_CUT_SHORT,
  WPL_SOURCE_CORRUPT,
} WplSourceDamage;

/* Reads the regular file `fd`, which it borrows, from its start. Messages call it `name`. */
WplSource *wpl_source_new (int fd, const char *name, GCancellable *cancellable);
void wpl_source_free (WplSource *source);

/* Fills `buffer`, unless the end comes first. Returns the count, or -1 on an error, which
 * cancelling is. */
gssize wpl_source_read (WplSource *source, void *buffer, size_t size, GError **error);

/* Lends the first 64 KiB or so, with a NUL after them, without consuming them. Call it before
 * reading. */
const char *wpl_source_peek (WplSource *source, size_t *size, GError **error);

/* Goes back to the start, for a second pass. */
void wpl_source_rewind (WplSource *source);

/* How much of the file has been read, from 0 to 1. */
double wpl_source_get_fraction (const WplSource *source);

/* Whether the bytes differ from the file's. Known after the first peek or read. */
gboolean wpl_source_is_transformed (const WplSource *source);

WplSourceDamage wpl_source_get_damage (const WplSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSource, wpl_source_free)
