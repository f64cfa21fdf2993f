#include "ui/kernel/heat-gutter.h"

#include <math.h>

#include "base/units.h"
#include "render/kernel-chart.h"
#include "ui/colors.h"

#define BAR_PX 40
#define GAP_PX 5
#define MIN_HEAT 0.001

struct _WplHeatGutter {
  GtkSourceGutterRenderer parent_instance;
  const GPtrArray *spots;
  double most;
};

G_DEFINE_FINAL_TYPE (WplHeatGutter, wpl_heat_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static void
wpl_heat_gutter_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                         int *natural, int *minimum_baseline, int *natural_baseline)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "00.0%");
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? width + BAR_PX + 3 * GAP_PX : 0;
}

static void
fill (GtkSnapshot *snapshot, WplColor color, double left, double right, int top, int height)
{
  GdkRGBA rgba = wpl_color_to_rgba (color);

  gtk_snapshot_append_color (
      snapshot, &rgba,
      &GRAPHENE_RECT_INIT (round (left), top, round (right) - round (left), height));
}

static void
wpl_heat_gutter_snapshot_line (GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                               GtkSourceGutterLines *lines, guint line)
{
  WplHeatGutter *self = WPL_HEAT_GUTTER (renderer);
  const WplCodeSpot *spot =
      self->spots != NULL && line < self->spots->len ? self->spots->pdata[line] : NULL;

  if (spot == NULL || spot->heat < MIN_HEAT)
    return;

  const WplTheme *theme = wpl_theme_get_current ();
  g_autofree char *text = wpl_format_percent (spot->heat);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  GdkRGBA ink = wpl_color_to_rgba (spot->heat >= self->most / 10 ? theme->text : theme->dim_text);
  double x = gtk_widget_get_width (GTK_WIDGET (self)) - BAR_PX - GAP_PX;
  double length = fmax (BAR_PX * spot->heat / self->most, 1);
  double samples = spot->costs[WPL_COST_SAMPLES];
  int top, height, text_width, text_height;

  /* Its successor needs GtkSourceView 5.16. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gtk_source_gutter_lines_get_line_yrange (
      lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &top, &height);
  G_GNUC_END_IGNORE_DEPRECATIONS
  pango_layout_get_pixel_size (layout, &text_width, &text_height);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot,
      &GRAPHENE_POINT_INIT (x - GAP_PX - text_width, top + round ((height - text_height) / 2.0)));
  gtk_snapshot_append_layout (snapshot, layout, &ink);
  gtk_snapshot_restore (snapshot);

  if (samples == 0)
    fill (snapshot, theme->dim_text, x, x + length, top + 3, height - 6);
  for (WplStallGroup group = 0; group < WPL_N_STALL_GROUPS && samples > 0; group++) {
    double part = length * wpl_stalls_add_group (spot->stalls, group) / samples;

    fill (snapshot, wpl_stall_group_get_color (group, theme), x, x + part, top + 3, height - 6);
    x += part;
  }
}

void
wpl_heat_gutter_set_spots (WplHeatGutter *self, const GPtrArray *spots, double most)
{
  self->spots = spots;
  self->most = most;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
wpl_heat_gutter_class_init (WplHeatGutterClass *klass)
{
  GTK_WIDGET_CLASS (klass)->measure = wpl_heat_gutter_measure;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->snapshot_line = wpl_heat_gutter_snapshot_line;
}

static void
wpl_heat_gutter_init (WplHeatGutter *self)
{
}
