/* What holds a kernel back, in plain words: the bound, then the faults that explain it. */
#pragma once

#include "analysis/kernel/profile.h"

typedef enum {
  WPL_BOUND_UNKNOWN,
  WPL_BOUND_MEMORY,
  WPL_BOUND_COMPUTE,
  WPL_BOUND_BOTH,
  WPL_BOUND_LATENCY,
  WPL_BOUND_LAUNCH_SHAPE,
} WplBound;

typedef enum {
  WPL_FAULT_SMALL_GRID,
  WPL_FAULT_UNCOALESCED,
  WPL_FAULT_BANK_CONFLICTS,
  WPL_FAULT_SPILLS,
  WPL_FAULT_PARTIAL_WARPS,
  WPL_FAULT_DIVERGENCE,
  WPL_FAULT_LOW_OCCUPANCY,
  WPL_FAULT_TAIL,
  WPL_FAULT_IMBALANCE,
  WPL_FAULT_FP64,
  WPL_FAULT_STALL,
  WPL_N_FAULTS
} WplFaultKind;

typedef struct {
  WplFaultKind kind;
  char *title;
  char *evidence;
  char *advice;
  double gain; /* an estimate of the share of the kernel's time that a fix saves; NAN for none */
  double work_gain;        /* the same, of what it takes beyond starting and ending */
  const WplCodeSpot *spot; /* where it is worst; nullable; the profile's */
} WplKernelFault;

typedef struct {
  WplBound bound;
  char *title;
  char *evidence;
  char *advice;   /* NULL if the faults say it all */
  char *caveat;   /* why the counters are missing, or may mislead; nullable */
  GArray *faults; /* of WplKernelFault, the largest gain first */
} WplVerdict;

/* The profile must outlive it. */
WplVerdict *wpl_verdict_new (const WplKernelProfile *profile);
void wpl_verdict_free (WplVerdict *verdict);

/* Stable words for scripts, such as "launch-shape" and "bank-conflicts". */
const char *wpl_bound_get_id (WplBound bound);
const char *wpl_fault_get_id (WplFaultKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplVerdict, wpl_verdict_free)
