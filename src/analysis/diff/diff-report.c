/* Puts a comparison into words and tables. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/diff/diff.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "base/units.h"

/* From here on, a percentage is hard to read. */
#define MANY_TIMES 5

/* An unclear change in all kernels is told from this share on. */
#define MIN_TOLD_SHARE 0.1

#define MAX_NAME_CELLS 32

typedef struct {
  const char *id;
  const char *label;
} Word;

static const Word verdicts[WPL_N_VERDICTS] = {
    [WPL_VERDICT_SLOWER] = {"slower", N_ ("Slower")},
    [WPL_VERDICT_FASTER] = {"faster", N_ ("Faster")},
    [WPL_VERDICT_NEW] = {"new", N_ ("New")},
    [WPL_VERDICT_GONE] = {"gone", N_ ("Gone")},
    [WPL_VERDICT_UNCLEAR] = {"unclear", N_ ("Unclear")},
    [WPL_VERDICT_NOISE] = {"noise", N_ ("Same")},
};

static const Word kinds[WPL_N_DIFF_KINDS] = {
    [WPL_DIFF_KERNEL] = {"kernel", N_ ("Kernel")},
    [WPL_DIFF_COPY] = {"copy", N_ ("Copy")},
    [WPL_DIFF_RANGE] = {"range", N_ ("Range")},
    [WPL_DIFF_CALL] = {"call", N_ ("Call")},
    [WPL_DIFF_STEP] = {"step"},
    [WPL_DIFF_ALL_KERNELS] = {"kernels"},
    [WPL_DIFF_ALL_COPIES] = {"copies"},
    [WPL_DIFF_GPU_SPAN] = {"gpu-span"},
    [WPL_DIFF_RUN] = {"run"},
};

const char *
wpl_verdict_get_label (WplVerdict verdict)
{
  return _ (verdicts[verdict].label);
}

static int64_t
get_change (const WplDiffItem *item)
{
  return item->time_ns[WPL_DIFF_AFTER] - item->time_ns[WPL_DIFF_BEFORE];
}

static WplValue
get_time (const WplDiffItem *item, WplDiffSide side)
{
  return item->count[side] > 0 ? wpl_value_duration (item->time_ns[side]) : wpl_value_none ();
}

/* In the direction of the change, so that the two compare: twice as long is +100%, and half is
 * -50%. */
static WplValue
get_noise (const WplDiffItem *item)
{
  if (item->count[WPL_DIFF_BEFORE] == 0)
    return wpl_value_none ();
  return wpl_value_percent (get_change (item) < 0 ? item->noise / (1 + item->noise) : item->noise);
}

