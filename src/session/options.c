/* The table of options, and the three forms that it drives: text values, flags and key files. */
#include <glib/gi18n-lib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "session/settings.h"
#include "session/shell.h"

#define GROUP "Launch"
#define COMMAND_KEY "command"

#define NS_PER_S INT64_C (1000000000)

/* Keeps sums of times far from overflow. */
#define MAX_TIME_NS (NS_PER_S * 366 * 24 * 3600)

static const WplOptionChoice trace_choices[] = {
    {"all", N_ ("GPU work and API calls")},
    {"gpu", N_ ("GPU work only")},
    {NULL},
};

static const WplOptionChoice capture_choices[] = {
    {"always", N_ ("From start to end")},
    {"profiler-api", N_ ("After cudaProfilerStart()")},
    {NULL},
};

static const WplOptionChoice replay_choices[] = {
    {"kernel", N_ ("Replay each kernel")},
    {"application", N_ ("Rerun the whole program")},
    {"none", N_ ("One pass only")},
    {NULL},
};

#define ROW(type, section, member) \
  WPL_OPTION_##type, WPL_OPTION_SECTION_##section, G_STRUCT_OFFSET (WplSettings, member)

static const WplOption options[] = {
    {"output", 'o', ROW (TEXT, LAUNCH, output), N_ ("Trace file"),
     N_ ("Save the trace here (%p pid, %h host, %q{NAME} variable)"), N_ ("FILE")},
    {"force", 'f', ROW (SWITCH, LAUNCH, overwrite), N_ ("Overwrite"),
     N_ ("Replace the trace file if it exists")},
    {"host", 0, ROW (TEXT, LAUNCH, host), N_ ("Host"),
     N_ ("Run the program on HOST, reached with your ssh"), N_ ("HOST")},
    {"directory", 'C', ROW (TEXT, LAUNCH, directory), N_ ("Working directory"),
     N_ ("Run the program in this folder"), N_ ("FOLDER")},
    {"env", 'e', ROW (ENVIRONMENT, LAUNCH, environment), N_ ("Environment"),
     N_ ("Set a variable for the program; a name alone removes it"), N_ ("NAME=VALUE")},

    {"trace", 0, ROW (CHOICE, WHAT, trace), N_ ("Record"),
     N_ ("GPU work alone, without API calls, has the least overhead"), "all|gpu", trace_choices},
    {"unified-memory", 0, ROW (SWITCH, WHAT, unified_memory), N_ ("Unified memory"),
     N_ ("Record page faults and migrations")},
    {"allocations", 0, ROW (SWITCH, WHAT, allocations), N_ ("Allocations"),
     N_ ("Record allocations and the memory in use")},
    {"system-samples", 0, ROW (SWITCH, WHAT, system_samples), N_ ("Power and clocks"),
     N_ ("Sample each GPU’s power, clocks and temperature")},
    {"call-stacks", 0, ROW (SWITCH, WHAT, call_stacks), N_ ("Call stacks"),
     N_ ("Record where each kernel was launched; slows launches")},
    {"all-calls", 0, ROW (SWITCH, WHAT, all_calls), N_ ("Trivial calls"),
     N_ ("Also record frequent calls such as cudaGetLastError()")},

    {"duration", 0, ROW (TIME, WHEN, duration_ns), N_ ("Time limit"),
     N_ ("Record for this long (30s, 2min), then stop the program"), N_ ("TIME")},
    {"keep-running", 0, ROW (SWITCH, WHEN, keep_running), N_ ("Keep running"),
     N_ ("At the time limit, end the recording but not the program")},
    {"delay", 0, ROW (TIME, WHEN, delay_ns), N_ ("Delay"),
     N_ ("Start recording this long after the launch"), N_ ("TIME")},
    {"capture", 0, ROW (CHOICE, WHEN, capture), N_ ("Capture"),
     N_ ("Whether cudaProfilerStart() and Stop() are obeyed"), "always|profiler-api",
     capture_choices},
    {"capture-range", 0, ROW (TEXT, WHEN, capture_range), N_ ("Only inside NVTX range"),
     N_ ("Record only while a range of this name is open"), N_ ("NAME")},

    {"deep", 0, ROW (SWITCH, COUNTERS, deep), N_ ("Analyse the top kernels"),
     N_ ("Run twice more, for their counters and hot lines")},
    {"metrics", 'm', ROW (TEXT, COUNTERS, metrics), N_ ("Metrics"),
     N_ ("Run again to collect these, or a set: basic, full…"), N_ ("LIST")},
    {"pc-sampling", 0, ROW (SWITCH, COUNTERS, pc_sampling), N_ ("Hot lines"),
     N_ ("Run again to sample where kernels stall, and why")},
    {"instruction-counts", 0, ROW (SWITCH, COUNTERS, instruction_counts), N_ ("Counts by line"),
     N_ ("Run again to count each line’s accesses and branches")},
    {"pm-sampling", 0, ROW (SWITCH, COUNTERS, pm_sampling), N_ ("Counters over time"),
     N_ ("Show SM, tensor, DRAM and PCIe activity on the timeline")},
    {"kernels", 'k', ROW (TEXT, COUNTERS, kernels), N_ ("Only these kernels"),
     N_ ("Measure the kernels whose names match this expression"), N_ ("REGEX")},
    {"launch-skip", 0, ROW (COUNT, COUNTERS, launch_skip), N_ ("Launches to skip"),
     N_ ("Pass over this many launches of each kernel first"), N_ ("N")},
    {"launch-count", 0, ROW (COUNT, COUNTERS, launch_count), N_ ("Launches to measure"),
     N_ ("Measure this many of each kernel, or “all”; 3 if not set"), N_ ("N")},

    {"single-run", 0, ROW (SWITCH, ADVANCED, single_run), N_ ("Measure in one run"),
     N_ ("Collect counters while recording; distorts the timeline")},
    {"replay", 0, ROW (CHOICE, ADVANCED, replay), N_ ("Passes of counters"),
     N_ ("What runs again when the counters need several passes"), "kernel|application|none",
     replay_choices},
    {"pc-period", 0, ROW (COUNT, ADVANCED, pc_period_log2), N_ ("PC sampling period"),
     N_ ("Take a PC sample every 2^N cycles, from 5 to 31"), N_ ("N")},
    {"pm-interval", 0, ROW (TIME, ADVANCED, pm_interval_ns), N_ ("Counter interval"),
     N_ ("Sample the counters over time this often; 200us if not set"), N_ ("TIME")},
    {"launches", 0, ROW (TEXT, HIDDEN, launches), N_ ("Launches"),
     N_ ("Measure exactly these launches"), N_ ("LIST")},
    {"pass-series", 0, ROW (COUNT, HIDDEN, pass_series), .placeholder = N_ ("N")},
    {"pass", 0, ROW (COUNT, HIDDEN, pass), .placeholder = N_ ("N")},
    {"attach", 0, ROW (SWITCH, HIDDEN, attach), N_ ("Attach"),
     N_ ("Record the program that asked for it")},
    {"no-wait", 0, ROW (SWITCH, ADVANCED, no_wait), N_ ("End with the program"),
     N_ ("Do not wait for processes that the program leaves running")},
    {"cupti", 0, ROW (TEXT, ADVANCED, cupti), N_ ("CUPTI library"),
     N_ ("Load this libcupti instead of searching for one"), N_ ("FILE")},
    {NULL},
};

