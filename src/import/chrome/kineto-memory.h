/* Turns Kineto's "[memory]" instants into allocations and counters. They are about tensors, which
 * come from PyTorch's own pool; cudaMalloc shows among the calls. */
#pragma once

#include "import/chrome/context.h"

/* Starts as all zeros. */
typedef struct {
  WplId allocation_name;
  WplId release_name;
  WplId allocated_label;
  WplId reserved_label;
  WplId unit;
  WplId reserved_track; /* where the reserve was last noted, and at what size */
  int64_t reserved_bytes;
} WplKinetoMemory;

void wpl_kineto_memory_read (WplKinetoMemory *memory, WplChrome *chrome, WplId process);
