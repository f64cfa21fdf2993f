#include "cli/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/paths.h"
#include "cli/collecting.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "session/output.h"
#include "session/preflight.h"
#include "session/program.h"
#include "session/run.h"

typedef struct {
  WplRun *run;
  WplCollection *collection; /* follows the run */
  gboolean interrupted;
  gboolean adopted; /* the collector has gone, and the program is now our child */
  WplRecorded result;
} Recorder;

/* Returns 0, or the status of the first error. */
static int
run_preflight (const WplSettings *settings)
{
  /* It waits for a child, which an ignored SIGCHLD would prevent. */
  void (*inherited) (int) = signal (SIGCHLD, SIG_DFL);
  g_autoptr (GPtrArray) checks = wpl_preflight (settings);
  const WplCheck *error = wpl_checks_find_error (checks);

  (void) signal (SIGCHLD, inherited);
  for (guint i = 0; i < checks->len; i++) {
    const WplCheck *check = checks->pdata[i];
    g_autofree char *text = g_strjoin ("\n  ", check->cause, check->fix, NULL);

    if (check->level == WPL_CHECK_ERROR)
      wpl_terminal_print_error ("%s", text);
    else
      wpl_terminal_print_warning ("%s", text);
  }
  return error ? error->exit_status : 0;
}

static void
on_signal (int number, gboolean sent_to_group, gpointer user_data)
{
  Recorder *recorder = user_data;

  recorder->result.by_ctrl_c |= number == SIGINT && sent_to_group;
  recorder->interrupted |= number != SIGUSR1 && number != SIGUSR2;
  if (recorder->collection && recorder->interrupted)
    wpl_collection_cancel (recorder->collection);
  else if (!recorder->adopted)
    wpl_run_pass_signal (recorder->run, number, sent_to_group);
  else if (!sent_to_group)
    kill (recorder->result.pid, number);
}

static void
on_notice (WplRun *run, const char *text, gpointer user_data)
{
  wpl_terminal_print_note ("%s", text);
}

static void
on_adopted_exit (GPid pid, int status, gpointer user_data)
{
  Recorder *recorder = user_data;
  int term_signal = WIFSIGNALED (status) ? WTERMSIG (status) : 0;

  recorder->result.term_signal = term_signal;
  recorder->result.exit_status = term_signal ? 128 + term_signal : WEXITSTATUS (status);
  recorder->adopted = FALSE;
}

