#include "analysis/kernel/page.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/captions.h"
#include "analysis/kernel/roofline.h"
#include "base/units.h"

#define MAX_ROWS 13
#define MIN_STALL_SHARE 0.01
#define MIN_FOREIGN_SHARE 0.05

/* A load of one sector fetches at most a cache line of four. */
#define MAX_READ_RATIO 4

#define F(name) WPL_FIGURE_##name

typedef struct {
  const char *id;
  WplKernelTopic topic;
  const char *title;
  WplKernelChart chart;
  WplFigure figures[MAX_ROWS]; /* ends with WPL_FIGURE_NONE */
  WplFigure needed;            /* without it, or where it is 0, the card has nothing to say */
  const char *sentence;
} CardPlan;

static const CardPlan plans[] = {
    {"peaks",
     WPL_TOPIC_SUMMARY,
     N_ ("Use of the GPU"),
     WPL_CHART_BARS,
     {F (COMPUTE), F (MEMORY), F (ACHIEVED_OCCUPANCY), F (DRAM_RATE), F (INSTRUCTIONS)},
     /* xgettext:no-c-format */
     .sentence = N_ ("Shares of the peak. From 60% up, compute or memory is the bound.")},
    {"launch",
     WPL_TOPIC_SUMMARY,
     N_ ("Launch"),
     WPL_CHART_NONE,
     {F (DURATION), F (MEASURED_DURATION), F (BLOCKS), F (THREADS), F (REGISTERS), F (SHARED_SIZE),
      F (THEORETICAL_OCCUPANCY)}},

    {"traffic",
     WPL_TOPIC_MEMORY,
     N_ ("Memory traffic"),
     WPL_CHART_HIERARCHY,
     {F (GLOBAL_READ), F (GLOBAL_WRITTEN), F (LOCAL_READ), F (LOCAL_WRITTEN), F (SHARED_LOADS),
      F (SHARED_STORES), F (L1_HITS), F (L2_READ), F (L2_WRITTEN), F (L2_HITS), F (DRAM_READ),
      F (DRAM_WRITTEN)},
     .sentence = N_ ("What one launch moved. Reads go up, and writes go down.")},
    {"memory_use",
     WPL_TOPIC_MEMORY,
     N_ ("Use of each level"),
     WPL_CHART_BARS,
     {F (L1_USE), F (SHARED_USE), F (L2_USE), F (DRAM_USE), F (HOST_LINK_USE)}},
    {"coalescing",
     WPL_TOPIC_MEMORY,
     N_ ("Coalescing"),
     WPL_CHART_BARS,
     {F (LOAD_EFFICIENCY), F (STORE_EFFICIENCY), F (SECTORS_PER_LOAD), F (SECTORS_PER_STORE)},
     .sentence = N_ ("A warp that uses neighbouring addresses wastes no bytes.")},
    {"banks",
     WPL_TOPIC_MEMORY,
     N_ ("Bank conflicts"),
     WPL_CHART_BARS,
     {F (CONFLICT_SHARE), F (BANK_CONFLICTS)},
     .needed = F (SHARED_SIZE),
     .sentence = N_ ("Threads that want the same bank of shared memory take turns.")},
    {"spills",
     WPL_TOPIC_MEMORY,
     N_ ("Spills"),
     WPL_CHART_BARS,
     {F (LOCAL_SHARE), F (LOCAL_SIZE)},
     .sentence = N_ ("What does not fit in registers goes to local memory, which is slow.")},

    {"roofline",
     WPL_TOPIC_COMPUTE,
     N_ ("Roofline"),
     WPL_CHART_ROOFLINE,
     {F (INTENSITY), F (FP16_OPS), F (FP32_OPS), F (FP64_OPS), F (TENSOR_OPS)}},
    {"pipes",
     WPL_TOPIC_COMPUTE,
     N_ ("Pipes"),
     WPL_CHART_BARS,
     {F (ISSUE), F (PIPE_FP32), F (PIPE_ALU), F (PIPE_FP64), F (PIPE_TENSOR), F (PIPE_SPECIAL),
      F (PIPE_LOAD_STORE), F (PIPE_TEXTURE), F (PIPE_CONTROL)},
     .sentence = N_ ("Each as a share of its peak, while the SM had work.")},
    {"divergence",
     WPL_TOPIC_COMPUTE,
     N_ ("Divergence"),
     WPL_CHART_BARS,
     {F (ACTIVE_THREADS), F (WORKING_THREADS), F (DIVERGED_BRANCHES)},
     .sentence = N_ ("A warp runs one path at a time, and its other threads idle.")},

    {"occupancy",
     WPL_TOPIC_OCCUPANCY,
     N_ ("Occupancy"),
     WPL_CHART_BARS,
     {F (THEORETICAL_OCCUPANCY), F (ACHIEVED_OCCUPANCY), F (SM_ACTIVE), F (BLOCKS_PER_SM)}},
    {"wave_fill",
     WPL_TOPIC_OCCUPANCY,
     N_ ("Waves and tail"),
     WPL_CHART_WAVES,
     {F (WAVES), F (TAIL)}},
    {"curves",
     WPL_TOPIC_OCCUPANCY,
     N_ ("What would change the occupancy"),
     WPL_CHART_OCCUPANCY_CURVES,
     {F (THREADS), F (REGISTERS), F (SHARED_SIZE)},
     .needed = F (THEORETICAL_OCCUPANCY),
     .sentence = N_ ("Theoretical occupancy if one of the three changes. The dot is this launch.")},
};

