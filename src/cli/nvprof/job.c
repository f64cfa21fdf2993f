#include "cli/nvprof/job.h"

#include <errno.h>
#include <sys/stat.h>

#include "cli/terminal.h"
#include "session/output.h"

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
