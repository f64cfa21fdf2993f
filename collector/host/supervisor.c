#include "supervisor.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "collector/family.h"
#include "console.h"
#include "launch.h"
#include "recording.h"
#include "session/preflight.h"

#define MS G_TIME_SPAN_MILLISECOND
#define NEVER INT64_MAX

#define COMMIT_INTERVAL_US (250 * MS)
#define FLUSH_TIMEOUT_MS 2000

/* From the time limit's SIGTERM to SIGKILL; also from a SIGTERM of our own to leaving. */
#define GRACE_US (5000 * MS)

/* How long the processes that an interrupted program leaves behind may take to follow it. */
#define LINGER_US (2000 * MS)

/* When a whole job is killed, the program's end is known a moment after the front end's. */
#define ORPHANED_US (250 * MS)

#define SURVEY_INTERVAL_US (100 * MS)
#define ANNOUNCE_WAIT_US (1000 * MS)

typedef struct {
  WplChannel *channel;
  WplSettings *settings;
  WplConsole *console;     /* NULL if the program shares the front end's terminal */
  WplRecording *recording; /* NULL once it has ended, which may be before the program does */
  guint ingest_watch;
  gboolean behind; /* the rings hold more than one drain takes */
  gboolean done;

  pid_t program;
  pid_t front_group;
  pid_t session; /* where the program started: daemons leave it */
  gboolean exited;
  gboolean interrupted;
  int exit_status;
  int term_signal;
  GError *error;

  /* Monotonic times at which to act. */
  int64_t commit_us;
  int64_t limit_us;
  int64_t kill_us;
  int64_t survey_us;
  int64_t announce_us;
  int64_t leave_us;
} Supervisor;

static void
notify (Supervisor *self, const char *text)
{
  wpl_channel_send (self->channel, WPL_MESSAGE_NOTICE, g_variant_new_string (text));
}

static void
note (Supervisor *self, const char *kind, WplSeverity severity, const char *message)
{
  if (self->recording)
    wpl_recording_note (self->recording, kind, severity, message);
}

static void
drain (Supervisor *self)
{
  self->behind = self->recording && wpl_ingest_drain (wpl_recording_get_ingest (self->recording));
}

static void
drop_recording (Supervisor *self)
{
  g_clear_handle_id (&self->ingest_watch, g_source_remove);
  g_clear_pointer (&self->recording, wpl_recording_free);
  self->behind = FALSE;
}

static void
commit (Supervisor *self)
{
  if (self->recording && !wpl_recording_commit (self->recording, &self->error)) {
    drop_recording (self);
    notify (self, _ ("The trace cannot be written any more, so the recording has ended. The "
                     "program runs on."));
  }
  self->commit_us = g_get_monotonic_time () + COMMIT_INTERVAL_US;
}

/* Gets all finished work onto the disk, ahead of whatever may end the program or us. */
static void
save_work (Supervisor *self)
{
  if (self->recording)
    wpl_ingest_flush (wpl_recording_get_ingest (self->recording), FLUSH_TIMEOUT_MS);
  commit (self);
}

static void
end_recording (Supervisor *self)
{
  if (self->recording)
    wpl_recording_finish (self->recording, &self->error);
  drop_recording (self);
}

static GArray *
list_family (const Supervisor *self)
{
  return wpl_family_list (self->console ? wpl_console_get_relay (self->console) : 0);
}

static void
stop (Supervisor *self, int signal_number)
{
  g_autoptr (GArray) family = NULL;

  if (signal_number == SIGKILL && self->recording)
    wpl_ingest_flush_for_kill (wpl_recording_get_ingest (self->recording), FLUSH_TIMEOUT_MS);
  save_work (self);
  family = list_family (self);
  if (self->settings->attach)
    kill (self->program, signal_number);
  for (guint i = 0; i < family->len; i++) {
    kill (g_array_index (family, WplRelative, i).pid, signal_number);
    kill (g_array_index (family, WplRelative, i).pid, SIGCONT);
  }
  /* Again shortly, for a process that was being forked meanwhile. */
  if (signal_number == SIGKILL)
    self->kill_us = g_get_monotonic_time () + SURVEY_INTERVAL_US;
}

