/* Shows all that is known of the document's selection: an event, a row of the timeline, a time
 * range or, with nothing selected, the run. Whatever it shows is worked out on a worker thread.
 */
#pragma once

#include <adwaita.h>

#include "ui/document.h"

#define WPL_TYPE_INSPECTOR (wpl_inspector_get_type ())
G_DECLARE_FINAL_TYPE (WplInspector, wpl_inspector, WPL, INSPECTOR, AdwBin)

GtkWidget *wpl_inspector_new (WplDocument *document);
