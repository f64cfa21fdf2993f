#include "relay.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#include "agent.h"
#include "base/error.h"
#include "deploy.h"
#include "session/output.h"
#include "session/preflight.h"
#include "session/shell.h"
#include "store/mirror.h"
#include "store/trace.h"
#include "streams.h"

#define TICK_MS 100

typedef struct {
  WplChannel *front;
  GCancellable *stopped;
  int stop_signal;

  WplMessage request;
  GVariant *request_value;
  WplSettings *settings; /* NULL for a fetch */
  gboolean has_streams;  /* the program uses ours, and not a console */
  gboolean overwrite;
  GByteArray *early_input;

  char *host;
  WplLink *link;
  WplChannel *agent; /* NULL until the request has gone there */
  WplNearStreams streams;
  gboolean is_linked;

  int pid;
  char *remote_path; /* once the agent has a trace */
  char *path;
  gboolean has_copy; /* of this run, at `path` */
  WplMirror *mirror;
  gboolean has_announced;

  gboolean has_concluded;
  int exit_status;
  int term_signal;
  GString *failure;
} Relay;

static void
notify (const char *text, gpointer user_data)
{
  Relay *self = user_data;

  wpl_channel_send (self->front, WPL_MESSAGE_NOTICE,
                    g_variant_new_take_string (g_utf8_make_valid (text, -1)));
}

G_GNUC_PRINTF (2, 3) static void add_failure (Relay *self, const char *format, ...)
{
  va_list arguments;

  if (self->failure->len > 0)
    g_string_append_c (self->failure, ' ');
  va_start (arguments, format);
  g_string_append_vprintf (self->failure, format, arguments);
  va_end (arguments);
}

/* The local copy */

static void
lose_mirror (Relay *self, const GError *error)
{
  g_clear_pointer (&self->mirror, wpl_mirror_free);
  add_failure (self, "%s", error->message);
  if (self->settings)
    notify (_ ("The trace cannot be saved on this machine. The recording goes on on the host."),
            self);
  else
    g_cancellable_cancel (self->stopped);
}

static void
on_started (Relay *self, GVariant *value)
{
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&self->remote_path, g_free);
  g_variant_get (value, "(i^ay)", &self->pid, &self->remote_path);
  if (self->has_copy)
    return;
  if (!self->path)
    self->path = wpl_output_choose (self->settings, self->pid, &error);
  if (self->path)
    self->mirror =
        wpl_mirror_new (self->path, self->overwrite, self->host, self->remote_path, &error);
  self->has_copy = self->mirror != NULL;
  if (!self->mirror)
    lose_mirror (self, error);
}

static void
announce (Relay *self)
{
  if (!self->has_announced)
    wpl_channel_send (self->front, WPL_MESSAGE_STARTED,
                      g_variant_new ("(i^ay)", self->pid, self->path));
  self->has_announced = TRUE;
}

static void
on_trace (Relay *self, GVariant *value)
{
  g_autoptr (GError) error = NULL;

  if (!wpl_mirror_write (self->mirror, g_variant_get_data (value), g_variant_get_size (value),
                         &error))
    lose_mirror (self, error);
  else if (wpl_mirror_has_committed (self->mirror))
    announce (self);
}

/* FALSE if it is whole, or on an error. */
static gboolean
resume_copy (Relay *self, GError **error)
{
  g_autoptr (WplTrace) trace = wpl_trace_open (self->path, error);
  const char *host = trace ? wpl_trace_get_meta (trace, WPL_META_REMOTE_HOST) : NULL;
  const char *path = trace ? wpl_trace_get_meta (trace, WPL_META_REMOTE_PATH) : NULL;
  g_autofree char *shown = wpl_shell_show (self->path);

  if (trace && wpl_trace_get_state (trace) == WPL_TRACE_COMPLETE) {
    self->exit_status = 0;
    return FALSE;
  }
  if (trace && (!host || !path))
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("%s names no host that has more of it. To copy a trace from a host, give "
                    "--host and the path there."),
                 shown);
  if (!host || !path)
    return FALSE;

  g_free (self->host);
  g_free (self->remote_path);
  self->host = g_strdup (host);
  self->remote_path = g_strdup (path);
  self->mirror = wpl_mirror_resume (self->path, error);
  self->has_copy = TRUE;
  return self->mirror != NULL;
}

static void
say_how_to_fetch (Relay *self)
{
  const char *resuming[] = {"warpline", "fetch", self->path, NULL};
  const char *anew[] = {"warpline", "fetch", "--host", self->host, self->remote_path, NULL};
  g_autofree char *command = wpl_shell_join (self->has_copy ? resuming : anew);

  add_failure (self, _ ("The trace is safe on the host. Get the rest with: %s"), command);
}

/* The two conversations */

