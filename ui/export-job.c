#include "ui/export-job.h"

#include <glib/gi18n.h>

#include "import/import.h"
#include "ui/dialogs.h"
#include "ui/job.h"
#include "ui/tab.h"

#define PROGRESS_STEPS 1000
#define PROGRESS_INTERVAL_MS 200

typedef struct {
  WplExportFunc write;
  gpointer data;
  GDestroyNotify free_data;
  char *path;
  char *source;
  int steps_done; /* atomic */
  char *message;
  GError *error;
} Request;

/* Belongs to the progress dialog, so closing that cancels the job. */
typedef struct {
  GtkWindow *dialog;
  GtkProgressBar *bar;
  WplJob job;
  Request *request; /* the job's */
  guint progress_source;
} Progress;

static void
request_free (gpointer data)
{
  Request *request = data;

  request->free_data (request->data);
  g_free (request->path);
  g_free (request->source);
  g_free (request->message);
  g_clear_error (&request->error);
  g_free (request);
}

static void
note_progress (double fraction, gpointer data)
{
  Request *request = data;

  g_atomic_int_set (&request->steps_done, (int) (fraction * PROGRESS_STEPS));
}

static gpointer
work (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Request *request = input;
  gboolean is_source = wpl_import_reads (request->source, request->path);
  /* The chooser has asked before overwriting. */
  g_autoptr (WplOutputFile) file =
      wpl_output_file_new (request->path, is_source ? request->path : NULL, TRUE, &request->error);

  if (file != NULL)
    request->message = request->write (request->data, request->path, file, note_progress, request,
                                       cancellable, &request->error);
  return NULL;
}

static void
on_written (gpointer owner, WplTrace *trace, gpointer input, gpointer unused)
{
  Progress *progress = owner;
  Request *request = input;
  GtkWidget *parent = GTK_WIDGET (gtk_window_get_transient_for (progress->dialog));

  gtk_window_destroy (progress->dialog);
  if (request->error != NULL)
    wpl_dialog_show_error (parent, _ ("Could Not Export"), request->error->message);
  else
    gtk_widget_activate_action (parent, "win.show-message", "s", request->message);
}

static gboolean
show_progress (gpointer data)
{
  Progress *progress = data;

  gtk_progress_bar_set_fraction (
      progress->bar, (double) g_atomic_int_get (&progress->request->steps_done) / PROGRESS_STEPS);
  if (!gtk_widget_get_visible (GTK_WIDGET (progress->dialog)))
    gtk_window_present (progress->dialog);
  return G_SOURCE_CONTINUE;
}

static void
end_progress (Progress *progress)
{
  wpl_job_cancel (&progress->job);
  g_source_remove (progress->progress_source);
  g_free (progress);
}

void
wpl_export_job_run (GtkWidget *parent, const char *path, WplExportFunc write, gpointer data,
                    GDestroyNotify free_data)
{
  static const WplJobType type = {work, on_written, request_free};
  Progress *progress = g_new0 (Progress, 1);
  WplTab *tab = WPL_TAB (gtk_widget_get_ancestor (parent, WPL_TYPE_TAB));
  GtkWidget *dialog = GTK_WIDGET (wpl_dialog_new (parent, _ ("Exporting…"), NULL));

  progress->request = g_memdup2 (&(Request){write, data, free_data}, sizeof (Request));
  progress->request->path = g_strdup (path);
  progress->request->source = g_strdup (wpl_tab_get_path (tab));
  progress->dialog = GTK_WINDOW (dialog);
  progress->bar = GTK_PROGRESS_BAR (gtk_progress_bar_new ());
  progress->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, progress);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), GTK_WIDGET (progress->bar));
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Cancel"));
  g_signal_connect_swapped (dialog, "unrealize", G_CALLBACK (end_progress), progress);
  /* So that it is unrealised even if it is never shown. */
  gtk_widget_realize (dialog);
  wpl_job_run (&progress->job, &type, progress, NULL, progress->request);
}
