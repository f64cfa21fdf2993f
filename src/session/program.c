#include "session/program.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

char *
wpl_program_anchor (const WplSettings *settings, const char *path)
{
  if (!settings->directory || g_path_is_absolute (path))
    return g_strdup (path);
  return g_build_filename (settings->directory, path, NULL);
}

GStrv
wpl_program_dup_path_folders (char **envp)
{
  const char *path = g_environ_getenv (envp, "PATH");

  return g_strsplit (path ? path : DEFAULT_PATH, ":", -1);
}

/* `unusable`, if given, gets the first file of that name that cannot be executed. */
static char *
search (const WplSettings *settings, char **envp, const char *name, char **unusable)
{
  g_auto (GStrv) folders = wpl_program_dup_path_folders (envp);

  for (char **folder = folders; *folder; folder++) {
    g_autofree char *path = g_build_filename (**folder ? *folder : ".", name, NULL);
    g_autofree char *anchored = wpl_program_anchor (settings, path);

    if (!g_file_test (anchored, G_FILE_TEST_IS_REGULAR))
      continue;
    if (access (anchored, X_OK) == 0)
      return g_steal_pointer (&path);
    if (unusable && !*unusable)
      *unusable = g_steal_pointer (&path);
  }
  return NULL;
}

char *
wpl_program_search_path (const WplSettings *settings, char **envp, const char *name)
{
  return search (settings, envp, name, NULL);
}

char *
wpl_program_find (const WplSettings *settings, char **envp)
{
  const char *name = settings->command ? settings->command[0] : NULL;
  g_autofree char *unusable = NULL;
  g_autofree char *anchored = NULL;
  char *found;

  if (!name || !*name)
    return NULL;
  if (strchr (name, '/'))
    return g_strdup (name);

  found = search (settings, envp, name, &unusable);
  if (found)
    return found;
  anchored = wpl_program_anchor (settings, name);
  if (g_file_test (anchored, G_FILE_TEST_EXISTS))
    return g_strconcat ("./", name, NULL);
  return g_steal_pointer (&unusable);
}

gboolean
wpl_program_is_text (const char *head, size_t size)
{
  const char *line_end = memchr (head, '\n', size);

  if (size >= 4 && memcmp (head, "\177ELF", 4) == 0)
    return FALSE;
  return !memchr (head, '\0', line_end ? (size_t) (line_end - head) : size);
}

void
wpl_program_reserve_streams (void)
{
  int fd;

  do
    fd = open ("/dev/null", O_RDWR | O_CLOEXEC);
  while (fd >= 0 && fd <= STDERR_FILENO);
  if (fd >= 0)
    close (fd);
}
