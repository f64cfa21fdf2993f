/* The most arithmetic that a GPU can do at a given number of operations per byte, and where a
 * kernel stands. Ceilings are the GPU's units, from its counters or else a table, times its clock.
 */
#pragma once

#include "analysis/kernel/profile.h"

typedef enum {
  WPL_ROOF_FP64,
  WPL_ROOF_FP32,
  WPL_ROOF_TENSOR, /* for the type in use, or else for FP16 */
  WPL_N_ROOFS
} WplRoof;

typedef struct {
  double bytes_per_s;
  double ceilings[WPL_N_ROOFS];    /* operations per second; 0 where the GPU has no such unit */
  double achieved[WPL_N_ROOFS];    /* the same; 0 where the kernel does next to none */
  double intensities[WPL_N_ROOFS]; /* operations per byte of device memory traffic */
} WplRoofline;

/* Returns FALSE if the GPU's peaks, the traffic or any arithmetic is missing. */
gboolean wpl_roofline_compute (const WplKernelProfile *profile, WplRoofline *roofline);

const char *wpl_roof_get_label (WplRoof roof);

/* "51.2 TFLOP/s". */
char *wpl_format_operation_rate (double per_s);
