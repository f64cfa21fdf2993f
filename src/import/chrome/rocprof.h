/* AMD's rocprof 1. A process's name tells what its events are, and their arguments have the exact
 * times, which "ts" and "dur" cut to microseconds. */
#pragma once

#include "import/chrome/context.h"

void wpl_rocprof_assign_role (WplChromeProcess *process, const WplJsonValue *name);

/* Returns FALSE if the current event, which is on `thread`, is not of this dialect. */
gboolean wpl_rocprof_read_interval (WplChrome *chrome, WplChromeThread *thread);
