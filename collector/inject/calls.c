#include "collector/inject/calls.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "collector/inject/channel.h"
#include "collector/inject/flusher.h"
#include "collector/inject/identity.h"
#include "collector/inject/stacks.h"

#define RESET_TIMEOUT_MS 2000

typedef enum {
  CALL_RECORDED = 1 << 0,
  CALL_WITH_STACK = 1 << 1,
  CALL_WITHOUT_RESULT = 1 << 2, /* returns something other than an error code */
  CALL_PER_THREAD_STREAM = 1 << 3,
  CALL_ENDS_CONTEXT = 1 << 4,
  CALL_NAMES_CONTEXT = 1 << 5, /* in its first argument; NULL is the current one */
} CallFlags;

typedef struct {
  uint8_t flags;  /* CallFlags */
  uint8_t action; /* WplAction */
} CallType;

typedef struct {
  uint32_t id;
  WplWireThread *current;
  WplWireThread without_slot;
  WplWireAction action; /* of a driver call, to be sent when the call around it returns */
} Thread;

/* They ask for what the host already knows, and frameworks make them many times for each launch. */
static const char *const noise_calls[] = {
    "cudaDeviceGetAttribute",
    "cudaGetDevice",
    "cudaGetDeviceCount",
    "cudaGetDriverEntryPoint",
    "cudaGetDriverEntryPointByVersion",
    "cudaGetErrorName",
    "cudaGetErrorString",
    "cudaGetKernel",
    "cudaGetLastError",
    "cudaPeekAtLastError",
    "cudaPointerGetAttributes",
    "cudaPopCallConfiguration",
    "cudaPushCallConfiguration",
    "cudaSetDevice",
    "cudaStreamGetCaptureInfo",
    "cudaStreamIsCapturing",
    "cudaThreadExchangeStreamCaptureMode",
    "cuCtxGetCurrent",
    "cuCtxGetDevice",
    "cuCtxGetLimit",
    "cuCtxPopCurrent",
    "cuCtxPushCurrent",
    "cuCtxSetCurrent",
    "cuDeviceGetAttribute",
    "cuDevicePrimaryCtxGetState",
    "cuFuncGetAttribute",
    "cuGetErrorName",
    "cuGetErrorString",
    "cuGetProcAddress",
    "cuKernelGetAttribute",
    "cuKernelGetFunction",
    "cuKernelGetName",
    "cuPointerGetAttribute",
    "cuPointerGetAttributes",
    "cuStreamGetCaptureInfo",
    "cuStreamGetCtx",
    "cuStreamIsCapturing",
    "cuThreadExchangeStreamCaptureMode",
    NULL,
};
static const char *const launch_calls[] = {
    "cudaGraphLaunch",
    "cudaLaunchCooperativeKernel",
    "cudaLaunchKernel",
    "cudaLaunchKernelExC",
    "cuGraphLaunch",
    "cuLaunchCooperativeKernel",
    "cuLaunchKernel",
    "cuLaunchKernelEx",
    NULL,
};
static const char *const calls_without_result[] = {
    "cudaCreateChannelDesc",
    "cudaGetErrorName",
    "cudaGetErrorString",
    NULL,
};
static const char *const calls_that_end_a_context[] = {
    "cuCtxDestroy",
    "cuDevicePrimaryCtxReset",
    NULL,
};

/* The runtime does all of these through the driver. But CUDA 13 waits for a device with a driver
 * call that CUPTI 12 does not know, so that one is listed at both levels. */
static const struct {
  const char *name;
  WplAction action;
} calls_with_action[] = {
    {"cuEventRecord", WPL_ACTION_RECORD_EVENT},
    {"cuEventRecordWithFlags", WPL_ACTION_RECORD_EVENT},
    {"cuStreamWaitEvent", WPL_ACTION_STREAM_WAIT_EVENT},
    {"cuEventSynchronize", WPL_ACTION_SYNC_EVENT},
    {"cuStreamSynchronize", WPL_ACTION_SYNC_STREAM},
    {"cuCtxSynchronize", WPL_ACTION_SYNC_CONTEXT},
    {"cudaDeviceSynchronize", WPL_ACTION_SYNC_CONTEXT},
    {"cuStreamBeginCapture", WPL_ACTION_BEGIN_CAPTURE},
    {"cuStreamBeginCaptureToGraph", WPL_ACTION_BEGIN_CAPTURE},
    {"cuStreamEndCapture", WPL_ACTION_END_CAPTURE},
    {"cuProfilerStart", WPL_ACTION_PROFILER_START},
    {"cuProfilerStop", WPL_ACTION_PROFILER_STOP},
};

