/* What was dropped, repaired or estimated in a trace, the worst first, each with a way to its span.
 *
 * Read-only properties: "title", which carries the count, and "needs-attention".
 */
#pragma once

#include <adwaita.h>

#include "ui/document.h"

#define WPL_TYPE_PROBLEMS_PAGE (wpl_problems_page_get_type ())
G_DECLARE_FINAL_TYPE (WplProblemsPage, wpl_problems_page, WPL, PROBLEMS_PAGE, AdwBin)

GtkWidget *wpl_problems_page_new (WplDocument *document);
