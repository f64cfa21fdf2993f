#include "collector/inject/pc-samples.h"

#include <cupti_pcsampling.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "collector/inject/channel.h"
#include "collector/inject/cubins.h"
#include "collector/inject/profiler.h"
#include "collector/inject/request.h"

/* CUPTI does not promise to hand over the samples that it says remain. */
#define MAX_EMPTY_FETCHES 1000

#define MAX_REASONS 128
#define BATCH_PCS 4096

/* All but the first three calls take these parameters alone. */
#define CALL_ON_CONTEXT(name, context)                                     \
  WPL_PROFILER_CALL (PCSampling##name, (&(CUpti_PCSampling##name##Params){ \
                                           CUpti_PCSampling##name##ParamsSize, .ctx = (context)}))

typedef struct {
  CUpti_PCSamplingData data;
  CUpti_PCSamplingPCData pcs[BATCH_PCS];
  CUpti_PCSamplingStallReason reasons[BATCH_PCS][MAX_REASONS];
} Batch;

typedef struct Sampler {
  LIST_ENTRY (Sampler) link;
  CUcontext context;
  size_t n_reasons;
  uint32_t reason_ids[MAX_REASONS];
  char reason_names[MAX_REASONS][CUPTI_STALL_REASON_STRING_SIZE];
  /* CUPTI 13.0 hands over nothing if it is asked to fill the buffer that it collects in. */
  Batch collected;
  Batch fetched;
} Sampler;

static LIST_HEAD (, Sampler) samplers;

static Sampler *
find_sampler (CUcontext context)
{
  Sampler *sampler = LIST_FIRST (&samplers);

  while (sampler && sampler->context != context)
    sampler = LIST_NEXT (sampler, link);
  return sampler;
}

static void
init_batch (Batch *batch)
{
  batch->data = (CUpti_PCSamplingData){sizeof batch->data, BATCH_PCS, .pPcData = batch->pcs};
  for (size_t i = 0; i < BATCH_PCS; i++)
    batch->pcs[i] = (CUpti_PCSamplingPCData){sizeof *batch->pcs, .stallReason = batch->reasons[i]};
}

static bool
list_reasons (Sampler *sampler)
{
  char *names[MAX_REASONS];
  CUpti_PCSamplingGetNumStallReasonsParams count = {CUpti_PCSamplingGetNumStallReasonsParamsSize,
                                                    NULL, sampler->context, &sampler->n_reasons};

  if (!WPL_PROFILER_CALL (PCSamplingGetNumStallReasons, &count))
    return false;
  if (sampler->n_reasons == 0 || sampler->n_reasons > MAX_REASONS)
    return wpl_profiler_check (CUPTI_ERROR_NOT_SUPPORTED, "cuptiPCSamplingGetNumStallReasons");
  for (size_t i = 0; i < MAX_REASONS; i++)
    names[i] = sampler->reason_names[i];

  CUpti_PCSamplingGetStallReasonsParams list = {CUpti_PCSamplingGetStallReasonsParamsSize,
                                                .ctx = sampler->context, sampler->n_reasons,
                                                sampler->reason_ids, names};
  return WPL_PROFILER_CALL (PCSamplingGetStallReasons, &list);
}

static bool
configure (Sampler *sampler)
{
  CUpti_PCSamplingConfigurationInfo attributes[] = {
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
       .attributeData.samplingDataBufferData = {&sampler->collected.data}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
       .attributeData.stallReasonData = {sampler->n_reasons, sampler->reason_ids}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE,
       .attributeData.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL,
       .attributeData.enableStartStopControlData = {1}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
       .attributeData.samplingPeriodData = {wpl_request.numbers.pc_period_log2}},
  };
  CUpti_PCSamplingConfigurationInfoParams set = {CUpti_PCSamplingConfigurationInfoParamsSize, NULL,
                                                 sampler->context, WPL_N_ITEMS (attributes),
                                                 attributes};

  init_batch (&sampler->collected);
  init_batch (&sampler->fetched);
  return WPL_PROFILER_CALL (PCSamplingSetConfigurationAttribute, &set);
}

