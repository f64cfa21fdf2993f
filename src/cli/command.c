#include "cli/command.h"

#include <glib/gi18n.h>

#include "base/names.h"
#include "cli/terminal.h"

GOptionContext *
wpl_command_new_parser (const WplCommand *command, const GOptionEntry *entries)
{
  GOptionContext *parser =
      g_option_context_new (command->arguments ? _ (command->arguments) : NULL);
  g_autofree char *program = g_strconcat ("warpline ", command->name, NULL);

  g_set_prgname (program);
  g_option_context_set_main_group (parser, g_option_group_new (NULL, NULL, NULL, parser, NULL));
  g_option_group_set_translation_domain (g_option_context_get_main_group (parser), GETTEXT_PACKAGE);
  g_option_context_set_summary (parser, command->description ? _ (command->description)
                                                             : _ (command->purpose));
  if (command->examples) {
    g_autofree char *examples = g_strconcat (_ ("Examples:"), "\n", _ (command->examples), NULL);
    g_option_context_set_description (parser, g_strchomp (examples));
  }
  if (entries)
    g_option_context_add_main_entries (parser, entries, GETTEXT_PACKAGE);
  return parser;
}

static gboolean
print_whole_help (const char *option, const char *value, gpointer parser, GError **error)
{
  char *text = g_option_context_get_help (parser, FALSE, NULL);

  g_print ("%s", text);
  g_free (text);
  exit (WPL_STATUS_OK);
}

void
wpl_command_add_group (GOptionContext *parser, GOptionGroup *group)
{
  const GOptionEntry entries[] = {
      {"help", 'h', G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, (gpointer) print_whole_help,
       N_ ("Show this help")},
      {NULL},
  };

  g_option_context_add_group (parser, group);
  g_option_context_set_help_enabled (parser, FALSE);
  g_option_context_add_main_entries (parser, entries, GETTEXT_PACKAGE);
}

int
wpl_command_fail_usage (const WplCommand *command, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  wpl_terminal_print_error (_ ("%s\nSee “warpline %s --help”."), message, command->name);
  return WPL_STATUS_BAD_INPUT;
}

/* GLib keeps a parser's options to itself, except in its help. The dashes are left off, since they
 * would make any two names look alike. */
static GStrv
list_long_options (GOptionContext *parser)
{
  g_autofree char *help = g_option_context_get_help (parser, FALSE, NULL);
  g_autoptr (GRegex) regex = g_regex_new ("^  (?:-., )?--([a-z-]+)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GStrvBuilder) options = g_strv_builder_new ();
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, help, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *option = g_match_info_fetch (match, 1);
    g_strv_builder_add (options, option);
  }
  return g_strv_builder_end (options);
}

static void
explain_bad_option (const WplCommand *command, GOptionContext *parser, const GError *error)
{
  const char *typed = strstr (error->message, "--");

  if (typed && g_error_matches (error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION)) {
    g_autofree char *name = g_strndup (typed + 2, strcspn (typed + 2, "= "));
    g_auto (GStrv) options = list_long_options (parser);
    g_auto (GStrv) near = wpl_name_suggest (name, (const char *const *) options, 1);

    if (near[0] && !g_str_equal (near[0], name)) {
      g_autofree char *meant = g_strconcat ("--", near[0], NULL);

      wpl_command_fail_usage (command, _ ("%s. Did you mean %s?"), error->message, meant);
      return;
    }
  }
  wpl_command_fail_usage (command, "%s", error->message);
}

/* GLib leaves the "--" in when an argument after it starts with a dash. */
static void
remove_separator (int *argc, char **argv)
{
  for (int i = 1; i < *argc; i++) {
    if (g_str_equal (argv[i], "--")) {
      memmove (&argv[i], &argv[i + 1], (size_t) (*argc - i) * sizeof *argv);
      (*argc)--;
      return;
    }
  }
}

gboolean
wpl_command_parse (const WplCommand *command, GOptionContext *parser, int *argc, char ***argv,
                   int min_arguments, int max_arguments)
{
  g_autoptr (GError) error = NULL;

  if (!g_option_context_parse (parser, argc, argv, &error)) {
    explain_bad_option (command, parser, error);
    return FALSE;
  }

  /* Where options end at the first argument, a later "--" belongs to the user's program. */
  if (!g_option_context_get_strict_posix (parser) || g_strcmp0 ((*argv)[1], "--") == 0)
    remove_separator (argc, *argv);

  if (*argc - 1 < min_arguments) {
    wpl_command_fail_usage (command, _ ("An argument is missing: warpline %s %s"), command->name,
                            _ (command->arguments));
    return FALSE;
  }
  if (*argc - 1 > max_arguments) {
    wpl_command_fail_usage (command, _ ("“%s” is one argument too many."),
                            (*argv)[max_arguments + 1]);
    return FALSE;
  }
  return TRUE;
}
