#include "cli/nvprof/job.h"

#include <errno.h>
#include <sys/stat.h>

#include "cli/nvprof/sections.h"
#include "cli/terminal.h"
#include "session/output.h"

#define GIVEN(name) (wpl_nvprof_options_get (options, name) != NULL)
#define HAS(name, word) wpl_nvprof_options_has (options, name, word)

/* What the rest of Warpline has to say gets nvprof's framing, and goes where its text goes. */
static void
on_message (WplInk ink, const char *message, gpointer data)
{
  WplNvprofJob *job = data;
  g_autoptr (GString) line = g_string_new (message);

  g_string_replace (line, "\n  ", " ", 0);
  if (ink == WPL_INK_ERROR)
    wpl_nvprof_job_fail (job, "%s", line->str);
  else
    wpl_printer_say (&job->printer, "%s: %s", ink == WPL_INK_WARNING ? "Warning" : "Note",
                     line->str);
  wpl_printer_flush (&job->printer);
}

void
wpl_nvprof_job_init (WplNvprofJob *job, const WplNvprofOptions *options)
{
  const char *unit = options ? wpl_nvprof_options_get (options, "normalized-time-unit") : NULL;

  *job = (WplNvprofJob){options, {.stream = stderr, .pending = g_string_new (NULL)}};
  if (!options)
    return;
  job->printer.stream = GIVEN ("quiet") ? NULL : HAS ("log-file", "%1") ? stdout : stderr;
  wpl_terminal_redirect (on_message, job);
  job->printer.csv = GIVEN ("csv");
  job->printer.unit_per_column = unit && !g_str_equal (unit, "auto");
  job->printer.time_unit = unit ? wpl_scale_find_time (unit) : NULL;
}

static void
close_log (WplNvprofJob *job)
{
  WplPrinter *printer = &job->printer;

  wpl_printer_flush (printer);
  if (!job->log_path)
    return;
  if (fclose (printer->stream) != 0 && !printer->write_errno)
    printer->write_errno = errno;
  printer->stream = stderr;
  g_clear_pointer (&job->log_path, g_free);
}

gboolean
wpl_nvprof_job_clear (WplNvprofJob *job)
{
  int failure;

  wpl_terminal_redirect (NULL, NULL);
  close_log (job);
  failure = job->printer.write_errno == EPIPE ? 0 : job->printer.write_errno;
  if (failure) {
    job->printer = (WplPrinter){.stream = stderr, .pending = job->printer.pending};
    wpl_nvprof_job_fail (job, "Cannot write the result: %s.", g_strerror (failure));
  }
  g_string_free (job->printer.pending, TRUE);
  return !failure;
}

void
wpl_nvprof_job_fail (WplNvprofJob *job, const char *format, ...)
{
  WplPrinter printer = job->printer;
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  wpl_printer_flush (&job->printer);
  printer.pid = 0;
  wpl_printer_say (&printer, "Error: %s", text);
  wpl_printer_flush (&printer);
  if (job->log_path || !printer.stream) {
    printer.stream = stderr;
    wpl_printer_say (&printer, "Error: %s", text);
    wpl_printer_flush (&printer);
  }
}

