/* Where the time went. A summary tallies the events once, from the trace's stored sums, and then
 * builds any of its tables at a cost that depends only on the number of sites. Any thread may call.
 */
#pragma once

#include <gio/gio.h>

#include "analysis/scope.h"
#include "base/report.h"
#include "store/tally.h"

typedef struct WplSummary WplSummary;

typedef enum {
  WPL_SUMMARY_DEVICES, /* busy share of each GPU */
  WPL_SUMMARY_KERNELS,
  WPL_SUMMARY_COPIES, /* by direction and kinds of memory */
  WPL_SUMMARY_MEMSETS,
  WPL_SUMMARY_UNIFIED_MEMORY, /* migrations and page faults */
  WPL_SUMMARY_API_CALLS,
  WPL_SUMMARY_RANGES,
  WPL_SUMMARY_OPERATORS, /* framework operators, and OpenACC or OpenMP directives */
  WPL_SUMMARY_OTHER,     /* intervals that are not about CUDA */
  WPL_N_SUMMARY_TABLES
} WplSummaryTable;

/* What wpl_table_get_row_data() gives for every table but that of devices. */
typedef struct {
  WplTally tally;
  uint32_t n_sites;
  WplId sites[]; /* those that the row adds up */
} WplSummaryRow;

/* Holds a reference to the trace. Both return NULL only if `cancellable` (nullable) is cancelled.
 */
WplSummary *wpl_summary_new (WplTrace *trace, const WplFilter *filter, GCancellable *cancellable);

/* For a range, GPU work counts if the range launched it, whenever it ran. */
WplSummary *wpl_summary_new_for_scope (WplTrace *trace, const WplScope *scope,
                                       GCancellable *cancellable);
void wpl_summary_free (WplSummary *summary);

/* Gives the tables of GPU work and of calls a column for the time on the critical path. `site_ns`
 * is by site id, and is borrowed; with NULL the column is there, but empty. */
void wpl_summary_show_path (WplSummary *summary, const int64_t *site_ns);

/* Rows come largest total first. The column "label" names a row for people, with as much as tells
 * it from the others, and "name" is whole. */
WplTable *wpl_summary_build_table (const WplSummary *summary, WplSummaryTable which);

/* The headline facts, every table and the trace's problems. `title` is nullable. */
WplReport *wpl_summary_build_report (const WplSummary *summary, const char *title);

/* For every report on a trace. Call it after the queries, which may find damage. */
void wpl_summary_add_problems (WplReport *report, const WplTrace *trace);

/* Durations count from the first event. Adds a fact if the program had run for long before it. */
void wpl_summary_add_lead_in (WplReport *report, const WplTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplSummary, wpl_summary_free)
