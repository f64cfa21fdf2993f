/* Draws a histogram of durations. Heights are in proportion to the counts, except that a bar with
 * any event stays visible. Outliers have a colour and a dot of their own.
 */
#pragma once

#include <pango/pangocairo.h>

#include "analysis/spread.h"

typedef struct {
  uint32_t text_color; /* 0xRRGGBB */
  uint32_t bar_color;
  uint32_t outlier_color;
  int width;
  int height;
  int marked; /* bins, or -1 */
  int hovered;
} WplHistogramLook;

/* `layout` gives the font, and its text is changed. The background is left as it is. */
void wpl_histogram_draw (const WplHistogram *histogram, const WplHistogramLook *look, cairo_t *cr,
                         PangoLayout *layout);

/* The nearest bin that has events, so that a lone outlier is easy to hit; -1 if there is none. */
int wpl_histogram_pick (const WplHistogram *histogram, int width, double x);
