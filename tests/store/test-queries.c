/* Writes random events, keeps them in a plain list, and compares every query with a scan of that.
 */
#include <math.h>

#include "query/cursor.h"
#include "query/frame.h"
#include "query/stats.h"
#include "store/strip.h"
#include "store/writer.h"
#include "support/trace-text.h"

#define N_EVENTS 45000
#define N_TRACKS 3
#define N_SITES 12

typedef struct {
  const char *name;
  WplWriterFlags flags;
  int64_t origin_ns;
  gboolean unfinished;
} Way;

typedef struct {
  WplTrace *trace;
  WplWriter *writer;
  GArray *events; /* in the trace's time; WPL_FIELD_EXTERNAL is the index */
  int64_t end_ns;
  WplId tracks[N_TRACKS];
} World;

static int64_t
random_scale (int max_bits)
{
  return g_test_rand_int_range (0, 1 << g_test_rand_int_range (0, max_bits));
}

/* Two streams of one GPU and one of another, with instants, overlap, stalls and late arrivals. */
static void
make_events (World *world, const WplId *sites)
{
  int64_t time_ns[N_TRACKS] = {0};

  for (int i = 0; i < N_EVENTS; i++) {
    int track = i % 8 < 6 ? 0 : i % 8 - 5;
    WplEvent event = {.track = world->tracks[track], .correlation = i % 11 ? i / 3 + 1 : 0};
    int64_t *clock_ns = &time_ns[track];

    *clock_ns += random_scale (i % 3000 ? 9 + 2 * MIN (track, 1) : 22);
    event.start_ns = *clock_ns;
    event.end_ns = *clock_ns + random_scale (i % 997 ? 10 : 20);
    *clock_ns = i % 17 ? event.end_ns : *clock_ns;
    event.site = sites[i % 9001 ? g_test_rand_int_range (1, N_SITES) : 0];
    event.fields[WPL_FIELD_BYTES] = i % 5 ? 0 : g_test_rand_int_range (-100, 100000);
    world->end_ns = MAX (world->end_ns, event.end_ns);
    g_array_append_val (world->events, event);
  }

  WplEvent *events = (WplEvent *) world->events->data;

  for (int i = 0; i < N_EVENTS; i += g_test_rand_int_range (1, 40)) {
    int64_t other = i + random_scale (15);
    WplEvent event = events[i];

    other = MIN (other, N_EVENTS - 1);
    events[i] = events[other];
    events[other] = event;
  }
}

static void
set_up (World *world, gconstpointer data)
{
  const Way *way = data;
  g_autofree char *path = wpl_test_build_temp_path ("queries.warp");
  WplWriter *writer = wpl_writer_new (path, way->flags | WPL_WRITER_OVERWRITE, NULL);
  WplId sites[N_SITES];

  wpl_writer_set_origin (writer, way->origin_ns);
  wpl_writer_add_process (writer, &(WplProcess) WPL_PROCESS_INIT);
  wpl_writer_add_device (writer, &(WplDevice){0});
  wpl_writer_add_device (writer, &(WplDevice){0});
  for (int i = 0; i < N_TRACKS; i++)
    world->tracks[i] = wpl_writer_intern_track (
        writer, &(WplTrack){WPL_TRACK_STREAM, 1, 1 + i / 2, .native_id = i});
  for (int i = 0; i < N_SITES; i++) {
    WplSite site = {i == 1 ? WPL_KIND_MEMCPY : WPL_KIND_KERNEL, .registers = i};

    site.kind = i == 2 ? WPL_KIND_GENERIC : site.kind;
    sites[i] = wpl_writer_intern_site (writer, &site);
  }

  world->events = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  make_events (world, sites);
  for (int i = 0; i < N_EVENTS; i++) {
    g_array_index (world->events, WplEvent, i).fields[WPL_FIELD_EXTERNAL] = i;

    WplEvent event = g_array_index (world->events, WplEvent, i);

    event.start_ns += way->origin_ns;
    event.end_ns += way->origin_ns;
    wpl_writer_add_event (writer, &event);
    if (way->unfinished && (i % 5000 == 0 || i == N_EVENTS - 1)) {
      g_autoptr (WplTrace) before = world->trace;

      g_assert_true (wpl_writer_commit (writer, NULL));
      world->trace = before ? wpl_trace_refresh (before, NULL) : wpl_trace_open (path, NULL);
    }
  }
  if (!way->unfinished) {
    g_assert_true (wpl_writer_finish (writer, NULL));
    world->trace = wpl_trace_open (path, NULL);
  }
  world->writer = writer;
  g_assert_cmpint (wpl_trace_get_n_events (world->trace), ==, N_EVENTS);
}

