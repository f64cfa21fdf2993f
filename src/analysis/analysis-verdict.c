/* Says what is left when the findings are used up: a run without findings need not be a fast one.
 */
#include <glib/gi18n-lib.h>

#include "analysis/analysis.h"
#include "analysis/kernel/verdict.h"
#include "analysis/site-groups.h"
#include "base/units.h"

/* With this much of steady work spent in kernels, and no finding, a program is well fed. */
#define WELL_FED_SHARE 0.85

/* A cause of less of the steady work than this is not worth a sentence. */
#define MIN_CAUSE_SHARE 0.25
#define MIN_KERNEL_SHARE 0.05

/* With less of the whole time than this, the GPU's work does not matter. */
#define NEGLIGIBLE_SHARE 0.01

static void G_GNUC_PRINTF (2, 3) say (GString *text, const char *format, ...)
{
  va_list arguments;

  if (text->len > 0)
    g_string_append_c (text, ' ');
  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

static void
name_largest_cause (const WplAnalysis *analysis, GString *text)
{
  const WplBreakdown *steady = analysis->steady_breakdown;
  WplSpent largest = WPL_SPENT_COMMUNICATION;

  for (WplSpent spent = largest; spent < WPL_SPENT_QUEUED; spent++)
    if (spent != WPL_SPENT_START_UP && steady->spent_ns[spent] > steady->spent_ns[largest])
      largest = spent;

  double share = (double) steady->spent_ns[largest] / (double) steady->total_ns;
  g_autofree char *percent = wpl_format_percent (share);

  if (share < MIN_CAUSE_SHARE || steady->spent_ns[largest] < analysis->min_saved_ns)
    return;
  if (largest == WPL_SPENT_COMMUNICATION)
    say (text,
         _ ("Communication takes %s of the steady work, with too little compute to hide it "
            "behind: only sending less, or a faster link, helps."),
         percent);
  else if (largest == WPL_SPENT_COPIES)
    say (text,
         _ ("Copies take %s of the steady work. To gain there, move less: keep data on the GPU, "
            "or copy it in a smaller type."),
         percent);
  else if (largest == WPL_SPENT_HOST && (analysis->model->flags & WPL_MODEL_LACKS_CALLS))
    say (text,
         _ ("The GPU is idle for %s of the steady work, and the trace lacks the API calls that "
            "would tell why."),
         percent);
  else
    /* Translators: a share, then a cause such as "Idle: allocation". */
    say (text, _ ("Besides kernels, the largest part of the steady work, %s, is “%s”."), percent,
         wpl_spent_get_label (largest));
}

/* Without calls, gaps may as well be a profiler's replays. */
static gboolean
gpu_is_negligible (const WplAnalysis *analysis)
{
  return analysis->steps->steps->len == 0 && !(analysis->model->flags & WPL_MODEL_LACKS_CALLS) &&
         (double) wpl_breakdown_get_busy (analysis->breakdown) <
             NEGLIGIBLE_SHARE * (double) analysis->baseline_ns;
}

static void
report_held_up_work (const WplAnalysis *analysis, GString *text)
{
  const WplBreakdown *breakdown =
      analysis->steady_path ? analysis->steady_breakdown : analysis->breakdown;
  int64_t queued_ns = breakdown->spent_ns[WPL_SPENT_QUEUED];
  g_autofree char *queued = wpl_format_duration (queued_ns);

  if (queued_ns >= analysis->min_saved_ns &&
      (double) queued_ns >= MIN_CAUSE_SHARE * (double) wpl_analysis_get_steady (analysis))
    say (text,
         _ ("For %s, launched work waited for something that the trace does not show, such as "
            "another process on the same GPU."),
         queued);
}

gboolean
wpl_analysis_is_well_fed (const WplAnalysis *analysis)
{
  const WplBreakdown *steady = analysis->steady_breakdown;

  return analysis->findings->len == 0 && !gpu_is_negligible (analysis) && steady->total_ns > 0 &&
         (double) steady->spent_ns[WPL_SPENT_COMPUTE] >= WELL_FED_SHARE * (double) steady->total_ns;
}

static void
explain_no_findings (const WplAnalysis *analysis, GString *text)
{
  const WplBreakdown *steady = analysis->steady_breakdown;
  g_autofree char *busy = wpl_format_duration (wpl_breakdown_get_busy (analysis->breakdown));
  g_autofree char *threshold = wpl_format_duration (analysis->min_saved_ns);

  if (gpu_is_negligible (analysis)) {
    say (text, _ ("The GPU worked for only %s, so faster GPU code would hardly shorten this run."),
         busy);
    return;
  }
  if (wpl_analysis_is_well_fed (analysis)) {
    say (text, "%s",
         _ ("The program keeps the GPU busy: what is left to gain is inside the kernels."));
  } else {
    say (text, _ ("No fix that Warpline knows would save as much as %s."), threshold);
  }
  if (steady->total_ns > 0)
    name_largest_cause (analysis, text);
}

/* Nobody can look into it, so it is worth a word only once the findings are used up. */
static void
name_library_kernel (const WplAnalysis *analysis, const char *name, const char *time, GString *text)
{
  if (analysis->findings->len == 0)
    say (text,
         _ ("The largest kernel, %s, with %s on the critical path, is a library's: only other "
            "sizes or types will make it faster."),
         name, time);
}

static void
report_one_time_costs (const WplAnalysis *analysis, GString *text)
{
  int64_t before_ns = wpl_analysis_get_start_up (analysis);
  int64_t after_ns =
      wpl_extent_get_overlap (analysis->extent, analysis->model->work_end_ns, INT64_MAX);
  g_autofree char *before = wpl_format_duration (before_ns);
  g_autofree char *after = wpl_format_duration (after_ns);

  if (before_ns > analysis->baseline_ns / 2)
    say (text,
         _ ("Most of the time, %s, went to start-up and warm-up, which a longer run pays only "
            "once."),
         before);
  else if (after_ns > analysis->baseline_ns / 2)
    say (text, _ ("Most of the time, %s, passed on the host after the GPU's last work."), after);
  else if (before_ns + after_ns > analysis->baseline_ns / 2)
    say (text,
         _ ("Most of the time went to start-up (%s) and to the host after the GPU's last "
            "work (%s)."),
         before, after);
}

static void
tell_bound (WplTrace *trace, WplId site, GString *text)
{
  g_autoptr (WplKernelProfile) profile =
      wpl_kernel_profile_new (trace, &(WplKernelQuery){site}, NULL, NULL);
  g_autoptr (WplVerdict) verdict = wpl_verdict_new (profile);

  if (profile->measured != 0 && verdict->bound != WPL_BOUND_UNKNOWN)
    /* Translators: a verdict, such as "Bound by memory". */
    say (text, _ ("Its counters say “%s”."), verdict->title);
  else if (profile->measured == 0 && profile->obstacle == NULL)
    say (text, "%s",
         _ ("Its counters (record --deep) would show what bounds it, and on which line."));
}

/* Returns whether any kernel has enough of the critical path. */
static gboolean
point_to_kernel (const WplAnalysis *analysis, GString *text)
{
  const WplTrace *trace = analysis->model->trace;
  const WplCriticalPath *path = analysis->steady_path ? analysis->steady_path : analysis->path;
  g_autoptr (GArray) groups = wpl_site_groups_add_up (trace, path->site_ns);

  for (guint i = 0; i < groups->len; i++) {
    const WplSiteGroup *group = &g_array_index (groups, WplSiteGroup, i);
    g_autofree char *time = wpl_format_duration (group->total);

    if ((double) group->total < MIN_KERNEL_SHARE * (double) wpl_analysis_get_steady (analysis))
      return FALSE;
    if (analysis->model->roles[group->site] == WPL_ROLE_KERNEL) {
      if (wpl_is_library_kernel (wpl_trace_get_site_name (trace, group->site))) {
        name_library_kernel (analysis, group->label, time, text);
        return TRUE;
      }
      say (text,
           gpu_is_negligible (analysis)
               ? _ ("For longer runs, the kernel to look into is %s, with %s on the critical path.")
               : _ ("The kernel to look into is %s, with %s on the critical path."),
           group->label, time);
      tell_bound (analysis->model->trace, group->site, text);
      return TRUE;
    }
  }
  return FALSE;
}

/* Whoever collected counters wants to hear of them, even if no kernel holds this run up. */
static void
point_to_counters (const WplAnalysis *analysis, GString *text)
{
  WplTrace *trace = analysis->model->trace;
  g_autoptr (GArray) groups = wpl_kernel_profile_list_groups (trace, FALSE);

  for (guint i = 0; i < groups->len; i++) {
    const WplSiteGroup *group = &g_array_index (groups, WplSiteGroup, i);

    if (!wpl_is_library_kernel (wpl_trace_get_site_name (trace, group->site))) {
      say (text,
           _ ("No single kernel holds this run up. The largest of yours with counters is %s."),
           group->label);
      tell_bound (trace, group->site, text);
      return;
    }
  }
}

char *
wpl_analysis_describe_verdict (const WplAnalysis *analysis)
{
  if (wpl_breakdown_get_busy (analysis->breakdown) == 0)
    return g_strdup (_ ("No kernel or copy ran here, so there is nothing to analyse."));

  GString *text = g_string_new (NULL);

  if (analysis->is_replayed) {
    say (text, "%s",
         _ ("Counters were measured during this run, so its gaps are the profiler's, and only its "
            "kernels are judged. Record it without counters to see what keeps the GPU waiting."));
  } else {
    if (analysis->findings->len == 0)
      explain_no_findings (analysis, text);
    report_held_up_work (analysis, text);
    report_one_time_costs (analysis, text);
  }
  if (!point_to_kernel (analysis, text) && !analysis->is_replayed && !analysis->scope_description)
    point_to_counters (analysis, text);
  return g_string_free (text, FALSE);
}
