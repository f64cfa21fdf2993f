#include "session/session.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "session/output.h"
#include "session/session-file.h"
#include "session/shell.h"
#include "store/journal.h"

#define MAX_FOLDER_CHARACTERS 48
#define NS_PER_US 1000

struct _WplSession {
  GObject parent_instance;
  char *folder;
  WplSessionFile *file;
  GHashTable *start_times; /* run number to monotonic time, for the runs begun here */
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (WplSession, wpl_session, G_TYPE_OBJECT)

static WplSession *
wrap (const char *folder, WplSessionFile *file)
{
  WplSession *session = g_object_new (WPL_TYPE_SESSION, NULL);

  session->folder = g_strdup (folder);
  session->file = file;
  return session;
}

WplSession *
wpl_session_load (const char *folder, GError **error)
{
  WplSessionFile *file = wpl_session_file_load (folder, error);

  return file ? wrap (folder, file) : NULL;
}

/* Nobody can work this out for a session that they hand to someone else: it depends on the inode
 * that the folder gets there. */
static char *
compute_seal (const char *folder, const WplSettings *settings)
{
  g_autofree char *text = wpl_settings_to_text (settings);
  g_autofree char *sealed = NULL;
  struct stat status = {0};

  stat (folder, &status);
  sealed = g_strdup_printf ("%u %ju %s %s", getuid (), (uintmax_t) status.st_ino, folder, text);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, sealed, -1);
}

static void
store_settings (WplSessionFile *file, const char *folder, const WplSettings *settings)
{
  wpl_settings_free (file->settings);
  file->settings = wpl_settings_copy_for_reuse (settings);
  g_free (file->seal);
  file->seal = compute_seal (folder, file->settings);
  file->used_s = g_get_real_time () / G_USEC_PER_SEC;
}

/* One line of UTF-8, or NULL if nothing is left. */
static char *
clean_name (const char *name)
{
  g_autofree char *clean = g_utf8_make_valid (name ? name : "", -1);

  for (char *p = clean; *p; p++)
    if (g_ascii_iscntrl (*p))
      *p = ' ';
  return *g_strstrip (clean) ? g_steal_pointer (&clean) : NULL;
}

static char *
make_folder (const char *parent, const char *name, GError **error)
{
  g_autofree char *stem =
      g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), MAX_FOLDER_CHARACTERS));
  g_autofree char *shown = wpl_shell_show (parent);
  int failure = g_mkdir_with_parents (parent, 0777) == 0 ? EEXIST : errno;

  g_strdelimit (stem, "/\\:*?\"<>|", '_');
  if (*stem == '.')
    *stem = '_';
  for (int number = 1; failure == EEXIST; number++) {
    g_autofree char *leaf = number == 1 ? g_strdup (stem) : g_strdup_printf ("%s-%d", stem, number);
    g_autofree char *folder = g_build_filename (parent, leaf, NULL);

    if (mkdir (folder, 0777) == 0)
      return g_steal_pointer (&folder);
    failure = errno;
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
               _ ("Cannot make a folder for the session in %s: %s. Choose another place."), shown,
               g_strerror (failure));
  return NULL;
}

WplSession *
wpl_session_create (const char *name, const char *parent, const WplSettings *settings,
                    GError **error)
{
  g_autofree char *place =
      parent ? g_canonicalize_filename (parent, NULL) : wpl_sessions_dup_default_folder ();
  g_autoptr (WplSessionFile) file = wpl_session_file_new ();
  g_autofree char *folder = NULL;

  file->name = clean_name (name);
  if (!file->name)
    file->name = wpl_settings_dup_name (settings);
  folder = make_folder (place, file->name, error);
  if (!folder)
    return NULL;
  store_settings (file, folder, settings);
  if (!wpl_sessions_remember (folder, TRUE, error) ||
      !wpl_session_file_save (file, folder, error)) {
    wpl_sessions_remember (folder, FALSE, NULL);
    rmdir (folder);
    return NULL;
  }
  return wrap (folder, g_steal_pointer (&file));
}

WplSession *
wpl_session_open (const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_str_has_suffix (absolute, "/" WPL_SESSION_FILE_NAME)
                                ? g_path_get_dirname (absolute)
                                : g_strdup (absolute);
  WplSession *session = wpl_session_load (folder, error);

  /* It is usable even if it cannot be remembered. */
  if (session)
    wpl_sessions_remember (folder, TRUE, NULL);
  return session;
}

WplSession *
wpl_session_duplicate (WplSession *session, const char *name, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (session->folder);
  g_autofree char *copy_name = g_strdup_printf (_ ("%s (copy)"), session->file->name);
  WplSession *copy =
      wpl_session_create (name ? name : copy_name, parent, session->file->settings, error);

  /* Copying is not reading. */
  if (copy && wpl_session_is_foreign (session)) {
    g_clear_pointer (&copy->file->seal, g_free);
    wpl_session_file_save (copy->file, copy->folder, NULL);
  }
  return copy;
}

/* A change starts from the file, not from memory, since another window may have the session too. */
static WplSessionFile *
begin_change (WplSession *session, WplFolderLock *lock, GError **error)
{
  *lock = wpl_folder_lock (session->folder);
  return wpl_session_file_load (session->folder, error);
}

/* Takes `file`. */
static gboolean
end_change (WplSession *session, WplSessionFile *file, WplFolderLock lock, GError **error)
{
  gboolean saved = file && wpl_session_file_save (file, session->folder, error);

  wpl_folder_unlock (lock);
  if (saved) {
    wpl_session_file_free (session->file);
    session->file = file;
    g_signal_emit (session, changed_signal, 0);
  } else if (file) {
    wpl_session_file_free (file);
  }
  return saved;
}

