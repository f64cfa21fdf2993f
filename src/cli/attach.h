/* Recording a program that is already running and has asked for it: collector/inject/summon.h. */
#pragma once

#include "session/settings.h"

/* Where `nvprof --profile-all-processes` listens. */
char *wpl_attach_dup_listener_path (void);

/* The settings for the program at the other end of our standard input, or NULL if that is no socket
 * from a process of this user. `pid` is nullable. */
WplSettings *wpl_attach_new_settings (int *pid);
