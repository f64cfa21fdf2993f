#pragma once

#include "query/cursor.h"

/* The first event whose short name this is. */
static inline WplEvent
find_event (WplTrace *trace, const char *name)
{
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (trace, &(WplFilter) WPL_FILTER_ALL, WPL_CURSOR_FORWARD, NULL);
  WplEvent event;

  while (wpl_cursor_next (cursor, &event))
    if (g_str_equal (wpl_trace_get_site_short_name (trace, event.site), name))
      return event;
  g_error ("No event is called %s", name);
}