static void
tear_down (World *world, gconstpointer data)
{
  g_assert_cmpuint (wpl_trace_get_n_problems (world->trace), ==, 0);
  wpl_writer_free (world->writer);
  wpl_trace_unref (world->trace);
  g_array_unref (world->events);
}

static const WplEvent *
get_event (const World *world, int64_t index)
{
  return &g_array_index (world->events, WplEvent, index);
}

/* Of any length, and often with an edge exactly on an event's. */
static WplView
random_view (const World *world)
{
  const WplEvent *event = get_event (world, g_test_rand_int_range (0, N_EVENTS));
  int64_t span_ns =
      1 + (2 * world->end_ns >> g_test_rand_int_range (0, g_test_rand_bit () ? 5 : 24));
  int64_t start_ns = (g_test_rand_bit () ? event->start_ns : event->end_ns) -
                     span_ns * g_test_rand_int_range (0, 3) / 2;

  return (WplView){start_ns, start_ns + span_ns, g_test_rand_int_range (1, 400)};
}

static WplFilter
random_filter (const World *world, uint8_t sites[N_SITES + 1])
{
  WplFilter filter = WPL_FILTER_ALL;

  if (g_test_rand_int_range (0, 5) > 0) {
    WplView view = random_view (world);

    filter.start_ns = view.start_ns;
    filter.end_ns = view.end_ns;
  }
  filter.touching = g_test_rand_bit ();
  switch (g_test_rand_int_range (0, 7)) {
  case 0:
    filter.kinds = WPL_KINDS (WPL_KIND_MEMCPY);
    break;
  case 1:
    filter.device = 2;
    break;
  case 2:
    filter.tracks = world->tracks;
    filter.n_tracks = 1;
    break;
  case 3:
    for (int site = 0; site <= N_SITES; site++)
      sites[site] = site == 1 || g_test_rand_int_range (0, 20) == 0;
    filter.sites = sites;
    filter.n_sites = N_SITES + 1;
    break;
  case 4:
    filter = (WplFilter) WPL_FILTER_ALL;
    filter.correlation = g_test_rand_int_range (1, N_EVENTS / 3);
    break;
  default:
    break;
  }
  return filter;
}

static gboolean
touches (const WplEvent *event, int64_t start_ns, int64_t end_ns)
{
  return event->start_ns < end_ns && (event->start_ns >= start_ns || event->end_ns > start_ns);
}

static gboolean
matches (const World *world, const WplFilter *filter, const WplEvent *event)
{
  return touches (event, filter->start_ns, filter->end_ns) &&
         (filter->touching || event->start_ns >= filter->start_ns) &&
         (!filter->kinds ||
          filter->kinds & WPL_KINDS (wpl_trace_get_site (world->trace, event->site)->kind)) &&
         (!filter->device ||
          filter->device == wpl_trace_get_track (world->trace, event->track)->device) &&
         (!filter->tracks || filter->tracks[0] == event->track) &&
         (!filter->sites || filter->sites[event->site]) &&
         (!filter->correlation || filter->correlation == event->correlation);
}

static void
assert_is_original (const World *world, const WplEvent *event)
{
  const WplEvent *want = get_event (world, event->fields[WPL_FIELD_EXTERNAL]);

  g_assert_true (event->start_ns == want->start_ns && event->end_ns == want->end_ns &&
                 event->track == want->track && event->site == want->site &&
                 event->correlation == want->correlation);
  g_assert_cmpmem (event->fields, sizeof event->fields, want->fields, sizeof want->fields);
}

static void
check_cursors (World *world)
{
  for (int round = 0; round < 60; round++) {
    uint8_t sites[N_SITES + 1];
    WplFilter filter = random_filter (world, sites);
    WplCursorOrder order = round % 3;
    g_autoptr (WplCursor) cursor = wpl_cursor_new (world->trace, &filter, order, NULL);
    g_autofree uint8_t *seen = g_malloc0 (N_EVENTS);
    int64_t last_key = INT64_MIN;
    WplEvent event;

    while (wpl_cursor_next (cursor, &event)) {
      int64_t key = order == WPL_CURSOR_BACKWARD ? -event.start_ns : event.start_ns;

      assert_is_original (world, &event);
      g_assert_true (order == WPL_CURSOR_ANY_ORDER || key >= last_key);
      seen[event.fields[WPL_FIELD_EXTERNAL]]++;
      last_key = key;
    }
    for (int i = 0; i < N_EVENTS; i++)
      g_assert_cmpint (seen[i], ==, matches (world, &filter, get_event (world, i)));
  }
}

