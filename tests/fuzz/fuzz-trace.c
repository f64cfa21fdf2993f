/* Warpline's own files. After a first byte of "b", the input overwrites bytes of a sound trace;
 * otherwise it changes cells of its tables. */
#include "fuzz.h"
#include "support/trace-text.h"

#define N_LAUNCHES 9000 /* enough for a lane's chunks to get a parent */
#define PATCH_BYTES 4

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

/* SQLite fills a page from its end, so most of a small table's page is empty. */
static void
patch (uint8_t *file, size_t file_size, const uint8_t *data, size_t size)
{
  for (; size >= PATCH_BYTES; size -= PATCH_BYTES, data += PATCH_BYTES) {
    size_t offset = (data[0] << 16 | data[1] << 8 | data[2]) % file_size;

    while (offset + 1 < file_size && file[offset] == 0)
      offset++;
    file[offset] = data[3];
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static GBytes *sound;

  if (sound == NULL)
    sound = make_trace ();
  if (size == 0)
    return 0;

  size_t file_size = g_bytes_get_size (sound);
  g_autofree uint8_t *file = g_memdup2 (g_bytes_get_data (sound, NULL), file_size);
  if (data[0] == 'b')
    patch (file, file_size, data + 1, size - 1);

  g_autofree char *path = wpl_fuzz_write_file ("input.warp", file, file_size);
  if (data[0] != 'b')
    wpl_fuzz_edit_cells (path, data + 1, size - 1);

  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) trace = wpl_trace_open (path, &error);
  g_assert_true ((trace == NULL) == (error != NULL));
  if (trace != NULL)
    wpl_fuzz_query_trace (trace);
  return 0;
}
