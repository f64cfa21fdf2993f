#include <glib/gi18n.h>

#include "base/text.h"
#include "ui/dialogs.h"
#include "ui/example.h"
#include "ui/export.h"
#include "ui/window-private.h"

#define MAX_MENU_LABEL_WIDTH 60

WplTab *
wpl_window_open_trace (WplWindow *self, const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  WplTab *tab = NULL;

  for (int i = 0; (tab = wpl_window_get_nth_tab (self, i)) != NULL; i++)
    if (g_strcmp0 (wpl_tab_get_path (tab), absolute) == 0)
      break;
  if (tab != NULL && !wpl_tab_has_failed (tab)) {
    adw_tab_view_set_selected_page (self->tabs,
                                    adw_tab_view_get_page (self->tabs, GTK_WIDGET (tab)));
    return tab;
  }

  /* The file may have been repaired since. */
  if (tab != NULL)
    wpl_window_close_tab (self, tab);
  tab = wpl_tab_new (self->library, self->preferences);
  wpl_tab_open (tab, absolute);
  wpl_window_add_tab (self, tab);
  return tab;
}

static void
open_session (WplWindow *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplSession) opened = wpl_session_open (path, &error);

  if (opened == NULL) {
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Open the Session"), error->message);
    return;
  }

  WplSession *session = wpl_library_add (self->library, opened);
  guint n_runs = wpl_session_get_n_runs (session);

  g_object_set (self->preferences, "show-sidebar", TRUE, NULL);
  if (n_runs > 0)
    wpl_window_open_trace (self, wpl_session_get_run (session, n_runs - 1)->trace_path);
  else
    wpl_window_select_session (self, session, 0);
}

void
wpl_window_open (WplWindow *self, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *inside = g_build_filename (path, WPL_SESSION_FILE_NAME, NULL);

  if (g_str_equal (name, WPL_SESSION_FILE_NAME) || g_file_test (inside, G_FILE_TEST_EXISTS))
    open_session (self, path);
  else
    wpl_window_open_trace (self, path);
}

static void
add_filter (GtkFileChooser *chooser, const char *name, const char *const *patterns)
{
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, name);
  for (; *patterns != NULL; patterns++)
    gtk_file_filter_add_pattern (filter, *patterns);
  gtk_file_chooser_add_filter (chooser, filter);
}

static void
choose_files (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;
  const char *current = self->tab != NULL ? wpl_tab_get_path (self->tab) : NULL;
  g_autofree char *folder = current != NULL ? g_path_get_dirname (current) : NULL;
  GtkFileChooser *chooser =
      wpl_chooser_new (GTK_WIDGET (self), _ ("Open a Trace"), GTK_FILE_CHOOSER_ACTION_OPEN,
                       _ ("_Open"), (WplChosenFunc) wpl_window_open);

  /* All files come first, since a trace is known by its content and may have any name. */
  add_filter (chooser, _ ("All Files"), (const char *[]){"*", NULL});
  add_filter (chooser, _ ("Traces and Sessions"),
              (const char *[]){"*.warp", "*.nvvp", "*.nvprof", "*.prof", "*.sqlite", "*.db",
                               "*.nsys-rep", "*.json", "*.gz", "*.zst", WPL_SESSION_FILE_NAME,
                               NULL});
  wpl_chooser_allow_several (chooser, (WplAllChosenFunc) wpl_window_open_several);
  wpl_chooser_show (chooser, folder);
}

static void
choose_folder (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  wpl_chooser_show (wpl_chooser_new (self, _ ("Open a Folder of Ranks"),
                                     GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _ ("_Open"),
                                     (WplChosenFunc) wpl_window_open),
                    NULL);
}

static void
open_path (GSimpleAction *action, GVariant *path, gpointer self)
{
  /* Opening rebuilds the menu or the list that holds the parameter. */
  g_autofree char *copy = g_variant_dup_bytestring (path, NULL);

  wpl_window_open (self, copy);
}

static void
open_example (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = wpl_example_find_recording (&error);

  if (path != NULL)
    wpl_window_open_trace (self, path);
  else
    wpl_dialog_show_error (self, _ ("Could Not Open the Example"), error->message);
}

static void
export_trace (GSimpleAction *action, GVariant *id, gpointer data)
{
  WplWindow *self = data;
  WplExportFormat format = WPL_EXPORT_PERFETTO;

  if (wpl_export_format_parse (g_variant_get_string (id, NULL), &format, NULL))
    wpl_export_ask (GTK_WIDGET (self->tab), wpl_tab_get_document (self->tab),
                    wpl_tab_get_path (self->tab), format);
}

static void
clear_recent (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;

  g_object_set (self->preferences, "recent", NULL, NULL);
}

static void
update_recent_menu (WplWindow *self)
{
  g_auto (GStrv) paths = wpl_preferences_dup_recent (self->preferences);
  g_autoptr (GMenu) files = g_menu_new ();
  g_autoptr (GMenu) clearing = g_menu_new ();

  for (char **path = paths; *path != NULL; path++) {
    g_autofree char *title = wpl_library_dup_title (self->library, *path);
    g_autofree char *shortened = wpl_text_ellipsize (title, MAX_MENU_LABEL_WIDTH);
    g_autoptr (GString) label = g_string_new (shortened);

    g_string_replace (label, "_", "__", 0);
    g_autoptr (GMenuItem) item = g_menu_item_new (label->str, NULL);
    g_menu_item_set_action_and_target_value (item, "win.open-path",
                                             g_variant_new_bytestring (*path));
    g_menu_append_item (files, item);
  }
  g_menu_append (clearing, _ ("_Clear the List"), "win.clear-recent");
  g_menu_remove_all (self->recent_menu);
  g_menu_append_section (self->recent_menu, NULL, G_MENU_MODEL (files));
  g_menu_append_section (self->recent_menu, NULL, G_MENU_MODEL (clearing));
  wpl_window_enable_action (self, "clear-recent", paths[0] != NULL);
}

static gboolean
on_drop (WplWindow *self, const GValue *value)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (GSList *link = g_value_get_boxed (value); link != NULL; link = link->next) {
    if (g_file_peek_path (link->data) != NULL)
      g_ptr_array_add (paths, g_file_get_path (link->data));
    else
      wpl_window_show_message (self, _ ("Only files on this machine can be opened"));
  }
  if (paths->len > 0)
    wpl_window_open_several (self, (const char *const *) paths->pdata);
  return TRUE;
}

void
wpl_window_init_files (WplWindow *self)
{
  static const GActionEntry actions[] = {
      {"open", choose_files},         {"open-folder", choose_folder},
      {"open-path", open_path, "ay"}, {"open-example", open_example},
      {"clear-recent", clear_recent}, {"export", export_trace, "s"},
  };
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->toasts), GTK_EVENT_CONTROLLER (drop));

  g_signal_connect_object (self->preferences, "notify::recent", G_CALLBACK (update_recent_menu),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->library, "changed", G_CALLBACK (update_recent_menu), self);
  update_recent_menu (self);
}
