/* Carries a launch's counter data image from one run of the program to the next, for when each run
 * takes one pass. The images are files in the request's folder, which the collector makes and
 * tidies. There is one launch at a time. On failure, these have told the collector.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collector/wire.h"

/* If `resumes`, fills `image` with what the run before this one saved for the same launch. */
bool wpl_passes_begin (const char *kernel, const WplWireMeasuring *launch, bool resumes,
                       uint8_t *image, size_t size);

bool wpl_passes_save (const uint8_t *image, size_t size);

/* For a launch that failed: the next one has its ordinal, and must have its place too. */
void wpl_passes_cancel (void);
