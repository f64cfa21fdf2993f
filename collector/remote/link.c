#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "collector/family.h"
#include "session/remote/askpass.h"
#include "session/remote/ssh.h"
#include "session/shell.h"

/* A line of this and an exit status ends each answer. */
#define MARK "warpline-status:"
#define SAY_READY "echo; echo " MARK "0"

/* sh, bash, zsh, csh and fish all read this alike. */
#define FIRST_COMMAND "sh -c '" SAY_READY "; exec sh'"

#define MAX_HEARD_BYTES (64 << 10)
#define EXIT_WAIT_US (2 * G_TIME_SPAN_SECOND)
#define EXIT_CHECK_US (5 * G_TIME_SPAN_MILLISECOND)

struct WplLink {
  char *host;
  GCancellable *cancellable;
  WplNoticeFunc notify;
  gpointer user_data;
  GError *error;

  GPid ssh; /* 0 once reaped */
  int fd;
  gboolean has_shell;
  GString *heard;

  int errors_fd;
  guint errors_watch;
  GString *unfinished_line;
  char *complaint;
  gboolean key_has_changed;

  int terminal_fd;
  struct termios terminal;
};

void
wpl_link_ignore_signals (void)
{
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE};

  for (size_t i = 0; i < G_N_ELEMENTS (numbers); i++)
    (void) signal (numbers[i], SIG_IGN);
}

void
wpl_link_notify (WplLink *link, const char *text)
{
  link->notify (text, link->user_data);
}

static void
end_error_line (WplLink *link)
{
  const char *line = g_strstrip (link->unfinished_line->str);

  if (*line) {
    g_free (link->complaint);
    link->complaint = wpl_text_make_safe (line);
    link->key_has_changed |= strstr (line, "IDENTIFICATION HAS CHANGED") != NULL;
    wpl_link_notify (link, link->complaint);
  }
  g_string_truncate (link->unfinished_line, 0);
}

/* FALSE at the end of the stream. */
static gboolean
read_errors (WplLink *link)
{
  char buffer[MAX_HEARD_BYTES];
  ssize_t size = read (link->errors_fd, buffer, sizeof buffer);
  gboolean goes_on = size > 0 || (size < 0 && errno == EAGAIN);

  for (ssize_t i = 0; i < size; i++) {
    if (buffer[i] == '\n')
      end_error_line (link);
    else if (link->unfinished_line->len < MAX_HEARD_BYTES)
      g_string_append_c (link->unfinished_line, buffer[i]);
  }
  return goes_on;
}

static gboolean
on_errors (int fd, GIOCondition condition, gpointer user_data)
{
  WplLink *link = user_data;

  if (read_errors (link))
    return G_SOURCE_CONTINUE;
  link->errors_watch = 0;
  return G_SOURCE_REMOVE;
}

static void
await_exit (WplLink *link)
{
  int64_t deadline_us = g_get_monotonic_time () + EXIT_WAIT_US;

  while (link->ssh && g_get_monotonic_time () < deadline_us) {
    if (waitpid (link->ssh, NULL, WNOHANG) != 0)
      link->ssh = 0;
    else
      g_usleep (EXIT_CHECK_US);
  }
}

const char *
wpl_link_get_complaint (WplLink *link)
{
  await_exit (link);
  read_errors (link);
  end_error_line (link);
  return link->complaint ? link->complaint : "";
}

static const char *
advise (const WplLink *link, const char *complaint)
{
  if (link->key_has_changed)
    return _ ("The host’s key has changed since you last connected. Ask its administrator why, "
              "before you remove the old one with “ssh-keygen -R”.");
  if (strstr (complaint, "Host key verification failed"))
    return _ ("Its key is not trusted yet. Connect once with ssh, and compare the fingerprint.");
  if (strstr (complaint, "Permission denied"))
    return _ ("Check the user name, and that your key or your agent is accepted there.");
  return _ ("Check that ssh can run a command there from a terminal.");
}

