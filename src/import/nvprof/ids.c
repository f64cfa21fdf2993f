#include "import/nvprof/ids.h"

#include <glib.h>

/* One metric or event has a different id on each architecture. */
#define MAX_IDS 12

typedef struct {
  const char *name;
  WplNvprofValueKind kind;
  uint32_t ids[MAX_IDS];
  const char *label;
} Counter;

#include "import/nvprof/id-tables.inc"

const char *
wpl_nvprof_get_runtime_call (uint32_t callback_id)
{
  return callback_id < G_N_ELEMENTS (runtime_calls) ? runtime_calls[callback_id] : NULL;
}

const char *
wpl_nvprof_get_driver_call (uint32_t callback_id)
{
  return callback_id < G_N_ELEMENTS (driver_calls) ? driver_calls[callback_id] : NULL;
}

static const Counter *
find_counter (const Counter *counters, size_t n_counters, uint32_t id)
{
  for (size_t i = 0; i < n_counters; i++) {
    for (int k = 0; k < MAX_IDS && counters[i].ids[k] != 0; k++) {
      if (counters[i].ids[k] == id)
        return &counters[i];
    }
  }
  return NULL;
}

const char *
wpl_nvprof_get_metric (uint32_t id, WplNvprofValueKind *kind)
{
  const Counter *metric = find_counter (metrics, G_N_ELEMENTS (metrics), id);

  if (!metric)
    return NULL;
  *kind = metric->kind;
  return metric->name;
}

const char *
wpl_nvprof_get_metric_label (uint32_t id)
{
  const Counter *metric = find_counter (metrics, G_N_ELEMENTS (metrics), id);

  return metric ? metric->label : NULL;
}

const char *
wpl_nvprof_get_event (uint32_t id)
{
  const Counter *event = find_counter (events, G_N_ELEMENTS (events), id);

  return event ? event->name : NULL;
}
