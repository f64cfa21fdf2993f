/* Adds counters, PC samples and instruction counts to a finished trace, by running its program
 * again: once for each, since CUPTI takes only one of them in a process, and with application
 * replay once for each pass of the counters. Each is an ordinary WplRun into a scratch trace, so
 * the timeline is never touched by a replayed launch. It runs on the thread-default main context,
 * and does not block it.
 *
 * Signals:
 *   - "progress" (double, const char *): the fraction that is done, and a sentence on the step
 *   - "output" (GBytes *): what the program printed, with WPL_RUN_CONSOLE
 *   - "notice" (const char *): a sentence for the user, such as what was skipped and why
 *   - "finished" (void): always, once and last; refresh the trace to see results
 *
 * Notices about what is missing are also stored, as problems of the trace.
 */
#pragma once

#include "session/run.h"
#include "store/trace.h"

#define WPL_TYPE_COLLECTION (wpl_collection_get_type ())
G_DECLARE_FINAL_TYPE (WplCollection, wpl_collection, WPL, COLLECTION, GObject)

/* The settings that the trace was recorded with, or an error if it cannot be run again, as when it
 * was imported. A trace is untrusted: show the command to the user before running it. */
WplSettings *wpl_collection_dup_settings (WplTrace *trace, GError **error);

/* How often the program runs after the recording that these settings ask for: from 0 to 3, with
 * all the passes of application replay as one. */
guint wpl_collection_count_runs (const WplSettings *settings);

/* Collects what the settings ask for, as part of the recording. All three functions copy the
 * settings, and no signal comes before the main loop runs again. */
WplCollection *wpl_collection_start (WplTrace *trace, const WplSettings *settings,
                                     WplRunFlags flags);

/* The same at a later time, so it replaces the trace's warnings about earlier tries. */
WplCollection *wpl_collection_start_later (WplTrace *trace, const WplSettings *settings,
                                           WplRunFlags flags);

/* Likewise, for the full set and PC samples of one kernel: for `launch` if that is not NULL, and
 * else for a typical launch at `site`. */
WplCollection *wpl_collection_start_for_kernel (WplTrace *trace, const WplSettings *settings,
                                                WplId site, const WplEvent *launch,
                                                WplRunFlags flags);

/* Stops the program, by force the second time, and keeps what was measured until then. */
void wpl_collection_cancel (WplCollection *collection);

/* The run in progress, for input and signals, or NULL between runs. */
WplRun *wpl_collection_get_run (WplCollection *collection);

gboolean wpl_collection_is_finished (WplCollection *collection);

/* After "finished": the launches that got results, and why none did, or NULL. The error is
 * G_IO_ERROR_CANCELLED after cancelling. */
guint wpl_collection_get_n_launches (WplCollection *collection);
const GError *wpl_collection_get_error (WplCollection *collection);
