/* Compares a job's ranks in the selected range or the run, and names the straggler. Choosing a row
 * selects that process, and activating it goes to the longest wait for it.
 */
#pragma once

#include <adwaita.h>

#include "ui/document.h"

#define WPL_TYPE_RANKS_PAGE (wpl_ranks_page_get_type ())
G_DECLARE_FINAL_TYPE (WplRanksPage, wpl_ranks_page, WPL, RANKS_PAGE, GtkBox)

/* It is visible only while the trace has several ranks. */
GtkWidget *wpl_ranks_page_new (WplDocument *document);
