#include "ui/sidebar.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "base/units.h"
#include "session/shell.h"
#include "ui/dialogs.h"

/* What a row stands for. Rows are rebuilt on every change, so state is kept in these terms. */
typedef struct {
  WplSession *session;
  guint run_number; /* 0 for the session */
  char *path;       /* of a run's trace */
} Item;

struct _WplSidebar {
  GtkBox parent_instance;

  GtkStack *stack;
  GtkListBox *list;
  GMenuModel *session_menu;

  WplLibrary *library;
  WplRecording *recording;
  GHashTable *expanded; /* of WplSession */
  WplSession *selected_session;
  guint selected_run;
  char *open_path;
  GtkPopover *popover;
  guint rebuild_source;
};

G_DEFINE_FINAL_TYPE (WplSidebar, wpl_sidebar, GTK_TYPE_BOX)

static guint picked_signal;

static void
item_free (gpointer data)
{
  Item *item = data;

  g_object_unref (item->session);
  g_free (item->path);
  g_free (item);
}

static Item *
get_item (GtkListBoxRow *row)
{
  return row != NULL ? g_object_get_data (G_OBJECT (row), "item") : NULL;
}

static gboolean
is_in_progress (WplSidebar *self, WplSession *session, guint run_number)
{
  return self->recording != NULL && wpl_recording_get_session (self->recording) == session &&
         wpl_recording_get_number (self->recording) == run_number;
}

static void
append_comparisons (WplSidebar *self, GMenu *menu, const Item *item)
{
  g_autoptr (GMenuItem) since = g_menu_item_new (_ ("Compare the _Open Run with This"), NULL);
  const WplSessionRun *previous = NULL;

  for (guint i = 0; i < wpl_session_get_n_runs (item->session); i++)
    if (wpl_session_get_run (item->session, i)->number < item->run_number)
      previous = wpl_session_get_run (item->session, i);
  if (previous != NULL) {
    g_autofree char *label = g_strdup_printf (_ ("_Compare with Run %u"), previous->number);
    g_autoptr (GMenuItem) step = g_menu_item_new (label, NULL);

    g_menu_item_set_action_and_target (step, "win.compare-paths", "(^ay^ay)", previous->trace_path,
                                       item->path);
    g_menu_append_item (menu, step);
  }
  g_menu_item_set_action_and_target (since, "win.compare-with", "^ay", item->path);
  if (self->open_path != NULL && !g_str_equal (item->path, self->open_path))
    g_menu_append_item (menu, since);
}

static GMenuModel *
new_run_menu (WplSidebar *self, const Item *item)
{
  GMenu *menu = g_menu_new ();
  g_autoptr (GMenuItem) trash = g_menu_item_new (_ ("Move to _Trash"), NULL);

  if (is_in_progress (self, item->session, item->run_number)) {
    g_menu_append (menu, _ ("_Stop"), "win.stop");
  } else {
    g_menu_item_set_action_and_target (trash, "win.trash-run", "^ay", item->path);
    g_menu_append (menu, _ ("_Record Again"), "win.record");
    append_comparisons (self, menu, item);
    g_menu_append_item (menu, trash);
  }
  return G_MENU_MODEL (menu);
}

static void
show_menu (WplSidebar *self, GtkListBoxRow *row)
{
  Item *item = get_item (row);
  g_autoptr (GMenuModel) menu =
      item->run_number > 0 ? new_run_menu (self, item) : g_object_ref (self->session_menu);
  graphene_rect_t bounds;

  gtk_list_box_select_row (self->list, row);
  gtk_widget_grab_focus (GTK_WIDGET (row));
  if (!gtk_widget_compute_bounds (GTK_WIDGET (row), GTK_WIDGET (self), &bounds))
    return;
  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (self->popover), menu);
  gtk_popover_set_pointing_to (self->popover,
                               &(GdkRectangle){(int) bounds.origin.x, (int) bounds.origin.y,
                                               (int) bounds.size.width, (int) bounds.size.height});
  gtk_popover_popup (self->popover);
}

static void
on_menu_clicked (WplSidebar *self, GtkWidget *button)
{
  show_menu (self, GTK_LIST_BOX_ROW (gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW)));
}

static void
on_secondary_click (WplSidebar *self, int n_presses, double x, double y)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_y (self->list, (int) y);

  if (row != NULL)
    show_menu (self, row);
}

static GtkWidget *
new_label (const char *text, const char *css_class)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                       PANGO_ELLIPSIZE_END, "css-classes", (const char *[]){css_class, NULL}, NULL);
}

