#include <glib/gi18n.h>

#include "base/text.h"
#include "ui/dialogs.h"
#include "ui/example.h"
#include "ui/machine.h"
#include "ui/window-private.h"

static gboolean
is_stopping (WplWindow *self)
{
  return self->recording != NULL && wpl_recording_get_state (self->recording) == WPL_RUN_STOPPING;
}

static gboolean
is_busy (WplWindow *self)
{
  return self->recording != NULL || self->fetch != NULL;
}

static void
update_buttons (WplWindow *self)
{
  g_autofree char *name =
      self->session != NULL ? wpl_text_make_safe (wpl_session_get_name (self->session)) : NULL;
  g_autofree char *tooltip = name != NULL ? g_strdup_printf (_ ("Record a new run of “%s”"), name)
                                          : g_strdup (_ ("Choose a program to record"));
  const char *stop_label = is_stopping (self) ? _ ("Force Stop") : _ ("Stop");

  gtk_widget_set_tooltip_text (self->record_button, tooltip);
  g_object_set (gtk_button_get_child (GTK_BUTTON (self->stop_button)), "label",
                is_busy (self) ? stop_label : "", NULL);
  wpl_widget_set_name_and_tooltip (self->stop_button, stop_label);
  if (is_busy (self))
    gtk_widget_add_css_class (self->stop_button, "destructive-action");
  else
    gtk_widget_remove_css_class (self->stop_button, "destructive-action");
}

void
wpl_window_update_run_actions (WplWindow *self)
{
  gboolean has_session = self->session != NULL;
  gboolean is_running =
      self->recording != NULL && wpl_recording_get_session (self->recording) == self->session;

  wpl_window_enable_action (self, "record", !is_busy (self));
  wpl_window_enable_action (self, "run-example", !is_busy (self));
  wpl_window_enable_action (self, "stop", is_busy (self));
  wpl_window_enable_action (self, "fetch",
                            !is_busy (self) && self->tab != NULL &&
                                wpl_tab_get_host_with_more (self->tab) != NULL);
  wpl_window_enable_action (self, "edit-session", has_session);
  wpl_window_enable_action (self, "rename-session", has_session);
  wpl_window_enable_action (self, "duplicate-session", has_session);
  wpl_window_enable_action (self, "trash-session", has_session && !is_running);
  update_buttons (self);
}

static void
on_recording_changed (WplWindow *self, WplRecording *recording)
{
  if (wpl_recording_get_state (recording) == WPL_RUN_FINISHED) {
    g_clear_object (&self->recording);
    wpl_sidebar_set_recording (self->sidebar, NULL);
    if (self->closes_with_run) {
      gtk_window_destroy (GTK_WINDOW (self));
      return;
    }
    if (self->closing_page != NULL)
      adw_tab_view_close_page (self->tabs, g_steal_pointer (&self->closing_page));
  }
  wpl_window_update_run_actions (self);
}

void
wpl_window_record_session (WplWindow *self, WplSession *session)
{
  g_autoptr (GError) error = NULL;
  WplTab *previous = self->tab;
  guint number = 0;

  if (is_busy (self)) {
    wpl_window_show_message (self, _ ("Stop the current recording first"));
    return;
  }
  self->recording = wpl_recording_start (session, &error);
  if (self->recording == NULL) {
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Record"), error->message);
    return;
  }

  WplTab *tab = wpl_tab_new (self->library, self->preferences);
  wpl_tab_follow_recording (tab, self->recording);
  g_signal_connect_object (self->recording, "changed", G_CALLBACK (on_recording_changed), self,
                           G_CONNECT_SWAPPED);
  wpl_sidebar_set_recording (self->sidebar, self->recording);
  wpl_window_add_tab (self, tab);

  /* A new attempt takes the place of one that never started. */
  if (previous != NULL && wpl_tab_get_path (previous) == NULL &&
      wpl_tab_get_session (previous, &number) == session)
    wpl_window_close_tab (self, previous);
}

static WplSession *
find_session (WplWindow *self, const WplSettings *settings)
{
  GPtrArray *sessions = wpl_library_get_sessions (self->library);
  g_autofree char *wanted = wpl_settings_to_text (settings);

  for (guint i = 0; i < sessions->len; i++) {
    g_autofree char *text = wpl_settings_to_text (wpl_session_get_settings (sessions->pdata[i]));
    if (g_str_equal (text, wanted))
      return sessions->pdata[i];
  }
  return NULL;
}

static void
record_pending (WplWindow *self)
{
  if (self->pending == NULL || !wpl_library_is_loaded (self->library))
    return;

  g_autoptr (WplSettings) settings = g_steal_pointer (&self->pending);
  g_autoptr (GError) error = NULL;
  WplSession *known = find_session (self, settings);
  g_autoptr (WplSession) session =
      known != NULL ? g_object_ref (known) : wpl_session_create (NULL, NULL, settings, &error);

  if (session != NULL)
    wpl_window_record_session (self, wpl_window_add_session (self, session));
  else if (error != NULL)
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Record"), error->message);
}

