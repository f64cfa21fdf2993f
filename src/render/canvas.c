#include "render/canvas.h"

#include <math.h>
#include <wchar.h>

#define HATCH_PITCH 7
#define FADE_WIDTH 14

G_STATIC_ASSERT (sizeof (wchar_t) == sizeof (uint32_t));

static int
to_device (const WplCanvas *canvas, double logical)
{
  return (int) floor (CLAMP (logical, -1e6, 1e6) * canvas->scale + 0.5);
}

static WplPixelBox
intersect (WplPixelBox a, WplPixelBox b)
{
  return (WplPixelBox){MAX (a.left, b.left), MAX (a.top, b.top), MIN (a.right, b.right),
                       MIN (a.bottom, b.bottom)};
}

static WplPixelBox
snap (const WplCanvas *canvas, WplRect rect)
{
  return (WplPixelBox){to_device (canvas, rect.x), to_device (canvas, rect.y),
                       to_device (canvas, rect.x + rect.width),
                       to_device (canvas, rect.y + rect.height)};
}

static gboolean
is_empty (WplPixelBox box)
{
  return box.left >= box.right || box.top >= box.bottom;
}

static void
add_path (const WplCanvas *canvas, WplPixelBox box)
{
  double scale = canvas->scale;

  cairo_rectangle (canvas->cr, box.left / scale, box.top / scale,
                   MAX (box.right - box.left, 0) / scale, MAX (box.bottom - box.top, 0) / scale);
}

