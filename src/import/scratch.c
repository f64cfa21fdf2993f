#include "import/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "import/importer.h"

#define PREFIX ".warpline-import-"
#define COPY_BYTES (256 << 10)

/* A younger folder may not be locked yet. */
#define MIN_ABANDONED_AGE_S 10

struct WplScratch {
  char *folder;
  int lock;
  GPtrArray *paths;
};

void
wpl_fd_close (WplFd fd)
{
  close (fd);
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  (void) remove (path);
  return 0;
}

static void
remove_tree (const char *folder)
{
  nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int
open_folder (const char *folder)
{
  return open (folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void
remove_if_abandoned (const char *folder)
{
  g_auto (WplFd) fd = open_folder (folder);
  struct stat status;

  if (fd >= 0 && fstat (fd, &status) == 0 && status.st_uid == getuid () &&
      time (NULL) - status.st_mtime >= MIN_ABANDONED_AGE_S && flock (fd, LOCK_EX | LOCK_NB) == 0)
    remove_tree (folder);
}

/* Machines that share a home folder may not see each other's locks, so each sweeps its own. */
static void
sweep (const char *parent, const char *prefix)
{
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);
  const char *name;

  while (dir && (name = g_dir_read_name (dir))) {
    if (g_str_has_prefix (name, prefix)) {
      g_autofree char *folder = g_build_filename (parent, name, NULL);

      remove_if_abandoned (folder);
    }
  }
}

WplScratch *
wpl_scratch_new (const char *parent, GError **error)
{
  g_autofree char *prefix = g_strdup_printf (PREFIX "%08x-", g_str_hash (g_get_host_name ()));
  g_autofree char *absolute = g_canonicalize_filename (parent, NULL);
  g_autofree char *folder = g_strconcat (absolute, "/", prefix, "XXXXXX", NULL);
  WplScratch *scratch;

  sweep (absolute, prefix);
  if (!g_mkdtemp (folder)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot write in the folder %s: %s."), parent,
                 g_strerror (errno));
    return NULL;
  }
  scratch = g_new0 (WplScratch, 1);
  scratch->lock = open_folder (folder);
  if (scratch->lock >= 0)
    flock (scratch->lock, LOCK_EX);
  scratch->folder = g_steal_pointer (&folder);
  scratch->paths = g_ptr_array_new_with_free_func (g_free);
  return scratch;
}

void
wpl_scratch_free (WplScratch *scratch)
{
  remove_tree (scratch->folder);
  if (scratch->lock >= 0)
    close (scratch->lock);
  g_ptr_array_unref (scratch->paths);
  g_free (scratch->folder);
  g_free (scratch);
}

const char *
wpl_scratch_make_path (WplScratch *scratch, const char *suffix)
{
  char *path = g_strdup_printf ("%s/%u%s", scratch->folder, scratch->paths->len, suffix);

  g_ptr_array_add (scratch->paths, path);
  return path;
}

static gboolean
fail_to_write (const char *path, GError **error)
{
  g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot write the temporary file %s: %s."), path,
               g_strerror (errno));
  return FALSE;
}

gboolean
wpl_scratch_file_open (WplScratchFile *file, const char *path, GError **error)
{
  file->path = path;
  file->fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return file->fd >= 0 || fail_to_write (path, error);
}

gboolean
wpl_scratch_file_write (WplScratchFile *file, const void *bytes, size_t size, GError **error)
{
  for (size_t done = 0; done < size;) {
    ssize_t n = write (file->fd, (const char *) bytes + done, size - done);

    if (n < 0 && errno != EINTR)
      return fail_to_write (file->path, error);
    done += MAX (n, 0);
  }
  return TRUE;
}

void
wpl_scratch_file_close (WplScratchFile *file)
{
  if (file->fd >= 0)
    close (file->fd);
  file->fd = -1;
}

/* A pipe may stay silent for good, and must not outlast a cancellation. */
static gboolean
wait_for_input (int fd, GCancellable *cancellable, GError **error)
{
  GPollFD polled[2] = {{.fd = fd, .events = G_IO_IN}};
  gboolean has_second = g_cancellable_make_pollfd (cancellable, &polled[1]);

  while (g_poll (polled, has_second ? 2 : 1, -1) < 0 && errno == EINTR)
    continue;
  if (has_second)
    g_cancellable_release_fd (cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
wpl_scratch_copy (int fd, const char *name, const char *path, GCancellable *cancellable,
                  GError **error)
{
  g_auto (WplScratchFile) file = WPL_SCRATCH_FILE_INIT;
  g_autofree char *buffer = g_malloc (COPY_BYTES);

  if (!wpl_scratch_file_open (&file, path, error))
    return FALSE;
  while (wait_for_input (fd, cancellable, error)) {
    ssize_t n = read (fd, buffer, COPY_BYTES);

    if (n == 0)
      return TRUE;
    if (n < 0 && errno != EINTR && errno != EAGAIN)
      return wpl_import_fail (error, WPL_ERROR_IO, name, "%s.", g_strerror (errno));
    if (!wpl_scratch_file_write (&file, buffer, MAX (n, 0), error))
      break;
  }
  return FALSE;
}
