/* The few read-only calls of NVIDIA's management library that Warpline uses. It comes with the
 * driver and is loaded at run time, so building needs no header.
 */
#pragma once

#include <glib.h>

#define WPL_NVML_LIBRARY "libnvidia-ml.so.1"
#define WPL_NVML_TEXT_BYTES 96

enum {
  WPL_NVML_SUCCESS = 0,
  WPL_NVML_TEMPERATURE_GPU = 0,
  WPL_NVML_CLOCK_SM = 1,
  WPL_NVML_CLOCK_MEMORY = 2,
};

typedef struct WplNvmlDevice WplNvmlDevice;

typedef struct {
  int (*init) (void);
  const char *(*describe) (int result);
  int (*get_driver_version) (char *text, unsigned size);
  int (*get_count) (unsigned *count);
  int (*get_device) (unsigned index, WplNvmlDevice **device);
  int (*get_uuid) (WplNvmlDevice *device, char *text, unsigned size);
  int (*get_power) (WplNvmlDevice *device, unsigned *milliwatts);
  int (*get_clock) (WplNvmlDevice *device, int clock, unsigned *megahertz);
  int (*get_temperature) (WplNvmlDevice *device, int sensor, unsigned *celsius);
} WplNvml;

/* Loads and initialises the library, for good. The error gives only the reason. */
gboolean wpl_nvml_load (WplNvml *nvml, GError **error);
