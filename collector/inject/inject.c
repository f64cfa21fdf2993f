/* The driver's way in: it loads the library that CUDA_INJECTION64_PATH names, and calls
 * InitializeInjection() from inside cuInit(). Whatever fails here, the program runs on.
 */
#include <errno.h>

#include "collector/inject/buffers.h"
#include "collector/inject/calls.h"
#include "collector/inject/channel.h"
#include "collector/inject/counters.h"
#include "collector/inject/cubins.h"
#include "collector/inject/exits.h"
#include "collector/inject/flusher.h"
#include "collector/inject/identity.h"
#include "collector/inject/instructions.h"
#include "collector/inject/launches.h"
#include "collector/inject/mpi.h"
#include "collector/inject/pc-samples.h"
#include "collector/inject/pm-samples.h"
#include "collector/inject/request.h"

WPL_EXPORT int InitializeInjection (void);

/* Copies and memsets are always on: with kernels alone, CUPTI 13.0 leaks device memory under
 * graphs. The device comes first, so that it is known before any of its work. */
static const struct {
  CUpti_ActivityKind kind;
  WplFeatures feature; /* 0 for always */
  const char *name;
} activities[] = {
    {CUPTI_ACTIVITY_KIND_DEVICE, 0, "devices"},
    {CUPTI_ACTIVITY_KIND_CONTEXT, 0, "contexts"},
    {CUPTI_ACTIVITY_KIND_STREAM, 0, "streams"},
    {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 0, "kernels"},
    {CUPTI_ACTIVITY_KIND_MEMCPY, 0, "copies"},
    {CUPTI_ACTIVITY_KIND_MEMSET, 0, "memsets"},
    {CUPTI_ACTIVITY_KIND_OVERHEAD, WPL_FEATURE_OVERHEAD, "overhead"},
    {CUPTI_ACTIVITY_KIND_MEMORY2, WPL_FEATURE_ALLOCATIONS, "allocations"},
};

static bool samples_devices;

/* CUPTI refuses this until there is a context. */
static void
enable_unified_memory (void)
{
  static const CUpti_ActivityUnifiedMemoryCounterKind kinds[] = {
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
      CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
  };
  CUpti_ActivityUnifiedMemoryCounterConfig counters[WPL_N_ITEMS (kinds)];

  for (size_t i = 0; i < WPL_N_ITEMS (kinds); i++)
    counters[i] = (CUpti_ActivityUnifiedMemoryCounterConfig){
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
        .kind = kinds[i],
        .enable = 1,
    };
  CUptiResult result =
      wpl_cupti.ActivityConfigureUnifiedMemoryCounter (counters, WPL_N_ITEMS (kinds));
  if (result == CUPTI_SUCCESS)
    result = wpl_cupti.ActivityEnable (CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  wpl_cupti_check (result, "unified memory");
}

static void
on_context_created (CUcontext context)
{
  static atomic_flag seen_one = ATOMIC_FLAG_INIT;
  WplWireContext record;

  /* Calls name their context at once, while CUPTI's record of it waits for a flush. */
  if (wpl_cupti.GetContextId (context, &record.context) == CUPTI_SUCCESS &&
      wpl_cupti.GetDeviceId (context, &record.device) == CUPTI_SUCCESS)
    wpl_channel_send (WPL_WIRE_CONTEXT, &record, sizeof record, NULL, WPL_SEND_NOW);
  if (!atomic_flag_test_and_set (&seen_one) && wpl_channel_wants (WPL_FEATURE_UNIFIED_MEMORY))
    enable_unified_memory ();

  wpl_launches_add_context (context);
  if (samples_devices && wpl_cupti.GetDeviceId (context, &record.device) == CUPTI_SUCCESS)
    wpl_pm_samples_add_device (record.device);
}

static void
on_resource (CUpti_CallbackId id, const CUpti_ResourceData *data)
{
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    on_context_created (data->context);
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    wpl_launches_remove_context (data->context);
  } else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const CUpti_ModuleResourceData *module = data->resourceDescriptor;

    wpl_cubins_add (module->pCubin, module->cubinSize);
  }
}

/* A launch is measured inside its call, so that the call's record shows what that cost. */
static void
on_call (CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
  bool entering = data->callbackSite == CUPTI_API_ENTER;

  if (wpl_launches_is_busy ())
    return;
  if (entering)
    wpl_calls_handle (domain, id, data);
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
    wpl_launches_handle_call (id, data);
  if (!entering)
    wpl_calls_handle (domain, id, data);
}

