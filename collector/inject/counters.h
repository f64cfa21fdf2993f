/* Counters for each launch, by CUPTI's range profiler. It saves the GPU's memory, and runs the
 * kernel once for each pass that the counters need. */
#pragma once

#include "collector/inject/launches.h"

/* NULL, after telling the collector, in a build with the headers of CUDA 12.4 or 12.5. */
const WplMeter *wpl_counters_get_meter (void);
