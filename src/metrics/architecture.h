/* What one multiprocessor (SM) of a GPU can hold, from Kepler to Blackwell. */
#pragma once

#include "store/model.h"

#define WPL_WARP_SIZE 32

typedef struct {
  uint32_t compute_major;
  uint32_t compute_minor;
  const char *family; /* "Hopper"; NULL for a GPU that is newer than the table */
  uint32_t max_warps;
  uint32_t max_blocks;
  uint32_t shared_bytes;
  uint32_t registers;
  uint32_t registers_per_block;
  uint32_t partitions;            /* each has an equal share of the registers */
  uint32_t shared_unit_bytes;     /* a block's shared memory is rounded up to this */
  uint32_t reserved_shared_bytes; /* what the driver adds to every block */
} WplArchitecture;

/* Returns the table of known architectures, oldest first. */
const WplArchitecture *wpl_architecture_list (size_t *count);

/* Takes the limits that the device states, and the rest from the table. Returns FALSE if the trace
 * gives no compute capability, or gives one outside the table without the limits. */
gboolean wpl_architecture_for_device (const WplDevice *device, WplArchitecture *architecture);
