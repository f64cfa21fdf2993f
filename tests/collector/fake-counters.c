/* The range profiler, PC sampling and PM sampling, and the Perfworks calls that they need.
 *
 * A chip has every counter but those with "gmma" or "absent" in their names, and four fit a pass.
 * A launch's duration is 1000 ns times its number in the process, and any other counter reads 50.
 * Instruction N of any function is on line N + 1 of $FAKE_SOURCE.
 */
#include <cupti_pcsampling.h>
#include <cupti_target.h>
#include <stdlib.h>
#include <string.h>

#include "fake-private.h"

#if __has_include(<cupti_range_profiler.h>)
#define HAVE_COUNTERS 1
#include <cupti_pmsampling.h>
#include <cupti_range_profiler.h>
#else
#include <cupti_profiler_target.h>
#endif

#define COUNTERS_PER_PASS 4
#define COUNTER_VALUE 50
#define CUBIN_BYTES 200000 /* several pieces */
#define CUBIN_CHECKSUM 77

/* What a counter data image holds. */
typedef struct {
  size_t n_results;
  uint64_t launch;
  uint64_t start_ns; /* of the first sample */
} Image;

/* cupti_profiler_host.h is C++. All its parameters but GetNumOfPasses' start like this. */
typedef struct {
  size_t size;
  void *reserved;
  size_t *host; /* the number of counters that were added */
  void *fields[6];
} HostParameters;

static CUptiResult refusal;
static _Atomic uint64_t n_launches;
static _Thread_local bool was_replayed;
static bool is_capturing;

static struct {
  bool enabled, started;
  Image *image;
  Image collected;
} ranges;

static struct {
  bool enabled, started;
  void *buffer;
  const char *kernel; /* whose samples are waiting */
} pcs;

static struct {
  bool started;
  uint64_t interval_ns;
  uint64_t next_ns;
  size_t max_samples;
} pm;

/* ---- The driver's part ---- */

void
fake_cupti_refuse_counters (CUptiResult result)
{
  refusal = result;
}

bool
fake_cupti_was_replayed (void)
{
  return was_replayed;
}

void
fake_counters_note_call (const char *name, const char *kernel)
{
  if (strncmp (name, "cuStreamBeginCapture", 20) == 0 || strcmp (name, "cuStreamEndCapture") == 0)
    is_capturing = name[8] == 'B';
  if (!kernel)
    return;
  fake_require (!(ranges.started || pcs.started) || !is_capturing, "leave captures alone");
  fake_require (!ranges.started || !strstr (kernel, "nccl"), "a replayed collective hangs");
  n_launches += !is_capturing;
  was_replayed = ranges.started;
  if (ranges.started)
    ranges.collected = (Image){ranges.collected.n_results + 1, n_launches};
  if (pcs.started)
    pcs.kernel = kernel;
}

CUresult
cuCtxSynchronize (void)
{
  fake_require (!is_capturing, "waiting for the context spoils a capture");
  return CUDA_SUCCESS;
}

