/* SASS text, from NVIDIA's nvdisasm: nothing else knows the encoding. */
#pragma once

#include <gio/gio.h>

#include "store/measurements.h"

typedef struct {
  uint64_t pc_offset;
  char *text;
} WplSassLine;

/* Returns a function's WplSassLine, by offset. The error says how to get nvdisasm, or why it
 * failed. The last few results are remembered, so the array must not be changed. */
GArray *wpl_disassemble (GBytes *cubin, const WplCodeFunction *function, GCancellable *cancellable,
                         GError **error);

/* Returns the WplSassLine in what nvdisasm printed, which it cuts up. */
GArray *wpl_sass_parse (char *listing);
