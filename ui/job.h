/* Runs a query on a worker thread, for an owner that only cares about the latest answer.
 *
 * Embed a zeroed WplJob in the owner, one for each question that it asks, and call
 * wpl_job_cancel() in dispose(). After that, nothing touches the job or its owner. Every function
 * here belongs to the main thread.
 */
#pragma once

#include <gio/gio.h>

#include "store/trace.h"

typedef struct {
  /* Runs on a worker, so it may use only its arguments. */
  gpointer (*work) (WplTrace *trace, gpointer input, GCancellable *cancellable);
  /* Runs on the main thread unless the job was cancelled, and takes the result. `trace` and `input`
   * are those that work() had. */
  void (*done) (gpointer owner, WplTrace *trace, gpointer input, gpointer result);
  GDestroyNotify free_input;  /* nullable */
  GDestroyNotify free_result; /* nullable; for a result that came too late */
} WplJobType;

typedef struct WplJobRequest WplJobRequest;

typedef struct {
  WplJobRequest *running;
  WplJobRequest *waiting;
} WplJob;

/* Cancels what the job was doing, and starts anew. Takes `input`; `trace` is nullable. */
void wpl_job_run (WplJob *job, const WplJobType *type, gpointer owner, WplTrace *trace,
                  gpointer input);

/* Like wpl_job_run(), but lets the running request finish first. Use it when the trace has grown:
 * otherwise a query that takes longer than one refresh would never be answered. */
void wpl_job_queue (WplJob *job, const WplJobType *type, gpointer owner, WplTrace *trace,
                    gpointer input);

void wpl_job_cancel (WplJob *job);
gboolean wpl_job_is_running (const WplJob *job);

/* How many requests, of all jobs, are still on a worker. */
guint wpl_job_count_running (void);
