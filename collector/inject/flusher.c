#include "collector/inject/flusher.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "collector/futex.h"
#include "collector/inject/buffers.h"
#include "collector/inject/channel.h"
#include "collector/inject/pm-samples.h"
#include "collector/inject/records.h"

static _Atomic pid_t owner;
static _Atomic int signal_when_done;
static void (*abandoned) (void);
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void
flush_until_last (WplWireShared *shared)
{
  bool connected = true;

  for (bool last = false; !last;) {
    wpl_futex_wait (&shared->flush_asked, shared->flush_done, WPL_WIRE_FLUSH_INTERVAL_MS);

    uint32_t asked = shared->flush_asked;
    last = shared->flush_is_last;
    /* Flushing goes on without a collector, or CUPTI's buffers would pile up. */
    wpl_flusher_pause ();
    wpl_buffers_flush (last);
    wpl_flusher_resume ();
    if (last || !connected)
      wpl_pm_samples_finish ();
    if (last)
      shared->flushing = false;
    shared->flush_done = asked;
    wpl_futex_wake (&shared->flush_done);

    if (!last && connected && !wpl_channel_maintain ()) {
      connected = false;
      abandoned ();
    }
  }
}

static void *
run (void *shared)
{
  pthread_setname_np (pthread_self (), "warpline-flush");
  wpl_records_ignore_this_thread ();
  flush_until_last (shared);
  if (signal_when_done)
    kill (getpid (), signal_when_done);
  return NULL;
}

int
wpl_flusher_start_thread (void *(*function) (void *), void *data)
{
  sigset_t all;
  sigset_t before;
  pthread_t thread;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  int error = pthread_create (&thread, NULL, function, data);
  pthread_sigmask (SIG_SETMASK, &before, NULL);

  if (error == 0)
    pthread_detach (thread);
  return error;
}

bool
wpl_flusher_start (void (*on_abandoned) (void))
{
  WplWireShared *shared = wpl_channel_get_shared ();

  abandoned = on_abandoned;
  shared->flushing = true;

  int error = wpl_flusher_start_thread (run, shared);
  if (error != 0) {
    shared->flushing = false;
    wpl_channel_send_status (WPL_STATUS_CUPTI_FAILED, 0, "pthread_create: %s", strerror (error));
    return false;
  }
  owner = getpid ();
  return true;
}

bool
wpl_flusher_is_here (void)
{
  return owner == getpid ();
}

bool
wpl_flusher_flush (bool last, int timeout_ms)
{
  if (!wpl_flusher_is_here ())
    return true;

  WplWireShared *shared = wpl_channel_get_shared ();
  int saved_errno = errno;
  int64_t deadline = wpl_monotonic_ms () + timeout_ms;
  bool flushed;

  if (last)
    shared->flush_is_last = true;
  uint32_t ticket = ++shared->flush_asked;
  wpl_futex_wake (&shared->flush_asked);
  for (;;) {
    uint32_t done = shared->flush_done;
    int64_t left_ms = deadline - wpl_monotonic_ms ();

    flushed = !shared->flushing || (!last && (int32_t) (done - ticket) >= 0);
    if (flushed || left_ms <= 0)
      break;
    wpl_futex_wait (&shared->flush_done, done, left_ms < 10 ? (int) left_ms : 10);
  }
  errno = saved_errno;
  return flushed;
}

void
wpl_flusher_pause (void)
{
  /* Whoever waits holds this, so that one pause after another cannot starve the flushes. */
  static pthread_mutex_t next = PTHREAD_MUTEX_INITIALIZER;

  pthread_mutex_lock (&next);
  pthread_mutex_lock (&turn);
  pthread_mutex_unlock (&next);
}

void
wpl_flusher_resume (void)
{
  pthread_mutex_unlock (&turn);
}

void
wpl_flusher_signal_when_done (int signal_number)
{
  signal_when_done = signal_number;
}
