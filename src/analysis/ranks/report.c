#include <glib/gi18n-lib.h>

#include "analysis/captions.h"
#include "analysis/ranks/ranks.h"
#include "analysis/summary.h"
#include "base/units.h"

#define MAX_NAMED_STRAGGLERS 4

static const WplRank *
get_rank (const WplRanks *ranks, guint index)
{
  return &g_array_index (ranks->ranks, WplRank, index);
}

char *
wpl_ranks_dup_name (const WplRanks *ranks, const WplRank *rank)
{
  int32_t number = wpl_trace_get_process (ranks->trace, rank->process)->rank;

  return number >= 0 ? g_strdup_printf (_ ("rank %d"), number)
                     : wpl_caption_process (ranks->trace, rank->process);
}

static void
describe_cause (GString *text, const WplRanks *ranks)
{
  const WplRankCause *cause = &ranks->cause;
  g_autofree char *excess = wpl_format_duration (cause->excess_ns);
  g_autofree char *typical = wpl_ranks_dup_name (ranks, ranks->typical);

  g_string_append_c (text, ' ');
  if (cause->site)
    g_string_append_printf (text,
                            cause->on_gpu ? _ ("Its GPU spent %s more in %s than that of %s.")
                                          : _ ("It spent %s more in “%s” than %s."),
                            excess, cause->label, typical);
  else if (cause->on_gpu)
    g_string_append_printf (text, _ ("Its GPU worked %s longer than that of %s, in many kernels."),
                            excess, typical);
  else
    g_string_append (text, _ ("Its GPU had no more to do, and no range or call stands out: it lost "
                              "the time in host code."));
}

static void
describe_others (GString *text, const WplRanks *ranks)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  for (guint r = 0; r < ranks->ranks->len; r++) {
    const WplRank *rank = get_rank (ranks, r);

    if (!rank->is_straggler || rank == ranks->straggler || count++ >= MAX_NAMED_STRAGGLERS)
      continue;

    g_autofree char *name = wpl_ranks_dup_name (ranks, rank);

    g_string_append_printf (names, "%s%s", count > 1 ? ", " : "", name);
  }
  if (count > MAX_NAMED_STRAGGLERS)
    g_string_append_printf (names, _ (" and %u more"), count - MAX_NAMED_STRAGGLERS);
  if (count > 0) {
    g_string_append_c (text, ' ');
    g_string_append_printf (text, _ ("Also late: %s."), names->str);
  }
}

static const char *
explain_absence (const WplRanks *ranks)
{
  int64_t n_exchanges = 0;
  int64_t n_matched = 0;

  for (guint r = 0; r < ranks->ranks->len; r++) {
    const WplRank *rank = get_rank (ranks, r);

    n_exchanges += rank->n_exchanges;
    n_matched += rank->n_matched;
  }
  if (ranks->ranks->len == 0)
    return _ ("No process ran a kernel or communicated.");
  if (ranks->ranks->len == 1)
    return _ ("There is only one rank to see. Open the files of all ranks, or their folder, to "
              "compare them.");
  if (n_exchanges == 0)
    return _ ("No NCCL kernels, MPI calls or Gloo operations were recorded, so it is not known "
              "who waited for whom.");
  if (n_matched == 0)
    return _ ("The ranks never communicated at the same time, so it is not known who waited for "
              "whom. The files may be of different runs or steps.");
  return _ ("None of these ranks holds the others up.");
}

char *
wpl_ranks_describe (const WplRanks *ranks)
{
  if (!ranks->straggler)
    return g_strdup (explain_absence (ranks));

  g_autofree char *name = wpl_ranks_dup_name (ranks, ranks->straggler);
  g_autofree char *late = wpl_format_duration (ranks->straggler->late_ns);
  g_autofree char *n_last = wpl_format_count (ranks->straggler->n_last);
  g_autofree char *n_matched = wpl_format_count (ranks->straggler->n_matched);
  GString *text = g_string_new (NULL);

  g_string_printf (
      text,
      _ ("The others stood idle for %s waiting for %s, the last to reach %s of %s exchanges."),
      late, name, n_last, n_matched);
  describe_cause (text, ranks);
  describe_others (text, ranks);
  return g_string_free (text, FALSE);
}

static WplValue
get_rank_value (const WplProcess *process)
{
  return process->rank >= 0 ? wpl_value_integer (process->rank) : wpl_value_none ();
}

static WplValue
get_host_value (const WplTrace *trace, const WplProcess *process)
{
  return wpl_value_text (process->host ? wpl_trace_get_string (trace, process->host)
                                       : wpl_trace_get_meta (trace, WPL_META_HOST));
}

