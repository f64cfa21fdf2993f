#include "shot.h"
#include "support/trace-text.h"

static const char program[] = "device 'NVIDIA H100'\n"
                              "process train pid=41\n"
                              "range step 0 100us thread=41\n"
                              "operator aten::mm 1us 9us thread=41\n"
                              "runtime cudaLaunchKernel 2us 4us corr=1 thread=41\n"
                              "runtime cudaGraphLaunch 10us 12us corr=2 thread=41\n"
                              "range load 0 50us thread=40\n"
                              "kernel small 5us 6us corr=1\n"
                              "kernel large 20us 29us corr=2 stream=9\n"
                              "memcpy DtoH 40us 45us bytes=8\n"
                              "memcpy HtoD 30us 35us bytes=8\n"
                              "migration HtoD 50us 55us bytes=4096\n"
                              "sample Power 0 0 value=300 unit=W\n";

static void
assert_rows (Shot *shot, const char *expected)
{
  g_autofree char *listed = shot_list_rows (shot);

  g_assert_cmpstr (listed, ==, expected);
}

static void
test_gpu_comes_first (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (program));

  assert_rows (shot, "GPU 0 · H100\n"
                     " Ranges on GPU\n"
                     " Graph launches\n"
                     " Stream 7\n"
                     " Stream 9\n"
                     " Copies to GPU\n"
                     " Copies to host\n"
                     " Unified memory\n"
                     " Kernels by name\n"
                     "  large\n"
                     "  small\n"
                     " Power\n"
                     "train\n"
                     " Main thread\n"
                     "  Ranges\n"
                     "  Operators\n"
                     "  Runtime calls\n"
                     " Thread 40\n");
  g_assert_cmpstr (shot_get_row (shot, "large")->note, ==, "90.0%");
}

static void
test_cutlass_kernels_go_by_their_argument (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (
      "device G\nkernel 'void cutlass::Kernel2<gemm_nn>(gemm_nn::Params)' 0 5us\n"
      "kernel 'void cutlass::device_kernel<flash::Fwd<int, 2> >(int)' 5us 8us\n"
      "kernel 'void Kernel2<float>(float*)' 8us 10us\n"));

  g_assert_cmpstr (shot_get_row (shot, "gemm_nn")->note, ==, "50.0%");
  g_assert_cmpstr (shot_get_row (shot, "Fwd")->note, ==, "30.0%");
  g_assert_cmpstr (shot_get_row (shot, "Kernel2")->note, ==, "20.0%");
}

static void
test_hosts_and_ranks (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (
      "device B host=beta\ndevice A host=alpha\n"
      "process second pid=5 rank=1 host=beta\nprocess first pid=9 rank=0 host=alpha\n"
      "memset Memset 0 1us process=1 device=1\nmemset Memset 0 1us process=2 device=2\n"
      "runtime cudaFree 0 1us process=1 thread=5\nruntime cudaFree 0 1us process=2 thread=9\n"));

  assert_rows (shot, "Host alpha\n GPU 1 · A\n  Stream 7\n first\n  Main thread\n"
                     "Host beta\n GPU 0 · B\n  Stream 7\n second\n  Main thread\n");
  g_assert_cmpstr (shot_get_row (shot, "GPU 0 · B")->note, ==, "rank 1");
}

static void
test_little_used_streams_fold (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (
      "device G\nmemset m 0 1us stream=1\nmemset m 0 1us stream=2\nmemset m 0 1us stream=3\n"
      "memset m 0 1ms stream=4\nmemset m 0 20us stream=5\n"));

  assert_rows (shot, "GPU 0 · G\n Stream 4\n Stream 5\n Little-used streams\n");
}

