/* Where a recording's trace goes. */
#pragma once

#include "session/settings.h"

/* The trace's absolute path for the program `pid`. Without an output in the settings it is the
 * first free name of NAME.warp, NAME-2.warp and so on, in the current directory, or in the user's
 * data folder if that is read-only. */
char *wpl_output_choose (const WplSettings *settings, int pid, GError **error);

/* Fills in %p, %h, %q{NAME} and %%, and also %i unless `id` is -1. */
char *wpl_output_expand (const char *pattern, char **envp, int pid, int64_t id, GError **error);

/* The pattern that stands for exactly this path. */
char *wpl_output_escape (const char *path);

/* Adds the WplChecks about the output. */
void wpl_output_check (const WplSettings *settings, GPtrArray *checks);
