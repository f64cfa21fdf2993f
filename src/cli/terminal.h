/* Reports go to stdout, and everything else to stderr. Messages may hold the user's text: these
 * functions make it safe.
 */
#pragma once

#include <gio/gio.h>
#include <stdio.h>

#include "base/ink.h"
#include "base/table.h"

/* Whether it is a terminal that takes colours, and on which a line can be drawn again. */
gboolean wpl_terminal_is_capable (FILE *stream);

/* The terminal's width, or COLUMNS, and colour unless NO_COLOR is set. A pipe gets no colour, and
 * a width that keeps tables readable in a log. */
WplTextStyle wpl_terminal_get_style (FILE *stream);

void wpl_terminal_print_error (const char *format, ...) G_GNUC_PRINTF (1, 2);
void wpl_terminal_print_warning (const char *format, ...) G_GNUC_PRINTF (1, 2);
void wpl_terminal_print_note (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Hands those three to `func` instead, until that is NULL again. The ink tells them apart. */
typedef void (*WplMessageSink) (WplInk ink, const char *message, gpointer user_data);
void wpl_terminal_redirect (WplMessageSink func, gpointer user_data);

/* Prints the error, and returns WPL_STATUS_BAD_INPUT. */
int wpl_terminal_fail (const GError *error);

/* Writes and flushes text that is already safe. */
gboolean wpl_terminal_write (FILE *stream, const GString *text, GError **error);

/* Long work. While a task lives, Ctrl-C, SIGTERM and SIGHUP cancel it, so that it can remove its
 * unfinished files; freeing the task then lets the signal end the program. One at a time. */
typedef struct WplTask WplTask;

/* `label` is shown with the progress, on a terminal only, once the work has taken a moment. */
WplTask *wpl_task_new (const char *label);
void wpl_task_free (WplTask *task);
GCancellable *wpl_task_get_cancellable (WplTask *task);

/* A WplProgressFunc. */
void wpl_task_show_progress (double fraction, gpointer task);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplTask, wpl_task_free)
