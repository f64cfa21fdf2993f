/* Each fault's gain is the share of some work that is wasted, times the share of the kernel's time
 * that this work accounts for, and never more than the units that the fix leaves alone allow.
 */
#include "analysis/kernel/faults.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "analysis/captions.h"
#include "analysis/kernel/roofline.h"
#include "base/compare.h"
#include "base/units.h"

/* A fault that would save less is not worth the reader's time. */
#define MIN_GAIN 0.05
#define MAX_GAIN 0.99

#define MAX_EFFICIENCY 0.8
#define COALESCED_SECTORS 4
#define MIN_WASTE 0.1
#define MAX_ACTIVE_THREADS 0.75
#define LOW_OCCUPANCY 0.5
#define MIN_TAIL 0.2
#define MIN_STALL_SHARE 0.3

/* A well-shaped kernel gets its busiest unit about this near its peak. */
#define REACHABLE_USE 0.9

/* Even a perfect grid holds only about this share of its warps, as it has to start and end. */
#define REACHABLE_FILL 0.95

/* As with float4 in place of float. */
#define MORE_BYTES_IN_FLIGHT 4

/* On an H100: what a launch that does nothing takes on the timeline, and for how long its counters
 * run before and after any SM does. */
#define EMPTY_KERNEL_NS 1100
#define COUNTER_MARGIN_NS 2200

/* A block that lives shorter than this has not paid for its own start. */
#define BRIEF_BLOCK_NS 1000

/* The share of `duration_ns` that lies beyond a fixed cost; all of it, if that is not known. */
static double
get_share_beyond (double duration_ns, double fixed_ns)
{
  return duration_ns > 0 ? fmax (1 - fixed_ns / duration_ns, 0) : 1;
}

static WplKernelFault *
add_fault (WplJudge *judge, WplFaultKind kind, double gain, const char *title, const char *advice,
           char *evidence)
{
  GArray *faults = judge->verdict->faults;
  WplKernelFault fault = {kind, g_strdup (title), evidence, g_strdup (advice),
                          .work_gain = CLAMP (gain, 0, MAX_GAIN)};

  fault.gain = fault.work_gain * get_share_beyond (judge->of[WPL_FIGURE_DURATION], EMPTY_KERNEL_NS);
  g_array_append_val (faults, fault);
  return &g_array_index (faults, WplKernelFault, faults->len - 1);
}

/* Counts per instruction name the place exactly, and samples by the waits that follow it. */
static const WplCodeSpot *
find_spot (const WplJudge *judge, double (*counted) (const WplCodeSpot *),
           double (*sampled) (const WplCodeSpot *))
{
  const WplKernelCode *code = judge->profile->code;
  const WplCodeSpot *spot = NULL;

  if (code != NULL && counted != NULL)
    spot = wpl_kernel_code_find_worst (code, counted);
  if (code == NULL || spot != NULL || code->total.costs[WPL_COST_SAMPLES] == 0)
    return spot;
  spot = sampled != NULL ? wpl_kernel_code_find_worst (code, sampled) : NULL;
  return spot != NULL ? spot : wpl_kernel_code_find_hottest (code);
}

static double
get_stall_share (const WplJudge *judge, WplStallGroup group)
{
  return judge->profile->has_stalls ? wpl_stalls_add_group (judge->profile->stalls, group) : NAN;
}

/* No fix to the data's way makes the instructions fewer. */
static double
cap_by_issue (const WplJudge *judge, double gain)
{
  double issue = judge->of[WPL_FIGURE_ISSUE] * fmin (judge->of[WPL_FIGURE_SM_ACTIVE], 1);

  return isnan (gain) ? NAN : fmin (gain, 1 - fmax (issue, judge->of[WPL_FIGURE_PIPE_TENSOR]));
}

/* More warps help only until a unit that is this busy reaches its limit. */
static double
cap_by_use (double gain, double use)
{
  if (isnan (use))
    return NAN;
  return use < WPL_SATURATED ? fmin (gain, 1 - use / REACHABLE_USE) : 0;
}

/* Turns a share of all the time that the counters ran into one of the time that the kernel did. */
static double
remove_margin (const WplJudge *judge, double share)
{
  return share / get_share_beyond (judge->of[WPL_FIGURE_MEASURED_DURATION], COUNTER_MARGIN_NS);
}

static double
cap_by_peaks (const WplJudge *judge, double gain)
{
  const double *of = judge->of;

  return cap_by_use (gain,
                     remove_margin (judge, fmax (of[WPL_FIGURE_COMPUTE], of[WPL_FIGURE_MEMORY])));
}

