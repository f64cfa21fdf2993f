/* What the formats for trace viewers, Perfetto's and Chrome's, have in common: titles, arguments
 * and the arrows from calls to their work. Arguments are named as PyTorch names them, so that tools
 * made for its traces read ours. Nothing here is translated, since scripts read it.
 */
#pragma once

#include "query/filter.h"

typedef struct WplViewer WplViewer;

WplViewer *wpl_viewer_new (WplTrace *trace);
void wpl_viewer_free (WplViewer *viewer);

/* To add to every time. Viewers refuse negative times, and GPU work at 0 reads as never timed. */
int64_t wpl_viewer_get_time_shift (const WplViewer *viewer);

/* The real ones, except where they repeat, as on several hosts. A device's pid is no process's. */
int64_t wpl_viewer_get_pid (const WplViewer *viewer, WplId process);
int64_t wpl_viewer_get_device_number (const WplViewer *viewer, WplId device);
int64_t wpl_viewer_get_device_pid (const WplViewer *viewer, WplId device);

char *wpl_viewer_describe_process (const WplTrace *trace, WplId process);
char *wpl_viewer_describe_device (const WplTrace *trace, WplId device);
char *wpl_viewer_describe_thread (const WplTrace *trace, const WplTrack *track);
char *wpl_viewer_describe_track (const WplTrace *trace, const WplTrack *track);

/* Returns the id of the arrow that starts at this call or ends at this GPU work, or 0. Give it
 * every event once, in order of start. */
uint64_t wpl_viewer_take_flow (WplViewer *viewer, const WplEvent *event);

typedef struct {
  const char *name;
  int64_t integer;
  const uint32_t *dimensions; /* if set, the value is these three instead */
} WplArgument;

#define WPL_MAX_ARGUMENTS 16

/* Returns how many it filled in. */
guint wpl_viewer_list_arguments (const WplViewer *viewer, const WplEvent *event,
                                 WplArgument arguments[WPL_MAX_ARGUMENTS]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplViewer, wpl_viewer_free)
