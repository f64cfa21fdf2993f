#include "collector/family.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, counted from the one after the name. */
enum {
  STAT_STATE = 0,
  STAT_PARENT = 1,
  STAT_SESSION = 3,
  STAT_FLAGS = 6,
  STAT_THREADS = 17,
};

/* In STAT_FLAGS. */
#define PF_EXITING 0x4

static pid_t
parse_pid (const char *text)
{
  return (pid_t) strtol (text, NULL, 10);
}

static gboolean
read_process (const char *entry, WplRelative *process)
{
  g_autofree char *path = g_build_filename ("/proc", entry, "stat", NULL);
  g_autofree char *text = NULL;
  g_auto (GStrv) fields = NULL;
  char *name, *name_end;

  if (!g_ascii_isdigit (*entry) || !g_file_get_contents (path, &text, NULL, NULL))
    return FALSE;
  name = strchr (text, '(');
  name_end = strrchr (text, ')');
  if (!name || !name_end || !name_end[1])
    return FALSE;
  fields = g_strsplit (name_end + 2, " ", STAT_THREADS + 2);
  if (g_strv_length (fields) <= STAT_THREADS)
    return FALSE;

  *name_end = '\0';
  g_strlcpy (process->name, name + 1, sizeof process->name);
  process->pid = parse_pid (entry);
  process->parent = parse_pid (fields[STAT_PARENT]);
  process->session = parse_pid (fields[STAT_SESSION]);
  process->exiting = (strtoul (fields[STAT_FLAGS], NULL, 10) & PF_EXITING) != 0;
  /* A process whose first thread has ended looks like a zombie while the others work on. */
  return *fields[STAT_STATE] != 'Z' || !g_str_equal (fields[STAT_THREADS], "1");
}

static void
move_children (GArray *strangers, pid_t parent, GArray *family)
{
  for (guint i = strangers->len; i-- > 0;) {
    if (g_array_index (strangers, WplRelative, i).parent == parent) {
      g_array_append_val (family, g_array_index (strangers, WplRelative, i));
      g_array_remove_index_fast (strangers, i);
    }
  }
}

GArray *
wpl_family_list (pid_t except)
{
  g_autoptr (GDir) proc = g_dir_open ("/proc", 0, NULL);
  g_autoptr (GArray) strangers = g_array_new (FALSE, FALSE, sizeof (WplRelative));
  GArray *family = g_array_new (FALSE, FALSE, sizeof (WplRelative));
  WplRelative process;
  const char *entry;

  while (proc && (entry = g_dir_read_name (proc)))
    if (read_process (entry, &process) && process.pid != except)
      g_array_append_val (strangers, process);

  move_children (strangers, getpid (), family);
  for (guint i = 0; i < family->len; i++)
    move_children (strangers, g_array_index (family, WplRelative, i).pid, family);
  return family;
}

gboolean
wpl_family_is_exiting (pid_t pid)
{
  g_autofree char *entry = g_strdup_printf ("%d", pid);
  WplRelative process;

  return !read_process (entry, &process) || process.exiting;
}
