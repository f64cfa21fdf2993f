#include "console.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <pty.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/error.h"

#define CHUNK_BYTES (64 << 10)

/* Past these, a program that prints faster than the window shows is slowed, as by any terminal. */
#define PIPE_BYTES (1 << 20)
#define MAX_BACKLOG_BYTES (1 << 20)

/* The relay ends with the last writer, unless a process that outlives the recording is one. */
#define LAST_OUTPUT_MS 200

#define END_OF_INPUT "\004"

struct WplConsole {
  WplChannel *channel;
  int master_fd;
  int terminal_fd;
  int output_fd; /* from the relay; -1 after its end */
  pid_t relay;
  guint output_watch;
  GByteArray *input; /* that the terminal had no room for */
};

G_NORETURN static void
run_relay (int master_fd, int pipe_fd)
{
  struct pollfd fds[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = STDOUT_FILENO}};
  char buffer[CHUNK_BYTES];
  sigset_t all;

  sigfillset (&all);
  sigprocmask (SIG_SETMASK, &all, NULL);
  prctl (PR_SET_NAME, "wpl-console");
  dup2 (master_fd, STDIN_FILENO);
  dup2 (pipe_fd, STDOUT_FILENO);
  closefrom (STDERR_FILENO);

  while (poll (fds, G_N_ELEMENTS (fds), -1) >= 0) {
    ssize_t size = read (STDIN_FILENO, buffer, sizeof buffer);

    if (size == 0 || (size < 0 && errno != EAGAIN))
      break;
    if (fds[1].fd >= 0 &&
        (fds[1].revents || (size > 0 && write (STDOUT_FILENO, buffer, (size_t) size) < 0))) {
      /* Nobody will type any more, so a program that waits for input is told so. */
      fds[1].fd = -1;
      if (write (STDIN_FILENO, END_OF_INPUT, 1) < 0)
        continue;
    }
  }
  _exit (0);
}

static void
forward_output (WplConsole *console)
{
  char buffer[CHUNK_BYTES];
  ssize_t size = read (console->output_fd, buffer, sizeof buffer);

  if (size > 0) {
    wpl_channel_send_bytes (console->channel, WPL_MESSAGE_OUTPUT, buffer, (size_t) size);
  } else {
    close (console->output_fd);
    console->output_fd = -1;
  }
}

static gboolean
wants_output (const WplConsole *console)
{
  return console->output_fd >= 0 && wpl_channel_get_backlog (console->channel) < MAX_BACKLOG_BYTES;
}

static gboolean
on_output (int fd, GIOCondition condition, gpointer user_data)
{
  WplConsole *console = user_data;

  forward_output (console);
  if (wants_output (console))
    return G_SOURCE_CONTINUE;
  console->output_watch = 0;
  return G_SOURCE_REMOVE;
}

void
wpl_console_pump (WplConsole *console)
{
  ssize_t written = 0;

  if (!console->output_watch && wants_output (console))
    console->output_watch = g_unix_fd_add (console->output_fd, G_IO_IN, on_output, console);
  if (console->input->len > 0)
    written = write (console->master_fd, console->input->data, console->input->len);
  if (written > 0)
    g_byte_array_remove_range (console->input, 0, (guint) written);
}

void
wpl_console_type (WplConsole *console, const void *bytes, size_t size)
{
  g_byte_array_append (console->input, bytes, (guint) size);
  wpl_console_pump (console);
}

WplConsole *
wpl_console_new (WplChannel *channel, GError **error)
{
  const struct winsize size = {.ws_row = 24, .ws_col = 100};
  WplConsole console = {.channel = channel, .relay = -1};
  int ends[2] = {-1, -1};

  if (openpty (&console.master_fd, &console.terminal_fd, NULL, NULL, &size) == 0 &&
      pipe2 (ends, O_CLOEXEC) == 0) {
    fcntl (console.master_fd, F_SETFD, FD_CLOEXEC);
    fcntl (console.terminal_fd, F_SETFD, FD_CLOEXEC);
    fcntl (console.master_fd, F_SETFL, O_NONBLOCK);
    fcntl (ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    console.relay = fork ();
  }
  if (console.relay == 0)
    run_relay (console.master_fd, ends[1]);
  if (console.relay < 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot make a terminal for the program: %s. Record from the command line "
                    "instead."),
                 g_strerror (errno));
    return NULL;
  }
  close (ends[1]);
  console.output_fd = ends[0];
  console.input = g_byte_array_new ();
  return g_memdup2 (&console, sizeof console);
}

int
wpl_console_steal_terminal (WplConsole *console)
{
  return g_steal_fd (&console->terminal_fd);
}

pid_t
wpl_console_get_relay (const WplConsole *console)
{
  return console->relay;
}

void
wpl_console_free (WplConsole *console)
{
  int64_t deadline_us = g_get_monotonic_time () + LAST_OUTPUT_MS * G_TIME_SPAN_MILLISECOND;
  size_t limit = wpl_channel_get_backlog (console->channel) + (size_t) 2 * PIPE_BYTES;

  g_clear_handle_id (&console->output_watch, g_source_remove);
  while (console->output_fd >= 0 && wpl_channel_get_backlog (console->channel) < limit) {
    int64_t left_ms = (deadline_us - g_get_monotonic_time ()) / G_TIME_SPAN_MILLISECOND;
    struct pollfd output = {.fd = console->output_fd, .events = POLLIN};

    if (left_ms < -LAST_OUTPUT_MS || poll (&output, 1, (int) MAX (left_ms, 0)) <= 0)
      break;
    forward_output (console);
  }
  close (console->output_fd);
  close (console->master_fd);
  g_byte_array_unref (console->input);
  g_free (console);
}
