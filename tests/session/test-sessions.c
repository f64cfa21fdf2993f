#include <glib/gstdio.h>

#include "base/error.h"
#include "session/output.h"
#include "session/session.h"
#include "support/home.h"

static WplSession *
create (const char *name, const char *parent)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autoptr (GError) error = NULL;
  WplSession *session;

  wpl_settings_set_command_line (settings, "N=$'\\377' python train.py", NULL);
  session = wpl_session_create (name, parent, settings, &error);
  g_assert_no_error (error);
  return session;
}

static char *
dup_file_path (WplSession *session, const char *name)
{
  return g_build_filename (wpl_session_get_folder (session), name, NULL);
}

static gboolean
has_file (WplSession *session, const char *name)
{
  g_autofree char *path = dup_file_path (session, name);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static void
write_file (WplSession *session, const char *name, const char *text)
{
  g_autofree char *path = dup_file_path (session, name);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

static guint
add_run (WplSession *session, int exit_status)
{
  guint number = 0;
  g_autoptr (WplSettings) settings = wpl_session_begin_run (session, &number, NULL);
  g_autofree char *trace = wpl_output_choose (settings, 1, NULL);

  g_assert_true (g_file_set_contents (trace, "trace", -1, NULL));
  g_assert_true (wpl_session_end_run (session, number, exit_status, NULL));
  return number;
}

static void
assert_listed (guint n_sessions, const char *problem_pattern)
{
  g_auto (GStrv) problems = NULL;
  g_autoptr (GPtrArray) sessions = wpl_sessions_list (&problems);

  g_assert_cmpuint (sessions->len, ==, n_sessions);
  g_assert_cmpuint (g_strv_length (problems), ==, problem_pattern ? 1 : 0);
  g_assert_true (!problem_pattern || g_pattern_match_simple (problem_pattern, problems[0]));
}

static void
test_survives_a_restart (void)
{
  g_autofree char *place = g_build_filename (g_get_home_dir (), "100%p 中\xfe\n", NULL);
  g_autoptr (WplSession) session = create (NULL, place);
  g_autoptr (GPtrArray) sessions = NULL;
  WplSession *again;

  add_run (session, 0);
  add_run (session, 139);
  sessions = wpl_sessions_list (NULL);
  g_assert_cmpuint (sessions->len, ==, 1);
  again = sessions->pdata[0];
  g_assert_cmpstr (wpl_session_get_name (again), ==, "train");
  g_assert_cmpstr (wpl_session_get_settings (again)->environment[0], ==, "N=\xff");
  g_assert_true (g_path_is_absolute (wpl_session_get_settings (again)->directory));
  g_assert_cmpuint (wpl_session_get_n_runs (again), ==, 2);
  g_assert_cmpint (wpl_session_get_run (again, 1)->exit_status, ==, 139);
  g_assert_cmpint (wpl_session_get_run (again, 1)->duration_ns, >=, 0);
  g_assert_true (has_file (again, "run-2.warp"));
  g_assert_false (wpl_session_is_foreign (again));
}

static void
test_names_stay_inside_the_place (void)
{
  g_autoptr (WplSession) first = create ("../a/b", NULL);
  g_autoptr (WplSession) second = create ("../a/b", NULL);

  g_assert_cmpstr (wpl_session_get_name (second), ==, "../a/b");
  g_assert_cmpstr (wpl_session_get_folder (first), !=, wpl_session_get_folder (second));
  assert_listed (2, NULL);
}

static void
count (WplSession *session, int *n_changes)
{
  (*n_changes)++;
}

static void
test_rename_edit_duplicate (void)
{
  g_autoptr (WplSession) session = create ("old", NULL);
  g_autoptr (WplSettings) settings = wpl_settings_copy (wpl_session_get_settings (session));
  g_autoptr (WplSession) copy = NULL;
  int n_changes = 0;

  add_run (session, 0);
  g_signal_connect (session, "changed", G_CALLBACK (count), &n_changes);
  settings->call_stacks = TRUE;
  g_assert_true (wpl_session_set_settings (session, settings, NULL));
  g_assert_true (wpl_session_rename (session, " new [1]\\n ", NULL));
  g_assert_false (wpl_session_rename (session, " \n", NULL));
  g_assert_cmpint (n_changes, ==, 2);

  copy = wpl_session_duplicate (session, NULL, NULL);
  g_assert_cmpstr (wpl_session_get_name (copy), ==, "new [1]\\n (copy)");
  g_assert_true (wpl_session_get_settings (copy)->call_stacks);
  g_assert_cmpuint (wpl_session_get_n_runs (copy), ==, 0);
  g_assert_cmpuint (wpl_session_get_n_runs (session), ==, 1);
}

static void
test_failed_launch_leaves_no_run (void)
{
  g_autoptr (WplSession) session = create (NULL, NULL);
  guint number = 0;

  wpl_settings_free (wpl_session_begin_run (session, &number, NULL));
  g_assert_cmpuint (wpl_session_get_n_runs (session), ==, 1);
  g_assert_true (wpl_session_end_run (session, number, 127, NULL));
  g_assert_cmpuint (wpl_session_get_n_runs (session), ==, 0);
  g_assert_cmpuint (add_run (session, 0), ==, 1);
}

static void
test_two_windows_lose_nothing (void)
{
  g_autoptr (WplSession) first = create (NULL, NULL);
  g_autoptr (WplSession) second = wpl_session_open (wpl_session_get_folder (first), NULL);

  g_assert_cmpuint (add_run (first, 1), ==, 1);
  g_assert_true (wpl_session_rename (first, "renamed", NULL));
  g_assert_cmpuint (add_run (second, 2), ==, 2);
  g_assert_cmpstr (wpl_session_get_name (second), ==, "renamed");
  g_assert_cmpint (wpl_session_get_run (second, 0)->exit_status, ==, 1);
}

static void
test_trash (void)
{
  g_autoptr (WplSession) session = create ("doomed", NULL);
  g_autofree char *trashed_run =
      g_build_filename (g_get_user_data_dir (), "Trash/files/run-2.warp", NULL);
  g_autofree char *trashed =
      g_build_filename (g_get_user_data_dir (), "Trash/files/doomed/run-3.warp", NULL);

  add_run (session, 0);
  g_assert_true (wpl_session_trash_run (session, add_run (session, 0), NULL));
  g_assert_true (g_file_test (trashed_run, G_FILE_TEST_EXISTS));
  g_assert_cmpuint (add_run (session, 0), ==, 3);
  g_assert_true (wpl_session_trash (session, NULL));
  g_assert_true (g_file_test (trashed, G_FILE_TEST_EXISTS));
  assert_listed (0, NULL);
}

static void
test_corrupt_file_is_set_aside (void)
{
  static const char *const texts[] = {"", "\xff\xfe[", "[Session]\nversion=1\n",
                                      "[Session]\nversion=1\n[Launch]\ncommand='x",
                                      "[Session]\nversion=1\n[Launch]\ncommand=x\ndelay=soon"};
  g_autoptr (WplSession) good = create ("good", NULL);
  g_autoptr (WplSession) bad = create ("bad", NULL);

  add_run (bad, 0);
  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++) {
    write_file (bad, WPL_SESSION_FILE_NAME, texts[i]);
    assert_listed (1, "*bad/session.ini*damaged*set aside*");
    assert_listed (1, NULL);
  }
  g_assert_true (has_file (bad, "session.ini.corrupt"));
  g_assert_true (has_file (bad, "session.ini.corrupt-5"));
  g_assert_true (has_file (bad, "run-1.warp"));
}

static void
test_newer_format_is_left_alone (void)
{
  g_autoptr (WplSession) session = create (NULL, NULL);
  g_autoptr (GError) error = NULL;

  write_file (session, WPL_SESSION_FILE_NAME, "[Session]\nversion=2\n");
  g_assert_false (wpl_session_rename (session, "lost", &error));
  g_assert_error (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED);
  assert_listed (0, "*newer Warpline*");
  assert_listed (0, "*newer Warpline*");
}

static void
test_damaged_list_keeps_its_good_lines (void)
{
  g_autoptr (WplSession) session = create (NULL, g_get_home_dir ());
  g_autofree char *list =
      g_build_filename (g_get_user_data_dir (), "warpline/sessions-elsewhere", NULL);
  g_autofree char *text =
      g_strconcat ("\1rubbish\nfile://", wpl_session_get_folder (session), NULL);

  g_assert_true (g_file_set_contents (list, text, -1, NULL));
  assert_listed (1, "*list of sessions is damaged*");
  assert_listed (1, NULL);
}

static void
test_edited_elsewhere (void)
{
  g_autoptr (WplSession) session = create (NULL, NULL);
  g_autofree char *path = dup_file_path (session, WPL_SESSION_FILE_NAME);
  g_autoptr (WplSession) edited = NULL;
  g_autoptr (WplSession) copy = NULL;

  write_file (
      session, WPL_SESSION_FILE_NAME,
      "\xef\xbb\xbf# mine\r\n[Session]\r\nversion = 1\r\n\r\n[Launch]\r\ncommand = ./app 2 \r\n"
      "directory=/my work\r\ncall-stacks=True \r\nfuture=1\r\nduration=3\r");
  write_file (session, "run-7.warp", "trace");
  edited = wpl_session_open (path, NULL);
  g_assert_cmpstr (wpl_session_get_name (edited), ==, "app");
  g_assert_cmpstr (wpl_session_get_settings (edited)->directory, ==, "/my work");
  g_assert_true (wpl_session_get_settings (edited)->call_stacks);
  g_assert_cmpint (wpl_session_get_settings (edited)->duration_ns, ==, 3000000000);

  copy = wpl_session_duplicate (edited, NULL, NULL);
  g_assert_true (wpl_session_is_foreign (edited));
  g_assert_true (wpl_session_is_foreign (copy));
  g_assert_cmpuint (add_run (edited, 0), ==, 8);
  g_assert_false (wpl_session_is_foreign (edited));
}

static void
test_format_1_opens (void)
{
  static const char *const names[] = {WPL_SESSION_FILE_NAME, "run-1.warp", "run-2.warp"};
  g_autofree char *folder = g_build_filename (g_get_home_dir (), "heat", NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (GFile) copy = g_file_new_build_filename (folder, names[i], NULL);
    g_autoptr (GFile) original = g_file_new_for_path (
        g_test_get_filename (G_TEST_DIST, "fixtures", "format-1", "heat", names[i], NULL));

    g_assert_true (g_file_copy (original, copy, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
  }

  g_autoptr (WplSession) session = wpl_session_open (folder, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (wpl_session_get_name (session), ==, "heat");
  g_assert_cmpuint (wpl_session_get_n_runs (session), ==, 2);
  g_assert_cmpint (wpl_session_get_run (session, 1)->exit_status, ==, 0);
  g_assert_cmpint (wpl_session_get_run (session, 1)->duration_ns / 100000000, ==, 23);

  const WplSettings *settings = wpl_session_get_settings (session);

  g_assert_cmpstrv (settings->command, ((const char *[]){"./heat", "a b", NULL}));
  g_assert_cmpstrv (settings->environment, ((const char *[]){"CUDA_VISIBLE_DEVICES=0", NULL}));
  g_assert_cmpstr (settings->directory, ==, "/srv/heat");
  g_assert_cmpint (settings->duration_ns, ==, 30000000000);
  g_assert_true (settings->deep);
}

static void
run_in_empty_home (gconstpointer test)
{
  wpl_test_home_empty ();
  ((GTestFunc) test) ();
}

static void
add_test (const char *path, GTestFunc test)
{
  g_test_add_data_func (path, (gconstpointer) test, run_in_empty_home);
}

int
main (int argc, char **argv)
{
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  wpl_test_home_init ();
  g_test_init (&argc, &argv, NULL);
  add_test ("/sessions/survives-a-restart", test_survives_a_restart);
  add_test ("/sessions/names-stay-inside-the-place", test_names_stay_inside_the_place);
  add_test ("/sessions/rename-edit-duplicate", test_rename_edit_duplicate);
  add_test ("/sessions/failed-launch-leaves-no-run", test_failed_launch_leaves_no_run);
  add_test ("/sessions/two-windows-lose-nothing", test_two_windows_lose_nothing);
  add_test ("/sessions/format-1-opens", test_format_1_opens);
  add_test ("/sessions/trash", test_trash);
  add_test ("/sessions/corrupt-file-is-set-aside", test_corrupt_file_is_set_aside);
  add_test ("/sessions/newer-format-is-left-alone", test_newer_format_is_left_alone);
  add_test ("/sessions/damaged-list", test_damaged_list_keeps_its_good_lines);
  add_test ("/sessions/edited-elsewhere", test_edited_elsewhere);
  return g_test_run ();
}