static void
check_lanes_never_overlap (World *world)
{
  for (WplId track = 1; track <= wpl_trace_get_n_tracks (world->trace); track++) {
    for (uint32_t depth = 0; depth < wpl_trace_get_n_lanes (world->trace, track); depth++) {
      WplFilter filter = {INT64_MIN,     INT64_MAX,        .tracks = &track,
                          .n_tracks = 1, .one_lane = TRUE, .depth = depth};
      g_autoptr (WplCursor) cursor =
          wpl_cursor_new (world->trace, &filter, WPL_CURSOR_FORWARD, NULL);
      WplEvent last = {INT64_MIN, INT64_MIN};
      WplEvent event;

      while (wpl_cursor_next (cursor, &event)) {
        g_assert_cmpuint (event.depth, ==, depth);
        g_assert_false (event.start_ns < last.end_ns && last.start_ns < event.end_ns);
        last = event.end_ns > last.end_ns ? event : last;
      }
    }
  }
}

static void
check_site_statistics (World *world, const WplFilter *filter, WplId site, const WplTally *got)
{
  WplTally want = {.min_ns = INT64_MAX};

  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < N_EVENTS; i++) {
      const WplEvent *event = get_event (world, i);
      int64_t duration_ns = wpl_event_get_duration (event);

      if (event->site != site || !matches (world, filter, event))
        continue;
      if (pass == 1) {
        want.squares_ns2 +=
            pow ((double) duration_ns - (double) want.total_ns / (double) want.count, 2);
        continue;
      }
      want =
          (WplTally){want.count + 1, want.total_ns + duration_ns, MIN (want.min_ns, duration_ns),
                     MAX (want.max_ns, duration_ns), want.bytes + event->fields[WPL_FIELD_BYTES]};
    }
  }
  g_assert_cmpint (got->count, ==, want.count);
  g_assert_cmpint (got->total_ns, ==, want.total_ns);
  g_assert_cmpint (got->min_ns, ==, want.count ? want.min_ns : 0);
  g_assert_cmpint (got->max_ns, ==, want.max_ns);
  g_assert_cmpint (got->bytes, ==, want.bytes);
  g_assert_cmpfloat_with_epsilon (got->squares_ns2, want.squares_ns2,
                                  1e-9 * want.squares_ns2 + 1e-6);
}

static void
check_statistics (World *world)
{
  for (int round = 0; round < 40; round++) {
    uint8_t sites[N_SITES + 1];
    WplFilter filter = random_filter (world, sites);
    g_autofree WplTally *tallies = wpl_stats_by_site (world->trace, &filter, NULL);
    WplEvent longest;
    int64_t longest_ns = -1;

    for (WplId site = 1; site <= 4; site++)
      check_site_statistics (world, &filter, site, &tallies[site]);
    for (WplId site = 1; site <= N_SITES; site++)
      longest_ns = tallies[site].count ? MAX (longest_ns, tallies[site].max_ns) : longest_ns;
    g_assert_cmpint (wpl_frame_find_longest (world->trace, &filter, &longest), ==, longest_ns >= 0);
    g_assert_true (longest_ns < 0 || (wpl_event_get_duration (&longest) == longest_ns &&
                                      matches (world, &filter, &longest)));
  }
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  int64_t first = ((const WplEvent *) a)->start_ns;
  int64_t second = ((const WplEvent *) b)->start_ns;

  return (first > second) - (first < second);
}

static void
check_gpu_time (World *world)
{
  g_autoptr (GArray) sorted = g_array_copy (world->events);

  g_array_sort (sorted, compare_starts);
  for (int round = 0; round < 45; round++) {
    WplView view = round < 3 ? (WplView){INT64_MIN, INT64_MAX} : random_view (world);
    WplFilter filter = {view.start_ns, view.end_ns, TRUE, WPL_KINDS_GPU_WORK, .device = round % 3};
    WplGpuTime got = wpl_stats_gpu_time (world->trace, filter.device, view.start_ns, view.end_ns);
    WplGpuTime want = {0};
    gboolean any = FALSE;

    for (int i = 0; i < N_EVENTS; i++) {
      const WplEvent *event = &g_array_index (sorted, WplEvent, i);
      int64_t start_ns = MAX (event->start_ns, view.start_ns);
      int64_t end_ns = MIN (event->end_ns, view.end_ns);

      if (!matches (world, &filter, event))
        continue;
      if (!any)
        want.start_ns = want.end_ns = start_ns;
      any = TRUE;
      want.busy_ns += MAX (0, end_ns - MAX (start_ns, want.end_ns));
      want.end_ns = MAX (want.end_ns, end_ns);
    }
    g_assert_cmpint (got.start_ns, ==, want.start_ns);
    g_assert_cmpint (got.end_ns, ==, want.end_ns);
    g_assert_cmpint (got.busy_ns, ==, want.busy_ns);
  }
}

