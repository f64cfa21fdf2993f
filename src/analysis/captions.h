/* Translated words for the parts of a trace, as the inspector and the event list use them. */
#pragma once

#include "metrics/occupancy.h"
#include "store/trace.h"

const char *wpl_caption_kind (WplKind kind);
const char *wpl_caption_copy_kind (WplCopyKind kind);

/* NULL for WPL_MEMORY_UNKNOWN. */
const char *wpl_caption_memory_kind (WplMemoryKind kind);

/* The rest return new strings, which may hold the user's text. */

/* "GPU 0", with its rank or host if the trace has others that it could be taken for. */
char *wpl_caption_device_number (const WplTrace *trace, WplId device);

/* "NVIDIA H100 (0)", likewise. */
char *wpl_caption_device (const WplTrace *trace, WplId device);

/* "python (4121)". */
char *wpl_caption_process (const WplTrace *trace, WplId process);

/* "Stream 7" or "Thread 4121", with its name, and with its GPU if there are several. */
char *wpl_caption_track (const WplTrace *trace, WplId track);

/* "128 × 4", without trailing ones. NULL if the trace does not give the size. */
char *wpl_caption_dimensions (const uint32_t size[3]);

/* "registers, shared memory". NULL at full occupancy. */
char *wpl_caption_limiters (const WplOccupancy *occupancy);
