/* The checks behind a verdict. For src/analysis/kernel alone. */
#pragma once

#include "analysis/kernel/verdict.h"

/* Nsight Compute's: below the first nothing is a limit, and from the second a unit is at its. */
#define WPL_BUSY 0.6
#define WPL_SATURATED 0.8

typedef struct {
  const WplKernelProfile *profile;
  const double *of; /* its figures */
  WplVerdict *verdict;
  GPtrArray *texts;
} WplJudge;

/* These texts live as long as the judge. */
const char *wpl_judge_keep (WplJudge *judge, char *text);
const char *wpl_judge_say (WplJudge *judge, WplFigure figure);
const char *wpl_judge_say_percent (WplJudge *judge, double fraction);

/* The verdict's bound must be set. */
void wpl_judge_find_faults (WplJudge *judge);
