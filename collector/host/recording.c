#include "recording.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/paths.h"
#include "probe.h"
#include "sampler.h"
#include "session/output.h"
#include "session/shell.h"
#include "store/journal.h"

/* The ranks of a job may all want the same default name at once. */
#define MAX_NAME_ATTEMPTS 1024

/* A trace that was interrupted has a journal until it is next opened. */
static const char *const trace_suffixes[] = {"", WPL_LOG_SUFFIX, WPL_ROLLBACK_SUFFIX};

struct WplRecording {
  const WplSettings *settings;
  int pid;
  char *path;
  char *library_path;
  char *spare_path; /* a second name for the trace being replaced */
  gboolean kept;
  WplWriter *writer;
  WplIngest *ingest;
  WplSampler *sampler;
};

typedef int (*FileOperation) (const char *from, const char *to);

static int
remove_first (const char *from, const char *to)
{
  return unlink (from);
}

static void
apply_to_trace (FileOperation operation, const char *from, const char *to)
{
  for (size_t i = 0; i < G_N_ELEMENTS (trace_suffixes); i++) {
    g_autofree char *from_file = g_strconcat (from, trace_suffixes[i], NULL);
    g_autofree char *to_file = g_strconcat (to, trace_suffixes[i], NULL);

    operation (from_file, to_file);
  }
}

static gboolean
open_writer (WplRecording *recording, GError **error)
{
  const WplSettings *settings = recording->settings;
  gboolean replaces = settings->overwrite && settings->output;

  for (int attempt = 1; !recording->writer; attempt++) {
    g_autoptr (GError) failure = NULL;

    g_free (recording->path);
    recording->path = wpl_output_choose (settings, recording->pid, error);
    if (!recording->path)
      return FALSE;
    if (replaces) {
      g_autofree char *folder = g_path_get_dirname (recording->path);

      recording->spare_path = g_strdup_printf ("%s/.warpline-%08x", folder, g_random_int ());
      apply_to_trace (link, recording->path, recording->spare_path);
    }
    recording->writer =
        wpl_writer_new (recording->path, replaces ? WPL_WRITER_OVERWRITE : 0, &failure);
    if (failure && (settings->output || attempt == MAX_NAME_ATTEMPTS ||
                    !g_error_matches (failure, WPL_ERROR, WPL_ERROR_EXISTS))) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  }
  return TRUE;
}

/* CUPTI measures in one way at a time; the preflight refuses more. */
static void
choose_measuring (const WplSettings *settings, WplIngestOptions *options)
{
  if (settings->single_run && settings->metrics)
    options->metrics = settings->metrics;
  else if (settings->single_run && settings->pc_sampling)
    options->pc_sampling = TRUE;
  else if (settings->single_run && settings->instruction_counts)
    options->instruction_counts = TRUE;
  else
    options->pm_sampling = settings->pm_sampling || settings->deep;
  options->kernels = settings->kernels;
  options->launches = settings->launches;
  options->launch_skip = settings->launch_skip;
  options->launch_count =
      settings->launch_count ? settings->launch_count : WPL_DEFAULT_LAUNCH_COUNT;
  options->pc_period_log2 = settings->pc_period_log2;
  options->pm_interval_ns = settings->pm_interval_ns;
  options->no_replay = options->metrics && settings->replay != WPL_REPLAY_KERNEL;
  options->pass = settings->pass;
}

static gboolean
open_ingest (WplRecording *recording, GError **error)
{
  const WplSettings *settings = recording->settings;
  g_autofree char *cupti = settings->cupti ? g_canonicalize_filename (settings->cupti, NULL) : NULL;
  g_autofree char *pass_folder = wpl_settings_dup_pass_folder (settings);
  WplIngestOptions options = {
      .pass_folder = pass_folder,
      .gpu_only = settings->trace == WPL_TRACE_LEVEL_GPU,
      .all_calls = settings->all_calls,
      .unified_memory = settings->unified_memory,
      .allocations = settings->allocations,
      .call_stacks = settings->call_stacks,
      .delay_ns = settings->delay_ns,
      .duration_ns = settings->duration_ns,
      .capture_range = settings->capture_range,
      .cupti_path = cupti,
  };

  if (settings->capture_range)
    options.capture = WPL_CAPTURE_NVTX_RANGE;
  else if (settings->capture == WPL_TRIGGER_PROFILER_API)
    options.capture = WPL_CAPTURE_PROFILER_API;
  choose_measuring (settings, &options);
  recording->ingest = wpl_ingest_new (recording->writer, &options, error);
  return recording->ingest != NULL;
}

/* People share traces, so this keeps the user's own changes and nothing inherited. */
static void
describe_run (WplRecording *recording)
{
  g_autoptr (WplSettings) stored = wpl_settings_copy_for_reuse (recording->settings);
  g_autofree char *command = wpl_shell_join ((const char *const *) stored->command);
  g_autofree char *text = wpl_settings_to_text (stored);

  wpl_writer_set_meta (recording->writer, WPL_META_SOURCE, "Warpline");
  wpl_writer_set_meta (recording->writer, WPL_META_COMMAND, command);
  wpl_writer_set_meta (recording->writer, WPL_META_HOST, g_get_host_name ());
  wpl_writer_set_meta (recording->writer, WPL_META_SETTINGS, text);
  wpl_writer_set_meta (recording->writer, WPL_META_EPOCH_NS, "0");
}

