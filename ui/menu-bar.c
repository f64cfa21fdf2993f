#include "ui/menu-bar.h"

#include <adwaita.h>

typedef struct {
  GtkWidget *bar;
  GWeakRef previous_focus;
  guint n_open;
  guint idle_source;
  GtkWidget *last_opened;
  gint64 opened_at; /* the time of that turn of the main loop */
  guint clicked_signal;
  gulong clicked_hook;
} Keeper;

/* When a menu's focused item goes away, GTK passes the focus to a neighbour of the bar. */
static gboolean
has_strayed (Keeper *keeper, GtkWidget *focus)
{
  return focus == NULL || !gtk_widget_get_mapped (focus) ||
         gtk_widget_is_ancestor (focus, gtk_widget_get_ancestor (keeper->bar, ADW_TYPE_HEADER_BAR));
}

static gboolean
return_focus (gpointer data)
{
  Keeper *keeper = data;
  GtkRoot *root = gtk_widget_get_root (keeper->bar);
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;
  g_autoptr (GtkWidget) previous = g_weak_ref_get (&keeper->previous_focus);

  keeper->idle_source = 0;
  /* The chosen item may have moved the focus on purpose. */
  if (root == NULL || keeper->n_open > 0 || !has_strayed (keeper, focus))
    return G_SOURCE_REMOVE;
  gtk_root_set_focus (root, previous != NULL && gtk_widget_get_mapped (previous) ? previous : NULL);
  return G_SOURCE_REMOVE;
}

static void
queue_return (Keeper *keeper)
{
  /* Before the next frame, after which GTK would pick some other widget. */
  if (keeper->idle_source == 0)
    keeper->idle_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, return_focus, keeper, NULL);
}

static void
on_focus_changed (GtkWidget *bar, GParamSpec *pspec, GtkWindow *window)
{
  Keeper *keeper = g_object_get_data (G_OBJECT (bar), "focus-keeper");
  GtkWidget *focus = gtk_window_get_focus (window);

  if (focus != NULL && gtk_widget_is_ancestor (focus, bar))
    queue_return (keeper);
  else if (focus != NULL && keeper->n_open == 0 && keeper->idle_source == 0)
    g_weak_ref_set (&keeper->previous_focus, focus);
}

static gint64
get_turn (void)
{
  GSource *source = g_main_current_source ();

  return source != NULL ? g_source_get_time (source) : g_get_monotonic_time ();
}

/* After a click in a submenu, GTK 4.8's hover timer can open it again, although its menu has
 * closed. It would take the next click. */
static void
on_submenu_shown (GtkWidget *submenu)
{
  if (!gtk_widget_get_mapped (gtk_widget_get_parent (submenu)))
    gtk_widget_set_visible (submenu, FALSE);
}

static void
watch_submenus (GtkWidget *widget)
{
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child)) {
    if (GTK_IS_POPOVER (child)) {
      g_signal_handlers_disconnect_by_func (child, on_submenu_shown, NULL);
      g_signal_connect (child, "show", G_CALLBACK (on_submenu_shown), NULL);
    }
    watch_submenus (child);
  }
}

static void
on_opened (Keeper *keeper, GtkWidget *menu)
{
  /* Submenus come and go with the model. */
  watch_submenus (menu);
  keeper->n_open++;
  keeper->last_opened = menu;
  keeper->opened_at = get_turn ();
}

/* When a submenu closes under the pointer, GTK 4.8 takes the pointer's place in it for a place in
 * the window. For the first items that is on the bar, so a click on one opens another menu. */
static gboolean
on_item_clicked (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  Keeper *keeper = data;

  if (keeper->n_open > 0 && keeper->opened_at == get_turn ())
    gtk_popover_popdown (GTK_POPOVER (keeper->last_opened));
  return TRUE;
}

static void
on_closed (Keeper *keeper)
{
  keeper->n_open--;
  queue_return (keeper);
}

/* After a click in a submenu, GTK 4.8 believes that the menu still holds the focus. It then opens
 * without taking it, and the arrow keys go to the window behind. */
static void
on_shown (GtkWidget *menu)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (menu));

  if (focus != NULL && gtk_widget_is_ancestor (focus, menu))
    return;
  for (GtkWidget *holder = menu, *next = NULL; holder != NULL; holder = next) {
    next = gtk_widget_get_focus_child (holder);
    gtk_widget_set_focus_child (holder, NULL);
  }
  gtk_widget_child_focus (menu, GTK_DIR_TAB_FORWARD);
}

static void
keeper_free (gpointer data)
{
  Keeper *keeper = data;

  g_clear_handle_id (&keeper->idle_source, g_source_remove);
  if (keeper->clicked_hook != 0)
    g_signal_remove_emission_hook (keeper->clicked_signal, keeper->clicked_hook);
  g_weak_ref_clear (&keeper->previous_focus);
  g_free (keeper);
}

void
wpl_menu_bar_mend (GtkWidget *bar, GtkWindow *window)
{
  Keeper *keeper = g_new0 (Keeper, 1);
  GType item_type = g_type_from_name ("GtkModelButton");

  keeper->bar = bar;
  keeper->clicked_signal = item_type != 0 ? g_signal_lookup ("clicked", item_type) : 0;
  if (keeper->clicked_signal != 0)
    keeper->clicked_hook =
        g_signal_add_emission_hook (keeper->clicked_signal, 0, on_item_clicked, keeper, NULL);
  g_object_set_data_full (G_OBJECT (bar), "focus-keeper", keeper, keeper_free);
  g_signal_connect_object (window, "notify::focus-widget", G_CALLBACK (on_focus_changed), bar,
                           G_CONNECT_SWAPPED);
  for (GtkWidget *item = gtk_widget_get_first_child (bar); item != NULL;
       item = gtk_widget_get_next_sibling (item)) {
    GtkWidget *menu = gtk_widget_get_last_child (item);

    g_signal_connect_after (menu, "show", G_CALLBACK (on_shown), NULL);
    g_signal_connect_swapped (menu, "map", G_CALLBACK (on_opened), keeper);
    g_signal_connect_swapped (menu, "unmap", G_CALLBACK (on_closed), keeper);
  }
}
