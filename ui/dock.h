/* Holds a GtkPaned, and keeps its end child at the length in the property "size". GtkPaned counts
 * from the start, so its position cannot be remembered across windows of different sizes. A size of
 * 0 takes a share of the room. The pane must have resize-start-child off.
 */
#pragma once

#include <adwaita.h>

#define WPL_TYPE_DOCK (wpl_dock_get_type ())
G_DECLARE_FINAL_TYPE (WplDock, wpl_dock, WPL, DOCK, AdwBin)

/* For content that needs most of the room. Meanwhile, dragging leaves "size" as it is. */
void wpl_dock_set_large (WplDock *self, gboolean is_large);
