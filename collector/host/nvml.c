#include "nvml.h"

#include <dlfcn.h>

#include "base/error.h"

static const struct {
  const char *name;
  size_t offset;
} functions[] = {
    {"nvmlInit_v2", G_STRUCT_OFFSET (WplNvml, init)},
    {"nvmlErrorString", G_STRUCT_OFFSET (WplNvml, describe)},
    {"nvmlSystemGetDriverVersion", G_STRUCT_OFFSET (WplNvml, get_driver_version)},
    {"nvmlDeviceGetCount_v2", G_STRUCT_OFFSET (WplNvml, get_count)},
    {"nvmlDeviceGetHandleByIndex_v2", G_STRUCT_OFFSET (WplNvml, get_device)},
    {"nvmlDeviceGetUUID", G_STRUCT_OFFSET (WplNvml, get_uuid)},
    {"nvmlDeviceGetPowerUsage", G_STRUCT_OFFSET (WplNvml, get_power)},
    {"nvmlDeviceGetClockInfo", G_STRUCT_OFFSET (WplNvml, get_clock)},
    {"nvmlDeviceGetTemperature", G_STRUCT_OFFSET (WplNvml, get_temperature)},
};

gboolean
wpl_nvml_load (WplNvml *nvml, GError **error)
{
  void *library = dlopen (WPL_NVML_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  int result;

  for (size_t i = 0; i < G_N_ELEMENTS (functions); i++) {
    void *function = library ? dlsym (library, functions[i].name) : NULL;

    if (!function) {
      g_set_error_literal (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED, dlerror ());
      return FALSE;
    }
    G_STRUCT_MEMBER (void *, nvml, functions[i].offset) = function;
  }
  result = nvml->init ();
  if (result != WPL_NVML_SUCCESS)
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_FAILED, nvml->describe (result));
  return result == WPL_NVML_SUCCESS;
}
