/* Tells formats apart by their first bytes, and explains the files that cannot be read. */
#pragma once

#include <glib.h>

typedef enum {
  WPL_FORMAT_WARPLINE,
  WPL_FORMAT_SQLITE,       /* of nvprof, of Nsight Systems, or of neither */
  WPL_FORMAT_NVVP_SESSION, /* XML around databases */
  WPL_FORMAT_NSYS_REPORT,
  WPL_FORMAT_GZIP,
  WPL_FORMAT_CHROME,
  WPL_FORMAT_CUDA_PROFILE,
  WPL_FORMAT_LISTING,
  WPL_FORMAT_TEXT,   /* may yet hold a listing, below a program's output */
  WPL_FORMAT_CLOSED, /* a profile that cannot be read */
  WPL_FORMAT_OTHER,
} WplFormat;

/* `head` has a NUL after its `size` bytes. For the last two formats, `reason` (nullable) gets the
 * end of a sentence that begins "Cannot read FILE: ". */
WplFormat wpl_sniff (const char *head, size_t size, const char **reason);

/* The reason for a file that is nothing in particular. */
const char *wpl_sniff_get_unknown_reason (void);
