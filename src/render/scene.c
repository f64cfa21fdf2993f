#include "render/scene-private.h"

#include <math.h>

static void
clear_plot (gpointer data)
{
  WplPlot *plot = data;

  g_free (plot->columns);
  g_free (plot->shares);
  g_free (plot->lows);
  g_free (plot->highs);
  g_array_unref (plot->boxes);
}

static void
clear_scene (gpointer data)
{
  WplScene *scene = data;

  g_array_unref (scene->plots);
  g_free (scene->edges);
  g_clear_pointer (&scene->highlight, g_bytes_unref);
  wpl_row_tree_unref (scene->rows);
}

WplScene *
wpl_scene_new (WplSceneDepth depth, WplRowTree *rows, WplSpan span, int width, int scale,
               GBytes *highlight)
{
  WplScene *scene = g_atomic_rc_box_new0 (WplScene);

  scene->depth = depth;
  scene->rows = wpl_row_tree_ref (rows);
  scene->view = (WplView){span.start_ns, span.end_ns, MAX (width, 1) * scale};
  scene->scale = scale;
  if (depth == WPL_SCENE_SCANNED && highlight != NULL)
    scene->highlight = g_bytes_ref (highlight);
  scene->plots = g_array_new (FALSE, FALSE, sizeof (WplPlot));
  g_array_set_clear_func (scene->plots, clear_plot);
  return scene;
}

WplScene *
wpl_scene_ref (WplScene *scene)
{
  return g_atomic_rc_box_acquire (scene);
}

void
wpl_scene_unref (WplScene *scene)
{
  g_atomic_rc_box_release_full (scene, clear_scene);
}

WplSceneDepth
wpl_row_get_depth (const WplRow *row)
{
  return row->type == WPL_ROW_TRACK || wpl_row_is_group (row) ? WPL_SCENE_QUICK : WPL_SCENE_SCANNED;
}

gboolean
wpl_band_has_plot (const WplBand *band)
{
  const WplRow *row = band->place->row;

  return row->tracks->len > 0 && (row->type != WPL_ROW_GROUP || band->place->collapsed);
}

static WplPlot *
find_plot (const WplScene *scene, uint64_t row, int lane)
{
  for (guint i = 0; scene != NULL && i < scene->plots->len; i++) {
    WplPlot *plot = &g_array_index (scene->plots, WplPlot, i);

    if (plot->row == row && plot->lane == lane)
      return plot;
  }
  return NULL;
}

const WplPlot *
wpl_scene_find (const WplScene *scene, const WplRow *row, int lane)
{
  return find_plot (scene, row->id, lane);
}

static void
add_plot (WplScene *scene, const WplRow *row, int lane)
{
  WplPlot plot = {row->id, lane, .boxes = g_array_new (FALSE, FALSE, sizeof (WplBox))};

  g_array_append_val (scene->plots, plot);
}

void
wpl_scene_add_bands (WplScene *scene, GArray *bands)
{
  for (guint i = 0; i < bands->len; i++) {
    const WplBand *band = &g_array_index (bands, WplBand, i);
    const WplRow *row = band->place->row;
    gboolean for_highlight = scene->highlight != NULL && row->type != WPL_ROW_DEVICE;

    if (wpl_band_has_plot (band) && (wpl_row_get_depth (row) == scene->depth || for_highlight) &&
        find_plot (scene, row->id, band->lane) == NULL)
      add_plot (scene, row, band->lane);
  }
}

WplScene *
wpl_scene_new_overview (WplRowTree *rows, WplSpan span, int width, int scale)
{
  WplScene *scene = wpl_scene_new (WPL_SCENE_QUICK, rows, span, width, scale, NULL);

  add_plot (scene, rows->overview, WPL_LANE_ALL);
  return scene;
}

gboolean
wpl_scene_covers (const WplScene *scene, const WplScene *wanted)
{
  if (scene == NULL || scene->rows != wanted->rows || scene->highlight != wanted->highlight ||
      scene->view.start_ns != wanted->view.start_ns || scene->view.end_ns != wanted->view.end_ns ||
      scene->view.width_px != wanted->view.width_px)
    return FALSE;
  for (guint i = 0; i < wanted->plots->len; i++) {
    const WplPlot *plot = &g_array_index (wanted->plots, WplPlot, i);

    if (find_plot (scene, plot->row, plot->lane) == NULL)
      return FALSE;
  }
  return TRUE;
}

gboolean
wpl_sites_contain (GBytes *sites, WplId site)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (sites, &size);

  return site < size && bytes[site] != 0;
}

