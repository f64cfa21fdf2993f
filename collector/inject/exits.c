#include "collector/inject/exits.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/inject/channel.h"
#include "collector/inject/flusher.h"
#include "collector/inject/imports.h"

/* A flush takes about a millisecond. These bound the wait when CUPTI or the collector is stuck. */
#define EXIT_TIMEOUT_MS 30000
#define HASTY_TIMEOUT_MS 2000
#define HANDLER_TIMEOUT_MS 250

static const int ending_signals[] = {SIGINT,  SIGTERM, SIGHUP, SIGABRT,
                                     SIGSEGV, SIGBUS,  SIGFPE, SIGILL};

/* The signal that the process is to die of, once it has flushed. */
static _Atomic int fatal_signal;

static void
note_ending (WplEnding ending, int code)
{
  wpl_channel_get_shared ()->ending_code = code;
  wpl_channel_get_shared ()->ending = ending;
}

static void
die_of (int signal_number)
{
  sigset_t signals;

  sigemptyset (&signals);
  sigaddset (&signals, signal_number);
  signal (signal_number, SIG_DFL);
  pthread_sigmask (SIG_UNBLOCK, &signals, NULL);
  raise (signal_number);
}

static void
flush_for_exit (int status, int timeout_ms)
{
  if (!wpl_flusher_is_here ())
    return;

  bool flushed = wpl_flusher_flush (true, timeout_ms);
  if (fatal_signal)
    die_of (fatal_signal);
  if (flushed)
    note_ending (WPL_ENDING_EXIT, status & 0xff);
  wpl_channel_finish ();
}

static void
on_normal_exit (int status, void *unused)
{
  flush_for_exit (status, EXIT_TIMEOUT_MS);
}

static void
send_signal_later (int signal_number, int delay_ms)
{
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal_number};
  struct itimerspec delay = {.it_value = {delay_ms / 1000, delay_ms % 1000 * 1000000L}};
  timer_t timer;

  if (timer_create (CLOCK_MONOTONIC, &event, &timer) != 0 ||
      timer_settime (timer, 0, &delay, NULL) != 0)
    die_of (signal_number);
}

static void on_ending_signal (int signal_number);

/* As opposed to a crash. */
static bool
is_request (int signal_number)
{
  return signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP;
}

static bool
is_handled_by (int signal_number, void (*handler) (int))
{
  struct sigaction action;
  return sigaction (signal_number, NULL, &action) == 0 && action.sa_handler == handler;
}

static void
on_ending_signal (int signal_number)
{
  int saved_errno = errno;

  if (!is_handled_by (signal_number, on_ending_signal)) {
    /* A handler of the program's has passed the signal on, and decides what follows. */
    wpl_flusher_flush (false, HANDLER_TIMEOUT_MS);
    /* Except that returning from a fault would only repeat it. */
    if (!is_request (signal_number))
      die_of (signal_number);
  } else if (!wpl_flusher_is_here ()) {
    die_of (signal_number);
  } else {
    fatal_signal = signal_number;
    note_ending (WPL_ENDING_SIGNAL, signal_number);
    signal (signal_number, SIG_DFL);
    wpl_flusher_signal_when_done (signal_number);
    if (wpl_flusher_flush (true, HANDLER_TIMEOUT_MS) || !is_request (signal_number))
      die_of (signal_number);
    /* The interrupted code may hold a lock that the flush needs, so let it go on for now. */
    send_signal_later (signal_number, HASTY_TIMEOUT_MS);
  }
  errno = saved_errno;
}

static void
replace_handlers (void (*old) (int), void (*new) (int))
{
  const struct sigaction action = {.sa_handler = new, .sa_flags = SA_RESTART};

  for (size_t i = 0; i < WPL_N_ITEMS (ending_signals); i++)
    if (is_handled_by (ending_signals[i], old))
      sigaction (ending_signals[i], &action, NULL);
}

static void
restore_handlers (void)
{
  replace_handlers (on_ending_signal, SIG_DFL);
}

/* Python ends this way after an uncaught Ctrl-C, and runs no exit handler. */
static void
flush_for_own_signal (int signal_number)
{
  sigset_t blocked;

  pthread_sigmask (SIG_BLOCK, NULL, &blocked);
  for (size_t i = 0; i < WPL_N_ITEMS (ending_signals); i++)
    if (signal_number == ending_signals[i] && wpl_flusher_is_here () &&
        is_handled_by (signal_number, SIG_DFL) && !sigismember (&blocked, signal_number) &&
        wpl_flusher_flush (true, HASTY_TIMEOUT_MS))
      note_ending (WPL_ENDING_SIGNAL, signal_number);
}

static int
kill_after_flush (pid_t pid, int signal_number)
{
  if (pid == 0 || pid == getpid ())
    flush_for_own_signal (signal_number);
  return kill (pid, signal_number);
}

static int
raise_after_flush (int signal_number)
{
  flush_for_own_signal (signal_number);
  return raise (signal_number);
}

static void
exit_after_flush (int status)
{
  flush_for_exit (status, HASTY_TIMEOUT_MS);
  _exit (status);
}

static void
quick_exit_after_flush (int status)
{
  flush_for_exit (status, HASTY_TIMEOUT_MS);
  quick_exit (status);
}

/* Not the last flush, since exec can fail. */
static void
begin_exec (void)
{
  if (wpl_flusher_is_here () && wpl_flusher_flush (false, HASTY_TIMEOUT_MS))
    note_ending (WPL_ENDING_EXEC, 0);
}

static int
end_exec (int result)
{
  if (wpl_flusher_is_here ())
    note_ending (WPL_ENDING_UNKNOWN, 0);
  return result;
}

static int
execv_after_flush (const char *path, char *const argv[])
{
  begin_exec ();
  return end_exec (execv (path, argv));
}

static int
execvp_after_flush (const char *file, char *const argv[])
{
  begin_exec ();
  return end_exec (execvp (file, argv));
}

static int
execve_after_flush (const char *path, char *const argv[], char *const envp[])
{
  begin_exec ();
  return end_exec (execve (path, argv, envp));
}

static const WplImport imports[] = {
    {"_exit", (WplFunction) exit_after_flush},
    {"_Exit", (WplFunction) exit_after_flush},
    {"quick_exit", (WplFunction) quick_exit_after_flush},
    {"kill", (WplFunction) kill_after_flush},
    {"raise", (WplFunction) raise_after_flush},
    {"execv", (WplFunction) execv_after_flush},
    {"execvp", (WplFunction) execvp_after_flush},
    {"execve", (WplFunction) execve_after_flush},
};

void
wpl_exits_watch (void)
{
  on_exit (on_normal_exit, NULL);
  wpl_imports_redirect (imports, WPL_N_ITEMS (imports));
  /* The first process of a container ignores signals that it does not handle. */
  if (getpid () != 1) {
    replace_handlers (SIG_DFL, on_ending_signal);
    pthread_atfork (NULL, NULL, restore_handlers);
  }
}