/* The rows that a fault rests on. */
static const WplFigure blamed[WPL_N_FAULTS][2] = {
    [WPL_FAULT_SMALL_GRID] = {F (BLOCKS), F (SM_ACTIVE)},
    [WPL_FAULT_UNCOALESCED] = {F (LOAD_EFFICIENCY), F (STORE_EFFICIENCY)},
    [WPL_FAULT_BANK_CONFLICTS] = {F (CONFLICT_SHARE)},
    [WPL_FAULT_SPILLS] = {F (LOCAL_SHARE)},
    [WPL_FAULT_PARTIAL_WARPS] = {F (THREADS)},
    [WPL_FAULT_DIVERGENCE] = {F (ACTIVE_THREADS), F (WORKING_THREADS)},
    [WPL_FAULT_LOW_OCCUPANCY] = {F (THEORETICAL_OCCUPANCY), F (ACHIEVED_OCCUPANCY)},
    [WPL_FAULT_TAIL] = {F (TAIL)},
    [WPL_FAULT_IMBALANCE] = {F (ACHIEVED_OCCUPANCY)},
    [WPL_FAULT_FP64] = {F (PIPE_FP64)},
};

static gboolean
is_at_fault (const WplKernelPage *page, WplFigure figure)
{
  const GArray *faults = page->verdict->faults;
  gboolean is_about_use = figure == F (LOAD_EFFICIENCY) || figure == F (STORE_EFFICIENCY) ||
                          figure == F (ACTIVE_THREADS) || figure == F (SM_ACTIVE);

  if (is_about_use && page->profile->figures.of[figure] >= 0.8)
    return FALSE;
  for (guint i = 0; i < faults->len; i++) {
    const WplFigure *figures = blamed[g_array_index (faults, WplKernelFault, i).kind];

    if (figure == figures[0] || figure == figures[1])
      return TRUE;
  }
  return FALSE;
}