/* The caches and device memory, whose load follows the addresses and not the number of warps. */
static double
get_traffic_use (const WplJudge *judge)
{
  const double *of = judge->of;
  double caches = of[WPL_FIGURE_L1_USE] - fmax (of[WPL_FIGURE_SHARED_USE], 0);

  return fmax (caches, fmax (of[WPL_FIGURE_L2_USE], of[WPL_FIGURE_DRAM_USE]));
}

/* The share of the time in which the average scheduler had a warp. The issue rate is over that time
 * alone and is a part of compute, which is over all of it, so their ratio bounds it too. */
static double
get_active_share (const WplJudge *judge)
{
  const double *of = judge->of;

  return fmin (fmin (of[WPL_FIGURE_SM_ACTIVE], of[WPL_FIGURE_COMPUTE] / of[WPL_FIGURE_ISSUE]), 1);
}

/* The share of the time that global and local memory account for. */
static double
weigh_memory (const WplJudge *judge)
{
  return fmax (get_stall_share (judge, WPL_STALL_GROUP_MEMORY), get_traffic_use (judge));
}

static void
check_grid (WplJudge *judge)
{
  const double *of = judge->of;
  uint32_t n_sms = wpl_kernel_profile_get_device (judge->profile)->sm_count;
  gulong blocks = (gulong) fmin (of[WPL_FIGURE_BLOCKS], G_MAXUINT32);
  double gain = cap_by_peaks (judge, 1 - fmin (of[WPL_FIGURE_WAVES], (double) blocks / n_sms));
  char *evidence;

  if (judge->verdict->bound != WPL_BOUND_LAUNCH_SHAPE)
    return;
  if (blocks < n_sms)
    evidence = g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "It has %lu block for %u SMs, so the others do nothing.",
                     "It has %lu blocks for %u SMs, so the others do nothing.", blocks),
        blocks, n_sms);
  else
    evidence = g_strdup_printf (_ ("Its %s blocks fill only %s of the GPU’s block slots."),
                                wpl_judge_say (judge, WPL_FIGURE_BLOCKS),
                                wpl_judge_say_percent (judge, of[WPL_FIGURE_WAVES]));
  add_fault (judge, WPL_FAULT_SMALL_GRID, gain, _ ("Launch more blocks"),
             _ ("Split the work into several blocks for each SM, with less in each, or do the work "
                "of several launches in one."),
             evidence);
}

static double
count_global_excess (const WplCodeSpot *spot)
{
  return wpl_code_spot_count_excess (spot, WPL_COST_LOADS) +
         wpl_code_spot_count_excess (spot, WPL_COST_STORES);
}

static double
count_memory_stalls (const WplCodeSpot *spot)
{
  return wpl_stalls_add_group (spot->stalls, WPL_STALL_GROUP_MEMORY);
}

/* When all threads read one word, few of a sector's bytes are used, but nothing is wasted. */
static double
count_wasted_bytes (const WplJudge *judge, WplFigure bytes, WplFigure efficiency, WplFigure sectors)
{
  const double *of = judge->of;

  if (!(of[efficiency] < MAX_EFFICIENCY) || of[sectors] <= COALESCED_SECTORS)
    return 0;
  return fmax (of[bytes] * (1 - of[efficiency]), 0);
}

