/* The renderer's colours, for widgets. */
#pragma once

#include <adwaita.h>

#include "render/theme.h"

static inline const WplTheme *
wpl_theme_get_current (void)
{
  return wpl_theme_get (adw_style_manager_get_dark (adw_style_manager_get_default ()));
}

static inline GdkRGBA
wpl_color_to_rgba (WplColor color)
{
  return (GdkRGBA){(float) (color >> 16 & 0xff) / 255, (float) (color >> 8 & 0xff) / 255,
                   (float) (color & 0xff) / 255, (float) (color >> 24) / 255};
}
