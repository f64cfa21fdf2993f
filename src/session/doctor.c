#include "session/doctor.h"

#include <glib/gi18n-lib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "config.h"
#include "session/cupti-origin.h"
#include "session/probe.h"
#include "session/remote/examine.h"
#include "session/shell.h"

#define OLDEST_CUDA_MAJOR 12
#define OLDEST_CUPTI_VERSION 22 /* CUDA 12.4 */

/* CUresult */
#define CUDA_STUB_LIBRARY 34
#define CUDA_NO_DEVICE 100
#define CUDA_DRIVER_MISMATCH 803

/* Bits of CapEff in /proc/self/status. */
#define CAP_SYS_ADMIN_BIT 21
#define CAP_PERFMON_BIT 38

static void
add (GPtrArray *checks, const char *field, const char *kind, WplCheckLevel level, char *cause,
     const char *fix)
{
  wpl_checks_add (checks, field, kind, level, cause, g_strdup (fix));
}

static char *
dup_text (GKeyFile *facts, const char *group, const char *key)
{
  return g_key_file_get_value (facts, group, key, NULL);
}

static int
get_number (GKeyFile *facts, const char *group, const char *key)
{
  return g_key_file_get_integer (facts, group, key, NULL);
}

static void
examine_warpline (GPtrArray *checks)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *library = wpl_paths_find_part (WPL_PART_INJECT, &error);

  if (library)
    add (checks, "warpline", "installed", WPL_CHECK_OK,
         g_strdup_printf (_ ("Version %s, with its recording library."), WPL_VERSION), NULL);
  else
    add (checks, "warpline", "incomplete-installation", WPL_CHECK_ERROR, g_strdup (error->message),
         NULL);
}

static const char *
advise_on_driver (int result)
{
  if (result == CUDA_STUB_LIBRARY)
    return _ ("Take the toolkit’s “stubs” folder out of LD_LIBRARY_PATH.");
  if (result == CUDA_DRIVER_MISMATCH)
    return _ ("The driver’s library and its kernel module differ, as after an update. Restart the "
              "machine, and keep “compat” folders out of LD_LIBRARY_PATH.");
  return _ ("Check that nvidia-smi works and that you may open /dev/nvidia*. After a driver update "
            "or a suspend, restart the machine.");
}

/* Returns whether the driver is good enough to ask about GPUs. */
static gboolean
examine_driver (GKeyFile *facts, GPtrArray *checks)
{
  g_autofree char *missing = dup_text (facts, "Driver", "missing");
  g_autofree char *version = dup_text (facts, "Driver", "version");
  g_autofree char *reason = dup_text (facts, "Driver", "init-error");
  int cuda = get_number (facts, "Driver", "cuda");
  int result = get_number (facts, "Driver", "init");

  if (missing) {
    add (checks, "driver", "no-driver", WPL_CHECK_ERROR,
         g_strdup (_ ("No NVIDIA driver is installed (libcuda.so.1 does not load).")),
         _ ("Install it from your distribution, or give the container a GPU (docker run --gpus "
            "all). Traces from other machines open without it."));
  } else if (!g_key_file_has_key (facts, "Driver", "init", NULL)) {
    add (checks, "driver", "driver-unresponsive", WPL_CHECK_ERROR,
         g_strdup (_ ("The NVIDIA driver crashed or did not answer.")), advise_on_driver (0));
  } else if (result != 0 && result != CUDA_NO_DEVICE) {
    add (checks, "driver", "driver-failed", WPL_CHECK_ERROR,
         g_strdup_printf (_ ("The NVIDIA driver does not start: %s (error %d)."),
                          reason ? reason : _ ("no reason given"), result),
         advise_on_driver (result));
  } else {
    gboolean too_old = cuda / 1000 < OLDEST_CUDA_MAJOR;

    add (checks, "driver", too_old ? "driver-too-old" : "driver",
         too_old ? WPL_CHECK_ERROR : WPL_CHECK_OK,
         g_strdup_printf (_ ("NVIDIA driver %s, for CUDA up to %d.%d."),
                          version ? version : _ ("of unknown version"), cuda / 1000,
                          cuda % 1000 / 10),
         too_old ? _ ("Recording needs CUDA 12: update the driver to 525 or later.") : NULL);
    return TRUE;
  }
  return FALSE;
}

static guint
examine_gpus (GKeyFile *facts, char **envp, GPtrArray *checks)
{
  g_auto (GStrv) groups = g_key_file_get_groups (facts, NULL);
  guint n_gpus = 0;

  for (char **group = groups; *group; group++) {
    g_autofree char *name = dup_text (facts, *group, "name");
    g_autofree char *memory = NULL;

    if (!name)
      continue;
    memory = wpl_format_bytes (g_key_file_get_int64 (facts, *group, "memory", NULL));
    add (checks, "gpu", "gpu", WPL_CHECK_OK,
         g_strdup_printf (_ ("%u: %s, compute capability %d.%d, %s."), n_gpus++, name,
                          get_number (facts, *group, "major"), get_number (facts, *group, "minor"),
                          memory),
         NULL);
  }
  if (n_gpus == 0)
    add (checks, "gpu", "no-gpu", WPL_CHECK_ERROR, g_strdup (_ ("The driver finds no GPU.")),
         g_environ_getenv (envp, "CUDA_VISIBLE_DEVICES")
             ? _ ("CUDA_VISIBLE_DEVICES is set, and may hide them all: remove it.")
             : _ ("Check nvidia-smi. On a cluster, run inside a job that was given a GPU."));
  return n_gpus;
}

