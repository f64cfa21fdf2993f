/* The events: bars for dense columns, boxes with labels for wide events, flags for instants. */
#include "render/paint-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "query/site-title.h"

#define MIN_LABEL_WIDTH 22
#define LABEL_MARGIN 4
#define STEM_CLEARANCE 3
#define STEM_OPACITY 0.3
#define FADE_OF_UNMATCHED 0.8
#define FADE_OF_UNSELECTED 0.3

typedef struct {
  const WplPicture *picture;
  WplCanvas *canvas;
  WplTrace *trace;
  const WplRow *row;
  WplId track; /* 0 unless the band shows one track of `trace` */
  WplRect rect;
  gboolean may_have_instants;
} Band;

/* One bar for each device pixel, and the column of the plot that it came from; -1 for none. */
typedef struct {
  int count;
  int *columns;
  uint16_t *heights;
  WplColor *colors;
} Bars;

static void
clear_bars (Bars *bars)
{
  g_free (bars->columns);
  g_free (bars->heights);
  g_free (bars->colors);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Bars, clear_bars)

static WplSpan
get_span (const WplScene *scene)
{
  return (WplSpan){scene->view.start_ns, scene->view.end_ns};
}

/* In a settled frame this maps each pixel to its own column. */
static Bars
sample_bars (const WplCanvas *canvas, WplRect rect, WplSpan span, const WplScene *scene,
             const WplPlot *plot, float gain)
{
  int count = MAX ((int) rect.width * canvas->scale, 1);
  int full_height = (int) rect.height * canvas->scale;
  double width = scene->view.width_px;
  double first = wpl_span_locate (get_span (scene), span.start_ns) * width;
  double step = (wpl_span_locate (get_span (scene), span.end_ns) * width - first) / count;
  Bars bars = {count, g_new (int, count), g_new (uint16_t, count), g_new0 (WplColor, count)};

  for (int x = 0; x < count; x++) {
    double column = first + (x + 0.5) * step;
    float share = column >= 0 && column < width ? plot->shares[(int) column] : WPL_SHARE_NONE;

    bars.columns[x] = share >= 0 ? (int) column : -1;
    bars.heights[x] =
        share >= 0 ? wpl_get_bar_height (share * gain, full_height, canvas->scale) : 0;
  }
  return bars;
}

/* A speck in an empty row is easily overlooked, so a faint line points to it. */
static void
paint_stems (WplCanvas *canvas, WplRect rect, const Bars *bars)
{
  int scale = canvas->scale;
  int reach = STEM_CLEARANCE * scale;

  for (int x = 0, last = -reach - 1; x < bars->count; x++) {
    if (bars->heights[x] == 0)
      continue;

    gboolean is_lone = x - last > reach && bars->heights[x] == WPL_MIN_BAR_HEIGHT * scale;
    last = x;
    for (int next = x + 1; is_lone && next <= x + reach && next < bars->count; next++)
      is_lone = bars->heights[next] == 0;
    if (is_lone)
      wpl_canvas_fill (canvas,
                       (WplRect){rect.x + (double) x / scale, rect.y, 1.0 / scale,
                                 rect.height - WPL_MIN_BAR_HEIGHT},
                       wpl_color_with_alpha (bars->colors[x], STEM_OPACITY));
  }
}

void
wpl_paint_plain_bars (WplCanvas *canvas, WplRect rect, WplSpan span, const WplScene *scene,
                      const WplPlot *plot, WplColor color)
{
  g_auto (Bars) bars = sample_bars (canvas, rect, span, scene, plot, 1);

  for (int x = 0; x < bars.count; x++)
    bars.colors[x] = color;
  wpl_canvas_bars (canvas, rect, bars.heights, bars.colors);
}

static WplColor
get_color (const Band *band, WplId site, WplId track, double fade)
{
  WplColor color = wpl_palette_get_color (band->picture->palette, site, track);

  return fade > 0 ? wpl_color_mix (color, band->picture->theme->background, fade) : color;
}

static double
get_fade (const WplPicture *picture, WplId site)
{
  if (picture->highlight != NULL)
    return wpl_sites_contain (picture->highlight, site) ? 0 : FADE_OF_UNMATCHED;
  return picture->launch != NULL ? FADE_OF_UNSELECTED : 0;
}