static void
leave_within (Supervisor *self, int64_t span_us)
{
  self->leave_us = MIN (self->leave_us, g_get_monotonic_time () + span_us);
}

static void
pass_signal (Supervisor *self, int number, gboolean group_has_it)
{
  save_work (self);
  /* An attached program is somebody else's to signal. */
  if (self->settings->attach)
    leave_within (self, 0);
  else if (!self->exited && !(group_has_it && getpgid (self->program) == self->front_group))
    kill (self->program, number);
  self->interrupted |= number != SIGUSR1 && number != SIGUSR2;
  if (self->interrupted && self->exited)
    leave_within (self, self->announce_us == NEVER ? 0 : LINGER_US);
}

static void
reach_time_limit (Supervisor *self)
{
  self->limit_us = NEVER;
  if (self->settings->keep_running) {
    note (self, "time-limit", WPL_SEVERITY_NOTE,
          _ ("The recording ended at its time limit, and the program ran on."));
    end_recording (self);
    notify (self, _ ("The time limit is reached, and the trace is complete. The program runs on."));
  } else {
    note (self, "time-limit", WPL_SEVERITY_NOTE, _ ("The program was stopped at the time limit."));
    stop (self, SIGTERM);
    self->kill_us = g_get_monotonic_time () + GRACE_US;
  }
}

static void
reap (Supervisor *self)
{
  int status;
  pid_t pid;

  self->survey_us = 0;
  while ((pid = waitpid (-1, &status, WNOHANG)) > 0) {
    if (pid != self->program || self->exited)
      continue;
    self->exited = TRUE;
    self->term_signal = WIFSIGNALED (status) ? WTERMSIG (status) : 0;
    self->exit_status = self->term_signal ? 128 + self->term_signal : WEXITSTATUS (status);
    self->announce_us = g_get_monotonic_time () + ANNOUNCE_WAIT_US;
    drain (self);
    if (self->recording)
      wpl_recording_set_exit_status (self->recording, self->exit_status);
    if (self->interrupted || self->settings->no_wait)
      leave_within (self, self->settings->no_wait ? 0 : LINGER_US);
  }
}

static void
announce_wait (Supervisor *self, const WplRelative *awaited)
{
  g_autofree char *name = wpl_text_make_safe (awaited->name);
  g_autofree char *text = g_strdup_printf (
      self->console ? _ ("The program has ended, but left “%s” (pid %d) running. Recording goes on "
                         "until that ends too, or you press Stop.")
                    : _ ("The program has ended, but left “%s” (pid %d) running. Recording goes on "
                         "until that ends too, or you press Ctrl+C (see --no-wait)."),
      name, awaited->pid);

  self->announce_us = NEVER;
  notify (self, text);
}

/* After the program's exit: is anything left that may yet use the GPU? A daemon counts only while
 * it uses CUDA, or if nothing has so far, which would make it the point of the run. */
static gboolean
has_stragglers (Supervisor *self, int64_t now_us)
{
  g_autoptr (GArray) family = list_family (self);
  WplIngestSeen seen;

  drain (self);
  seen = wpl_ingest_get_seen (wpl_recording_get_ingest (self->recording));
  for (guint i = 0; i < family->len; i++) {
    const WplRelative *relative = &g_array_index (family, WplRelative, i);

    if (relative->session == self->session || seen.n_connected > 0 || seen.n_cuda_processes == 0) {
      if (now_us >= self->announce_us)
        announce_wait (self, relative);
      return TRUE;
    }
  }
  return FALSE;
}

static void
leave (Supervisor *self, int64_t now_us)
{
  if (!self->exited && now_us - self->leave_us < GRACE_US && wpl_family_is_exiting (self->program))
    return;
  note (self, "left-running", WPL_SEVERITY_WARNING,
        self->exited ? _ ("Processes that the program started were still running when the "
                          "recording ended. Their later work is not in the trace.")
                     : _ ("Warpline was closed or killed while the program ran. The program was "
                          "left running, and its later work is not in the trace."));
  self->done = TRUE;
}

