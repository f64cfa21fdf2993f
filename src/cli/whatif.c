#include "analysis/whatif.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/kernel-match.h"
#include "analysis/summary.h"
#include "base/error.h"
#include "base/names.h"
#include "cli/reporter.h"

#define MAX_FACTOR 1e6
#define MAX_SUGGESTIONS 5

typedef enum {
  TARGET_KERNEL,
  TARGET_COPY,
  TARGET_CALL,
  TARGET_REMOVED_CALL,
  N_TARGETS
} Target;

typedef struct {
  Target target;
  char *name;
  double factor;
} Request;

typedef struct {
  GStrv typed[N_TARGETS];
  GArray *requests;
} Options;

static void
options_clear (Options *options)
{
  for (Target target = 0; target < N_TARGETS; target++)
    g_strfreev (options->typed[target]);
  g_array_unref (options->requests);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static void
request_clear (gpointer data)
{
  g_free (((Request *) data)->name);
}

static gboolean
add_request (GArray *requests, Target target, const char *text, GError **error)
{
  const char *equals = strrchr (text, '=');
  char *end = NULL;
  double factor = equals ? g_ascii_strtod (equals + 1, &end) : 0;

  if (target == TARGET_REMOVED_CALL) {
    g_array_append_vals (requests, &(Request){target, g_strdup (text), 0}, 1);
    return TRUE;
  }
  if (!equals || equals == text || end == equals + 1 || *end ||
      !(factor >= 0 && factor <= MAX_FACTOR)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("“%s” is not NAME=FACTOR. FACTOR is a number from 0 to a million: 0.5 means "
                    "half the time, and 2 twice the time."),
                 text);
    return FALSE;
  }
  g_array_append_vals (requests,
                       &(Request){target, g_strndup (text, (gsize) (equals - text)), factor}, 1);
  return TRUE;
}

/* What the user calls a copy's or a call's site; NULL if it is neither of what was asked for. */
static const char *
get_short_name (const WplTrace *trace, WplId id, Target target)
{
  const WplSite *site = wpl_trace_get_site (trace, id);

  if (target == TARGET_COPY)
    return site->kind == WPL_KIND_MEMCPY ? wpl_copy_kind_get_id (site->copy_kind) : NULL;
  return WPL_KINDS (site->kind) & WPL_KINDS_CALLS ? wpl_trace_get_site_name (trace, id) : NULL;
}

static void
explain_no_match (const Request *request, GHashTable *names, GError **error)
{
  g_autofree const char **all = (const char **) g_hash_table_get_keys_as_array (names, NULL);
  g_auto (GStrv) near = wpl_name_suggest (request->name, all, MAX_SUGGESTIONS);
  g_autofree char *list = g_strjoinv (", ", request->target == TARGET_COPY ? (char **) all : near);

  if (request->target == TARGET_COPY && *list)
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("No copy goes “%s”. Choose all, or one of: %s."), request->name, list);
  else if (request->target == TARGET_COPY)
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("This trace has no copies."));
  else if (*list)
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE, _ ("No call is named “%s”. The nearest: %s."),
                 request->name, list);
  else
    g_set_error (error, WPL_ERROR, WPL_ERROR_USAGE,
                 _ ("No call is named “%s”. “warpline summary” lists the calls."), request->name);
}

static uint8_t *
find_sites (WplTrace *trace, const Request *request, GError **error)
{
  if (request->target == TARGET_KERNEL) {
    g_autoptr (WplKernelMatch) match = wpl_kernel_match_new (trace, request->name, error);

    return match ? g_memdup2 (match->sites, match->n_sites) : NULL;
  }

  g_autofree uint8_t *sites = g_malloc0 ((size_t) wpl_trace_get_n_sites (trace) + 1);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean all = request->target == TARGET_COPY && g_str_equal (request->name, "all");
  gboolean found = FALSE;

  for (WplId site = 1; site <= wpl_trace_get_n_sites (trace); site++) {
    const char *name = get_short_name (trace, site, request->target);

    if (!name)
      continue;
    g_hash_table_add (names, (gpointer) name);
    sites[site] = all || g_ascii_strcasecmp (name, request->name) == 0;
    found |= sites[site];
  }
  if (!found)
    explain_no_match (request, names, error);
  return found ? g_steal_pointer (&sites) : NULL;
}

