/* A zoomed-out timeline tells the truth. These tests read the painted pixels. */
#include "query/search.h"
#include "shot.h"
#include "store/writer.h"
#include "support/trace-text.h"

#include <math.h>

/* In a view of WHOLE, each column covers exactly COLUMN nanoseconds. */
#define COLUMN INT64_C (1024)
#define WHOLE (COLUMN * SHOT_CHART_WIDTH)

static Shot *
take (const char *text)
{
  Shot *shot = shot_new (wpl_test_trace_new (text));

  shot_take (shot, 0, WHOLE);
  return shot;
}

static void
add_kernel (GString *text, const char *name, int64_t start_ns, int64_t length_ns, int stream)
{
  g_string_append_printf (text, "kernel %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " stream=%d\n",
                          name, start_ns, start_ns + length_ns, stream);
}

static WplColor
get_kernel_color (Shot *shot, const char *name)
{
  return wpl_palette_get_color (shot->picture.palette,
                                g_array_index (shot_get_row (shot, name)->sites, WplId, 0), 0);
}

static WplColor
get_bar_color (Shot *shot, WplBand band, int column)
{
  return shot_get_pixel (shot, column, band.y + band.height - 1);
}

static void
test_height_is_busy_share (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  int64_t busy_ns[SHOT_CHART_WIDTH] = {0};

  for (int column = 0; column < SHOT_CHART_WIDTH; column++)
    for (int quarter = 0; quarter < 4; quarter++) {
      int64_t length_ns = g_test_rand_int_range (60, COLUMN / 4 - 20);

      add_kernel (text, "k", column * COLUMN + quarter * COLUMN / 4, length_ns, 7);
      busy_ns[column] += length_ns;
    }

  g_autoptr (Shot) shot = take (text->str);
  const char *const titles[] = {"Stream 7", "k", shot_get_row (shot, "Stream 7")->parent->title};
  for (guint i = 0; i < G_N_ELEMENTS (titles); i++) {
    WplBand band = shot_get_band (shot, titles[i], 0);

    for (int column = 0; column < SHOT_CHART_WIDTH; column++)
      g_assert_cmpfloat_with_epsilon (shot_measure_bar (shot, band, column),
                                      (double) busy_ns[column] / COLUMN * band.height, 0.51);
  }
}

static void
test_lone_event_shows (gconstpointer scale)
{
  g_autoptr (Shot) shot =
      shot_new (wpl_test_trace_new ("kernel a 10s 10s\nkernel b 700s 700000000001"));

  shot->scale = *(const int *) scale;
  shot_take (shot, 0, INT64_C (1000000000000));

  WplBand band = shot_get_band (shot, "Stream 7", 0);
  int lit = 0;
  for (int column = 0; column < SHOT_CHART_WIDTH * shot->scale; column++) {
    int height = shot_measure_bar (shot, band, column);

    g_assert_true (height == 0 || height == WPL_MIN_BAR_HEIGHT * shot->scale);
    lit += height > 0;
  }
  g_assert_cmpint (lit, ==, 2);
}

static void
test_short_event_beside_box_shows (void)
{
  g_autoptr (Shot) shot = take ("kernel long 0 102410\nkernel short 102500 103400");
  WplBand band = shot_get_band (shot, "Stream 7", 0);

  g_assert_cmpint (shot_measure_bar (shot, band, 90), ==, band.height);
  g_assert_cmphex (get_bar_color (shot, band, 100), ==, get_kernel_color (shot, "long"));
  g_assert_cmpint (shot_measure_bar (shot, band, 100), ==, lround (910.0 / COLUMN * band.height));
}

static void
test_any_idle_time_shows (void)
{
  g_autoptr (Shot) shot = take ("kernel k 10240 11264\nkernel k 20480 21503");
  WplBand band = shot_get_band (shot, "Stream 7", 0);

  g_assert_cmpint (shot_measure_bar (shot, band, 10), ==, band.height);
  g_assert_cmpint (shot_measure_bar (shot, band, 20), ==, band.height - 1);
  g_assert_cmpint (shot_measure_bar (shot, band, 21), ==, 0);
}

static char *
make_mixed_column (void)
{
  GString *text = g_string_new (NULL);

  for (int64_t i = 0; i < 10; i++)
    add_kernel (text, "many", 50 * COLUMN + i * 50, 40, 7);
  add_kernel (text, "longest", 50 * COLUMN + 600, 200, 7);
  add_kernel (text, "rare", 50 * COLUMN + 900, 10, 7);
  return g_string_free (text, FALSE);
}

static void
test_color_is_of_longest (void)
{
  g_autofree char *text = make_mixed_column ();
  g_autoptr (Shot) shot = take (text);

  g_assert_cmphex (get_bar_color (shot, shot_get_band (shot, "Stream 7", 0), 50), ==,
                   get_kernel_color (shot, "longest"));
}