static void
check_coalescing (WplJudge *judge)
{
  const double *of = judge->of;
  const WplKernelCode *code = judge->profile->code;
  double loads = count_wasted_bytes (judge, WPL_FIGURE_GLOBAL_READ, WPL_FIGURE_LOAD_EFFICIENCY,
                                     WPL_FIGURE_SECTORS_PER_LOAD);
  double stores = count_wasted_bytes (judge, WPL_FIGURE_GLOBAL_WRITTEN, WPL_FIGURE_STORE_EFFICIENCY,
                                      WPL_FIGURE_SECTORS_PER_STORE);
  double waste = (loads + stores) / (of[WPL_FIGURE_GLOBAL_READ] + of[WPL_FIGURE_GLOBAL_WRITTEN]);
  g_autofree char *evidence = NULL;

  if (code != NULL && code->total.costs[WPL_COST_LOAD_IDEAL] > 0) {
    waste = count_global_excess (&code->total) / (code->total.costs[WPL_COST_LOAD_TRANSACTIONS] +
                                                  code->total.costs[WPL_COST_STORE_TRANSACTIONS]);
    evidence = g_strdup_printf (_ ("%s of its global memory transactions would not be needed if "
                                   "each warp used neighbouring addresses."),
                                wpl_judge_say_percent (judge, waste));
  } else if (loads + stores > 0) {
    evidence = g_strdup_printf (
        loads >= stores
            ? _ ("Its loads use only %s of the bytes that they move: a warp’s addresses lie apart.")
            : _ ("Its stores use only %s of the bytes that they move: a warp’s addresses lie "
                 "apart."),
        wpl_judge_say (judge,
                       loads >= stores ? WPL_FIGURE_LOAD_EFFICIENCY : WPL_FIGURE_STORE_EFFICIENCY));
  }

  double global_share = 1 - fmax (of[WPL_FIGURE_LOCAL_SHARE], 0);
  double gain = cap_by_issue (judge, waste * global_share * weigh_memory (judge));
  if (evidence != NULL && waste >= MIN_WASTE && !(gain < MIN_GAIN))
    add_fault (judge, WPL_FAULT_UNCOALESCED, gain, _ ("Coalesce the global memory accesses"),
               _ ("Have neighbouring threads use neighbouring, aligned addresses: let threadIdx.x "
                  "run along the last index, store a struct of arrays, or go through a tile in "
                  "shared memory."),
               g_steal_pointer (&evidence))
        ->spot = find_spot (judge, count_global_excess, count_memory_stalls);
}

static double
count_shared_excess (const WplCodeSpot *spot)
{
  return wpl_code_spot_count_excess (spot, WPL_COST_SHARED);
}

static double
count_shared_stalls (const WplCodeSpot *spot)
{
  return wpl_stalls_add_group (spot->stalls, WPL_STALL_GROUP_SHARED);
}

static void
check_banks (WplJudge *judge)
{
  const double *of = judge->of;
  double use =
      isnan (of[WPL_FIGURE_SHARED_USE]) ? of[WPL_FIGURE_L1_USE] : of[WPL_FIGURE_SHARED_USE];
  double weight = fmax (use, get_stall_share (judge, WPL_STALL_GROUP_SHARED));
  double gain = cap_by_issue (judge, of[WPL_FIGURE_CONFLICT_SHARE] * weight);

  if (of[WPL_FIGURE_CONFLICT_SHARE] >= MIN_WASTE && !(gain < MIN_GAIN))
    add_fault (judge, WPL_FAULT_BANK_CONFLICTS, gain, _ ("Remove the bank conflicts"),
               _ ("Have the threads of a warp use different banks of shared memory: pad each row "
                  "by one element, as in tile[32][33], or let threadIdx.x run along the row."),
               g_strdup_printf (_ ("%s of its passes through shared memory are repeats, because "
                                   "threads of a warp want the same bank."),
                                wpl_judge_say (judge, WPL_FIGURE_CONFLICT_SHARE)))
        ->spot = find_spot (judge, count_shared_excess, count_shared_stalls);
}

static void
check_spills (WplJudge *judge)
{
  const double *of = judge->of;
  double gain = cap_by_issue (judge, of[WPL_FIGURE_LOCAL_SHARE] * weigh_memory (judge));
  double bytes = of[WPL_FIGURE_LOCAL_READ] + of[WPL_FIGURE_LOCAL_WRITTEN];

  if (of[WPL_FIGURE_LOCAL_SHARE] >= MIN_WASTE && !(gain < MIN_GAIN))
    add_fault (
        judge, WPL_FAULT_SPILLS, gain, _ ("Keep values in registers"),
        _ ("Allow more registers (loosen __launch_bounds__ or -maxrregcount), keep fewer values "
           "alive at once, and index a thread’s arrays only by constants."),
        g_strdup_printf (_ ("It moves %s to and from local memory, %s of its traffic: registers "
                            "that spilled, or arrays on the stack."),
                         wpl_judge_keep (judge, wpl_format_bytes ((int64_t) fmin (bytes, 1e18))),
                         wpl_judge_say (judge, WPL_FIGURE_LOCAL_SHARE)))
        ->spot = find_spot (judge, NULL, count_memory_stalls);
}

static double
count_diverged (const WplCodeSpot *spot)
{
  return spot->costs[WPL_COST_DIVERGED];
}

/* The share of its warps' threads that a block has. */
static double
get_warp_fill (const WplJudge *judge)
{
  double threads = judge->of[WPL_FIGURE_THREADS];

  return fmin (threads / (ceil (threads / WPL_WARP_SIZE) * WPL_WARP_SIZE), 1);
}

