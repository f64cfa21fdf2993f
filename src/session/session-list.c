/* Finds the sessions: the folders in the default place, and those that a list beside it names. */
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "session/session-file.h"
#include "session/shell.h"

/* One URI a line, so that any path fits and a damaged line spoils no other. */
#define LIST_NAME "sessions-elsewhere"

static char *
dup_data_path (const char *name)
{
  return g_build_filename (g_get_user_data_dir (), "warpline", name, NULL);
}

char *
wpl_sessions_dup_default_folder (void)
{
  return dup_data_path ("sessions");
}

/* The new name, or NULL. An earlier corrupt file is not replaced. */
static char *
set_aside (const char *path)
{
  for (int number = 1;; number++) {
    g_autofree char *aside = number == 1 ? g_strconcat (path, ".corrupt", NULL)
                                         : g_strdup_printf ("%s.corrupt-%d", path, number);

    if (!g_file_test (aside, G_FILE_TEST_EXISTS))
      return rename (path, aside) == 0 ? g_steal_pointer (&aside) : NULL;
  }
}

/* Returns FALSE if a line was damaged. */
static gboolean
read_list (GPtrArray *folders)
{
  g_autofree char *path = dup_data_path (LIST_NAME);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  gboolean whole;
  size_t size;

  if (!g_file_get_contents (path, &text, &size, NULL))
    return TRUE;
  whole = strlen (text) == size;
  lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line; line++) {
    char *folder = g_filename_from_uri (g_strstrip (*line), NULL, NULL);

    if (folder)
      g_ptr_array_add (folders, folder);
    whole &= folder || !**line;
  }
  return whole;
}

static gboolean
write_list (const GPtrArray *folders, GError **error)
{
  g_autofree char *path = dup_data_path (LIST_NAME);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < folders->len; i++) {
    g_autofree char *uri = g_filename_to_uri (folders->pdata[i], NULL, NULL);

    if (uri)
      g_string_append_printf (text, "%s\n", uri);
  }
  return g_file_set_contents (path, text->str, (gssize) text->len, error);
}

static WplFolderLock
lock_list (void)
{
  g_autofree char *folder = dup_data_path (NULL);

  g_mkdir_with_parents (folder, 0700);
  return wpl_folder_lock (folder);
}

gboolean
wpl_sessions_remember (const char *folder, gboolean listed, GError **error)
{
  g_autofree char *default_folder = wpl_sessions_dup_default_folder ();
  g_autofree char *parent = g_path_get_dirname (folder);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_auto (WplFolderLock) lock = -1;
  guint index;

  if (g_str_equal (parent, default_folder))
    return TRUE;
  lock = lock_list ();
  (void) lock;
  read_list (folders);
  if (g_ptr_array_find_with_equal_func (folders, folder, g_str_equal, &index) == listed)
    return TRUE;
  if (listed)
    g_ptr_array_add (folders, g_strdup (folder));
  else
    g_ptr_array_remove_index (folders, index);
  return write_list (folders, error);
}

static void
add_listed (GPtrArray *folders, GStrvBuilder *problems)
{
  g_autofree char *path = dup_data_path (LIST_NAME);
  g_autofree char *aside = NULL;
  g_autofree char *shown = NULL;
  g_autofree char *problem = NULL;

  if (read_list (folders))
    return;
  aside = set_aside (path);
  if (aside)
    write_list (folders, NULL);
  shown = wpl_shell_show (aside ? aside : path);
  problem =
      g_strdup_printf (_ ("The list of sessions is damaged, and is kept as %s. If a session is "
                          "missing, open its folder to list it again."),
                       shown);
  g_strv_builder_add (problems, problem);
}

static void
report (const char *path, const GError *error, GStrvBuilder *problems)
{
  g_autofree char *aside = error->code == WPL_ERROR_DAMAGED ? set_aside (path) : NULL;
  g_autofree char *name = aside ? g_path_get_basename (aside) : NULL;
  g_autofree char *problem =
      aside ? g_strdup_printf (_ ("%s It was set aside as “%s”; its traces are untouched."),
                               error->message, name)
            : g_strdup (error->message);

  g_strv_builder_add (problems, problem);
}

static int
compare_by_use (gconstpointer a, gconstpointer b)
{
  WplSession *first = *(WplSession *const *) a;
  WplSession *second = *(WplSession *const *) b;
  int64_t difference = wpl_session_get_last_use (second) - wpl_session_get_last_use (first);

  if (difference != 0)
    return difference < 0 ? -1 : 1;
  return strcmp (wpl_session_get_folder (first), wpl_session_get_folder (second));
}

GPtrArray *
wpl_sessions_list (GStrv *problems)
{
  g_autofree char *default_folder = wpl_sessions_dup_default_folder ();
  g_autoptr (GDir) dir = g_dir_open (default_folder, 0, NULL);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();
  GPtrArray *sessions = g_ptr_array_new_with_free_func (g_object_unref);
  const char *entry;

  add_listed (folders, found);
  while (dir && (entry = g_dir_read_name (dir)))
    g_ptr_array_add (folders, g_build_filename (default_folder, entry, NULL));

  for (guint i = 0; i < folders->len; i++) {
    g_autofree char *path = g_build_filename (folders->pdata[i], WPL_SESSION_FILE_NAME, NULL);
    g_autoptr (GError) error = NULL;
    WplSession *session;

    /* It stays on the list: its disk may only be unplugged. */
    if (!g_file_test (path, G_FILE_TEST_EXISTS))
      continue;
    session = wpl_session_load (folders->pdata[i], &error);
    if (session)
      g_ptr_array_add (sessions, session);
    else
      report (path, error, found);
  }
  g_ptr_array_sort (sessions, compare_by_use);
  if (problems)
    *problems = g_strv_builder_end (found);
  return sessions;
}
