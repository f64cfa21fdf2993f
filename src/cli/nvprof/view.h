/* One process of a trace, as nvprof would show it: what to print, and what things are called. */
#pragma once

#include <json-glib/json-glib.h>

#include "cli/nvprof/listing.h"
#include "cli/nvprof/request.h"
#include "query/cursor.h"
#include "store/tally.h"

typedef enum {
  WPL_PRINT_GPU_SUMMARY = 1 << 0,
  WPL_PRINT_API_SUMMARY = 1 << 1,
  WPL_PRINT_OPENACC_SUMMARY = 1 << 2,
  WPL_PRINT_OPENMP_SUMMARY = 1 << 3,
  WPL_PRINT_SUMMARY_PER_GPU = 1 << 4,
  WPL_PRINT_GPU_TRACE = 1 << 5,
  WPL_PRINT_API_TRACE = 1 << 6,
  WPL_PRINT_OPENACC_TRACE = 1 << 7,
  WPL_PRINT_DEPENDENCIES = 1 << 8,
  WPL_PRINT_DEPENDENCY_TRACE = 1 << 9,
  WPL_PRINT_CONSTRUCTS = 1 << 10,
} WplPrints;

#define WPL_PRINT_SUMMARY                                                      \
  (WPL_PRINT_GPU_SUMMARY | WPL_PRINT_API_SUMMARY | WPL_PRINT_OPENACC_SUMMARY | \
   WPL_PRINT_OPENMP_SUMMARY)
#define WPL_PRINT_TRACES (WPL_PRINT_GPU_TRACE | WPL_PRINT_API_TRACE | WPL_PRINT_OPENACC_TRACE)

typedef struct {
  WplPrints prints;
  WplKinds hidden_kinds; /* recorded, but not asked for */
  gboolean mangled;
  gboolean inclusive;           /* an OpenACC construct's time includes that of those within it */
  gboolean over_time;           /* counters were sampled over time, not measured for each launch */
  gboolean from_launch;         /* times count from the program's start, not from the first row */
  const char *context_template; /* NULL, or a name with %i, %p and so on */
  const char *stream_template;
  GPtrArray *requests; /* WplRequest; if there is none, all counters of the trace are printed */
} WplViewOptions;

typedef struct {
  const WplViewOptions *options;
  WplPrinter *printer;
  WplTrace *trace;
  WplId process;
  gboolean is_from_nvprof; /* its file, whose listings then keep the quirks that they had */
  WplTally *tallies;       /* by site, for the whole process */
  GHashTable *texts;
  GHashTable *details;
} WplView;

/* The arguments must outlive the view. Strings that it lends live as long as it does. */
WplView *wpl_view_new (const WplViewOptions *options, WplPrinter *printer, WplTrace *trace,
                       WplId process);
void wpl_view_free (WplView *view);

/* The process's events of these kinds, less the hidden ones. */
WplFilter wpl_view_get_filter (const WplView *view, WplKinds kinds);
WplCursor *wpl_view_new_cursor (const WplView *view, WplKinds kinds);

/* Those of `kinds` of which the process has events that are not hidden. */
WplKinds wpl_view_find_kinds (const WplView *view, WplKinds kinds);

const char *wpl_view_get_site_name (const WplView *view, WplId site);
const char *wpl_view_get_device_name (const WplView *view, WplId device);
const char *wpl_view_get_context_name (const WplView *view, uint32_t context);
const char *wpl_view_get_stream_name (const WplView *view, WplId track);
char *wpl_view_dup_kernel_name (const WplView *view, const char *stored);

/* The name of an OpenACC or OpenMP interval, which includes that of the kernel that it launches. */
const char *wpl_view_get_directive_name (const WplView *view, const WplEvent *event);
gboolean wpl_view_is_openmp (const WplView *view, WplId site);

/* The device that the process knew by this number, or 0. */
WplId wpl_view_find_device (const WplView *view, int64_t ordinal);

/* A member of an event's WPL_FIELD_DETAIL; -1 and NULL if there is none. */
int64_t wpl_view_get_detail_number (const WplView *view, const WplEvent *event, const char *key);
const char *wpl_view_get_detail_text (const WplView *view, const WplEvent *event, const char *key);

/* Whether the trace's counters came from nvprof, and whether its launches were replayed for them.
 */
gboolean wpl_view_has_imported_counters (const WplView *view);
gboolean wpl_view_is_replayed (const WplView *view);

/* nvprof takes GPU work that took no time for a broken record. */
gboolean wpl_view_is_invalid (const WplView *view, const WplEvent *event);

static inline const WplSite *
wpl_view_get_site (const WplView *view, const WplEvent *event)
{
  return wpl_trace_get_site (view->trace, event->site);
}

static inline const WplTrack *
wpl_view_get_track (const WplView *view, const WplEvent *event)
{
  return wpl_trace_get_track (view->trace, event->track);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplView, wpl_view_free)
