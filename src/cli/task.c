#include "cli/terminal.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>

#include "base/text.h"

#define QUIET_US (300 * G_TIME_SPAN_MILLISECOND)
#define REDRAW_US (100 * G_TIME_SPAN_MILLISECOND)
#define BAR_WIDTH 20

/* How long cancelled work may take to tidy up. It may be stuck, as in reading from a pipe. */
#define GRACE_S 2

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* A handler may not cancel, which takes locks, so it wakes a thread that does. */
static volatile sig_atomic_t caught_signal;
static sem_t wake_watcher;

struct WplTask {
  char *label;
  GCancellable *cancellable;
  GThread *watcher;
  struct sigaction old_actions[G_N_ELEMENTS (ending_signals)];
  gint64 next_draw_us;
  gboolean on_terminal;
  gboolean drawn;
};

static void
catch_signal (int signal_number)
{
  caught_signal = signal_number;
  sem_post (&wake_watcher);
}

static void
end_by_caught_signal (void)
{
  (void) signal (caught_signal, SIG_DFL);
  (void) raise (caught_signal);
}

static gpointer
watch_for_signal (gpointer cancellable)
{
  struct timespec deadline;

  while (sem_wait (&wake_watcher) != 0 && errno == EINTR)
    continue;
  if (!caught_signal)
    return NULL;

  g_cancellable_cancel (cancellable);
  clock_gettime (CLOCK_REALTIME, &deadline);
  deadline.tv_sec += GRACE_S;
  while (sem_timedwait (&wake_watcher, &deadline) != 0 && errno == EINTR)
    continue;
  end_by_caught_signal ();
  return NULL;
}

WplTask *
wpl_task_new (const char *label)
{
  WplTask *task = g_new0 (WplTask, 1);
  struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};

  task->label = wpl_text_make_safe (label);
  task->cancellable = g_cancellable_new ();
  task->next_draw_us = g_get_monotonic_time () + QUIET_US;
  task->on_terminal = wpl_terminal_is_capable (stderr);

  sem_init (&wake_watcher, 0, 0);
  task->watcher = g_thread_new ("signals", watch_for_signal, task->cancellable);
  for (size_t i = 0; i < G_N_ELEMENTS (ending_signals); i++) {
    sigaction (ending_signals[i], NULL, &task->old_actions[i]);
    if (task->old_actions[i].sa_handler != SIG_IGN) /* as under nohup */
      sigaction (ending_signals[i], &action, NULL);
  }
  return task;
}

void
wpl_task_free (WplTask *task)
{
  if (task->drawn)
    (void) fputs ("\r\033[K", stderr);
  for (size_t i = 0; i < G_N_ELEMENTS (ending_signals); i++)
    sigaction (ending_signals[i], &task->old_actions[i], NULL);
  if (caught_signal)
    end_by_caught_signal ();

  sem_post (&wake_watcher);
  g_thread_join (task->watcher);
  sem_destroy (&wake_watcher);
  g_object_unref (task->cancellable);
  g_free (task->label);
  g_free (task);
}

GCancellable *
wpl_task_get_cancellable (WplTask *task)
{
  return task->cancellable;
}

void
wpl_task_show_progress (double fraction, gpointer user_data)
{
  WplTask *task = user_data;

  if (!task->on_terminal || g_get_monotonic_time () < task->next_draw_us)
    return;

  guint width = wpl_terminal_get_style (stderr).width;
  int bar_width = (int) MIN (BAR_WIDTH, width / 4);
  g_autofree char *label = wpl_text_ellipsize (task->label, width - (guint) bar_width - 8);
  g_autoptr (GString) line = g_string_new ("\r");

  fraction = fraction > 0 ? MIN (fraction, 1) : 0;
  g_string_append_printf (line, "%s ", label);
  for (int i = 0; i < bar_width; i++)
    g_string_append (line, i < (int) (fraction * bar_width) ? "█" : "░");
  g_string_append_printf (line, " %3d%%\033[K", (int) (fraction * 100));
  wpl_terminal_write (stderr, line, NULL);
  task->drawn = TRUE;
  task->next_draw_us = g_get_monotonic_time () + REDRAW_US;
}
