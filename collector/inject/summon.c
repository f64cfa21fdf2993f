#include "collector/inject/summon.h"

#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/inject/socket.h"
#include "session/variables.h"

#define ANSWER_TIMEOUT_MS 30000
#define RESULT_TIMEOUT_MS 120000

static WplSocket gate;
static char answer[128 * 1024];

static int
connect_to_listener (void)
{
  int connection = wpl_socket_connect (getenv (WPL_ENV_LISTENER), SOCK_NONBLOCK);
  struct ucred peer;
  socklen_t size = sizeof peer;

  if (connection < 0 || (getsockopt (connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                         peer.uid == geteuid ()))
    return connection;
  close (connection);
  return -1;
}

static bool
is_on (const char *name)
{
  const char *value = getenv (name);

  return value && strcmp (value, "1") == 0;
}

static int
start_helper (void)
{
  static char command[] = "env";
  static char option[] = "--serve";
  char *argv[] = {getenv (WPL_ENV_PROGRAM), command, option, NULL};
  posix_spawn_file_actions_t actions;
  int ends[2];
  pid_t pid;

  if (!argv[0] || !(is_on ("CUDA_PROFILE") || is_on ("COMPUTE_PROFILE")) ||
      socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return -1;
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, ends[1], STDIN_FILENO);
  /* It forks and exits at once, so the program is left with no child that it does not know. */
  if (posix_spawn (&pid, argv[0], &actions, NULL, argv, environ) == 0)
    TEMP_FAILURE_RETRY (waitpid (pid, NULL, 0));
  posix_spawn_file_actions_destroy (&actions);
  close (ends[1]);
  return ends[0];
}

static bool
wait_for_gate (int timeout_ms)
{
  return TEMP_FAILURE_RETRY (poll (&(struct pollfd){gate.fd, POLLIN}, 1, timeout_ms)) > 0;
}

static bool
receive_answer (void)
{
  for (size_t size = 0; size < 2 || answer[size - 1] || answer[size - 2];) {
    ssize_t got = wait_for_gate (ANSWER_TIMEOUT_MS)
                      ? recv (gate.fd, answer + size, sizeof answer - size, MSG_DONTWAIT)
                      : -1;

    if (got <= 0)
      return false;
    size += (size_t) got;
  }
  return true;
}

void
wpl_summon_collector (void)
{
  int connection = connect_to_listener ();

  if (wpl_socket_adopt (&gate, connection >= 0 ? connection : start_helper ()) &&
      !receive_answer ())
    wpl_summon_forget ();
}

bool
wpl_summon_was_answered (void)
{
  return answer[0] != '\0';
}

const char *
wpl_summon_get_variable (const char *name)
{
  size_t length = strlen (name);

  for (const char *entry = answer; *entry; entry += strlen (entry) + 1)
    if (strncmp (entry, name, length) == 0 && entry[length] == '=')
      return entry + length + 1;
  return getenv (name);
}

void
wpl_summon_finish (void)
{
  if (wpl_socket_is_ours (&gate) && shutdown (gate.fd, SHUT_WR) == 0)
    wait_for_gate (RESULT_TIMEOUT_MS);
}

void
wpl_summon_forget (void)
{
  wpl_socket_close (&gate);
  answer[0] = '\0';
}
