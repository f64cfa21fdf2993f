#include "analysis/kernel/verdict.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/captions.h"
#include "analysis/kernel/faults.h"
#include "base/kernel-choice.h"
#include "base/units.h"

/* Compute and memory that are closer than this both count as the bound. */
#define MIN_GAP 0.1

/* A fault that would save less than this leaves the bound as it is. */
#define MINOR_GAIN 0.2

/* Starting and ending a kernel takes a good part of this. */
#define SHORT_KERNEL_NS 5000

/* Warps that wait less for memory take about as long wherever their data lies. */
#define MIN_MEMORY_STALLS 0.05

const char *
wpl_judge_keep (WplJudge *judge, char *text)
{
  g_ptr_array_add (judge->texts, text);
  return text != NULL ? text : "?";
}

const char *
wpl_judge_say (WplJudge *judge, WplFigure figure)
{
  return wpl_judge_keep (judge, wpl_figures_format (&judge->profile->figures, figure));
}

const char *
wpl_judge_say_percent (WplJudge *judge, double fraction)
{
  return wpl_judge_keep (judge, wpl_format_percent (fraction));
}

static WplBound
find_bound (const WplKernelProfile *profile)
{
  const double *of = profile->figures.of;
  double compute = of[WPL_FIGURE_COMPUTE];
  double memory = of[WPL_FIGURE_MEMORY];
  double n_sms = wpl_kernel_profile_get_device (profile)->sm_count;

  if (isnan (compute + memory)) {
    if (of[WPL_FIGURE_DRAM_USE] >= WPL_SATURATED)
      return WPL_BOUND_MEMORY;
    /* A collective has few blocks on purpose, to leave the GPU to other kernels. */
    if (wpl_kernel_name_is_communication (profile->name))
      return WPL_BOUND_UNKNOWN;
    return 2 * of[WPL_FIGURE_BLOCKS] <= n_sms ? WPL_BOUND_LAUNCH_SHAPE : WPL_BOUND_UNKNOWN;
  }
  if (compute < WPL_BUSY && memory < WPL_BUSY)
    return of[WPL_FIGURE_WAVES] < WPL_SATURATED || of[WPL_FIGURE_BLOCKS] < WPL_SATURATED * n_sms
               ? WPL_BOUND_LAUNCH_SHAPE
               : WPL_BOUND_LATENCY;
  /* Feeding saturated tensor cores keeps shared memory as busy as they are. */
  if (of[WPL_FIGURE_PIPE_TENSOR] >= WPL_SATURATED && compute >= WPL_SATURATED)
    return WPL_BOUND_COMPUTE;
  if (fabs (compute - memory) < MIN_GAP)
    return WPL_BOUND_BOTH;
  return compute > memory ? WPL_BOUND_COMPUTE : WPL_BOUND_MEMORY;
}

static void
add_sentence (char **text, const char *sentence)
{
  g_autofree char *before = *text;

  *text = before != NULL ? g_strconcat (before, " ", sentence, NULL) : g_strdup (sentence);
}

static void
name_busiest (WplJudge *judge, WplFigure unit)
{
  if (unit != WPL_FIGURE_NONE)
    add_sentence (&judge->verdict->evidence,
                  wpl_judge_keep (judge, g_strdup_printf (_ ("The busiest part is “%s”."),
                                                          _ (wpl_figure_get_info (unit)->label))));
}

static const char *
advise_on_memory (const WplJudge *judge, WplFigure unit)
{
  if (unit == WPL_FIGURE_HOST_LINK_USE)
    return _ ("It works on the host’s memory. Copy the data to the GPU first.");
  if (unit == WPL_FIGURE_L2_USE)
    return _ ("Ask L2 for less: keep data that a block uses again in shared memory, and add up "
              "within a block before an atomic.");
  if (unit != WPL_FIGURE_DRAM_USE)
    return _ ("Make fewer and wider accesses, and keep values that a thread uses again in "
              "registers.");
  if (judge->of[WPL_FIGURE_DRAM_USE] >= WPL_SATURATED)
    return _ ("Device memory is near its limit, so only moving less will help: use smaller types, "
              "or fuse this kernel with the one before or after it.");
  return _ ("Move less: use smaller types, or fuse this kernel with the one before or after it. "
            "Wider loads, such as float4, may get closer to the peak.");
}

