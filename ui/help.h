/* The manual, read from the installed docs folder, so that it needs no network or help viewer. */
#pragma once

#include <gtk/gtk.h>

/* Raises the help window if it is open already. */
void wpl_help_show (GtkWindow *parent);
