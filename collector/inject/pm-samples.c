#include "collector/inject/pm-samples.h"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>

#include "collector/inject/channel.h"
#include "collector/inject/flusher.h"
#include "collector/inject/profiler.h"
#include "collector/inject/records.h"
#include "collector/inject/request.h"

#ifdef WPL_HAVE_COUNTERS
#include <cupti_pmsampling.h>

#define HARDWARE_BUFFER_BYTES ((size_t) 128 * 1024 * 1024)
/* Decoding takes all that is waiting, and CUPTI 13.0 silently drops what does not fit the image. A
 * sample takes 15 KB there, so a thread of our own decodes often, into an image with room to spare.
 */
#define IMAGE_SAMPLES 1024
#define SAMPLES_PER_DECODE 200

typedef struct {
  CUpti_PmSampling_Object *sampler; /* NULL if it is not running */
  WplCounterConfig *config;
  uint8_t *image;
  size_t image_size;
} Device;

static atomic_bool devices_seen[WPL_WIRE_MAX_DEVICES];
static pthread_mutex_t starting_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Device devices[WPL_WIRE_MAX_DEVICES];
static bool has_thread;

/* Looking one up waits for any dlopen() in the program, which can take longer than the image lasts.
 */
static struct {
  __typeof__ (cuptiPmSamplingDecodeData) *decode;
  __typeof__ (cuptiPmSamplingGetCounterDataInfo) *count;
  __typeof__ (cuptiPmSamplingCounterDataGetSampleInfo) *get_times;
  __typeof__ (cuptiPmSamplingCounterDataImageInitialize) *clear;
} calls;

