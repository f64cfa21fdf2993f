/* The critical path: a line along the rows that it runs on, with the rest of them veiled. */
#include "render/paint-private.h"

#define LINE_PX 3
#define VEIL_OPACITY 0.72
#define MIN_LEG_PX 4

/* Where legs are shorter than a pixel, this many moments of the pixel are looked up. */
#define N_SAMPLES 8

typedef struct {
  const WplPicture *picture;
  WplCanvas *canvas;
  const WplTrace *trace;
  const WplPathLeg *legs;
  guint n_legs;
  int width;
  WplId *tracks; /* the path's, for each sample of each pixel */
} Painter;

/* The last leg that starts by then, or -1. */
static int
find_leg (const Painter *painter, int64_t time_ns)
{
  guint low = 0;

  for (guint high = painter->n_legs; low < high;) {
    guint middle = low + (high - low) / 2;

    if (painter->legs[middle].start_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return (int) low - 1;
}

static gboolean
holds_calls (const WplTrack *track)
{
  return track->kind == WPL_TRACK_RUNTIME_API || track->kind == WPL_TRACK_DRIVER_API;
}

/* Returns, by track id, whether a leg there runs on this band; NULL if none could. */
static uint8_t *
list_tracks (const Painter *painter, const WplBand *band)
{
  const WplRow *row = band->place->row;
  uint32_t n_tracks = wpl_trace_get_n_tracks (painter->trace);
  uint8_t *tracks = NULL;

  if (row->projected || !wpl_band_has_plot (band) ||
      (row->type != WPL_ROW_TRACK && row->type != WPL_ROW_GROUP))
    return NULL;
  for (guint i = 0; i < row->tracks->len; i++) {
    WplId id = g_array_index (row->tracks, WplId, i);
    const WplTrack *own = wpl_trace_get_track (painter->trace, id);

    if (own->kind != WPL_TRACK_STREAM && !holds_calls (own))
      continue;
    tracks = tracks != NULL ? tracks : g_malloc0 ((size_t) n_tracks + 1);
    tracks[id] = TRUE;

    /* A thread's runtime and driver calls are one leg. */
    for (WplId other = 1; holds_calls (own) && other <= n_tracks; other++) {
      const WplTrack *track = wpl_trace_get_track (painter->trace, other);

      tracks[other] |= holds_calls (track) && track->process == own->process &&
                       track->native_id == own->native_id;
    }
  }
  return tracks;
}

static int
count_samples (const Painter *painter, const uint8_t *tracks, int x)
{
  int count = 0;

  for (int i = 0; i < N_SAMPLES; i++)
    count += tracks[painter->tracks[x * N_SAMPLES + i]];
  return count;
}

static void
paint_band (const Painter *painter, const WplBand *band, const uint8_t *tracks, gboolean has_line)
{
  const WplTheme *theme = painter->picture->theme;
  WplRect rect = wpl_paint_get_band_rect (painter->picture, band);

  wpl_paint_clip_to_place (painter->picture, painter->canvas, painter->picture->regions.chart,
                           band->place);
  for (int x = 0, end = 0; x < painter->width; x = end) {
    int count = count_samples (painter, tracks, x);
    double share = (double) count / N_SAMPLES;

    while (end < painter->width && count_samples (painter, tracks, end) == count)
      end++;
    if (share < 1)
      wpl_canvas_fill (painter->canvas, (WplRect){rect.x + x, rect.y, end - x, rect.height},
                       wpl_color_with_alpha (theme->background, VEIL_OPACITY * (1 - share)));
    if (share > 0 && has_line)
      wpl_canvas_fill (painter->canvas,
                       (WplRect){rect.x + x, rect.y + rect.height - LINE_PX, end - x, LINE_PX},
                       wpl_color_with_alpha (theme->path, 0.2 + 0.8 * share));
  }
}

/* Joins the legs that are wide enough to be told apart. `line_y` is by track, and 0 out of sight.
 */
static void
paint_crossings (const Painter *painter, const int *line_y)
{
  const WplPicture *picture = painter->picture;
  int last_x = -MIN_LEG_PX;

  wpl_canvas_clip (painter->canvas, picture->regions.chart);
  for (int i = 1; i < painter->width * N_SAMPLES; i++) {
    int from_y = line_y[painter->tracks[i - 1]];
    int to_y = line_y[painter->tracks[i]];
    int x = i / N_SAMPLES;

    if (from_y == to_y)
      continue;
    if (from_y != 0 && to_y != 0 && x - last_x >= MIN_LEG_PX)
      wpl_canvas_fill (
          painter->canvas,
          (WplRect){picture->regions.chart.x + x, MIN (from_y, to_y), 1, ABS (to_y - from_y)},
          wpl_color_with_alpha (picture->theme->path, 0.55));
    last_x = x;
  }
}

void
wpl_paint_path (const WplPicture *picture, WplCanvas *canvas, GArray *bands)
{
  WplTrace *trace = picture->layout->rows->trace;
  uint32_t n_tracks = wpl_trace_get_n_tracks (trace);
  int width = MAX ((int) picture->regions.chart.width, 1);
  g_autofree WplId *samples = g_new (WplId, (size_t) width * N_SAMPLES);
  g_autofree int *line_y = g_new0 (int, (size_t) n_tracks + 1);
  Painter painter = {
      picture, canvas, trace, (const WplPathLeg *) picture->path->data, picture->path->len,
      width,   samples};

  for (int i = 0; i < width * N_SAMPLES; i++) {
    double x = picture->regions.chart.x + (i + 0.5) / N_SAMPLES;
    int leg = find_leg (&painter, wpl_picture_get_time (picture, x));

    /* While recording, the path may know of a track before the rows do. */
    samples[i] = leg >= 0 && painter.legs[leg].track <= n_tracks ? painter.legs[leg].track : 0;
  }
  for (guint i = 0; i < bands->len; i++) {
    const WplBand *band = &g_array_index (bands, WplBand, i);
    g_autofree uint8_t *tracks = list_tracks (&painter, band);

    if (tracks == NULL)
      continue;

    /* Of the bands that show one thread or stream, only the first gets the line. */
    gboolean has_line = FALSE;

    for (WplId track = 1; track <= n_tracks; track++) {
      if (tracks[track] && line_y[track] == 0) {
        line_y[track] = band->y + band->height - 1;
        has_line = TRUE;
      }
    }
    paint_band (&painter, band, tracks, has_line);
  }
  paint_crossings (&painter, line_y);
}
