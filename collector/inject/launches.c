#include "collector/inject/launches.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/kernel-choice.h"
#include "collector/inject/calls.h"
#include "collector/inject/channel.h"
#include "collector/inject/flusher.h"
#include "collector/inject/profiler.h"
#include "collector/inject/request.h"

#define MAX_FAILURES 3

typedef enum {
  CALL_OTHER,
  CALL_LAUNCH,
  CALL_LAUNCH_WITH_CONFIG,
  CALL_LAUNCH_GRAPH,
  CALL_BEGIN_CAPTURE,
  CALL_END_CAPTURE,
  CALL_PROFILER_START,
  CALL_PROFILER_STOP,
} Role;

typedef struct {
  uint8_t role; /* Role */
  bool per_thread_stream;
} Call;

/* Launches of one kernel to measure, both ends included. */
typedef struct Span {
  struct Span *next;
  uint64_t first;
  uint64_t last;
} Span;

typedef struct {
  const char *name;
  Span *wanted;
  uint64_t n_launches; /* outside graphs */
  uint64_t n_counted;  /* those of them in the part of the run that is kept */
} Kernel;

/* The launch call that a thread is inside. */
typedef struct {
  unsigned depth;
  bool busy;
  bool measuring;
  bool counted;
  bool has_paused; /* the flush thread */
  Kernel *kernel;
} Thread;

static const struct {
  const char *name;
  Role role;
} roles[] = {
    {"cuLaunchKernel", CALL_LAUNCH},
    {"cuLaunchCooperativeKernel", CALL_LAUNCH},
    {"cuLaunchKernelEx", CALL_LAUNCH_WITH_CONFIG},
    {"cuGraphLaunch", CALL_LAUNCH_GRAPH},
    {"cuStreamBeginCapture", CALL_BEGIN_CAPTURE},
    {"cuStreamBeginCaptureToGraph", CALL_BEGIN_CAPTURE},
    {"cuStreamEndCapture", CALL_END_CAPTURE},
    {"cuProfilerStart", CALL_PROFILER_START},
    {"cuProfilerStop", CALL_PROFILER_STOP},
};

static const WplMeter *meter;
static Call calls[WPL_WIRE_DRIVER_CALLS];
static regex_t pattern;
static _Thread_local Thread this_thread;

static atomic_int n_captures;
static atomic_bool profiler_started;
static atomic_bool finished;
static _Atomic uint32_t last_measured;

static pthread_mutex_t kernels_lock = PTHREAD_MUTEX_INITIALIZER;
static void *kernels; /* a tree, for tsearch() */

/* Every launch holds it to read, and a measured one to write. It guards the meter and these two. */
static pthread_rwlock_t gpu_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static uint64_t n_listed; /* launches that were asked for by number, and are yet to come */
static int n_failures;    /* in a row */

static int
compare_kernels (const void *a, const void *b)
{
  return strcmp (((const Kernel *) a)->name, ((const Kernel *) b)->name);
}

static void
want (Kernel *kernel, uint64_t first, uint64_t last)
{
  Span *span = malloc (sizeof *span);

  if (span) {
    *span = (Span){kernel->wanted, first, last};
    kernel->wanted = span;
  }
}

