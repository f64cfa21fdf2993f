/* Private to import/: puts the files of a merge on one clock. */
#pragma once

#include "import/importer.h"
#include "store/trace.h"

typedef enum {
  WPL_CLOCK_NONE, /* starts with the earliest */
  WPL_CLOCK_WALL,
  WPL_CLOCK_COLLECTIVES,
  WPL_CLOCK_HOST, /* shares the clock of another file */
  WPL_CLOCK_REFERENCE,
} WplClockMethod;

/* One file's clock. The processes in a file share it. */
typedef struct {
  int32_t rank; /* the lowest; -1 if none */
  char *host;
  gboolean is_recording; /* Warpline's own, whose GPU times are on the host's clock */
  gboolean has_wall_time;
  int64_t origin_ns; /* the wall time of its time 0 */
  int64_t start_ns;  /* its span, from its time 0 */
  int64_t end_ns;
  GArray *exchanges; /* WplExchange of one of its processes */

  /* What wpl_clocks_align() finds. */
  WplClockMethod method;
  int64_t correction_ns;
  int64_t uncertainty_ns;
} WplClock;

/* `rank` stands in if the trace has none. */
void wpl_clock_init (WplClock *clock, WplTrace *trace, int32_t rank, GCancellable *cancellable);
void wpl_clock_clear (WplClock *clock);

/* Whether both know the wall time, and ran at the same time by it. */
gboolean wpl_clocks_overlap (const WplClock *a, const WplClock *b);

/* Aligns the clocks (of WplClock) with the first, and gives `out` its origin and problems. */
void wpl_clocks_align (GPtrArray *clocks, WplImporter *out);

/* The word for WPL_META_CLOCK. */
const char *wpl_clock_method_get_id (WplClockMethod method);
