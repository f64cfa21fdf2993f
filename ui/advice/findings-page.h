/* What to change first: a ranked list, beside the chosen entry's evidence, fix and estimate. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

GtkWidget *wpl_findings_page_new (WplDocument *document);
