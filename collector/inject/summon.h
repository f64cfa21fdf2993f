/* How a program that no collector started asks for one. It connects to a listening
 * `nvprof --profile-all-processes`, or with CUDA_PROFILE=1 starts `warpline env --serve` on one end
 * of a socket. The answer is the WARPLINE_ variables that a collector would have set, each ending
 * in a zero byte, and then another. The program's own environment stays as it is.
 */
#pragma once

#include <stdbool.h>

/* Does nothing if nobody wants this process recorded. */
void wpl_summon_collector (void);
bool wpl_summon_was_answered (void);

/* getenv(), but the answer comes first. */
const char *wpl_summon_get_variable (const char *name);

/* Ends the recording, and waits until its result is written: a script may read that next. */
void wpl_summon_finish (void);

/* For a forked child. */
void wpl_summon_forget (void);
