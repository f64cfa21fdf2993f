#include "render/kernel-chart.h"

#include <math.h>

#include "render/kernel-chart-private.h"

#define SMALL_SCALE 0.88
#define DOT_RADIUS_PX 5

static void
set_text (PangoLayout *layout, const char *text, WplPenFont font, double room)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  if (font == WPL_PEN_BOLD)
    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  else if (font == WPL_PEN_SMALL)
    pango_attr_list_insert (attributes, pango_attr_scale_new (SMALL_SCALE));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_width (layout, room > 0 ? (int) (room * PANGO_SCALE) : -1);
  pango_layout_set_text (layout, text != NULL ? text : "", -1);
}

static void
show_text (const WplKernelPen *pen, WplColor color, double x, double y)
{
  wpl_chart_set_color (pen->cr, color);
  cairo_move_to (pen->cr, round (x), round (y));
  pango_cairo_show_layout (pen->cr, pen->layout);
  cairo_new_path (pen->cr);
}

double
wpl_pen_measure (const WplKernelPen *pen, const char *text, WplPenFont font)
{
  int width;

  set_text (pen->layout, text, font, 0);
  pango_layout_get_pixel_size (pen->layout, &width, NULL);
  return width;
}

double
wpl_pen_write (const WplKernelPen *pen, const char *text, double x, double y, WplPenText style)
{
  int width;
  int height;

  set_text (pen->layout, text, style.font, style.room);
  pango_layout_get_pixel_size (pen->layout, &width, &height);
  show_text (pen, style.color, x - style.align * width, y - height / 2.0);
  return width;
}

double
wpl_pen_write_paragraph (const WplKernelPen *pen, const char *text, double x, double top)
{
  int height;

  set_text (pen->layout, text, WPL_PEN_SMALL, pen->width - x);
  pango_layout_set_ellipsize (pen->layout, PANGO_ELLIPSIZE_NONE);
  pango_layout_get_pixel_size (pen->layout, NULL, &height);
  show_text (pen, pen->theme->dim_text, x, top);
  return height;
}

void
wpl_pen_trace_box (const WplKernelPen *pen, double x, double y, double width, double height,
                   double radius)
{
  radius = fmin (radius, fmin (width, height) / 2);
  cairo_new_sub_path (pen->cr);
  cairo_arc (pen->cr, x + width - radius, y + radius, radius, -G_PI_2, 0);
  cairo_arc (pen->cr, x + width - radius, y + height - radius, radius, 0, G_PI_2);
  cairo_arc (pen->cr, x + radius, y + height - radius, radius, G_PI_2, G_PI);
  cairo_arc (pen->cr, x + radius, y + radius, radius, G_PI, 3 * G_PI_2);
  cairo_close_path (pen->cr);
}

void
wpl_pen_fill_box (const WplKernelPen *pen, WplColor color, double x, double y, double width,
                  double height)
{
  if (!(width > 0))
    return;
  wpl_pen_trace_box (pen, round (x), round (y), fmax (round (x + width) - round (x), 1), height, 3);
  wpl_chart_set_color (pen->cr, color);
  cairo_fill (pen->cr);
}

void
wpl_pen_stroke (const WplKernelPen *pen, WplColor color, double thickness)
{
  wpl_chart_set_color (pen->cr, color);
  cairo_set_line_width (pen->cr, thickness);
  cairo_stroke (pen->cr);
}

void
wpl_pen_draw_gauge (const WplKernelPen *pen, WplColor color, double share, double x, double y,
                    double width)
{
  wpl_pen_fill_box (pen, wpl_color_with_alpha (pen->theme->text, 0.1), x, y, width,
                    WPL_GAUGE_HEIGHT);
  wpl_pen_fill_box (pen, color, x, y, width * CLAMP (share, 0, 1), WPL_GAUGE_HEIGHT);
}

