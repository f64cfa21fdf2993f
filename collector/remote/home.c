#include "home.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "session/output.h"
#include "session/preflight.h"
#include "session/shell.h"

#define RUNS_FOLDER "runs"

/* Replaces `home` at `offset` in the word. */
static gboolean
replace_home (char **word, size_t offset, const char *home)
{
  g_autofree char *old = NULL;
  const char *rest;

  if (!*word || !g_str_has_prefix (*word + offset, home))
    return FALSE;
  rest = *word + offset + strlen (home);
  if (*rest && *rest != '/')
    return FALSE;
  old = *word;
  *word = g_strdup_printf ("%.*s%s%s", (int) offset, old, g_get_home_dir (), rest);
  return TRUE;
}

gboolean
wpl_home_translate (WplSettings *settings, const char *near_home)
{
  gboolean replaced = FALSE;

  if (g_path_is_absolute (near_home) && !g_file_test (near_home, G_FILE_TEST_EXISTS)) {
    replaced |= replace_home (&settings->directory, 0, near_home);
    replaced |= replace_home (&settings->cupti, 0, near_home);
    for (char **word = settings->command; *word; word++)
      replaced |= replace_home (word, 0, near_home);
    for (char **change = settings->environment; change && *change; change++)
      if (strchr (*change, '='))
        replaced |= replace_home (change, strcspn (*change, "=") + 1, near_home);
  }
  replace_home (&settings->directory, 0, "~");
  replace_home (&settings->cupti, 0, "~");
  replace_home (&settings->command[0], 0, "~");
  return replaced;
}

/* Returns 0 or an errno. Anybody could have made a folder of that name in /tmp. */
static int
make_private (const char *folder, const char *inside)
{
  struct stat status;

  if (g_mkdir_with_parents (folder, 0700) != 0 || lstat (folder, &status) != 0)
    return errno;
  if (!S_ISDIR (status.st_mode) || status.st_uid != geteuid ())
    return EPERM;
  return g_mkdir_with_parents (inside, 0700) == 0 ? 0 : errno;
}

/* Returns NULL, or why the folder will not do. */
static char *
try_folder (WplSettings *settings, const char *folder, const char *name)
{
  g_autofree char *runs = g_build_filename (folder, RUNS_FOLDER, NULL);
  g_autoptr (GString) pattern = g_string_new (runs);
  g_autoptr (GPtrArray) checks = wpl_checks_new ();
  g_autofree char *shown = wpl_shell_show (runs);
  int failure = make_private (folder, runs);

  if (failure != 0)
    return g_strdup_printf (_ ("Cannot make the folder %s: %s."), shown, g_strerror (failure));
  g_string_append_printf (pattern, "/%s", name);
  g_string_replace (pattern, "%", "%%", 0);
  g_free (settings->output);
  settings->output = g_strdup (pattern->str);
  settings->overwrite = FALSE;
  wpl_output_check (settings, checks);
  return wpl_checks_find_error (checks) ? g_strdup (wpl_checks_find_error (checks)->cause) : NULL;
}

gboolean
wpl_home_choose_output (WplSettings *settings, char **folders, GError **error)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format (now, "%Y%m%d-%H%M%S");
  g_autofree char *stem = wpl_settings_dup_name (settings);
  g_autofree char *name = g_strdup_printf ("%s-%s-%08x.warp", stem, date, g_random_int ());
  g_autoptr (GString) reasons = g_string_new (NULL);

  for (char **folder = folders; *folder; folder++) {
    g_autofree char *reason = try_folder (settings, *folder, name);

    if (!reason)
      return TRUE;
    g_string_append_printf (reasons, "%s ", reason);
  }
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO, "%s%s", reasons->str,
               _ ("Set WARPLINE_REMOTE_DIR to a folder there that has room."));
  return FALSE;
}

gboolean
wpl_home_is_own_trace (const char *path, char **folders)
{
  g_autofree char *parent = g_path_get_dirname (path);

  for (char **folder = folders; *folder; folder++) {
    g_autofree char *runs = g_build_filename (*folder, RUNS_FOLDER, NULL);

    if (g_str_equal (parent, runs))
      return TRUE;
  }
  return FALSE;
}
