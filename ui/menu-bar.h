/* GTK's menu bar takes the keyboard focus when the pointer crosses it, and keeps it after a menu
 * has closed, so that the timeline's keys would stop working. This gives the focus back, and
 * closes the menus that GTK opens by mistake after a click in a submenu.
 */
#pragma once

#include <gtk/gtk.h>

/* The bar must have its menus, and be in a header bar. */
void wpl_menu_bar_mend (GtkWidget *bar, GtkWindow *window);
