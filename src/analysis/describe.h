/* Says all that a trace knows about an event, a part of the trace or the whole run. These decode
 * events, so they belong on a worker thread. They return NULL only if cancelled.
 */
#pragma once

#include "analysis/description.h"

typedef struct {
  gboolean quick;    /* leave out whatever takes a long scan, and set `is_partial` */
  WplSpread *spread; /* nullable; from the description of an event of the same kind and name */
} WplDescribeOptions;

WplDescription *wpl_describe_event (WplTrace *trace, const WplEvent *event,
                                    const WplDescribeOptions *options, GCancellable *cancellable);

/* The events that a filter's times, and its one track, device or process, leave. With
 * WPL_FILTER_ALL, it is the run and its devices. The stored summaries answer it, at any size. */
WplDescription *wpl_describe_scope (WplTrace *trace, const WplFilter *scope,
                                    GCancellable *cancellable);

/* Parts of the above, for other reports. */

/* A kernel's launch shape and its theoretical occupancy. */
void wpl_describe_launch (WplDescription *description, const char *heading, const WplDevice *device,
                          const WplSite *site);

/* The count, percentiles and number of outliers. */
void wpl_describe_spread (WplDescription *description, const WplSpread *spread);

/* Where an event came from and what it led to: calls, waits, work and enclosing ranges. */
void wpl_describe_links (WplDescription *description, WplTrace *trace, const WplEvent *event);

void wpl_describe_python_stack (WplDescription *description, WplTrace *trace,
                                const WplEvent *event);

/* The GPU work that a range's calls launched. */
void wpl_describe_launched (WplDescription *description, WplTrace *trace, const WplEvent *range,
                            GCancellable *cancellable);

/* From the return of `call` to the start of `work`: 0 if the work began during the call. Returns
 * WPL_VALUE_NONE if it seems to begin before the call, which only clock skew explains. */
WplValue wpl_measure_queue_delay (const WplEvent *call, const WplEvent *work);
