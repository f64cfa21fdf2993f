/* nvprof's command line. */
#pragma once

#include "cli/nvprof/view.h"
#include "session/settings.h"

/* nvprof's own exit statuses. */
enum {
  WPL_NVPROF_NO_APPLICATION = 3,
  WPL_NVPROF_BAD_OPTION = 5,
  WPL_NVPROF_CANNOT_IMPORT = 20,
};

typedef struct {
  GHashTable *values;       /* the last of each option, or all of -a, by long name; "" for a flag */
  GPtrArray *requests;      /* WplRequest: each --metrics and --events */
  GPtrArray *analyses;      /* WplRequest, without names: each option for guided analysis */
  GPtrArray *queries;       /* WplRequest, without names: each --query-metrics and --query-events */
  const char *idle_kernels; /* the value of a --kernels that none of those follows, or NULL */
  char **command;           /* the rest of argv */
} WplNvprofOptions;

/* `argv` must outlive the result. */
WplNvprofOptions *wpl_nvprof_options_parse (char **argv, GError **error);
void wpl_nvprof_options_free (WplNvprofOptions *options);

/* NULL or 0 if the option was not given. */
const char *wpl_nvprof_options_get (const WplNvprofOptions *options, const char *name);
double wpl_nvprof_options_get_number (const WplNvprofOptions *options, const char *name);

/* Whether the option's value is this word, or a list that holds it. */
gboolean wpl_nvprof_options_has (const WplNvprofOptions *options, const char *name,
                                 const char *word);

/* Whether they ask for counts for each instruction. */
gboolean wpl_nvprof_options_want_counts (const WplNvprofOptions *options);

/* Short forms, where `options` is in scope. */
#define GIVEN(name) (wpl_nvprof_options_get (options, name) != NULL)
#define HAS(name, word) wpl_nvprof_options_has (options, name, word)

/* Says once of each option that has no effect that it has none, and why. */
void wpl_nvprof_options_warn (const WplNvprofOptions *options, WplPrinter *printer);

GString *wpl_nvprof_options_dup_help (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplNvprofOptions, wpl_nvprof_options_free)
