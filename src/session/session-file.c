#include "session/session-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "session/shell.h"

#define FORMAT_VERSION 1
#define GROUP "Session"
#define MAX_FILE_BYTES (16 << 20)
#define MAX_RUN_NUMBER 999999999
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void
clear_run (gpointer run)
{
  g_free (((WplSessionRun *) run)->trace_path);
}

WplSessionFile *
wpl_session_file_new (void)
{
  WplSessionFile *file = g_new0 (WplSessionFile, 1);

  file->runs = g_array_new (FALSE, FALSE, sizeof (WplSessionRun));
  g_array_set_clear_func (file->runs, clear_run);
  return file;
}

void
wpl_session_file_free (WplSessionFile *file)
{
  g_free (file->name);
  wpl_settings_free (file->settings);
  g_free (file->seal);
  g_array_unref (file->runs);
  g_free (file);
}

WplSessionRun *
wpl_session_file_add_run (WplSessionFile *file, const char *folder, guint number)
{
  WplSessionRun run = {
      .number = number,
      .trace_path = g_strdup_printf ("%s/run-%u.warp", folder, number),
      .duration_ns = -1,
      .exit_status = -1,
  };

  file->last_number = MAX (file->last_number, number);
  g_array_append_val (file->runs, run);
  return &g_array_index (file->runs, WplSessionRun, file->runs->len - 1);
}

static int64_t
get_number (GKeyFile *keys, const char *group, const char *key, int64_t fallback)
{
  g_autofree char *text = g_key_file_get_value (keys, group, key, NULL);
  gint64 number = fallback;

  if (text)
    g_ascii_string_to_signed (g_strstrip (text), 10, 0, G_MAXINT64, &number, NULL);
  return number;
}

/* The number in "PREFIX<number>SUFFIX", or 0. */
static guint
parse_run_number (const char *text, const char *prefix, const char *suffix)
{
  const char *digits = g_str_has_prefix (text, prefix) ? text + strlen (prefix) : "";
  char *end = NULL;
  guint64 number = *digits >= '1' && *digits <= '9' ? g_ascii_strtoull (digits, &end, 10) : 0;

  return end && g_str_equal (end, suffix) && number <= MAX_RUN_NUMBER ? (guint) number : 0;
}

static int
compare_runs (gconstpointer a, gconstpointer b)
{
  return (int) ((const WplSessionRun *) a)->number - (int) ((const WplSessionRun *) b)->number;
}

static void
read_run (WplSessionFile *file, GKeyFile *keys, const char *folder, guint number)
{
  g_autofree char *group = g_strdup_printf ("Run %u", number);
  WplSessionRun *run = wpl_session_file_add_run (file, folder, number);
  struct stat status = {0};

  stat (run->trace_path, &status);
  run->started_s = get_number (keys, group, "started", status.st_mtime);
  run->duration_ns = get_number (keys, group, "duration-ns", -1);
  run->exit_status = (int) MIN (get_number (keys, group, "exit-status", -1), 255);
}

/* The traces are the truth about which runs there are, and the file only adds details. The
 * exception is the latest run, which may be starting just now. */
static void
read_runs (WplSessionFile *file, GKeyFile *keys, const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint latest = file->last_number;
  g_autofree char *group = g_strdup_printf ("Run %u", latest);
  int64_t age_s = g_get_real_time () / G_USEC_PER_SEC - get_number (keys, group, "started", 0);
  gboolean starting = latest > 0 && age_s < 60 && get_number (keys, group, "duration-ns", -1) < 0;
  const char *entry;

  while (dir && (entry = g_dir_read_name (dir))) {
    guint number = parse_run_number (entry, "run-", ".warp");

    if (number > 0)
      read_run (file, keys, folder, number);
    starting &= number != latest;
  }
  if (starting)
    read_run (file, keys, folder, latest);
  g_array_sort (file->runs, compare_runs);
}

static gboolean
read_keys (GKeyFile *keys, const char *path, GError **error)
{
  g_autofree char *text = NULL;
  struct stat status;
  size_t size, skip;

  if (stat (path, &status) != 0 || access (path, R_OK) != 0) {
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_IO, g_strerror (errno));
    return FALSE;
  }
  if (!S_ISREG (status.st_mode) || status.st_size > MAX_FILE_BYTES) {
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_DAMAGED, _ ("not a file of up to 16 MiB"));
    return FALSE;
  }
  if (!g_file_get_contents (path, &text, &size, error))
    return FALSE;
  if (!g_utf8_validate_len (text, size, NULL)) {
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_DAMAGED, _ ("not UTF-8 text"));
    return FALSE;
  }
  skip = g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
  /* GLib drops the CR of a line end only where an LF follows. */
  return g_key_file_load_from_data (keys, text + skip, strlen (g_strchomp (text + skip)),
                                    G_KEY_FILE_NONE, error);
}