static void
test_hint_tells_the_column (void)
{
  g_autofree char *text = make_mixed_column ();
  g_autoptr (Shot) shot = take (text);
  double x = SHOT_TITLE_WIDTH + 50.5;
  double y = shot_get_band (shot, "Stream 7", 0).y + 5;
  WplSpot spot = wpl_pick_at (&shot->picture, x, y);
  g_auto (WplHint) hint = wpl_hint_at (&shot->picture, &spot, x, y);

  g_assert_cmpstr (hint.title, ==, "12 events start here");
  g_assert_cmpstr (hint.body, ==, "Busy for 59.6% of these 1.02 µs\nLongest: longest, 200 ns");
  g_assert_cmpint (spot.event.start_ns, ==, 50 * COLUMN + 600);
}

static void
test_highlight_finds_the_rare (void)
{
  g_autofree char *text = make_mixed_column ();
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new (text));
  g_autoptr (GBytes) sites = wpl_search_sites (shot->rows->trace, "RARE");

  shot->picture.highlight = sites;
  shot_take (shot, 0, WHOLE);

  WplBand band = shot_get_band (shot, "Stream 7", 0);
  WplColor above = shot_get_pixel (shot, 50, band.y + band.height - WPL_MIN_BAR_HEIGHT - 1);
  g_assert_cmphex (get_bar_color (shot, band, 50), ==, get_kernel_color (shot, "rare"));
  g_assert_cmpint (shot_measure_bar (shot, band, 50), ==, WPL_MIN_BAR_HEIGHT);
  g_assert_cmphex (above, !=, shot->picture.theme->background);
  g_assert_cmpfloat (wpl_color_get_contrast (above, shot->picture.theme->background), <, 2);
  g_assert_cmpint (wpl_search_count (shot->rows->trace, sites, NULL), ==, 1);
}

static void
test_busy_is_a_union (void)
{
  g_autoptr (Shot) shot = take ("kernel a 10240 10752 stream=1\nkernel b 10240 10752 stream=2");
  WplBand band = shot_get_band (shot, shot_get_row (shot, "Stream 1")->parent->title, 0);

  g_assert_cmpint (shot_measure_bar (shot, band, 10), ==, lround (band.height / 2.0));
}

static void
test_collapsed_row_is_concurrency (void)
{
  g_autoptr (Shot) shot =
      shot_new (wpl_test_trace_new ("kernel a 0 204800\nkernel b 0 102400\nkernel c 0 51200"));

  wpl_row_choices_set (shot->choices, shot_get_row (shot, "Stream 7"), WPL_ROW_COLLAPSED, TRUE);
  shot_take (shot, 0, WHOLE);

  WplBand band = shot_get_band (shot, "Stream 7", 0);
  double x = SHOT_TITLE_WIDTH + 75;
  WplSpot spot = wpl_pick_at (&shot->picture, x, band.y + 5);
  g_auto (WplHint) hint = wpl_hint_at (&shot->picture, &spot, x, band.y + 5);
  g_assert_cmpint (shot_measure_bar (shot, band, 25), ==, band.height);
  g_assert_cmpint (shot_measure_bar (shot, band, 75), ==, lround (band.height * 2 / 3.0));
  g_assert_cmpint (shot_measure_bar (shot, band, 150), ==, lround (band.height / 3.0));
  g_assert_true (g_str_has_prefix (hint.body, "Mean concurrency 2.00"));
}

/* Stripes are neither all background nor all ink. */
static gboolean
is_hatched (Shot *shot, WplBand band, int column)
{
  int changes = 0;

  for (int y = band.y + 1; y < band.y + band.height; y++)
    changes += shot_get_pixel (shot, column, y) != shot_get_pixel (shot, column, y - 1);
  return changes >= 4;
}

static void
test_gaps_are_hatched (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("live.warp");
  g_autoptr (WplWriter) writer = wpl_writer_new (path, 0, NULL);
  WplTrack track = {.kind = WPL_TRACK_STREAM,
                    .process = wpl_writer_add_process (writer, &(WplProcess) WPL_PROCESS_INIT),
                    .device = wpl_writer_add_device (writer, &(WplDevice){0}),
                    .native_id = 7};
  WplEvent event = {.start_ns = 700 * COLUMN,
                    .end_ns = 701 * COLUMN,
                    .track = wpl_writer_intern_track (writer, &track),
                    .site = wpl_writer_intern_site (writer, &(WplSite){.kind = WPL_KIND_KERNEL})};

  wpl_writer_set_origin (writer, 0);
  wpl_writer_add_event (writer, &event);
  wpl_writer_add_problem (writer, &(WplProblem){"dropped-records", "The ring was full.",
                                                WPL_SEVERITY_LOSS, .count = 3,
                                                .start_ns = 200 * COLUMN, .end_ns = 300 * COLUMN});
  wpl_writer_add_problem (writer, &(WplProblem){"lost-instant", "One was lost.", WPL_SEVERITY_LOSS,
                                                .count = 1, .start_ns = 500 * COLUMN,
                                                .end_ns = 500 * COLUMN + 1});
  g_assert_true (wpl_writer_commit (writer, NULL));

  g_autoptr (Shot) shot = shot_new (wpl_trace_open (path, NULL));
  shot_take (shot, 0, WHOLE);

  WplBand band = shot_get_band (shot, "Stream 7", 0);
  g_auto (WplHint) hint =
      wpl_hint_at (&shot->picture, &(WplSpot){0}, SHOT_TITLE_WIDTH + 250, band.y);
  g_assert_false (is_hatched (shot, band, 150));
  g_assert_true (is_hatched (shot, band, 250));
  g_assert_true (is_hatched (shot, band, 500));
  g_assert_false (is_hatched (shot, band, 650));
  g_assert_true (is_hatched (shot, band, 750));
  g_assert_cmpstr (hint.body, ==, "The ring was full.");
}

