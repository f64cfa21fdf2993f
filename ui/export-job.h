/* Writes a file on a worker thread. If that takes more than a moment, a dialog shows the progress
 * and can cancel it.
 */
#pragma once

#include <gtk/gtk.h>

#include "store/writer.h"

/* Runs on the worker. Returns what to tell the user, or NULL with an error. */
typedef char *(*WplExportFunc) (gpointer data, WplProgressFunc progress, gpointer progress_data,
                                GCancellable *cancellable, GError **error);

/* Takes `data`, and frees it on the main thread. */
void wpl_export_job_run (GtkWidget *parent, WplExportFunc write, gpointer data,
                         GDestroyNotify free_data);
