#include "collector/ingest/client.h"

#include <glib/gi18n.h>

#include "base/compare.h"
#include "base/units.h"

#define RESULT_NOT_READY 600
#define MAX_FAILURES 16 /* different pairs of call and result that are explained */
#define MAX_REPORTED_THREADS 32

typedef struct {
  char *name;
  WplId site; /* 0 until one is kept */
  gboolean launches;
} CallType;

typedef struct {
  uint32_t id;
  WplId tracks[2]; /* runtime and driver */
  WplId next_stack;
  gboolean named_by_nvtx;
  uint32_t last_call;
  int64_t last_end_ns;
} Thread;

typedef struct {
  uint32_t call;
  int32_t result;
  int64_t count;
} Failure;

struct WplCalls {
  CallType types[WPL_WIRE_MAX_CALLS];
  GHashTable *threads; /* id → Thread */
  Failure failures[MAX_FAILURES];
  guint n_failures;
  gboolean saw_fatal_error;
  gboolean launched;
  gboolean launch_failed;
};

static const char *const overhead_names[WPL_N_OVERHEADS] = {
    [WPL_OVERHEAD_OTHER] = "Other overhead",
    [WPL_OVERHEAD_JIT] = "JIT compilation",
    [WPL_OVERHEAD_FLUSH] = "Profiler: flush",
    [WPL_OVERHEAD_INSTRUMENTATION] = "Profiler: instrumentation",
    [WPL_OVERHEAD_RESOURCE] = "Profiler: resources",
    [WPL_OVERHEAD_MODULE_LOADING] = "Module loading",
    [WPL_OVERHEAD_FUNCTION_LOADING] = "Lazy function loading",
    [WPL_OVERHEAD_QUEUE_FULL] = "Command buffer full",
    [WPL_OVERHEAD_BUFFER_REQUEST] = "Profiler: new buffer",
    [WPL_OVERHEAD_UNIFIED_MEMORY] = "Profiler: unified memory set-up",
};

WplCalls *
wpl_calls_new (void)
{
  WplCalls *calls = g_new0 (WplCalls, 1);

  calls->threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return calls;
}

void
wpl_calls_free (WplCalls *calls)
{
  for (size_t i = 0; i < G_N_ELEMENTS (calls->types); i++)
    g_free (calls->types[i].name);
  g_hash_table_unref (calls->threads);
  g_free (calls);
}

gboolean
wpl_calls_saw_fatal_error (WplClient *client)
{
  return client->calls->saw_fatal_error;
}

static Thread *
ensure_thread (WplCalls *calls, uint32_t id)
{
  Thread *thread = g_hash_table_lookup (calls->threads, GUINT_TO_POINTER (id));

  if (G_UNLIKELY (!thread)) {
    thread = g_new0 (Thread, 1);
    thread->id = id;
    g_hash_table_insert (calls->threads, GUINT_TO_POINTER (id), thread);
  }
  return thread;
}

gboolean
wpl_calls_read_thread_name (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireName *record = data;
  Thread *thread = ensure_thread (client->calls, record->id);

  if (record->flags & WPL_NAME_FROM_NVTX || !thread->named_by_nvtx)
    wpl_writer_name_thread (client->writer, client->process, record->id,
                            (const char *) (record + 1));
  thread->named_by_nvtx |= (record->flags & WPL_NAME_FROM_NVTX) != 0;
  return TRUE;
}

gboolean
wpl_calls_read_name (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireName *record = data;

  if (record->id == 0 || record->id >= WPL_WIRE_MAX_CALLS || client->calls->types[record->id].name)
    return FALSE;
  client->calls->types[record->id] = (CallType){
      .name = g_utf8_make_valid ((const char *) (record + 1), -1),
      .launches = (record->flags & WPL_NAME_OF_LAUNCH) != 0,
  };
  return TRUE;
}

static gboolean
is_known (const WplCalls *calls, uint32_t call)
{
  return call < WPL_WIRE_MAX_CALLS && calls->types[call].name != NULL;
}

