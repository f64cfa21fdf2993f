#include "ui/kernel/chart-view.h"

#include "render/kernel-chart.h"
#include "ui/parts.h"

/* Dots and labels on an edge may reach this far beyond it. */
#define OVERHANG_PX 8

/* More width than this makes no chart lower. */
#define AMPLE_WIDTH_PX 2000

struct _WplChartView {
  GtkWidget parent_instance;
  const WplKernelPage *page;
  const WplKernelCard *card;
  char *reading;
};

G_DEFINE_FINAL_TYPE (WplChartView, wpl_chart_view, GTK_TYPE_WIDGET)

static void
wpl_chart_view_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                        int *natural, int *minimum_baseline, int *natural_baseline)
{
  WplChartView *self = WPL_CHART_VIEW (widget);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = WPL_KERNEL_CHART_MIN_WIDTH;
  else
    *minimum = wpl_kernel_chart_measure (self->page, self->card, layout,
                                         for_size >= 0 ? for_size : AMPLE_WIDTH_PX);
  *natural = *minimum;
}

static GtkSizeRequestMode
wpl_chart_view_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
wpl_chart_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WplChartView *self = WPL_CHART_VIEW (widget);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  int width = gtk_widget_get_width (widget);
  graphene_rect_t bounds = GRAPHENE_RECT_INIT (0, 0, width, gtk_widget_get_height (widget));
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot, graphene_rect_inset (&bounds, -OVERHANG_PX, -OVERHANG_PX));

  wpl_kernel_chart_draw (self->page, self->card, wpl_theme_get_current (), cr, layout, width);
  cairo_destroy (cr);
}

static gboolean
wpl_chart_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                              GtkTooltip *tooltip)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  const char *hint = wpl_kernel_chart_find_hint (WPL_CHART_VIEW (widget)->card, layout, y);

  gtk_tooltip_set_text (tooltip, hint);
  return hint != NULL;
}

static void
wpl_chart_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, WPL_CHART_VIEW (object)->reading);
}

static void
wpl_chart_view_finalize (GObject *object)
{
  g_free (WPL_CHART_VIEW (object)->reading);
  G_OBJECT_CLASS (wpl_chart_view_parent_class)->finalize (object);
}

static void
wpl_chart_view_class_init (WplChartViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->get_property = wpl_chart_view_get_property;
  G_OBJECT_CLASS (klass)->finalize = wpl_chart_view_finalize;
  widget_class->measure = wpl_chart_view_measure;
  widget_class->get_request_mode = wpl_chart_view_get_request_mode;
  widget_class->snapshot = wpl_chart_view_snapshot;
  widget_class->query_tooltip = wpl_chart_view_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1,
      g_param_spec_string ("reading", NULL, NULL, NULL, G_PARAM_READABLE));
}

static void
wpl_chart_view_init (WplChartView *self)
{
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  wpl_widget_follow_theme (GTK_WIDGET (self));
}

GtkWidget *
wpl_chart_view_new (const WplKernelPage *page, const WplKernelCard *card)
{
  WplChartView *self = g_object_new (WPL_TYPE_CHART_VIEW, "name", card->id, NULL);
  GString *reading = g_string_new (NULL);

  for (guint i = 0; i < card->rows->len; i++) {
    const WplKernelRow *row = &g_array_index (card->rows, WplKernelRow, i);

    g_string_append_printf (reading, "%s: %s", row->label, row->text);
    g_string_append_printf (reading, row->change != NULL ? " (%s)\n" : "%s\n",
                            row->change != NULL ? row->change : "");
  }
  self->page = page;
  self->card = card;
  self->reading = g_string_free (reading, FALSE);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, card->title,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, self->reading, -1);
  return GTK_WIDGET (self);
}