static const char *
advise_on_compute (const WplJudge *judge, WplFigure unit)
{
  if (unit == WPL_FIGURE_PIPE_TENSOR)
    return _ ("The tensor cores are the limit, as they should be. Only a narrower type or a "
              "smaller problem will make it much faster.");
  if (unit == WPL_FIGURE_PIPE_SPECIAL)
    return _ ("Divide, convert and call sin(), exp() and the like less often: work out beforehand "
              "what does not change.");
  if (unit == WPL_FIGURE_PIPE_LOAD_STORE)
    return _ ("Make fewer and wider accesses, and keep values that a thread uses again in "
              "registers.");
  if (unit == WPL_FIGURE_PIPE_FP32 || judge->of[WPL_FIGURE_PIPE_FP32] >= WPL_BUSY)
    return _ ("Do less arithmetic, or do it in a narrower type. Matrix products are several times "
              "faster on the tensor cores.");
  return _ ("Execute fewer instructions: move index arithmetic out of loops, and avoid integer "
            "division.");
}

static void
explain_unmeasured (WplJudge *judge)
{
  WplVerdict *verdict = judge->verdict;
  gboolean has_some = judge->profile->measured != 0;

  verdict->title = g_strdup (has_some ? _ ("Too few counters to tell what bounds it")
                             : judge->profile->obstacle != NULL ? _ ("Cannot be measured")
                                                                : _ ("Not measured yet"));
  verdict->evidence = g_strdup (
      has_some
          ? _ ("The trace lacks the counters that compare compute and memory with their peaks.")
          : _ ("A timeline shows how long a kernel takes, but not why. Hardware counters tell "
               "whether memory, compute or latency holds it back, and on which line."));
}

static void
explain_bound (WplJudge *judge)
{
  WplVerdict *verdict = judge->verdict;
  const WplFigures *figures = &judge->profile->figures;
  WplFigure level = wpl_figures_find_largest (figures, WPL_FIGURE_L1_USE, WPL_FIGURE_HOST_LINK_USE);
  WplFigure pipe = wpl_figures_find_largest (figures, WPL_FIGURE_ISSUE, WPL_FIGURE_PIPE_CONTROL);
  const char *advice = NULL;

  /* Shared memory is a part of L1, so L1 is never less busy. */
  if (level == WPL_FIGURE_L1_USE &&
      figures->of[WPL_FIGURE_SHARED_USE] > figures->of[level] - MIN_GAP)
    level = WPL_FIGURE_SHARED_USE;
  if (!isnan (judge->of[WPL_FIGURE_COMPUTE] + judge->of[WPL_FIGURE_MEMORY]))
    verdict->evidence = g_strdup_printf (_ ("Compute runs at %s of its peak, and memory at %s."),
                                         wpl_judge_say (judge, WPL_FIGURE_COMPUTE),
                                         wpl_judge_say (judge, WPL_FIGURE_MEMORY));
  switch (verdict->bound) {
  case WPL_BOUND_MEMORY:
    verdict->title = g_strdup (_ ("Bound by memory"));
    name_busiest (judge, level);
    advice = advise_on_memory (judge, level);
    break;
  case WPL_BOUND_COMPUTE:
    verdict->title = g_strdup (_ ("Bound by compute"));
    name_busiest (judge, pipe);
    advice = advise_on_compute (judge, pipe);
    break;
  case WPL_BOUND_BOTH:
    verdict->title = g_strdup (_ ("Bound by compute and memory alike"));
    advice = _ ("Both are well used, so it gets faster only if it computes less and moves less.");
    break;
  case WPL_BOUND_LATENCY:
    verdict->title = g_strdup (_ ("Bound by latency"));
    add_sentence (&verdict->evidence, _ ("Neither is near its limit: the warps mostly wait."));
    advice = _ ("Give each thread more independent work, so that its waits overlap.");
    break;
  default:
    verdict->title = g_strdup (_ ("Bound by its launch shape"));
    add_sentence (&verdict->evidence, _ ("The grid is too small to keep this GPU busy."));
  }
  if (verdict->faults->len == 0 ||
      (verdict->bound != WPL_BOUND_LATENCY &&
       g_array_index (verdict->faults, WplKernelFault, 0).gain < MINOR_GAIN))
    verdict->advice = g_strdup (advice);
}

