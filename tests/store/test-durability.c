/* A trace while it is written, after its writer is killed, and after it is damaged. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "query/cursor.h"
#include "query/stats.h"
#include "store/sink.h"
#include "support/trace-text.h"

#define BATCH 3000

static WplWriter *
start_writer (const char *path)
{
  WplWriter *writer = wpl_writer_new (path, WPL_WRITER_OVERWRITE, NULL);

  g_assert_nonnull (writer);
  wpl_writer_intern_track (writer, &(WplTrack){WPL_TRACK_STREAM});
  wpl_writer_intern_site (writer, &(WplSite){WPL_KIND_KERNEL});
  return writer;
}

static gboolean
write_batch (WplWriter *writer, int64_t batch, GError **error)
{
  for (int64_t i = batch * BATCH; i < (batch + 1) * BATCH; i++)
    wpl_writer_add_event (writer, &(WplEvent){1000 * i, 1000 * i + i * i % 997, i + 1, 1, 1});
  return wpl_writer_commit (writer, error);
}

static void
write_whole (const char *path, int n_batches)
{
  g_autoptr (WplWriter) writer = start_writer (path);

  for (int batch = 0; batch < n_batches; batch++)
    g_assert_true (write_batch (writer, batch, NULL));
  g_assert_true (wpl_writer_finish (writer, NULL));
}

static int64_t
count_by_decoding (WplTrace *trace)
{
  g_autoptr (WplCursor) cursor =
      wpl_cursor_new (trace, &(WplFilter) WPL_FILTER_ALL, WPL_CURSOR_FORWARD, NULL);
  int64_t count = 0;

  for (WplEvent event; wpl_cursor_next (cursor, &event); count++)
    g_assert_cmpint (event.start_ns, ==, 1000 * ((int64_t) event.correlation - 1));
  return count;
}

static void
assert_is_whole (WplTrace *trace, int64_t n_events)
{
  g_autofree WplTally *tallies = wpl_stats_by_site (trace, &(WplFilter) WPL_FILTER_ALL, NULL);

  g_assert_cmpint (wpl_trace_get_n_events (trace), ==, n_events);
  g_assert_cmpint (count_by_decoding (trace), ==, n_events);
  g_assert_cmpint (n_events ? tallies[1].count : 0, ==, n_events);
}

static void
assert_is_one_file (const char *path)
{
  static const char *const suffixes[] = {"-wal", "-shm", "-journal"};

  for (size_t i = 0; i < G_N_ELEMENTS (suffixes); i++) {
    g_autofree char *sibling = g_strconcat (path, suffixes[i], NULL);

    g_assert_false (g_file_test (sibling, G_FILE_TEST_EXISTS));
  }
}

static void
test_live_states (gconstpointer journal)
{
  g_autofree char *path = wpl_test_build_temp_path ("live.warp");

  g_setenv ("WARPLINE_JOURNAL", journal, TRUE);
  {
    g_autoptr (WplWriter) writer = start_writer (path);

    g_assert_true (write_batch (writer, 0, NULL));

    g_autoptr (WplTrace) first = wpl_trace_open (path, NULL);
    g_autoptr (WplTrace) unchanged = wpl_trace_refresh (first, NULL);

    g_assert_true (unchanged == first);
    g_assert_true (write_batch (writer, 1, NULL));

    g_autoptr (WplTrace) second = wpl_trace_refresh (first, NULL);

    g_assert_cmpint (wpl_trace_get_state (second), ==, WPL_TRACE_RECORDING);
    g_assert_true (wpl_writer_finish (writer, NULL));
    g_clear_pointer (&writer, wpl_writer_free);

    g_autoptr (WplTrace) last = wpl_trace_refresh (second, NULL);

    g_assert_cmpint (wpl_trace_get_state (last), ==, WPL_TRACE_COMPLETE);
    assert_is_whole (last, INT64_C (2) * BATCH);
    assert_is_whole (second, INT64_C (2) * BATCH);
    assert_is_whole (first, BATCH);
    g_assert_cmpuint (wpl_trace_get_n_problems (last), ==, 0);
  }
  assert_is_one_file (path);
}

/* Writes a byte to `report_fd` at the start and after each commit, until it is killed or fails. */
static G_NORETURN void
write_for_ever (const char *path, int report_fd)
{
  WplWriter *writer = start_writer (path);
  GError *error = NULL;

  for (int64_t batch = 0; write (report_fd, "", 1) == 1 && write_batch (writer, batch, &error);)
    batch++;
  _exit (error != NULL && g_error_matches (error, WPL_ERROR, WPL_ERROR_IO) &&
                 strstr (error->message, "Free some space")
             ? 0
             : 1);
}

