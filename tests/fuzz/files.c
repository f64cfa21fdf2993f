#include <glib/gstdio.h>

#include "fuzz.h"
#include "support/trace-text.h"

char *
wpl_fuzz_write_file (const char *name, const void *data, size_t size)
{
  char *path = wpl_test_build_temp_path (name);

  g_unlink (path);
  g_assert_true (
      g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}
