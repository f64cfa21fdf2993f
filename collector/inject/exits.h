/* Flushes before the process ends, in every way that leaves a chance: exit, _exit, exec, a signal
 * that it sends itself, and a crash, SIGINT, SIGTERM or SIGHUP where the program has no handler.
 * The process still ends as it would have. */
#pragma once

void wpl_exits_watch (void);
