#include "render/image.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/output-file.h"
#include "base/text.h"

gboolean
wpl_image_format_from_path (const char *path, WplImageFormat *format, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);

  if (g_str_has_suffix (lower, ".png") || g_str_has_suffix (lower, ".svg")) {
    *format = g_str_has_suffix (lower, ".png") ? WPL_IMAGE_PNG : WPL_IMAGE_SVG;
    return TRUE;
  }

  g_autofree char *shown = wpl_text_from_path (path);
  g_set_error (
      error, WPL_ERROR, WPL_ERROR_USAGE,
      _ ("Cannot tell which image format “%s” is meant to be. End the name in .png or .svg."),
      shown);
  return FALSE;
}

static cairo_status_t
append_bytes (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *
create_surface (const WplRegions *regions, WplImageFormat format, int scale, GByteArray *bytes)
{
  if (format == WPL_IMAGE_PNG)
    return cairo_image_surface_create (CAIRO_FORMAT_RGB24, regions->width * scale,
                                       regions->height * scale);

  cairo_surface_t *surface =
      cairo_svg_surface_create_for_stream (append_bytes, bytes, regions->width, regions->height);
  cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
  return surface;
}

GBytes *
wpl_image_encode (const WplPicture *picture, WplImageFormat format, const char *font_family,
                  int scale, GError **error)
{
  g_autoptr (WplLabels) labels = wpl_labels_new (font_family, scale);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  cairo_surface_t *surface = create_surface (&picture->regions, format, scale, bytes);
  cairo_status_t status = cairo_surface_status (surface);

  if (status == CAIRO_STATUS_SUCCESS) {
    WplCanvas canvas;

    wpl_canvas_begin (&canvas, surface, labels, picture->regions.width, picture->regions.height);
    wpl_picture_paint (picture, &canvas);
    wpl_canvas_end (&canvas);
    if (format == WPL_IMAGE_PNG)
      status = cairo_surface_write_to_png_stream (surface, append_bytes, bytes);
    cairo_surface_finish (surface);
  }
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_FAILED,
                 _ ("Cannot draw the image: %s. Try a smaller one."),
                 cairo_status_to_string (status));
    return NULL;
  }
  return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
}

GPtrArray *
wpl_picture_fill_scenes (WplPicture *picture, int scale)
{
  GPtrArray *scenes = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_scene_unref);
  g_autoptr (GArray) bands = wpl_layout_list_bands (picture->layout, &picture->regions, 0);
  WplRowTree *rows = picture->layout->rows;
  int width = (int) picture->regions.chart.width;

  for (WplSceneDepth depth = WPL_SCENE_QUICK; depth <= WPL_SCENE_SCANNED; depth++) {
    WplScene *scene = wpl_scene_new (depth, rows, picture->span, width, scale, picture->highlight);

    wpl_scene_add_bands (scene, bands);
    g_ptr_array_add (scenes, scene);
  }
  g_ptr_array_add (scenes, wpl_scene_new_overview (rows, picture->run, width, scale));
  for (guint i = 0; i < scenes->len; i++)
    wpl_scene_fill (scenes->pdata[i], NULL);
  picture->quick = scenes->pdata[WPL_SCENE_QUICK];
  picture->scanned = scenes->pdata[WPL_SCENE_SCANNED];
  picture->overview = scenes->pdata[scenes->len - 1];
  return scenes;
}

gboolean
wpl_image_write (GBytes *image, const char *path, GError **error)
{
  g_autoptr (WplOutputFile) file = wpl_output_file_new (path, NULL, TRUE, error);

  return file != NULL &&
         wpl_output_file_write (file, g_bytes_get_data (image, NULL), g_bytes_get_size (image),
                                error) &&
         wpl_output_file_commit (file, error);
}