static gboolean
is_instant (const Band *band, WplId site)
{
  uint32_t kind = wpl_trace_get_site (band->trace, site)->kind;

  return kind == WPL_KIND_MARK || kind == WPL_KIND_EVENT_RECORD;
}

/* An instant has no share of time to show, so it is a pin, named where there is room. */
static void
paint_instants (const Band *band, const WplPlot *plot, const Bars *bars, gboolean named)
{
  double scale = band->canvas->scale;
  WplRect rect = band->rect;
  int next = bars->count;

  for (int x = bars->count - 1; x >= 0; x--) {
    if (bars->columns[x] < 0) {
      next = bars->heights[x] > 0 ? x : next;
      continue;
    }
    WplId site = plot->columns[bars->columns[x]].site;
    double left = rect.x + x / scale;
    double room = (next - x) / scale - 2 * LABEL_MARGIN - 2;

    next = x;
    if (!is_instant (band, site))
      continue;
    wpl_canvas_fill (band->canvas, (WplRect){left, rect.y + 2, 1, rect.height - 2},
                     bars->colors[x]);
    wpl_canvas_fill (band->canvas, (WplRect){left - 2, rect.y + 2, 5, 5}, bars->colors[x]);
    if (named && room >= MIN_LABEL_WIDTH)
      wpl_canvas_text (band->canvas, wpl_site_get_title (band->trace, site), WPL_FONT_SMALL,
                       left + LABEL_MARGIN + 2, rect.y + rect.height / 2, room,
                       band->picture->theme->dim_text);
  }
}

/* With `all_faded`, the highlighted events are drawn over these from a plot of their own. Returns
 * whether any bar is an instant. */
static gboolean
color_bars (const Band *band, const WplPlot *plot, Bars *bars, gboolean all_faded)
{
  gboolean has_instants = FALSE;
  WplId site = 0;
  WplColor color = 0;

  for (int x = 0; x < bars->count; x++) {
    if (bars->columns[x] < 0)
      continue;
    if (plot->columns[bars->columns[x]].site != site) {
      site = plot->columns[bars->columns[x]].site;
      color = get_color (band, site, band->track,
                         all_faded ? FADE_OF_UNMATCHED : get_fade (band->picture, site));
      has_instants |= band->may_have_instants && is_instant (band, site);
    }
    bars->colors[x] = color;
  }
  return has_instants;
}

static gboolean
is_linked (const Band *band, const WplBox *box, const WplEvent *event)
{
  return event->correlation != 0 && box->correlation == event->correlation &&
         wpl_trace_get_track (band->trace, box->track)->process ==
             wpl_trace_get_track (band->trace, event->track)->process;
}

static void
paint_label (const Band *band, const WplBox *box, WplRect rect, WplColor fill, double fade)
{
  /* The name stays in sight while the start of its box scrolls away. */
  double left = MAX (rect.x, band->rect.x) + LABEL_MARGIN;
  double room = MIN (rect.x + rect.width, band->rect.x + band->rect.width) - left - 2;

  if (room < MIN_LABEL_WIDTH)
    return;

  WplColor ink = wpl_color_get_ink (fill);
  wpl_canvas_text (band->canvas, wpl_site_get_title (band->trace, box->site), WPL_FONT_SMALL, left,
                   rect.y + rect.height / 2, room,
                   fade >= FADE_OF_UNMATCHED ? wpl_color_mix (ink, fill, 0.55) : ink);
}

static double
get_box_fade (const Band *band, const WplBox *box)
{
  const WplPicture *picture = band->picture;

  return picture->launch != NULL && is_linked (band, box, picture->launch)
             ? 0
             : get_fade (picture, box->site);
}

/* Boxes join the bars, so that the band is written once and line by line, however many they are.
 * A pixel that has a bar keeps it: it tells of a shorter event too. */
