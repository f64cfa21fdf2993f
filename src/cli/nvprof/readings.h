/* The metrics and events of one process that the options ask for, launch by launch. */
#pragma once

#include "cli/nvprof/view.h"

typedef struct {
  const char *name;
  const char *label;
  const char *unit;
  gboolean is_event;
  guint n_instances; /* 0 if it has one value for the whole device */
  guint slot;        /* of its first value in a launch */
} WplCounter;

typedef struct {
  const char *kernel; /* as it is printed */
  WplId device;
  WplId track; /* 0 if the launch is not on the timeline */
  uint64_t correlation;
  int64_t duration_ns; /* 0 if unknown */
  double values[];     /* by slot; NAN where nothing was measured or asked for */
} WplReading;

typedef struct {
  GArray *counters;    /* WplCounter, events first, in the order of printing; each has a value */
  GPtrArray *launches; /* WplReading, each with a value */
  guint n_slots;
} WplReadings;

WplReadings *wpl_readings_new (const WplView *view);
void wpl_readings_free (WplReadings *readings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplReadings, wpl_readings_free)
