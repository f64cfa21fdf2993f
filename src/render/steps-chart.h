/* Draws how long each step took, with a line at the typical one. Warm-up and slow steps have
 * colours of their own. Where steps outnumber the pixels, a bar is the slowest of its steps, and a
 * bar that would dwarf the typical one is cut off and gets an arrow.
 */
#pragma once

#include <pango/pangocairo.h>

#include "analysis/steps.h"
#include "render/theme.h"

typedef struct {
  const WplTheme *theme;
  int width;
  int height;
  int marked; /* the index of a step, or -1 */
} WplStepsLook;

/* `layout` gives the font, and its text is changed. The background is left as it is. */
void wpl_steps_chart_draw (const WplSteps *steps, const WplStepsLook *look, cairo_t *cr,
                           PangoLayout *layout);

/* The step whose bar is at a position; -1 if there are no steps. */
int wpl_steps_chart_pick (const WplSteps *steps, int width, double x);