static void
advance (Supervisor *self)
{
  int64_t now_us = g_get_monotonic_time ();

  drain (self);
  if (self->console)
    wpl_console_pump (self->console);
  if (now_us >= self->limit_us)
    reach_time_limit (self);
  if (now_us >= self->kill_us)
    stop (self, SIGKILL);
  if (now_us >= self->commit_us)
    commit (self);
  if (self->exited && now_us >= MIN (self->survey_us, self->leave_us)) {
    self->survey_us = now_us + SURVEY_INTERVAL_US;
    self->done = !self->recording || !has_stragglers (self, now_us);
  }
  if (!self->done && now_us >= self->leave_us)
    leave (self, now_us);
}

static gboolean
on_signal (int fd, GIOCondition condition, gpointer user_data)
{
  Supervisor *self = user_data;
  struct signalfd_siginfo info;

  while (read (fd, &info, sizeof info) == sizeof info) {
    if (info.ssi_signo == SIGCHLD) {
      reap (self);
    } else {
      /* A batch system signals every process of a job, so the program has its own copy. */
      save_work (self);
      if (info.ssi_signo != SIGUSR1 && info.ssi_signo != SIGUSR2)
        leave_within (self, GRACE_US);
    }
  }
  return G_SOURCE_CONTINUE;
}

static gboolean
on_attached_exit (int fd, GIOCondition condition, gpointer user_data)
{
  Supervisor *self = user_data;

  self->exited = TRUE;
  self->exit_status = 0;
  return G_SOURCE_REMOVE;
}

