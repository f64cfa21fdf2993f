/* The calls of libcuda, NVML and CUPTI that the doctor and the sampler make.
 *
 *   FAKE_DRIVER_CUDA   the CUDA version, as 13000
 *   FAKE_DRIVER_INIT   what cuInit() returns, or "crash"
 *   FAKE_DRIVER_UUID   the first GPU's; there are two
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define NVML_NOT_SUPPORTED 3

static const char *
get_text (const char *name, const char *fallback)
{
  const char *value = getenv (name);

  return value ? value : fallback;
}

static int
put_text (char *text, size_t size, const char *value)
{
  return snprintf (text, size, "%s", value) < 0;
}

int
cuInit (unsigned flags)
{
  const char *result = get_text ("FAKE_DRIVER_INIT", "0");

  return strcmp (result, "crash") == 0 ? raise (SIGKILL) : (int) strtol (result, NULL, 10);
}

int
cuDriverGetVersion (int *version)
{
  *version = (int) strtol (get_text ("FAKE_DRIVER_CUDA", "13000"), NULL, 10);
  return 0;
}

int
cuDeviceGetCount (int *count)
{
  *count = 2;
  return 0;
}

int
cuDeviceGet (int *device, int ordinal)
{
  *device = ordinal;
  return 0;
}

int
cuDeviceGetName (char *name, int size, int device)
{
  return put_text (name, (size_t) size, "Fake GPU");
}

int
cuDeviceGetAttribute (int *value, int attribute, int device)
{
  *value = attribute == 75 ? 8 : 6;
  return 0;
}

int
cuDeviceTotalMem_v2 (size_t *bytes, int device)
{
  *bytes = (size_t) 24 << 30;
  return 0;
}

int
nvmlInit_v2 (void)
{
  return 0;
}

const char *
nvmlErrorString (int result)
{
  return "Not Supported";
}

int
nvmlSystemGetDriverVersion (char *text, unsigned size)
{
  return put_text (text, size, "580.1.2");
}

int
nvmlDeviceGetCount_v2 (int *count)
{
  return cuDeviceGetCount (count);
}

/* A device is its own UUID. */
int
nvmlDeviceGetHandleByIndex_v2 (unsigned index, const char **device)
{
  *device = index == 0 ? get_text ("FAKE_DRIVER_UUID", "GPU-first") : "GPU-unused";
  return 0;
}

int
nvmlDeviceGetUUID (const char *device, char *text, unsigned size)
{
  return put_text (text, size, device);
}

int
nvmlDeviceGetPowerUsage (const char *device, unsigned *milliwatts)
{
  *milliwatts = 123500;
  return 0;
}

int
nvmlDeviceGetClockInfo (const char *device, int clock, unsigned *megahertz)
{
  *megahertz = 1980;
  return clock == 1 ? 0 : NVML_NOT_SUPPORTED;
}

int
nvmlDeviceGetTemperature (const char *device, int sensor, unsigned *celsius)
{
  *celsius = 61;
  return 0;
}

int
cuptiGetVersion (unsigned *version)
{
  *version = 130001;
  return 0;
}
