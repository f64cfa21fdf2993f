/* Lays cards out in as many columns as fit, each card below the shortest. A card with the style
 * class "wide" takes two columns.
 */
#pragma once

#include <gtk/gtk.h>

#define WPL_TYPE_CARD_GRID (wpl_card_grid_get_type ())
G_DECLARE_FINAL_TYPE (WplCardGrid, wpl_card_grid, WPL, CARD_GRID, GtkWidget)

void wpl_card_grid_append (WplCardGrid *self, GtkWidget *card);
void wpl_card_grid_clear (WplCardGrid *self);
