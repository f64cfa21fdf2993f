#include "collector/inject/profiler.h"

#include <cupti_target.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/inject/channel.h"
#include "collector/inject/request.h"

CUptiResult
wpl_profiler_try (const char *function, void *parameters)
{
  CUptiResult (*call) (void *) = (CUptiResult (*) (void *)) dlsym (wpl_cupti.library, function);

  return call ? call (parameters) : CUPTI_ERROR_API_NOT_IMPLEMENTED;
}

bool
wpl_profiler_check (CUptiResult result, const char *what)
{
  return wpl_cupti_report (WPL_STATUS_COUNTERS_FAILED, result, what);
}

void *
wpl_profiler_find_in_driver (const char *function)
{
  void *driver = dlopen ("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);

  return dlsym (driver ? driver : RTLD_DEFAULT, function);
}

bool
wpl_profiler_wait_for_gpu (void)
{
  CUresult (*synchronize) (void) =
      (CUresult (*) (void)) wpl_profiler_find_in_driver ("cuCtxSynchronize");
  CUresult result = synchronize ? synchronize () : CUDA_ERROR_NOT_FOUND;

  if (result != CUDA_SUCCESS)
    wpl_channel_send_status (WPL_STATUS_COUNTERS_FAILED, 0, "cuCtxSynchronize: CUDA error %d",
                             result);
  return result == CUDA_SUCCESS;
}

bool
wpl_profiler_initialize (void)
{
  CUpti_Profiler_Initialize_Params initialize = WPL_PARAMETERS (Profiler_Initialize);

  if (!wpl_perfworks_is_supported (wpl_cupti.library))
    return wpl_profiler_check (CUPTI_ERROR_API_NOT_IMPLEMENTED, "cuptiProfilerHostInitialize");
  return WPL_PROFILER_CALL (ProfilerInitialize, &initialize);
}

static bool
send_names (uint32_t device, const WplCounterConfig *config)
{
  const WplWireCounterSet set = {device, config->n_names, config->n_passes};
  bool sent = true;

  for (size_t i = 0; i < config->n_names && sent; i++) {
    const char *description;
    const char *unit = "";
    char text[512];

    wpl_counter_config_describe (config, config->names[i], &description, &unit);
    snprintf (text, sizeof text, "%s %s", config->names[i], unit);
    sent = wpl_channel_send_name (WPL_WIRE_COUNTER_NAME, i, 0, text, WPL_SEND_PATIENT);
  }
  return sent && wpl_channel_send (WPL_WIRE_COUNTER_SET, &set, sizeof set, config->chip.name,
                                   WPL_SEND_PATIENT);
}

/* The counters that there would be with more passes. */
static void
send_left_out (const WplCounterConfig *config)
{
  WplChip chip = config->chip;

  chip.counting = WPL_COUNTING_LAUNCHES;

  WplCounterConfig *whole = wpl_counter_config_new (&chip, wpl_request.plan);
  for (size_t i = 0; whole && i < whole->n_names; i++)
    if (!wpl_counter_config_has (config, whole->names[i]))
      wpl_channel_send_name (WPL_WIRE_COUNTER_NAME, 0, WPL_NAME_LEFT_OUT, whole->names[i],
                             WPL_SEND_PATIENT);
  wpl_counter_config_free (whole);
}

WplCounterConfig *
wpl_profiler_configure (uint32_t device, WplCounting counting, uint8_t *availability)
{
  CUpti_Device_GetChipName_Params name = WPL_PARAMETERS (Device_GetChipName, .deviceIndex = device);
  WplCounterConfig *config = NULL;

  if (WPL_PROFILER_CALL (DeviceGetChipName, &name)) {
    const WplChip chip = {wpl_cupti.library, counting, name.pChipName, availability};

    config = wpl_counter_config_new (&chip, wpl_request.plan);
    if (!config)
      wpl_profiler_check (CUPTI_ERROR_NOT_SUPPORTED, chip.name);
  }
  if (config && counting == WPL_COUNTING_ONE_PASS)
    send_left_out (config);
  if (config && send_names (device, config) && config->n_names > 0)
    return config;
  wpl_counter_config_free (config);
  free (availability);
  return NULL;
}

bool
wpl_profiler_send_values (const WplCounterConfig *config, const WplWireCounters *record,
                          const uint8_t *image, size_t image_size, size_t index)
{
  size_t size = sizeof *record + config->n_names * sizeof (double);
  WplWireCounters *filled = malloc (size);
  CUptiResult result = CUPTI_ERROR_OUT_OF_MEMORY;

  /* Evaluating takes a while, and reserved room in the ring would hold up all that follows it. */
  if (filled) {
    *filled = *record;
    result =
        wpl_counter_config_evaluate (config, image, image_size, index, (double *) (filled + 1));
  }

  bool sent = wpl_profiler_check (result, "cuptiProfilerHostEvaluateToGpuValues") &&
              wpl_channel_send (WPL_WIRE_COUNTERS, filled, size, NULL, WPL_SEND_PATIENT);
  free (filled);
  return sent;
}
