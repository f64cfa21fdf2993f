/* The range profiler, PC sampling, SASS metrics and PM sampling, and their Perfworks calls.
 *
 * A chip has every counter but those with "gmma" or "absent" in their names, and four fit a pass.
 * A launch's duration is 1000 ns times its number in the process, and any other counter reads 50,
 * or NaN if its pass is missing. Instruction N of any function is on line N + 1 of $FAKE_SOURCE.
 * The module is the file $FAKE_CUBIN, if that is set.
 */
#include <cupti_pcsampling.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/wire.h"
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
  uint64_t missing;  /* a bit for each pass */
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
static _Thread_local bool was_replayed, was_given_pass;
static bool is_capturing;

static struct {
  bool enabled, started, replays;
  size_t pass, n_passes;
  Image *image;
  Image collected;
} ranges;

static struct {
  bool enabled, started;
  void *buffer;
  const char *kernel; /* whose samples are waiting */
} pcs;

static struct {
  bool initialized, configured, is_stale;
  atomic_bool enabled;
  const char *kernel; /* whose counts are waiting */
} sass;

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

bool
fake_cupti_was_given_pass (void)
{
  return was_given_pass;
}

void
fake_counters_note_call (const char *name, const char *kernel)
{
  if (strncmp (name, "cuStreamBeginCapture", 20) == 0 || strcmp (name, "cuStreamEndCapture") == 0)
    is_capturing = name[8] == 'B';
  if (!kernel)
    return;
  fake_require (!(ranges.started || pcs.started || sass.enabled) || !is_capturing,
                "leave captures alone");
  n_launches += !is_capturing;
  was_replayed = ranges.started && ranges.replays;
  was_given_pass = ranges.started && !ranges.replays;
  fake_require (!was_replayed || !(strstr (kernel, "nccl") || strstr (kernel, "waits")),
                "a replayed kernel waits for ever");
  fake_require (!(was_given_pass || sass.enabled) ||
                    !fake_cupti_is_enabled (CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL),
                "CONCURRENT_KERNEL makes patched kernels count 0");
  if (ranges.started)
    ranges.collected = (Image){ranges.collected.n_results + 1, n_launches};
  if (pcs.started)
    pcs.kernel = kernel;
  if (sass.enabled)
    sass.kernel = kernel;
  if (sass.enabled && strcmp (kernel, "slow") == 0)
    usleep (3 * WPL_WIRE_FLUSH_INTERVAL_MS * 1000);
}

void
fake_counters_note_flush (void)
{
  fake_require (!sass.enabled, "a flush deadlocks with patching");
}

