/* Has warpline-collector look at the driver, as collector/host/probe.h describes. */
#pragma once

#include <gio/gio.h>

#include "session/settings.h"

/* Returns the facts that came before the child ended, crashed, timed out or was cancelled. It fails
 * only if the child cannot start. */
GKeyFile *wpl_probe_run (const WplSettings *settings, GCancellable *cancellable, GError **error);
