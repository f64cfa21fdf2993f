/* Bookmarks are kept in the user's data folder, never in the trace. A trace is known by the moment
 * at which it began, so they stay with a file that is renamed, moved or converted again.
 */
#pragma once

#include "render/picture.h"

/* Returns an array of WplBookmark, by time. A file that cannot be read is set aside, and `error`
 * is set as well. */
GArray *wpl_bookmarks_load (WplTrace *trace, GError **error);

gboolean wpl_bookmarks_save (WplTrace *trace, GArray *bookmarks, GError **error);

/* Takes `name`. */
void wpl_bookmarks_insert (GArray *bookmarks, int64_t time_ns, char *name);