static bool
matches_pattern (const char *name)
{
  char *(*demangle) (const char *, char *, size_t *, int *) = NULL;
  void *library = *wpl_request.kernels ? dlopen ("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL) : NULL;

  if (library && strncmp (name, "_Z", 2) == 0)
    demangle = (__typeof__ (demangle)) dlsym (library, "__cxa_demangle");

  char *demangled = demangle ? demangle (name, NULL, NULL, NULL) : NULL;
  bool matches = wpl_kernel_pattern_matches (&pattern, name, demangled);
  free (demangled);
  return matches;
}

static void
choose_by_pattern (Kernel *kernel)
{
  const WplWireRequest *request = &wpl_request.numbers;

  if (!matches_pattern (kernel->name))
    return;
  if (wpl_kernel_name_is_communication (kernel->name))
    wpl_channel_send_status (WPL_STATUS_KERNEL_SKIPPED, 0, "%s", kernel->name);
  else
    want (kernel, request->launch_skip + 1, request->launch_skip + request->launch_count);
}

/* NULL if memory has run out. */
static Kernel *
intern_kernel (const char *name)
{
  Kernel **found = (Kernel **) tfind (&(Kernel){name}, &kernels, compare_kernels);

  if (found)
    return *found;

  Kernel *kernel = calloc (1, sizeof *kernel + strlen (name) + 1);
  if (kernel)
    kernel->name = memcpy (kernel + 1, name, strlen (name) + 1);
  if (!kernel || !tsearch (kernel, &kernels, compare_kernels)) {
    free (kernel);
    return NULL;
  }
  if (!*wpl_request.launches)
    choose_by_pattern (kernel);
  return kernel;
}

static void
read_list (void)
{
  for (char *rest = wpl_request.launches; rest && *rest;) {
    char *line = strsep (&rest, "\n");
    uint64_t first = strtoull (line, &line, 10);
    uint64_t last = strtoull (line, &line, 10);
    Kernel *kernel = *line == ' ' && first <= last ? intern_kernel (line + 1) : NULL;

    if (kernel) {
      want (kernel, first, last);
      n_listed += last - first + 1;
    }
  }
}

static void
watch_calls (void)
{
  for (CUpti_CallbackId id = 1; id < WPL_WIRE_DRIVER_CALLS; id++) {
    const char *name = NULL;

    if (wpl_cupti.GetCallbackName (CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || !name)
      continue;
    for (size_t i = 0; i < WPL_N_ITEMS (roles); i++) {
      size_t length = strlen (roles[i].name);

      if (strcspn (name, "_") == length && strncmp (name, roles[i].name, length) == 0) {
        calls[id] = (Call){roles[i].role, strstr (name, "_ptsz") != NULL};
        wpl_cupti.EnableCallback (1, wpl_cupti.subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
      }
    }
  }
}

void
wpl_launches_enable (const WplMeter *chosen)
{
  if (!chosen)
    return;
  if (wpl_kernel_pattern_compile (&pattern, wpl_request.kernels) != 0) {
    wpl_profiler_check (CUPTI_ERROR_INVALID_PARAMETER, wpl_request.kernels);
    return;
  }
  meter = chosen;
  read_list ();
  watch_calls ();
  wpl_cupti.EnableCallback (1, wpl_cupti.subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                            CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

/* Such a call only adds a node to a graph. */
static bool
is_captured (Call call, const CUpti_CallbackData *data)
{
  if (n_captures == 0)
    return false;

  /* A cooperative launch has the same arguments as a plain one. */
  const cuLaunchKernel_params *plain = data->functionParams;
  const cuLaunchKernelEx_params *extended = data->functionParams;
  CUresult (*ask) (CUstream, CUstreamCaptureStatus *) =
      (__typeof__ (ask)) wpl_profiler_find_in_driver (
          call.per_thread_stream ? "cuStreamIsCapturing_ptsz" : "cuStreamIsCapturing");
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;

  if (!ask || (call.role == CALL_LAUNCH_WITH_CONFIG && !extended->config))
    return true;
  return ask (call.role == CALL_LAUNCH ? plain->hStream : extended->config->hStream, &status) !=
             CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static bool
is_in_kept_part (void)
{
  const WplWireRequest *request = &wpl_request.numbers;
  int64_t now_ns = wpl_now_ns ();

  return now_ns >= request->start_ns && now_ns < request->end_ns &&
         (profiler_started || !request->after_profiler_start);
}

/* Returns the launch's ordinal if it is to be measured, or else 0. */
static uint64_t
count_launch (Thread *thread, const char *name)
{
  uint64_t ordinal = 0;

  pthread_mutex_lock (&kernels_lock);
  Kernel *kernel = thread->kernel = intern_kernel (name);
  if (kernel) {
    thread->counted = is_in_kept_part ();
    kernel->n_launches++;
    kernel->n_counted += thread->counted;
    for (const Span *span = kernel->wanted; span && thread->counted; span = span->next)
      if (span->first <= kernel->n_counted && kernel->n_counted <= span->last)
        ordinal = kernel->n_launches;
  }
  pthread_mutex_unlock (&kernels_lock);
  return ordinal;
}

/* A launch that failed is on no timeline. */
static void
uncount_launch (Thread *thread)
{
  pthread_mutex_lock (&kernels_lock);
  thread->kernel->n_launches--;
  thread->kernel->n_counted -= thread->counted;
  pthread_mutex_unlock (&kernels_lock);
}

static void
note_outcome (bool measured)
{
  n_failures = measured ? 0 : n_failures + 1;
  if (n_failures < MAX_FAILURES && (n_listed == 0 || --n_listed > 0))
    return;
  finished = true;
  if (meter->finish)
    meter->finish ();
}

static bool
begin_measuring (const CUpti_CallbackData *data, uint64_t ordinal)
{
  WplWireMeasuring launch = {.ordinal = ordinal, .correlation = data->correlationId};

  if (finished)
    return false;

  CUptiResult result = wpl_cupti.GetDeviceId (data->context, &launch.device);
  if (launch.device >= WPL_WIRE_MAX_DEVICES)
    result = CUPTI_ERROR_INVALID_DEVICE;
  if (!wpl_profiler_check (result, "cuptiGetDeviceId") ||
      !meter->begin (data->context, data->symbolName, &launch)) {
    note_outcome (false);
    return false;
  }
  launch.time_ns = wpl_now_ns ();
  wpl_channel_send (WPL_WIRE_MEASURING, &launch, sizeof launch, data->symbolName, WPL_SEND_PATIENT);
  return true;
}

static void
enter_launch (Thread *thread, Call call, const CUpti_CallbackData *data)
{
  uint64_t ordinal = 0;

  thread->kernel = NULL;
  if (call.role != CALL_LAUNCH_GRAPH && !finished && data->symbolName && !is_captured (call, data))
    ordinal = count_launch (thread, data->symbolName);

  /* Measuring waits for the whole context, which would spoil a capture in any stream. */
  if (ordinal > 0 && n_captures > 0) {
    wpl_channel_send_status (WPL_STATUS_LAUNCH_SKIPPED, 0, "%s", data->symbolName);
    ordinal = 0;
  }
  if (ordinal > 0)
    pthread_rwlock_wrlock (&gpu_lock);
  else
    pthread_rwlock_rdlock (&gpu_lock);
  /* CUPTI 13.0 has hung in a launch that it patched, and the flush thread with it. */
  thread->has_paused = ordinal > 0 && wpl_channel_wants (WPL_FEATURES_THAT_PATCH);
  if (thread->has_paused)
    wpl_flusher_pause ();
  thread->measuring = ordinal > 0 && begin_measuring (data, ordinal);
}

static void
leave_launch (Thread *thread, const CUpti_CallbackData *data, bool launched)
{
  if (thread->measuring) {
    WplWireMeasured result = {0};

    result.succeeded = meter->end (data->context, launched, &result) && launched;
    if (result.succeeded && data->correlationId > last_measured)
      last_measured = data->correlationId;
    wpl_channel_send (WPL_WIRE_MEASURED, &result, sizeof result, NULL, WPL_SEND_PATIENT);
    if (launched)
      note_outcome (result.succeeded);
  }
  if (thread->kernel && !launched)
    uncount_launch (thread);
  if (thread->has_paused)
    wpl_flusher_resume ();
  pthread_rwlock_unlock (&gpu_lock);
}

static void
handle_launch (Call call, const CUpti_CallbackData *data, bool succeeded)
{
  Thread *thread = &this_thread;

  thread->busy = true;
  if (data->callbackSite == CUPTI_API_ENTER) {
    if (thread->depth++ == 0)
      enter_launch (thread, call, data);
  } else if (thread->depth > 0 && --thread->depth == 0) {
    leave_launch (thread, data, succeeded);
  }
  thread->busy = false;
}

void
wpl_launches_handle_call (CUpti_CallbackId id, const CUpti_CallbackData *data)
{
  Call call = calls[id % WPL_WIRE_DRIVER_CALLS];

  if (call.role == CALL_OTHER)
    return;

  bool leaving = data->callbackSite == CUPTI_API_EXIT;
  CUresult result = leaving ? *(const CUresult *) data->functionReturnValue : CUDA_SUCCESS;
  switch (call.role) {
  case CALL_BEGIN_CAPTURE:
    n_captures += leaving && result == CUDA_SUCCESS;
    break;
  case CALL_END_CAPTURE:
    n_captures -= leaving && wpl_calls_has_ended_capture (result);
    break;
  case CALL_PROFILER_START:
  case CALL_PROFILER_STOP:
    profiler_started = call.role == CALL_PROFILER_START;
    break;
  default:
    handle_launch (call, data, result == CUDA_SUCCESS);
  }
}

static void
tell_meter (void (*function) (CUcontext), CUcontext context)
{
  if (!function || this_thread.busy || this_thread.depth > 0)
    return;
  pthread_rwlock_wrlock (&gpu_lock);
  this_thread.busy = true;
  function (context);
  this_thread.busy = false;
  pthread_rwlock_unlock (&gpu_lock);
}

void
wpl_launches_add_context (CUcontext context)
{
  if (meter && !finished)
    tell_meter (meter->add_context, context);
}

void
wpl_launches_remove_context (CUcontext context)
{
  if (meter)
    tell_meter (meter->remove_context, context);
}

bool
wpl_launches_is_busy (void)
{
  return meter && this_thread.busy;
}

uint32_t
wpl_launches_get_last_measured (void)
{
  return last_measured;
}