static void
on_finished (Relay *self, GVariant *value)
{
  gboolean is_whole = self->mirror && wpl_mirror_is_whole (self->mirror);
  g_autofree char *host = wpl_shell_show (self->host);
  const char *text;

  g_variant_get (value, "(ii&s)", &self->exit_status, &self->term_signal, &text);
  if (*text)
    /* Translators: a host, and sentences that say what went wrong there. */
    add_failure (self, _ ("On %s: %s"), host, text);
  if (!is_whole && self->remote_path && (self->settings || !*text))
    say_how_to_fetch (self);
  self->has_concluded = TRUE;
  wpl_channel_send (self->agent, WPL_MESSAGE_RECEIVED, g_variant_new_boolean (is_whole));
}

static void
on_agent_message (WplMessage message, GVariant *value, gpointer user_data)
{
  Relay *self = user_data;
  gboolean is_stream = message == WPL_MESSAGE_OUTPUT || message == WPL_MESSAGE_ERRORS ||
                       message == WPL_MESSAGE_INPUT_TAKEN;

  if (message == WPL_MESSAGE_CLOSED)
    self->is_linked = FALSE;
  else if (message == WPL_MESSAGE_STARTED && self->request != WPL_MESSAGE_EXAMINE)
    on_started (self, value);
  else if (message == WPL_MESSAGE_TRACE && self->mirror)
    on_trace (self, value);
  else if (message == WPL_MESSAGE_FINISHED && !self->has_concluded)
    on_finished (self, value);
  else if (is_stream && self->has_streams)
    wpl_near_streams_handle (&self->streams, message, value);
  else if (message == WPL_MESSAGE_OUTPUT || message == WPL_MESSAGE_NOTICE ||
           message == WPL_MESSAGE_DIAGNOSIS)
    wpl_channel_send (self->front, message, value);
}

static void
on_front_message (WplMessage message, GVariant *value, gpointer user_data)
{
  Relay *self = user_data;

  if (message == WPL_MESSAGE_CLOSED) {
    g_cancellable_cancel (self->stopped);
  } else if (!self->request_value) {
    self->request = message;
    self->request_value = g_variant_ref (value);
  } else if (self->agent && self->request == WPL_MESSAGE_START) {
    wpl_channel_send (self->agent, message, value);
  } else if (message == WPL_MESSAGE_INPUT) {
    g_byte_array_append (self->early_input, g_variant_get_data (value),
                         (guint) g_variant_get_size (value));
  } else {
    if (message == WPL_MESSAGE_SIGNAL)
      g_variant_get (value, "(ib)", &self->stop_signal, NULL);
    g_cancellable_cancel (self->stopped);
  }
}

static gboolean
read_fetch (Relay *self, GError **error)
{
  g_autofree char *shown = NULL;

  g_variant_get (self->request_value, "(^ay^ay^ayb)", &self->host, &self->remote_path, &self->path,
                 &self->overwrite);
  if (!*self->remote_path && !*self->host)
    return resume_copy (self, error);
  if (self->overwrite || !g_file_test (self->path, G_FILE_TEST_EXISTS))
    return TRUE;
  shown = wpl_shell_show (self->path);
  g_set_error (error, WPL_ERROR, WPL_ERROR_EXISTS,
               _ ("%s already exists. Choose another name with -o, or replace it with -f."), shown);
  return FALSE;
}

/* Whether there is a host to connect to. */
static gboolean
read_request (Relay *self, GError **error)
{
  guint32 version = self->request == WPL_MESSAGE_EXAMINE ? WPL_CHANNEL_VERSION : 0;
  gboolean with_console = TRUE;
  const char *text = "";

  if (self->request == WPL_MESSAGE_FETCH)
    return read_fetch (self, error);
  if (self->request == WPL_MESSAGE_START)
    g_variant_get (self->request_value, "(ub&s)", &version, &with_console, &text);
  else if (self->request == WPL_MESSAGE_EXAMINE)
    text = g_variant_get_string (self->request_value, NULL);
  if (version != WPL_CHANNEL_VERSION) {
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                         _ ("warpline-collector is from another version of Warpline. Restart "
                            "Warpline, or install it again."));
    return FALSE;
  }
  self->settings = wpl_settings_from_text (text, error);
  if (!self->settings)
    return FALSE;
  self->host = g_strdup (self->settings->host ? self->settings->host : "");
  self->overwrite = self->settings->overwrite && self->settings->output;
  self->has_streams = !with_console;
  return TRUE;
}