static const char *
describe_origin (int origin)
{
  switch (origin) {
  case WPL_CUPTI_FROM_OVERRIDE:
    return _ ("chosen by you");
  case WPL_CUPTI_FROM_PYTHON:
    return _ ("from the Python environment");
  case WPL_CUPTI_FROM_TOOLKIT:
    return _ ("from the CUDA Toolkit");
  default:
    return _ ("from the system’s libraries");
  }
}

/* Returns whether it is usable. Unless the user chose it, a fault is no error: a program may well
 * load a copy of its own. */
static gboolean
examine_cupti (GKeyFile *facts, GPtrArray *checks)
{
  g_autofree char *path = dup_text (facts, "CUPTI", "path");
  g_autofree char *error = dup_text (facts, "CUPTI", "error");
  int origin = get_number (facts, "CUPTI", "origin");
  int version = get_number (facts, "CUPTI", "version");
  WplCheckLevel level =
      path && origin == WPL_CUPTI_FROM_OVERRIDE ? WPL_CHECK_ERROR : WPL_CHECK_WARNING;

  if (!path) {
    add (checks, "cupti", "no-cupti", level,
         g_strdup (_ ("NVIDIA’s tracing library, CUPTI, was not found.")),
         _ ("Install the CUDA Toolkit’s CUPTI package, or name a libcupti.so with --cupti. PyTorch "
            "and JAX bring their own copy: “warpline doctor python” looks for that."));
  } else if (version == 0) {
    add (checks, "cupti", "cupti-broken", level,
         g_strdup_printf (_ ("CUPTI at %s does not load: %s."), path,
                          error ? error : _ ("it crashed")),
         _ ("Install it again, or name another libcupti.so with --cupti."));
  } else if (version < OLDEST_CUPTI_VERSION) {
    add (checks, "cupti", "cupti-too-old", level,
         g_strdup_printf (_ ("CUPTI at %s is older than CUDA 12.4."), path),
         _ ("Install a newer CUDA Toolkit, or name a newer libcupti.so with --cupti."));
  } else if (get_number (facts, "CUPTI", "too-new")) {
    add (checks, "cupti", "cupti-too-new", level,
         g_strdup_printf (_ ("CUPTI %d at %s is too new for the driver, which supports CUDA %d."),
                          get_number (facts, "CUPTI", "major"), path,
                          get_number (facts, "Driver", "cuda") / 1000),
         _ ("Update the driver, or name an older libcupti.so with --cupti."));
  } else {
    add (checks, "cupti", "cupti", WPL_CHECK_OK,
         g_strdup_printf (_ ("%s (API version %d), %s."), path, version, describe_origin (origin)),
         NULL);
    return TRUE;
  }
  return FALSE;
}

/* The number after "KEY:" in a file of /proc, or -1. */
static gint64
read_proc_number (const char *path, const char *key, guint base)
{
  g_autofree char *text = NULL;
  const char *found = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, key) : NULL;

  return found ? g_ascii_strtoll (found + strlen (key), NULL, base) : -1;
}

static void
examine_counters (GPtrArray *checks)
{
  gint64 admin_only = read_proc_number ("/proc/driver/nvidia/params", "RmProfilingAdminOnly:", 10);
  gint64 capabilities = MAX (read_proc_number ("/proc/self/status", "CapEff:", 16), 0);
  gboolean is_admin =
      (capabilities >> CAP_SYS_ADMIN_BIT & 1) || (capabilities >> CAP_PERFMON_BIT & 1);

  if (admin_only < 0)
    add (checks, "counters", "counters-unknown", WPL_CHECK_NOTE,
         g_strdup (_ ("The driver does not say who may read hardware counters. Timelines need no "
                      "permission.")),
         NULL);
  else if (admin_only == 0 || is_admin)
    add (checks, "counters", "counters-allowed", WPL_CHECK_OK,
         g_strdup (admin_only ? _ ("Hardware counters are for administrators, and you are one.")
                              : _ ("Every user may read hardware counters.")),
         NULL);
  else
    add (checks, "counters", "counters-denied", WPL_CHECK_WARNING,
         g_strdup (_ ("Hardware counters are for administrators only (ERR_NVGPUCTRPERM). Timelines "
                      "need no permission.")),
         _ ("Put “options nvidia NVreg_RestrictProfilingToAdminUsers=0” in a file in "
            "/etc/modprobe.d and restart, or give the container --cap-add SYS_ADMIN."));
}