static gboolean
is_same_file (const char *a, const char *b)
{
  struct stat x;
  struct stat y;

  return b && stat (a, &x) == 0 && stat (b, &y) == 0 && S_ISREG (x.st_mode) &&
         x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* A log replaces its file without asking, so a slip could cost a profile or the program. */
static gboolean
is_in_use (const WplNvprofOptions *options, const char *path)
{
  const char *output = wpl_nvprof_options_get (options, "export-profile");

  for (char **word = options->command; *word; word++)
    if (is_same_file (path, *word))
      return TRUE;
  return is_same_file (path, wpl_nvprof_options_get (options, "import-profile")) ||
         is_same_file (path, output) ||
         g_strcmp0 (output, wpl_nvprof_options_get (options, "log-file")) == 0;
}

gboolean
wpl_nvprof_job_open_log (WplNvprofJob *job, int pid)
{
  const WplNvprofOptions *options = job->options;
  const char *pattern = wpl_nvprof_options_get (options, "log-file");
  g_auto (GStrv) envp = g_get_environ ();
  g_autofree char *path = pattern ? wpl_output_expand (pattern, envp, pid, -1, NULL) : NULL;
  FILE *stream;

  if (!path || !job->printer.stream || g_strcmp0 (path, job->log_path) == 0)
    return TRUE;
  if (is_in_use (options, path)) {
    wpl_nvprof_job_fail (job, "--log-file would replace %s, which this command uses.", path);
    return FALSE;
  }
  stream = fopen (path, "we");
  if (!stream) {
    wpl_nvprof_job_fail (job, "Cannot write the log file %s: %s.", path, g_strerror (errno));
    return FALSE;
  }
  close_log (job);
  job->printer.stream = stream;
  job->log_path = g_steal_pointer (&path);
  return TRUE;
}

gboolean
wpl_nvprof_job_has_log_per_process (const WplNvprofJob *job)
{
  const char *pattern = wpl_nvprof_options_get (job->options, "log-file");

  return pattern && strstr (pattern, "%p");
}

static WplPrints
choose_prints (const WplNvprofOptions *options)
{
  static const struct {
    const char *option;
    WplPrints prints;
  } choices[] = {
      {"print-summary", WPL_PRINT_SUMMARY},
      {"print-gpu-summary", WPL_PRINT_GPU_SUMMARY},
      {"print-api-summary", WPL_PRINT_API_SUMMARY},
      {"print-openacc-summary", WPL_PRINT_OPENACC_SUMMARY},
      {"print-openmp-summary", WPL_PRINT_OPENMP_SUMMARY},
      {"print-summary-per-gpu", WPL_PRINT_SUMMARY_PER_GPU},
      {"print-gpu-trace", WPL_PRINT_GPU_TRACE},
      {"print-api-trace", WPL_PRINT_API_TRACE},
      {"print-openacc-trace", WPL_PRINT_OPENACC_TRACE},
      {"print-dependency-analysis-trace", WPL_PRINT_DEPENDENCY_TRACE},
  };
  WplPrints prints = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (choices); i++)
    prints |= GIVEN (choices[i].option) ? choices[i].prints : 0;
  if (!GIVEN ("import-profile"))
    prints &= ~(WPL_PRINT_OPENACC_SUMMARY | WPL_PRINT_OPENMP_SUMMARY | WPL_PRINT_OPENACC_TRACE);
  if (prints == 0 && !GIVEN ("export-profile"))
    prints = WPL_PRINT_SUMMARY;
  if (GIVEN ("dependency-analysis"))
    prints |= WPL_PRINT_DEPENDENCIES;
  if (prints && GIVEN ("print-openacc-constructs"))
    prints |= WPL_PRINT_CONSTRUCTS;
  return prints;
}

static WplKinds
choose_hidden_kinds (const WplNvprofOptions *options)
{
  WplKinds hidden = 0;

  if (GIVEN ("trace") && !HAS ("trace", "gpu"))
    hidden |= WPL_KINDS_GPU_WORK | WPL_KINDS (WPL_KIND_MIGRATION) | WPL_KINDS (WPL_KIND_PAGE_FAULT);
  if ((GIVEN ("trace") && !HAS ("trace", "api")) || HAS ("profile-api-trace", "none"))
    hidden |= WPL_KINDS_CALLS;
  if (HAS ("profile-api-trace", "runtime"))
    hidden |= WPL_KINDS (WPL_KIND_DRIVER_CALL);
  if (HAS ("profile-api-trace", "driver"))
    hidden |= WPL_KINDS (WPL_KIND_RUNTIME_CALL);
  return hidden;
}

