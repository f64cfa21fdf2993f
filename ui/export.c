#include "ui/export.h"

#include <glib/gi18n.h>

#include "ui/dialogs.h"
#include "ui/export-job.h"

typedef struct {
  WplTrace *trace;
  WplExportOptions options;
  char *source;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  wpl_trace_unref (request->trace);
  g_free (request->source);
  g_free (request);
}

static char *
write_file (gpointer data, const char *path, WplOutputFile *file, WplProgressFunc progress,
            gpointer progress_data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  g_autofree char *title = g_filename_display_basename (request->source);
  g_autofree char *name = g_filename_display_basename (path);
  WplExportOptions options = request->options;

  options.title = title;
  options.progress = progress;
  options.progress_data = progress_data;
  options.cancellable = cancellable;
  if (!wpl_export (request->trace, file, &options, error))
    return NULL;
  return g_strdup_printf (_ ("Exported to %s"), name);
}

static void
on_chosen (gpointer parent, const char *path)
{
  wpl_export_job_run (parent, path, write_file, g_object_steal_data (parent, "export"),
                      request_free);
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
