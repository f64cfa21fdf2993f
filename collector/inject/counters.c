#include "collector/inject/counters.h"

#include <stdlib.h>

#include "collector/inject/channel.h"
#include "collector/inject/passes.h"
#include "collector/inject/profiler.h"
#include "collector/inject/request.h"

#ifdef WPL_HAVE_COUNTERS
#include <cupti_range_profiler.h>

typedef struct {
  bool is_known;
  WplCounterConfig *config; /* NULL if nothing can be counted */
} Device;

static Device devices[WPL_WIRE_MAX_DEVICES];

/* A GPU has one session at a time. We keep ours until another context needs it. */
static struct {
  CUcontext context;
  uint32_t device;
  CUpti_RangeProfiler_Object *profiler;
  uint8_t *image;
  size_t image_size;
} session;

static bool
takes_pass_per_run (void)
{
  return *wpl_request.pass_folder != '\0';
}

/* A device that needs fewer passes than another starts over. */
static size_t
get_pass (void)
{
  return wpl_request.numbers.pass % devices[session.device].config->n_passes;
}

static void
close_session (void)
{
  if (session.profiler)
    WPL_PROFILER_TRY (RangeProfilerDisable,
                      &WPL_PARAMETERS (RangeProfiler_Disable, NULL, session.profiler));
  free (session.image);
  session = (__typeof__ (session)){0};
}

static WplCounterConfig *
configure (CUcontext context, uint32_t device)
{
  CUpti_Profiler_GetCounterAvailability_Params ask =
      WPL_PARAMETERS (Profiler_GetCounterAvailability, .ctx = context);
  WplCounting counting = wpl_channel_wants (WPL_FEATURE_NO_REPLAY) && !takes_pass_per_run ()
                             ? WPL_COUNTING_ONE_PASS
                             : WPL_COUNTING_LAUNCHES;

  if (!wpl_profiler_initialize () || !WPL_PROFILER_CALL (ProfilerGetCounterAvailability, &ask))
    return NULL;
  ask.pCounterAvailabilityImage = calloc (ask.counterAvailabilityImageSize, 1);
  if (WPL_PROFILER_CALL (ProfilerGetCounterAvailability, &ask))
    return wpl_profiler_configure (device, counting, ask.pCounterAvailabilityImage);
  free (ask.pCounterAvailabilityImage);
  return NULL;
}

static bool
open_session (CUcontext context, uint32_t device)
{
  CUpti_RangeProfiler_Enable_Params enable = WPL_PARAMETERS (RangeProfiler_Enable, .ctx = context);

  close_session ();
  if (!devices[device].is_known)
    devices[device] = (Device){true, configure (context, device)};

  const WplCounterConfig *config = devices[device].config;
  if (!config || !WPL_PROFILER_CALL (RangeProfilerEnable, &enable))
    return false;
  session.profiler = enable.pRangeProfilerObject;

  CUpti_RangeProfiler_GetCounterDataSize_Params size =
      WPL_PARAMETERS (RangeProfiler_GetCounterDataSize, NULL, session.profiler, config->names,
                      config->n_names, .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
  if (!WPL_PROFILER_CALL (RangeProfilerGetCounterDataSize, &size))
    return false;
  session.context = context;
  session.device = device;
  session.image_size = size.counterDataSize;
  session.image = calloc (size.counterDataSize, 1);
  return true;
}

static bool
start (const char *kernel, const WplWireMeasuring *launch)
{
  const WplCounterConfig *config = devices[session.device].config;
  CUpti_RangeProfiler_CounterDataImage_Initialize_Params clear =
      WPL_PARAMETERS (RangeProfiler_CounterDataImage_Initialize, NULL, session.profiler,
                      session.image_size, session.image);
  CUpti_RangeProfiler_SetConfig_Params set = WPL_PARAMETERS (
      RangeProfiler_SetConfig, NULL, session.profiler, config->image_size, config->image,
      session.image_size, session.image, CUPTI_AutoRange,
      wpl_channel_wants (WPL_FEATURE_NO_REPLAY) ? CUPTI_UserReplay : CUPTI_KernelReplay,
      .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = get_pass (),
      .targetNestingLevel = 1);
  CUpti_RangeProfiler_Start_Params go =
      WPL_PARAMETERS (RangeProfiler_Start, NULL, session.profiler);

  return WPL_PROFILER_CALL (RangeProfilerCounterDataImageInitialize, &clear) &&
         (!takes_pass_per_run () ||
          wpl_passes_begin (kernel, launch, get_pass () > 0, session.image, session.image_size)) &&
         WPL_PROFILER_CALL (RangeProfilerSetConfig, &set) &&
         WPL_PROFILER_CALL (RangeProfilerStart, &go);
}

static bool
begin (CUcontext context, const char *kernel, WplWireMeasuring *launch)
{
  if ((session.context == context || open_session (context, launch->device)) &&
      start (kernel, launch))
    return true;
  close_session ();
  return false;
}

static bool
collect (void)
{
  CUpti_RangeProfiler_DecodeData_Params decode =
      WPL_PARAMETERS (RangeProfiler_DecodeData, NULL, session.profiler);
  CUpti_RangeProfiler_GetCounterDataInfo_Params info =
      WPL_PARAMETERS (RangeProfiler_GetCounterDataInfo, NULL, session.image, session.image_size);

  if (!WPL_PROFILER_CALL (RangeProfilerDecodeData, &decode) ||
      !WPL_PROFILER_CALL (RangeProfilerGetCounterDataInfo, &info))
    return false;
  if (info.numTotalRanges != 1 || decode.numOfRangeDropped != 0) {
    wpl_channel_send_status (WPL_STATUS_COUNTERS_FAILED, 0, "%zu results for one launch",
                             info.numTotalRanges + decode.numOfRangeDropped);
    return false;
  }
  if (takes_pass_per_run () && get_pass () + 1 < devices[session.device].config->n_passes)
    return wpl_passes_save (session.image, session.image_size);
  return wpl_profiler_send_values (devices[session.device].config,
                                   &(WplWireCounters){.device = session.device}, session.image,
                                   session.image_size, 0);
}

static bool
end (CUcontext context, bool launched, WplWireMeasured *result)
{
  CUpti_RangeProfiler_Stop_Params stop =
      WPL_PARAMETERS (RangeProfiler_Stop, NULL, session.profiler);
  bool measured = WPL_PROFILER_CALL (RangeProfilerStop, &stop) && launched && collect ();

  if (!launched && takes_pass_per_run ())
    wpl_passes_cancel ();
  /* CUPTI 13.0 obeys only a session's first pass index, and then goes on to the next pass. */
  if (!measured || takes_pass_per_run ())
    close_session ();
  return measured;
}

static void
remove_context (CUcontext context)
{
  if (session.context == context)
    close_session ();
}

const WplMeter *
wpl_counters_get_meter (void)
{
  static const WplMeter meter = {NULL, remove_context, begin, end, close_session};
  return &meter;
}

#else

const WplMeter *
wpl_counters_get_meter (void)
{
  wpl_profiler_check (CUPTI_ERROR_API_NOT_IMPLEMENTED, "cupti_range_profiler.h");
  return NULL;
}

#endif