static bool
find_calls (void)
{
#define FIND(slot, name) \
  (calls.slot || (calls.slot = (__typeof__ (name) *) dlsym (wpl_cupti.library, #name)))

  return (FIND (decode, cuptiPmSamplingDecodeData) &&
          FIND (count, cuptiPmSamplingGetCounterDataInfo) &&
          FIND (get_times, cuptiPmSamplingCounterDataGetSampleInfo) &&
          FIND (clear, cuptiPmSamplingCounterDataImageInitialize)) ||
         wpl_profiler_check (CUPTI_ERROR_API_NOT_IMPLEMENTED, "cuptiPmSamplingDecodeData");
}

static WplCounterConfig *
configure (uint32_t number)
{
  CUpti_PmSampling_GetCounterAvailability_Params ask =
      WPL_PARAMETERS (PmSampling_GetCounterAvailability, .deviceIndex = number);

  if (!wpl_profiler_initialize () || !WPL_PROFILER_CALL (PmSamplingGetCounterAvailability, &ask))
    return NULL;
  ask.pCounterAvailabilityImage = calloc (ask.counterAvailabilityImageSize, 1);
  if (WPL_PROFILER_CALL (PmSamplingGetCounterAvailability, &ask))
    return wpl_profiler_configure (number, WPL_COUNTING_OVER_TIME, ask.pCounterAvailabilityImage);
  free (ask.pCounterAvailabilityImage);
  return NULL;
}

static bool
set_interval (Device *device)
{
  CUpti_PmSampling_SetConfig_Params set = WPL_PARAMETERS (
      PmSampling_SetConfig, NULL, device->sampler, device->config->image_size,
      device->config->image, HARDWARE_BUFFER_BYTES, wpl_request.numbers.pm_interval_ns,
      CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);

  if (WPL_PROFILER_TRY (PmSamplingSetConfig, &set) == CUPTI_SUCCESS)
    return true;
  /* Turing and GA100 count cycles, of about a nanosecond. Each sample has its true times. */
  set.triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL;
  return WPL_PROFILER_CALL (PmSamplingSetConfig, &set);
}

static bool
clear_image (Device *device)
{
  CUpti_PmSampling_CounterDataImage_Initialize_Params clear =
      WPL_PARAMETERS (PmSampling_CounterDataImage_Initialize, NULL, device->sampler,
                      device->image_size, device->image);

  return wpl_profiler_check (calls.clear (&clear), "cuptiPmSamplingCounterDataImageInitialize");
}

static bool
start (Device *device, uint32_t number)
{
  CUpti_PmSampling_Enable_Params enable = WPL_PARAMETERS (PmSampling_Enable, .deviceIndex = number);

  device->config = configure (number);
  if (!device->config || !find_calls () || !WPL_PROFILER_CALL (PmSamplingEnable, &enable))
    return false;
  device->sampler = enable.pPmSamplingObject;

  CUpti_PmSampling_GetCounterDataSize_Params size =
      WPL_PARAMETERS (PmSampling_GetCounterDataSize, NULL, device->sampler, device->config->names,
                      device->config->n_names, IMAGE_SAMPLES);
  CUpti_PmSampling_Start_Params go = WPL_PARAMETERS (PmSampling_Start, NULL, device->sampler);

  if (!set_interval (device) || !WPL_PROFILER_CALL (PmSamplingGetCounterDataSize, &size))
    return false;
  device->image_size = size.counterDataSize;
  device->image = calloc (size.counterDataSize, 1);
  return clear_image (device) && WPL_PROFILER_CALL (PmSamplingStart, &go);
}

static void
disable (Device *device)
{
  if (device->sampler)
    WPL_PROFILER_TRY (PmSamplingDisable,
                      &WPL_PARAMETERS (PmSampling_Disable, NULL, device->sampler));
  free (device->image);
  device->sampler = NULL;
  device->image = NULL;
}

static bool
send_sample (Device *device, size_t index)
{
  CUpti_PmSampling_CounterData_GetSampleInfo_Params times =
      WPL_PARAMETERS (PmSampling_CounterData_GetSampleInfo, NULL, device->sampler, device->image,
                      device->image_size, index);

  if (!wpl_profiler_check (calls.get_times (&times), "cuptiPmSamplingCounterDataGetSampleInfo"))
    return false;

  const WplWireCounters record = {wpl_records_to_our_clock (times.startTimestamp),
                                  wpl_records_to_our_clock (times.endTimestamp), device - devices};
  return wpl_profiler_send_values (device->config, &record, device->image, device->image_size,
                                   index);
}

static bool
send_batch (Device *device)
{
  CUpti_PmSampling_DecodeData_Params decode = WPL_PARAMETERS (
      PmSampling_DecodeData, NULL, device->sampler, device->image, device->image_size);
  CUpti_PmSampling_GetCounterDataInfo_Params info =
      WPL_PARAMETERS (PmSampling_GetCounterDataInfo, NULL, device->image, device->image_size);
  CUptiResult result = calls.decode (&decode);

  if (decode.overflow || result == CUPTI_ERROR_OUT_OF_MEMORY) {
    wpl_channel_send_status (WPL_STATUS_SAMPLES_OVERFLOWED, 0, "%s", "");
    return false;
  }
  if (!wpl_profiler_check (result, "cuptiPmSamplingDecodeData") ||
      !wpl_profiler_check (calls.count (&info), "cuptiPmSamplingGetCounterDataInfo"))
    return false;
  for (size_t i = 0; i < info.numCompletedSamples; i++)
    if (!send_sample (device, i))
      return false;
  return clear_image (device);
}

/* Returns whether any device is still being sampled. */
static bool
send_all (bool last)
{
  bool any = false;

  for (Device *device = devices; device < devices + WPL_WIRE_MAX_DEVICES; device++) {
    if (device->sampler && last)
      WPL_PROFILER_TRY (PmSamplingStop, &WPL_PARAMETERS (PmSampling_Stop, NULL, device->sampler));
    if (device->sampler && (!send_batch (device) || last))
      disable (device);
    any |= device->sampler != NULL;
  }
  return any;
}

static void *
run (void *unused)
{
  uint64_t period_ms = wpl_request.numbers.pm_interval_ns * SAMPLES_PER_DECODE / 1000000;

  pthread_setname_np (pthread_self (), "warpline-pm");
  for (bool any = true; any;) {
    poll (NULL, 0,
          period_ms < WPL_WIRE_FLUSH_INTERVAL_MS ? (int) period_ms : WPL_WIRE_FLUSH_INTERVAL_MS);
    pthread_mutex_lock (&lock);
    any = has_thread = send_all (false);
    pthread_mutex_unlock (&lock);
  }
  return NULL;
}

void
wpl_pm_samples_add_device (uint32_t number)
{
  Device device = {0};

  if (number >= WPL_WIRE_MAX_DEVICES || atomic_exchange (&devices_seen[number], true))
    return;

  /* Starting takes 0.3 s, for which the other devices cannot wait. */
  pthread_mutex_lock (&starting_lock);
  if (!start (&device, number))
    disable (&device);
  pthread_mutex_unlock (&starting_lock);

  pthread_mutex_lock (&lock);
  devices[number] = device;
  if (device.sampler && !has_thread)
    has_thread = wpl_flusher_start_thread (run, NULL) == 0;
  pthread_mutex_unlock (&lock);
}

void
wpl_pm_samples_finish (void)
{
  pthread_mutex_lock (&lock);
  send_all (true);
  pthread_mutex_unlock (&lock);
}

#else

void
wpl_pm_samples_add_device (uint32_t device)
{
  wpl_profiler_check (CUPTI_ERROR_API_NOT_IMPLEMENTED, "cupti_pmsampling.h");
}

void
wpl_pm_samples_finish (void)
{
}

#endif