WplTable *
wpl_ranks_build_table (const WplRanks *ranks)
{
  WplTableColumn columns[] = {
      {"rank", N_ ("Rank"), WPL_VALUE_INTEGER},
      {"pid", N_ ("Process"), WPL_VALUE_INTEGER, WPL_TABLE_DATA_ONLY},
      {"host", N_ ("Host"), WPL_VALUE_TEXT, WPL_TABLE_OPTIONAL},
      {"compute_ns", N_ ("Compute"), WPL_VALUE_DURATION},
      {"communication_ns", N_ ("Communication"), WPL_VALUE_DURATION},
      {"exposed_ns", N_ ("Exposed"), WPL_VALUE_DURATION},
      {"waiting_ns", N_ ("Waiting"), WPL_VALUE_DURATION},
      {"late_ns", N_ ("Late by"), WPL_VALUE_DURATION},
      {"exchanges", N_ ("Exchanges"), WPL_VALUE_COUNT, WPL_TABLE_OPTIONAL},
      {"matched_exchanges", N_ ("Matched"), WPL_VALUE_COUNT, WPL_TABLE_OPTIONAL},
      {"straggler", N_ ("Straggler"), WPL_VALUE_BOOLEAN, WPL_TABLE_DATA_ONLY},
  };

  for (guint r = 0; r < ranks->ranks->len; r++)
    if (wpl_trace_get_process (ranks->trace, get_rank (ranks, r)->process)->rank < 0)
      columns[1].flags = 0;

  WplTable *table = wpl_table_new ("ranks", _ ("Ranks"), columns, G_N_ELEMENTS (columns));

  for (guint r = 0; r < ranks->ranks->len; r++) {
    const WplRank *rank = get_rank (ranks, r);
    const WplProcess *process = wpl_trace_get_process (ranks->trace, rank->process);
    gboolean is_known = rank->n_matched > 0;
    guint row = WPL_TABLE_ADD_ROW (
        table, get_rank_value (process), wpl_value_integer (process->pid),
        get_host_value (ranks->trace, process), wpl_value_duration (rank->compute_ns),
        wpl_value_duration (rank->communication_ns), wpl_value_duration (rank->exposed_ns),
        is_known ? wpl_value_duration (rank->waiting_ns) : wpl_value_none (),
        is_known ? wpl_value_duration (rank->late_ns) : wpl_value_none (),
        wpl_value_count (rank->n_exchanges), wpl_value_count (rank->n_matched),
        wpl_value_boolean (rank->is_straggler));

    wpl_table_set_row_data (table, row, g_memdup2 (rank, sizeof *rank), g_free);
  }
  return table;
}

WplTable *
wpl_ranks_build_clock_table (const WplRanks *ranks)
{
  static const WplTableColumn columns[] = {
      {"rank", N_ ("Rank"), WPL_VALUE_INTEGER},
      {"pid", N_ ("Process"), WPL_VALUE_INTEGER, WPL_TABLE_OPTIONAL},
      {"host", N_ ("Host"), WPL_VALUE_TEXT, WPL_TABLE_OPTIONAL},
      {"correction_ns", N_ ("Correction"), WPL_VALUE_DURATION},
      {"uncertainty_ns", N_ ("Uncertainty"), WPL_VALUE_DURATION},
      {"method", N_ ("Method"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"aligned_by", N_ ("Aligned by"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY},
  };
  static const struct {
    const char *id;
    const char *label;
    gboolean is_measured;
  } methods[] = {
      {"reference", N_ ("Is the reference"), TRUE},
      {"collectives", N_ ("Matching collectives"), TRUE},
      {"host", N_ ("Its host's clock"), TRUE},
      {"wall", N_ ("The time of day only")},
      {"none", N_ ("Nothing")},
  };
  WplTable *table = wpl_table_new ("clocks", _ ("Clocks"), columns, G_N_ELEMENTS (columns));

  for (guint r = 0; r < ranks->ranks->len; r++) {
    const WplRank *rank = get_rank (ranks, r);
    const WplProcess *process = wpl_trace_get_process (ranks->trace, rank->process);
    g_autofree char *key = g_strdup_printf (WPL_META_OF_PROCESS, rank->process, WPL_META_CLOCK);

    for (size_t i = 0; i < G_N_ELEMENTS (methods); i++) {
      if (g_strcmp0 (wpl_trace_get_meta (ranks->trace, key), methods[i].id) != 0)
        continue;

      guint row = WPL_TABLE_ADD_ROW (
          table, get_rank_value (process), wpl_value_integer (process->pid),
          get_host_value (ranks->trace, process), wpl_value_duration (process->clock_shift_ns),
          methods[i].is_measured ? wpl_value_duration (process->clock_uncertainty_ns)
                                 : wpl_value_none (),
          wpl_value_text (methods[i].id), wpl_value_text (_ (methods[i].label)));

      wpl_table_set_row_data (table, row, g_memdup2 (rank, sizeof *rank), g_free);
    }
  }
  return table;
}

WplReport *
wpl_ranks_build_report (const WplRanks *ranks, const WplScope *scope, const char *title)
{
  WplReport *report = wpl_report_new (title);
  g_autoptr (WplTable) table = wpl_ranks_build_table (ranks);
  g_autoptr (WplTable) clocks = wpl_ranks_build_clock_table (ranks);
  g_autofree char *part = wpl_scope_describe (scope);
  g_autofree char *verdict = wpl_ranks_describe (ranks);

  if (part)
    wpl_report_add_fact (report, NULL, _ ("Part"), wpl_value_text (part));
  wpl_report_add_fact (report, "rank_count", NULL, wpl_value_count (ranks->ranks->len));
  wpl_report_add_fact (report, "straggler_rank", NULL,
                       ranks->straggler ? get_rank_value (wpl_trace_get_process (
                                              ranks->trace, ranks->straggler->process))
                                        : wpl_value_none ());
  wpl_report_add_fact (report, "cause", NULL, wpl_value_text (ranks->cause.label));
  wpl_report_add_fact (report, "saved_ns", NULL, wpl_value_duration (ranks->saved_ns));
  wpl_report_add_fact (report, "verdict", NULL, wpl_value_text (verdict));
  wpl_report_add_note (report, "%s", verdict);
  wpl_report_add_table (report, table);
  wpl_report_add_table (report, clocks);
  wpl_summary_add_problems (report, ranks->trace);
  return report;
}