/* Kills the writer after `kill_after` reports and a moment or, if that is 0, lets its disk fill. */
static void
check_survival (const char *path, int kill_after)
{
  int64_t n_commits = -1;
  int report[2];
  int status;
  char byte;

  g_assert_cmpint (pipe (report), ==, 0);

  pid_t child = fork ();

  if (child == 0) {
    if (kill_after == 0 && (signal (SIGXFSZ, SIG_IGN) == SIG_ERR ||
                            setrlimit (RLIMIT_FSIZE, &(struct rlimit){300000, 300000}) != 0))
      _exit (2);
    write_for_ever (path, report[1]);
  }
  close (report[1]);
  while (read (report[0], &byte, 1) == 1) {
    if (++n_commits + 1 == kill_after) {
      g_usleep (g_test_rand_int_range (0, 3000));
      kill (child, SIGKILL);
    }
  }
  close (report[0]);
  waitpid (child, &status, 0);
  g_assert_true (kill_after > 0 ? WIFSIGNALED (status) : status == 0 && n_commits > 0);

  g_autoptr (WplTrace) trace = wpl_trace_open (path, NULL);

  g_assert_nonnull (trace);
  assert_is_whole (trace,
                   (n_commits + (wpl_trace_get_n_events (trace) > n_commits * BATCH)) * BATCH);
  g_assert_cmpint (wpl_trace_get_state (trace), ==, WPL_TRACE_INTERRUPTED);
  g_assert_cmpuint (wpl_trace_get_n_problems (trace), ==, 1);
  g_assert_cmpstr (wpl_trace_get_problem (trace, 0).kind, ==, "interrupted");
  assert_is_one_file (path);
}

static void
test_killed_writer (gconstpointer journal)
{
  g_autofree char *path = wpl_test_build_temp_path ("killed.warp");

  g_setenv ("WARPLINE_JOURNAL", journal, TRUE);
  for (int round = 0; round < 15; round++)
    check_survival (path, g_test_rand_int_range (1, 6));
}

static void
test_full_disk (gconstpointer journal)
{
  g_autofree char *path = wpl_test_build_temp_path ("full.warp");

  g_setenv ("WARPLINE_JOURNAL", journal, TRUE);
  check_survival (path, 0);
}

static WplTrace *
open_after_edit (const char *sql, GError **error)
{
  g_autofree char *path = wpl_test_build_temp_path ("edited.warp");
  sqlite3 *database = NULL;

  write_whole (path, 4);
  sqlite3_open (path, &database);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
  return wpl_trace_open (path, error);
}

static void
test_newer_format (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplTrace) extended =
      open_after_edit ("CREATE TABLE later (x); ALTER TABLE site ADD COLUMN later; UPDATE track "
                       "SET kind = 99 WHERE id = 1",
                       NULL);

  assert_is_whole (extended, INT64_C (4) * BATCH);
  g_assert_cmpuint (wpl_trace_get_n_problems (extended), ==, 0);
  g_assert_null (open_after_edit ("PRAGMA user_version = 7", &error));
  g_assert_error (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED);
  g_assert_nonnull (strstr (error->message, "format 7"));
}

