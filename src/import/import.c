#include "import/import.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "import/cache.h"
#include "import/convert.h"
#include "import/file-set.h"
#include "import/importer.h"
#include "import/merge.h"
#include "import/slice.h"
#include "import/sniff.h"
#include "store/journal.h"

#define SIGNATURE_BYTES 72

typedef struct {
  const char *name;
  char *path; /* without links; NULL for a pipe or the like, which can be read only once */
  int fd;
  const WplMergeInputs *several; /* nullable: to be merged, instead of the above */
} Input;

static void
input_clear (Input *input)
{
  if (input->fd >= 0)
    close (input->fd);
  free (input->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Input, input_clear)

static gboolean
explain_unopened (const char *path, int number, GError **error)
{
  g_autofree char *target = number == ENOENT ? g_file_read_link (path, NULL) : NULL;

  if (target && strstr (target, "annex/objects/"))
    return wpl_import_fail (error, WPL_ERROR_IO, path,
                            _ ("it is a git-annex placeholder, not the trace itself. Fetch the "
                               "content with “git annex get”."));
  if (target)
    return wpl_import_fail (error, WPL_ERROR_IO, path,
                            _ ("it is a link to %s, which does not exist."), target);
  return wpl_import_fail (error, WPL_ERROR_IO, path, "%s.", g_strerror (number));
}

/* /dev/stdin and the like lead to a file only if the shell redirected one. */
static char *
resolve (const char *path, const struct stat *opened)
{
  char *resolved = realpath (path, NULL);
  struct stat status;

  if (resolved && stat (resolved, &status) == 0 && status.st_dev == opened->st_dev &&
      status.st_ino == opened->st_ino)
    return resolved;
  free (resolved);
  return NULL;
}

/* Opening /dev/stdin anew fails for a socket, and would wait for a named pipe's next writer. */
static gboolean
is_standard_input (const char *path)
{
  return strcmp (path, "-") == 0 || strcmp (path, "/dev/stdin") == 0;
}

/* To be asked before input_open(), as closing a trace releases this process's locks on it. */
static gboolean
names_trace (const char *path)
{
  return !is_standard_input (path) && wpl_journal_sniff_trace (path);
}

static gboolean
input_open (Input *input, const char *path, GError **error)
{
  gboolean is_stdin = is_standard_input (path);
  struct stat status;

  input->name = is_stdin ? _ ("the standard input") : path;
  /* Without O_NONBLOCK, a named pipe that nobody writes to could not be cancelled. */
  input->fd = is_stdin ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                       : open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (input->fd < 0 || fstat (input->fd, &status) != 0)
    return explain_unopened (input->name, errno, error);
  if (S_ISDIR (status.st_mode))
    return explain_unopened (input->name, EISDIR, error);
  if (S_ISCHR (status.st_mode) || S_ISBLK (status.st_mode))
    return wpl_import_fail (
        error, WPL_ERROR_UNSUPPORTED, input->name,
        _ ("it is a terminal or other device. Name a file, or send one through a pipe."));
  if (S_ISREG (status.st_mode))
    input->path = resolve (is_stdin ? "/dev/stdin" : path, &status);
  return TRUE;
}

static gboolean
input_is_trace (const Input *input)
{
  char head[SIGNATURE_BYTES];
  ssize_t size = input->path ? pread (input->fd, head, sizeof head, 0) : 0;

  return size > 0 && wpl_trace_has_signature (head, size);
}

static const char *
input_convert (const Input *input, WplConversion *conversion, GError **error)
{
  const char *path = input->path;

  conversion->name = input->name;
  if (input->several)
    return wpl_merge (input->several, conversion, error);
  if (!path) {
    path = wpl_scratch_make_path (conversion->scratch, ".input");
    if (!wpl_scratch_copy (input->fd, input->name, path, conversion->cancellable, error))
      return NULL;
  }
  return wpl_convert (conversion, path, error);
}

/* The trace is opened before it is moved into the cache, where another process may evict it. An
 * open trace outlives its file, so one that cannot be kept simply goes with the scratch folder. */
static WplTrace *
convert_and_open (const Input *input, WplConversion *conversion, const char *entry, GError **error)
{
  const char *converted = input_convert (input, conversion, error);
  g_autoptr (WplTrace) trace = converted ? wpl_trace_open (converted, error) : NULL;
  WplTrace *cached = NULL;

  if (trace && entry && converted != input->path && wpl_cache_add (entry, converted))
    cached = wpl_trace_open (entry, NULL);
  return cached ? cached : g_steal_pointer (&trace);
}

static WplTrace *
open_foreign (const Input *input, WplConversion *conversion, GError **error)
{
  g_autofree char *folder = wpl_cache_dup_folder ();
  g_autofree char *entry = NULL;
  g_autoptr (WplScratch) scratch = NULL;

  if (folder && input->several)
    entry = wpl_cache_dup_merged_entry (folder, (const char *const *) input->several->paths->pdata,
                                        g_hash_table_size (input->several->found));
  else if (folder && input->path)
    entry = wpl_cache_dup_entry (folder, input->fd, input->path);
  if (entry) {
    WplTrace *cached = wpl_trace_open (entry, NULL);

    if (cached) {
      wpl_cache_mark_used (entry);
      return cached;
    }
  }
  if (entry && g_mkdir_with_parents (folder, 0700) == 0 &&
      (scratch = wpl_scratch_new (folder, NULL))) {
    g_autoptr (GError) failure = NULL;
    WplTrace *trace;

    conversion->scratch = scratch;
    trace = convert_and_open (input, conversion, entry, &failure);
    /* Home folders are often full or under a quota where the temporary folder is not. */
    if (!g_error_matches (failure, WPL_ERROR, WPL_ERROR_IO)) {
      if (failure)
        g_propagate_error (error, g_steal_pointer (&failure));
      return trace;
    }
    g_clear_pointer (&scratch, wpl_scratch_free);
  }
  conversion->scratch = scratch = wpl_scratch_new (g_get_tmp_dir (), error);
  return scratch ? convert_and_open (input, conversion, NULL, error) : NULL;
}

WplTrace *
wpl_import_open_file (const char *path, WplProgressFunc progress, gpointer user_data,
                      GCancellable *cancellable, GError **error)
{
  WplConversion conversion = {
      .progress = progress, .user_data = user_data, .cancellable = cancellable};
  g_auto (Input) input = {.fd = -1};

  if (names_trace (path))
    return wpl_trace_open (path, error);
  if (!input_open (&input, path, error))
    return NULL;
  if (input_is_trace (&input)) {
    /* Closing it afterwards would release SQLite's locks on the file, which are the process's. */
    close (input.fd);
    input.fd = -1;
    return wpl_trace_open (is_standard_input (path) ? input.path : path, error);
  }
  return open_foreign (&input, &conversion, error);
}

WplTrace *
wpl_import_open (const char *path, WplProgressFunc progress, gpointer user_data,
                 GCancellable *cancellable, GError **error)
{
  WplConversion conversion = {
      .progress = progress, .user_data = user_data, .cancellable = cancellable};
  g_auto (WplMergeInputs) files = {0};

  if (!wpl_merge_inputs_init (&files, (const char *[]){path, NULL}, error))
    return NULL;
  if (files.paths->len == 1)
    return wpl_import_open_file (files.paths->pdata[0], progress, user_data, cancellable, error);
  return open_foreign (&(Input){path, .several = &files}, &conversion, error);
}

static gboolean
fail_to_replace (const char *output, GError **error)
{
  g_set_error (error, WPL_ERROR, WPL_ERROR_EXISTS,
               _ ("%s already exists. Choose another name, or pass --force to replace it."),
               output);
  return FALSE;
}

gboolean
wpl_import_reads (const char *path, const char *file)
{
  g_auto (WplMergeInputs) files = {0};
  struct stat target;
  struct stat source;

  if (stat (file, &target) != 0 ||
      !wpl_merge_inputs_init (&files, (const char *[]){path, NULL}, NULL))
    return FALSE;
  for (char **member = (char **) files.paths->pdata; *member; member++)
    if (stat (is_standard_input (*member) ? "/dev/stdin" : *member, &source) == 0 &&
        source.st_dev == target.st_dev && source.st_ino == target.st_ino)
      return TRUE;
  return FALSE;
}

gboolean
wpl_import_check_output (const char *const *paths, const char *output, WplImportFlags flags,
                         GError **error)
{
  struct stat target;

  if (stat (output, &target) != 0)
    return TRUE;
  for (; *paths; paths++) {
    if (wpl_import_reads (*paths, output)) {
      g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                   _ ("%s is one of the files to import. Choose another name for the output."),
                   output);
      return FALSE;
    }
  }
  if (!S_ISREG (target.st_mode)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("%s is not a regular file. Give the output a file's name, such as run.warp."),
                 output);
    return FALSE;
  }
  return wpl_journal_check_no_writer (output, error) &&
         ((flags & WPL_IMPORT_OVERWRITE) || fail_to_replace (output, error));
}

