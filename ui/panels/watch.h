/* Decides when a panel asks its question again: never while it is hidden, and while a recording
 * grows, seldom enough to leave most of a core to the program that is being recorded.
 *
 * Embed a zeroed WplWatch in the panel.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"
#include "ui/job.h"

typedef struct {
  GtkWidget *panel;
  WplDocument *document;
  GtkSpinner *spinner;
  void (*ask) (gpointer panel);
  WplJob job;
  gboolean is_stale;
  gboolean is_refresh; /* the running question was asked only because the trace grew */
  guint timer;
  int64_t asked_at_us;
  int64_t rest_until_us;
} WplWatch;

/* `ask` calls wpl_watch_run(). The spinner turns when an answer is late. */
void wpl_watch_init (WplWatch *watch, gpointer panel, WplDocument *document, GtkSpinner *spinner,
                     void (*ask) (gpointer panel));

/* For dispose(). */
void wpl_watch_clear (WplWatch *watch);

/* The question has changed: asks now, or when the panel is next shown. */
void wpl_watch_invalidate (WplWatch *watch);

/* The job's owner is the panel, and its done() calls wpl_watch_finish(). */
void wpl_watch_run (WplWatch *watch, const WplJobType *type, gpointer input);
void wpl_watch_finish (WplWatch *watch);
