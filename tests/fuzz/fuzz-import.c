/* Any file, through the sniffer, the importers and the trace reader. */
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *path = wpl_fuzz_write_file ("input", data, size);

  wpl_fuzz_import (path);
  return 0;
}
