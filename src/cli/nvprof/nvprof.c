/* `warpline nvprof`, which is also what a link named nvprof runs. */
#include <glib/gi18n.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/nvprof/job.h"
#include "cli/terminal.h"
#include "config.h"
#include "session/preflight.h"

static int
import (WplNvprofJob *job, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = wpl_input_open (path, &error);

  if (!trace) {
    wpl_nvprof_job_fail (job, "%s", error->message);
    return WPL_NVPROF_CANNOT_IMPORT;
  }
  wpl_nvprof_job_report (job, trace, FALSE);
  return WPL_STATUS_OK;
}

static int
dispatch (WplNvprofJob *job)
{
  const WplNvprofOptions *options = job->options;
  gboolean with_topology = GIVEN ("print-nvlink-topology") || GIVEN ("print-pci-topology");
  gboolean is_live = options->command[0] || GIVEN ("profile-all-processes");
  int status = WPL_STATUS_OK;

  if (!is_live && !GIVEN ("import-profile") && !with_topology && options->queries->len == 0) {
    wpl_nvprof_job_fail (job, "no application specified.");
    wpl_printer_say (&job->printer, "Use \"nvprof --help\" to get more information.");
    return WPL_NVPROF_NO_APPLICATION;
  }
  if (!(is_live && wpl_nvprof_job_has_log_per_process (job)) &&
      !wpl_nvprof_job_open_log (job, getpid ()))
    return WPL_EXIT_OWN_FAILURE;
  wpl_nvprof_options_warn (options, &job->printer);

  if (options->queries->len > 0)
    return wpl_nvprof_query (job);
  if (with_topology && GIVEN ("import-profile"))
    wpl_printer_say (&job->printer, "Warning: The topology options have no effect with -i: they "
                                    "describe this machine, and a file does not hold its links.");
  else if (with_topology)
    status = wpl_nvprof_print_topology (job);
  wpl_printer_flush (&job->printer);

  if (GIVEN ("import-profile"))
    return import (job, wpl_nvprof_options_get (options, "import-profile"));
  if (GIVEN ("profile-all-processes"))
    return wpl_nvprof_record_all (job);
  return is_live ? wpl_nvprof_record (job, NULL) : status;
}

static int
print_about (const WplNvprofOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text =
      GIVEN ("help") ? wpl_nvprof_options_dup_help ()
                     : g_string_new ("nvprof: the command line of nvprof 12.9, from Warpline\n"
                                     "Warpline version " WPL_VERSION "\n");

  return wpl_terminal_write (stdout, text, &error) ? WPL_STATUS_OK : wpl_terminal_fail (error);
}

static int
run (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplNvprofOptions) options = wpl_nvprof_options_parse (argv + 1, &error);
  WplNvprofJob job;
  int status;

  if (options && (GIVEN ("help") || GIVEN ("version")))
    return print_about (options);
  wpl_nvprof_job_init (&job, options);
  if (options) {
    status = dispatch (&job);
  } else {
    wpl_nvprof_job_fail (&job, "%s", error->message);
    wpl_printer_say (&job.printer, "Use \"nvprof --help\" to get more information.");
    status = WPL_NVPROF_BAD_OPTION;
  }
  return wpl_nvprof_job_clear (&job) || status != WPL_STATUS_OK ? status : WPL_EXIT_OWN_FAILURE;
}

const WplCommand wpl_nvprof_command = {
    .name = "nvprof",
    .purpose = N_ ("nvprof's own options and output"),
    .run = run,
};
