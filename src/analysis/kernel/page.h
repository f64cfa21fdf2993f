/* A kernel's page as plain data: a verdict, then cards of a sentence, a chart and rows. The window,
 * the terminal and the HTML export all show this, and render/kernel-chart.h draws the charts.
 *
 *   sites = wpl_kernel_profile_list_sites (trace, FALSE);
 *   profile = wpl_kernel_profile_new (trace, &(WplKernelQuery){.site = site}, NULL, NULL);
 *   page = wpl_kernel_page_new (profile, NULL);
 *
 * Texts are translated and plain, and may hold the user's names.
 */
#pragma once

#include "analysis/kernel/verdict.h"
#include "base/report.h"

typedef enum {
  WPL_TOPIC_SUMMARY,
  WPL_TOPIC_MEMORY,
  WPL_TOPIC_COMPUTE,
  WPL_TOPIC_OCCUPANCY,
  WPL_TOPIC_STALLS,
  WPL_N_TOPICS
} WplKernelTopic;

typedef enum {
  WPL_CHART_NONE,
  WPL_CHART_BARS, /* the rows that are percentages */
  WPL_CHART_STALLS,
  WPL_CHART_ROOFLINE,
  WPL_CHART_HIERARCHY,
  WPL_CHART_OCCUPANCY_CURVES,
  WPL_CHART_WAVES,
} WplKernelChart;

typedef struct {
  const char *key;
  const char *label;
  const char *hint; /* nullable */
  WplFigure figure; /* WPL_FIGURE_NONE for a stall reason */
  WplStall stall;
  WplValue value;
  WplValue baseline;
  char *text;          /* the value for people */
  char *change;        /* from the baseline, such as "−38.2%" or "+4.1 points"; nullable */
  gboolean is_charted; /* the card's chart shows it, so a list beside that need not */
  gboolean is_at_fault;
} WplKernelRow;

typedef struct {
  const char *id;
  WplKernelTopic topic;
  const char *title;
  char *sentence; /* how to read it, or what it shows; nullable */
  WplKernelChart chart;
  GArray *rows; /* of WplKernelRow; never empty */
  char *remark; /* on figures that would mislead; nullable */
} WplKernelCard;

typedef struct {
  WplKernelProfile *profile;
  WplKernelProfile *baseline; /* nullable */
  WplVerdict *verdict;
  GPtrArray *cards; /* of WplKernelCard, by topic; those without data are left out */
  GPtrArray *notes; /* sentences on what is missing, rough or from another launch */
} WplKernelPage;

/* Takes references to both. */
WplKernelPage *wpl_kernel_page_new (WplKernelProfile *profile, WplKernelProfile *baseline);
void wpl_kernel_page_free (WplKernelPage *page);

const char *wpl_kernel_topic_get_title (WplKernelTopic topic);

/* As a row's `change`. Shares change by points, and anything else by a ratio. */
char *wpl_kernel_format_change (double value, double baseline, gboolean in_points);

/* Each returns a new table, which may have no rows. */
WplTable *wpl_kernel_card_build_table (const WplKernelPage *page, const WplKernelCard *card);
WplTable *wpl_kernel_page_build_faults (const WplKernelPage *page);
WplTable *wpl_kernel_page_build_lines (const WplKernelPage *page); /* hottest first */
WplTable *wpl_kernel_page_build_instructions (const WplKernelPage *page);
WplTable *wpl_kernel_page_build_metrics (const WplKernelPage *page);

/* The page for a terminal and for scripts, in two parts. Keys that the report has are kept. */
void wpl_kernel_page_report_verdict (const WplKernelPage *page, WplReport *report);
void wpl_kernel_page_report_details (const WplKernelPage *page, WplReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplKernelPage, wpl_kernel_page_free)
