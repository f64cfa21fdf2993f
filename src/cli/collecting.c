#include "cli/collecting.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/terminal.h"

typedef struct {
  const char *trace_path;
  gboolean shows_launches; /* each in place of the last, which takes a terminal */
  gboolean has_line;
} Follower;

void
wpl_collecting_announce (const WplSettings *settings)
{
  guint n_runs = wpl_collection_count_runs (settings);

  if (n_runs == 0)
    return;
  if (settings->replay == WPL_REPLAY_APPLICATION && (settings->metrics || settings->deep))
    wpl_terminal_print_note (
        _ ("The program will run for the timeline, and then again for each pass of the counters."));
  else if (n_runs == 1)
    wpl_terminal_print_note (
        _ ("The program will run twice: for the timeline, and to measure kernels."));
  else
    wpl_terminal_print_note (
        _ ("The program will run %u times: first for the timeline, and then to measure kernels."),
        n_runs + 1);
}

static void
clear_line (Follower *follower)
{
  if (follower->has_line)
    (void) fputs ("\r\033[K", stderr);
  follower->has_line = FALSE;
}

static void
on_progress (WplCollection *collection, double fraction, const char *text, gpointer user_data)
{
  Follower *follower = user_data;
  WplRun *run = wpl_collection_get_run (collection);

  clear_line (follower);
  if (wpl_run_get_state (run) == WPL_RUN_STARTING) {
    wpl_terminal_print_note ("%s", text);
  } else if (follower->shows_launches) {
    g_autofree char *line =
        wpl_text_ellipsize (text, MAX (wpl_terminal_get_style (stderr).width, 20) - 6);

    (void) fprintf (stderr, "%3d%% %s\r", (int) (fraction * 100), line);
    follower->has_line = TRUE;
  }
}

/* The trace's problems are printed at the end. */
static gboolean
is_stored (const Follower *follower, const char *text)
{
  g_autoptr (WplTrace) trace = wpl_trace_open (follower->trace_path, NULL);

  for (uint32_t i = 0; trace && i < wpl_trace_get_n_problems (trace); i++) {
    WplProblem problem = wpl_trace_get_problem (trace, i);

    if (problem.severity != WPL_SEVERITY_NOTE && g_str_equal (problem.message, text))
      return TRUE;
  }
  return FALSE;
}

static void
on_notice (WplCollection *collection, const char *text, gpointer user_data)
{
  clear_line (user_data);
  if (!is_stored (user_data, text))
    wpl_terminal_print_note ("%s", text);
}

gboolean
wpl_collecting_follow (WplCollection *collection, const char *trace_path, off_t input_offset)
{
  Follower follower = {trace_path, wpl_terminal_is_capable (stderr)};

  g_signal_connect (collection, "progress", G_CALLBACK (on_progress), &follower);
  g_signal_connect (collection, "notice", G_CALLBACK (on_notice), &follower);
  while (!wpl_collection_is_finished (collection)) {
    if (input_offset >= 0 && !wpl_collection_get_run (collection))
      lseek (STDIN_FILENO, input_offset, SEEK_SET);
    g_main_context_iteration (NULL, TRUE);
  }
  clear_line (&follower);

  const GError *error = wpl_collection_get_error (collection);
  guint count = wpl_collection_get_n_launches (collection);
  if (error && !is_stored (&follower, error->message))
    wpl_terminal_print_warning ("%s", error->message);
  if (count > 0)
    wpl_terminal_print_note (ngettext ("Measured %u launch. “warpline kernel” explains it.",
                                       "Measured %u launches. “warpline kernel” explains each.",
                                       count),
                             count);
  return error == NULL;
}
