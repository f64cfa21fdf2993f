/* `warpline env`, and the helper that a program with CUDA_PROFILE=1 starts through it. */
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/paths.h"
#include "cli/attach.h"
#include "cli/command.h"
#include "cli/nvprof/classic-log.h"
#include "cli/terminal.h"
#include "session/variables.h"

/* Leaves the program's family, terminal and descriptors, so that nothing waits for us but it. */
static int
serve (void)
{
  int pid = 0;
  g_autoptr (WplSettings) settings = wpl_attach_new_settings (&pid);
  int null_fd;

  if (!settings)
    return wpl_command_fail_usage (&wpl_env_command, _ ("--serve is for Warpline's own use."));
  if (fork () != 0)
    _exit (WPL_STATUS_OK);
  setsid ();
  close_range (STDERR_FILENO + 1, ~0U, 0);
  null_fd = open ("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2 (null_fd, STDOUT_FILENO);
  close (null_fd);
  return wpl_classic_log_record (settings, pid);
}

static int
print_variables (const char *shell, gboolean undo)
{
  static const char *const names[] = {"CUDA_INJECTION64_PATH", WPL_ENV_PROGRAM, WPL_ENV_LISTENER,
                                      "NVTX_INJECTION64_PATH"};
  g_autoptr (GError) error = NULL;
  g_autofree char *library = undo ? g_strdup ("") : wpl_paths_find_part (WPL_PART_INJECT, &error);
  g_autofree char *program = library ? wpl_paths_find_part (WPL_PART_CLI, &error) : NULL;
  g_autofree char *listener = wpl_attach_dup_listener_path ();
  const char *values[] = {library, program, listener, library};
  gboolean is_fish = g_str_equal (shell, "fish");
  gboolean is_csh = g_str_has_suffix (shell, "csh");
  g_autoptr (GString) text = g_string_new (NULL);

  if (!program)
    return wpl_terminal_fail (error);
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *value = g_shell_quote (values[i]);

    if (undo)
      g_string_append_printf (text, "%s %s;\n",
                              is_fish  ? "set -e"
                              : is_csh ? "unsetenv"
                                       : "unset",
                              names[i]);
    else
      g_string_append_printf (text,
                              is_fish  ? "set -gx %s %s;\n"
                              : is_csh ? "setenv %s %s;\n"
                                       : "export %s=%s;\n",
                              names[i], value);
  }
  if (!wpl_terminal_write (stdout, text, &error))
    return wpl_terminal_fail (error);
  if (isatty (STDOUT_FILENO))
    wpl_terminal_print_note (_ ("Nothing has changed yet. Run it as: eval \"$(warpline env%s)\""),
                             undo ? " --unset" : "");
  return WPL_STATUS_OK;
}

static int
run (int argc, char **argv)
{
  static const char *const shells[] = {"sh", "bash", "zsh", "ksh", "csh", "tcsh", "fish", NULL};
  g_autofree char *shell = NULL;
  gboolean undo = FALSE;
  gboolean serving = FALSE;
  const GOptionEntry entries[] = {
      {"shell", 0, 0, G_OPTION_ARG_FILENAME, &shell, N_ ("Print for csh or fish, not for sh"),
       N_ ("NAME")},
      {"unset", 0, 0, G_OPTION_ARG_NONE, &undo, N_ ("Print what undoes it")},
      {"serve", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &serving},
      {NULL},
  };
  g_autoptr (GOptionContext) parser = wpl_command_new_parser (&wpl_env_command, entries);

  if (!wpl_command_parse (&wpl_env_command, parser, &argc, &argv, 0, 0))
    return WPL_STATUS_BAD_INPUT;
  if (shell && !g_strv_contains (shells, shell))
    return wpl_command_fail_usage (&wpl_env_command, _ ("--shell takes sh, csh or fish."));
  return serving ? serve () : print_variables (shell ? shell : "sh", undo);
}

const WplCommand wpl_env_command = {
    .name = "env",
    .purpose = N_ ("Let a shell's programs record themselves"),
    .description =
        N_ ("Prints the variables with which a CUDA program writes the classic log when\n"
            "CUDA_PROFILE=1 is set, and is recorded while “nvprof --profile-all-processes”\n"
            "runs. At other times the program runs as it always does."),
    .examples = N_ ("  eval \"$(warpline env)\"\n"
                    "  CUDA_PROFILE=1 ./app && cat cuda_profile_0.log"),
    .run = run,
};
