/* Opens a file of any format on a worker thread, with progress. */
#pragma once

#include "ui/job.h"

/* `trace` is lent, and NULL with an error. */
typedef void (*WplOpenedFunc) (gpointer owner, WplTrace *trace, const GError *error);

typedef struct WplOpening WplOpening;

/* The result is lent until `opened` runs or the job is cancelled. */
WplOpening *wpl_opening_start (WplJob *job, const char *path, WplOpenedFunc opened, gpointer owner);

/* From 0 to 1, or negative while unknown. */
double wpl_opening_get_progress (WplOpening *opening);
