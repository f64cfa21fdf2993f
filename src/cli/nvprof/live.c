/* Turns nvprof's options into launch settings, records, and prints. */
#include <signal.h>

#include "cli/nvprof/job.h"
#include "cli/recorder.h"
#include "session/preflight.h"
#include "session/variables.h"

#define WATCH_INTERVAL_MS 100

/* From the SIGTERM at a timeout to SIGKILL. */
#define GRACE_MS 5000

typedef struct {
  WplNvprofJob *job;
  const WplSettings *settings;
  WplRun *run;
  guint timer;
  gboolean timed_out;
} Live;

/* The collector reads POSIX expressions, and spaces names in the standard way. Whatever else a
 * scope holds is left to the printing, at the cost of measuring more. */
static gboolean
is_plain_expression (const char *expression)
{
  return *expression &&
         !g_regex_match_simple ("\\\\\\w|[(*+?}]\\?|[*+?}]\\+| |void", expression, 0, 0);
}

/* Measures no fewer launches than the scopes hold. */
static void
narrow (WplSettings *settings, const GPtrArray *requests)
{
  g_autoptr (GString) kernels = g_string_new (NULL);
  gboolean has_all_kernels = FALSE;
  int64_t first = G_MAXINT;
  int64_t last = 0;

  for (guint i = 0; i < requests->len; i++) {
    const char *kernel = wpl_request_get_kernel (requests->pdata[i]);

    has_all_kernels |= !is_plain_expression (kernel);
    g_string_append_printf (kernels, i ? "|%s" : "%s", kernel);
    first = MIN (first, wpl_request_get_invocation (requests->pdata[i]));
    last = MAX (last, wpl_request_get_invocation (requests->pdata[i]));
  }
  settings->kernels = has_all_kernels ? NULL : g_strdup (kernels->str);
  if (first > 0) {
    settings->launch_skip = (int) first - 1;
    settings->launch_count = (int) (last - first) + 1;
  }
}

static void
choose_counters (WplSettings *settings, const WplNvprofOptions *options)
{
  g_autoptr (GString) metrics = g_string_new (NULL);
  g_autoptr (GPtrArray) scopes = g_ptr_array_new ();

  if (HAS ("event-collection-mode", "continuous")) {
    double interval_ms = wpl_nvprof_options_get_number (options, "continuous-sampling-interval");

    settings->pm_sampling = TRUE;
    settings->pm_interval_ns = (int64_t) ((interval_ms > 0 ? interval_ms : 2) * 1e6);
    return;
  }
  for (guint i = 0; i < options->requests->len; i++) {
    const char *list = wpl_request_get_list (options->requests->pdata[i]);

    g_string_append_printf (metrics, "%s%s", *list ? "," : "", list);
  }
  if (GIVEN ("analysis-metrics"))
    g_string_append (metrics, ",full");
  settings->metrics = metrics->len > 0 ? g_strdup (metrics->str + 1) : NULL;
  settings->pc_sampling =
      GIVEN ("analysis-metrics") || HAS ("source-level-analysis", "pc_sampling");
  settings->instruction_counts =
      wpl_nvprof_options_want_counts (options) && GIVEN ("export-profile");
  settings->pc_period_log2 = (int) wpl_nvprof_options_get_number (options, "pc-sampling-period");
  settings->replay = !settings->metrics                   ? WPL_REPLAY_KERNEL
                     : HAS ("replay-mode", "application") ? WPL_REPLAY_APPLICATION
                     : HAS ("replay-mode", "disabled")    ? WPL_REPLAY_NONE
                                                          : WPL_REPLAY_KERNEL;

  /* One run, as in nvprof, where that will do. Counting instructions would spoil its durations. */
  settings->single_run = wpl_settings_count_measurements (settings) == 1 &&
                         !settings->instruction_counts &&
                         settings->replay != WPL_REPLAY_APPLICATION;
  if (options->requests->len > 0)
    settings->launch_count = WPL_COUNT_ALL;
  g_ptr_array_extend (scopes, options->requests, NULL, NULL);
  g_ptr_array_extend (scopes, options->analyses, NULL, NULL);
  if (wpl_settings_count_measurements (settings) > 0)
    narrow (settings, scopes);
}

static void
set_variable (WplSettings *settings, const char *name, const char *value)
{
  g_autofree char *change = g_strconcat (name, "=", value, NULL);

  wpl_settings_change_environment (settings, change);
}

static void
apply_options (WplSettings *settings, const WplNvprofOptions *options)
{
  if ((GIVEN ("trace") && !HAS ("trace", "api")) || HAS ("profile-api-trace", "none"))
    settings->trace = WPL_TRACE_LEVEL_GPU;
  if (HAS ("profile-from-start", "off"))
    settings->capture = WPL_TRIGGER_PROFILER_API;
  settings->all_calls = TRUE;
  settings->unified_memory = !HAS ("unified-memory-profiling", "off");
  settings->allocations = HAS ("track-memory-allocations", "on");
  settings->system_samples = HAS ("system-profiling", "on");
  settings->output = g_strdup (wpl_nvprof_options_get (options, "export-profile"));
  settings->overwrite = GIVEN ("force-overwrite");
  if (HAS ("concurrent-kernels", "off"))
    set_variable (settings, WPL_ENV_SERIAL_KERNELS, "1");
  if (HAS ("kernel-latency-timestamps", "on"))
    set_variable (settings, WPL_ENV_LAUNCH_LATENCY, "1");
  if (GIVEN ("device-buffer-size")) {
    g_autofree char *size =
        g_strdup_printf ("%d", (int) wpl_nvprof_options_get_number (options, "device-buffer-size"));

    set_variable (settings, WPL_ENV_DEVICE_BUFFER_MB, size);
  }
  choose_counters (settings, options);
}