void
wpl_window_record (WplWindow *self, const WplSettings *settings)
{
  g_clear_pointer (&self->pending, wpl_settings_free);
  self->pending = wpl_settings_copy (settings);

  /* As a session stores it, so that an equal one is found. */
  if (settings->host == NULL) {
    g_autofree char *directory = self->pending->directory;
    self->pending->directory = g_canonicalize_filename (directory != NULL ? directory : ".", NULL);
  }
  record_pending (self);
}

static void
on_examined_for_example (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplWindow *self = owner;
  g_autoptr (WplDiagnosis) diagnosis = result;
  g_autoptr (WplSettings) settings = wpl_example_new_settings ();
  g_autoptr (GError) error = NULL;

  if (diagnosis->can_record && settings != NULL) {
    wpl_window_record (self, settings);
    return;
  }

  g_autofree char *path = wpl_example_find_recording (&error);
  g_autofree char *text = g_strdup_printf (
      _ ("This is a recording of the example that was made on another machine. %s"),
      diagnosis->can_record ? _ ("The example program was not built here.") : diagnosis->verdict);
  if (path != NULL)
    wpl_tab_show_banner (wpl_window_open_trace (self, path), text, FALSE);
  else
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Open the Example"), error->message);
}

void
wpl_window_run_example (WplWindow *self)
{
  static const WplJobType type = WPL_MACHINE_JOB_TYPE (on_examined_for_example);

  wpl_job_run (&self->example_job, &type, self, NULL, NULL);
}

static void
run_example (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  wpl_window_run_example (self);
}

static void
record (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;

  if (self->session != NULL && !wpl_session_is_foreign (self->session))
    wpl_window_record_session (self, self->session);
  else
    wpl_window_ask_what_to_record (self);
}

static void
stop (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WplWindow *self = data;

  if (self->fetch != NULL)
    wpl_window_stop_fetching (self);
  else
    wpl_recording_stop (self->recording);
}

static void
fetch (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  wpl_window_fetch (self);
}

static void
check_machine (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  wpl_machine_show (self);
}

/* Closing while recording */

void
wpl_window_stop_and_close (WplWindow *self)
{
  self->closes_with_run = TRUE;
  if (self->recording != NULL)
    wpl_recording_stop (self->recording);
  else
    gtk_window_destroy (GTK_WINDOW (self));
}

static AdwMessageDialog *
ask_to_stop (WplWindow *self)
{
  if (is_stopping (self))
    return wpl_dialog_ask (GTK_WIDGET (self), _ ("Force the Program to Stop?"),
                           _ ("It was asked to stop, but is still running. What has been recorded "
                              "so far is kept."),
                           _ ("_Force Stop"), ADW_RESPONSE_DESTRUCTIVE);
  return wpl_dialog_ask (GTK_WIDGET (self), _ ("Stop the Recording?"),
                         _ ("Closing stops the program. What has been recorded so far is kept in "
                            "the session."),
                         _ ("_Stop and Close"), ADW_RESPONSE_DESTRUCTIVE);
}

static gboolean
on_close_request (WplWindow *self)
{
  if (self->recording == NULL)
    return GDK_EVENT_PROPAGATE;
  g_signal_connect_object (ask_to_stop (self), "response::accept",
                           G_CALLBACK (wpl_window_stop_and_close), self, G_CONNECT_SWAPPED);
  return GDK_EVENT_STOP;
}

static void
stop_and_close_tab (WplTab *tab)
{
  WplWindow *self = WPL_WINDOW (gtk_widget_get_root (GTK_WIDGET (tab)));

  if (self->recording == NULL) {
    wpl_window_close_tab (self, tab);
  } else {
    self->closing_page = adw_tab_view_get_page (self->tabs, GTK_WIDGET (tab));
    wpl_recording_stop (self->recording);
  }
}

static gboolean
on_close_page (WplWindow *self, AdwTabPage *page)
{
  WplTab *tab = WPL_TAB (adw_tab_page_get_child (page));

  if (self->recording == NULL || wpl_tab_get_recording (tab) != self->recording)
    return GDK_EVENT_PROPAGATE;
  adw_tab_view_close_page_finish (self->tabs, page, FALSE);
  g_signal_connect_object (ask_to_stop (self), "response::accept", G_CALLBACK (stop_and_close_tab),
                           tab, G_CONNECT_SWAPPED);
  return GDK_EVENT_STOP;
}

void
wpl_window_init_recording (WplWindow *self)
{
  static const GActionEntry actions[] = {
      {"record", record},
      {"stop", stop},
      {"fetch", fetch},
      {"run-example", run_example},
      {"check-machine", check_machine},
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
  g_signal_connect_swapped (self->tabs, "close-page", G_CALLBACK (on_close_page), self);
  g_signal_connect_swapped (self->library, "changed", G_CALLBACK (record_pending), self);
}
