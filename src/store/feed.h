/* A trace as a stream of bytes, which follows it while it grows; mirror.h makes a trace of them
 * again. Blocks travel as they are stored, and sealed ones only once.
 *
 * The file is locked only to read its directory or one block, so a slow taker never holds up the
 * writer.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A record is one of these bytes, a 32-bit size and that many bytes. All is little-endian. */
typedef enum {
  WPL_FEED_TABLE, /* the table of the rows that follow: its name, a NUL, and the SQL to make it */
  WPL_FEED_ROW,   /* per column, SQLite's type; then 8 bytes, or a 32-bit size and bytes, or none */
  WPL_FEED_COMMIT, /* what came so far is a whole trace */
  WPL_FEED_END,    /* the same, and nothing follows */
} WplFeedRecord;

typedef struct WplFeed WplFeed;

/* Leaves out the sealed nodes up to `revision`, which the taker has. */
WplFeed *wpl_feed_new (const char *path, uint32_t revision, GError **error);
void wpl_feed_free (WplFeed *feed);

/* Looks for a newer state, if the one before has been taken. The feed ends with a complete trace,
 * or with one that has lost its writer, unless the caller knows that it `is_written`. */
gboolean wpl_feed_poll (WplFeed *feed, gboolean is_written, GError **error);

/* Returns the next bytes, cut anywhere; NULL if there are none for now, or on an error. */
GBytes *wpl_feed_take (WplFeed *feed, GError **error);

/* Whether the last byte has been taken, and whether the trace was then complete. */
gboolean wpl_feed_has_ended (const WplFeed *feed);
gboolean wpl_feed_is_complete (const WplFeed *feed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplFeed, wpl_feed_free)
