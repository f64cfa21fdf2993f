/* Writes a file on a worker thread. If that takes more than a moment, a dialog shows the progress
 * and can cancel it.
 */
#pragma once

#include <gtk/gtk.h>

#include "base/output-file.h"
#include "store/writer.h"

/* Runs on the worker, and commits `file`, which the user chose as `path`. Returns what to tell the
 * user, or NULL with an error. */
typedef char *(*WplExportFunc) (gpointer data, const char *path, WplOutputFile *file,
                                WplProgressFunc progress, gpointer progress_data,
                                GCancellable *cancellable, GError **error);

/* Replaces any file at `path` but those that the tab of `parent` came from. Takes `data`, and frees
 * it on the main thread. */
void wpl_export_job_run (GtkWidget *parent, const char *path, WplExportFunc write, gpointer data,
                         GDestroyNotify free_data);