/* The share of the time that instructions account for. */
static double
weigh_instructions (const WplJudge *judge)
{
  return fmax (judge->of[WPL_FIGURE_ISSUE], get_stall_share (judge, WPL_STALL_GROUP_ARITHMETIC) +
                                                get_stall_share (judge, WPL_STALL_GROUP_READY));
}

static void
check_divergence (WplJudge *judge)
{
  const double *of = judge->of;
  double filled = get_warp_fill (judge);
  WplFigure measure = of[WPL_FIGURE_ACTIVE_THREADS] / filled < MAX_ACTIVE_THREADS
                          ? WPL_FIGURE_ACTIVE_THREADS
                          : WPL_FIGURE_WORKING_THREADS;
  double weight = weigh_instructions (judge);
  double room = 1 - fmax (of[WPL_FIGURE_DRAM_USE], 0);
  double gain = isnan (weight) ? NAN : fmin ((1 - of[measure] / filled) * weight, room);

  if (of[measure] / filled < MAX_ACTIVE_THREADS && !(gain < MIN_GAIN))
    add_fault (judge, WPL_FAULT_DIVERGENCE, gain, _ ("Keep each warp on one path"),
               _ ("Branch on something that a whole warp shares, such as threadIdx.x / 32, or sort "
                  "the work so that neighbouring threads do the same."),
               g_strdup_printf (
                   _ ("The average instruction works on only %s of a warp’s 32 "
                      "threads: where threads part, each path runs in turn."),
                   wpl_judge_keep (judge, wpl_format_number (of[measure] * WPL_WARP_SIZE, NULL))))
        ->spot = find_spot (judge, count_diverged, NULL);
}

static const char *
advise_on_limiter (WplLimiter limiter)
{
  switch (limiter) {
  case WPL_LIMITER_REGISTERS:
    return _ ("Use fewer registers per thread: keep fewer values alive at once, or set "
              "__launch_bounds__, and check that nothing spills.");
  case WPL_LIMITER_SHARED_MEMORY:
    return _ ("Use less shared memory in each block, or put more threads in a block to share it.");
  default:
    return _ ("Use blocks of 128 to 256 threads.");
  }
}

static gboolean
find_occupancy (const WplJudge *judge, WplOccupancy *occupancy)
{
  return wpl_occupancy_for_launch (wpl_kernel_profile_get_device (judge->profile),
                                   wpl_kernel_profile_get_site (judge->profile), occupancy);
}

/* More warps do nothing for the time in which an SM has none, so units count as busy as they are in
 * the rest. */
static double
estimate_occupancy_gain (const WplJudge *judge)
{
  const double *of = judge->of;
  double theoretical = of[WPL_FIGURE_THEORETICAL_OCCUPANCY];
  /* Twice the warps, or as many as fill half the SM, is what a fix can be expected to reach. */
  double reachable =
      fmin (fmax (2 * theoretical, LOW_OCCUPANCY), theoretical * of[WPL_FIGURE_WAVES]);

  if (!(theoretical <= LOW_OCCUPANCY && of[WPL_FIGURE_WAVES] > 1))
    return 0;
  return cap_by_use (
      1 - theoretical / reachable,
      fmax (of[WPL_FIGURE_COMPUTE] / get_active_share (judge), of[WPL_FIGURE_MEMORY]));
}

/* Whole warps are fewer. That saves their instructions and, in a grid of several waves, their waits
 * as well. Returns whether larger blocks also cure a low occupancy, which is then in the gain. */
static gboolean
check_warps (WplJudge *judge)
{
  const double *of = judge->of;
  double filled = get_warp_fill (judge);
  double weight = weigh_instructions (judge);
  WplOccupancy occupancy;
  gboolean lacks_slots = find_occupancy (judge, &occupancy) &&
                         wpl_occupancy_get_limiter (&occupancy) == WPL_LIMITER_BLOCKS;
  double waves_left = filled * (1 - (lacks_slots ? fmax (estimate_occupancy_gain (judge), 0) : 0));
  double gain = (1 - filled) * weight;

  if (!isnan (weight) && of[WPL_FIGURE_WAVES] > 1)
    gain = fmax (gain, 1 - fmax (waves_left, 1 / ceil (of[WPL_FIGURE_WAVES])));
  if (!isnan (gain))
    gain = fmin (gain, 1 - get_traffic_use (judge) / REACHABLE_USE);
  if (!(filled < MAX_EFFICIENCY) || gain < MIN_GAIN)
    return FALSE;
  add_fault (judge, WPL_FAULT_PARTIAL_WARPS, gain, _ ("Use whole warps"),
             _ ("Make the block size a multiple of 32, such as 128 or 256."),
             g_strdup_printf (_ ("A block size of %s fills only %s of its warps’ threads."),
                              wpl_judge_say (judge, WPL_FIGURE_THREADS),
                              wpl_judge_say_percent (judge, filled)));
  return lacks_slots;
}

