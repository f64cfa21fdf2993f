/* A session is a named launch setting with its history of runs. It is one folder, which may be
 * moved or copied: session.ini, and run-1.warp, run-2.warp and so on. Saves are atomic, and reading
 * a session never runs anything.
 *
 * New sessions go under $XDG_DATA_HOME/warpline/sessions unless the user picks a place; those
 * elsewhere are remembered in a list. For one thread at a time.
 */
#pragma once

#include <gio/gio.h>

#include "session/settings.h"

#define WPL_SESSION_FILE_NAME "session.ini"

/* "changed" (void) follows every change to the name, the settings or the runs. */
#define WPL_TYPE_SESSION (wpl_session_get_type ())
G_DECLARE_FINAL_TYPE (WplSession, wpl_session, WPL, SESSION, GObject)

typedef struct {
  guint number; /* from 1; never reused */
  char *trace_path;
  int64_t started_s;   /* since 1970 */
  int64_t duration_ns; /* -1 until it ends, and for good if Warpline was killed meanwhile */
  int exit_status;     /* -1 if unknown */
} WplSessionRun;

char *wpl_sessions_dup_default_folder (void);

/* Returns every known WplSession, the last used first. It cannot fail: a corrupt file is renamed to
 * NAME.corrupt, its traces stay, and a sentence about it is added to `problems`, as is one for a
 * session that is unreadable or from a newer Warpline. `problems` may be NULL. */
GPtrArray *wpl_sessions_list (GStrv *problems);

/* Makes a folder for the session inside `parent`. NULL takes the default, for `name` too. An unset
 * or relative working directory is fixed now, so that the session runs alike from anywhere. */
WplSession *wpl_session_create (const char *name, const char *parent, const WplSettings *settings,
                                GError **error);

/* Opens a session's folder or its file, and adds it to the list. */
WplSession *wpl_session_open (const char *path, GError **error);

/* The same settings without the runs, beside the original. `name` may be NULL. */
WplSession *wpl_session_duplicate (WplSession *session, const char *name, GError **error);

const char *wpl_session_get_name (WplSession *session);
const char *wpl_session_get_folder (WplSession *session);
const WplSettings *wpl_session_get_settings (WplSession *session);

/* Whether the settings were last saved by another user or machine, or in another place: show the
 * command before running it. Saving the settings, or beginning a run, accepts them. */
gboolean wpl_session_is_foreign (WplSession *session);

/* These save at once; on an error nothing changes. Renaming leaves the folder where it is, so open
 * traces stay valid. */
gboolean wpl_session_rename (WplSession *session, const char *name, GError **error);
gboolean wpl_session_set_settings (WplSession *session, const WplSettings *settings,
                                   GError **error);

/* Moves the folder to the trash. Where there is none it fails, and deletes nothing. */
gboolean wpl_session_trash (WplSession *session, GError **error);

/* Oldest first. A run is lent until the next change. */
guint wpl_session_get_n_runs (WplSession *session);
const WplSessionRun *wpl_session_get_run (WplSession *session, guint index);

/* Adds a run, and returns the settings for wpl_preflight() and wpl_run_start(), whose output is the
 * run's trace. Always end it: a run that left no trace is then taken out of the history again. */
WplSettings *wpl_session_begin_run (WplSession *session, guint *number, GError **error);
gboolean wpl_session_end_run (WplSession *session, guint number, int exit_status, GError **error);

gboolean wpl_session_trash_run (WplSession *session, guint number, GError **error);
