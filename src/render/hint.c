/* What the timeline tells about the point under the pointer. */
#include "render/pick.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "query/site-title.h"

#define MAX_NAME_CELLS 100
#define MAX_SENTENCE_CELLS 400

G_GNUC_PRINTF (2, 3)
static void
add_line (GString *body, const char *format, ...)
{
  va_list arguments;

  if (body->len > 0)
    g_string_append_c (body, '\n');
  va_start (arguments, format);
  g_string_append_vprintf (body, format, arguments);
  va_end (arguments);
}

static char *
shorten (const char *text, guint cells)
{
  g_autofree char *safe = wpl_text_make_safe (text);

  return wpl_text_ellipsize (safe, cells);
}

static void
add_sentence (GString *body, const char *text)
{
  g_autofree char *line = shorten (text, MAX_SENTENCE_CELLS);

  add_line (body, "%s", line);
}

static char *
dup_event_name (const WplRowTree *rows, const WplRow *row, const WplEvent *event)
{
  WplId site = wpl_row_tree_resolve_site (rows, row, event->site);

  return shorten (wpl_site_get_title (rows->trace, site), MAX_NAME_CELLS);
}

static char *
format_shape (const uint32_t *shape)
{
  if (shape[2] > 1)
    return g_strdup_printf ("%u×%u×%u", shape[0], shape[1], shape[2]);
  return shape[1] > 1 ? g_strdup_printf ("%u×%u", shape[0], shape[1])
                      : g_strdup_printf ("%u", shape[0]);
}

static void
add_size (GString *body, const WplEvent *event)
{
  int64_t bytes = event->fields[WPL_FIELD_BYTES];
  int64_t duration_ns = wpl_event_get_duration (event);
  g_autofree char *size = wpl_format_bytes (bytes);
  g_autofree char *rate = wpl_format_rate ((double) bytes * 1e9 / (double) MAX (duration_ns, 1));

  if (duration_ns > 0)
    add_line (body, _ ("%s at %s"), size, rate);
  else
    add_line (body, "%s", size);
}

static void
add_event (GString *body, const WplPicture *picture, const WplRow *row, const WplEvent *event)
{
  const WplSite *site =
      wpl_trace_get_site (wpl_row_tree_get_source (picture->layout->rows, row), event->site);
  int64_t pixel_ns =
      wpl_span_get_length (picture->span) / MAX ((int) picture->regions.chart.width, 1);
  g_autofree char *duration = wpl_format_duration (wpl_event_get_duration (event));
  g_autofree char *start = wpl_format_time (event->start_ns, MAX (pixel_ns, 1));

  if (wpl_event_get_duration (event) == 0)
    add_line (body, _ ("At %s"), start);
  else if (row->projected)
    add_line (body, _ ("%s on the GPU, from %s"), duration, start);
  else
    add_line (body, _ ("%s, from %s"), duration, start);
  if (site->kind == WPL_KIND_KERNEL && site->grid[0] != 0 && site->block[0] != 0) {
    g_autofree char *grid = format_shape (site->grid);
    g_autofree char *block = format_shape (site->block);
    add_line (body, _ ("Grid %s, block %s"), grid, block);
  }
  if (event->fields[WPL_FIELD_BYTES] > 0)
    add_size (body, event);
  if (site->kind == WPL_KIND_MEMCPY &&
      (site->source_memory == WPL_MEMORY_PAGEABLE || site->target_memory == WPL_MEMORY_PAGEABLE))
    add_line (body, "%s", _ ("Pageable host memory"));
  if (site->flags & WPL_SITE_UNFINISHED)
    add_line (body, "%s", _ ("Had not ended when the recording stopped"));
}

/* Returns NULL for a column that one event has to itself, which says more than the column would. */
static char *
describe_column (GString *body, const WplRow *row, const WplScene *scene, const WplPlot *plot,
                 uint32_t x)
{
  const WplColumn *column = &plot->columns[x];
  int64_t length_ns = scene->edges[x + 1] - scene->edges[x];
  gboolean summed = plot->lane == WPL_LANE_ALL && row->type != WPL_ROW_KERNEL;

  if (length_ns == 0 || plot->shares[x] < 0 || (!summed && column->starts <= 1))
    return NULL;

  double load = (double) column->busy_ns / (double) length_ns;
  g_autofree char *share = wpl_format_percent (load);
  g_autofree char *length = wpl_format_duration (length_ns);
  g_autofree char *count = wpl_format_count (column->starts);

  if (row->type == WPL_ROW_DEVICE)
    return g_strdup_printf (_ ("GPU busy for %s of these %s"), share, length);
  if (summed || load > 1)
    add_line (body, _ ("Mean concurrency %.2f in these %s"), load, length);
  else
    add_line (body, _ ("Busy for %s of these %s"), share, length);
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s event starts here", "%s events start here", column->starts),
      count);
}

