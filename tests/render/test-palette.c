#include "render/palette.h"
#include "support/trace-text.h"

#include <math.h>

/* Normal vision, then protanopia, deuteranopia and tritanopia as simulated on linear RGB by
 * Machado, Oliveira and Fernandes (2009). */
static const double visions[][3][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{0.152286, 1.052583, -0.204868},
     {0.114503, 0.786281, 0.099216},
     {-0.003882, -0.048116, 1.051998}},
    {{0.367322, 0.860646, -0.227968},
     {0.280085, 0.672501, 0.047413},
     {-0.011820, 0.042940, 0.968881}},
    {{1.255528, -0.076749, -0.178779},
     {-0.078411, 0.930809, 0.147602},
     {0.004733, 0.691367, 0.303900}},
};

/* From linear RGB to XYZ, as shares of the white point. */
static const double to_xyz[3][3] = {
    {0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}};

static void
transform (const double matrix[3][3], double *vector)
{
  double old[3] = {vector[0], vector[1], vector[2]};

  for (int i = 0; i < 3; i++)
    vector[i] = CLAMP (matrix[i][0] * old[0] + matrix[i][1] * old[1] + matrix[i][2] * old[2], 0, 1);
}

static void
get_lab (WplColor color, guint vision, double *lab)
{
  double v[3];

  for (int i = 0; i < 3; i++) {
    double channel = (color >> (16 - 8 * i) & 0xff) / 255.0;
    v[i] = channel <= 0.04045 ? channel / 12.92 : pow ((channel + 0.055) / 1.055, 2.4);
  }
  transform (visions[vision], v);
  transform (to_xyz, v);
  for (int i = 0; i < 3; i++)
    v[i] = v[i] > 0.008856 ? cbrt (v[i]) : 7.787 * v[i] + 16 / 116.0;
  lab[0] = 116 * v[1] - 16;
  lab[1] = 500 * (v[0] - v[1]);
  lab[2] = 200 * (v[1] - v[2]);
}

static void
test_apart_for_every_vision (void)
{
  WplColor colors[WPL_N_KERNEL_COLORS + 4] = {
      wpl_palette_get_copy_color (WPL_COPY_HOST_TO_DEVICE),
      wpl_palette_get_copy_color (WPL_COPY_DEVICE_TO_HOST),
      wpl_palette_get_copy_color (WPL_COPY_DEVICE_TO_DEVICE),
      wpl_palette_get_copy_color (WPL_COPY_PEER_TO_PEER)};

  for (guint i = 0; i < WPL_N_KERNEL_COLORS; i++)
    colors[4 + i] = wpl_palette_get_kernel_color (i);
  for (guint vision = 0; vision < G_N_ELEMENTS (visions); vision++)
    for (guint i = 0; i < G_N_ELEMENTS (colors); i++)
      for (guint j = 0; j < i; j++) {
        double a[3];
        double b[3];

        get_lab (colors[i], vision, a);
        get_lab (colors[j], vision, b);
        g_assert_cmpfloat (hypot (hypot (a[0] - b[0], a[1] - b[1]), a[2] - b[2]), >, 15);
      }
}

static void
test_text_is_legible (void)
{
  for (int round = 0; round < 20000; round++) {
    WplColor fill = g_test_rand_int () | 0xff000000;

    g_assert_cmpfloat (wpl_color_get_contrast (fill, wpl_color_get_ink (fill)), >=, 4.5);
  }
  for (int dark = FALSE; dark <= TRUE; dark++) {
    const WplTheme *theme = wpl_theme_get (dark);

    g_assert_cmpfloat (wpl_color_get_contrast (theme->dim_text, theme->heading), >=, 4.5);
    g_assert_cmpfloat (wpl_color_get_contrast (theme->dim_text, theme->background), >=, 4.5);
  }
}

