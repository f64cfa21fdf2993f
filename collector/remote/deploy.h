/* Gets a collector that runs onto the far end of a link: the one copied earlier, or a new copy, or
 * else a Warpline of the same version that is installed there.
 */
#pragma once

#include "link.h"

/* The one folder to use on the host, in place of the usual two. */
#define WPL_ENV_REMOTE_DIR "WARPLINE_REMOTE_DIR"

/* Returns the collector's path there. `folders` gets those that Warpline may keep files in there,
 * best first; they need not exist. */
char *wpl_deploy (WplLink *link, GStrv *folders, GError **error);
