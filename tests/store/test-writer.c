#include <glib/gstdio.h>
#include <sqlite3.h>

#include "base/error.h"
#include "query/cursor.h"
#include "query/stats.h"
#include "store/writer.h"
#include "support/trace-text.h"

typedef struct {
  char *path;
  WplWriter *writer;
  WplId track;
  WplId site;
  WplTrace *trace;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer flags)
{
  fixture->path = wpl_test_build_temp_path ("写 ?#%41\xff.warp");
  fixture->writer = wpl_writer_new (fixture->path, GPOINTER_TO_INT (flags), NULL);
  fixture->track = wpl_writer_intern_track (fixture->writer, &(WplTrack){WPL_TRACK_STREAM});
  fixture->site = wpl_writer_intern_site (
      fixture->writer,
      &(WplSite){WPL_KIND_KERNEL, wpl_writer_intern_string (fixture->writer, "_Z4axpyPf")});
}

static void
tear_down (Fixture *fixture, gconstpointer flags)
{
  g_clear_pointer (&fixture->writer, wpl_writer_free);
  g_clear_pointer (&fixture->trace, wpl_trace_unref);
  g_assert_cmpint (g_unlink (fixture->path), ==, 0);
  g_free (fixture->path);
}

static void
add (Fixture *fixture, int64_t start_ns, int64_t end_ns)
{
  wpl_writer_add_event (fixture->writer, &(WplEvent){start_ns, end_ns, .track = fixture->track,
                                                     .site = fixture->site});
}

static WplTrace *
finish (Fixture *fixture)
{
  g_autoptr (GError) error = NULL;

  wpl_writer_finish (fixture->writer, &error);
  g_assert_no_error (error);
  g_clear_pointer (&fixture->writer, wpl_writer_free);
  fixture->trace = wpl_trace_open (fixture->path, &error);
  g_assert_no_error (error);
  return fixture->trace;
}

static void
test_keeps_the_directory (Fixture *fixture, gconstpointer flags)
{
  WplWriter *writer = fixture->writer;
  WplProcess process = {41, 40, .rank = 3, .exit_status = -1, .clock_shift_ns = -5};
  WplId process_id = wpl_writer_add_process (writer, &process);
  WplId calls = wpl_writer_intern_track (
      writer, &(WplTrack){WPL_TRACK_RUNTIME_API, process_id, .native_id = 7});
  WplId stream =
      wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_STREAM, process_id, .native_id = 7});
  WplId device = wpl_writer_add_device (writer, &(WplDevice){.memory_bytes = INT64_C (80) << 30});
  WplId damaged = wpl_writer_intern_string (writer, "a\xff");

  g_assert_true (wpl_writer_commit (writer, NULL));
  wpl_writer_edit_process (writer, process_id)->exit_status = 137;
  wpl_writer_name_thread (writer, process_id, 7, "loader");
  wpl_writer_set_meta (writer, WPL_META_COMMAND, "./app");
  add (fixture, 1000, 1500);

  WplTrace *trace = finish (fixture);

  g_assert_cmpint (wpl_trace_get_process (trace, process_id)->exit_status, ==, 137);
  g_assert_cmpint (wpl_trace_get_process (trace, process_id)->clock_shift_ns, ==, -5);
  g_assert_cmpint (wpl_trace_get_device (trace, device)->memory_bytes, ==, INT64_C (80) << 30);
  g_assert_cmpstr (wpl_trace_get_string (trace, wpl_trace_get_track (trace, calls)->name), ==,
                   "loader");
  g_assert_cmpuint (wpl_trace_get_track (trace, stream)->name, ==, 0);
  g_assert_cmpstr (wpl_trace_get_string (trace, damaged), ==, "a\xef\xbf\xbd");
  g_assert_cmpstr (wpl_trace_get_meta (trace, WPL_META_COMMAND), ==, "./app");
  g_assert_cmpstr (wpl_trace_get_site_name (trace, fixture->site), ==, "axpy(float*)");
  g_assert_cmpstr (wpl_trace_get_site_short_name (trace, fixture->site), ==, "axpy");
  g_assert_cmpstr (wpl_trace_get_string (trace, 999), ==, "");
  g_assert_cmpint (wpl_trace_get_origin (trace), ==, 1000);
}

static void
test_counts_impossible_times (Fixture *fixture, gconstpointer flags)
{
  add (fixture, 10, 5);
  add (fixture, 0, INT64_MAX);
  add (fixture, -WPL_TIME_LIMIT_NS, WPL_TIME_LIMIT_NS);

  WplTrace *trace = finish (fixture);

  g_assert_cmpint (wpl_stats_gpu_time (trace, 0, INT64_MIN, INT64_MAX).busy_ns, ==,
                   2 * WPL_TIME_LIMIT_NS);
  g_assert_cmpstr (wpl_trace_get_problem (trace, 0).kind, ==, "impossible-times");
  g_assert_cmpint (wpl_trace_get_problem (trace, 0).count, ==, 2);
}

