#include "collector/ingest/client.h"

#include <glib/gi18n.h>
#include <string.h>

WplClient *
wpl_client_new (WplRun *run, WplId process, int64_t pid)
{
  WplClient *client = g_new (WplClient, 1);

  *client = (WplClient){
      .run = run,
      .writer = run->writer,
      .process = process,
      .pid = pid,
      .name = g_strdup ("?"),
      .flushed_ns = wpl_ingest_now_ns (),
      .places = wpl_places_new (),
      .work = wpl_work_new (),
      .calls = wpl_calls_new (),
      .waits = wpl_waits_new (),
      .ranges = wpl_ranges_new (),
      .memory = wpl_memory_new (),
      .stacks = wpl_stacks_new (),
      .capture = wpl_capture_new (),
      .counters = wpl_counters_new (),
      .measured = wpl_measured_new (),
  };
  return client;
}

void
wpl_client_free (WplClient *client)
{
  wpl_places_free (client->places);
  wpl_work_free (client->work);
  wpl_calls_free (client->calls);
  wpl_waits_free (client->waits);
  wpl_ranges_free (client->ranges);
  wpl_memory_free (client->memory);
  wpl_stacks_free (client->stacks);
  wpl_capture_free (client->capture);
  wpl_counters_free (client->counters);
  wpl_measured_free (client->measured);
  g_free (client->activity);
  g_free (client->cupti_path);
  g_free (client->name);
  g_free (client);
}

void
wpl_client_add_event (WplClient *client, const WplEvent *event)
{
  wpl_writer_add_event (client->writer, event);
  client->run->seen.n_events++;
}

WplId
wpl_client_intern_track (WplClient *client, WplTrack track)
{
  track.process = client->process;
  return wpl_writer_intern_track (client->writer, &track);
}

WplId
wpl_client_intern_site (WplClient *client, WplSite site, const char *name)
{
  site.name = wpl_writer_intern_string (client->writer, name);
  return wpl_writer_intern_site (client->writer, &site);
}

void
wpl_client_report (WplClient *client, WplProblem problem, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  problem.message = message;
  problem.process = client->process;
  problem.count = MAX (problem.count, 1);
  wpl_writer_add_problem (client->writer, &problem);
}

void
wpl_client_explain_idleness (WplClient *client, const char *kind, int64_t count, char *message)
{
  const WplProblem problem = {kind, message, WPL_SEVERITY_WARNING, client->process, count};

  g_array_append_val (client->run->idleness, problem);
}

const char *
wpl_next_text (const char *text, const char *end)
{
  const char *next = text + strlen (text) + 1;
  return next < end ? next : end;
}

static void
append_argument (GString *command, const char *argument)
{
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
  gboolean is_plain = *argument && argument[strspn (argument, plain)] == '\0';
  g_autofree char *quoted = is_plain ? NULL : g_shell_quote (argument);

  if (command->len > 0)
    g_string_append_c (command, ' ');
  g_string_append (command, is_plain ? argument : quoted);
}

