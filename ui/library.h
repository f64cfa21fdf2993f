/* The user's sessions, read on a worker thread so that the window does not wait for them.
 *
 * Signals: "changed" (void), also when any session changes; "problem" (const char *text), for the
 * session files that could not be read.
 */
#pragma once

#include "session/session.h"

#define WPL_TYPE_LIBRARY (wpl_library_get_type ())
G_DECLARE_FINAL_TYPE (WplLibrary, wpl_library, WPL, LIBRARY, GObject)

WplLibrary *wpl_library_new (void);
gboolean wpl_library_is_loaded (WplLibrary *self);

/* Of WplSession, the newest or last used first. */
GPtrArray *wpl_library_get_sessions (WplLibrary *self);

/* Returns the library's session for that folder, which is `session` unless it had one already. */
WplSession *wpl_library_add (WplLibrary *self, WplSession *session);
void wpl_library_remove (WplLibrary *self, WplSession *session);

/* The session that has a run with this trace, or NULL. */
WplSession *wpl_library_find_run (WplLibrary *self, const char *path, guint *number);

/* "train – Run 3" for a run's trace, and the file's name for any other. */
char *wpl_library_dup_title (WplLibrary *self, const char *path);
char *wpl_library_dup_run_title (WplSession *session, guint number);
