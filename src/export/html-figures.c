#include "export/html-figures.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

#include "export/html.h"
#include "render/breakdown-bar.h"
#include "render/histogram.h"
#include "render/image.h"
#include "render/kernel-chart.h"
#include "render/steps-chart.h"

#define PAGE_WIDTH 1080
#define BREAKDOWN_HEIGHT 40
#define STEPS_HEIGHT 150
#define CARD_WIDTH 336
#define HISTOGRAM_HEIGHT 90

/* A bitmap, whose size does not grow with the events; sharp on paper, and within one sheet. */
#define TIMELINE_SCALE 2
#define MIN_TIMELINE_HEIGHT 160
#define MAX_TIMELINE_HEIGHT 1300

/* Drawing ranges on the GPU's rows takes a pass over all events. */
#define MAX_PROJECTED_EVENTS 10000000

typedef void (*DrawFunc) (gconstpointer subject, const WplTheme *theme, cairo_t *cr,
                          PangoLayout *layout);

static cairo_status_t
append_bytes (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

/* Unhinted, as the pictures are scaled to the page. */
static PangoLayout *
new_layout (void)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (PangoFontDescription) font =
      pango_font_description_from_string (WPL_DEFAULT_FONT " 13px");
  cairo_font_options_t *options = cairo_font_options_create ();

  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  pango_cairo_context_set_font_options (context, options);
  cairo_font_options_destroy (options);
  pango_context_set_round_glyph_positions (context, FALSE);
  pango_context_set_font_description (context, font);

  PangoLayout *layout = pango_layout_new (context);
  g_object_unref (context);
  return layout;
}

/* Cairo writes six decimals, and the outlines of letters are most of a chart's bytes. */
static void
shorten_paths (GByteArray *svg)
{
  gboolean in_path = FALSE;
  guint n_kept = 0;
  int n_decimals = -1; /* outside a fraction */

  for (guint i = 0; i < svg->len; i++) {
    guint8 byte = svg->data[i];

    if (byte == '"')
      in_path = n_kept >= 3 && memcmp (svg->data + n_kept - 3, " d=", 3) == 0;
    if (byte == '.' && in_path)
      n_decimals = 0;
    else if (n_decimals >= 0)
      n_decimals = g_ascii_isdigit (byte) ? n_decimals + 1 : -1;
    if (n_decimals <= 2)
      svg->data[n_kept++] = byte;
  }
  g_byte_array_set_size (svg, n_kept);
}

static GBytes *
draw_svg (DrawFunc draw, gconstpointer subject, gboolean dark, int width, int height)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  cairo_surface_t *surface =
      cairo_svg_surface_create_for_stream (append_bytes, bytes, width, height);

  cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
  cairo_t *cr = cairo_create (surface);
  g_autoptr (PangoLayout) layout = new_layout ();

  draw (subject, wpl_theme_get (dark), cr, layout);
  cairo_destroy (cr);
  cairo_surface_finish (surface);

  gboolean is_drawn = cairo_surface_status (surface) == CAIRO_STATUS_SUCCESS;
  cairo_surface_destroy (surface);
  shorten_paths (bytes);
  return is_drawn ? g_byte_array_free_to_bytes (g_steal_pointer (&bytes)) : NULL;
}

static void
append_chart (GString *out, DrawFunc draw, gconstpointer subject, int width, int height,
              const char *description)
{
  g_autoptr (GBytes) light = draw_svg (draw, subject, FALSE, width, height);
  g_autoptr (GBytes) dark = draw_svg (draw, subject, TRUE, width, height);

  if (light && dark)
    wpl_html_append_picture (out, "image/svg+xml", light, dark, description);
}

static void
draw_breakdown (gconstpointer breakdown, const WplTheme *theme, cairo_t *cr, PangoLayout *layout)
{
  wpl_breakdown_bar_draw (breakdown, &(WplBreakdownLook){theme, PAGE_WIDTH, BREAKDOWN_HEIGHT, -1},
                          cr, layout);
}

void
wpl_html_append_breakdown (GString *out, const WplBreakdown *breakdown)
{
  append_chart (out, draw_breakdown, breakdown, PAGE_WIDTH, BREAKDOWN_HEIGHT,
                _ ("Where the GPU's time went"));
}

void
wpl_html_append_swatch (GString *out, const char *spent_id)
{
  for (WplSpent spent = 0; spent < WPL_N_SPENT; spent++)
    if (g_str_equal (wpl_spent_get_id (spent), spent_id))
      g_string_append_printf (out, "<i class=\"swatch\" style=\"--light:#%06x;--dark:#%06x\"></i>",
                              wpl_spent_get_color (spent, wpl_theme_get (FALSE)) & 0xffffff,
                              wpl_spent_get_color (spent, wpl_theme_get (TRUE)) & 0xffffff);
}