static void
check_occupancy (WplJudge *judge)
{
  const double *of = judge->of;
  double gain = estimate_occupancy_gain (judge);
  WplOccupancy occupancy;

  if (gain < MIN_GAIN ||
      (isnan (gain) && of[WPL_FIGURE_THEORETICAL_OCCUPANCY] > LOW_OCCUPANCY / 2) ||
      of[WPL_FIGURE_PIPE_TENSOR] >= WPL_BUSY / 2 || /* tensor kernels use few warps on purpose */
      !find_occupancy (judge, &occupancy))
    return;
  add_fault (judge, WPL_FAULT_LOW_OCCUPANCY, gain, _ ("Raise the occupancy"),
             advise_on_limiter (wpl_occupancy_get_limiter (&occupancy)),
             g_strdup_printf (_ ("An SM has room for only %u of its %u warps, which leaves few to "
                                 "run while others wait. The limit is %s."),
                              occupancy.warps, occupancy.max_warps,
                              wpl_judge_keep (judge, wpl_caption_limiters (&occupancy))));
}

/* An SM without work could run as fast as the others, until memory is the limit. One that has too
 * few warps gains only while none of its own units is. */
static double
estimate_balance_gain (const WplJudge *judge, double active, double reached)
{
  double spreading = cap_by_use (1 - active, remove_margin (judge, get_traffic_use (judge)));

  return fmax (spreading, cap_by_peaks (judge, 1 - reached / REACHABLE_FILL));
}

static void
add_imbalance (WplJudge *judge, double gain, double active, double reached)
{
  const double *of = judge->of;
  double block_ns = (of[WPL_FIGURE_DURATION] - EMPTY_KERNEL_NS) / of[WPL_FIGURE_WAVES];
  const char *share = wpl_judge_say_percent (judge, reached);

  if (active >= WPL_BUSY && block_ns < BRIEF_BLOCK_NS)
    add_fault (judge, WPL_FAULT_IMBALANCE, gain, _ ("Give each block more work"),
               _ ("Launch fewer blocks, and let each thread take several elements: with a "
                  "grid-stride loop, or with float4 in place of float."),
               g_strdup_printf (_ ("The GPU holds only %s of the warps that this shape allows: "
                                   "blocks end faster than new ones start."),
                                share));
  else
    add_fault (judge, WPL_FAULT_IMBALANCE, gain, _ ("Even out the work"),
               _ ("Give all warps and blocks about equal work."),
               g_strdup_printf (_ ("The GPU holds only %s of the warps that this shape allows: "
                                   "some end long before others."),
                                share));
}

static void
check_balance (WplJudge *judge)
{
  const double *of = judge->of;
  double tail = of[WPL_FIGURE_TAIL];
  double active = fmin (remove_margin (judge, get_active_share (judge)), 1);
  double reached =
      of[WPL_FIGURE_ACHIEVED_OCCUPANCY] / of[WPL_FIGURE_THEORETICAL_OCCUPANCY] * active;
  double gain = estimate_balance_gain (judge, active, reached);
  /* A last wave that is not full runs faster than the others, so its share is only a bound. */
  double tail_gain = isnan (reached + gain) ? cap_by_peaks (judge, tail) : fmin (gain, tail);
  gboolean is_uneven = reached / (1 - tail) < WPL_BUSY;

  if (!(of[WPL_FIGURE_WAVES] >= WPL_SATURATED))
    return;
  if (!is_uneven && tail >= MIN_TAIL && of[WPL_FIGURE_WAVES] > 1 && !(tail_gain < MIN_GAIN))
    add_fault (judge, WPL_FAULT_TAIL, tail_gain, _ ("Fill the last wave"),
               _ ("Launch a whole number of waves with a grid-stride loop, or many more, smaller "
                  "blocks."),
               g_strdup_printf (_ ("The grid makes %s waves, so %s of the block slots stay empty "
                                   "while the last one runs."),
                                wpl_judge_say (judge, WPL_FIGURE_WAVES),
                                wpl_judge_say (judge, WPL_FIGURE_TAIL)));
  else if (reached < WPL_BUSY && gain >= MIN_GAIN)
    add_imbalance (judge, gain, active, reached);
}

