#include "cli/nvprof/options.h"

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"
#include "session/output.h"

#define HELP_INDENT 32
#define HELP_WIDTH 100

typedef struct {
  const char *name; /* NULL for a heading */
  char short_name;
  const char *values; /* NULL for a flag */
  const char *help;   /* NULL if it never has an effect */
  const char *excuse;
} Option;

#define HEADING(text) {.help = (text)},
#define OPTION(name, short_name, values, help) {name, short_name, values, help},
#define ON_IMPORT(name, values, help, excuse) {name, 0, values, help, excuse},
#define IGNORED(name, values, excuse) {name, 0, values, NULL, excuse},

static const Option table[] = {
#include "cli/nvprof/options.inc"
};

/* Spellings of early releases, which nvprof 12.9 still takes without listing them. */
static const struct {
  const char *old_name;
  const char *name;
  const char *value; /* NULL if the user gives it */
} aliases[] = {
    {"output-profile", "export-profile"},
    {"no-demangling", "demangling", "off"},
    {"concurrent-kernel-off", "concurrent-kernels", "off"},
    {"profile-from-start-off", "profile-from-start", "off"},
    {"aggregate-mode-off", "aggregate-mode", "off"},
};

static const Option *
find_option (const char *name, char short_name)
{
  for (size_t i = 0; i < G_N_ELEMENTS (table); i++)
    if (name ? g_strcmp0 (table[i].name, name) == 0 : table[i].short_name == short_name)
      return &table[i];
  return NULL;
}

const char *
wpl_nvprof_options_get (const WplNvprofOptions *options, const char *name)
{
  g_assert (find_option (name, 0));
  return g_hash_table_lookup (options->values, name);
}

double
wpl_nvprof_options_get_number (const WplNvprofOptions *options, const char *name)
{
  const char *value = wpl_nvprof_options_get (options, name);

  return value ? g_ascii_strtod (value, NULL) : 0;
}

gboolean
wpl_nvprof_options_has (const WplNvprofOptions *options, const char *name, const char *word)
{
  const char *value = wpl_nvprof_options_get (options, name);
  g_auto (GStrv) words = g_strsplit (value ? value : "", ",", -1);

  return g_strv_contains ((const char *const *) words, word);
}

gboolean
wpl_nvprof_options_want_counts (const WplNvprofOptions *options)
{
  return GIVEN ("analysis-metrics") || HAS ("source-level-analysis", "global_access") ||
         HAS ("source-level-analysis", "shared_access") ||
         HAS ("source-level-analysis", "branch") ||
         HAS ("source-level-analysis", "instruction_execution");
}

static gboolean
is_in_range (const char *range, const char *value)
{
  char *end;
  double number = g_ascii_strtod (value, &end);

  return *value && !*end && !value[strspn (value, G_CSET_DIGITS ".")] &&
         number >= g_ascii_strtod (range, NULL) &&
         number <= g_ascii_strtod (strstr (range, "..") + 2, NULL);
}

static gboolean
is_allowed (const Option *option, const char *value)
{
  g_auto (GStrv) allowed = g_strsplit_set (option->values, "|,", -1);
  g_auto (GStrv) given = g_strsplit (value, ",", strchr (option->values, ',') ? -1 : 1);

  if (strstr (option->values, ".."))
    return is_in_range (option->values, value);
  for (char **word = given; *word && g_ascii_islower (*option->values); word++)
    if (!g_strv_contains ((const char *const *) allowed, *word))
      return FALSE;
  return *value != '\0' || g_str_equal (option->name, "kernels");
}

static void
refuse_option (const char *word, const char *name, GError **error)
{
  const char *names[G_N_ELEMENTS (table) + 1] = {NULL};
  size_t n_names = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (table); i++)
    if (table[i].name)
      names[n_names++] = table[i].name;

  g_auto (GStrv) near = wpl_name_suggest (name, names, 1);
  if (near[0] && strlen (name) > 1)
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 "Encountered invalid option : %s (did you mean --%s?)", word, near[0]);
  else
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, "Encountered invalid option : %s", word);
}

