#include "collector/inject/instructions.h"

#include <cupti_sass_metrics.h>
#include <cupti_target.h>
#include <stdlib.h>
#include <string.h>

#include "base/compare.h"
#include "collector/inject/channel.h"
#include "collector/inject/cubins.h"
#include "collector/inject/profiler.h"

static const char *const names[WPL_N_SASS_METRICS] = {
    [WPL_SASS_WARPS] = "smsp__sass_inst_executed",
    [WPL_SASS_THREADS] = "smsp__sass_thread_inst_executed",
    [WPL_SASS_THREADS_ON] = "smsp__sass_thread_inst_executed_pred_on",
    [WPL_SASS_LOADS] = "smsp__sass_inst_executed_op_ld",
    [WPL_SASS_GLOBAL] = "smsp__sass_inst_executed_op_global",
    [WPL_SASS_SECTORS] = "smsp__sass_sectors_mem_global",
    [WPL_SASS_IDEAL_SECTORS] = "smsp__sass_sectors_mem_global_ideal",
    [WPL_SASS_SHARED] = "smsp__sass_inst_executed_op_shared",
    [WPL_SASS_WAVEFRONTS] = "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared",
    [WPL_SASS_IDEAL_WAVEFRONTS] = "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal",
    [WPL_SASS_UNIFORM] = "smsp__sass_branch_targets_threads_uniform",
    [WPL_SASS_DIVERGED] = "smsp__sass_branch_targets_threads_divergent",
    [WPL_SASS_ASYNC_COPIES] = "smsp__sass_inst_executed_op_ldgsts",
    [WPL_SASS_MATRIX_LOADS] = "smsp__sass_inst_executed_op_shared_gmma",
};

/* A device has one configuration, whose code lies in the context that was current when it was made.
 * In any other, patched kernels crash; and CUPTI 13.0 refuses to make a second one. */
typedef struct {
  bool is_known;
  bool is_configured;
  CUcontext context; /* NULL unless that one is alive */
  bool has[WPL_N_SASS_METRICS];
  uint64_t ids[WPL_N_SASS_METRICS];
} Device;

static Device devices[WPL_WIRE_MAX_DEVICES];
static const Device *current;

static bool
configure (Device *device, uint32_t index)
{
  CUpti_Device_GetChipName_Params chip = WPL_PARAMETERS (Device_GetChipName, .deviceIndex = index);
  CUpti_SassMetrics_Config configs[WPL_N_SASS_METRICS];
  CUpti_SassMetricsSetConfig_Params set =
      WPL_PARAMETERS (SassMetricsSetConfig, .pConfigs = configs, .deviceIndex = index);

  if (!WPL_PROFILER_CALL (ProfilerInitialize, &WPL_PARAMETERS (Profiler_Initialize)) ||
      !WPL_PROFILER_CALL (DeviceGetChipName, &chip))
    return false;
  for (size_t i = 0; i < WPL_N_SASS_METRICS; i++) {
    CUpti_SassMetrics_GetProperties_Params find =
        WPL_PARAMETERS (SassMetrics_GetProperties, NULL, chip.pChipName, names[i]);
    CUptiResult result = WPL_PROFILER_TRY (SassMetricsGetProperties, &find);

    if (result != CUPTI_SUCCESS && i < WPL_SASS_FIRST_OPTIONAL)
      return wpl_profiler_check (result, names[i]);
    device->has[i] = result == CUPTI_SUCCESS;
    device->ids[i] = find.metric.metricId;
    if (device->has[i])
      configs[set.numOfMetricConfig++] = (CUpti_SassMetrics_Config){
          find.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU};
  }
  return WPL_PROFILER_CALL (SassMetricsSetConfig, &set);
}

static void
remove_context (CUcontext context)
{
  for (uint32_t i = 0; i < WPL_N_ITEMS (devices); i++) {
    if (devices[i].context == context) {
      WPL_PROFILER_TRY (SassMetricsUnsetConfig,
                        &WPL_PARAMETERS (SassMetricsUnsetConfig, .deviceIndex = i));
      devices[i].context = NULL;
    }
  }
}

static bool
begin (CUcontext context, const char *kernel, WplWireMeasuring *launch)
{
  Device *device = &devices[launch->device];

  if (!device->is_known) {
    device->is_known = true;
    device->is_configured = configure (device, launch->device);
    device->context = device->is_configured ? context : NULL;
  }
  if (device->is_configured && device->context != context)
    wpl_channel_send_status (WPL_STATUS_OTHER_CONTEXT, 0, "%s", "");
  current = device;
  return device->context == context && wpl_profiler_wait_for_gpu () &&
         WPL_PROFILER_CALL (SassMetricsEnable, &WPL_PARAMETERS (SassMetricsEnable, .ctx = context,
                                                                .enableLazyPatching = 1));
}

