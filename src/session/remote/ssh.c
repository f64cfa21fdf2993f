#include "session/remote/ssh.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "base/error.h"
#include "session/preflight.h"
#include "session/shell.h"

/* They undo only what suits a login and would break a stream of bytes, as scp does, and let a dead
 * link show. Keys, agents, jump hosts and the checking of host keys stay the user's. */
static const char *const options[] = {
    "-T",
    "-x",
    "-oRemoteCommand=none",
    "-oClearAllForwardings=yes",
    "-oPermitLocalCommand=no",
    "-oServerAliveInterval=15",
    NULL,
};

static gboolean
is_host (const char *host)
{
  const char *at = strrchr (host, '@');

  for (const char *p = host; *p; p++)
    if (g_ascii_iscntrl (*p) || strchr (" '`\"$;&<>|(){}", *p))
      return FALSE;
  return *host && *host != '-' && !(at && (at[1] == '-' || !at[1])) &&
         g_utf8_validate (host, -1, NULL);
}

static GStrv
dup_program_words (GError **error)
{
  const char *line = g_getenv (WPL_ENV_SSH);
  g_auto (GStrv) words = wpl_shell_split (line && *line ? line : "ssh", NULL, NULL);
  g_autofree char *program = words && words[0] ? g_find_program_in_path (words[0]) : NULL;

  if (program)
    return g_steal_pointer (&words);
  g_set_error_literal (error, WPL_ERROR, WPL_ERROR_IO,
                       line && *line
                           ? _ ("The variable WARPLINE_SSH does not name a program. Set it to a "
                                "command such as “ssh -p 2222”, or remove it.")
                           : _ ("The program ssh was not found. Install the OpenSSH client."));
  return NULL;
}

GStrv
wpl_ssh_dup_argv (const char *host, const char *command, GError **error)
{
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_autofree char *shown = wpl_shell_show (host);
  g_auto (GStrv) program = NULL;

  if (!is_host (host)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("%s is not a host. Give a name such as gpu1, user@gpu1 or "
                    "ssh://user@gpu1:2222, and put ssh’s options in ~/.ssh/config."),
                 shown);
    return NULL;
  }
  program = dup_program_words (error);
  if (!program)
    return NULL;
  g_strv_builder_addv (argv, (const char **) program);
  g_strv_builder_addv (argv, (const char **) options);
  g_strv_builder_add_many (argv, "--", host, command, NULL);
  return g_strv_builder_end (argv);
}

void
wpl_remote_check (const char *host, GPtrArray *checks)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) argv = wpl_ssh_dup_argv (host, "", &error);

  if (error)
    wpl_checks_add (checks, "host", !is_host (host) ? "bad-host" : "no-ssh", WPL_CHECK_ERROR,
                    g_strdup (error->message), NULL);
}
