/* The subscription and the callbacks. */
#include "fake-cupti.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "fake-private.h"

#define MAX_CALLS 256
#define MAX_CONTEXTS 64
#define DEFAULT_STREAM 7

static struct {
  const char *name;
  atomic_bool enabled;
} calls[MAX_CALLS];
static uint32_t n_calls = 1;

static uint32_t fake_version = 130001;
static int64_t clock_offset_ns;
static CUptiResult refusals[FAKE_MAX_KINDS];
static CUpti_CallbackFunc subscriber;
static bool wants_contexts;
static bool wants_modules;
static _Thread_local const char *next_kernel;
static uint32_t context_devices[MAX_CONTEXTS];
static _Thread_local bool in_resource_callback;

void
fake_require (bool condition, const char *rule)
{
  if (condition)
    return;
  fprintf (stderr, "CUPTI was misused: %s\n", rule);
  abort ();
}

CUptiResult
fake_get_refusal (CUpti_ActivityKind kind)
{
  return refusals[kind];
}

bool
fake_is_in_resource_callback (void)
{
  return in_resource_callback;
}

void
fake_cupti_refuse (CUpti_ActivityKind kind, CUptiResult result)
{
  refusals[kind] = result;
}

void
fake_cupti_set_version (uint32_t version)
{
  fake_version = version;
}

CUptiResult
cuptiGetVersion (uint32_t *version)
{
  *version = fake_version;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiGetResultString (CUptiResult result, const char **str)
{
  *str = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ? "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES"
                                                       : "CUPTI_ERROR_UNKNOWN";
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiGetTimestamp (uint64_t *timestamp)
{
  struct timespec now;

  clock_gettime (CLOCK_REALTIME, &now);
  *timestamp = now.tv_sec * INT64_C (1000000000) + now.tv_nsec + clock_offset_ns;
  return CUPTI_SUCCESS;
}

void
fake_cupti_set_clock (int64_t time_ns)
{
  uint64_t now;

  cuptiGetTimestamp (&now);
  clock_offset_ns += time_ns - (int64_t) now;
}

CUptiResult
cuptiSubscribe (CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *userdata)
{
  fake_require (!subscriber, "subscribe once");
  if (refusals[CUPTI_ACTIVITY_KIND_INVALID] == CUPTI_SUCCESS)
    subscriber = callback;
  *handle = (CUpti_SubscriberHandle) &subscriber;
  return refusals[CUPTI_ACTIVITY_KIND_INVALID];
}

CUptiResult
cuptiFinalize (void)
{
  fake_require (false, "cuptiFinalize() races with the program's threads");
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiSetThreadIdType (CUpti_ActivityThreadIdType type)
{
  fake_require (subscriber != NULL, "leave CUPTI alone after a failed subscription");
  return CUPTI_SUCCESS;
}

static uint32_t
find_call (const char *name)
{
  uint32_t id = n_calls - 1;

  while (id > 0 && strcmp (calls[id].name, name) != 0)
    id--;
  return id;
}

static CUpti_CallbackDomain
get_domain (uint32_t id)
{
  return strncmp (calls[id].name + strspn (calls[id].name, "_"), "cuda", 4) == 0
             ? CUPTI_CB_DOMAIN_RUNTIME_API
             : CUPTI_CB_DOMAIN_DRIVER_API;
}

void
fake_cupti_declare_call (const char *name)
{
  if (find_call (name) == 0 && n_calls < MAX_CALLS)
    calls[n_calls++].name = strdup (name);
}

CUptiResult
cuptiGetCallbackName (CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
  if (cbid == 0 || cbid >= n_calls || get_domain (cbid) != domain)
    return CUPTI_ERROR_INVALID_PARAMETER;
  *name = calls[cbid].name;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiEnableCallback (uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain,
                     CUpti_CallbackId cbid)
{
  if (domain == CUPTI_CB_DOMAIN_RESOURCE && cbid == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    wants_modules = true;
  else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    wants_contexts |= cbid == CUPTI_CBID_RESOURCE_CONTEXT_CREATED;
  else
    calls[cbid].enabled = enable;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiEnableDomain (uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain)
{
  for (uint32_t id = 1; id < n_calls; id++)
    if (get_domain (id) == domain)
      calls[id].enabled = enable;
  return CUPTI_SUCCESS;
}

/* A handle is its number, so that a test can pass one as an argument. */
static CUcontext
get_handle (uint32_t context)
{
  return (CUcontext) (uintptr_t) context; /* NOLINT(performance-no-int-to-ptr) */
}

void
fake_cupti_set_kernel (const char *name)
{
  next_kernel = name;
}

void
fake_cupti_call (const char *name, CUpti_ApiCallbackSite site, uint32_t correlation,
                 uint32_t context, const uint64_t arguments[2], int result)
{
  uint32_t id = find_call (name);
  static const cuLaunchKernel_params no_arguments;
  const CUpti_CallbackData data = {
      .callbackSite = site,
      .functionName = name,
      .functionParams = arguments ? (const void *) arguments : &no_arguments,
      .symbolName = strcmp (name, "cuLaunchKernel") == 0 ? next_kernel : NULL,
      .functionReturnValue = site == CUPTI_API_EXIT ? &result : NULL,
      .context = get_handle (context),
      .contextUid = context,
      .correlationId = correlation,
  };

  if (calls[id].enabled)
    subscriber (NULL, get_domain (id), id, &data);
  if (site == CUPTI_API_ENTER)
    fake_counters_note_call (name, data.symbolName);
}

void
fake_cupti_create_context (uint32_t context, uint32_t device)
{
  context_devices[context % MAX_CONTEXTS] = device;
  in_resource_callback = true;
  if (wants_contexts)
    subscriber (NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                &(CUpti_ResourceData){.context = get_handle (context)});
  if (wants_modules)
    subscriber (NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                &(CUpti_ResourceData){.resourceDescriptor = (void *) fake_counters_get_module ()});
  in_resource_callback = false;
}

void
fake_cupti_destroy_context (uint32_t context)
{
  if (wants_contexts)
    subscriber (NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                &(CUpti_ResourceData){.context = get_handle (context)});
  fake_counters_note_context_gone ();
}

CUptiResult
cuptiGetContextId (CUcontext context, uint32_t *contextId)
{
  *contextId = (uintptr_t) context;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiGetDeviceId (CUcontext context, uint32_t *deviceId)
{
  *deviceId = context_devices[(uintptr_t) context % MAX_CONTEXTS];
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiGetStreamIdEx (CUcontext context, CUstream stream, uint8_t perThreadStream, uint32_t *streamId)
{
  *streamId = stream ? (uintptr_t) stream : DEFAULT_STREAM;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter (CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                            uint32_t count)
{
  return in_resource_callback ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_READY;
}
