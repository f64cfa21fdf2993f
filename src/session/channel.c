#include "session/channel.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define HEADER_BYTES 5
#define MAX_FRAME_BYTES (64 << 20)
#define READ_BYTES (64 << 10)

static const char *const message_types[WPL_N_MESSAGES] = {
    [WPL_MESSAGE_START] = "(ubs)",
    [WPL_MESSAGE_INPUT] = "ay",
    [WPL_MESSAGE_STOP] = "b",
    [WPL_MESSAGE_SIGNAL] = "(ib)",
    [WPL_MESSAGE_STARTED] = "(iay)",
    [WPL_MESSAGE_OUTPUT] = "ay",
    [WPL_MESSAGE_NOTICE] = "s",
    [WPL_MESSAGE_FINISHED] = "(iis)",
    [WPL_MESSAGE_EXAMINE] = "s",
    [WPL_MESSAGE_FETCH] = "(ayayayb)",
    [WPL_MESSAGE_DIAGNOSIS] = WPL_DIAGNOSIS_TYPE,
    [WPL_MESSAGE_SETUP] = "(ayaayu(qq))",
    [WPL_MESSAGE_PULL] = "(ayu)",
    [WPL_MESSAGE_TRACE] = "ay",
    [WPL_MESSAGE_RECEIVED] = "b",
    [WPL_MESSAGE_ERRORS] = "ay",
    [WPL_MESSAGE_INPUT_TAKEN] = "u",
    [WPL_MESSAGE_UNREAD] = "i",
};

struct WplChannel {
  GSource source;
  int in_fd;
  int out_fd; /* the same, for a socket */
  gpointer in_tag;
  gpointer out_tag; /* NULL without a backlog */
  gboolean paused;
  GByteArray *incoming;
  GByteArray *outgoing;
  WplMessageFunc func;
  gpointer user_data;
};

static void
watch_backlog (WplChannel *channel)
{
  if (channel->outgoing->len > 0 && !channel->out_tag)
    channel->out_tag = g_source_add_unix_fd (&channel->source, channel->out_fd, G_IO_OUT);
  else if (channel->outgoing->len == 0 && channel->out_tag)
    g_source_remove_unix_fd (&channel->source, g_steal_pointer (&channel->out_tag));
}

static void
write_some (WplChannel *channel)
{
  GByteArray *outgoing = channel->outgoing;

  if (outgoing->len > 0) {
    ssize_t sent = channel->out_fd == channel->in_fd
                       ? send (channel->out_fd, outgoing->data, outgoing->len, MSG_NOSIGNAL)
                       : write (channel->out_fd, outgoing->data, outgoing->len);

    if (sent > 0)
      g_byte_array_remove_range (outgoing, 0, (guint) sent);
    else if (errno != EAGAIN && errno != EINTR)
      g_byte_array_set_size (outgoing, 0);
  }
  if (!g_source_is_destroyed (&channel->source))
    watch_backlog (channel);
}

