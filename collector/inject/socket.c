#include "collector/inject/socket.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define CONNECT_TIMEOUT_S 2

/* 0 unless `fd` is a socket. */
static unsigned long long
get_inode (int fd)
{
  struct stat status;

  return fd >= 0 && fstat (fd, &status) == 0 && S_ISSOCK (status.st_mode) ? status.st_ino : 0;
}

bool
wpl_socket_adopt (WplSocket *self, int fd)
{
  *self = (WplSocket){fd, get_inode (fd)};
  return self->inode != 0;
}

bool
wpl_socket_is_ours (const WplSocket *self)
{
  return self->inode != 0 && get_inode (self->fd) == self->inode;
}

void
wpl_socket_close (WplSocket *self)
{
  if (wpl_socket_is_ours (self))
    close (self->fd);
  *self = (WplSocket){0};
}

int
wpl_socket_connect (const char *path, int flags)
{
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  const struct timeval timeout = {.tv_sec = CONNECT_TIMEOUT_S};

  if (!path || strlen (path) >= sizeof address.sun_path)
    return -1;
  memcpy (address.sun_path, path, strlen (path) + 1);

  int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
  if (fd < 0)
    return -1;
  setsockopt (fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
  if (TEMP_FAILURE_RETRY (connect (fd, (struct sockaddr *) &address, sizeof address)) == 0)
    return fd;
  close (fd);
  return -1;
}
