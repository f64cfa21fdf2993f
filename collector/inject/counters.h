/* Counters for each launch, by CUPTI's range profiler. It saves the GPU's memory, and runs the
 * kernel once for each pass that the counters need. With WPL_FEATURE_NO_REPLAY the kernel runs just
 * once: for the request's pass, or else for the counters that fit into one. */
#pragma once

#include "collector/inject/launches.h"

/* NULL, after telling the collector, in a build with the headers of CUDA 12.4 or 12.5. */
const WplMeter *wpl_counters_get_meter (void);
