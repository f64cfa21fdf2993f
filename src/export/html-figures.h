/* The pictures of the HTML page, drawn by the same code as the window's. Each appends nothing if
 * Cairo fails, since the tables beside it hold the same facts.
 */
#pragma once

#include "analysis/analysis.h"
#include "analysis/kernel/page.h"
#include "analysis/spread.h"

void wpl_html_append_timeline (GString *out, WplTrace *trace, const WplScope *scope,
                               GCancellable *cancellable);
void wpl_html_append_breakdown (GString *out, const WplBreakdown *breakdown);
void wpl_html_append_steps (GString *out, const WplSteps *steps);

/* These fit a card of a kernel's page. */
void wpl_html_append_histogram (GString *out, const WplHistogram *histogram);
void wpl_html_append_card_chart (GString *out, const WplKernelPage *page,
                                 const WplKernelCard *card);

/* The key to the breakdown's colours, for the WplSpent with this id. */
void wpl_html_append_swatch (GString *out, const char *spent_id);