static WplColor
get_color (const char *text, WplColorBy color_by, const char *name, int64_t stream)
{
  g_autoptr (WplTrace) trace = wpl_test_trace_new (text);
  g_autoptr (WplPalette) palette = wpl_palette_new (trace, wpl_theme_get (FALSE), color_by);
  WplId site = 1;
  WplId track = 1;

  while (!g_str_equal (wpl_trace_get_site_short_name (trace, site), name))
    site++;
  while (wpl_trace_get_track (trace, track)->kind != WPL_TRACK_STREAM ||
         wpl_trace_get_track (trace, track)->native_id != stream)
    track++;
  return wpl_palette_get_color (palette, site, track);
}

static void
test_name_picks_the_color (void)
{
  g_assert_cmphex (get_color ("kernel _Z4axpyPf 0 1 grid=1,1,1", WPL_COLOR_BY_KERNEL, "axpy", 7),
                   ==,
                   get_color ("memcpy HtoD 0 1\nkernel _Z4axpyPd 2 3 stream=9 grid=8,1,1",
                              WPL_COLOR_BY_KERNEL, "axpy", 9));
}

static void
test_first_kernels_never_share (void)
{
  const char *text = "kernel a 0 1\nkernel b 1 2\nkernel c 2 3\nkernel d 3 4\n"
                     "kernel e 4 5\nkernel f 5 6\nkernel g 6 7\nkernel h 7 8";
  WplColor colors[WPL_N_KERNEL_COLORS];

  for (int i = 0; i < WPL_N_KERNEL_COLORS; i++) {
    colors[i] = get_color (text, WPL_COLOR_BY_KERNEL, (char[]){(char) ('a' + i), '\0'}, 7);
    for (int j = 0; j < i; j++)
      g_assert_cmphex (colors[i], !=, colors[j]);
  }
}

static void
test_by_stream_and_process (void)
{
  const char *text = "process p\nprocess q\nkernel a 0 1 stream=1\nkernel b 1 2 stream=1\n"
                     "kernel a 0 1 stream=2\nkernel a 0 1 stream=3 process=2";

  g_assert_cmphex (get_color (text, WPL_COLOR_BY_STREAM, "a", 1), ==,
                   get_color (text, WPL_COLOR_BY_STREAM, "b", 1));
  g_assert_cmphex (get_color (text, WPL_COLOR_BY_STREAM, "a", 1), !=,
                   get_color (text, WPL_COLOR_BY_STREAM, "a", 2));
  g_assert_cmphex (get_color (text, WPL_COLOR_BY_PROCESS, "b", 1), ==,
                   get_color (text, WPL_COLOR_BY_PROCESS, "a", 2));
  g_assert_cmphex (get_color (text, WPL_COLOR_BY_PROCESS, "a", 2), !=,
                   get_color (text, WPL_COLOR_BY_PROCESS, "a", 3));
}

static void
test_numbered_ranges_share_a_color (void)
{
  for (int id = 0; id < 8; id++) {
    g_autofree char *name = g_strdup_printf ("mm, %sop_id = %d", id % 2 ? "seq = 3, " : "", id);
    g_autofree char *text =
        g_strdup_printf ("kernel k 0 1 stream=1\nrange mm 0 1\nrange '%s' 2 3", name);

    g_assert_cmphex (get_color (text, WPL_COLOR_BY_KERNEL, name, 1), ==,
                     get_color (text, WPL_COLOR_BY_KERNEL, "mm", 1));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/palette/apart-for-every-vision", test_apart_for_every_vision);
  g_test_add_func ("/palette/text-is-legible", test_text_is_legible);
  g_test_add_func ("/palette/name-picks-the-color", test_name_picks_the_color);
  g_test_add_func ("/palette/first-kernels-never-share", test_first_kernels_never_share);
  g_test_add_func ("/palette/by-stream-and-process", test_by_stream_and_process);
  g_test_add_func ("/palette/numbered-ranges-share-a-color", test_numbered_ranges_share_a_color);
  return g_test_run ();
}