static WplReport *
build_report (WplModel *model, const WplScope *scope, const WplWhatIf *whatifs, guint n_whatifs)
{
  g_autoptr (GArray) extent = wpl_extent_new (model, scope);
  g_auto (WplPrediction) prediction = wpl_whatif_predict (model, extent, whatifs, n_whatifs);
  g_autofree char *part = wpl_scope_describe (scope);
  g_autofree char *sentence = wpl_prediction_describe (&prediction);
  WplReport *report = wpl_report_new (NULL);

  if (part)
    wpl_report_add_fact (report, NULL, _ ("Part"), wpl_value_text (part));
  wpl_report_add_fact (report, "changed_count", _ ("Changed events"),
                       wpl_value_count (prediction.count));
  wpl_report_add_fact (report, "baseline_ns", _ ("Recorded"),
                       wpl_value_duration (prediction.baseline_ns));
  wpl_report_add_fact (report, "predicted_ns", _ ("Predicted"),
                       wpl_value_duration (prediction.predicted_ns));
  wpl_report_add_fact (report, "saved_ns", NULL,
                       wpl_value_duration (prediction.baseline_ns - prediction.predicted_ns));
  wpl_report_add_fact (report, "explanation", NULL, wpl_value_text (sentence));
  wpl_report_add_note (report, "%s", sentence);
  if (n_whatifs == 0)
    wpl_report_add_note (report, _ ("Name what to change, as in --kernel NAME=0.5."));
  wpl_model_add_caveats (model, report);
  wpl_summary_add_problems (report, model->trace);
  return report;
}

static WplReport *
predict (WplTrace *trace, const WplScope *scope, const char *title, gpointer data, GError **error)
{
  const GArray *requests = ((const Options *) data)->requests;
  g_autoptr (GPtrArray) site_lists = g_ptr_array_new_with_free_func (g_free);
  g_autofree WplWhatIf *whatifs = g_new (WplWhatIf, requests->len);

  for (guint i = 0; i < requests->len; i++) {
    const Request *request = &g_array_index (requests, Request, i);
    uint8_t *sites = find_sites (trace, request, error);

    if (!sites)
      return NULL;
    g_ptr_array_add (site_lists, sites);
    whatifs[i] = (WplWhatIf){sites, request->factor};
  }

  g_autoptr (WplModel) model = wpl_model_new (trace, NULL, error);

  return model ? build_report (model, scope, whatifs, requests->len) : NULL;
}

/* Arguments after the files are further kernels, as in "--kernel a=0.5 b=2". */
static gboolean
gather_requests (int *argc, char **argv, gpointer data, GError **error)
{
  Options *options = data;
  int first_kernel = 2;

  while (first_kernel < *argc && g_file_test (argv[first_kernel], G_FILE_TEST_EXISTS))
    first_kernel++;
  for (Target target = 0; target < N_TARGETS; target++)
    for (char **text = options->typed[target]; text && *text; text++)
      if (!add_request (options->requests, target, *text, error))
        return FALSE;
  for (int i = first_kernel; i < *argc; i++)
    if (!add_request (options->requests, TARGET_KERNEL, argv[i], error))
      return FALSE;
  *argc = first_kernel;
  return TRUE;
}

static int
run_whatif (int argc, char **argv)
{
  g_auto (Options) options = {.requests = g_array_new (FALSE, FALSE, sizeof (Request))};
  const GOptionEntry entries[] = {
      {"kernel", 'k', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.typed[TARGET_KERNEL],
       N_ ("The kernel takes FACTOR times as long"), N_ ("NAME=FACTOR")},
      {"copy", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.typed[TARGET_COPY],
       N_ ("The same for copies: HtoD, DtoH, DtoD or all"), N_ ("WAY=FACTOR")},
      {"call", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.typed[TARGET_CALL],
       N_ ("The same for an API call, less its waiting"), N_ ("NAME=FACTOR")},
      {"remove", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.typed[TARGET_REMOVED_CALL],
       N_ ("The API call takes no time and waits for nothing"), N_ ("NAME")},
      {NULL},
  };
  const WplReporter reporter = {&wpl_whatif_command, .build = predict, .entries = entries,
                                .prepare = gather_requests, .data = &options};

  g_array_set_clear_func (options.requests, request_clear);
  return wpl_reporter_run (&reporter, argc, argv);
}

const WplCommand wpl_whatif_command = {
    .name = "whatif",
    .arguments = N_ ("FILE…"),
    .purpose = N_ ("Predict the time after a change"),
    .description =
        N_ ("Replays the run with some kernels, copies or calls taking another time. Waits\n"
            "are worked out afresh, and host work between calls stays as it was. Each\n"
            "option may be given several times."),
    .examples = N_ ("  warpline whatif run.warp --kernel stencil=0.5\n"
                    "  warpline whatif run.warp --copy HtoD=0.25 --range step\n"
                    "  warpline whatif run.warp --remove cudaDeviceSynchronize --json"),
    .run = run_whatif,
};
