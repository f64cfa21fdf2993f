#include "collector/ingest/client.h"

#include <glib/gi18n.h>

#include "analysis/result-names.h"
#include "base/names.h"

/* CUptiResults */
#define CUPTI_NOT_IMPLEMENTED 11
#define CUPTI_NOT_SUPPORTED 27
#define CUPTI_HARDWARE_BUSY 26
#define CUPTI_VIRTUALIZED_NOT_SUPPORTED 33
#define CUPTI_NO_PRIVILEGES 35
#define CUPTI_VIRTUALIZED_NO_PRIVILEGES 40

/* The runtime and the driver share these numbers. */
static const struct {
  int32_t result;
  gboolean fatal;
  const char *advice;
} results[] = {
#define SHAPE_ADVICE                                                                          \
  N_ ("Check its arguments. For a launch: no size of the grid may be 0, a block has at most " \
      "1,024 threads, and more than 48 KiB of shared memory must be asked for first.")
#define ARCHITECTURE_ADVICE \
  N_ ("The program has no code for this GPU: build it again with nvcc -arch=native.")
#define DRIVER_ADVICE \
  N_ ("The program was built for a newer CUDA than the driver supports: update the driver.")
#define SANITIZER_ADVICE \
  N_ ("A kernel that was launched before this call caused it: compute-sanitizer finds the line.")
    {1, FALSE, SHAPE_ADVICE},
    {2, FALSE, N_ ("The GPU is out of memory: nvidia-smi shows who uses it.")},
    {3, FALSE, N_ ("CUDA does not work in a process that was forked after CUDA had started.")},
    {9, FALSE, SHAPE_ADVICE},
    {35, FALSE, DRIVER_ADVICE},
    {46, FALSE, N_ ("Another process has the GPU to itself: nvidia-smi shows which.")},
    {98, FALSE, ARCHITECTURE_ADVICE},
    {100, FALSE, N_ ("CUDA sees no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES.")},
    {101, FALSE, N_ ("There is no GPU with that number: check CUDA_VISIBLE_DEVICES.")},
    {200, FALSE, ARCHITECTURE_ADVICE},
    {201, FALSE, N_ ("The thread has no current context.")},
    {209, FALSE, ARCHITECTURE_ADVICE},
    {214, TRUE, N_ ("The GPU's memory has a fault: tell the machine's administrator.")},
    {222, FALSE, DRIVER_ADVICE},
    {226, TRUE,
     N_ ("A kernel made an invalid access to another GPU’s memory, or the hardware has a "
         "fault: run compute-sanitizer, and look at dmesg.")},
    {400, FALSE, N_ ("The stream or event was destroyed, or belongs to another GPU.")},
    {700, TRUE, SANITIZER_ADVICE},
    {701, FALSE,
     N_ ("The block needs more registers than there are: use fewer threads, or "
         "__launch_bounds__.")},
    {702, TRUE, N_ ("A kernel ran for longer than a GPU with a display allows.")},
    {710, TRUE, N_ ("An assertion failed in a kernel: the program's output has it.")},
    {714, TRUE, SANITIZER_ADVICE},
    {715, TRUE, SANITIZER_ADVICE},
    {716, TRUE, SANITIZER_ADVICE},
    {717, TRUE, SANITIZER_ADVICE},
    {718, TRUE, SANITIZER_ADVICE},
    {719, TRUE, SANITIZER_ADVICE},
    {720, FALSE, N_ ("All blocks of a cooperative launch must fit on the GPU at once: use fewer.")},
    {721, TRUE, N_ ("A kernel ended without freeing all of its tensor memory.")},
    {804, FALSE, DRIVER_ADVICE},
    {810, TRUE, N_ ("The MPS server has ended this process’s use of the GPU: its log says why.")},
    {901, FALSE, N_ ("An earlier call was not allowed during stream capture.")},
    {911, TRUE, N_ ("A device outside CUDA, whose signal the GPU waited for, has failed.")},
};

/* -1 if it is not listed. */
static int
find_result (int32_t result)
{
  for (int i = 0; i < (int) G_N_ELEMENTS (results); i++)
    if (results[i].result == result)
      return i;
  return -1;
}

gboolean
wpl_result_is_fatal (int32_t result)
{
  int index = find_result (result);
  return index >= 0 && results[index].fatal;
}

