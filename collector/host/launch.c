#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "session/preflight.h"
#include "session/program.h"
#include "session/shell.h"

#define SHELL "/bin/sh"

/* The environment crosses the gate as a size and a GVariant. An errno comes back if the program
 * cannot start; otherwise executing it closes the gate. */
static GStrv
receive_environment (int gate_fd)
{
  size_t size = 0;
  char *bytes;

  if (recv (gate_fd, &size, sizeof size, MSG_WAITALL) != sizeof size)
    return NULL;
  bytes = g_malloc (size);
  for (size_t done = 0; done < size;) {
    ssize_t got = recv (gate_fd, bytes + done, size - done, 0);

    if (got <= 0)
      _exit (WPL_EXIT_OWN_FAILURE);
    done += (size_t) got;
  }
  return g_variant_dup_bytestring_array (
      g_variant_new_from_data (G_VARIANT_TYPE_BYTESTRING_ARRAY, bytes, size, TRUE, g_free, bytes),
      NULL);
}

static void
send_environment (int gate_fd, char **envp)
{
  g_autoptr (GVariant) value =
      g_variant_ref_sink (g_variant_new_bytestring_array ((const char *const *) envp, -1));
  size_t size = g_variant_get_size (value);

  if (send (gate_fd, &size, sizeof size, MSG_NOSIGNAL) == sizeof size)
    send (gate_fd, g_variant_get_data (value), size, MSG_NOSIGNAL);
}

/* Like a shell, takes a text file without a #! line for a script. Returns an errno. */
static int
execute (const char *path, char **argv, char **envp)
{
  GStrvBuilder *through_shell;
  char head[128];
  ssize_t size;

  execve (path, argv, envp);
  if (errno != ENOEXEC)
    return errno;
  size = read (open (path, O_RDONLY | O_CLOEXEC), head, sizeof head);
  if (size < 0 || !wpl_program_is_text (head, (size_t) size))
    return ENOEXEC;

  through_shell = g_strv_builder_new ();
  g_strv_builder_add_many (through_shell, SHELL, path, NULL);
  g_strv_builder_addv (through_shell, (const char **) argv + 1);
  execve (SHELL, g_strv_builder_end (through_shell), envp);
  return errno;
}

G_NORETURN static void
run_child (const WplSettings *settings, int terminal_fd, int gate_fd)
{
  GStrv envp = receive_environment (gate_fd);
  char *path = envp ? wpl_program_find (settings, envp) : NULL;
  int failure = ENOENT;

  if (terminal_fd >= 0) {
    setpgid (0, 0);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
      dup2 (terminal_fd, fd);
  }
  if (path && settings->directory && chdir (settings->directory) != 0)
    failure = errno;
  else if (path)
    failure = execute (path, settings->command, envp);
  send (gate_fd, &failure, sizeof failure, MSG_NOSIGNAL);
  _exit (WPL_EXIT_CANNOT_RUN);
}

static gboolean
meet_program (WplLaunch *launch, GError **error)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  if (getsockopt (STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != geteuid () || peer.pid <= 0) {
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE,
                         _ ("No program has asked to be recorded."));
    return FALSE;
  }
  *launch = (WplLaunch){peer.pid, fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
  return TRUE;
}

/* As collector/inject/summon.h describes. */
static void
answer_program (int gate_fd, char **envp)
{
  g_autoptr (GString) answer = g_string_new (NULL);

  for (char **entry = envp; *entry; entry++)
    if (g_str_has_prefix (*entry, "WARPLINE_"))
      g_string_append_len (answer, *entry, (gssize) strlen (*entry) + 1);
  send (gate_fd, answer->str, answer->len + 1, MSG_NOSIGNAL);
}

gboolean
wpl_launch_prepare (WplLaunch *launch, const WplSettings *settings, int terminal_fd, GError **error)
{
  int gate[2] = {-1, -1};

  if (settings->attach) {
    *launch = (WplLaunch){-1, -1};
    return meet_program (launch, error);
  }
  launch->pid = socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) == 0 ? fork () : -1;
  if (launch->pid == 0) {
    close (gate[0]);
    run_child (settings, terminal_fd, gate[1]);
  }
  if (launch->pid < 0)
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot make a process for the program: %s. Check the limits that “ulimit -a” "
                    "shows."),
                 g_strerror (errno));
  close (gate[1]);
  launch->gate_fd = gate[0];
  return launch->pid > 0;
}

static const char *
advise (int failure)
{
  switch (failure) {
  case ETXTBSY:
    return _ ("Something is still writing it: wait for the build or the copy to end.");
  case E2BIG:
    return _ ("Shorten the arguments or the environment.");
  case ENOEXEC:
    return _ ("Build it again on this machine.");
  default:
    return _ ("“warpline doctor”, followed by the command, may tell more.");
  }
}

int
wpl_launch_release (WplLaunch *launch, const WplSettings *settings, char **envp, GError **error)
{
  g_autofree char *shown = wpl_shell_show (settings->command[0]);
  int failure = 0;

  if (settings->attach) {
    answer_program (launch->gate_fd, envp);
    return 0;
  }
  send_environment (launch->gate_fd, envp);
  if (recv (launch->gate_fd, &failure, sizeof failure, MSG_WAITALL) != sizeof failure) {
    close (launch->gate_fd);
    launch->gate_fd = -1;
    return 0;
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot run %s: %s. %s"), shown,
               g_strerror (failure), advise (failure));
  return failure == ENOENT ? WPL_EXIT_NOT_FOUND : WPL_EXIT_CANNOT_RUN;
}

void
wpl_launch_cancel (WplLaunch *launch)
{
  close (launch->gate_fd);
  launch->gate_fd = -1;
  if (launch->pid > 0)
    waitpid (launch->pid, NULL, 0);
}
