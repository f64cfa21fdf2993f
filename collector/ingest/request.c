/* Tells the program's processes what to measure, in a file: a list of launches may be too long for
 * a variable. */
#include "collector/ingest/client.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "metrics/catalogue.h"
#include "metrics/formula.h"

#define DEFAULT_PC_PERIOD_LOG2 8
#define DEFAULT_PM_INTERVAL_NS 200000

static GString *
make_plan (const WplRun *run)
{
  GString *plan = g_string_new (NULL);
  gboolean has_one_pass = run->options.no_replay && !run->pass_folder;

  if (run->options.pm_sampling)
    wpl_activity_append_plan (plan);
  else if (run->metrics && !has_one_pass)
    wpl_formula_append_needs (plan, WPL_DURATION_COUNTER);
  for (guint i = 0; run->metrics && i < run->metrics->len; i++) {
    const WplMetricChoice *choice = run->metrics->pdata[i];

    if (choice->formula)
      wpl_formula_append_needs (plan, choice->formula);
  }
  /* It must not take the place of what was asked for. */
  if (has_one_pass)
    wpl_formula_append_needs (plan, WPL_DURATION_COUNTER);
  return plan;
}

static void
append_text (GString *file, const char *text)
{
  g_string_append (file, text ? text : "");
  g_string_append_c (file, '\0');
}

/* It outlives this run, in a place where others may write. */
static gboolean
take_pass_folder (WplRun *run, const char *folder, GError **error)
{
  GStatBuf status;

  if ((g_mkdir (folder, 0700) == 0 || errno == EEXIST) && g_lstat (folder, &status) == 0) {
    if (S_ISDIR (status.st_mode) && status.st_uid == geteuid () && (status.st_mode & 077) == 0) {
      run->pass_folder = g_canonicalize_filename (folder, NULL);
      return TRUE;
    }
    errno = EEXIST;
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
               _ ("Cannot keep counters between runs in %s: %s. Set TMPDIR to a folder that you "
                  "may write to."),
               folder, g_strerror (errno));
  return FALSE;
}

void
wpl_request_tidy (WplRun *run)
{
  g_autofree char *folder = g_steal_pointer (&run->pass_folder);
  g_autofree char *prefix = g_strdup_printf ("%d-", run->options.pass);
  g_autoptr (GDir) entries = folder ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *name; entries && (name = g_dir_read_name (entries));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    GStatBuf status;

    /* A launch's last pass leaves its file empty. */
    if (!g_str_has_prefix (name, prefix) || g_stat (path, &status) != 0 || status.st_size == 0)
      g_unlink (path);
  }
  if (folder)
    g_rmdir (folder);
}

gboolean
wpl_request_write (WplRun *run, const char *path, GError **error)
{
  WplIngestOptions *options = &run->options;

  if (options->metrics && !(run->metrics = wpl_catalogue_choose (options->metrics, error)))
    return FALSE;
  if (options->pass_folder && !take_pass_folder (run, options->pass_folder, error))
    return FALSE;
  if (options->pm_interval_ns == 0)
    options->pm_interval_ns = DEFAULT_PM_INTERVAL_NS;

  const WplWireRequest numbers = {
      .launch_skip = options->launch_skip,
      .launch_count = options->launch_count,
      .start_ns = run->start_ns,
      .end_ns = run->end_ns,
      .pm_interval_ns = options->pm_interval_ns,
      .pc_period_log2 = options->pc_period_log2 ? options->pc_period_log2 : DEFAULT_PC_PERIOD_LOG2,
      .after_profiler_start = options->capture == WPL_CAPTURE_PROFILER_API,
      .pass = options->pass,
  };
  g_autoptr (GString) file = g_string_new_len ((const char *) &numbers, sizeof numbers);
  g_autoptr (GString) plan = make_plan (run);

  append_text (file, plan->str);
  append_text (file, options->kernels);
  append_text (file, options->launches);
  append_text (file, run->pass_folder);
  return g_file_set_contents_full (path, file->str, (gssize) file->len, G_FILE_SET_CONTENTS_NONE,
                                   0600, error);
}
