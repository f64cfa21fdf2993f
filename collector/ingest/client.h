/* One recorded process, as the collector sees it, and what all of them share. Each file in this
 * folder turns one family of wire records into the trace's events.
 *
 * A record comes from memory that the program can overwrite. Its size has been checked against its
 * struct and its text is terminated; every other value in it must be checked before use.
 */
#pragma once

#include "collector/ingest/ingest.h"
#include "collector/wire.h"
#include "store/measurements.h"

typedef struct WplCode WplCode;

typedef struct {
  WplWriter *writer;
  WplIngestOptions options;
  int64_t start_ns; /* what --delay and --duration let through */
  int64_t end_ns;
  WplId host;
  GHashTable *devices;   /* UUID → device */
  GHashTable *processes; /* pid → its newest process */
  GHashTable *symbols;   /* path → WplSymbols */
  WplIngestSeen seen;
  gboolean has_work; /* in any process, also if it was unfinished or left out */
  GArray *idleness;  /* WplProblem: why processes had no work; each owns its message */
  WplMeasurementWriter *measurements;
  GPtrArray *metrics; /* WplMetricChoice; NULL unless counters are collected */
  char *pass_folder;  /* NULL unless the run takes one of several passes */
  WplCode *code;
} WplRun;

typedef struct WplPlaces WplPlaces;
typedef struct WplWork WplWork;
typedef struct WplCalls WplCalls;
typedef struct WplWaits WplWaits;
typedef struct WplRanges WplRanges;
typedef struct WplMemory WplMemory;
typedef struct WplStacks WplStacks;
typedef struct WplCapture WplCapture;
typedef struct WplCounters WplCounters;
typedef struct WplCounterSet WplCounterSet;
typedef struct WplActivity WplActivity;
typedef struct WplMeasured WplMeasured;
typedef struct WplSampledFunction WplSampledFunction;

typedef struct {
  WplRun *run;
  WplWriter *writer;
  WplId process;
  int64_t pid;
  char *name;
  char *cupti_path;

  gboolean uses_cuda;
  gboolean traced;    /* CUPTI is recording it */
  int64_t flushed_ns; /* all work that had finished by then has arrived */

  WplPlaces *places;
  WplWork *work;
  WplCalls *calls;
  WplWaits *waits;
  WplRanges *ranges;
  WplMemory *memory;
  WplStacks *stacks;
  WplCapture *capture;
  WplCounters *counters;
  WplActivity *activity; /* NULL until the first sample */
  WplMeasured *measured;
} WplClient;

/* How and when the recording of a process ended. */
typedef struct {
  int64_t time_ns;
  gboolean still_running;
  gboolean flushed; /* as its last act, so that all finished work has arrived */
  WplEnding ending;
  int code;
  const WplWireThread *threads; /* WPL_WIRE_MAX_THREADS of them */
} WplClientEnd;

/* A record's struct is followed by `extra_size` bytes, and then by zeros. Returns FALSE if the
 * record makes no sense. */
typedef gboolean WplRecordFunc (WplClient *client, const void *record, size_t extra_size);

/* client.c */
WplClient *wpl_client_new (WplRun *run, WplId process, int64_t pid);
void wpl_client_free (WplClient *client);
void wpl_client_read (WplClient *client, const WplRingRecord *record);
void wpl_client_end (WplClient *client, const WplClientEnd *end);
void wpl_client_add_event (WplClient *client, const WplEvent *event);
WplId wpl_client_intern_track (WplClient *client, WplTrack track);
WplId wpl_client_intern_site (WplClient *client, WplSite site, const char *name);