const WplOption *
wpl_options_get_all (void)
{
  return options;
}

const WplOption *
wpl_options_find (const char *id)
{
  for (const WplOption *option = options; option->id; option++)
    if (g_str_equal (option->id, id))
      return option;
  return NULL;
}

/* Exact, unlike a time for display. */
static char *
time_to_text (int64_t ns)
{
  static const char *const units[] = {"ns", "us", "ms", "s"};
  size_t unit = 0;

  for (; unit + 1 < G_N_ELEMENTS (units) && ns % 1000 == 0; unit++)
    ns /= 1000;
  return g_strdup_printf ("%" G_GINT64_FORMAT "%s", ns, units[unit]);
}

static char *
count_to_text (int count)
{
  if (count == WPL_COUNT_ALL)
    return g_strdup ("all");
  return count != 0 ? g_strdup_printf ("%d", count) : NULL;
}

char *
wpl_settings_dup_option (const WplSettings *settings, const WplOption *option)
{
  const void *member = (const char *) settings + option->offset;

  switch (option->type) {
  case WPL_OPTION_SWITCH:
    return *(const gboolean *) member ? g_strdup ("true") : NULL;
  case WPL_OPTION_CHOICE:
    return *(const int *) member ? g_strdup (option->choices[*(const int *) member].id) : NULL;
  case WPL_OPTION_TIME:
    return *(const int64_t *) member ? time_to_text (*(const int64_t *) member) : NULL;
  case WPL_OPTION_COUNT:
    return count_to_text (*(const int *) member);
  case WPL_OPTION_TEXT:
    return g_strdup (*(char *const *) member);
  case WPL_OPTION_ENVIRONMENT:
    return settings->environment && settings->environment[0]
               ? wpl_shell_join ((const char *const *) settings->environment)
               : NULL;
  }
  g_return_val_if_reached (NULL);
}

