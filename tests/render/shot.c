#include "shot.h"

#include "render/image.h"

Shot *
shot_new (WplTrace *trace)
{
  Shot *shot = g_new0 (Shot, 1);
  g_autoptr (WplProjection) projection =
      wpl_projection_is_needed (trace) ? wpl_projection_new (trace, NULL, NULL) : NULL;

  shot->rows = wpl_row_tree_new (trace, projection);
  shot->choices = wpl_row_choices_new ();
  shot->scale = 1;
  shot->picture.theme = wpl_theme_get (FALSE);
  shot->picture.palette = wpl_palette_new (trace, shot->picture.theme, WPL_COLOR_BY_KERNEL);
  shot->picture.run = wpl_span_of_run (trace);
  wpl_trace_unref (trace);
  return shot;
}

void
shot_free (Shot *shot)
{
  g_clear_pointer (&shot->image, cairo_surface_destroy);
  g_clear_pointer (&shot->scenes, g_ptr_array_unref);
  g_clear_pointer (&shot->layout, wpl_layout_free);
  wpl_palette_free (shot->picture.palette);
  wpl_row_choices_free (shot->choices);
  wpl_row_tree_unref (shot->rows);
  g_free (shot);
}

static void
lay_out (Shot *shot)
{
  g_clear_pointer (&shot->layout, wpl_layout_free);
  shot->picture.layout = shot->layout = wpl_layout_new (shot->rows, shot->choices);
  shot->picture.regions =
      wpl_layout_get_regions (shot->layout, SHOT_TITLE_WIDTH + SHOT_CHART_WIDTH, SHOT_HEIGHT,
                              SHOT_TITLE_WIDTH, shot->picture.regions.scroll_y);
}

void
shot_paint (Shot *shot)
{
  g_autoptr (WplLabels) labels = wpl_labels_new (WPL_DEFAULT_FONT, shot->scale);
  const WplRegions *regions = &shot->picture.regions;
  WplCanvas canvas;

  g_clear_pointer (&shot->image, cairo_surface_destroy);
  shot->image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, regions->width * shot->scale,
                                            regions->height * shot->scale);
  wpl_canvas_begin (&canvas, shot->image, labels, regions->width, regions->height);
  wpl_picture_paint (&shot->picture, &canvas);
  wpl_canvas_end (&canvas);
}

void
shot_take (Shot *shot, int64_t start_ns, int64_t end_ns)
{
  lay_out (shot);
  shot->picture.span = (WplSpan){start_ns, end_ns};
  g_clear_pointer (&shot->scenes, g_ptr_array_unref);
  shot->scenes = wpl_picture_fill_scenes (&shot->picture, shot->scale);
  shot_paint (shot);
}

const WplRow *
shot_get_row (const Shot *shot, const char *title)
{
  for (guint i = 0; i < shot->rows->all->len; i++)
    if (g_str_equal (((WplRow *) shot->rows->all->pdata[i])->title, title))
      return shot->rows->all->pdata[i];
  g_error ("no row is titled %s", title);
}

WplBand
shot_get_band (const Shot *shot, const char *title, uint32_t index)
{
  const WplPlace *place = wpl_layout_find (shot->layout, shot_get_row (shot, title));

  g_assert_nonnull (place);
  g_assert_cmpuint (index, <, place->n_bands);
  return wpl_place_get_band (place, &shot->picture.regions, index);
}

char *
shot_list_rows (Shot *shot)
{
  GString *text = g_string_new (NULL);

  lay_out (shot);
  for (guint i = 0; i < shot->layout->places->len; i++) {
    const WplPlace *place = &g_array_index (shot->layout->places, WplPlace, i);

    g_string_append_printf (text, "%*s%s\n", place->indent, "", place->row->title);
  }
  return g_string_free (text, FALSE);
}

WplColor
shot_get_pixel (const Shot *shot, int column, int y)
{
  const uint8_t *line = cairo_image_surface_get_data (shot->image) +
                        (size_t) y * cairo_image_surface_get_stride (shot->image);

  return ((const WplColor *) (const void *) line)[SHOT_TITLE_WIDTH * shot->scale + column];
}

int
shot_measure_bar (const Shot *shot, WplBand band, int column)
{
  const WplTheme *theme = shot->picture.theme;
  int bottom = (band.y + band.height) * shot->scale - 1;
  WplColor color = shot_get_pixel (shot, column, bottom);
  int height = 0;

  if (color == theme->background || color == theme->grid || color == theme->heading)
    return 0;
  while (height < band.height * shot->scale &&
         shot_get_pixel (shot, column, bottom - height) == color)
    height++;
  return height;
}