int
wpl_get_bar_height (float share, int full_height, int scale)
{
  if (share < 0)
    return 0;
  if (share >= 1)
    return full_height;
  int height = (int) (share * (float) full_height + 0.5f);
  return CLAMP (height, WPL_MIN_BAR_HEIGHT * scale, full_height - scale);
}

static double
get_load (const WplScene *scene, const WplColumn *columns, uint32_t x)
{
  return (double) columns[x].busy_ns / (double) (scene->edges[x + 1] - scene->edges[x]);
}

/* Lanes that are shown as one are scaled to the most that ran at once in any column. */
static double
find_full_scale (const WplScene *scene, const WplColumn *columns)
{
  double most = 1;

  for (uint32_t x = 0; x < scene->view.width_px; x++)
    if (columns[x].busy_ns > scene->edges[x + 1] - scene->edges[x])
      most = MAX (most, get_load (scene, columns, x));
  return ceil (most);
}

static void
set_shares (const WplScene *scene, const WplRow *row, WplPlot *plot)
{
  gboolean summed = plot->lane == WPL_LANE_ALL && row->type != WPL_ROW_KERNEL;
  uint32_t width = scene->view.width_px;

  plot->full_scale = summed ? find_full_scale (scene, plot->columns) : 1;
  plot->shares = g_new (float, width);
  for (uint32_t x = width; x-- > 0;) {
    WplColumn *column = &plot->columns[x];

    if (scene->edges[x + 1] == scene->edges[x] && x + 1 < width) {
      /* Below a nanosecond per pixel, the columns of one nanosecond all show it. */
      column->site = column[1].site;
      plot->shares[x] = plot->shares[x + 1];
    } else if (column->site == 0 || scene->edges[x + 1] == scene->edges[x]) {
      plot->shares[x] = WPL_SHARE_NONE;
    } else {
      double share = get_load (scene, plot->columns, x) / plot->full_scale;
      /* A float would round away one idle nanosecond in a long column. */
      plot->shares[x] = share < 1 ? MIN ((float) share, 0.999f) : 1;
      if (row->projected)
        column->site = wpl_row_tree_resolve_site (scene->rows, row, column->site);
    }
  }
}

