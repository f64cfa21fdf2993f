/* Merging and the alignment of clocks. Form feeds cut the input into files. */
#include "fuzz.h"
#include "import/file-set.h"

#define MAX_FILES 4

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_auto (GStrv) files = g_strsplit (text ? text : "", "\f", MAX_FILES);

  for (guint i = 0; files[i] != NULL; i++) {
    g_autofree char *name = g_strdup_printf ("part%u", i);
    g_autofree char *content = files[i];

    files[i] = wpl_fuzz_write_file (name, content, strlen (content));
  }
  if (files[0] != NULL) {
    g_autofree char *set = wpl_file_set_join ((const char *const *) files);

    g_setenv ("WARPLINE_CACHE_SIZE", "0", TRUE);
    wpl_fuzz_import (set);
  }
  return 0;
}
