/* Streams the events that match a filter, in order of start (ties: by track, then depth). It holds
 * about one chunk per lane, whatever the size of the trace, and skips the parts of the file that
 * the filter's times, sites or correlation id rule out. One thread at a time.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"

typedef struct WplCursor WplCursor;

typedef enum {
  WPL_CURSOR_FORWARD,
  WPL_CURSOR_BACKWARD,
  WPL_CURSOR_ANY_ORDER, /* lane by lane, which is the fastest */
} WplCursorOrder;

/* Holds a reference to the trace. Once `cancellable` (nullable) is cancelled, the cursor ends. */
WplCursor *wpl_cursor_new (WplTrace *trace, const WplFilter *filter, WplCursorOrder order,
                           GCancellable *cancellable);
void wpl_cursor_free (WplCursor *cursor);

/* Lets it pass over events shorter than this from now on, and over the parts of the file that hold
 * no others. It may still return some that it has already found. */
void wpl_cursor_skip_shorter (WplCursor *cursor, int64_t min_duration_ns);

/* Returns FALSE at the end. */
gboolean wpl_cursor_next (WplCursor *cursor, WplEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplCursor, wpl_cursor_free)
