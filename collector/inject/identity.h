/* Tells the collector who this process and its threads are. */
#pragma once

#include "collector/wire.h"

/* Sends the process's name, command line and rank. A later call brings them up to date. */
void wpl_identity_send (void);

/* -1 if the process has none. */
int32_t wpl_identity_get_rank (void);

/* The calling thread's system id. Its first call on a thread sends the thread's name. */
uint32_t wpl_identity_get_thread (void);
