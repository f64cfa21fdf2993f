/* The names behind the numbers that nvprof stores. Each gives NULL for an unknown number. */
#pragma once

#include <stdint.h>

/* Keys of the metadata that only nvprof's listings need. The first two hold the ids of the file's
 * metrics and events, ascending and with spaces between; the others end in a context's or a
 * device's number. */
#define WPL_META_NVPROF_METRICS "nvprof_metrics"
#define WPL_META_NVPROF_EVENTS "nvprof_events"
#define WPL_META_NVPROF_CONTEXT "nvprof_context_name_"
#define WPL_META_NVPROF_POWER_LIMIT "nvprof_power_limit_mw_"

/* The names of marks on a unified-memory track. */
#define WPL_NVPROF_THRASHING "Page thrashing"
#define WPL_NVPROF_THROTTLING "Page throttling"
#define WPL_NVPROF_REMOTE_MAP "Remote mapping"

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
const char *wpl_nvprof_get_metric_label (uint32_t id);
const char *wpl_nvprof_get_event (uint32_t id);