static void
test_folds_equal_problems (Fixture *fixture, gconstpointer flags)
{
  wpl_writer_set_origin (fixture->writer, 100);
  wpl_writer_add_problem (fixture->writer,
                          &(WplProblem){"lost", "Gone.", WPL_SEVERITY_LOSS, 0, 2, 300, 400});
  g_assert_true (wpl_writer_commit (fixture->writer, NULL));
  wpl_writer_add_problem (fixture->writer,
                          &(WplProblem){"lost", "Gone.", WPL_SEVERITY_LOSS, 0, 3, 150, 200});

  WplProblem problem = wpl_trace_get_problem (finish (fixture), 0);

  g_assert_cmpuint (wpl_trace_get_n_problems (fixture->trace), ==, 1);
  g_assert_true (problem.count == 5 && problem.start_ns == 50 && problem.end_ns == 300);
}

static void
test_parents_go_above_children (Fixture *fixture, gconstpointer flags)
{
  WplEvent event;

  for (int64_t depth = 3; depth >= 0; depth--)
    add (fixture, depth / 2, 10 - depth);

  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (finish (fixture), &(WplFilter) WPL_FILTER_ALL, WPL_CURSOR_FORWARD, NULL);

  for (uint32_t depth = 0; depth <= 3; depth++) {
    g_assert_true (wpl_cursor_next (cursor, &event));
    g_assert_true (event.depth == depth && event.end_ns == 10 - depth);
  }
}

/* A second process hands in its work long after the first's has left the writer's memory. */
static void
test_busy_time_with_very_late_work (Fixture *fixture, gconstpointer flags)
{
  const int64_t n_events = 90000;

  for (int64_t i = 0; i < n_events; i++)
    add (fixture, 10 * i, 10 * i + 4);
  for (int64_t i = 0; i < n_events; i++)
    add (fixture, 10 * i + 2, 10 * i + 7);
  g_assert_cmpint (wpl_stats_gpu_time (finish (fixture), 0, INT64_MIN, INT64_MAX).busy_ns, ==,
                   7 * n_events);

  g_assert_cmpuint (wpl_trace_get_n_lanes (fixture->trace, fixture->track), ==, 2);
}

static void
test_deep_pile_is_kept (Fixture *fixture, gconstpointer flags)
{
  for (int64_t i = 0; i < 1500; i++)
    add (fixture, i, 2000);
  g_assert_cmpuint (wpl_trace_get_n_lanes (finish (fixture), fixture->track), ==, 1500);
}

static void
test_summary_is_plain_sql (Fixture *fixture, gconstpointer flags)
{
  sqlite3 *database = NULL;
  sqlite3_stmt *statement = NULL;

  for (int64_t i = 0; i < 10000; i++)
    add (fixture, 10 * i, 10 * i + 12);
  finish (fixture);
  sqlite3_open (fixture->path, &database);
  sqlite3_prepare_v2 (database,
                      "SELECT text || ' ' || count || ' ' || total_ns FROM summary JOIN site ON "
                      "site.id = site JOIN string ON string.id = name",
                      -1, &statement, NULL);
  g_assert_cmpint (sqlite3_step (statement), ==, SQLITE_ROW);
  g_assert_cmpstr ((const char *) sqlite3_column_text (statement, 0), ==, "_Z4axpyPf 10000 120000");
  g_assert_cmpint (sqlite3_step (statement), ==, SQLITE_DONE);
  sqlite3_finalize (statement);
  sqlite3_close (database);
}

static void
test_never_replaces_by_accident (Fixture *fixture, gconstpointer flags)
{
  g_autoptr (GError) error = NULL;

  add (fixture, 1, 2);
  g_assert_null (wpl_writer_new (fixture->path, WPL_WRITER_OVERWRITE, &error));
  g_assert_nonnull (strstr (error->message, "being recorded"));
  g_clear_error (&error);
  g_assert_null (wpl_writer_new (fixture->path, 0, &error));
  g_assert_error (error, WPL_ERROR, WPL_ERROR_EXISTS);
  g_assert_cmpint (wpl_trace_get_n_events (finish (fixture)), ==, 1);
}

static void
test_can_be_cancelled (Fixture *fixture, gconstpointer flags)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  add (fixture, 1, 2);
  wpl_writer_set_progress (fixture->writer, NULL, NULL, cancellable);
  g_cancellable_cancel (cancellable);
  g_assert_false (wpl_writer_finish (fixture->writer, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run) (Fixture *, gconstpointer);
    WplWriterFlags flags;
  } tests[] = {
      {"/writer/keeps-the-directory", test_keeps_the_directory},
      {"/writer/counts-impossible-times", test_counts_impossible_times},
      {"/writer/folds-equal-problems", test_folds_equal_problems},
      {"/writer/parents-go-above-children", test_parents_go_above_children, WPL_WRITER_UNORDERED},
      {"/writer/busy-time-with-very-late-work", test_busy_time_with_very_late_work},
      {"/writer/deep-pile-is-kept", test_deep_pile_is_kept},
      {"/writer/summary-is-plain-sql", test_summary_is_plain_sql},
      {"/writer/never-replaces-by-accident", test_never_replaces_by_accident},
      {"/writer/can-be-cancelled", test_can_be_cancelled, WPL_WRITER_UNORDERED},
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].name, Fixture, GINT_TO_POINTER (tests[i].flags), set_up, tests[i].run,
                tear_down);
  return g_test_run ();
}