static void
test_damaged_chunk (void)
{
  g_autoptr (WplTrace) trace =
      open_after_edit ("UPDATE chunk SET data = substr(data, 1, 99) WHERE node = 1", NULL);

  g_assert_cmpint (count_by_decoding (trace), ==, INT64_C (4) * BATCH - 2048);
  g_assert_cmpuint (wpl_trace_get_n_problems (trace), ==, 1);
  g_assert_cmpstr (wpl_trace_get_problem (trace, 0).kind, ==, "damaged-blocks");
}

static void
test_damaged_summaries_lose_nothing (void)
{
  g_autoptr (WplTrace) trace =
      open_after_edit ("UPDATE stat SET data = x'00'; DELETE FROM strip", NULL);

  assert_is_whole (trace, INT64_C (4) * BATCH);
}

static void
test_damaged_directory (void)
{
  static const char *const edits[] = {
      "UPDATE node SET lane = 77 WHERE id = 1",
      "UPDATE node SET height = 5000 WHERE id = 1",
      "UPDATE node SET sequence = 4000000000 WHERE height = 1",
      "UPDATE lane SET depth = 4000000000",
      "UPDATE track SET process = 9",
      "INSERT INTO stack_frame VALUES (1, 1, 0, 0, 0, 0)",
      ("DROP TABLE string; CREATE VIEW string AS WITH RECURSIVE s (id, text) AS (SELECT 1, 'a' "
       "UNION ALL SELECT id + 1, 'a' FROM s) SELECT * FROM s"),
  };

  for (size_t i = 0; i < G_N_ELEMENTS (edits); i++) {
    g_autoptr (WplTrace) trace = open_after_edit (edits[i], NULL);

    g_assert_cmpint (count_by_decoding (trace), ==, wpl_trace_get_n_events (trace));
    g_assert_cmpstr (wpl_trace_get_problem (trace, 0).kind, ==, "damaged-directory");
  }
}

static void
test_cut_short (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("cut.warp");
  GStatBuf info;

  write_whole (path, 100);
  g_assert_cmpint (g_stat (path, &info), ==, 0);
  g_assert_cmpint (truncate (path, info.st_size * 3 / 4), ==, 0);

  g_autoptr (WplTrace) trace = wpl_trace_open (path, NULL);

  g_assert_nonnull (trace);
  g_assert_cmpint (count_by_decoding (trace), >, INT64_C (50) * BATCH);
  g_assert_cmpstr (wpl_trace_get_problem (trace, 0).kind, ==, "cut-short");
}

static void
test_resumed_sink (void)
{
  g_autofree char *path = wpl_test_build_temp_path ("resumed.warp");
  int is_defensive = FALSE;

  write_whole (path, 1);

  g_autoptr (WplSink) sink = wpl_sink_resume (path, NULL);

  sqlite3_db_config (sink->database, SQLITE_DBCONFIG_DEFENSIVE, -1, &is_defensive);
  g_assert_true (is_defensive);

  wpl_sink_put_meta (sink, "key", "borrowed");

  char *sql = sqlite3_expanded_sql (sink->statements[WPL_SINK_PUT_META]);

  g_assert_null (strstr (sql, "borrowed"));
  sqlite3_free (sql);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/durability/log/live-states", "log", test_live_states);
  g_test_add_data_func ("/durability/log/killed-writer", "log", test_killed_writer);
  g_test_add_data_func ("/durability/log/full-disk", "log", test_full_disk);
  g_test_add_data_func ("/durability/rollback/live-states", "rollback", test_live_states);
  g_test_add_data_func ("/durability/rollback/killed-writer", "rollback", test_killed_writer);
  g_test_add_data_func ("/durability/rollback/full-disk", "rollback", test_full_disk);
  g_test_add_func ("/durability/newer-format", test_newer_format);
  g_test_add_func ("/durability/damaged-chunk", test_damaged_chunk);
  g_test_add_func ("/durability/damaged-summaries-lose-nothing",
                   test_damaged_summaries_lose_nothing);
  g_test_add_func ("/durability/damaged-directory", test_damaged_directory);
  g_test_add_func ("/durability/cut-short", test_cut_short);
  g_test_add_func ("/durability/resumed-sink", test_resumed_sink);
  return g_test_run ();
}
