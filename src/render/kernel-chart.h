/* Draws the chart of a card of the kernel page, at any width from WPL_KERNEL_CHART_MIN_WIDTH up.
 * Sizes are logical pixels. The background is left as it is.
 */
#pragma once

#include <pango/pangocairo.h>

#include "analysis/kernel/page.h"
#include "render/image.h"

#define WPL_KERNEL_CHART_MIN_WIDTH 300

/* `layout` gives the font, and is changed. The card's chart must not be WPL_CHART_NONE. */
int wpl_kernel_chart_measure (const WplKernelPage *page, const WplKernelCard *card,
                              PangoLayout *layout, int width);
void wpl_kernel_chart_draw (const WplKernelPage *page, const WplKernelCard *card,
                            const WplTheme *theme, cairo_t *cr, PangoLayout *layout, int width);

/* What the row of a bar chart at this height means, or NULL. */
const char *wpl_kernel_chart_find_hint (const WplKernelCard *card, PangoLayout *layout, double y);

WplColor wpl_stall_group_get_color (WplStallGroup group, const WplTheme *theme);

/* A background for code that has `heat` (0 to 1) of the hottest line's samples. */
WplColor wpl_heat_get_color (double heat, const WplTheme *theme);
