/* The histogram of a spread. A click on a bar, or Left, Right, Home and End, goes to the slowest
 * event of that bar.
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/spread.h"
#include "ui/document.h"

#define WPL_TYPE_HISTOGRAM_VIEW (wpl_histogram_view_get_type ())
G_DECLARE_FINAL_TYPE (WplHistogramView, wpl_histogram_view, WPL, HISTOGRAM_VIEW, GtkDrawingArea)

void wpl_histogram_view_set_document (WplHistogramView *self, WplDocument *document);

/* Marks the bar that holds `marked_ns`. With NULL, the view hides. */
void wpl_histogram_view_show (WplHistogramView *self, WplSpread *spread, int64_t marked_ns);
