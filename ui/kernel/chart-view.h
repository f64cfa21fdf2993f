/* The chart of one card of the kernel page. Read-only property: "reading", its rows as text. */
#pragma once

#include <adwaita.h>

#include "analysis/kernel/page.h"

#define WPL_TYPE_CHART_VIEW (wpl_chart_view_get_type ())
G_DECLARE_FINAL_TYPE (WplChartView, wpl_chart_view, WPL, CHART_VIEW, GtkWidget)

/* The page must outlive the widget's time in a window. */
GtkWidget *wpl_chart_view_new (const WplKernelPage *page, const WplKernelCard *card);
