#include "ui/panels/csv-export.h"

#include <glib/gi18n.h>

#include "base/output-file.h"
#include "base/text.h"
#include "base/units.h"
#include "ui/dialogs.h"

#define PENDING_KEY "wpl-csv-export"
#define BATCH_ROWS 8192
#define ANNOUNCE_ABOVE_ROWS 200000

typedef struct {
  WplCsvRows rows;
  WplDocument *document;
  char *path;
  char *trace_path;
} Export;

static void
export_free (Export *export)
{
  export->rows.free_data (export->rows.data);
  g_object_unref (export->document);
  g_free (export->path);
  g_free (export->trace_path);
  g_free (export);
}

static gboolean
write_rows (const WplCsvRows *rows, WplOutputFile *file, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint first = 0; first < rows->n_rows; first += BATCH_ROWS) {
    g_autoptr (WplTable) batch =
        rows->dup_batch (rows->data, first, MIN (BATCH_ROWS, rows->n_rows - first));
    size_t skipped;

    wpl_table_append_csv (g_string_truncate (text, 0), batch);
    skipped = first == 0 ? 0 : strcspn (text->str, "\n") + 1;
    if (!wpl_output_file_write (file, text->str + skipped, text->len - skipped, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_file (const Export *export, GError **error)
{
  g_autoptr (WplOutputFile) file =
      wpl_output_file_new (export->path, export->trace_path, TRUE, error);

  return file != NULL && write_rows (&export->rows, file, error) &&
         wpl_output_file_commit (file, error);
}

static void
work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;

  if (write_file (data, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_written (GObject *source, GAsyncResult *result, gpointer data)
{
  Export *export = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *base = g_path_get_basename (export->path);
  g_autofree char *name = wpl_text_from_path (base);
  g_autofree char *count = wpl_format_count (export->rows.n_rows);
  g_autofree char *message =
      g_task_propagate_boolean (G_TASK (result), &error)
          ? g_strdup_printf (ngettext ("Exported %s row to “%s”", "Exported %s rows to “%s”",
                                       export->rows.n_rows),
                             count, name)
          : g_strdup (error->message);

  wpl_document_show_message (export->document, message);
  export_free (export);
  g_application_release (g_application_get_default ());
}

static void
on_chosen (gpointer parent, const char *path)
{
  Export *export = g_object_steal_data (parent, PENDING_KEY);
  g_autoptr (GTask) task = NULL;

  export->path = g_strdup (path);
  export->trace_path = g_strdup (wpl_trace_get_path (wpl_document_get_trace (export->document)));
  if (export->rows.n_rows > ANNOUNCE_ABOVE_ROWS)
    wpl_document_show_message (export->document, _ ("Exporting…"));
  /* Closing the last window must not leave half a file. */
  g_application_hold (g_application_get_default ());
  task = g_task_new (NULL, NULL, on_written, export);
  g_task_set_task_data (task, export, NULL);
  g_task_run_in_thread (task, work);
}

void
wpl_csv_export (GtkWidget *parent, WplDocument *document, const WplCsvRows *rows)
{
  Export *export = g_new0 (Export, 1);
  const char *title = wpl_document_get_title (document);
  int stem = (int) (strlen (title) - (g_str_has_suffix (title, ".warp") ? strlen (".warp") : 0));
  g_autofree char *name = g_strdup_printf ("%.*s-%s.csv", stem, title, rows->name);
  GtkFileChooser *chooser = wpl_chooser_new (
      parent, _ ("Export as CSV"), GTK_FILE_CHOOSER_ACTION_SAVE, _ ("_Export"), on_chosen);

  export->rows = *rows;
  export->document = g_object_ref (document);
  g_object_set_data_full (G_OBJECT (parent), PENDING_KEY, export, (GDestroyNotify) export_free);
  gtk_file_chooser_set_current_name (chooser, g_strdelimit (name, "/", '-'));
  wpl_chooser_show (chooser, NULL);
}
