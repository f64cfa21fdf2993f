/* Counts what was repaired, lost or left out of a Chrome trace, and where each first happened. */
#pragma once

#include "import/chrome/parser.h"
#include "import/importer.h"

typedef enum {
  /* The values of WplRepair come first. */
  WPL_FAULT_DAMAGED = WPL_N_REPAIRS,
  WPL_FAULT_TOO_DEEP,
  WPL_FAULT_TOO_LARGE,
  WPL_FAULT_GAVE_UP,
  WPL_FAULT_CUT_SHORT,
  WPL_FAULT_UNCLOSED,
  WPL_FAULT_NO_TIME,
  WPL_FAULT_UNTIMED_WORK,
  WPL_FAULT_REPEATED,
  WPL_FAULT_NEVER_ENDED,
  WPL_FAULT_NEVER_BEGAN,
  WPL_FAULT_FLOWS,
  WPL_FAULT_UNKNOWN_PHASE,
  WPL_FAULT_TOO_MANY_OPEN,
  WPL_FAULT_DETAILS,
  WPL_FAULT_RANGE_PROFILER,
  WPL_FAULT_SEVERAL_PROCESSES,
  WPL_N_FAULTS
} WplFault;

/* All zeros is none. */
typedef struct {
  int64_t counts[WPL_N_FAULTS];
  int64_t first_offsets[WPL_N_FAULTS];
} WplFaults;

/* A fault of the whole file has offset -1. */
static inline void
wpl_faults_add (WplFaults *faults, WplFault fault, int64_t offset)
{
  if (faults->counts[fault]++ == 0 || offset < faults->first_offsets[fault])
    faults->first_offsets[fault] = offset;
}

/* Records each kind as a problem of the trace. */
void wpl_faults_report (const WplFaults *faults, WplImporter *importer);

/* Describes the first kind of loss, or returns NULL if nothing was lost. */
char *wpl_faults_describe_loss (const WplFaults *faults);
