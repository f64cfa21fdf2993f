/* Runs a trace's program again for one kernel's counters, and shows how that goes. It is hidden
 * while it has nothing to say. Property: "running".
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/document.h"

#define WPL_TYPE_COLLECT_BAR (wpl_collect_bar_get_type ())
G_DECLARE_FINAL_TYPE (WplCollectBar, wpl_collect_bar, WPL, COLLECT_BAR, GtkBox)

/* Shows the command, and runs it once the user agrees. `launch` is nullable. In the end the
 * document reads its trace again. */
void wpl_collect_bar_offer (WplCollectBar *self, WplDocument *document, WplId site,
                            const WplEvent *launch);