static WplSessionFile *
parse (GKeyFile *keys, const char *folder, GError **error)
{
  int64_t version = get_number (keys, GROUP, "version", 0);
  WplSettings *settings;
  WplSessionFile *file;

  if (version != FORMAT_VERSION) {
    g_set_error_literal (error, WPL_ERROR, version == 0 ? WPL_ERROR_DAMAGED : WPL_ERROR_UNSUPPORTED,
                         _ ("its [Session] group lacks the line “version=1”"));
    return NULL;
  }
  settings = wpl_settings_from_key_file (keys, error);
  if (!settings)
    return NULL;

  file = wpl_session_file_new ();
  file->settings = settings;
  file->name = g_key_file_get_string (keys, GROUP, "name", NULL);
  if (!file->name || !*g_strstrip (file->name)) {
    g_free (file->name);
    file->name = wpl_settings_dup_name (file->settings);
  }
  file->seal = g_key_file_get_value (keys, GROUP, "seal", NULL);
  file->used_s = get_number (keys, GROUP, "used", 0);
  file->last_number = (guint) MIN (get_number (keys, GROUP, "last-run", 0), MAX_RUN_NUMBER);
  read_runs (file, keys, folder);
  return file;
}

WplSessionFile *
wpl_session_file_load (const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, WPL_SESSION_FILE_NAME, NULL);
  g_autofree char *shown = wpl_shell_show (path);
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autoptr (GError) failure = NULL;
  WplSessionFile *file = read_keys (keys, path, &failure) ? parse (keys, folder, &failure) : NULL;
  g_autofree char *safe = NULL;
  g_autofree char *reason = NULL;

  if (file)
    return file;
  safe = wpl_text_make_safe (failure->message);
  reason = wpl_text_ellipsize (safe, 160);
  if (g_error_matches (failure, WPL_ERROR, WPL_ERROR_UNSUPPORTED))
    g_set_error (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                 _ ("The session %s is from a newer Warpline. Update Warpline to use it."), shown);
  else if (failure->domain == G_FILE_ERROR || g_error_matches (failure, WPL_ERROR, WPL_ERROR_IO))
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot read the session %s: %s."), shown,
                 reason);
  else
    g_set_error (error, WPL_ERROR, WPL_ERROR_DAMAGED, _ ("The session %s is damaged (%s)."), shown,
                 reason);
  return NULL;
}

gboolean
wpl_session_file_save (const WplSessionFile *file, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, WPL_SESSION_FILE_NAME, NULL);
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autofree char *text = NULL;

  g_key_file_set_integer (keys, GROUP, "version", FORMAT_VERSION);
  g_key_file_set_string (keys, GROUP, "name", file->name);
  g_key_file_set_int64 (keys, GROUP, "used", file->used_s);
  g_key_file_set_int64 (keys, GROUP, "last-run", file->last_number);
  if (file->seal)
    g_key_file_set_value (keys, GROUP, "seal", file->seal);
  wpl_settings_to_key_file (file->settings, keys);

  for (guint i = 0; i < file->runs->len; i++) {
    const WplSessionRun *run = &g_array_index (file->runs, WplSessionRun, i);
    g_autofree char *group = g_strdup_printf ("Run %u", run->number);

    g_key_file_set_int64 (keys, group, "started", run->started_s);
    if (run->duration_ns >= 0)
      g_key_file_set_int64 (keys, group, "duration-ns", run->duration_ns);
    if (run->exit_status >= 0)
      g_key_file_set_integer (keys, group, "exit-status", run->exit_status);
  }

  /* Private, since the environment changes may hold tokens. */
  text = g_key_file_to_data (keys, NULL, NULL);
  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

/* Where a file system has no locks, saves are still atomic, and the last one wins. */
WplFolderLock
wpl_folder_lock (const char *folder)
{
  int fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd >= 0)
    flock (fd, LOCK_EX);
  return fd;
}

void
wpl_folder_unlock (WplFolderLock lock)
{
  flock (lock, LOCK_UN);
  close (lock);
}
