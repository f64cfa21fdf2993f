/* Counts for each instruction, by CUPTI's SASS metrics. CUPTI patches the kernel so that it counts
 * for itself. It runs once, alone, and many times slower. */
#pragma once

#include "collector/inject/launches.h"

const WplMeter *wpl_instructions_get_meter (void);
