#include "session/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "session/preflight.h"
#include "session/program.h"
#include "session/shell.h"

#define FIELD "output"

/* An empty trace with its journal fits in the first; a short real run, in the second. */
#define NEEDED_BYTES (256 << 10)
#define AMPLE_BYTES (32 << 20)

/* `*pattern` is at the "q" of "%q{NAME}", and is left at the closing brace. */
static gboolean
append_variable (GString *path, const char **pattern, char **envp, GError **error)
{
  const char *end = strchr (*pattern, '}');
  g_autofree char *name = g_strndup (*pattern + 2, (gsize) (end - *pattern - 2));
  const char *value = g_environ_getenv (envp, name);

  if (!value) {
    g_autofree char *shown = wpl_shell_show (name);

    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("A name uses the variable %s, which is not set. Set it, or name one "
                    "that the launcher sets, such as OMPI_COMM_WORLD_RANK or SLURM_PROCID."),
                 shown);
    return FALSE;
  }
  g_string_append (path, value);
  *pattern = end;
  return TRUE;
}

/* NULL stands for this host. */
static char *
expand_for_host (const char *pattern, const char *host, char **envp, int pid, int64_t id,
                 GError **error)
{
  g_autoptr (GString) path = g_string_new (NULL);

  for (const char *p = pattern; *p; p++) {
    if (*p != '%' || *++p == '%') {
      g_string_append_c (path, *p);
    } else if (*p == 'p') {
      g_string_append_printf (path, "%d", pid);
    } else if (*p == 'i' && id >= 0) {
      g_string_append_printf (path, "%" G_GINT64_FORMAT, id);
    } else if (*p == 'h') {
      g_autofree char *name = g_strdup (host ? host : g_get_host_name ());

      g_string_append (path, g_strdelimit (name, "/", '_'));
    } else if (g_str_has_prefix (p, "q{") && strchr (p, '}')) {
      if (!append_variable (path, &p, envp, error))
        return NULL;
    } else {
      g_autofree char *shown = wpl_shell_show (pattern);

      g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                   _ ("The name %s has a %% that means nothing. Use %%p for the process id, "
                      "%%h for the host, %%q{NAME} for a variable, or %%%% for a percent sign."),
                   shown);
      return NULL;
    }
  }
  return g_string_free (g_steal_pointer (&path), FALSE);
}

char *
wpl_output_expand (const char *pattern, char **envp, int pid, int64_t id, GError **error)
{
  return expand_for_host (pattern, NULL, envp, pid, id, error);
}

char *
wpl_output_escape (const char *path)
{
  GString *pattern = g_string_new (path);

  g_string_replace (pattern, "%", "%%", 0);
  return g_string_free (pattern, FALSE);
}

static char *
expand (const WplSettings *settings, int pid, GError **error)
{
  g_auto (GStrv) envp = wpl_settings_dup_environ (settings);

  return expand_for_host (settings->output, settings->host, envp, pid, -1, error);
}

static char *
choose_default (const WplSettings *settings)
{
  g_autofree char *name = wpl_settings_dup_name (settings);
  g_autofree char *folder = g_get_current_dir ();

  if (access (".", W_OK | X_OK) != 0) {
    g_free (folder);
    folder = g_build_filename (g_get_user_data_dir (), "warpline", "traces", NULL);
    g_mkdir_with_parents (folder, 0700);
  }
  for (int number = 1;; number++) {
    g_autofree char *file = number == 1 ? g_strconcat (name, ".warp", NULL)
                                        : g_strdup_printf ("%s-%d.warp", name, number);
    g_autofree char *path = g_build_filename (folder, file, NULL);
    struct stat status;

    if (lstat (path, &status) != 0)
      return g_steal_pointer (&path);
  }
}

char *
wpl_output_choose (const WplSettings *settings, int pid, GError **error)
{
  g_autofree char *path =
      settings->output ? expand (settings, pid, error) : choose_default (settings);
  g_autofree char *here = g_get_current_dir ();

  if (!path || g_path_is_absolute (path))
    return g_steal_pointer (&path);
  /* Not canonicalised: ".." after a symbolic link is the kernel's to resolve. */
  return g_strconcat (here, g_str_equal (here, "/") ? "" : "/",
                      g_str_has_prefix (path, "./") ? path + 2 : path, NULL);
}

/* Takes `reason` and `fix`. */
static void
refuse (GPtrArray *checks, const char *kind, const char *path, char *reason, char *fix)
{
  g_autofree char *shown = wpl_shell_show (path);

  wpl_checks_add (checks, FIELD, kind, WPL_CHECK_ERROR,
                  g_strdup_printf (_ ("Cannot save the trace as %s: %s."), shown, reason), fix);
  g_free (reason);
}

static void
refuse_with_errno (GPtrArray *checks, const char *path, int number)
{
  gboolean full = number == ENOSPC || number == EDQUOT;

  refuse (checks, full ? "disk-full" : "output-unwritable", path, g_strdup (g_strerror (number)),
          g_strdup (full ? _ ("Free some space, or choose a file on another disk with -o.")
                         : _ ("Choose another file with -o, in a folder that you can write to.")));
}

