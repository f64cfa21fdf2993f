/* Where the time of the run or the selected range went: by cause, along the critical path, and step
 * by step.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

GtkWidget *wpl_time_page_new (WplDocument *document);