/* CUPTI must see the modules being loaded, so this cannot wait for the first launch. */
static void
add_context (CUcontext context)
{
  Sampler *sampler = calloc (1, sizeof *sampler);

  if (sampler && CALL_ON_CONTEXT (Enable, context)) {
    sampler->context = context;
    if (list_reasons (sampler) && configure (sampler)) {
      LIST_INSERT_HEAD (&samplers, sampler, link);
      return;
    }
    CALL_ON_CONTEXT (Disable, context);
  }
  free (sampler);
}

static void
remove_context (CUcontext context)
{
  Sampler *sampler = find_sampler (context);

  if (!sampler)
    return;
  WPL_PROFILER_TRY (PCSamplingDisable, &(CUpti_PCSamplingDisableParams){
                                           CUpti_PCSamplingDisableParamsSize, .ctx = context});
  LIST_REMOVE (sampler, link);
  free (sampler);
}

static bool
begin (CUcontext context, const char *kernel, WplWireMeasuring *launch)
{
  launch->period_log2 = wpl_request.numbers.pc_period_log2;
  return find_sampler (context) && wpl_profiler_wait_for_gpu () && CALL_ON_CONTEXT (Start, context);
}

static void
send_reasons (const Sampler *sampler, const CUpti_PCSamplingPCData *pc)
{
  for (size_t i = 0; i < pc->stallReasonCount && i < MAX_REASONS; i++) {
    const WplWirePcSamples record = {pc->pcOffset, pc->stallReason[i].samples};

    for (size_t j = 0; j < sampler->n_reasons && record.samples > 0; j++)
      if (sampler->reason_ids[j] == pc->stallReason[i].pcSamplingStallReasonIndex)
        wpl_channel_send (WPL_WIRE_PC_SAMPLES, &record, sizeof record, sampler->reason_names[j],
                          WPL_SEND_PATIENT);
  }
}

static void
send_batch (const Sampler *sampler)
{
  const Batch *batch = &sampler->fetched;

  for (size_t i = 0; i < batch->data.totalNumPcs && i < BATCH_PCS; i++) {
    const CUpti_PCSamplingPCData *pc = &batch->pcs[i];

    if (i == 0 || pc->cubinCrc != pc[-1].cubinCrc || pc->functionIndex != pc[-1].functionIndex)
      wpl_cubins_send_function (pc->cubinCrc, pc->functionIndex, pc->functionName);
    send_reasons (sampler, pc);
  }
}

static bool
fetch (Sampler *sampler, WplWireMeasured *result)
{
  CUpti_PCSamplingData *data = &sampler->fetched.data;
  CUpti_PCSamplingGetDataParams get = {CUpti_PCSamplingGetDataParamsSize, NULL, sampler->context,
                                       data};
  int n_empty = 0;

  do {
    init_batch (&sampler->fetched);
    if (!WPL_PROFILER_CALL (PCSamplingGetData, &get))
      return false;
    result->dropped_samples += data->droppedSamples;
    send_batch (sampler);
    n_empty = data->totalNumPcs > 0 ? 0 : n_empty + 1;
  } while (n_empty == 0 || (data->remainingNumPcs > 0 && n_empty < MAX_EMPTY_FETCHES));
  return true;
}

static bool
end (CUcontext context, bool launched, WplWireMeasured *result)
{
  bool has_run = wpl_profiler_wait_for_gpu ();

  return CALL_ON_CONTEXT (Stop, context) && fetch (find_sampler (context), result) && has_run;
}

const WplMeter *
wpl_pc_samples_get_meter (void)
{
  static const WplMeter meter = {add_context, remove_context, begin, end};
  return &meter;
}
