/* The inspector's foot, while a kernel, copy, memset or call is selected: the time that it and its
 * like have on the critical path, and a slider that predicts the run if they took another time.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

GtkWidget *wpl_whatif_view_new (WplDocument *document);
