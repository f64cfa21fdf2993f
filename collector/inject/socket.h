/* A socket inside a program that may close descriptors it does not know, and reuse their numbers.
 */
#pragma once

#include <stdbool.h>

typedef struct {
  int fd;
  unsigned long long inode; /* 0 if there is no socket */
} WplSocket;

/* Takes `fd`, which may be -1. Returns whether it is a socket. */
bool wpl_socket_adopt (WplSocket *self, int fd);

bool wpl_socket_is_ours (const WplSocket *self);

/* Does nothing to a descriptor that has become the program's. */
void wpl_socket_close (WplSocket *self);

/* Connects a new stream socket, made with `flags`, to `path`, which may be NULL. It waits for at
 * most two seconds. Returns the descriptor, or -1. */
int wpl_socket_connect (const char *path, int flags);
