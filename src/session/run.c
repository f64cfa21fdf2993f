#include "session/run.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/paths.h"
#include "session/channel.h"
#include "session/preflight.h"
#include "session/program.h"
#include "session/remote/askpass.h"
#include "session/shell.h"

struct _WplRun {
  GObject parent_instance;
  WplChannel *channel; /* NULL once finished */
  pid_t collector;     /* 0 once reaped */
  WplRunState state;
  gboolean concluded; /* the collector has had its last word */
  char *trace_path;
  int pid;
  int exit_status;
  int term_signal;
  GVariant *diagnosis;
  GError *error;
};

enum {
  STARTED,
  OUTPUT,
  NOTICE,
  FINISHED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WplRun, wpl_run, G_TYPE_OBJECT)

static void
explain_lost_collector (WplRun *run, int status)
{
  g_autofree char *how = WIFSIGNALED (status)
                             ? g_strdup (g_strsignal (WTERMSIG (status)))
                             : g_strdup_printf (_ ("exit status %d"), WEXITSTATUS (status));

  if (run->pid > 0) {
    g_set_error (&run->error, WPL_ERROR, WPL_ERROR_FAILED,
                 _ ("warpline-collector ended unexpectedly (%s). The program was left running, and "
                    "the trace holds what was recorded until then."),
                 how);
  } else {
    run->exit_status = WPL_EXIT_OWN_FAILURE;
    g_set_error (&run->error, WPL_ERROR, WPL_ERROR_FAILED,
                 _ ("warpline-collector ended while starting the program (%s). Run “warpline "
                    "doctor”, or install Warpline again."),
                 how);
  }
}

static void
finish (WplRun *run)
{
  int status = 0;

  g_clear_pointer (&run->channel, wpl_channel_free);
  /* It closes the channel by exiting, so this does not wait. */
  while (waitpid (run->collector, &status, 0) < 0 && errno == EINTR)
    ;
  run->collector = 0;
  if (!run->concluded)
    explain_lost_collector (run, status);
  run->state = WPL_RUN_FINISHED;
  g_signal_emit (run, signals[FINISHED], 0);
}

static void
on_message (WplMessage message, GVariant *value, gpointer user_data)
{
  g_autoptr (WplRun) run = g_object_ref (user_data);
  g_autoptr (GBytes) output = NULL;
  const char *text;

  switch (message) {
  case WPL_MESSAGE_STARTED:
    if (run->trace_path)
      break;
    g_variant_get (value, "(i^ay)", &run->pid, &run->trace_path);
    run->state = MAX (run->state, WPL_RUN_RECORDING);
    g_signal_emit (run, signals[STARTED], 0);
    break;
  case WPL_MESSAGE_OUTPUT:
    output = g_variant_get_data_as_bytes (value);
    g_signal_emit (run, signals[OUTPUT], 0, output);
    break;
  case WPL_MESSAGE_NOTICE:
    g_signal_emit (run, signals[NOTICE], 0, g_variant_get_string (value, NULL));
    break;
  case WPL_MESSAGE_DIAGNOSIS:
    if (!run->diagnosis)
      run->diagnosis = g_variant_ref (value);
    break;
  case WPL_MESSAGE_FINISHED:
    g_variant_get (value, "(ii&s)", &run->exit_status, &run->term_signal, &text);
    if (*text && !run->error)
      run->error = g_error_new_literal (WPL_ERROR, WPL_ERROR_FAILED, text);
    run->concluded = TRUE;
    break;
  case WPL_MESSAGE_CLOSED:
    finish (run);
    break;
  default:
    break;
  }
}

/* Only async-signal-safe calls: the parent may have threads. g_spawn and posix_spawn() would both
 * change the signal dispositions that the program is to inherit. */
G_NORETURN static void
exec_collector (char **argv, int control_fd, WplRunFlags flags)
{
  if (flags & WPL_RUN_CONSOLE) {
    sigset_t none;

    for (int number = 1; number < NSIG; number++)
      (void) signal (number, SIG_DFL);
    sigemptyset (&none);
    sigprocmask (SIG_SETMASK, &none, NULL);
    close_range (STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  }
  fcntl (control_fd, F_SETFD, 0);
  execv (argv[0], argv);
  _exit (WPL_EXIT_NOT_FOUND);
}

/* Returns our end of the control channel, or -1 with errno set. */
static int
spawn_collector (WplRun *run, char *path, gboolean as_relay, WplRunFlags flags)
{
  g_autofree char *askpass =
      as_relay && (flags & WPL_RUN_CONSOLE) ? g_strdup (wpl_askpass_get_address ()) : NULL;
  char argument[32];
  int ends[2];
  int saved_errno;

  wpl_program_reserve_streams ();
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return -1;
  g_snprintf (argument, sizeof argument, as_relay ? "--relay-fd=%d" : "--control-fd=%d", ends[1]);
  run->collector = fork ();
  if (run->collector == 0)
    exec_collector ((char *[]){path, argument, askpass, NULL}, ends[1], flags);

  saved_errno = errno;
  close (ends[1]);
  if (run->collector > 0)
    return ends[0];
  close (ends[0]);
  errno = saved_errno;
  return -1;
}

static WplRun *
launch (gboolean as_relay, WplRunFlags flags, GError **error)
{
  g_autoptr (WplRun) run = g_object_new (WPL_TYPE_RUN, NULL);
  g_autofree char *path = wpl_paths_find_part (WPL_PART_COLLECTOR, error);
  int fd;

  if (!path)
    return NULL;
  fd = spawn_collector (run, path, as_relay, flags);
  if (fd < 0) {
    const char *reason = g_strerror (errno);
    g_autofree char *shown = wpl_shell_show (path);

    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot start %s: %s. Check the limits that “ulimit -a” shows."), shown,
                 reason);
    return NULL;
  }
  run->channel = wpl_channel_new (fd, on_message, run);
  return g_steal_pointer (&run);
}

