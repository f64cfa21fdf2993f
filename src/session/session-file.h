/* session.ini, and the list of the sessions that live outside the default folder. */
#pragma once

#include "session/session.h"

/* A session's whole content. */
typedef struct {
  char *name;
  WplSettings *settings;
  char *seal; /* shows where, and by whom, the settings were accepted */
  guint last_number;
  int64_t used_s;
  GArray *runs; /* of WplSessionRun */
} WplSessionFile;

WplSessionFile *wpl_session_file_new (void);
void wpl_session_file_free (WplSessionFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSessionFile, wpl_session_file_free)

/* Fails with WPL_ERROR_DAMAGED, with WPL_ERROR_UNSUPPORTED for a newer format, or with
 * WPL_ERROR_IO. Runs whose trace has gone are left out, and traces that no run names are added. */
WplSessionFile *wpl_session_file_load (const char *folder, GError **error);
gboolean wpl_session_file_save (const WplSessionFile *file, const char *folder, GError **error);

/* Adds a run that has not ended, and lends it until the next is added. */
WplSessionRun *wpl_session_file_add_run (WplSessionFile *file, const char *folder, guint number);

/* Opens a session without touching the list. */
WplSession *wpl_session_load (const char *folder, GError **error);
int64_t wpl_session_get_last_use (WplSession *session);

gboolean wpl_sessions_remember (const char *folder, gboolean listed, GError **error);

/* Keeps other Warplines from changing the files in a folder, until the result is closed. */
typedef int WplFolderLock;
WplFolderLock wpl_folder_lock (const char *folder);
void wpl_folder_unlock (WplFolderLock lock);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (WplFolderLock, wpl_folder_unlock, -1)
