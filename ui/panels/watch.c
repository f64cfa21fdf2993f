#include "ui/panels/watch.h"

#define TICK_MS 200
#define MIN_REST_US (400 * G_TIME_SPAN_MILLISECOND)
#define REST_PER_WORK 3

static void
set_spinning (WplWatch *watch, gboolean spinning)
{
  gtk_spinner_set_spinning (watch->spinner, spinning);
  gtk_widget_set_visible (GTK_WIDGET (watch->spinner), spinning);
}

static void
ask_now (WplWatch *watch, gboolean is_refresh)
{
  watch->is_stale = FALSE;
  watch->is_refresh = is_refresh;
  watch->ask (watch->panel);
}

static gboolean
tick (gpointer data)
{
  WplWatch *watch = data;

  if (wpl_job_is_running (&watch->job)) {
    if (!watch->is_refresh)
      set_spinning (watch, TRUE);
  } else if (!watch->is_stale || !gtk_widget_get_mapped (watch->panel)) {
    watch->timer = 0;
    return G_SOURCE_REMOVE;
  } else if (g_get_monotonic_time () >= watch->rest_until_us) {
    ask_now (watch, TRUE);
  }
  return G_SOURCE_CONTINUE;
}

static void
start_ticking (WplWatch *watch)
{
  if (watch->timer == 0)
    watch->timer = g_timeout_add (TICK_MS, tick, watch);
}

static void
on_trace_changed (WplWatch *watch)
{
  watch->is_stale = TRUE;
  start_ticking (watch);
}

static void
on_map (WplWatch *watch)
{
  if (watch->is_stale)
    ask_now (watch, FALSE);
}

void
wpl_watch_init (WplWatch *watch, gpointer panel, WplDocument *document, GtkSpinner *spinner,
                void (*ask) (gpointer panel))
{
  *watch = (WplWatch){
      .panel = panel,
      .document = g_object_ref (document),
      .spinner = spinner,
      .ask = ask,
      .is_stale = TRUE,
  };
  g_signal_connect_swapped (document, "trace-changed", G_CALLBACK (on_trace_changed), watch);
  g_signal_connect_swapped (panel, "map", G_CALLBACK (on_map), watch);
}

void
wpl_watch_clear (WplWatch *watch)
{
  if (watch->document == NULL)
    return;
  wpl_job_cancel (&watch->job);
  g_clear_handle_id (&watch->timer, g_source_remove);
  g_signal_handlers_disconnect_by_data (watch->panel, watch);
  g_signal_handlers_disconnect_by_data (watch->document, watch);
  g_signal_handlers_disconnect_by_data (watch->document, watch->panel);
  g_clear_object (&watch->document);
}

void
wpl_watch_invalidate (WplWatch *watch)
{
  if (gtk_widget_get_mapped (watch->panel)) {
    ask_now (watch, FALSE);
  } else {
    wpl_job_cancel (&watch->job);
    watch->is_stale = TRUE;
  }
}

void
wpl_watch_run (WplWatch *watch, const WplJobType *type, gpointer input)
{
  watch->asked_at_us = g_get_monotonic_time ();
  wpl_job_run (&watch->job, type, watch->panel, wpl_document_get_trace (watch->document), input);
  start_ticking (watch);
}

void
wpl_watch_finish (WplWatch *watch)
{
  int64_t now_us = g_get_monotonic_time ();

  watch->rest_until_us = now_us + MAX (MIN_REST_US, REST_PER_WORK * (now_us - watch->asked_at_us));
  set_spinning (watch, FALSE);
}
