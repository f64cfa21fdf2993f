/* How the user's own ssh is called. */
#pragma once

#include <glib.h>

/* A command line that takes the place of "ssh". */
#define WPL_ENV_SSH "WARPLINE_SSH"

/* Returns the words that run `command` on `host`. It fails for a name that ssh would take for an
 * option, or that a ProxyCommand's shell would act on. */
GStrv wpl_ssh_dup_argv (const char *host, const char *command, GError **error);

/* Adds the WplChecks that need no connection. */
void wpl_remote_check (const char *host, GPtrArray *checks);
