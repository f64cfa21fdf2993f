/* Finds what would stop a recording, before anything starts. It never executes the program, and
 * gives an error only where the launch is certain to fail; a doubt is a warning.
 */
#pragma once

#include "session/settings.h"

/* What a recording exits with when the program never ran. */
#define WPL_EXIT_OWN_FAILURE 125
#define WPL_EXIT_CANNOT_RUN 126
#define WPL_EXIT_NOT_FOUND 127

typedef enum {
  WPL_CHECK_OK,
  WPL_CHECK_NOTE,
  WPL_CHECK_WARNING,
  WPL_CHECK_ERROR,
} WplCheckLevel;

/* The `field` of a message about the program. */
#define WPL_FIELD_ID_COMMAND "command"

/* The texts are translated, valid UTF-8 and plain: escape them for markup. */
typedef struct {
  const char *field; /* WPL_FIELD_ID_COMMAND, or a WplOption's id: "directory", "env", "output"… */
  const char *kind;  /* stable id, such as "missing-library" */
  WplCheckLevel level;
  char *cause;
  char *fix;       /* may be NULL */
  int exit_status; /* for an error */
} WplCheck;

/* Returns WplChecks, errors first; none if all is well. It reads files, so a window calls it from a
 * worker thread, on a copy of the settings. It does not connect to a host: the run checks the
 * program there. */
GPtrArray *wpl_preflight (const WplSettings *settings);

/* The first error, or NULL if the recording can start. */
const WplCheck *wpl_checks_find_error (const GPtrArray *checks);

/* For those who make checks. Adding takes `cause` and `fix`. */
GPtrArray *wpl_checks_new (void);
WplCheck *wpl_checks_add (GPtrArray *checks, const char *field, const char *kind,
                          WplCheckLevel level, char *cause, char *fix);
