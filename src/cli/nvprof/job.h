/* One call of `warpline nvprof`: its options, and where its text goes. */
#pragma once

#include "cli/nvprof/options.h"

typedef struct {
  const WplNvprofOptions *options;
  WplPrinter printer;
  char *log_path; /* of the file that the printer has open, or NULL */
} WplNvprofJob;

/* The printer starts on stderr. Clearing returns FALSE, having said why, if text was lost. */
void wpl_nvprof_job_init (WplNvprofJob *job, const WplNvprofOptions *options);
gboolean wpl_nvprof_job_clear (WplNvprofJob *job);

/* Turns to --log-file as it is named for this process. Says why if it returns FALSE. */
gboolean wpl_nvprof_job_open_log (WplNvprofJob *job, int pid);

/* Whether the log's name depends on the process. */
gboolean wpl_nvprof_job_has_log_per_process (const WplNvprofJob *job);

/* Goes to the log, and to stderr too if the log is a file or --quiet is given. */
void wpl_nvprof_job_fail (WplNvprofJob *job, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Also if it has no events. Only a trace that Warpline recorded says so. */
gboolean wpl_nvprof_has_started_cuda (const WplTrace *trace, WplId process);

/* The result of each process, and then what is wrong with the trace. */
void wpl_nvprof_job_report (WplNvprofJob *job, WplTrace *trace, gboolean is_live);

/* The things that nvprof can do. Each returns the exit status. `attached` is NULL to start the
 * command, and else the settings of a process that asked to be recorded. */
int wpl_nvprof_record (WplNvprofJob *job, WplSettings *attached);
int wpl_nvprof_record_all (WplNvprofJob *job);
int wpl_nvprof_query (WplNvprofJob *job);
int wpl_nvprof_print_topology (WplNvprofJob *job);
