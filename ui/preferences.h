/* What the window remembers, in $XDG_CONFIG_HOME/warpline/window.ini. A key file needs no installed
 * schema, so the program starts from any folder.
 *
 * Each key is a property: "window-width", "window-height", "maximized", "sidebar-width",
 * "inspector-width", "panel-height", "show-sidebar", "show-inspector", "show-panel", "style"
 * ("system", "light" or "dark") and "recent" (URIs, the latest first).
 */
#pragma once

#include <gio/gio.h>

#define WPL_TYPE_PREFERENCES (wpl_preferences_get_type ())
G_DECLARE_FINAL_TYPE (WplPreferences, wpl_preferences, WPL, PREFERENCES, GObject)

/* Cannot fail: a bad file gives the defaults, is set aside, and is explained in `problem`. */
WplPreferences *wpl_preferences_load (char **problem);

/* Atomic. Changes are also saved by themselves, shortly after they are made. */
void wpl_preferences_save (WplPreferences *self);

/* Absolute paths, the latest first. */
GStrv wpl_preferences_dup_recent (WplPreferences *self);
void wpl_preferences_add_recent (WplPreferences *self, const char *path);
void wpl_preferences_remove_recent (WplPreferences *self, const char *path);
