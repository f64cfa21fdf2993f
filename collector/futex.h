/* Waiting on a word of shared memory. Unlike a descriptor, the program cannot close it, and a
 * signal handler may use it. */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* May return early. */
static inline void
wpl_futex_wait (_Atomic uint32_t *word, uint32_t value, int timeout_ms)
{
  struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
  syscall (SYS_futex, word, FUTEX_WAIT, value, &timeout, NULL, 0);
}

static inline void
wpl_futex_wake (_Atomic uint32_t *word)
{
  syscall (SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
