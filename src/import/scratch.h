/* A private folder for the temporary files of one conversion, removed with all that it holds. Its
 * owner keeps it locked, so the folders of processes that were killed can be told and swept.
 */
#pragma once

#include <gio/gio.h>

typedef struct WplScratch WplScratch;

/* Makes the folder inside `parent`, and sweeps that of abandoned ones. */
WplScratch *wpl_scratch_new (const char *parent, GError **error);
void wpl_scratch_free (WplScratch *scratch);

/* Returns an unused absolute path that ends in `suffix`, and lives as long as `scratch`. */
const char *wpl_scratch_make_path (WplScratch *scratch, const char *suffix);

/* Writes a file from start to end. */
typedef struct {
  const char *path;
  int fd;
} WplScratchFile;

#define WPL_SCRATCH_FILE_INIT \
  {                           \
    .fd = -1                  \
  }

gboolean wpl_scratch_file_open (WplScratchFile *file, const char *path, GError **error);
gboolean wpl_scratch_file_write (WplScratchFile *file, const void *bytes, size_t size,
                                 GError **error);
void wpl_scratch_file_close (WplScratchFile *file);

/* Copies the rest of `fd`, which may be a pipe and which messages call `name`, to `path`. */
gboolean wpl_scratch_copy (int fd, const char *name, const char *path, GCancellable *cancellable,
                           GError **error);

/* A file descriptor that closes at the end of its scope. */
typedef int WplFd;
void wpl_fd_close (WplFd fd);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplScratch, wpl_scratch_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WplScratchFile, wpl_scratch_file_close)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (WplFd, wpl_fd_close, -1)
