#include <glib/gi18n.h>

#include "base/text.h"
#include "base/units.h"
#include "ui/dialogs.h"
#include "ui/menu-bar.h"
#include "ui/start-page.h"
#include "ui/window-private.h"

G_DEFINE_FINAL_TYPE (WplWindow, wpl_window, ADW_TYPE_APPLICATION_WINDOW)

static GParamSpec *document_prop;

static WplDocument *
get_document (WplWindow *self)
{
  return self->tab != NULL ? wpl_tab_get_document (self->tab) : NULL;
}

void
wpl_window_enable_action (WplWindow *self, const char *name, gboolean enabled)
{
  GAction *action = g_action_map_lookup_action (G_ACTION_MAP (self), name);

  g_simple_action_set_enabled (G_SIMPLE_ACTION (action), enabled);
}

void
wpl_window_show_message (WplWindow *self, const char *text)
{
  g_autofree char *safe = wpl_text_make_safe (text);
  g_autofree char *markup = g_markup_escape_text (safe, -1);
  AdwToast *toast = adw_toast_new (markup);

  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

static void
focus_timeline (WplWindow *self)
{
  if (get_document (self) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (wpl_tab_get_timeline (self->tab)));
}

/* Search */

static void
update_search (WplWindow *self)
{
  WplDocument *document = get_document (self);
  gboolean is_searching = document != NULL && *wpl_document_get_search (document) != '\0';
  int64_t matches = is_searching ? wpl_document_get_search_matches (document) : -1;
  g_autofree char *count = wpl_format_count (matches);
  g_autofree char *text = g_strdup_printf (ngettext ("%s match", "%s matches", matches), count);

  gtk_label_set_text (self->search_count, matches > 0    ? text
                                          : matches == 0 ? _ ("No matches")
                                                         : "…");
  gtk_widget_set_visible (self->search_results, is_searching);
  wpl_window_enable_action (self, "find-next", is_searching && matches != 0);
  wpl_window_enable_action (self, "find-previous", is_searching && matches != 0);
}

static void
on_search_changed (WplWindow *self)
{
  if (get_document (self) != NULL)
    wpl_document_set_search (get_document (self),
                             gtk_editable_get_text (GTK_EDITABLE (self->search_entry)));
}

static void
on_search_stopped (WplWindow *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search_entry), "");
  focus_timeline (self);
}

static void
step_search (WplWindow *self, gboolean forward)
{
  /* The entry reports its text only after a pause in the typing. */
  on_search_changed (self);
  wpl_document_step_search (get_document (self), forward);
}

static void
on_search_activated (WplWindow *self)
{
  step_search (self, TRUE);
}

static void
find_next (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  step_search (self, TRUE);
}

static void
find_previous (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  step_search (self, FALSE);
}

static void
find (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;

  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
  gtk_editable_select_region (GTK_EDITABLE (self->search_entry), 0, -1);
}

/* Tabs */

static void
update_title (WplWindow *self)
{
  g_autofree char *title = NULL;
  g_autofree char *subtitle = NULL;

  if (self->tab != NULL)
    g_object_get (self->tab, "title", &title, "subtitle", &subtitle, NULL);
  gtk_window_set_title (GTK_WINDOW (self), title != NULL ? title : g_get_application_name ());
  adw_window_title_set_subtitle (self->title, subtitle != NULL ? subtitle : "");
}

static void
update_document (WplWindow *self)
{
  WplDocument *document = get_document (self);
  WplTimeline *timeline = document != NULL ? wpl_tab_get_timeline (self->tab) : NULL;

  g_signal_group_set_target (self->document_signals, document);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "timeline",
                                  timeline != NULL ? wpl_timeline_get_actions (timeline) : NULL);
  g_menu_remove_all (self->timeline_menu);
  if (timeline != NULL)
    g_menu_append_section (self->timeline_menu, NULL, wpl_timeline_get_menu (timeline));

  gtk_editable_set_text (GTK_EDITABLE (self->search_entry),
                         document != NULL ? wpl_document_get_search (document) : "");
  gtk_widget_set_visible (GTK_WIDGET (self->search_entry), document != NULL);
  wpl_window_enable_action (self, "find", document != NULL);
  wpl_window_enable_action (self, "export", document != NULL);
  wpl_sidebar_set_open_path (self->sidebar, document != NULL ? wpl_tab_get_path (self->tab) : NULL);
  update_search (self);
  wpl_window_update_run_actions (self);
  focus_timeline (self);
  g_object_notify_by_pspec (G_OBJECT (self), document_prop);
}

