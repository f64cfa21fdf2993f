/* Samples each GPU's power, clocks and temperature into counter tracks. NVML's calls can take many
 * milliseconds, so a thread of its own makes them.
 */
#pragma once

#include "collector/ingest/ingest.h"

typedef struct WplSampler WplSampler;

/* Keeps the samples from `start_ns` to `end_ns`. `writer` and `ingest` must outlive the result. */
WplSampler *wpl_sampler_new (WplWriter *writer, WplIngest *ingest, int64_t start_ns,
                             int64_t end_ns);

/* Writes the samples taken since the last call, for the GPUs that the program has used. */
void wpl_sampler_drain (WplSampler *sampler);

/* Writes the last samples, or a problem that says why there are none. */
void wpl_sampler_free (WplSampler *sampler);
