/* How to launch and record a program. The New Session dialog, the flags of `warpline record` and a
 * saved session all make this one type. Its strings are bytes, which need not be UTF-8.
 *
 * One table of options drives the flags, the key file and the equal command line, so a new option
 * is a member here and a row there.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum {
  WPL_TRACE_LEVEL_ALL, /* GPU work, API calls and NVTX ranges */
  WPL_TRACE_LEVEL_GPU, /* GPU work only, at the least overhead */
} WplTraceLevel;

typedef enum {
  WPL_TRIGGER_NONE,
  WPL_TRIGGER_PROFILER_API, /* between cudaProfilerStart() and cudaProfilerStop() */
} WplTrigger;

/* How the counters get their passes. */
typedef enum {
  WPL_REPLAY_KERNEL,      /* a kernel runs once for each, with its memory saved and restored */
  WPL_REPLAY_APPLICATION, /* the program runs once for each */
  WPL_REPLAY_NONE,        /* there is one, and what does not fit into it is left out */
} WplReplayMode;

#define WPL_COUNT_ALL G_MAXINT
#define WPL_DEFAULT_LAUNCH_COUNT 3

/* Members may be set directly; the strings and arrays are owned. NULL and 0 are the defaults. */
typedef struct {
  GStrv command;     /* the program and its arguments */
  char *host;        /* where it runs, as ssh names it; all paths but `output` are then there */
  char *directory;   /* the program's working directory */
  GStrv environment; /* changes to the inherited one: "NAME=value" sets, and "NAME" removes */

  char *output; /* may hold %p, %h, %q{NAME} and %%; relative to our directory, not the program's */
  gboolean overwrite;

  int trace;           /* WplTraceLevel */
  int capture;         /* WplTrigger */
  char *capture_range; /* record only inside NVTX ranges of this name */
  int64_t delay_ns;
  int64_t duration_ns;   /* the time limit, counted from the end of the delay */
  gboolean keep_running; /* at the time limit, end the recording but not the program */
  gboolean attach;       /* `command` runs already, and waits at the other end of our stdin */
  gboolean no_wait;      /* end with the program, even if processes that it started live on */

  gboolean unified_memory;
  gboolean allocations;
  gboolean system_samples; /* power, clocks and temperature */
  gboolean call_stacks;
  gboolean all_calls; /* also the frequent, trivial calls that are otherwise muted */
  char *cupti;        /* the CUPTI library to load, instead of searching */

  /* Measuring takes further runs (see collection.h), unless `single_run` is set. */
  gboolean deep;        /* the full set and PC samples, for the kernels that take the most time */
  char *metrics;        /* names and sets of metrics/catalogue.h, with commas between */
  gboolean pc_sampling; /* stall reasons by instruction and source line */
  gboolean instruction_counts; /* executions, transactions and divergence, likewise */
  gboolean pm_sampling;        /* device counters over time, on the timeline */
  char *kernels;       /* a regular expression, sought in the mangled and the demangled name */
  int launch_skip;     /* of each kernel, in each process */
  int launch_count;    /* likewise; 0 is WPL_DEFAULT_LAUNCH_COUNT, and WPL_COUNT_ALL no limit */
  int replay;          /* WplReplayMode */
  gboolean single_run; /* measure in the recording itself, whose timeline is then distorted */
  int pc_period_log2;  /* one sample in 2 to the power of this many cycles, from 5 to 31 */
  int64_t pm_interval_ns;
  char *launches; /* lines of "FIRST LAST NAME", by ordinal; in place of `kernels` and the two after
                   */
  int pass_series; /* with WPL_REPLAY_APPLICATION, a number that the runs for the passes share */
  int pass;        /* which of them this is, from 0 */
} WplSettings;

WplSettings *wpl_settings_new (void);
WplSettings *wpl_settings_copy (const WplSettings *settings);

/* A copy to run again later: its local working directory is absolute, and it names no output. */
WplSettings *wpl_settings_copy_for_reuse (const WplSettings *settings);

void wpl_settings_free (WplSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSettings, wpl_settings_free)