static gboolean
begin (WplRecording *recording, GError **error)
{
  const WplSettings *settings = recording->settings;
  int64_t now_ns = wpl_ingest_now_ns ();
  int64_t start_ns = now_ns + settings->delay_ns;

  wpl_writer_set_origin (recording->writer, now_ns);
  describe_run (recording);
  if (settings->system_samples)
    recording->sampler =
        wpl_sampler_new (recording->writer, recording->ingest, start_ns,
                         settings->duration_ns ? start_ns + settings->duration_ns : INT64_MAX);
  return wpl_writer_commit (recording->writer, error);
}

WplRecording *
wpl_recording_new (const WplSettings *settings, int pid, GError **error)
{
  WplRecording *recording = g_new0 (WplRecording, 1);

  recording->settings = settings;
  recording->pid = pid;
  recording->library_path = wpl_paths_find_part (WPL_PART_INJECT, error);
  if (recording->library_path && open_writer (recording, error) && open_ingest (recording, error) &&
      begin (recording, error))
    return recording;
  wpl_recording_free (recording);
  return NULL;
}

void
wpl_recording_keep (WplRecording *recording)
{
  recording->kept = TRUE;
  if (recording->spare_path)
    apply_to_trace (remove_first, recording->spare_path, "");
}

void
wpl_recording_free (WplRecording *recording)
{
  gboolean undo = recording->writer && !recording->kept;

  g_clear_pointer (&recording->sampler, wpl_sampler_free);
  g_clear_pointer (&recording->ingest, wpl_ingest_free);
  g_clear_pointer (&recording->writer, wpl_writer_free);
  if (undo) {
    wpl_journal_remove (recording->path);
    unlink (recording->path);
  }
  if (recording->spare_path && !recording->kept) {
    apply_to_trace (link, recording->spare_path, recording->path);
    apply_to_trace (remove_first, recording->spare_path, "");
  }
  g_free (recording->path);
  g_free (recording->library_path);
  g_free (recording->spare_path);
  g_free (recording);
}

const char *
wpl_recording_get_path (const WplRecording *recording)
{
  return recording->path;
}

WplIngest *
wpl_recording_get_ingest (const WplRecording *recording)
{
  return recording->ingest;
}

GStrv
wpl_recording_dup_environ (const WplRecording *recording)
{
  const char *directory = recording->settings->directory;
  g_autofree char *real = directory ? realpath (directory, NULL) : NULL;
  GStrv envp = wpl_settings_dup_environ (recording->settings);

  /* As `cd` would. */
  if (real && g_environ_getenv (envp, "PWD"))
    envp = g_environ_setenv (envp, "PWD", real, TRUE);
  return wpl_ingest_edit_environment (recording->ingest, envp, recording->library_path);
}

void
wpl_recording_note (WplRecording *recording, const char *kind, WplSeverity severity,
                    const char *message)
{
  const WplProblem problem = {.kind = kind, .message = message, .severity = severity, .count = 1};

  wpl_writer_add_problem (recording->writer, &problem);
}

void
wpl_recording_set_exit_status (WplRecording *recording, int exit_status)
{
  WplWriter *writer = recording->writer;
  WplId id = wpl_ingest_intern_process (recording->ingest, recording->pid);
  g_autofree char *name = g_path_get_basename (recording->settings->command[0]);
  g_autofree char *text = g_strdup_printf ("%d", exit_status);
  WplId name_id = wpl_writer_intern_string (writer, name);
  WplProcess *process = wpl_writer_edit_process (writer, id);

  process->exit_status = exit_status;
  if (!process->name)
    process->name = name_id;
  wpl_writer_set_meta (writer, WPL_META_EXIT_STATUS, text);
}

gboolean
wpl_recording_commit (WplRecording *recording, GError **error)
{
  if (recording->sampler)
    wpl_sampler_drain (recording->sampler);
  return wpl_writer_commit (recording->writer, error);
}

static void
explain_no_cuda (WplRecording *recording)
{
  g_auto (GStrv) envp = wpl_settings_dup_environ (recording->settings);

  if (!wpl_probe_has_driver (envp))
    wpl_recording_note (
        recording, "no-driver", WPL_SEVERITY_WARNING,
        _ ("The program never initialised CUDA, and could not have: this machine has "
           "no NVIDIA driver (libcuda.so.1 was not found). Install the driver, or "
           "start the container with GPU access. “warpline doctor” checks it."));
  else
    wpl_recording_note (
        recording, "cuda-not-initialised", WPL_SEVERITY_WARNING,
        _ ("The program never initialised CUDA, so there is no GPU work to show. "
           "Check that it gets as far as using the GPU, and that “warpline doctor” "
           "finds one. If it starts the real program through sudo, ssh, a container "
           "or an emptied environment, run Warpline inside that instead."));
}

gboolean
wpl_recording_finish (WplRecording *recording, GError **error)
{
  wpl_ingest_finish (recording->ingest);
  g_clear_pointer (&recording->sampler, wpl_sampler_free);
  if (wpl_ingest_get_seen (recording->ingest).n_cuda_processes == 0)
    explain_no_cuda (recording);
  return wpl_writer_finish (recording->writer, error);
}
