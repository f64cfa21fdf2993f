#include "base/error.h"
#include "session/settings.h"
#include "session/shell.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static char *
random_word (int min_length)
{
  static const char *const pieces[] = {"a", "=",  " ", "'", "\"",           "\\", "$", "\n",  "~",
                                       "#", "中", "%", ";", "\xe2\x80\xae", "7",  "-", "${X}"};
  GString *word = g_string_new (NULL);

  for (int n = g_test_rand_int_range (min_length, 8); n > 0; n--) {
    if (g_test_rand_int_range (0, 5) == 0)
      g_string_append_c (word, (char) g_test_rand_int_range (1, 256));
    else
      g_string_append (word, pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))]);
  }
  return g_string_free (word, FALSE);
}

static GStrv
random_words (int count)
{
  GStrv words = g_new0 (char *, (size_t) count + 1);

  for (int i = 0; i < count; i++)
    words[i] = random_word (0);
  return words;
}

static void
test_quoting_round_trip (void)
{
  g_auto (GStrv) words = random_words (5000);
  g_autofree char *line = wpl_shell_join ((const char *const *) words);
  gboolean needs_shell = TRUE;
  g_auto (GStrv) split = wpl_shell_split (line, &needs_shell, NULL);

  g_assert_true (g_utf8_validate (line, -1, NULL));
  g_assert_null (strpbrk (line, "\n\r\t\033"));
  g_assert_cmpstrv (split, words);
  g_assert_false (needs_shell);
}

static void
test_bash_agrees (void)
{
  g_auto (GStrv) words = random_words (1000);
  g_autofree char *line = wpl_shell_join ((const char *const *) words);
  g_autofree char *script = g_strconcat ("printf '<%s>' ", line, NULL);
  g_autofree char *joined = g_strjoinv ("><", words);
  g_autofree char *expected = g_strconcat ("<", joined, ">", NULL);
  g_autofree char *printed = NULL;

  g_assert_true (g_spawn_sync (NULL, (char **) WORDS ("bash", "-c", script), NULL,
                               G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, NULL, NULL, NULL));
  g_assert_cmpstr (printed, ==, expected);
}

static WplSettings *
random_settings (void)
{
  WplSettings *settings = wpl_settings_new ();

  settings->command = random_words (4);
  g_free (settings->command[0]);
  settings->command[0] = g_strdup ("./app");
  for (const WplOption *option = wpl_options_get_all (); option->id; option++) {
    g_autofree char *word = random_word (1);
    g_autofree char *change = g_strconcat ("NAME=", word, NULL);
    void *member = G_STRUCT_MEMBER_P (settings, option->offset);

    if (g_test_rand_bit ())
      continue;
    if (option->type == WPL_OPTION_TEXT) {
      *(char **) member = g_steal_pointer (&word);
    } else if (option->type == WPL_OPTION_TIME) {
      *(int64_t *) member = g_test_rand_int_range (1, 100000) * (g_test_rand_bit () ? 1000000L : 1);
    } else if (option->type == WPL_OPTION_ENVIRONMENT) {
      wpl_settings_change_environment (settings, change);
      wpl_settings_change_environment (settings, "REMOVED");
    } else {
      *(int *) member = 1;
    }
  }
  return settings;
}

static void
assert_same (const WplSettings *a, const WplSettings *b)
{
  g_assert_cmpstrv (a->command, b->command);
  g_assert_cmpint (a->delay_ns, ==, b->delay_ns);
  for (const WplOption *option = wpl_options_get_all (); option->id; option++) {
    g_autofree char *first = wpl_settings_dup_option (a, option);
    g_autofree char *second = wpl_settings_dup_option (b, option);

    g_assert_cmpstr (first, ==, second);
  }
}

static WplSettings *
parse_record_command (const char *line)
{
  g_auto (GStrv) argv = wpl_shell_split (line + strlen ("warpline "), NULL, NULL);
  g_autoptr (GOptionContext) parser = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;
  WplSettings *settings = wpl_settings_new ();

  g_option_context_add_group (parser, wpl_settings_new_option_group (settings));
  g_option_context_parse_strv (parser, &argv, &error);
  g_assert_no_error (error);
  settings->command = g_strdupv (argv + (g_str_equal (argv[1], "--") ? 2 : 1));
  return settings;
}

