#include "ui/terminal.h"

static char *
dup_text (const WplTerminal *terminal)
{
  GString *text = g_string_new (NULL);
  int64_t first = wpl_terminal_get_first_line (terminal);

  for (int64_t number = first; number < wpl_terminal_get_end_line (terminal); number++) {
    const GArray *line = wpl_terminal_get_line (terminal, number);

    if (number > first)
      g_string_append_c (text, '\n');
    for (guint column = 0; column < line->len; column++)
      g_string_append_unichar (text, g_array_index (line, WplTerminalCell, column).character);
  }
  return g_string_free (text, FALSE);
}

static void
assert_text (const WplTerminal *terminal, const char *expected)
{
  g_autofree char *text = dup_text (terminal);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_sequences (void)
{
  static const char *const cases[][2] = {
      {"one\r\ntwo\r\n", "one\ntwo\n"},
      {" 10% left\r100%", "100% left"},
      {" 10% left\r\033[K100%", "100%"},
      {"abc\033[2Kd", "   d"},
      {"abcd\033[2D\033[1K", "   d"},
      {"ab\bc\a", "ac"},
      {"a\tb", "a       b"},
      {"outer 1\r\ninner 1\033[A\router 2\r\n\rinner 2", "outer 2\ninner 2"},
      {"top\033[99A\033[99B\033[1Gm", "mop"},
      {"\033[1;31mred\033[0m \033[38;2;1;2;3mrgb", "red rgb"},
      {"\033]0;title\aa\033]8;;file:///x\033\\b", "ab"},
      {"\033]0;never ends\nnext", "\nnext"},
      {"\033[?25l\033(Bplain", "plain"},
      {"µs 日本 🚀", "µs 日本 🚀"},
      {"a\377b\342\202c\355\240\200", "a\uFFFDb\uFFFDc\uFFFD"},
      {"a\u2029b\302\205c\177", "abc"},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (WplTerminal) terminal = wpl_terminal_new (100, 10000);

    wpl_terminal_feed (terminal, cases[i][0], strlen (cases[i][0]));
    assert_text (terminal, cases[i][1]);
  }
}

static void
test_styles (void)
{
  static const char input[] = "a\033[1;32mb\033[22mc\033[38;5;31md\033[91me\033[mf";
  static const guint expected[] = {0, WPL_TERMINAL_BOLD | 2, 2, 0, 1, 0};
  g_autoptr (WplTerminal) terminal = wpl_terminal_new (10, 100);

  wpl_terminal_feed (terminal, input, strlen (input));

  const GArray *line = wpl_terminal_get_line (terminal, 0);
  g_assert_cmpuint (line->len, ==, G_N_ELEMENTS (expected));
  for (guint i = 0; i < line->len; i++)
    g_assert_cmpuint (g_array_index (line, WplTerminalCell, i).style, ==, expected[i]);
}

static void
test_notice_is_plain_and_apart (void)
{
  g_autoptr (WplTerminal) terminal = wpl_terminal_new (10, 100);

  wpl_terminal_feed (terminal, "50%\033[3", 6);
  wpl_terminal_add_notice (terminal, "a\033[2Kb");
  wpl_terminal_feed (terminal, "1mdone", 6);
  assert_text (terminal, "50%\na[2Kb\ndone");
}

static void
test_oldest_lines_go (void)
{
  g_autoptr (WplTerminal) terminal = wpl_terminal_new (3, 100);

  wpl_terminal_feed (terminal, "1\n2\n3\n4\n5", 9);
  assert_text (terminal, "3\n4\n5");
  g_assert_cmpint (wpl_terminal_take_first_changed (terminal), ==, 2);
  wpl_terminal_feed (terminal, "\033[Ax", 4);
  g_assert_cmpint (wpl_terminal_take_first_changed (terminal), ==, 3);
  g_assert_cmpint (wpl_terminal_take_first_changed (terminal), ==, 4);
}

static GString *
new_noise (void)
{
  static const char *const pieces[] = {"\033[", "\033]", "\033", "\r", "\n", "\t", "\b", "999", ";",
                                       "A",     "B",     "C",    "K",  "G",  "m",  "é",  "🚀"};
  GString *noise = g_string_new (NULL);

  for (int i = 0; i < 3000; i++) {
    if (g_test_rand_bit ())
      g_string_append (noise, pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))]);
    else
      g_string_append_c (noise, (char) g_test_rand_int_range (0, 256));
  }
  return noise;
}

static void
test_noise_is_bounded_and_may_be_cut_anywhere (void)
{
  for (int round = 0; round < 50; round++) {
    g_autoptr (GString) noise = new_noise ();
    g_autoptr (WplTerminal) whole = wpl_terminal_new (20, 300);
    g_autoptr (WplTerminal) cut = wpl_terminal_new (20, 300);

    wpl_terminal_feed (whole, noise->str, noise->len);
    for (size_t i = 0; i < noise->len; i++)
      wpl_terminal_feed (cut, noise->str + i, 1);

    g_autofree char *text = dup_text (whole);
    assert_text (cut, text);
    g_assert_true (g_utf8_validate (text, -1, NULL));
    g_assert_null (strpbrk (text, "\033\r\b"));
    g_assert_cmpint (wpl_terminal_get_end_line (cut) - wpl_terminal_get_first_line (cut), <=, 20);
  }
}

static void
test_endless_line_is_bounded (void)
{
  g_autoptr (WplTerminal) terminal = wpl_terminal_new (1000, 5000);
  g_autofree char *line = g_strnfill (100000, 'x');

  wpl_terminal_feed (terminal, line, strlen (line));

  g_autofree char *text = dup_text (terminal);
  g_assert_cmpuint (strlen (text), <, 5000 + 2 * WPL_TERMINAL_MAX_COLUMNS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/terminal/sequences", test_sequences);
  g_test_add_func ("/terminal/styles", test_styles);
  g_test_add_func ("/terminal/notice", test_notice_is_plain_and_apart);
  g_test_add_func ("/terminal/oldest-lines", test_oldest_lines_go);
  g_test_add_func ("/terminal/noise", test_noise_is_bounded_and_may_be_cut_anywhere);
  g_test_add_func ("/terminal/endless-line", test_endless_line_is_bounded);
  return g_test_run ();
}
