/* One run of a session, from the preflight to its entry in the session's history.
 *
 * Signals:
 *   "changed" (void)          the state moved on
 *   "started" (void)          the trace can be opened
 *   "output" (GBytes *)       what the program printed
 *   "notice" (const char *)   Warpline's own words about the run
 */
#pragma once

#include "session/preflight.h"
#include "session/run.h"
#include "session/session.h"

#define WPL_TYPE_RECORDING (wpl_recording_get_type ())
G_DECLARE_FINAL_TYPE (WplRecording, wpl_recording, WPL, RECORDING, GObject)

/* No signal comes before the main loop runs again. */
WplRecording *wpl_recording_start (WplSession *session, GError **error);

WplSession *wpl_recording_get_session (WplRecording *self);
guint wpl_recording_get_number (WplRecording *self);
WplRunState wpl_recording_get_state (WplRecording *self);

/* NULL before "started", and for good if the program never ran. */
const char *wpl_recording_get_path (WplRecording *self);

/* What went wrong and what to do about it, or NULL. A program that the user stopped has not
 * failed. */
const char *wpl_recording_get_failure (WplRecording *self);

/* Asks the program to end; a second call kills it. Finished work is saved either way. */
void wpl_recording_stop (WplRecording *self);

void wpl_recording_send_input (WplRecording *self, const char *text);

/* A check's cause, and then its fix. */
char *wpl_check_dup_message (const WplCheck *check);
