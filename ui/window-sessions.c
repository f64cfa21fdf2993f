#include <glib/gi18n.h>

#include "ui/dialogs.h"
#include "ui/session-dialog.h"
#include "ui/window-private.h"

void
wpl_window_select_session (WplWindow *self, WplSession *session, guint run_number)
{
  g_set_object (&self->session, session);
  wpl_sidebar_select (self->sidebar, session, run_number);
  wpl_window_update_run_actions (self);
}

static void
on_session_picked (WplWindow *self, WplSession *session)
{
  g_set_object (&self->session, session);
  wpl_window_update_run_actions (self);
}

/* A file that was opened before the sessions were read may turn out to be a run. */
static void
on_library_changed (WplWindow *self)
{
  guint number = 0;

  if (self->session == NULL && self->tab != NULL) {
    WplSession *session = wpl_tab_get_session (self->tab, &number);
    wpl_window_select_session (self, session, number);
  }
  wpl_window_update_run_actions (self);
}

static void
on_library_problem (WplWindow *self, const char *text)
{
  wpl_dialog_show_error (GTK_WIDGET (self), _ ("Some Sessions Could Not Be Read"), text);
}

WplSession *
wpl_window_add_session (WplWindow *self, WplSession *session)
{
  if (wpl_library_get_sessions (self->library)->len == 0)
    g_object_set (self->preferences, "show-sidebar", TRUE, NULL);
  return wpl_library_add (self->library, session);
}

static void
on_session_saved (WplWindow *self, WplSession *saved, gboolean should_record)
{
  WplSession *session = wpl_window_add_session (self, saved);

  wpl_window_select_session (self, session, 0);
  if (should_record)
    wpl_window_record_session (self, session);
  else
    g_object_set (self->preferences, "show-sidebar", TRUE, NULL);
}

static WplSessionDialog *
show_dialog (WplWindow *self, WplSession *session)
{
  WplSessionDialog *dialog =
      wpl_session_dialog_new (GTK_WINDOW (self), session, self->recording == NULL);

  g_signal_connect_object (dialog, "saved", G_CALLBACK (on_session_saved), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return dialog;
}

/* NULL if the trace does not say how it was made. */
static WplSettings *
read_settings (WplTrace *trace)
{
  const char *text = wpl_trace_get_meta (trace, WPL_META_SETTINGS);
  const char *command = wpl_trace_get_meta (trace, WPL_META_COMMAND);
  g_autoptr (WplSettings) settings = text != NULL ? wpl_settings_from_text (text, NULL) : NULL;

  if (settings != NULL || command == NULL)
    return g_steal_pointer (&settings);
  settings = wpl_settings_new ();
  return wpl_settings_set_command_line (settings, command, NULL) ? g_steal_pointer (&settings)
                                                                 : NULL;
}

void
wpl_window_ask_what_to_record (WplWindow *self)
{
  WplDocument *document = self->tab != NULL ? wpl_tab_get_document (self->tab) : NULL;
  g_autoptr (WplSettings) settings = self->session == NULL && document != NULL
                                         ? read_settings (wpl_document_get_trace (document))
                                         : NULL;
  WplSessionDialog *dialog = show_dialog (self, self->session);

  if (settings != NULL)
    wpl_session_dialog_propose (dialog, settings, wpl_document_get_title (document));
}

static void
new_session (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  show_dialog (self, NULL);
}

static void
edit_session (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;

  show_dialog (self, self->session);
}

static void
duplicate_session (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (WplSession) copy = wpl_session_duplicate (self->session, NULL, &error);

  if (copy != NULL)
    on_session_saved (self, copy, FALSE);
  else
    wpl_dialog_show_error (data, _ ("Could Not Duplicate the Session"), error->message);
}

/* A dialog keeps its session, since the window's may change while it is open. */
static void
await_answer (WplWindow *self, AdwMessageDialog *dialog, GCallback on_accepted)
{
  g_object_set_data_full (G_OBJECT (dialog), "session", g_object_ref (self->session),
                          g_object_unref);
  g_signal_connect_object (dialog, "response::accept", on_accepted, self, G_CONNECT_SWAPPED);
}

static void
on_rename_accepted (WplWindow *self, const char *response, AdwMessageDialog *dialog)
{
  GtkEditable *entry = GTK_EDITABLE (adw_message_dialog_get_extra_child (dialog));
  g_autoptr (GError) error = NULL;

  if (!wpl_session_rename (g_object_get_data (G_OBJECT (dialog), "session"),
                           gtk_editable_get_text (entry), &error))
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Rename the Session"), error->message);
}

static void
on_name_changed (GtkEditable *entry, AdwMessageDialog *dialog)
{
  g_autofree char *name = g_strstrip (g_strdup (gtk_editable_get_text (entry)));

  adw_message_dialog_set_response_enabled (dialog, "accept", *name != '\0');
}

static void
rename_session (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;
  AdwMessageDialog *dialog =
      wpl_dialog_ask (data, _ ("Rename Session"), NULL, _ ("_Rename"), ADW_RESPONSE_SUGGESTED);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", wpl_session_get_name (self->session),
                                   "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Name"),
                                  -1);
  adw_message_dialog_set_extra_child (dialog, entry);
  gtk_widget_grab_focus (entry);
  g_signal_connect (entry, "changed", G_CALLBACK (on_name_changed), dialog);
  await_answer (self, dialog, G_CALLBACK (on_rename_accepted));
}

