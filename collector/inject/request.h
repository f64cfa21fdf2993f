/* What the collector wants measured, read from the file that WPL_ENV_REQUEST names. */
#pragma once

#include "collector/wire.h"

typedef struct {
  WplWireRequest numbers;
  const char *plan;        /* as in metrics/perfworks.h */
  const char *kernels;     /* a pattern, or "" for all */
  char *launches;          /* lines of "FIRST LAST NAME", or "" to go by the pattern */
  const char *pass_folder; /* for passes.h, or "" unless the program runs once for each pass */
} WplRequest;

extern WplRequest wpl_request;

/* On failure it has told the collector. */
bool wpl_request_load (void);
