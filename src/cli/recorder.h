/* Records a program in this terminal, for every command that does. Nothing goes to stdout, which is
 * the program's.
 */
#pragma once

#include "session/run.h"
#include "store/trace.h"

typedef struct {
  char *trace_path; /* NULL if the program never ran */
  int pid;
  int exit_status; /* for our own exit: the program's, or one of WPL_EXIT_* */
  int term_signal; /* that ended the program, or 0 */
  gboolean by_ctrl_c;
} WplRecorded;

/* Runs the preflight and the recording, printing their messages, and returns when both the program
 * and the recording have ended. */
WplRecorded wpl_record (const WplSettings *settings);

/* The same for a command that prints from the trace, which it returns unless the program never ran.
 * Without an `output` in the settings the trace has no name, and lies in `scratch` or, if that is
 * NULL, with the temporary files. `on_run` (nullable) may connect to the run's signals. */
typedef void (*WplFollowFunc) (WplRun *run, gpointer user_data);
WplTrace *wpl_record_and_open (const WplSettings *settings, const char *scratch,
                               WplFollowFunc on_run, gpointer user_data, WplRecorded *recorded,
                               GError **error);

/* Frees the result, and returns the status to exit with. After Ctrl+C it may not return. */
int wpl_recorded_conclude (WplRecorded *recorded);