static char *
describe_value (const WplRowTree *rows, const WplRow *row, const WplPlot *plot, uint32_t x)
{
  if (plot->shares[x] < 0)
    return NULL;

  g_autofree char *low = wpl_row_format_value (rows, row, plot->lows[x]);
  g_autofree char *high = wpl_row_format_value (rows, row, plot->highs[x]);
  return g_str_equal (low, high) ? g_steal_pointer (&high)
                                 : g_strdup_printf (_ ("%s to %s"), low, high);
}

static char *
describe_band (GString *body, const WplPicture *picture, const WplBand *band, const WplSpot *spot,
               double x)
{
  const WplRowTree *rows = picture->layout->rows;
  const WplRow *row = band->place->row;
  const WplScene *scene;
  const WplPlot *plot = wpl_picture_find_plot (picture, band, &scene);
  char *title = NULL;

  if (plot != NULL && scene->view.start_ns == picture->span.start_ns &&
      scene->view.end_ns == picture->span.end_ns) {
    uint32_t column =
        MIN ((uint32_t) ((x - picture->regions.chart.x) * scene->scale), scene->view.width_px - 1);

    if (plot->columns == NULL)
      return describe_value (rows, row, plot, column);
    title = describe_column (body, row, scene, plot, column);
  }
  if (!spot->has_event)
    return title;

  g_autofree char *name = dup_event_name (rows, row, &spot->event);
  g_autofree char *duration = wpl_format_duration (wpl_event_get_duration (&spot->event));
  if (title != NULL) {
    add_line (body, _ ("Longest: %s, %s"), name, duration);
    return title;
  }
  add_event (body, picture, row, &spot->event);
  return g_steal_pointer (&name);
}

/* Returns a title if this is the only thing to tell. */
static const char *
add_gaps (GString *body, const WplPicture *picture, const WplRow *row, double x)
{
  WplTrace *trace = picture->layout->rows->trace;

  for (uint32_t index = 0; index < wpl_trace_get_n_problems (trace); index++) {
    WplProblem problem = wpl_trace_get_problem (trace, index);

    if (wpl_row_suffers (row, &problem) && x >= wpl_picture_get_x (picture, problem.start_ns) - 2 &&
        x <= wpl_picture_get_x (picture, problem.end_ns) + 2) {
      add_sentence (body, problem.message);
      return _ ("Records were lost here");
    }
  }
  if (wpl_picture_get_time (picture, x) <= row->settled_ns)
    return NULL;
  return wpl_trace_get_state (trace) == WPL_TRACE_INTERRUPTED
             ? _ ("The recording was cut short here")
             : _ ("Events may still arrive here");
}

static WplHint
describe_time (WplSpan span, WplRect rect, double x, const char *advice)
{
  int64_t pixel_ns = wpl_span_get_length (span) / MAX ((int) rect.width, 1);

  return (WplHint){
      wpl_format_time (wpl_span_get_time (span, (x - rect.x) / rect.width), MAX (pixel_ns, 1)),
      g_strdup (advice)};
}

WplHint
wpl_hint_at (const WplPicture *picture, const WplSpot *spot, double x, double y)
{
  WplHint hint = {NULL};
  WplBand band;

  if (picture->layout != NULL && picture->layout->places->len > 0) {
    if (wpl_rect_contains (picture->regions.overview, x, y))
      return describe_time (picture->run, picture->regions.overview, x,
                            _ ("The whole run. Drag to move the view."));
    if (wpl_rect_contains (picture->regions.ruler, x, y))
      return describe_time (picture->span, picture->regions.ruler, x,
                            _ ("Drag to select a time range."));
  }
  if (picture->layout == NULL ||
      !wpl_layout_find_band_at (picture->layout, &picture->regions, y, &band))
    return hint;

  GString *body = g_string_new (NULL);
  const WplRow *row = band.place->row;
  if (x < picture->regions.chart.x) {
    g_autofree char *path = wpl_row_dup_path (row);

    hint.title = shorten (path, MAX_SENTENCE_CELLS);
    if (row->hint != NULL || row->note != NULL)
      add_sentence (body, row->hint != NULL ? row->hint : row->note);
  } else {
    hint.title = describe_band (body, picture, &band, spot, x);

    const char *gap = add_gaps (body, picture, row, x);
    if (hint.title == NULL)
      hint.title = g_strdup (gap);
  }
  hint.body = g_string_free (body, FALSE);
  return hint;
}

char *
wpl_spot_describe (const WplRowTree *rows, const WplSpot *spot)
{
  const WplRow *row = wpl_row_tree_find (rows, spot->row);

  if (row == NULL)
    return g_strdup ("");

  g_autofree char *path = wpl_row_dup_path (row);
  if (!spot->has_event)
    return g_steal_pointer (&path);

  g_autofree char *name = dup_event_name (rows, row, &spot->event);
  g_autofree char *duration = wpl_format_duration (wpl_event_get_duration (&spot->event));
  g_autofree char *start = wpl_format_time (spot->event.start_ns, 1000);
  /* Translators: an event's name, duration, start and row. */
  return g_strdup_printf (_ ("%s, %s, from %s, in %s"), name, duration, start, path);
}

void
wpl_hint_clear (WplHint *hint)
{
  g_clear_pointer (&hint->title, g_free);
  g_clear_pointer (&hint->body, g_free);
}