/* Replaces the command. Leading NAME=value words join the environment changes, as in a shell. */
void wpl_settings_set_command (WplSettings *settings, const char *const *words);

/* The same for a whole line, as pasted from a terminal. One that needs a shell (see shell.h)
 * becomes `bash -c LINE`. On an error, nothing changes. */
gboolean wpl_settings_set_command_line (WplSettings *settings, const char *line, GError **error);

/* Adds "NAME=value" or "NAME", in place of an earlier change to NAME. */
void wpl_settings_change_environment (WplSettings *settings, const char *change);

/* Our environment with the changes made. */
GStrv wpl_settings_dup_environ (const WplSettings *settings);

/* How many of metrics, PC samples and instruction counts are asked for, apart from `deep`. */
guint wpl_settings_count_measurements (const WplSettings *settings);

/* Where the runs of a `pass_series` keep their counters on this host; NULL without one. */
char *wpl_settings_dup_pass_folder (const WplSettings *settings);

/* A short UTF-8 name for the session or the trace: "train" for `python3 -u train.py`. */
char *wpl_settings_dup_name (const WplSettings *settings);

/* The equal `warpline record …` command. */
char *wpl_settings_to_command_line (const WplSettings *settings);

/* As a key file with one group, [Launch]. Reading passes over other groups. */
void wpl_settings_to_key_file (const WplSettings *settings, GKeyFile *file);
WplSettings *wpl_settings_from_key_file (GKeyFile *file, GError **error);
char *wpl_settings_to_text (const WplSettings *settings);
WplSettings *wpl_settings_from_text (const char *text, GError **error);

/* The flags of `warpline record`. `settings` must outlive the group. */
GOptionGroup *wpl_settings_new_option_group (WplSettings *settings);
GOptionGroup *wpl_settings_new_option_group_of (WplSettings *settings, const char *const *ids);

typedef enum {
  WPL_OPTION_SWITCH,      /* gboolean; "true" or "false" */
  WPL_OPTION_CHOICE,      /* int; one of `choices` */
  WPL_OPTION_TIME,        /* int64_t; "1.5s", "200ms", "2min", or plain seconds */
  WPL_OPTION_TEXT,        /* char * */
  WPL_OPTION_ENVIRONMENT, /* GStrv; the flag may be repeated */
  WPL_OPTION_COUNT,       /* int; from 0 up, or "all" for WPL_COUNT_ALL */
} WplOptionType;

typedef enum {
  WPL_OPTION_SECTION_LAUNCH, /* where the program runs and the trace goes */
  WPL_OPTION_SECTION_WHAT,   /* what to record */
  WPL_OPTION_SECTION_WHEN,   /* when to record */
  WPL_OPTION_SECTION_COUNTERS,
  WPL_OPTION_SECTION_ADVANCED,
  WPL_OPTION_SECTION_HIDDEN, /* what Warpline sets for its own runs */
} WplOptionSection;

typedef struct {
  const char *id;
  const char *label; /* pass to _() */
} WplOptionChoice;

/* Enough to build a row of a dialog without knowing the option. */
typedef struct {
  const char *id; /* the long flag, and the key in a session file */
  char short_flag;
  WplOptionType type;
  WplOptionSection section;
  size_t offset;                  /* of the member in WplSettings */
  const char *label;              /* pass to _(), like the next two */
  const char *description;        /* one line */
  const char *placeholder;        /* "TIME"; NULL for a switch */
  const WplOptionChoice *choices; /* in the order of the enum; ends with a NULL id */
} WplOption;

/* Every member but `command`. Ends with a NULL id. */
const WplOption *wpl_options_get_all (void);
const WplOption *wpl_options_find (const char *id);

/* Values as text. NULL stands for the default, both ways, and so does "" when setting. The
 * environment is a list of quoted words. A refused value changes nothing. */
char *wpl_settings_dup_option (const WplSettings *settings, const WplOption *option);
gboolean wpl_settings_set_option (WplSettings *settings, const WplOption *option, const char *text,
                                  GError **error);
