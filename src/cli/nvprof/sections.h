/* The sections of nvprof's output. Each prints nothing if the process has nothing for it. */
#pragma once

#include "cli/nvprof/view.h"

/* All that the options ask for, in nvprof's order, from "Profiling result:" on. */
void wpl_print_result (const WplView *view);

/* Events added up by the name that is printed. */
typedef GHashTable WplTotals;

WplTotals *wpl_totals_new (void);

/* The strings must outlive the totals. A row is known by its key, which is usually its name. */
WplTally *wpl_totals_get (WplTotals *totals, const char *key, const char *name);
void wpl_totals_add (WplTotals *totals, const char *name, int64_t duration_ns);

typedef struct {
  const char *label; /* "GPU activities" */
  WplTotals *totals;
  gboolean decides_units;
} WplSummaryPart;

/* One table with the parts one below the other. */
void wpl_print_totals (WplPrinter *printer, const WplSummaryPart *parts, guint n_parts);

/* `device` is 0 for all. */
void wpl_print_summary (const WplView *view, WplPrints prints, WplId device);
void wpl_print_system_summary (const WplView *view, WplId device);
void wpl_print_counters_over_time (const WplView *view);
void wpl_print_unified_summary (const WplView *view, WplId device);

void wpl_print_ranges (const WplView *view, WplPrints prints);
void wpl_print_trace (const WplView *view);
void wpl_print_dependencies (const WplView *view);

/* Metrics and events, then PC samples. Returns FALSE if the process has no metric or event. */
gboolean wpl_print_counters (const WplView *view);
void wpl_print_pc_samples (const WplView *view);

/* What the names of the trace's unified-memory marks stand for. */
typedef enum {
  WPL_PAGE_MARK_NONE,
  WPL_PAGE_MARK_THRASHING,
  WPL_PAGE_MARK_THROTTLING,
  WPL_PAGE_MARK_REMOTE_MAP,
} WplPageMark;

WplPageMark wpl_view_get_page_mark (const WplView *view, const WplEvent *event);

/* Device 0 is the CPU. */
gboolean wpl_view_is_thrashing_on (const WplView *view, const WplEvent *event, WplId device);

typedef enum {
  WPL_SENSOR_SM_CLOCK,
  WPL_SENSOR_MEMORY_CLOCK,
  WPL_SENSOR_TEMPERATURE,
  WPL_SENSOR_POWER,
  WPL_SENSOR_FAN,
  WPL_N_SENSORS
} WplSensor;

/* Gives a sample in nvprof's unit. Returns WPL_N_SENSORS for one of another counter. */
WplSensor wpl_view_read_sensor (const WplView *view, const WplEvent *sample, int64_t *reading);

/* Samples belong to a device, not to a process. */
WplCursor *wpl_view_new_sample_cursor (const WplView *view, WplId device);