WplRun *
wpl_run_start (const WplSettings *settings, WplRunFlags flags, GError **error)
{
  g_autofree char *text = wpl_settings_to_text (settings);
  WplRun *run = launch (settings->host && !(flags & WPL_RUN_ON_HOST), flags, error);

  if (run)
    wpl_channel_send (
        run->channel, WPL_MESSAGE_START,
        g_variant_new ("(ubs)", WPL_CHANNEL_VERSION, (flags & WPL_RUN_CONSOLE) != 0, text));
  return run;
}

WplRun *
wpl_run_fetch (const char *path, const char *host, const char *remote_path, gboolean overwrite,
               WplRunFlags flags, GError **error)
{
  WplRun *run = launch (TRUE, flags, error);

  if (run)
    wpl_channel_send (
        run->channel, WPL_MESSAGE_FETCH,
        g_variant_new ("(^ay^ay^ayb)", host ? host : "", host ? remote_path : "", path, overwrite));
  return run;
}

WplRun *
wpl_run_examine (const WplSettings *settings, WplRunFlags flags, GError **error)
{
  g_autofree char *text = wpl_settings_to_text (settings);
  WplRun *run = launch (TRUE, flags, error);

  if (run)
    wpl_channel_send (run->channel, WPL_MESSAGE_EXAMINE, g_variant_new_string (text));
  return run;
}

GVariant *
wpl_run_get_diagnosis (WplRun *run)
{
  return run->diagnosis;
}

void
wpl_run_set_paused (WplRun *run, gboolean paused)
{
  if (run->channel)
    wpl_channel_set_paused (run->channel, paused);
}

void
wpl_run_send_input (WplRun *run, const void *bytes, size_t size)
{
  if (run->channel && size > 0)
    wpl_channel_send_bytes (run->channel, WPL_MESSAGE_INPUT, bytes, size);
}

static void
request_stop (WplRun *run, gboolean force)
{
  if (!run->channel)
    return;
  run->state = WPL_RUN_STOPPING;
  wpl_channel_send (run->channel, WPL_MESSAGE_STOP, g_variant_new_boolean (force));
}

void
wpl_run_stop (WplRun *run)
{
  request_stop (run, FALSE);
}

void
wpl_run_force_stop (WplRun *run)
{
  request_stop (run, TRUE);
}

void
wpl_run_pass_signal (WplRun *run, int signal_number, gboolean has_it)
{
  if (run->channel)
    wpl_channel_send (run->channel, WPL_MESSAGE_SIGNAL,
                      g_variant_new ("(ib)", signal_number, has_it));
}

WplRunState
wpl_run_get_state (WplRun *run)
{
  return run->state;
}

const char *
wpl_run_get_trace_path (WplRun *run)
{
  return run->trace_path;
}

int
wpl_run_get_pid (WplRun *run)
{
  return run->pid;
}

int
wpl_run_get_exit_status (WplRun *run)
{
  return run->exit_status;
}

int
wpl_run_get_term_signal (WplRun *run)
{
  return run->term_signal;
}

const GError *
wpl_run_get_error (WplRun *run)
{
  return run->error;
}

static void
on_abandoned_collector_exit (GPid pid, int status, gpointer user_data)
{
  g_spawn_close_pid (pid);
}

static void
wpl_run_finalize (GObject *object)
{
  WplRun *run = WPL_RUN (object);

  g_clear_pointer (&run->channel, wpl_channel_free);
  if (run->collector > 0)
    g_child_watch_add (run->collector, on_abandoned_collector_exit, NULL);
  g_free (run->trace_path);
  g_clear_pointer (&run->diagnosis, g_variant_unref);
  g_clear_error (&run->error);
  G_OBJECT_CLASS (wpl_run_parent_class)->finalize (object);
}

static guint
add_signal (const char *name, GType argument)
{
  return g_signal_new (name, WPL_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       argument == G_TYPE_NONE ? 0 : 1, argument);
}

static void
wpl_run_class_init (WplRunClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_run_finalize;
  signals[STARTED] = add_signal ("started", G_TYPE_NONE);
  signals[OUTPUT] = add_signal ("output", G_TYPE_BYTES);
  signals[NOTICE] = add_signal ("notice", G_TYPE_STRING);
  signals[FINISHED] = add_signal ("finished", G_TYPE_NONE);
}

static void
wpl_run_init (WplRun *run)
{
  run->exit_status = -1;
}