/* Where today's way to do a thing differs in what the user will notice. */
static void
explain_remapping (WplPrinter *printer, const WplNvprofOptions *options,
                   const WplSettings *settings)
{
  for (guint i = 0; i < options->requests->len; i++) {
    const GPtrArray *refusals = wpl_request_get_refusals (options->requests->pdata[i]);

    for (guint j = 0; j < refusals->len; j++)
      wpl_printer_say (printer, "Warning: %s", (const char *) refusals->pdata[j]);
  }
  if (settings->pm_sampling && options->requests->len + options->analyses->len > 0)
    wpl_printer_say (printer, "Warning: The continuous mode samples a fixed set (SM, tensor, DRAM "
                              "and PCIe activity), in place of the counters that were named.");
  if (!settings->pc_sampling && GIVEN ("pc-sampling-period"))
    wpl_printer_say (printer, "Warning: --pc-sampling-period has no effect without "
                              "--analysis-metrics or --source-level-analysis pc_sampling.");
  if (!settings->pm_sampling && GIVEN ("continuous-sampling-interval"))
    wpl_printer_say (printer, "Warning: --continuous-sampling-interval has no effect without "
                              "--event-collection-mode continuous.");
}

static gboolean
on_time_up (gpointer data)
{
  Live *live = data;

  if (live->timed_out) {
    wpl_run_force_stop (live->run);
    live->timer = 0;
  } else {
    wpl_printer_say (&live->job->printer, "Execution timeout, stopping the application...");
    wpl_printer_flush (&live->job->printer);
    wpl_run_stop (live->run);
    live->timer = g_timeout_add (GRACE_MS, on_time_up, live);
  }
  live->timed_out = TRUE;
  return G_SOURCE_REMOVE;
}

static gboolean
watch_for_cuda (gpointer data)
{
  Live *live = data;
  g_autoptr (WplTrace) trace = wpl_trace_open (wpl_run_get_trace_path (live->run), NULL);

  for (WplId id = 1; trace && id <= wpl_trace_get_n_processes (trace); id++) {
    if (wpl_nvprof_has_started_cuda (trace, id)) {
      double seconds = wpl_nvprof_options_get_number (live->job->options, "timeout");

      live->timer = g_timeout_add ((guint) MIN (seconds * 1000, G_MAXUINT), on_time_up, live);
      return G_SOURCE_REMOVE;
    }
  }
  return G_SOURCE_CONTINUE;
}

static void
on_started (WplRun *run, gpointer data)
{
  Live *live = data;
  WplPrinter *printer = &live->job->printer;
  g_autofree char *command = g_strjoinv (" ", live->settings->command);

  live->run = run;
  printer->pid = wpl_run_get_pid (run);
  wpl_nvprof_job_open_log (live->job, printer->pid);
  wpl_printer_say (printer, "NVPROF is profiling process %d, command: %s", printer->pid, command);
  explain_remapping (printer, live->job->options, live->settings);
  wpl_printer_flush (printer);
  if (wpl_nvprof_options_get_number (live->job->options, "timeout") > 0)
    live->timer = g_timeout_add (WATCH_INTERVAL_MS, watch_for_cuda, live);
}

static void
on_finished (WplRun *run, gpointer data)
{
  g_clear_handle_id (&((Live *) data)->timer, g_source_remove);
}

static void
follow (WplRun *run, gpointer data)
{
  g_signal_connect (run, "started", G_CALLBACK (on_started), data);
  g_signal_connect (run, "finished", G_CALLBACK (on_finished), data);
}

static void
report_ending (WplNvprofJob *job, const WplRecorded *recorded)
{
  job->printer.pid = 0;
  if (recorded->term_signal)
    wpl_printer_say (&job->printer, "Error: Application received signal %d", recorded->term_signal);
  else if (recorded->exit_status != 0 && recorded->exit_status != WPL_EXIT_OWN_FAILURE)
    wpl_printer_say (&job->printer, "Error: Application returned non-zero code %d",
                     recorded->exit_status);
}

int
wpl_nvprof_record (WplNvprofJob *job, WplSettings *attached)
{
  const WplNvprofOptions *options = job->options;
  g_autoptr (WplSettings) settings = attached ? wpl_settings_copy (attached) : wpl_settings_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = NULL;
  Live live = {job, settings};
  WplRecorded recorded;

  if (!attached)
    wpl_settings_set_command (settings, (const char *const *) options->command);
  apply_options (settings, options);
  trace =
      wpl_record_and_open (settings, g_getenv ("NVPROF_TMPDIR"), follow, &live, &recorded, &error);

  /* A closed pipe must not take the place of the program's exit status. */
  (void) signal (SIGPIPE, SIG_IGN);
  if (error)
    wpl_nvprof_job_fail (job, "%s", error->message);
  if (trace) {
    wpl_nvprof_job_report (job, trace, TRUE);
    job->printer.pid = recorded.pid;
    if (GIVEN ("export-profile"))
      wpl_printer_say (&job->printer, "Generated result file: %s", recorded.trace_path);
    if (live.timed_out && recorded.term_signal)
      recorded.exit_status = recorded.term_signal = 0;
    report_ending (job, &recorded);
  }
  wpl_printer_flush (&job->printer);
  return wpl_recorded_conclude (&recorded);
}