static const char *
get_name (const CUpti_SassMetrics_Data *record)
{
  return record->functionName ? record->functionName : "";
}

static int
compare_functions (const CUpti_SassMetrics_Data *a, const CUpti_SassMetrics_Data *b)
{
  return a->cubinCrc != b->cubinCrc ? WPL_COMPARE (a->cubinCrc, b->cubinCrc)
                                    : strcmp (get_name (a), get_name (b));
}

static int
compare_instructions (const void *a_pointer, const void *b_pointer)
{
  const CUpti_SassMetrics_Data *a = a_pointer;
  const CUpti_SassMetrics_Data *b = b_pointer;
  int order = compare_functions (a, b);

  return order != 0 ? order : WPL_COMPARE (a->pcOffset, b->pcOffset);
}

static void
add_values (WplWireCounts *counts, const CUpti_SassMetrics_InstanceValue *values, size_t n_values)
{
  for (size_t i = 0; i < n_values; i++)
    for (size_t j = 0; j < WPL_N_SASS_METRICS; j++)
      if (current->has[j] && current->ids[j] == values[i].metricId)
        counts->values[j] += values[i].value;
}

/* CUPTI has a record for each metric of each instruction, also of those that never ran. Returns
 * whether any did. */
static bool
send_records (CUpti_SassMetrics_Data *records, size_t n_records, size_t n_values)
{
  const CUpti_SassMetrics_Data *last_sent = NULL;

  qsort (records, n_records, sizeof *records, compare_instructions);
  for (size_t i = 0; i < n_records;) {
    const CUpti_SassMetrics_Data *first = &records[i];
    WplWireCounts counts = {first->pcOffset};

    for (; i < n_records && compare_instructions (first, &records[i]) == 0; i++)
      add_values (&counts, records[i].pInstanceValues, n_values);
    if (counts.values[WPL_SASS_WARPS] == 0)
      continue;
    if (!last_sent || compare_functions (last_sent, first) != 0)
      wpl_cubins_send_function (first->cubinCrc, first->functionIndex, first->functionName);
    wpl_channel_send (WPL_WIRE_COUNTS, &counts, sizeof counts, NULL, WPL_SEND_PATIENT);
    last_sent = first;
  }
  return last_sent != NULL;
}

static bool
fetch (CUcontext context)
{
  CUpti_SassMetricsGetDataProperties_Params size =
      WPL_PARAMETERS (SassMetricsGetDataProperties, .ctx = context);

  if (!WPL_PROFILER_CALL (SassMetricsGetDataProperties, &size))
    return false;

  size_t n_records = size.numOfPatchedInstructionRecords;
  CUpti_SassMetrics_Data *records = calloc (n_records + 1, sizeof *records);
  CUpti_SassMetrics_InstanceValue *values =
      calloc (n_records * size.numOfInstances + 1, sizeof *values);
  CUptiResult result = records && values ? CUPTI_SUCCESS : CUPTI_ERROR_OUT_OF_MEMORY;

  for (size_t i = 0; i < n_records && result == CUPTI_SUCCESS; i++)
    records[i] = (CUpti_SassMetrics_Data){sizeof *records,
                                          .pInstanceValues = &values[i * size.numOfInstances]};
  if (n_records > 0 && result == CUPTI_SUCCESS)
    result = WPL_PROFILER_TRY (SassMetricsFlushData,
                               &WPL_PARAMETERS (SassMetricsFlushData, NULL, context, n_records,
                                                size.numOfInstances, records));

  bool sent = result == CUPTI_SUCCESS && send_records (records, n_records, size.numOfInstances);
  if (wpl_profiler_check (result, "cuptiSassMetricsFlushData") && !sent)
    wpl_channel_send_status (WPL_STATUS_COUNTERS_FAILED, 0, "no instruction was counted");
  free (records);
  free (values);
  return sent;
}

/* Disabling takes the patches out again, so other launches run at their own speed. */
static bool
end (CUcontext context, bool launched, WplWireMeasured *result)
{
  bool measured = launched && wpl_profiler_wait_for_gpu () && fetch (context);

  return WPL_PROFILER_CALL (SassMetricsDisable,
                            &WPL_PARAMETERS (SassMetricsDisable, .ctx = context)) &&
         measured;
}

const WplMeter *
wpl_instructions_get_meter (void)
{
  static const WplMeter meter = {NULL, remove_context, begin, end};
  return &meter;
}
