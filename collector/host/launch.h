/* Starts the program in two steps. It is forked first, while the collector is still exactly as its
 * caller made it, so the program inherits that caller's descriptors, signal dispositions and mask.
 * The child then waits: its pid can name the trace, and the trace exists before it runs.
 *
 * A program that is attached runs already, and waits at the gate too. That stays open, and becomes
 * readable when the program ends.
 */
#pragma once

#include <sys/types.h>

#include "session/settings.h"

typedef struct {
  pid_t pid;
  int gate_fd;
} WplLaunch;

/* With a `terminal_fd` other than -1, the program gets that as its standard streams, and a process
 * group of its own. Call it before any thread starts. */
gboolean wpl_launch_prepare (WplLaunch *launch, const WplSettings *settings, int terminal_fd,
                             GError **error);

/* Lets the child execute the program. Returns 0, or the WPL_EXIT_* that goes with the error. */
int wpl_launch_release (WplLaunch *launch, const WplSettings *settings, char **envp,
                        GError **error);

/* Ends a child that was never released, and reaps it. */
void wpl_launch_cancel (WplLaunch *launch);
