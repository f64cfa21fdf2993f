/* Carried by the portable archive, for servers whose glibc is older than 2.36. */
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

void
arc4random_buf (void *buffer, size_t size)
{
  char *at = buffer;

  while (size > 0) {
    ssize_t n_read = getrandom (at, size, 0);

    if (n_read < 0 && errno == EINTR)
      continue;
    if (n_read < 0)
      abort ();
    at += n_read;
    size -= (size_t) n_read;
  }
}
