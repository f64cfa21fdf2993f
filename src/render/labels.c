#include "render/labels.h"

#include <fontconfig/fontconfig.h>
#include <math.h>

#include "base/paths.h"

#define MAX_CHARACTERS 160
#define MAX_CACHED_BYTES (8 << 20)

static const struct {
  double size_px;
  PangoWeight weight;
} styles[WPL_N_FONTS] = {
    [WPL_FONT_PLAIN] = {12.5, PANGO_WEIGHT_NORMAL},
    [WPL_FONT_BOLD] = {12.5, PANGO_WEIGHT_BOLD},
    [WPL_FONT_SMALL] = {11.5, PANGO_WEIGHT_NORMAL},
    [WPL_FONT_TITLE] = {20, PANGO_WEIGHT_BOLD},
};

struct WplLabels {
  int scale;
  size_t cached_bytes;
  PangoLayout *layouts[WPL_N_FONTS];
  GHashTable *cached[WPL_N_FONTS];
};

static void
free_label (gpointer data)
{
  WplLabel *label = data;

  cairo_surface_destroy (label->mask);
  g_free (label);
}

void
wpl_labels_use_bundled_fonts (void)
{
  g_autofree char *folder = wpl_paths_find_data ("fonts");

  if (folder == NULL)
    return;

  FcConfig *config = FcConfigCreate ();
  FcConfigParseAndLoadFromMemory (
      config,
      (const FcChar8
           *) "<fontconfig><cachedir prefix='xdg'>warpline/fontconfig</cachedir></fontconfig>",
      FcFalse);
  FcConfigAppFontAddDir (config, (const FcChar8 *) folder);
  FcConfigSetCurrent (config);
  FcConfigDestroy (config);
}

static PangoContext *
create_context (void)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  cairo_font_options_t *options = cairo_font_options_create ();

  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_SLIGHT);
  pango_cairo_context_set_font_options (context, options);
  cairo_font_options_destroy (options);
  return context;
}

WplLabels *
wpl_labels_new (const char *font_family, int scale)
{
  WplLabels *labels = g_new0 (WplLabels, 1);
  PangoContext *context = create_context ();

  labels->scale = scale;
  for (int style = 0; style < WPL_N_FONTS; style++) {
    PangoFontDescription *font = pango_font_description_new ();

    pango_font_description_set_family (font, font_family);
    pango_font_description_set_weight (font, styles[style].weight);
    pango_font_description_set_absolute_size (font, styles[style].size_px * scale * PANGO_SCALE);
    labels->layouts[style] = pango_layout_new (context);
    pango_layout_set_font_description (labels->layouts[style], font);
    pango_layout_set_single_paragraph_mode (labels->layouts[style], TRUE);
    pango_layout_set_auto_dir (labels->layouts[style], FALSE);
    pango_layout_set_ellipsize (labels->layouts[style], PANGO_ELLIPSIZE_END);
    pango_font_description_free (font);
    labels->cached[style] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_label);
  }
  g_object_unref (context);
  return labels;
}

void
wpl_labels_free (WplLabels *labels)
{
  for (int style = 0; style < WPL_N_FONTS; style++) {
    g_object_unref (labels->layouts[style]);
    g_hash_table_unref (labels->cached[style]);
  }
  g_free (labels);
}

int
wpl_labels_get_scale (const WplLabels *labels)
{
  return labels->scale;
}

static char *
make_one_line (const char *text)
{
  GString *line = g_string_new (NULL);

  for (int count = 0; *text != '\0' && count < MAX_CHARACTERS; count++) {
    gunichar character = g_utf8_get_char (text);

    g_string_append_unichar (line, g_unichar_iscntrl (character) ? ' ' : character);
    text = g_utf8_next_char (text);
  }
  if (*text != '\0')
    g_string_append (line, "…");
  return g_string_free (line, FALSE);
}

PangoLayout *
wpl_labels_shape (WplLabels *labels, const char *text, WplFont style)
{
  g_autofree char *line = make_one_line (text);

  pango_layout_set_width (labels->layouts[style], -1);
  pango_layout_set_text (labels->layouts[style], line, -1);
  return labels->layouts[style];
}

static WplLabel *
create_label (WplLabels *labels, const char *text, WplFont style)
{
  PangoLayout *layout = wpl_labels_shape (labels, text, style);
  WplLabel *label = g_new0 (WplLabel, 1);

  pango_layout_get_pixel_size (layout, &label->width, &label->height);
  label->middle = PANGO_PIXELS (pango_layout_get_baseline (layout)) -
                  (int) lround (styles[style].size_px * labels->scale * 0.34);
  label->mask = cairo_image_surface_create (CAIRO_FORMAT_A8, label->width, label->height);
  if (cairo_surface_status (label->mask) != CAIRO_STATUS_SUCCESS)
    label->width = label->height = 0;

  cairo_t *cr = cairo_create (label->mask);
  pango_cairo_show_layout (cr, layout);
  cairo_destroy (cr);
  cairo_surface_flush (label->mask);
  return label;
}

const WplLabel *
wpl_labels_get (WplLabels *labels, const char *text, WplFont style)
{
  WplLabel *label = g_hash_table_lookup (labels->cached[style], text);

  if (label != NULL)
    return label;
  if (labels->cached_bytes > (size_t) MAX_CACHED_BYTES * labels->scale) {
    for (int each = 0; each < WPL_N_FONTS; each++)
      g_hash_table_remove_all (labels->cached[each]);
    labels->cached_bytes = 0;
  }
  label = create_label (labels, text, style);
  labels->cached_bytes += (size_t) label->width * label->height + strlen (text) + 512;
  g_hash_table_insert (labels->cached[style], g_strdup (text), label);
  return label;
}
