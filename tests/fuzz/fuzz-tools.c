/* The texts of NVIDIA's tools: nvprof's arguments, one to a line, the configuration file of
 * CUDA_PROFILE, and what nvdisasm prints. */
#include "cli/nvprof/classic-config.h"
#include "cli/nvprof/options.h"
#include "fuzz.h"
#include "metrics/disassembly.h"

/* The real one would bring in the rest of the command line. */
void
wpl_printer_say (WplPrinter *printer, const char *format, ...)
{
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *path = wpl_fuzz_write_file ("config", data, size);
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_auto (GStrv) arguments = g_strsplit (text, "\n", -1);
  g_autoptr (GError) error = NULL;
  g_autoptr (WplNvprofOptions) options = wpl_nvprof_options_parse (arguments, &error);
  g_autoptr (GArray) lines = wpl_sass_parse (text);

  g_assert_true ((options == NULL) == (error != NULL));
  for (guint i = 0; i < lines->len; i++)
    g_assert_true (g_utf8_validate (g_array_index (lines, WplSassLine, i).text, -1, NULL));
  g_setenv ("COMPUTE_PROFILE_CONFIG", path, TRUE);
  wpl_classic_config_free (wpl_classic_config_new ());
  return 0;
}
