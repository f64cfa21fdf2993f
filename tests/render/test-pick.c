#include "shot.h"
#include "support/trace-text.h"

static const char program[] = "range step 0 100\n"
                              "runtime cudaLaunchKernel 10 20 corr=1\n"
                              "kernel a 200 300 corr=1 grid=80,2,1 block=256,1,1\n"
                              "kernel b 400 400\n"
                              "kernel a 500 600 stream=8\n"
                              "memcpy HtoD 700 900 bytes=2000 from=pageable stream=8\n";

static WplSpot
pick (Shot *shot, const char *title, double column)
{
  return wpl_pick_at (&shot->picture, SHOT_TITLE_WIDTH + column,
                      shot_get_band (shot, title, 0).y + 4);
}

static Shot *
take (void)
{
  Shot *shot = shot_new (wpl_test_trace_new (program));

  shot_take (shot, 0, SHOT_CHART_WIDTH);
  return shot;
}

static void
test_thin_events_are_easy_to_hit (void)
{
  g_autoptr (Shot) shot = take ();

  g_assert_true (pick (shot, "Stream 7", 402).has_event);
  g_assert_cmpint (pick (shot, "Stream 7", 402).event.start_ns, ==, 400);
  g_assert_false (pick (shot, "Stream 7", 410).has_event);
  g_assert_false (pick (shot, "b", 250).has_event);
}

static void
test_derived_rows_give_the_real_event (void)
{
  g_autoptr (Shot) shot = take ();
  WplSpot copy = pick (shot, "Copies to GPU", 800);
  WplSpot range = pick (shot, "Ranges on GPU", 250);
  WplEvent event;

  g_assert_true (wpl_pick_resolve (shot->rows, &copy, &event));
  g_assert_cmpuint (wpl_trace_get_track (shot->rows->trace, event.track)->kind, ==,
                    WPL_TRACK_STREAM);
  g_assert_true (wpl_pick_resolve (shot->rows, &range, &event));
  g_assert_cmpint (event.end_ns, ==, 100);
}

static void
test_steps_stay_in_their_band (void)
{
  g_autoptr (Shot) shot = take ();
  WplSpot in_stream = pick (shot, "Stream 7", 250);
  WplSpot by_name = pick (shot, "a", 250);

  g_assert_true (wpl_pick_step (shot->rows, &in_stream, TRUE));
  g_assert_cmpint (in_stream.event.start_ns, ==, 400);
  g_assert_false (wpl_pick_step (shot->rows, &in_stream, TRUE));
  g_assert_true (wpl_pick_step (shot->rows, &by_name, TRUE));
  g_assert_cmpint (by_name.event.start_ns, ==, 500);
  g_assert_true (wpl_pick_step (shot->rows, &by_name, FALSE));
  g_assert_cmpint (by_name.event.start_ns, ==, 200);
}

static void
test_ties_are_each_visited_once (void)
{
  g_autoptr (WplTrace) trace =
      wpl_test_trace_new ("kernel k 5 9 stream=1\nkernel k 5 9 stream=2\nkernel k 5 5 stream=2\n"
                          "kernel k 5 5 stream=2\nkernel k 5 7 stream=1\nkernel k 6 7 stream=3");

  for (int forward = FALSE; forward <= TRUE; forward++) {
    WplEvent event = {.start_ns = forward ? 5 : 6};
    int count = 0;

    while (count < 20 &&
           wpl_pick_find_next (trace, (WplFilter) WPL_FILTER_ALL, &event, forward, NULL))
      count++;
    /* The two instants cannot be told apart, so they count as one. */
    g_assert_cmpint (count, ==, 5);
  }
}

static void
assert_hint (Shot *shot, const char *title, double column, const char *expected)
{
  WplSpot spot = pick (shot, title, column);
  g_auto (WplHint) hint = wpl_hint_at (&shot->picture, &spot, SHOT_TITLE_WIDTH + column,
                                       shot_get_band (shot, title, 0).y);
  g_autofree char *text = g_strjoin ("\n", hint.title, hint.body, NULL);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_hints (void)
{
  g_autoptr (Shot) shot = take ();

  assert_hint (shot, "Stream 7", 250, "a\n100 ns, from 200 ns\nGrid 80×2, block 256");
  assert_hint (shot, "Stream 8", 800,
               "Memcpy HtoD\n200 ns, from 700 ns\n1.95 KiB at 10.0 GB/s\nPageable host memory");
  assert_hint (shot, "Ranges on GPU", 250, "step\n100 ns on the GPU, from 200 ns");
  assert_hint (shot, "Stream 7", 900, "");
}

static void
test_arrow_starts_in_view (void)
{
  g_autoptr (Shot) shot = shot_new (wpl_test_trace_new ("runtime cudaLaunchKernel 0 10500 corr=1\n"
                                                        "kernel k 10600 10900 corr=1\n"));
  g_autoptr (GArray) work = g_array_new (FALSE, FALSE, sizeof (WplEvent));

  shot_take (shot, 10000, 11024);

  WplBand calls = shot_get_band (shot, "Thread 1", 0);
  WplSpot call = wpl_pick_at (&shot->picture, SHOT_TITLE_WIDTH + 100, calls.y + 5);
  WplSpot kernel = wpl_pick_at (&shot->picture, SHOT_TITLE_WIDTH + 700,
                                shot_get_band (shot, "Stream 7", 0).y + 5);
  WplColor before = shot_get_pixel (shot, 8, calls.y - 3);

  g_array_append_val (work, kernel.event);
  shot->picture.launch = &call.event;
  shot->picture.work = work;
  shot_paint (shot);
  g_assert_cmphex (shot_get_pixel (shot, 8, calls.y - 3), !=, before);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pick/thin-events-are-easy-to-hit", test_thin_events_are_easy_to_hit);
  g_test_add_func ("/pick/derived-rows-give-the-real-event", test_derived_rows_give_the_real_event);
  g_test_add_func ("/pick/steps-stay-in-their-band", test_steps_stay_in_their_band);
  g_test_add_func ("/pick/ties-are-each-visited-once", test_ties_are_each_visited_once);
  g_test_add_func ("/pick/hints", test_hints);
  g_test_add_func ("/pick/arrow-starts-in-view", test_arrow_starts_in_view);
  return g_test_run ();
}