/* Closes the tabs of a run that is gone, or with number 0 those of the whole session. */
static void
forget_runs (WplWindow *self, WplSession *session, const char *folder_or_file, guint number)
{
  g_auto (GStrv) recent = wpl_preferences_dup_recent (self->preferences);
  g_autofree char *prefix = g_strconcat (folder_or_file, number == 0 ? "/" : "", NULL);

  for (int i = adw_tab_view_get_n_pages (self->tabs) - 1; i >= 0; i--) {
    WplTab *tab = wpl_window_get_nth_tab (self, i);
    const char *path = wpl_tab_get_path (tab);
    guint unused = 0;

    if (path != NULL ? g_str_has_prefix (path, prefix)
                     : number == 0 && wpl_tab_get_session (tab, &unused) == session)
      wpl_window_close_tab (self, tab);
  }
  for (char **path = recent; *path != NULL; path++)
    if (g_str_has_prefix (*path, prefix))
      wpl_preferences_remove_recent (self->preferences, *path);
}

static void
on_trash_accepted (WplWindow *self, const char *response, AdwMessageDialog *dialog)
{
  WplSession *session = g_object_get_data (G_OBJECT (dialog), "session");
  g_autoptr (GError) error = NULL;

  if (!wpl_session_trash (session, &error)) {
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Move the Session to the Trash"),
                           error->message);
    return;
  }
  forget_runs (self, session, wpl_session_get_folder (session), 0);
  if (self->session == session)
    wpl_window_select_session (self, NULL, 0);
  wpl_library_remove (self->library, session);
}

static void
trash_session (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;
  guint n_runs = wpl_session_get_n_runs (self->session);
  g_autofree char *heading =
      g_strdup_printf (_ ("Move “%s” to the Trash?"), wpl_session_get_name (self->session));
  g_autofree char *folder = wpl_format_path (wpl_session_get_folder (self->session));
  g_autofree char *body =
      n_runs == 0
          ? g_strdup_printf (_ ("The folder %s can be restored from the trash."), folder)
          : g_strdup_printf (
                ngettext ("The folder %s, with %u run, can be restored from the trash.",
                          "The folder %s, with %u runs, can be restored from the trash.", n_runs),
                folder, n_runs);

  await_answer (
      self, wpl_dialog_ask (data, heading, body, _ ("Move to _Trash"), ADW_RESPONSE_DESTRUCTIVE),
      G_CALLBACK (on_trash_accepted));
}

static void
trash_run (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;
  g_autofree char *path = g_variant_dup_bytestring (parameter, NULL);
  g_autofree char *title = wpl_library_dup_title (self->library, path);
  g_autofree char *message = g_strdup_printf (_ ("“%s” was moved to the trash"), title);
  g_autoptr (GError) error = NULL;
  guint number = 0;
  WplSession *session = wpl_library_find_run (self->library, path, &number);

  if (session == NULL)
    return;
  if (!wpl_session_trash_run (session, number, &error)) {
    wpl_dialog_show_error (data, _ ("Could Not Move the Run to the Trash"), error->message);
    return;
  }
  forget_runs (self, session, path, number);
  wpl_window_show_message (self, message);
}

void
wpl_window_init_sessions (WplWindow *self)
{
  static const GActionEntry actions[] = {
      {"new-session", new_session},       {"edit-session", edit_session},
      {"rename-session", rename_session}, {"duplicate-session", duplicate_session},
      {"trash-session", trash_session},   {"trash-run", trash_run, "ay"},
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (self->sidebar, "picked", G_CALLBACK (on_session_picked), self);
  g_signal_connect_swapped (self->library, "changed", G_CALLBACK (on_library_changed), self);
  g_signal_connect_swapped (self->library, "problem", G_CALLBACK (on_library_problem), self);
}