static gboolean
publish (const char *converted, const char *output, WplImportFlags flags, GError **error)
{
  gboolean is_linked = FALSE;

  /* A recording may have begun during the conversion. */
  if (!wpl_journal_check_no_writer (output, error))
    return FALSE;
  /* Not every file system has hard links, the only portable way to move without replacing. */
  if (!(flags & WPL_IMPORT_OVERWRITE)) {
    is_linked = link (converted, output) == 0;
    if (!is_linked && errno == EEXIST)
      return fail_to_replace (output, error);
  }
  if (!is_linked && rename (converted, output) != 0) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO, _ ("Cannot write %s: %s."), output,
                 g_strerror (errno));
    return FALSE;
  }
  /* The journal of an interrupted trace that had this name would be applied to the new one. */
  wpl_journal_remove (output);
  return TRUE;
}

static const char *
convert_files (const WplMergeInputs *files, WplConversion *conversion, GError **error)
{
  g_auto (Input) input = {.fd = -1};

  conversion->name = files->paths->pdata[0];
  if (files->paths->len > 1 || names_trace (conversion->name))
    return wpl_merge (files, conversion, error);
  if (!input_open (&input, conversion->name, error))
    return NULL;
  if (input_is_trace (&input))
    return wpl_merge (files, conversion, error);
  return input_convert (&input, conversion, error);
}

