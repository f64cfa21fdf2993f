/* Warpline's error domain. A message says what failed, on which path, why, and what to do next. */
#pragma once

#include <glib.h>

#define WPL_ERROR (wpl_error_quark ())

typedef enum {
  WPL_ERROR_FAILED,
  WPL_ERROR_USAGE,       /* a wrong option or value */
  WPL_ERROR_IO,          /* the system refused to read or write */
  WPL_ERROR_EXISTS,      /* the output would overwrite a file */
  WPL_ERROR_UNSUPPORTED, /* not a format, or a version, that we read */
  WPL_ERROR_DAMAGED,
  WPL_ERROR_LIMIT, /* past a stated limit of size or nesting */
} WplError;

GQuark wpl_error_quark (void);
