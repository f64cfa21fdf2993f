/* Single events as a sorted list that can be read at any row. A row takes 32 bytes. If more events
 * match than the caller allows, the list holds those that sort first, so memory stays bounded
 * whatever the size of the trace.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"

typedef struct WplEventList WplEventList;

/* Ties are always in order of start. */
typedef enum {
  WPL_EVENT_KEY_START,
  WPL_EVENT_KEY_DURATION,
  WPL_EVENT_KEY_NAME,
  WPL_EVENT_KEY_KIND,
  WPL_EVENT_KEY_TRACK,
  WPL_EVENT_KEY_BYTES,
} WplEventKey;

typedef struct {
  int64_t start_ns;
  int64_t duration_ns;
  int64_t bytes;
  WplId site;
  WplId track;
} WplEventRow;

typedef struct {
  WplEventKey key;
  gboolean descending;
  uint32_t max_rows; /* at least 1 */
} WplEventOrder;

/* Returns NULL only if cancelled. Any thread may use the result. */
WplEventList *wpl_event_list_new (WplTrace *trace, const WplFilter *filter,
                                  const WplEventOrder *order, GCancellable *cancellable);
WplEventList *wpl_event_list_ref (WplEventList *list);
void wpl_event_list_unref (WplEventList *list);

WplTrace *wpl_event_list_get_trace (const WplEventList *list);
uint32_t wpl_event_list_get_n_rows (const WplEventList *list);

/* How many events match, listed or not. */
int64_t wpl_event_list_get_n_matches (const WplEventList *list);

const WplEventRow *wpl_event_list_get_row (const WplEventList *list, uint32_t index);

/* Finds a row, which may come from another list of the same trace, by binary search. */
gboolean wpl_event_list_find_row (const WplEventList *list, const WplEventRow *row,
                                  uint32_t *index);

/* Reads the whole event of a row back from the trace. */
gboolean wpl_event_row_load (const WplEventRow *row, WplTrace *trace, WplEvent *event);
WplEventRow wpl_event_row_from_event (const WplEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplEventList, wpl_event_list_unref)
