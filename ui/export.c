#include "ui/export.h"

#include <glib/gi18n.h>

#include "import/import.h"
#include "ui/dialogs.h"
#include "ui/job.h"

#define PROGRESS_STEPS 1000
#define PROGRESS_INTERVAL_MS 100

typedef struct {
  WplTrace *trace;
  WplExportOptions options;
  char *source;
  char *path;
  int steps_done; /* atomic */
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

  wpl_trace_unref (request->trace);
  g_free (request->source);
  g_free (request->path);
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
write_file (WplTrace *trace, gpointer input, GCancellable *cancellable)
{
  Request *request = input;
  g_autofree char *title = g_filename_display_basename (request->source);
  /* The chooser has asked before overwriting. */
  gboolean is_source = request->source != NULL && wpl_import_reads (request->source, request->path);
  g_autoptr (WplOutputFile) output =
      wpl_output_file_new (request->path, is_source ? request->path : NULL, TRUE, &request->error);

  request->options.title = title;
  request->options.progress = note_progress;
  request->options.progress_data = request;
  request->options.cancellable = cancellable;
  if (output != NULL)
    wpl_export (trace, output, &request->options, &request->error);
  return NULL;
}

static void
on_written (gpointer owner, WplTrace *trace, gpointer input, gpointer unused)
{
  Progress *progress = owner;
  Request *request = input;
  GtkWidget *parent = GTK_WIDGET (gtk_window_get_transient_for (progress->dialog));
  g_autofree char *name = g_filename_display_basename (request->path);
  g_autofree char *message = g_strdup_printf (_ ("Exported to %s"), name);

  gtk_window_destroy (progress->dialog);
  if (request->error != NULL)
    wpl_dialog_show_error (parent, _ ("Could Not Export"), request->error->message);
  else
    gtk_widget_activate_action (parent, "win.show-message", "s", message);
}

static gboolean
show_progress (gpointer data)
{
  Progress *progress = data;

  gtk_progress_bar_set_fraction (
      progress->bar, (double) g_atomic_int_get (&progress->request->steps_done) / PROGRESS_STEPS);
  return G_SOURCE_CONTINUE;
}

static void
end_progress (Progress *progress)
{
  wpl_job_cancel (&progress->job);
  g_source_remove (progress->progress_source);
  g_free (progress);
}

static void
on_chosen (gpointer parent, const char *path)
{
  static const WplJobType type = {write_file, on_written, request_free};
  Request *request = g_object_steal_data (parent, "export");
  Progress *progress = g_new0 (Progress, 1);
  GtkWidget *dialog = GTK_WIDGET (wpl_dialog_new (parent, _ ("Exporting…"), NULL));

  request->path = g_strdup (path);
  progress->request = request;
  progress->dialog = GTK_WINDOW (dialog);
  progress->bar = GTK_PROGRESS_BAR (gtk_progress_bar_new ());
  progress->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, progress);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), GTK_WIDGET (progress->bar));
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Cancel"));
  g_signal_connect_swapped (dialog, "unrealize", G_CALLBACK (end_progress), progress);
  gtk_window_present (progress->dialog);
  wpl_job_run (&progress->job, &type, progress, request->trace, request);
}

void
wpl_export_ask (GtkWidget *parent, WplDocument *document, const char *source,
                WplExportFormat format)
{
  g_autofree char *stem = g_filename_display_basename (source);
  Request *request = g_new0 (Request, 1);

  if (strrchr (stem, '.') != NULL)
    *strrchr (stem, '.') = '\0';
  request->trace = wpl_trace_ref (wpl_document_get_trace (document));
  request->options.format = format;
  request->options.filter = wpl_document_get_scope (document);
  request->source = g_strdup (source);
  g_object_set_data_full (G_OBJECT (parent), "export", request, request_free);

  g_autofree char *name = g_strconcat (stem, wpl_export_format_get_suffix (format), NULL);
  GtkFileChooser *chooser = wpl_chooser_new (
      parent,
      wpl_document_get_range (document, NULL, NULL) ? _ ("Export the Selected Time Range")
                                                    : _ ("Export the Whole Trace"),
      GTK_FILE_CHOOSER_ACTION_SAVE, _ ("_Export"), on_chosen);
  gtk_file_chooser_set_current_name (chooser, name);
  wpl_chooser_show (chooser, NULL);
}
