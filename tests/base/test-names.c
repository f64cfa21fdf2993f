#include "base/names.h"

static void
assert_stays_mangled (const char *name)
{
  g_autofree char *result = wpl_name_demangle (name);

  g_assert_cmpstr (result, ==, name);
}

static void
test_demangle (void)
{
  g_autofree char *name = wpl_name_demangle ("_ZN4blas4axpyIfEEvPT_i");

  g_assert_cmpstr (name, ==, "void blas::axpy<float>(float*, int)");
  assert_stays_mangled ("f");
  assert_stays_mangled ("");
  assert_stays_mangled ("_ZN4blas4ax");
}

static void
test_demangle_long_name (void)
{
  g_autoptr (GString) mangled = g_string_new ("_Z4gemmI");

  for (int i = 0; i < 1000; i++)
    g_string_append (mangled, "Li128E");
  g_string_append (mangled, "Evv");

  g_autofree char *name = wpl_name_demangle (mangled->str);
  g_assert_true (g_str_has_prefix (name, "void gemm<128, 128, "));
}

static void
test_demangle_is_bounded (void)
{
  g_autoptr (GString) doubling = g_string_new ("_Z1f1AIiiE");
  g_autofree char *stars = g_strnfill (WPL_MAX_MANGLED_BYTES - 8, 'P');
  g_autofree char *deep = g_strconcat ("_Z1f", stars, "i", NULL);
  g_autofree char *too_long = g_strconcat ("_Z1f", stars, stars, "i", NULL);

  /* Each argument holds the one before it twice. */
  for (const char *id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *id; id++)
    g_string_append_printf (doubling, "S_IS%c_S%c_E", *id, *id);
  assert_stays_mangled (doubling->str);
  assert_stays_mangled (deep);
  assert_stays_mangled (too_long);
}

static void
test_shorten (void)
{
  static const char *const cases[][2] = {
      {"axpy(float*, int)", "axpy"},
      {"void a::b::fill<4, a::F<float> >(int, a::F<float>)", "fill"},
      {"void at::(anonymous namespace)::cat<float>(int)", "cat"},
      {"(anonymous namespace)::scan(int*)", "scan"},
      {"std::enable_if<!(false), void>::type gemv::kernel<int, (1>2)>(P)", "kernel"},
      {"void run<main::{lambda(int)#1}>(main::{lambda(int)#1})", "run"},
      {"outer(int)::inner(float)", "inner"},
      {"void <unnamed>::softmax<float>(T1 *)", "softmax"},
      {"void cut::short_by_nvprof<int=4, at::nat...", "short_by_nvprof"},
      {"step(float*) [clone .constprop.0]", "step"},
      {"ядро<int>(int)", "ядро"},
      {"ampere_sgemm_128x64_nn", "ampere_sgemm_128x64_nn"},
      {"Memcpy HtoD (Pageable -> Device)", "Memcpy HtoD (Pageable -> Device)"},
      {"fusion.12", "fusion.12"},
      {"<<<", "<<<"},
      {"", ""},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *name = wpl_name_shorten (cases[i][0]);
    g_assert_cmpstr (name, ==, cases[i][1]);
  }
}

static void
test_shorten_any_text (void)
{
  static const char alphabet[] = "ab <>()[]{}:*,";

  for (int round = 0; round < 20000; round++) {
    int length = g_test_rand_int_range (1, 16);
    g_autofree char *text = g_malloc0 (length + 1);

    for (int i = 0; i < length; i++)
      text[i] = alphabet[g_test_rand_int_range (0, sizeof alphabet - 1)];

    g_autofree char *name = wpl_name_shorten (text);
    g_assert_cmpstr (name, !=, "");
    g_assert_nonnull (strstr (text, name));
  }
}

static void
assert_suggests (const char *word, const char *expected)
{
  static const char *const names[] = {"summary", "sql",          "record", "render",
                                      "render",  "sgemm_128x64", NULL};
  g_auto (GStrv) near = wpl_name_suggest (word, names, 3);
  g_autofree char *joined = g_strjoinv (" ", near);

  g_assert_cmpstr (joined, ==, expected);
}

static void
test_suggest (void)
{
  assert_suggests ("sumary", "summary");
  assert_suggests ("slq", "sql");
  assert_suggests ("GEMM", "sgemm_128x64");
  assert_suggests ("re", "record render");
  assert_suggests ("python", "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/names/demangle", test_demangle);
  g_test_add_func ("/names/demangle-long-name", test_demangle_long_name);
  g_test_add_func ("/names/demangle-is-bounded", test_demangle_is_bounded);
  g_test_add_func ("/names/shorten", test_shorten);
  g_test_add_func ("/names/shorten-any-text", test_shorten_any_text);
  g_test_add_func ("/names/suggest", test_suggest);
  return g_test_run ();
}
