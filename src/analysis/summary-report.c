#include "analysis/summary-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"

#define GAUGE_CELLS 16
#define MAX_COMMAND_WIDTH 240
/* Longer than the driver takes to start, and so the program's own doing, such as Python's imports.
 */
#define NOTABLE_LEAD_IN_NS 1000000000

static void
add_text (WplReport *report, const char *key, const char *title, const char *text)
{
  wpl_report_add_fact (report, key, text ? title : NULL, wpl_value_text (text));
}

static void
add_origin (WplReport *report, const WplSummary *summary)
{
  const WplTrace *trace = summary->trace;
  const char *command = wpl_trace_get_meta (trace, WPL_META_COMMAND);
  const char *source = wpl_trace_get_meta (trace, WPL_META_SOURCE);
  const char *status_text = wpl_trace_get_meta (trace, WPL_META_EXIT_STATUS);
  g_autofree char *short_command = command ? wpl_text_ellipsize (command, MAX_COMMAND_WIDTH) : NULL;
  uint32_t n_processes = wpl_trace_get_n_processes (trace);
  gint64 status = 0;
  gboolean has_status =
      status_text && g_ascii_string_to_signed (status_text, 10, 0, G_MAXINT, &status, NULL);

  add_text (report, "note", _ ("Note"), wpl_trace_get_meta (trace, WPL_META_NOTE));
  add_text (report, "command", NULL, command);
  add_text (report, NULL, _ ("Command"), short_command);
  add_text (report, "source", source && g_str_has_prefix (source, "Warpline") ? NULL : _ ("Source"),
            source);
  wpl_report_add_fact (report, "exit_status", status != 0 ? _ ("Exit status") : NULL,
                       has_status ? wpl_value_integer (status) : wpl_value_none ());
  wpl_report_add_fact (report, "process_count", n_processes > 1 ? _ ("Processes") : NULL,
                       wpl_value_count (n_processes));
}

void
wpl_summary_add_lead_in (WplReport *report, const WplTrace *trace)
{
  int64_t start_ns;
  int64_t end_ns;

  /* Only in our own recordings is time 0 the program's launch. */
  wpl_trace_get_span (trace, &start_ns, &end_ns);
  if (!wpl_trace_get_meta (trace, WPL_META_SETTINGS) || start_ns < NOTABLE_LEAD_IN_NS)
    return;

  g_autofree char *time = wpl_format_duration (start_ns);
  g_autofree char *text = g_strdup_printf (_ ("%s from the launch to the first event"), time);

  add_text (report, NULL, _ ("Not counted"), text);
}

static void
add_span (WplReport *report, const WplSummary *summary)
{
  int64_t start_ns;
  int64_t end_ns;

  wpl_trace_get_span (summary->trace, &start_ns, &end_ns);
  start_ns = MAX (start_ns, summary->filter.start_ns);
  end_ns = MAX (start_ns, MIN (end_ns, summary->filter.end_ns));

  wpl_report_add_fact (report, "start_ns", NULL, wpl_value_time (start_ns));
  wpl_report_add_fact (report, "duration_ns",
                       summary->scope_text || end_ns == start_ns ? NULL : _ ("Duration"),
                       wpl_value_duration (end_ns - start_ns));
  add_text (report, NULL, summary->launched_times ? _ ("Range") : _ ("Time"), summary->scope_text);
  if (!summary->scope_text)
    wpl_summary_add_lead_in (report, summary->trace);
}

static void
add_busy_time (WplReport *report, const WplSummary *summary, guint n_devices)
{
  WplGpuTime time = wpl_summary_get_gpu_time (summary, 0);
  int64_t span_ns = time.end_ns - time.start_ns;

  wpl_report_add_fact (report, "gpu_span_ns", NULL, wpl_value_duration (span_ns));
  wpl_report_add_fact (report, "gpu_busy_ns", NULL, wpl_value_duration (time.busy_ns));
  if (span_ns <= 0)
    return;

  double share = (double) time.busy_ns / (double) span_ns;
  g_autofree char *percent = wpl_format_percent (share);
  g_autofree char *busy = wpl_format_duration (time.busy_ns);
  g_autofree char *span = wpl_format_duration (span_ns);
  g_autoptr (GString) text = g_string_new (NULL);

  for (int cell = 0; cell < GAUGE_CELLS; cell++)
    g_string_append (text, cell < lround (share * GAUGE_CELLS) ? "█" : "░");
  g_string_append_c (text, ' ');
  g_string_append_printf (text, _ ("%s: %s of %s, first to last work"), percent, busy, span);
  add_text (report, NULL, n_devices > 1 ? _ ("Any GPU busy") : _ ("GPU busy"), text->str);
}

static void
add_work (WplReport *report, const char *title, const WplTally *tally)
{
  g_autofree char *count = wpl_format_count (tally->count);
  g_autofree char *total = wpl_format_duration (tally->total_ns);
  g_autofree char *bytes = wpl_format_bytes (tally->bytes);
  g_autofree char *text = tally->bytes > 0
                              ? g_strdup_printf (_ ("%s, taking %s for %s"), count, total, bytes)
                              : g_strdup_printf (_ ("%s, taking %s"), count, total);

  if (tally->count > 0)
    add_text (report, NULL, title, text);
}