gboolean
wpl_session_rename (WplSession *session, const char *name, GError **error)
{
  g_autofree char *clean = clean_name (name);
  WplSessionFile *file;
  WplFolderLock lock;

  if (!clean) {
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("A session needs a name."));
    return FALSE;
  }
  file = begin_change (session, &lock, error);
  if (file) {
    g_free (file->name);
    file->name = g_steal_pointer (&clean);
  }
  return end_change (session, file, lock, error);
}

gboolean
wpl_session_set_settings (WplSession *session, const WplSettings *settings, GError **error)
{
  WplFolderLock lock;
  WplSessionFile *file = begin_change (session, &lock, error);

  if (file)
    store_settings (file, session->folder, settings);
  return end_change (session, file, lock, error);
}

WplSettings *
wpl_session_begin_run (WplSession *session, guint *number, GError **error)
{
  /* What runs is what the user was shown, even if the file has changed since. */
  g_autoptr (WplSettings) settings = wpl_settings_copy (session->file->settings);
  gboolean was_foreign = wpl_session_is_foreign (session);
  int64_t now_us = g_get_monotonic_time ();
  WplFolderLock lock;
  WplSessionFile *file = begin_change (session, &lock, error);

  if (file) {
    WplSessionRun *run = wpl_session_file_add_run (file, session->folder, file->last_number + 1);

    file->used_s = run->started_s = g_get_real_time () / G_USEC_PER_SEC;
    if (was_foreign) {
      g_free (file->seal);
      file->seal = compute_seal (session->folder, settings);
    }
    g_free (settings->output);
    settings->output = wpl_output_escape (run->trace_path);
    settings->overwrite = FALSE;
    *number = run->number;
    g_hash_table_insert (session->start_times, GUINT_TO_POINTER (*number),
                         g_memdup2 (&now_us, sizeof now_us));
  }
  return end_change (session, file, lock, error) ? g_steal_pointer (&settings) : NULL;
}

static WplSessionRun *
find_run (const WplSessionFile *file, guint number, guint *index)
{
  for (*index = 0; file && *index < file->runs->len; (*index)++)
    if (g_array_index (file->runs, WplSessionRun, *index).number == number)
      return &g_array_index (file->runs, WplSessionRun, *index);
  return NULL;
}

gboolean
wpl_session_end_run (WplSession *session, guint number, int exit_status, GError **error)
{
  const int64_t *start_us = g_hash_table_lookup (session->start_times, GUINT_TO_POINTER (number));
  WplFolderLock lock;
  WplSessionFile *file = begin_change (session, &lock, error);
  guint index;
  WplSessionRun *run = find_run (file, number, &index);

  if (run && g_file_test (run->trace_path, G_FILE_TEST_EXISTS)) {
    run->exit_status = exit_status;
    run->duration_ns = start_us ? (g_get_monotonic_time () - *start_us) * NS_PER_US : -1;
  } else if (run) {
    g_array_remove_index (file->runs, index);
    /* Nobody has seen this number on a trace. */
    if (file->last_number == number)
      file->last_number--;
  }
  g_hash_table_remove (session->start_times, GUINT_TO_POINTER (number));
  return end_change (session, file, lock, error);
}

static gboolean
trash (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *shown = wpl_shell_show (path);
  g_autoptr (GError) failure = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS) || g_file_trash (file, NULL, &failure))
    return TRUE;
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
               _ ("Cannot move %s to the trash (%s). Nothing was deleted; remove it with a file "
                  "manager."),
               shown, failure->message);
  return FALSE;
}

gboolean
wpl_session_trash_run (WplSession *session, guint number, GError **error)
{
  WplFolderLock lock;
  WplSessionFile *file = begin_change (session, &lock, error);
  guint index;
  const WplSessionRun *run = find_run (file, number, &index);

  /* An interrupted trace must take its journal along. */
  if (run)
    wpl_journal_settle (run->trace_path);
  if (run && trash (run->trace_path, error))
    g_array_remove_index (file->runs, index);
  else if (run)
    g_clear_pointer (&file, wpl_session_file_free);
  return end_change (session, file, lock, error);
}

gboolean
wpl_session_trash (WplSession *session, GError **error)
{
  if (!trash (session->folder, error))
    return FALSE;
  wpl_sessions_remember (session->folder, FALSE, NULL);
  return TRUE;
}

const char *
wpl_session_get_name (WplSession *session)
{
  return session->file->name;
}

const char *
wpl_session_get_folder (WplSession *session)
{
  return session->folder;
}

const WplSettings *
wpl_session_get_settings (WplSession *session)
{
  return session->file->settings;
}

int64_t
wpl_session_get_last_use (WplSession *session)
{
  return session->file->used_s;
}

gboolean
wpl_session_is_foreign (WplSession *session)
{
  g_autofree char *seal = compute_seal (session->folder, session->file->settings);

  return g_strcmp0 (seal, session->file->seal) != 0;
}

guint
wpl_session_get_n_runs (WplSession *session)
{
  return session->file->runs->len;
}

const WplSessionRun *
wpl_session_get_run (WplSession *session, guint index)
{
  g_return_val_if_fail (index < session->file->runs->len, NULL);

  return &g_array_index (session->file->runs, WplSessionRun, index);
}

static void
wpl_session_finalize (GObject *object)
{
  WplSession *session = WPL_SESSION (object);

  g_free (session->folder);
  wpl_session_file_free (session->file);
  g_hash_table_unref (session->start_times);
  G_OBJECT_CLASS (wpl_session_parent_class)->finalize (object);
}

static void
wpl_session_class_init (WplSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_session_finalize;
  changed_signal = g_signal_new ("changed", WPL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
wpl_session_init (WplSession *session)
{
  session->start_times = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}