static void
fail (WplLink *link)
{
  g_autofree char *shown = wpl_shell_show (link->host);
  g_autofree char *reason = NULL;

  if (g_cancellable_is_cancelled (link->cancellable)) {
    g_set_error (&link->error, WPL_ERROR, WPL_ERROR_FAILED, _ ("Stopped while connecting to %s."),
                 shown);
    return;
  }
  reason =
      g_strdup (*wpl_link_get_complaint (link) ? link->complaint : _ ("it closed the connection"));
  if (g_str_has_suffix (reason, "."))
    reason[strlen (reason) - 1] = '\0';
  /* Translators: a host, ssh's own words, and a sentence that says what to do. */
  g_set_error (&link->error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot connect to %s: %s. %s"), shown,
               reason, advise (link, reason));
}

static gboolean
on_ready (int fd, GIOCondition condition, gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

/* Whether a call that returned `result` is worth repeating, which it then waits for. */
static gboolean
may_retry (WplLink *link, ssize_t result, GIOCondition condition)
{
  if (result < 0 && (errno == EAGAIN || errno == EINTR) &&
      !g_cancellable_is_cancelled (link->cancellable)) {
    guint watch = g_unix_fd_add (link->fd, condition, on_ready, NULL);

    g_main_context_iteration (NULL, TRUE);
    g_source_remove (watch);
    return TRUE;
  }
  fail (link);
  return FALSE;
}

static void
say (WplLink *link, const char *bytes, size_t size)
{
  while (size > 0 && !link->error) {
    ssize_t sent = send (link->fd, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT);

    if (sent <= 0 && may_retry (link, sent, G_IO_OUT))
      continue;
    bytes += MAX (sent, 0);
    size -= (size_t) MAX (sent, 0);
  }
}

/* Returns the next answer's exit status, or -1. */
static int
hear (WplLink *link, char **output)
{
  GString *heard = link->heard;

  while (!link->error) {
    const char *mark = memmem (heard->str, heard->len, "\n" MARK, strlen ("\n" MARK));
    const char *end = mark ? strchr (mark + 1, '\n') : NULL;
    char buffer[4096];
    ssize_t size;

    if (end) {
      int status = (guint8) g_ascii_strtoll (mark + strlen ("\n" MARK), NULL, 10);

      if (output)
        *output = g_strchomp (g_strndup (heard->str, (gsize) (mark - heard->str)));
      g_string_erase (heard, 0, end + 1 - heard->str);
      return status;
    }
    if (heard->len > MAX_HEARD_BYTES)
      g_string_erase (heard, 0, MAX_HEARD_BYTES / 2);
    size = recv (link->fd, buffer, sizeof buffer, MSG_DONTWAIT);
    if (size > 0)
      g_string_append_len (heard, buffer, size);
    else
      may_retry (link, size, G_IO_IN);
  }
  if (output)
    *output = g_strdup ("");
  return -1;
}

int
wpl_link_run (WplLink *link, const char *script, GBytes *input, char **output)
{
  g_autofree char *text = g_strdup_printf ("( %s\n%s\n) 2>&1; s=$?; echo; echo " MARK "$s\n",
                                           input ? SAY_READY : "exec </dev/null", script);

  say (link, text, strlen (text));
  if (input && hear (link, NULL) == 0)
    say (link, g_bytes_get_data (input, NULL), g_bytes_get_size (input));
  return hear (link, output);
}

int
wpl_link_exec (WplLink *link, const char *command)
{
  g_autofree char *text = g_strdup_printf (SAY_READY "; exec %s\n", command);

  say (link, text, strlen (text));
  return hear (link, NULL) == 0 ? g_steal_fd (&link->fd) : -1;
}

/* ssh leaves alone the signals that it finds ignored. */
static void
prepare_ssh (gpointer askpass)
{
  wpl_link_ignore_signals ();
  /* OpenSSH before 8.4 asks another program only if it has no terminal. */
  if (askpass)
    setsid ();
}

static GStrv
dup_environ (const char *askpass)
{
  g_autofree char *collector = askpass ? wpl_paths_find_part (WPL_PART_COLLECTOR, NULL) : NULL;
  GStrv envp = g_get_environ ();

  if (!collector)
    return envp;
  envp = g_environ_setenv (envp, WPL_ENV_ASKPASS, askpass, TRUE);
  envp = g_environ_setenv (envp, "SSH_ASKPASS", collector, TRUE);
  return g_environ_setenv (envp, "SSH_ASKPASS_REQUIRE", "force", TRUE);
}

static gboolean
spawn_ssh (WplLink *link, const char *askpass, GError **error)
{
  g_auto (GStrv) argv = wpl_ssh_dup_argv (link->host, FIRST_COMMAND, error);
  g_auto (GStrv) envp = dup_environ (askpass);
  gboolean spawned;
  int ends[2];

  if (!argv)
    return FALSE;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot start %s: %s. Check the limits that “ulimit -a” shows."), "ssh",
                 g_strerror (errno));
    return FALSE;
  }
  link->fd = ends[0];
  spawned = g_spawn_async_with_pipes_and_fds (
      NULL, (const char *const *) argv, (const char *const *) envp,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_ssh, (gpointer) askpass, ends[1],
      ends[1], -1, NULL, NULL, 0, &link->ssh, NULL, NULL, &link->errors_fd, error);
  close (ends[1]);
  if (!spawned)
    return FALSE;
  g_unix_set_fd_nonblocking (link->errors_fd, TRUE, NULL);
  link->errors_watch = g_unix_fd_add (link->errors_fd, G_IO_IN, on_errors, link);
  return TRUE;
}

