/* The pages below the timeline. A page does its work only while it is on screen. */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

/* Adds the titled pages "findings", "time", "kernels", "copies", "api", "ranges", "events" and
 * "problems". The title of the last one carries the number of problems. */
void wpl_panels_add_pages (GtkStack *stack, WplDocument *document);
