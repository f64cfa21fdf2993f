/* File → Export: asks where, then writes on a worker thread, with progress and a way to cancel. */
#pragma once

#include <gtk/gtk.h>

#include "export/export.h"
#include "ui/document.h"

/* Exports the selected time range, if there is one. It never overwrites `source`, the file that the
 * document came from. */
void wpl_export_ask (GtkWidget *parent, WplDocument *document, const char *source,
                     WplExportFormat format);
