/* Importing must respect SQLite's locks and journals. */
#include <fcntl.h>
#include <unistd.h>

#include "import/import.h"
#include "store/writer.h"
#include "support/home.h"
#include "support/trace-text.h"

/* A query for an open file description's lock also sees the locks of this process. */
static void
assert_is_locked (int fd)
{
  struct flock lock = {.l_type = F_WRLCK};

  g_assert_no_errno (fcntl (fd, F_OFD_GETLK, &lock));
  g_assert_cmpint (lock.l_type, !=, F_UNLCK);
}

static void
test_keeps_locks (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("live.warp");
  g_autofree char *other = wpl_test_build_temp_path ("other.warp");
  g_autofree char *copy = wpl_test_build_temp_path ("copy.warp");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (WplWriter) writer = wpl_writer_new (path, 0, NULL);
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  wpl_test_write_trace (other, "kernel axpy 0 10");
  g_assert_true (wpl_writer_commit (writer, NULL));
  assert_is_locked (fd);

  g_assert_true (wpl_import_is_profile (path));
  assert_is_locked (fd);

  g_autoptr (WplTrace) alone = wpl_import_open (path, NULL, NULL, NULL, NULL);

  g_assert_nonnull (alone);
  assert_is_locked (fd);

  g_autoptr (WplTrace) merged = wpl_import_open (folder, NULL, NULL, NULL, NULL);

  g_assert_nonnull (merged);
  assert_is_locked (fd);

  g_assert_true (
      wpl_import_convert ((const char *[]){path, NULL}, copy, 0, NULL, NULL, NULL, NULL));
  assert_is_locked (fd);
  close (fd);
}

static void
test_drops_old_journals (void)
{
  g_autofree char *source = wpl_test_build_temp_path ("source.warp");
  g_autofree char *output = wpl_test_build_temp_path ("output.warp");
  g_autofree char *log = g_strconcat (output, "-wal", NULL);
  g_autofree char *rollback = g_strconcat (output, "-journal", NULL);
  const WplImportFlags flags[] = {0, WPL_IMPORT_OVERWRITE};

  wpl_test_write_trace (source, "kernel axpy 0 10");
  for (size_t i = 0; i < G_N_ELEMENTS (flags); i++) {
    g_assert_true (g_file_set_contents (log, "old", -1, NULL));
    g_assert_true (g_file_set_contents (rollback, "old", -1, NULL));
    g_assert_true (wpl_import_convert ((const char *[]){source, NULL}, output, flags[i], NULL, NULL,
                                       NULL, NULL));
    g_assert_false (g_file_test (log, G_FILE_TEST_EXISTS));
    g_assert_false (g_file_test (rollback, G_FILE_TEST_EXISTS));
  }
}

static void
append_line (double fraction, gpointer data)
{
  int *fd = data;

  if (*fd >= 0) {
    g_assert_cmpint (write (*fd, "\n", 1), ==, 1);
    close (*fd);
  }
  *fd = -1;
}

static void
test_notices_growth (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("growing.csv");

  g_assert_true (g_file_set_contents (path, "Start,Duration,Name\n1us,2us,cudaFree\n", -1, NULL));

  int fd = open (path, O_WRONLY | O_APPEND | O_CLOEXEC);
  g_autoptr (WplTrace) growing = wpl_import_open (path, append_line, &fd, NULL, NULL);
  g_autoptr (WplTrace) whole = wpl_import_open (path, NULL, NULL, NULL, NULL);

  g_assert_cmpstr (wpl_trace_get_problem (growing, 0).kind, ==, "still-being-written");
  g_assert_cmpuint (wpl_trace_get_n_problems (whole), ==, 0);
}

int
main (int argc, char **argv)
{
  wpl_test_home_init ();
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/journals/keeps-locks", test_keeps_locks);
  g_test_add_func ("/journals/drops-old-journals", test_drops_old_journals);
  g_test_add_func ("/journals/notices-growth", test_notices_growth);
  return g_test_run ();
}