/* Returns the row's box, which holds the name so far. */
static GtkBox *
add_row (WplSidebar *self, WplSession *session, const WplSessionRun *run, const char *name,
         const char *tooltip)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *label = new_label (name, run != NULL ? NULL : "heading");
  GtkWidget *row =
      g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text", tooltip, NULL);
  Item *item = g_new (Item, 1);

  *item = (Item){g_object_ref (session), run != NULL ? run->number : 0,
                 run != NULL ? g_strdup (run->trace_path) : NULL};
  g_object_set_data_full (G_OBJECT (row), "item", item, item_free);
  gtk_widget_add_css_class (row, run != NULL ? "run" : "session");
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, tooltip, -1);
  gtk_widget_set_hexpand (label, TRUE);
  gtk_box_append (GTK_BOX (box), label);
  gtk_list_box_append (self->list, row);
  return GTK_BOX (box);
}

static char *
describe_run (const WplSessionRun *run)
{
  g_autoptr (GDateTime) start = g_date_time_new_from_unix_local (run->started_s);
  g_autofree char *date = start != NULL ? g_date_time_format (start, "%c") : g_strdup ("");
  g_autofree char *duration = wpl_format_duration (run->duration_ns);

  if (run->duration_ns < 0)
    return g_steal_pointer (&date);
  if (run->exit_status > 0)
    return g_strdup_printf (_ ("%s\nExited with status %d after %s"), date, run->exit_status,
                            duration);
  return g_strdup_printf (_ ("%s\nRan for %s"), date, duration);
}

static void
add_run (WplSidebar *self, WplSession *session, const WplSessionRun *run)
{
  g_autofree char *name = g_strdup_printf (_ ("Run %u"), run->number);
  g_autofree char *tooltip = describe_run (run);
  g_autofree char *moment = wpl_format_moment (run->started_s);
  GtkBox *box = add_row (self, session, run, name, tooltip);
  gboolean in_progress = is_in_progress (self, session, run->number);

  if (in_progress || run->exit_status > 0) {
    GtkWidget *icon = gtk_image_new_from_icon_name (in_progress ? "media-record-symbolic"
                                                                : "dialog-warning-symbolic");
    gtk_widget_add_css_class (icon, in_progress ? "error" : "dim-label");
    wpl_widget_set_name_and_tooltip (icon, in_progress ? _ ("Recording") : tooltip);
    gtk_box_append (box, icon);
  }
  gtk_box_append (box, new_label (moment, "detail"));
}

static void
add_session (WplSidebar *self, WplSession *session)
{
  const WplSettings *settings = wpl_session_get_settings (session);
  g_autofree char *name = wpl_text_make_safe (wpl_session_get_name (session));
  g_autofree char *command = wpl_shell_join ((const char *const *) settings->command);
  g_autofree char *shortened = wpl_text_ellipsize (command, 300);
  g_autofree char *tooltip = g_strconcat (name, "\n", shortened, NULL);
  GtkBox *box = add_row (self, session, NULL, name, tooltip);
  gboolean is_expanded = g_hash_table_contains (self->expanded, session);
  guint n_runs = wpl_session_get_n_runs (session);
  GtkWidget *arrow =
      gtk_image_new_from_icon_name (is_expanded ? "pan-down-symbolic" : "pan-end-symbolic");
  GtkWidget *button = gtk_button_new_from_icon_name ("view-more-symbolic");

  gtk_widget_set_opacity (arrow, n_runs > 0 ? 1 : 0);
  gtk_box_prepend (box, arrow);
  gtk_accessible_update_state (GTK_ACCESSIBLE (gtk_widget_get_parent (GTK_WIDGET (box))),
                               GTK_ACCESSIBLE_STATE_EXPANDED, is_expanded, -1);

  gtk_widget_add_css_class (button, "flat");
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  wpl_widget_set_name_and_tooltip (button, _ ("Session Menu"));
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_menu_clicked), self);
  gtk_box_append (box, button);

  for (guint index = n_runs; is_expanded && index > 0; index--)
    add_run (self, session, wpl_session_get_run (session, index - 1));
}

static void
on_row_selected (WplSidebar *self, GtkListBoxRow *row)
{
  Item *item = get_item (row);

  if (item == NULL)
    return;
  g_set_object (&self->selected_session, item->session);
  self->selected_run = item->run_number;
  g_signal_emit (self, picked_signal, 0, item->session);
}

/* The selected run's row, or else its session's. */
static GtkListBoxRow *
find_selected_row (WplSidebar *self)
{
  GtkListBoxRow *row = NULL, *found = NULL;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->list, i)) != NULL; i++) {
    Item *item = get_item (row);
    if (item->session == self->selected_session &&
        (item->run_number == 0 || item->run_number == self->selected_run))
      found = row;
  }
  return found;
}

