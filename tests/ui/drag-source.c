/* A small window from which the file in argv[1] can be dragged, as from a file manager.
 * It takes the title "accepted" once it has heard that a target will take the file. */
#include <gtk/gtk.h>

static void
on_action_selected (GdkDrag *drag, GParamSpec *pspec, GtkWindow *window)
{
  gtk_window_set_title (window, gdk_drag_get_selected_action (drag) ? "accepted" : "drag-source");
}

static void
on_drag_begin (GtkDragSource *source, GdkDrag *drag, GtkWindow *window)
{
  g_signal_connect (drag, "notify::selected-action", G_CALLBACK (on_action_selected), window);
}

int
main (int argc, char **argv)
{
  g_return_val_if_fail (argc == 2, 2);
  gtk_init ();

  g_autoptr (GFile) file = g_file_new_for_path (argv[1]);
  g_autoptr (GdkContentProvider) content = gdk_content_provider_new_typed (G_TYPE_FILE, file);
  GtkWidget *window = g_object_new (GTK_TYPE_WINDOW, "title", "drag-source", "decorated", FALSE,
                                    "default-width", 100, "default-height", 100, NULL);
  GtkEventController *source = g_object_new (GTK_TYPE_DRAG_SOURCE, "content", content, NULL);

  g_signal_connect (source, "drag-begin", G_CALLBACK (on_drag_begin), window);
  gtk_widget_add_controller (window, source);
  gtk_window_present (GTK_WINDOW (window));
  while (g_list_model_get_n_items (gtk_window_get_toplevels ()) > 0)
    g_main_context_iteration (NULL, TRUE);
  return 0;
}