static void
test_choices (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (program));

  wpl_row_choices_set (shot->choices, shot_get_row (shot, "GPU 0 · H100"), WPL_ROW_COLLAPSED, TRUE);
  wpl_row_choices_set (shot->choices, shot_get_row (shot, "Main thread"), WPL_ROW_HIDDEN, TRUE);
  wpl_row_choices_set (shot->choices, shot_get_row (shot, "Stream 9"), WPL_ROW_PINNED, TRUE);
  assert_rows (shot, "Stream 9\nGPU 0 · H100\ntrain\n Thread 40\n");
  g_assert_cmpuint (shot->layout->n_hidden, ==, 1);

  wpl_row_choices_set_filter (shot->choices, " COPIES ");
  assert_rows (shot, "Stream 9\nGPU 0 · H100\n Copies to GPU\n Copies to host\n");
  wpl_row_choices_set_filter (shot->choices, "train");
  assert_rows (shot, "Stream 9\ntrain\n Thread 40\n");
}

static void
test_overlap_takes_sub_rows (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new ("kernel a 0 600\nkernel b 400 1024"));

  shot_take (shot, 0, 1024);
  g_assert_cmpint (shot_measure_bar (shot, shot_get_band (shot, "Stream 7", 0), 500), >, 0);
  g_assert_cmpint (shot_measure_bar (shot, shot_get_band (shot, "Stream 7", 1), 500), >, 0);
  g_assert_cmpint (shot_measure_bar (shot, shot_get_band (shot, "Stream 7", 1), 300), ==, 0);
}

static void
test_only_rows_in_sight_are_queried (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int stream = 0; stream < 1000; stream++)
    g_string_append_printf (text, "kernel k 0 1us stream=%d\n", stream);

  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (text->str));
  for (int round = 0; round < 10; round++) {
    shot->picture.regions.scroll_y = g_test_rand_int_range (100, 22000);
    shot_take (shot, 0, 2000);
    g_assert_cmpuint (shot->picture.quick->plots->len, <=, 26);
    for (int y = (int) shot->picture.regions.chart.y; y < SHOT_HEIGHT; y++) {
      WplBand band;

      g_assert_true (wpl_layout_find_band_at (shot->layout, &shot->picture.regions, y, &band));
      g_assert_cmpint (y - wpl_place_get_top (band.place, &shot->picture.regions), >=, 0);
      g_assert_cmpint (y - wpl_place_get_top (band.place, &shot->picture.regions), <,
                       band.place->height);
      g_assert_nonnull (wpl_scene_find (shot->picture.quick, band.place->row, band.lane));
    }
  }
}

static void
test_overhead_says_whose_it_is (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new ("overhead flush 0 5us thread=44\n"));

  g_assert_cmpstr (shot_get_row (shot, "Overhead")->note, ==, "Thread 44");
}

static GBytes *
paint_thread (int id)
{
  g_autofree char *text = g_strdup_printf ("runtime cudaFree 0 5us thread=%d\n", id);
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (text));

  shot_take (shot, 0, 5000);
  return g_bytes_new (cairo_image_surface_get_data (shot->image),
                      (gsize) cairo_image_surface_get_stride (shot->image) * SHOT_HEIGHT);
}

static void
test_a_long_note_gives_way_to_the_title (void)
{
  g_autoptr (GBytes) one = paint_thread (1711273721);
  g_autoptr (GBytes) other = paint_thread (1711273728);

  g_assert_false (g_bytes_equal (one, other));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rows/gpu-comes-first", test_gpu_comes_first);
  g_test_add_func ("/rows/cutlass-kernels", test_cutlass_kernels_go_by_their_argument);
  g_test_add_func ("/rows/hosts-and-ranks", test_hosts_and_ranks);
  g_test_add_func ("/rows/little-used-streams-fold", test_little_used_streams_fold);
  g_test_add_func ("/rows/overhead-says-whose-it-is", test_overhead_says_whose_it_is);
  g_test_add_func ("/rows/long-note-gives-way", test_a_long_note_gives_way_to_the_title);
  g_test_add_func ("/rows/choices", test_choices);
  g_test_add_func ("/rows/overlap-takes-sub-rows", test_overlap_takes_sub_rows);
  g_test_add_func ("/rows/only-rows-in-sight-are-queried", test_only_rows_in_sight_are_queried);
  return g_test_run ();
}
