/* warpline-gui: its command line, keys and application-wide actions. Each start is a process of its
 * own, since a recorded program must inherit the environment of the terminal that it came from.
 *
 * Read-only property: "running-jobs", the queries that are still on worker threads.
 */
#pragma once

#include <adwaita.h>

#define WPL_TYPE_APPLICATION (wpl_application_get_type ())
G_DECLARE_FINAL_TYPE (WplApplication, wpl_application, WPL, APPLICATION, AdwApplication)

/* Run it with g_application_run(). */
WplApplication *wpl_application_new (void);
