/* What ties one event to others: the call that launched it, the work that it launched, what it
 * waited for and the ranges around it. Calls and work are matched by correlation id within one
 * process, so a look-up decodes only the few chunks that can hold the id. Any thread may call.
 */
#pragma once

#include <gio/gio.h>

#include "query/filter.h"

/* Whether the two are the same event of a trace, in this state of it or another. */
gboolean wpl_event_is_same (const WplEvent *a, const WplEvent *b);

/* Finds the API call behind a kernel, copy, memset, graph launch, wait or allocation. Where a
 * runtime call and a driver call share the id, it is the runtime call, which the program made.
 * Returns FALSE for a call itself, and if the call was not recorded. */
gboolean wpl_links_find_call (WplTrace *trace, const WplEvent *event, WplEvent *call);

/* Returns the first `limit` kernels, copies and memsets (of WplEvent, by start) that an API call
 * launched: one as a rule, and many for a graph. `total` (nullable) gets how many there are. */
GArray *wpl_links_list_work (WplTrace *trace, const WplEvent *call, uint32_t limit, int64_t *total);

/* Finds the WPL_KIND_SYNC record that says what an API call waited for. */
gboolean wpl_links_find_sync (WplTrace *trace, const WplEvent *call, WplEvent *sync);

/* Finds the WPL_KIND_EVENT_RECORD that a wait for a CUDA event refers to. */
gboolean wpl_links_find_event_record (WplTrace *trace, const WplEvent *sync, WplEvent *record);

/* Finds the last kernel, copy or memset that a blocking call sat out: the one that ended last
 * during the call, on the stream or in the context that `sync` names. Returns FALSE if none did, or
 * if the thread did not wait. */
gboolean wpl_links_find_awaited_work (WplTrace *trace, const WplEvent *sync, WplEvent *work);

/* Returns the ranges, operators and Python frames (of WplEvent, outermost first) that enclose an
 * event on its thread. For GPU work, they are those around the call that launched it. */
GArray *wpl_links_list_enclosing (WplTrace *trace, const WplEvent *event);

typedef struct {
  int64_t n_calls;
  int64_t n_kernels;
  int64_t n_others; /* copies and memsets */
  int64_t total_ns; /* the sum of their durations */
  int64_t end_ns;   /* of the one that ends last */
  WplEvent first;
} WplLaunchedWork;

/* Tallies the kernels, copies and memsets launched by the calls that a range, operator or Python
 * frame encloses. The cost grows with the number of those calls. Returns FALSE if cancelled. */
gboolean wpl_links_tally_launched (WplTrace *trace, const WplEvent *range,
                                   GCancellable *cancellable, WplLaunchedWork *work);
