#include "import/chrome/keys.h"
#include "import/chrome/value.h"

static WplJsonValue
make_value (const char *text, WplJsonFlags flags)
{
  return (WplJsonValue){text, strlen (text), WPL_JSON_STRING, flags};
}

static void
assert_microseconds (const char *text, int64_t expected_ns)
{
  WplJsonValue value = make_value (text, 0);
  int64_t ns = 0;

  if (!wpl_json_to_scaled (&value, 3, &ns) || ns != expected_ns)
    g_error ("%s gave %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT, text, ns, expected_ns);
}

static void
test_times_are_exact (void)
{
  assert_microseconds ("1695835542514261.001", INT64_C (1695835542514261001));
  assert_microseconds ("1.695835542514261001e15", INT64_C (1695835542514261001));
  assert_microseconds ("9223372036854775.807", INT64_MAX);
  assert_microseconds ("196780.02", 196780020);
  assert_microseconds ("0.30000000000000004", 300);
  assert_microseconds ("2.9999999999", 3000);
  assert_microseconds ("0.0005", 1);
  assert_microseconds ("4e-05", 0);
  assert_microseconds ("-1.5", -1500);
  assert_microseconds ("0e999999999999999999999", 0);
}

static void
test_other_text_is_no_time (void)
{
  static const char *const texts[] = {
      "",    "-",    ".",   "1e",    "1e+",      "1.2.3",
      "inf", "0x10", "1 2", "1e400", "stream 7", "9223372036854775.808",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++) {
    WplJsonValue value = make_value (texts[i], 0);
    int64_t ns;

    g_assert_false (wpl_json_to_scaled (&value, 3, &ns));
  }
}

/* Wherever the point stands, the exponent makes up for it. */
static void
test_any_spelling (void)
{
  for (int i = 0; i < 20000; i++) {
    uint64_t bits = (uint64_t) g_test_rand_int () << 32 | (uint32_t) g_test_rand_int ();
    int64_t ns = (int64_t) (bits >> g_test_rand_int_range (1, 64));
    g_autofree char *digits = g_strdup_printf ("%04" G_GINT64_FORMAT, ns);
    int n_digits = (int) strlen (digits);
    int point = g_test_rand_int_range (1, n_digits);
    g_autofree char *plain =
        g_strdup_printf ("%.*s.%s", n_digits - 3, digits, digits + n_digits - 3);
    g_autofree char *moved =
        g_strdup_printf ("-%.*s.%s00E%+d", point, digits, digits + point, n_digits - point - 3);

    assert_microseconds (plain, ns);
    assert_microseconds (moved, -ns);
  }
}

static void
assert_decodes (const char *text, WplJsonFlags flags, const char *expected)
{
  WplJsonValue value = make_value (text, WPL_JSON_ENCODED | flags);
  g_autofree char *decoded = wpl_json_dup_text (&value);

  g_assert_cmpstr (decoded, ==, expected);
}

static void
test_text (void)
{
  assert_decodes ("a\\\"b\\\\c\\/\\n", 0, "a\"b\\c/\n");
  assert_decodes ("\\u00e9 é \\ud83d\\ude00", 0, "é é 😀");
  assert_decodes ("\\ud83d! \\ude00 \\u0000", 0, "�! � �");
  assert_decodes ("\xe3\x80 \xff \xc0\x80 \x01\t", 0, "�� � �� �\t");
  assert_decodes ("C:\\temp\\lib\\", WPL_JSON_BACKSLASHES, "C:\\temp\\lib\\");
}

static void
test_keys (void)
{
#define CHECK_KEY(id, text, flags) \
  g_assert_cmpint (wpl_key_find ((text), strlen (text)), ==, WPL_KEY_##id);
  WPL_KEYS (CHECK_KEY)
  g_assert_cmpint (wpl_key_find ("nome", 4), ==, WPL_KEY_OTHER);
  g_assert_cmpint (wpl_key_find ("", 0), ==, WPL_KEY_OTHER);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chrome/values/times-are-exact", test_times_are_exact);
  g_test_add_func ("/chrome/values/other-text-is-no-time", test_other_text_is_no_time);
  g_test_add_func ("/chrome/values/any-spelling", test_any_spelling);
  g_test_add_func ("/chrome/values/text", test_text);
  g_test_add_func ("/chrome/values/keys", test_keys);
  return g_test_run ();
}
