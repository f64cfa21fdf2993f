/* Passes everything on to the real CUPTI, and writes what comes back as a script for
 * tests/collector/fake-program.c. tests/gpu/capture.py uses it to make the fixtures.
 *
 * SPY_CUPTI names the real library, and SPY_SCRIPT the output.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/inject/library.h"

static WplCupti real;
static FILE *script;
static CUpti_CallbackFunc their_callback;
static CUpti_BuffersCallbackCompleteFunc their_completion;

static uint64_t
get_time (void)
{
  uint64_t now = 0;

  real.GetTimestamp (&now);
  return now;
}

__attribute__ ((constructor)) static void
load (void)
{
  const char *library_path = getenv ("SPY_CUPTI");
  const char *script_path = getenv ("SPY_SCRIPT");
  void *library = library_path ? dlopen (library_path, RTLD_NOW | RTLD_DEEPBIND) : NULL;

  script = library && script_path ? fopen (script_path, "we") : NULL;
  if (!script)
    abort ();
#define FIND(name) real.name = (__typeof__ (real.name)) dlsym (library, "cupti" #name);
  WPL_CUPTI_FUNCTIONS (FIND)
  real.GetVersion (&real.version);
  setvbuf (script, NULL, _IOLBF, 0);
  fprintf (script, "version %u\nclock %" PRIu64 "\ninject\n", real.version, get_time ());
}

/* None of these has more than four arguments, and all of them travel in integer registers. */
#define FORWARD(name)                                                                             \
  CUptiResult forward_##name (long a, long b, long c, long d) __asm__("cupti" #name);             \
  CUptiResult forward_##name (long a, long b, long c, long d)                                     \
  {                                                                                               \
    return ((CUptiResult (*) (long, long, long, long)) (void (*) (void)) real.name) (a, b, c, d); \
  }

/* clang-format off */
FORWARD (GetVersion) FORWARD (GetResultString) FORWARD (GetTimestamp) FORWARD (GetCallbackName)
FORWARD (GetContextId) FORWARD (GetDeviceId) FORWARD (GetStreamIdEx) FORWARD (SetThreadIdType)
FORWARD (EnableCallback) FORWARD (EnableDomain) FORWARD (ActivitySetAttribute)
FORWARD (ActivityConfigureUnifiedMemoryCounter) FORWARD (ActivityEnable) FORWARD (ActivityDisable)
FORWARD (ActivityFlushAll) FORWARD (ActivityGetNextRecord) FORWARD (ActivityGetNumDroppedRecords)

/* The fake's stream handles are stream ids. */
static uint64_t
get_stream (const CUpti_CallbackData *data, CUstream stream)
/* clang-format on */
{
  uint32_t id = 0;

  real.GetStreamIdEx (data->context, stream, 0, &id);
  return id;
}

static void
write_call (CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
  bool leaving = data->callbackSite == CUPTI_API_EXIT;
  const cuEventRecord_params *record = data->functionParams;
  const cuStreamWaitEvent_params *wait = data->functionParams;
  uint64_t first = 0;
  uint64_t second = 0;
  const char *name;

  real.GetCallbackName (domain, id, &name);
  if (leaving && (strstr (name, "cuEventRecord") || strstr (name, "cuEventSynchronize")))
    first = (uintptr_t) record->hEvent;
  if (leaving && strstr (name, "cuEventRecord"))
    second = get_stream (data, record->hStream);
  if (leaving && (strstr (name, "cuStreamWaitEvent") || strstr (name, "cuStreamSynchronize") ||
                  strstr (name, "cuStreamBeginCapture")))
    first = get_stream (data, wait->hStream);
  if (leaving && strstr (name, "cuStreamWaitEvent"))
    second = (uintptr_t) wait->hEvent;
  fprintf (script, "at %" PRIu64 "\n%s %s %u %u %d %" PRIu64 " %" PRIu64 "\n", get_time (),
           leaving ? "leave" : "enter", name, data->correlationId, data->contextUid,
           leaving && data->functionReturnValue ? *(int *) data->functionReturnValue : 0, first,
           second);
}

static void CUPTIAPI
on_callback (void *userdata, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
  uint32_t context;
  uint32_t device;

  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API)
    write_call (domain, id, data);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    real.GetContextId (((const CUpti_ResourceData *) data)->context, &context);
    real.GetDeviceId (((const CUpti_ResourceData *) data)->context, &device);
    fprintf (script, "created %u %u\n", context, device);
  }
  their_callback (userdata, domain, id, data);
}

CUptiResult
cuptiSubscribe (CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *userdata)
{
  their_callback = callback;
  return real.Subscribe (subscriber, on_callback, userdata);
}

static void
write_record (CUpti_Activity *record, size_t size)
{
  CUpti_ActivityDevice5 *device = (CUpti_ActivityDevice5 *) record;

  /* Fixtures are public, and a UUID names one card. */
  if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE)
    memset (&device->uuid, 0x11, sizeof device->uuid);
  flockfile (script);
  fputs ("record ", script);
  for (size_t i = 0; i < size; i++)
    fprintf (script, "%02x", ((const uint8_t *) record)[i]);
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
    fprintf (script, " %s", ((const CUpti_ActivityKernel9 *) record)->name);
  else if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE)
    fprintf (script, " %s", device->name);
  fputc ('\n', script);
  funlockfile (script);
}

static void CUPTIAPI
on_completed (CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t valid_size)
{
  CUpti_Activity *record = NULL;

  for (bool more = real.ActivityGetNextRecord (buffer, valid_size, &record) == CUPTI_SUCCESS;
       more;) {
    CUpti_Activity *current = record;

    more = real.ActivityGetNextRecord (buffer, valid_size, &record) == CUPTI_SUCCESS;
    write_record (current, (more ? (uint8_t *) record : buffer + valid_size) - (uint8_t *) current);
  }
  their_completion (context, stream, buffer, size, valid_size);
}

CUptiResult
cuptiActivityRegisterCallbacks (CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
  their_completion = funcBufferCompleted;
  return real.ActivityRegisterCallbacks (funcBufferRequested, on_completed);
}
