/* PC sampling: at a fixed period, each SM notes where one of its warps stands, and why it waits.
 * The kernel runs once, alone. CUPTI cannot do this in a process that also collects counters. */
#pragma once

#include "collector/inject/launches.h"

const WplMeter *wpl_pc_samples_get_meter (void);