static void
test_stale_scene_is_rescaled (void)
{
  g_autoptr (Shot) shot = take ("kernel k 614400 614912");
  WplBand band = shot_get_band (shot, "Stream 7", 0);

  shot->picture.span = (WplSpan){WHOLE / 2, WHOLE / 2 + WHOLE};
  shot_paint (shot);
  g_assert_cmpint (shot_measure_bar (shot, band, 88), ==, band.height / 2);
  g_assert_cmphex (get_bar_color (shot, band, 300), ==, shot->picture.theme->background);
  g_assert_cmphex (get_bar_color (shot, band, 700), !=, shot->picture.theme->background);
}

static void
test_nanoseconds_fill_their_pixels (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new ("kernel a 1000s 1000000000001"));

  for (int64_t length_ns = 32; length_ns <= 1024; length_ns += 124) {
    int lit = 0;

    shot_take (shot, INT64_C (999999999990), INT64_C (999999999990) + length_ns);
    for (int column = 0; column < SHOT_CHART_WIDTH; column++)
      lit += shot_measure_bar (shot, shot_get_band (shot, "Stream 7", 0), column) > 0;
    g_assert_cmpint (lit, >, 0);
    g_assert_cmpfloat_with_epsilon (lit, (double) SHOT_CHART_WIDTH / (double) length_ns, 1.01);
  }
}

static void
test_counter_keeps_spikes (void)
{
  g_autoptr (Shot) shot =
      take ("kernel k 0 1ms\nsample Power 10240 10240 value=100 unit=W\n"
            "sample Power 51300 51300 value=400 unit=W\nsample Power 51301 51301 value=100 unit=W\n"
            "allocation a 1024 1024 bytes=4096\nallocation a 20480 20480 bytes=-1024");
  const WplPlot *power =
      wpl_scene_find (shot->picture.scanned, shot_get_row (shot, "Power"), WPL_LANE_ALL);

  g_assert_cmpfloat (power->shares[5], <, 0);
  g_assert_cmpfloat (power->shares[30], ==, 0.25);
  g_assert_cmpfloat (power->shares[50], ==, 1);
  g_assert_cmpfloat (power->lows[50], ==, 100);

  shot_take (shot, 100 * COLUMN, 200 * COLUMN);
  g_assert_cmpfloat (
      wpl_scene_find (shot->picture.scanned, shot_get_row (shot, "Power"), WPL_LANE_ALL)->highs[0],
      ==, 100);
  g_assert_cmpfloat (
      wpl_scene_find (shot->picture.scanned, shot_get_row (shot, "Memory allocated"), WPL_LANE_ALL)
          ->highs[0],
      ==, 3072);
}

int
main (int argc, char **argv)
{
  static const int scales[] = {1, 2};

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/honesty/height-is-busy-share", test_height_is_busy_share);
  g_test_add_data_func ("/honesty/lone-event-shows", &scales[0], test_lone_event_shows);
  g_test_add_data_func ("/honesty/lone-event-shows-on-dense-screens", &scales[1],
                        test_lone_event_shows);
  g_test_add_func ("/honesty/short-event-beside-box-shows", test_short_event_beside_box_shows);
  g_test_add_func ("/honesty/any-idle-time-shows", test_any_idle_time_shows);
  g_test_add_func ("/honesty/color-is-of-longest", test_color_is_of_longest);
  g_test_add_func ("/honesty/hint-tells-the-column", test_hint_tells_the_column);
  g_test_add_func ("/honesty/highlight-finds-the-rare", test_highlight_finds_the_rare);
  g_test_add_func ("/honesty/busy-is-a-union", test_busy_is_a_union);
  g_test_add_func ("/honesty/collapsed-row-is-concurrency", test_collapsed_row_is_concurrency);
  g_test_add_func ("/honesty/gaps-are-hatched", test_gaps_are_hatched);
  g_test_add_func ("/honesty/stale-scene-is-rescaled", test_stale_scene_is_rescaled);
  g_test_add_func ("/honesty/nanoseconds-fill-their-pixels", test_nanoseconds_fill_their_pixels);
  g_test_add_func ("/honesty/counter-keeps-spikes", test_counter_keeps_spikes);
  return g_test_run ();
}
