/* Decides what the first argument is: a command, a trace to summarise or a program to record. */
#include <glib/gi18n.h>

#include "base/names.h"
#include "base/paths.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "config.h"
#include "import/file-set.h"
#include "import/import.h"

/* In the order of the help. */
/* clang-format off */
static const WplCommand *const commands[] = {
    &wpl_record_command,
    &wpl_summary_command,
    &wpl_analyze_command,
    &wpl_whatif_command,
    &wpl_diff_command,
    &wpl_kernel_command,
    &wpl_collect_command,
    &wpl_metrics_command,
    &wpl_ranks_command,
    &wpl_open_command,
    &wpl_render_command,
    &wpl_import_command,
    &wpl_export_command,
    &wpl_sql_command,
    &wpl_fetch_command,
    &wpl_doctor_command,
    &wpl_nvprof_command,
    &wpl_env_command,
};
/* clang-format on */

static const WplCommand *
find_command (const char *name)
{
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i]->name, name))
      return commands[i];
  return NULL;
}

static int
print_help (FILE *stream)
{
  g_autoptr (GString) text =
      g_string_new (_ ("Warpline shows where a CUDA program's time goes.\n"
                       "\n"
                       "Usage:\n"
                       "  warpline PROGRAM [ARGUMENT…]   Record, then summarise\n"
                       "  warpline FILE                  Summarise a trace\n"
                       "  warpline COMMAND [OPTION…]\n"
                       "\n"
                       "Commands:\n"));
  g_autoptr (GError) error = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (text, "  %-10s %s\n", commands[i]->name, _ (commands[i]->purpose));
  g_string_append (
      text, _ ("\n"
               "Examples:\n"
               "  warpline ./app --size 4096\n"
               "  warpline record -o train.warp python train.py\n"
               "  warpline open train.warp\n"
               "  warpline summary trace.json.gz --range forward\n"
               "\n"
               "A FILE may come from Warpline, Nsight Systems, nvprof, PyTorch, TensorFlow\n"
               "or JAX. “warpline help COMMAND” explains a command, and “warpline --version”\n"
               "prints the version.\n"));
  return wpl_terminal_write (stream, text, &error) ? WPL_STATUS_OK : wpl_terminal_fail (error);
}

/* What other profilers call their commands. */
static const char *
find_synonym (const char *typed)
{
  static const char *const synonyms[][2] = {
      {"run", "record"},     {"profile", "record"}, {"trace", "record"}, {"report", "summary"},
      {"stats", "summary"},  {"view", "open"},      {"gui", "open"},     {"compare", "diff"},
      {"convert", "import"}, {"merge", "import"},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (synonyms); i++)
    if (g_str_equal (synonyms[i][0], typed))
      return synonyms[i][1];
  return NULL;
}

/* Returns FALSE if no command is near. */
static gboolean
suggest_command (const char *typed)
{
  const char *names[G_N_ELEMENTS (commands) + 2] = {"help"};

  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    names[i + 1] = commands[i]->name;

  g_auto (GStrv) near = wpl_name_suggest (typed, names, 1);
  const char *meant = find_synonym (typed) ? find_synonym (typed) : near[0];
  if (meant)
    wpl_terminal_print_error (_ ("“%s” is not a command. Did you mean “warpline %s”?"), typed,
                              meant);
  return meant != NULL;
}

static int
run_help (const char *name)
{
  if (!name || g_str_equal (name, "help"))
    return print_help (stdout);

  const WplCommand *command = find_command (name);
  char program[] = "warpline";
  char option[] = "--help";

  if (command)
    return command->run (2, (char *[]){program, option, NULL});
  if (!suggest_command (name))
    wpl_terminal_print_error (_ ("“%s” is not a command. “warpline --help” lists them."), name);
  return WPL_STATUS_BAD_INPUT;
}

static gboolean
has_trace_suffix (const char *path)
{
  static const char *const suffixes[] = {".warp",   ".json",     ".gz",    ".nvvp", ".nvprof",
                                         ".sqlite", ".nsys-rep", ".qdrep", ".csv",  ".log"};

  for (size_t i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (path, suffixes[i]))
      return TRUE;
  return FALSE;
}

/* Content decides, since some file systems mark every file executable. A name that says "trace"
 * counts too, so that a missing or empty one is explained as a trace. */
static gboolean
is_meant_as_trace (const char *word)
{
  g_autofree char *program = g_find_program_in_path (word);

  if (program && !strchr (word, '/'))
    return FALSE;
  if (g_file_test (word, G_FILE_TEST_IS_DIR)) {
    g_auto (GStrv) traces = wpl_file_set_list_folder (word, NULL);

    return traces != NULL;
  }
  return g_str_equal (word, "-") || wpl_import_is_profile (word) ||
         (!program && has_trace_suffix (word));
}

static gboolean
is_meant_as_program (const char *word)
{
  g_autofree char *program = g_find_program_in_path (word);

  return program || strpbrk (word, "/.=") || g_file_test (word, G_FILE_TEST_EXISTS);
}

static int
run_without_command (int argc, char **argv)
{
  const char *word = argv[1];
  gboolean is_trace = is_meant_as_trace (word);

  if (is_trace && argc > 2 && find_command (argv[2]) &&
      !g_file_test (argv[2], G_FILE_TEST_EXISTS)) {
    wpl_terminal_print_error (_ ("The command comes first: warpline %s %s"), argv[2], word);
    return WPL_STATUS_BAD_INPUT;
  }
  if (is_trace || (word[0] == '-' && is_meant_as_trace (argv[argc - 1]) &&
                   (g_str_equal (word, "--json") || g_str_equal (word, "--csv"))))
    return wpl_summary_command.run (argc, argv);
  if (word[0] != '-' && !is_meant_as_program (word) && suggest_command (word))
    return WPL_STATUS_BAD_INPUT;
  return wpl_record_command.run (argc, argv);
}

/* GLib would turn every character beyond ASCII into "?" in the C locale, which servers often have
 * although their users' terminals show UTF-8. */
static void
print_unconverted (const char *text)
{
  (void) fputs (text, stdout);
}

int
main (int argc, char **argv)
{
  wpl_i18n_init ();
  g_set_print_handler (print_unconverted);

  if (argc > 0 && (g_str_equal (argv[0], "nvprof") || g_str_has_suffix (argv[0], "/nvprof")))
    return wpl_nvprof_command.run (argc, argv);
  if (argc < 2) {
    print_help (stderr);
    return WPL_STATUS_BAD_INPUT;
  }
  if (g_strv_contains ((const char *[]){"help", "--help", "-h", NULL}, argv[1]))
    return run_help (argv[2]);
  if (g_strv_contains ((const char *[]){"version", "--version", "-V", NULL}, argv[1])) {
    g_print ("warpline %s\n", WPL_VERSION);
    return WPL_STATUS_OK;
  }

  const WplCommand *command = find_command (argv[1]);
  return command ? command->run (argc - 1, argv + 1) : run_without_command (argc, argv);
}
