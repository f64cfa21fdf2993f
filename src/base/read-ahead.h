/* Makes items on another thread, a few thousand ahead of the one that uses them, so that two stages
 * of a long job take a core each. A short job never starts the thread.
 */
#pragma once

#include <glib.h>

typedef struct WplReadAhead WplReadAhead;

/* Fills in one item, or returns FALSE at the end. Calls never overlap, but may be on either thread.
 */
typedef gboolean (*WplMakeItemFunc) (gpointer data, gpointer item);

/* `item_size` must be a multiple of 8. */
WplReadAhead *wpl_read_ahead_new (size_t item_size, WplMakeItemFunc make, gpointer data);
void wpl_read_ahead_free (WplReadAhead *ahead);

/* The item lives until the next call. `data` is the caller's again once this has returned NULL, and
 * after freeing. */
gconstpointer wpl_read_ahead_next (WplReadAhead *ahead);