static void
add_totals (WplReport *report, const WplSummary *summary)
{
  WplTally kernels = wpl_summary_tally_kinds (summary, WPL_KINDS (WPL_KIND_KERNEL));
  WplTally copies = wpl_summary_tally_kinds (summary, WPL_KINDS (WPL_KIND_MEMCPY));
  WplTally memsets = wpl_summary_tally_kinds (summary, WPL_KINDS (WPL_KIND_MEMSET));
  WplTally migrations = wpl_summary_tally_kinds (summary, WPL_KINDS (WPL_KIND_MIGRATION));
  WplTally calls = wpl_summary_tally_kinds (summary, WPL_KINDS_CALLS);
  WplTally ranges = wpl_summary_tally_kinds (summary, WPL_KINDS (WPL_KIND_RANGE));
  const struct {
    const char *key;
    int64_t value;
  } totals[] = {
      {"kernel_count", kernels.count},       {"kernel_total_ns", kernels.total_ns},
      {"memcpy_count", copies.count},        {"memcpy_total_ns", copies.total_ns},
      {"memcpy_bytes", copies.bytes},        {"memset_count", memsets.count},
      {"memset_total_ns", memsets.total_ns}, {"migration_count", migrations.count},
      {"migration_bytes", migrations.bytes}, {"api_call_count", calls.count},
      {"range_count", ranges.count},
  };

  for (size_t i = 0; i < G_N_ELEMENTS (totals); i++)
    wpl_report_add_fact (report, totals[i].key, NULL, wpl_value_count (totals[i].value));
  add_work (report, _ ("Kernels"), &kernels);
  add_work (report, _ ("Copies"), &copies);
  add_work (report, _ ("Migrations"), &migrations);

  if (wpl_summary_tally_kinds (summary, WPL_KINDS_GPU_WORK).count == 0)
    wpl_report_add_note (report, "%s",
                         summary->launched_times ? _ ("This range launched no GPU work.")
                         : summary->scope_text
                             ? _ ("No GPU work starts in this time.")
                             : _ ("This trace has no kernels, copies or memsets."));
}

static void
note_open_ranges (WplReport *report, const WplSummary *summary)
{
  int64_t count = 0;

  for (WplId id = 1; id <= wpl_trace_get_n_sites (summary->trace); id++) {
    const WplSite *site = wpl_trace_get_site (summary->trace, id);

    if (site->kind == WPL_KIND_RANGE && site->flags & WPL_SITE_UNFINISHED)
      count += summary->tallies[id].count;
  }

  g_autofree char *number = wpl_format_count (count);
  if (count > 0)
    wpl_report_add_note (report,
                         g_dngettext (GETTEXT_PACKAGE, "%s range never ended, and is not counted.",
                                      "%s ranges never ended, and are not counted.",
                                      (gulong) count),
                         number);
}

static char *
dup_problem_message (const WplTrace *trace, const WplProblem *problem)
{
  const WplProcess *process = wpl_trace_get_process (trace, problem->process);

  if (!problem->process || wpl_trace_get_n_processes (trace) < 2)
    return g_strdup (problem->message);
  return process->rank >= 0
             ? g_strdup_printf (_ ("Rank %d: %s"), process->rank, problem->message)
             : g_strdup_printf (_ ("Process %lld: %s"), (long long) process->pid, problem->message);
}

void
wpl_summary_add_problems (WplReport *report, const WplTrace *trace)
{
  for (uint32_t i = 0; i < wpl_trace_get_n_problems (trace); i++) {
    WplProblem problem = wpl_trace_get_problem (trace, i);
    WplReportSeverity severity = problem.severity == WPL_SEVERITY_NOTE      ? WPL_REPORT_INFO
                                 : problem.severity == WPL_SEVERITY_WARNING ? WPL_REPORT_WARNING
                                                                            : WPL_REPORT_LOSS;
    g_autofree char *message = dup_problem_message (trace, &problem);

    wpl_report_add_problem (report, problem.kind, severity, problem.count, message);
  }
  if (wpl_trace_get_state (trace) == WPL_TRACE_RECORDING)
    wpl_report_add_problem (report, "still-recording", WPL_REPORT_WARNING, 1,
                            _ ("This trace is still being recorded. These figures cover what has "
                               "been saved so far."));
}

WplReport *
wpl_summary_build_report (const WplSummary *summary, const char *title)
{
  WplReport *report = wpl_report_new (title);
  g_autoptr (WplTable) devices = wpl_summary_build_table (summary, WPL_SUMMARY_DEVICES);
  guint n_devices = wpl_table_get_n_rows (devices);
  gboolean has_gpu_work = wpl_summary_tally_kinds (summary, WPL_KINDS_GPU_WORK).count > 0;

  add_origin (report, summary);
  add_span (report, summary);
  if (n_devices == 1)
    add_text (report, NULL, _ ("GPU"),
              wpl_table_get_value (devices, 0, wpl_table_find_column (devices, "name")).text);
  add_busy_time (report, summary, n_devices);
  add_totals (report, summary);

  for (WplSummaryTable which = 0; which < WPL_N_SUMMARY_TABLES; which++) {
    g_autoptr (WplTable) table = which == WPL_SUMMARY_DEVICES
                                     ? wpl_table_ref (devices)
                                     : wpl_summary_build_table (summary, which);

    if ((which == WPL_SUMMARY_DEVICES && n_devices == 1) ||
        (which == WPL_SUMMARY_OTHER && has_gpu_work))
      wpl_report_add_hidden_table (report, table);
    else
      wpl_report_add_table (report, table);
    if (which == WPL_SUMMARY_RANGES)
      note_open_ranges (report, summary);
  }
  wpl_summary_add_problems (report, summary->trace);
  return report;
}
