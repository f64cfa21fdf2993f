/* The chart of one card of the kernel page. Read-only property: "reading", its rows as text. */
#pragma once

#include <adwaita.h>

#include "analysis/kernel/page.h"
#include "render/theme.h"

#define WPL_TYPE_CHART_VIEW (wpl_chart_view_get_type ())
G_DECLARE_FINAL_TYPE (WplChartView, wpl_chart_view, WPL, CHART_VIEW, GtkWidget)

/* The page must outlive the widget's time in a window. */
GtkWidget *wpl_chart_view_new (const WplKernelPage *page, const WplKernelCard *card);

static inline const WplTheme *
wpl_get_present_theme (void)
{
  return wpl_theme_get (adw_style_manager_get_dark (adw_style_manager_get_default ()));
}

static inline GdkRGBA
wpl_color_to_rgba (WplColor color)
{
  return (GdkRGBA){(float) (color >> 16 & 0xff) / 255, (float) (color >> 8 & 0xff) / 255,
                   (float) (color & 0xff) / 255, (float) (color >> 24) / 255};
}