static WplId
intern_call_site (WplClient *client, uint32_t call, WplSiteFlags flags)
{
  WplKind kind = call >= WPL_WIRE_DRIVER_CALLS ? WPL_KIND_DRIVER_CALL : WPL_KIND_RUNTIME_CALL;

  return wpl_client_intern_site (client, (WplSite){kind, .flags = flags},
                                 client->calls->types[call].name);
}

static void
add_call (WplClient *client, Thread *thread, const WplWireCall *record, WplId site)
{
  gboolean driver = record->call >= WPL_WIRE_DRIVER_CALLS;

  if (G_UNLIKELY (thread->tracks[driver] == 0))
    thread->tracks[driver] = wpl_client_intern_track (
        client,
        (WplTrack){driver ? WPL_TRACK_DRIVER_API : WPL_TRACK_RUNTIME_API, .native_id = thread->id});
  wpl_client_add_event (
      client,
      &(WplEvent){
          .start_ns = record->start_ns,
          .end_ns = record->end_ns,
          .correlation = record->correlation,
          .track = thread->tracks[driver],
          .site = site,
          .fields = {[WPL_FIELD_RESULT] = record->result, [WPL_FIELD_STACK] = thread->next_stack},
      });
}

static gboolean
keeps_call (WplClient *client, int64_t start_ns)
{
  return !client->run->options.gpu_only && wpl_capture_keeps (client, start_ns);
}

static void
report_failure (WplClient *client, const char *kind, const WplWireCall *record)
{
  g_autofree char *message =
      wpl_explain_result (client->calls->types[record->call].name, record->result);

  wpl_client_report (client, (WplProblem){kind, .severity = WPL_SEVERITY_WARNING}, "%s", message);
}

static void
note_failure (WplClient *client, const WplWireCall *record)
{
  WplCalls *calls = client->calls;
  guint i = 0;

  /* Every call after a fatal error fails too, which would only bury the first. */
  if (record->result == RESULT_NOT_READY || calls->saw_fatal_error)
    return;
  if (wpl_result_is_fatal (record->result)) {
    calls->saw_fatal_error = TRUE;
    report_failure (client, "gpu-error", record);
    return;
  }
  if (calls->types[record->call].launches) {
    calls->launch_failed = TRUE;
    report_failure (client, "launch-failed", record);
    return;
  }

  while (i < calls->n_failures &&
         (calls->failures[i].call != record->call || calls->failures[i].result != record->result))
    i++;
  if (i == calls->n_failures && i < MAX_FAILURES)
    calls->failures[calls->n_failures++] = (Failure){record->call, record->result};
  if (i < calls->n_failures)
    calls->failures[i].count++;
}

gboolean
wpl_calls_read_call (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireCall *record = data;
  WplCalls *calls = client->calls;

  if (!is_known (calls, record->call))
    return FALSE;

  CallType *type = &calls->types[record->call];
  Thread *thread = ensure_thread (calls, record->thread);
  if (keeps_call (client, record->start_ns)) {
    if (G_UNLIKELY (type->site == 0))
      type->site = intern_call_site (client, record->call, 0);
    add_call (client, thread, record, type->site);
  }
  thread->next_stack = 0;
  thread->last_call = record->call;
  thread->last_end_ns = record->end_ns;
  wpl_capture_note_call (client, record->correlation);

  if (G_UNLIKELY (record->result != 0))
    note_failure (client, record);
  else
    calls->launched |= type->launches;
  return TRUE;
}

gboolean
wpl_calls_read_stack (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireStack *record = data;

  if (record->n_frames > WPL_WIRE_MAX_FRAMES || record->n_frames * sizeof (uint64_t) > extra_size)
    return FALSE;
  ensure_thread (client->calls, record->thread)->next_stack =
      wpl_stacks_intern (client, (const uint64_t *) (record + 1), record->n_frames);
  return TRUE;
}

gboolean
wpl_calls_read_overhead (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireOverhead *record = data;

  if (record->cause >= WPL_N_OVERHEADS)
    return FALSE;
  if (keeps_call (client, record->start_ns))
    wpl_client_add_event (
        client, &(WplEvent){
                    .start_ns = record->start_ns,
                    .end_ns = record->end_ns,
                    .track = wpl_client_intern_track (
                        client, (WplTrack){WPL_TRACK_OVERHEAD, .native_id = record->thread}),
                    .site = wpl_client_intern_site (client, (WplSite){WPL_KIND_OVERHEAD},
                                                    overhead_names[record->cause]),
                });
  return TRUE;
}