gboolean
wpl_import_convert (const char *const *paths, const char *output, WplImportFlags flags,
                    WplProgressFunc progress, gpointer user_data, GCancellable *cancellable,
                    GError **error)
{
  WplConversion conversion = {
      .progress = progress, .user_data = user_data, .cancellable = cancellable};
  g_autofree char *folder = g_path_get_dirname (output);
  g_autoptr (WplScratch) scratch = NULL;
  g_auto (WplMergeInputs) files = {0};
  const char *converted;
  WplTrace *trace;

  g_return_val_if_fail (paths && paths[0], FALSE);

  if (!wpl_import_check_output (paths, output, flags, error) ||
      !wpl_merge_inputs_init (&files, paths, error))
    return FALSE;
  conversion.scratch = scratch = wpl_scratch_new (folder, error);
  if (!scratch)
    return FALSE;
  converted = convert_files (&files, &conversion, error);
  /* A trace that was merely unpacked has not been checked yet. */
  trace = converted ? wpl_trace_open (converted, error) : NULL;
  if (!trace)
    return FALSE;
  wpl_trace_unref (trace);
  return publish (converted, output, flags, error);
}

gboolean
wpl_import_slice (WplTrace *trace, const char *path, const WplSlice *slice, const char *output,
                  WplImportFlags flags, WplProgressFunc progress, gpointer user_data,
                  GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (output);

  if (!wpl_import_check_output ((const char *[]){path, NULL}, output, flags, error))
    return FALSE;

  g_autoptr (WplScratch) scratch = wpl_scratch_new (folder, error);
  WplConversion conversion = {path, scratch, progress, user_data, cancellable};
  const char *written = scratch ? wpl_slice_write (trace, slice, &conversion, error) : NULL;

  return written && publish (written, output, flags, error);
}

gboolean
wpl_import_is_profile (const char *path)
{
  g_auto (Input) input = {.fd = -1};
  g_autoptr (WplSource) source = NULL;
  const char *head;
  WplFormat format;
  size_t size;

  if (names_trace (path))
    return TRUE;
  /* Merely opening a named pipe would use it up. */
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || !input_open (&input, path, NULL))
    return FALSE;
  source = wpl_source_new (input.fd, path, NULL);
  head = wpl_source_peek (source, &size, NULL);
  if (!head || g_str_has_prefix (head, "#!"))
    return FALSE;
  format = wpl_sniff (head, size, NULL);
  return format != WPL_FORMAT_TEXT && format != WPL_FORMAT_OTHER;
}
