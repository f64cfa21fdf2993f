/* Runs a harness on every file in the folders named, as one test each. */
#include "fuzz.h"

static void
replay (gconstpointer path)
{
  g_autofree char *text = NULL;
  size_t size;

  g_assert_true (g_file_get_contents (path, &text, &size, NULL));

  /* Without the NUL that follows `text`, so that a sanitizer sees any read past the end. */
  uint8_t *data = memcpy (g_malloc (MAX (size, 1)), text, size);
  LLVMFuzzerTestOneInput (data, size);
  g_free (data);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (int i = 1; i < argc; i++) {
    g_autoptr (GDir) folder = g_dir_open (argv[i], 0, NULL);
    g_autofree char *folder_name = g_path_get_basename (argv[i]);
    const char *name;

    g_assert_nonnull (folder);
    while ((name = g_dir_read_name (folder)) != NULL) {
      g_autofree char *test = g_strdup_printf ("/fuzz/%s/%s", folder_name, name);

      g_test_add_data_func_full (test, g_build_filename (argv[i], name, NULL), replay, g_free);
    }
  }
  return g_test_run ();
}