static char *
format_time_since (int64_t then_ns, int64_t now_ns)
{
  return wpl_format_duration (now_ns - CLAMP (then_ns, 0, now_ns));
}

static void
end_unfinished_call (WplClient *client, const WplWireThread *slot, const WplClientEnd *end,
                     gboolean report)
{
  const WplWireCall call = {slot->start_ns, end->time_ns, slot->thread, slot->call,
                            slot->correlation};

  if (call.thread == 0 || !is_known (client->calls, call.call) || call.start_ns > call.end_ns)
    return;

  Thread *thread = ensure_thread (client->calls, call.thread);
  thread->last_call = 0;
  if (keeps_call (client, call.start_ns))
    add_call (client, thread, &call, intern_call_site (client, call.call, WPL_SITE_UNFINISHED));
  if (report) {
    g_autofree char *duration = format_time_since (call.start_ns, call.end_ns);

    wpl_client_report (client, (WplProblem){"unfinished-call", .severity = WPL_SEVERITY_WARNING},
                       _ ("Thread %u was still in %s at the end, and had been for %s."), thread->id,
                       client->calls->types[call.call].name, duration);
  }
}

static int
compare_latest_first (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const Thread *) b)->last_end_ns, ((const Thread *) a)->last_end_ns);
}

static void
report_last_calls (WplClient *client, const WplClientEnd *end)
{
  g_autoptr (GList) threads =
      g_list_sort (g_hash_table_get_values (client->calls->threads), compare_latest_first);
  guint n_reported = 0;

  for (const GList *link = threads; link && n_reported < MAX_REPORTED_THREADS; link = link->next) {
    const Thread *thread = link->data;

    if (thread->last_call == 0)
      continue;
    g_autofree char *age = format_time_since (thread->last_end_ns, end->time_ns);
    wpl_client_report (
        client, (WplProblem){"last-call", .severity = WPL_SEVERITY_NOTE},
        _ ("The last CUDA call of thread %u was %s, which returned %s before the end."), thread->id,
        client->calls->types[thread->last_call].name, age);
    n_reported++;
  }
}

static void
explain_no_work (WplClient *client)
{
  const WplCalls *calls = client->calls;

  if (calls->launched) {
    wpl_client_report (client, (WplProblem){"no-gpu-records", .severity = WPL_SEVERITY_WARNING},
                       _ ("%s launched kernels, but CUPTI reported none. Either they were only "
                          "captured into a graph, or another profiler took the records: turn off "
                          "torch.profiler, jax.profiler, Proton and the like."),
                       client->name);
    return;
  }

  for (guint i = 0; i < calls->n_failures; i++)
    wpl_client_explain_idleness (
        client, "call-failed", calls->failures[i].count,
        wpl_explain_result (calls->types[calls->failures[i].call].name, calls->failures[i].result));
  if (wpl_places_has_context (client))
    wpl_client_explain_idleness (
        client, "no-gpu-work", 1,
        g_strdup_printf (_ ("%s set up a GPU, but ran no kernel, copy or memset on it. Check that "
                            "it reaches its GPU code, and that its data is on the GPU."),
                         client->name));
  else
    wpl_client_explain_idleness (
        client, "only-queries", 1,
        g_strdup_printf (_ ("%s only asked about the GPUs, and never used one. If it should have, "
                            "check how it chooses its device, and CUDA_VISIBLE_DEVICES."),
                         client->name));
}

void
wpl_calls_end (WplClient *client, const WplClientEnd *end)
{
  gboolean exited =
      !end->still_running && (end->ending == WPL_ENDING_EXIT || end->ending == WPL_ENDING_EXEC);

  for (size_t i = 0; i < WPL_WIRE_MAX_THREADS; i++)
    end_unfinished_call (client, &end->threads[i], end, !exited);
  if (!exited)
    report_last_calls (client, end);
  if (client->traced && !wpl_work_has_any (client) && !client->calls->launch_failed &&
      (end->flushed || !client->calls->launched))
    explain_no_work (client);
}
