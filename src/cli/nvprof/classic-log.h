/* The log that the driver wrote until CUDA 7.5 when CUDA_PROFILE or COMPUTE_PROFILE was 1. */
#pragma once

#include "session/settings.h"

/* Records the attached program `pid` as our variables ask, and writes a log for each of its
 * contexts. Returns an exit status. */
int wpl_classic_log_record (WplSettings *settings, int pid);