static void
paint_naively (const WplEvent *event, const int64_t *edges, uint32_t width_px, WplColumn *columns)
{
  uint32_t size_class = wpl_size_class (wpl_event_get_duration (event));

  for (uint32_t x = 0; x < width_px && edges[x] <= event->end_ns; x++) {
    gboolean starts = event->start_ns >= edges[x] && event->start_ns < edges[x + 1];
    /* A column that covers no time shows the event that is under way at its edge. */
    gboolean under_way = event->start_ns <= edges[x] && edges[x] < event->end_ns;

    if (!starts && !under_way)
      continue;
    columns[x].starts += starts;
    columns[x].busy_ns += MIN (event->end_ns, edges[x + 1]) - MAX (event->start_ns, edges[x]);
    if (size_class > columns[x].size_class ||
        (size_class == columns[x].size_class && event->site > columns[x].site)) {
      columns[x].size_class = size_class;
      columns[x].site = event->site;
    }
  }
}

static void
check_frame (World *world, const WplView *view)
{
  size_t width_px = view->width_px;
  WplFilter filter = {INT64_MIN, INT64_MAX, .tracks = world->tracks, .n_tracks = 1};
  g_autofree int64_t *edges = g_new (int64_t, width_px + 1);
  g_autofree WplColumn *got = g_new (WplColumn, 3 * width_px);
  g_autofree WplColumn *want = g_new0 (WplColumn, 3 * width_px);
  g_autofree int32_t *groups = g_new (int32_t, wpl_trace_get_n_sites (world->trace) + 1);
  g_autoptr (GArray) wide = g_array_new (FALSE, FALSE, sizeof (WplEvent));
  double pixel_ns = (double) (view->end_ns - view->start_ns) / (double) width_px;
  guint n_wide = 0;

  wpl_view_get_edges (world->trace, view, edges);
  for (size_t x = 0; x <= width_px; x++)
    g_assert_cmpfloat (fabs ((double) (edges[x] - view->start_ns) - pixel_ns * (double) x), <=,
                       MAX (pixel_ns, 1));
  for (WplId site = 0; site <= wpl_trace_get_n_sites (world->trace); site++)
    groups[site] = site == 1 || site == 2 ? (int32_t) site - 1 : -1;

  for (int i = 0; i < N_EVENTS; i++) {
    const WplEvent *event = get_event (world, i);

    if (event->track != world->tracks[0])
      continue;
    n_wide +=
        touches (event, view->start_ns, view->end_ns) &&
        wpl_event_get_duration (event) * (int64_t) width_px >= 3 * (view->end_ns - view->start_ns);
    if (!touches (event, edges[0], edges[width_px]))
      continue;
    paint_naively (event, edges, width_px, want);
    if (groups[event->site] >= 0)
      paint_naively (event, edges, width_px, want + (groups[event->site] + 1) * width_px);
  }

  wpl_frame_fill (world->trace, &filter, view, got);
  g_assert_true (
      wpl_frame_fill_groups (world->trace, &filter, view, groups, 2, got + width_px, NULL));
  for (size_t i = 0; i < 3 * width_px; i++) {
    g_assert_cmpint (got[i].busy_ns, ==, want[i].busy_ns);
    g_assert_cmpint (got[i].starts, ==, want[i].starts);
    g_assert_cmpuint (got[i].site, ==, want[i].site);
  }
  wpl_frame_list_wide_events (world->trace, &filter, view, 3, wide);
  g_assert_cmpuint (wide->len, ==, n_wide);
}

static void
test_like_a_scan (World *world, gconstpointer data)
{
  check_cursors (world);
  check_lanes_never_overlap (world);
  check_statistics (world);
  check_gpu_time (world);
  for (int round = 0; round < 40; round++) {
    WplView view = random_view (world);

    check_frame (world, &view);
  }
}

int
main (int argc, char **argv)
{
  static const Way ways[] = {
      {"/queries/as-recorded", 0, INT64_C (1790000000123456789)},
      {"/queries/while-recording", 0, 0, .unfinished = TRUE},
      {"/queries/imported-across-zero", WPL_WRITER_UNORDERED, -1234567},
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (ways); i++)
    g_test_add (ways[i].name, World, &ways[i], set_up, test_like_a_scan, tear_down);
  return g_test_run ();
}
