/* Pictures of the timeline as files, without a display. */
#pragma once

#include "render/picture.h"

#define WPL_DEFAULT_TITLE_WIDTH 216
#define WPL_DEFAULT_FONT "Cantarell, Sans"

/* In device pixels; Cairo's own limit is just above. */
#define WPL_MAX_IMAGE_SIDE 32000
#define WPL_MAX_IMAGE_PIXELS (128 << 20)

typedef enum {
  WPL_IMAGE_PNG,
  WPL_IMAGE_SVG,
} WplImageFormat;

/* By the ending of the name, in any case. Fails with WPL_ERROR_USAGE. */
gboolean wpl_image_format_from_path (const char *path, WplImageFormat *format, GError **error);

/* Paints with the scenes that the picture has. They must be of the same `scale`. */
GBytes *wpl_image_encode (const WplPicture *picture, WplImageFormat format, const char *font_family,
                          int scale, GError **error);

/* An earlier file of that name is replaced whole, or not at all. */
gboolean wpl_image_write (GBytes *image, const char *path, GError **error);

/* Fills the three scenes of a picture that has none, here and now. The result keeps them alive. */
GPtrArray *wpl_picture_fill_scenes (WplPicture *picture, int scale);
