/* A rule looks for one kind of fault, describes its fix as a change to the model, and offers a
 * finding. It does not work out the saving: the replay does. To add one, write a file like
 * pageable-copy.c, declare it here and list it in findings.c.
 */
#pragma once

#include <glib/gi18n-lib.h>

#include "analysis/breakdown.h"
#include "analysis/finding.h"
#include "analysis/kernel/page.h"
#include "analysis/model/range-index.h"
#include "analysis/steps.h"

/* Up to this size, a copy's time is its latency. */
#define WPL_SMALL_COPY_BYTES 65536

typedef struct {
  const WplModel *model;
  const WplRangeIndex *ranges;
  const WplBreakdown *breakdown;
  const WplSteps *steps;
  const GArray *extent;
  const WplOpSet *in_extent;
  const WplOpSet *steady; /* of those, the ones after start-up and warm-up, until the last work */
  int64_t min_saved_ns;   /* anything less is trivia */
  int64_t idle_ns;        /* the most that a change to the host alone can save */
  gboolean is_pytorch;
  int64_t host_work_ns; /* less host time than this between two calls is the cost of launching */
  int64_t steady_start_ns;
  int64_t mean_step_ns;
  GCancellable *cancellable;
  GHashTable *kernel_pages; /* see wpl_rule_find_kernel_page() */

  GPtrArray *offered; /* WplFinding */
  GPtrArray *texts;   /* what the functions below lend */
} WplRuleContext;

typedef void WplRule (WplRuleContext *context);

WplRule wpl_rule_alloc_in_loop;
WplRule wpl_rule_default_stream;
WplRule wpl_rule_exposed_communication;
WplRule wpl_rule_host_bound;
WplRule wpl_rule_kernel_faults;
WplRule wpl_rule_late_loading;
WplRule wpl_rule_launch_bound;
WplRule wpl_rule_low_occupancy;
WplRule wpl_rule_managed_faults;
WplRule wpl_rule_needless_sync;
WplRule wpl_rule_no_overlap;
WplRule wpl_rule_no_tensor_cores;
WplRule wpl_rule_pageable_copy;
WplRule wpl_rule_slow_copies;
WplRule wpl_rule_small_copies;
WplRule wpl_rule_small_grid;
WplRule wpl_rule_straggler;
WplRule wpl_rule_unfused_kernels;

#define WPL_FOR_EACH_OP(op, context, set) \
  for (WplOpId op = 0; ((op) = wpl_op_set_next ((set), (context)->model, (op))) != 0;)

/* Takes the finding, and adds to its evidence the range in which its example lies. */
void wpl_rule_offer (WplRuleContext *context, WplFinding *finding);

/* Quantities and names for sentences. They live as long as the context. */
const char *wpl_rule_time (WplRuleContext *context, int64_t time_ns);
const char *wpl_rule_count (WplRuleContext *context, int64_t count);
const char *wpl_rule_bytes (WplRuleContext *context, int64_t bytes);
const char *wpl_rule_rate (WplRuleContext *context, double bytes_per_ns);
const char *wpl_rule_percent (WplRuleContext *context, double fraction);
const char *wpl_rule_keep (WplRuleContext *context, char *text);

/* The name of what cost the most among the finding's evidence, or in an array by site. */
const char *wpl_rule_name_largest (WplRuleContext *context, const int64_t *site_ns);
const char *wpl_rule_name_culprit (WplRuleContext *context, const WplFinding *finding);

/* The rate of large copies to and from pinned memory, in bytes per nanosecond. `measured` says
 * whether this run showed it, or it is what the GPU's generation of PCIe usually gives. */
double wpl_rule_find_link_rate (const WplRuleContext *context, gboolean *measured);

/* What sixteen lanes of the PCIe generation that came with the GPU give. */
double wpl_rule_find_usual_link_rate (const WplRuleContext *context);

/* Adds to the advice of a finding about large copies, if they could be left out altogether, and
 * then gives it `title`. */
void wpl_rule_remark_on_round_trips (WplRuleContext *context, WplFinding *finding,
                                     const char *title);

/* Offers a finding for each of the few kernels that `judge` would save the most time on. `judge`
 * returns the factor by which the fix would scale a launch's time, or 1. Library kernels, whose
 * shapes are chosen on purpose and cannot be changed, are passed over. */
typedef struct {
  const char *rule;
  double (*judge) (const WplRuleContext *context, WplOpId kernel, gpointer data);
  void (*describe) (WplRuleContext *context, WplFinding *finding, const char *name);
  gpointer data;
} WplKernelRule;

void wpl_rule_judge_kernels (WplRuleContext *context, const WplKernelRule *rule);

/* The page of a kernel whose counters tell what bounds it, or NULL. */
const WplKernelPage *wpl_rule_find_kernel_page (const WplRuleContext *context, WplOpId kernel);
GHashTable *wpl_rule_read_kernel_pages (WplTrace *trace, GCancellable *cancellable);

static inline double
wpl_site_count_blocks (const WplSite *site)
{
  return (double) site->grid[0] * site->grid[1] * site->grid[2];
}
