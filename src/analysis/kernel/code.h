/* A kernel's instructions and source lines, with the samples and counts that fell on each. */
#pragma once

#include <gio/gio.h>

#include "analysis/kernel/stalls.h"
#include "store/measurements.h"

typedef enum {
  WPL_COST_SAMPLES,
  WPL_COST_EXECUTED,
  WPL_COST_LOADS, /* this and the next two are each followed by their transactions and the ideal */
  WPL_COST_LOAD_TRANSACTIONS,
  WPL_COST_LOAD_IDEAL,
  WPL_COST_STORES,
  WPL_COST_STORE_TRANSACTIONS,
  WPL_COST_STORE_IDEAL,
  WPL_COST_SHARED,
  WPL_COST_SHARED_TRANSACTIONS,
  WPL_COST_SHARED_IDEAL,
  WPL_COST_BRANCHES,
  WPL_COST_DIVERGED,
  WPL_N_COSTS
} WplCost;

/* An instruction, or a source line with the sum of its instructions. */
typedef struct {
  WplId file; /* 0 if the instruction has no line */
  uint32_t line;
  WplId function; /* these three are for instructions only */
  uint64_t pc_offset;
  const char *sass; /* nullable */
  double heat;      /* its share of the samples or, without any, of the executed instructions */
  double costs[WPL_N_COSTS];
  double stalls[WPL_N_STALLS]; /* samples */
} WplCodeSpot;

typedef struct {
  WplId id;
  const char *path;
  const char *name; /* without its folder */
  const char *text; /* nullable */
  double heat;
} WplCodeFile;

typedef struct {
  GArray *instructions; /* of WplCodeSpot, by function and offset */
  GArray *lines;        /* of WplCodeSpot, hottest first */
  GArray *files;        /* of WplCodeFile, hottest first */
  GArray *functions;    /* of WplCodeFunction, by id */
  WplCodeSpot total;
  gboolean has_sass;
  char *sass_problem; /* why not, if it was asked for */
  GStringChunk *strings;
} WplKernelCode;

/* Takes samples from one measured launch and counts from another or the same; either may be 0.
 * Returns NULL if there are neither. It borrows strings from `measurements`. */
WplKernelCode *wpl_kernel_code_new (WplMeasurements *measurements, WplId sampled, WplId counted,
                                    gboolean with_sass, GCancellable *cancellable);
void wpl_kernel_code_free (WplKernelCode *code);

char *wpl_source_file_read (const char *path, GError **error);

/* Gives the text to the source files of that name, and returns whether there are any. */
gboolean wpl_kernel_code_set_source (WplKernelCode *code, const char *name, const char *text);

/* NULL for an unknown id. */
const WplCodeFile *wpl_kernel_code_find_file (const WplKernelCode *code, WplId file);

/* The source lines or, without any, the instructions. */
const GArray *wpl_kernel_code_get_spots (const WplKernelCode *code);

/* Of those, the one that scores highest; NULL if none is above 0. */
const WplCodeSpot *wpl_kernel_code_find_worst (const WplKernelCode *code,
                                               double (*score) (const WplCodeSpot *spot));
const WplCodeSpot *wpl_kernel_code_find_hottest (const WplKernelCode *code);

/* "stencil.cu:42", or "offset 0x01a0". */
char *wpl_kernel_code_dup_place (const WplKernelCode *code, const WplCodeSpot *spot);

/* Its line of source without the indent, or else its SASS. NULL if there is neither. */
char *wpl_kernel_code_dup_text (const WplKernelCode *code, const WplCodeSpot *spot);

/* What is wrong there, such as "8.00 transactions per load, where 4.00 would do"; or NULL. */
char *wpl_code_spot_dup_remarks (const WplCodeSpot *spot);

/* Transactions beyond the ideal, for WPL_COST_LOADS, WPL_COST_STORES or WPL_COST_SHARED. */
double wpl_code_spot_count_excess (const WplCodeSpot *spot, WplCost accesses);
