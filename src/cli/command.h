/* A command of the `warpline` program. Each lives in a file of its own, is declared here and is
 * listed in main.c. One that prints a report on a trace starts from reporter.h.
 */
#pragma once

#include <glib.h>

/* A recording passes on the program's status instead. */
enum {
  WPL_STATUS_OK = 0,
  WPL_STATUS_CHECK_FAILED = 1,
  WPL_STATUS_BAD_INPUT = 2, /* also bad usage, and output that cannot be written */
};

/* Mark the texts with N_(). */
typedef struct {
  const char *name;
  const char *arguments;   /* "FILE [QUERY]", or NULL */
  const char *purpose;     /* a few words, for the list of commands */
  const char *description; /* lines of up to 76 columns, above the options */
  const char *examples;    /* lines that start with two spaces, below the options */

  /* argv[0] is the command's name. Returns the exit status. */
  int (*run) (int argc, char **argv);
} WplCommand;

extern const WplCommand wpl_record_command;
extern const WplCommand wpl_doctor_command;
extern const WplCommand wpl_fetch_command;
extern const WplCommand wpl_summary_command;
extern const WplCommand wpl_analyze_command;
extern const WplCommand wpl_whatif_command;
extern const WplCommand wpl_diff_command;
extern const WplCommand wpl_kernel_command;
extern const WplCommand wpl_collect_command;
extern const WplCommand wpl_metrics_command;
extern const WplCommand wpl_ranks_command;
extern const WplCommand wpl_open_command;
extern const WplCommand wpl_import_command;
extern const WplCommand wpl_render_command;
extern const WplCommand wpl_export_command;
extern const WplCommand wpl_sql_command;
extern const WplCommand wpl_nvprof_command;
extern const WplCommand wpl_env_command;

/* Returns a parser that knows --help and `entries` (nullable). Give every text option the type
 * G_OPTION_ARG_FILENAME, which keeps the bytes: other types refuse UTF-8 in the C locale. */
GOptionContext *wpl_command_new_parser (const WplCommand *command, const GOptionEntry *entries);

/* Takes a group of options that --help is to show. GLib's own would leave it out. */
void wpl_command_add_group (GOptionContext *parser, GOptionGroup *group);

/* Leaves in argv the command's name and its arguments, without a leading "--". If an option is
 * wrong, or there are too few or too many arguments, says so and returns FALSE. */
gboolean wpl_command_parse (const WplCommand *command, GOptionContext *parser, int *argc,
                            char ***argv, int min_arguments, int max_arguments);

/* Prints a mistake and where help is. Returns WPL_STATUS_BAD_INPUT. */
int wpl_command_fail_usage (const WplCommand *command, const char *format, ...)
    G_GNUC_PRINTF (2, 3);
