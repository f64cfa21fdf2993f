/* The receiving end of a recording. Each process that loads libwarpline-inject.so connects to a
 * private socket and hands over a ring; this drains the rings, checks every byte, and feeds a
 * WplWriter. It starts nothing, sends no signal and never commits: its caller does.
 *
 * One thread. Times in the trace are CLOCK_REALTIME nanoseconds, which is CUPTI's clock.
 */
#pragma once

#include "store/writer.h"

/* Call wpl_ingest_drain() at least this often. */
#define WPL_INGEST_INTERVAL_MS 20

typedef struct WplIngest WplIngest;

typedef enum {
  WPL_CAPTURE_ALL,
  WPL_CAPTURE_PROFILER_API, /* between cudaProfilerStart() and cudaProfilerStop() */
  WPL_CAPTURE_NVTX_RANGE,   /* while a range named `capture_range` is open */
} WplCaptureMode;

/* All zeros is the default recording. */
typedef struct {
  gboolean gpu_only;       /* --trace gpu: no API calls or syncs; NVTX is still recorded */
  gboolean all_calls;      /* also the noise calls, such as cudaGetLastError() */
  gboolean unified_memory; /* faults and migrations */
  gboolean allocations;    /* and the "Memory in use" counter */
  gboolean call_stacks;    /* of launches */
  int64_t delay_ns;        /* leave out what starts earlier than this after wpl_ingest_new() */
  int64_t duration_ns;     /* and what starts later than this after the delay; 0 for no limit */
  WplCaptureMode capture;
  const char *capture_range;
  const char *cupti_path; /* NULL to search, as collector/find-cupti.h describes */

  /* As in WplSettings, for this very run. At most one of the first four. */
  const char *metrics;
  gboolean pc_sampling;
  gboolean instruction_counts;
  gboolean pm_sampling;
  const char *kernels;
  const char *launches;
  int launch_skip;
  int launch_count;
  int pc_period_log2;
  int64_t pm_interval_ns;
  gboolean no_replay;
  const char *pass_folder; /* with that, if this run takes one of several passes; else NULL */
  int pass;
} WplIngestOptions;

/* What has arrived so far, for progress and for explaining an empty result. */
typedef struct {
  guint n_processes;      /* that loaded the library, for CUDA or only for NVTX */
  guint n_cuda_processes; /* that initialised CUDA */
  guint n_connected;      /* that are still running */
  int64_t n_events;
  int64_t n_gpu_events; /* kernels, copies and memsets */
} WplIngestSeen;

/* `writer` must outlive the result. */
WplIngest *wpl_ingest_new (WplWriter *writer, const WplIngestOptions *options, GError **error);

/* Also removes the socket. Processes that still run stop recording and carry on. */
void wpl_ingest_free (WplIngest *ingest);

/* Takes `envp` and returns it with the variables that make a program record itself.
 * `library_path` is the absolute path of libwarpline-inject.so. */
char **wpl_ingest_edit_environment (WplIngest *ingest, char **envp, const char *library_path);

/* Becomes readable when wpl_ingest_drain() has something urgent to do: a process has come or gone.
 */
int wpl_ingest_get_fd (WplIngest *ingest);

/* Never blocks. Returns TRUE if it stopped early to let the caller run, and should be called again
 * at once. */
gboolean wpl_ingest_drain (WplIngest *ingest);

/* Asks every process for all its finished work, and drains until each has answered or `timeout_ms`
 * has passed; FALSE if one did not answer. Call it before passing on a signal. */
gboolean wpl_ingest_flush (WplIngest *ingest, int timeout_ms);

/* The same, for processes that are about to get SIGKILL. It also brings the work that finished
 * behind a hung kernel, and ends their recording of GPU work. */
gboolean wpl_ingest_flush_for_kill (WplIngest *ingest, int timeout_ms);

/* Drains what is left; closes open ranges; reports, for each process that was stopped, killed or is
 * still running, every thread's last call and the launches that never finished; and adds the
 * problems that explain an empty result of a process that initialised CUDA. Follow it with
 * wpl_writer_finish(). Only the getters below and freeing may follow. */
void wpl_ingest_finish (WplIngest *ingest);

WplIngestSeen wpl_ingest_get_seen (WplIngest *ingest);

/* The trace's process for `pid`, added if it has none yet: for the started program's exit status.
 */
WplId wpl_ingest_intern_process (WplIngest *ingest, int64_t pid);

/* The trace's device with this UUID ("GPU-…", as NVML spells it), or 0 if no process has used it.
 */
WplId wpl_ingest_find_device (WplIngest *ingest, const char *uuid);

/* The present on the trace's clock. */
int64_t wpl_ingest_now_ns (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplIngest, wpl_ingest_free)
