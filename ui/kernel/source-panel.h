/* A kernel's source beside its SASS. Choosing a line on one side marks it on the other, and a line
 * below says why warps waited there.
 *
 * Signal: source-located (const char *path), when the user has found a file that the trace lacks.
 */
#pragma once

#include <gtk/gtk.h>

#include "analysis/kernel/profile.h"

#define WPL_TYPE_SOURCE_PANEL (wpl_source_panel_get_type ())
G_DECLARE_FINAL_TYPE (WplSourcePanel, wpl_source_panel, WPL, SOURCE_PANEL, GtkBox)

WplSourcePanel *wpl_source_panel_new (void);

/* Takes a reference. The profile has code. It opens on the hottest line. */
void wpl_source_panel_set_profile (WplSourcePanel *self, WplKernelProfile *profile);

/* The spot is one of the profile's. */
void wpl_source_panel_show_spot (WplSourcePanel *self, const WplCodeSpot *spot);
