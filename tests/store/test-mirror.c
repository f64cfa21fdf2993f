/* A trace's feed, and the copy that is made of it. */
#include "query/stats.h"
#include "store/feed.h"
#include "store/mirror.h"
#include "store/writer.h"
#include "support/trace-text.h"

#define N_ROUNDS 8

static char *
write_original (const char *name, int n_kernels)
{
  g_autoptr (GString) text = g_string_new ("device G\nproblem lost 'Some were.' count=2\n");
  char *path = wpl_test_build_temp_path (name);

  for (int i = 0; i < n_kernels; i++)
    g_string_append_printf (text, "kernel k%d %d %d stream=%d\n", g_test_rand_int_range (0, 9),
                            i * 1000, i * 1000 + g_test_rand_int_range (1, 999), i % 3);
  wpl_test_write_trace (path, text->str);
  return path;
}

static GByteArray *
read_feed (const char *path, uint32_t revision)
{
  g_autoptr (WplFeed) feed = wpl_feed_new (path, revision, NULL);
  GByteArray *bytes = g_byte_array_new ();

  g_assert_true (wpl_feed_poll (feed, FALSE, NULL));
  while (!wpl_feed_has_ended (feed)) {
    g_autoptr (GBytes) piece = wpl_feed_take (feed, NULL);

    g_byte_array_append (bytes, g_bytes_get_data (piece, NULL), g_bytes_get_size (piece));
  }
  return bytes;
}

static void
write_in_pieces (WplMirror *mirror, const guint8 *bytes, int size)
{
  for (int done = 0; done < size;) {
    int piece = g_test_rand_int_range (1, MIN (size - done, 5000) + 1);

    g_assert_true (wpl_mirror_write (mirror, bytes + done, piece, NULL));
    done += piece;
  }
}

static void
assert_same (const char *path, const char *copy_path)
{
  g_autoptr (WplTrace) original = wpl_trace_open (path, NULL);
  g_autoptr (WplTrace) copy = wpl_trace_open (copy_path, NULL);
  WplFilter filter = WPL_FILTER_ALL;

  /* A span makes it read the events, and not the stored totals. */
  filter.start_ns = 123456;
  filter.end_ns = 7654321;
  g_autofree WplTally *expected = wpl_stats_by_site (original, &filter, NULL);
  g_autofree WplTally *found = wpl_stats_by_site (copy, &filter, NULL);

  g_assert_cmpint (wpl_trace_get_state (copy), ==, WPL_TRACE_COMPLETE);
  g_assert_null (wpl_trace_get_meta (copy, WPL_META_REMOTE_HOST));
  g_assert_cmpint (wpl_trace_get_n_events (copy), ==, wpl_trace_get_n_events (original));
  g_assert_cmpint (wpl_trace_get_n_problems (copy), ==, 1);
  for (WplId site = 1; site <= wpl_trace_get_n_sites (original); site++)
    g_assert_cmpint (found[site].total_ns, ==, expected[site].total_ns);
}

static void
test_resumes_after_any_cut (void)
{
  g_autofree char *path = write_original ("cut.warp", 30000);
  g_autofree char *copy_path = wpl_test_build_temp_path ("resumed.warp");
  g_autoptr (GByteArray) whole = read_feed (path, 0);

  for (int round = 0; round < N_ROUNDS; round++) {
    WplMirror *mirror = wpl_mirror_new (copy_path, TRUE, "host", path, NULL);

    write_in_pieces (mirror, whole->data, g_test_rand_int_range (0, (int) whole->len));
    g_assert_false (wpl_mirror_is_whole (mirror));
    wpl_mirror_free (mirror);

    mirror = wpl_mirror_resume (copy_path, NULL);
    g_autoptr (GByteArray) rest = read_feed (path, wpl_mirror_get_revision (mirror));
    write_in_pieces (mirror, rest->data, (int) rest->len);
    g_assert_true (wpl_mirror_is_whole (mirror));
    wpl_mirror_free (mirror);
    assert_same (path, copy_path);
  }
}

static char *
write_empty_run (const char *name, int64_t origin_ns)
{
  char *path = wpl_test_build_temp_path (name);
  g_autoptr (WplWriter) writer = wpl_writer_new (path, 0, NULL);

  wpl_writer_set_origin (writer, origin_ns);
  g_assert_true (wpl_writer_finish (writer, NULL));
  return path;
}

static void
test_refuses_another_run (void)
{
  g_autofree char *path = write_empty_run ("first.warp", 1000);
  g_autofree char *other_path = write_empty_run ("second.warp", 2000);
  g_autoptr (GByteArray) bytes = read_feed (other_path, 0);
  g_autoptr (GError) error = NULL;
  WplMirror *mirror = wpl_mirror_resume (path, NULL);

  g_assert_false (wpl_mirror_write (mirror, bytes->data, bytes->len, &error));
  g_assert_nonnull (strstr (error->message, "another run"));
  wpl_mirror_free (mirror);

  g_autoptr (WplTrace) trace = wpl_trace_open (path, NULL);

  g_assert_cmpint (wpl_trace_get_origin (trace), ==, 1000);
}

static void
test_refuses_damage (void)
{
  g_autofree char *path = write_original ("small.warp", 5);
  g_autofree char *copy_path = wpl_test_build_temp_path ("damaged.warp");
  int n_refused = 0;

  for (int round = 0; round < 3 * N_ROUNDS; round++) {
    g_autoptr (GByteArray) bytes = read_feed (path, 0);
    g_autoptr (WplMirror) mirror = wpl_mirror_new (copy_path, TRUE, "host", path, NULL);
    g_autoptr (GError) error = NULL;

    for (int i = 0; i < 3; i++)
      bytes->data[g_test_rand_int_range (0, (int) bytes->len)] = (guint8) g_test_rand_int ();
    if (!wpl_mirror_write (mirror, bytes->data, bytes->len, &error)) {
      g_assert_nonnull (error);
      n_refused++;
    }
  }
  g_assert_cmpint (n_refused, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mirror/resumes-after-any-cut", test_resumes_after_any_cut);
  g_test_add_func ("/mirror/refuses-damage", test_refuses_damage);
  g_test_add_func ("/mirror/refuses-another-run", test_refuses_another_run);
  return g_test_run ();
}