CUresult
cuStreamIsCapturing (CUstream stream, CUstreamCaptureStatus *status)
{
  *status = is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

const CUpti_ModuleResourceData *
fake_counters_get_module (void)
{
  static const char cubin[CUBIN_BYTES] = "not a real cubin";
  static const CUpti_ModuleResourceData module = {1, sizeof cubin, cubin};

  return &module;
}

/* ---- Perfworks ---- */

#define HOST_FUNCTION(name)                                         \
  CUptiResult cuptiProfilerHost##name (HostParameters *parameters); \
  CUptiResult cuptiProfilerHost##name (HostParameters *parameters)

HOST_FUNCTION (Initialize)
{
  parameters->fields[2] = calloc (1, sizeof (size_t));
  return CUPTI_SUCCESS;
}

HOST_FUNCTION (Deinitialize)
{
  free (parameters->host);
  return CUPTI_SUCCESS;
}

HOST_FUNCTION (GetMetricProperties)
{
  const char *name = parameters->fields[0];

  parameters->fields[3] = (void *) (strstr (name, "bytes") ? "byte" : "inst");
  return strstr (name, "gmma") || strstr (name, "absent") ? CUPTI_ERROR_INVALID_PARAMETER
                                                          : CUPTI_SUCCESS;
}

HOST_FUNCTION (ConfigAddMetrics)
{
  *parameters->host += (size_t) parameters->fields[1];
  return CUPTI_SUCCESS;
}

HOST_FUNCTION (GetConfigImageSize)
{
  memcpy (&parameters->fields[0], &(size_t){sizeof (size_t)}, sizeof (size_t));
  return CUPTI_SUCCESS;
}

HOST_FUNCTION (GetConfigImage)
{
  *(size_t *) parameters->fields[1] = (*parameters->host - 1) / COUNTERS_PER_PASS + 1;
  return CUPTI_SUCCESS;
}

HOST_FUNCTION (GetNumOfPasses)
{
  memcpy (&parameters->fields[1], parameters->fields[0], sizeof (size_t));
  return CUPTI_SUCCESS;
}

HOST_FUNCTION (EvaluateToGpuValues)
{
  const Image *image = parameters->fields[0];
  const char *const *names = (const char *const *) parameters->fields[3];
  double *values = parameters->fields[5];

  fake_require ((size_t) parameters->fields[2] < image->n_results, "evaluate what was decoded");
  for (size_t i = 0; i < (size_t) parameters->fields[4]; i++)
    values[i] = strcmp (names[i], "gpu__time_duration.sum") == 0 ? 1000.0 * (double) image->launch
                                                                 : COUNTER_VALUE;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerInitialize (CUpti_Profiler_Initialize_Params *parameters)
{
  fake_require (!pcs.enabled, "counters and PC sampling exclude each other");
  return refusal;
}

CUptiResult
cuptiDeviceGetChipName (CUpti_Device_GetChipName_Params *parameters)
{
  parameters->pChipName = "FK100";
  return CUPTI_SUCCESS;
}

/* ---- PC sampling ---- */

static const char *const reasons[] = {
    "smsp__pcsamp_sample_count",
    "smsp__pcsamp_warps_issue_stalled_long_scoreboard",
    "smsp__pcsamp_warps_issue_stalled_long_scoreboard_not_issued",
    "smsp__pcsamp_warps_issue_stalled_selected",
};
#define N_REASONS (sizeof reasons / sizeof *reasons)
#define FIRST_REASON_ID 10

CUptiResult
cuptiPCSamplingEnable (CUpti_PCSamplingEnableParams *parameters)
{
  fake_require (!pm.started, "PC and PM sampling exclude each other");
  pcs.enabled = refusal == CUPTI_SUCCESS;
  return refusal;
}

CUptiResult
cuptiPCSamplingGetNumStallReasons (CUpti_PCSamplingGetNumStallReasonsParams *parameters)
{
  *parameters->numStallReasons = N_REASONS;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPCSamplingGetStallReasons (CUpti_PCSamplingGetStallReasonsParams *parameters)
{
  for (size_t i = 0; i < N_REASONS; i++) {
    parameters->stallReasonIndex[i] = FIRST_REASON_ID + i;
    memcpy (parameters->stallReasons[i], reasons[i], strlen (reasons[i]) + 1);
  }
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPCSamplingSetConfigurationAttribute (CUpti_PCSamplingConfigurationInfoParams *parameters)
{
  const CUpti_PCSamplingConfigurationInfo *info = parameters->pPCSamplingConfigurationInfo;

  for (size_t i = 0; i < parameters->numAttributes; i++)
    if (info[i].attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER)
      pcs.buffer = info[i].attributeData.samplingDataBufferData.samplingDataBuffer;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPCSamplingStart (CUpti_PCSamplingStartParams *parameters)
{
  fake_require (pcs.buffer && !pcs.kernel, "fetch the samples after each range");
  pcs.started = true;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPCSamplingStop (CUpti_PCSamplingStopParams *parameters)
{
  pcs.started = false;
  return CUPTI_SUCCESS;
}

/* The first instruction has 10 samples, and the third 90. */
CUptiResult
cuptiPCSamplingGetData (CUpti_PCSamplingGetDataParams *parameters)
{
  static const uint32_t samples[][N_REASONS] = {{10, 0, 0, 10}, {90, 85, 60, 5}};
  CUpti_PCSamplingData *data = parameters->pcSamplingData;

  data->totalNumPcs = pcs.kernel && data != pcs.buffer ? 2 : 0;
  for (size_t i = 0; i < data->totalNumPcs; i++) {
    CUpti_PCSamplingPCData *pc = &data->pPcData[i];

    pc->cubinCrc = CUBIN_CHECKSUM;
    pc->pcOffset = i * 32;
    pc->functionName = (char *) pcs.kernel;
    pc->functionIndex = (uint8_t) *pcs.kernel;
    pc->stallReasonCount = N_REASONS;
    for (size_t j = 0; j < N_REASONS; j++)
      pc->stallReason[j] = (CUpti_PCSamplingStallReason){FIRST_REASON_ID + j, samples[i][j]};
  }
  pcs.kernel = NULL;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiGetCubinCrc (CUpti_GetCubinCrcParams *parameters)
{
  parameters->cubinCrc = CUBIN_CHECKSUM;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiGetSassToSourceCorrelation (CUpti_GetSassToSourceCorrelationParams *parameters)
{
  const CUpti_ModuleResourceData *module = fake_counters_get_module ();
  const char *source = getenv ("FAKE_SOURCE");

  if (!source || parameters->cubinSize != module->cubinSize ||
      memcmp (parameters->cubin, module->pCubin, module->cubinSize) != 0)
    return CUPTI_ERROR_INVALID_PARAMETER;
  parameters->lineNumber = parameters->pcOffset / 16 + 1;
  parameters->fileName = strdup (source);
  parameters->dirName = strdup ("");
  return CUPTI_SUCCESS;
}

#ifdef HAVE_COUNTERS

/* ---- The range profiler ---- */

CUptiResult
cuptiProfilerGetCounterAvailability (CUpti_Profiler_GetCounterAvailability_Params *parameters)
{
  fake_require (!ranges.enabled, "availability is unknown during a session");
  parameters->counterAvailabilityImageSize = 1;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerEnable (CUpti_RangeProfiler_Enable_Params *parameters)
{
  fake_require (!ranges.enabled, "one session at a time");
  ranges.enabled = true;
  parameters->pRangeProfilerObject = (CUpti_RangeProfiler_Object *) &ranges;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerDisable (CUpti_RangeProfiler_Disable_Params *parameters)
{
  ranges = (__typeof__ (ranges)){0};
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize (CUpti_RangeProfiler_GetCounterDataSize_Params *parameters)
{
  parameters->counterDataSize = sizeof (Image);
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerCounterDataImageInitialize (
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params *parameters)
{
  memset (parameters->pCounterData, 0, parameters->counterDataSize);
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerSetConfig (CUpti_RangeProfiler_SetConfig_Params *parameters)
{
  ranges.image = (Image *) parameters->pCounterDataImage;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerStart (CUpti_RangeProfiler_Start_Params *parameters)
{
  fake_require (ranges.image && !ranges.started, "configure, then start once");
  ranges.started = true;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerStop (CUpti_RangeProfiler_Stop_Params *parameters)
{
  ranges.started = false;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerDecodeData (CUpti_RangeProfiler_DecodeData_Params *parameters)
{
  *ranges.image = ranges.collected;
  ranges.collected = (Image){0};
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo (CUpti_RangeProfiler_GetCounterDataInfo_Params *parameters)
{
  parameters->numTotalRanges = ((const Image *) parameters->pCounterDataImage)->n_results;
  return CUPTI_SUCCESS;
}

/* ---- PM sampling ---- */

CUptiResult
cuptiPmSamplingGetCounterAvailability (CUpti_PmSampling_GetCounterAvailability_Params *parameters)
{
  parameters->counterAvailabilityImageSize = 1;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPmSamplingEnable (CUpti_PmSampling_Enable_Params *parameters)
{
  parameters->pPmSamplingObject = (CUpti_PmSampling_Object *) &pm;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPmSamplingSetConfig (CUpti_PmSampling_SetConfig_Params *parameters)
{
  fake_require (*(const size_t *) parameters->pConfig == 1, "samples take one pass");
  pm.interval_ns = parameters->samplingInterval;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPmSamplingGetCounterDataSize (CUpti_PmSampling_GetCounterDataSize_Params *parameters)
{
  pm.max_samples = parameters->maxSamples;
  parameters->counterDataSize = sizeof (Image);
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPmSamplingCounterDataImageInitialize (
    CUpti_PmSampling_CounterDataImage_Initialize_Params *parameters)
{
  memset (parameters->pCounterData, 0, parameters->counterDataSize);
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPmSamplingStart (CUpti_PmSampling_Start_Params *parameters)
{
  pm.started = true;
  return cuptiGetTimestamp (&pm.next_ns);
}

/* What does not fit is lost. */
CUptiResult
cuptiPmSamplingDecodeData (CUpti_PmSampling_DecodeData_Params *parameters)
{
  Image *image = (Image *) parameters->pCounterDataImage;
  uint64_t now_ns;

  fake_require (image->n_results == 0, "clear the image between batches");
  cuptiGetTimestamp (&now_ns);
  *image = (Image){(now_ns - pm.next_ns) / pm.interval_ns, .start_ns = pm.next_ns};
  pm.next_ns += image->n_results * pm.interval_ns;
  if (image->n_results > pm.max_samples) {
    image->n_results = pm.max_samples;
    parameters->decodeStopReason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  }
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPmSamplingGetCounterDataInfo (CUpti_PmSampling_GetCounterDataInfo_Params *parameters)
{
  parameters->numCompletedSamples = ((const Image *) parameters->pCounterDataImage)->n_results;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiPmSamplingCounterDataGetSampleInfo (
    CUpti_PmSampling_CounterData_GetSampleInfo_Params *parameters)
{
  parameters->startTimestamp = ((const Image *) parameters->pCounterDataImage)->start_ns +
                               parameters->sampleIndex * pm.interval_ns;
  parameters->endTimestamp = parameters->startTimestamp + pm.interval_ns;
  return CUPTI_SUCCESS;
}

#endif