/* `weight` runs from 0 to 256. */
static inline uint32_t
blend (uint32_t below, WplColor color, uint32_t weight)
{
  uint32_t red_blue = (below & 0xff00ff) * (256 - weight) + (color & 0xff00ff) * weight;
  uint32_t green = (below & 0xff00) * (256 - weight) + (color & 0xff00) * weight;

  return 0xff000000 | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

void
wpl_canvas_begin (WplCanvas *canvas, cairo_surface_t *surface, WplLabels *labels, int width,
                  int height)
{
  int scale = wpl_labels_get_scale (labels);

  *canvas = (WplCanvas){.cr = cairo_create (surface), .labels = labels, .scale = scale};
  canvas->bounds = canvas->clip = (WplPixelBox){0, 0, width * scale, height * scale};
  if (cairo_surface_get_type (surface) == CAIRO_SURFACE_TYPE_IMAGE) {
    /* Cairo takes a new surface to be clear until told otherwise, and would not blend with it. */
    cairo_surface_mark_dirty (surface);
    canvas->pixels = (uint32_t *) (void *) cairo_image_surface_get_data (surface);
    canvas->stride = cairo_image_surface_get_stride (surface) / sizeof (uint32_t);
    cairo_scale (canvas->cr, scale, scale);
  }
}

void
wpl_canvas_end (WplCanvas *canvas)
{
  cairo_surface_flush (cairo_get_target (canvas->cr));
  g_clear_pointer (&canvas->cr, cairo_destroy);
}

void
wpl_canvas_clip (WplCanvas *canvas, WplRect rect)
{
  canvas->clip = intersect (snap (canvas, rect), canvas->bounds);
  cairo_reset_clip (canvas->cr);
  add_path (canvas, canvas->clip);
  cairo_clip (canvas->cr);
}

void
wpl_canvas_set_color (WplCanvas *canvas, WplColor color)
{
  cairo_set_source_rgba (canvas->cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                         (color & 0xff) / 255.0, (color >> 24) / 255.0);
}

static void
fill_box (WplCanvas *canvas, WplPixelBox box, WplColor color)
{
  box = intersect (box, canvas->clip);
  if (is_empty (box))
    return;

  int width = box.right - box.left;
  gboolean opaque = color >> 24 == 0xff;
  /* Cairo's vector instructions pay off only for a wide blend. */
  if (canvas->pixels == NULL || (!opaque && width > 64)) {
    wpl_canvas_set_color (canvas, color);
    add_path (canvas, box);
    cairo_fill (canvas->cr);
    return;
  }
  for (int y = box.top; y < box.bottom; y++) {
    uint32_t *line = canvas->pixels + y * canvas->stride + box.left;

    if (opaque && width > 8)
      wmemset ((wchar_t *) line, (wchar_t) color, width);
    else
      for (int x = 0; x < width; x++)
        line[x] = opaque ? color : blend (line[x], color, color >> 24);
  }
}

void
wpl_canvas_fill (WplCanvas *canvas, WplRect rect, WplColor color)
{
  fill_box (canvas, snap (canvas, rect), color);
}

void
wpl_canvas_outline (WplCanvas *canvas, WplRect rect, double thickness, WplColor color)
{
  WplPixelBox box = snap (canvas, rect);
  int inset = to_device (canvas, thickness);
  int top = box.top + inset;
  int bottom = box.bottom - inset;

  fill_box (canvas, (WplPixelBox){box.left, box.top, box.right, top}, color);
  fill_box (canvas, (WplPixelBox){box.left, bottom, box.right, box.bottom}, color);
  fill_box (canvas, (WplPixelBox){box.left, top, box.left + inset, bottom}, color);
  fill_box (canvas, (WplPixelBox){box.right - inset, top, box.right, bottom}, color);
}

static void
stroke_hatch (WplCanvas *canvas, WplPixelBox box, WplColor color)
{
  double scale = canvas->scale;
  int pitch = HATCH_PITCH * canvas->scale;

  cairo_save (canvas->cr);
  add_path (canvas, box);
  cairo_clip (canvas->cr);
  for (int sum = (box.left + box.top) / pitch * pitch; sum < box.right + box.bottom; sum += pitch) {
    cairo_move_to (canvas->cr, (sum - box.top) / scale, box.top / scale);
    cairo_line_to (canvas->cr, (sum - box.bottom) / scale, box.bottom / scale);
  }
  wpl_canvas_set_color (canvas, color);
  cairo_set_line_width (canvas->cr, 1.2);
  cairo_stroke (canvas->cr);
  cairo_restore (canvas->cr);
}

void
wpl_canvas_hatch (WplCanvas *canvas, WplRect rect, WplColor color)
{
  WplPixelBox box = intersect (snap (canvas, rect), canvas->clip);
  int pitch = HATCH_PITCH * canvas->scale;

  if (is_empty (box))
    return;
  if (canvas->pixels == NULL) {
    stroke_hatch (canvas, box, color);
    return;
  }
  for (int y = box.top; y < box.bottom; y++) {
    uint32_t *line = canvas->pixels + y * canvas->stride;

    for (int start = box.left - (box.left + y) % pitch; start < box.right; start += pitch)
      for (int x = MAX (start, box.left); x < MIN (start + 2 * canvas->scale, box.right); x++)
        line[x] = blend (line[x], color, color >> 24);
  }
}

static void
fill_runs_of_bars (WplCanvas *canvas, WplPixelBox box, const uint16_t *heights,
                   const WplColor *colors)
{
  int count = box.right - box.left;

  for (int first = 0, next = 0; first < count; first = next) {
    while (next < count && heights[next] == heights[first] &&
           (heights[next] == 0 || colors[next] == colors[first]))
      next++;
    if (heights[first] > 0)
      fill_box (
          canvas,
          (WplPixelBox){box.left + first, box.bottom - heights[first], box.left + next, box.bottom},
          colors[first]);
  }
}

/* Without branches and in blocks of a fixed length, so that it is vectorised at -O2. */
static void
write_line_of_bars (uint32_t *restrict line, const uint16_t *restrict heights,
                    const WplColor *restrict colors, int count, uint16_t level)
{
  int x = 0;

  for (; x + 16 <= count; x += 16)
    for (int i = 0; i < 16; i++) {
      uint32_t lit = -(uint32_t) (heights[x + i] >= level);
      line[x + i] = (colors[x + i] & lit) | (line[x + i] & ~lit);
    }
  for (; x < count; x++)
    if (heights[x] >= level)
      line[x] = colors[x];
}

void
wpl_canvas_bars (WplCanvas *canvas, WplRect rect, const uint16_t *heights, const WplColor *colors)
{
  WplPixelBox box = snap (canvas, rect);
  WplPixelBox shown = intersect (box, canvas->clip);
  int skipped = shown.left - box.left;
  int count = shown.right - shown.left;
  int tallest = 0;

  if (is_empty (shown))
    return;
  if (canvas->pixels == NULL) {
    fill_runs_of_bars (canvas, box, heights, colors);
    return;
  }
  for (int x = 0; x < count; x++)
    tallest = MAX (tallest, heights[skipped + x]);
  for (int y = MAX (shown.top, box.bottom - tallest); y < shown.bottom; y++)
    write_line_of_bars (canvas->pixels + y * canvas->stride + shown.left, heights + skipped,
                        colors + skipped, count, box.bottom - y);
}

double
wpl_canvas_measure (WplCanvas *canvas, const char *text, WplFont style)
{
  return ceil ((double) wpl_labels_get (canvas->labels, text, style)->width / canvas->scale);
}

/* A label that is cut short fades out, which needs no second shaping as an ellipsis would. */
static void
write_label (WplCanvas *canvas, const WplLabel *label, WplPixelBox box, WplColor color)
{
  WplPixelBox shown = intersect (box, canvas->clip);
  const uint8_t *mask = cairo_image_surface_get_data (label->mask);
  size_t mask_stride = cairo_image_surface_get_stride (label->mask);
  int fade = box.right - box.left < label->width ? FADE_WIDTH * canvas->scale : 0;

  for (int y = shown.top; y < shown.bottom; y++) {
    const uint8_t *coverage = mask + (y - box.top) * mask_stride;
    uint32_t *line = canvas->pixels + y * canvas->stride;

    for (int x = shown.left; x < shown.right; x++) {
      uint32_t weight = coverage[x - box.left];

      if (weight == 0)
        continue;
      if (fade > 0 && box.right - x < fade)
        weight = weight * (box.right - x) / fade;
      line[x] = blend (line[x], color, weight + (weight >> 7));
    }
  }
}

static void
show_layout (WplCanvas *canvas, PangoLayout *layout, WplPixelBox box, WplColor color)
{
  cairo_save (canvas->cr);
  cairo_scale (canvas->cr, 1.0 / canvas->scale, 1.0 / canvas->scale);
  cairo_move_to (canvas->cr, box.left, box.top);
  wpl_canvas_set_color (canvas, color);
  pango_layout_set_width (layout, (box.right - box.left + 1) * PANGO_SCALE);
  pango_cairo_show_layout (canvas->cr, layout);
  cairo_new_path (canvas->cr);
  cairo_restore (canvas->cr);
}

double
wpl_canvas_text (WplCanvas *canvas, const char *text, WplFont style, double x, double y,
                 double max_width, WplColor color)
{
  const WplLabel *label = wpl_labels_get (canvas->labels, text, style);
  int width = MIN (label->width, to_device (canvas, max_width));
  int left = to_device (canvas, x);
  int top = to_device (canvas, y) - label->middle;
  WplPixelBox box = {left, top, left + width, top + label->height};

  if (is_empty (intersect (box, canvas->clip)))
    return MAX (width, 0) / (double) canvas->scale;
  if (canvas->pixels != NULL)
    write_label (canvas, label, box, color);
  else
    show_layout (canvas, wpl_labels_shape (canvas->labels, text, style), box, color);
  return width / (double) canvas->scale;
}
