/* Asks where to save, then writes rows as CSV on a worker thread, a batch at a time. The file
 * appears whole or not at all, and a toast says how it went.
 */
#pragma once

#include <gtk/gtk.h>

#include "base/table.h"
#include "ui/document.h"

typedef struct {
  const char *name; /* ends the suggested file name */
  guint n_rows;
  /* Runs on the worker, and returns a table of `count` rows from `first` on. */
  WplTable *(*dup_batch) (gpointer data, guint first, guint count);
  gpointer data;
  GDestroyNotify free_data;
} WplCsvRows;

/* Takes `rows->data`. */
void wpl_csv_export (GtkWidget *parent, WplDocument *document, const WplCsvRows *rows);
