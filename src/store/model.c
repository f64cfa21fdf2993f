#include "store/model.h"

#include <string.h>

double
wpl_event_get_value (const WplEvent *event)
{
  double value;

  memcpy (&value, &event->fields[WPL_FIELD_VALUE], sizeof value);
  return value;
}

void
wpl_event_set_value (WplEvent *event, double value)
{
  memcpy (&event->fields[WPL_FIELD_VALUE], &value, sizeof value);
}

gboolean
wpl_track_is_derived (const WplTrack *track)
{
  return track->kind == WPL_TRACK_BUSY || track->kind == WPL_TRACK_COPIES;
}

gboolean
wpl_track_is_thread (const WplTrack *track)
{
  return track->kind == WPL_TRACK_GENERIC ||
         (track->kind >= WPL_TRACK_RUNTIME_API && track->kind <= WPL_TRACK_OVERHEAD);
}

const char *
wpl_kind_get_id (WplKind kind)
{
  static const char *const ids[] = {
      "generic",    "kernel",     "memcpy", "memset",    "runtime",      "driver",   "range",
      "mark",       "operator",   "python", "sync",      "event-record", "overhead", "migration",
      "page-fault", "allocation", "sample", "directive", "gpu-range",    "graph",    "busy",
  };
  G_STATIC_ASSERT (G_N_ELEMENTS (ids) == WPL_N_KINDS);

  return ids[(guint) kind < WPL_N_KINDS ? kind : WPL_KIND_GENERIC];
}

const char *
wpl_memory_kind_get_id (WplMemoryKind kind)
{
  static const char *const ids[] = {
      "unknown", "pageable", "pinned",        "device",
      "array",   "managed",  "device-static", "managed-static",
  };
  G_STATIC_ASSERT (G_N_ELEMENTS (ids) == WPL_N_MEMORY_KINDS);

  return ids[(guint) kind < WPL_N_MEMORY_KINDS ? kind : WPL_MEMORY_UNKNOWN];
}

const char *
wpl_sync_kind_get_id (WplSyncKind kind)
{
  static const char *const ids[] = {"unknown", "event", "stream-wait-event", "stream", "context"};
  G_STATIC_ASSERT (G_N_ELEMENTS (ids) == WPL_N_SYNC_KINDS);

  return ids[(guint) kind < WPL_N_SYNC_KINDS ? kind : WPL_SYNC_UNKNOWN];
}

const char *
wpl_copy_kind_get_id (WplCopyKind kind)
{
  static const char *const ids[] = {
      "unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP",
  };
  G_STATIC_ASSERT (G_N_ELEMENTS (ids) == WPL_N_COPY_KINDS);

  return ids[(guint) kind < WPL_N_COPY_KINDS ? kind : WPL_COPY_UNKNOWN];
}
