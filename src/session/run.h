/* One recording in progress: starts warpline-collector and follows it, without blocking, on the
 * thread-default main context. Run the preflight first.
 *
 * Signals, in this order:
 *   "started" (void)             the program runs, and the trace can be opened
 *   "output" (GBytes *)          what it printed, with WPL_RUN_CONSOLE: raw terminal bytes, cut
 *                                anywhere, with CR LF line ends and the input echoed
 *   "notice" (const char *)      a sentence from Warpline, such as whom it is waiting for
 *   "finished" (void)            always, once and last; the trace is closed
 *
 * Dropping the last reference early ends the trace cleanly, and the program runs on.
 *
 * With a host in the settings all of this holds too, and the trace is a local copy that follows the
 * one there. If the link drops, or the run is dropped, the recording goes on there: see
 * wpl_run_fetch().
 */
#pragma once

#include <gio/gio.h>

#include "session/settings.h"

#define WPL_TYPE_RUN (wpl_run_get_type ())
G_DECLARE_FINAL_TYPE (WplRun, wpl_run, WPL, RUN, GObject)

typedef enum {
  /* The program gets a pseudo-terminal of its own, for "output" and wpl_run_send_input(). Without
   * this it shares our terminal, descriptors, process group and signal dispositions. */
  WPL_RUN_CONSOLE = 1 << 0,
  /* This is the host that the settings name. */
  WPL_RUN_ON_HOST = 1 << 1,
} WplRunFlags;

typedef enum {
  WPL_RUN_STARTING,
  WPL_RUN_RECORDING,
  WPL_RUN_STOPPING, /* asked to stop: time to offer wpl_run_force_stop() */
  WPL_RUN_FINISHED,
} WplRunState;

/* Copies the settings. No signal comes before the main loop runs again. */
WplRun *wpl_run_start (const WplSettings *settings, WplRunFlags flags, GError **error);

/* Completes the copy at `path` that a dropped link left, or with `host` and `remote_path` makes a
 * new one. It follows a recording until that ends, or until wpl_run_stop(), which leaves the
 * program alone. The exit status is 0 once the copy is whole. */
WplRun *wpl_run_fetch (const char *path, const char *host, const char *remote_path,
                       gboolean overwrite, WplRunFlags flags, GError **error);

/* Examines the settings' host instead of recording. */
WplRun *wpl_run_examine (const WplSettings *settings, WplRunFlags flags, GError **error);

/* After "finished": a WPL_DIAGNOSIS_TYPE, or NULL if the host was not examined. */
GVariant *wpl_run_get_diagnosis (WplRun *run);

/* Holds back the signals. A program that prints much then has to wait. */
void wpl_run_set_paused (WplRun *run, gboolean paused);

WplRunState wpl_run_get_state (WplRun *run);

/* The trace's absolute path and the program's process id; NULL and 0 before "started". */
const char *wpl_run_get_trace_path (WplRun *run);
int wpl_run_get_pid (WplRun *run);

/* As if typed: end a line with "\n", and the input with "\004". */
void wpl_run_send_input (WplRun *run, const void *bytes, size_t size);

/* Each saves all finished work first. Then stopping sends SIGTERM, and forcing SIGKILL, to the
 * program and all that it started. */
void wpl_run_stop (WplRun *run);
void wpl_run_force_stop (WplRun *run);

/* Saves all finished work, then sends a signal to the program alone, unless it `has_it` already. */
void wpl_run_pass_signal (WplRun *run, int signal_number, gboolean has_it);

/* After "finished". The status is as a shell gives it (128 + signal), or one of WPL_EXIT_* in
 * preflight.h if the program never ran, or -1 if the recording ended before the program did. */
int wpl_run_get_exit_status (WplRun *run);

/* The signal that ended the program, or 0. */
int wpl_run_get_term_signal (WplRun *run);

/* After "finished": why the program could not start or the trace is cut short, or NULL. If there
 * is a trace path, the trace opens either way. */
const GError *wpl_run_get_error (WplRun *run);