static void
add_box_to_bars (const Band *band, const WplBox *box, Bars *bars)
{
  int scale = band->canvas->scale;
  WplRect rect = wpl_paint_locate (band->rect, band->picture->span, box->start_ns, box->end_ns, 1);
  int left = (int) floor ((rect.x - band->rect.x) * scale + 0.5);
  int right = (int) floor ((rect.x + rect.width - band->rect.x) * scale + 0.5);
  double fade = get_box_fade (band, box);
  WplColor fill = get_color (band, box->site, box->track, fade);
  /* A shaded edge parts neighbours of one colour; a gap would pass for idle time. */
  WplColor edge = wpl_color_mix (fill, 0, fade >= FADE_OF_UNMATCHED || rect.width < 4 ? 0.1 : 0.28);
  uint16_t height = (uint16_t) (band->rect.height * scale);

  for (int x = MAX (left, 0); x < MIN (right, bars->count); x++)
    if (bars->columns[x] < 0) {
      bars->heights[x] = height;
      bars->colors[x] = x < right - scale ? fill : edge;
    }
}

static void
decorate_box (const Band *band, const WplBox *box)
{
  const WplPicture *picture = band->picture;
  WplRect rect = wpl_paint_locate (band->rect, picture->span, box->start_ns, box->end_ns, 1);

  if (picture->hover.has_event && is_linked (band, box, &picture->hover.event))
    wpl_canvas_outline (band->canvas, rect, 1, picture->theme->text);
  if (rect.width < MIN_LABEL_WIDTH)
    return;
  if (wpl_trace_get_site (band->trace, box->site)->flags & WPL_SITE_UNFINISHED)
    wpl_canvas_hatch (
        band->canvas,
        (WplRect){rect.x + rect.width - MIN_LABEL_WIDTH, rect.y, MIN_LABEL_WIDTH, rect.height},
        picture->theme->background);

  double fade = get_box_fade (band, box);
  paint_label (band, box, rect, get_color (band, box->site, box->track, fade), fade);
}

static void
paint_counter (const Band *band, const WplScene *scene, const WplPlot *plot)
{
  const WplTheme *theme = band->picture->theme;
  g_auto (Bars) bars = sample_bars (band->canvas, band->rect, band->picture->span, scene, plot, 1);
  WplColor ink = wpl_palette_get_kernel_color (band->row->type == WPL_ROW_MEMORY ? 2 : 0);
  int scale = band->canvas->scale;
  float full_height = (float) (band->rect.height - 1) * (float) scale;

  ink = theme->dark ? wpl_color_mix (ink, theme->text, 0.25) : ink;
  for (int x = 0; x < bars.count; x++) {
    if (bars.columns[x] >= 0)
      bars.heights[x] = scale + lroundf (plot->shares[bars.columns[x]] * full_height);
    bars.colors[x] = ink;
  }
  wpl_canvas_bars (band->canvas, band->rect, bars.heights, bars.colors);

  /* The curve is what this leaves of those bars: from the column's least value up. */
  double range = plot->full_scale > plot->floor ? plot->full_scale - plot->floor : 1;
  for (int x = 0; x < bars.count; x++) {
    double low = bars.columns[x] >= 0 ? (plot->lows[bars.columns[x]] - plot->floor) / range : 0;

    bars.heights[x] = isfinite (low) ? lround (CLAMP (low, 0, 1) * full_height) : 0;
    bars.colors[x] = wpl_color_mix (ink, theme->background, 0.68);
  }
  wpl_canvas_bars (band->canvas, band->rect, bars.heights, bars.colors);
}

/* Time that a scene does not cover yet must not pass for idle. */
static void
paint_pending (const Band *band, const WplScene *scene, const WplPlot *plot)
{
  WplColor color = band->picture->theme->heading;
  WplRect rect = band->rect;

  if (plot == NULL) {
    wpl_canvas_fill (band->canvas, rect, color);
    if (wpl_row_get_depth (band->row) == WPL_SCENE_SCANNED)
      wpl_canvas_text (band->canvas, _ ("Reading events…"), WPL_FONT_SMALL, rect.x + 8,
                       rect.y + rect.height / 2, rect.width, band->picture->theme->dim_text);
    return;
  }

  WplRect known =
      wpl_paint_locate (rect, band->picture->span, scene->view.start_ns, scene->view.end_ns, 0);
  double right = known.x + known.width;
  wpl_canvas_fill (band->canvas, (WplRect){rect.x, rect.y, known.x - rect.x, rect.height}, color);
  wpl_canvas_fill (band->canvas, (WplRect){right, rect.y, rect.x + rect.width - right, rect.height},
                   color);
}

