/* Recordings as the window makes them: on the main loop, with a console. */
#include <glib/gstdio.h>
#include <signal.h>

#include "session/preflight.h"
#include "session/run.h"
#include "store/trace.h"
#include "support/home.h"

typedef struct {
  WplRun *run;
  GString *output;
  GString *log; /* of the other signals */
} Fixture;

static void
on_started (WplRun *run, Fixture *fixture)
{
  g_autoptr (WplTrace) trace = wpl_trace_open (wpl_run_get_trace_path (run), NULL);

  g_assert_nonnull (trace);
  g_assert_cmpuint (fixture->output->len, ==, 0);
  g_string_append (fixture->log, "started ");
}

static void
on_output (WplRun *run, GBytes *bytes, Fixture *fixture)
{
  g_string_append_len (fixture->output, g_bytes_get_data (bytes, NULL),
                       (gssize) g_bytes_get_size (bytes));
}

static void
on_finished (WplRun *run, Fixture *fixture)
{
  g_string_append (fixture->log, "finished");
}

static char *
dup_path (const char *name)
{
  return g_build_filename (g_get_home_dir (), name, NULL);
}

static void
start_command (Fixture *fixture, const char *const *command)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();

  wpl_test_home_empty ();
  wpl_settings_set_command (settings, command);
  settings->directory = dup_path (NULL);
  settings->output = dup_path ("run.warp");
  fixture->output = g_string_new (NULL);
  fixture->log = g_string_new (NULL);
  fixture->run = wpl_run_start (settings, WPL_RUN_CONSOLE, NULL);
  g_signal_connect (fixture->run, "started", G_CALLBACK (on_started), fixture);
  g_signal_connect (fixture->run, "output", G_CALLBACK (on_output), fixture);
  g_signal_connect (fixture->run, "finished", G_CALLBACK (on_finished), fixture);
}

static void
start (Fixture *fixture, const char *script)
{
  start_command (fixture, (const char *[]){"sh", "-c", script, NULL});
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_clear_object (&fixture->run);
  g_string_free (fixture->output, TRUE);
  g_string_free (fixture->log, TRUE);
}

static void
await_output (Fixture *fixture, const char *text)
{
  while (!strstr (fixture->output->str, text)) {
    g_assert_cmpint (wpl_run_get_state (fixture->run), !=, WPL_RUN_FINISHED);
    g_main_context_iteration (NULL, TRUE);
  }
}

static int
await_end (Fixture *fixture)
{
  while (wpl_run_get_state (fixture->run) != WPL_RUN_FINISHED)
    g_main_context_iteration (NULL, TRUE);
  return wpl_run_get_exit_status (fixture->run);
}

static void
await_file (const char *name)
{
  g_autofree char *path = dup_path (name);

  while (!g_file_test (path, G_FILE_TEST_EXISTS))
    g_usleep (10 * G_TIME_SPAN_MILLISECOND);
}

static void
test_output_and_input (Fixture *fixture, gconstpointer data)
{
  start (fixture, "test -t 0 -a -t 1 && printf 'name? '; read n; echo \"hi $n\" >&2; cat; exit 3");
  await_output (fixture, "name? ");
  wpl_run_send_input (fixture->run, "Ada\n\004", 5);
  g_assert_cmpint (await_end (fixture), ==, 3);
  g_assert_cmpstr (fixture->output->str, ==, "name? Ada\r\nhi Ada\r\n");
  g_assert_cmpstr (fixture->log->str, ==, "started finished");
  g_assert_null (wpl_run_get_error (fixture->run));
}

static void
test_flood_arrives_whole (Fixture *fixture, gconstpointer data)
{
  start (fixture, "head -c 6000000 /dev/zero");
  g_assert_cmpint (await_end (fixture), ==, 0);
  g_assert_cmpuint (fixture->output->len, ==, 6000000);
}

