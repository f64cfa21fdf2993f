#include "ui/display.h"

#include <gtk/gtk.h>

#define ANY_BUTTON (GDK_BUTTON1_MASK | GDK_BUTTON2_MASK | GDK_BUTTON3_MASK)

/* GTK reads GSK_RENDERER once, when it makes its first renderer. */
static void
settle_renderer (void)
{
  GdkSurface *surface = gdk_surface_new_toplevel (gdk_display_get_default ());
  g_autoptr (GskRenderer) renderer = gsk_renderer_new_for_surface (surface);

  gsk_renderer_unrealize (renderer);
  gdk_surface_destroy (surface);
}

/* The window draws without OpenGL unless GSK_RENDERER asks for it. That keeps it off the GPU that
 * is being measured, and over ssh or VNC it avoids software OpenGL, which is slow to start and to
 * draw. */
gboolean
wpl_display_open (void)
{
  if (g_getenv ("GSK_RENDERER") != NULL && !g_str_equal (g_getenv ("GSK_RENDERER"), "cairo"))
    return gtk_init_check ();

  gboolean is_recent = gtk_check_version (4, 16, 0) == NULL;
  const char *const wanted[][2] = {
      {"GSK_RENDERER", "cairo"},
      {is_recent ? "GDK_DISABLE" : "GDK_DEBUG", is_recent ? "gl" : "gl-disable"},
  };
  gboolean was_unset[G_N_ELEMENTS (wanted)];

  for (size_t i = 0; i < G_N_ELEMENTS (wanted); i++) {
    was_unset[i] = g_getenv (wanted[i][0]) == NULL;
    g_setenv (wanted[i][0], wanted[i][1], FALSE);
  }

  gboolean is_open = gtk_init_check ();
  if (is_open)
    settle_renderer ();
  for (size_t i = 0; i < G_N_ELEMENTS (wanted); i++)
    if (was_unset[i])
      g_unsetenv (wanted[i][0]);
  return is_open;
}

static void
load_style (const char *path)
{
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  gtk_css_provider_load_from_resource (provider, path);
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

/* Without a compositor, the strip that holds a popover's arrow would be black. A hook also reaches
 * the popovers that GTK and libadwaita make. */
static gboolean
remove_arrow (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  gpointer widget = g_value_get_object (values);

  if (GTK_IS_POPOVER (widget))
    gtk_popover_set_has_arrow (widget, FALSE);
  return TRUE;
}

/* On release, a list looks only at the pointer's height. */
static void
give_up_outside (GtkGesture *click, GdkEventSequence *sequence, GtkWidget *list)
{
  double x, y;

  if (gtk_gesture_get_point (click, sequence, &x, &y) && !gtk_widget_contains (list, x, y))
    gtk_gesture_set_state (click, GTK_EVENT_SEQUENCE_DENIED);
}

/* A GtkListBox forgets the pressed row when the time for a double click is up. So a slow click does
 * nothing, nor does a quick one whose release a busy machine or a slow link delivers late. */
static gboolean
wait_for_release (GSignalInvocationHint *hint, guint n_values, const GValue *values,
                  gpointer unused)
{
  gpointer list = g_value_get_object (values);

  if (!GTK_IS_LIST_BOX (list))
    return TRUE;

  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (list);
  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++) {
    g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

    if (GTK_IS_GESTURE_CLICK (controller) &&
        g_signal_handlers_disconnect_matched (controller, G_SIGNAL_MATCH_ID | G_SIGNAL_MATCH_DATA,
                                              g_signal_lookup ("stopped", GTK_TYPE_GESTURE_CLICK),
                                              0, NULL, NULL, list) > 0)
      g_signal_connect (controller, "update", G_CALLBACK (give_up_outside), list);
  }
  return TRUE;
}

static void
hook_realize (GSignalEmissionHook hook)
{
  g_autoptr (GTypeClass) owner_of_signal = g_type_class_ref (GTK_TYPE_WIDGET);

  g_signal_add_emission_hook (g_signal_lookup ("realize", G_TYPE_FROM_CLASS (owner_of_signal)), 0,
                              hook, NULL, NULL);
}

void
wpl_display_mend_lists (void)
{
  hook_realize (wait_for_release);
}

/* After a layout, GTK makes up motion from the pointer's state at that moment. If the button is up
 * by then, but its release is still on the way, the motion cancels the click. */
static gboolean
overtakes_release (GdkEvent *event)
{
  static gboolean is_pressed;
  GdkEventType type = gdk_event_get_event_type (event);

  if (type == GDK_BUTTON_PRESS || type == GDK_BUTTON_RELEASE)
    is_pressed = type == GDK_BUTTON_PRESS;
  if (type != GDK_MOTION_NOTIFY || (gdk_event_get_modifier_state (event) & ANY_BUTTON) != 0)
    return FALSE;
  /* The window manager may have kept a release for itself. */
  if (gdk_event_get_time (event) != GDK_CURRENT_TIME)
    is_pressed = FALSE;
  return is_pressed;
}

/* GTK 4.8 makes it up for a popup that has closed, too, and then takes the pointer to be in that.
 * The next click is lost, and a submenu may open again. */
static gboolean
is_in_closed_popup (GdkEvent *event, GdkSurface *surface)
{
  GdkEventType type = gdk_event_get_event_type (event);

  return GDK_IS_POPUP (surface) && !gdk_surface_get_mapped (surface) &&
         (type == GDK_MOTION_NOTIFY || type == GDK_ENTER_NOTIFY);
}

/* A hook cannot stop a signal, so this blocks the handlers until the surface's next event. */
static gboolean
ignore_stray_motion (GSignalInvocationHint *hint, guint n_values, const GValue *values,
                     gpointer unused)
{
  gpointer surface = g_value_get_object (values);
  GdkEvent *event = g_value_peek_pointer (&values[1]);
  GtkNative *native = gtk_native_get_for_surface (surface);
  gboolean is_stray = overtakes_release (event) || is_in_closed_popup (event, surface);

  if (native == NULL || is_stray == GPOINTER_TO_INT (g_object_get_data (surface, "is-ignored")))
    return TRUE;
  g_object_set_data (surface, "is-ignored", GINT_TO_POINTER (is_stray));
  (is_stray ? g_signal_handlers_block_matched : g_signal_handlers_unblock_matched) (
      surface, G_SIGNAL_MATCH_ID | G_SIGNAL_MATCH_DATA, hint->signal_id, 0, NULL, NULL, native);
  return TRUE;
}

void
wpl_display_mend_motion (void)
{
  g_autoptr (GTypeClass) owner_of_signal = g_type_class_ref (GDK_TYPE_SURFACE);

  g_signal_add_emission_hook (g_signal_lookup ("event", G_TYPE_FROM_CLASS (owner_of_signal)), 0,
                              ignore_stray_motion, NULL, NULL);
}

void
wpl_display_load_styles (void)
{
  load_style (WPL_RESOURCES "/advice/style.css");
  load_style (WPL_RESOURCES "/timeline/style.css");
  load_style (WPL_RESOURCES "/panels/style.css");
  load_style (WPL_RESOURCES "/kernel/style.css");
  if (gdk_display_is_composited (gdk_display_get_default ()))
    return;
  hook_realize (remove_arrow);
  load_style (WPL_RESOURCES "/style-opaque.css");
}
