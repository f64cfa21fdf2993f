/* What trace-loader.c fills in and trace.c hands out. */
#pragma once

#include "store/lane.h"
#include "store/trace-file.h"

typedef struct {
  uint32_t first_lane; /* in `lanes_by_track` */
  uint32_t n_lanes;
  int64_t n_events;
  int64_t start_ns; /* on the source's clock */
  int64_t end_ns;
} WplTrackExtent;

struct WplTrace {
  WplTraceFile *file;
  WplTraceState state;
  int data_version;
  uint32_t revision; /* the highest among the nodes */
  int64_t origin_ns;
  GHashTable *meta;
  GArray *problems; /* WplProblem */

  /* Indexed by id; the first element of each is the empty value. */
  GArray *strings;                  /* const char * */
  GArray *records[WPL_RECORD_LANE]; /* the record types before the lanes */
  GPtrArray *lanes;                 /* WplLane, shared with other states where unchanged */
  WplTrackExtent *extents;          /* by track; the first is that of the whole trace */
  const WplLane **lanes_by_track;
};

/* Reads the file's latest commit into a zeroed `trace`, taking from `previous` (nullable) whatever
 * cannot have changed. Returns FALSE, with no error, if nothing has. */
gboolean wpl_trace_load (WplTrace *trace, const WplTrace *previous, GError **error);