static CallType call_types[WPL_WIRE_MAX_CALLS];
static pthread_key_t slot_key;
static _Thread_local Thread this_thread;

static bool
is_listed (const char *name, const char *const *list)
{
  while (*list && strcmp (name, *list) != 0)
    list++;
  return *list != NULL;
}

/* From "__cudaLaunchKernel_ptsz_v13000" to the name in the program's source. */
static void
get_plain_name (const char *name, char *plain, size_t size)
{
  name += strspn (name, "_");
  snprintf (plain, size, "%.*s", (int) strcspn (name, "_"), name);
}

static CallType
classify (const char *full_name, const char *name)
{
  CallType type = {0};

  if (strstr (full_name, "_ptsz"))
    type.flags |= CALL_PER_THREAD_STREAM;
  if (is_listed (name, calls_that_end_a_context))
    type.flags |= CALL_ENDS_CONTEXT;
  if (!wpl_channel_wants (WPL_FEATURE_CALLS))
    return type;

  if (wpl_channel_wants (WPL_FEATURE_NOISE_CALLS) || !is_listed (name, noise_calls))
    type.flags |= CALL_RECORDED;
  if (wpl_channel_wants (WPL_FEATURE_CALL_STACKS) && is_listed (name, launch_calls))
    type.flags |= CALL_WITH_STACK;
  if (strcmp (full_name, "cuCtxSynchronize_v2") == 0)
    type.flags |= CALL_NAMES_CONTEXT;
  if (is_listed (name, calls_without_result))
    type.flags |= CALL_WITHOUT_RESULT;
  for (size_t i = 0; i < WPL_N_ITEMS (calls_with_action); i++)
    if (strcmp (name, calls_with_action[i].name) == 0)
      type.action = calls_with_action[i].action;
  return type;
}

static uint32_t
get_call_id (CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
  return id + (domain == CUPTI_CB_DOMAIN_DRIVER_API ? WPL_WIRE_DRIVER_CALLS : 0);
}

/* Going by name covers the calls of a CUPTI that is newer than our headers. */
static void
enable_domain (CUpti_CallbackDomain domain)
{
  for (CUpti_CallbackId id = 1; id < WPL_WIRE_DRIVER_CALLS; id++) {
    uint32_t call = get_call_id (domain, id);
    const char *full_name = NULL;
    char name[128];

    if (wpl_cupti.GetCallbackName (domain, id, &full_name) != CUPTI_SUCCESS || !full_name)
      continue;
    get_plain_name (full_name, name, sizeof name);
    call_types[call] = classify (full_name, name);
    if (call_types[call].flags & CALL_RECORDED)
      wpl_channel_send_name (WPL_WIRE_CALL_NAME, call,
                             is_listed (name, launch_calls) ? WPL_NAME_OF_LAUNCH : 0, name,
                             WPL_SEND_PATIENT);
    if (call_types[call].flags & (CALL_RECORDED | CALL_ENDS_CONTEXT))
      wpl_cupti.EnableCallback (1, wpl_cupti.subscriber, domain, id);
  }
}

static void
release_slot (void *slot)
{
  if (!wpl_cupti_is_attached ())
    return;
  this_thread.current = &this_thread.without_slot;
  ((WplWireThread *) slot)->call = 0;
  ((WplWireThread *) slot)->thread = 0;
}

void
wpl_calls_enable (void)
{
  int error = pthread_key_create (&slot_key, release_slot);

  if (error != 0) {
    wpl_channel_send_status (WPL_STATUS_FEATURE_REFUSED, 0, "API calls: %s", strerror (error));
    return;
  }
  if (wpl_channel_wants (WPL_FEATURE_CALL_STACKS))
    wpl_stacks_prepare ();
  enable_domain (CUPTI_CB_DOMAIN_RUNTIME_API);
  enable_domain (CUPTI_CB_DOMAIN_DRIVER_API);
}

static void
claim_slot (Thread *thread)
{
  WplWireThread *slots = wpl_channel_get_shared ()->threads;

  thread->id = wpl_identity_get_thread ();
  thread->current = &thread->without_slot;
  for (size_t i = 0; i < WPL_WIRE_MAX_THREADS; i++) {
    uint32_t free_slot = 0;

    if (atomic_compare_exchange_strong (&slots[i].thread, &free_slot, thread->id)) {
      thread->current = &slots[i];
      pthread_setspecific (slot_key, &slots[i]);
      return;
    }
  }
}

