/* What the ways of measuring share: counters.c, instructions.c, pc-samples.c and pm-samples.c. */
#pragma once

#include <cupti_profiler_target.h>

#include "collector/inject/library.h"
#include "metrics/perfworks.h"

/* The range profiler and PM sampling came with 12.6. */
#if __has_include(<cupti_range_profiler.h>)
#define WPL_HAVE_COUNTERS 1
#endif

/* Calls cuptiNAME, which an older CUPTI may lack. Returns whether it succeeded; if not, it has told
 * the collector. WPL_PROFILER_TRY() is silent, and returns the CUptiResult. */
#define WPL_PROFILER_CALL(name, parameters) \
  wpl_profiler_check (WPL_PROFILER_TRY (name, parameters), "cupti" #name)
#define WPL_PROFILER_TRY(name, ...) \
  ((void) sizeof (cupti##name (__VA_ARGS__)), wpl_profiler_try ("cupti" #name, (__VA_ARGS__)))

/* The parameters of a call, with their size in place. */
#define WPL_PARAMETERS(name, ...) \
  ((CUpti_##name##_Params){CUpti_##name##_Params_STRUCT_SIZE, __VA_ARGS__})

CUptiResult wpl_profiler_try (const char *function, void *parameters);
bool wpl_profiler_check (CUptiResult result, const char *what);

/* A function of the CUDA driver, or NULL. Calls from inside a callback are not recorded. */
void *wpl_profiler_find_in_driver (const char *function);

/* Waits for all work of the current context. */
bool wpl_profiler_wait_for_gpu (void);

/* Starts the profiler, which must come before asking which counters are available. */
bool wpl_profiler_initialize (void);

/* Schedules the request's counters for a device, and tells the collector which those are. Takes
 * `availability`. Returns NULL if the device has none of them. */
WplCounterConfig *wpl_profiler_configure (uint32_t device, WplCounting counting,
                                          uint8_t *availability);

/* Sends the values of one launch or sample in a counter data image. */
bool wpl_profiler_send_values (const WplCounterConfig *config, const WplWireCounters *record,
                               const uint8_t *image, size_t image_size, size_t index);
