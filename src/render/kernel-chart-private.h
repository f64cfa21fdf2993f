/* Shared by the charts of the kernel page. Each chart is one function, which draws and returns the
 * height that it took, so that what is measured is what is drawn.
 */
#pragma once

#include "render/chart-private.h"
#include "render/kernel-chart.h"

typedef struct {
  const WplKernelPage *page;
  const WplKernelCard *card;
  const WplTheme *theme;
  cairo_t *cr;
  PangoLayout *layout;
  double width;
  double line; /* the height of a line of text */
} WplKernelPen;

typedef enum {
  WPL_PEN_PLAIN,
  WPL_PEN_BOLD,
  WPL_PEN_SMALL,
} WplPenFont;

typedef struct {
  WplPenFont font;
  WplColor color;
  double align; /* 0 puts the text's left edge at x, and 1 its right edge */
  double room;  /* longer text is cut; 0 for no limit */
} WplPenText;

/* One line, with its middle at `y`. Both return its width. */
double wpl_pen_write (const WplKernelPen *pen, const char *text, double x, double y,
                      WplPenText style);
double wpl_pen_measure (const WplKernelPen *pen, const char *text, WplPenFont font);

/* Small, dim and wrapped, from `top` down. Returns its height. */
double wpl_pen_write_paragraph (const WplKernelPen *pen, const char *text, double x, double top);

void wpl_pen_trace_box (const WplKernelPen *pen, double x, double y, double width, double height,
                        double radius);
void wpl_pen_fill_box (const WplKernelPen *pen, WplColor color, double x, double y, double width,
                       double height);
void wpl_pen_stroke (const WplKernelPen *pen, WplColor color, double thickness);

/* A track, filled to `share` from the left. */
void wpl_pen_draw_gauge (const WplKernelPen *pen, WplColor color, double share, double x, double y,
                         double width);

/* Filled for the kernel, and a ring for its baseline. */
void wpl_pen_draw_dot (const WplKernelPen *pen, WplColor color, double x, double y,
                       gboolean is_baseline);

#define WPL_GAUGE_HEIGHT 8

double wpl_kernel_bars_get_pitch (double line);

double wpl_kernel_draw_bars (const WplKernelPen *pen);
double wpl_kernel_draw_stalls (const WplKernelPen *pen);
double wpl_kernel_draw_waves (const WplKernelPen *pen);
double wpl_kernel_draw_hierarchy (const WplKernelPen *pen);
double wpl_kernel_draw_roofline (const WplKernelPen *pen);
double wpl_kernel_draw_curves (const WplKernelPen *pen);
