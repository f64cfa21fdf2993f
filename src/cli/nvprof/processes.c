/* Turns the options into a view of each process of a trace, and has it printed. */
#include "cli/nvprof/job.h"
#include "cli/nvprof/sections.h"
#include "session/output.h"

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
  if (GIVEN ("print-dependency-analysis-trace"))
    prints |= WPL_PRINT_DEPENDENCY_TRACE;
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
