/* The trace of one run, and all that feeds it. */
#pragma once

#include "collector/ingest/ingest.h"
#include "session/settings.h"

typedef struct WplRecording WplRecording;

/* Makes and commits the trace of the program `pid`, which has not started yet. `settings` must
 * outlive the result. */
WplRecording *wpl_recording_new (const WplSettings *settings, int pid, GError **error);

/* Says that the program did start. Until then, freeing removes the trace and brings back the one
 * that it replaced. */
void wpl_recording_keep (WplRecording *recording);
void wpl_recording_free (WplRecording *recording);

const char *wpl_recording_get_path (const WplRecording *recording);
WplIngest *wpl_recording_get_ingest (const WplRecording *recording);

/* The program's whole environment. */
GStrv wpl_recording_dup_environ (const WplRecording *recording);

void wpl_recording_note (WplRecording *recording, const char *kind, WplSeverity severity,
                         const char *message);
void wpl_recording_set_exit_status (WplRecording *recording, int exit_status);

gboolean wpl_recording_commit (WplRecording *recording, GError **error);

/* Explains an empty result and closes the trace. Only freeing may follow. */
gboolean wpl_recording_finish (WplRecording *recording, GError **error);