/* The program, or a script that it is given. */
static gboolean
is_what_runs (const WplSettings *settings, const struct stat *output)
{
  for (char **word = settings->command; word && *word; word++) {
    g_autofree char *path = wpl_program_anchor (settings, *word);
    struct stat status;

    if ((word == settings->command || !g_str_has_suffix (path, ".warp")) &&
        stat (path, &status) == 0 && status.st_dev == output->st_dev &&
        status.st_ino == output->st_ino)
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_existing (const WplSettings *settings, const char *path, GPtrArray *checks)
{
  struct stat status;
  gboolean exists = stat (path, &status) == 0;

  if (exists && S_ISDIR (status.st_mode))
    refuse (checks, "output-is-folder", path, g_strdup (_ ("it is a folder")),
            g_strdup (_ ("Add a file name, such as run.warp.")));
  else if (exists && !S_ISREG (status.st_mode))
    refuse (checks, "output-not-a-file", path, g_strdup (_ ("it is a device or a pipe")),
            g_strdup (_ ("Choose an ordinary file with -o.")));
  else if (exists && is_what_runs (settings, &status))
    refuse (checks, "output-is-input", path, g_strdup (_ ("the command itself uses that file")),
            g_strdup (_ ("Choose another name with -o, such as run.warp.")));
  else if (!settings->overwrite && lstat (path, &status) == 0)
    refuse (checks, "output-exists", path, g_strdup (_ ("the file already exists")),
            g_strdup (_ ("Choose another name with -o, or replace it with -f (--force).")));
  else if (exists ? access (path, W_OK) != 0 : errno == ENAMETOOLONG || errno == ELOOP)
    refuse_with_errno (checks, path, errno);
  else
    return TRUE;
  return FALSE;
}

static gboolean
check_folder (const char *path, const char *folder, GPtrArray *checks)
{
  g_autofree char *ancestor = g_strdup (folder);
  g_autofree char *shown = NULL;
  struct stat status;

  while (stat (ancestor, &status) != 0) {
    g_autofree char *child = NULL;

    if (errno != ENOENT && errno != ENOTDIR) {
      refuse_with_errno (checks, path, errno);
      return FALSE;
    }
    child = ancestor;
    ancestor = g_path_get_dirname (child);
  }

  if (!S_ISDIR (status.st_mode)) {
    shown = wpl_shell_show (ancestor);
    refuse (checks, "output-under-file", path,
            g_strdup_printf (_ ("%s is a file, not a directory"), shown),
            g_strdup (_ ("Choose another place with -o.")));
  } else if (!g_str_equal (ancestor, folder)) {
    shown = wpl_shell_quote (folder);
    refuse (checks, "output-folder-missing", path, g_strdup (_ ("its folder does not exist")),
            g_strdup_printf (_ ("Make it first: mkdir -p %s"), shown));
  }
  return shown == NULL;
}

/* Returns 0 or an errno. A nameless file meets quotas too, and leaves nothing behind. */
static int
try_writing (const char *folder)
{
  int fd = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  int failure = 0;

  if (fd < 0)
    return errno == ENOSPC || errno == EDQUOT || access (folder, W_OK | X_OK) != 0 ? errno : 0;
  if (fallocate (fd, FALLOC_FL_KEEP_SIZE, 0, NEEDED_BYTES) != 0 &&
      (errno == ENOSPC || errno == EDQUOT))
    failure = errno;
  close (fd);
  return failure;
}

static void
check_room (const char *path, const char *folder, GPtrArray *checks)
{
  int failure = try_writing (folder);
  g_autofree char *room = NULL;
  struct statvfs disk;
  uint64_t free_bytes;

  if (failure != 0) {
    refuse_with_errno (checks, path, failure);
    return;
  }
  /* Some network and FUSE file systems give no figures. */
  if (statvfs (folder, &disk) != 0 || disk.f_blocks == 0)
    return;
  free_bytes = (uint64_t) (geteuid () == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
  if (free_bytes < NEEDED_BYTES) {
    refuse_with_errno (checks, path, ENOSPC);
  } else if (free_bytes < AMPLE_BYTES) {
    room = wpl_format_bytes ((int64_t) free_bytes);
    wpl_checks_add (checks, FIELD, "disk-nearly-full", WPL_CHECK_WARNING,
                    g_strdup_printf (_ ("Only %s is free where the trace goes."), room),
                    g_strdup (_ ("If the disk fills, the recording ends there and the program runs "
                                 "on.")));
  }
}

void
wpl_output_check (const WplSettings *settings, GPtrArray *checks)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = wpl_output_choose (settings, getpid (), &error);
  g_autofree char *folder = path ? g_path_get_dirname (path) : NULL;

  if (error)
    wpl_checks_add (checks, FIELD, "output-pattern", WPL_CHECK_ERROR, g_strdup (error->message),
                    NULL);
  else if (path && check_folder (path, folder, checks) && check_existing (settings, path, checks))
    check_room (path, folder, checks);
}