static void
test_stop_reaches_children (Fixture *fixture, gconstpointer data)
{
  start (fixture, "sleep 600 & setsid sh -c 'echo ready; exec sleep 600' & wait");
  await_output (fixture, "ready");
  wpl_run_stop (fixture->run);
  g_assert_cmpint (await_end (fixture), ==, 128 + SIGTERM);
  g_assert_cmpint (wpl_run_get_term_signal (fixture->run), ==, SIGTERM);
}

static void
test_force_stop (Fixture *fixture, gconstpointer data)
{
  start (fixture, "trap 'echo no' TERM; echo ready; while :; do sleep 0.1; done");
  await_output (fixture, "ready");
  wpl_run_stop (fixture->run);
  await_output (fixture, "no\r\n");
  g_assert_cmpint (wpl_run_get_state (fixture->run), ==, WPL_RUN_STOPPING);
  wpl_run_force_stop (fixture->run);
  g_assert_cmpint (await_end (fixture), ==, 128 + SIGKILL);
}

static void
test_stop_before_start (Fixture *fixture, gconstpointer data)
{
  start (fixture, "exec sleep 600");
  wpl_run_stop (fixture->run);
  g_assert_cmpint (await_end (fixture), ==, 128 + SIGTERM);
}

static void
test_failed_launch (Fixture *fixture, gconstpointer data)
{
  g_autofree char *trace = dup_path ("run.warp");

  start_command (fixture, (const char *[]){"./gone", NULL});
  g_assert_cmpint (await_end (fixture), ==, WPL_EXIT_NOT_FOUND);
  g_assert_cmpstr (fixture->log->str, ==, "finished");
  g_assert_nonnull (strstr (wpl_run_get_error (fixture->run)->message, "gone"));
  g_assert_false (g_file_test (trace, G_FILE_TEST_EXISTS));
}

/* Its input ends once nobody listens; then it prints more than any buffer holds. */
#define OUTLIVE "cat; head -c 5000000 /dev/zero && touch survived"

static void
test_program_outlives_the_window (Fixture *fixture, gconstpointer data)
{
  g_autofree char *path = dup_path ("run.warp");
  g_autoptr (WplTrace) trace = NULL;

  start (fixture, "echo ready; " OUTLIVE);
  await_output (fixture, "ready");
  g_clear_object (&fixture->run);
  await_file ("survived");
  trace = wpl_trace_open (path, NULL);
  g_assert_cmpint (wpl_trace_get_state (trace), ==, WPL_TRACE_COMPLETE);
  g_assert_cmpstr (wpl_trace_get_problem (trace, 0).kind, ==, "left-running");
}

static void
test_program_outlives_the_collector (Fixture *fixture, gconstpointer data)
{
  g_autoptr (WplTrace) trace = NULL;

  start (fixture, "echo ready; read go; kill -KILL $PPID; " OUTLIVE);
  await_output (fixture, "ready");
  wpl_run_send_input (fixture->run, "\n", 1);
  g_assert_cmpint (await_end (fixture), ==, -1);
  g_assert_nonnull (strstr (wpl_run_get_error (fixture->run)->message, "left running"));
  await_file ("survived");
  trace = wpl_trace_open (wpl_run_get_trace_path (fixture->run), NULL);
  g_assert_cmpint (wpl_trace_get_state (trace), ==, WPL_TRACE_INTERRUPTED);
}

#define ADD(path, test) g_test_add (path, Fixture, NULL, NULL, test, tear_down)

int
main (int argc, char **argv)
{
  wpl_test_home_init ();
  g_test_init (&argc, &argv, NULL);
  ADD ("/run/output-and-input", test_output_and_input);
  ADD ("/run/flood-arrives-whole", test_flood_arrives_whole);
  ADD ("/run/stop-reaches-children", test_stop_reaches_children);
  ADD ("/run/force-stop", test_force_stop);
  ADD ("/run/stop-before-start", test_stop_before_start);
  ADD ("/run/failed-launch", test_failed_launch);
  ADD ("/run/program-outlives-the-window", test_program_outlives_the_window);
  ADD ("/run/program-outlives-the-collector", test_program_outlives_the_collector);
  return g_test_run ();
}