/* These two only wake the loop. */
static gboolean
on_ingest_ready (int fd, GIOCondition condition, gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

static gboolean
on_tick (gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

/* From here on, nothing aimed at the program's job or terminal reaches the collector. */
static void
detach (Supervisor *self)
{
  static const int handled[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2};
  int null_fd = open ("/dev/null", O_RDWR | O_CLOEXEC);
  sigset_t set;

  setsid ();
  prctl (PR_SET_CHILD_SUBREAPER, 1);
  (void) signal (SIGCHLD, SIG_DFL);
  (void) signal (SIGPIPE, SIG_IGN);
  (void) signal (SIGXFSZ, SIG_IGN);
  sigemptyset (&set);
  for (size_t i = 0; i < G_N_ELEMENTS (handled); i++)
    sigaddset (&set, handled[i]);
  sigprocmask (SIG_BLOCK, &set, NULL);
  g_unix_fd_add (signalfd (-1, &set, SFD_NONBLOCK | SFD_CLOEXEC), G_IO_IN, on_signal, self);

  dup2 (null_fd, STDIN_FILENO);
  dup2 (null_fd, STDOUT_FILENO);
  close (null_fd);
}

static gboolean
fork_program (Supervisor *self, WplLaunch *launch, gboolean with_console)
{
  int terminal_fd = -1;
  gboolean forked;

  if (with_console) {
    setsid ();
    self->console = wpl_console_new (self->channel, &self->error);
    if (!self->console)
      return FALSE;
    terminal_fd = wpl_console_steal_terminal (self->console);
  }
  self->front_group = getpgrp ();
  self->session = getsid (0);
  forked = wpl_launch_prepare (launch, self->settings, terminal_fd, &self->error);
  if (with_console)
    close (terminal_fd);
  return forked;
}

/* Returns 0, or the WPL_EXIT_* that goes with the error. */
static int
start (Supervisor *self, gboolean with_console)
{
  const WplSettings *settings = self->settings;
  g_auto (GStrv) envp = NULL;
  int failure = WPL_EXIT_OWN_FAILURE;
  WplLaunch launch;

  if (!fork_program (self, &launch, with_console))
    return failure;
  detach (self);
  self->recording = wpl_recording_new (settings, launch.pid, &self->error);
  if (self->recording) {
    envp = wpl_recording_dup_environ (self->recording);
    failure = wpl_launch_release (&launch, settings, envp, &self->error);
  }
  if (failure != 0) {
    wpl_launch_cancel (&launch);
    drop_recording (self);
    return failure;
  }

  self->program = launch.pid;
  if (settings->attach)
    g_unix_fd_add (launch.gate_fd, G_IO_IN | G_IO_HUP, on_attached_exit, self);
  wpl_channel_send (
      self->channel, WPL_MESSAGE_STARTED,
      g_variant_new ("(i^ay)", self->program, wpl_recording_get_path (self->recording)));
  wpl_recording_keep (self->recording);
  self->ingest_watch =
      g_unix_fd_add (wpl_ingest_get_fd (wpl_recording_get_ingest (self->recording)), G_IO_IN,
                     on_ingest_ready, NULL);
  self->commit_us = g_get_monotonic_time () + COMMIT_INTERVAL_US;
  if (settings->duration_ns > 0)
    self->limit_us = g_get_monotonic_time () + (settings->delay_ns + settings->duration_ns) / 1000;
  return 0;
}

static void
on_start (Supervisor *self, GVariant *value)
{
  int failure = WPL_EXIT_OWN_FAILURE;
  gboolean with_console;
  const char *text;
  guint32 version;

  g_variant_get (value, "(ub&s)", &version, &with_console, &text);
  if (version != WPL_CHANNEL_VERSION)
    g_set_error_literal (&self->error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                         _ ("warpline-collector is from another version of Warpline. Restart "
                            "Warpline, or install it again."));
  else
    self->settings = wpl_settings_from_text (text, &self->error);

  if (self->settings && !self->settings->command[0])
    g_set_error_literal (&self->error, WPL_ERROR, WPL_ERROR_USAGE, _ ("No program is named."));
  else if (self->settings)
    failure = start (self, with_console);
  if (failure != 0) {
    self->exit_status = failure;
    self->done = TRUE;
  }
}

static void
on_message (WplMessage message, GVariant *value, gpointer user_data)
{
  Supervisor *self = user_data;
  gboolean group_has_it;
  int number;

  if (self->done)
    return;
  if (!self->program) {
    if (message == WPL_MESSAGE_START)
      on_start (self, value);
    else
      self->done = TRUE;
  } else if (message == WPL_MESSAGE_INPUT && self->console) {
    wpl_console_type (self->console, g_variant_get_data (value), g_variant_get_size (value));
  } else if (message == WPL_MESSAGE_STOP) {
    if (!self->interrupted)
      note (self, "stopped", WPL_SEVERITY_NOTE, _ ("The program was stopped before it finished."));
    self->interrupted = TRUE;
    stop (self, g_variant_get_boolean (value) ? SIGKILL : SIGTERM);
  } else if (message == WPL_MESSAGE_SIGNAL) {
    g_variant_get (value, "(ib)", &number, &group_has_it);
    pass_signal (self, number, group_has_it);
  } else if (message == WPL_MESSAGE_CLOSED) {
    commit (self);
    leave_within (self, ORPHANED_US);
  }
}

void
wpl_supervise (int control_fd)
{
  Supervisor self = {
      .exit_status = -1,
      .limit_us = NEVER,
      .kill_us = NEVER,
      .announce_us = NEVER,
      .leave_us = NEVER,
  };

  self.channel = wpl_channel_new (control_fd, on_message, &self);
  g_timeout_add (WPL_INGEST_INTERVAL_MS, on_tick, NULL);
  while (!self.done) {
    g_main_context_iteration (NULL, !self.behind);
    if (self.program)
      advance (&self);
  }

  end_recording (&self);
  g_clear_pointer (&self.console, wpl_console_free);
  wpl_channel_send (self.channel, WPL_MESSAGE_FINISHED,
                    g_variant_new ("(ii@s)", self.exit_status, self.term_signal,
                                   g_variant_new_take_string (g_utf8_make_valid (
                                       self.error ? self.error->message : "", -1))));
  wpl_channel_flush (self.channel);
  wpl_channel_free (self.channel);
  wpl_settings_free (self.settings);
  g_clear_error (&self.error);
}
