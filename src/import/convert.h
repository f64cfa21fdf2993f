/* Turns one file into one trace: unwraps it until a reader can take it, and runs that reader. */
#pragma once

#include "import/scratch.h"
#include "store/writer.h"

typedef struct {
  const char *name; /* the file as the user named it, for messages */
  WplScratch *scratch;
  WplProgressFunc progress; /* nullable */
  gpointer user_data;
  GCancellable *cancellable; /* nullable */
} WplConversion;

/* Converts the regular file at `path`. Returns the path of the trace, which is in the scratch
 * folder, or is `path` itself if that is a trace already. */
const char *wpl_convert (const WplConversion *conversion, const char *path, GError **error);

/* Has the user's nsys export a report, which must lie in the scratch folder. Returns the path of
 * the database. */
const char *wpl_convert_nsys_report (const WplConversion *conversion, const char *report,
                                     GError **error);

/* Reports the progress of one part of a job as that of the whole: pass the slice as user data. */
typedef struct {
  WplProgressFunc progress; /* nullable */
  gpointer user_data;
  double from;
  double to;
} WplProgressSlice;

void wpl_progress_slice_report (double fraction, gpointer data);