static uint32_t
find_column (const WplScene *scene, int64_t time_ns)
{
  uint32_t low = 0;

  for (uint32_t high = scene->view.width_px; low < high;) {
    uint32_t middle = low + (high - low) / 2;

    if (scene->edges[middle + 1] <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* A column that holds nothing but boxes gets no bar, which would blur their edges. One that also
 * holds a shorter event keeps it, so that the event is not lost beside them. */
static void
hide_columns_of_boxes (const WplScene *scene, WplPlot *plot)
{
  uint32_t width = scene->view.width_px;
  g_autofree WplColumn *rest = g_memdup2 (plot->columns, width * sizeof (WplColumn));

  for (guint i = 0; i < plot->boxes->len; i++) {
    const WplBox *box = &g_array_index (plot->boxes, WplBox, i);

    for (uint32_t x = find_column (scene, box->start_ns);
         x < width && scene->edges[x] < box->end_ns; x++) {
      int64_t from_ns = MAX (box->start_ns, scene->edges[x]);

      rest[x].busy_ns -= MIN (box->end_ns, scene->edges[x + 1]) - from_ns;
      rest[x].starts -= from_ns == box->start_ns && from_ns < scene->edges[x + 1];
    }
  }
  for (uint32_t x = width; x-- > 0;)
    if (scene->edges[x + 1] == scene->edges[x] && x + 1 < width)
      plot->shares[x] = plot->shares[x + 1];
    else if (rest[x].busy_ns <= 0 && rest[x].starts <= 0)
      plot->shares[x] = WPL_SHARE_NONE;
}

static void
add_box (const WplScene *scene, const WplRow *row, WplPlot *plot, const WplEvent *event)
{
  WplBox box = {event->start_ns, event->end_ns, event->correlation,
                wpl_row_tree_resolve_site (scene->rows, row, event->site),
                row->projected ? 0 : event->track};

  g_array_append_val (plot->boxes, box);
}

static GArray *
list_wide_events (const WplScene *scene, WplTrace *source, const WplFilter *filter)
{
  GArray *events = g_array_new (FALSE, FALSE, sizeof (WplEvent));

  wpl_frame_list_wide_events (source, filter, &scene->view, WPL_MIN_BOX_WIDTH * scene->scale,
                              events);
  return events;
}

static int32_t *
group_highlighted_sites (const WplScene *scene, const WplRow *row, WplTrace *source)
{
  uint32_t n_sites = wpl_trace_get_n_sites (source) + 1;
  int32_t *groups = g_new (int32_t, n_sites);

  for (WplId site = 0; site < n_sites; site++)
    groups[site] =
        wpl_sites_contain (scene->highlight, wpl_row_tree_resolve_site (scene->rows, row, site))
            ? 0
            : -1;
  return groups;
}

/* All events of the band in a quick scene, and the highlighted ones in a scanned scene. */
static void
fill_lanes (const WplScene *scene, const WplRow *row, WplPlot *plot, GCancellable *cancellable)
{
  WplTrace *source = wpl_row_tree_get_source (scene->rows, row);
  WplFilter filter = wpl_row_tree_get_filter (scene->rows, row, plot->lane, NULL);
  g_autofree int32_t *groups = NULL;

  plot->columns = g_new0 (WplColumn, scene->view.width_px);
  if (scene->depth == WPL_SCENE_QUICK) {
    wpl_frame_fill (source, &filter, &scene->view, plot->columns);
  } else {
    groups = group_highlighted_sites (scene, row, source);
    wpl_frame_fill_groups (source, &filter, &scene->view, groups, 1, plot->columns, cancellable);
  }
  set_shares (scene, row, plot);
  if (plot->lane == WPL_LANE_ALL)
    return;

  g_autoptr (GArray) events = list_wide_events (scene, source, &filter);
  for (guint i = 0; i < events->len; i++) {
    const WplEvent *event = &g_array_index (events, WplEvent, i);

    if (groups == NULL || groups[event->site] == 0)
      add_box (scene, row, plot, event);
  }
  if (plot->boxes->len > 0)
    hide_columns_of_boxes (scene, plot);
}

/* Fills `count` plots of one device's kernels in one pass over its streams. */
static void
fill_kernels (const WplScene *scene, WplPlot *plots, guint count, GCancellable *cancellable)
{
  WplTrace *trace = scene->rows->trace;
  const WplRow *first = wpl_row_tree_find (scene->rows, plots->row);
  uint32_t n_sites = wpl_trace_get_n_sites (trace) + 1;
  size_t width = scene->view.width_px;
  g_autofree int32_t *groups = g_new (int32_t, n_sites);
  g_autofree WplColumn *columns = g_new0 (WplColumn, width * count);
  WplFilter filter = wpl_row_tree_get_filter (scene->rows, first, WPL_LANE_ALL, NULL);

  memset (groups, -1, n_sites * sizeof (int32_t));
  for (guint i = 0; i < count; i++) {
    GArray *sites = wpl_row_tree_find (scene->rows, plots[i].row)->sites;

    for (guint each = 0; each < sites->len; each++)
      groups[g_array_index (sites, WplId, each)] = (int32_t) i;
  }
  wpl_frame_fill_groups (trace, &filter, &scene->view, groups, count, columns, cancellable);

  g_autoptr (GArray) events = list_wide_events (scene, trace, &filter);
  for (guint i = 0; i < events->len; i++) {
    const WplEvent *event = &g_array_index (events, WplEvent, i);

    if (groups[event->site] >= 0)
      add_box (scene, first, &plots[groups[event->site]], event);
  }
  for (guint i = 0; i < count; i++) {
    plots[i].columns = g_memdup2 (columns + i * width, width * sizeof (WplColumn));
    set_shares (scene, first, &plots[i]);
    hide_columns_of_boxes (scene, &plots[i]);
  }
}

static guint
count_kernels_of_device (const WplScene *scene, guint first, const WplRow *row)
{
  guint end = first + 1;

  while (end < scene->plots->len &&
         wpl_row_tree_find (scene->rows, g_array_index (scene->plots, WplPlot, end).row)->parent ==
             row->parent)
    end++;
  return end - first;
}

gboolean
wpl_scene_fill (WplScene *scene, GCancellable *cancellable)
{
  scene->edges = g_new (int64_t, scene->view.width_px + 1);
  wpl_view_get_edges (scene->rows->trace, &scene->view, scene->edges);
  for (guint i = 0, count = 1; i < scene->plots->len && !g_cancellable_is_cancelled (cancellable);
       i += count) {
    WplPlot *plot = &g_array_index (scene->plots, WplPlot, i);
    const WplRow *row = wpl_row_tree_find (scene->rows, plot->row);

    count = row->type == WPL_ROW_KERNEL ? count_kernels_of_device (scene, i, row) : 1;
    if (row->type == WPL_ROW_KERNEL)
      fill_kernels (scene, plot, count, cancellable);
    else if (row->type == WPL_ROW_COUNTER || row->type == WPL_ROW_MEMORY)
      wpl_scene_fill_counter (scene, row, plot, cancellable);
    else
      fill_lanes (scene, row, plot, cancellable);
  }
  return !g_cancellable_is_cancelled (cancellable);
}
