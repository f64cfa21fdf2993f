/* Draws where the time went as one bar, in the order of WplSpent. Work is saturated and idle time
 * is pale and hatched, so the two differ without colour too. The caller adds a legend.
 */
#pragma once

#include <pango/pangocairo.h>

#include "analysis/breakdown.h"
#include "render/theme.h"

typedef struct {
  const WplTheme *theme;
  int width;
  int height;
  int marked; /* a WplSpent, or -1 */
} WplBreakdownLook;

WplColor wpl_spent_get_color (WplSpent spent, const WplTheme *theme);

/* `layout` gives the font, and its text is changed. A part is labelled where there is room. */
void wpl_breakdown_bar_draw (const WplBreakdown *breakdown, const WplBreakdownLook *look,
                             cairo_t *cr, PangoLayout *layout);

/* The WplSpent at a position, or -1. */
int wpl_breakdown_bar_pick (const WplBreakdown *breakdown, int width, double x);
