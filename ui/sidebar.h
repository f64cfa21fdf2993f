/* The sessions and their runs. Its menus use the window's actions, which act on the picked session.
 *
 * Signal: "picked" (WplSession *), when the user selects a session or one of its runs.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/library.h"
#include "ui/recording.h"

#define WPL_TYPE_SIDEBAR (wpl_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (WplSidebar, wpl_sidebar, WPL, SIDEBAR, GtkBox)

WplSidebar *wpl_sidebar_new (WplLibrary *library);

/* Run 0 is the session itself, and a NULL session selects nothing. */
void wpl_sidebar_select (WplSidebar *self, WplSession *session, guint run_number);

/* The trace that runs may be compared with, or NULL. */
void wpl_sidebar_set_open_path (WplSidebar *self, const char *path);

/* Marks the run that is in progress, or with NULL none. */
void wpl_sidebar_set_recording (WplSidebar *self, WplRecording *recording);
