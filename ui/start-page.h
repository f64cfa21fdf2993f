/* What the window shows while no trace is open: ways to begin, recent traces, and whether this
 * machine can record.
 */
#pragma once

#include <adwaita.h>

#include "ui/library.h"
#include "ui/preferences.h"

#define WPL_TYPE_START_PAGE (wpl_start_page_get_type ())
G_DECLARE_FINAL_TYPE (WplStartPage, wpl_start_page, WPL, START_PAGE, AdwBin)

GtkWidget *wpl_start_page_new (WplLibrary *library, WplPreferences *preferences);
