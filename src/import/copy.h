/* Private to import/: copies traces, or a part of one, into a writer. Each source's processes stay
 * its own, even with equal pids, and a GPU is shared only where two give it the same UUID.
 */
#pragma once

#include "import/import.h"
#include "import/importer.h"

typedef struct {
  WplTrace *trace;
  const char *name; /* for a process that has none */
  int32_t rank;     /* for a lone process that has none; or -1 */
  int64_t shift_ns; /* added to every time */

  /* The part of the shift that corrects the clock, and WPL_META_CLOCK's word for how it was found.
   * Without one, the processes keep what they have. */
  int64_t correction_ns;
  int64_t uncertainty_ns;
  const char *clock;

  const WplSlice *slice;       /* NULL for everything */
  GHashTable *common_problems; /* nullable: messages to list once, rather than for each process */
} WplCopySource;

typedef struct {
  WplImporter out;
  GHashTable *devices_by_uuid; /* starts empty, with direct keys */
} WplCopyTarget;

/* Progress runs from 0 to 1 for each source. */
gboolean wpl_copy_trace (WplCopyTarget *target, const WplCopySource *source, GError **error);

/* Saturates, so that the writer counts a time that is out of range. */
static inline int64_t
wpl_add_times (int64_t a, int64_t b)
{
  int64_t sum;

  return __builtin_add_overflow (a, b, &sum) ? INT64_MAX : sum;
}

/* Finds the wall time of the trace's time 0. */
gboolean wpl_trace_find_wall_origin (const WplTrace *trace, int64_t *origin_ns);

/* The metadata that describes a whole run; NULL-terminated. */
extern const char *const wpl_copied_meta_keys[];
