#include "agent.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#include "base/error.h"
#include "home.h"
#include "session/remote/examine.h"
#include "session/run.h"
#include "session/shell.h"
#include "store/feed.h"
#include "store/journal.h"
#include "streams.h"

#define TICK_MS 50
#define POLL_INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)
#define ANNOUNCE_WAIT_US (2 * G_TIME_SPAN_SECOND)
#define NEVER INT64_MAX

/* Below the limit for output, which so goes first. */
#define MAX_TRACE_BACKLOG_BYTES (WPL_STREAM_MAX_BACKLOG_BYTES / 4)

#define LOG_SUFFIX ".log"

typedef struct {
  WplChannel *channel;
  gboolean is_linked;
  char *near_home;
  GStrv folders;
  WplStreamFlags stream_flags;
  struct winsize size;

  char *host;
  WplRun *run;            /* NULL once it has finished, and for a fetch */
  WplFarStreams *streams; /* NULL with a console */
  char *path;
  WplFeed *feed;
  int log_fd; /* takes the output after the link has dropped */

  int64_t poll_us;
  int64_t announce_us;
  gboolean is_only_sending; /* and has said so: a stop now abandons that */
  gboolean has_concluded;
  gboolean has_sent_all;
  int exit_status;
  int term_signal;
  GError *error;
} Agent;

static void
notify (Agent *self, const char *text)
{
  wpl_channel_send (self->channel, WPL_MESSAGE_NOTICE,
                    g_variant_new_take_string (g_utf8_make_valid (text, -1)));
}

static void
conclude (Agent *self)
{
  self->has_concluded = TRUE;
  g_clear_pointer (&self->feed, wpl_feed_free);
  wpl_channel_send (self->channel, WPL_MESSAGE_FINISHED,
                    g_variant_new ("(ii@s)", self->exit_status, self->term_signal,
                                   g_variant_new_take_string (g_utf8_make_valid (
                                       self->error ? self->error->message : "", -1))));
}

static void
pass_on (WplMessage message, GVariant *floating, gpointer user_data)
{
  g_autoptr (GVariant) value = g_variant_ref_sink (floating);
  Agent *self = user_data;

  if (self->is_linked) {
    wpl_channel_send (self->channel, message, value);
  } else if (message != WPL_MESSAGE_INPUT_TAKEN && self->path) {
    g_autofree char *log = g_strconcat (self->path, LOG_SUFFIX, NULL);

    if (self->log_fd < 0)
      self->log_fd = open (log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (self->log_fd >= 0 &&
        write (self->log_fd, g_variant_get_data (value), g_variant_get_size (value)) < 0)
      close (g_steal_fd (&self->log_fd));
  }
}

/* Sending the trace */

static void
give_up_feed (Agent *self, GError *error)
{
  g_clear_pointer (&self->feed, wpl_feed_free);
  g_clear_error (&self->error);
  self->error = error;
}

static void
send_trace (Agent *self)
{
  int64_t now_us = g_get_monotonic_time ();
  GError *error = NULL;

  if (now_us >= self->poll_us) {
    self->poll_us = now_us + POLL_INTERVAL_US;
    wpl_feed_poll (self->feed, self->run != NULL, &error);
  }
  /* One piece at a time, or a fast link would keep a stop waiting. */
  if (!error && wpl_channel_get_backlog (self->channel) < MAX_TRACE_BACKLOG_BYTES) {
    g_autoptr (GBytes) piece = wpl_feed_take (self->feed, &error);

    if (piece) {
      wpl_channel_send_bytes (self->channel, WPL_MESSAGE_TRACE, g_bytes_get_data (piece, NULL),
                              g_bytes_get_size (piece));
      g_main_context_wakeup (NULL);
    }
  }
  if (error)
    give_up_feed (self, error);
}

static void
begin_sending (Agent *self, int pid, uint32_t revision)
{
  self->feed = wpl_feed_new (self->path, revision, &self->error);
  if (!self->feed && !self->run)
    return;
  wpl_channel_send (self->channel, WPL_MESSAGE_STARTED, g_variant_new ("(i^ay)", pid, self->path));
  if (self->feed)
    send_trace (self);
}

static void
mention_leftovers (Agent *self)
{
  g_autofree char *log = g_strconcat (self->path, LOG_SUFFIX, NULL);
  gboolean has_log = g_file_test (log, G_FILE_TEST_EXISTS);
  g_autofree char *shown_log = wpl_shell_show (log);
  g_autofree char *shown = wpl_shell_show (self->path);
  g_autofree char *about_log = g_strdup_printf (
      _ ("What the program printed after the link dropped is on the host, in %s."), shown_log);
  g_autofree char *about_trace = g_strdup_printf (
      _ ("The recording on the host was cut off. Its file stays there, as %s."), shown);

  if (has_log)
    notify (self, about_log);
  if (!self->has_sent_all)
    notify (self, about_trace);
}

static void
advance (Agent *self)
{
  gboolean has_room =
      !self->is_linked || wpl_channel_get_backlog (self->channel) < WPL_STREAM_MAX_BACKLOG_BYTES;

  if (self->run)
    wpl_run_set_paused (self->run, !has_room);
  if (self->streams)
    wpl_far_streams_pump (self->streams, has_room);
  if (self->feed)
    send_trace (self);
  if (self->run || !self->path || self->has_concluded)
    return;

  if (!self->feed) {
    conclude (self);
  } else if (wpl_feed_has_ended (self->feed)) {
    self->has_sent_all = wpl_feed_is_complete (self->feed);
    mention_leftovers (self);
    conclude (self);
  } else if (g_get_monotonic_time () >= self->announce_us) {
    self->announce_us = NEVER;
    self->is_only_sending = TRUE;
    notify (self, _ ("The program has ended, and the rest of the trace is on its way. If you stop "
                     "now, you can fetch it later."));
  }
}

static void
pull (Agent *self, GVariant *value)
{
  g_autofree char *path = NULL;
  uint32_t revision;

  g_variant_get (value, "(^ayu)", &path, &revision);
  self->path = g_strdup (path + (g_str_has_prefix (path, "~/") ? 2 : 0));
  self->exit_status = 0;
  begin_sending (self, 0, revision);
  if (self->feed && wpl_journal_has_writer (self->path))
    notify (self, _ ("The recording is still going on. This follows it until it ends."));
}

/* Recording */

static void
on_started (Agent *self)
{
  self->path = g_strdup (wpl_run_get_trace_path (self->run));
  if (self->is_linked)
    begin_sending (self, wpl_run_get_pid (self->run), 0);
}

static void
on_output (Agent *self, GBytes *output)
{
  pass_on (WPL_MESSAGE_OUTPUT, g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, output, TRUE),
           self);
}