static void
on_tab_selected (WplWindow *self)
{
  AdwTabPage *page = adw_tab_view_get_selected_page (self->tabs);
  WplSession *session = NULL;
  guint run_number = 0;

  self->tab = page != NULL ? WPL_TAB (adw_tab_page_get_child (page)) : NULL;
  if (self->tab != NULL)
    session = wpl_tab_get_session (self->tab, &run_number);
  g_signal_group_set_target (self->tab_signals, self->tab);
  gtk_stack_set_visible_child_name (self->content, self->tab != NULL ? "tabs" : "start");
  wpl_window_enable_action (self, "close-tab", self->tab != NULL);
  wpl_window_select_session (self, session, run_number);
  update_title (self);
  update_document (self);
}

void
wpl_window_add_tab (WplWindow *self, WplTab *tab)
{
  AdwTabPage *page = adw_tab_view_append (self->tabs, GTK_WIDGET (tab));

  g_object_bind_property (tab, "title", page, "title", G_BINDING_SYNC_CREATE);
  g_object_bind_property (tab, "busy", page, "loading", G_BINDING_SYNC_CREATE);
  adw_tab_view_set_selected_page (self->tabs, page);
}

WplTab *
wpl_window_get_nth_tab (WplWindow *self, int position)
{
  if (position >= adw_tab_view_get_n_pages (self->tabs))
    return NULL;
  return WPL_TAB (adw_tab_page_get_child (adw_tab_view_get_nth_page (self->tabs, position)));
}

void
wpl_window_close_tab (WplWindow *self, WplTab *tab)
{
  adw_tab_view_close_page (self->tabs, adw_tab_view_get_page (self->tabs, GTK_WIDGET (tab)));
}

static void
close_tab (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;

  wpl_window_close_tab (self, self->tab);
}

static void
focus_page (GSimpleAction *action, GVariant *position, gpointer data)
{
  WplWindow *self = data;

  if (self->tab != NULL)
    wpl_tab_focus_page (self->tab, g_variant_get_int32 (position));
}

static void
activate_focus_timeline (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  focus_timeline (self);
}

static void
show_message (GSimpleAction *action, GVariant *text, gpointer self)
{
  wpl_window_show_message (self, g_variant_get_string (text, NULL));
}

/* Layout */

static void
restore_size (WplWindow *self)
{
  GListModel *monitors = gdk_display_get_monitors (gtk_widget_get_display (GTK_WIDGET (self)));
  g_autoptr (GdkMonitor) monitor = g_list_model_get_item (monitors, 0);
  GdkRectangle room = {.width = G_MAXINT, .height = G_MAXINT};
  int width = 0, height = 0;

  if (monitor != NULL)
    gdk_monitor_get_geometry (monitor, &room);
  g_object_get (self->preferences, "window-width", &width, "window-height", &height, NULL);
  gtk_window_set_default_size (GTK_WINDOW (self), MIN (width, room.width),
                               MIN (height, room.height));
  g_object_bind_property (self, "default-width", self->preferences, "window-width", 0);
  g_object_bind_property (self, "default-height", self->preferences, "window-height", 0);
}

static void
restore_layout (WplWindow *self)
{
  static const char *const toggles[] = {"show-sidebar", "show-inspector", "show-panel", "style"};
  const GBindingFlags both_ways = G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE;

  restore_size (self);
  g_object_bind_property (self->preferences, "maximized", self, "maximized", both_ways);
  g_object_bind_property (self->preferences, "sidebar-width", self->sidebar_paned, "position",
                          both_ways);
  g_object_bind_property (self->preferences, "show-sidebar", self->sidebar, "visible",
                          G_BINDING_SYNC_CREATE);
  for (size_t i = 0; i < G_N_ELEMENTS (toggles); i++) {
    g_autoptr (GPropertyAction) action =
        g_property_action_new (toggles[i], self->preferences, toggles[i]);
    g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
  }
}