static gboolean
refuse (const WplOption *option, const char *text, const char *expected, GError **error)
{
  g_autofree char *shown = wpl_shell_show (text);

  g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("%s is not a value for --%s. Give %s."), shown,
               option->id, expected);
  return FALSE;
}

static gboolean
set_choice (int *member, const WplOption *option, const char *text, GError **error)
{
  for (int i = 0; option->choices[i].id; i++) {
    if (!text || g_ascii_strcasecmp (text, option->choices[i].id) == 0) {
      *member = i;
      return TRUE;
    }
  }
  return refuse (option, text, option->placeholder, error);
}

static gboolean
set_time (int64_t *member, const WplOption *option, const char *text, GError **error)
{
  g_autofree char *with_unit = NULL;
  int64_t ns = 0;

  if (text) {
    with_unit = g_strconcat (text, text[strspn (text, "0123456789. ")] ? "" : "s", NULL);
    if (!wpl_parse_duration (with_unit, &ns, NULL) || ns < 0 || ns > MAX_TIME_NS)
      return refuse (option, text, _ ("a time of up to a year, such as 500ms, 30s or 2min"), error);
  }
  *member = ns;
  return TRUE;
}

static gboolean
set_count (int *member, const WplOption *option, const char *text, GError **error)
{
  gint64 count = 0;

  if (text && g_ascii_strcasecmp (text, "all") == 0)
    count = WPL_COUNT_ALL;
  else if (text && !g_ascii_string_to_signed (text, 10, 0, WPL_COUNT_ALL, &count, NULL))
    return refuse (option, text, _ ("a whole number"), error);
  *member = (int) count;
  return TRUE;
}

static gboolean
check_change (const WplOption *option, const char *change, GError **error)
{
  return strcspn (change, "=") > 0 || refuse (option, change, _ ("NAME=VALUE"), error);
}

static gboolean
set_environment (WplSettings *settings, const WplOption *option, const char *text, GError **error)
{
  g_auto (GStrv) changes = wpl_shell_split (text ? text : "", NULL, error);

  if (!changes)
    return FALSE;
  for (char **change = changes; *change; change++)
    if (!check_change (option, *change, error))
      return FALSE;
  g_clear_pointer (&settings->environment, g_strfreev);
  for (char **change = changes; *change; change++)
    wpl_settings_change_environment (settings, *change);
  return TRUE;
}

gboolean
wpl_settings_set_option (WplSettings *settings, const WplOption *option, const char *text,
                         GError **error)
{
  void *member = G_STRUCT_MEMBER_P (settings, option->offset);
  g_autofree char *old = NULL;

  if (text && !*text)
    text = NULL;

  switch (option->type) {
  case WPL_OPTION_SWITCH:
    if (text && g_ascii_strcasecmp (text, "true") != 0 && g_ascii_strcasecmp (text, "false") != 0)
      return refuse (option, text, "true|false", error);
    *(gboolean *) member = text && g_ascii_strcasecmp (text, "true") == 0;
    return TRUE;
  case WPL_OPTION_CHOICE:
    return set_choice (member, option, text, error);
  case WPL_OPTION_TIME:
    return set_time (member, option, text, error);
  case WPL_OPTION_COUNT:
    return set_count (member, option, text, error);
  case WPL_OPTION_TEXT:
    old = *(char **) member;
    *(char **) member = g_strdup (text);
    return TRUE;
  case WPL_OPTION_ENVIRONMENT:
    return set_environment (settings, option, text, error);
  }
  g_return_val_if_reached (FALSE);
}

static gboolean
on_flag (const char *flag, const char *value, gpointer settings, GError **error)
{
  const WplOption *option = options;

  while (option->id &&
         (flag[1] == '-' ? !g_str_equal (flag + 2, option->id) : flag[1] != option->short_flag))
    option++;
  g_return_val_if_fail (option->id, FALSE);

  /* An unset shell variable, most likely; taking it as the default would hide that. */
  if (value && !*value)
    return refuse (option, value, _ (option->placeholder), error);
  if (!value || option->type != WPL_OPTION_ENVIRONMENT)
    return wpl_settings_set_option (settings, option, value ? value : "true", error);
  if (!check_change (option, value, error))
    return FALSE;
  wpl_settings_change_environment (settings, value);
  return TRUE;
}