void
wpl_pen_draw_dot (const WplKernelPen *pen, WplColor color, double x, double y, gboolean is_baseline)
{
  cairo_new_path (pen->cr);
  cairo_arc (pen->cr, x, y, DOT_RADIUS_PX + !is_baseline, 0, 2 * G_PI);
  wpl_chart_set_color (pen->cr, is_baseline ? pen->theme->background : color);
  cairo_fill_preserve (pen->cr);
  wpl_pen_stroke (pen, is_baseline ? color : pen->theme->background, 2);
}

static double
measure_line (PangoLayout *layout)
{
  int height;

  set_text (layout, "0", WPL_PEN_PLAIN, 0);
  pango_layout_get_pixel_size (layout, NULL, &height);
  return height;
}

static int
draw (const WplKernelPage *page, const WplKernelCard *card, const WplTheme *theme, cairo_t *cr,
      PangoLayout *layout, int width)
{
  static double (*const charts[]) (const WplKernelPen *) = {
      [WPL_CHART_BARS] = wpl_kernel_draw_bars,
      [WPL_CHART_STALLS] = wpl_kernel_draw_stalls,
      [WPL_CHART_ROOFLINE] = wpl_kernel_draw_roofline,
      [WPL_CHART_HIERARCHY] = wpl_kernel_draw_hierarchy,
      [WPL_CHART_OCCUPANCY_CURVES] = wpl_kernel_draw_curves,
      [WPL_CHART_WAVES] = wpl_kernel_draw_waves,
  };
  WplKernelPen pen = {page,
                      card,
                      theme,
                      cr,
                      layout,
                      MAX (width, WPL_KERNEL_CHART_MIN_WIDTH),
                      measure_line (layout)};
  double height;

  g_return_val_if_fail (card->chart != WPL_CHART_NONE, 0);

  cairo_save (cr);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  height = charts[card->chart](&pen);
  cairo_restore (cr);
  return (int) ceil (height);
}

int
wpl_kernel_chart_measure (const WplKernelPage *page, const WplKernelCard *card, PangoLayout *layout,
                          int width)
{
  cairo_surface_t *nowhere = cairo_image_surface_create (CAIRO_FORMAT_A8, 0, 0);
  cairo_t *cr = cairo_create (nowhere);
  int height = draw (page, card, wpl_theme_get (FALSE), cr, layout, width);

  cairo_destroy (cr);
  cairo_surface_destroy (nowhere);
  return height;
}

void
wpl_kernel_chart_draw (const WplKernelPage *page, const WplKernelCard *card, const WplTheme *theme,
                       cairo_t *cr, PangoLayout *layout, int width)
{
  draw (page, card, theme, cr, layout, width);
}

const char *
wpl_kernel_chart_find_hint (const WplKernelCard *card, PangoLayout *layout, double y)
{
  double pitch = wpl_kernel_bars_get_pitch (measure_line (layout));

  for (guint i = 0; card->chart == WPL_CHART_BARS && i < card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (card->rows, WplKernelRow, i);

    y -= row->is_charted ? pitch : 0;
    if (row->is_charted && y < 0)
      return row->hint;
  }
  return NULL;
}

WplColor
wpl_stall_group_get_color (WplStallGroup group, const WplTheme *theme)
{
  static const WplColor colors[WPL_N_STALL_GROUPS] = {
      [WPL_STALL_GROUP_READY] = 0xff31b377,  [WPL_STALL_GROUP_MEMORY] = 0xff1c71d8,
      [WPL_STALL_GROUP_SHARED] = 0xff9d4bb0, [WPL_STALL_GROUP_ARITHMETIC] = 0xffe9a820,
      [WPL_STALL_GROUP_SYNC] = 0xffe0474f,   [WPL_STALL_GROUP_OTHER] = 0xff8b8b90,
  };

  return theme->dark ? wpl_color_mix (colors[group], theme->text, 0.15) : colors[group];
}

WplColor
wpl_heat_get_color (double heat, const WplTheme *theme)
{
  return wpl_color_with_alpha (0xffff7800, CLAMP (heat, 0, 1) * (theme->dark ? 0.3 : 0.34));
}