WplLink *
wpl_link_open (const char *host, const char *askpass, GCancellable *cancellable,
               WplNoticeFunc notify, gpointer user_data, GError **error)
{
  WplLink *link = g_new0 (WplLink, 1);

  link->host = g_strdup (host);
  link->cancellable = g_object_ref (cancellable);
  link->notify = notify;
  link->user_data = user_data;
  link->fd = link->errors_fd = -1;
  link->heard = g_string_new (NULL);
  link->unfinished_line = g_string_new (NULL);
  link->terminal_fd = askpass ? -1 : open ("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (link->terminal_fd >= 0 && tcgetattr (link->terminal_fd, &link->terminal) != 0)
    close (g_steal_fd (&link->terminal_fd));

  link->has_shell = spawn_ssh (link, askpass, &link->error) && hear (link, NULL) == 0;
  if (link->has_shell)
    return link;
  g_propagate_error (error, g_steal_pointer (&link->error));
  wpl_link_free (link);
  return NULL;
}

/* With the ssh of a jump host, and whatever is asking a question. */
static void
kill_ssh (WplLink *link)
{
  g_autoptr (GArray) family = wpl_family_list (0);

  for (guint i = 0; i < family->len; i++)
    kill (g_array_index (family, WplRelative, i).pid, SIGKILL);
  waitpid (link->ssh, NULL, 0);

  /* It may have turned off the echo for a password. */
  if (!link->has_shell && link->terminal_fd >= 0 && tcgetpgrp (link->terminal_fd) == getpgrp ())
    tcsetattr (link->terminal_fd, TCSANOW, &link->terminal);
}

void
wpl_link_free (WplLink *link)
{
  if (link->fd >= 0)
    close (link->fd);
  if (link->has_shell && !g_cancellable_is_cancelled (link->cancellable))
    await_exit (link);
  if (link->ssh)
    kill_ssh (link);

  g_clear_handle_id (&link->errors_watch, g_source_remove);
  if (link->errors_fd >= 0)
    close (link->errors_fd);
  if (link->terminal_fd >= 0)
    close (link->terminal_fd);
  g_string_free (link->heard, TRUE);
  g_string_free (link->unfinished_line, TRUE);
  g_object_unref (link->cancellable);
  g_clear_error (&link->error);
  g_free (link->complaint);
  g_free (link->host);
  g_free (link);
}

const char *
wpl_link_get_host (const WplLink *link)
{
  return link->host;
}

const GError *
wpl_link_get_error (const WplLink *link)
{
  return link->error;
}
