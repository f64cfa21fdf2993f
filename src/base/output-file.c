#include "base/output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

struct WplOutputFile {
  char *shown_path;
  char *path; /* past any symbolic link */
  char *temp_path;
  int fd;
  gboolean overwrite;
};

gboolean
wpl_output_file_fail (const WplOutputFile *file, const char *reason, GError **error)
{
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot write %s: %s."), file->shown_path,
               reason);
  return FALSE;
}

static gboolean
fail_to_overwrite (const WplOutputFile *file, GError **error)
{
  g_set_error (error, WPL_ERROR, WPL_ERROR_EXISTS,
               _ ("%s already exists. Choose another name, or add --force to replace it."),
               file->shown_path);
  return FALSE;
}

static gboolean
is_same_file (const struct stat *target, const char *source)
{
  struct stat status;

  if (!source ||
      (g_str_equal (source, "-") ? fstat (STDIN_FILENO, &status) : stat (source, &status)))
    return FALSE;
  return S_ISREG (status.st_mode) && status.st_dev == target->st_dev &&
         status.st_ino == target->st_ino;
}

static int
open_temp_file (WplOutputFile *file, const char *path, const struct stat *replaced)
{
  g_autofree char *resolved = realpath (path, NULL);
  g_autofree char *folder = g_path_get_dirname (resolved ? resolved : path);
  g_autofree char *temp_path = g_build_filename (folder, ".warpline-XXXXXX", NULL);

  file->path = g_strdup (resolved ? resolved : path);

  int fd = g_mkstemp_full (temp_path, O_RDWR | O_CLOEXEC,
                           replaced ? (int) (replaced->st_mode & 0666) | 0600 : 0666);
  if (fd >= 0)
    file->temp_path = g_steal_pointer (&temp_path);
  return fd;
}

WplOutputFile *
wpl_output_file_new (const char *path, const char *source, gboolean overwrite, GError **error)
{
  g_autoptr (WplOutputFile) file = g_new0 (WplOutputFile, 1);
  gboolean is_stdout = g_str_equal (path, "-") || g_str_equal (path, "/dev/stdout");
  struct stat status;
  gboolean exists = (is_stdout ? fstat (STDOUT_FILENO, &status) : stat (path, &status)) == 0;

  file->fd = -1;
  file->overwrite = overwrite;
  file->shown_path = is_stdout ? g_strdup (_ ("the output")) : wpl_text_from_path (path);

  if (exists && is_same_file (&status, source)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("Cannot write %s: it is the file being read. Choose another name."),
                 file->shown_path);
    return NULL;
  }

  if (is_stdout)
    file->fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  else if (exists && !S_ISREG (status.st_mode))
    file->fd = open (path, O_WRONLY | O_CLOEXEC);
  else if (!exists || overwrite)
    file->fd = open_temp_file (file, path, exists ? &status : NULL);
  else {
    fail_to_overwrite (file, error);
    return NULL;
  }

  if (file->fd < 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot write %s: %s. Choose a file in a folder that exists and that you may "
                    "write to."),
                 file->shown_path, g_strerror (errno));
    return NULL;
  }
  return g_steal_pointer (&file);
}

void
wpl_output_file_free (WplOutputFile *file)
{
  if (file->fd >= 0)
    close (file->fd);
  if (file->temp_path)
    unlink (file->temp_path);
  g_free (file->shown_path);
  g_free (file->path);
  g_free (file->temp_path);
  g_free (file);
}

int
wpl_output_file_get_fd (const WplOutputFile *file)
{
  return file->fd;
}

gboolean
wpl_output_file_write (WplOutputFile *file, const void *data, size_t size, GError **error)
{
  for (const char *next = data, *end = next + size; next < end;) {
    ssize_t n_written = write (file->fd, next, end - next);

    if (n_written < 0 && errno != EINTR)
      return wpl_output_file_fail (file, g_strerror (errno), error);
    next += MAX (n_written, 0);
  }
  return TRUE;
}

const char *
wpl_output_file_get_path (const WplOutputFile *file)
{
  return file->path;
}

const char *
wpl_output_file_get_temp_path (const WplOutputFile *file)
{
  return file->temp_path;
}

static int
rename_unless_taken (const char *from, const char *to)
{
  if (renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return 0;
  if (errno != EINVAL && errno != ENOSYS)
    return -1;

  /* NFS and Lustre lack that flag, and some file systems lack links too. */
  if (link (from, to) == 0)
    return unlink (from);
  return errno == EEXIST ? -1 : rename (from, to);
}

gboolean
wpl_output_file_commit (WplOutputFile *file, GError **error)
{
  if (!file->temp_path)
    return TRUE;

  /* A network file system may report a full disk only now. */
  if (fdatasync (file->fd) != 0 && errno != EINVAL)
    return wpl_output_file_fail (file, g_strerror (errno), error);
  if ((file->overwrite ? rename : rename_unless_taken) (file->temp_path, file->path) != 0)
    return errno == EEXIST ? fail_to_overwrite (file, error)
                           : wpl_output_file_fail (file, g_strerror (errno), error);
  g_clear_pointer (&file->temp_path, g_free);
  return TRUE;
}