static void
on_state_changed (CUpti_CallbackId id, const CUpti_StateData *state)
{
  if (id != CUPTI_CBID_STATE_WARNING && state->notification.message)
    wpl_channel_send_status (WPL_STATUS_CUPTI_MESSAGE, state->notification.result, "%s",
                             state->notification.message);
}

static void CUPTIAPI
on_callback (void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
  if (!wpl_cupti_is_attached ())
    return;
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API)
    on_call (domain, id, data);
  else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    on_resource (id, data);
  else if (domain == CUPTI_CB_DOMAIN_STATE)
    on_state_changed (id, data);
}

static bool
is_wanted (size_t activity)
{
  return activities[activity].feature == 0 || wpl_channel_wants (activities[activity].feature);
}

/* The older kind of kernel record makes CUPTI run one kernel at a time. The newer one adds code to
 * the kernel, which only kernel replay takes out: with CUPTI 13.0 the counters would count its
 * instructions, and those that patch the kernel would read 0. */
static CUpti_ActivityKind
get_kind (size_t activity)
{
  CUpti_ActivityKind kind = activities[activity].kind;

  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
      (wpl_channel_get_setting (WPL_ENV_SERIAL_KERNELS) ||
       wpl_channel_wants (WPL_FEATURES_THAT_PATCH)))
    return CUPTI_ACTIVITY_KIND_KERNEL;
  return kind;
}

static void
apply_settings (void)
{
  size_t buffer_bytes = wpl_channel_get_setting (WPL_ENV_DEVICE_BUFFER_MB) << 20;

  if (buffer_bytes > 0)
    wpl_cupti_check (wpl_cupti.ActivitySetAttribute (CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE,
                                                     &(size_t){sizeof buffer_bytes}, &buffer_bytes),
                     "the size of its buffers");
  if (wpl_channel_get_setting (WPL_ENV_LAUNCH_LATENCY))
    wpl_cupti_check (wpl_cupti.ActivityEnableLatencyTimestamps (1), "launch latency");
}

/* Spares the program the cost of records that nobody reads. cuptiFinalize() would spare it more,
 * but races with the program's threads. */
static void
stop_tracing (void)
{
  wpl_cupti.EnableDomain (0, wpl_cupti.subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
  wpl_cupti.EnableDomain (0, wpl_cupti.subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  /* Before this version, turning kernel records off could deadlock. */
  if (wpl_cupti.version >= WPL_CUPTI_13_0_UPDATE_1)
    for (size_t i = 0; i < WPL_N_ITEMS (activities); i++)
      if (is_wanted (i))
        wpl_cupti.ActivityDisable (get_kind (i));
}

static void
start_measuring (void)
{
  if (!wpl_channel_wants (WPL_FEATURES_THAT_MEASURE) || !wpl_request_load ())
    return;
  if (wpl_channel_wants (WPL_FEATURE_COUNTERS)) {
    wpl_launches_enable (wpl_counters_get_meter ());
  } else if (wpl_channel_wants (WPL_FEATURE_PC_SAMPLES | WPL_FEATURE_INSTRUCTIONS)) {
    wpl_launches_enable (wpl_channel_wants (WPL_FEATURE_PC_SAMPLES)
                             ? wpl_pc_samples_get_meter ()
                             : wpl_instructions_get_meter ());
    wpl_cupti.EnableCallback (1, wpl_cupti.subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                              CUPTI_CBID_RESOURCE_MODULE_LOADED);
  } else {
    samples_devices = true;
  }
}

static void
start_tracing (void)
{
  if (!wpl_cupti_attach (on_callback))
    return;
  wpl_cupti.EnableDomain (1, wpl_cupti.subscriber, CUPTI_CB_DOMAIN_STATE);
  wpl_cupti.SetThreadIdType (CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
  apply_settings ();
  if (!wpl_buffers_register ())
    return;

  for (size_t i = 0; i < WPL_N_ITEMS (activities); i++)
    if (is_wanted (i))
      wpl_cupti_check (wpl_cupti.ActivityEnable (get_kind (i)), activities[i].name);
  wpl_cupti.EnableCallback (1, wpl_cupti.subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                            CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  wpl_calls_enable ();
  if (wpl_channel_wants (WPL_FEATURE_CALLS))
    wpl_mpi_watch ();
  start_measuring ();
  if (wpl_flusher_start (stop_tracing))
    wpl_exits_watch ();
}

int
InitializeInjection (void)
{
  static atomic_flag started = ATOMIC_FLAG_INIT;
  int saved_errno = errno;

  if (!atomic_flag_test_and_set (&started) && wpl_channel_open ()) {
    /* A worker may have set its rank since its first NVTX call. */
    wpl_identity_send ();
    start_tracing ();
  }
  errno = saved_errno;
  return 1;
}
