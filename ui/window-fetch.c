#include <glib/gi18n.h>

#include "session/shell.h"
#include "ui/dialogs.h"
#include "ui/window-private.h"

/* A tab that opened an ended trace no longer looks for more. */
static void
on_started (WplWindow *self)
{
  const char *path = wpl_run_get_trace_path (self->fetch);

  wpl_window_close_tab (self, wpl_window_open_trace (self, path));
  wpl_window_open_trace (self, path);
}

static void
on_finished (WplWindow *self)
{
  g_autoptr (WplRun) fetch = g_steal_pointer (&self->fetch);
  const GError *error = wpl_run_get_error (fetch);

  wpl_window_update_run_actions (self);
  if (error == NULL)
    wpl_window_show_message (self, _ ("The trace is whole"));
  else if (!self->fetch_was_stopped)
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Fetch the Rest"), error->message);
}

static void
start (WplWindow *self, const char *response, GObject *dialog)
{
  g_autoptr (GError) error = NULL;

  self->fetch_was_stopped = FALSE;
  self->fetch = wpl_run_fetch (g_object_get_data (dialog, "path"), NULL, NULL, FALSE,
                               WPL_RUN_CONSOLE, &error);
  if (self->fetch == NULL) {
    wpl_dialog_show_error (GTK_WIDGET (self), _ ("Could Not Fetch the Rest"), error->message);
    return;
  }
  g_object_connect (self->fetch, "swapped-object-signal::started", on_started, self,
                    "swapped-object-signal::notice", wpl_window_show_message, self,
                    "swapped-object-signal::finished", on_finished, self, NULL);
  wpl_window_update_run_actions (self);
}

/* The trace may be anybody's, so the user sees where it leads. */
void
wpl_window_fetch (WplWindow *self)
{
  g_autofree char *host = wpl_shell_show (wpl_tab_get_host_with_more (self->tab));
  g_autofree char *heading = g_strdup_printf (_ ("Connect to %s?"), host);
  AdwMessageDialog *dialog = wpl_dialog_ask (GTK_WIDGET (self), heading,
                                             _ ("The rest of this run is there. If the program is "
                                                "still running, the timeline follows it."),
                                             _ ("_Fetch"), ADW_RESPONSE_SUGGESTED);

  g_object_set_data_full (G_OBJECT (dialog), "path", g_strdup (wpl_tab_get_path (self->tab)),
                          g_free);
  g_signal_connect_object (dialog, "response::accept", G_CALLBACK (start), self, G_CONNECT_SWAPPED);
}

void
wpl_window_stop_fetching (WplWindow *self)
{
  self->fetch_was_stopped = TRUE;
  wpl_run_stop (self->fetch);
}
