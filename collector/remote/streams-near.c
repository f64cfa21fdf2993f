#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "streams.h"

WplStreamFlags
wpl_near_streams_describe (struct winsize *size)
{
  WplStreamFlags flags = 0;
  struct stat output, errors;

  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (ioctl (fd, TIOCGWINSZ, size) == 0)
      flags |= 1 << fd;
  if (fstat (STDOUT_FILENO, &output) == 0 && fstat (STDERR_FILENO, &errors) == 0 &&
      output.st_dev == errors.st_dev && output.st_ino == errors.st_ino)
    flags |= WPL_STREAM_MERGED;
  return flags;
}

/* Reading the terminal would stop a job in the background, whether or not the program wants input.
 */
static gboolean
wants_input (const WplNearStreams *streams)
{
  pid_t foreground = tcgetpgrp (STDIN_FILENO);

  return !streams->input_has_ended && streams->input_underway < WPL_STREAM_MAX_BACKLOG_BYTES &&
         (foreground < 0 || foreground == getpgrp ());
}

static gboolean
on_input (int fd, GIOCondition condition, gpointer user_data)
{
  WplNearStreams *streams = user_data;
  char buffer[WPL_STREAM_CHUNK_BYTES];
  ssize_t size;

  if (!wants_input (streams)) {
    streams->input_watch = 0;
    return G_SOURCE_REMOVE;
  }
  size = read (fd, buffer, sizeof buffer);
  if (size < 0 && (errno == EAGAIN || errno == EINTR))
    return G_SOURCE_CONTINUE;
  size = MAX (size, 0);
  streams->input_has_ended = size == 0;
  streams->input_underway += (size_t) size;
  wpl_channel_send_bytes (streams->channel, WPL_MESSAGE_INPUT, buffer, (size_t) size);
  return G_SOURCE_CONTINUE;
}

void
wpl_near_streams_pump (WplNearStreams *streams)
{
  if (!streams->input_watch && wants_input (streams))
    streams->input_watch = g_unix_fd_add (STDIN_FILENO, G_IO_IN, on_input, streams);
}

static gboolean
write_all (int fd, const char *bytes, size_t size)
{
  while (size > 0) {
    ssize_t written = write (fd, bytes, size);

    if (written < 0 && errno != EAGAIN && errno != EINTR)
      return FALSE;
    if (written < 0)
      poll (&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
    bytes += MAX (written, 0);
    size -= (size_t) MAX (written, 0);
  }
  return TRUE;
}

void
wpl_near_streams_handle (WplNearStreams *streams, WplMessage message, GVariant *value)
{
  int fd = message == WPL_MESSAGE_OUTPUT ? STDOUT_FILENO : STDERR_FILENO;

  if (message == WPL_MESSAGE_INPUT_TAKEN) {
    streams->input_underway -= MIN (streams->input_underway, g_variant_get_uint32 (value));
  } else if (!streams->is_unread[fd] &&
             !write_all (fd, g_variant_get_data (value), g_variant_get_size (value))) {
    streams->is_unread[fd] = TRUE;
    wpl_channel_send (streams->channel, WPL_MESSAGE_UNREAD, g_variant_new_int32 (fd));
  }
}

void
wpl_near_streams_clear (WplNearStreams *streams)
{
  g_clear_handle_id (&streams->input_watch, g_source_remove);
}
