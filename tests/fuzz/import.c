#include "import/import.h"
#include "base/error.h"
#include "fuzz.h"
#include "support/trace-text.h"

void
wpl_fuzz_import (const char *path)
{
  g_autofree char *output = wpl_test_build_temp_path ("imported.warp");
  const char *paths[] = {path, NULL};
  g_autoptr (GError) error = NULL;

  /* Otherwise an input that starts like an Nsight Systems report would run nsys. */
  g_setenv ("PATH", "/nonexistent", TRUE);

  if (!wpl_import_convert (paths, output, WPL_IMPORT_OVERWRITE, NULL, NULL, NULL, &error)) {
    g_assert_true (error != NULL && error->domain == WPL_ERROR);
    return;
  }

  g_autoptr (WplTrace) trace = wpl_trace_open (output, &error);
  g_assert_no_error (error);
  wpl_fuzz_query_trace (trace);
}
