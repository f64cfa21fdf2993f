/* A page of totals by name, for the selected range or the run. Choosing a row highlights its events
 * on the timeline, and activating it goes to the slowest of them.
 */
#pragma once

#include <adwaita.h>

#include "analysis/summary.h"
#include "ui/document.h"

#define WPL_TYPE_SUMMARY_PAGE (wpl_summary_page_get_type ())
G_DECLARE_FINAL_TYPE (WplSummaryPage, wpl_summary_page, WPL, SUMMARY_PAGE, AdwBin)

/* Offers the tables from `first` to `last`, and opens on the first of them that has rows. */
GtkWidget *wpl_summary_page_new (WplDocument *document, WplSummaryTable first,
                                 WplSummaryTable last);