/* Doubles amid floats are converted there and back, by the pipe for special functions. */
static void
check_precision (WplJudge *judge)
{
  const double *of = judge->of;
  double use = of[WPL_FIGURE_PIPE_FP64];
  gboolean converts = use >= MIN_WASTE && use < WPL_BUSY && of[WPL_FIGURE_PIPE_SPECIAL] >= WPL_BUSY;
  WplRoofline roofline;

  wpl_roofline_compute (judge->profile, &roofline);

  /* No GPU has more than half as much FP64 as FP32. */
  double left = fmin (roofline.ceilings[WPL_ROOF_FP64] / roofline.ceilings[WPL_ROOF_FP32], 0.5);
  double gain =
      cap_by_issue (judge, fmin (converts ? of[WPL_FIGURE_PIPE_SPECIAL] : use * (1 - left),
                                 1 - get_traffic_use (judge)));

  if (!(use >= WPL_BUSY || converts) || gain < MIN_GAIN)
    return;
  add_fault (judge, WPL_FAULT_FP64, gain, _ ("Use single precision where it is enough"),
             _ ("Look for doubles that were not meant: 0.5 for 0.5f, or sqrt() for sqrtf()."),
             converts ? g_strdup_printf (_ ("It computes in double precision, and the pipe that "
                                            "converts to and from it runs at %s of its peak."),
                                         wpl_judge_say (judge, WPL_FIGURE_PIPE_SPECIAL))
                      : g_strdup_printf (_ ("The FP64 pipe runs at %s of its peak."),
                                         wpl_judge_say (judge, WPL_FIGURE_PIPE_FP64)))
      ->spot = find_spot (judge, NULL, NULL);
}

/* The last resort, for a kernel that waits without a fault that explains why. Only a wait for
 * loads has an estimate: it shrinks as the bytes that a warp asks for at once grow. */
static void
check_stalls (WplJudge *judge)
{
  const WplKernelProfile *profile = judge->profile;
  WplStall worst = wpl_stalls_find_worst (profile->stalls);
  WplBound bound = judge->verdict->bound;

  if (judge->verdict->faults->len > 0 || worst == WPL_N_STALLS ||
      (bound != WPL_BOUND_LATENCY && bound != WPL_BOUND_UNKNOWN) ||
      profile->stalls[worst] < MIN_STALL_SHARE || wpl_stall_get_info (worst)->advice == NULL)
    return;

  const WplStallInfo *info = wpl_stall_get_info (worst);
  double gain =
      worst == WPL_STALL_LONG_SCOREBOARD
          ? cap_by_peaks (judge, profile->stalls[worst] * (1 - 1.0 / MORE_BYTES_IN_FLIGHT))
          : NAN;

  add_fault (judge, WPL_FAULT_STALL, gain, _ ("Shorten the longest wait"), _ (info->advice),
             g_strdup_printf (_ ("Warps spend %s of their time on “%s”. %s"),
                              wpl_judge_say_percent (judge, profile->stalls[worst]),
                              _ (info->label), _ (info->meaning)))
      ->spot = find_spot (judge, NULL, NULL);
}

/* A grid that is too small comes first, since nothing else can be judged well until it is fixed. */
static int
compare_faults (gconstpointer a_pointer, gconstpointer b_pointer)
{
  const WplKernelFault *a = a_pointer;
  const WplKernelFault *b = b_pointer;
  double first = a->kind == WPL_FAULT_SMALL_GRID ? 1 : fmax (a->gain, 0);
  double second = b->kind == WPL_FAULT_SMALL_GRID ? 1 : fmax (b->gain, 0);

  return WPL_COMPARE (second, first);
}

void
wpl_judge_find_faults (WplJudge *judge)
{
  GArray *faults = judge->verdict->faults;

  check_grid (judge);
  check_coalescing (judge);
  check_banks (judge);
  check_spills (judge);
  check_divergence (judge);
  if (!check_warps (judge))
    check_occupancy (judge);
  check_balance (judge);
  check_precision (judge);
  check_stalls (judge);
  /* Little is left to save in a launch that hardly outlasts an empty one. */
  for (guint i = faults->len; i > 0; i--)
    if (g_array_index (faults, WplKernelFault, i - 1).gain < MIN_GAIN)
      g_array_remove_index (faults, i - 1);
  g_array_sort (faults, compare_faults);
}
