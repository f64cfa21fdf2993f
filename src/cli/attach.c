#include "cli/attach.h"

#include <sys/socket.h>
#include <unistd.h>

#include "session/variables.h"

char *
wpl_attach_dup_listener_path (void)
{
  const char *set = g_getenv (WPL_ENV_LISTENER);

  /* Without a runtime folder this lies in the home folder, which a cluster's nodes share. */
  return set && *set ? g_strdup (set)
                     : g_strdup_printf ("%s/warpline/all-%08x", g_get_user_runtime_dir (),
                                        g_str_hash (g_get_host_name ()));
}

static GStrv
read_command (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/cmdline", pid);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *text = NULL;
  gsize size = 0;

  if (!g_file_get_contents (path, &text, &size, NULL) || size == 0)
    g_strv_builder_add (words, "(unknown)");
  for (gsize at = 0; at < size; at += strlen (text + at) + 1)
    g_strv_builder_add (words, text + at);
  return g_strv_builder_end (words);
}

WplSettings *
wpl_attach_new_settings (int *pid)
{
  struct ucred peer;
  socklen_t size = sizeof peer;
  g_autofree char *link = NULL;
  WplSettings *settings;

  if (getsockopt (STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != geteuid () || peer.pid <= 0)
    return NULL;
  if (pid)
    *pid = peer.pid;
  link = g_strdup_printf ("/proc/%d/cwd", peer.pid);
  settings = wpl_settings_new ();
  settings->attach = TRUE;
  settings->command = read_command (peer.pid);
  settings->directory = g_file_read_link (link, NULL);
  return settings;
}