static void
paint_matches (const Band *band, const WplScene *scene, const WplPlot *plot, float gain)
{
  g_auto (Bars) bars =
      sample_bars (band->canvas, band->rect, band->picture->span, scene, plot, gain);
  gboolean has_instants = color_bars (band, plot, &bars, FALSE);

  wpl_canvas_bars (band->canvas, band->rect, bars.heights, bars.colors);
  paint_stems (band->canvas, band->rect, &bars);
  if (has_instants)
    paint_instants (band, plot, &bars, FALSE);
}

static void
paint_events (const Band *band, const WplScene *scene, const WplPlot *plot)
{
  const WplPicture *picture = band->picture;
  const WplScene *scanned = picture->scanned;
  const WplPlot *matches = NULL;

  if (picture->highlight != NULL && scanned != NULL && scanned != scene &&
      scanned->highlight == picture->highlight)
    matches = wpl_scene_find (scanned, band->row, plot->lane);

  g_auto (Bars) bars = sample_bars (band->canvas, band->rect, picture->span, scene, plot, 1);
  gboolean has_instants = color_bars (band, plot, &bars, matches != NULL);
  for (guint i = 0; i < plot->boxes->len; i++)
    add_box_to_bars (band, &g_array_index (plot->boxes, WplBox, i), &bars);
  wpl_canvas_bars (band->canvas, band->rect, bars.heights, bars.colors);
  paint_stems (band->canvas, band->rect, &bars);
  if (has_instants)
    paint_instants (band, plot, &bars, TRUE);
  if (matches != NULL)
    paint_matches (band, scanned, matches, (float) (matches->full_scale / plot->full_scale));
  for (guint i = 0; i < plot->boxes->len; i++)
    decorate_box (band, &g_array_index (plot->boxes, WplBox, i));
}

static void
paint_band (const WplPicture *picture, WplCanvas *canvas, const WplBand *source)
{
  const WplRow *row = source->place->row;
  gboolean has_track = row->type == WPL_ROW_TRACK && !row->projected;
  Band band = {picture,
               canvas,
               picture->layout->rows->trace,
               row,
               has_track ? g_array_index (row->tracks, WplId, 0) : 0,
               wpl_paint_get_band_rect (picture, source)};
  const WplScene *scene;
  const WplPlot *plot = wpl_picture_find_plot (picture, source, &scene);

  band.may_have_instants = has_track && source->lane != WPL_LANE_ALL &&
                           wpl_trace_get_track (band.trace, band.track)->kind != WPL_TRACK_STREAM;
  if (row->type == WPL_ROW_KERNELS && source->place->collapsed)
    wpl_canvas_text (canvas, row->hint, WPL_FONT_SMALL, band.rect.x + 8,
                     band.rect.y + band.rect.height / 2, band.rect.width - 16,
                     picture->theme->dim_text);
  if (!wpl_band_has_plot (source))
    return;
  paint_pending (&band, scene, plot);
  if (plot == NULL)
    return;
  if (row->type == WPL_ROW_DEVICE)
    wpl_paint_plain_bars (canvas, band.rect, picture->span, scene, plot,
                          wpl_color_mix (picture->theme->busy, picture->theme->heading,
                                         picture->highlight != NULL ? 0.6 : 0));
  else if (plot->columns == NULL)
    paint_counter (&band, scene, plot);
  else
    paint_events (&band, scene, plot);
}

void
wpl_paint_bands (const WplPicture *picture, WplCanvas *canvas, GArray *bands)
{
  for (guint i = 0; i < bands->len; i++) {
    const WplBand *band = &g_array_index (bands, WplBand, i);

    if (wpl_paint_starts_place (bands, i))
      wpl_paint_clip_to_place (picture, canvas, picture->regions.chart, band->place);
    paint_band (picture, canvas, band);
  }
}
