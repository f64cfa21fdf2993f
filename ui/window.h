/* The main window: menu bar, sessions sidebar and tabs. Its parts reach it through "win." actions.
 *
 * Read-only property: "document", of the current tab.
 */
#pragma once

#include <adwaita.h>

#include "session/settings.h"
#include "ui/preferences.h"

#define WPL_TYPE_WINDOW (wpl_window_get_type ())
G_DECLARE_FINAL_TYPE (WplWindow, wpl_window, WPL, WINDOW, AdwApplicationWindow)

WplWindow *wpl_window_new (GtkApplication *application, WplPreferences *preferences);

/* A trace in any format, a folder of them, or a session's folder or file. */
void wpl_window_open (WplWindow *self, const char *path);

/* The NULL-terminated `paths` open as one trace if they are ranks of one job. */
void wpl_window_open_several (WplWindow *self, const char *const *paths);

/* Records at once, in the session that has these settings, or else in a new one. */
void wpl_window_record (WplWindow *self, const WplSettings *settings);

/* Records the bundled example. Where that cannot work, it opens the example's recording. */
void wpl_window_run_example (WplWindow *self);

/* Closes without asking. A recording is stopped first, and killed by a second call. */
void wpl_window_stop_and_close (WplWindow *self);