char *
wpl_explain_result (const char *call, int32_t result)
{
  int index = find_result (result);

  if (index >= 0)
    return g_strdup_printf (_ ("%s failed with %s (%d). %s"), call,
                            wpl_result_get_name (WPL_KIND_RUNTIME_CALL, result), result,
                            _ (results[index].advice));
  return g_strdup_printf (
      _ ("%s failed with CUDA error %d; cudaGetErrorString() says what that means."), call, result);
}

static void
note_cupti (WplClient *client, uint32_t version, const char *path)
{
  g_autofree char *key = g_strdup_printf (WPL_META_OF_PROCESS, client->process, "cupti");
  g_autofree char *value = g_strdup_printf ("%s (API version %u)", path, version);

  wpl_writer_set_meta (client->writer, key, value);
  g_free (client->cupti_path);
  client->cupti_path = g_strdup (path);
  client->traced = TRUE;
}

static void
report_untraced (WplClient *client, const char *kind, char *reason)
{
  wpl_client_report (client, (WplProblem){kind, .severity = WPL_SEVERITY_LOSS},
                     _ ("The GPU work of %s was not recorded. %s"), client->name, reason);
  g_free (reason);
}

static char *
explain_no_cupti (const char *why)
{
  if (*why)
    return g_strdup_printf (
        _ ("NVIDIA's tracing library, CUPTI, could not be loaded: %s. Set "
           "WARPLINE_CUPTI to the path of a libcupti.so of CUDA 12.4 or later."),
        why);
  return g_strdup (
      _ ("NVIDIA's tracing library, CUPTI, was not found. Install it (it is part of the "
         "CUDA Toolkit), or set WARPLINE_CUPTI to the path of a libcupti.so."));
}

static char *
explain_too_new (const char *path, uint32_t driver_major)
{
  if (driver_major != 0)
    return g_strdup_printf (
        _ ("%s is too new for the driver, which supports CUDA %u. Update the "
           "driver, or set WARPLINE_CUPTI to the path of an older libcupti.so."),
        path, driver_major);
  return g_strdup_printf (
      _ ("%s could not start, most likely because it is too new for the driver. "
         "Update the driver, or set WARPLINE_CUPTI to the path of an older "
         "libcupti.so."),
      path);
}

static const char *
advise_on_counters (uint32_t result)
{
  switch (result) {
  case CUPTI_NOT_IMPLEMENTED:
    return _ ("Counters need CUDA 12.6 Update 2 or later, both to build Warpline and to run: set "
              "WARPLINE_CUPTI to the path of a newer libcupti.so.");
  case CUPTI_HARDWARE_BUSY:
    return _ ("Another process has the GPU’s counters. End any other profiler; for DCGM, an "
              "administrator can run “dcgmi profile --pause”.");
  case CUPTI_NOT_SUPPORTED:
  case CUPTI_VIRTUALIZED_NOT_SUPPORTED:
    return _ ("They need a Turing or later GPU that CUPTI knows, and do not work under MPS or in "
              "some virtual machines.");
  default:
    return _ ("“warpline doctor” checks the permission. They also fail while another profiler or "
              "DCGM uses them, under MPS, in sandboxes such as gVisor, when another process’s "
              "kernel crashes, and when the GPU has too little free memory to replay a kernel.");
  }
}

static void
explain_counter_failure (WplClient *client, uint32_t result, const char *what)
{
  WplProblem problem = {"counters-not-permitted", .severity = WPL_SEVERITY_WARNING};

  if (result == CUPTI_NO_PRIVILEGES) {
    wpl_client_report (
        client, problem,
        _ ("The driver lets only administrators read the GPU’s counters, so there are none; the "
           "timeline needs no permission. Put “options nvidia "
           "NVreg_RestrictProfilingToAdminUsers=0” in a file in /etc/modprobe.d and restart, give "
           "the container --cap-add SYS_ADMIN, or run Warpline as root."));
  } else if (result == CUPTI_VIRTUALIZED_NO_PRIVILEGES) {
    wpl_client_report (client, problem,
                       _ ("This virtual GPU may not read counters, so there are none; the timeline "
                          "needs no permission. The host’s administrator can enable profiling."));
  } else {
    problem.kind = "counters-failed";
    wpl_client_report (client, problem, _ ("The GPU’s counters could not be read (%s). %s"), what,
                       advise_on_counters (result));
  }
}