static void
send_request (Relay *self, char **folders)
{
  struct winsize size = {0};
  WplStreamFlags flags = self->has_streams ? wpl_near_streams_describe (&size) : 0;

  wpl_channel_send (self->agent, WPL_MESSAGE_SETUP,
                    g_variant_new ("(^ay^aayu(qq))", g_get_home_dir (), folders, flags, size.ws_row,
                                   size.ws_col));
  if (self->settings)
    wpl_channel_send (self->agent, self->request, self->request_value);
  else
    wpl_channel_send (self->agent, WPL_MESSAGE_PULL,
                      g_variant_new ("(^ayu)", self->remote_path,
                                     self->mirror ? wpl_mirror_get_revision (self->mirror) : 0));
  if (self->early_input->len > 0)
    wpl_channel_send_bytes (self->agent, WPL_MESSAGE_INPUT, self->early_input->data,
                            self->early_input->len);
}

static gboolean
start_agent (Relay *self, const char *askpass, GError **error)
{
  g_auto (GStrv) folders = NULL;
  g_autofree char *collector = NULL;
  g_autofree char *quoted = NULL;
  g_autofree char *command = NULL;
  int fd;

  self->link = wpl_link_open (self->host, askpass, self->stopped, notify, self, error);
  collector = self->link ? wpl_deploy (self->link, &folders, error) : NULL;
  if (!collector)
    return FALSE;
  quoted = g_shell_quote (collector);
  command = g_strconcat (quoted, " " WPL_AGENT_FLAG, NULL);
  fd = wpl_link_exec (self->link, command);
  if (fd < 0) {
    g_propagate_error (error, g_error_copy (wpl_link_get_error (self->link)));
    return FALSE;
  }
  self->agent = self->streams.channel = wpl_channel_new (fd, on_agent_message, self);
  self->is_linked = TRUE;
  if (!g_cancellable_is_cancelled (self->stopped))
    send_request (self, folders);
  return TRUE;
}

static gboolean
on_tick (gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

static void
explain_early_end (Relay *self)
{
  g_autofree char *host = wpl_shell_show (self->host);

  if (g_cancellable_is_cancelled (self->stopped)) {
    if (self->failure->len == 0)
      add_failure (self, _ ("Stopped before %s had sent everything."), host);
  } else {
    wpl_link_get_complaint (self->link);
    add_failure (self, _ ("The link to %s dropped."), host);
  }
  if (self->pid > 0) {
    self->exit_status = -1;
    add_failure (
        self,
        _ ("Unless it had ended, the program was left running there, as process %d, and is "
           "still recorded."),
        self->pid);
  }
  if (self->remote_path && !(self->mirror && wpl_mirror_is_whole (self->mirror)))
    say_how_to_fetch (self);
}

static void
follow (Relay *self)
{
  g_timeout_add (TICK_MS, on_tick, NULL);
  while (self->is_linked && !g_cancellable_is_cancelled (self->stopped)) {
    if (self->has_streams && self->pid > 0)
      wpl_near_streams_pump (&self->streams);
    wpl_channel_set_paused (self->agent,
                            wpl_channel_get_backlog (self->front) > WPL_STREAM_MAX_BACKLOG_BYTES);
    g_main_context_iteration (NULL, TRUE);
  }
  wpl_near_streams_clear (&self->streams);
  g_clear_pointer (&self->agent, wpl_channel_free);
  if (!self->has_concluded)
    explain_early_end (self);
  if (self->has_copy)
    announce (self);
}

static void
conclude (Relay *self)
{
  g_clear_pointer (&self->mirror, wpl_mirror_free);
  g_clear_pointer (&self->link, wpl_link_free);
  if (self->stop_signal) {
    self->term_signal = self->stop_signal;
    self->exit_status = 128 + self->stop_signal;
  }
  wpl_channel_send (
      self->front, WPL_MESSAGE_FINISHED,
      g_variant_new ("(ii@s)", self->exit_status, self->term_signal,
                     g_variant_new_take_string (g_utf8_make_valid (self->failure->str, -1))));
  wpl_channel_flush (self->front);
}

void
wpl_relay_run (int control_fd, const char *askpass)
{
  g_autoptr (GCancellable) stopped = g_cancellable_new ();
  g_autoptr (GByteArray) early_input = g_byte_array_new ();
  g_autoptr (GString) failure = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  Relay self = {.stopped = stopped,
                .early_input = early_input,
                .failure = failure,
                .exit_status = WPL_EXIT_OWN_FAILURE};

  wpl_link_ignore_signals ();
  (void) signal (SIGXFSZ, SIG_IGN);
  (void) signal (SIGCHLD, SIG_DFL);
  self.front = wpl_channel_new (control_fd, on_front_message, &self);
  while (!self.request_value && !g_cancellable_is_cancelled (stopped))
    g_main_context_iteration (NULL, TRUE);

  if (self.request_value && read_request (&self, &error) && start_agent (&self, askpass, &error))
    follow (&self);
  if (error)
    add_failure (&self, "%s", error->message);
  conclude (&self);

  wpl_channel_free (self.front);
  g_clear_pointer (&self.request_value, g_variant_unref);
  wpl_settings_free (self.settings);
  g_free (self.host);
  g_free (self.remote_path);
  g_free (self.path);
}
