#include "session/settings.h"

#include <string.h>

#include "session/shell.h"

#define MAX_NAME_CHARACTERS 48

WplSettings *
wpl_settings_new (void)
{
  return g_new0 (WplSettings, 1);
}

WplSettings *
wpl_settings_copy (const WplSettings *settings)
{
  WplSettings *copy = g_memdup2 (settings, sizeof *settings);

  copy->command = g_strdupv (settings->command);
  copy->environment = g_strdupv (settings->environment);
  for (const WplOption *option = wpl_options_get_all (); option->id; option++) {
    char **text = G_STRUCT_MEMBER_P (copy, option->offset);

    if (option->type == WPL_OPTION_TEXT)
      *text = g_strdup (*text);
  }
  return copy;
}

WplSettings *
wpl_settings_copy_for_reuse (const WplSettings *settings)
{
  WplSettings *copy = wpl_settings_copy (settings);

  if (!settings->host) {
    g_free (copy->directory);
    copy->directory =
        g_canonicalize_filename (settings->directory ? settings->directory : ".", NULL);
  }
  g_clear_pointer (&copy->output, g_free);
  copy->overwrite = FALSE;
  copy->attach = FALSE;
  return copy;
}

void
wpl_settings_free (WplSettings *settings)
{
  if (!settings)
    return;
  g_strfreev (settings->command);
  g_strfreev (settings->environment);
  for (const WplOption *option = wpl_options_get_all (); option->id; option++)
    if (option->type == WPL_OPTION_TEXT)
      g_free (G_STRUCT_MEMBER (char *, settings, option->offset));
  g_free (settings);
}

static gboolean
is_assignment (const char *word)
{
  const char *p = word;

  while (g_ascii_isalpha (*p) || *p == '_' || (p > word && g_ascii_isdigit (*p)))
    p++;
  return p > word && *p == '=';
}

void
wpl_settings_set_command (WplSettings *settings, const char *const *words)
{
  g_auto (GStrv) old = settings->command;

  for (; *words && is_assignment (*words) && !g_file_test (*words, G_FILE_TEST_EXISTS); words++)
    wpl_settings_change_environment (settings, *words);
  settings->command = g_strdupv ((char **) words);
}

gboolean
wpl_settings_set_command_line (WplSettings *settings, const char *line, GError **error)
{
  gboolean needs_shell = FALSE;
  g_auto (GStrv) words = NULL;

  /* The prompt, copied along from a README. */
  if (g_str_has_prefix (line, "$ "))
    line += 2;
  words = wpl_shell_split (line, &needs_shell, error);
  if (!words)
    return FALSE;

  if (needs_shell)
    wpl_settings_set_command (settings, (const char *[]){"bash", "-c", line, NULL});
  else
    wpl_settings_set_command (settings, (const char *const *) words);
  return TRUE;
}

void
wpl_settings_change_environment (WplSettings *settings, const char *change)
{
  g_autoptr (GStrvBuilder) changes = g_strv_builder_new ();
  size_t length = strcspn (change, "=");

  for (char **old = settings->environment; old && *old; old++)
    if (strcspn (*old, "=") != length || strncmp (*old, change, length) != 0)
      g_strv_builder_add (changes, *old);
  g_strv_builder_add (changes, change);
  g_strfreev (settings->environment);
  settings->environment = g_strv_builder_end (changes);
}

GStrv
wpl_settings_dup_environ (const WplSettings *settings)
{
  GStrv envp = g_get_environ ();

  for (char **change = settings->environment; change && *change; change++) {
    const char *equals = strchr (*change, '=');
    g_autofree char *name = g_strndup (*change, strcspn (*change, "="));

    envp =
        equals ? g_environ_setenv (envp, name, equals + 1, TRUE) : g_environ_unsetenv (envp, name);
  }
  return envp;
}

guint
wpl_settings_count_measurements (const WplSettings *settings)
{
  return (settings->metrics != NULL) + !!settings->pc_sampling + !!settings->instruction_counts;
}

char *
wpl_settings_dup_pass_folder (const WplSettings *settings)
{
  if (settings->pass_series == 0)
    return NULL;
  return g_strdup_printf ("%s/warpline-passes-%d", g_get_tmp_dir (), settings->pass_series);
}

/* The word that says what runs: an interpreter's or a launcher's script, or else the program. */
static const char *
find_subject (char **command)
{
  g_autofree char *program = g_path_get_basename (command[0]);
  g_autofree char *launcher = g_utf8_make_valid (program, -1);

  if (!g_regex_match_simple ("^(python[0-9.]*|torchrun|deepspeed|accelerate|uv|julia|(ba|z)?sh|"
                             "mpirun|mpiexec|srun|numactl|taskset|env)$",
                             launcher, 0, 0))
    return command[0];

  for (char **word = command + 1; *word && !g_str_equal (*word, "-c"); word++)
    if (g_str_has_suffix (*word, ".py") || g_str_has_suffix (*word, ".sh") ||
        g_str_has_suffix (*word, ".jl") || g_str_has_prefix (*word, "./") ||
        (g_str_equal (word[-1], "-m") && !g_str_has_prefix (*word, "torch.distributed")))
      return *word;
  return command[0];
}

char *
wpl_settings_dup_name (const WplSettings *settings)
{
  g_autofree char *base = NULL;
  g_autofree char *name = NULL;
  char *dot;

  if (!settings->command || !settings->command[0] || !*settings->command[0])
    return g_strdup ("run");

  base = g_path_get_basename (find_subject (settings->command));
  name = g_utf8_make_valid (base, -1);
  dot = strrchr (name, '.');
  if (dot && dot > name && g_regex_match_simple ("^\\.(py|sh|jl|out|exe|bin|x)$", dot, 0, 0))
    *dot = '\0';
  for (char *p = name; *p; p++)
    if (g_ascii_iscntrl (*p) || *p == '/')
      *p = '_';
  return g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), MAX_NAME_CHARACTERS));
}
