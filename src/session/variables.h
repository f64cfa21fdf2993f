/* The variables that a front end may set for the injected library. */
#pragma once

#define WPL_ENV_SERIAL_KERNELS "WARPLINE_SERIAL_KERNELS"     /* 1: one kernel at a time */
#define WPL_ENV_LAUNCH_LATENCY "WARPLINE_LAUNCH_LATENCY"     /* 1: time queueing and submission */
#define WPL_ENV_DEVICE_BUFFER_MB "WARPLINE_DEVICE_BUFFER_MB" /* of each of CUPTI's */

/* `warpline env` sets these two, for a program that no collector started: see
 * collector/inject/summon.h. */
#define WPL_ENV_PROGRAM "WARPLINE_PROGRAM"
#define WPL_ENV_LISTENER "WARPLINE_LISTENER"
