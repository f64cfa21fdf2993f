/* Warpline's own files: the input edits a sound trace. */
#include "fuzz.h"
#include "support/trace-text.h"

#define N_LAUNCHES 9000 /* enough for a lane's chunks to get a parent */

static GBytes *
make_trace (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("sound.warp");
  g_autoptr (GString) text =
      g_string_new ("device GPU sms=4 cc=9.0\n"
                    "process app pid=41 rank=0\n"
                    "range step 0 90\n"
                    "runtime cudaLaunchKernel 1 4 corr=1\n"
                    "kernel _Z4axpyPf 5 9 corr=1 grid=8,1,1 block=32,1,1\n"
                    "runtime cudaMemcpy 10 30 corr=2\n"
                    "memcpy HtoD 12 20 corr=2 bytes=64 from=pageable to=device\n"
                    "runtime cudaDeviceSynchronize 31 40 corr=3\n"
                    "sync context 31 40 corr=3\n"
                    "kernel other 15 39 device=1 stream=9\n"
                    "sample Power 0 0 value=3.5 unit=W\n"
                    "problem dropped-records Lost. count=3 severity=loss\n");
  char *bytes;
  size_t size;

  for (int i = 0; i < N_LAUNCHES; i++)
    g_string_append_printf (text, "kernel step %d %d corr=%d\n", 100 + i * 4, 102 + i * 4, 9 + i);
  wpl_test_write_trace (path, text->str);
  g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  return g_bytes_new_take (bytes, size);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static GBytes *sound;

  if (sound == NULL)
    sound = make_trace ();

  g_autofree char *path = wpl_fuzz_write_edited (sound, data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = wpl_trace_open (path, &error);
  g_assert_true ((trace == NULL) == (error != NULL));
  if (trace != NULL)
    wpl_fuzz_query_trace (trace);
  return 0;
}