static void
on_finished (Agent *self)
{
  g_autoptr (WplRun) run = g_steal_pointer (&self->run);

  g_clear_pointer (&self->streams, wpl_far_streams_free);
  self->exit_status = wpl_run_get_exit_status (run);
  self->term_signal = wpl_run_get_term_signal (run);
  if (wpl_run_get_error (run) && !self->error)
    self->error = g_error_copy (wpl_run_get_error (run));
  self->poll_us = 0;
  self->announce_us = g_get_monotonic_time () + ANNOUNCE_WAIT_US;
  if (!self->path)
    conclude (self);
}

/* Returns settings for this machine, without the host. */
static WplSettings *
read_settings (Agent *self, const char *text)
{
  g_autoptr (WplSettings) settings = wpl_settings_from_text (text, &self->error);

  if (!settings)
    return NULL;
  self->host = g_steal_pointer (&settings->host);
  if (wpl_home_translate (settings, self->near_home)) {
    g_autofree char *near = wpl_shell_show (self->near_home);
    g_autofree char *far = wpl_shell_show (g_get_home_dir ());
    g_autofree char *notice = g_strdup_printf (
        _ ("The host has no %s, so your home folder there, %s, takes its place."), near, far);

    notify (self, notice);
  }
  return wpl_home_choose_output (settings, self->folders, &self->error)
             ? g_steal_pointer (&settings)
             : NULL;
}

static gboolean
passes_preflight (Agent *self, const WplSettings *settings)
{
  g_autoptr (GPtrArray) checks = wpl_preflight (settings);
  const WplCheck *fatal = wpl_checks_find_error (checks);

  for (guint i = 0; i < checks->len; i++) {
    const WplCheck *check = checks->pdata[i];
    g_autofree char *text = g_strjoin (" ", check->cause, check->fix, NULL);

    /* Notes are about the options alone, which the near end has checked too. */
    if (check == fatal)
      g_set_error_literal (&self->error, WPL_ERROR, WPL_ERROR_FAILED, text);
    else if (check->level > WPL_CHECK_NOTE)
      notify (self, text);
  }
  if (fatal)
    self->exit_status = fatal->exit_status;
  return !fatal;
}

static gboolean
start (Agent *self, GVariant *value)
{
  g_autoptr (WplSettings) settings = NULL;
  gboolean with_console;
  const char *text;

  g_variant_get (value, "(ub&s)", NULL, &with_console, &text);
  settings = read_settings (self, text);
  if (!settings || !passes_preflight (self, settings))
    return FALSE;

  /* The trace stores the settings, to be run again from the near end. */
  settings->host = g_strdup (self->host);
  if (!with_console)
    self->streams =
        wpl_far_streams_new (self->stream_flags, &self->size, pass_on, self, &self->error);
  if (with_console || self->streams)
    self->run = wpl_run_start (settings, WPL_RUN_ON_HOST | (with_console ? WPL_RUN_CONSOLE : 0),
                               &self->error);
  wpl_far_streams_release ();
  if (self->run)
    g_object_connect (self->run, "swapped-signal::started", on_started, self,
                      "swapped-signal::output", on_output, self, "swapped-signal::notice", notify,
                      self, "swapped-signal::finished", on_finished, self, NULL);
  return self->run != NULL;
}