/* FALSE at the end of the stream. */
static gboolean
read_some (WplChannel *channel)
{
  guint8 buffer[READ_BYTES];
  ssize_t size = read (channel->in_fd, buffer, sizeof buffer);

  if (size > 0)
    g_byte_array_append (channel->incoming, buffer, (guint) size);
  return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

/* FALSE if the bytes are not frames. */
static gboolean
deliver_frames (WplChannel *channel)
{
  GByteArray *incoming = channel->incoming;

  while (incoming->len >= HEADER_BYTES && !g_source_is_destroyed (&channel->source)) {
    g_autoptr (GBytes) bytes = NULL;
    g_autoptr (GVariant) value = NULL;
    WplMessage message = incoming->data[0];
    uint32_t size;

    memcpy (&size, incoming->data + 1, sizeof size);
    size = GUINT32_FROM_LE (size);
    if (message >= WPL_N_MESSAGES || size > MAX_FRAME_BYTES)
      return FALSE;
    if (incoming->len < HEADER_BYTES + size)
      break;

    bytes = g_bytes_new (incoming->data + HEADER_BYTES, size);
    g_byte_array_remove_range (incoming, 0, HEADER_BYTES + size);
    value = g_variant_ref_sink (
        g_variant_new_from_bytes (G_VARIANT_TYPE (message_types[message]), bytes, FALSE));
    channel->func (message, value, channel->user_data);
  }
  return TRUE;
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  WplChannel *channel = (WplChannel *) source;

  write_some (channel);
  if (channel->paused && !g_source_query_unix_fd (source, channel->in_tag))
    return G_SOURCE_CONTINUE;
  if (read_some (channel) && deliver_frames (channel))
    return G_SOURCE_CONTINUE;
  channel->func (WPL_MESSAGE_CLOSED, NULL, channel->user_data);
  return G_SOURCE_REMOVE;
}

static void
finalize (GSource *source)
{
  WplChannel *channel = (WplChannel *) source;

  close (channel->in_fd);
  if (channel->out_fd != channel->in_fd)
    close (channel->out_fd);
  g_byte_array_unref (channel->incoming);
  g_byte_array_unref (channel->outgoing);
}

WplChannel *
wpl_channel_new (int fd, WplMessageFunc func, gpointer user_data)
{
  return wpl_channel_new_for_pipes (fd, fd, func, user_data);
}

WplChannel *
wpl_channel_new_for_pipes (int in_fd, int out_fd, WplMessageFunc func, gpointer user_data)
{
  static GSourceFuncs funcs = {.dispatch = dispatch, .finalize = finalize};
  WplChannel *channel = (WplChannel *) g_source_new (&funcs, sizeof *channel);

  g_unix_set_fd_nonblocking (in_fd, TRUE, NULL);
  g_unix_set_fd_nonblocking (out_fd, TRUE, NULL);
  channel->in_fd = in_fd;
  channel->out_fd = out_fd;
  channel->in_tag = g_source_add_unix_fd (&channel->source, in_fd, G_IO_IN);
  channel->incoming = g_byte_array_new ();
  channel->outgoing = g_byte_array_new ();
  channel->func = func;
  channel->user_data = user_data;
  g_source_attach (&channel->source, g_main_context_get_thread_default ());
  return channel;
}

void
wpl_channel_free (WplChannel *channel)
{
  g_source_destroy (&channel->source);
  g_source_unref (&channel->source);
}

void
wpl_channel_set_paused (WplChannel *channel, gboolean paused)
{
  if (channel->paused == paused || g_source_is_destroyed (&channel->source))
    return;
  channel->paused = paused;
  g_source_modify_unix_fd (&channel->source, channel->in_tag, paused ? 0 : G_IO_IN);
}

void
wpl_channel_send (WplChannel *channel, WplMessage message, GVariant *value)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (value);
  guint size = (guint) g_variant_get_size (owned);
  uint32_t stored_size = GUINT32_TO_LE (size);
  guint8 type = message;

  g_return_if_fail (g_variant_is_of_type (owned, G_VARIANT_TYPE (message_types[message])));

  g_byte_array_append (channel->outgoing, &type, 1);
  g_byte_array_append (channel->outgoing, (const guint8 *) &stored_size, sizeof stored_size);
  g_byte_array_append (channel->outgoing, g_variant_get_data (owned), size);
  write_some (channel);
}

void
wpl_channel_send_bytes (WplChannel *channel, WplMessage message, const void *bytes, size_t size)
{
  wpl_channel_send (channel, message,
                    g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, bytes, size, 1));
}

size_t
wpl_channel_get_backlog (const WplChannel *channel)
{
  return channel->outgoing->len;
}

void
wpl_channel_flush (WplChannel *channel)
{
  while (channel->outgoing->len > 0) {
    poll (&(struct pollfd){.fd = channel->out_fd, .events = POLLOUT}, 1, -1);
    write_some (channel);
  }
}
