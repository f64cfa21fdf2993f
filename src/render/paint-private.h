/* Shared by the files that paint a picture, each one part of it. */
#pragma once

#include "render/picture.h"

/* `bands` are those in sight. */
void wpl_paint_bands (const WplPicture *picture, WplCanvas *canvas, GArray *bands);
void wpl_paint_path (const WplPicture *picture, WplCanvas *canvas, GArray *bands);
void wpl_paint_titles (const WplPicture *picture, WplCanvas *canvas, GArray *bands);
void wpl_paint_marks (const WplPicture *picture, WplCanvas *canvas, GArray *bands);
void wpl_paint_grid (const WplPicture *picture, WplCanvas *canvas);
void wpl_paint_ruler (const WplPicture *picture, WplCanvas *canvas);
void wpl_paint_overview (const WplPicture *picture, WplCanvas *canvas);

/* A plot's bars in one colour, rescaled to `span`. */
void wpl_paint_plain_bars (WplCanvas *canvas, WplRect rect, WplSpan span, const WplScene *scene,
                           const WplPlot *plot, WplColor color);

/* Clips to the part of `columns` (the titles or the chart) in which a place may show. */
void wpl_paint_clip_to_place (const WplPicture *picture, WplCanvas *canvas, WplRect columns,
                              const WplPlace *place);

/* Where an interval lies in `rect`, which shows `span`; at least `min_width` wide. */
WplRect wpl_paint_locate (WplRect rect, WplSpan span, int64_t start_ns, int64_t end_ns,
                          double min_width);

WplRect wpl_paint_get_band_rect (const WplPicture *picture, const WplBand *band);

/* Whether no band of the same place comes before this one. */
static inline gboolean
wpl_paint_starts_place (GArray *bands, guint index)
{
  const WplBand *band = &g_array_index (bands, WplBand, index);

  return index == 0 || band[-1].place != band->place;
}
