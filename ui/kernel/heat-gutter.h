/* Beside each line of code: its share of the samples, and a bar that is split by stall reason. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "analysis/kernel/code.h"

#define WPL_TYPE_HEAT_GUTTER (wpl_heat_gutter_get_type ())
G_DECLARE_FINAL_TYPE (WplHeatGutter, wpl_heat_gutter, WPL, HEAT_GUTTER, GtkSourceGutterRenderer)

/* Borrows `spots`, which has a WplCodeSpot or NULL for each line. A bar of `most` heat is full. */
void wpl_heat_gutter_set_spots (WplHeatGutter *self, const GPtrArray *spots, double most);