/* L2 is not emptied between passes. Data that is larger comes from device memory in each of them,
 * so a kernel that moves no more than L2 holds is one that may have found its data there. */
static gboolean
may_differ_between_passes (const WplKernelProfile *profile)
{
  const double *of = profile->figures.of;
  double moved =
      of[WPL_FIGURE_DRAM_READ] + fmin (of[WPL_FIGURE_DRAM_WRITTEN], of[WPL_FIGURE_L2_WRITTEN]);

  if (isnan (moved))
    moved = of[WPL_FIGURE_DRAM_RATE] * of[WPL_FIGURE_MEASURED_DURATION] / 1e9;
  return profile->n_passes > 1 && of[WPL_FIGURE_L2_READ] != 0 &&
         moved < (double) wpl_kernel_profile_get_device (profile)->l2_bytes &&
         (!profile->has_stalls ||
          wpl_stalls_add_group (profile->stalls, WPL_STALL_GROUP_MEMORY) >= MIN_MEMORY_STALLS);
}

static void
add_caveats (WplJudge *judge)
{
  const WplKernelProfile *profile = judge->profile;
  char **caveat = &judge->verdict->caveat;

  if (profile->is_other_shape) {
    const char *grid = wpl_judge_keep (
        judge, wpl_caption_dimensions (wpl_kernel_profile_get_site (profile)->grid));

    *caveat = g_strdup_printf (_ ("This launch shape was not measured. The page is about another "
                                  "of the same kernel, with a grid of %s."),
                               grid);
  }
  if (profile->obstacle != NULL)
    add_sentence (caveat, profile->obstacle);
  else if (profile->is_graph_launch)
    add_sentence (caveat, _ ("This launch is inside a CUDA graph, and those get no counters. One "
                             "of the same shape outside graphs stands in for it."));
  if (may_differ_between_passes (profile))
    add_sentence (caveat,
                  _ ("Its data fits into the L2 cache, which is not emptied between the passes "
                     "that read the counters. Some passes may have run faster than others, so "
                     "percentages and device memory traffic can be far off. Counts of instructions "
                     "and accesses hold, and so does the “basic” set, which takes one pass."));
}

static void
clear_fault (gpointer data)
{
  WplKernelFault *fault = data;

  g_free (fault->title);
  g_free (fault->evidence);
  g_free (fault->advice);
}

WplVerdict *
wpl_verdict_new (const WplKernelProfile *profile)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  WplVerdict *verdict = g_new0 (WplVerdict, 1);
  WplJudge judge = {profile, profile->figures.of, verdict, texts};

  verdict->faults = g_array_new (FALSE, FALSE, sizeof (WplKernelFault));
  g_array_set_clear_func (verdict->faults, clear_fault);
  verdict->bound = find_bound (profile);
  wpl_judge_find_faults (&judge);
  if (verdict->bound == WPL_BOUND_UNKNOWN)
    explain_unmeasured (&judge);
  else
    explain_bound (&judge);
  if (judge.of[WPL_FIGURE_DURATION] < SHORT_KERNEL_NS && !profile->is_graph_launch &&
      profile->obstacle == NULL)
    add_sentence (&verdict->advice, _ ("It is so short that starting it is much of its cost: fuse "
                                       "it with its neighbours, or launch them as a CUDA graph."));
  add_caveats (&judge);
  return verdict;
}

void
wpl_verdict_free (WplVerdict *verdict)
{
  g_array_unref (verdict->faults);
  g_free (verdict->title);
  g_free (verdict->evidence);
  g_free (verdict->advice);
  g_free (verdict->caveat);
  g_free (verdict);
}

const char *
wpl_bound_get_id (WplBound bound)
{
  static const char *const ids[] = {"unknown", "memory",  "compute",
                                    "both",    "latency", "launch-shape"};

  return ids[bound];
}

const char *
wpl_fault_get_id (WplFaultKind kind)
{
  static const char *const ids[WPL_N_FAULTS] = {
      "small-grid",    "uncoalesced-access", "bank-conflicts", "register-spills",
      "partial-warps", "divergence",         "low-occupancy",  "partial-wave",
      "uneven-work",   "double-precision",   "long-stall",
  };

  return ids[kind];
}
