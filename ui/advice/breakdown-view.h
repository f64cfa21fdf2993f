/* Where the time went: a bar, its legend, and what the idle time is blamed on. Choosing a part of
 * the bar or the legend narrows the blame to it.
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/breakdown.h"
#include "ui/document.h"

#define WPL_TYPE_BREAKDOWN_VIEW (wpl_breakdown_view_get_type ())
G_DECLARE_FINAL_TYPE (WplBreakdownView, wpl_breakdown_view, WPL, BREAKDOWN_VIEW, GtkBox)

WplBreakdownView *wpl_breakdown_view_new (WplDocument *document);

/* Borrows both until the next call. */
void wpl_breakdown_view_show (WplBreakdownView *self, const WplBreakdown *breakdown,
                              const WplTable *blame);