static void
report_skipped (WplClient *client, WplStatus status, const char *kernel)
{
  g_autofree char *demangled = wpl_name_demangle (kernel);
  g_autofree char *name = wpl_name_shorten (demangled);

  wpl_client_report (client, (WplProblem){"counters-skipped", .severity = WPL_SEVERITY_NOTE},
                     status == WPL_STATUS_KERNEL_SKIPPED
                         ? _ ("%s was not measured: it waits for other GPUs, so it would hang.")
                         : _ ("%s was not measured while a CUDA graph was being captured."),
                     name);
}

gboolean
wpl_explain_status (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireStatus *record = data;
  g_autofree char *text = g_utf8_make_valid ((const char *) (record + 1), -1);

  client->run->seen.n_cuda_processes += !client->uses_cuda;
  client->uses_cuda = TRUE;
  switch (record->status) {
  case WPL_STATUS_TRACING:
    note_cupti (client, record->code, text);
    return TRUE;
  case WPL_STATUS_NO_CUPTI:
    report_untraced (client, "no-cupti", explain_no_cupti (text));
    return TRUE;
  case WPL_STATUS_CUPTI_TOO_OLD:
    report_untraced (client, "cupti-too-old",
                     g_strdup_printf (_ ("%s is older than CUDA 12.4. Set WARPLINE_CUPTI to the "
                                         "path of a newer libcupti.so."),
                                      text));
    return TRUE;
  case WPL_STATUS_CUPTI_TOO_NEW:
    report_untraced (client, "cupti-too-new", explain_too_new (text, record->code));
    return TRUE;
  case WPL_STATUS_OTHER_PROFILER:
    report_untraced (
        client, "other-profiler",
        g_strdup_printf (_ ("Another profiler (%s) was attached first, and CUDA allows "
                            "only one. Turn off torch.profiler, jax.profiler or Proton "
                            "in the program, and run it outside nsys, ncu and "
                            "compute-sanitizer."),
                         *text ? text : _ ("name unknown")));
    return TRUE;
  case WPL_STATUS_CUPTI_FAILED:
    client->traced = FALSE;
    report_untraced (
        client, "cupti-failed",
        g_strdup_printf (_ ("Tracing could not start: %s. “warpline doctor” checks the "
                            "driver and CUPTI."),
                         text));
    return TRUE;
  case WPL_STATUS_FEATURE_REFUSED:
    wpl_client_report (client, (WplProblem){"not-supported", .severity = WPL_SEVERITY_LOSS},
                       _ ("CUPTI refused to record a part of the run on this system (%s)."), text);
    return TRUE;
  case WPL_STATUS_CUPTI_MESSAGE:
    wpl_client_report (client, (WplProblem){"cupti-error", .severity = WPL_SEVERITY_WARNING},
                       _ ("CUPTI met an error, so records may be missing: %s"), text);
    return TRUE;
  case WPL_STATUS_COUNTERS_FAILED:
    explain_counter_failure (client, record->code, text);
    return TRUE;
  case WPL_STATUS_PASSES_FAILED:
    wpl_client_report (client, (WplProblem){"counters-failed", .severity = WPL_SEVERITY_WARNING},
                       _ ("Counters could not be carried from one run to the next (%s). Every run "
                          "must launch the same kernels on the same GPUs, and TMPDIR needs room."),
                       text);
    return TRUE;
  case WPL_STATUS_OTHER_CONTEXT:
    wpl_client_report (
        client, (WplProblem){"counters-failed", .severity = WPL_SEVERITY_WARNING},
        _ ("CUPTI counts instructions in only one context of a GPU, so launches in others, or "
           "after cudaDeviceReset(), have no counts. Collect those by themselves, "
           "with --kernels or --launch-skip."));
    return TRUE;
  case WPL_STATUS_KERNEL_SKIPPED:
  case WPL_STATUS_LAUNCH_SKIPPED:
    report_skipped (client, record->status, text);
    return TRUE;
  case WPL_STATUS_SAMPLES_OVERFLOWED:
    wpl_client_report (client, (WplProblem){"counters-overflowed", .severity = WPL_SEVERITY_LOSS},
                       _ ("The counters over time came faster than they could be read, so their "
                          "tracks end early. Choose a longer --pm-interval."));
    return TRUE;
  default:
    return FALSE;
  }
}