void
fake_counters_note_context_gone (void)
{
  sass.is_stale = sass.configured;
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
  static char cubin[CUBIN_BYTES] = "not a real cubin";
  static const CUpti_ModuleResourceData module = {1, sizeof cubin, cubin};
  const char *path = getenv ("FAKE_CUBIN");
  FILE *file = path ? fopen (path, "re") : NULL;

  if (file) {
    fake_require (fread (cubin, 1, sizeof cubin, file) < sizeof cubin, "a small $FAKE_CUBIN");
    fclose (file);
  }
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
    values[i] = image->missing >> (i / COUNTERS_PER_PASS % 64) & 1 ? NAN
                : strcmp (names[i], "gpu__time_duration.sum") == 0 ? 1000.0 * (double) image->launch
                                                                   : COUNTER_VALUE;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerInitialize (CUpti_Profiler_Initialize_Params *parameters)
{
  fake_require (!pcs.enabled, "counters and PC sampling exclude each other");
  sass.initialized = refusal == CUPTI_SUCCESS;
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

/* ---- SASS metrics ---- */

/* Of five instructions: a global load, a shared store, a branch, a copy from global to shared
 * memory, and one that never runs. */
#define N_INSTRUCTIONS 5
static const struct {
  const char *name;
  uint64_t values[N_INSTRUCTIONS];
} sass_metrics[] = {
    {"inst_executed", {10, 10, 10, 10}},
    {"thread_inst_executed", {320, 320, 320, 320}},
    {"thread_inst_executed_pred_on", {320, 300, 160, 320}},
    {"inst_executed_op_ld", {10}},
    {"inst_executed_op_global", {10}},
    {"inst_executed_op_shared", {0, 10}},
    {"inst_executed_op_ldgsts", {0, 0, 0, 10}},
    {"sectors_mem_global", {320, 0, 0, 40}},
    {"sectors_mem_global_ideal", {40, 0, 0, 40}},
    {"l1tex_pipe_lsu_wavefronts_mem_shared", {0, 20, 0, 10}},
    {"l1tex_pipe_lsu_wavefronts_mem_shared_ideal", {0, 10, 0, 10}},
    {"branch_targets_threads_uniform", {0, 0, 3}},
    {"branch_targets_threads_divergent", {0, 0, 7}},
};
#define N_SASS_METRICS (sizeof sass_metrics / sizeof *sass_metrics)

CUptiResult
cuptiSassMetricsGetProperties (CUpti_SassMetrics_GetProperties_Params *parameters)
{
  fake_require (sass.initialized, "initialise the profiler before SASS metrics");
  for (size_t i = 0; i < N_SASS_METRICS; i++) {
    if (strcmp (parameters->pMetricName + strlen ("smsp__sass_"), sass_metrics[i].name) == 0) {
      parameters->metric.metricId = i;
      return CUPTI_SUCCESS;
    }
  }
  return CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult
cuptiSassMetricsSetConfig (CUpti_SassMetricsSetConfig_Params *parameters)
{
  fake_require (!sass.configured, "a device is configured only once");
  fake_require (parameters->numOfMetricConfig == N_SASS_METRICS, "ask for what the chip has");
  sass.configured = true;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiSassMetricsUnsetConfig (CUpti_SassMetricsUnsetConfig_Params *parameters)
{
  sass.is_stale = true;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiSassMetricsEnable (CUpti_SassMetricsEnable_Params *parameters)
{
  fake_require (sass.configured && !sass.enabled, "configure, then enable once");
  fake_require (!sass.is_stale, "a configuration dies with its context");
  sass.enabled = true;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiSassMetricsDisable (CUpti_SassMetricsDisable_Params *parameters)
{
  sass.enabled = false;
  sass.kernel = NULL;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiSassMetricsGetDataProperties (CUpti_SassMetricsGetDataProperties_Params *parameters)
{
  parameters->numOfPatchedInstructionRecords = sass.kernel ? N_SASS_METRICS * N_INSTRUCTIONS : 0;
  parameters->numOfInstances = 1;
  return sass.enabled ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

/* One metric after the other, and without the function's index. A kernel named "uncounted" reads 0.
 */
CUptiResult
cuptiSassMetricsFlushData (CUpti_SassMetricsFlushData_Params *parameters)
{
  bool counts = strcmp (sass.kernel, "uncounted") != 0;

  for (size_t i = 0; i < parameters->numOfPatchedInstructionRecords; i++) {
    CUpti_SassMetrics_Data *record = &parameters->pMetricsData[i];
    size_t metric = i / N_INSTRUCTIONS;

    record->cubinCrc = CUBIN_CHECKSUM;
    record->functionName = sass.kernel;
    record->pcOffset = i % N_INSTRUCTIONS * 16;
    *record->pInstanceValues = (CUpti_SassMetrics_InstanceValue){
        metric, counts ? sass_metrics[metric].values[i % N_INSTRUCTIONS] : 0};
  }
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
  *(Image *) parameters->pCounterData = (Image){.missing = UINT64_MAX};
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerSetConfig (CUpti_RangeProfiler_SetConfig_Params *parameters)
{
  /* Only a session's first index is obeyed. */
  ranges.pass = ranges.image ? ranges.pass : parameters->passIndex;
  ranges.n_passes = *(const size_t *) parameters->pConfig;
  ranges.replays = parameters->replayMode == CUPTI_KernelReplay;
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
  if (!ranges.replays)
    ranges.collected.missing = ranges.image->missing & ~(UINT64_C (1) << ranges.pass % 64);
  ranges.pass = (ranges.pass + 1) % ranges.n_passes;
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
