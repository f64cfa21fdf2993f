#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITNESS_TIMEOUT_MS 1000

/* Batch systems use the last two to announce a time limit. */
static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static struct {
  struct sigaction previous[G_N_ELEMENTS (caught)];
  int wake[2];
  guint watch;
  pid_t witness;
  int witness_fd;
  WplSignalFunc func;
} state;

/* Answers each signal number with whether that signal is pending. */
G_NORETURN static void
run_witness (int fd)
{
  guint8 number;

  /* Under our own name, `pkill warpline` would pass for a signal to the group. */
  prctl (PR_SET_NAME, "wpl-witness");
  while (read (fd, &number, 1) == 1) {
    guint8 pending;
    sigset_t one;

    sigemptyset (&one);
    sigaddset (&one, number);
    pending = sigtimedwait (&one, NULL, &(struct timespec){0}) == number;
    send (fd, &pending, 1, MSG_NOSIGNAL);
  }
  _exit (0);
}

static void
start_witness (void)
{
  int ends[2] = {-1, -1};
  sigset_t all, previous;

  sigfillset (&all);
  sigprocmask (SIG_SETMASK, &all, &previous);
  state.witness = socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork () : -1;
  if (state.witness == 0) {
    close (ends[0]);
    run_witness (ends[1]);
  }
  sigprocmask (SIG_SETMASK, &previous, NULL);
  close (ends[1]);
  state.witness_fd = ends[0];
}

static gboolean
ask_witness (guint8 number)
{
  struct pollfd answer = {.fd = state.witness_fd, .events = POLLIN};
  guint8 pending = FALSE;

  return send (state.witness_fd, &number, 1, MSG_NOSIGNAL) == 1 &&
         TEMP_FAILURE_RETRY (poll (&answer, 1, WITNESS_TIMEOUT_MS)) == 1 &&
         read (state.witness_fd, &pending, 1) == 1 && pending;
}

static void
handle (int number)
{
  int saved_errno = errno;
  guint8 byte = (guint8) number;

  send (state.wake[1], &byte, 1, MSG_NOSIGNAL);
  errno = saved_errno;
}

static gboolean
on_wake (int fd, GIOCondition condition, gpointer user_data)
{
  guint8 number;

  while (read (fd, &number, 1) == 1)
    state.func (number, ask_witness (number), user_data);
  return G_SOURCE_CONTINUE;
}

void
wpl_signals_catch (WplSignalFunc func, gpointer user_data)
{
  const struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};

  start_witness ();
  state.func = func;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, state.wake) != 0)
    return;
  state.watch = g_unix_fd_add (state.wake[0], G_IO_IN, on_wake, user_data);
  for (size_t i = 0; i < G_N_ELEMENTS (caught); i++) {
    sigaction (caught[i], NULL, &state.previous[i]);
    if (state.previous[i].sa_handler != SIG_IGN)
      sigaction (caught[i], &action, NULL);
  }
}

void
wpl_signals_release (void)
{
  if (state.watch) {
    for (size_t i = 0; i < G_N_ELEMENTS (caught); i++)
      sigaction (caught[i], &state.previous[i], NULL);
    g_clear_handle_id (&state.watch, g_source_remove);
    close (state.wake[0]);
    close (state.wake[1]);
  }
  close (state.witness_fd);
  if (state.witness > 0) {
    kill (state.witness, SIGKILL);
    waitpid (state.witness, NULL, 0);
  }
}