static gboolean
rebuild (gpointer data)
{
  WplSidebar *self = data;
  GPtrArray *sessions = wpl_library_get_sessions (self->library);
  gboolean had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self->list)) != NULL;

  self->rebuild_source = 0;
  g_signal_handlers_block_by_func (self->list, on_row_selected, self);
  wpl_list_box_clear (self->list);
  for (guint i = 0; i < sessions->len; i++)
    add_session (self, sessions->pdata[i]);

  GtkListBoxRow *selected = find_selected_row (self);
  gtk_list_box_select_row (self->list, selected);
  if (had_focus && selected != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (selected));
  g_signal_handlers_unblock_by_func (self->list, on_row_selected, self);

  gboolean is_empty = sessions->len == 0 && wpl_library_is_loaded (self->library);
  gtk_stack_set_visible_child_name (self->stack, is_empty ? "empty" : "list");
  return G_SOURCE_REMOVE;
}

/* Later, since a change often starts in a handler of one of the rows. */
static void
queue_rebuild (WplSidebar *self)
{
  if (self->rebuild_source == 0)
    self->rebuild_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, rebuild, self, NULL);
}

static void
set_expanded (WplSidebar *self, WplSession *session, gboolean expanded)
{
  if (expanded)
    g_hash_table_add (self->expanded, g_object_ref (session));
  else
    g_hash_table_remove (self->expanded, session);
  queue_rebuild (self);
}

static void
on_row_activated (WplSidebar *self, GtkListBoxRow *row)
{
  Item *item = get_item (row);

  if (item->run_number > 0)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.open-path", "^ay", item->path);
  else
    set_expanded (self, item->session, !g_hash_table_contains (self->expanded, item->session));
}

static gboolean
on_key_pressed (WplSidebar *self, guint key, guint code, GdkModifierType modifiers)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->list);
  GtkWidget *widget = GTK_WIDGET (self);
  Item *item = get_item (row);

  if (item == NULL)
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (modifiers & GDK_SHIFT_MASK)))
    show_menu (self, row);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    set_expanded (self, item->session, key == GDK_KEY_Right);
  else if (key == GDK_KEY_F2)
    gtk_widget_activate_action (widget, "win.rename-session", NULL);
  else if (key == GDK_KEY_Delete && item->run_number == 0)
    gtk_widget_activate_action (widget, "win.trash-session", NULL);
  else if (key == GDK_KEY_Delete && !is_in_progress (self, item->session, item->run_number))
    gtk_widget_activate_action (widget, "win.trash-run", "^ay", item->path);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

void
wpl_sidebar_select (WplSidebar *self, WplSession *session, guint run_number)
{
  g_set_object (&self->selected_session, session);
  self->selected_run = run_number;
  if (session != NULL && run_number > 0)
    set_expanded (self, session, TRUE);
  queue_rebuild (self);
}

void
wpl_sidebar_set_open_path (WplSidebar *self, const char *path)
{
  g_free (self->open_path);
  self->open_path = g_strdup (path);
}

void
wpl_sidebar_set_recording (WplSidebar *self, WplRecording *recording)
{
  g_set_object (&self->recording, recording);
  queue_rebuild (self);
}

static void
on_library_changed (WplSidebar *self, WplLibrary *library)
{
  GPtrArray *sessions = wpl_library_get_sessions (library);

  /* The last used session starts open. */
  if (sessions->len > 0 && gtk_list_box_get_row_at_index (self->list, 0) == NULL)
    set_expanded (self, sessions->pdata[0], TRUE);
  queue_rebuild (self);
}

WplSidebar *
wpl_sidebar_new (WplLibrary *library)
{
  WplSidebar *self = g_object_new (WPL_TYPE_SIDEBAR, NULL);

  self->library = g_object_ref (library);
  g_signal_connect_object (library, "changed", G_CALLBACK (on_library_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

static void
wpl_sidebar_dispose (GObject *object)
{
  WplSidebar *self = WPL_SIDEBAR (object);

  g_clear_handle_id (&self->rebuild_source, g_source_remove);
  g_clear_object (&self->library);
  g_clear_object (&self->recording);
  g_clear_object (&self->selected_session);
  g_clear_pointer (&self->open_path, g_free);
  g_clear_pointer (&self->expanded, g_hash_table_unref);
  G_OBJECT_CLASS (wpl_sidebar_parent_class)->dispose (object);
}

static void
wpl_sidebar_class_init (WplSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = wpl_sidebar_dispose;
  picked_signal = g_signal_new ("picked", WPL_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, WPL_TYPE_SESSION);

  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/sidebar.ui");
  gtk_widget_class_bind_template_child (widget_class, WplSidebar, stack);
  gtk_widget_class_bind_template_child (widget_class, WplSidebar, list);
  gtk_widget_class_bind_template_child (widget_class, WplSidebar, popover);
  gtk_widget_class_bind_template_child (widget_class, WplSidebar, session_menu);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_secondary_click);
  gtk_widget_class_bind_template_callback (widget_class, on_key_pressed);
}

static void
wpl_sidebar_init (WplSidebar *self)
{
  self->expanded = g_hash_table_new_full (NULL, NULL, g_object_unref, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
}