static void
identify_stream (WplWireAction *action, CUcontext context, CUstream stream, CallType type)
{
  uint8_t per_thread = (type.flags & CALL_PER_THREAD_STREAM) != 0;

  if (wpl_cupti.GetStreamIdEx (context, stream, per_thread, &action->stream) == CUPTI_SUCCESS)
    return;
  action->context = 0;
  if (!stream ||
      wpl_cupti.GetStreamIdEx (NULL, stream, per_thread, &action->stream) != CUPTI_SUCCESS)
    action->stream = 0;
}

/* Every variant of these calls starts with the same arguments. */
static void
note_action (WplWireAction *action, CallType type, const CUpti_CallbackData *data)
{
  const cuEventRecord_params *record = data->functionParams;
  const cuStreamWaitEvent_params *wait = data->functionParams;
  const CUcontext *context = data->functionParams;

  *action = (WplWireAction){.action = type.action, .context = data->contextUid};
  switch (type.action) {
  case WPL_ACTION_RECORD_EVENT:
    action->event = (uintptr_t) record->hEvent;
    identify_stream (action, data->context, record->hStream, type);
    break;
  case WPL_ACTION_SYNC_EVENT:
    action->event = (uintptr_t) record->hEvent;
    break;
  case WPL_ACTION_STREAM_WAIT_EVENT:
    action->event = (uintptr_t) wait->hEvent;
    identify_stream (action, data->context, wait->hStream, type);
    break;
  case WPL_ACTION_SYNC_STREAM:
  case WPL_ACTION_BEGIN_CAPTURE:
  case WPL_ACTION_END_CAPTURE:
    identify_stream (action, data->context, wait->hStream, type);
    break;
  case WPL_ACTION_SYNC_CONTEXT:
    if (type.flags & CALL_NAMES_CONTEXT && *context)
      wpl_cupti.GetContextId (*context, &action->context);
    break;
  default:
    break;
  }
}

static int32_t
get_result (CallType type, const CUpti_CallbackData *data)
{
  if (type.flags & CALL_WITHOUT_RESULT || !data->functionReturnValue)
    return 0;
  return *(const int32_t *) data->functionReturnValue;
}

bool
wpl_calls_has_ended_capture (CUresult result)
{
  return result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

static bool
has_acted (CallType type, CUresult result)
{
  if (type.action == WPL_ACTION_END_CAPTURE)
    return wpl_calls_has_ended_capture (result);
  return type.action != WPL_ACTION_NONE && result == CUDA_SUCCESS;
}

static void
begin_call (Thread *thread, uint32_t call, const CUpti_CallbackData *data)
{
  if (call_types[call].flags & CALL_WITH_STACK)
    wpl_stacks_send (thread->id);
  thread->current->correlation = data->correlationId;
  thread->current->start_ns = wpl_now_ns ();
  atomic_store_explicit (&thread->current->call, call, memory_order_release);
}

static void
end_call (Thread *thread, uint32_t call, const CUpti_CallbackData *data)
{
  WplWireThread *current = thread->current;
  int64_t end_ns = wpl_now_ns ();
  WplWireCall *record = wpl_channel_reserve (sizeof *record, WPL_SEND_NOW);

  atomic_store_explicit (&current->call, 0, memory_order_release);
  if (record) {
    *record = (WplWireCall){current->start_ns,    end_ns,
                            thread->id,           call,
                            current->correlation, get_result (call_types[call], data)};
    wpl_ring_publish (record, WPL_WIRE_CALL);
  }
  if (thread->action.action != WPL_ACTION_NONE) {
    thread->action.start_ns = current->start_ns;
    thread->action.end_ns = end_ns;
    thread->action.correlation = current->correlation;
    wpl_channel_send (WPL_WIRE_ACTION, &thread->action, sizeof thread->action, NULL, WPL_SEND_NOW);
    thread->action.action = WPL_ACTION_NONE;
  }
}

void
wpl_calls_handle (CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
  uint32_t call = get_call_id (domain, id % WPL_WIRE_DRIVER_CALLS);
  CallType type = call_types[call];
  bool entering = data->callbackSite == CUPTI_API_ENTER;

  if (type.flags & CALL_ENDS_CONTEXT && entering)
    wpl_flusher_flush (false, RESET_TIMEOUT_MS);
  if (!(type.flags & CALL_RECORDED))
    return;

  Thread *thread = &this_thread;
  if (!thread->current)
    claim_slot (thread);

  uint32_t outer = atomic_load_explicit (&thread->current->call, memory_order_relaxed);
  if (entering && outer == 0)
    begin_call (thread, call, data);
  if (entering || outer == 0)
    return;
  if (has_acted (type, get_result (type, data)))
    note_action (&thread->action, type, data);
  if (outer == call)
    end_call (thread, call, data);
}
