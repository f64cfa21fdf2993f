#include "ui/dock.h"

#define DEFAULT_SHARE 0.36
#define MAX_DEFAULT_PX 290
#define LARGE_SHARE 0.72

struct _WplDock {
  AdwBin parent_instance;

  int size_px;
  int large_px; /* 0 until the user drags it */
  gboolean is_large;
  int room_px;
  gboolean is_allocating;
};

G_DEFINE_FINAL_TYPE (WplDock, wpl_dock, ADW_TYPE_BIN)

static GParamSpec *size_prop;

static GtkWidget *
get_paned (gpointer self)
{
  return adw_bin_get_child (ADW_BIN (self));
}

static void
on_position_changed (WplDock *self, GParamSpec *pspec, GtkPaned *paned)
{
  int size_px = MAX (1, self->room_px - gtk_paned_get_position (paned));

  if (self->is_allocating || self->room_px <= 0)
    return;
  if (self->is_large)
    self->large_px = size_px;
  else
    g_object_set (self, "size", size_px, NULL);
}

void
wpl_dock_set_large (WplDock *self, gboolean is_large)
{
  if (is_large != self->is_large)
    gtk_widget_queue_allocate (GTK_WIDGET (self));
  self->is_large = is_large;
}

static void
on_child_changed (WplDock *self)
{
  if (get_paned (self) != NULL)
    g_signal_connect_object (get_paned (self), "notify::position", G_CALLBACK (on_position_changed),
                             self, G_CONNECT_SWAPPED);
}

static void
wpl_dock_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                  int *natural, int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (get_paned (widget), orientation, -1, minimum, natural, NULL, NULL);
}

static void
wpl_dock_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WplDock *self = WPL_DOCK (widget);
  GtkWidget *paned = get_paned (self);
  GtkOrientation orientation = gtk_orientable_get_orientation (GTK_ORIENTABLE (paned));

  self->room_px = orientation == GTK_ORIENTATION_HORIZONTAL ? width : height;
  int size_px = self->size_px > 0 ? self->size_px
                                  : MIN ((int) (self->room_px * DEFAULT_SHARE), MAX_DEFAULT_PX);

  if (self->is_large)
    size_px =
        self->large_px > 0 ? self->large_px : MAX (size_px, (int) (self->room_px * LARGE_SHARE));
  self->is_allocating = TRUE;
  gtk_paned_set_position (GTK_PANED (paned), MAX (0, self->room_px - size_px));
  gtk_widget_allocate (paned, width, height, baseline, NULL);
  self->is_allocating = FALSE;
}

static void
wpl_dock_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_int (value, WPL_DOCK (object)->size_px);
}

static void
wpl_dock_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WPL_DOCK (object)->size_px = g_value_get_int (value);
  gtk_widget_queue_allocate (GTK_WIDGET (object));
}

static void
wpl_dock_class_init (WplDockClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = wpl_dock_get_property;
  G_OBJECT_CLASS (klass)->set_property = wpl_dock_set_property;
  GTK_WIDGET_CLASS (klass)->measure = wpl_dock_measure;
  GTK_WIDGET_CLASS (klass)->size_allocate = wpl_dock_size_allocate;

  size_prop = g_param_spec_int ("size", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_READWRITE);
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1, size_prop);
}

static void
wpl_dock_init (WplDock *self)
{
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
  g_signal_connect (self, "notify::child", G_CALLBACK (on_child_changed), NULL);
}