static void
examine (Agent *self, GVariant *value)
{
  g_autoptr (WplSettings) settings = read_settings (self, g_variant_get_string (value, NULL));
  g_autoptr (WplDiagnosis) diagnosis = settings ? wpl_doctor_examine (settings, NULL) : NULL;

  if (diagnosis) {
    wpl_channel_send (self->channel, WPL_MESSAGE_DIAGNOSIS, wpl_diagnosis_to_variant (diagnosis));
    self->exit_status = 0;
  }
  conclude (self);
}

static void
type (Agent *self, const void *bytes, size_t size)
{
  if (self->streams)
    wpl_far_streams_type (self->streams, bytes, size);
  else if (size > 0)
    wpl_run_send_input (self->run, bytes, size);
  else
    wpl_run_send_input (self->run, "\004", 1);
}

/* The program shares our process group, so a signal to the near one goes to this one. */
static void
pass_signal (Agent *self, GVariant *value)
{
  gboolean to_group;
  int number;

  g_variant_get (value, "(ib)", &number, &to_group);
  to_group = to_group && self->path && killpg (0, number) == 0;
  wpl_run_pass_signal (self->run, number, to_group);
}

static void
control_run (Agent *self, WplMessage message, GVariant *value)
{
  if (message == WPL_MESSAGE_INPUT)
    type (self, g_variant_get_data (value), g_variant_get_size (value));
  else if (message == WPL_MESSAGE_STOP)
    (g_variant_get_boolean (value) ? wpl_run_force_stop : wpl_run_stop) (self->run);
  else if (message == WPL_MESSAGE_SIGNAL)
    pass_signal (self, value);
  else if (message == WPL_MESSAGE_UNREAD && self->streams)
    wpl_far_streams_close (self->streams, g_variant_get_int32 (value));
}

static void
take_request (Agent *self, WplMessage message, GVariant *value)
{
  if (message == WPL_MESSAGE_START && !start (self, value))
    conclude (self);
  else if (message == WPL_MESSAGE_EXAMINE)
    examine (self, value);
  else if (message == WPL_MESSAGE_PULL)
    pull (self, value);
}

static void
on_message (WplMessage message, GVariant *value, gpointer user_data)
{
  Agent *self = user_data;

  if (message == WPL_MESSAGE_CLOSED) {
    self->is_linked = FALSE;
    g_clear_pointer (&self->feed, wpl_feed_free);
    if (self->run)
      type (self, NULL, 0);
  } else if (!self->folders) {
    if (message == WPL_MESSAGE_SETUP)
      g_variant_get (value, "(^ay^aayu(qq))", &self->near_home, &self->folders, &self->stream_flags,
                     &self->size.ws_row, &self->size.ws_col);
  } else if (message == WPL_MESSAGE_RECEIVED) {
    if (g_variant_get_boolean (value) && self->has_sent_all &&
        wpl_home_is_own_trace (self->path, self->folders)) {
      wpl_journal_remove (self->path);
      unlink (self->path);
    }
    self->is_linked = FALSE;
  } else if (self->run) {
    control_run (self, message, value);
  } else if (!self->path && !self->has_concluded) {
    take_request (self, message, value);
  } else if (self->is_only_sending && !self->has_concluded &&
             (message == WPL_MESSAGE_STOP || message == WPL_MESSAGE_SIGNAL)) {
    conclude (self);
  }
}

static void
do_nothing (int number)
{
}

static gboolean
on_tick (gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

/* Handlers, unlike ignoring, are not passed on to the program. */
static void
outlast_signals (void)
{
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE};
  const struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};

  setsid ();
  for (size_t i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaction (numbers[i], &action, NULL);
}

void
wpl_agent_run (void)
{
  Agent self = {
      .is_linked = TRUE, .log_fd = -1, .announce_us = NEVER, .exit_status = WPL_EXIT_OWN_FAILURE};

  outlast_signals ();
  self.channel =
      wpl_channel_new_for_pipes (fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                                 fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), on_message, &self);
  wpl_far_streams_release ();
  if (chdir (g_get_home_dir ()) != 0)
    notify (&self, _ ("Your home folder on the host cannot be entered."));

  g_timeout_add (TICK_MS, on_tick, NULL);
  while (self.is_linked || self.run) {
    g_main_context_iteration (NULL, TRUE);
    advance (&self);
  }

  g_clear_pointer (&self.streams, wpl_far_streams_free);
  g_clear_pointer (&self.feed, wpl_feed_free);
  wpl_channel_free (self.channel);
  g_clear_error (&self.error);
  g_strfreev (self.folders);
  g_free (self.near_home);
  g_free (self.host);
  g_free (self.path);
}