static gboolean
add_request (WplNvprofOptions *options, const Option *option, const char *value, GError **error)
{
  gboolean is_events = g_str_has_suffix (option->name, "events");
  GPtrArray *list = g_str_has_prefix (option->name, "query-")            ? options->queries
                    : strstr (option->name, "dependency")                ? NULL
                    : strstr (option->name, "analysis")                  ? options->analyses
                    : is_events || g_str_equal (option->name, "metrics") ? options->requests
                                                                         : NULL;
  gboolean is_scope =
      g_str_equal (option->name, "devices") || g_str_equal (option->name, "kernels");
  g_autoptr (WplRequest) request = NULL;

  if (!list && !is_scope)
    return TRUE;
  request = wpl_request_new (list == options->requests ? value : "", is_events,
                             wpl_nvprof_options_get (options, "devices"),
                             wpl_nvprof_options_get (options, "kernels"), error);
  if (!request)
    return FALSE;
  if (g_str_equal (option->name, "kernels"))
    options->idle_kernels = value;
  else if (list && list != options->queries)
    options->idle_kernels = NULL;
  if (list)
    g_ptr_array_add (list, g_steal_pointer (&request));
  return TRUE;
}

/* Takes the value from `argv`, unless `word` held one. */
static gboolean
take_option (WplNvprofOptions *options, const Option *option, const char *word, const char *value,
             char ***argv, GError **error)
{
  if (option->values && !value && !(value = *(*argv)++)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, "Missing argument for option : %s", word);
    return FALSE;
  }
  if (value && !is_allowed (option, value)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 "Encountered invalid option : %s (--%s takes %s)", *value ? value : "\"\"",
                 option->name, option->values);
    return FALSE;
  }
  if (option->short_name == 'a' && GIVEN ("source-level-analysis")) {
    g_autofree char *topics =
        g_strjoin (",", wpl_nvprof_options_get (options, option->name), value, NULL);

    value = g_intern_string (topics);
  }
  g_hash_table_insert (options->values, (gpointer) option->name, (gpointer) (value ? value : ""));
  return add_request (options, option, value, error);
}

/* As in "-fo FILE": short options of which only the last may need a value. */
static gboolean
is_cluster (const char *letters)
{
  for (const char *letter = letters; *letter; letter++) {
    const Option *option = find_option (NULL, *letter);

    if (!option || (option->values && letter[1]))
      return FALSE;
  }
  return *letters != '\0';
}

/* Moves past the option and its value. */
static gboolean
parse_option (WplNvprofOptions *options, char ***argv, GError **error)
{
  const char *word = *(*argv)++;
  size_t n_dashes = word[1] == '-' ? 2 : 1;
  g_autofree char *name = g_strndup (word + n_dashes, strcspn (word + n_dashes, "="));
  const char *value = strchr (word, '=') ? strchr (word, '=') + 1 : NULL;
  const Option *option = find_option (strlen (name) == 1 ? NULL : name, name[0]);

  if (is_cluster (word + 1)) {
    for (const char *letter = word + 1; *letter; letter++)
      if (!take_option (options, find_option (NULL, *letter), word, NULL, argv, error))
        return FALSE;
    return TRUE;
  }
  for (size_t i = 0; i < G_N_ELEMENTS (aliases); i++) {
    if (g_str_equal (name, aliases[i].old_name) && !(value && aliases[i].value)) {
      option = find_option (aliases[i].name, 0);
      value = value ? value : aliases[i].value;
    }
  }
  if (!option || (value && !option->values)) {
    refuse_option (word, option ? "" : name, error);
    return FALSE;
  }
  return take_option (options, option, word, value, argv, error);
}

