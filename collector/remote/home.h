/* Places on the host, as the agent sees them. */
#pragma once

#include "session/settings.h"

/* Makes "~/" in the program, the working directory and CUPTI's path mean the home folder here. So
 * does `near_home` at the start of any word, if there is no such folder here: it is what a shell at
 * the other end made of a "~". Returns whether that happened. */
gboolean wpl_home_translate (WplSettings *settings, const char *near_home);

/* Sets the output to a new name, in the first of `folders` that has room. */
gboolean wpl_home_choose_output (WplSettings *settings, char **folders, GError **error);

/* Whether that chose the path. */
gboolean wpl_home_is_own_trace (const char *path, char **folders);
