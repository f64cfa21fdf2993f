#include "base/ink.h"

void
wpl_ink_append (GString *out, gboolean color, WplInk ink, const char *text)
{
  static const char *const codes[] = {
      [WPL_INK_BOLD] = "1",       [WPL_INK_DIM] = "2",      [WPL_INK_GOOD] = "32",
      [WPL_INK_WARNING] = "1;33", [WPL_INK_ERROR] = "1;31",
  };

  if (color && ink != WPL_INK_PLAIN)
    g_string_append_printf (out, "\033[%sm%s\033[0m", codes[ink], text);
  else
    g_string_append (out, text);
}
