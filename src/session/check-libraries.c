/* Asks the system's dynamic loader which libraries it would fail to find, as ldd does. Only the
 * loader knows all of its search rules, and when listing it runs none of the program's code. A
 * loader from anywhere else is not asked, since that would be running what the file chose.
 */
#include <glib/gi18n-lib.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "session/check-private.h"
#include "session/program.h"
#include "session/shell.h"

static gboolean
is_system_loader (const char *loader)
{
  return g_regex_match_simple ("^(/usr)?/lib(64)?/ld(-linux[-a-z0-9]*|64)\\.so\\.[0-9]$", loader,
                               G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

/* NULL if the loader cannot be run. */
static GStrv
list_libraries (const WplPreflight *preflight, const char *path, const char *loader)
{
  /* These make the loader run code, or write files. */
  static const char *const unsafe[] = {"LD_AUDIT",   "LD_WARN",  "LD_BIND_NOW",
                                       "LD_PROFILE", "LD_DEBUG", "LD_DEBUG_OUTPUT"};
  g_auto (GStrv) envp = g_strdupv (preflight->envp);
  g_autofree char *anchored = wpl_program_anchor (preflight->settings, path);
  /* $ORIGIN is where the file really is. */
  g_autofree char *real = realpath (anchored, NULL);
  const char *argv[] = {loader, real, NULL};
  g_autofree char *output = NULL;
  g_autofree char *errors = NULL;
  g_autofree char *text = NULL;

  envp = g_environ_setenv (envp, "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  for (size_t i = 0; i < G_N_ELEMENTS (unsafe); i++)
    envp = g_environ_unsetenv (envp, unsafe[i]);
  if (!real || !g_spawn_sync (preflight->settings->directory, (char **) argv, envp, G_SPAWN_DEFAULT,
                              NULL, NULL, &output, &errors, NULL, NULL))
    return NULL;
  text = g_strconcat (errors, output, NULL);
  return g_strsplit (text, "\n", -1);
}

/* The folder of a CUDA Toolkit that has the library, or NULL. */
static char *
find_in_toolkits (const char *library)
{
  glob_t folders = {0};
  char *found = NULL;

  glob ("/{usr/local,opt}/cuda*/lib64", GLOB_BRACE, NULL, &folders);
  for (size_t i = 0; i < folders.gl_pathc && !found; i++) {
    g_autofree char *path = g_build_filename (folders.gl_pathv[i], library, NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      found = g_strdup (folders.gl_pathv[i]);
  }
  globfree (&folders);
  return found;
}

static void
report_library (const WplPreflight *preflight, const char *shown, const char *library)
{
  g_autofree char *shown_library = wpl_shell_show (library);
  g_autofree char *toolkit = find_in_toolkits (library);
  g_autofree char *quoted = toolkit ? wpl_shell_quote (toolkit) : NULL;
  char *fix;

  if (g_str_has_prefix (library, "libcuda.so"))
    fix = g_strdup (_ ("It comes with the NVIDIA driver. Run “warpline doctor” to check that."));
  else if (toolkit)
    fix = g_strdup_printf (_ ("The CUDA Toolkit has it: add %s to LD_LIBRARY_PATH."), quoted);
  else
    fix = g_strdup (_ ("Install it, or add its folder to LD_LIBRARY_PATH."));
  wpl_check_command (preflight, "missing-library", WPL_CHECK_ERROR,
                     g_strdup_printf (_ ("%s needs the shared library %s, which was not found."),
                                      shown, shown_library),
                     fix);
}

/* `line` is like "./app: /lib/libc.so.6: version `GLIBC_2.38' not found (required by ./app)". */
static gboolean
report_version (const WplPreflight *preflight, const char *shown, const char *line)
{
  g_auto (GStrv) parts =
      g_regex_split_simple (": ([^:]+): version `([^']+)' not found", line, G_REGEX_RAW, 0);
  g_autofree char *library = NULL;
  g_autofree char *version = NULL;

  if (g_strv_length (parts) < 3)
    return FALSE;
  library = wpl_shell_show (parts[1]);
  version = wpl_shell_show (parts[2]);
  wpl_check_command (
      preflight, "old-library", WPL_CHECK_ERROR,
      g_strdup_printf (_ ("%s needs version %s of %s, which is older."), shown, version, library),
      g_strdup (_ ("Build the program again on this machine, or put a newer copy of the library on "
                   "LD_LIBRARY_PATH.")));
  return TRUE;
}

void
wpl_check_libraries (const WplPreflight *preflight, const char *path, const char *loader)
{
  g_auto (GStrv) lines =
      is_system_loader (loader) ? list_libraries (preflight, path, loader) : NULL;
  g_autoptr (GHashTable) reported = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *shown = wpl_shell_show (path);
  gboolean has_old_library = FALSE;

  for (char **line = lines; line && *line; line++) {
    char *arrow = strstr (*line, " => not found");

    if (arrow) {
      *arrow = '\0';
      if (g_hash_table_add (reported, g_strstrip (*line)))
        report_library (preflight, shown, *line);
    } else if (!has_old_library && strstr (*line, "not found")) {
      has_old_library = report_version (preflight, shown, *line);
    }
  }
}