/* The innermost launcher's variable comes first. */
static void
note_world_size (WplClient *client, const char *variables)
{
  g_autoptr (GRegex) regex = g_regex_new ("(?:_SIZE|_NTASKS)=\\K[0-9]+", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (g_regex_match (regex, variables, 0, &match)) {
    g_autofree char *size = g_match_info_fetch (match, 0);

    wpl_writer_set_meta (client->writer, WPL_META_WORLD_SIZE, size);
  }
}

static gboolean
read_process (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireProcess *record = data;
  const char *name = (const char *) (record + 1);
  const char *end = name + extra_size;
  const char *variables = wpl_next_text (name, end);
  const char *argument = wpl_next_text (variables, end);
  g_autoptr (GString) command = g_string_new (NULL);

  for (uint32_t i = 0; i < record->n_arguments && argument < end; i++) {
    append_argument (command, argument);
    argument = wpl_next_text (argument, end);
  }

  WplId name_id = wpl_writer_intern_string (client->writer, name);
  WplId command_id = wpl_writer_intern_string (client->writer, command->str);
  WplProcess *process = wpl_writer_edit_process (client->writer, client->process);
  process->name = name_id;
  process->command = command_id;
  process->parent_pid = record->parent_pid;
  process->rank = MAX (record->rank, -1);
  g_free (client->name);
  client->name = g_utf8_make_valid (name, -1);

  if (*variables) {
    g_autofree char *key = g_strdup_printf (WPL_META_OF_PROCESS, client->process, "rank_variables");
    g_autofree char *value = g_utf8_make_valid (variables, -1);
    wpl_writer_set_meta (client->writer, key, value);
    note_world_size (client, value);
  }
  return TRUE;
}

static gboolean
read_flushed (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireFlushed *record = data;

  client->flushed_ns = record->time_ns;
  wpl_work_note_flush (client, record);
  wpl_memory_write_until (client, record->time_ns);
  wpl_waits_write_early (client, FALSE);
  return TRUE;
}

static const struct {
  size_t size;
  WplRecordFunc *read;
} readers[WPL_WIRE_N_KINDS] = {
    [WPL_WIRE_PROCESS] = {sizeof (WplWireProcess), read_process},
    [WPL_WIRE_STATUS] = {sizeof (WplWireStatus), wpl_explain_status},
    [WPL_WIRE_FLUSHED] = {sizeof (WplWireFlushed), read_flushed},
    [WPL_WIRE_THREAD_NAME] = {sizeof (WplWireName), wpl_calls_read_thread_name},
    [WPL_WIRE_KERNEL_NAME] = {sizeof (WplWireName), wpl_work_read_kernel_name},
    [WPL_WIRE_CALL_NAME] = {sizeof (WplWireName), wpl_calls_read_name},
    [WPL_WIRE_STREAM_NAME] = {sizeof (WplWireName), wpl_places_read_stream_name},
    [WPL_WIRE_DEVICE] = {sizeof (WplWireDevice), wpl_places_read_device},
    [WPL_WIRE_CONTEXT] = {sizeof (WplWireContext), wpl_places_read_context},
    [WPL_WIRE_STREAM] = {sizeof (WplWireStream), wpl_places_read_stream},
    [WPL_WIRE_KERNEL] = {sizeof (WplWireKernel), wpl_work_read_kernel},
    [WPL_WIRE_LATENCY] = {sizeof (WplWireLatency), wpl_work_read_latency},
    [WPL_WIRE_COPY] = {sizeof (WplWireTransfer), wpl_work_read_copy},
    [WPL_WIRE_MEMSET] = {sizeof (WplWireTransfer), wpl_work_read_memset},
    [WPL_WIRE_CALL] = {sizeof (WplWireCall), wpl_calls_read_call},
    [WPL_WIRE_OVERHEAD] = {sizeof (WplWireOverhead), wpl_calls_read_overhead},
    [WPL_WIRE_ALLOCATION] = {sizeof (WplWireAllocation), wpl_memory_read_allocation},
    [WPL_WIRE_UNIFIED] = {sizeof (WplWireUnified), wpl_memory_read_unified},
    [WPL_WIRE_NVTX] = {sizeof (WplWireNvtx), wpl_ranges_read},
    [WPL_WIRE_MODULE] = {sizeof (WplWireModule), wpl_stacks_read_module},
    [WPL_WIRE_STACK] = {sizeof (WplWireStack), wpl_calls_read_stack},
    [WPL_WIRE_ACTION] = {sizeof (WplWireAction), wpl_waits_read_action},
    [WPL_WIRE_COUNTER_NAME] = {sizeof (WplWireName), wpl_counters_read_name},
    [WPL_WIRE_COUNTER_SET] = {sizeof (WplWireCounterSet), wpl_counters_read_set},
    [WPL_WIRE_COUNTERS] = {sizeof (WplWireCounters), wpl_counters_read_values},
    [WPL_WIRE_MEASURING] = {sizeof (WplWireMeasuring), wpl_measured_read_begin},
    [WPL_WIRE_MEASURED] = {sizeof (WplWireMeasured), wpl_measured_read_end},
    [WPL_WIRE_CUBIN] = {sizeof (WplWireCubin), wpl_code_read_cubin},
    [WPL_WIRE_FUNCTION] = {sizeof (WplWireFunction), wpl_measured_read_function},
    [WPL_WIRE_PC_SAMPLES] = {sizeof (WplWirePcSamples), wpl_measured_read_samples},
    [WPL_WIRE_COUNTS] = {sizeof (WplWireCounts), wpl_measured_read_counts},
};

void
wpl_client_read (WplClient *client, const WplRingRecord *record)
{
  uint32_t kind = record->kind;

  if (kind >= WPL_WIRE_N_KINDS || !readers[kind].read || record->size < readers[kind].size ||
      !readers[kind].read (client, record->payload, record->size - readers[kind].size))
    wpl_client_report (client, (WplProblem){"damaged-records", .severity = WPL_SEVERITY_LOSS},
                       _ ("Records made no sense and were left out. The program has probably "
                          "written to memory that is not its own: check it with AddressSanitizer "
                          "or Valgrind."));
}

static void
report_cut (WplClient *client, const WplClientEnd *end)
{
  WplProblem cut = {"cut-short", .severity = WPL_SEVERITY_LOSS, .start_ns = client->flushed_ns,
                    .end_ns = end->time_ns};

  if (end->still_running)
    wpl_client_report (client, (WplProblem){"still-running", .severity = WPL_SEVERITY_NOTE},
                       _ ("%s (process %d) was still running when the recording ended."),
                       client->name, (int) client->pid);
  else if (!end->flushed)
    wpl_client_report (client, cut,
                       _ ("%s (process %d) was killed or crashed. GPU work that finished in its "
                          "last tenth of a second may be missing."),
                       client->name, (int) client->pid);
}

void
wpl_client_end (WplClient *client, const WplClientEnd *end)
{
  if (!end->still_running && (end->ending == WPL_ENDING_EXIT || end->ending == WPL_ENDING_SIGNAL))
    wpl_writer_edit_process (client->writer, client->process)->exit_status =
        (end->code & 0xff) + (end->ending == WPL_ENDING_SIGNAL ? 128 : 0);

  client->run->has_work |= wpl_work_has_any (client);
  if (client->traced)
    report_cut (client, end);
  wpl_calls_end (client, end);
  wpl_work_end (client, end);
  wpl_ranges_end (client, end);
  wpl_memory_write_until (client, INT64_MAX);
  wpl_waits_write_early (client, TRUE);
  wpl_activity_end (client);
  wpl_capture_end (client);
}
