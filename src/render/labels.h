/* Lines of text, shaped once and kept as alpha masks: shaping a label costs as much as drawing
 * fifty. The cache is bounded, and belongs to one thread.
 */
#pragma once

#include <pango/pangocairo.h>

typedef enum {
  WPL_FONT_PLAIN,
  WPL_FONT_BOLD,
  WPL_FONT_SMALL,
  WPL_FONT_TITLE,
  WPL_N_FONTS
} WplFont;

/* Sizes are in device pixels. */
typedef struct {
  cairo_surface_t *mask; /* A8 */
  int width;
  int height;
  int middle; /* the height of the middle of a capital, from the top */
} WplLabel;

typedef struct WplLabels WplLabels;

/* Where Warpline carries its own fonts, as the portable archive does, uses only those. Call it
 * before anything else uses Pango. */
void wpl_labels_use_bundled_fonts (void);

WplLabels *wpl_labels_new (const char *font_family, int scale);
void wpl_labels_free (WplLabels *labels);
int wpl_labels_get_scale (const WplLabels *labels);

/* Both results are lent until the next call. The text is never taken as markup. */
const WplLabel *wpl_labels_get (WplLabels *labels, const char *text, WplFont style);
PangoLayout *wpl_labels_shape (WplLabels *labels, const char *text, WplFont style);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplLabels, wpl_labels_free)
