/* Every single event of the selected range, or of the run. Choosing a row selects its event, and
 * activating it brings the event into view.
 */
#pragma once

#include <adwaita.h>

#include "ui/document.h"

#define WPL_TYPE_EVENTS_PAGE (wpl_events_page_get_type ())
G_DECLARE_FINAL_TYPE (WplEventsPage, wpl_events_page, WPL, EVENTS_PAGE, AdwBin)

GtkWidget *wpl_events_page_new (WplDocument *document);