static void
examine_display (GPtrArray *checks)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *window = wpl_paths_find_part (WPL_PART_GUI, &error);
  const char *wayland = g_getenv ("WAYLAND_DISPLAY");
  const char *display = wayland && *wayland ? wayland : g_getenv ("DISPLAY");
  g_autofree char *shown = display && *display ? wpl_text_make_safe (display) : NULL;
  const char *fix =
      _ ("Copy the trace to your desktop and open it there, or use “warpline summary” "
         "and “warpline render” here.");

  if (!window)
    add (checks, "display", "no-window", WPL_CHECK_NOTE,
         g_strdup (_ ("This copy of Warpline has no window.")), fix);
  else if (!shown)
    add (checks, "display", "no-display", WPL_CHECK_NOTE,
         g_strdup (_ ("There is no display, so the window cannot open.")), fix);
  else
    add (checks, "display", "display", WPL_CHECK_OK,
         g_strdup_printf (_ ("The window would open on %s."), shown), NULL);
}

static char *
give_verdict (GKeyFile *facts, guint n_gpus, gboolean has_cupti, const GPtrArray *checks)
{
  const WplCheck *error = wpl_checks_find_error (checks);
  g_autofree char *name = dup_text (facts, "GPU 0", "name");
  g_autofree char *gpus = NULL;

  if (error)
    return g_strdup_printf (_ ("This machine cannot record. %s"), error->cause);
  gpus = n_gpus == 1 && name
             ? g_strdup (name)
             : g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u GPU", "%u GPUs", n_gpus), n_gpus);
  if (!has_cupti)
    return g_strdup_printf (_ ("Ready to record on %s, but only programs that bring their own "
                               "CUPTI, as PyTorch does."),
                            gpus);
  return g_strdup_printf (_ ("Ready to record on %s."), gpus);
}

static WplDiagnosis *
examine_machine (const WplSettings *settings, GCancellable *cancellable)
{
  g_auto (GStrv) envp = wpl_settings_dup_environ (settings);
  g_autoptr (GError) error = NULL;
  g_autoptr (GKeyFile) facts = wpl_probe_run (settings, cancellable, &error);
  WplDiagnosis *diagnosis = g_new0 (WplDiagnosis, 1);
  GPtrArray *checks = wpl_checks_new ();
  gboolean has_cupti = FALSE;
  guint n_gpus = 0;

  if (facts) {
    examine_warpline (checks);
    if (examine_driver (facts, checks))
      n_gpus = examine_gpus (facts, envp, checks);
    if (g_key_file_has_group (facts, "CUPTI") || g_key_file_has_group (facts, "Done"))
      has_cupti = examine_cupti (facts, checks);
    examine_counters (checks);
  } else {
    add (checks, "warpline", "incomplete-installation", WPL_CHECK_ERROR, g_strdup (error->message),
         NULL);
    facts = g_key_file_new ();
  }
  examine_display (checks);

  diagnosis->checks = checks;
  diagnosis->can_record = !wpl_checks_find_error (checks);
  diagnosis->verdict = give_verdict (facts, n_gpus, has_cupti, checks);
  return diagnosis;
}

static void
examine_command (const WplSettings *settings, WplDiagnosis *diagnosis)
{
  GPtrArray *checks = wpl_preflight (settings);
  g_autofree char *shown = wpl_shell_show (settings->command[0]);

  if (checks->len == 0) {
    wpl_checks_add (checks, WPL_FIELD_ID_COMMAND, "can-start", WPL_CHECK_OK,
                    g_strdup_printf (_ ("Nothing was found that would stop %s."), shown), NULL);
  } else if (diagnosis->can_record && wpl_checks_find_error (checks)) {
    diagnosis->can_record = FALSE;
    g_free (diagnosis->verdict);
    diagnosis->verdict =
        g_strdup (_ ("This machine can record, but this command would not start."));
  }
  g_ptr_array_extend_and_steal (diagnosis->checks, checks);
}

WplDiagnosis *
wpl_doctor_examine (const WplSettings *settings, GCancellable *cancellable)
{
  const WplSettings defaults = {0};
  WplDiagnosis *diagnosis;

  if (settings && settings->host)
    return wpl_remote_examine (settings, cancellable);
  diagnosis = examine_machine (settings ? settings : &defaults, cancellable);
  if (settings && settings->command && settings->command[0])
    examine_command (settings, diagnosis);
  return diagnosis;
}

void
wpl_diagnosis_free (WplDiagnosis *diagnosis)
{
  if (!diagnosis)
    return;
  g_ptr_array_unref (diagnosis->checks);
  g_free (diagnosis->verdict);
  g_free (diagnosis);
}

const char *
wpl_doctor_get_heading (const char *field)
{
  static const char *const headings[][2] = {
      {"warpline", N_ ("Warpline")},
      {"driver", N_ ("Driver")},
      {"gpu", N_ ("GPU")},
      {"cupti", N_ ("CUPTI")},
      {"counters", N_ ("Counters")},
      {"display", N_ ("Display")},
      {WPL_FIELD_ID_COMMAND, N_ ("Program")},
  };
  const WplOption *option = wpl_options_find (field);

  for (size_t i = 0; i < G_N_ELEMENTS (headings); i++)
    if (g_str_equal (headings[i][0], field))
      return _ (headings[i][1]);
  return option ? _ (option->label) : field;
}