/* A shell that got its prompt back now would take the terminal from the program. */
static void
await_adopted (Recorder *recorder)
{
  siginfo_t info;

  if (waitid (P_PID, (id_t) recorder->result.pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
    return;
  recorder->adopted = TRUE;
  g_child_watch_add (recorder->result.pid, on_adopted_exit, recorder);
  while (recorder->adopted)
    g_main_context_iteration (NULL, TRUE);
}

static void
follow (Recorder *recorder)
{
  WplRecorded *result = &recorder->result;
  const GError *error;

  g_signal_connect (recorder->run, "notice", G_CALLBACK (on_notice), NULL);
  while (wpl_run_get_state (recorder->run) != WPL_RUN_FINISHED)
    g_main_context_iteration (NULL, TRUE);

  error = wpl_run_get_error (recorder->run);
  if (error)
    wpl_terminal_print_error ("%s", error->message);
  result->trace_path = g_strdup (wpl_run_get_trace_path (recorder->run));
  result->pid = wpl_run_get_pid (recorder->run);
  result->exit_status = wpl_run_get_exit_status (recorder->run);
  result->term_signal = wpl_run_get_term_signal (recorder->run);
  if (result->exit_status < 0 && result->pid > 0)
    await_adopted (recorder);

  /* A script must not take a trace that was cut short for a whole one. */
  if (result->exit_status < 0 || (result->exit_status == 0 && error))
    result->exit_status = WPL_EXIT_OWN_FAILURE;
}

/* The exit status stays that of the first run: the timeline is whole, whatever happens here. */
static void
collect (Recorder *recorder, const WplSettings *settings, off_t input_offset)
{
  const char *path = recorder->result.trace_path;
  g_autoptr (WplTrace) trace = path ? wpl_trace_open (path, NULL) : NULL;

  if (!trace || wpl_run_get_error (recorder->run))
    return;
  if (recorder->interrupted) {
    wpl_terminal_print_note (_ ("The program was interrupted, so it is not run again."));
    return;
  }
  /* The first run has found that out, and the trace says so. */
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++)
    if (g_str_equal (wpl_trace_get_problem (trace, i).kind, "counters-not-permitted"))
      return;

  recorder->collection = wpl_collection_start (trace, settings, 0);
  wpl_collecting_follow (recorder->collection, path, input_offset);
  g_clear_object (&recorder->collection);
}

static WplRecorded
record (const WplSettings *settings, WplFollowFunc on_run, gpointer user_data)
{
  Recorder recorder = {.result.exit_status = settings->attach ? 0 : run_preflight (settings)};
  g_autoptr (GError) error = NULL;
  off_t input_offset = lseek (STDIN_FILENO, 0, SEEK_CUR);

  if (recorder.result.exit_status != 0)
    return recorder.result;

  wpl_program_reserve_streams ();
  wpl_collecting_announce (settings);
  prctl (PR_SET_CHILD_SUBREAPER, 1);
  wpl_signals_catch (on_signal, &recorder);
  recorder.run = wpl_run_start (settings, 0, &error);
  if (recorder.run) {
    /* The program has its dispositions now, so ours are free to change. */
    void (*inherited_child) (int) = signal (SIGCHLD, SIG_DFL);
    void (*inherited_pipe) (int) = signal (SIGPIPE, SIG_IGN);

    if (on_run)
      on_run (recorder.run, user_data);
    follow (&recorder);
    (void) signal (SIGCHLD, inherited_child);
    (void) signal (SIGPIPE, inherited_pipe);
    if (wpl_collection_count_runs (settings) > 0)
      collect (&recorder, settings, input_offset);
    g_object_unref (recorder.run);
  } else {
    wpl_terminal_print_error ("%s", error->message);
    recorder.result.exit_status = WPL_EXIT_OWN_FAILURE;
  }
  wpl_signals_release ();
  return recorder.result;
}

WplRecorded
wpl_record (const WplSettings *settings)
{
  return record (settings, NULL, NULL);
}

WplTrace *
wpl_record_and_open (const WplSettings *settings, const char *scratch, WplFollowFunc on_run,
                     gpointer user_data, WplRecorded *recorded, GError **error)
{
  const char *parent = scratch && *scratch ? scratch : g_get_tmp_dir ();
  g_autofree char *folder =
      settings->output ? NULL : g_build_filename (parent, "warpline-XXXXXX", NULL);
  g_autoptr (WplSettings) own = wpl_settings_copy (settings);
  WplTrace *trace = NULL;

  *recorded = (WplRecorded){.exit_status = WPL_EXIT_OWN_FAILURE};
  if (folder && !g_mkdtemp (folder)) {
    g_set_error (
        error, WPL_ERROR, WPL_ERROR_IO,
        _ ("Cannot make a folder for the recording in %s: %s. Set TMPDIR to one that you may "
           "write to."),
        parent, g_strerror (errno));
    return NULL;
  }
  if (folder) {
    g_autofree char *path = g_build_filename (folder, "run.warp", NULL);

    own->output = wpl_output_escape (path);
  }
  *recorded = record (own, on_run, user_data);
  if (recorded->trace_path)
    trace = wpl_trace_open (recorded->trace_path, error);
  if (folder)
    wpl_paths_remove_folder (folder);
  return trace;
}

/* Whether a shell in a terminal may have started us. */
static gboolean
has_terminal (void)
{
  int fd = open ("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  return fd >= 0 && close (fd) == 0 && getsid (0) != getpid ();
}

int
wpl_recorded_conclude (WplRecorded *recorded)
{
  g_clear_pointer (&recorded->trace_path, g_free);

  /* A shell leaves a loop only if its child died of the SIGINT; it still reports 130. */
  if (recorded->by_ctrl_c && recorded->term_signal == SIGINT && has_terminal ())
    (void) raise (SIGINT);
  return recorded->exit_status;
}
