/* A made-up training run of any size, the same every time: 8 threads launch 200 kernels in steps of
 * 600 onto 32 streams of two GPUs, with nanosecond jitter, copies, ranges, rare long kernels,
 * stalls, overlap within a stream, and records that arrive late.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Commits as a recording of 2 million events a second would. Returns the CPU seconds spent in the
 * writer alone, and aborts on failure. */
double wpl_bench_write_synthetic (const char *path, int64_t n_events);

double wpl_bench_get_cpu_seconds (void);
