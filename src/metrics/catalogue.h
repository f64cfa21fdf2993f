/* The hardware metrics that Warpline knows by name: a choice of Perfworks' (Nsight Compute's), and
 * nvprof's metrics and events in nvprof's units. The entries are data, in the .inc files here.
 *
 * Each entry is a formula over Perfworks counters (see formula.h), and is stored in a trace under
 * the entry's name on every GPU. Any other Perfworks name can be collected too, as it stands.
 */
#pragma once

#include <glib.h>

typedef enum {
  WPL_METRIC_PERFWORKS,
  WPL_METRIC_NVPROF,
  WPL_METRIC_NVPROF_EVENT,
} WplMetricFamily;

typedef enum {
  WPL_METRICS_BASIC = 1 << 0,
  WPL_METRICS_THROUGHPUT = 1 << 1,
  WPL_METRICS_MEMORY = 1 << 2,
  WPL_METRICS_COMPUTE = 1 << 3,
  WPL_METRICS_STALLS = 1 << 4,
  WPL_METRICS_ROOFLINE = 1 << 5,
} WplMetricGroups;

typedef struct {
  const char *name;
  const char *unit;        /* as store/measurements.h spells it; "%" runs to 100 */
  WplMetricGroups groups;  /* which sets hold it */
  const char *description; /* pass to _(); for nvprof's metrics, the label that nvprof prints */
  const char *formula;     /* NULL if no GPU since Turing can measure it */
  const char *near;        /* the entry to suggest where a GPU lacks this one, or NULL */
  WplMetricFamily family;
} WplMetric;

typedef struct {
  const char *name;
  const char *description; /* pass to _() */
  WplMetricFamily family;
  WplMetricGroups groups; /* 0 for the whole family */
} WplMetricSet;

/* Both end with a NULL name. */
const WplMetric *wpl_catalogue_get_metrics (void);
const WplMetricSet *wpl_catalogue_get_sets (void);

/* NULL if there is none. "inst_executed" is a metric and an event, of one value. */
const WplMetric *wpl_catalogue_find (const char *name);

gboolean wpl_metric_set_holds (const WplMetricSet *set, const WplMetric *metric);

/* Whether the text has the form of a Perfworks name, such as "dram__bytes.sum". */
gboolean wpl_metric_name_is_perfworks (const char *name);

/* The unit, as the catalogue spells it, of a counter for which Perfworks names `unit`. */
const char *wpl_metric_unit_from_perfworks (const char *name, const char *unit);

/* One metric that the user asked for. */
typedef struct {
  char *name;
  char *formula;          /* NULL as in WplMetric */
  const WplMetric *entry; /* NULL for a Perfworks name that the catalogue does not hold */
  gboolean by_name;       /* and not just as part of a set */
} WplMetricChoice;

/* Turns metrics, events and sets with commas between them into WplMetricChoices, in that order and
 * each once. An unknown name is an error that lists the nearest. */
GPtrArray *wpl_catalogue_choose (const char *list, GError **error);
