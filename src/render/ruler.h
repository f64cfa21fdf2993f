/* The ticks of the time axis. Where whole times would need many digits, the ruler names one base
 * time and the ticks count from it: "1.204 s +" and then "310 µs", "320 µs".
 */
#pragma once

#include "render/span.h"

typedef struct {
  int64_t first_ns; /* the last labelled tick before the span */
  int64_t step_ns;
  int n_minor; /* intervals between labelled ticks */
  int64_t base_ns;
  int64_t base_step_ns; /* 0 if ticks show whole times */
  int64_t unit_ns;
} WplRuler;

WplRuler wpl_ruler_plan (WplSpan span, double width_px);
char *wpl_ruler_format_tick (const WplRuler *ruler, int64_t time_ns);

/* NULL if ticks show whole times. */
char *wpl_ruler_format_base (const WplRuler *ruler);