static void
introduce (WplNvprofJob *job, WplTrace *trace, const WplProcess *process)
{
  const char *pattern = wpl_nvprof_options_get (job->options, "process-name");
  g_auto (GStrv) envp = g_get_environ ();
  g_autofree char *name =
      pattern ? wpl_output_expand (pattern, envp, (int) process->pid, -1, NULL) : NULL;
  const char *command = wpl_trace_get_string (trace, process->command);

  job->printer.pid = (int) process->pid;
  wpl_printer_say (&job->printer, "Profiling application: %s",
                   name       ? name
                   : *command ? command
                              : wpl_trace_get_string (trace, process->name));
}

static void
print_problems (WplNvprofJob *job, WplTrace *trace)
{
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++) {
    WplProblem problem = wpl_trace_get_problem (trace, i);
    const char *level = problem.severity == WPL_SEVERITY_NOTE ? "Note" : "Warning";

    /* These concern the timeline, which is not printed then. */
    if (g_str_has_prefix (problem.kind, "replayed-"))
      continue;
    if (problem.count > 1)
      wpl_printer_say (&job->printer, "%s: %" G_GINT64_FORMAT "× %s", level, problem.count,
                       problem.message);
    else
      wpl_printer_say (&job->printer, "%s: %s", level, problem.message);
  }
}

gboolean
wpl_nvprof_has_started_cuda (const WplTrace *trace, WplId process)
{
  g_autofree char *key = g_strdup_printf ("process.%u.cupti", process);

  return wpl_trace_get_meta (trace, key) != NULL;
}

/* Not the shells and launchers around them. */
static GArray *
list_cuda_processes (WplTrace *trace, gboolean is_live)
{
  GArray *processes = g_array_new (FALSE, FALSE, sizeof (WplId));
  uint32_t n_processes = wpl_trace_get_n_processes (trace);
  g_autofree gboolean *has_events = g_new0 (gboolean, (size_t) n_processes + 1);

  for (WplId id = 1; id <= wpl_trace_get_n_tracks (trace); id++) {
    const WplTrack *track = wpl_trace_get_track (trace, id);

    if (track->kind == WPL_TRACK_STREAM || track->kind == WPL_TRACK_RUNTIME_API ||
        track->kind == WPL_TRACK_DRIVER_API)
      has_events[track->process] |= wpl_trace_get_track_span (trace, id, NULL, NULL) > 0;
  }
  for (WplId id = 1; id <= n_processes; id++)
    if (has_events[id] || wpl_nvprof_has_started_cuda (trace, id))
      g_array_append_val (processes, id);
  if (processes->len == 0 && !is_live)
    g_array_append_val (processes, (WplId){MIN (n_processes, 1)});
  return processes;
}

void
wpl_nvprof_job_report (WplNvprofJob *job, WplTrace *trace, gboolean is_live)
{
  const WplNvprofOptions *options = job->options;
  g_autoptr (GArray) processes = list_cuda_processes (trace, is_live);
  const WplViewOptions view_options = {
      .prints = choose_prints (options),
      .hidden_kinds = choose_hidden_kinds (options),
      .mangled = HAS ("demangling", "off"),
      .inclusive = HAS ("openacc-summary-mode", "inclusive"),
      .from_launch = is_live,
      .over_time = HAS ("event-collection-mode", "continuous"),
      .context_template = wpl_nvprof_options_get (options, "context-name"),
      .stream_template = wpl_nvprof_options_get (options, "stream-name"),
      .requests = options->requests,
  };

  for (guint i = 0; i < processes->len && view_options.prints && job->printer.stream; i++) {
    WplId id = g_array_index (processes, WplId, i);
    const WplProcess *process = wpl_trace_get_process (trace, id);
    g_autoptr (WplView) view = wpl_view_new (&view_options, &job->printer, trace, id);

    if (is_live)
      wpl_nvprof_job_open_log (job, (int) process->pid);
    if (is_live || processes->len > 1)
      introduce (job, trace, process);
    wpl_print_result (view);
  }
  if (processes->len == 0) {
    job->printer.pid = 0;
    wpl_printer_say (&job->printer, "Warning: No CUDA application was profiled, exiting");
  }
  print_problems (job, trace);
}
