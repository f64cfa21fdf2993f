#include "session/preflight.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "session/check-private.h"
#include "session/output.h"
#include "session/remote/ssh.h"
#include "session/shell.h"

static void
free_check (gpointer data)
{
  WplCheck *check = data;

  g_free (check->cause);
  g_free (check->fix);
  g_free (check);
}

GPtrArray *
wpl_checks_new (void)
{
  return g_ptr_array_new_with_free_func (free_check);
}

WplCheck *
wpl_checks_add (GPtrArray *checks, const char *field, const char *kind, WplCheckLevel level,
                char *cause, char *fix)
{
  WplCheck *check = g_new0 (WplCheck, 1);

  check->field = field;
  check->kind = kind;
  check->level = level;
  check->cause = cause;
  check->fix = fix;
  check->exit_status = WPL_EXIT_OWN_FAILURE;
  g_ptr_array_add (checks, check);
  return check;
}

const WplCheck *
wpl_checks_find_error (const GPtrArray *checks)
{
  for (guint i = 0; i < checks->len; i++) {
    const WplCheck *check = checks->pdata[i];

    if (check->level == WPL_CHECK_ERROR)
      return check;
  }
  return NULL;
}

WplCheck *
wpl_check_command (const WplPreflight *preflight, const char *kind, WplCheckLevel level,
                   char *cause, char *fix)
{
  WplCheck *check =
      wpl_checks_add (preflight->checks, WPL_FIELD_ID_COMMAND, kind, level, cause, fix);

  check->exit_status = WPL_EXIT_CANNOT_RUN;
  return check;
}

static gboolean
check_directory (const WplPreflight *preflight)
{
  const char *directory = preflight->settings->directory;
  g_autofree char *shown = directory ? wpl_shell_show (directory) : NULL;
  g_autofree char *inside = directory ? g_strconcat (directory, "/.", NULL) : NULL;
  int failure = directory && access (inside, X_OK) != 0 ? errno : 0;

  if (failure != 0)
    wpl_checks_add (
        preflight->checks, "directory", "bad-directory", WPL_CHECK_ERROR,
        g_strdup_printf (_ ("Cannot run the program in %s: %s."), shown, g_strerror (failure)),
        g_strdup (_ ("Choose a folder that exists, and that you may enter.")));
  return failure == 0;
}

/* The toolkit's link-time stand-in for the driver makes every CUDA call fail. */
static void
check_driver_stub (const WplPreflight *preflight)
{
  const char *value = g_environ_getenv (preflight->envp, "LD_LIBRARY_PATH");
  g_auto (GStrv) folders = g_strsplit (value ? value : "", ":", -1);

  for (char **folder = folders; *folder; folder++) {
    g_autofree char *library = g_build_filename (*folder, "libcuda.so.1", NULL);
    g_autofree char *shown = wpl_shell_show (*folder);

    if (!g_file_test (library, G_FILE_TEST_EXISTS))
      continue;
    if (g_str_has_suffix (library, "/stubs/libcuda.so.1"))
      wpl_checks_add (preflight->checks, "env", "driver-stub", WPL_CHECK_WARNING,
                      g_strdup_printf (_ ("%s on LD_LIBRARY_PATH hides the NVIDIA driver behind a "
                                          "stub, so CUDA will not start."),
                                       shown),
                      g_strdup (_ ("Take that folder out of LD_LIBRARY_PATH.")));
    return;
  }
}

static void
check_environment (const WplPreflight *preflight)
{
  const char *visible = g_environ_getenv (preflight->envp, "CUDA_VISIBLE_DEVICES");

  if (visible && (!*visible || g_str_equal (visible, "-1")))
    wpl_checks_add (preflight->checks, "env", "gpus-hidden", WPL_CHECK_WARNING,
                    g_strdup (_ ("CUDA_VISIBLE_DEVICES hides every GPU from the program.")),
                    g_strdup (_ ("Remove the variable, or set it to a GPU’s number.")));
  check_driver_stub (preflight);
}

static void
check_options (const WplPreflight *preflight)
{
  const WplSettings *settings = preflight->settings;
  g_autofree char *cupti = settings->cupti ? wpl_shell_show (settings->cupti) : NULL;

  if (settings->capture != WPL_TRIGGER_NONE && settings->capture_range)
    wpl_checks_add (preflight->checks, "capture-range", "two-captures", WPL_CHECK_ERROR,
                    g_strdup (_ ("Both cudaProfilerStart() and an NVTX range are set to start the "
                                 "recording.")),
                    g_strdup (_ ("Choose one of the two.")));
  if (settings->keep_running && settings->duration_ns == 0)
    wpl_checks_add (
        preflight->checks, "keep-running", "no-time-limit", WPL_CHECK_NOTE,
        g_strdup (_ ("Keeping the program running has no effect without a time limit.")), NULL);
  if (cupti && !settings->host && !g_file_test (settings->cupti, G_FILE_TEST_IS_REGULAR))
    wpl_checks_add (preflight->checks, "cupti", "missing-cupti", WPL_CHECK_ERROR,
                    g_strdup_printf (_ ("There is no CUPTI library at %s."), cupti),
                    g_strdup (_ ("Name the file libcupti.so itself, or let Warpline search.")));
}

static void
check_installation (const WplPreflight *preflight)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *collector = wpl_paths_find_part (WPL_PART_COLLECTOR, &error);
  g_autofree char *library = collector ? wpl_paths_find_part (WPL_PART_INJECT, &error) : NULL;

  if (!library)
    wpl_checks_add (preflight->checks, WPL_FIELD_ID_COMMAND, "incomplete-installation",
                    WPL_CHECK_ERROR, g_strdup (error->message), NULL);
}

static int
compare_levels (gconstpointer a, gconstpointer b)
{
  return (int) (*(WplCheck *const *) b)->level - (int) (*(WplCheck *const *) a)->level;
}

GPtrArray *
wpl_preflight (const WplSettings *settings)
{
  g_auto (GStrv) envp = wpl_settings_dup_environ (settings);
  WplPreflight preflight = {.settings = settings, .envp = envp, .checks = wpl_checks_new ()};
  gboolean has_command = settings->command && settings->command[0] && *settings->command[0];

  if (!has_command)
    wpl_checks_add (preflight.checks, WPL_FIELD_ID_COMMAND, "no-command", WPL_CHECK_ERROR,
                    g_strdup (_ ("No program is named.")),
                    g_strdup (_ ("Give the program to record, such as ./app.")));
  if (settings->host) {
    wpl_remote_check (settings->host, preflight.checks);
  } else {
    if (check_directory (&preflight) && has_command)
      wpl_check_program (&preflight);
    check_environment (&preflight);
    check_installation (&preflight);
  }
  check_options (&preflight);
  wpl_check_counters (&preflight);
  wpl_output_check (settings, preflight.checks);

  g_ptr_array_sort (preflight.checks, compare_levels);
  return preflight.checks;
}