/* `detail` are the flags of the columns that totals do not show. */
static WplTable *
build_table (const char *key, const char *title, const GPtrArray *items, WplTableFlags detail)
{
  const WplTableColumn columns[] = {
      {"label", N_ ("Name"), WPL_VALUE_TEXT},
      {"name", N_ ("Full name"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"kind", N_ ("Kind"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"verdict", N_ ("Verdict"), WPL_VALUE_TEXT, WPL_TABLE_DATA_ONLY},
      {"verdict_label", N_ ("Verdict"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY | WPL_TABLE_WORD},
      {"change_ns", N_ ("Change"), WPL_VALUE_DURATION, WPL_TABLE_SIGNED},
      {"change_share", N_ ("By"), WPL_VALUE_PERCENT, WPL_TABLE_SIGNED},
      {"noise_share", N_ ("Noise"), WPL_VALUE_PERCENT, WPL_TABLE_OPTIONAL},
      {"before_ns", N_ ("Before"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
      {"after_ns", N_ ("After"), WPL_VALUE_DURATION, WPL_TABLE_OPTIONAL},
      {"kind_label", N_ ("Kind"), WPL_VALUE_TEXT, WPL_TABLE_DISPLAY_ONLY | WPL_TABLE_WORD | detail},
      {"before_count", N_ ("Count before"), WPL_VALUE_COUNT, detail},
      {"after_count", N_ ("Count after"), WPL_VALUE_COUNT, detail},
  };
  WplTable *table = wpl_table_new (key, title, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < items->len; i++) {
    WplDiffItem *item = items->pdata[i];
    const char *kind = kinds[item->kind].label;
    guint row = WPL_TABLE_ADD_ROW (
        table, wpl_value_text (item->label), wpl_value_text (item->name),
        wpl_value_text (kinds[item->kind].id), wpl_value_text (verdicts[item->verdict].id),
        wpl_value_text (wpl_verdict_get_label (item->verdict)),
        wpl_value_duration (get_change (item)),
        wpl_value_percent ((double) get_change (item) / (double) item->time_ns[WPL_DIFF_BEFORE]),
        get_noise (item), get_time (item, WPL_DIFF_BEFORE), get_time (item, WPL_DIFF_AFTER),
        wpl_value_text (kind ? _ (kind) : NULL), wpl_value_count (item->count[WPL_DIFF_BEFORE]),
        wpl_value_count (item->count[WPL_DIFF_AFTER]));

    wpl_table_set_row_data (table, row, item, NULL);
  }
  return table;
}

WplTable *
wpl_diff_build_changes_table (const WplDiff *diff)
{
  return build_table ("changes", _ ("What changed"), diff->items, WPL_TABLE_OPTIONAL);
}

static char *
describe_item (const WplDiffItem *item)
{
  g_autofree char *name = wpl_text_ellipsize (item->label, MAX_NAME_CELLS);
  g_autofree char *time = wpl_format_duration (ABS (get_change (item)));
  g_autofree char *percent = wpl_format_percent ((double) ABS (get_change (item)) /
                                                 (double) MAX (item->time_ns[WPL_DIFF_BEFORE], 1));
  g_autofree char *times = wpl_format_count (llround (
      (double) item->time_ns[WPL_DIFF_AFTER] / (double) MAX (item->time_ns[WPL_DIFF_BEFORE], 1)));

  if (item->time_ns[WPL_DIFF_BEFORE] == 0)
    return g_strdup_printf (_ ("%s took %s, and nothing before."), name, time);
  if (item->verdict == WPL_VERDICT_SLOWER && item->sure_ratio >= MANY_TIMES)
    return g_strdup_printf (_ ("%s took %s more, about %s times as long."), name, time, times);
  if (item->verdict == WPL_VERDICT_GONE)
    return g_strdup_printf (_ ("%s took %s before, and nothing now."), name, time);
  return g_strdup_printf (get_change (item) > 0 ? _ ("%s took %s (%s) more.")
                                                : _ ("%s took %s (%s) less."),
                          name, time, percent);
}

/* The first, or the first that goes the same way as `like` (nullable). */
static const WplDiffItem *
find_real_change (const GPtrArray *items, const WplDiffItem *like)
{
  for (guint i = 0; i < items->len; i++) {
    const WplDiffItem *item = items->pdata[i];

    if (item->verdict < WPL_VERDICT_UNCLEAR &&
        (!like || (get_change (item) > 0) == (get_change (like) > 0)))
      return item;
  }
  return NULL;
}

/* NULL unless the kernels' total differs too much to call it noise, though not surely. */
static char *
describe_unclear_total (const WplDiff *diff)
{
  const WplDiffItem *total = wpl_diff_get_total (diff, WPL_DIFF_ALL_KERNELS);

  if (!total || total->verdict != WPL_VERDICT_UNCLEAR ||
      (double) ABS (get_change (total)) < MIN_TOLD_SHARE * (double) total->time_ns[WPL_DIFF_BEFORE])
    return NULL;

  g_autofree char *change = describe_item (total);

  return g_strdup_printf (_ ("%s That is down to few or erratic launches, so it may be chance."),
                          change);
}

char *
wpl_diff_describe (const WplDiff *diff)
{
  const WplDiffItem *total = find_real_change (diff->totals, NULL);
  const WplDiffItem *largest = find_real_change (diff->items, total);
  const char *no_basis = wpl_diff_explain_no_basis (diff);

  if (no_basis)
    return g_strdup (no_basis);

  char *unclear = total ? NULL : describe_unclear_total (diff);

  if (unclear)
    return unclear;
  if (!total && !largest)
    return g_strdup (_ ("Nothing changed by more than noise explains."));

  g_autofree char *overall = total ? describe_item (total)
                                   : g_strdup (_ ("No total changed by more than noise explains."));
  g_autofree char *detail = largest ? describe_item (largest) : NULL;

  return detail
             ? g_strdup_printf (total ? _ ("%s Above all, %s") : _ ("%s But %s"), overall, detail)
             : g_steal_pointer (&overall);
}

static const char *
get_gpu_name (const WplTrace *trace)
{
  return wpl_trace_get_string (trace, wpl_trace_get_device (trace, 1)->name);
}

static void
add_problems_of_run (WplReport *report, const WplTrace *trace, const char *prefix)
{
  g_autoptr (WplReport) own = wpl_report_new (NULL);

  wpl_summary_add_problems (own, trace);
  for (guint i = 0; i < wpl_report_get_n_items (own); i++) {
    const WplReportItem *problem = wpl_report_get_item (own, i);
    g_autofree char *message = g_strconcat (prefix, " ", problem->text, NULL);

    if (problem->severity != WPL_REPORT_INFO)
      wpl_report_add_problem (report, problem->key, problem->severity, problem->value.integer,
                              message);
  }
}

void
wpl_diff_add_caveats (const WplDiff *diff, WplReport *report)
{
  const char *before = get_gpu_name (diff->traces[WPL_DIFF_BEFORE]);
  const char *after = get_gpu_name (diff->traces[WPL_DIFF_AFTER]);
  const WplDiffItem *step = wpl_diff_get_total (diff, WPL_DIFF_STEP);

  if (*before && *after && !g_str_equal (before, after)) {
    g_autofree char *message =
        g_strdup_printf (_ ("The runs used different GPUs: %s, then %s."), before, after);

    wpl_report_add_problem (report, "different-gpus", WPL_REPORT_WARNING, 1, message);
  }
  if (step && ABS (step->count[WPL_DIFF_BEFORE] - step->count[WPL_DIFF_AFTER]) >
                  MAX (step->count[WPL_DIFF_BEFORE] / 20, 1))
    wpl_report_add_problem (report, "different-steps", WPL_REPORT_WARNING, 1,
                            _ ("The runs have different numbers of steps after warm-up, so go by "
                               "the typical step rather than by totals."));
  if (diff->skipped_steps)
    wpl_report_add_problem (report, "steps-skipped", WPL_REPORT_INFO, 1,
                            _ ("Steps are not compared in runs of this size."));
  add_problems_of_run (report, diff->traces[WPL_DIFF_BEFORE], _ ("Before:"));
  add_problems_of_run (report, diff->traces[WPL_DIFF_AFTER], _ ("After:"));
}

static void
take_table (WplReport *report, WplTable *table)
{
  wpl_report_add_table (report, table);
  wpl_table_unref (table);
}

static void
add_gate (WplReport *report, const WplDiff *diff, double limit)
{
  g_autoptr (GPtrArray) regressions = wpl_diff_list_regressions (diff, limit);
  g_autofree char *percent = wpl_format_percent (limit);
  g_autofree char *title = g_strdup_printf (_ ("Failed: slower by more than %s"), percent);

  wpl_report_add_fact (report, "fail_above_share", NULL, wpl_value_percent (limit));
  wpl_report_add_fact (report, "passed", NULL, wpl_value_boolean (regressions->len == 0));
  take_table (report, build_table ("regressions", title, regressions, WPL_TABLE_DATA_ONLY));
  if (regressions->len == 0)
    wpl_report_add_note (
        report, _ ("Passed: nothing that matters is clearly slower by more than %s."), percent);
}

WplReport *
wpl_diff_build_report (const WplDiff *diff, const char *const *titles, double limit)
{
  static const Word sides[WPL_N_DIFF_SIDES] = {{"before", N_ ("Before")}, {"after", N_ ("After")}};
  WplReport *report = wpl_report_new (NULL);
  g_autofree char *outcome = wpl_diff_describe (diff);

  for (WplDiffSide side = 0; side < WPL_N_DIFF_SIDES; side++) {
    g_autofree char *text = g_strjoin (", ", titles[side], diff->scope_descriptions[side], NULL);

    wpl_report_add_fact (report, sides[side].id, NULL, wpl_value_text (titles[side]));
    wpl_report_add_fact (report, NULL, _ (sides[side].label), wpl_value_text (text));
  }
  wpl_report_add_fact (report, "outcome", NULL, wpl_value_text (outcome));
  wpl_report_add_note (report, "%s", outcome);
  take_table (report, build_table ("totals", _ ("Totals"), diff->totals, WPL_TABLE_DATA_ONLY));
  take_table (report, wpl_diff_build_changes_table (diff));
  if (!isnan (limit))
    add_gate (report, diff, limit);
  wpl_diff_add_caveats (diff, report);
  return report;
}