GOptionGroup *
wpl_settings_new_option_group_of (WplSettings *settings, const char *const *ids)
{
  GOptionGroup *group = g_option_group_new ("record", _ ("Recording options:"),
                                            _ ("Show the recording options"), settings, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  for (const WplOption *option = options; option->id; option++) {
    /* FILENAME keeps GLib from converting the bytes. */
    int flags = option->type == WPL_OPTION_SWITCH ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME;
    int hidden = option->section == WPL_OPTION_SECTION_HIDDEN ? G_OPTION_FLAG_HIDDEN : 0;
    const GOptionEntry entries[] = {
        {option->id, option->short_flag, flags | hidden, G_OPTION_ARG_CALLBACK, (gpointer) on_flag,
         option->description, option->placeholder},
        {NULL},
    };

    if (!ids || g_strv_contains (ids, option->id))
      g_option_group_add_entries (group, entries);
  }
  return group;
}

GOptionGroup *
wpl_settings_new_option_group (WplSettings *settings)
{
  return wpl_settings_new_option_group_of (settings, NULL);
}

static void
add_flag (GStrvBuilder *words, const WplOption *option, const char *value)
{
  g_autofree char *flag = option->short_flag ? g_strdup_printf ("-%c", option->short_flag)
                                             : g_strconcat ("--", option->id, NULL);

  g_strv_builder_add_many (words, flag, value, NULL);
}

char *
wpl_settings_to_command_line (const WplSettings *settings)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;

  g_strv_builder_add_many (builder, "warpline", "record", NULL);
  for (const WplOption *option = options; option->id; option++) {
    g_autofree char *value = wpl_settings_dup_option (settings, option);

    if (value && option->type == WPL_OPTION_ENVIRONMENT) {
      for (char **change = settings->environment; *change; change++)
        add_flag (builder, option, *change);
    } else if (value) {
      add_flag (builder, option, option->type == WPL_OPTION_SWITCH ? NULL : value);
    }
  }
  if (settings->command && settings->command[0]) {
    g_strv_builder_add (builder, "--");
    g_strv_builder_addv (builder, (const char **) settings->command);
  }
  words = g_strv_builder_end (builder);
  return wpl_shell_join ((const char *const *) words);
}

/* Values are quoted for a shell, which is already safe for a key file, so its own escapes are not
 * used on top. */
void
wpl_settings_to_key_file (const WplSettings *settings, GKeyFile *file)
{
  g_autofree char *command = wpl_shell_join ((const char *const *) settings->command);

  g_key_file_set_value (file, GROUP, COMMAND_KEY, command);
  for (const WplOption *option = options; option->id; option++) {
    g_autofree char *value = wpl_settings_dup_option (settings, option);
    g_autofree char *quoted = NULL;

    if (!value) {
      g_key_file_remove_key (file, GROUP, option->id, NULL);
      continue;
    }
    if (option->type == WPL_OPTION_TEXT)
      quoted = wpl_shell_quote (value);
    g_key_file_set_value (file, GROUP, option->id, quoted ? quoted : value);
  }
}

static gboolean
read_option (WplSettings *settings, GKeyFile *file, const WplOption *option, GError **error)
{
  g_autofree char *value = g_key_file_get_value (file, GROUP, option->id, NULL);

  if (value && option->type == WPL_OPTION_TEXT) {
    g_auto (GStrv) words = wpl_shell_split (value, NULL, error);

    if (!words)
      return FALSE;
    /* Someone who edits the file may well leave a path with a space unquoted. */
    g_free (value);
    value = g_strjoinv (" ", words);
  } else if (value) {
    g_strchomp (value);
  }
  return wpl_settings_set_option (settings, option, value, error);
}

WplSettings *
wpl_settings_from_key_file (GKeyFile *file, GError **error)
{
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autofree char *command = g_key_file_get_value (file, GROUP, COMMAND_KEY, error);

  if (!command)
    return NULL;
  settings->command = wpl_shell_split (command, NULL, error);
  if (!settings->command)
    return NULL;
  for (const WplOption *option = options; option->id; option++)
    if (!read_option (settings, file, option, error))
      return NULL;
  return g_steal_pointer (&settings);
}

char *
wpl_settings_to_text (const WplSettings *settings)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  wpl_settings_to_key_file (settings, file);
  return g_key_file_to_data (file, NULL, NULL);
}

WplSettings *
wpl_settings_from_text (const char *text, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  if (!g_key_file_load_from_data (file, text, strlen (text), G_KEY_FILE_NONE, error))
    return NULL;
  return wpl_settings_from_key_file (file, error);
}
