#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <pty.h>
#include <unistd.h>

#include "base/error.h"
#include "streams.h"

#define N_STREAMS 3
#define END_OF_INPUT "\004"

/* More than a pipe holds, yet an end if something that the program left keeps printing. */
#define MAX_LAST_CHUNKS 32

struct WplFarStreams {
  int fds[N_STREAMS]; /* our ends, or -1 */
  guint watches[N_STREAMS];
  WplStreamFlags flags;
  GByteArray *input;
  gboolean input_has_ended;
  WplStreamFunc func;
  gpointer user_data;
};

static void
close_stream (WplFarStreams *streams, int number)
{
  g_clear_handle_id (&streams->watches[number], g_source_remove);
  if (streams->fds[number] >= 0)
    close (g_steal_fd (&streams->fds[number]));
}

/* Whether it read anything. */
static gboolean
forward (WplFarStreams *streams, int number)
{
  char buffer[WPL_STREAM_CHUNK_BYTES];
  ssize_t size = streams->fds[number] >= 0 ? read (streams->fds[number], buffer, sizeof buffer) : 0;

  if (size > 0)
    streams->func (number == STDOUT_FILENO ? WPL_MESSAGE_OUTPUT : WPL_MESSAGE_ERRORS,
                   g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, buffer, (size_t) size, 1),
                   streams->user_data);
  else if (size == 0 || (errno != EAGAIN && errno != EINTR))
    close_stream (streams, number);
  return size > 0;
}

static void
write_input (WplFarStreams *streams, GIOCondition condition)
{
  ssize_t written = write (streams->fds[STDIN_FILENO], streams->input->data, streams->input->len);

  if (written > 0) {
    g_byte_array_remove_range (streams->input, 0, (guint) written);
    streams->func (WPL_MESSAGE_INPUT_TAKEN, g_variant_new_uint32 ((guint32) written),
                   streams->user_data);
  } else if ((condition & G_IO_HUP) || (errno != EAGAIN && errno != EINTR)) {
    close_stream (streams, STDIN_FILENO);
  }
}

static gboolean
on_ready (int fd, GIOCondition condition, gpointer user_data)
{
  WplFarStreams *streams = user_data;

  if (fd == streams->fds[STDIN_FILENO])
    write_input (streams, condition);
  else
    forward (streams, fd == streams->fds[STDOUT_FILENO] ? STDOUT_FILENO : STDERR_FILENO);
  return G_SOURCE_CONTINUE;
}

void
wpl_far_streams_pump (WplFarStreams *streams, gboolean wants_output)
{
  if (streams->input_has_ended && streams->input->len == 0)
    close_stream (streams, STDIN_FILENO);
  for (int number = 0; number < N_STREAMS; number++) {
    gboolean is_input = number == STDIN_FILENO;

    if (streams->fds[number] < 0 || !(is_input ? streams->input->len > 0 : wants_output))
      g_clear_handle_id (&streams->watches[number], g_source_remove);
    else if (!streams->watches[number])
      streams->watches[number] =
          g_unix_fd_add (streams->fds[number], is_input ? G_IO_OUT : G_IO_IN, on_ready, streams);
  }
}

void
wpl_far_streams_type (WplFarStreams *streams, const void *bytes, size_t size)
{
  if (size > 0)
    g_byte_array_append (streams->input, bytes, (guint) size);
  else if (streams->flags & WPL_STREAM_STDIN_IS_TERMINAL)
    g_byte_array_append (streams->input, (const guint8 *) END_OF_INPUT, 1);
  else
    streams->input_has_ended = TRUE;
}

void
wpl_far_streams_close (WplFarStreams *streams, int fd)
{
  if (fd == STDOUT_FILENO || fd == STDERR_FILENO)
    close_stream (streams, fd);
}

/* The near terminal has done the echo and will do the line ends. */
static gboolean
open_terminal (const struct winsize *size, int *ours, int *theirs)
{
  struct termios modes;

  if (openpty (ours, theirs, NULL, NULL, size) != 0)
    return FALSE;
  fcntl (*ours, F_SETFD, FD_CLOEXEC);
  if (tcgetattr (*theirs, &modes) == 0) {
    modes.c_iflag &= ~(tcflag_t) (ICRNL | IXON);
    modes.c_oflag &= ~(tcflag_t) OPOST;
    modes.c_lflag &= ~(tcflag_t) (ECHO | ISIG | IEXTEN);
    tcsetattr (*theirs, TCSANOW, &modes);
  }
  return TRUE;
}

static gboolean
open_stream (WplFarStreams *streams, int number, const struct winsize *size)
{
  int *ours = &streams->fds[number];
  int theirs;
  int ends[2];

  if (number == STDERR_FILENO && (streams->flags & WPL_STREAM_MERGED))
    return dup2 (STDOUT_FILENO, number) == number;
  if (!(streams->flags & (1 << number)) || !open_terminal (size, ours, &theirs)) {
    if (pipe2 (ends, O_CLOEXEC) != 0)
      return FALSE;
    streams->flags &= ~(1U << number);
    *ours = ends[number == STDIN_FILENO];
    theirs = ends[number != STDIN_FILENO];
  }
  g_unix_set_fd_nonblocking (*ours, TRUE, NULL);
  dup2 (theirs, number);
  close (theirs);
  return TRUE;
}

WplFarStreams *
wpl_far_streams_new (WplStreamFlags flags, const struct winsize *size, WplStreamFunc func,
                     gpointer user_data, GError **error)
{
  WplFarStreams *streams = g_new (WplFarStreams, 1);

  *streams = (WplFarStreams){.fds = {-1, -1, -1},
                             .flags = flags,
                             .input = g_byte_array_new (),
                             .func = func,
                             .user_data = user_data};
  for (int number = 0; number < N_STREAMS; number++) {
    if (!open_stream (streams, number, size)) {
      g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                   _ ("Cannot make a process for the program: %s. Check the limits that “ulimit "
                      "-a” shows."),
                   g_strerror (errno));
      wpl_far_streams_free (streams);
      return NULL;
    }
  }
  return streams;
}

void
wpl_far_streams_release (void)
{
  int null_fd = open ("/dev/null", O_RDWR | O_CLOEXEC);

  for (int number = 0; number < N_STREAMS; number++)
    dup2 (null_fd, number);
  close (null_fd);
}

void
wpl_far_streams_free (WplFarStreams *streams)
{
  for (int number = 0; number < N_STREAMS; number++) {
    for (int i = 0; number != STDIN_FILENO && i < MAX_LAST_CHUNKS && forward (streams, number); i++)
      ;
    close_stream (streams, number);
  }
  g_byte_array_unref (streams->input);
  g_free (streams);
}
