/* make-trace DESCRIPTION OUTPUT: trace-text.h for tests that are not written in C. */
#include "support/trace-text.h"

int
main (int argc, char **argv)
{
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (argc, ==, 3);
  g_file_get_contents (argv[1], &text, NULL, &error);
  g_assert_no_error (error);
  wpl_test_write_trace (argv[2], text);
  return 0;
}