static gboolean
check_templates (const WplNvprofOptions *options, GError **error)
{
  static const char *const names[] = {"context-name", "stream-name", "process-name",
                                      "export-profile", "log-file"};
  g_auto (GStrv) envp = g_get_environ ();

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++) {
    const char *pattern = wpl_nvprof_options_get (options, names[i]);
    g_autofree char *name = NULL;

    if (!pattern || (g_str_equal (names[i], "log-file") &&
                     (g_str_equal (pattern, "%1") || g_str_equal (pattern, "%2"))))
      continue;
    name = wpl_output_expand (pattern, envp, 0, i < 2 ? 0 : -1, error);
    if (!name) {
      g_prefix_error (error, "--%s: ", names[i]);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
check_together (const WplNvprofOptions *options, GError **error)
{
  gboolean has_all = GIVEN ("profile-all-processes");
  const char *output = wpl_nvprof_options_get (options, "export-profile");
  const char *conflict = NULL;

  if (!GIVEN ("import-profile")) {
    if (has_all && options->command[0])
      conflict = "--profile-all-processes takes no application.";
    else if (has_all && output && !strstr (output, "%p"))
      conflict = "With --profile-all-processes, the name for -o needs %p, the process id.";
    else if (has_all && options->analyses->len > 0)
      conflict = "Guided analysis runs the program again, which --profile-all-processes cannot.";
    else if (has_all && HAS ("replay-mode", "application"))
      conflict = "Application replay runs the program again, which --profile-all-processes cannot.";
    else if (HAS ("replay-mode", "application") && HAS ("event-collection-mode", "continuous"))
      conflict = "Can't profile in replay mode when continuous collection mode is used.";
  } else if (output) {
    conflict = "Can't export profile while importing a profile. \"warpline import\" converts one.";
  } else if (options->command[0] || has_all ||
             options->requests->len + options->analyses->len > 0) {
    conflict = "Cannot run an application and import a profile at the same time.";
  }
  if (conflict)
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE, conflict);
  return !conflict;
}

/* Unknown names are left out, but a run that would measure nothing is not worth its time. */
static gboolean
check_names (const WplNvprofOptions *options, GError **error)
{
  const char *refusal = NULL;

  for (guint i = 0; i < options->requests->len; i++) {
    const GPtrArray *refusals = wpl_request_get_refusals (options->requests->pdata[i]);

    if (*wpl_request_get_list (options->requests->pdata[i]))
      return TRUE;
    if (!refusal && refusals->len > 0)
      refusal = refusals->pdata[0];
  }
  if (refusal)
    g_set_error_literal (error, WPL_ERROR, WPL_ERROR_USAGE, refusal);
  return !refusal;
}

WplNvprofOptions *
wpl_nvprof_options_parse (char **argv, GError **error)
{
  g_autoptr (WplNvprofOptions) options = g_new0 (WplNvprofOptions, 1);

  options->values = g_hash_table_new (g_str_hash, g_str_equal);
  options->requests = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_request_free);
  options->analyses = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_request_free);
  options->queries = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_request_free);
  while (*argv && **argv == '-' && !g_str_equal (*argv, "--"))
    if (!parse_option (options, &argv, error))
      return NULL;
  options->command = argv + (g_strcmp0 (*argv, "--") == 0);
  if (!check_templates (options, error) || !check_together (options, error) ||
      !check_names (options, error))
    return NULL;
  return g_steal_pointer (&options);
}

void
wpl_nvprof_options_free (WplNvprofOptions *options)
{
  g_hash_table_unref (options->values);
  g_ptr_array_unref (options->requests);
  g_ptr_array_unref (options->analyses);
  g_ptr_array_unref (options->queries);
  g_free (options);
}

void
wpl_nvprof_options_warn (const WplNvprofOptions *options, WplPrinter *printer)
{
  gboolean is_import = GIVEN ("import-profile");

  for (size_t i = 0; i < G_N_ELEMENTS (table); i++)
    if (table[i].excuse && g_hash_table_contains (options->values, table[i].name) &&
        !(table[i].help && is_import))
      wpl_printer_say (printer, "Warning: --%s has no effect: %s.", table[i].name, table[i].excuse);
  if (options->idle_kernels)
    wpl_printer_say (
        printer,
        "Warning: The option --kernels \"%s\" has no effect. It applies to --events, "
        "--metrics, --analysis-metrics and --source-level-analysis options that follow it.",
        options->idle_kernels);
  if (wpl_nvprof_options_want_counts (options) && !is_import && !GIVEN ("export-profile"))
    wpl_printer_say (printer, "Warning: Counts for each instruction are not printed, so they are "
                              "taken only with -o FILE.");
}

GString *
wpl_nvprof_options_dup_help (void)
{
  GString *text = g_string_new (
      "Usage:\n  warpline nvprof [OPTION…] [PROGRAM [ARGUMENT…]]\n"
      "\n"
      "nvprof's command line and output, from Warpline. A FILE or NAME may hold %p (the process "
      "id),\n"
      "%h (the host), %q{VARIABLE} and %%. The first of an option's values is its default.\n");

  for (const Option *option = table; option < table + G_N_ELEMENTS (table); option++) {
    gsize start = text->len;
    int width;

    if (!option->name) {
      g_string_append_printf (text, "\n%s:\n", option->help);
      continue;
    }
    g_string_append (text, "  ");
    if (option->short_name)
      g_string_append_printf (text, "-%c, ", option->short_name);
    g_string_append_printf (text, option->values ? "--%s %s" : "--%s", option->name,
                            option->values);
    width = (int) (text->len - start);
    if (!option->help || width + 2 > HELP_INDENT) {
      g_string_append_c (text, '\n');
      width = 0;
    }
    if (option->help) {
      g_string_append_printf (text, "%*s", HELP_INDENT - width, "");
      wpl_text_append_wrapped (text, option->help, HELP_INDENT, HELP_WIDTH);
    }
  }
  return g_string_append (text,
                          "\nExamples:\n"
                          "  warpline nvprof ./app\n"
                          "  warpline nvprof --metrics gld_efficiency,achieved_occupancy ./app\n"
                          "  warpline nvprof --print-gpu-trace --csv -i run.nvprof\n");
}
