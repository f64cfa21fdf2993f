/* The nvprof and Nsight Systems importers. The first byte of the input picks one of the sound
 * databases in databases/, or in the folder $FUZZ_DATABASES, and the rest changes its cells. */
#include <sqlite3.h>

#include "fuzz.h"

/* A file is a database, or the SQL that makes one. */
static GBytes *
load (const char *path)
{
  g_autofree char *text = NULL;
  sqlite3_int64 size;
  gsize text_size;
  sqlite3 *db;

  g_assert_true (g_file_get_contents (path, &text, &text_size, NULL));
  if (!g_str_has_suffix (path, ".sql"))
    return g_bytes_new (text, text_size);

  g_assert_cmpint (sqlite3_open (":memory:", &db), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (db, text, NULL, NULL, NULL), ==, SQLITE_OK);

  void *image = sqlite3_serialize (db, "main", &size, 0);
  sqlite3_close (db);
  return g_bytes_new_with_free_func (image, size, sqlite3_free, image);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static GPtrArray *
load_all (void)
{
  g_autofree char *own = g_build_filename (g_getenv ("G_TEST_SRCDIR"), "fuzz", "databases", NULL);
  const char *folder = g_getenv ("FUZZ_DATABASES") != NULL ? g_getenv ("FUZZ_DATABASES") : own;
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  GPtrArray *databases = g_ptr_array_new ();
  const char *name;

  if (listing == NULL)
    g_error ("Set G_TEST_SRCDIR to the tests folder, or FUZZ_DATABASES to a folder of profiles.");
  while ((name = g_dir_read_name (listing)) != NULL)
    g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  for (guint i = 0; i < paths->len; i++)
    g_ptr_array_add (databases, load (paths->pdata[i]));
  return databases;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static GPtrArray *databases;

  if (databases == NULL)
    databases = load_all ();
  if (size > 0) {
    g_autofree char *path =
        wpl_fuzz_write_edited (databases->pdata[data[0] % databases->len], data + 1, size - 1);

    wpl_fuzz_import (path);
  }
  return 0;
}