/* `problem` lacks its process and its message, which is formatted from the rest. */
void wpl_client_report (WplClient *client, WplProblem problem, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Takes `message`. It is reported only if the whole run has no GPU work, because launchers and
 * helpers often just look at the GPUs. */
void wpl_client_explain_idleness (WplClient *client, const char *kind, int64_t count,
                                  char *message);

/* The piece of text after `text`, or "" if the record's `end` comes first. */
const char *wpl_next_text (const char *text, const char *end);

/* places.c: devices, contexts and streams */
WplPlaces *wpl_places_new (void);
void wpl_places_free (WplPlaces *places);
WplRecordFunc wpl_places_read_device, wpl_places_read_context, wpl_places_read_stream,
    wpl_places_read_stream_name;
gboolean wpl_places_has_context (WplClient *client);
WplId wpl_places_intern_device (WplClient *client, uint32_t device);
WplId wpl_places_intern_stream (WplClient *client, uint32_t device, uint32_t context,
                                uint32_t stream);
/* Whether the context's device has yet to be described. */
gboolean wpl_places_awaits_device (WplClient *client, uint32_t context);
/* These two return 0 if the place is not known. `context` may be 0 for a stream. */
WplId wpl_places_find_device (WplClient *client, uint32_t context);
WplId wpl_places_find_stream (WplClient *client, uint32_t context, uint32_t stream);

/* work.c: kernels, copies and memsets */
WplWork *wpl_work_new (void);
void wpl_work_free (WplWork *work);
WplRecordFunc wpl_work_read_kernel_name, wpl_work_read_kernel, wpl_work_read_latency,
    wpl_work_read_copy, wpl_work_read_memset;
void wpl_work_note_flush (WplClient *client, const WplWireFlushed *flush);
void wpl_work_end (WplClient *client, const WplClientEnd *end);
/* Whether any arrived, also if it was unfinished or left out. */
gboolean wpl_work_has_any (WplClient *client);

/* calls.c: API calls, and the overhead within them */
WplCalls *wpl_calls_new (void);
void wpl_calls_free (WplCalls *calls);
WplRecordFunc wpl_calls_read_name, wpl_calls_read_thread_name, wpl_calls_read_call,
    wpl_calls_read_stack, wpl_calls_read_overhead;
void wpl_calls_end (WplClient *client, const WplClientEnd *end);
gboolean wpl_calls_saw_fatal_error (WplClient *client);

/* waits.c: synchronisation and events */
WplWaits *wpl_waits_new (void);
void wpl_waits_free (WplWaits *waits);
WplRecordFunc wpl_waits_read_action;
/* Writes those that came before the description of their device. */
void wpl_waits_write_early (WplClient *client, gboolean even_without_device);

/* ranges.c: NVTX */
WplRanges *wpl_ranges_new (void);
void wpl_ranges_free (WplRanges *ranges);
WplRecordFunc wpl_ranges_read;
void wpl_ranges_end (WplClient *client, const WplClientEnd *end);

/* memory.c: allocations and unified memory */
WplMemory *wpl_memory_new (void);
void wpl_memory_free (WplMemory *memory);
WplRecordFunc wpl_memory_read_allocation, wpl_memory_read_unified;
void wpl_memory_write_until (WplClient *client, int64_t time_ns);

/* stacks.c: call stacks */
WplStacks *wpl_stacks_new (void);
void wpl_stacks_free (WplStacks *stacks);
WplRecordFunc wpl_stacks_read_module;
WplId wpl_stacks_intern (WplClient *client, const uint64_t *addresses, uint32_t n_addresses);

/* capture.c: the parts of the run that are kept */
WplCapture *wpl_capture_new (void);
void wpl_capture_free (WplCapture *capture);
void wpl_capture_start (WplClient *client, int64_t time_ns);
void wpl_capture_stop (WplClient *client, int64_t time_ns);
void wpl_capture_note_call (WplClient *client, uint32_t correlation);
gboolean wpl_capture_keeps (WplClient *client, int64_t time_ns);
gboolean wpl_capture_keeps_work (WplClient *client, const WplWireWork *work);
/* For each finished launch outside a graph. */
void wpl_capture_count_launch (WplClient *client, const char *kernel, gboolean kept);
void wpl_capture_end (WplClient *client);

/* request.c: what to measure. It also sets the run's `metrics` and `pass_folder`. */
#define WPL_DURATION_COUNTER "gpu__time_duration.sum"
gboolean wpl_request_write (WplRun *run, const char *path, GError **error);
/* Removes the files of passes that no later run needs. */
void wpl_request_tidy (WplRun *run);

/* counters.c: hardware counters */
WplCounters *wpl_counters_new (void);
void wpl_counters_free (WplCounters *counters);
WplRecordFunc wpl_counters_read_name, wpl_counters_read_set, wpl_counters_read_values;
uint32_t wpl_counters_get_n_passes (WplClient *client, uint32_t device);
/* With the values of the record that is being read, or else with zeros. */
gboolean wpl_counter_set_evaluate (const WplCounterSet *set, const char *formula, double *value);

/* activity.c: counters over time */
void wpl_activity_append_plan (GString *plan);
void wpl_activity_report_missing (WplClient *client, const WplCounterSet *set, const char *chip);
void wpl_activity_add_sample (WplClient *client, const WplCounterSet *set,
                              const WplWireCounters *sample);
void wpl_activity_end (WplClient *client);

/* measured.c: measured launches, and their PC samples and instruction counts */
WplMeasured *wpl_measured_new (void);
void wpl_measured_free (WplMeasured *measured);
WplRecordFunc wpl_measured_read_begin, wpl_measured_read_end, wpl_measured_read_function,
    wpl_measured_read_samples, wpl_measured_read_counts;
WplMeasuredLaunch *wpl_measured_get_current (WplClient *client); /* or NULL */
gboolean wpl_measured_is_expected (WplClient *client, const WplWireWork *work);
/* For expected work. Returns TRUE if it is not to be drawn: it was replayed, so that its own times
 * mean nothing, or it is CUPTI's. */
gboolean wpl_measured_take_kernel (WplClient *client, const WplWireWork *work, const WplSite *site);

/* code.c: machine code and sources, shared by all processes */
WplCode *wpl_code_new (void);
void wpl_code_free (WplCode *code);
WplRecordFunc wpl_code_read_cubin;
WplSampledFunction *wpl_code_intern_function (WplClient *client, const WplWireFunction *record);
/* Stores the function's source lines up to this offset, and returns its id. */
WplId wpl_code_reach (WplRun *run, WplSampledFunction *function, uint64_t pc_offset);
void wpl_code_finish (WplRun *run);

/* explain.c: what CUPTI's and CUDA's failures mean */
WplRecordFunc wpl_explain_status;
char *wpl_explain_result (const char *call, int32_t result);
/* Whether CUDA fails every later call too. */
gboolean wpl_result_is_fatal (int32_t result);
