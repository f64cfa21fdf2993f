#include "analysis/model/role.h"

#include <string.h>

#include "base/kernel-choice.h"

/* By the start of the name, less its library's prefix. The first match counts. */
static const struct {
  const char *start;
  WplRole role;
  WplRole async_role; /* if the name has "Async" in it */
} call_roles[] = {
    {"LaunchHostFunc", WPL_ROLE_OTHER_CALL},
    {"Launch", WPL_ROLE_LAUNCH, WPL_ROLE_LAUNCH},
    {"ModuleLaunch", WPL_ROLE_LAUNCH},
    {"ExtModuleLaunch", WPL_ROLE_LAUNCH},
    {"ExtLaunch", WPL_ROLE_LAUNCH},
    {"GraphLaunch", WPL_ROLE_GRAPH_LAUNCH},
    {"MemcpyWithStream", WPL_ROLE_BLOCKING_COPY_CALL},
    {"Memcpy", WPL_ROLE_BLOCKING_COPY_CALL, WPL_ROLE_ASYNC_COPY_CALL},
    {"Memset", WPL_ROLE_MEMSET_CALL, WPL_ROLE_MEMSET_CALL},
    {"DeviceSynchronize", WPL_ROLE_DEVICE_SYNC},
    {"ThreadSynchronize", WPL_ROLE_DEVICE_SYNC},
    {"CtxSynchronize", WPL_ROLE_DEVICE_SYNC},
    {"StreamSynchronize", WPL_ROLE_STREAM_SYNC},
    {"EventSynchronize", WPL_ROLE_EVENT_SYNC},
    {"StreamQuery", WPL_ROLE_QUERY},
    {"EventQuery", WPL_ROLE_QUERY},
    {"StreamWaitEvent", WPL_ROLE_STREAM_WAIT},
    {"Malloc", WPL_ROLE_ALLOCATE},
    {"MemAlloc", WPL_ROLE_ALLOCATE},
    {"HostAlloc", WPL_ROLE_ALLOCATE},
    {"HostMalloc", WPL_ROLE_ALLOCATE},
    {"MemHostAlloc", WPL_ROLE_ALLOCATE},
    {"HostRegister", WPL_ROLE_ALLOCATE},
    {"MemHostRegister", WPL_ROLE_ALLOCATE},
    {"Free", WPL_ROLE_FREE},
    {"MemFree", WPL_ROLE_FREE},
    {"HostFree", WPL_ROLE_FREE},
    {"HostUnregister", WPL_ROLE_FREE},
    {"MemHostUnregister", WPL_ROLE_FREE},
    {"ModuleLoad", WPL_ROLE_MODULE_LOAD},
    {"ModuleGetFunction", WPL_ROLE_MODULE_LOAD},
    {"Library", WPL_ROLE_MODULE_LOAD},
    {"KernelGetFunction", WPL_ROLE_MODULE_LOAD},
    {"Link", WPL_ROLE_MODULE_LOAD},
};

static WplRole
role_of_call (const char *name)
{
  name += strspn (name, "_");
  name += strspn (name, "abcdefghijklmnopqrstuvwxyz");
  for (size_t i = 0; i < G_N_ELEMENTS (call_roles); i++)
    if (g_str_has_prefix (name, call_roles[i].start))
      return strstr (name, "Async") ? call_roles[i].async_role : call_roles[i].role;
  return WPL_ROLE_OTHER_CALL;
}

WplRole
wpl_role_of_site (const WplTrace *trace, WplId id)
{
  const WplSite *site = wpl_trace_get_site (trace, id);
  const char *name = wpl_trace_get_string (trace, site->name);

  switch (site->kind) {
  case WPL_KIND_KERNEL:
    return wpl_kernel_name_is_communication (name) ? WPL_ROLE_COMMUNICATION : WPL_ROLE_KERNEL;
  case WPL_KIND_MEMCPY:
    return WPL_ROLE_COPY;
  case WPL_KIND_MEMSET:
    return WPL_ROLE_MEMSET;
  case WPL_KIND_RUNTIME_CALL:
  case WPL_KIND_DRIVER_CALL:
    return role_of_call (name);
  case WPL_KIND_SYNC: /* an operation only where it stands in for a query's call */
    return WPL_ROLE_QUERY;
  default:
    return WPL_ROLE_OTHER_CALL;
  }
}

gboolean
wpl_is_library_kernel (const char *name)
{
  static const char *const marks[] = {
      "cublas", "cudnn",  "cufft",  "cusolver", "cusparse",  "cutlass",  "nvjet",       "xmma",
      "fmha",   "flash",  "Cijk_",  "trt_",     "maxwell_",  "volta_",   "turing_",     "ampere_",
      "gemv2",  "gemmSN", "gemmk1", "splitK",   "convolve_", "grad_alg", "grad_engine",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (marks); i++)
    if (strstr (name, marks[i]))
      return TRUE;
  return FALSE;
}
