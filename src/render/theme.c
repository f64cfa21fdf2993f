#include "render/theme.h"

#include <math.h>

static const WplTheme light_theme = {
    .background = 0xffffffff,
    .panel = 0xfffafafa,
    .heading = 0xfff1f1f3,
    .line = 0xffdcdcde,
    .grid = 0xffefeff1,
    .text = 0xff2e2e32,
    .dim_text = 0xff68686e,
    .accent = 0xff1c71d8,
    .busy = 0xff4fb885,
    .lost = 0xffc01c28,
    .bookmark = 0xffc64600,
    .path = 0xffe01b24,
};

static const WplTheme dark_theme = {
    .dark = TRUE,
    .background = 0xff1e1e1e,
    .panel = 0xff242424,
    .heading = 0xff2d2d2f,
    .line = 0xff414143,
    .grid = 0xff2b2b2c,
    .text = 0xfff2f2f2,
    .dim_text = 0xffa4a4a8,
    .accent = 0xff78aeed,
    .busy = 0xff3a9e6f,
    .lost = 0xffff7b63,
    .bookmark = 0xffffa348,
    .path = 0xffff5c5c,
};

const WplTheme *
wpl_theme_get (gboolean dark)
{
  return dark ? &dark_theme : &light_theme;
}

WplColor
wpl_color_mix (WplColor from, WplColor to, double amount)
{
  uint32_t weight = (uint32_t) (amount * 256);
  uint32_t red_blue = (from & 0xff00ff) * (256 - weight) + (to & 0xff00ff) * weight;
  uint32_t green = (from & 0xff00) * (256 - weight) + (to & 0xff00) * weight;

  return 0xff000000 | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

WplColor
wpl_color_with_alpha (WplColor color, double alpha)
{
  return (color & 0xffffff) | (uint32_t) lround (alpha * 255) << 24;
}

static double
get_linear (uint32_t channel)
{
  double value = (channel & 0xff) / 255.0;

  return value <= 0.04045 ? value / 12.92 : pow ((value + 0.055) / 1.055, 2.4);
}

static double
get_luminance (WplColor color)
{
  return 0.2126 * get_linear (color >> 16) + 0.7152 * get_linear (color >> 8) +
         0.0722 * get_linear (color);
}

double
wpl_color_get_contrast (WplColor a, WplColor b)
{
  double ratio = (get_luminance (a) + 0.05) / (get_luminance (b) + 0.05);

  return ratio < 1 ? 1 / ratio : ratio;
}

WplColor
wpl_color_get_ink (WplColor fill)
{
  /* White reaches 4.5 up to this luminance, and black from just below it. */
  return get_luminance (fill) <= 0.183 ? 0xffffffff : 0xff000000;
}
