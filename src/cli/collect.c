/* `warpline collect`: what the window's “Collect Counters” does. */
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/collecting.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "session/preflight.h"

#define REPLAY_AS_RECORDED (-1) /* a kernel that needed another mode then would hang now */

/* The options that come from this command, and not from the recording. */
static const char *const option_ids[] = {
    "metrics",     "pc-sampling",  "instruction-counts", "replay", "kernels",
    "launch-skip", "launch-count", "pc-period",          NULL,
};

/* A trace may come from anyone, and its command with it. */
static gboolean
confirm (const WplSettings *settings, gboolean agreed, GError **error)
{
  g_autofree char *line = wpl_settings_to_command_line (settings);
  g_autofree char *shown = wpl_text_make_safe (line);
  char answer[16];

  if (agreed)
    return TRUE;
  if (isatty (STDIN_FILENO)) {
    (void) fprintf (stderr, _ ("The trace was recorded with:\n  %s\nRun that again? [y/N] "),
                    shown);
    if (fgets (answer, sizeof answer, stdin) && g_ascii_tolower (*answer) == 'y')
      return TRUE;
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("Nothing was run."));
  } else {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("Add --yes to run the trace’s program again. It was recorded with: %s"), shown);
  }
  return FALSE;
}

static gboolean
take_options (WplSettings *settings, WplSettings *typed, GError **error)
{
  if (typed->replay == REPLAY_AS_RECORDED)
    typed->replay = settings->replay;
  for (const char *const *id = option_ids; *id; id++) {
    g_autofree char *value = wpl_settings_dup_option (typed, wpl_options_find (*id));

    if (!wpl_settings_set_option (settings, wpl_options_find (*id), value, error))
      return FALSE;
  }
  settings->deep = wpl_settings_count_measurements (settings) == 0;
  settings->single_run = FALSE;

  g_autoptr (GPtrArray) checks = wpl_preflight (settings);
  for (guint i = 0; i < checks->len; i++) {
    const WplCheck *check = checks->pdata[i];

    /* No new trace is written. */
    if (check->level == WPL_CHECK_ERROR && !g_str_equal (check->field, "output")) {
      g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, "%s %s", check->cause,
                   check->fix ? check->fix : "");
      return FALSE;
    }
  }
  return TRUE;
}

static void
on_signal (int number, gboolean sent_to_group, gpointer collection)
{
  wpl_collection_cancel (*(WplCollection **) collection);
}

static int
collect (WplTrace *trace, const WplSettings *settings)
{
  g_autoptr (WplCollection) collection = NULL;
  const char *path = wpl_trace_get_path (trace);

  wpl_signals_catch (on_signal, &collection);
  collection = wpl_collection_start_later (trace, settings, 0);

  gboolean succeeded = wpl_collecting_follow (collection, path, lseek (STDIN_FILENO, 0, SEEK_CUR));
  wpl_signals_release ();

  g_autoptr (WplTrace) latest = wpl_trace_open (path, NULL);
  if (latest)
    wpl_output_warn_of_problems (latest);
  return succeeded ? WPL_STATUS_OK : WPL_STATUS_CHECK_FAILED;
}

static int
run_collect (int argc, char **argv)
{
  gboolean agreed = FALSE;
  const GOptionEntry entries[] = {
      {"yes", 'y', 0, G_OPTION_ARG_NONE, &agreed, N_ ("Run the program without asking")},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_collect_command, entries);
  g_autoptr (WplSettings) typed = wpl_settings_new ();
  g_autoptr (GError) error = NULL;

  typed->replay = REPLAY_AS_RECORDED;
  wpl_command_add_group (parser, wpl_settings_new_option_group_of (typed, option_ids));
  if (!wpl_command_parse (&wpl_collect_command, parser, &argc, &argv, 0, 1))
    return WPL_STATUS_BAD_INPUT;
  if (argc < 2)
    return wpl_command_fail_usage (&wpl_collect_command, _ ("Name the trace to add to."));

  g_autoptr (WplTrace) trace = wpl_trace_open (argv[1], &error);
  g_autoptr (WplSettings) settings = trace ? wpl_collection_dup_settings (trace, &error) : NULL;
  if (!settings || !confirm (settings, agreed, &error) || !take_options (settings, typed, &error))
    return wpl_terminal_fail (error);
  return collect (trace, settings);
}

const WplCommand wpl_collect_command = {
    .name = "collect",
    .arguments = N_ ("FILE"),
    .purpose = N_ ("Add counters and hot lines to a trace"),
    .description =
        N_ ("Runs the program of a Warpline trace again, and adds what it measures to\n"
            "that trace. Without --metrics, --pc-sampling or --instruction-counts it takes\n"
            "the first two, in two runs, for a typical launch of the kernels that took the\n"
            "most time. It shows the command and asks first. The status is 1 if nothing\n"
            "could be measured."),
    .examples = N_ ("  warpline collect run.warp\n"
                    "  warpline collect run.warp --kernels '^stencil$'\n"
                    "  warpline collect run.warp --yes --metrics memory --launch-count 10"),
    .run = run_collect,
};
