#include "base/kernel-choice.h"

#include <stdio.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)"

bool
wpl_kernel_name_is_communication (const char *name)
{
  static const char *const libraries[] = {"nccl",    "rccl",    "nvshmem",
                                          "mscclpp", "deep_ep", "cross_device_reduce"};

  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
    if (strstr (name, libraries[i]))
      return true;
  return false;
}

int
wpl_kernel_pattern_compile (regex_t *pattern, const char *text)
{
  return regcomp (pattern, text, REG_EXTENDED | REG_NOSUB);
}

static bool
is_found (const regex_t *pattern, const char *text)
{
  return regexec (pattern, text, 0, NULL, 0) == 0;
}

/* The last word before the template's or the function's arguments. */
static void
copy_function_name (const char *signature, char *name, size_t size)
{
  const char *end = signature + strcspn (signature, "<(");

  while (strncmp (end, ANONYMOUS, strlen (ANONYMOUS)) == 0)
    end += 1 + strcspn (end + 1, "<(");

  const char *start = end;
  while (start > signature && !strchr (": ", start[-1]))
    start--;
  snprintf (name, size, "%.*s", (int) (end - start), start);
}

bool
wpl_kernel_pattern_matches (const regex_t *pattern, const char *name, const char *demangled)
{
  char function[256];

  copy_function_name (demangled ? demangled : name, function, sizeof function);
  return is_found (pattern, name) || is_found (pattern, function) ||
         (demangled && is_found (pattern, demangled));
}
