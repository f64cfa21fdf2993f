#include "ui/panels/histogram-view.h"

#include <glib/gi18n.h>

#include "base/units.h"
#include "render/histogram.h"
#include "ui/job.h"

#define HEIGHT_PX 92

typedef struct {
  WplSpread *spread;
  WplBin bin;
} Search;

struct _WplHistogramView {
  GtkDrawingArea parent_instance;
  WplDocument *document;
  WplSpread *spread;
  WplJob job;
  int marked;
  int hovered;
};

G_DEFINE_FINAL_TYPE (WplHistogramView, wpl_histogram_view, GTK_TYPE_DRAWING_AREA)

static const WplHistogram *
get_histogram (WplHistogramView *self)
{
  static const WplHistogram empty = {0};

  return self->spread != NULL ? wpl_spread_get_histogram (self->spread) : &empty;
}

static uint32_t
look_up_color (WplHistogramView *self, const char *name)
{
  GdkRGBA color = {0};

  gtk_style_context_lookup_color (gtk_widget_get_style_context (GTK_WIDGET (self)), name, &color);
  return (uint32_t) (color.red * 255) << 16 | (uint32_t) (color.green * 255) << 8 |
         (uint32_t) (color.blue * 255);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  WplHistogramView *self = WPL_HISTOGRAM_VIEW (area);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  WplHistogramLook look = {
      .text_color = look_up_color (self, "card_fg_color"),
      .bar_color = look_up_color (self, "accent_color"),
      .outlier_color = look_up_color (self, "error_color"),
      .width = width,
      .height = height,
      .marked = self->marked,
      .hovered = self->hovered,
  };

  wpl_histogram_draw (get_histogram (self), &look, cr, layout);
}

static int
pick (WplHistogramView *self, double x)
{
  return wpl_histogram_pick (get_histogram (self), gtk_widget_get_width (GTK_WIDGET (self)), x);
}

static void
search_free (gpointer data)
{
  Search *search = data;

  wpl_spread_unref (search->spread);
  g_free (search);
}

static gpointer
find_event (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Search *search = input;
  WplEvent event;

  return wpl_spread_find_slowest (search->spread, &search->bin, &event)
             ? g_memdup2 (&event, sizeof event)
             : NULL;
}

static void
show_event (gpointer owner, WplTrace *trace, gpointer input, gpointer event)
{
  if (event != NULL)
    wpl_document_show_event (WPL_HISTOGRAM_VIEW (owner)->document, event);
  g_free (event);
}

static void
go_to (WplHistogramView *self, int bin)
{
  static const WplJobType type = {find_event, show_event, search_free, g_free};
  Search *search;

  if (bin < 0)
    return;
  search = g_new (Search, 1);
  *search = (Search){wpl_spread_ref (self->spread), get_histogram (self)->bins[bin]};
  self->marked = bin;
  wpl_job_run (&self->job, &type, self, NULL, search);
}

static void
on_click (WplHistogramView *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  go_to (self, pick (self, x));
}

/* The next bin that has events, or -1. */
static int
step_from (const WplHistogram *histogram, int bin, int step)
{
  for (bin += step; bin >= 0 && bin < (int) histogram->n_bins; bin += step)
    if (histogram->bins[bin].count > 0)
      return bin;
  return -1;
}

static gboolean
on_key (WplHistogramView *self, guint key, guint code, GdkModifierType modifiers)
{
  const WplHistogram *histogram = get_histogram (self);

  if (modifiers & (GDK_ALT_MASK | GDK_CONTROL_MASK))
    return FALSE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    go_to (self, step_from (histogram, self->marked, key == GDK_KEY_Left ? -1 : 1));
  else if (key == GDK_KEY_Home)
    go_to (self, step_from (histogram, -1, 1));
  else if (key == GDK_KEY_End)
    go_to (self, step_from (histogram, (int) histogram->n_bins, -1));
  else
    return FALSE;
  return TRUE;
}

static void
set_hovered (WplHistogramView *self, int bin)
{
  if (bin == self->hovered)
    return;
  self->hovered = bin;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), bin >= 0 ? "pointer" : NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_motion (WplHistogramView *self, double x, double y)
{
  set_hovered (self, pick (self, x));
}

static void
on_leave (WplHistogramView *self)
{
  set_hovered (self, -1);
}

static char *
describe_bin (const WplBin *bin)
{
  g_autofree char *count = wpl_format_count (bin->count);
  g_autofree char *from = wpl_format_duration (bin->min_ns);
  g_autofree char *to = wpl_format_duration (bin->max_ns);

  /* Translators: a count of events and two durations, as in "12 took 40.2 µs to 41.0 µs". */
  return g_strdup_printf (ngettext ("%s took %s to %s", "%s took %s to %s", (gulong) bin->count),
                          count, from, to);
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  WplHistogramView *self = WPL_HISTOGRAM_VIEW (widget);
  int bin = keyboard ? self->marked : self->hovered;
  g_autofree char *about = NULL;
  g_autofree char *text = NULL;

  if (bin < 0 || bin >= (int) get_histogram (self)->n_bins)
    return FALSE;
  about = describe_bin (&get_histogram (self)->bins[bin]);
  text = g_strdup_printf ("%s\n%s", about, _ ("Click to show the slowest of them"));
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

void
wpl_histogram_view_show (WplHistogramView *self, WplSpread *spread, int64_t marked_ns)
{
  g_autoptr (WplSpread) before = self->spread;

  self->spread = spread != NULL ? wpl_spread_ref (spread) : NULL;
  self->marked = wpl_histogram_find_bin (get_histogram (self), marked_ns);
  if (self->marked >= 0) {
    g_autofree char *about = describe_bin (&get_histogram (self)->bins[self->marked]);

    gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                    about, -1);
  }
  gtk_widget_set_visible (GTK_WIDGET (self), spread != NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
wpl_histogram_view_set_document (WplHistogramView *self, WplDocument *document)
{
  g_set_object (&self->document, document);
}

static void
wpl_histogram_view_dispose (GObject *object)
{
  WplHistogramView *self = WPL_HISTOGRAM_VIEW (object);

  wpl_job_cancel (&self->job);
  g_clear_object (&self->document);
  g_clear_pointer (&self->spread, wpl_spread_unref);
  G_OBJECT_CLASS (wpl_histogram_view_parent_class)->dispose (object);
}

static void
wpl_histogram_view_class_init (WplHistogramViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_histogram_view_dispose;
  widget_class->query_tooltip = query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "histogram");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
wpl_histogram_view_init (WplHistogramView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *click = GTK_EVENT_CONTROLLER (gtk_gesture_click_new ());
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->marked = self->hovered = -1;
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, "content-height", HEIGHT_PX, NULL);
  gtk_widget_add_css_class (widget, "card");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Histogram of durations"), -1);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);

  g_signal_connect_swapped (click, "released", G_CALLBACK (on_click), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (widget, click);
  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, keys);
}
