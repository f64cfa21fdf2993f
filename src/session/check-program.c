/* Is there such a program, and may we execute it? */
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/names.h"
#include "session/check-private.h"
#include "session/program.h"
#include "session/shell.h"

#define MAX_SUGGESTIONS 3
#define MAX_FOLDER_ENTRIES 20000

/* Appends the programs in `folder` whose names are near `name`, each with `prefix` in front. */
static void
suggest_from (const WplPreflight *preflight, const char *folder, const char *name,
              const char *prefix, GPtrArray *suggestions)
{
  g_autofree char *anchored = wpl_program_anchor (preflight->settings, folder);
  g_autoptr (GDir) dir = g_dir_open (anchored, 0, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_auto (GStrv) nearest = NULL;
  const char *entry;

  while (dir && names->len < MAX_FOLDER_ENTRIES && (entry = g_dir_read_name (dir)))
    g_ptr_array_add (names, g_strdup (entry));
  nearest = wpl_name_suggest (name, (const char *const *) names->pdata, 4 * MAX_SUGGESTIONS);

  for (char **near = nearest; *near && suggestions->len < MAX_SUGGESTIONS; near++) {
    g_autofree char *path = g_build_filename (anchored, *near, NULL);
    g_autofree char *typed = g_strconcat (prefix, *near, NULL);
    g_autofree char *shown = wpl_shell_show (typed);

    if (g_file_test (path, G_FILE_TEST_IS_REGULAR) && access (path, X_OK) == 0 &&
        !g_ptr_array_find_with_equal_func (suggestions, shown, g_str_equal, NULL))
      g_ptr_array_add (suggestions, g_steal_pointer (&shown));
  }
}

/* NULL if there is nothing near. */
static char *
suggest (const WplPreflight *preflight, const char *name)
{
  g_autoptr (GPtrArray) suggestions = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_auto (GStrv) folders = wpl_program_dup_path_folders (preflight->envp);
  const char *slash = strrchr (name, '/');
  g_autofree char *prefix = slash ? g_strndup (name, (gsize) (slash - name + 1)) : g_strdup ("./");
  g_autofree char *list = NULL;

  suggest_from (preflight, prefix, slash ? slash + 1 : name, prefix, suggestions);
  for (char **folder = folders; !slash && *folder && suggestions->len == 0; folder++)
    suggest_from (preflight, *folder, name, "", suggestions);
  if (suggestions->len == 0)
    return NULL;
  list = g_strjoinv (_ (" or "), (char **) suggestions->pdata);
  return g_strdup_printf (_ ("Did you mean %s?"), list);
}

static char *
advise_building (const char *source, size_t stem_length)
{
  g_autofree char *stem = g_strndup (source, stem_length);
  g_autofree char *command = wpl_shell_join ((const char *[]){"nvcc", "-o", stem, source, NULL});

  return g_strdup_printf (_ ("Build it first: %s"), command);
}

static char *
advise_on_missing (const WplPreflight *preflight, const char *name)
{
  g_autofree char *source = g_strconcat (name, ".cu", NULL);
  g_autofree char *anchored = wpl_program_anchor (preflight->settings, source);
  g_autofree char *quoted = wpl_shell_quote (name);
  size_t first_word = strcspn (name, "= ");
  char *suggestion;

  if (g_file_test (anchored, G_FILE_TEST_IS_REGULAR))
    return advise_building (source, strlen (name));
  if (name[first_word] == '=' && !memchr (name, '/', first_word))
    return g_strdup_printf (_ ("To set a variable for the program, use -e %s."), quoted);
  suggestion = suggest (preflight, name);
  if (suggestion)
    return suggestion;
  if (strchr (name, ' '))
    return g_strdup (_ ("If this is a program with arguments, give them as separate words, without "
                        "quotes around the whole."));
  return g_strdup (strchr (name, '/') ? _ ("Check the path and the working directory.")
                                      : _ ("Give its path, or add its folder to the PATH."));
}

static void
report_missing (const WplPreflight *preflight, const char *name)
{
  g_autofree char *anchored = wpl_program_anchor (preflight->settings, name);
  g_autofree char *target = g_file_read_link (anchored, NULL);
  g_autofree char *shown = wpl_shell_show (name);
  g_autofree char *shown_target = target ? wpl_shell_show (target) : NULL;
  char *cause;

  if (target)
    cause = g_strdup_printf (_ ("%s is a link to %s, which does not exist."), shown, shown_target);
  else if (strchr (name, '/'))
    cause = g_strdup_printf (_ ("The program %s was not found: there is no such file."), shown);
  else
    cause = g_strdup_printf (_ ("The program %s was not found on the PATH or in the working "
                                "directory."),
                             shown);
  wpl_check_command (preflight, "not-found", WPL_CHECK_ERROR, cause,
                     target ? g_strdup (_ ("Build the program again, or mend the link."))
                            : advise_on_missing (preflight, name))
      ->exit_status = WPL_EXIT_NOT_FOUND;
}

static void
report_not_executable (const WplPreflight *preflight, const char *path, const char *anchored)
{
  g_autofree char *shown = wpl_shell_show (path);
  g_autofree char *quoted = wpl_shell_quote (anchored);
  struct statvfs disk;

  if (g_str_has_suffix (path, ".cu"))
    wpl_check_command (preflight, "source-file", WPL_CHECK_ERROR,
                       g_strdup_printf (_ ("%s is source code, not a program."), shown),
                       advise_building (path, strlen (path) - strlen (".cu")));
  else if (statvfs (anchored, &disk) == 0 && (disk.f_flag & ST_NOEXEC))
    wpl_check_command (
        preflight, "noexec-mount", WPL_CHECK_ERROR,
        g_strdup_printf (_ ("%s is on a file system that is mounted with “noexec”."), shown),
        g_strdup (_ ("Copy it to another disk, such as your home folder.")));
  else
    wpl_check_command (
        preflight, "not-executable", WPL_CHECK_ERROR,
        g_strdup_printf (_ ("%s is not executable: it lacks the execute permission."), shown),
        g_str_has_suffix (path, ".py")
            ? g_strdup_printf (_ ("Put its interpreter in front: python3 %s"), quoted)
            : g_strdup_printf (_ ("Allow it: chmod +x %s"), quoted));
}

/* `test` and `sort` are popular names for a first program. */
static void
check_hidden_by_path (const WplPreflight *preflight, const char *name, const char *path,
                      const struct stat *found)
{
  g_autofree char *local = g_strconcat ("./", name, NULL);
  g_autofree char *anchored = wpl_program_anchor (preflight->settings, local);
  g_autofree char *shown = wpl_shell_show (path);
  g_autofree char *quoted = wpl_shell_quote (local);
  struct stat status;

  if (!strchr (name, '/') && stat (anchored, &status) == 0 && S_ISREG (status.st_mode) &&
      status.st_ino != found->st_ino && access (anchored, X_OK) == 0)
    wpl_check_command (
        preflight, "hidden-by-path", WPL_CHECK_WARNING,
        g_strdup_printf (_ ("This runs %s from the PATH, not the program of that name in the "
                            "working directory."),
                         shown),
        g_strdup_printf (_ ("For that one, write %s."), quoted));
}

static void
check_python_script (const WplPreflight *preflight, const char *path)
{
  const char *script = preflight->settings->command[1];
  g_autofree char *program = g_path_get_basename (path);
  g_autofree char *anchored = NULL;
  g_autofree char *shown = NULL;

  if (!g_str_has_prefix (program, "python") || !script || !g_str_has_suffix (script, ".py"))
    return;
  anchored = wpl_program_anchor (preflight->settings, script);
  shown = wpl_shell_show (script);
  if (!g_file_test (anchored, G_FILE_TEST_EXISTS))
    wpl_check_command (preflight, "missing-script", WPL_CHECK_WARNING,
                       g_strdup_printf (_ ("The script %s does not exist."), shown),
                       g_strdup (_ ("Check the path and the working directory.")));
}

/* Programs that start the real one somewhere that our environment does not reach. */
static void
check_wrapper (const WplPreflight *preflight, const char *path)
{
  static const char *const wrappers[] = {"sudo",   "su",     "doas",   "ssh",
                                         "docker", "podman", "sbatch", NULL};
  g_autofree char *program = g_path_get_basename (path);

  if (g_strv_contains (wrappers, program))
    wpl_check_command (
        preflight, "out-of-reach", WPL_CHECK_WARNING,
        g_strdup_printf (_ ("What %s starts is out of Warpline’s reach, and will not be recorded."),
                         program),
        g_strdup_printf (_ ("Swap the two: let %s start “warpline record”."), program));
}

void
wpl_check_program (const WplPreflight *preflight)
{
  const char *name = preflight->settings->command[0];
  g_autofree char *path = wpl_program_find (preflight->settings, preflight->envp);
  g_autofree char *anchored = path ? wpl_program_anchor (preflight->settings, path) : NULL;
  g_autofree char *shown = wpl_shell_show (path ? path : name);
  struct stat status = {0};
  int failure = !path ? ENOENT : stat (anchored, &status) == 0 ? 0 : errno;

  if (failure == ENOENT || failure == ENOTDIR) {
    report_missing (preflight, name);
  } else if (failure != 0) {
    wpl_check_command (preflight, "unreachable", WPL_CHECK_ERROR,
                       g_strdup_printf (_ ("Cannot reach %s: %s."), shown, g_strerror (failure)),
                       g_strdup (_ ("Check the path, and the permissions of its folders.")));
  } else if (!S_ISREG (status.st_mode)) {
    wpl_check_command (
        preflight, "not-a-file", WPL_CHECK_ERROR,
        S_ISDIR (status.st_mode)
            ? g_strdup_printf (_ ("%s is a directory, not a program."), shown)
            : g_strdup_printf (_ ("%s is a device or a pipe, not a program."), shown),
        g_strdup (_ ("Name the program’s own file.")));
  } else if (access (anchored, X_OK) != 0) {
    report_not_executable (preflight, path, anchored);
  } else {
    check_hidden_by_path (preflight, name, path, &status);
    check_python_script (preflight, path);
    check_wrapper (preflight, path);
    wpl_check_contents (preflight, path);
  }
}
