#include "ui/panels/csv-export.h"

#include <glib/gi18n.h>

#include "base/output-file.h"
#include "base/text.h"
#include "base/units.h"
#include "ui/dialogs.h"
#include "ui/export-job.h"

#define PENDING_KEY "wpl-csv-export"
#define BATCH_ROWS 8192

static void
rows_free (gpointer data)
{
  WplCsvRows *rows = data;

  rows->free_data (rows->data);
  g_free (rows);
}

static gboolean
write_batch (const WplCsvRows *rows, guint first, WplOutputFile *file, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (WplTable) batch =
      rows->dup_batch (rows->data, first, MIN (BATCH_ROWS, rows->n_rows - first));

  wpl_table_append_csv (text, batch);

  size_t skipped = first == 0 ? 0 : strcspn (text->str, "\n") + 1;
  return wpl_output_file_write (file, text->str + skipped, text->len - skipped, error);
}

static char *
write_file (gpointer data, const char *path, WplOutputFile *file, WplProgressFunc progress,
            gpointer progress_data, GCancellable *cancellable, GError **error)
{
  const WplCsvRows *rows = data;
  guint n_rows = rows->n_rows;

  for (guint first = 0; first < n_rows; first += BATCH_ROWS) {
    progress ((double) first / n_rows, progress_data);
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !write_batch (rows, first, file, error))
      return NULL;
  }
  if (!wpl_output_file_commit (file, error))
    return NULL;

  g_autofree char *base = g_path_get_basename (path);
  g_autofree char *name = wpl_text_from_path (base);
  g_autofree char *count = wpl_format_count (n_rows);
  return g_strdup_printf (ngettext ("Exported %s row to “%s”", "Exported %s rows to “%s”", n_rows),
                          count, name);
}

static void
on_chosen (gpointer parent, const char *path)
{
  wpl_export_job_run (parent, path, write_file, g_object_steal_data (parent, PENDING_KEY),
                      rows_free);
}

void
wpl_csv_export (GtkWidget *parent, WplDocument *document, const WplCsvRows *rows)
{
  const char *title = wpl_document_get_title (document);
  int stem = (int) (strlen (title) - (g_str_has_suffix (title, ".warp") ? strlen (".warp") : 0));
  g_autofree char *name = g_strdup_printf ("%.*s-%s.csv", stem, title, rows->name);
  GtkFileChooser *chooser = wpl_chooser_new (
      parent, _ ("Export as CSV"), GTK_FILE_CHOOSER_ACTION_SAVE, _ ("_Export"), on_chosen);

  g_object_set_data_full (G_OBJECT (parent), PENDING_KEY, g_memdup2 (rows, sizeof *rows),
                          rows_free);
  gtk_file_chooser_set_current_name (chooser, g_strdelimit (name, "/", '-'));
  wpl_chooser_show (chooser, NULL);
}
