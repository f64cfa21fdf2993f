/* The stretch of time in view, and how it moves. Times stay integers, and only differences from
 * the start of a span become doubles, so that a view is exact at any distance from time 0.
 */
#pragma once

#include "store/trace.h"

#define WPL_MIN_SPAN_NS 20

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
} WplSpan;

static inline int64_t
wpl_span_get_length (WplSpan span)
{
  return span.end_ns - span.start_ns;
}

static inline gboolean
wpl_span_equal (WplSpan a, WplSpan b)
{
  return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

/* Between a time and its position: 0 at the start of the span, and 1 at its end. */
double wpl_span_locate (WplSpan span, int64_t time_ns);
int64_t wpl_span_get_time (WplSpan span, double position);

/* Multiplies the length by `factor`, and keeps the time at `position` there. */
WplSpan wpl_span_zoom (WplSpan span, double factor, double position);
WplSpan wpl_span_pan (WplSpan span, double lengths);

/* Adds a share of the length on each side, and widens it to at least WPL_MIN_SPAN_NS. */
WplSpan wpl_span_pad (WplSpan span, double share);

/* Moves a span, and shortens it if need be, to lie within `bounds`. */
WplSpan wpl_span_clamp (WplSpan span, WplSpan bounds);

/* A step, from 0 to 1, of a move in which zooming seems steady. */
WplSpan wpl_span_interpolate (WplSpan from, WplSpan to, double progress);

/* The whole run, with a small margin. */
WplSpan wpl_span_of_run (WplTrace *trace);

/* What to show first: the GPU's work, without the stray bits that long pauses part from the bulk
 * of it, such as a memset during start-up. The whole run if no GPU worked. */
WplSpan wpl_span_of_activity (WplTrace *trace);
