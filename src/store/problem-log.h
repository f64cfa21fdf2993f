/* The problems of a trace that is being written, with equal ones folded into one. */
#pragma once

#include "store/sink.h"

typedef struct WplProblemLog WplProblemLog;

WplProblemLog *wpl_problem_log_new (void);
void wpl_problem_log_free (WplProblemLog *log);
void wpl_problem_log_add (WplProblemLog *log, const WplProblem *problem);

/* Writes those that have changed. */
void wpl_problem_log_flush (WplProblemLog *log, WplSink *sink);