char *
wpl_kernel_format_change (double value, double baseline, gboolean in_points)
{
  double change = in_points ? value - baseline : value / baseline - 1;
  const char *sign = change < 0 ? "−" : "+";

  if (value == baseline || fabs (change) < 0.0005)
    return g_strdup (_ ("same"));
  if (!isfinite (change))
    return baseline == 0 && isfinite (value) ? g_strdup (_ ("up from 0")) : NULL;

  if (in_points) {
    char size[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd (size, sizeof size, "%g", round (fabs (change) * 1000) / 10);
    return g_strdup_printf (_ ("%s%s points"), sign, size);
  }
  if (change >= 1) {
    g_autofree char *factor = wpl_format_number (change + 1, NULL);

    return g_strdup_printf (_ ("up %s×"), factor);
  }

  g_autofree char *percent = wpl_format_percent (fabs (change));
  return g_strconcat (sign, percent, NULL);
}

static void
clear_row (gpointer data)
{
  WplKernelRow *row = data;

  g_free (row->text);
  g_free (row->change);
}

static void
card_free (gpointer data)
{
  WplKernelCard *card = data;

  g_array_unref (card->rows);
  g_free (card->sentence);
  g_free (card->remark);
  g_free (card);
}

static WplKernelCard *
card_new (const CardPlan *plan)
{
  WplKernelCard *card = g_new (WplKernelCard, 1);

  *card = (WplKernelCard){
      plan->id,        plan->topic,
      _ (plan->title), plan->sentence != NULL ? g_strdup (_ (plan->sentence)) : NULL,
      plan->chart,     g_array_new (FALSE, FALSE, sizeof (WplKernelRow))};
  g_array_set_clear_func (card->rows, clear_row);
  return card;
}

static void
add_figure (const WplKernelPage *page, WplKernelCard *card, WplFigure figure)
{
  const WplFigures *figures = &page->profile->figures;
  const WplFigureInfo *info = wpl_figure_get_info (figure);
  gboolean is_percent = info->type == WPL_VALUE_PERCENT;
  WplKernelRow row = {info->key, _ (info->label), info->hint != NULL ? _ (info->hint) : NULL,
                      figure, .value = wpl_figures_get_value (figures, figure)};

  if (row.value.type == WPL_VALUE_NONE ||
      (card->chart == WPL_CHART_ROOFLINE && figures->of[figure] == 0))
    return;
  row.text = wpl_figures_format (figures, figure);
  row.is_at_fault = is_at_fault (page, figure);
  /* The diagram has no room for changes, so with a baseline its rows are listed too. */
  row.is_charted = (card->chart == WPL_CHART_BARS && is_percent) ||
                   card->chart == WPL_CHART_OCCUPANCY_CURVES ||
                   (card->chart == WPL_CHART_HIERARCHY && page->baseline == NULL);
  if (page->baseline != NULL) {
    row.baseline = wpl_figures_get_value (&page->baseline->figures, figure);
    row.change = wpl_kernel_format_change (figures->of[figure], page->baseline->figures.of[figure],
                                           is_percent);
  }
  g_array_append_val (card->rows, row);
}

static char *
describe_roofline (const WplRoofline *roofline)
{
  WplRoof main = 0;

  for (WplRoof roof = 0; roof < WPL_N_ROOFS; roof++)
    main = roofline->achieved[roof] > roofline->achieved[main] ? roof : main;

  double slope = roofline->intensities[main] * roofline->bytes_per_s;
  g_autofree char *rate = wpl_format_operation_rate (roofline->achieved[main]);
  g_autofree char *share =
      wpl_format_percent (roofline->achieved[main] / fmin (slope, roofline->ceilings[main]));
  return g_strdup_printf (
      slope < roofline->ceilings[main]
          ? _ ("%s: %s, which is %s of what device memory can feed at this many operations per "
               "byte.")
          : _ ("%s: %s, which is %s of the ceiling."),
      wpl_roof_get_label (main), rate, share);
}

static char *
describe_occupancy (const WplKernelProfile *profile)
{
  WplOccupancy occupancy;

  if (!wpl_occupancy_for_launch (wpl_kernel_profile_get_device (profile),
                                 wpl_kernel_profile_get_site (profile), &occupancy))
    return NULL;

  g_autofree char *limiters = wpl_caption_limiters (&occupancy);
  if (limiters == NULL)
    return g_strdup_printf (_ ("This shape can fill all %u warp slots of an SM."),
                            occupancy.max_warps);
  return g_strdup_printf (_ ("This shape can fill %u of an SM’s %u warp slots. The limit is %s."),
                          occupancy.warps, occupancy.max_warps, limiters);
}

static char *
describe_waves (const WplKernelProfile *profile)
{
  g_autofree char *slots = wpl_format_count ((int64_t) profile->figures.of[F (BLOCKS_PER_SM)] *
                                             wpl_kernel_profile_get_device (profile)->sm_count);
  g_autofree char *blocks = wpl_figures_format (&profile->figures, F (BLOCKS));

  return g_strdup_printf (_ ("The GPU holds %s of these blocks at once, and the grid has %s."),
                          slots, blocks != NULL ? blocks : "?");
}

/* Explains levels of the diagram that seem to contradict each other, or returns NULL. */
static char *
remark_on_traffic (const WplKernelProfile *profile)
{
  const double *of = profile->figures.of;
  double foreign = of[F (DRAM_WRITTEN)] - of[F (L2_WRITTEN)];
  GString *text = g_string_new (NULL);

  if (of[F (L2_READ)] > MAX_READ_RATIO * (of[F (GLOBAL_READ)] + of[F (LOCAL_READ)]))
    g_string_append (text, _ ("It reads far more from L2 than it loads: textures and bulk copies "
                              "(TMA) do not count as global loads."));
  if (profile->n_passes > 0 &&
      foreign > MIN_FOREIGN_SHARE * (of[F (DRAM_READ)] + of[F (DRAM_WRITTEN)]) &&
      foreign <= (double) wpl_kernel_profile_get_device (profile)->l2_bytes) {
    g_autofree char *size = wpl_format_bytes ((int64_t) foreign);

    g_string_append (text, text->len > 0 ? " " : "");
    g_string_append_printf (text,
                            _ ("Device memory took %s more than the kernel stored: older data that "
                               "left the L2 cache meanwhile, or the results of atomics."),
                            size);
  }
  return g_string_free (text, text->len == 0);
}

/* Gives the card its sentence, and takes away a chart that has nothing to draw. */
static void
finish_card (const WplKernelPage *page, WplKernelCard *card)
{
  WplRoofline roofline;
  gboolean has_bar = FALSE;

  for (guint i = 0; i < card->rows->len; i++)
    has_bar |= g_array_index (card->rows, WplKernelRow, i).is_charted;

  if (card->chart == WPL_CHART_ROOFLINE && wpl_roofline_compute (page->profile, &roofline)) {
    card->sentence = describe_roofline (&roofline);
  } else if (card->chart == WPL_CHART_ROOFLINE) {
    card->chart = WPL_CHART_NONE;
    card->title = _ ("Arithmetic");
  } else if (card->chart == WPL_CHART_BARS && !has_bar) {
    card->chart = WPL_CHART_NONE;
    g_clear_pointer (&card->sentence, g_free);
  } else if (card->chart == WPL_CHART_HIERARCHY) {
    card->remark = remark_on_traffic (page->profile);
  } else if (card->chart == WPL_CHART_WAVES) {
    card->sentence = describe_waves (page->profile);
  } else if (g_str_equal (card->id, "occupancy")) {
    card->sentence = describe_occupancy (page->profile);
  }
}

static void
add_card (WplKernelPage *page, const CardPlan *plan)
{
  WplKernelCard *card;

  if (plan->needed != WPL_FIGURE_NONE && !(page->profile->figures.of[plan->needed] > 0))
    return;
  card = card_new (plan);
  for (const WplFigure *figure = plan->figures; *figure != WPL_FIGURE_NONE; figure++)
    add_figure (page, card, *figure);
  if (card->rows->len == 0) {
    card_free (card);
    return;
  }
  finish_card (page, card);
  g_ptr_array_add (page->cards, card);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return wpl_value_compare (((const WplKernelRow *) b)->value, ((const WplKernelRow *) a)->value);
}

static void
add_stalls (WplKernelPage *page)
{
  static const CardPlan plan = {
      "stalls", WPL_TOPIC_STALLS, N_ ("What the warps do"), WPL_CHART_STALLS,
      /* xgettext:no-c-format */
      .sentence = N_ ("Shares of the warps’ time, from 1% up. Waiting is harmless while other "
                      "warps keep a unit busy.")};
  const double *shares = page->profile->stalls;
  const WplKernelProfile *baseline =
      page->baseline != NULL && page->baseline->has_stalls ? page->baseline : NULL;
  WplKernelCard *card = card_new (&plan);

  for (WplStall stall = 0; stall < WPL_N_STALLS; stall++) {
    const WplStallInfo *info = wpl_stall_get_info (stall);
    double before = baseline != NULL ? baseline->stalls[stall] : NAN;

    if (fmax (shares[stall], before) >= MIN_STALL_SHARE) {
      WplKernelRow row = {info->id,
                          _ (info->label),
                          _ (info->meaning),
                          WPL_FIGURE_NONE,
                          stall,
                          wpl_value_percent (shares[stall]),
                          wpl_value_percent (before),
                          wpl_format_percent (shares[stall]),
                          wpl_kernel_format_change (shares[stall], before, TRUE),
                          .is_charted = TRUE};

      g_array_append_val (card->rows, row);
    }
  }
  g_array_sort (card->rows, compare_rows);
  g_ptr_array_add (page->cards, card);
}

static void
add_notes (WplKernelPage *page)
{
  const WplKernelProfile *profile = page->profile;
  gboolean is_coarse = FALSE;

  for (WplFigure figure = 0; figure < WPL_N_FIGURES; figure++)
    is_coarse |= profile->figures.is_coarse[figure];

  if (page->baseline != NULL && page->baseline->measured == 0 && profile->measured != 0)
    g_ptr_array_add (
        page->notes,
        g_strdup (
            _ ("The baseline has no counters, so only the duration and the launch are compared.")));
  if (profile->measured != 0 && profile->code == NULL)
    g_ptr_array_add (
        page->notes,
        g_strdup (_ (
            "The trace has no PC samples of this kernel, so it cannot show the hottest lines.")));
  if (is_coarse)
    g_ptr_array_add (page->notes, g_strdup (_ ("nvprof rates a unit’s use from 0 to 10. Figures "
                                               "with “about” are the middle of such a step.")));
  if (profile->code != NULL && profile->code->lines->len == 0)
    g_ptr_array_add (page->notes, g_strdup (_ ("The kernel was compiled without -lineinfo, so its "
                                               "instructions have no source lines.")));
  if (profile->dropped_samples > 0) {
    double dropped = (double) profile->dropped_samples;
    double kept = profile->code != NULL ? profile->code->total.costs[WPL_COST_SAMPLES] : 0;
    g_autofree char *share = wpl_format_percent (dropped / (dropped + kept));

    g_ptr_array_add (
        page->notes,
        g_strdup_printf (_ ("%s of the samples were dropped, and are missing from the lines."),
                         share));
  }
}

WplKernelPage *
wpl_kernel_page_new (WplKernelProfile *profile, WplKernelProfile *baseline)
{
  WplKernelPage *page = g_new0 (WplKernelPage, 1);

  page->profile = wpl_kernel_profile_ref (profile);
  page->baseline = baseline != NULL ? wpl_kernel_profile_ref (baseline) : NULL;
  page->verdict = wpl_verdict_new (profile);
  page->cards = g_ptr_array_new_with_free_func (card_free);
  page->notes = g_ptr_array_new_with_free_func (g_free);
  for (size_t i = 0; i < G_N_ELEMENTS (plans); i++)
    add_card (page, &plans[i]);
  if (profile->has_stalls)
    add_stalls (page);
  add_notes (page);
  return page;
}

void
wpl_kernel_page_free (WplKernelPage *page)
{
  g_ptr_array_unref (page->cards);
  g_ptr_array_unref (page->notes);
  wpl_verdict_free (page->verdict);
  g_clear_pointer (&page->baseline, wpl_kernel_profile_unref);
  wpl_kernel_profile_unref (page->profile);
  g_free (page);
}

const char *
wpl_kernel_topic_get_title (WplKernelTopic topic)
{
  static const char *const titles[WPL_N_TOPICS] = {N_ ("Summary"), N_ ("Memory"), N_ ("Compute"),
                                                   N_ ("Occupancy"), N_ ("Stalls")};

  return _ (titles[topic]);
}
