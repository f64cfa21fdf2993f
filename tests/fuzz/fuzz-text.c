/* What is done to names and typed quantities. */
#include "base/names.h"
#include "base/text.h"
#include "base/units.h"
#include "fuzz.h"
#include "import/file-set.h"

static void
check_text (char *text)
{
  g_assert_true (g_utf8_validate (text, -1, NULL));
  g_free (text);
}

static void
check_names (const char *name)
{
  const char *candidates[] = {"axpy", name, NULL};
  g_autofree char *demangled = wpl_name_demangle (name);
  g_autoptr (GString) out = g_string_new (NULL);

  check_text (g_strdup (demangled));
  check_text (wpl_name_shorten (demangled));
  check_text (wpl_text_ellipsize (name, 9));
  g_strfreev (wpl_name_suggest ("gemm", candidates, 2));
  wpl_text_append_wrapped (out, name, 2, 20);
  wpl_text_append_csv (out, name);
  check_text (g_strdup (out->str));
}

static void
check_quantities (const char *text)
{
  int64_t number;
  double fraction;

  if (wpl_parse_duration (text, &number, NULL)) {
    g_autofree char *exact = g_strdup_printf ("%" G_GINT64_FORMAT "ns", number);
    int64_t again = 0;

    g_assert_true (wpl_parse_duration (exact, &again, NULL) && again == number);
    check_text (wpl_format_duration (number));
    check_text (wpl_format_time (number, 1));
  }
  if (wpl_parse_bytes (text, &number, NULL))
    check_text (wpl_format_bytes (number));
  if (wpl_parse_percent (text, &fraction, NULL))
    check_text (wpl_format_percent (fraction));
}

/* The name of a set gives back the paths that it was made of. */
static void
check_file_set (const char *text)
{
  g_auto (GStrv) paths = g_strsplit (text, "\n", 8);

  g_strfreev (wpl_file_set_split (text));
  check_text (wpl_file_set_dup_title (text));
  if (g_strv_length (paths) < 2)
    return;

  g_autofree char *name = wpl_file_set_join ((const char *const *) paths);
  g_auto (GStrv) again = wpl_file_set_split (name);

  g_assert_cmpuint (g_strv_length (again), ==, g_strv_length (paths));
  for (char **path = paths; *path; path++)
    g_assert_true (g_strv_contains ((const char *const *) again, *path));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autofree char *name = g_utf8_make_valid (text, -1);

  check_text (wpl_text_make_safe (text));
  check_names (name);
  check_quantities (text);
  check_file_set (text);
  return 0;
}
