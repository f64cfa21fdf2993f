/* The near end of a recording over ssh. To the front end it is a collector like any other; in truth
 * it connects, starts the agent, passes messages both ways, and writes the local copy of the trace.
 */
#pragma once

/* `askpass` (nullable) is where ssh's questions go. */
void wpl_relay_run (int control_fd, const char *askpass);
