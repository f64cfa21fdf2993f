#include "ui/advice/steps-view.h"

#include <glib/gi18n.h>

#include "base/units.h"
#include "render/steps-chart.h"
#include "ui/parts.h"

struct _WplStepsView {
  GtkBox parent_instance;
  GtkWidget *chart;
  WplTableView *table;

  WplDocument *document;
  const WplSteps *steps;
  int marked;
};

G_DEFINE_FINAL_TYPE (WplStepsView, wpl_steps_view, GTK_TYPE_BOX)

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  WplStepsView *self = data;
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (area), NULL);
  WplStepsLook look = {wpl_theme_get_current (), width, height, self->marked};

  if (self->steps != NULL)
    wpl_steps_chart_draw (self->steps, &look, cr, layout);
}

static char *
describe_step (WplStepsView *self, int index)
{
  g_autofree char *time = wpl_format_duration (wpl_steps_get_duration (self->steps, (guint) index));

  return g_strdup_printf (_ ("Step %d took %s"), index + 1, time);
}

static void
go_to (WplStepsView *self, int index)
{
  if (index < 0 || (guint) index >= self->steps->steps->len)
    return;

  const WplStep *step = wpl_steps_get (self->steps, (guint) index);
  g_autofree char *about = describe_step (self, index);

  self->marked = index;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  about, -1);
  gtk_widget_queue_draw (self->chart);
  wpl_document_show_span (self->document, step->start_ns, step->end_ns);
}

static int
pick (WplStepsView *self, double x)
{
  return wpl_steps_chart_pick (self->steps, gtk_widget_get_width (self->chart), x);
}

static void
on_click (WplStepsView *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (self->chart);
  wpl_table_view_unselect (self->table);
  go_to (self, pick (self, x));
}

static gboolean
on_key (WplStepsView *self, guint key, guint code, GdkModifierType modifiers)
{
  if (modifiers & (GDK_ALT_MASK | GDK_CONTROL_MASK))
    return FALSE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    go_to (self, self->marked + (key == GDK_KEY_Left ? -1 : 1));
  else if (key == GDK_KEY_Home || key == GDK_KEY_End)
    go_to (self, key == GDK_KEY_Home ? 0 : (int) self->steps->steps->len - 1);
  else
    return FALSE;
  return TRUE;
}

static gboolean
on_query_tooltip (WplStepsView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  int index = keyboard ? self->marked : pick (self, x);
  g_autofree char *text = index >= 0 ? describe_step (self, index) : NULL;

  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
on_row_chosen (WplStepsView *self, guint row)
{
  if (row != GTK_INVALID_LIST_POSITION)
    go_to (self,
           GPOINTER_TO_INT (wpl_table_get_row_data (wpl_table_view_get_table (self->table), row)));
}

void
wpl_steps_view_show (WplStepsView *self, const WplSteps *steps, WplTable *unusual)
{
  gboolean has_steps = steps->steps->len > 0;

  self->steps = steps;
  self->marked = -1;
  gtk_widget_set_visible (self->chart, has_steps);
  gtk_widget_queue_draw (self->chart);
  wpl_sheet_set_empty_text (
      wpl_table_view_get_sheet (self->table), has_steps ? _ ("Even Steps") : _ ("No Steps"),
      has_steps ? _ ("None took much longer than the typical one.")
                : _ ("Nothing repeats three times or more here. If the program has a loop, put "
                     "each pass in an NVTX range."));
  wpl_table_view_set_table (self->table, unusual, NULL);
}

static void
wpl_steps_view_finalize (GObject *object)
{
  g_object_unref (WPL_STEPS_VIEW (object)->document);
  G_OBJECT_CLASS (wpl_steps_view_parent_class)->finalize (object);
}

static void
wpl_steps_view_class_init (WplStepsViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_steps_view_finalize;
}

static void
wpl_steps_view_init (WplStepsView *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->chart = g_object_new (GTK_TYPE_DRAWING_AREA, "name", "steps-chart", "hexpand", TRUE,
                              "content-width", 160, "focusable", TRUE, "has-tooltip", TRUE,
                              "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Time of each step"), -1);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->chart), draw, self, NULL);
  gtk_widget_set_cursor_from_name (self->chart, "pointer");
  gtk_widget_add_controller (self->chart, GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (self->chart, keys);
  wpl_widget_follow_theme (self->chart);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_click), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  g_signal_connect_swapped (self->chart, "query-tooltip", G_CALLBACK (on_query_tooltip), self);
  gtk_box_append (GTK_BOX (self), self->chart);
  gtk_widget_add_css_class (GTK_WIDGET (self), "ruled");
}

WplStepsView *
wpl_steps_view_new (WplDocument *document)
{
  WplStepsView *self = g_object_new (WPL_TYPE_STEPS_VIEW, NULL);

  self->document = g_object_ref (document);
  self->table = wpl_table_view_new_bare (document, NULL, NULL);
  gtk_widget_set_size_request (GTK_WIDGET (self->table), 320, -1);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->table));
  g_signal_connect_swapped (self->table, "row-chosen", G_CALLBACK (on_row_chosen), self);
  g_signal_connect_swapped (self->table, "row-activated", G_CALLBACK (on_row_chosen), self);
  return self;
}
