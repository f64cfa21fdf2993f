/* The few shapes that a timeline is made of. On an image surface they are written straight into
 * the pixels, which is some fifty times faster than a Cairo fill for each; on any other surface
 * they become vectors. Coordinates are logical pixels, snapped to device pixels.
 */
#pragma once

#include "render/labels.h"
#include "render/theme.h"

typedef struct {
  double x;
  double y;
  double width;
  double height;
} WplRect;

typedef struct {
  int left;
  int top;
  int right;
  int bottom;
} WplPixelBox;

typedef struct {
  cairo_t *cr; /* in logical pixels, for the odd curve */
  WplLabels *labels;
  int scale;
  uint32_t *pixels; /* NULL for vectors */
  size_t stride;    /* in pixels */
  WplPixelBox bounds;
  WplPixelBox clip;
} WplCanvas;

/* An image surface must be RGB24 or ARGB32, and the labels' scale times the logical size. */
void wpl_canvas_begin (WplCanvas *canvas, cairo_surface_t *surface, WplLabels *labels, int width,
                       int height);
void wpl_canvas_end (WplCanvas *canvas);

/* Replaces the clip. */
void wpl_canvas_clip (WplCanvas *canvas, WplRect rect);

void wpl_canvas_fill (WplCanvas *canvas, WplRect rect, WplColor color);
void wpl_canvas_outline (WplCanvas *canvas, WplRect rect, double thickness, WplColor color);
void wpl_canvas_hatch (WplCanvas *canvas, WplRect rect, WplColor color);

/* Opaque bars that rise from the bottom of `rect`, one for each device pixel of its width, with
 * heights in device pixels. */
void wpl_canvas_bars (WplCanvas *canvas, WplRect rect, const uint16_t *heights,
                      const WplColor *colors);

/* Draws a line of text centred on `y`, cut short past `max_width`. Returns the width drawn. */
double wpl_canvas_text (WplCanvas *canvas, const char *text, WplFont style, double x, double y,
                        double max_width, WplColor color);
double wpl_canvas_measure (WplCanvas *canvas, const char *text, WplFont style);

/* Sets the source of `cr`. */
void wpl_canvas_set_color (WplCanvas *canvas, WplColor color);

static inline gboolean
wpl_rect_contains (WplRect rect, double x, double y)
{
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}