static void
test_every_form_round_trips (void)
{
  for (int i = 0; i < 500; i++) {
    g_autoptr (WplSettings) settings = random_settings ();
    g_autoptr (WplSettings) copy = wpl_settings_copy (settings);
    g_autofree char *text = wpl_settings_to_text (settings);
    g_autofree char *line = wpl_settings_to_command_line (settings);
    g_autoptr (WplSettings) from_text = wpl_settings_from_text (text, NULL);
    g_autoptr (WplSettings) from_flags = parse_record_command (line);

    assert_same (settings, copy);
    assert_same (settings, from_text);
    assert_same (settings, from_flags);
  }
}

static void
test_pasted_line (void)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autofree char *data = g_build_filename (g_get_home_dir (), "data", NULL);

  wpl_settings_change_environment (settings, "A=old");
  g_assert_true (wpl_settings_set_command_line (
      settings, "$ A=1 B='${EPREFIX} x' python \\\r\n  \"my train.py\" ~/data lr=3\r\n", NULL));
  g_assert_cmpstrv (settings->environment, WORDS ("A=1", "B=${EPREFIX} x"));
  g_assert_cmpstrv (settings->command, WORDS ("python", "my train.py", data, "lr=3"));
}

static void
test_pasted_line_that_needs_a_shell (void)
{
  const char *const *lines = WORDS ("./app | tee log", "./app *.png", "./app \"$HOME\"",
                                    "cd x && ./app", "./a\n./b", "./app # quick");

  for (; *lines; lines++) {
    g_autoptr (WplSettings) settings = wpl_settings_new ();

    g_assert_true (wpl_settings_set_command_line (settings, *lines, NULL));
    g_assert_cmpstrv (settings->command, WORDS ("bash", "-c", *lines));
  }
}

static void
test_open_quote_changes_nothing (void)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autoptr (GError) error = NULL;

  g_assert_false (wpl_settings_set_command_line (settings, "A=1 ./app 'x", &error));
  g_assert_error (error, WPL_ERROR, WPL_ERROR_USAGE);
  g_assert_null (settings->command);
  g_assert_null (settings->environment);
}

static void
test_times (void)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  const WplOption *delay = wpl_options_find ("delay");

  g_assert_true (wpl_settings_set_option (settings, delay, "1.5", NULL));
  g_assert_cmpint (settings->delay_ns, ==, 1500000000);
  g_assert_true (wpl_settings_set_option (settings, delay, "2min", NULL));
  for (const char *const *bad = WORDS ("-1s", "soon", "1,5s", "99999h", "."); *bad; bad++)
    g_assert_false (wpl_settings_set_option (settings, delay, *bad, NULL));
  g_assert_cmpint (settings->delay_ns, ==, 120000000000);
}

static void
test_names (void)
{
  static const char *const cases[][2] = {
      {"./build/vectorAdd 3", "vectorAdd"},
      {"python3.11 -u scripts/train.py --config a.py", "train"},
      {"python -m torch.distributed.run --nproc 2 train.py", "train"},
      {"python -m vllm.bench", "vllm.bench"},
      {"mpirun -n 4 ./solver", "solver"},
      {"python -c 'print(1)' x.py", "python"},
      {"./app input.py", "app"},
      {"$'./\\377\\n'", "\xef\xbf\xbd_"},
      {"", "run"},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (WplSettings) settings = wpl_settings_new ();
    g_autofree char *name = NULL;

    wpl_settings_set_command_line (settings, cases[i][0], NULL);
    name = wpl_settings_dup_name (settings);
    g_assert_cmpstr (name, ==, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/shell/round-trip", test_quoting_round_trip);
  g_test_add_func ("/shell/bash-agrees", test_bash_agrees);
  g_test_add_func ("/settings/every-form-round-trips", test_every_form_round_trips);
  g_test_add_func ("/settings/pasted-line", test_pasted_line);
  g_test_add_func ("/settings/pasted-line-that-needs-a-shell", test_pasted_line_that_needs_a_shell);
  g_test_add_func ("/settings/open-quote-changes-nothing", test_open_quote_changes_nothing);
  g_test_add_func ("/settings/times", test_times);
  g_test_add_func ("/settings/names", test_names);
  return g_test_run ();
}
