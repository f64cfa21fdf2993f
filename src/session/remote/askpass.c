#include "session/remote/askpass.h"

#include <glib-unix.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"

/* A question is one packet, of its kind and its text; so is the answer, with a line break. */
#define MAX_PACKET_BYTES 4096
#define MAX_WAITING 8

typedef struct {
  WplQuestion question;
  int fd;
  guint watch;
} Conversation;

static struct {
  char *address;
  WplQuestionFunc func;
  gpointer user_data;
} listener;

/* Returns the socket, or -1. */
static int
open_socket (const char *address, gboolean to_listen)
{
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  int fd = socket (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | (to_listen ? SOCK_NONBLOCK : 0), 0);

  g_strlcpy (name.sun_path + 1, address, sizeof name.sun_path - 1);
  if (fd < 0 || (to_listen ? bind (fd, (struct sockaddr *) &name, sizeof name) == 0 &&
                                 listen (fd, MAX_WAITING) == 0
                           : connect (fd, (struct sockaddr *) &name, sizeof name) == 0))
    return fd;
  close (fd);
  return -1;
}

static gboolean
is_same_user (int fd)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  return getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid ();
}

void
wpl_question_answer (WplQuestion *question, const char *answer)
{
  Conversation *conversation = (Conversation *) question;

  if (answer) {
    g_autofree char *line = g_strconcat (answer, "\n", NULL);

    send (conversation->fd, line, strlen (line), MSG_NOSIGNAL);
    explicit_bzero (line, strlen (line));
  }
  g_clear_handle_id (&conversation->watch, g_source_remove);
  close (conversation->fd);
  g_object_unref (question->withdrawn);
  g_free (question->text);
  g_free (conversation);
}

static gboolean
on_withdrawn (int fd, GIOCondition condition, gpointer user_data)
{
  Conversation *conversation = user_data;

  conversation->watch = 0;
  g_cancellable_cancel (conversation->question.withdrawn);
  return G_SOURCE_REMOVE;
}

static gboolean
on_question (int fd, GIOCondition condition, gpointer unused)
{
  char packet[MAX_PACKET_BYTES + 1] = "";
  Conversation *conversation;

  if (recv (fd, packet, MAX_PACKET_BYTES, 0) <= 0) {
    close (fd);
    return G_SOURCE_REMOVE;
  }
  conversation = g_new0 (Conversation, 1);
  conversation->question.kind = MIN ((guint8) packet[0], WPL_QUESTION_NONE);
  conversation->question.text = wpl_text_make_safe_lines (g_strstrip (packet + 1));
  conversation->question.withdrawn = g_cancellable_new ();
  conversation->fd = fd;
  conversation->watch = g_unix_fd_add (fd, G_IO_IN, on_withdrawn, conversation);
  listener.func (&conversation->question, listener.user_data);
  return G_SOURCE_REMOVE;
}

static gboolean
on_caller (int listening_fd, GIOCondition condition, gpointer unused)
{
  int fd = accept4 (listening_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

  if (fd >= 0 && is_same_user (fd))
    g_unix_fd_add (fd, G_IO_IN, on_question, NULL);
  else if (fd >= 0)
    close (fd);
  return G_SOURCE_CONTINUE;
}

void
wpl_askpass_listen (WplQuestionFunc func, gpointer user_data)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *address = g_strconcat ("warpline-askpass-", id, NULL);
  int fd = open_socket (address, TRUE);

  if (fd < 0)
    return;
  listener.address = g_steal_pointer (&address);
  listener.func = func;
  listener.user_data = user_data;
  g_unix_fd_add (fd, G_IO_IN, on_caller, NULL);
}

const char *
wpl_askpass_get_address (void)
{
  return listener.address;
}

static WplQuestionKind
classify (const char *prompt)
{
  const char *hint = g_getenv ("SSH_ASKPASS_PROMPT");

  if (g_strcmp0 (hint, "none") == 0)
    return WPL_QUESTION_NONE;
  if (g_strcmp0 (hint, "confirm") == 0)
    return WPL_QUESTION_CONFIRM;
  return strstr (prompt, "(yes/no") ? WPL_QUESTION_HOST_KEY : WPL_QUESTION_SECRET;
}

gboolean
wpl_askpass_ask (const char *address, const char *prompt)
{
  char packet[MAX_PACKET_BYTES] = {(char) classify (prompt)};
  int fd = open_socket (address, FALSE);
  ssize_t size = 0;
  gboolean answered;

  if (fd < 0)
    return FALSE;
  g_strlcpy (packet + 1, prompt, sizeof packet - 1);
  if (is_same_user (fd) && send (fd, packet, 1 + strlen (packet + 1), MSG_NOSIGNAL) > 0)
    size = recv (fd, packet, sizeof packet, 0);
  answered = size > 0 && write (STDOUT_FILENO, packet, (size_t) size) == size;
  explicit_bzero (packet, sizeof packet);
  close (fd);
  return answered;
}
