#include "query/site-title.h"

#include <string.h>

#define MAX_TITLE_BYTES 256

const char *
wpl_site_get_title (const WplTrace *trace, WplId site)
{
  static const char *const launchers[] = {"Kernel", "Kernel2", "device_kernel", NULL};
  const char *name = wpl_trace_get_site_short_name (trace, site);

  if (!g_strv_contains (launchers, name))
    return name;

  const char *whole = wpl_trace_get_site_name (trace, site);
  const char *bracket = strchr (whole, '<');
  if (bracket == NULL || g_strstr_len (whole, bracket - whole, "cutlass::") == NULL)
    return name;

  size_t length = strcspn (bracket + 1, "<>,");
  g_autofree char *argument = g_strndup (bracket + 1, MIN (length, MAX_TITLE_BYTES));
  const char *colon = strrchr (argument, ':');
  const char *title = colon != NULL ? colon + 1 : argument;
  return *title != '\0' && length < MAX_TITLE_BYTES ? g_intern_string (title) : name;
}
