/* The names behind the numbers that nvprof stores. Each gives NULL for an unknown number. */
#pragma once

#include <stdint.h>

/* As CUPTI's CUpti_MetricValueKind. */
typedef enum {
  WPL_NVPROF_DOUBLE,
  WPL_NVPROF_UINT64,
  WPL_NVPROF_PERCENT,
  WPL_NVPROF_THROUGHPUT,
  WPL_NVPROF_INT64,
  WPL_NVPROF_LEVEL,
} WplNvprofValueKind;

const char *wpl_nvprof_get_runtime_call (uint32_t callback_id);
const char *wpl_nvprof_get_driver_call (uint32_t callback_id);
const char *wpl_nvprof_get_metric (uint32_t id, WplNvprofValueKind *kind);
const char *wpl_nvprof_get_event (uint32_t id);