WplWindow *
wpl_window_new (GtkApplication *application, WplPreferences *preferences)
{
  static const GActionEntry actions[] = {
      {"close-tab", close_tab},
      {"find", find},
      {"find-next", find_next},
      {"find-previous", find_previous},
      {"focus-page", focus_page, "i"},
      {"focus-timeline", activate_focus_timeline},
      {"show-message", show_message, "s"},
  };
  WplWindow *self = g_object_new (WPL_TYPE_WINDOW, "application", application, NULL);

  self->preferences = g_object_ref (preferences);
  self->library = wpl_library_new ();
  self->sidebar = wpl_sidebar_new (self->library);
  gtk_paned_set_start_child (self->sidebar_paned, GTK_WIDGET (self->sidebar));
  gtk_stack_add_named (self->content, wpl_start_page_new (self->library, preferences), "start");

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  wpl_window_init_files (self);
  wpl_window_init_comparing (self);
  wpl_window_init_sessions (self);
  wpl_window_init_recording (self);
  restore_layout (self);
  g_signal_connect_swapped (self->tabs, "notify::selected-page", G_CALLBACK (on_tab_selected),
                            self);
  on_tab_selected (self);
  return self;
}

static void
wpl_window_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, get_document (WPL_WINDOW (object)));
}

static void
wpl_window_dispose (GObject *object)
{
  WplWindow *self = WPL_WINDOW (object);

  if (self->library != NULL) {
    g_signal_handlers_disconnect_by_data (self->tabs, self);
    g_signal_handlers_disconnect_by_data (self->library, self);
  }
  self->tab = NULL;
  wpl_job_cancel (&self->example_job);
  wpl_job_cancel (&self->several_job);
  g_clear_handle_id (&self->several_timer, g_source_remove);
  g_clear_object (&self->tab_signals);
  g_clear_object (&self->document_signals);
  g_clear_object (&self->recording);
  g_clear_object (&self->fetch);
  g_clear_object (&self->session);
  g_clear_object (&self->library);
  g_clear_object (&self->preferences);
  g_clear_pointer (&self->pending, wpl_settings_free);
  G_OBJECT_CLASS (wpl_window_parent_class)->dispose (object);
}

static void
wpl_window_class_init (WplWindowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = wpl_window_get_property;
  object_class->dispose = wpl_window_dispose;
  document_prop = g_param_spec_object ("document", NULL, NULL, WPL_TYPE_DOCUMENT, G_PARAM_READABLE);
  g_object_class_install_property (object_class, 1, document_prop);

  gtk_widget_class_set_template_from_resource (widget_class, WPL_RESOURCES "/window.ui");
  gtk_widget_class_bind_template_child (widget_class, WplWindow, menu_bar);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, title);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, record_button);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, stop_button);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, search_entry);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, search_results);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, search_count);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, sidebar_paned);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, content);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, tabs);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, WplWindow, timeline_menu);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
}

static void
wpl_window_init (WplWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  wpl_menu_bar_mend (self->menu_bar, GTK_WINDOW (self));

  /* Tables and the console need these keys. */
  adw_tab_view_remove_shortcuts (self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME |
                                                 ADW_TAB_VIEW_SHORTCUT_CONTROL_END |
                                                 ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME |
                                                 ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);

  self->tab_signals = g_signal_group_new (WPL_TYPE_TAB);
  g_signal_group_connect_swapped (self->tab_signals, "notify::subtitle", G_CALLBACK (update_title),
                                  self);
  g_signal_group_connect_swapped (self->tab_signals, "notify::busy",
                                  G_CALLBACK (wpl_window_update_run_actions), self);
  g_signal_group_connect_swapped (self->tab_signals, "notify::document",
                                  G_CALLBACK (update_document), self);
  self->document_signals = g_signal_group_new (WPL_TYPE_DOCUMENT);
  g_signal_group_connect_swapped (self->document_signals, "notify::search-matches",
                                  G_CALLBACK (update_search), self);
}
