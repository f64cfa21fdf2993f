/* The floor of the overhead benchmark: CUPTI records kernels, copies and memsets, and the records
 * are thrown away. With CUPTI_ALONE_CALLS set, it also records API calls, less the noise. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "collector/find-cupti.h"
#include "collector/inject/library.h"

#define BUFFER_BYTES ((size_t) 1024 * 1024)
#define MAX_CALLS 2048
#define FIND(name) ((__typeof__ (name) *) dlsym (library, #name))

int InitializeInjection (void);

static const char *const noise[] = {
    "cudaGetDevice_",      "cudaSetDevice_",     "LastError",       "IsCapturing",
    "GetCaptureInfo",      "cuKernelGet",        "cuCtxGetCurrent", "cuDevicePrimaryCtxGetState",
    "PointerGetAttribute", "DeviceGetAttribute",
};

static void CUPTIAPI
on_requested (uint8_t **buffer, size_t *size, size_t *max_records)
{
  *buffer = malloc (BUFFER_BYTES);
  *size = BUFFER_BYTES;
  *max_records = 0;
}

static void CUPTIAPI
on_completed (CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t valid_size)
{
  free (buffer);
}

static void
mute_noise (void *library, CUpti_CallbackDomain domain, const char *switch_name)
{
  CUptiResult (*enable) (uint32_t, uint8_t) =
      (CUptiResult (*) (uint32_t, uint8_t)) dlsym (library, switch_name);

  for (uint32_t id = 1; enable && id < MAX_CALLS; id++) {
    const char *name = NULL;

    FIND (cuptiGetCallbackName) (domain, id, &name);
    for (size_t i = 0; name && i < sizeof noise / sizeof *noise; i++)
      if (strstr (name, noise[i]))
        enable (id, 0);
  }
}

int
InitializeInjection (void)
{
  static WplCuptiChoice choice;
  void *library =
      wpl_find_cupti (program_invocation_name, 0, &choice) ? dlopen (choice.path, RTLD_NOW) : NULL;

  if (!library ||
      FIND (cuptiActivityRegisterCallbacks) (on_requested, on_completed) != CUPTI_SUCCESS ||
      FIND (cuptiActivityEnable) (CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS)
    abort ();
  FIND (cuptiActivityEnable) (CUPTI_ACTIVITY_KIND_MEMCPY);
  FIND (cuptiActivityEnable) (CUPTI_ACTIVITY_KIND_MEMSET);
  if (getenv ("CUPTI_ALONE_CALLS")) {
    FIND (cuptiActivityEnable) (CUPTI_ACTIVITY_KIND_RUNTIME);
    FIND (cuptiActivityEnable) (CUPTI_ACTIVITY_KIND_DRIVER);
    mute_noise (library, CUPTI_CB_DOMAIN_RUNTIME_API, "cuptiActivityEnableRuntimeApi");
    mute_noise (library, CUPTI_CB_DOMAIN_DRIVER_API, "cuptiActivityEnableDriverApi");
  }
  return 1;
}
