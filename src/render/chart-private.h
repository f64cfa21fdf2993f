/* Shared by the charts that draw with Cairo alone. */
#pragma once

#include <pango/pangocairo.h>

#include "render/theme.h"

static inline void
wpl_chart_set_color (cairo_t *cr, WplColor color)
{
  cairo_set_source_rgba (cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                         (color & 0xff) / 255.0, (color >> 24) / 255.0);
}

/* Draws the text with its middle at `y`, `align` (0 to 1) of the way along the `room` that starts
 * at `x`. Returns its width, or 0 if it does not fit and so is not drawn. */
static inline int
wpl_chart_draw_text (cairo_t *cr, PangoLayout *layout, const char *text, double x, double y,
                     double room, double align)
{
  int width;
  int height;

  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, &height);
  if (width > room)
    return 0;
  cairo_move_to (cr, (int) (x + align * (room - width)), (int) (y - height / 2.0));
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
  return width;
}