static void
draw_steps (gconstpointer steps, const WplTheme *theme, cairo_t *cr, PangoLayout *layout)
{
  wpl_steps_chart_draw (steps, &(WplStepsLook){theme, PAGE_WIDTH, STEPS_HEIGHT, -1}, cr, layout);
}

void
wpl_html_append_steps (GString *out, const WplSteps *steps)
{
  append_chart (out, draw_steps, steps, PAGE_WIDTH, STEPS_HEIGHT, _ ("How long each step took"));
}

static void
draw_histogram (gconstpointer histogram, const WplTheme *theme, cairo_t *cr, PangoLayout *layout)
{
  const WplHistogramLook look = {theme->text & 0xffffff,
                                 theme->accent & 0xffffff,
                                 theme->lost & 0xffffff,
                                 CARD_WIDTH,
                                 HISTOGRAM_HEIGHT,
                                 -1,
                                 -1};

  wpl_histogram_draw (histogram, &look, cr, layout);
}

void
wpl_html_append_histogram (GString *out, const WplHistogram *histogram)
{
  append_chart (out, draw_histogram, histogram, CARD_WIDTH, HISTOGRAM_HEIGHT,
                _ ("How long the launches took"));
}

typedef struct {
  const WplKernelPage *page;
  const WplKernelCard *card;
} CardChart;

static void
draw_card (gconstpointer subject, const WplTheme *theme, cairo_t *cr, PangoLayout *layout)
{
  const CardChart *chart = subject;

  wpl_kernel_chart_draw (chart->page, chart->card, theme, cr, layout, CARD_WIDTH);
}

void
wpl_html_append_card_chart (GString *out, const WplKernelPage *page, const WplKernelCard *card)
{
  g_autoptr (PangoLayout) layout = new_layout ();
  g_autoptr (GString) description = g_string_new (card->title);

  /* These figures stand nowhere else, so a screen reader needs them. */
  for (guint i = 0; i < card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (card->rows, WplKernelRow, i);

    if (row->is_charted)
      g_string_append_printf (description, "; %s: %s", row->label, row->text);
  }
  append_chart (out, draw_card, &(CardChart){page, card}, CARD_WIDTH,
                wpl_kernel_chart_measure (page, card, layout, CARD_WIDTH), description->str);
}

static WplSpan
choose_span (WplTrace *trace, const WplScope *scope)
{
  WplSpan run = wpl_span_of_run (trace);
  WplSpan span = {scope->filter.start_ns, scope->filter.end_ns};

  if (span.start_ns == INT64_MIN && span.end_ns == INT64_MAX)
    return wpl_span_of_activity (trace);
  span.start_ns = CLAMP (span.start_ns, run.start_ns, run.end_ns);
  span.end_ns = CLAMP (span.end_ns, span.start_ns, run.end_ns);
  return wpl_span_pad (span, scope->range_name ? 0.03 : 0);
}

static GBytes *
draw_timeline (WplTrace *trace, WplPicture picture, gboolean dark)
{
  g_autoptr (WplPalette) palette =
      wpl_palette_new (trace, wpl_theme_get (dark), WPL_COLOR_BY_KERNEL);

  picture.theme = wpl_theme_get (dark);
  picture.palette = palette;
  return wpl_image_encode (&picture, WPL_IMAGE_PNG, WPL_DEFAULT_FONT, TIMELINE_SCALE, NULL);
}

void
wpl_html_append_timeline (GString *out, WplTrace *trace, const WplScope *scope,
                          GCancellable *cancellable)
{
  g_autoptr (WplProjection) projection =
      wpl_projection_is_needed (trace) && wpl_trace_get_n_events (trace) <= MAX_PROJECTED_EVENTS
          ? wpl_projection_new (trace, cancellable, NULL)
          : NULL;
  g_autoptr (WplRowTree) rows = wpl_row_tree_new (trace, projection);
  g_autoptr (WplRowChoices) choices = wpl_row_choices_new ();
  g_autoptr (WplLayout) layout = wpl_layout_new (rows, choices);
  int needed = WPL_OVERVIEW_HEIGHT + WPL_RULER_HEIGHT + layout->height;
  int height = CLAMP (needed, MIN_TIMELINE_HEIGHT, MAX_TIMELINE_HEIGHT);
  WplPicture picture = {
      .layout = layout,
      .regions = wpl_layout_get_regions (layout, PAGE_WIDTH, height, WPL_DEFAULT_TITLE_WIDTH, 0),
      .span = choose_span (trace, scope),
      .run = wpl_span_of_run (trace),
  };
  g_autoptr (GPtrArray) scenes = wpl_picture_fill_scenes (&picture, TIMELINE_SCALE);
  g_autoptr (GBytes) light = draw_timeline (trace, picture, FALSE);
  g_autoptr (GBytes) dark = draw_timeline (trace, picture, TRUE);

  if (light && dark)
    wpl_html_append_picture (out, "image/png", light, dark, _ ("Timeline"));
  if (height < needed)
    wpl_html_append_element (out, "p class=\"remark\"", _ ("The lower rows are cut off."));
}
